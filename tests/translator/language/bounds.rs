//! The front end and the linker on short sources that ask for much work, and on long ones that could take quadratic time.

use glslate::{LinkOptions, Stage};

use crate::limits::on_small_stack;
use crate::{VERTEX, assert_has, compile, essl, link, refusal, try_link};

const MANY: usize = 20_000;

fn repeat(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn shader(declarations: &str, body: &str) -> String {
    format!("#version 450\nuniform int n; {declarations}\nvoid main() {{ {body} }}")
}

/// `S0` is one float, and each later struct is two of the one before.
fn struct_tree(levels: usize) -> String {
    "struct S0 { float a; };".to_owned()
        + &repeat(levels, |level| format!("struct S{} {{ S{level} a, b; }};", level + 1))
}

/// `K{levels}` has 2 to the `levels` scalars.
fn constant_tree(levels: usize) -> String {
    let level =
        |level: usize| format!("const float K{}{} = {{ K{level}, K{level} }};", level + 1, "[2]".repeat(level + 1));
    "const float K0 = 1.0;".to_owned() + &repeat(levels, level)
}

/// `M{levels}` is 2 to the `levels` copies of `text`.
fn doubling_macros(text: &str, levels: usize) -> String {
    format!("\n#define M0 {text}\n") + &repeat(levels, |level| format!("#define M{} M{level} M{level}\n", level + 1))
}

#[test]
fn each_limit_of_a_compile_is_one_clear_error() {
    let overloads = repeat(5000, |size| format!("void f(float a[{}]) {{}}", size + 1)) + "void f(float a) {}";
    let parameters = repeat(MANY, |index| format!(", a{index}"));
    let names = repeat(5000, |index| format!(", s{index}"));
    let shared_layout = |more: &str| format!("layout(binding = 0{more}) uniform sampler2D s{names};");
    let cases = [
        (" ".repeat(65 << 20), "larger than 64 MiB"),
        (";".repeat(9 << 20), "more than 8388608 tokens"),
        (repeat(1 << 20, |number| format!("{number} ")), "different names and numbers"),
        (format!("float {};", "a".repeat(40_000)), "longer than 32768 characters"),
        (doubling_macros(&format!("0.{};", "1".repeat(4000)), 20) + "M20", "macros and directives expand to more than"),
        (
            format!("#define F(a) {}\n{}", "a ".repeat(MANY), "F()".repeat(MANY)),
            "macros and directives expand to more than",
        ),
        (format!("#define F(a{parameters})"), "macros and directives expand to more than"),
        (
            format!("#define F(a) a a\n{};{}", "F(".repeat(250), ")".repeat(250)),
            "macros and directives expand to more than",
        ),
        (format!("float a{};", ", a".repeat(500_000)), "declares more than 500000 names"),
        (shader("", &format!("n{};", " + n".repeat(100_001))), "more than 100000 operators"),
        (shader("", &format!("n{};", ".xx[n]".repeat(MANY))), "takes more than"),
        (shader(&constant_tree(16), &"K16 == K16;".repeat(MANY)), "takes more than"),
        (shader("const mat4 m = mat4(2.0);", &"inverse(m);".repeat(70_000)), "takes more than"),
        (shader(&shared_layout(&", binding = 0".repeat(5000)), ""), "takes more than"),
        (shader(&shared_layout(&" + 0".repeat(5000)), ""), "takes more than"),
        (shader(&constant_tree(25), ""), "constants have more than"),
        (shader(&overloads, &"f(n);".repeat(MANY)), "takes more than"),
        (shader(&struct_tree(27), ""), "more than 67108864 components"),
    ];
    for (source, message) in cases {
        on_small_stack(move || {
            let log = refusal(source);
            assert_has(&log, message);
            assert_eq!(log.lines().count(), 1, "{log}");
        });
    }
}

#[test]
fn a_storm_of_errors_ends_at_fifty() {
    for body in ["{ a[ }".repeat(MANY), repeat(MANY, |index| format!("unknown{index}++;"))] {
        assert_eq!(refusal(shader("", &body)).lines().count(), 50);
    }
}

#[test]
fn each_limit_of_a_link_is_a_clear_error() {
    let uniforms =
        |declare: &dyn Fn(usize) -> String| (repeat(100, declare), repeat(100, |index| format!("a{index};")));
    let long_names = repeat(20, |level| format!("struct S{} {{ S{level} {}; }};", level + 1, "m".repeat(1000)));
    let cases = [
        (
            struct_tree(25),
            uniforms(&|index| format!("uniform S25 a{index};")),
            "does not fit in 65536 uniform locations",
        ),
        (struct_tree(25), uniforms(&|index| format!("uniform B{index} {{ S25 a{index}; }};")), "is too large"),
        (struct_tree(16), uniforms(&|index| format!("uniform S16 a{index};")), "MiB to describe"),
        (struct_tree(0) + &long_names, uniforms(&|index| format!("uniform S20 a{index}[9000];")), "MiB to describe"),
        (String::new(), uniforms(&|index| format!("uniform mat4 a{index}[65536];")), "MiB to describe"),
        (struct_tree(25), uniforms(&|index| format!("out S25 a{index};")), "pass between two stages"),
        (struct_tree(25), ("layout(xfb_offset = 0) out S25 a;".into(), String::new()), "records more than 256"),
    ];
    for (types, (variables, body), message) in cases {
        on_small_stack(move || {
            let refused = try_link(&[(Stage::Vertex, &shader(&(types + &variables), &body))], &LinkOptions::default());
            assert_has(&refused.expect_err(message).to_string(), message);
        });
    }
}

#[test]
fn recursion_is_a_link_error_however_long_its_cycle() {
    for length in [1, MANY] {
        let functions =
            repeat(length, |index| format!("void f{}(); void f{index}() {{ f{0}(); }}", (index + 1) % length));
        on_small_stack(move || {
            let refused = try_link(&[(Stage::Vertex, &shader(&functions, "f0();"))], &LinkOptions::default());
            assert_has(&refused.expect_err("it is recursive").to_string(), "GLSL has no recursion");
        });
    }
}

#[test]
fn stages_agree_on_wide_structs_by_every_member() {
    let stage = |types: &str, storage| {
        shader(&(types.to_owned() + &repeat(100, |index| format!("{storage} S25 a{index};"))), "")
    };
    let (vertex, tree) = (stage(&struct_tree(25), "out"), struct_tree(25));
    link(&vertex, &stage(&tree, "in"));
    for other in [tree.replacen("float a", "float z", 1), tree.replacen("float a", "float a[1]", 1)] {
        let sources = [(Stage::Vertex, &*vertex), (Stage::Fragment, &stage(&other, "in"))];
        assert_has(
            &try_link(&sources, &LinkOptions::default()).expect_err("they differ").to_string(),
            "does not match",
        );
    }
}

#[test]
fn uniforms_that_fit_in_no_hole_go_after_them_all() {
    let holes = repeat(MANY, |index| format!("layout(location = {}) uniform float h{index};", 2 * index + 1));
    let pairs = repeat(MANY, |index| format!("uniform float a{index}[2];")) + "uniform float single;";
    let program = link(VERTEX, &shader(&(holes + &pairs), &(repeat(MANY, |index| format!("a{index};")) + "single;")));
    let location = |name| program.reflection().uniform_location(name).unwrap() as usize;
    assert_eq!(["a0", "a1", "single"].map(location), [2 * MANY, 2 * MANY + 2, 0]);
}

#[test]
fn an_initializer_is_reached_through_any_number_of_later_ones() {
    let globals = repeat(MANY, |index| format!("float f{index}(); float g{index} = f{index}();"));
    let functions = repeat(MANY, |index| format!("float f{index}() {{ return g{}; }}", index + 1));
    let program = link(VERTEX, &shader(&format!("{globals} uniform float g{MANY}; {functions}"), "g0;"));
    assert_eq!(program.reflection().uniform_location(&format!("g{MANY}")), Some(0));
}

#[test]
fn the_right_one_of_many_overloads_is_called() {
    let overloads = repeat(MANY, |size| format!("float f(float a[{}]) {{ return {size}.5; }}", size + 1));
    let declarations = overloads + "float f(float a) { return 0.25; } out vec2 c;";
    let code = essl(&link(VERTEX, &shader(&declarations, "float a[77]; c = vec2(f(a), f(n));")), Stage::Fragment);
    assert_has(&code, "return 76.5;");
    assert_has(&code, "return 0.25;");
}

#[test]
fn every_one_of_many_unwritten_locals_gets_a_zero() {
    let body = repeat(300, |index| format!("float a{index};"))
        + &repeat(300, |index| format!("if (n > 0) a{index} = 1.0; c += a{index};"));
    let code = essl(&link(VERTEX, &shader("out float c;", &format!("c = 2.0; {body}"))), Stage::Fragment);
    assert!(code.matches("= 0.0;").count() >= 300, "{code}");
}

#[test]
fn per_vertex_arrays_agree_before_and_after_the_layout() {
    let inputs = repeat(MANY, |index| format!("in float a{index}[];")) + "in float sized[3];";
    compile(Stage::Geometry, shader(&(inputs.clone() + &"layout(triangles) in;".repeat(MANY)), "float three[3] = a7;"));
    for last in ["in float other[2];", "layout(lines) in;"] {
        let refused =
            glslate::Shader::compile(Stage::Geometry, shader(&(inputs.clone() + last), ""), &Default::default());
        assert_has(&refused.expect_err(last).to_string(), "elements, but there are");
    }
}
