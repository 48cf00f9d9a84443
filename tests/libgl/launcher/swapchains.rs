//! What the player sees of a window on Vulkan, where a swap is a draw of the back end's own.

use std::env;
use std::ffi::c_ulong;
use std::time::{Duration, Instant};

use glow as gl;
use khronos_egl as egl;
use test_support::process::{in_own_process, is_alone};
use test_support::setup::{Host, Setup};
use test_support::spy::{Failure, Spy, calls_during, with_failure};

use crate::bridge::{Bridge, Surface};
use crate::windows::{Server, Window};

fn with_window(body: impl FnOnce(&Server, Bridge, Window)) {
    let spy = (!is_alone()).then(Spy::build);
    let on_a_window = || {
        let server = Server::start();
        // SAFETY: this test runs alone in a process of its own, and has started no thread.
        unsafe { env::set_var("DISPLAY", server.name()) };
        let (bridge, window) = (Bridge::open(), server.window([16, 8]));
        server.show(window, [16, 8]);
        body(&server, bridge, window);
        // The X server ends with this closure, and its windows with it.
        bridge.close(call!(eglGetCurrentSurface(egl::DRAW) -> usize), call!(eglGetCurrentContext() -> usize));
    };
    in_own_process(
        |child| spy.as_ref().unwrap().apply(Setup::vulkan(Host::Whole).apply(child)).env_remove("EGL_PLATFORM"),
        on_a_window,
    );
}

/// Half grey, with a red pixel at GL's origin.
fn draw_frame() {
    call!(glClearColor(0.502f32, 0.502f32, 0.502f32, 0f32));
    call!(glClear(gl::COLOR_BUFFER_BIT));
    call!(glEnable(gl::SCISSOR_TEST));
    call!(glScissor(0, 0, 1, 1));
    call!(glClearColor(1f32, 0f32, 0f32, 0f32));
    call!(glClear(gl::COLOR_BUFFER_BIT));
    call!(glDisable(gl::SCISSOR_TEST));
}

/// The frame reaches the server on another connection, so it is waited for.
#[track_caller]
fn assert_shows(server: &Server, window: Window, [width, height]: [i32; 2], grey: c_ulong) {
    let seen = || [[0, height - 1], [0, 0], [width - 1, height - 1]].map(|place| server.pixel(window, place));
    let (expected, start) = ([0xFF_0000, grey, grey], Instant::now());
    while seen() != expected && start.elapsed() < Duration::from_secs(20) {}
    assert_eq!(seen(), expected);
}

#[test]
fn a_frame_is_the_right_way_up_and_follows_the_windows_size_and_interval() {
    with_window(|server, bridge, window| {
        bridge.make_current(bridge.surface(Surface::Window(window)), bridge.context(0));
        for (size, interval) in [([16, 8], 1), ([24, 40], 1), ([24, 40], 0), ([5, 3], 0)] {
            server.show(window, size.map(i32::cast_unsigned));
            assert_eq!(call!(eglSwapInterval(bridge.display, interval) -> u32), 1);
            // A surface takes its new size at a swap.
            bridge.swap();
            assert_eq!(bridge.current_size(), size);
            draw_frame();
            bridge.swap();
            assert_shows(server, window, size, 0x80_8080);
        }
    });
}

#[test]
fn a_steady_swap_makes_nothing_and_never_waits_for_idle() {
    with_window(|_, bridge, window| {
        bridge.make_current(bridge.surface(Surface::Window(window)), bridge.context(0));
        let frames = || {
            for _ in 0..20 {
                draw_frame();
                bridge.swap();
                call!(glFinish());
            }
        };
        frames();
        let mut calls = calls_during(frames);
        assert_eq!(calls.iter().filter(|call| *call == "vkCmdBeginRenderPass").count(), 2 * 20);
        // How many submissions are in flight, and so need command buffers, depends on the threads' timing.
        let of_submissions = ["vkCreateCommandPool", "vkCreateFence", "vkAllocateCommandBuffers"];
        calls.retain(|call| call.contains("Idle") || call.contains("Create") || call.contains("Allocate"));
        assert!(calls.len() <= 8 && calls.iter().all(|call| of_submissions.contains(&call.as_str())), "{calls:?}");
    });
}

#[test]
fn an_srgb_window_shows_what_was_encoded() {
    with_window(|server, bridge, window| {
        let srgb = [egl::GL_COLORSPACE, egl::GL_COLORSPACE_SRGB, egl::NONE];
        let surface = call!(eglCreateWindowSurface(bridge.display, bridge.config, window, srgb.as_ptr()) -> usize);
        bridge.make_current(surface, bridge.context(0));
        for grey in [0x80_8080, 0xBC_BCBC] {
            draw_frame();
            bridge.swap();
            assert_shows(server, window, [16, 8], grey);
            call!(glEnable(gl::FRAMEBUFFER_SRGB));
        }
    });
}

#[test]
fn a_lost_window_is_a_bad_surface_and_the_next_one_works() {
    with_window(|server, bridge, window| {
        let (surface, context) = (bridge.surface(Surface::Window(window)), bridge.context(0));
        bridge.make_current(surface, context);
        let swap_with = |failure| {
            let swap = || (call!(eglSwapBuffers(bridge.display, surface) -> u32), call!(eglGetError() -> i32));
            // SAFETY: the test is alone in its process.
            unsafe { with_failure("vkAcquireNextImageKHR", failure, swap) }
        };
        assert_eq!(swap_with(Failure::OutOfDate), (1, egl::SUCCESS));
        assert_eq!(swap_with(Failure::SurfaceLost), (0, egl::BAD_SURFACE));

        // A launcher goes on with one pixel, and may never destroy the dead surface.
        bridge.make_current(bridge.surface(Surface::Pbuffer), context);
        draw_frame();
        bridge.swap();
        let next = server.window([9, 7]);
        server.show(next, [9, 7]);
        bridge.make_current(bridge.surface(Surface::Window(next)), context);
        draw_frame();
        bridge.swap();
        assert_shows(server, next, [9, 7], 0x80_8080);
    });
}
