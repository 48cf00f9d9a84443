//! A launcher's context, and the objects that most tests need.

use std::ffi::{CStr, CString, c_char};
use std::ptr::null;

use glow as gl;
pub use test_support::driver::Driver;
pub use test_support::egl::Api;
use test_support::egl::{Context, Request, Screen};
pub use test_support::gl::{NULL, error, integer};

/// The display and config that a launcher would choose.
pub fn launcher_screen() -> Screen {
    Screen::open(Driver::LibGl, Api::Gles)
}

/// Runs a test in a context of its own, and checks that it leaves no GL error.
pub fn with_context(test: impl FnOnce()) {
    let context = Context::new(launcher_screen(), Request::Launcher).with_pbuffer([4, 4]);
    context.make_current();
    call!(glPixelStorei(gl::PACK_ALIGNMENT, 1));
    call!(glPixelStorei(gl::UNPACK_ALIGNMENT, 1));
    test();
    assert_eq!(error(), gl::NO_ERROR);
}

pub fn string(name: u32) -> String {
    let text = call!(glGetString(name) -> *const c_char);
    assert!(!text.is_null());
    // SAFETY: GL returned a C string.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().to_owned()
}

/// A new 2D texture, left bound. With no texels it is only defined.
pub fn texture<T>(internal: u32, [width, height]: [i32; 2], (format, ty): (u32, u32), texels: &[T]) -> u32 {
    let name = generate!(glGenTextures);
    call!(glBindTexture(gl::TEXTURE_2D, name));
    call!(glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MIN_FILTER, gl::NEAREST));
    let pixels = if texels.is_empty() { null() } else { texels.as_ptr() };
    call!(glTexImage2D(gl::TEXTURE_2D, 0, internal, width, height, 0, format, ty, pixels));
    name
}

pub const RGBA_BYTES: (u32, u32) = (gl::RGBA, gl::UNSIGNED_BYTE);
pub const RGBA_FLOATS: (u32, u32) = (gl::RGBA, gl::FLOAT);
pub const DEPTH_FLOATS: (u32, u32) = (gl::DEPTH_COMPONENT, gl::FLOAT);

/// A level of the bound 2D texture.
pub fn texels<T: Default + Copy, const N: usize>(level: i32, (format, ty): (u32, u32)) -> [T; N] {
    let mut texels = [T::default(); N];
    call!(glGetTexImage(gl::TEXTURE_2D, level, format, ty, texels.as_mut_ptr()));
    texels
}

/// One pixel of the read framebuffer.
pub fn pixel<T: Default + Copy, const N: usize>([x, y]: [i32; 2], (format, ty): (u32, u32)) -> [T; N] {
    let mut pixel = [T::default(); N];
    call!(glReadPixels(x, y, 1, 1, format, ty, pixel.as_mut_ptr()));
    pixel
}

/// A new framebuffer with these 2D textures at these points, left bound.
pub fn framebuffer(attachments: &[(u32, u32)]) -> u32 {
    let name = generate!(glGenFramebuffers);
    call!(glBindFramebuffer(gl::FRAMEBUFFER, name));
    for &(point, texture) in attachments {
        call!(glFramebufferTexture2D(gl::FRAMEBUFFER, point, gl::TEXTURE_2D, texture, 0));
    }
    assert_eq!(call!(glCheckFramebufferStatus(gl::FRAMEBUFFER) -> u32), gl::FRAMEBUFFER_COMPLETE);
    name
}

/// Starts to compile the body of a GLSL 4.30 shader.
pub fn shader(stage: u32, source: &str) -> u32 {
    let shader = call!(glCreateShader(stage) -> u32);
    let source = CString::new(format!("#version 430\n{source}")).unwrap();
    call!(glShaderSource(shader, 1, &source.as_ptr(), NULL));
    call!(glCompileShader(shader));
    shader
}

/// A new program, not yet linked.
pub fn attached(shaders: &[u32]) -> u32 {
    let program = call!(glCreateProgram() -> u32);
    shaders.iter().for_each(|&shader| call!(glAttachShader(program, shader)));
    program
}

pub fn program_parameter(program: u32, pname: u32) -> i32 {
    let mut value = -1;
    call!(glGetProgramiv(program, pname, &raw mut value));
    value
}

pub fn program_log(program: u32) -> String {
    let mut log = [0u8; 500];
    call!(glGetProgramInfoLog(program, log.len() as i32, NULL, log.as_mut_ptr()));
    CStr::from_bytes_until_nul(&log).unwrap().to_string_lossy().into_owned()
}

pub fn use_program(stages: &[(u32, &str)]) -> u32 {
    let program = attached(&Vec::from_iter(stages.iter().map(|&(stage, source)| shader(stage, source))));
    call!(glLinkProgram(program));
    assert_eq!(program_parameter(program, gl::LINK_STATUS), 1, "{}", program_log(program));
    call!(glUseProgram(program));
    program
}

/// A vertex shader whose first triangle covers the viewport.
pub const COVER: &str = "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";

/// Covers the viewport with a fragment shader.
pub fn draw(fragment: &str) {
    use_program(&[(gl::VERTEX_SHADER, COVER), (gl::FRAGMENT_SHADER, fragment)]);
    call!(glDrawArrays(gl::TRIANGLES, 0, 3));
}

#[track_caller]
pub fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N]) {
    assert!(
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.005),
        "{found:?} is not {expected:?}"
    );
}
