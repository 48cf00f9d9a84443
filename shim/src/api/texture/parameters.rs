//! `glTexParameter*`.

use std::sync::Arc;

use crate::api::Context;
use crate::api::forms::{Which, both_forms};
use crate::backend::Target;
use crate::client;
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::texture::{Parameter, Texture};

/// # Safety
/// There are as many values as the parameter takes.
pub unsafe fn read_parameter<T: Copy + Default>(
    pname: GLenum,
    values: *const T,
    wrap: fn([T; 4]) -> Parameter,
) -> Result<Parameter> {
    let count = if matches!(pname, gl::TEXTURE_BORDER_COLOR | gl::TEXTURE_SWIZZLE_RGBA) { 4 } else { 1 };
    let mut all = [T::default(); 4];
    // SAFETY: the caller's promise.
    all[..count].copy_from_slice(unsafe { client::input(values, count)? });
    Ok(wrap(all))
}

both_forms! {
    fn glTexParameteri, fn glTextureParameteri(pname: GLenum, value: GLint)
        = |context, which| context.set_texture_parameter(which, pname, Parameter::Int(value));
    fn glTexParameterf, fn glTextureParameterf(pname: GLenum, value: GLfloat)
        = |context, which| context.set_texture_parameter(which, pname, Parameter::Float(value));
    fn glTexParameteriv, fn glTextureParameteriv(pname: GLenum, values: *const GLint)
        = |context, which| context.set_texture_parameter(which, pname, read_parameter(pname, values, Parameter::Ints)?);
    fn glTexParameterfv, fn glTextureParameterfv(pname: GLenum, values: *const GLfloat)
        = |context, which| context.set_texture_parameter(which, pname, read_parameter(pname, values, Parameter::Floats)?);
    fn glTexParameterIiv, fn glTextureParameterIiv(pname: GLenum, values: *const GLint)
        = |context, which| context.set_texture_parameter(which, pname, read_parameter(pname, values, Parameter::Bits)?);
    fn glTexParameterIuiv, fn glTextureParameterIuiv(pname: GLenum, values: *const GLuint)
        = |context, which| context.set_texture_parameter(which, pname, read_parameter(pname, values.cast(), Parameter::Bits)?);
    fn glGetTexParameteriv, fn glGetTextureParameteriv(pname: GLenum, values: *mut GLint)
        = |context, which| context.texture_parameter(which, pname).map(|value| value.store(values));
    fn glGetTexParameterfv, fn glGetTextureParameterfv(pname: GLenum, values: *mut GLfloat)
        = |context, which| context.texture_parameter(which, pname).map(|value| value.store(values));
    fn glGetTexParameterIiv, fn glGetTextureParameterIiv(pname: GLenum, values: *mut GLint)
        = |context, which| context.texture_parameter(which, pname).map(|value| value.store(values));
    fn glGetTexParameterIuiv, fn glGetTextureParameterIuiv(pname: GLenum, values: *mut GLuint)
        = |context, which| context.texture_parameter(which, pname).map(|value| value.store(values));
}

impl Context {
    #[inline]
    fn set_texture_parameter(&mut self, which: Which, pname: GLenum, value: Parameter) -> Result {
        let is_so = |texture: &Arc<Texture>| texture.contents.lock().parameters.has(pname, value);
        let units = &self.state.textures;
        if matches!(which, Which::Bound(gl::TEXTURE_2D)) && units.texture(units.active, Target::D2).is_some_and(is_so) {
            return Ok(());
        }
        self.change_texture_parameter(which, pname, value)
    }

    #[inline(never)]
    fn change_texture_parameter(&mut self, which: Which, pname: GLenum, value: Parameter) -> Result {
        let texture = self.select_texture(which, |target| target != Target::Buffer)?;
        let mut contents = texture.contents.lock();
        if texture.target.is_multisampled() && contents.parameters.sampling.get(pname).is_ok() {
            return Err(if matches!(which, Which::Named(_)) { Error::InvalidOperation } else { Error::InvalidEnum });
        }
        let old = contents.parameters;
        contents.parameters.set(texture.target, self.state.profile, pname, value)?;
        if let Some(levels) = contents.fixed_levels.filter(|_| pname == gl::TEXTURE_MAX_LEVEL) {
            contents.parameters.max_level = contents.parameters.max_level.min(levels - 1);
        }
        if contents.parameters != old {
            contents.sampled = None;
            self.state.note_sampling();
        }
        Ok(())
    }

    fn texture_parameter(&mut self, which: Which, pname: GLenum) -> Result<Value> {
        let texture = self.select_texture(which, |target| target != Target::Buffer)?;
        let value = texture.contents.lock().parameter(texture.target, self.state.profile, pname)?;
        Ok(self.state.as_queried(pname, value))
    }
}
