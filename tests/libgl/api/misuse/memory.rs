//! Nothing is left of a deleted program, here or on the host.

use glow as gl;
use test_support::process::in_own_process;

use crate::harness::*;

const PROGRAMS: usize = 10_000;
const WARM_UP: usize = 1000;
/// Less than the smallest allocation, for each program.
const MOST_GROWTH: usize = 16 * PROGRAMS;

fn allocated_bytes() -> usize {
    // SAFETY: it has no conditions.
    let heap = unsafe { libc::mallinfo2() };
    heap.uordblks + heap.hblkhd
}

/// Every program has its own source, and they end in all the ways that a program can.
fn make_and_delete(number: usize, vertex: u32) {
    let value = if number.is_multiple_of(10) { "undeclared".to_owned() } else { format!("u{number}") };
    let source = format!("uniform vec4 u{number}; out vec4 colour; void main() {{ colour = {value}; }}");
    let fragment = shader(gl::FRAGMENT_SHADER, &source);
    let program = attached(&[vertex, fragment]);
    call!(glDeleteShader(fragment));
    call!(glLinkProgram(program));
    match number % 10 {
        0 => assert_eq!(program_parameter(program, gl::LINK_STATUS), 0),
        // It is deleted while it is current.
        1 => call!(glUseProgram(program)),
        2 => {
            call!(glUseProgram(program));
            call!(glLinkProgram(program));
        }
        3 => assert_eq!(program_parameter(program, gl::LINK_STATUS), 1),
        4 => drop(program_parameter(program, gl::COMPLETION_STATUS)),
        5 => call!(glDetachShader(program, fragment)),
        6 => call!(glLinkProgram(program)),
        _ => {}
    }
    call!(glDeleteProgram(program));
}

#[test]
fn ten_thousand_programs_leave_nothing() {
    let test = || {
        let vertex = shader(gl::VERTEX_SHADER, "void main() { gl_Position = vec4(0); }");
        (0..WARM_UP).for_each(|number| make_and_delete(number, vertex));
        let before = allocated_bytes();
        (WARM_UP..WARM_UP + PROGRAMS).for_each(|number| make_and_delete(number, vertex));
        let growth = allocated_bytes().saturating_sub(before);
        println!("{growth} bytes more");
        assert!(growth < MOST_GROWTH, "{growth} bytes more");
    };
    // The caches are meant to grow, up to their bounds, and Vulkan's validation layer keeps records.
    in_own_process(
        |process| {
            process
                .env("GLSLATE_CACHE", "off")
                .env("MESA_SHADER_CACHE_DISABLE", "true")
                // glibc would count the freed blocks that it keeps for each thread as in use.
                .env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")
                .env_remove("VK_INSTANCE_LAYERS")
        },
        || with_context(test),
    );
}
