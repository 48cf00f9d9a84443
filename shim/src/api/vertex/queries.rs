//! The queries of vertex arrays.

use crate::api::Context;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::vertex_array::Slot;
use crate::state::{Component, Value};

macro_rules! attribute_getters {
    ($(fn $name:ident: $ty:ty;)*) => {
        $(pub unsafe fn $name(&mut self, index: GLuint, pname: GLenum, out: *mut $ty) -> Result {
            // SAFETY: the application has room for the state that it names.
            unsafe { self.attribute_state(Slot::generic(index)?, pname)?.store(out) };
            Ok(())
        })*
    };
}

impl Context {
    /// A `GL_VERTEX_ATTRIB_*` value of the bound array.
    pub(super) fn attribute_state(&self, slot: Slot, pname: GLenum) -> Result<Value> {
        match pname {
            gl::CURRENT_VERTEX_ATTRIB => Ok(self.state.legacy.current[slot.index()].value()),
            _ => self.state.arrays.bound().attribute_state(slot, pname),
        }
    }

    attribute_getters! {
        fn glGetVertexAttribiv: GLint;
        fn glGetVertexAttribfv: GLfloat;
        fn glGetVertexAttribdv: GLdouble;
        fn glGetVertexAttribIiv: GLint;
        fn glGetVertexAttribIuiv: GLuint;
    }

    pub unsafe fn glGetVertexAttribPointerv(&mut self, index: GLuint, pname: GLenum, out: *mut *mut c_void) -> Result {
        let slot = Slot::generic(index)?;
        ensure(pname == gl::VERTEX_ATTRIB_ARRAY_POINTER, Error::InvalidEnum)?;
        // SAFETY: the application has room for one pointer.
        unsafe { client::store(out, self.state.arrays.bound().attribute(slot).stated_pointer as *mut c_void) };
        Ok(())
    }

    pub unsafe fn glGetVertexArrayiv(&mut self, array: GLuint, pname: GLenum, out: *mut GLint) -> Result {
        let array = self.vertex_array(Some(array))?;
        ensure(pname == gl::ELEMENT_ARRAY_BUFFER_BINDING, Error::InvalidEnum)?;
        // SAFETY: the application has room for one value.
        unsafe { client::store(out, array.element_buffer.name() as GLint) };
        Ok(())
    }

    pub unsafe fn glGetVertexArrayIndexediv(
        &mut self,
        array: GLuint,
        index: GLuint,
        pname: GLenum,
        out: *mut GLint,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe { self.store_indexed_state(array, index, pname, out) }
    }

    pub unsafe fn glGetVertexArrayIndexed64iv(
        &mut self,
        array: GLuint,
        index: GLuint,
        pname: GLenum,
        out: *mut GLint64,
    ) -> Result {
        ensure(pname == gl::VERTEX_BINDING_OFFSET, Error::InvalidEnum)?;
        // SAFETY: the same contract.
        unsafe { self.store_indexed_state(array, index, pname, out) }
    }

    /// # Safety
    /// `out` has room for one value.
    unsafe fn store_indexed_state(
        &mut self,
        array: GLuint,
        index: GLuint,
        pname: GLenum,
        out: *mut impl Component,
    ) -> Result {
        let array = self.vertex_array(Some(array))?;
        let value =
            array.binding_state(pname, index).unwrap_or_else(|| array.attribute_state(Slot::generic(index)?, pname))?;
        // SAFETY: the caller's promise.
        unsafe { value.store(out) };
        Ok(())
    }
}
