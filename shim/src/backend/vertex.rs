//! Where a vertex shader's inputs come from.

use super::{Abilities, BufferId, caps};
use crate::gl::gl_enums;

/// `GL_MAX_VERTEX_ATTRIBS`, the least that any device has.
pub const ATTRIBUTES: usize = 16;

/// The greatest offset of an attribute in its vertex that every device takes.
pub const SURE_ATTRIBUTE_OFFSET: usize = 2047;

gl_enums! {
    Component {
        Byte = BYTE,
        UnsignedByte = UNSIGNED_BYTE,
        Short = SHORT,
        UnsignedShort = UNSIGNED_SHORT,
        Int = INT,
        UnsignedInt = UNSIGNED_INT,
        Half = HALF_FLOAT,
        Float = FLOAT,
        Double = DOUBLE,
        Fixed = FIXED,
        Packed = INT_2_10_10_10_REV,
        UnsignedPacked = UNSIGNED_INT_2_10_10_10_REV,
        PackedFloats = UNSIGNED_INT_10F_11F_11F_REV,
    }

    IndexType {
        Byte = UNSIGNED_BYTE,
        Short = UNSIGNED_SHORT,
        Int = UNSIGNED_INT,
    }
}

impl IndexType {
    pub fn bytes(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Short => 2,
            Self::Int => 4,
        }
    }

    pub fn greatest(self) -> u32 {
        u32::MAX >> (32 - 8 * self.bytes())
    }
}

/// How stored components become a shader's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    Float,
    Normalized,
    Integer,
    /// Doubles as they are. A back end is given their words as integers instead.
    Long,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VertexFormat {
    pub components: u8,
    pub bgra: bool,
    pub ty: Component,
    pub reading: Reading,
}

impl Default for VertexFormat {
    fn default() -> Self {
        Self { components: 4, bgra: false, ty: Component::Float, reading: Reading::Float }
    }
}

impl VertexFormat {
    pub fn bytes(self) -> usize {
        if self.ty == Component::PackedFloats { 4 } else { self.component_bytes() * usize::from(self.components) }
    }

    pub fn is_packed(self) -> bool {
        matches!(self.ty, Component::Packed | Component::UnsignedPacked)
    }

    pub fn component_bytes(self) -> usize {
        match self.ty {
            Component::Short | Component::UnsignedShort | Component::Half => 2,
            Component::Int | Component::UnsignedInt | Component::Float | Component::Fixed => 4,
            Component::Double => 8,
            _ => 1,
        }
    }

    /// The nearest format that the device reads. A back end is given no other.
    pub fn native(self) -> Self {
        let is_lacking = self.ty == Component::Fixed && !caps().has(Abilities::FIXED_ATTRIBUTES);
        if is_lacking || self.ty == Component::PackedFloats {
            return Self { ty: Component::Float, reading: Reading::Float, ..self };
        }
        let ty = if self.ty == Component::Double { Component::Float } else { self.ty };
        let is_padded = self.components == 3 && self.component_bytes() < 4 && !caps().has(Abilities::SHORT_TRIPLES);
        Self { bgra: false, ty, components: if is_padded { 4 } else { self.components }, ..self }
    }

    /// Whether the device reads it where it is, `offset` bytes into each element of a buffer.
    #[inline]
    pub fn is_read_in_place(self, source: &VertexBuffer, offset: usize) -> bool {
        let alignment = if self.is_packed() { 4 } else { self.component_bytes() };
        let is_aligned = (source.offset | offset | source.stride as usize).is_multiple_of(alignment);
        self == self.native()
            && (is_aligned || caps().has(Abilities::LOOSE_VERTICES))
            && source.divisor <= caps().limits.vertex_divisor
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct VertexAttribute {
    pub format: VertexFormat,
    pub offset: u16,
    /// An index into [`VertexInput::buffers`].
    pub buffer: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct VertexBuffer {
    pub buffer: BufferId,
    pub offset: usize,
    pub stride: u32,
    /// The instances that share an element, or zero for an element each vertex.
    pub divisor: u32,
}

#[derive(Clone, Default)]
pub struct VertexInput {
    /// A bit for each location that reads a buffer. The others that the program reads are constants.
    pub enabled: u16,
    /// By location.
    pub attributes: [VertexAttribute; ATTRIBUTES],
    pub buffers: smallvec::SmallVec<[VertexBuffer; 2]>,
}

impl VertexInput {
    pub fn clear(&mut self) {
        self.enabled = 0;
        self.buffers.clear();
    }

    /// Has a location read from `offset` in each element of a buffer. Attributes that are interleaved get one buffer,
    /// so that moving to another mesh of the same layout changes nothing else.
    #[inline]
    pub fn add(&mut self, location: usize, format: VertexFormat, mut source: VertexBuffer, mut offset: usize) {
        let is_interleaved = |known: &VertexBuffer| {
            let apart = source.offset.wrapping_sub(known.offset);
            (known.buffer, known.stride, known.divisor) == (source.buffer, source.stride, source.divisor)
                && apart < known.stride.max(1) as usize
                && apart + offset <= SURE_ATTRIBUTE_OFFSET
        };
        let index = match self.buffers.iter().position(is_interleaved) {
            Some(index) => {
                offset += source.offset - self.buffers[index].offset;
                index
            }
            None => {
                if offset > SURE_ATTRIBUTE_OFFSET {
                    source.offset = source.offset.saturating_add(std::mem::take(&mut offset));
                }
                self.buffers.push(source);
                self.buffers.len() - 1
            }
        };
        self.enabled |= 1 << location;
        self.attributes[location] = VertexAttribute { format, offset: offset as u16, buffer: index as u8 };
    }
}

/// The locations whose bits are set.
#[inline]
pub fn locations(mut mask: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lowest)
    })
}
