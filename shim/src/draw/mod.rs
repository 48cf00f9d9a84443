//! Vertex arrays, draws, dispatches and transform feedback.

use crate::context::Context;
use crate::error::Result;
use crate::gl::types::*;
use crate::state::Value;

/// A context's part.
#[derive(Default)]
pub struct State {}

impl Context {
    /// Answers `glGet*` for this module's enums.
    pub fn draw_state(&self, _pname: GLenum) -> Option<Value> {
        None
    }

    /// Answers `glIsEnabled`, and `glGet*` too, for this module's capabilities.
    pub fn draw_capability(&self, _capability: GLenum) -> Option<bool> {
        None
    }

    /// `glEnable` and `glDisable`; `None` if the capability is not this module's.
    pub fn set_draw_capability(&mut self, _capability: GLenum, _enabled: bool) -> Option<Result> {
        None
    }

    /// Answers `glGet*i_v` for this module's enums.
    pub fn draw_indexed_state(&self, _pname: GLenum, _index: GLuint) -> Option<Result<Value>> {
        None
    }

    /// `glBindBuffer(GL_ELEMENT_ARRAY_BUFFER)`, which is vertex array state. The name is valid.
    pub fn bind_element_buffer(&mut self, buffer: GLuint) -> Result {
        crate::host::gles::BindBuffer(crate::gl::ELEMENT_ARRAY_BUFFER, buffer);
        Ok(())
    }

    /// The vertex array's element buffer, which the host need not have bound.
    pub fn element_buffer(&self) -> GLuint {
        crate::host::gles::integer(crate::gl::ELEMENT_ARRAY_BUFFER_BINDING) as GLuint
    }

    /// `glBindBufferBase` and `glBindBufferRange` for transform feedback. The name is valid.
    pub fn bind_feedback_buffer(&mut self, index: GLuint, range: crate::buffer::BufferRange) -> Result {
        crate::error::checked(|| range.bind_on_host(crate::gl::TRANSFORM_FEEDBACK_BUFFER, index))
    }

    /// Called just before the host deletes a buffer, which unbinds it from the current containers.
    pub fn forget_buffer(&mut self, _buffer: GLuint) {}
}
