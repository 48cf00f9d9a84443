//! Large shaders from a thread with a small stack, such as Java's.

use std::thread;

use glow as gl;
use test_support::process::in_own_process;

use super::drawn_red;
use crate::harness::*;

const STACK_BYTES: usize = 256 << 10;

/// `body` leaves 42 in `x`, given that the uniform `one` is 1.
fn check(functions: &str, body: &str) {
    let fragment = format!(
        "uniform int one = 1; out vec4 colour;\n{functions}\nvoid main() {{ int x = 0;\n{body}\ncolour = vec4(x) / 255.0; }}"
    );
    let test = || {
        // With no pool, all of the work is on this thread.
        call!(glMaxShaderCompilerThreadsKHR(0));
        let program = use_program(&[(gl::VERTEX_SHADER, COVER), (gl::FRAGMENT_SHADER, &fragment)]);
        assert_eq!(drawn_red(), 42);
        // The host compiles again for other state.
        call!(glEnable(gl::BLEND));
        call!(glBlendFunc(gl::ONE, gl::ONE));
        assert_eq!(drawn_red(), 84);
        call!(glUseProgram(0));
        call!(glDeleteProgram(program));
    };
    let on_small_stack = || {
        thread::scope(|scope| {
            let small = thread::Builder::new().stack_size(STACK_BYTES);
            // A scope does not wait for a thread's destructors, and EGL's must not run while the process exits.
            small.spawn_scoped(scope, || with_context(test)).unwrap().join().unwrap();
        });
    };
    let uncached = [("GLSLATE_CACHE", "off"), ("MESA_SHADER_CACHE_DISABLE", "true"), ("GALLIVM_PERF", "nopt")];
    in_own_process(|process| process.envs(uncached), on_small_stack);
}

#[test]
fn a_long_expression() {
    check("", &format!("x = 42{};", " * one".repeat(3000)));
}

#[test]
fn nested_parentheses() {
    check("", &format!("x = {}42{};", "(one * ".repeat(240), ")".repeat(240)));
}

#[test]
fn a_long_else_if_chain() {
    // The `discard` keeps the host from flattening the branches.
    let arm = |number| format!("if (one == {number}) {{ x = {}; if (one < 0) discard; }} else ", 41 + number);
    check("", &format!("{} {{}}", String::from_iter((0..500).map(arm))));
}

#[test]
fn nested_branches() {
    let branches: String = (0..120).map(|level| format!("if (one > -{level}) {{ ")).collect();
    check("", &format!("{branches} x = 42; {}", "}".repeat(120)));
}

#[test]
fn a_long_chain_of_calls() {
    let callers = (1..=300).map(|level| format!("int f{level}(int x) {{ return f{}(x) * one; }}\n", level - 1));
    check(&format!("int f0(int x) {{ return x; }}\n{}", String::from_iter(callers)), "x = f300(42);");
}

#[test]
fn a_long_chain_of_statements() {
    check("", &format!("x = 42; {}", "x = (x ^ one) * one;".repeat(2000)));
}

/// The host's compiler follows each of these operations to the one before it, at the draw.
#[test]
fn a_long_chain_of_operations_on_a_varying_value() {
    let chain = "x = (x + one) * one & one + 1;".repeat(1500);
    check("uniform int table[3] = int[](42, 0, 42);", &format!("x = int(gl_FragCoord.x); {chain} x = table[x];"));
}

#[test]
fn the_longest_expression() {
    check("uniform float nought;", &format!("x = 42 + int(nought{});", " + nought".repeat(99_000)));
}
