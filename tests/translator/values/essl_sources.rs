//! ESSL as input, which desktop GL takes too.

use glslate::Stage;

use crate::harness::Case;

#[test]
fn essl_100() {
    Case::draw(
        "#version 100
         attribute vec4 position; attribute vec2 t_uv; varying vec2 uv; uniform mat2 turn;
         void main() { gl_Position = position; uv = turn * t_uv; }",
        "#version 100
         precision highp float;
         varying vec2 uv; uniform lowp sampler2D map; uniform mediump int three;
         void main() {
             vec4 sum = vec4(0.0);
             for (int i = 0; i < 4; i++) { if (i < three) sum += texture2D(map, uv + 0.01 + float(i) * 0.25); }
         #if defined(GL_ES) && __VERSION__ == 100 && GL_FRAGMENT_PRECISION_HIGH
             sum.a += 8.0;
         #endif
             gl_FragColor = sum;
         }",
    )
    .check();
}

#[test]
fn essl_100_frag_data() {
    Case::draw(
        "#version 100
         attribute vec4 position; varying vec2 uv; void main() { gl_Position = position; uv = position.xy; }",
        "#version 100
         precision highp float; varying vec2 uv;
         void main() { gl_FragData[0] = vec4(uv, gl_FragCoord.xy); }",
    )
    .check();
}

#[test]
fn essl_300() {
    Case::draw(
        "#version 300 es
         layout(location = 2) in vec4 position; in ivec2 cell; flat out ivec2 id; out vec2 uv;
         layout(std140) uniform Frame { mat3 turn; float time; };
         void main() { gl_Position = position; id = cell << gl_VertexID; uv = (turn * position.xyz).xy + time; }",
        "#version 300 es
         precision highp float; precision highp int; precision highp usampler2DArray;
         flat in ivec2 id; in vec2 uv; uniform usampler2DArray layers;
         layout(location = 0) out vec4 colour; layout(location = 1) out uvec4 bits;
         void main() {
             colour = vec4(uv, id);
             switch (int(gl_FragCoord.x)) { case 1: colour = -colour; break; default: colour.w = 0.5; }
             bits = texelFetch(layers, ivec3(gl_FragCoord.xy, 1), 0) + packHalf2x16(vec2(id));
         }",
    )
    .targets(2)
    .check();
}

#[test]
fn essl_310_compute() {
    let source = "#version 310 es
        layout(local_size_x = 2, local_size_y = 2) in;
        layout(std430, binding = 1) buffer Data { uint total; vec4 cells[][4]; };
        layout(rgba32f, binding = 0) writeonly uniform highp image2D picture;
        void main() {
            uvec2 at = gl_GlobalInvocationID.xy;
            atomicAdd(total, bitfieldReverse(at.x) >> 28);
            imageStore(picture, ivec2(at), cells[at.x][at.y]);
        }";
    Case::default().shader(Stage::Compute, source).check();
}

#[test]
fn essl_320_geometry() {
    let geometry = "#version 320 es
        layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        in Corner { vec4 shade; } corners[]; out vec4 tint;
        void main() {
            for (int i = 0; i < 3; i++) {
                gl_Position = gl_in[i].gl_Position; tint = fma(corners[i].shade, vec4(2), corners[0].shade);
                EmitVertex();
            }
        }";
    Case::draw(
        "#version 320 es
         in vec4 position; in vec4 a; out Corner { vec4 shade; }; void main() { gl_Position = position; shade = a; }",
        "#version 320 es\nin highp vec4 tint; out highp vec4 colour; void main() { colour = tint; }",
    )
    .shader(Stage::Geometry, geometry)
    .check();
}

#[test]
fn precision_qualifiers_mean_nothing_in_desktop_glsl() {
    let translation = Case::draw(
        "#version 130\nin vec4 position; uniform lowp float big; void main() { gl_Position = position + big * 0.0; }",
        "#version 130
         precision lowp float; uniform mediump float big; out lowp vec4 colour;
         void main() { mediump int wide = int(big) * 3; colour = vec4(big + 0.25, wide, gl_FragCoord.xy); }",
    )
    .uniform("big", &[100_001.0f32])
    .check();
    assert!(!translation.essl.contains("lowp") && !translation.essl.contains("mediump"), "{}", translation.essl);
}
