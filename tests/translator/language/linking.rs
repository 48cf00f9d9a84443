//! GL's link rules.

use glslate::{CaptureMode, LinkOptions, Stage};

use crate::{FRAGMENT, VERTEX, assert_has, essl, link, try_link};

#[track_caller]
fn refused(sources: &[(Stage, &str)], options: &LinkOptions, message: &str) {
    assert_has(&try_link(sources, options).expect_err("it should not link").to_string(), message);
}

#[test]
fn stages_must_agree() {
    let cases = [
        ("out vec2 v;", "in vec3 v; void f() { v; }", "does not match the vertex shader's `vec2`"),
        ("out B { float a; };", "in B { float b; }; void f() { b; }", "does not match"),
        ("struct S { int a; }; uniform S u;", "struct S { int b; }; uniform S u; void f() {}", "another type"),
        ("uniform float u = 1.0;", "uniform float u = 2.0; void f() {}", "another initializer"),
        ("uniform B { mat4 m; };", "layout(row_major) uniform B { mat4 m; }; void f() {}", "another layout"),
        ("layout(location = 1) uniform int u;", "layout(location = 2) uniform int u; void f() {}", "another location"),
        (
            "layout(location = 1) uniform int a[2];",
            "layout(location = 2) uniform int b; void f() {}",
            "shares a location",
        ),
        ("", "void f();", "`f` is called but never defined"),
    ];
    for (vertex, fragment, message) in cases {
        let vertex = format!("#version 430\n{vertex}\nvoid main() {{}}");
        let fragment = format!("#version 430\n{fragment}\nvoid main() {{ f(); }}");
        refused(&[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)], &LinkOptions::default(), message);
    }
}

#[test]
fn stages_must_form_a_program() {
    let geometry = "#version 150\nlayout(points) in; layout(points, max_vertices = 1) out; void main() {}";
    let compute = "#version 430\nlayout(local_size_x = 1) in; void main() {}";
    let cases: [(&[(Stage, &str)], &str); 5] = [
        (&[], "no shaders"),
        (&[(Stage::Vertex, "void other() {}")], "no `main`"),
        (&[(Stage::Geometry, geometry)], "need a vertex shader"),
        (&[(Stage::Vertex, VERTEX), (Stage::Compute, compute)], "cannot be linked with other stages"),
        (&[(Stage::Vertex, VERTEX), (Stage::Geometry, "#version 150\nvoid main() {}")], "its input primitive"),
    ];
    for (sources, message) in cases {
        refused(sources, &LinkOptions::default(), message);
    }
    assert!(try_link(&[(Stage::Geometry, geometry)], &LinkOptions::default().separable(true)).is_ok());
}

#[test]
fn shaders_of_one_stage_share_functions_and_globals() {
    let first = "#version 120\nuniform float w[]; float shared_total; const float k = 7.0; float sum();\n\
                 void main() { shared_total = w[1] * k; gl_Position = vec4(sum()); }";
    let second = "#version 130\nuniform float w[]; float shared_total; const float k = 7.0;\n\
                  float sum() { return shared_total + w[4] * k; }";
    let program =
        try_link(&[(Stage::Vertex, first), (Stage::Vertex, second)], &LinkOptions::default()).expect("it links");
    assert_eq!(program.reflection().uniforms[0].array_len, Some(5));
    assert_has(&essl(&program, Stage::Vertex), "* 7.0");

    refused(&[(Stage::Vertex, VERTEX), (Stage::Vertex, VERTEX)], &LinkOptions::default(), "already defined");
    let clashing = [(Stage::Vertex, "float x; void main() { gl_Position = vec4(x); }"), (Stage::Vertex, "int x;")];
    refused(&clashing, &LinkOptions::default(), "`x` is declared differently");
}

#[test]
fn varyings_that_nobody_reads_are_dropped_with_their_code() {
    let vertex = "#version 330\nout float kept; out vec3 dropped; uniform float x;\n\
                  void main() { kept = x; dropped = vec3(tan(x)); }";
    let program =
        link(vertex, "#version 330\nin float kept; in vec3 dropped; out vec4 c; void main() { c = vec4(kept); }");
    let code = essl(&program, Stage::Vertex);
    assert_has(&code, "out float kept;");
    assert!(!code.contains("dropped") && !code.contains("tan"), "{code}");
}

