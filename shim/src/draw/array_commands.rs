//! The commands that make and change vertex arrays.

use super::arrays::{ATTRIBUTES, Slot, Storage, Which};
use super::format::{Format, Reading};
use crate::buffer::BufferBinding;
use crate::client;
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::gles;

/// The least that ES allows for `GL_MAX_VERTEX_ATTRIB_STRIDE`; the greatest relative offset is one less.
const SURE_STRIDE: usize = 2048;

fn checked_stride(stride: GLsizei) -> Result<usize> {
    let fits =
        |&stride: &usize| stride <= SURE_STRIDE || stride <= gles::integer(gl::MAX_VERTEX_ATTRIB_STRIDE) as usize;
    Some(client::size(stride)?).filter(fits).ok_or(Error::InvalidValue)
}

/// Each row is a command on the bound array, its twin that names one, and the method that both call.
macro_rules! twins {
    ($(fn $bound:ident, fn $named:ident = $method:ident($($parameter:ident: $ty:ty),*) $(, $extra:expr)?;)*) => {
        $(
            pub fn $bound(&mut self, $($parameter: $ty),*) -> Result {
                self.$method(Which::Bound, $($parameter),* $(, $extra)?)
            }

            pub fn $named(&mut self, array: GLuint, $($parameter: $ty),*) -> Result {
                self.$method(Which::Named(array), $($parameter),* $(, $extra)?)
            }
        )*
    };
}

impl Context {
    pub unsafe fn glGenVertexArrays(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { client::output(names, count)? }.fill_with(|| self.draw.arrays.generate());
        Ok(())
    }

    pub unsafe fn glCreateVertexArrays(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        let bound = self.draw.arrays.bound_name();
        // SAFETY: the application has room for the names.
        for name in unsafe { client::output(names, count)? } {
            *name = self.draw.arrays.generate();
            self.glBindVertexArray(*name)?;
        }
        self.glBindVertexArray(bound)
    }

