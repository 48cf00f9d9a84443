//! Gives a vertex shader its inputs. Client memory, and formats that need converting, are copied for each draw.

use std::ops::RangeInclusive;

use crate::backend::{
    ATTRIBUTES, Abilities, Backend, BufferId, Component, Dirty, Draw, Reading, Usage, VertexBuffer, VertexFormat,
    VertexInput, caps, locations,
};
use crate::client;
use crate::emulate::Renderer;
use crate::error::Result;
use crate::pixels::unpack_floats;
use crate::state::vertex_array::{Attribute, Binding, Inputs, VertexArray};
use crate::state::{Owned, Shared, State};

/// Buffers of ours that hold one draw's data, made when first needed.
#[derive(Default)]
pub struct Streams {
    vertices: [Option<Owned<BufferId>>; ATTRIBUTES],
    staging: Option<Owned<BufferId>>,
    pub(super) turns: super::rounds::Turns,
    pub(super) quads: super::quads::QuadIndices,
    pub(super) records: super::rewritten::Records,
    pub(super) counted: super::rewritten::Records,
    pub(super) record_buffers: super::records::RecordBuffers,
    /// These two are kept for their room.
    pub(super) listed: Vec<Draw>,
    pub(super) command_bytes: Vec<u8>,
}

fn made(buffer: &mut Option<Owned<BufferId>>, backend: &mut dyn Backend, shared: &Shared) -> BufferId {
    buffer.get_or_insert_with(|| shared.own(backend.create_buffer())).id()
}

impl Streams {
    /// For indices, or whatever else one command needs.
    pub fn staging(&mut self, backend: &mut dyn Backend, shared: &Shared) -> BufferId {
        made(&mut self.staging, backend, shared)
    }
}

/// Works out what an array gives a program with these inputs.
fn fetch(array: &mut VertexArray, inputs: Inputs) {
    array.fetch.direct.clear();
    let (mut copied, mut instanced) = (0, 0);
    for location in locations(inputs.used) {
        let Some((attribute, binding)) = array.source(array.slot_at(location, inputs)) else { continue };
        instanced |= u16::from(binding.divisor != 0) << location;
        let Binding { offset, stride, divisor, .. } = *binding;
        let source = binding.buffer.get().map(|buffer| VertexBuffer { buffer: buffer.id(), offset, stride, divisor });
        match source.filter(|source| attribute.format.is_read_in_place(source, attribute.relative_offset)) {
            Some(source) => array.fetch.direct.add(location, attribute.format, source, attribute.relative_offset),
            None => copied |= 1 << location,
        }
    }
    (array.fetch.inputs, array.fetch.copied, array.fetch.instanced) = (Some(inputs), copied, instanced);
}

/// Appends one element in a format that devices read.
fn convert(format: VertexFormat, element: &[u8], out: &mut Vec<u8>) {
    match (format.ty, element) {
        (Component::Double, _) => {
            let doubles = element.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes));
            out.extend(doubles.flat_map(|double| (double as f32).to_ne_bytes()));
        }
        (Component::Fixed, _) if format.native().ty == Component::Float => {
            let numbers = element.as_chunks().0.iter().map(|&bytes| i32::from_ne_bytes(bytes));
            out.extend(numbers.flat_map(|number| (number as f32 / 65536.0).to_ne_bytes()));
        }
        (Component::PackedFloats, &[a, b, c, d]) => {
            out.extend(unpack_floats(u32::from_ne_bytes([a, b, c, d])).map(f32::to_ne_bytes).as_flattened());
        }
        (Component::UnsignedByte, &[blue, green, red, alpha]) if format.bgra => out.extend([red, green, blue, alpha]),
        (_, &[a, b, c, d]) if format.bgra => {
            const FIELD: u32 = 0x3FF;
            let word = u32::from_ne_bytes([a, b, c, d]);
            let kept = word & !(FIELD | FIELD << 20);
            out.extend((kept | (word & FIELD) << 20 | (word >> 20) & FIELD).to_ne_bytes());
        }
        _ => out.extend_from_slice(element),
    }
}

/// The same, where that format may have one more component.
pub(super) fn convert_to(from: VertexFormat, to: VertexFormat, element: &[u8], out: &mut Vec<u8>) {
    convert(from, element, out);
    if to.components > from.components {
        out.extend(one(to));
    }
}

/// The bytes of a fourth component that reads as one.
fn one(format: VertexFormat) -> impl Iterator<Item = u8> {
    let value = match (format.ty, format.reading) {
        (Component::Half, _) => half::f16::ONE.to_bits(),
        (Component::Byte, Reading::Normalized) => i8::MAX as u16,
        (Component::Short, Reading::Normalized) => i16::MAX as u16,
        (_, Reading::Normalized) => u16::MAX,
        _ => 1,
    };
    value.to_le_bytes().into_iter().take(format.component_bytes())
}

