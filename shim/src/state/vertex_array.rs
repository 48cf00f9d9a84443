//! Vertex arrays, and the current values that a shader reads where no array is enabled.

use glslate::reflect::Reflection;

use super::Value;
use super::buffer::{Buffer, BufferBinding};
use super::names::Containers;
use crate::backend::{ATTRIBUTES, Component, Reading, VertexFormat, VertexInput, locations};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};

pub const SLOTS: usize = 3 * ATTRIBUTES;
const FIRST_SECOND_HALF: usize = 2 * ATTRIBUTES;

pub type VertexArrays = Containers<VertexArray>;

/// A generic attribute, or a fixed-function one such as `gl_Color`. One of each shares a location in a shader. A generic
/// attribute has another slot for its third and fourth double.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot(usize);

impl Slot {
    pub const VERTEX: Self = Self::fixed_function(0);
    /// No shader reads these two.
    pub const INDEX: Self = Self::fixed_function(1);
    pub const EDGE_FLAG: Self = Self::fixed_function(6);
    pub const NORMAL: Self = Self::fixed_function(2);
    pub const COLOR: Self = Self::fixed_function(3);
    pub const SECONDARY_COLOR: Self = Self::fixed_function(4);
    pub const FOG_COORD: Self = Self::fixed_function(5);

    pub fn generic(index: GLuint) -> Result<Self> {
        ensure((index as usize) < ATTRIBUTES, Error::InvalidValue)?;
        Ok(Self(index as usize))
    }

    pub const fn texture_coord(unit: usize) -> Self {
        Self::fixed_function(8 + unit)
    }

    pub const fn fixed_function(location: usize) -> Self {
        Self(ATTRIBUTES + location)
    }

    /// Of a generic attribute.
    pub fn second_half(self) -> Self {
        Self(FIRST_SECOND_HALF + self.0)
    }

    pub const fn at(location: usize) -> Self {
        Self(location)
    }

    /// Whether setting it between `glBegin` and `glEnd` gives a vertex.
    pub fn is_position(self) -> bool {
        self == Self::VERTEX || self.0 == 0
    }

    pub fn index(self) -> usize {
        self.0
    }
}

#[derive(Clone, Copy, Default)]
pub struct Attribute {
    pub format: VertexFormat,
    pub relative_offset: usize,
    pub binding: usize,
    /// What `glVertexAttribPointer` was given, for queries.
    pub stated_stride: GLsizei,
    pub stated_pointer: usize,
    /// The same, for the commands of `EXT_vertex_array`.
    pub stated_count: GLsizei,
}

impl Attribute {
    /// The words of its first two doubles or of the others, if it has any there.
    fn half(self, is_second: bool) -> Option<Self> {
        let skipped = 4 * u8::from(is_second);
        let components = (2 * self.format.components).saturating_sub(skipped).min(4);
        let format = VertexFormat { components, bgra: false, ty: Component::UnsignedInt, reading: Reading::Integer };
        let relative_offset = self.relative_offset + 4 * usize::from(skipped);
        (components > 0).then_some(Self { format, relative_offset, ..self })
    }
}

#[derive(Clone, Default)]
pub struct Binding {
    pub buffer: BufferBinding,
    /// Whether the offset is an address in the application's memory.
    pub is_client: bool,
    pub offset: usize,
    pub stride: u32,
    pub divisor: u32,
}

/// The locations that a vertex shader reads, a bit for each.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Inputs {
    pub used: u16,
    pub fixed_function: u16,
    /// Those that have three or four doubles, and as many that have their second halves, in the same order.
    long: u16,
    second_halves: u16,
}

impl Inputs {
    pub fn of(reflection: &Reflection) -> Self {
        let mut inputs = Self::default();
        for input in &reflection.inputs {
            let Some(first) = input.location else { continue };
            let end = first + input.ty.columns() * input.array_len.unwrap_or(1);
            let bits = (first..end.min(ATTRIBUTES as u32)).fold(0, |bits, location| bits | 1 << location);
            inputs.used |= bits;
            if input.name.starts_with("gl_") {
                inputs.fixed_function |= bits;
            }
        }
        for (first, second) in reflection.second_locations() {
            inputs.long |= 1 << first;
            inputs.second_halves |= 1 << second;
            inputs.used |= 1 << second;
        }
        inputs
    }

