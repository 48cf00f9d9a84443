use super::Facts;
use crate::emulation::Primitives;
use crate::{CompileOptions, Device, Essl, GlState, LinkOptions, Shader, Stage, TranslateOptions, link};

/// The sources of a vertex and a fragment shader, after their `#version`.
type Sources<'a> = [&'a str; 2];

const PLAIN_VERTEX: &str = "void main() { gl_Position = gl_Vertex; }";
const PLAIN_FRAGMENT: &str = "void main() { gl_FragColor = gl_FragCoord; }";

fn translate([vertex, fragment]: Sources<'_>, options: &TranslateOptions) -> Essl {
    let compile = |(stage, source)| {
        let source = format!("#version 430 compatibility\n{source}");
        Shader::compile(stage, source, &CompileOptions::default()).expect("it compiles")
    };
    let shaders = [(Stage::Vertex, vertex), (Stage::Fragment, fragment)].map(compile);
    let program = link::link(&shaders, &LinkOptions::default()).expect("it links");
    crate::translate::to_essl(&program, options).expect("it translates")
}

fn in_state(sources: Sources<'_>, state: GlState) -> Essl {
    translate(sources, &TranslateOptions::default().gl_state(state))
}

fn facts(sources: Sources<'_>) -> Facts {
    in_state(sources, GlState::default()).facts
}

/// The facts of a vertex shader that changes `x`, after `functions`.
fn of_code(functions: &str, body: &str) -> Facts {
    let vertex = format!(
        "uniform float x0; uniform int n; float x; {functions} void main() {{ x = x0; {body} gl_PointSize = x; }}"
    );
    facts([&vertex, PLAIN_FRAGMENT])
}

/// `$` in the declaration is the direction.
fn is_flat(declaration: &str, written: &str, read: &str) -> bool {
    let vertex = format!("{} void main() {{ gl_Position = gl_Vertex; {written} }}", declaration.replace('$', "out"));
    let fragment = format!("{} void main() {{ gl_FragColor = vec4({read}); }}", declaration.replace('$', "in"));
    facts([&vertex, &fragment]).has_flat_varyings
}

#[test]
fn a_flat_varying_counts_in_every_form() {
    assert!(is_flat("flat $ float v;", "v = 1.0;", "v"));
    assert!(is_flat("flat $ int v;", "v = 1;", "v"));
    assert!(is_flat("flat $ float v[2][2];", "v[1][1] = 1.0;", "v[1][1]"));
    assert!(is_flat("struct S { float a[2]; }; flat $ S v;", "v.a[1] = 1.0;", "v.a[1]"));
    assert!(is_flat("$ B { float a; flat float b; } v;", "v.b = 1.0;", "v.b"));
}

#[test]
fn smooth_varyings_unread_ones_and_system_values_are_not_flat() {
    assert!(!is_flat("$ float not_flat ;", "not_flat = 1.0;", "not_flat + 1.0"));
    assert!(!is_flat("$ B { float a; } v;", "v.a = 1.0;", "v.a"));
    assert!(!is_flat("flat $ float v;", "v = 1.0;", "1.0"));
    assert!(!is_flat("", "", "gl_PrimitiveID + gl_SampleID"));
}

#[test]
fn the_shade_model_counts_only_where_a_colour_is_read() {
    let vertex = "void main() { gl_Position = gl_Vertex; gl_FrontColor = gl_Color; }";
    let colored = "void main() { gl_FragColor = gl_Color; }";
    let flat = GlState { flat_color: true, ..GlState::default() };
    assert!(in_state([vertex, colored], flat.clone()).facts.has_flat_varyings);
    assert!(!in_state([vertex, PLAIN_FRAGMENT], flat).facts.has_flat_varyings);
    assert!(!facts([vertex, colored]).has_flat_varyings);
}

#[test]
fn the_flat_varying_that_turns_add_does_not_count() {
    let mut state = GlState::default();
    state.emulation.takes_turns = true;
    let essl = in_state([PLAIN_VERTEX, PLAIN_FRAGMENT], state);
    assert!(essl.stages[1].1.contains("flat in"));
    assert!(!essl.facts.has_flat_varyings);
}

#[test]
fn nesting_is_that_of_the_deepest_block() {
    assert_eq!(of_code("", "").nesting, 0);
    assert_eq!(of_code("", "if (x > 0.0) x *= x; if (x > 1.0) x *= x;").nesting, 1);
    assert_eq!(of_code("", "if (x > 0.0) { if (x > 1.0) x *= x; }").nesting, 2);
    assert_eq!(of_code("", "for (int i = 0; i < n; i++) { if (x > 1.0) x *= x; }").nesting, 3);
    assert_eq!(of_code("", "switch (n) { case 1: x *= x; }").nesting, 2);
}

#[test]
fn each_arm_of_a_chain_is_a_level() {
    let arms: Vec<String> = (0..300).map(|arm| format!("if (n == {arm}) x *= x;")).collect();
    assert_eq!(of_code("", &arms.join(" else ")).nesting, 300);
}

#[test]
fn a_callee_nests_inside_its_call() {
    let functions = "void f() { if (x > 0.0) x *= x; } void g() { if (x > 1.0) f(); }";
    assert_eq!(of_code(functions, "f(); g();").nesting, 2);
    assert_eq!(of_code(functions, "if (n > 0) g();").nesting, 3);
}

#[test]
fn each_call_counts_as_its_callee() {
    let operations = |calls| of_code("void f() { x = (x + x) * sin(x); }", &"f();".repeat(calls)).operations;
    // The call, three operations and a store.
    assert_eq!(operations(101) - operations(1), 100 * 5);
}

#[test]
fn a_constant_counts_its_constructors_at_each_use() {
    let operations = |uses| {
        of_code("vec2 a[8];", &("a = vec2[](".to_owned() + &["vec2(0)"; 8].join(", ") + "); x += a[n].x;").repeat(uses))
            .operations
    };
    // Nine constructors, two subscripts, a sum and two stores.
    assert_eq!(operations(2) - operations(1), 14);
}

#[test]
fn the_largest_and_the_deepest_stage_may_differ() {
    let long = format!("void main() {{ vec4 v = gl_Vertex; {} gl_Position = v; }}", "v = sin(v);".repeat(100));
    let deep = "void main() { if (gl_FragCoord.x > 1.0) { if (gl_FragCoord.y > 1.0) discard; } }";
    let both = facts([&long, deep]);
    assert_eq!((both.nesting, both.operations), (2, facts([&long, PLAIN_FRAGMENT]).operations));
    assert!((200..210).contains(&both.operations), "{both:?}");
}

#[test]
fn a_polyfill_counts_as_its_body() {
    let sources = ["uniform int n; void main() { gl_PointSize = float(bitCount(n)); }", PLAIN_FRAGMENT];
    let options = TranslateOptions::default().device(Device::gles(3, 0, |_| false));
    let added = translate(sources, &options).facts.operations - facts(sources).operations;
    assert_eq!(added, crate::essl_templates::polyfills::MOST_OPERATIONS - 1);
}

#[test]
fn an_added_clipper_is_a_stage_too() {
    let fragment = "layout(early_fragment_tests) in; void main() { discard; }";
    let mut state = GlState::default();
    state.emulation.depth_clamp = true;
    state.emulation.primitives = Some(Primitives::Triangles);
    let essl = in_state([PLAIN_VERTEX, fragment], state);
    assert_eq!(essl.stages[1].0, Stage::Geometry);
    assert_eq!((essl.facts.nesting, essl.facts.operations), (3, 420));
}
