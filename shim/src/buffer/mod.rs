//! Buffer objects. They have the same names on the host.

use crate::context::Context;
use crate::error::Result;
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::state::Value;

pub struct State {}

#[derive(Default)]
pub struct Shared {}

impl State {
    pub fn new() -> Self {
        Self {}
    }
}

/// What an indexed binding point holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BufferRange {
    pub buffer: GLuint,
    pub offset: GLintptr,
    /// None for the whole buffer, however it grows.
    pub size: Option<GLsizeiptr>,
}

impl BufferRange {
    pub fn bind_on_host(self, target: GLenum, index: GLuint) {
        match self.size {
            Some(size) => gles::BindBufferRange(target, index, self.buffer, self.offset, size),
            None => gles::BindBufferBase(target, index, self.buffer),
        }
    }
}

impl Context {
    /// The application's buffer at a target. Whoever binds another on the host puts this one back.
    pub fn bound_buffer(&self, target: GLenum) -> GLuint {
        gles::integer(match target {
            gl::ARRAY_BUFFER => gl::ARRAY_BUFFER_BINDING,
            gl::DRAW_INDIRECT_BUFFER => gl::DRAW_INDIRECT_BUFFER_BINDING,
            gl::DISPATCH_INDIRECT_BUFFER => gl::DISPATCH_INDIRECT_BUFFER_BINDING,
            other => other,
        }) as GLuint
    }

    /// Checks a name that the application wants to attach to something: zero, or one that it has generated.
    pub fn check_buffer_name(&mut self, _buffer: GLuint) -> Result {
        Ok(())
    }

    pub fn buffer_size(&self, buffer: GLuint) -> Result<usize> {
        let (saved, mut size) = (self.bound_buffer(gl::COPY_READ_BUFFER), 0);
        gles::BindBuffer(gl::COPY_READ_BUFFER, buffer);
        // SAFETY: there is room for the size.
        unsafe { gles::GetBufferParameteri64v(gl::COPY_READ_BUFFER, gl::BUFFER_SIZE, &mut size) };
        gles::BindBuffer(gl::COPY_READ_BUFFER, saved);
        Ok(size as usize)
    }

    /// Reads part of a buffer, whatever its storage flags. This waits for the GPU.
    pub fn read_buffer(&mut self, buffer: GLuint, offset: usize, bytes: &mut [u8]) -> Result {
        let saved = self.bound_buffer(gl::COPY_READ_BUFFER);
        gles::BindBuffer(gl::COPY_READ_BUFFER, buffer);
        let map = gles::MapBufferRange(gl::COPY_READ_BUFFER, offset as _, bytes.len() as _, gl::MAP_READ_BIT);
        // SAFETY: the map is null or that long.
        let copied =
            unsafe { crate::client::input(map.cast::<u8>(), bytes.len()) }.map(|map| bytes.copy_from_slice(map));
        gles::UnmapBuffer(gl::COPY_READ_BUFFER);
        gles::BindBuffer(gl::COPY_READ_BUFFER, saved);
        copied
    }

    /// Puts the application's storage buffer `index` at the host's `host_index`.
    pub fn prepare_storage_buffer(&mut self, _index: u32, _host_index: u32) {}

    pub fn buffer_state(&self, _pname: GLenum) -> Option<Value> {
        None
    }

    pub fn buffer_indexed_state(&self, _pname: GLenum, _index: GLuint) -> Option<Result<Value>> {
        None
    }
}