    #[cold]
    fn second_half_at(self, location: usize) -> Slot {
        let pair = locations(self.long).zip(locations(self.second_halves)).find(|pair| pair.1 == location);
        Slot::at(pair.expect("it has a second half").0).second_half()
    }

    pub fn free_location(self) -> Option<u32> {
        (!self.used).checked_ilog2()
    }
}

/// What the arrays give a program with some inputs.
#[derive(Default)]
pub struct Fetch {
    /// None once the arrays have changed.
    pub inputs: Option<Inputs>,
    /// What the device reads by itself.
    pub direct: VertexInput,
    /// A bit for each location whose array has to be copied first.
    pub copied: u16,
    /// A bit for each location that advances by instance.
    pub instanced: u16,
}

pub struct VertexArray {
    /// A bit for each slot.
    enabled: u64,
    attributes: [Attribute; SLOTS],
    bindings: [Binding; SLOTS],
    pub element_buffer: BufferBinding,
    /// Kept with the array, so that going from one to another works nothing out again.
    pub fetch: Fetch,
}

impl Default for VertexArray {
    fn default() -> Self {
        let mut attributes: [_; SLOTS] = std::array::from_fn(|binding| Attribute { binding, ..Attribute::default() });
        attributes[Slot::SECONDARY_COLOR.0].format.components = 3;
        let bindings = std::array::from_fn(|_| Binding { stride: 16, ..Binding::default() });
        Self { enabled: 0, attributes, bindings, element_buffer: BufferBinding::NONE, fetch: Fetch::default() }
    }
}

impl VertexArray {
    pub fn copy(&self) -> Self {
        let (bindings, element_buffer) = (self.bindings.clone(), self.element_buffer.clone());
        Self { enabled: self.enabled, attributes: self.attributes, bindings, element_buffer, fetch: Fetch::default() }
    }

    #[inline]
    pub fn is_enabled(&self, slot: Slot) -> bool {
        self.enabled >> slot.0 & 1 == 1
    }

    #[inline]
    pub fn set_enabled(&mut self, slot: Slot, is_enabled: bool) {
        self.fetch.inputs = None;
        self.enabled = self.enabled & !(1 << slot.0) | u64::from(is_enabled) << slot.0;
    }

    #[inline]
    pub fn attribute(&self, slot: Slot) -> &Attribute {
        &self.attributes[slot.0]
    }

    #[inline]
    pub fn attribute_mut(&mut self, slot: Slot) -> &mut Attribute {
        self.fetch.inputs = None;
        &mut self.attributes[slot.0]
    }

    #[inline]
    pub fn binding(&self, slot: Slot) -> &Binding {
        &self.bindings[slot.0]
    }

    #[inline]
    pub fn binding_mut(&mut self, slot: Slot) -> &mut Binding {
        self.fetch.inputs = None;
        &mut self.bindings[slot.0]
    }

    /// Where an attribute's values come from, unless that is its current value.
    #[inline(always)]
    pub fn source(&self, slot: Slot) -> Option<(Attribute, &Binding)> {
        let own = &self.attributes[slot.0];
        let is_plain = self.is_enabled(slot) && own.format.reading != Reading::Long;
        let attribute = if is_plain { *own } else { self.half_of_doubles(slot)? };
        let binding = &self.bindings[attribute.binding];
        (binding.is_client || !binding.buffer.is_none()).then_some((attribute, binding))
    }

    #[inline(never)]
    fn half_of_doubles(&self, slot: Slot) -> Option<Attribute> {
        let whole = slot.0.checked_sub(FIRST_SECOND_HALF).map_or(slot, Slot);
        let attribute = &self.attributes[whole.0];
        let has_doubles = self.is_enabled(whole) && attribute.format.reading == Reading::Long;
        has_doubles.then(|| attribute.half(whole != slot))?
    }

