//! Vertex array objects. Their state is kept here, and each has a host object that holds what ES can say of it.

use rustc_hash::FxHashMap;

use super::format::Format;
use super::host_array::HostArray;
use crate::buffer::{Buffer, BufferBinding};
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::gles;

/// `GL_MAX_VERTEX_ATTRIBS`, the least that any host has.
pub const ATTRIBUTES: usize = 16;
pub const SLOTS: usize = 2 * ATTRIBUTES;

/// A generic attribute, or a fixed-function one such as `gl_Color`. One of each shares a location on the host.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot(usize);

impl Slot {
    pub const VERTEX: Self = Self::fixed_function(0);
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

    pub(super) const fn fixed_function(location: usize) -> Self {
        Self(ATTRIBUTES + location)
    }

    pub(super) fn at(location: usize) -> Self {
        Self(location)
    }

    pub(super) fn index(self) -> usize {
        self.0
    }
}

#[derive(Clone, Copy, Default)]
pub struct Attribute {
    pub enabled: bool,
    pub format: Format,
    pub relative_offset: usize,
    pub binding: usize,
    /// What `glVertexAttribPointer` was given, for queries.
    pub stated_stride: GLsizei,
    pub stated_pointer: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    None,
    /// By the host's name.
    Buffer(GLuint),
    /// The offset is an address.
    Client,
}

impl Storage {
    fn of_buffer(buffer: GLuint) -> Self {
        if buffer == 0 { Self::None } else { Self::Buffer(buffer) }
    }

