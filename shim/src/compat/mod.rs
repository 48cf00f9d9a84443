//! The fixed-function state that shaders read.

use crate::context::Context;
use crate::error::Result;
use crate::gl::types::*;
use crate::state::Value;

/// A context's part.
#[derive(Default)]
pub struct State {}

impl Context {
    /// Answers `glGet*` for this module's enums.
    pub fn compat_state(&self, _pname: GLenum) -> Option<Value> {
        None
    }

    /// Answers `glIsEnabled`, and `glGet*` too, for this module's capabilities.
    pub fn compat_capability(&self, _capability: GLenum) -> Option<bool> {
        None
    }

    /// `glEnable` and `glDisable`; `None` if the capability is not this module's.
    pub fn set_compat_capability(&mut self, _capability: GLenum, _enabled: bool) -> Option<Result> {
        None
    }
}