impl Renderer {
    /// Gives what that has made dirty.
    #[inline]
    pub(super) fn plan_inputs(&mut self, state: &mut State, inputs: Inputs) -> Dirty {
        let array = state.arrays.bound_mut();
        if array.fetch.inputs != Some(inputs) {
            fetch(array, inputs);
        }
        self.plan.inputs = inputs;
        let constant = inputs.used & !(array.fetch.direct.enabled | array.fetch.copied);
        let mut dirty = Dirty::empty();
        for location in locations(constant) {
            let value = state.legacy.current[array.slot_at(location, inputs).index()];
            if std::mem::replace(&mut self.plan.constants[location], value) != value {
                dirty = Dirty::CONSTANTS;
            }
        }
        dirty
    }

    /// The inputs of one draw that reads these vertices. If the device has no base instances, they are added here.
    ///
    /// # Safety
    /// The application's client arrays hold what the draw reads.
    pub(super) unsafe fn inputs_for(
        &mut self,
        array: &VertexArray,
        vertices: RangeInclusive<usize>,
        draw: &Draw,
    ) -> Result<VertexInput> {
        let (mut input, base) = (array.fetch.direct.clone(), draw.base_instance as usize);
        let first_instance = if caps().has(Abilities::BASE_INSTANCE) { base } else { 0 };
        let skipped = base - first_instance;
        for source in input.buffers.iter_mut().filter(|source| source.divisor != 0) {
            source.offset += skipped * source.stride as usize;
        }
        for location in locations(array.fetch.copied) {
            let Some((attribute, binding)) = array.source(array.slot_at(location, self.plan.inputs)) else { continue };
            let (elements, skipped) = match binding.divisor as usize {
                0 => (vertices.clone(), 0),
                divisor => (first_instance..=first_instance + (draw.instances as usize - 1) / divisor, skipped),
            };
            // SAFETY: the caller's promise.
            let (format, source) =
                unsafe { self.copy_elements(location, (attribute, binding), elements, skipped, draw.instances)? };
            input.add(location, format, source, 0);
        }
        Ok(input)
    }

    /// Copies some elements, counted from the one after those that are skipped, to the same indices of a buffer of ours.
    ///
    /// # Safety
    /// If the array is in client memory, it has those elements.
    unsafe fn copy_elements(
        &mut self,
        location: usize,
        (attribute, binding): (Attribute, &Binding),
        elements: RangeInclusive<usize>,
        skipped: usize,
        instances: u32,
    ) -> Result<(VertexFormat, VertexBuffer)> {
        let (from, stride) = (attribute.format, binding.stride as usize);
        let (first, count) = (*elements.start(), elements.end() - elements.start() + 1);
        let start = binding.offset + attribute.relative_offset + (skipped + first) * stride;
        let length = (count - 1) * stride + from.bytes();
        let read;
        let bytes = match binding.buffer.get() {
            // What lies past the buffer's end is left out, as undefined.
            Some(buffer) => {
                read = self.read_back(buffer, start, length)?;
                &read[..]
            }
            // SAFETY: the caller's promise.
            None => unsafe { client::input(std::ptr::with_exposed_provenance(start), length)? },
        };
        // Past the device's greatest divisor, each instance gets an element of its own.
        let repeats = if binding.divisor > caps().limits.vertex_divisor { binding.divisor.min(instances) } else { 1 };
        let divisor = if binding.divisor > caps().limits.vertex_divisor { 1 } else { binding.divisor };
        let (format, mut converted) = (from.native(), Vec::new());
        for element in (0..count).map_while(|index| bytes.get(index * stride..)?.get(..from.bytes())) {
            for _ in 0..repeats {
                convert_to(from, format, element, &mut converted);
            }
        }

        let buffer = made(&mut self.streams.vertices[location], &mut *self.backend, &self.shared);
        let before = first * format.bytes();
        // A compute shader that fetches vertices reads whole words.
        self.reallocate(buffer, (before + converted.len()).next_multiple_of(4), Usage::StreamDraw, None)?;
        self.backend.write_buffer(buffer, before, &converted);
        Ok((format, VertexBuffer { buffer, offset: 0, stride: format.bytes() as u32, divisor }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(ty: Component, bgra: bool, element: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        convert(VertexFormat { components: 4, bgra, ty, reading: Reading::Normalized }, element, &mut out);
        out
    }

    #[test]
    fn blue_and_red_change_places() {
        assert_eq!(converted(Component::UnsignedByte, true, &[1, 2, 3, 4]), [3, 2, 1, 4]);
        let pack = |[x, y, z, w]: [u32; 4]| (x | y << 10 | z << 20 | w << 30).to_ne_bytes();
        assert_eq!(converted(Component::Packed, true, &pack([1000, 2, 3, 2])), pack([3, 2, 1000, 2]));
    }

    #[test]
    fn doubles_become_floats() {
        let floats = converted(Component::Double, false, bytemuck::cast_slice(&[0.5f64, -3.0]));
        assert_eq!(floats, bytemuck::cast_slice::<f32, u8>(&[0.5, -3.0]));
    }
}
