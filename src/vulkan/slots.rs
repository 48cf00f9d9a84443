//! The descriptors of a program, and the GL objects that belong in them.

use ash::vk;

use super::{stage_flag, stage_flags};
use crate::emulation::OwnResource;
use crate::reflect::{DataType, Descriptor, Dimension, Reflection, TextureShape, UniformStorage};
use crate::spirv::declared_bindings;
use crate::{PushConstantBlock, Spirv, Stage, Stages};

/// One descriptor of set 0 that must be written before a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot {
    /// `dstBinding`
    pub binding: u32,
    /// `dstArrayElement`
    pub element: u32,
    /// `descriptorType`
    pub ty: vk::DescriptorType,
    /// The stages that use it.
    pub stages: vk::ShaderStageFlags,
    /// The stages that may write to it: those that do not declare it `readonly`.
    pub writers: vk::ShaderStageFlags,
    /// Whether any module declares it. If none does, any valid resource will do.
    pub is_declared: bool,
    /// What goes in it.
    pub source: Source,
}

/// What a [`Slot`] holds. Each index is into the list of [`Reflection`] with the like name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Source {
    /// A buffer with [`Uniforms::bytes`](super::Uniforms::bytes).
    LooseUniforms,
    /// The buffer of a uniform block.
    UniformBlock(usize),
    /// The buffer of a shader storage block.
    StorageBlock(usize),
    /// A buffer of atomic counters.
    CounterBuffer(usize),
    /// The texture or image at the unit that [`Uniforms::unit`](super::Uniforms::unit) gives.
    Texture {
        /// The sampler or image uniform.
        uniform: usize,
        /// Its element; 0 if it is no array.
        element: u32,
    },
    /// The image of the draw buffer with this number, for a shader that blends.
    DrawBuffer(u32),
    /// A copy of the draw buffer with this number, for a shader that blends.
    DestinationCopy(u32),
    /// The buffer in which primitives take turns, or that of a pass's [records](crate::emulation::Record).
    EmulationBlock,
    /// The buffer of the buffer image in this slot, which has no [`Source::Texture`].
    BufferImage(u32),
    /// The buffer at this binding point of transform feedback.
    CaptureBuffer(u32),
    /// The buffer that holds shared variables.
    SharedMemory,
    /// The records of a draw that [replays](crate::emulation::MovedStores::replays).
    ReplayedRecords,
}

const STORAGE: [vk::DescriptorType; 3] =
    [vk::DescriptorType::STORAGE_BUFFER, vk::DescriptorType::STORAGE_IMAGE, vk::DescriptorType::STORAGE_TEXEL_BUFFER];

/// A stage that runs as a compute shader has the resources of its whole program.
pub(super) fn running_stages(spirv: &Spirv, linked: Stages) -> vk::ShaderStageFlags {
    let is_pass = spirv.own_descriptors.iter().any(|own| own.resource == OwnResource::Records);
    if is_pass { vk::ShaderStageFlags::COMPUTE } else { stage_flags(linked) }
}

