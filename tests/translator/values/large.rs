//! Large shaders translate on a thread with a small stack, and compute what they should.

use std::thread;

use glslate::{Dialect, TranslateOptions};

use crate::harness::Case;

const VERTEX: &str = "#version 330\nin vec4 position; void main() { gl_Position = position; }";

/// A program whose `body` computes its colour, `x`, from the uniform `u`.
fn program(declarations: &str, body: &str, u: f32) -> Case {
    let fragment = format!(
        "#version 330\nuniform float u; out vec4 c;\n{declarations}\nvoid main() {{ float x = 0.0; {body} c = vec4(x); }}"
    );
    Case::draw(VERTEX, &fragment).uniform("u", &[u])
}

fn on_stack_of<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work).unwrap().join().unwrap())
}

/// Translates for both targets, and gives the fragment shader's ESSL.
fn translate_on_small_stack(case: &Case) -> String {
    on_stack_of(256 << 10, || {
        let (program, _) = case.link(Dialect::Strict).unwrap();
        program.to_spirv(&TranslateOptions::default()).unwrap();
        let (_, fragment) = program.to_essl(&TranslateOptions::default()).unwrap().stages.pop().unwrap();
        fragment
    })
}

fn check(case: Case) -> String {
    let essl = translate_on_small_stack(&case);
    // Mesa's compiler recurses over the whole of an expression.
    on_stack_of(256 << 20, || case.check());
    essl
}

#[test]
fn a_long_expression_adds_every_term() {
    let body = format!("x = u{};", " + u".repeat(10_000));
    check(program("", &body, 0.25).expect_colour([10_001.0 * 0.25; 4]));
}

#[test]
fn a_long_else_if_chain_takes_the_first_arm_that_holds() {
    let arms: String = (0..500).map(|arm| format!("if (u < {arm}.0) x = {arm}.0; else ")).collect();
    // llvmpipe runs branches only 80 deep, so the later arms are counted instead.
    let essl = check(program("", &format!("{arms} x = u;"), 70.5).expect_colour([71.0; 4]));
    assert_eq!(essl.matches("if (u < ").count(), 500);
}

#[test]
fn a_deep_chain_of_calls_runs_every_function() {
    let callers: String =
        (1..2000).map(|index| format!("float f{index}() {{ return f{}() + 1.0; }}\n", index - 1)).collect();
    let functions = format!("float f0() {{ return u; }}\n{callers}");
    check(program(&functions, "x = f1999();", 0.5).expect_colour([1999.5; 4]));
}

#[test]
fn expressions_nested_just_within_the_limit_keep_their_values() {
    let nested = |open: &str, close: &str| format!("x = {}u{};", open.repeat(250), close.repeat(250));
    check(program("", &nested("(u * ", ")"), -1.0).expect_colour([-1.0; 4]));
    check(program("#define F(a) a", &nested("F(", ")"), 0.5).expect_colour([0.5; 4]));
    check(program("", &nested("u > 0.0 ? sin(u) : ", ""), -0.5).expect_colour([-0.5; 4]));
    check(program("", &nested("sin(", ")"), 1.0).inexact());
}

/// Mesa takes too long over this one to run it.
#[test]
fn statements_nested_just_within_the_limit_are_all_written() {
    let body = format!("{} x = u;", "if (u > x) while (x < u) ".repeat(125));
    let essl = translate_on_small_stack(&program("", &body, 0.5));
    assert_eq!(essl.matches("if (u > ").count(), 125);
    assert_eq!(essl.matches("while (").count(), 125);
}

/// Mesa takes too long over this one to run it.
#[test]
fn structs_nested_just_within_the_limit_are_read_to_the_innermost_member() {
    let structs: String = (0..31).map(|level| format!("struct S{} {{ S{level} m; }};", level + 1)).collect();
    let declarations = format!("struct S0 {{ float m; }}; {structs} uniform S31 a; uniform B {{ S30 b; }};");
    let body = format!("S31 copy = a; x = copy.m == b ? u : copy{};", ".m".repeat(32));
    let essl = translate_on_small_stack(&program(&declarations, &body, 0.5));
    assert!(essl.contains(&".m".repeat(32)), "{essl}");
    assert!(!essl.contains(&".m".repeat(33)), "{essl}");
}
