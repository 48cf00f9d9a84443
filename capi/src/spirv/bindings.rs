//! What a driver has to bind and to set for a translation to SPIR-V.

use glslate::emulation;
use glslate::vulkan::{self, Source};

use crate::shader::StageMask;

/// What a descriptor holds, and what its `index` is.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum DescriptorSource {
    LooseUniforms,
    /// By its index in `uniform_blocks`.
    UniformBlock,
    /// By its index in `storage_blocks`.
    StorageBlock,
    /// By its index in `counter_buffers`.
    CounterBuffer,
    /// A sampler or an image, by its index in `uniforms`.
    Texture,
    /// The input attachment of a draw buffer that the shader blends with, by the number of both.
    DrawBuffer,
    /// A copy of such a draw buffer, by its number.
    DestinationCopy,
    /// The buffer in which primitives take turns, or that of a store pass's records.
    EmulationBlock,
    /// The buffer of a buffer image, by its slot.
    BufferImage,
    /// A buffer of transform feedback, by its binding point.
    CaptureBuffer,
    /// The buffer that holds shared variables.
    SharedMemory,
    /// The records of a draw that replays.
    ReplayedRecords,
}

/// One descriptor of set 0 that must be written before a draw.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DescriptorSlot {
    binding: u32,
    element: u32,
    /// A VkDescriptorType.
    descriptor_type: u32,
    stages: StageMask,
    /// The stages that may write to it.
    writers: StageMask,
    /// Whether any module declares it. If none does, any valid resource will do.
    is_declared: bool,
    source: DescriptorSource,
    index: u32,
    /// For a texture, the element of its uniform.
    uniform_element: u32,
}

impl DescriptorSlot {
    pub fn new(slot: &vulkan::Slot) -> Self {
        let (source, index) = match slot.source {
            Source::LooseUniforms => (DescriptorSource::LooseUniforms, 0),
            Source::UniformBlock(index) => (DescriptorSource::UniformBlock, index as u32),
            Source::StorageBlock(index) => (DescriptorSource::StorageBlock, index as u32),
            Source::CounterBuffer(index) => (DescriptorSource::CounterBuffer, index as u32),
            Source::Texture { uniform, .. } => (DescriptorSource::Texture, uniform as u32),
            Source::DrawBuffer(number) => (DescriptorSource::DrawBuffer, number),
            Source::DestinationCopy(number) => (DescriptorSource::DestinationCopy, number),
            Source::EmulationBlock => (DescriptorSource::EmulationBlock, 0),
            Source::BufferImage(slot) => (DescriptorSource::BufferImage, slot),
            Source::CaptureBuffer(binding) => (DescriptorSource::CaptureBuffer, binding),
            Source::SharedMemory => (DescriptorSource::SharedMemory, 0),
            Source::ReplayedRecords => (DescriptorSource::ReplayedRecords, 0),
            other => unreachable!("the C API lacks {other:?}"),
        };
        Self {
            binding: slot.binding,
            element: slot.element,
            descriptor_type: slot.ty.as_raw().cast_unsigned(),
            stages: slot.stages.as_raw(),
            writers: slot.writers.as_raw(),
            is_declared: slot.is_declared,
            source,
            index,
            uniform_element: if let Source::Texture { element, .. } = slot.source { element } else { 0 },
        }
    }
}

/// A uniform of glslate's own. docs/emulation.md gives the type and the value of each.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum OwnUniform {
    DrawId,
    PointSize,
    ClipPlanes,
    LineWidth,
    AlphaReference,
    Viewport,
    Viewports,
    BlendColor,
    DepthClamp,
    Numbering,
    Planes,
    CaptureRange,
    CaptureStarts,
    LineStipple,
    PolygonStipple,
    DepthOffset,
    /// This and the rest are about one sampler or image.
    LevelRange,
    TextureLevels,
    NearestLevel,
    FirstWord,
    BorderColor,
}

/// Where the code reads a uniform of glslate's own.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct OwnUniformPlace {
    which: OwnUniform,
    /// Of the sampler or image that it is about, or 0.
    slot: u32,
    /// Bytes from the start of the block of loose uniforms.
    offset: u32,
}

impl OwnUniformPlace {
    pub fn new(&(uniform, offset): &(emulation::OwnUniform, u32)) -> Self {
        use emulation::OwnUniform as Own;

        let (which, slot) = match uniform {
            Own::DrawId => (OwnUniform::DrawId, 0),
            Own::PointSize => (OwnUniform::PointSize, 0),
            Own::ClipPlanes => (OwnUniform::ClipPlanes, 0),
            Own::LineWidth => (OwnUniform::LineWidth, 0),
            Own::AlphaReference => (OwnUniform::AlphaReference, 0),
            Own::Viewport => (OwnUniform::Viewport, 0),
            Own::Viewports => (OwnUniform::Viewports, 0),
            Own::BlendColor => (OwnUniform::BlendColor, 0),
            Own::DepthClamp => (OwnUniform::DepthClamp, 0),
            Own::Numbering => (OwnUniform::Numbering, 0),
            Own::Planes => (OwnUniform::Planes, 0),
            Own::CaptureRange => (OwnUniform::CaptureRange, 0),
            Own::CaptureStarts => (OwnUniform::CaptureStarts, 0),
            Own::LineStipple => (OwnUniform::LineStipple, 0),
            Own::PolygonStipple => (OwnUniform::PolygonStipple, 0),
            Own::DepthOffset => (OwnUniform::DepthOffset, 0),
            Own::LevelRange(slot) => (OwnUniform::LevelRange, slot),
            Own::TextureLevels(slot) => (OwnUniform::TextureLevels, slot),
            Own::NearestLevel(slot) => (OwnUniform::NearestLevel, slot),
            Own::FirstWord(slot) => (OwnUniform::FirstWord, slot),
            Own::BorderColor(slot) => (OwnUniform::BorderColor, slot),
        };
        Self { which, slot, offset }
    }
}
