//! `glGet*` and `glEnable`. Each module answers for its own enums, and the host for the rest.

mod blend;
mod limits;
mod raster;
mod strings;
mod targets;
mod value;

pub use blend::Blending;
pub use raster::Raster;
pub use value::{Component, Value};

use crate::context::Context;
use crate::error::{self, Result};
use crate::gl::{self, types::*};
use crate::host::gles;

macro_rules! getters {
    ($(fn $plain:ident, fn $indexed:ident: $ty:ty = $host_plain:expr, $host_indexed:expr;)*) => {
        $(
            pub unsafe fn $plain(&mut self, pname: GLenum, data: *mut $ty) -> Result {
                // SAFETY: the application has room for the state that it names.
                unsafe {
                    match self.state(pname) {
                        Some(value) => value.store(data),
                        None => $host_plain(pname, data),
                    }
                }
                Ok(())
            }

            pub unsafe fn $indexed(&mut self, pname: GLenum, index: GLuint, data: *mut $ty) -> Result {
                // SAFETY: the application has room for the state that it names.
                unsafe {
                    match self.indexed_state(pname, index) {
                        Some(value) => value?.store(data),
                        None => $host_indexed(pname, index, data),
                    }
                }
                Ok(())
            }
        )*
    };
}

impl Context {
    getters! {
        fn glGetBooleanv, fn glGetBooleani_v: GLboolean = gles::GetBooleanv, convert_host_indexed;
        fn glGetIntegerv, fn glGetIntegeri_v: GLint = gles::GetIntegerv, gles::GetIntegeri_v;
        fn glGetInteger64v, fn glGetInteger64i_v: GLint64 = gles::GetInteger64v, gles::GetInteger64i_v;
        fn glGetFloatv, fn glGetFloati_v: GLfloat = gles::GetFloatv, convert_host_indexed;
        fn glGetDoublev, fn glGetDoublei_v: GLdouble = host_doubles, convert_host_indexed;
    }

    pub fn glEnable(&mut self, capability: GLenum) -> Result {
        self.set_capability(capability, true)
    }

    pub fn glDisable(&mut self, capability: GLenum) -> Result {
        self.set_capability(capability, false)
    }

    pub fn glIsEnabled(&mut self, capability: GLenum) -> Result<GLboolean> {
        Ok(self.capability(capability).map_or_else(|| gles::IsEnabled(capability), GLboolean::from))
    }

    fn state(&mut self, pname: GLenum) -> Option<Value> {
        self.program_state(pname)
            .or_else(|| self.draw_state(pname))
            .or_else(|| self.compat_state(pname))
            .or_else(|| self.buffer_state(pname))
            .or_else(|| self.texture_state(pname))
            .or_else(|| self.framebuffer_state(pname))
            .or_else(|| self.pixel_state(pname))
            .or_else(|| self.query_state(pname))
            .or_else(|| self.blend_state(pname))
            .or_else(|| self.raster_state(pname))
            .or_else(|| self.version_state(pname))
            .or_else(|| limits::desktop_limit(pname))
            .or_else(|| self.capability(pname).map(Value::from))
    }

    fn indexed_state(&mut self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        limits::indexed_limit(pname, index)
            .map(Ok)
            .or_else(|| self.draw_indexed_state(pname, index))
            .or_else(|| self.buffer_indexed_state(pname, index))
            .or_else(|| self.texture_indexed_state(pname, index))
            .or_else(|| self.blend_indexed_state(pname, index))
    }

    fn capability(&self, capability: GLenum) -> Option<bool> {
        self.draw_capability(capability)
            .or_else(|| self.compat_capability(capability))
            .or_else(|| self.blend_capability(capability))
            .or_else(|| self.texture_capability(capability))
            .or_else(|| self.raster_capability(capability))
    }

    fn set_capability(&mut self, capability: GLenum, enabled: bool) -> Result {
        let handled = self
            .set_draw_capability(capability, enabled)
            .or_else(|| self.set_compat_capability(capability, enabled))
            .or_else(|| self.set_blend_capability(capability, enabled))
            .or_else(|| self.set_texture_capability(capability, enabled))
            .or_else(|| self.set_raster_capability(capability, enabled));
        match handled {
            Some(_) => self.unsettle(),
            None => gles::set_enabled(capability, enabled),
        }
        handled.unwrap_or(Ok(()))
    }
}

/// ES has no `glGetDoublev`.
unsafe fn host_doubles(pname: GLenum, data: *mut GLdouble) {
    let count = match pname {
        gl::PROGRAM_BINARY_FORMATS => gles::integer(gl::NUM_PROGRAM_BINARY_FORMATS),
        gl::SHADER_BINARY_FORMATS => gles::integer(gl::NUM_SHADER_BINARY_FORMATS),
        _ => 16,
    };
    // What the host leaves untouched tells how many values there are.
    let mut values = vec![f32::NAN; count as usize];
    // SAFETY: there is room for the state here, and at `data` by the caller's promise.
    unsafe {
        gles::GetFloatv(pname, values.as_mut_ptr());
        Value::floats(values.into_iter().take_while(|value| !value.is_nan())).store(data);
    }
}

/// ES 3.0 returns indexed state as integers only.
unsafe fn convert_host_indexed<T: Component>(pname: GLenum, index: GLuint, data: *mut T) {
    let count = if pname == gl::COLOR_WRITEMASK { 4 } else { 1 };
    let mut values = [0; 4];
    // SAFETY: no indexed state has more than four values.
    match error::checked(|| unsafe { gles::GetInteger64i_v(pname, index, values.as_mut_ptr()) }) {
        // SAFETY: the caller has room for the state.
        Ok(()) => unsafe { Value::integers(values.into_iter().take(count)).store(data) },
        Err(error) => error::raise(error),
    }
}
