//! Programs: one translation of linked shaders, for one state.

use glslate::emulation::{Emulation, MovedStores, Shortfall};
use glslate::reflect::{
    Capture, DataType, Descriptor, ImageFormat, Reflection, ScalarKind, TextureShape, UniformStorage,
};
use glslate::{Essl, GlState, Program, Spirv, Stage, Stages, TranslateOptions};

use super::{Abilities, ProgramId, caps};
use crate::error::Logged;

/// What every device can record in one separate buffer.
const MOST_SEPARATE_BYTES: u32 = 16;

pub trait Programs {
    /// Has the driver begin to compile. Any context of the adapter may go on with it.
    fn start_program(&mut self, code: Code) -> ProgramId;

    /// Whether [`Self::finish_program`] need not wait, as far as the driver tells.
    fn program_is_ready(&mut self, program: ProgramId) -> bool;

    /// A program that the driver refuses can only be destroyed.
    fn finish_program(&mut self, program: ProgramId) -> Logged<ProgramInfo>;

    /// Sets a uniform from its first element on. Each starts as zeros, and keeps its value in every context.
    fn write_uniform(&mut self, program: ProgramId, slot: UniformSlot, ty: DataType, words: &[u32]);
}

pub struct Code {
    pub program: Program,
    pub options: TranslateOptions,
    pub translation: Translation,
}

pub enum Translation {
    Essl(Essl),
    /// With the state that it is for.
    Spirv(Spirv, Box<GlState>),
}

/// Where a program has a loose uniform.
#[derive(Clone, Copy)]
pub struct UniformSlot(pub(super) i32);

pub struct ProgramInfo {
    /// For each uniform of the program's reflection, if it is loose and the driver kept it.
    pub uniforms: Vec<Option<UniformSlot>>,
    pub added: Vec<(AddedUniform, UniformSlot)>,
    /// Those of the [`texture_slots`] that the driver kept, by index.
    pub live_samplers: Vec<usize>,
    /// The draw buffers whose copies it blends with.
    pub destinations: Vec<u32>,
    pub has_flat_varyings: bool,
    pub needs_fine_derivatives: bool,
    pub shortfall: Option<Shortfall>,
    /// What a work group takes of the buffer for shared variables; 0 if it has none.
    pub shared_slice_bytes: u32,
    pub moved_stores: Option<MovedStores>,
    /// Those of the [`early_storage`] that it reads through samplers.
    pub sampled_storage: Vec<(SampledStorage, u32)>,
}

/// Storage that a stage before the rasterizer uses.
#[derive(Clone, Copy)]
pub enum SampledStorage {
    /// By its index among the [`bound_storage_blocks`].
    Block(usize),
    /// By its index among the [`texture_slots`].
    Image(usize),
    /// The records that a draw replays, which are always folded.
    Records,
}

