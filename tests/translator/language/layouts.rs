//! The rules of `ARB_enhanced_layouts`.

use glslate::{LinkOptions, Stage};

use crate::{FRAGMENT, assert_has, link, refusal, try_link};

#[test]
fn offsets_and_components_must_fit() {
    let cases = [
        ("layout(std140) uniform B { vec4 a; layout(offset = 8) float b; };", "the `offset` of `b`"),
        ("layout(std140) uniform B { layout(offset = 4) vec2 a; };", "the `offset` of `a`"),
        ("layout(location = 0, component = 2) in vec3 a;", "does not fit at that `component`"),
        ("layout(location = 0) in B { layout(component = 3) vec2 a; };", "does not fit at that `component`"),
    ];
    for (declaration, message) in cases {
        assert_has(&refusal(format!("#version 440\n{declaration} void main() {{}}")), message);
    }
}

#[test]
fn variables_share_a_location_only_side_by_side_and_with_one_type() {
    let cases = [
        ("layout(location = 0) out B { vec4 a[2]; layout(location = 1) float b; };", "with another variable"),
        ("layout(location = 0) out vec2 a; layout(location = 0, component = 2) out int b;", "with another type"),
    ];
    for (outputs, message) in cases {
        let vertex = format!("#version 440\n{outputs} void main() {{ a; b = 1; }}");
        let error = try_link(&[(Stage::Vertex, &vertex)], &LinkOptions::default()).expect_err("they clash");
        assert_has(&error.to_string(), message);
    }
}

#[test]
fn each_element_of_an_array_of_blocks_is_captured_to_a_buffer_of_its_own() {
    let vertex =
        "#version 440\nlayout(xfb_buffer = 1, xfb_offset = 8) out B { float a; vec2 b; } blocks[2]; void main() {}";
    let program = link(vertex, FRAGMENT);
    let captures = program.reflection().captures.iter().map(|own| (own.name.as_str(), own.buffer, own.offset));
    assert!(captures.eq([("B[0].a", 1, 8), ("B[0].b", 1, 12), ("B[1].a", 2, 8), ("B[1].b", 2, 12)]));
    assert_eq!(program.reflection().capture_strides, [0, 20, 20]);
}