    pub unsafe fn glDeleteVertexArrays(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            self.draw.arrays.delete(name)?;
        }
        self.shared.graveyard.collect();
        Ok(())
    }

    pub fn glIsVertexArray(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok((name != 0 && self.draw.arrays.get(name).is_some()).into())
    }

    pub fn glBindVertexArray(&mut self, name: GLuint) -> Result {
        self.draw.arrays.bind(name)
    }

    /// Records `glBindBuffer(GL_ELEMENT_ARRAY_BUFFER)`, which is vertex array state. The caller tells the host.
    pub fn hold_element_buffer(&mut self, buffer: BufferBinding) {
        self.draw.arrays.bound_mut().element_buffer = buffer;
    }

    pub fn element_binding(&self) -> &BufferBinding {
        &self.draw.arrays.bound().element_buffer
    }

    /// The host's name for the element buffer.
    pub fn element_buffer(&self) -> GLuint {
        self.element_binding().host_name()
    }

    pub fn glVertexArrayElementBuffer(&mut self, array: GLuint, buffer: GLuint) -> Result {
        let buffer = self.buffer_to_attach(buffer)?;
        self.edit_vertex_array(Which::Named(array), |array| array.set_element_buffer(buffer))
    }

    /// `glVertexAttribPointer`, and `glColorPointer` and its kin.
    pub fn set_attribute_pointer(&mut self, slot: Slot, format: Format, stride: GLsizei, at: *const c_void) -> Result {
        let effective_stride = if stride == 0 { format.bytes() } else { checked_stride(stride)? };
        let buffer = self.buffers.array_buffer();
        let is_client_array = buffer.is_none() && !at.is_null();
        let may_be_set = if self.draw.arrays.bound_name() == 0 { !self.is_core() } else { !is_client_array };
        ensure(may_be_set, Error::InvalidOperation)?;
        let array = self.draw.arrays.bound_mut();
        let attribute = array.attribute_mut(slot);
        (attribute.format, attribute.relative_offset, attribute.binding) = (format, 0, slot.index());
        (attribute.stated_stride, attribute.stated_pointer) = (stride, at as usize);
        let binding = array.attach(slot, buffer);
        (binding.offset, binding.stride) = (at as usize, effective_stride);
        if is_client_array {
            binding.storage = Storage::Client;
        }
        Ok(())
    }

    pub fn set_attribute_enabled(&mut self, slot: Slot, enabled: bool) -> Result {
        self.edit_vertex_array(Which::Bound, |array| array.attribute_mut(slot).enabled = enabled)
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
        self.set_attribute_pointer(slot, Format::new(size, ty, Reading::normalized_if(normalized))?, stride, pointer)
    }

    pub unsafe fn glVertexAttribIPointer(
        &mut self,
        index: GLuint,
        size: GLint,
        ty: GLenum,
        stride: GLsizei,
        pointer: *const c_void,
    ) -> Result {
        self.set_attribute_pointer(Slot::generic(index)?, Format::new(size, ty, Reading::Integer)?, stride, pointer)
    }

    pub fn glVertexAttribDivisor(&mut self, index: GLuint, divisor: GLuint) -> Result {
        self.set_attribute_binding(Which::Bound, index, index)?;
        self.set_divisor(Which::Bound, index, divisor)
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
        fn glBindVertexBuffer, fn glVertexArrayVertexBuffer =
            set_vertex_buffer(binding: GLuint, buffer: GLuint, offset: GLintptr, stride: GLsizei);
    }

    fn set_enabled(&mut self, which: Which, index: GLuint, enabled: bool) -> Result {
        let slot = Slot::generic(index)?;
        self.edit_vertex_array(which, |array| array.attribute_mut(slot).enabled = enabled)
    }

    fn set_attribute_binding(&mut self, which: Which, index: GLuint, binding: GLuint) -> Result {
        let (slot, binding) = (Slot::generic(index)?, Slot::generic(binding)?);
        self.edit_vertex_array(which, |array| array.connect(slot, binding))
    }

    fn set_divisor(&mut self, which: Which, binding: GLuint, divisor: GLuint) -> Result {
        let binding = Slot::generic(binding)?;
        self.edit_vertex_array(which, |array| array.binding_mut(binding).divisor = divisor)
    }

    fn set_float_format(
        &mut self,
        which: Which,
        index: GLuint,
        size: GLint,
        ty: GLenum,
        normalized: GLboolean,
        offset: GLuint,
    ) -> Result {
        self.set_format(which, index, size, ty, offset, Reading::normalized_if(normalized))
    }

    fn set_format(
        &mut self,
        which: Which,
        index: GLuint,
        size: GLint,
        ty: GLenum,
        offset: GLuint,
        reading: Reading,
    ) -> Result {
        let (slot, format) = (Slot::generic(index)?, Format::new(size, ty, reading)?);
        let fits =
            (offset as usize) < SURE_STRIDE || offset <= gles::integer(gl::MAX_VERTEX_ATTRIB_RELATIVE_OFFSET) as u32;
        ensure(fits, Error::InvalidValue)?;
        self.edit_vertex_array(which, |array| {
            let attribute = array.attribute_mut(slot);
            (attribute.format, attribute.relative_offset) = (format, offset as usize);
        })
    }

    fn set_vertex_buffer(
        &mut self,
        which: Which,
        index: GLuint,
        buffer: GLuint,
        offset: GLintptr,
        stride: GLsizei,
    ) -> Result {
        let (slot, offset, stride) = (Slot::generic(index)?, client::size(offset)?, checked_stride(stride)?);
        let buffer = self.buffer_to_bind(buffer)?;
        self.edit_vertex_array(which, |array| {
            let binding = array.attach(slot, &buffer);
            (binding.offset, binding.stride) = (offset, stride);
        })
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
        unsafe { self.set_vertex_buffers(Which::Bound, first, count, buffers, offsets, strides) }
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
        unsafe { self.set_vertex_buffers(Which::Named(array), first, count, buffers, offsets, strides) }
    }

    /// A bad entry is left out, and the others are bound.
    ///
    /// # Safety
    /// `buffers` is null, or each pointer has `count` values.
    unsafe fn set_vertex_buffers(
        &mut self,
        which: Which,
        first: GLuint,
        count: GLsizei,
        buffers: *const GLuint,
        offsets: *const GLintptr,
        strides: *const GLsizei,
    ) -> Result {
        self.vertex_array(which)?;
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
            outcome = outcome.and(exists.and_then(|_| self.set_vertex_buffer(which, binding, buffer, offset, stride)));
        }
        outcome
    }
}
