//! What passes into, between and out of the stages, and each stage's built-in variables.

use glslate::Stage;

use crate::harness::{Case, fragment, probe};

const ONE_PIXEL: &str = "ivec2(gl_FragCoord.xy) == ivec2(1, 2)";
const PLAIN_VERTEX: &str = "#version 450\nin vec4 position; void main() { gl_Position = position; }";
const SHOW_TINT: &str = "#version 450\nin vec4 tint; out vec4 colour; void main() { colour = tint; }";

fn vertex(declarations: &str, body: &str) -> String {
    format!("#version 450\nin vec4 position;\n{declarations}\nvoid main() {{ gl_Position = position;\n{body} }}")
}

fn probed(vertex: &str, declarations: &str, body: &str) -> Case {
    let fragment =
        probe(ONE_PIXEL, &format!("out vec4 colour;\n{declarations}"), &format!("colour = vec4(1);\n{body}"));
    Case::draw(vertex, &fragment)
}

#[test]
fn vertex_inputs_of_every_type() {
    let vertex = probe(
        "gl_VertexID == 1 && gl_InstanceID == 1",
        "in vec4 position; in float f; in ivec3 i; layout(location = 9) in uvec2 u; in mat3x2 m; in vec2 unread;",
        "gl_Position = position; put(f); put(i); put(u); put(m); put(m[two]); put(ivec2(gl_VertexID, gl_InstanceID));",
    );
    Case::draw(&vertex, "#version 450\nout vec4 colour; void main() { colour = vec4(1); }").check();
}

#[test]
fn vertex_input_arrays() {
    let vertex = vertex("in vec4 list[3]; uniform int two; out vec4 tint;", "tint = list[0] - list[two] * list[1];");
    Case::draw(&vertex, SHOW_TINT).check();
}

#[test]
fn varyings_of_every_type_match_by_name() {
    let vertex = vertex(
        "in vec4 a; struct S { vec2 v; float list[2]; };
         out float unread; out vec3 v; flat out ivec2 i; flat out uint u; out mat2x3 m; out vec2 list[3]; out S s;
         centroid out float c; flat out vec2 last; out float grid[2][2];",
        "unread = 1.0; v = a.xyz; i = ivec2(a.zw * 8.0); u = 0xF0000000u + uint(gl_VertexID); m = mat2x3(a, a.yx);
         for (int k = 0; k < 3; k++) list[k] = a.xy * float(k);
         s = S(a.wz, float[](a.x, a.y)); c = v.y; last = a.xy; grid = float[2][2](s.list, float[](a.z, a.w));",
    );
    probed(
        &vertex,
        "struct S { vec2 v; float list[2]; };
         in float grid[2][2]; flat in vec2 last; centroid in float c; in S s; in vec2 list[3]; in mat2x3 m;
         flat in uint u; flat in ivec2 i; in vec3 v;",
        "put(v); put(i); put(u); put(m); put(list[two]); put(s.v); put(s.list[one]); put(c); put(last);
         put(grid[one][zero]);",
    )
    .check();
}

#[test]
fn varyings_match_by_location_whatever_their_names() {
    let vertex = vertex(
        "in vec4 a; layout(location = 3) out vec2 first; layout(location = 1) out vec2 second;",
        "first = a.xy; second = a.zw;",
    );
    probed(
        &vertex,
        "layout(location = 1) in vec2 first; layout(location = 3) in vec2 other;",
        "put(first); put(other);",
    )
    .check();
}

#[test]
fn varyings_share_a_location_by_component() {
    let interface = |direction: &str| {
        format!(
            "layout(location = 2) {direction} vec3 most; layout(location = 2, component = 3) {direction} float rest;"
        )
    };
    let vertex = vertex(&format!("in vec4 a; {}", interface("out")), "most = a.xyz; rest = a.w;");
    probed(&vertex, &interface("in"), "put(most); put(rest);").check();
}

