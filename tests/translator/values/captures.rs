//! Transform feedback from interface blocks, which some drivers need flattened.

use glslate::Stage;

use crate::harness::check_captures;

fn with_consumer(block: &str, producers: &[(Stage, &str)]) -> Vec<(Stage, String)> {
    let consumer = "in BLOCK i; out vec4 colour; void main() { colour = i.a.xyxy; }";
    let complete = |&(stage, body): &(Stage, &str)| {
        (stage, format!("#version 450\nstruct S {{ float x; vec2 y; }};\n{}", body.replace("BLOCK", block)))
    };
    producers.iter().chain([&(Stage::Fragment, consumer)]).map(complete).collect()
}

#[test]
fn members_elements_and_nested_structs_of_a_vertex_block() {
    let vertex = "out BLOCK o;
        void main() {
            o.a = vec2(1, gl_VertexID); o.n = 7; o.list = float[](2, 3); o.s = S(4, vec2(5, 6));
            gl_Position = vec4(8);
            if (gl_VertexID == 1) return;
            o.n = 9;
        }";
    let sources = with_consumer("B { vec2 a; flat int n; float list[2]; S s; }", &[(Stage::Vertex, vertex)]);
    let names = check_captures(&sources, &["B.n", "B.list[1]", "gl_Position", "B.s.y", "B.a"]);
    assert_eq!(names, ["B_n", "B_list[1]", "gl_Position", "B_s_y", "B_a"]);
}

#[test]
fn a_geometry_block_with_the_name_of_its_input() {
    let vertex = "out BLOCK o; void main() { o.a = vec2(1, gl_VertexID); }";
    let geometry = "layout(points) in; layout(points, max_vertices = 2) out; in BLOCK i[]; out BLOCK o;
        void main() { for (int n = 2; n < 4; n++) { o.a = i[0].a * n; EmitVertex(); } }";
    let sources = with_consumer("B { vec2 a; }", &[(Stage::Vertex, vertex), (Stage::Geometry, geometry)]);
    assert_eq!(check_captures(&sources, &["B.a"]), ["B_a"]);
}

#[test]
fn names_that_would_meet_in_two_underscores() {
    let vertex = "out BLOCK o; void main() { o.a = vec2(1, 2); o._b = 3; }";
    let sources = with_consumer("B_ { vec2 a; float _b; }", &[(Stage::Vertex, vertex)]);
    let names = check_captures(&sources, &["B_._b", "B_.a"]);
    assert!(names.iter().all(|name| !name.contains('.')), "{names:?}");
}
