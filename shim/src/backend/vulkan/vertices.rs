//! Vertex formats and buffers. The vertex stage converts what the device cannot fetch as the shader declares it.

use std::io;

use ash::vk::{self, Format as F};
use borsh::{BorshDeserialize, BorshSerialize};
use glslate::emulation::InputEmulation;
use glslate::reflect::ScalarKind;
use smallvec::SmallVec;

use super::Gpu;
use super::barriers::{Place, Scope};
use super::clears::words_of;
use super::device::device;
use super::programs::Facts;
use super::recorder::Recorder;
use super::stand_ins::Use;
use crate::backend::{ATTRIBUTES, Component, Dirty, DrawState, Fault, Outcome, Reading, VertexFormat, VertexInput};

const CONSTANT_BYTES: usize = 16;

/// The order in which Vulkan lists the formats of 8-bit, 16-bit and packed components.
#[derive(Clone, Copy)]
enum Number {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Half,
}

/// By the count of components. Each is the first of its formats.
const BYTES: [F; 4] = [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8_UNORM, F::R8G8B8A8_UNORM];
const SHORTS: [F; 4] = [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16_UNORM, F::R16G16B16A16_UNORM];
const UINTS: [F; 4] = [F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT];
const INTS: [F; 4] = [F::R32_SINT, F::R32G32_SINT, F::R32G32B32_SINT, F::R32G32B32A32_SINT];
const FLOATS: [F; 4] = [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT];

fn numbered(first: F, number: Number) -> F {
    F::from_raw(first.as_raw() + number as i32)
}

fn can_fetch(format: F) -> bool {
    device().formats.of_buffers(format).contains(vk::FormatFeatureFlags::VERTEX_BUFFER)
}

pub fn fetches_short_triples() -> bool {
    let numbers = [Number::Unorm, Number::Snorm, Number::Uint, Number::Sint];
    let both = numbers.into_iter().flat_map(|number| [BYTES[2], SHORTS[2]].map(|first| numbered(first, number)));
    both.chain([F::R16G16B16_SFLOAT]).all(can_fetch)
}

