//! The indexed binding points: uniform, storage, atomic counter and transform feedback buffers.

use crate::api::Context;
use crate::backend::{CAPTURE_BUFFERS, Dirty, caps};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;
use crate::state::buffer::{BufferBinding, BufferRange, BufferTarget};

/// How many points a target has, and what their offsets are multiples of.
fn points_of(target: BufferTarget) -> Result<(u32, u32)> {
    let limits = &caps().limits;
    Ok(match target {
        BufferTarget::Uniform => (limits.uniform_buffers, limits.uniform_alignment),
        BufferTarget::Storage => (limits.storage_buffers, limits.storage_alignment),
        BufferTarget::Counter => (limits.counter_buffers, 4),
        BufferTarget::Feedback => (CAPTURE_BUFFERS as u32, 4),
        _ => return Err(Error::InvalidEnum),
    })
}

impl Context {
    pub fn glBindBufferBase(&mut self, target: GLenum, index: GLuint, buffer: GLuint) -> Result {
        self.bind_indexed_and_general(target, index, buffer, |buffer| Ok(BufferRange::whole(buffer)))
    }

    pub fn glBindBufferRange(
        &mut self,
        target: GLenum,
        index: GLuint,
        buffer: GLuint,
        offset: GLintptr,
        size: GLsizeiptr,
    ) -> Result {
        self.bind_indexed_and_general(target, index, buffer, |buffer| BufferRange::part(buffer, offset, size))
    }

    pub unsafe fn glBindBuffersBase(
        &mut self,
        target: GLenum,
        first: GLuint,
        count: GLsizei,
        buffers: *const GLuint,
    ) -> Result {
        // SAFETY: the application gives that many names, or none.
        unsafe { self.bind_several_buffers(target, first, count, buffers, |_, buffer| Ok(BufferRange::whole(buffer))) }
    }

    pub unsafe fn glBindBuffersRange(
        &mut self,
        target: GLenum,
        first: GLuint,
        count: GLsizei,
        buffers: *const GLuint,
        offsets: *const GLintptr,
        sizes: *const GLsizeiptr,
    ) -> Result {
        // SAFETY: the application gives that many of each, or no names.
        unsafe {
            self.bind_several_buffers(target, first, count, buffers, |index, buffer| {
                BufferRange::part(buffer, client::input(offsets, count)?[index], client::input(sizes, count)?[index])
            })
        }
    }

    unsafe fn bind_several_buffers(
        &mut self,
        target: GLenum,
        first: GLuint,
        count: GLsizei,
        buffers: *const GLuint,
        range: impl Fn(usize, BufferBinding) -> Result<BufferRange>,
    ) -> Result {
        let target = BufferTarget::offered(target)?;
        let bind = |index, buffer| {
            let range = match buffer {
                0 => BufferRange::default(),
                _ => range((index - first) as usize, self.buffer_to_attach(buffer)?)?,
            };
            self.bind_indexed(target, index, range)
        };
        // SAFETY: the caller's promise.
        unsafe { client::bind_each(first, count, points_of(target)?.0, buffers, bind) }
    }

    fn bind_indexed_and_general(
        &mut self,
        target: GLenum,
        index: GLuint,
        name: GLuint,
        range: impl FnOnce(BufferBinding) -> Result<BufferRange>,
    ) -> Result {
        let target = BufferTarget::offered(target)?;
        let is_general = self.state.buffer_at(target).answers_to(name);
        let buffer = if is_general { self.state.buffer_at(target).clone() } else { self.buffer_to_bind(name)? };
        let general = (!is_general).then(|| buffer.clone());
        self.bind_indexed(target, index, range(buffer)?)?;
        if let Some(general) = general {
            *self.state.buffer_at_mut(target) = general;
        }
        Ok(())
    }

    fn bind_indexed(&mut self, target: BufferTarget, index: GLuint, range: BufferRange) -> Result {
        let (count, alignment) = points_of(target)?;
        ensure(index < count && range.offset.is_multiple_of(alignment as usize), Error::InvalidValue)?;
        range.buffer.get().filter(|_| target != BufferTarget::Uniform).inspect(|buffer| buffer.expose());
        let points = match target {
            BufferTarget::Uniform => &mut self.state.buffers.uniform,
            BufferTarget::Storage => &mut self.state.buffers.storage,
            BufferTarget::Counter => &mut self.state.buffers.counter,
            _ => return self.bind_feedback_buffer(index, range),
        };
        points[index as usize] = range;
        self.state.dirty |= Dirty::BUFFERS;
        Ok(())
    }
}
