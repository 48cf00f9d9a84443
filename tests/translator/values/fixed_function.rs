//! The compatibility profile's inputs, varyings, outputs and state.

use glslate::Stage;

use crate::harness::{Case, fragment};

#[test]
fn attributes_and_varyings() {
    Case::draw(
        "#version 110
         void main() {
             gl_Position = gl_Vertex;
             gl_FrontColor = gl_Color; gl_FrontSecondaryColor = gl_SecondaryColor;
             gl_TexCoord[0] = gl_MultiTexCoord0; gl_TexCoord[2] = gl_MultiTexCoord7 + vec4(gl_Normal, 1.0);
             gl_FogFragCoord = gl_FogCoord;
         }",
        "#version 110
         void main() {
             gl_FragData[0] = gl_Color; gl_FragData[1] = vec4(gl_SecondaryColor.rgb, gl_FogFragCoord);
             gl_FragData[2] = gl_TexCoord[0] - gl_TexCoord[2];
         }",
    )
    .targets(3)
    .check();
}

#[test]
fn built_in_and_generic_attributes_together() {
    Case::draw(
        "#version 120
         attribute vec4 mc_Entity; attribute mat2 frame; varying vec4 tint;
         void main() { gl_Position = gl_Vertex; tint = mc_Entity + gl_Color * gl_MultiTexCoord1 + vec4(frame); }",
        "#version 120\nvarying vec4 tint; void main() { gl_FragColor = tint; }",
    )
    .check();
}

#[test]
fn texture_coordinates_indexed_at_run_time() {
    Case::draw(
        "#version 120
         varying vec4 gl_TexCoord[3]; uniform int three;
         void main() {
             gl_Position = gl_Vertex;
             for (int i = 0; i < three; i++) gl_TexCoord[i] = gl_TextureMatrix[i] * gl_MultiTexCoord0;
         }",
        "#version 120
         varying vec4 gl_TexCoord[3]; uniform int two;
         void main() { gl_FragColor = gl_TexCoord[two] - gl_TexCoord[0]; }",
    )
    .check();
}

#[test]
fn ftransform_is_the_product_of_the_matrices() {
    Case::draw(
        "varying vec4 eye;
         void main() {
             gl_Position = ftransform();
             eye = gl_ModelViewMatrix * gl_Vertex; eye.xyz += gl_NormalMatrix * gl_Normal;
         }",
        "varying vec4 eye; void main() { gl_FragColor = eye + gl_FragCoord; }",
    )
    .inexact()
    .check();
}

#[test]
fn shaders_without_a_version() {
    Case::draw("void main() { gl_Position = gl_Vertex; }", "void main() { gl_FragColor = gl_FragCoord; }").check();
}

#[test]
fn frag_color_goes_to_every_target() {
    let fragment = "void main() { gl_FragColor = gl_FragCoord; gl_FragColor.z += 2.0; }";
    Case::draw("void main() { gl_Position = gl_Vertex; }", fragment).targets(3).check();
}

#[test]
fn vertex_colours_are_clamped_before_they_are_interpolated() {
    Case::draw(
        "void main() { gl_Position = gl_Vertex; gl_FrontColor = gl_Vertex * 2.0; }",
        "void main() { gl_FragColor = gl_Color; }",
    )
    .check();
}

#[test]
fn matrices() {
    let names = ["gl_ModelViewMatrix", "gl_ProjectionMatrix", "gl_ModelViewProjectionMatrix"];
    let forms = ["", "Inverse", "Transpose", "InverseTranspose"];
    let plain = names.into_iter().flat_map(|name| forms.map(|form| format!("put({name}{form});\n")));
    let textures = forms.map(|form| format!("put(gl_TextureMatrix{form}[one]);\n"));
    fragment("", &(plain.chain(textures).collect::<String>() + "put(gl_NormalMatrix); put(gl_NormalScale);")).check();
}

#[test]
fn fog_lights_materials_and_the_rest() {
    fragment(
        "vec4 lit(gl_LightSourceParameters light) { return light.diffuse + light.position; }",
        "put(gl_Fog.color); put(vec4(gl_Fog.density, gl_Fog.start, gl_Fog.end, gl_Fog.scale));
         put(gl_LightSource[one].specular); put(gl_LightSource[0].spotDirection); put(lit(gl_LightSource[1]));
         put(gl_LightSource[1].quadraticAttenuation); put(gl_LightModel.ambient);
         put(gl_FrontMaterial.emission); put(gl_BackMaterial.shininess);
         put(gl_FrontLightProduct[1].diffuse); put(gl_BackLightModelProduct.sceneColor);
         put(gl_ClipPlane[1]); put(gl_Point.size); put(gl_EyePlaneS[0]); put(gl_TextureEnvColor[0]);
         put(vec3(gl_DepthRange.near, gl_DepthRange.far, gl_DepthRange.diff));",
    )
    .check();
}

#[test]
fn varyings_pass_through_a_geometry_shader() {
    let geometry = "#version 150 compatibility
        layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        void main() {
            for (int i = 0; i < 3; i++) {
                gl_Position = gl_in[i].gl_Position;
                gl_FrontColor = gl_in[2 - i].gl_FrontColor; gl_TexCoord[1] = gl_in[i].gl_TexCoord[0];
                EmitVertex();
            }
        }";
    Case::draw(
        "#version 150 compatibility
         void main() { gl_Position = gl_Vertex; gl_FrontColor = gl_Color; gl_TexCoord[0] = gl_MultiTexCoord0; }",
        "#version 150 compatibility\nvoid main() { gl_FragColor = gl_Color - gl_TexCoord[1] * 2.0; }",
    )
    .shader(Stage::Geometry, geometry)
    .check();
}

#[test]
fn old_shaders_may_use_later_keywords_as_names() {
    Case::draw(
        "#version 120
         varying vec2 flat_, sample; uniform float buffer;
         void main() { gl_Position = gl_Vertex; sample = gl_Vertex.xy * 0.25 + 0.26; flat_ = vec2(buffer); }",
        "#version 120
         varying vec2 flat_, sample; uniform sampler2D texture; uniform float patch, precise, shared;
         float round(float x) { return x + 0.25; }
         float inverse(float x) { return -x; }
         void main() {
             gl_FragColor = texture2D(texture, sample) * round(patch) + inverse(precise) * shared + flat_.x;
         }",
    )
    .check();
}
