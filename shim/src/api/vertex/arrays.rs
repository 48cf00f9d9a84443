//! The commands that make and change vertex arrays.

use super::{normalized_if, vertex_format};
use crate::api::Context;
use crate::api::forms::generate;
use crate::backend::{ATTRIBUTES, Dirty, Reading, VertexFormat, caps};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;
use crate::state::vertex_array::Slot;

fn checked_stride(stride: GLsizei) -> Result<u32> {
    u32::try_from(stride).ok().filter(|&stride| stride <= caps().limits.vertex_stride).ok_or(Error::InvalidValue)
}

/// Each row is a command on the bound array, its twin that names one, and the method that both call.
macro_rules! twins {
    ($(fn $bound:ident, fn $named:ident = $method:ident($($parameter:ident: $ty:ty),*) $(, $extra:expr)?;)*) => {
        $(
            pub fn $bound(&mut self, $($parameter: $ty),*) -> Result {
                self.$method(None, $($parameter),* $(, $extra)?)
            }

            pub fn $named(&mut self, array: GLuint, $($parameter: $ty),*) -> Result {
                self.$method(Some(array), $($parameter),* $(, $extra)?)
            }
        )*
    };
}

impl Context {
    pub unsafe fn glGenVertexArrays(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.arrays.add(false)) }
    }

    pub unsafe fn glCreateVertexArrays(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.arrays.add(true)) }
    }

    pub unsafe fn glDeleteVertexArrays(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        unsafe { client::input(names, count)? }.iter().for_each(|&name| self.state.arrays.delete(name));
        self.state.dirty |= Dirty::VERTICES;
        self.collect_garbage();
        Ok(())
    }

    pub fn glIsVertexArray(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok((name != 0 && self.state.arrays.get(name).is_some()).into())
    }

    pub fn glBindVertexArray(&mut self, name: GLuint) -> Result {
        if name != self.state.arrays.bound_name() {
            ensure(self.state.arrays.bind(name), Error::InvalidOperation)?;
            self.state.dirty |= Dirty::VERTICES;
        }
        Ok(())
    }

    pub fn glVertexArrayElementBuffer(&mut self, array: GLuint, buffer: GLuint) -> Result {
        self.vertex_array(Some(array))?.element_buffer = self.buffer_to_attach(buffer)?;
        Ok(())
    }

    /// `glVertexAttribPointer`, and `glColorPointer` and its kin.
    #[inline(always)]
    pub(in crate::api) fn set_attribute_pointer(
        &mut self,
        slot: Slot,
        format: VertexFormat,
        stride: GLsizei,
        at: *const c_void,
    ) -> Result {
        let effective_stride = if stride == 0 { format.bytes() as u32 } else { checked_stride(stride)? };
        let buffer = self.state.buffers.array_buffer();
        let is_client = buffer.is_none() && !at.is_null();
        let may_be_set = if self.state.arrays.bound_name() == 0 { !self.is_core() } else { !is_client };
        ensure(may_be_set, Error::InvalidOperation)?;
        let array = self.state.arrays.bound_mut();
        let attribute = array.attribute_mut(slot);
        (attribute.format, attribute.relative_offset, attribute.binding) = (format, 0, slot.index());
        (attribute.stated_stride, attribute.stated_pointer) = (stride, at as usize);
        let binding = array.binding_mut(slot);
        (binding.offset, binding.stride, binding.is_client) = (at as usize, effective_stride, is_client);
        if binding.buffer != *buffer {
            binding.buffer = buffer.clone();
        }
        self.state.dirty |= Dirty::VERTICES;
        Ok(())
    }

    pub(in crate::api) fn set_attribute_enabled(&mut self, array: Option<GLuint>, slot: Slot, enabled: bool) -> Result {
        if self.vertex_array(array)?.is_enabled(slot) != enabled {
            self.edit_vertex_array(array)?.set_enabled(slot, enabled);
        }
        Ok(())
    }

    pub unsafe fn glVertexAttribPointer(
        &mut self,
        index: GLuint,
        size: GLint,
        ty: GLenum,
        normalized: GLboolean,
        stride: GLsizei,
        pointer: *const c_void,
    ) -> Result {
        let slot = Slot::generic(index)?;
        self.set_attribute_pointer(slot, vertex_format(size, ty, normalized_if(normalized))?, stride, pointer)
    }

    pub unsafe fn glVertexAttribIPointer(
        &mut self,
        index: GLuint,
        size: GLint,
        ty: GLenum,
        stride: GLsizei,
        pointer: *const c_void,
    ) -> Result {
        self.set_attribute_pointer(Slot::generic(index)?, vertex_format(size, ty, Reading::Integer)?, stride, pointer)
    }

    pub unsafe fn glVertexAttribLPointer(
        &mut self,
        index: GLuint,
        size: GLint,
        ty: GLenum,
        stride: GLsizei,
        pointer: *const c_void,
    ) -> Result {
        self.set_attribute_pointer(Slot::generic(index)?, vertex_format(size, ty, Reading::Long)?, stride, pointer)
    }

    pub fn glVertexAttribDivisor(&mut self, index: GLuint, divisor: GLuint) -> Result {
        self.set_attribute_binding(None, index, index)?;
        self.set_divisor(None, index, divisor)
    }

    twins! {
        fn glEnableVertexAttribArray, fn glEnableVertexArrayAttrib = set_enabled(index: GLuint), true;
        fn glDisableVertexAttribArray, fn glDisableVertexArrayAttrib = set_enabled(index: GLuint), false;
        fn glVertexAttribBinding, fn glVertexArrayAttribBinding = set_attribute_binding(index: GLuint, binding: GLuint);
        fn glVertexBindingDivisor, fn glVertexArrayBindingDivisor = set_divisor(binding: GLuint, divisor: GLuint);
        fn glVertexAttribFormat, fn glVertexArrayAttribFormat =
            set_float_format(index: GLuint, size: GLint, ty: GLenum, normalized: GLboolean, offset: GLuint);
        fn glVertexAttribIFormat, fn glVertexArrayAttribIFormat =
            set_format(index: GLuint, size: GLint, ty: GLenum, offset: GLuint), Reading::Integer;
        fn glVertexAttribLFormat, fn glVertexArrayAttribLFormat =
            set_format(index: GLuint, size: GLint, ty: GLenum, offset: GLuint), Reading::Long;
        fn glBindVertexBuffer, fn glVertexArrayVertexBuffer =
            set_vertex_buffer(binding: GLuint, buffer: GLuint, offset: GLintptr, stride: GLsizei);
    }

    fn set_enabled(&mut self, array: Option<GLuint>, index: GLuint, enabled: bool) -> Result {
        let slot = Slot::generic(index)?;
        // Programs tidy up after unbinding their array, and desktop drivers let them in the core profile too.
        if array.is_none() && !enabled && !self.state.arrays.bound().is_enabled(slot) {
            return Ok(());
        }
        self.set_attribute_enabled(array, slot, enabled)
    }

    fn set_attribute_binding(&mut self, array: Option<GLuint>, index: GLuint, binding: GLuint) -> Result {
        self.edit_vertex_array(array)?.attribute_mut(Slot::generic(index)?).binding = Slot::generic(binding)?.index();
        Ok(())
    }

    fn set_divisor(&mut self, array: Option<GLuint>, binding: GLuint, divisor: GLuint) -> Result {
        self.edit_vertex_array(array)?.binding_mut(Slot::generic(binding)?).divisor = divisor;
        Ok(())
    }

    fn set_float_format(
        &mut self,
        array: Option<GLuint>,
        index: GLuint,
        size: GLint,
        ty: GLenum,
        normalized: GLboolean,
        offset: GLuint,
    ) -> Result {
        self.set_format(array, index, size, ty, offset, normalized_if(normalized))
    }

    fn set_format(
        &mut self,
        array: Option<GLuint>,
        index: GLuint,
        size: GLint,
        ty: GLenum,
        offset: GLuint,
        reading: Reading,
    ) -> Result {
        let (slot, format) = (Slot::generic(index)?, vertex_format(size, ty, reading)?);
        ensure(offset <= caps().limits.vertex_offset, Error::InvalidValue)?;
        let attribute = self.edit_vertex_array(array)?.attribute_mut(slot);
        (attribute.format, attribute.relative_offset) = (format, offset as usize);
        Ok(())
    }

    fn set_vertex_buffer(
        &mut self,
        array: Option<GLuint>,
        index: GLuint,
        buffer: GLuint,
        offset: GLintptr,
        stride: GLsizei,
    ) -> Result {
        let (slot, offset, stride) = (Slot::generic(index)?, client::size(offset)?, checked_stride(stride)?);
        let is_another = !self.vertex_array(array)?.binding(slot).buffer.answers_to(buffer);
        let buffer = is_another.then(|| self.buffer_to_bind(buffer)).transpose()?;
        let binding = self.edit_vertex_array(array)?.binding_mut(slot);
        (binding.offset, binding.stride, binding.is_client) = (offset, stride, false);
        if let Some(buffer) = buffer {
            binding.buffer = buffer;
        }
        Ok(())
    }

    pub unsafe fn glBindVertexBuffers(
        &mut self,
        first: GLuint,
        count: GLsizei,
        buffers: *const GLuint,
        offsets: *const GLintptr,
        strides: *const GLsizei,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe { self.set_vertex_buffers(None, first, count, buffers, offsets, strides) }
    }

    pub unsafe fn glVertexArrayVertexBuffers(
        &mut self,
        array: GLuint,
        first: GLuint,
        count: GLsizei,
        buffers: *const GLuint,
        offsets: *const GLintptr,
        strides: *const GLsizei,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe { self.set_vertex_buffers(Some(array), first, count, buffers, offsets, strides) }
    }

    /// A bad entry is left out, and the others are bound.
    ///
    /// # Safety
    /// `buffers` is null, or each pointer has `count` values.
    unsafe fn set_vertex_buffers(
        &mut self,
        array: Option<GLuint>,
        first: GLuint,
        count: GLsizei,
        buffers: *const GLuint,
        offsets: *const GLintptr,
        strides: *const GLsizei,
    ) -> Result {
        self.vertex_array(array)?;
        let count = client::size(count)?;
        ensure(first as usize + count <= ATTRIBUTES, Error::InvalidOperation)?;
        let mut outcome = Ok(());
        for (entry, binding) in (0..count).zip(first..) {
            let (buffer, offset, stride) = match buffers.is_null() {
                true => (0, 0, 16),
                // SAFETY: the caller's promise.
                false => unsafe {
                    let buffer = client::input(buffers, count)?[entry];
                    (buffer, client::input(offsets, count)?[entry], client::input(strides, count)?[entry])
                },
            };
            let exists = self.buffer_to_attach(buffer);
            outcome = outcome.and(exists.and_then(|_| self.set_vertex_buffer(array, binding, buffer, offset, stride)));
        }
        outcome
    }
}
