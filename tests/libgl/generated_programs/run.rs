//! Runs a program on the libGL. A draw gives a word for each pixel of a row, and a dispatch those of its storage block.

use std::ffi::CString;

use glow as gl;
use test_support::driver::Driver;
use test_support::egl::{Context, Request, Screen};
use test_support::gl::{NULL, error};

pub const WIDTH: usize = 4;
/// Each texture is one row of so many texels.
pub const TEXELS: usize = 8;

pub struct Program {
    pub stages: Vec<(u32, String)>,
    pub expected: Vec<u32>,
}

/// The red byte of a texel. Unit 0 has bytes that are normalised, 1 signed and 2 unsigned ones.
pub fn texel(unit: usize, x: usize) -> u8 {
    (unit * 31 + x * 11 + 3) as u8
}

pub fn open() -> Context {
    let context = Context::new(Screen::without_config(Driver::LibGl), Request::Default);
    context.make_current();
    let formats = [
        (gl::R8, gl::RED, gl::UNSIGNED_BYTE),
        (gl::R8I, gl::RED_INTEGER, gl::BYTE),
        (gl::R8UI, gl::RED_INTEGER, gl::UNSIGNED_BYTE),
    ];
    for (unit, (internal, format, ty)) in formats.into_iter().enumerate() {
        let texels: [u8; TEXELS] = std::array::from_fn(|x| texel(unit, x));
        call!(glActiveTexture(gl::TEXTURE0 + unit as u32));
        call!(glBindTexture(gl::TEXTURE_2D, generate!(glGenTextures)));
        call!(glTexImage2D(gl::TEXTURE_2D, 0, internal, TEXELS as i32, 1, 0, format, ty, texels.as_ptr()));
        call!(glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MIN_FILTER, gl::NEAREST));
        call!(glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MAG_FILTER, gl::NEAREST));
    }
    let target = generate!(glGenRenderbuffers);
    call!(glBindRenderbuffer(gl::RENDERBUFFER, target));
    call!(glRenderbufferStorage(gl::RENDERBUFFER, gl::R32UI, WIDTH as i32, 1));
    call!(glBindFramebuffer(gl::FRAMEBUFFER, generate!(glGenFramebuffers)));
    call!(glFramebufferRenderbuffer(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::RENDERBUFFER, target));
    call!(glViewport(0, 0, WIDTH as i32, 1));
    call!(glBindBufferBase(gl::SHADER_STORAGE_BUFFER, 0, generate!(glGenBuffers)));
    context
}

fn link(stages: &[(u32, String)]) -> Result<(), String> {
    let program = call!(glCreateProgram() -> u32);
    for (stage, source) in stages {
        let (shader, source) = (call!(glCreateShader(*stage) -> u32), CString::new(source.as_str()).unwrap());
        call!(glShaderSource(shader, 1, &source.as_ptr(), NULL));
        call!(glCompileShader(shader));
        call!(glAttachShader(program, shader));
        call!(glDeleteShader(shader));
    }
    call!(glLinkProgram(program));
    let (mut status, mut length, mut log) = (0, 0, [0u8; 500]);
    call!(glGetProgramiv(program, gl::LINK_STATUS, &raw mut status));
    call!(glGetProgramInfoLog(program, log.len() as i32, &raw mut length, log.as_mut_ptr()));
    if status == 0 {
        return Err(String::from_utf8_lossy(&log[..length as usize]).into_owned());
    }
    call!(glUseProgram(program));
    call!(glDeleteProgram(program));
    Ok(())
}

pub fn run(program: &Program) -> Result<Vec<u32>, String> {
    link(&program.stages)?;
    let mut words = vec![0u32; program.expected.len()];
    if program.stages[0].0 == gl::COMPUTE_SHADER {
        let bytes = size_of_val(&words[..]);
        call!(glBufferData(gl::SHADER_STORAGE_BUFFER, bytes, words.as_ptr(), gl::DYNAMIC_READ));
        call!(glDispatchCompute(1, 1, 1));
        call!(glMemoryBarrier(gl::ALL_BARRIER_BITS));
        call!(glGetBufferSubData(gl::SHADER_STORAGE_BUFFER, 0isize, bytes, words.as_mut_ptr()));
    } else {
        call!(glClearBufferuiv(gl::COLOR, 0, [0u32; 4].as_ptr()));
        call!(glDrawArrays(gl::TRIANGLES, 0, 3));
        call!(glReadPixels(0, 0, WIDTH as i32, 1, gl::RED_INTEGER, gl::UNSIGNED_INT, words.as_mut_ptr()));
    }
    match error() {
        gl::NO_ERROR => Ok(words),
        error => Err(format!("GL error {error:#x}")),
    }
}
