//! Runs a program on the libGL. A draw gives a word for each pixel of a row, and a dispatch those of its storage block.

use std::ffi::CString;

use glow as gl;
use test_support::driver::Driver;
use test_support::egl::{Context, Request, Screen};
use test_support::gl::{NULL, error};

pub const WIDTH: usize = 4;
/// Each texture is one row of so many texels.
pub const TEXELS: usize = 8;
/// A draw that stores has a block of totals and then cells, an image of cells, a table of as many words, and a counter.
pub const TOTALS: usize = 3;
pub const CELLS: usize = 64;

pub enum Work {
    Dispatch,
    Triangle,
    /// It gives the pixels, the block, the image and the counter.
    Storing(Storing),
}

/// A draw of points, or of patches.
pub struct Storing {
    pub patch_vertices: Option<i32>,
    pub vertices: i32,
    pub instances: i32,
    pub indices: Option<Vec<u8>>,
}

pub struct Program {
    pub stages: Vec<(u32, String)>,
    pub work: Work,
    pub expected: Vec<u32>,
}

/// The red byte of a texel. Unit 0 has bytes that are normalised, 1 signed and 2 unsigned ones.
pub fn texel(unit: usize, x: usize) -> u8 {
    (unit * 31 + x * 11 + 3) as u8
}

/// What a cell starts as, and what the table holds.
pub fn first_value(cell: usize) -> u32 {
    (cell as u32 + 1).wrapping_mul(0x9E37_79B9)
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

fn fill_buffer(target: u32, binding: u32, name: u32, words: &[u32]) {
    call!(glBindBufferBase(target, binding, name));
    call!(glBufferData(target, size_of_val(words), words.as_ptr(), gl::DYNAMIC_READ));
}

/// The first words of the buffer that is bound to a target.
fn read_buffer(target: u32, len: usize) -> Vec<u32> {
    let mut words = vec![0u32; len];
    call!(glMemoryBarrier(gl::ALL_BARRIER_BITS));
    call!(glGetBufferSubData(target, 0isize, size_of_val(&words[..]), words.as_mut_ptr()));
    words
}

fn pixels_after(draw: impl FnOnce()) -> Vec<u32> {
    let mut words = vec![0u32; WIDTH];
    call!(glClearBufferuiv(gl::COLOR, 0, [0u32; 4].as_ptr()));
    draw();
    call!(glReadPixels(0, 0, WIDTH as i32, 1, gl::RED_INTEGER, gl::UNSIGNED_INT, words.as_mut_ptr()));
    words
}

fn draw_and_store(Storing { patch_vertices, vertices, instances, indices }: &Storing, buffers: [u32; 3]) -> Vec<u32> {
    let mut texels: [u32; CELLS] = std::array::from_fn(first_value);
    fill_buffer(gl::SHADER_STORAGE_BUFFER, 1, buffers[1], &texels);
    fill_buffer(gl::SHADER_STORAGE_BUFFER, 0, buffers[0], &[&[0; TOTALS][..], &texels].concat());
    fill_buffer(gl::ATOMIC_COUNTER_BUFFER, 0, buffers[2], &[0]);
    let image = generate!(glGenTextures);
    call!(glActiveTexture(gl::TEXTURE3));
    call!(glBindTexture(gl::TEXTURE_2D, image));
    call!(glTexStorage2D(gl::TEXTURE_2D, 1, gl::R32UI, CELLS as i32, 1));
    call!(glTexSubImage2D(
        gl::TEXTURE_2D,
        0,
        0,
        0,
        CELLS as i32,
        1,
        gl::RED_INTEGER,
        gl::UNSIGNED_INT,
        texels.as_ptr()
    ));
    call!(glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MIN_FILTER, gl::NEAREST));
    call!(glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MAG_FILTER, gl::NEAREST));
    call!(glBindImageTexture(0, image, 0, 0u8, 0, gl::READ_WRITE, gl::R32UI));

    call!(glPatchParameteri(gl::PATCH_VERTICES, patch_vertices.unwrap_or(3)));
    let mode = if patch_vertices.is_some() { gl::PATCHES } else { gl::POINTS };
    let pixels = pixels_after(|| match indices {
        Some(indices) => {
            call!(glDrawElementsInstanced(mode, *vertices, gl::UNSIGNED_BYTE, indices.as_ptr(), *instances))
        }
        None => call!(glDrawArraysInstanced(mode, 0, *vertices, *instances)),
    });
    let (block, count) =
        (read_buffer(gl::SHADER_STORAGE_BUFFER, TOTALS + CELLS), read_buffer(gl::ATOMIC_COUNTER_BUFFER, 1));
    call!(glGetTexImage(gl::TEXTURE_2D, 0, gl::RED_INTEGER, gl::UNSIGNED_INT, texels.as_mut_ptr()));
    call!(glDeleteTextures(1, &image));
    [pixels, block, texels.to_vec(), count].concat()
}

pub fn run(program: &Program) -> Result<Vec<u32>, String> {
    link(&program.stages)?;
    let buffers = [(); 3].map(|()| generate!(glGenBuffers));
    let words = match &program.work {
        Work::Dispatch => {
            fill_buffer(gl::SHADER_STORAGE_BUFFER, 0, buffers[0], &vec![0; program.expected.len()]);
            call!(glDispatchCompute(1, 1, 1));
            read_buffer(gl::SHADER_STORAGE_BUFFER, program.expected.len())
        }
        Work::Triangle => pixels_after(|| call!(glDrawArrays(gl::TRIANGLES, 0, 3))),
        Work::Storing(storing) => draw_and_store(storing, buffers),
    };
    call!(glDeleteBuffers(buffers.len() as i32, buffers.as_ptr()));
    match error() {
        gl::NO_ERROR => Ok(words),
        error => Err(format!("GL error {error:#x}")),
    }
}
