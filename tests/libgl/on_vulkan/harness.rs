//! A context on a small pbuffer, and a scene that most tests draw.

use std::ffi::CString;
use std::process::Command;

use glow as gl;
use khronos_egl as egl;
use test_support::driver::Driver;
use test_support::egl::{Context, Request, Screen};
pub use test_support::gl::{NULL, error};
use test_support::process::{Printed, is_alone, run_alone};
use test_support::setup::{Host, Setup};
use test_support::spy::Spy;

pub const SIDE: i32 = 8;
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

pub fn new_context() -> Context {
    let screen = Screen::with_config(Driver::LibGl, &[egl::RED_SIZE, 8, egl::ALPHA_SIZE, 8, egl::DEPTH_SIZE, 24]);
    let context = Context::new(screen, Request::Default).with_pbuffer([SIDE; 2]);
    context.make_current();
    context
}

/// Runs the calling test's body alone. In the parent, gives what it printed.
pub fn alone(host: Host, prepare: impl FnOnce(&mut Command), body: impl FnOnce()) -> Option<Printed> {
    if is_alone() {
        body();
        return None;
    }
    // With an earlier run's records, a link would build what a test expects of a draw.
    let (spy, cache) = (Spy::build(), tempfile::tempdir().unwrap());
    Some(run_alone(|child| {
        prepare(spy.apply(Setup::vulkan(host).apply(child)).env("GLSLATE_CACHE_DIR", cache.path()));
        child
    }))
}

/// The same, with a context that must be left with no error. Gives the lines of the log that tell of errors.
pub fn with_context(host: Host, body: impl FnOnce()) -> Option<Vec<String>> {
    let in_context = || {
        let _context = new_context();
        body();
        assert_eq!(error(), gl::NO_ERROR);
    };
    let log = alone(host, |_| {}, in_context)?.errors;
    Some(log.lines().filter(|line| line.contains("ERROR")).map(str::to_owned).collect())
}

/// Gives the program, linked or not.
pub fn link(stages: &[(u32, &str)]) -> u32 {
    let program = call!(glCreateProgram() -> u32);
    for &(stage, source) in stages {
        let (shader, source) =
            (call!(glCreateShader(stage) -> u32), CString::new(format!("#version 430\n{source}")).unwrap());
        call!(glShaderSource(shader, 1, &source.as_ptr(), NULL));
        call!(glCompileShader(shader));
        call!(glAttachShader(program, shader));
        call!(glDeleteShader(shader));
    }
    call!(glLinkProgram(program));
    program
}

/// None if it has linked.
pub fn refusal(program: u32) -> Option<String> {
    let (mut status, mut length, mut log) = (0, 0, [0u8; 500]);
    call!(glGetProgramiv(program, gl::LINK_STATUS, &raw mut status));
    call!(glGetProgramInfoLog(program, log.len() as i32, &raw mut length, log.as_mut_ptr()));
    (status == 0).then(|| String::from_utf8_lossy(&log[..length as usize]).into_owned())
}

pub fn use_program(stages: &[(u32, &str)]) -> u32 {
    let program = link(stages);
    assert_eq!(refusal(program), None);
    call!(glUseProgram(program));
    program
}

pub fn buffer<T>(target: u32, data: &[T]) -> u32 {
    let name = generate!(glGenBuffers);
    call!(glBindBuffer(target, name));
    call!(glBufferData(target, size_of_val(data), data.as_ptr(), gl::DYNAMIC_DRAW));
    name
}

/// A texture of one texel, left bound.
pub fn texture(texel: [u8; 4]) -> u32 {
    let name = generate!(glGenTextures);
    call!(glBindTexture(gl::TEXTURE_2D, name));
    call!(glTexImage2D(gl::TEXTURE_2D, 0, gl::RGBA8, 1, 1, 0, gl::RGBA, gl::UNSIGNED_BYTE, texel.as_ptr()));
    name
}

pub fn pixel([x, y]: [i32; 2]) -> [u8; 4] {
    let mut pixel = [0; 4];
    call!(glReadPixels(x, y, 1, 1, gl::RGBA, gl::UNSIGNED_BYTE, pixel.as_mut_ptr()));
    pixel
}

pub fn swap() -> bool {
    let (display, surface) = (call!(eglGetCurrentDisplay() -> usize), call!(eglGetCurrentSurface(egl::DRAW) -> usize));
    call!(eglSwapBuffers(display, surface) -> u32) == 1
}

pub const COVER: &str = "gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);";

/// Paints with the product of a white texture and the colours of the bound vertex buffer, which start as red.
pub fn painter() -> u32 {
    let vertex = format!("layout(location = 0) in vec4 paint; out vec4 tint; void main() {{ {COVER} tint = paint; }}");
    let fragment =
        "uniform sampler2D map; in vec4 tint; out vec4 colour; void main() { colour = tint * texture(map, vec2(0)); }";
    texture([255; 4]);
    buffer(gl::ARRAY_BUFFER, &[RED; 64]);
    call!(glVertexAttribPointer(0, 4, gl::UNSIGNED_BYTE, 1u8, 0, NULL));
    call!(glEnableVertexAttribArray(0));
    use_program(&[(gl::VERTEX_SHADER, &vertex), (gl::FRAGMENT_SHADER, fragment)])
}

pub fn set_paint(colour: [u8; 4]) {
    call!(glBufferSubData(gl::ARRAY_BUFFER, 0isize, 12isize, [colour; 3].as_ptr()));
}

pub fn paint_column(x: i32) {
    call!(glViewport(x, 0, 1, SIDE));
    call!(glDrawArrays(gl::TRIANGLES, 0, 3));
}
