//! `glGet*` and `glEnable`, which [`State`](crate::state::State) has the tables for.

use crate::api::Context;
use crate::backend::{Abilities, caps};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::framebuffer::Resolved;
use crate::state::raster::HINTS;

const OF_COORDINATES: [GLenum; 4] =
    [gl::CURRENT_TEXTURE_COORDS, gl::CURRENT_RASTER_TEXTURE_COORDS, gl::TEXTURE_MATRIX, gl::TEXTURE_STACK_DEPTH];

macro_rules! getters {
    ($(fn $plain:ident, fn $indexed:ident: $ty:ty;)*) => {
        $(
            pub unsafe fn $plain(&mut self, pname: GLenum, data: *mut $ty) -> Result {
                // SAFETY: the application has room for the state that it names.
                self.get(pname).map(|value| unsafe { value.store(data) })
            }

            pub unsafe fn $indexed(&mut self, pname: GLenum, index: GLuint, data: *mut $ty) -> Result {
                // SAFETY: the application has room for the state that it names.
                self.state.get_indexed(pname, index).map(|value| unsafe { value.store(data) })
            }
        )*
    };
}

impl Context {
    getters! {
        fn glGetBooleanv, fn glGetBooleani_v: GLboolean;
        fn glGetIntegerv, fn glGetIntegeri_v: GLint;
        fn glGetInteger64v, fn glGetInteger64i_v: GLint64;
        fn glGetFloatv, fn glGetFloati_v: GLfloat;
        fn glGetDoublev, fn glGetDoublei_v: GLdouble;
    }

    fn get(&mut self, pname: GLenum) -> Result<Value> {
        match self.state.get(pname).or_else(|| self.commands_state(pname)) {
            Some(value) => Ok(self.state.as_queried(pname, value)),
            // The active unit has no coordinates.
            None if OF_COORDINATES.contains(&pname) && !self.is_core() => Err(Error::InvalidOperation),
            None if pname == gl::TIMESTAMP => Ok(self.timestamp().cast_signed().into()),
            None => self.renderer.resolve_bound(&mut self.state, Resolved::side_for(pname))?.state(pname),
        }
    }

    fn timestamp(&mut self) -> u64 {
        if caps().has(Abilities::TIMER_QUERY) { self.renderer.backend.time() } else { 0 }
    }

    pub unsafe fn glGetPointerv(&mut self, pname: GLenum, out: *mut *mut c_void) -> Result {
        let address = match (pname, self.state.array_state(pname)) {
            (gl::DEBUG_CALLBACK_FUNCTION, _) => self.state.debug.callback.0,
            (gl::DEBUG_CALLBACK_USER_PARAM, _) => self.state.debug.callback.1,
            (gl::SELECTION_BUFFER_POINTER | gl::FEEDBACK_BUFFER_POINTER, _) if !self.is_core() => {
                self.commands_pointer(pname)
            }
            (_, Some((slot, gl::VERTEX_ATTRIB_ARRAY_POINTER))) => {
                self.state.arrays.bound().attribute(slot).stated_pointer
            }
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: the application has room for one pointer.
        unsafe { client::store(out, address as *mut c_void) };
        Ok(())
    }

    pub fn glEnable(&mut self, capability: GLenum) -> Result {
        self.state.set_enabled(capability, true)
    }

    pub fn glDisable(&mut self, capability: GLenum) -> Result {
        self.state.set_enabled(capability, false)
    }

    pub fn glIsEnabled(&mut self, capability: GLenum) -> Result<GLboolean> {
        self.state.is_enabled(capability).map(GLboolean::from).ok_or(Error::InvalidEnum)
    }

    pub fn glHint(&mut self, target: GLenum, mode: GLenum) -> Result {
        ensure(matches!(mode, gl::FASTEST | gl::NICEST | gl::DONT_CARE), Error::InvalidEnum)?;
        self.state.raster.hints[HINTS.iter().position(|&hint| hint == target).ok_or(Error::InvalidEnum)?] = mode;
        Ok(())
    }
}