#[test]
fn interface_blocks() {
    let vertex = vertex(
        "in vec4 a; out Surface { vec3 normal; flat int id; mat2 frame; } surface; out Loose { vec2 uv[2]; };
         out Several { float weight; } several[2];",
        "surface.normal = a.xyz; surface.id = gl_VertexID + 4; surface.frame = mat2(a); uv[0] = a.xy; uv[1] = a.wz;
         several[0].weight = a.x; several[1].weight = a.y;",
    );
    probed(
        &vertex,
        "in Surface { vec3 normal; flat int id; mat2 frame; }; in Loose { vec2 uv[2]; } loose;
         in Several { float weight; } several[2];",
        "put(normal); put(id); put(frame); put(loose.uv[one]); put(several[1].weight - several[0].weight);",
    )
    .check();
}

#[test]
fn interpolation_is_perspective_correct_unless_declared_otherwise() {
    let with = |qualifier: &str| {
        // The triangle lies inside the viewport, because llvmpipe's clipper makes NaNs of `noperspective` values.
        let body = "gl_Position.xy = (position.xy - 1.0) * vec2(0.5, -0.5);
            gl_Position *= float(gl_VertexID + 1); v = a;";
        probed(
            &vertex(&format!("in vec4 a; {qualifier} out vec4 v;"), body),
            &format!("{qualifier} in vec4 v;"),
            "near(v);",
        )
    };
    with("smooth").check();
    with("sample").check();
    with("noperspective").check();
}

#[test]
fn fragment_built_ins() {
    fragment("", "put(gl_FragCoord); put(gl_FrontFacing); put(gl_HelperInvocation); put(gl_PrimitiveID);").check();
    fragment("", "put(gl_SampleID + 1); put(gl_SamplePosition); put(gl_SampleMaskIn[0]); gl_SampleMask[0] = 1;")
        .check();
}

#[test]
fn fragment_coordinate_conventions() {
    for layout in ["origin_upper_left", "pixel_center_integer", "origin_upper_left, pixel_center_integer"] {
        let fragment = format!(
            "#version 150
             layout({layout}) in vec4 gl_FragCoord; out vec4 colour; void main() {{ colour = gl_FragCoord; }}"
        );
        Case::draw(PLAIN_VERTEX, &fragment).check();
    }
}

#[test]
fn fragment_depth_decides_the_depth_test() {
    for redeclaration in ["", "layout(depth_any) out float gl_FragDepth;"] {
        let fragment = format!(
            "#version 450\n{redeclaration}\nout vec4 colour;
             void main() {{ gl_FragDepth = gl_FragCoord.x / 4.0; colour = vec4(gl_FragDepth); }}"
        );
        Case::draw(PLAIN_VERTEX, &fragment).check();
    }
}

#[test]
fn several_outputs_of_several_types() {
    let fragment = "#version 450
        layout(location = 2) out uvec4 bits; layout(location = 0) out vec4 colour; layout(location = 1) out ivec4 cell;
        void main() { colour = gl_FragCoord; cell = -ivec4(colour * 4.0); bits = uvec4(cell); colour.x += 1.0; }";
    Case::draw(PLAIN_VERTEX, fragment).targets(3).check();
}

#[test]
fn frag_data_as_a_whole_keeps_its_length() {
    let fragment = "#version 330 compatibility
        void fill(out vec4 all[gl_MaxDrawBuffers]) { for (int i = 0; i < all.length(); i++) all[i] = gl_FragCoord + i; }
        void main() { fill(gl_FragData); gl_FragData[0] = (gl_FragCoord, gl_FragData)[2] * 2.0; }";
    Case::draw(PLAIN_VERTEX, fragment).targets(3).check();
}

#[test]
fn an_output_array_indexed_at_run_time() {
    let fragment = "#version 330
        layout(location = 0) out vec4 layers[3]; uniform int three;
        void main() { for (int i = 0; i < three; i++) layers[i] = gl_FragCoord * float(i + 1); }";
    Case::draw(PLAIN_VERTEX, fragment).targets(3).check();
}

#[test]
fn colours_that_share_a_location_keep_their_components() {
    let fragment = "#version 450
        layout(location = 0, component = 3) out float last[2]; layout(location = 0) out float first;
        layout(location = 0, component = 1) out vec2 middle; layout(location = 1) out vec3 most;
        uniform vec4 a; uniform int one;
        void main() { first = a.x; middle = gl_FragCoord.yx; last[0] = a.w; last[one] = first + 1.0; most = a.wzx; }";
    Case::draw(PLAIN_VERTEX, fragment).targets(2).check();
}