/// How an attribute is fetched for an input of this kind.
fn fetched_as(format: VertexFormat, declared: ScalarKind) -> (F, Option<InputEmulation>) {
    let (components, index) = (format.components, usize::from(format.components) - 1);
    let signed = matches!(format.ty, Component::Byte | Component::Short | Component::Int | Component::Packed);
    let by_sign = |unsigned, with_sign| if signed { with_sign } else { unsigned };
    let words = if signed { INTS[index] } else { UINTS[index] };
    let first = match format.ty {
        Component::Byte | Component::UnsignedByte => Some(BYTES[index]),
        Component::Short | Component::UnsignedShort => Some(SHORTS[index]),
        Component::Packed | Component::UnsignedPacked => Some(F::A2B10G10R10_UNORM_PACK32),
        _ => None,
    };
    let own = |number| first.map(|first| numbered(first, number)).filter(|&format| can_fetch(format));
    let integers = own(by_sign(Number::Uint, Number::Sint)).unwrap_or(words);
    let floats = own(match format.reading {
        Reading::Normalized => by_sign(Number::Unorm, Number::Snorm),
        _ => by_sign(Number::Uscaled, Number::Sscaled),
    });
    let normalized = format.reading == Reading::Normalized;
    let (fetched, kind) = match (format.ty, floats) {
        (Component::Float | Component::Double, _) => (FLOATS[index], ScalarKind::Float),
        (Component::Half, _) => (numbered(SHORTS[index], Number::Half), ScalarKind::Float),
        (Component::Fixed, _) => return (INTS[index], Some(InputEmulation::Fixed { components })),
        _ if format.reading == Reading::Integer => (integers, if signed { ScalarKind::Int } else { ScalarKind::Uint }),
        (_, Some(floats)) => (floats, ScalarKind::Float),
        _ if format.is_packed() => return (F::R32_UINT, Some(InputEmulation::Packed { signed, normalized })),
        _ if normalized => return (words, Some(InputEmulation::Normalized { signed, components })),
        _ => return (integers, Some(InputEmulation::Scaled { signed })),
    };

    (fetched, (kind != declared).then_some(InputEmulation::Bits(kind)))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Attribute {
    location: u8,
    binding: u8,
    offset: u16,
    format: F,
    conversion: Option<InputEmulation>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct VertexLayout {
    attributes: SmallVec<[Attribute; ATTRIBUTES]>,
    /// Each one's stride and divisor. Constants come from one more, with a stride of zero.
    bindings: SmallVec<[[u32; 2]; 4]>,
}

impl BorshSerialize for VertexLayout {
    fn serialize<W: io::Write>(&self, writer: &mut W) -> io::Result<()> {
        let fields = |own: &Attribute| (own.location, own.binding, own.offset, own.format.as_raw(), own.conversion);
        (Vec::from_iter(self.attributes.iter().map(fields)), self.bindings.as_slice()).serialize(writer)
    }
}

impl BorshDeserialize for VertexLayout {
    fn deserialize_reader<R: io::Read>(reader: &mut R) -> io::Result<Self> {
        let (attributes, bindings) = <(Vec<_>, Vec<[u32; 2]>)>::deserialize_reader(reader)?;
        let attribute = |(location, binding, offset, format, conversion)| Attribute {
            location,
            binding,
            offset,
            format: F::from_raw(format),
            conversion,
        };
        Ok(Self { attributes: attributes.into_iter().map(attribute).collect(), bindings: bindings.into() })
    }
}

impl VertexLayout {
    pub fn new(input: &VertexInput, facts: &Facts) -> Self {
        let mut layout = Self::default();
        layout.bindings.extend(input.buffers.iter().map(|source| [source.stride, source.divisor]));
        for (location, kind) in facts.inputs.into_iter().enumerate() {
            let Some(kind) = kind else { continue };
            let ((format, conversion), binding, offset) = if input.enabled >> location & 1 != 0 {
                let attribute = input.attributes[location];
                (fetched_as(attribute.format, kind), attribute.buffer, attribute.offset)
            } else {
                layout.bindings.resize(input.buffers.len() + 1, [0; 2]);
                let format = match kind {
                    ScalarKind::Int => INTS[3],
                    ScalarKind::Uint | ScalarKind::Bool => UINTS[3],
                    _ => FLOATS[3],
                };
                ((format, None), input.buffers.len() as u8, (location * CONSTANT_BYTES) as u16)
            };
            layout.attributes.push(Attribute { location: location as u8, binding, offset, format, conversion });
        }
        layout
    }

    pub fn conversions(&self) -> Vec<(u32, InputEmulation)> {
        self.attributes
            .iter()
            .filter_map(|attribute| Some((attribute.location.into(), attribute.conversion?)))
            .collect()
    }

    pub fn attributes(&self) -> Vec<vk::VertexInputAttributeDescription> {
        let describe =
            |&Attribute { location, binding, offset, format, .. }: &Attribute| vk::VertexInputAttributeDescription {
                location: location.into(),
                binding: binding.into(),
                format,
                offset: offset.into(),
            };
        self.attributes.iter().map(describe).collect()
    }

    pub fn bindings(&self) -> Vec<vk::VertexInputBindingDescription> {
        let describe = |(&[stride, divisor], binding): (&[u32; 2], u32)| {
            let input_rate = if divisor == 0 { vk::VertexInputRate::VERTEX } else { vk::VertexInputRate::INSTANCE };
            vk::VertexInputBindingDescription { binding, stride, input_rate }
        };
        self.bindings.iter().zip(0..).map(describe).collect()
    }

    pub fn divisors(&self) -> Vec<vk::VertexInputBindingDivisorDescriptionEXT> {
        let shared = self.bindings.iter().zip(0..).filter(|([_, divisor], _)| *divisor > 1);
        shared
            .map(|(&[_, divisor], binding)| vk::VertexInputBindingDivisorDescriptionEXT { binding, divisor })
            .collect()
    }
}

impl Gpu {
    /// The bound key has the draw's layout.
    pub(super) fn bind_vertices(&mut self, state: &DrawState, recorder: Recorder) -> Outcome {
        let (mut buffers, mut offsets) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 4]>::new());
        for source in &state.vertices.buffers {
            let (id, offset) = match self.buffers.get(source.buffer) {
                Some(buffer) if source.offset < buffer.size => (source.buffer, source.offset),
                _ => (self.stand_in_buffer(Use::Read)?, 0),
            };
            self.note_binding(source.buffer, Dirty::VERTICES);
            buffers.push(self.use_buffer(id, 0..0, Scope::VERTICES, Place::Pass).ok_or(Fault::OutOfMemory)?);
            offsets.push(offset as u64);
        }
        if self.stale.0.contains(Dirty::CONSTANTS) {
            self.bound.in_pass.constants = None;
        }
        if self.bound.key.vertices.bindings.len() > buffers.len() {
            let (buffer, offset) = match self.bound.in_pass.constants {
                Some(staged) => staged,
                None => self.stage(bytemuck::cast_slice(&state.constants.map(words_of)), CONSTANT_BYTES)?,
            };
            self.bound.in_pass.constants = Some((buffer, offset));
            buffers.push(buffer);
            offsets.push(offset as u64);
        }
        if !buffers.is_empty() {
            recorder.bind_vertices(0, &buffers, &offsets);
        }
        Ok(())
    }
}
