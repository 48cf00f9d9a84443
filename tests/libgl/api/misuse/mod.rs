//! The library in the hands of a careless or demanding application.

mod arguments;
mod commands;
mod memory;
mod nulls;
mod registry;
mod stacks;
mod sweeps;
mod threads;

use glow as gl;
use test_support::process::in_own_process;

use crate::harness::*;

/// The red of the first pixel, after the current program has covered the viewport.
fn drawn_red() -> u8 {
    call!(glDrawArrays(gl::TRIANGLES, 0, 3));
    pixel::<u8, 4>([0, 0], RGBA_BYTES)[0]
}

fn fragment_with_red(red: u8) -> String {
    format!("out vec4 colour; void main() {{ colour = vec4({red}.0 / 255.0); }}")
}

#[test]
fn a_short_shader_that_would_exhaust_the_host_fails_its_link() {
    let doubling: String = (0..40).map(|n| format!("float f{}() {{ return f{n}() + f{n}(); }}", n + 1)).collect();
    let cases = [
        (format!("uniform float u; float f0() {{ return u; }} {doubling}"), "f40()", "inlined"),
        ("float a[50000000]; uniform int i;".to_owned(), "a[i]++", "inlined"),
        ("buffer B { float a; } unused[60000];".to_owned(), "1", "samplers, images and blocks"),
        ("uniform sampler2D s[60000];".to_owned(), "(s, 1)", "samplers, images and blocks"),
    ];
    with_context(|| {
        for (declarations, value, reason) in &cases {
            let source = format!("{declarations} out vec4 colour; void main() {{ colour = vec4({value}); }}");
            let program = attached(&[shader(gl::VERTEX_SHADER, COVER), shader(gl::FRAGMENT_SHADER, &source)]);
            call!(glLinkProgram(program));
            assert_eq!(program_parameter(program, gl::LINK_STATUS), 0);
            assert!(program_log(program).contains(reason), "{}", program_log(program));
        }
        draw(&fragment_with_red(7));
        assert_eq!(drawn_red(), 7);
    });
}

/// Each line of the log then fails to be written.
#[test]
fn a_full_disk_under_the_log_harms_nothing() {
    let full = || std::fs::File::create("/dev/full").unwrap();
    in_own_process(
        |process| process.env("GLSLATE_LOG", "debug").stderr(full()),
        || {
            with_context(|| {
                call!(glEndList());
                assert_eq!(error(), gl::INVALID_OPERATION);
                draw(&fragment_with_red(7));
                assert_eq!(drawn_red(), 7);
            });
        },
    );
}
