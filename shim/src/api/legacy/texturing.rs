//! `glTexEnv`, `glTexGen`, and the residence of textures.

use glam::Vec4;

use super::lighting::parameter;
use crate::api::Context;
use crate::backend::Dirty;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::legacy::{TEXTURE_COORDS, ordinal};

fn count_of(pname: GLenum) -> usize {
    if matches!(pname, gl::TEXTURE_ENV_COLOR | gl::OBJECT_PLANE | gl::EYE_PLANE) { 4 } else { 1 }
}

fn axis_of(coordinate: GLenum) -> Result<usize> {
    ordinal(coordinate, gl::S, 4).ok_or(Error::InvalidEnum)
}

macro_rules! commands {
    ($(fn $scalar:ident, fn $vector:ident, fn $getter:ident: $ty:ty, $set:ident, $get:ident;)*) => {
        $(
            pub fn $scalar(&mut self, target: GLenum, pname: GLenum, value: $ty) -> Result {
                ensure(count_of(pname) == 1, Error::InvalidEnum)?;
                // SAFETY: the parameter has one value.
                unsafe { self.$vector(target, pname, &value) }
            }

            pub unsafe fn $vector(&mut self, target: GLenum, pname: GLenum, values: *const $ty) -> Result {
                // SAFETY: the application gives all of the parameter that it names.
                self.$set(target, pname, unsafe { parameter(values, count_of(pname), pname == gl::TEXTURE_ENV_COLOR)? })
            }

            pub unsafe fn $getter(&mut self, target: GLenum, pname: GLenum, out: *mut $ty) -> Result {
                // SAFETY: the application has room for the parameter that it names.
                self.$get(target, pname).map(|value| unsafe { value.store(out) })
            }
        )*
    };
}

impl Context {
    commands! {
        fn glTexEnvf, fn glTexEnvfv, fn glGetTexEnvfv: GLfloat, set_environment, environment_state;
        fn glTexEnvi, fn glTexEnviv, fn glGetTexEnviv: GLint, set_environment, environment_state;
        fn glTexGenf, fn glTexGenfv, fn glGetTexGenfv: GLfloat, set_generator, generator_state;
        fn glTexGeni, fn glTexGeniv, fn glGetTexGeniv: GLint, set_generator, generator_state;
        fn glTexGend, fn glTexGendv, fn glGetTexGendv: GLdouble, set_generator, generator_state;
    }

    fn fixed_unit(&self) -> Result<usize> {
        self.require_compatibility()?;
        Some(self.state.textures.active).filter(|&unit| unit < TEXTURE_COORDS).ok_or(Error::InvalidOperation)
    }

    fn set_environment(&mut self, target: GLenum, pname: GLenum, value: Vec4) -> Result {
        if (target, pname) == (gl::TEXTURE_FILTER_CONTROL, gl::TEXTURE_LOD_BIAS) {
            self.state.textures.active_mut().lod_bias = value.x;
            self.state.note_unit(self.state.textures.active);
            return Ok(());
        }
        // Units past those of fixed function take these commands, to no effect.
        self.require_compatibility()?;
        let unit = self.state.textures.active;
        let mut environment = self.state.legacy.environments.get(unit).copied().unwrap_or_default();
        match (target, pname) {
            (gl::TEXTURE_ENV, _) => environment.set(pname, value)?,
            (gl::POINT_SPRITE, gl::COORD_REPLACE) => environment.replaces_point_coords = value.x != 0.0,
            _ => return Err(Error::InvalidEnum),
        }
        if self.state.legacy.environments.get(unit).is_some_and(|old| *old != environment) {
            self.state.change_legacy().environments[unit] = environment;
            self.state.dirty |= Dirty::VARIANT;
        }
        Ok(())
    }

    fn environment_state(&self, target: GLenum, pname: GLenum) -> Result<Value> {
        self.require_compatibility()?;
        let environment = self.state.legacy.environments.get(self.state.textures.active).copied().unwrap_or_default();
        match (target, pname) {
            (gl::TEXTURE_FILTER_CONTROL, gl::TEXTURE_LOD_BIAS) => Ok(self.state.textures.active().lod_bias.into()),
            (gl::POINT_SPRITE, gl::COORD_REPLACE) => Ok(environment.replaces_point_coords.into()),
            (gl::TEXTURE_ENV, _) => {
                Ok(self.state.as_queried(pname, environment.state(pname).ok_or(Error::InvalidEnum)?))
            }
            _ => Err(Error::InvalidEnum),
        }
    }

    fn set_generator(&mut self, coordinate: GLenum, pname: GLenum, value: Vec4) -> Result {
        let (unit, axis) = (self.fixed_unit()?, axis_of(coordinate)?);
        let legacy = self.change_shading()?;
        legacy.generators[unit][axis].set(axis, pname, value, legacy.matrices.model_view())
    }

    fn generator_state(&self, coordinate: GLenum, pname: GLenum) -> Result<Value> {
        self.state.legacy.generators[self.fixed_unit()?][axis_of(coordinate)?].state(pname).ok_or(Error::InvalidEnum)
    }

    /// Every texture is resident, and the list of answers is then left as it is.
    pub unsafe fn glAreTexturesResident(
        &mut self,
        count: GLsizei,
        names: *const GLuint,
        _: *mut GLboolean,
    ) -> Result<GLboolean> {
        self.require_compatibility()?;
        // SAFETY: the application gives that many names.
        let names = unsafe { client::input(names, count)? };
        ensure(names.iter().all(|&name| self.find_texture(name).is_some()), Error::InvalidValue).map(|()| gl::TRUE)
    }

    pub unsafe fn glPrioritizeTextures(
        &mut self,
        count: GLsizei,
        names: *const GLuint,
        priorities: *const GLfloat,
    ) -> Result {
        self.require_compatibility()?;
        // SAFETY: the application gives that many of each.
        let (names, priorities) = unsafe { (client::input(names, count)?, client::input(priorities, count)?) };
        for (texture, priority) in
            names.iter().zip(priorities).filter_map(|(&name, priority)| Some((self.find_texture(name)?, priority)))
        {
            texture.contents.lock().parameters.priority = priority.clamp(0.0, 1.0);
        }
        Ok(())
    }
}