    /// The attribute that a program reads at a location.
    #[inline]
    pub fn slot_at(&self, location: usize, inputs: Inputs) -> Slot {
        let generic = Slot::at(location);
        match location {
            _ if inputs.second_halves & 1 << location != 0 => inputs.second_half_at(location),
            // Attribute 0 and `gl_Vertex` are one, and the generic array comes first.
            0 if self.is_enabled(Slot::VERTEX) && self.has_only_vertex_array() => Slot::VERTEX,
            1.. if inputs.fixed_function & 1 << location != 0 => Slot::fixed_function(location),
            _ => generic,
        }
    }

    #[inline(never)]
    fn has_only_vertex_array(&self) -> bool {
        self.source(Slot::at(0)).is_none() && self.source(Slot::VERTEX).is_some()
    }

    /// Each attribute that has a [source](Self::source).
    pub fn sources(&self) -> impl Iterator<Item = (Slot, Attribute, &Binding)> {
        let generic = locations(self.enabled as u16).map(Slot::at);
        let fixed = locations((self.enabled >> ATTRIBUTES) as u16).map(Slot::fixed_function);
        let halves = locations(self.enabled as u16).map(|location| Slot::at(location).second_half());
        generic
            .chain(fixed)
            .chain(halves)
            .filter_map(|slot| self.source(slot).map(|(attribute, binding)| (slot, attribute, binding)))
    }

    pub fn has_position(&self) -> bool {
        self.source(Slot::VERTEX).is_some() || self.source(Slot::at(0)).is_some()
    }

    /// The buffers of the arrays that are enabled.
    pub fn enabled_buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.sources().filter_map(|(.., binding)| binding.buffer.get())
    }

    pub fn forget_buffer(&mut self, buffer: &Buffer) {
        let all = self.bindings.iter_mut().map(|binding| &mut binding.buffer).chain([&mut self.element_buffer]);
        for held in all.filter(|held| held.holds(buffer)) {
            *held = BufferBinding::NONE;
            self.fetch.inputs = None;
        }
    }

    pub fn attribute_state(&self, slot: Slot, pname: GLenum) -> Result<Value> {
        let attribute = &self.attributes[slot.index()];
        let binding = &self.bindings[attribute.binding];
        Ok(match pname {
            gl::VERTEX_ATTRIB_ARRAY_ENABLED => self.is_enabled(slot).into(),
            gl::VERTEX_ATTRIB_ARRAY_SIZE => {
                (if attribute.format.bgra { gl::BGRA } else { attribute.format.components.into() }).into()
            }
            gl::VERTEX_ATTRIB_ARRAY_STRIDE => attribute.stated_stride.into(),
            gl::VERTEX_ATTRIB_ARRAY_TYPE => attribute.format.ty.gl().into(),
            gl::VERTEX_ATTRIB_ARRAY_NORMALIZED => (attribute.format.reading == Reading::Normalized).into(),
            gl::VERTEX_ATTRIB_ARRAY_INTEGER => (attribute.format.reading == Reading::Integer).into(),
            gl::VERTEX_ATTRIB_ARRAY_LONG => (attribute.format.reading == Reading::Long).into(),
            gl::VERTEX_ATTRIB_ARRAY_DIVISOR => binding.divisor.into(),
            gl::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING => binding.buffer.name().into(),
            gl::VERTEX_ATTRIB_BINDING => (attribute.binding as u32).into(),
            gl::VERTEX_ATTRIB_RELATIVE_OFFSET => (attribute.relative_offset as u32).into(),
            _ => return Err(Error::InvalidEnum),
        })
    }

    pub fn binding_state(&self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        let binding = Slot::generic(index).map(|slot| &self.bindings[slot.index()]);
        Some(match pname {
            gl::VERTEX_BINDING_BUFFER => binding.map(|binding| binding.buffer.name().into()),
            gl::VERTEX_BINDING_OFFSET => binding.map(|binding| (binding.offset as i64).into()),
            gl::VERTEX_BINDING_STRIDE => binding.map(|binding| binding.stride.into()),
            gl::VERTEX_BINDING_DIVISOR => binding.map(|binding| binding.divisor.into()),
            _ => return None,
        })
    }
}
