//! Debug labels. The host keeps them, under its own name for the object.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::host::gles;

impl Context {
    pub unsafe fn glObjectLabel(
        &mut self,
        kind: GLenum,
        name: GLuint,
        length: GLsizei,
        label: *const GLchar,
    ) -> Result {
        let name = self.labelled_object(kind, name)?;
        // SAFETY: the application keeps the command's contract.
        unsafe { gles::ObjectLabel(kind, name, length, label) };
        Ok(())
    }

    pub unsafe fn glGetObjectLabel(
        &mut self,
        kind: GLenum,
        name: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        label: *mut GLchar,
    ) -> Result {
        let name = self.labelled_object(kind, name)?;
        // SAFETY: the application keeps the command's contract.
        unsafe { gles::GetObjectLabel(kind, name, capacity, length, label) };
        Ok(())
    }

    fn labelled_object(&mut self, kind: GLenum, name: GLuint) -> Result<GLuint> {
        let on_host = match kind {
            gl::BUFFER => self.find_buffer(name).map(|buffer| buffer.host_name()),
            gl::TEXTURE => self.find_texture(name).map(|texture| texture.host_name()),
            gl::SAMPLER => self.host_sampler_name(name),
            gl::RENDERBUFFER => self.find_renderbuffer(name).map(|renderbuffer| renderbuffer.host_name()),
            gl::FRAMEBUFFER => self.host_framebuffer_name(name),
            gl::QUERY => self.host_query_name(name),
            _ => Some(name),
        };
        on_host.ok_or(Error::InvalidValue)
    }
}