/// Every descriptor to write for a translation, in the order of binding and element.
pub fn slots(reflection: &Reflection, spirv: &Spirv) -> Vec<Slot> {
    let mut slots = Vec::new();
    let declared: Vec<_> = spirv.stages.iter().map(|(stage, words)| (*stage, declared_bindings(words))).collect();
    let mut add = |Descriptor { binding, element }, ty, stages: Stages, source| {
        let (binding, element) = if spirv.arrays_are_split { (binding + element, 0) } else { (binding, element) };
        let mut writers = vk::ShaderStageFlags::empty();
        if STORAGE.contains(&ty) {
            let declaring = declared.iter().filter(|(_, bindings)| bindings.contains(&(binding, true)));
            declaring.for_each(|&(stage, _)| writers |= stage_flag(stage));
        }
        let is_declared = declared.iter().flat_map(|(_, bindings)| bindings).any(|own| own.0 == binding);
        let stages = running_stages(spirv, stages);
        slots.push(Slot { binding, element, ty, stages, writers: writers & stages, is_declared, source });
    };
    if spirv.loose_bytes > 0 && spirv.push_constants != Some(PushConstantBlock::Loose) {
        let first = Descriptor { binding: 0, element: 0 };
        add(first, vk::DescriptorType::UNIFORM_BUFFER, reflection.stages, Source::LooseUniforms);
    }
    for (index, block) in reflection.uniform_blocks.iter().enumerate() {
        if spirv.push_constants != Some(PushConstantBlock::Uniform(index)) {
            add(block.descriptor, vk::DescriptorType::UNIFORM_BUFFER, block.stages, Source::UniformBlock(index));
        }
    }
    for (index, block) in reflection.storage_blocks.iter().enumerate() {
        add(block.descriptor, vk::DescriptorType::STORAGE_BUFFER, block.stages, Source::StorageBlock(index));
    }
    for (index, buffer) in reflection.counter_buffers.iter().enumerate() {
        add(buffer.descriptor, vk::DescriptorType::STORAGE_BUFFER, buffer.stages, Source::CounterBuffer(index));
    }
    for (index, uniform) in reflection.uniforms.iter().enumerate() {
        let UniformStorage::Texture { descriptor: first, .. } = uniform.storage else { continue };
        for element in 0..uniform.array_len.unwrap_or(1) {
            let descriptor = Descriptor { element: first.element + element, ..first };
            let slot = descriptor.binding + descriptor.element;
            if is_buffer_image(uniform.ty) && spirv.buffer_images.contains(&slot) {
                add(descriptor, vk::DescriptorType::STORAGE_BUFFER, uniform.stages, Source::BufferImage(slot));
            } else {
                let declared = match uniform.ty {
                    DataType::Image(shape) if shape.multisampled && spirv.samples_multisampled_images => {
                        DataType::Sampler(shape)
                    }
                    own => own,
                };
                let ty = texture_descriptor(declared, spirv.folded_buffers.contains(&slot));
                add(descriptor, ty, uniform.stages, Source::Texture { uniform: index, element });
            }
        }
    }
    for &(draw_buffer, binding) in &spirv.input_attachments {
        let (descriptor, source) = (Descriptor { binding, element: 0 }, Source::DrawBuffer(draw_buffer));
        add(descriptor, vk::DescriptorType::INPUT_ATTACHMENT, Stages::of(&[Stage::Fragment]), source);
    }
    for own in &spirv.own_descriptors {
        let (ty, source) = match own.resource {
            OwnResource::DestinationCopy(draw_buffer) => {
                (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, Source::DestinationCopy(draw_buffer))
            }
            OwnResource::Turns | OwnResource::Records => (vk::DescriptorType::STORAGE_BUFFER, Source::EmulationBlock),
            OwnResource::SharedMemory => (vk::DescriptorType::STORAGE_BUFFER, Source::SharedMemory),
            OwnResource::ReplayedRecords => (vk::DescriptorType::STORAGE_BUFFER, Source::ReplayedRecords),
            OwnResource::CaptureBuffer(buffer) => (vk::DescriptorType::STORAGE_BUFFER, Source::CaptureBuffer(buffer)),
        };
        add(Descriptor { binding: own.binding, element: 0 }, ty, own.stages, source);
    }
    slots.sort_by_key(|slot| (slot.binding, slot.element));
    slots
}

fn is_buffer_image(ty: DataType) -> bool {
    matches!(ty, DataType::Image(shape) if shape.dimension == Dimension::Buffer)
}

fn texture_descriptor(ty: DataType, is_folded: bool) -> vk::DescriptorType {
    let is_buffer = |shape: TextureShape| shape.dimension == Dimension::Buffer && !is_folded;
    match ty {
        DataType::Image(shape) if is_buffer(shape) => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
        DataType::Image(_) => vk::DescriptorType::STORAGE_IMAGE,
        DataType::Sampler(shape) if is_buffer(shape) => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
        _ => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
    }
}

/// The elements of one binding all have one type.
pub(super) fn with_dynamic_offsets(mut slots: Vec<Slot>, mut room: u32) -> Vec<Slot> {
    for elements in slots.chunk_by_mut(|left, right| left.binding == right.binding) {
        let count = elements[elements.len() - 1].element + 1;
        let is_whole = elements.len() == count as usize;
        if elements[0].ty == vk::DescriptorType::UNIFORM_BUFFER && is_whole && count <= room {
            room -= count;
            elements.iter_mut().for_each(|slot| slot.ty = vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC);
        }
    }
    slots
}

pub(super) fn layout_bindings(slots: &[Slot]) -> Vec<vk::DescriptorSetLayoutBinding<'static>> {
    let binding = |elements: &[Slot]| {
        let last = elements[elements.len() - 1];
        vk::DescriptorSetLayoutBinding::default()
            .binding(last.binding)
            .descriptor_type(last.ty)
            .descriptor_count(last.element + 1)
            .stage_flags(elements.iter().fold(last.stages, |stages, slot| stages | slot.stages))
    };
    slots.chunk_by(|left, right| left.binding == right.binding).map(binding).collect()
}
