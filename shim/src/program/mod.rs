//! Shader and program objects.

use crate::context::Context;
use crate::gl::types::*;
use crate::state::Value;

/// A context's part.
#[derive(Default)]
pub struct State {}

/// A share group's part.
#[derive(Default)]
pub struct Shared {}

impl Context {
    /// Answers `glGet*` for this module's enums.
    pub fn program_state(&self, _pname: GLenum) -> Option<Value> {
        None
    }
}
