//! Buffer objects and their binding points.

mod data;
mod indexed;
mod map;
mod storage;

use crate::api::Context;
use crate::api::forms::{Which, generate};
use crate::client;
use crate::emulate::Renderer;
use crate::error::{Error, Result};
use crate::gl::types::*;
use crate::state::Shared;
use crate::state::buffer::{Buffer, BufferBinding, BufferTarget};

fn new_buffer(renderer: &mut Renderer, shared: &Shared, name: GLuint) -> Buffer {
    // An application that replaces the buffers of its vertex arrays may never delete anything after them.
    renderer.collect_garbage();
    Buffer::new(name, shared.own(renderer.backend.create_buffer()))
}

impl Context {
    pub unsafe fn glGenBuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.shared.buffers.lock().add(|_| None)) }
    }

    pub unsafe fn glCreateBuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        let shared = &self.state.shared;
        let add = || shared.buffers.lock().add(|name| Some(new_buffer(&mut self.renderer, shared, name)));
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, add) }
    }

    pub unsafe fn glDeleteBuffers(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let Some(buffer) = self.state.shared.buffers.lock().remove(name) else { continue };
            buffer.mark_deleted();
            self.unmap(&buffer);
            self.state.unbind_buffer(&buffer);
        }
        self.collect_garbage();
        Ok(())
    }

    pub fn glIsBuffer(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.find_buffer(name).is_some().into())
    }

    #[inline]
    pub fn glBindBuffer(&mut self, target: GLenum, name: GLuint) -> Result {
        let target = BufferTarget::offered(target)?;
        if !self.state.buffer_at(target).answers_to(name) {
            let buffer = self.buffer_to_bind(name)?;
            *self.state.buffer_at_mut(target) =
                if target == BufferTarget::PixelPack { buffer.exposed() } else { buffer };
        }
        Ok(())
    }

    /// What a binding command means by a name. The first binding makes the object.
    pub(super) fn buffer_to_bind(&mut self, name: GLuint) -> Result<BufferBinding> {
        if name == 0 {
            return Ok(BufferBinding::NONE);
        }
        let (shared, any_name) = (&self.state.shared, !self.is_core());
        let mut buffers = shared.buffers.lock();
        let buffer = buffers.for_binding(name, any_name, || new_buffer(&mut self.renderer, shared, name));
        buffer.map(|buffer| buffer.clone().into()).ok_or(Error::InvalidOperation)
    }

    /// What a name means to the commands that take zero or a buffer that exists.
    pub(super) fn buffer_to_attach(&self, name: GLuint) -> Result<BufferBinding> {
        if name == 0 {
            Ok(BufferBinding::NONE)
        } else {
            self.select_buffer(Which::Named(name)).map(BufferBinding::from)
        }
    }

    pub(super) fn find_buffer(&self, name: GLuint) -> Option<Buffer> {
        self.state.shared.buffers.lock().get(name).cloned()
    }

    fn select_buffer(&self, which: Which) -> Result<Buffer> {
        let buffer = match which {
            Which::Bound(target) => self.state.buffer_at(BufferTarget::offered(target)?).get().cloned(),
            Which::Named(name) => self.find_buffer(name),
        };
        buffer.ok_or(Error::InvalidOperation)
    }
}
