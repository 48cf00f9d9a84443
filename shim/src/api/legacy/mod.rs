//! The commands of the compatibility profile, which old games draw with.

mod accumulation;
mod arrays;
mod attribute_stacks;
mod attributes;
mod compiling;
mod diversion;
mod draw_pixels;
mod evaluators;
#[cfg(not(target_os = "android"))]
mod glyphs;
mod immediate;
mod indices;
mod kept;
mod lighting;
mod lists;
mod materials;
mod matrices;
mod old_extensions;
mod pixel_state;
mod raster_position;
mod render_mode;
mod shaded_pixels;
mod texturing;

pub use accumulation::forget_accumulation;
pub use diversion::Commands;
use glam::Vec4;
#[cfg(not(target_os = "android"))]
pub use glyphs::Glyph;
pub use indices::Data;
pub use kept::Kept;
pub use lists::Lists;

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

    /// The same, for one that may also change what the generated stages do.
    fn change_shading(&mut self) -> Result<&mut Legacy> {
        self.state.dirty |= Dirty::VARIANT;
        self.change_legacy()
    }

    pub(super) fn commands_state(&self, pname: GLenum) -> Option<Value> {
        let own = self.commands.stacks.state(pname).or_else(|| self.commands.render_mode.state(pname));
        let accumulation_bits = || self.accumulating_surface().map_or(0, |_| i16::BITS).into();
        let own = own.or_else(|| (gl::ACCUM_RED_BITS..=gl::ACCUM_ALPHA_BITS).contains(&pname).then(accumulation_bits));
        own.or_else(|| self.list_state(pname)).filter(|_| !self.is_core())
    }

    pub(super) fn commands_pointer(&self, pname: GLenum) -> usize {
        self.commands.render_mode.pointer(pname)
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
        self.state.set(Dirty::VARIANT, |state| &mut state.legacy.alpha_test.0, Compare::from_gl(function)?);
        self.state.set(Dirty::UNIFORMS, |state| &mut state.legacy.alpha_test.1, reference);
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
