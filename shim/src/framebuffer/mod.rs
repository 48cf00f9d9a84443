//! Framebuffers and renderbuffers.

use crate::context::Context;
use crate::error::Result;
use crate::gl::types::*;
use crate::state::Value;

pub struct State {}

impl State {
    pub fn new() -> Self {
        Self {}
    }
}

impl Context {
    /// Brings the host's state up to date. False if conditional rendering drops the draw.
    pub fn prepare_for_draw(&mut self) -> Result<bool> {
        Ok(true)
    }

    /// One more than the last draw buffer that is not `GL_NONE`.
    pub fn draw_buffer_count(&self) -> u32 {
        1
    }

    pub fn draw_framebuffer_height(&self) -> u32 {
        self.surfaces.size(self.surfaces.draw)[1]
    }

    pub fn framebuffer_state(&self, _pname: GLenum) -> Option<Value> {
        None
    }
}