/// A uniform that translation has added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AddedUniform {
    BaseVertex,
    BaseInstance,
    DrawId,
    PointSize,
    ClipPlanes,
    LineWidth,
    AlphaReference,
    LineStipple,
    PolygonStipple,
    DepthOffset,
    Viewport,
    Viewports,
    BlendColor,
    DepthClamp,
    /// These two order the rounds of a draw that takes turns.
    Numbering,
    Planes,
    /// For the sampler with this index among the [`texture_slots`].
    OfSampler(usize, SamplerFact),
    /// Likewise, for an image that is a storage buffer.
    ImageFirstWord(usize),
    ImageTexels(usize),
    /// The size of a [`SampledStorage::Block`].
    BlockWords(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SamplerFact {
    LodBias,
    Levels,
    LevelRange,
    NearestLevel,
    Border,
}

/// One sampler or image: an element, if the uniform is an array.
#[derive(Clone, Copy)]
pub struct TextureSlot {
    /// Its index in the reflection, and the element of that.
    pub uniform: usize,
    pub uniform_element: u32,
    pub shape: TextureShape,
    pub descriptor: Descriptor,
    /// An image's declared format.
    pub format: Option<ImageFormat>,
    /// It is on an image unit. No phone has multisampled images, so those are among the samplers.
    pub is_image: bool,
    /// If it is a float image, the program may exchange its texels atomically.
    pub may_exchange: bool,
}

impl TextureSlot {
    /// Its place within the descriptor's binding.
    pub fn element(&self) -> u32 {
        self.descriptor.element + self.uniform_element
    }

    /// What the translator knows it by.
    pub fn slot(&self) -> u32 {
        self.descriptor.binding + self.element()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum SlotKind {
    Sampler,
    Image,
}

/// A program's samplers or images, in the order in which a draw lists them.
pub fn texture_slots(reflection: &Reflection, kind: SlotKind) -> Vec<TextureSlot> {
    let mut slots = Vec::new();
    for (index, uniform) in reflection.uniforms.iter().enumerate() {
        let (DataType::Sampler(shape) | DataType::Image(shape)) = uniform.ty else { continue };
        let is_image = matches!(uniform.ty, DataType::Image(_));
        if (is_image && !shape.multisampled) != (kind == SlotKind::Image) {
            continue;
        }
        let UniformStorage::Texture { format, descriptor, .. } = uniform.storage else { continue };
        let may_exchange = reflection.uses.float_image_exchange;
        let slot = |uniform_element| TextureSlot {
            uniform: index,
            uniform_element,
            shape,
            descriptor,
            format,
            is_image,
            may_exchange,
        };
        slots.extend((0..uniform.array_len.unwrap_or(1)).map(slot));
    }
    slots.sort_by_key(|slot| (slot.descriptor.binding, slot.element()));
    slots
}

/// The storage blocks that a draw lists, in its order, by their indices in the reflection.
pub fn bound_storage_blocks(reflection: &Reflection) -> Vec<usize> {
    let blocks = &reflection.storage_blocks;
    // A block that no stage uses takes none of the device's few binding points.
    let is_used = |&index: &usize| {
        let mut elements = blocks.iter().filter(|other| other.descriptor.binding == blocks[index].descriptor.binding);
        elements.any(|element| element.stages != Stages::default())
    };
    let mut used: Vec<_> = (0..blocks.len()).filter(is_used).collect();
    used.sort_by_key(|&index| (blocks[index].descriptor.binding, blocks[index].descriptor.element));
    used
}

/// Whether each captured value is alone in a buffer of its own, as `GL_SEPARATE_ATTRIBS` has them.
pub fn captures_separately(reflection: &Reflection) -> bool {
    let is_alone = |(capture, index): (&Capture, u32)| {
        let fills_buffer = reflection.capture_strides.get(index as usize) == Some(&capture.bytes());
        capture.buffer == index && capture.ty.is_some() && fills_buffer && capture.bytes() <= MOST_SEPARATE_BYTES
    };
    reflection.captures.len() > 1 && reflection.captures.iter().zip(0..).all(is_alone)
}

/// Whether the device records to the application's buffers. Otherwise it records to one, with no gaps.
pub fn captures_in_place(reflection: &Reflection) -> bool {
    let values = reflection.captures.iter().filter(|capture| capture.ty.is_some() && capture.buffer == 0);
    let is_packed = values.clone().count() == reflection.captures.len()
        && reflection.capture_strides.first() == Some(&values.map(Capture::bytes).sum());
    caps().has(Abilities::ANY_CAPTURE_LAYOUT) || is_packed || captures_separately(reflection)
}

/// Whether a variant's storage buffers go on after the program's own.
pub fn has_own_storage(emulation: &Emulation) -> bool {
    emulation.takes_turns
        || emulation.counting.is_some()
        || emulation.early_storage.pass.is_some()
        || !emulation.buffer_images.is_empty()
}

/// Whether a stage that has no storage uses some. All the stages before the rasterizer then do without.
pub fn lacks_storage(reflection: &Reflection) -> bool {
    !caps().without_storage.is_empty() && caps().device.lacks_early_storage(reflection)
}

/// The storage that those stages then use, each with what the translator knows it by.
pub fn early_storage(reflection: &Reflection) -> Vec<(SampledStorage, u32)> {
    if !lacks_storage(reflection) {
        return Vec::new();
    }
    let is_early = |stages: Stages| stages.iter().any(|stage| stage < Stage::Fragment);
    let blocks = bound_storage_blocks(reflection).into_iter().map(|index| &reflection.storage_blocks[index]);
    let blocks = blocks.enumerate().filter(|(_, block)| is_early(block.stages));
    let images = texture_slots(reflection, SlotKind::Image).into_iter().enumerate();
    let images = images.filter(|(_, image)| is_early(reflection.uniforms[image.uniform].stages));
    blocks
        .map(|(index, block)| (SampledStorage::Block(index), block.descriptor.binding + block.descriptor.element))
        .chain(images.map(|(index, image)| (SampledStorage::Image(index), image.slot())))
        .collect()
}

/// The type of a uniform's components. The unit of a sampler or an image is an `int`.
pub fn scalar_kind(ty: DataType) -> ScalarKind {
    match ty {
        DataType::Scalar(scalar) | DataType::Vector(scalar, _) | DataType::Matrix { scalar, .. } => scalar,
        _ => ScalarKind::Int,
    }
}