    pub fn buffer(self) -> GLuint {
        if let Self::Buffer(buffer) = self { buffer } else { 0 }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Binding {
    pub storage: Storage,
    pub offset: usize,
    pub stride: usize,
    pub divisor: u32,
}

/// An enabled attribute joined with its binding.
#[derive(Clone, Copy)]
pub struct Source {
    pub format: Format,
    pub binding: Binding,
}

impl Source {
    pub fn host_can_read(&self) -> bool {
        matches!(self.binding.storage, Storage::Buffer(_)) && self.format.host_can_read()
    }
}

pub struct VertexArray {
    pub attributes: [Attribute; SLOTS],
    pub bindings: [Binding; SLOTS],
    /// Keeps alive the buffer that each of the bindings names.
    buffers: [BufferBinding; SLOTS],
    pub element_buffer: BufferBinding,
    /// A bit for each location where the host's object may differ from the generic attribute.
    pub stale: u16,
    /// Since the last flush, a bit for each location whose generic array the host reads by itself.
    pub direct: u16,
    /// Those of them that advance by instance.
    pub instanced: u16,
    /// A bit for each location that has ever read from another binding than its own.
    moved: u16,
    pub on_host: HostArray,
}

impl Default for VertexArray {
    fn default() -> Self {
        let mut attributes: [_; SLOTS] = std::array::from_fn(|binding| Attribute { binding, ..Attribute::default() });
        attributes[Slot::SECONDARY_COLOR.0].format.components = 3;
        Self {
            attributes,
            bindings: [Binding { stride: 16, ..Binding::default() }; SLOTS],
            buffers: Default::default(),
            element_buffer: BufferBinding::NONE,
            stale: 0,
            direct: 0,
            instanced: 0,
            moved: 0,
            on_host: HostArray::default(),
        }
    }
}

impl VertexArray {
    pub fn attribute_mut(&mut self, slot: Slot) -> &mut Attribute {
        self.stale |= (1u32 << slot.0) as u16;
        &mut self.attributes[slot.0]
    }

    /// Has a generic attribute read from a binding.
    pub fn connect(&mut self, slot: Slot, binding: Slot) {
        self.attribute_mut(slot).binding = binding.0;
        self.moved |= u16::from(slot != binding) << slot.0;
    }

    #[inline]
    pub fn binding_mut(&mut self, binding: Slot) -> &mut Binding {
        self.stale |= (1u32 << binding.0) as u16;
        for location in locations(self.moved) {
            self.stale |= u16::from(self.attributes[location].binding == binding.0) << location;
        }
        &mut self.bindings[binding.0]
    }

    /// Gives a binding its buffer, or none. The caller sets the rest of it.
    #[inline]
    pub fn attach(&mut self, slot: Slot, buffer: &BufferBinding) -> &mut Binding {
        if self.buffers[slot.0] != *buffer {
            self.buffers[slot.0] = buffer.clone();
            self.on_host.forget_binding(slot.0);
        }
        let binding = self.binding_mut(slot);
        binding.storage = Storage::of_buffer(buffer.host_name());
        binding
    }

    /// The application's name for a binding's buffer.
    pub fn buffer_name(&self, binding: usize) -> GLuint {
        self.buffers[binding].name()
    }

    /// Where an attribute's values come from, unless that is its current value.
    pub fn source(&self, slot: Slot) -> Option<Source> {
        let attribute = &self.attributes[slot.0];
        let mut binding = self.bindings[attribute.binding];
        binding.offset += attribute.relative_offset;
        (attribute.enabled && binding.storage != Storage::None).then_some(Source { format: attribute.format, binding })
    }

    /// The host's object is bound.
    pub fn set_element_buffer(&mut self, buffer: BufferBinding) {
        gles::BindBuffer(gl::ELEMENT_ARRAY_BUFFER, buffer.host_name());
        self.element_buffer = buffer;
    }

    /// The host's object is bound.
    pub fn forget_buffer(&mut self, buffer: &Buffer) {
        for binding in 0..SLOTS {
            if self.buffers[binding].holds(buffer) {
                self.attach(Slot(binding), &BufferBinding::NONE);
            }
        }
        if self.element_buffer.holds(buffer) {
            self.set_element_buffer(BufferBinding::NONE);
        }
    }

    /// Brings the host's object, which is bound, up to date.
    #[inline]
    pub fn flush(&mut self) {
        if self.stale != 0 {
            locations(std::mem::take(&mut self.stale)).for_each(|location| self.flush_location(location));
        }
    }

    fn flush_location(&mut self, location: usize) {
        let (attribute, bit) = (&self.attributes[location], 1 << location);
        let (format, binding) = (attribute.format, self.bindings[attribute.binding]);
        (self.direct, self.instanced) = (self.direct & !bit, self.instanced & !bit);
        if !attribute.enabled || !(Source { format, binding }).host_can_read() {
            return self.on_host.disable(location);
        }
        self.direct |= bit;
        self.instanced |= if binding.divisor != 0 { bit } else { 0 };
        self.on_host.connect(location, format, attribute.relative_offset, attribute.binding, binding);
    }

    /// Has the host read a location from somewhere else for one draw.
    pub fn point_host(&mut self, location: usize, source: Source) {
        self.on_host.point(location, source);
        self.stale |= 1 << location;
    }
}

/// The locations whose bits are set.
pub fn locations(mut mask: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// A context's vertex arrays. They have the same names on the host, but for array 0.
pub struct VertexArrays {
    bound_name: GLuint,
    bound: Box<VertexArray>,
    /// The others. A name that was generated and never bound has no object yet.
    parked: FxHashMap<GLuint, Option<Box<VertexArray>>>,
    /// Stands for array 0, because ES allows no indirect draw from its own.
    host_default: GLuint,
}

impl Default for VertexArrays {
    /// The host's context is current, and new.
    fn default() -> Self {
        let host_default = gles::generate(gles::GenVertexArrays);
        gles::BindVertexArray(host_default);
        Self { bound_name: 0, bound: Box::default(), parked: FxHashMap::default(), host_default }
    }
}

impl VertexArrays {
    pub fn bound_name(&self) -> GLuint {
        self.bound_name
    }

    pub fn bound(&self) -> &VertexArray {
        &self.bound
    }

    pub fn bound_mut(&mut self) -> &mut VertexArray {
        &mut self.bound
    }

    pub fn get(&self, name: GLuint) -> Option<&VertexArray> {
        if name == self.bound_name { Some(&self.bound) } else { self.parked.get(&name)?.as_deref() }
    }

    pub fn generate(&mut self) -> GLuint {
        let name = gles::generate(gles::GenVertexArrays);
        self.parked.insert(name, None);
        name
    }

    /// The array that is left is flushed, so that the host lets go of the buffers that it no longer has.
    pub fn bind(&mut self, name: GLuint) -> Result {
        if name != self.bound_name {
            let array = self.parked.remove(&name).ok_or(Error::InvalidOperation)?.unwrap_or_default();
            self.bound.flush();
            self.parked.insert(self.bound_name, Some(std::mem::replace(&mut self.bound, array)));
            self.bound_name = name;
            gles::BindVertexArray(if name == 0 { self.host_default } else { name });
        }
        Ok(())
    }

    pub fn delete(&mut self, name: GLuint) -> Result {
        if name == self.bound_name {
            self.bind(0)?;
        }
        if name != 0 && self.parked.remove(&name).is_some() {
            gles::delete(gles::DeleteVertexArrays, name);
        }
        Ok(())
    }
}

/// How a command names its vertex array.
#[derive(Clone, Copy)]
pub enum Which {
    Bound,
    Named(GLuint),
}

impl Context {
    #[inline]
    pub(super) fn vertex_array(&self, which: Which) -> Result<&VertexArray> {
        let name = match which {
            Which::Bound => self.draw.arrays.bound_name,
            Which::Named(name) => name,
        };
        self.draw.arrays.get(name).filter(|_| name != 0 || !self.is_core()).ok_or(Error::InvalidOperation)
    }

    /// Changes a vertex array, which is bound on the host meanwhile.
    pub(super) fn edit_vertex_array(&mut self, which: Which, edit: impl FnOnce(&mut VertexArray)) -> Result {
        self.vertex_array(which)?;
        let arrays = &mut self.draw.arrays;
        let Which::Named(name) = which else {
            edit(&mut arrays.bound);
            return Ok(());
        };
        let bound = arrays.bound_name;
        arrays.bind(name)?;
        edit(&mut arrays.bound);
        arrays.bind(bound)
    }
}
