//! The host's one vertex array. A draw tells it what differs from the last.

use super::features::{Features, has};
use super::host;
use super::names::HostName;
use crate::backend::{
    ATTRIBUTES, BufferId, Indices, Reading, Vector, VertexAttribute, VertexBuffer, VertexFormat, VertexInput, locations,
};
use crate::gl::{self, types::*};

pub struct HostVertices {
    enabled: u16,
    /// By location; none until it is first set.
    attributes: [Option<VertexAttribute>; ATTRIBUTES],
    /// By binding or, on a host that has none, by location.
    buffers: [Option<VertexBuffer>; ATTRIBUTES],
    divisors: [u32; ATTRIBUTES],
    constants: [Vector; ATTRIBUTES],
    index_buffer: Option<BufferId>,
    restarts: bool,
}

impl HostVertices {
    /// The host's context is current, and new.
    pub fn new() -> Self {
        // ES allows no indirect draw from its default array.
        host::BindVertexArray(host::generate(host::GenVertexArrays));
        Self {
            enabled: 0,
            attributes: [None; _],
            buffers: [None; _],
            divisors: [0; _],
            constants: [Vector::Float([0.0, 0.0, 0.0, 1.0]); _],
            index_buffer: None,
            restarts: false,
        }
    }

    /// Binding a buffer again is how a context comes to see what another has written.
    pub fn forget_buffers(&mut self) {
        (self.buffers, self.index_buffer) = ([None; _], None);
    }

    #[inline]
    pub fn send_indices(&mut self, Indices { buffer, restarts, .. }: Indices) {
        if self.index_buffer != Some(buffer) {
            self.index_buffer = Some(buffer);
            host::BindBuffer(gl::ELEMENT_ARRAY_BUFFER, buffer.name());
        }
        if self.restarts != restarts {
            self.restarts = restarts;
            host::set_enabled(gl::PRIMITIVE_RESTART_FIXED_INDEX, restarts);
        }
    }

    pub fn send(&mut self, input: &VertexInput) {
        for location in locations(self.enabled ^ input.enabled) {
            match input.enabled & 1 << location {
                0 => host::DisableVertexAttribArray(location as GLuint),
                _ => host::EnableVertexAttribArray(location as GLuint),
            }
        }
        self.enabled = input.enabled;
        if !has(Features::ES_3_1) {
            return locations(input.enabled).for_each(|location| self.send_pointer(location, input));
        }
        for location in locations(input.enabled) {
            let wanted = input.attributes[location];
            if self.attributes[location] != Some(wanted) {
                self.send_attribute(location, wanted);
            }
        }
        for (index, &wanted) in input.buffers.iter().enumerate() {
            let place = VertexBuffer { divisor: 0, ..wanted };
            if self.buffers[index].replace(place) != Some(place) {
                host::BindVertexBuffer(
                    index as GLuint,
                    place.buffer.name(),
                    place.offset as _,
                    place.stride as GLsizei,
                );
            }
            if std::mem::replace(&mut self.divisors[index], wanted.divisor) != wanted.divisor {
                host::VertexBindingDivisor(index as GLuint, wanted.divisor);
            }
        }
    }

    fn send_attribute(&mut self, location: usize, wanted: VertexAttribute) {
        let old = self.attributes[location].replace(wanted);
        let VertexFormat { components, ty, reading, .. } = wanted.format;
        let (at, size, offset) = (location as GLuint, components.into(), wanted.offset.into());
        if old.is_none_or(|old| (old.format, old.offset) != (wanted.format, wanted.offset)) {
            match reading {
                Reading::Integer => host::VertexAttribIFormat(at, size, ty.gl(), offset),
                _ => host::VertexAttribFormat(at, size, ty.gl(), (reading == Reading::Normalized).into(), offset),
            }
        }
        if old.is_none_or(|old| old.buffer != wanted.buffer) {
            host::VertexAttribBinding(at, wanted.buffer.into());
        }
    }

    /// ES 3.0's way, which has no bindings.
    fn send_pointer(&mut self, location: usize, input: &VertexInput) {
        let attribute = input.attributes[location];
        let source = input.buffers[usize::from(attribute.buffer)];
        let old = (self.attributes[location].replace(attribute), self.buffers[location].replace(source));
        if old == (Some(attribute), Some(source)) {
            return;
        }
        let VertexFormat { components, ty, reading, .. } = attribute.format;
        let (at, size, stride) = (location as GLuint, components.into(), source.stride as GLsizei);
        let pointer = std::ptr::without_provenance(source.offset + usize::from(attribute.offset));
        host::BindBuffer(gl::ARRAY_BUFFER, source.buffer.name());
        // SAFETY: a buffer is bound, so the pointer is an offset.
        unsafe {
            match reading {
                Reading::Integer => host::VertexAttribIPointer(at, size, ty.gl(), stride, pointer),
                _ => host::VertexAttribPointer(
                    at,
                    size,
                    ty.gl(),
                    (reading == Reading::Normalized).into(),
                    stride,
                    pointer,
                ),
            }
        }
        host::VertexAttribDivisor(at, source.divisor);
    }

    pub fn send_constants(&mut self, constants: &[Vector; ATTRIBUTES]) {
        for (location, (known, &wanted)) in (0..).zip(self.constants.iter_mut().zip(constants)) {
            if std::mem::replace(known, wanted) == wanted {
                continue;
            }
            match wanted {
                Vector::Float([x, y, z, w]) => host::VertexAttrib4f(location, x, y, z, w),
                Vector::Int([x, y, z, w]) => host::VertexAttribI4i(location, x, y, z, w),
                Vector::Uint([x, y, z, w]) => host::VertexAttribI4ui(location, x, y, z, w),
            }
        }
    }
}