#[test]
fn clip_distances_cut_the_triangle() {
    let body = "tint = position; gl_ClipDistance[0] = position.x + 0.5; gl_ClipDistance[1] = 0.5 - position.y;";
    Case::draw(&vertex("out vec4 tint; out float gl_ClipDistance[2];", body), SHOW_TINT).check();
}

#[test]
fn geometry_shader_on_triangles() {
    let geometry = "#version 450
        layout(triangles, invocations = 2) in; layout(triangle_strip, max_vertices = 6) out;
        in vec4 shade[]; in Extra { float weight; } extra[]; out vec4 tint;
        void emit(int corner) {
            gl_Position = gl_in[corner].gl_Position * vec4(0.5, 0.5, 1, 1)
                + vec4(float(gl_InvocationID) - 0.5, -0.5, 0, 0);
            tint = shade[corner] * extra[2 - corner].weight + float(gl_PrimitiveIDIn + gl_InvocationID);
            gl_PrimitiveID = 7 + gl_InvocationID;
            EmitVertex();
        }
        void main() { for (int i = 0; i < gl_in.length(); i++) emit(i); EndPrimitive(); }";
    let vertex = vertex("in vec4 a; out vec4 shade; out Extra { float weight; };", "shade = a; weight = a.y;");
    let fragment =
        "#version 450\nin vec4 tint; out vec4 colour; void main() { colour = tint + float(gl_PrimitiveID); }";
    Case::draw(&vertex, fragment).shader(Stage::Geometry, geometry).check();
}

#[test]
fn geometry_shader_grows_points_and_lines() {
    let vertex = "#version 150\nin vec4 a; out vec4 shade; flat out int id;
        void main() { shade = a; id = gl_VertexID; gl_Position = vec4(0); }";
    let fragment = "#version 150\nin vec4 tint; out vec4 colour; void main() { colour = tint; }";
    for input in ["points", "lines"] {
        let geometry = format!(
            "#version 150
             layout({input}) in; layout(triangle_strip, max_vertices = 4) out;
             in vec4 shade[]; flat in int id[]; out vec4 tint;
             void main() {{
                 for (int i = 0; i < 4; i++) {{
                     gl_Position = vec4(float(id[0] + i % 2) * 0.5 - 1.0, float(i / 2) * 2.0 - 1.0, 0, 1);
                     tint = shade[shade.length() - 1] + float(i);
                     EmitVertex();
                 }}
             }}"
        );
        Case::draw(vertex, fragment).shader(Stage::Geometry, &geometry).check();
    }
}

const CONTROL: &str = "#version 450
    layout(vertices = 4) out;
    in vec4 shade[]; out vec4 corner[]; out Extra { float weight; } extra[]; patch out vec4 common_part;
    void main() {
        gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID % gl_PatchVerticesIn].gl_Position;
        corner[gl_InvocationID] = shade[gl_InvocationID % 3] + float(gl_PrimitiveID);
        extra[gl_InvocationID].weight = float(gl_InvocationID);
        barrier();
        if (gl_InvocationID == 0) {
            common_part = corner[1] - corner[2];
            common_part.wxy[gl_PatchVerticesIn - 1] = 0.25;
            gl_TessLevelInner[0] = 2.0; gl_TessLevelInner[1] = 3.0;
            for (int i = 0; i < 4; i++) gl_TessLevelOuter[i] = float(i + 2);
        }
    }";

fn tessellated(layout: &str, position: &str) -> Case {
    let evaluation = format!(
        "#version 450
         layout({layout}) in;
         in vec4 corner[]; in Extra {{ float weight; }} extra[]; patch in vec4 common_part; out vec4 tint;
         void main() {{
             vec3 at = gl_TessCoord;
             gl_Position = {position};
             tint = corner[3] * at.x * at.x + common_part * at.y + extra[2].weight;
             tint.xy += vec2(gl_TessLevelOuter[1] + gl_TessLevelInner[0], gl_PatchVerticesIn);
         }}"
    );
    let fragment =
        "#version 450\nin vec4 tint; out vec4 colour; void main() { colour = gl_FrontFacing ? tint : -tint; }";
    Case::draw(&vertex("in vec4 a; out vec4 shade;", "shade = a;"), fragment)
        .shader(Stage::TessControl, CONTROL)
        .shader(Stage::TessEvaluation, &evaluation)
        .inexact()
}