#[test]
fn declared_locations_beat_bound_ones_and_the_rest_fill_the_gaps() {
    let vertex = "#version 330\nin mat2 free; layout(location = 1) in vec4 declared; in vec4 bound; in vec4 unused;\n\
                  void main() { gl_Position = declared + bound + vec4(free); }";
    let fragment = "#version 330\nout vec4 a, b, second; void main() { a = b = second = vec4(0); }";
    let options = LinkOptions::default().bind_input("declared", 9).bind_input("bound", 7).bind_input("bound", 2);
    let options = options.bind_output("b", 0, 0).bind_output("second", 0, 1);
    let program = try_link(&[(Stage::Vertex, vertex), (Stage::Fragment, fragment)], &options).expect("it links");
    let reflection = program.reflection();
    assert_eq!(
        ["declared", "bound", "free", "unused"].map(|name| reflection.input_location(name)),
        [Some(1), Some(2), Some(3), None]
    );
    let outputs: Vec<_> = reflection.outputs.iter().map(|output| (output.location, output.index)).collect();
    assert_eq!(outputs, [(Some(1), 0), (Some(0), 0), (Some(0), 1)]);

    let overlapping = LinkOptions::default().bind_output("a", 3, 0).bind_output("b", 3, 0);
    refused(&[(Stage::Fragment, fragment)], &overlapping, "shares location 3");
    refused(&[(Stage::Vertex, vertex)], &LinkOptions::default().bind_input("free", 15), "does not fit");
}

const CAPTURED: &str = "#version 330\nout float ages[3]; out Particle { vec3 speed; mat2 turn; } particle; out vec2 texture;\n\
                        void main() { ages[0] = 1.0; particle.speed = vec3(1); gl_Position = vec4(0); }";

#[test]
fn captures_are_laid_out_in_order() {
    let names = ["ages[1]", "gl_SkipComponents2", "Particle.turn", "gl_NextBuffer", "gl_Position", "texture"];
    let options = LinkOptions::default().capture(names, CaptureMode::Interleaved);
    let program = try_link(&[(Stage::Vertex, CAPTURED), (Stage::Fragment, FRAGMENT)], &options).expect("it links");
    let places: Vec<_> = program.reflection().captures.iter().map(|capture| (capture.buffer, capture.offset)).collect();
    assert_eq!(places, [(0, 0), (0, 4), (0, 12), (0, 28), (1, 0), (1, 16)]);
    assert_eq!(program.reflection().capture_strides, [28, 24]);
    let essl = program.to_essl(&Default::default()).expect("it is written");
    assert_has(&essl.stages[0].1, &format!("out vec2 {};", essl.captures[5]));

    let options = LinkOptions::default().capture(["ages", "Particle.speed"], CaptureMode::Separate);
    assert_eq!(
        try_link(&[(Stage::Vertex, CAPTURED)], &options).expect("it links").reflection().capture_strides,
        [12, 12]
    );
}

#[test]
fn bad_capture_names_are_refused() {
    let cases: [(&[&str], &str); 4] = [
        (&["ages[3]"], "not an output"),
        (&["particle.speed"], "not an output"),
        (&["ages", "ages[0]"], "twice"),
        (&["Particle"], "one by one"),
    ];
    for (names, message) in cases {
        let options = LinkOptions::default().capture(names.iter().copied(), CaptureMode::Interleaved);
        refused(&[(Stage::Vertex, CAPTURED)], &options, message);
    }
}

#[test]
fn xfb_qualifiers_override_the_applications_list() {
    let vertex = "#version 440\nlayout(xfb_buffer = 1, xfb_offset = 8, xfb_stride = 32) out vec2 a; out float b;\n\
                  void main() { a = vec2(b = 1.0); }";
    let options = LinkOptions::default().capture(["b"], CaptureMode::Interleaved);
    let program = try_link(&[(Stage::Vertex, vertex)], &options).expect("it links");
    let [capture] = &program.reflection().captures[..] else { panic!("{:?}", program.reflection().captures) };
    assert_eq!((capture.name.as_str(), capture.buffer, capture.offset), ("a", 1, 8));
    assert_eq!(program.reflection().capture_strides, [0, 32]);
}
