//! The commands of the compatibility profile, for the fixed-function state that shaders read.

mod attributes;
mod lighting;
mod matrices;

use glam::Vec4;

use crate::api::Context;
use crate::backend::{Compare, Dirty};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::legacy::{CLIP_PLANES, Legacy, ordinal};

impl Context {
    /// The state, for a command that the core profile lacks and that may change a uniform.
    fn change_legacy(&mut self) -> Result<&mut Legacy> {
        self.require_compatibility()?;
        Ok(self.state.change_legacy())
    }

    fn require_compatibility(&self) -> Result {
        ensure(!self.is_core(), Error::InvalidOperation)
    }

    pub fn glClampColor(&mut self, target: GLenum, clamp: GLenum) -> Result {
        let index =
            ordinal(target, gl::CLAMP_VERTEX_COLOR, 3).filter(|_| target == gl::CLAMP_READ_COLOR || !self.is_core());
        let index = index.filter(|_| clamp <= 1 || clamp == gl::FIXED_ONLY).ok_or(Error::InvalidEnum)?;
        self.state.set(Dirty::VARIANT, |state| &mut state.legacy.color_clamps[index], clamp);
        Ok(())
    }

    pub fn glShadeModel(&mut self, mode: GLenum) -> Result {
        self.require_compatibility()?;
        ensure(matches!(mode, gl::FLAT | gl::SMOOTH), Error::InvalidEnum)?;
        self.state.set(Dirty::VARIANT, |state| &mut state.legacy.flat_color, mode == gl::FLAT);
        Ok(())
    }

    pub fn glAlphaFunc(&mut self, function: GLenum, reference: GLfloat) -> Result {
        self.require_compatibility()?;
        self.state.set(Dirty::VARIANT, |state| &mut state.legacy.alpha_test, (Compare::from_gl(function)?, reference));
        Ok(())
    }

    pub unsafe fn glClipPlane(&mut self, plane: GLenum, equation: *const GLdouble) -> Result {
        let index = ordinal(plane, gl::CLIP_PLANE0, CLIP_PLANES).ok_or(Error::InvalidEnum)?;
        // SAFETY: an equation is four values.
        let equation = unsafe { client::input(equation, 4)? };
        let legacy = self.change_legacy()?;
        let equation = Vec4::from_array(std::array::from_fn(|index| equation[index] as f32));
        legacy.clip_planes[index] = legacy.matrices.model_view().inverse().transpose() * equation;
        Ok(())
    }

    pub unsafe fn glGetClipPlane(&mut self, plane: GLenum, equation: *mut GLdouble) -> Result {
        self.require_compatibility()?;
        let index = ordinal(plane, gl::CLIP_PLANE0, CLIP_PLANES).ok_or(Error::InvalidEnum)?;
        // SAFETY: the application has room for four values.
        unsafe { Value::floats(self.state.legacy.clip_planes[index].to_array()).store(equation) };
        Ok(())
    }
}