#[test]
fn tessellated_triangles() {
    let position = "gl_in[0].gl_Position * at.x + gl_in[1].gl_Position * at.y + gl_in[2].gl_Position * at.z";
    tessellated("triangles", position).check();
    tessellated("triangles, fractional_odd_spacing, cw", position).check();
}

#[test]
fn tessellated_quads_and_isolines() {
    tessellated("quads, fractional_even_spacing", "vec4(at.xy * 2.0 - 1.0, 0, 1)").check();
    tessellated("isolines", "vec4(at.xy * 2.0 - 0.8, 0, 1)").check();
}

#[test]
fn all_five_drawing_stages_together() {
    let control = "#version 400
        layout(vertices = 3) out; in vec4 from_vertex[]; out vec4 from_control[]; uniform float scale;
        void main() {
            from_control[gl_InvocationID] = from_vertex[gl_InvocationID] * scale;
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            gl_TessLevelOuter = float[](1.0, 1.0, 1.0, 1.0); gl_TessLevelInner = float[](1.0, 1.0);
        }";
    let evaluation = "#version 400
        layout(triangles) in; in vec4 from_control[]; out vec4 from_evaluation; uniform float scale;
        void main() {
            int corner = int(gl_TessCoord.y + 2.0 * gl_TessCoord.z);
            from_evaluation = from_control[corner] + scale; gl_Position = gl_in[corner].gl_Position;
        }";
    let geometry = "#version 400
        layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        in vec4 from_evaluation[]; out vec4 tint; uniform sampler2D map;
        void main() {
            for (int i = 0; i < 3; i++) {
                tint = from_evaluation[i] + texelFetch(map, ivec2(1), 0); gl_Position = gl_in[i].gl_Position;
                EmitVertex();
            }
        }";
    Case::draw(&vertex("in vec4 a; out vec4 from_vertex; uniform float scale;", "from_vertex = a - scale;"), SHOW_TINT)
        .shader(Stage::TessControl, control)
        .shader(Stage::TessEvaluation, evaluation)
        .shader(Stage::Geometry, geometry)
        .check();
}

#[test]
fn invariant_and_precise_outputs() {
    let vertex = vertex(
        "in vec4 a; invariant gl_Position; invariant precise out vec4 tint;",
        "precise vec4 product = a * 0.1; tint = product * a.x + 0.3;",
    );
    let translation = Case::draw(&vertex, SHOW_TINT).check();
    assert!(translation.disassembly().contains("Invariant"));
    assert!(translation.essl.contains("invariant"));
}

#[test]
fn attributes_may_share_a_location() {
    let vertex =
        vertex("layout(location = 3) in vec4 a; layout(location = 3) in vec4 b; out vec4 tint;", "tint = a - b + 0.5;");
    Case::draw(&vertex, SHOW_TINT).expect_colour([0.5; 4]).check();
}

#[test]
fn colours_may_be_an_array_of_arrays() {
    let fragment = "#version 450\nuniform int one; uniform vec4 u; out vec4 colour[2][1];
        void main() { colour[0][0] = u; colour[one][0] = u.wzyx; }";
    Case::draw(&vertex("", ""), fragment).targets(2).check();
}

#[test]
fn a_block_is_interpolated_at_a_chosen_place_or_lies_in_nested_arrays() {
    let draw = |instance: &str, element: &str, read: &str| {
        let block = format!("Pass {{ vec4 a; vec2 b[2]; }} {instance};");
        let vertex = format!(
            "#version 450\nin vec4 position; out {block}
             void main() {{ gl_Position = position; {element}.a = position * 0.25 + 0.5; {element}.b[1] = position.yx; }}"
        );
        let fragment = format!("#version 450\nin {block} out vec4 colour; void main() {{ colour = {read}; }}");
        Case::draw(&vertex, &fragment).inexact().check();
    };
    draw("pass", "pass", "interpolateAtOffset(pass.a, vec2(0.25)) + interpolateAtCentroid(pass.b[1]).xyxy");
    draw("pass[2][2]", "pass[1][0]", "pass[1][0].a + pass[1][0].b[1].xyxy");
}
