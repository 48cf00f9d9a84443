//! The size and shape of points.

use crate::api::Context;
use crate::backend::Dirty;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};

impl Context {
    pub fn glPointSize(&mut self, size: GLfloat) -> Result {
        ensure(size > 0.0, Error::InvalidValue)?;
        self.state.set(Dirty::VARIANT, |state| &mut state.raster.points.size, size);
        Ok(())
    }

    pub fn glPointParameterf(&mut self, pname: GLenum, value: GLfloat) -> Result {
        let (is_legacy, points) = (!self.is_core(), &mut self.state.raster.points);
        let size = ensure(value >= 0.0, Error::InvalidValue).map(|()| value);
        match pname {
            gl::POINT_FADE_THRESHOLD_SIZE => points.fade_threshold = size?,
            gl::POINT_SIZE_MIN if is_legacy => points.least_size = size?,
            gl::POINT_SIZE_MAX if is_legacy => points.greatest_size = size?,
            gl::POINT_SPRITE_COORD_ORIGIN => {
                ensure(matches!(value as GLenum, gl::LOWER_LEFT | gl::UPPER_LEFT), Error::InvalidValue)?;
                points.origin_is_lower_left = value as GLenum == gl::LOWER_LEFT;
            }
            _ => return Err(Error::InvalidEnum),
        }
        self.state.dirty |= Dirty::VARIANT;
        Ok(())
    }

    pub fn glPointParameteri(&mut self, pname: GLenum, value: GLint) -> Result {
        self.glPointParameterf(pname, value as GLfloat)
    }

    pub unsafe fn glPointParameterfv(&mut self, pname: GLenum, values: *const GLfloat) -> Result {
        // SAFETY: the application gives all of the parameter.
        unsafe { self.set_point_parameter(pname, values) }
    }

    pub unsafe fn glPointParameteriv(&mut self, pname: GLenum, values: *const GLint) -> Result {
        // SAFETY: the application gives all of the parameter.
        unsafe { self.set_point_parameter(pname, values) }
    }

    /// # Safety
    /// There are as many values as the parameter has.
    unsafe fn set_point_parameter<T: Copy + Into<f64>>(&mut self, pname: GLenum, values: *const T) -> Result {
        let is_attenuation = pname == gl::POINT_DISTANCE_ATTENUATION && !self.is_core();
        // SAFETY: the caller's promise.
        let values = unsafe { client::input(values, if is_attenuation { 3 } else { 1 })? };
        if !is_attenuation {
            return self.glPointParameterf(pname, values[0].into() as f32);
        }
        let attenuation = std::array::from_fn(|index| values[index].into() as f32);
        self.state.set(Dirty::VARIANT, |state| &mut state.raster.points.attenuation, attenuation);
        Ok(())
    }
}
