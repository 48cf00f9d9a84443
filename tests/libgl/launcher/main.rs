//! The calls of an Android launcher and of LWJGL, in their order, on the Linux build and an X server's windows.
//!
//! The game runs in a process of its own, because the order in which things are first loaded is part of the test.

#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "this test calls a driver")]

#[macro_use]
extern crate test_support;

mod bridge;
mod egl;
mod lwjgl;
mod swapchains;
mod unchanged;
mod windows;

use std::process::Command;
use std::{env, thread};

use bridge::{Bridge, Surface};
use glow::{self as gl, HasContext};
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
use test_support::driver::Driver;
use test_support::process::{in_own_process, rerun_on_vulkan};
use test_support::setup::Host;
use windows::Server;

const GLSLATE: &str = env!("CARGO_BIN_EXE_glslate");
const TEXEL: [u8; 4] = [10, 20, 30, 255];
const SWIZZLED: [u8; 4] = [30, 20, 10, 255];

/// Neither is valid ESSL.
const SHADERS: [(u32, &str); 2] = [
    (gl::VERTEX_SHADER, "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }"),
    (gl::FRAGMENT_SHADER, "uniform sampler1D ramp; out vec4 color; void main() { color = texture(ramp, 0).bgra; }"),
];

#[test]
fn a_game_starts_loses_its_window_and_goes_on() {
    in_own_process(|test| test, play_a_game);
}

#[test]
fn rerun_with_vulkan() {
    rerun_on_vulkan(Host::Whole, &[], &["as_mesa_does", "swapchains::"]);
}

fn play_a_game() {
    let server = Server::start();
    let [game_folder, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    // SAFETY: this test runs alone in a process of its own, and has started no thread.
    unsafe {
        env::set_var("DISPLAY", server.name());
        env::set_var("EGL_PLATFORM", "x11");
        env::set_var("LIBGL_ALWAYS_SOFTWARE", "1");
        env::set_var("GLSLATE_CACHE_DIR", cache.path());
        env::set_var("GLSLATE_DUMP_DIR", "glslate-dump");
    }

    // A launcher opens the renderer before it enters the game's folder. Its EGL bridge then opens it with RTLD_LOCAL.
    // SAFETY: the library's initialisers ask nothing of their caller.
    let _renderer = unsafe { Library::open(Some(Driver::LibGl.path()), RTLD_GLOBAL | RTLD_LAZY) }.unwrap();
    env::set_current_dir(game_folder.path()).unwrap();
    let bridge = Bridge::open();

    let context = bridge.context(0);
    let mut surface = bridge.surface(Surface::Window(server.window([64, 48])));
    bridge.make_current(surface, context);
    assert_eq!(call!(eglSwapInterval(bridge.display, 0) -> u32), 1);
    let game = lwjgl::create_capabilities();

    let loader = thread::spawn(move || {
        bridge.make_current(bridge.surface(Surface::Pbuffer), bridge.context(context));
        let objects = load(&lwjgl::create_capabilities());
        bridge.make_current(0, 0);
        assert_eq!(call!(eglReleaseThread() -> u32), 1);
        objects
    });
    let (texture, program) = loader.join().unwrap();
    // SAFETY: the context is current, and shares both objects.
    unsafe {
        game.bind_texture(gl::TEXTURE_1D, Some(texture));
        game.use_program(Some(program));
    }
    assert_eq!(frame(&game, bridge, [64, 48]), SWIZZLED);

    // The player leaves the app, and comes back with the phone turned. Nothing is bound again.
    for (next, size) in [(Surface::Pbuffer, [1, 1]), (Surface::Window(server.window([48, 96])), [48, 96])] {
        bridge.make_current(0, 0);
        assert_eq!(call!(eglDestroySurface(bridge.display, surface) -> u32), 1);
        surface = bridge.surface(next);
        bridge.make_current(surface, context);
        assert_eq!(frame(&game, bridge, size), SWIZZLED, "{next:?}");
    }
    assert_eq!(call!(eglGetCurrentContext() -> usize), context);
    bridge.close(surface, context);

    let check = Command::new(GLSLATE).args(["check", "glslate-dump"]).output().unwrap();
    assert!(check.status.success(), "{check:?}");
}

/// What a game's loading thread makes.
fn load(api: &gl::Context) -> (gl::Texture, gl::Program) {
    // SAFETY: a context is current.
    unsafe {
        let texture = api.create_texture().unwrap();
        api.bind_texture(gl::TEXTURE_1D, Some(texture));
        let texels = gl::PixelUnpackData::Slice(Some(&TEXEL));
        api.tex_image_1d(gl::TEXTURE_1D, 0, gl::RGBA8 as i32, 1, 0, gl::RGBA, gl::UNSIGNED_BYTE, texels);

        let program = api.create_program().unwrap();
        for (stage, source) in SHADERS {
            let shader = api.create_shader(stage).unwrap();
            api.shader_source(shader, &format!("#version 150\n{source}"));
            api.compile_shader(shader);
            api.attach_shader(program, shader);
        }
        api.link_program(program);
        assert!(api.get_program_link_status(program), "{}", api.get_program_info_log(program));
        api.finish();
        (texture, program)
    }
}

/// Draws and shows a frame, and gives its top right pixel.
fn frame(api: &gl::Context, bridge: Bridge, [width, height]: [i32; 2]) -> [u8; 4] {
    assert_eq!(bridge.current_size(), [width, height]);
    let mut pixel = [0; 4];
    // SAFETY: a context is current, and there is room for one pixel.
    unsafe {
        api.viewport(0, 0, width, height);
        api.clear(gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT);
        api.draw_arrays(gl::TRIANGLES, 0, 3);
        let into = gl::PixelPackData::Slice(Some(&mut pixel));
        api.read_pixels(width - 1, height - 1, 1, 1, gl::RGBA, gl::UNSIGNED_BYTE, into);
        assert_eq!(api.get_error(), gl::NO_ERROR);
    }
    bridge.swap();
    pixel
}
