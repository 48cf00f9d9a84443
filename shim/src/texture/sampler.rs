//! Sampler objects, and the samplers of ours that do the host's share where a shader does the rest.

use std::sync::Arc;

use parking_lot::Mutex;

use super::sampling::{Parameter, Receiver, Sampling};
use crate::client;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::gl::types::*;
use crate::host::{self, gles};
use crate::names::HostObject;
use crate::state::Component;

pub struct Sampler {
    pub name: GLuint,
    pub sampling: Mutex<Sampling>,
    host: HostObject,
}

/// A unit's own host sampler.
#[derive(Default)]
pub struct NearestSampler {
    host: Option<HostObject>,
    sampling: Sampling,
    is_bound: bool,
}

macro_rules! sampler_vectors {
    ($(fn $set:ident, fn $get:ident: $ty:ty = $wrap:path;)*) => {
        $(
            pub unsafe fn $set(&mut self, name: GLuint, pname: GLenum, values: *const $ty) -> Result {
                // SAFETY: the application gives as many values as the parameter takes.
                self.set_sampler_parameter(name, pname, unsafe { Parameter::read(pname, values.cast(), $wrap)? })
            }

            pub unsafe fn $get(&mut self, name: GLuint, pname: GLenum, values: *mut $ty) -> Result {
                // SAFETY: the application has room for as many values as the parameter takes.
                unsafe { self.get_sampler_parameter(name, pname, values) }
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
        let make = |name| Some(Arc::new(Sampler { name, sampling: Mutex::default(), host: self.new_host_sampler() }));
        // SAFETY: the application has room for the names.
        unsafe { self.shared.textures.samplers.lock().generate(count, names, make) }
    }

    pub unsafe fn glCreateSamplers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the two have one contract.
        unsafe { self.glGenSamplers(count, names) }
    }

    pub unsafe fn glDeleteSamplers(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let Some(sampler) = self.shared.textures.samplers.lock().remove(name) else { continue };
            for unit in 0..self.textures.units.len() {
                if self.textures.units[unit].sampler.as_ref().is_some_and(|bound| Arc::ptr_eq(bound, &sampler)) {
                    self.glBindSampler(unit as GLuint, 0)?;
                }
            }
        }
        self.shared.graveyard.collect();
        Ok(())
    }

    pub fn glIsSampler(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.find_sampler(name).is_ok().into())
    }

    pub fn glBindSampler(&mut self, unit: GLuint, name: GLuint) -> Result {
        let sampler = if name == 0 { None } else { Some(self.find_sampler(name)?) };
        self.textures.units.get_mut(unit as usize).ok_or(Error::InvalidValue)?.sampler = sampler;
        self.restore_sampler(unit);
        Ok(())
    }

    pub unsafe fn glBindSamplers(&mut self, first: GLuint, count: GLsizei, names: *const GLuint) -> Result {
        let limit = host::get().limits.texture_units;
        // SAFETY: the application gives that many names, or none.
        unsafe { client::bind_each(first, count, limit, names, |unit, name| self.glBindSampler(unit, name)) }
    }

    pub fn host_sampler_name(&self, name: GLuint) -> Option<GLuint> {
        self.find_sampler(name).ok().map(|sampler| sampler.host.name())
    }

    /// Gives a host unit the application's sampler object, or none.
    pub fn restore_sampler(&mut self, index: u32) {
        let unit = &mut self.textures.units[index as usize];
        unit.nearest.is_bound = false;
        gles::BindSampler(index, unit.sampler.as_ref().map_or(0, |sampler| sampler.host.name()));
    }

    /// Makes a host unit sample in this way, or with `None` as the application said.
    #[inline]
    pub(super) fn override_sampler(&mut self, index: u32, sampling: Option<Sampling>) {
        let nearest = &self.textures.units[index as usize].nearest;
        let Some(sampling) = sampling else {
            if nearest.is_bound {
                self.restore_sampler(index);
            }
            return;
        };
        let created = nearest.host.is_none().then(|| self.new_host_sampler());
        let nearest = &mut self.textures.units[index as usize].nearest;
        nearest.host = nearest.host.take().or(created);
        let name = nearest.host.as_ref().map_or(0, HostObject::name);
        sampling.send_changes(&std::mem::replace(&mut nearest.sampling, sampling), Receiver::Sampler(name));
        if !std::mem::replace(&mut nearest.is_bound, true) {
            gles::BindSampler(index, name);
        }
    }

    fn new_host_sampler(&self) -> HostObject {
        HostObject::new(gles::GenSamplers, gles::DeleteSamplers, &self.shared.graveyard)
    }

    fn find_sampler(&self, name: GLuint) -> Result<Arc<Sampler>> {
        self.shared.textures.samplers.lock().get(name).cloned().ok_or(Error::InvalidOperation)
    }

    fn set_sampler_parameter(&mut self, name: GLuint, pname: GLenum, value: Parameter) -> Result {
        let sampler = self.find_sampler(name)?;
        let mut sampling = sampler.sampling.lock();
        let old = *sampling;
        sampling.set(pname, value)?;
        sampling.send_changes(&old, Receiver::Sampler(sampler.host.name()));
        self.note_sampling(&sampling);
        Ok(())
    }

    unsafe fn get_sampler_parameter<T: Component>(&self, name: GLuint, pname: GLenum, values: *mut T) -> Result {
        let value = self.find_sampler(name)?.sampling.lock().get(pname)?;
        // SAFETY: the caller has room for the value.
        unsafe { value.store(values) };
        Ok(())
    }
}
