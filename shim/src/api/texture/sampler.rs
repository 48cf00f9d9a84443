//! Sampler objects.

use std::sync::Arc;

use parking_lot::Mutex;

use super::parameters::read_parameter;
use crate::api::Context;
use crate::api::forms::generate;
use crate::backend::caps;
use crate::client;
use crate::error::{Error, Result};
use crate::gl::types::*;
use crate::state::texture::{Parameter, SamplerObject};

macro_rules! sampler_vectors {
    ($(fn $set:ident, fn $get:ident: $ty:ty = $wrap:path;)*) => {
        $(
            pub unsafe fn $set(&mut self, name: GLuint, pname: GLenum, values: *const $ty) -> Result {
                // SAFETY: the application gives as many values as the parameter takes.
                self.set_sampler_parameter(name, pname, unsafe { read_parameter(pname, values.cast(), $wrap)? })
            }

            pub unsafe fn $get(&mut self, name: GLuint, pname: GLenum, values: *mut $ty) -> Result {
                let value = self.find_sampler(name)?.sampling.lock().get(pname)?;
                // SAFETY: the application has room for as many values as the parameter takes.
                unsafe { self.state.as_queried(pname, value).store(values) };
                Ok(())
            }
        )*
    };
}

impl Context {
    sampler_vectors! {
        fn glSamplerParameteriv, fn glGetSamplerParameteriv: GLint = Parameter::Ints;
        fn glSamplerParameterfv, fn glGetSamplerParameterfv: GLfloat = Parameter::Floats;
        fn glSamplerParameterIiv, fn glGetSamplerParameterIiv: GLint = Parameter::Bits;
        fn glSamplerParameterIuiv, fn glGetSamplerParameterIuiv: GLuint = Parameter::Bits;
    }

    pub fn glSamplerParameteri(&mut self, name: GLuint, pname: GLenum, value: GLint) -> Result {
        self.set_sampler_parameter(name, pname, Parameter::Int(value))
    }

    pub fn glSamplerParameterf(&mut self, name: GLuint, pname: GLenum, value: GLfloat) -> Result {
        self.set_sampler_parameter(name, pname, Parameter::Float(value))
    }

    pub unsafe fn glGenSamplers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        let make = |name| Some(Arc::new(SamplerObject { name, sampling: Mutex::default() }));
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.shared.samplers.lock().add(make)) }
    }

    pub unsafe fn glCreateSamplers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the two have one contract.
        unsafe { self.glGenSamplers(count, names) }
    }

    pub unsafe fn glDeleteSamplers(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let Some(sampler) = self.state.shared.samplers.lock().remove(name) else { continue };
            for unit in 0..self.state.textures.units.len() {
                if self.state.textures.units[unit].sampler.as_ref().is_some_and(|bound| Arc::ptr_eq(bound, &sampler)) {
                    self.glBindSampler(unit as GLuint, 0)?;
                }
            }
        }

        Ok(())
    }

    pub fn glIsSampler(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.find_sampler(name).is_ok().into())
    }

    pub fn glBindSampler(&mut self, unit: GLuint, name: GLuint) -> Result {
        let bound = &self.state.textures.units.get(unit as usize).ok_or(Error::InvalidValue)?.sampler;
        if bound.as_ref().map_or(0, |sampler| sampler.name) == name && !self.state.shared.has_several_contexts() {
            return Ok(());
        }
        self.state.textures.units[unit as usize].sampler =
            if name == 0 { None } else { Some(self.find_sampler(name)?) };
        self.state.note_unit(unit as usize);
        Ok(())
    }

    pub unsafe fn glBindSamplers(&mut self, first: GLuint, count: GLsizei, names: *const GLuint) -> Result {
        let limit = caps().limits.texture_units;
        // SAFETY: the application gives that many names, or none.
        unsafe { client::bind_each(first, count, limit, names, |unit, name| self.glBindSampler(unit, name)) }
    }

    fn find_sampler(&self, name: GLuint) -> Result<Arc<SamplerObject>> {
        self.state.shared.samplers.lock().get(name).cloned().ok_or(Error::InvalidOperation)
    }

    fn set_sampler_parameter(&mut self, name: GLuint, pname: GLenum, value: Parameter) -> Result {
        let sampler = self.find_sampler(name)?;
        let mut sampling = sampler.sampling.lock();
        let old = *sampling;
        sampling.set(pname, value)?;
        if *sampling != old {
            self.state.note_sampling();
        }
        Ok(())
    }
}
