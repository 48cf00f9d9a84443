//! The queries of vertex arrays.

use super::arrays::{Slot, VertexArray, Which};
use super::format::Reading;
use crate::client;
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::{Component, Value};

impl VertexArray {
    fn attribute_state(&self, slot: Slot, pname: GLenum) -> Result<Value> {
        let attribute = &self.attributes[slot.index()];
        let binding = &self.bindings[attribute.binding];
        Ok(match pname {
            gl::VERTEX_ATTRIB_ARRAY_ENABLED => attribute.enabled.into(),
            gl::VERTEX_ATTRIB_ARRAY_SIZE => attribute.format.size().into(),
            gl::VERTEX_ATTRIB_ARRAY_STRIDE => attribute.stated_stride.into(),
            gl::VERTEX_ATTRIB_ARRAY_TYPE => attribute.format.ty.into(),
            gl::VERTEX_ATTRIB_ARRAY_NORMALIZED => (attribute.format.reading == Reading::Normalized).into(),
            gl::VERTEX_ATTRIB_ARRAY_INTEGER => (attribute.format.reading == Reading::Integer).into(),
            gl::VERTEX_ATTRIB_ARRAY_LONG => false.into(),
            gl::VERTEX_ATTRIB_ARRAY_DIVISOR => binding.divisor.into(),
            gl::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING => self.buffer_name(attribute.binding).into(),
            gl::VERTEX_ATTRIB_BINDING => (attribute.binding as u32).into(),
            gl::VERTEX_ATTRIB_RELATIVE_OFFSET => (attribute.relative_offset as u32).into(),
            _ => return Err(Error::InvalidEnum),
        })
    }

    pub(super) fn binding_state(&self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        let binding = Slot::generic(index).map(|slot| self.bindings[slot.index()]);
        Some(match pname {
            gl::VERTEX_BINDING_BUFFER => binding.map(|_| self.buffer_name(index as usize).into()),
            gl::VERTEX_BINDING_OFFSET => binding.map(|binding| (binding.offset as i64).into()),
            gl::VERTEX_BINDING_STRIDE => binding.map(|binding| (binding.stride as i64).into()),
            gl::VERTEX_BINDING_DIVISOR => binding.map(|binding| binding.divisor.into()),
            _ => return None,
        })
    }
}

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
    pub fn attribute_state(&self, slot: Slot, pname: GLenum) -> Result<Value> {
        match pname {
            gl::CURRENT_VERTEX_ATTRIB => Ok(self.current_attribute(slot).value()),
            _ => self.draw.arrays.bound().attribute_state(slot, pname),
        }
    }

    pub fn attribute_is_enabled(&self, slot: Slot) -> bool {
        self.draw.arrays.bound().attributes[slot.index()].enabled
    }

    pub fn attribute_pointer(&self, slot: Slot) -> *mut c_void {
        self.draw.arrays.bound().attributes[slot.index()].stated_pointer as *mut c_void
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
        unsafe { client::store(out, self.attribute_pointer(slot)) };
        Ok(())
    }

    pub unsafe fn glGetVertexArrayiv(&mut self, array: GLuint, pname: GLenum, out: *mut GLint) -> Result {
        let array = self.vertex_array(Which::Named(array))?;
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
        &self,
        array: GLuint,
        index: GLuint,
        pname: GLenum,
        out: *mut impl Component,
    ) -> Result {
        let array = self.vertex_array(Which::Named(array))?;
        let value =
            array.binding_state(pname, index).unwrap_or_else(|| array.attribute_state(Slot::generic(index)?, pname))?;
        // SAFETY: the caller's promise.
        unsafe { value.store(out) };
        Ok(())
    }
}
