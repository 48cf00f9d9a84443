//! Eight threads in shared contexts.

use std::sync::Barrier;
use std::thread;

use glow as gl;

use super::{drawn_red, fragment_with_red};
use crate::harness::*;

const THREADS: u8 = 8;
const ROUNDS: u8 = 6;

/// Runs `work` on all threads at once, each with a context that shares the current one's objects.
fn on_all_threads<T: Send>(work: impl Fn(u8) -> T + Sync) -> Vec<T> {
    let (screen, main, start) =
        (launcher_screen(), call!(eglGetCurrentContext() -> usize), Barrier::new(THREADS.into()));
    let run = |number| {
        let context = screen.launcher_context(main);
        screen.make_current(screen.pbuffer([1, 1]), context);
        // Half of them compile on their own thread, and the others in the pool.
        call!(glMaxShaderCompilerThreadsKHR(u32::from(number % 2)));
        start.wait();
        let result = work(number);
        call!(glFinish());
        assert_eq!(error(), gl::NO_ERROR);
        screen.make_current(0, 0);
        call!(eglDestroyContext(screen.display, context) -> u32);
        result
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS).map(|number| scope.spawn(move || run(number))).collect();
        // All are joined even if one has panicked, since a scope does not wait for EGL's thread destructors.
        let results: Vec<_> = threads.into_iter().map(|thread| thread.join()).collect();
        results.into_iter().map(Result::unwrap).collect()
    })
}

#[test]
fn each_thread_links_and_draws_programs_that_the_others_can_use() {
    with_context(|| {
        let vertex = shader(gl::VERTEX_SHADER, COVER);
        let made = on_all_threads(|number| {
            let build = |round| {
                // In even rounds all threads have one source, and so meet in the cache.
                let red = 1 + round * THREADS + number * (round % 2);
                let fragment = shader(gl::FRAGMENT_SHADER, &fragment_with_red(red));
                let program = attached(&[vertex, fragment]);
                call!(glDeleteShader(fragment));
                call!(glLinkProgram(program));
                call!(glUseProgram(program));
                assert_eq!(drawn_red(), red);
                (program, red)
            };
            (0..ROUNDS).map(build).collect::<Vec<_>>()
        });
        for (program, red) in made.concat() {
            call!(glUseProgram(program));
            assert_eq!(drawn_red(), red);
        }
    });
}

#[test]
fn all_threads_wait_for_the_same_links() {
    with_context(|| {
        let vertex = shader(gl::VERTEX_SHADER, COVER);
        let start = |red| {
            let program = attached(&[vertex, shader(gl::FRAGMENT_SHADER, &fragment_with_red(red))]);
            call!(glLinkProgram(program));
            (program, red)
        };
        let programs: Vec<_> = (100..100 + ROUNDS).map(start).collect();
        on_all_threads(|number| {
            for &(program, red) in &programs {
                while number % 2 == 0 && program_parameter(program, gl::COMPLETION_STATUS) == 0 {
                    thread::yield_now();
                }
                call!(glUseProgram(program));
                assert_eq!(drawn_red(), red);
            }
        });
    });
}

#[test]
fn a_program_is_compiled_linked_and_queried_by_all_threads_at_once() {
    with_context(|| {
        let shaders = [shader(gl::VERTEX_SHADER, COVER), shader(gl::FRAGMENT_SHADER, &fragment_with_red(77))];
        let program = attached(&shaders);
        on_all_threads(|number| {
            for round in 0..ROUNDS * 4 {
                match (number + round) % 4 {
                    0 => call!(glCompileShader(shaders[usize::from(number % 2)])),
                    1 => call!(glLinkProgram(program)),
                    2 => drop(program_parameter(program, gl::COMPLETION_STATUS)),
                    _ => drop(program_parameter(program, gl::LINK_STATUS)),
                }
            }
        });
        call!(glUseProgram(program));
        assert_eq!(drawn_red(), 77);
    });
}

#[test]
fn a_deleted_program_goes_with_the_last_context_that_uses_it() {
    with_context(|| {
        let program = use_program(&[(gl::VERTEX_SHADER, COVER), (gl::FRAGMENT_SHADER, &fragment_with_red(78))]);
        call!(glDeleteProgram(program));
        on_all_threads(|_| call!(glUseProgram(program)));
        assert_eq!(drawn_red(), 78);
        call!(glUseProgram(0));
        assert_eq!(call!(glIsProgram(program) -> u8), 0);
    });
}
