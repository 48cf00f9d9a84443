//! What the host's vertex array object has been told, so that it is told only what changes.

use super::arrays::{ATTRIBUTES, Binding, Source, locations};
use super::format::{Format, Reading};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};

#[derive(Clone, Copy, PartialEq)]
struct Layout {
    format: Format,
    relative_offset: usize,
}

pub struct HostArray {
    /// By location; none until it is first set.
    layouts: [Option<Layout>; ATTRIBUTES],
    binding_of: [usize; ATTRIBUTES],
    /// None for one that has to be set again, whatever it is set to.
    bindings: [Option<Binding>; ATTRIBUTES],
    divisors: [u32; ATTRIBUTES],
    enabled: u16,
}

impl Default for HostArray {
    fn default() -> Self {
        Self {
            layouts: [None; _],
            binding_of: std::array::from_fn(|location| location),
            bindings: [None; _],
            divisors: [0; _],
            enabled: 0,
        }
    }
}

/// Every method needs the host's object to be bound.
impl HostArray {
    /// A buffer that is made later may get the name of the one that this binding had.
    pub fn forget_binding(&mut self, index: usize) {
        self.bindings.get_mut(index).map(Option::take);
    }

    pub fn disable(&mut self, location: usize) {
        if self.enabled & 1 << location != 0 {
            self.enabled &= !(1 << location);
            gles::DisableVertexAttribArray(location as GLuint);
        }
    }

    /// Has a location read from the binding with this index, which others may share.
    #[inline]
    pub fn connect(&mut self, location: usize, format: Format, relative_offset: usize, index: usize, binding: Binding) {
        if host::get().has(Features::ES_3_1) {
            self.set_layout(location, Layout { format, relative_offset }, index);
            self.set_binding(index, binding);
        } else {
            set_pointer(location as GLuint, format, Binding { offset: binding.offset + relative_offset, ..binding });
        }
        if self.enabled & 1 << location == 0 {
            self.enabled |= 1 << location;
            gles::EnableVertexAttribArray(location as GLuint);
        }
    }

    /// Has a location read from a binding of its own, for one draw.
    pub fn point(&mut self, location: usize, Source { format, binding }: Source) {
        let others = locations(self.enabled & !(1 << location));
        let taken = others.fold(0u16, |taken, other| taken | 1 << self.binding_of[other]);
        let own = self.binding_of[location];
        let index = if taken & 1 << own == 0 { own } else { taken.trailing_ones() as usize };
        self.forget_binding(index);
        self.connect(location, format, 0, index, binding);
        self.forget_binding(index);
    }

    fn set_layout(&mut self, location: usize, layout @ Layout { format, relative_offset }: Layout, index: usize) {
        let (at, size, offset) = (location as GLuint, format.components.into(), relative_offset as GLuint);
        if self.layouts[location].replace(layout) != Some(layout) {
            match format.reading {
                Reading::Integer => gles::VertexAttribIFormat(at, size, format.ty, offset),
                reading => {
                    gles::VertexAttribFormat(at, size, format.ty, (reading == Reading::Normalized).into(), offset)
                }
            }
        }
        if std::mem::replace(&mut self.binding_of[location], index) != index {
            gles::VertexAttribBinding(at, index as GLuint);
        }
    }

    fn set_binding(&mut self, index: usize, binding @ Binding { storage, offset, stride, divisor }: Binding) {
        if self.bindings[index].replace(binding) != Some(binding) {
            gles::BindVertexBuffer(index as GLuint, storage.buffer(), offset as GLintptr, stride as GLsizei);
        }
        if std::mem::replace(&mut self.divisors[index], divisor) != divisor {
            gles::VertexBindingDivisor(index as GLuint, divisor);
        }
    }
}

/// ES 3.0's way, which has no bindings.
fn set_pointer(location: GLuint, format: Format, binding: Binding) {
    let (size, stride, pointer) = (format.components.into(), binding.stride as GLsizei, binding.offset as *const _);
    let usual = gles::integer(gl::ARRAY_BUFFER_BINDING) as GLuint;
    gles::BindBuffer(gl::ARRAY_BUFFER, binding.storage.buffer());
    // SAFETY: a buffer is bound, so the pointer is an offset.
    unsafe {
        match format.reading {
            Reading::Integer => gles::VertexAttribIPointer(location, size, format.ty, stride, pointer),
            reading => {
                let normalized = (reading == Reading::Normalized).into();
                gles::VertexAttribPointer(location, size, format.ty, normalized, stride, pointer);
            }
        }
    }
    gles::VertexAttribDivisor(location, binding.divisor);
    gles::BindBuffer(gl::ARRAY_BUFFER, usual);
}
