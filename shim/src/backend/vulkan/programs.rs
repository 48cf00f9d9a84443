//! Programs: their translation to SPIR-V, their Vulkan objects, and what each descriptor is to hold.

use std::sync::Arc;

use ash::vk;
use borsh::BorshSerialize;
use glslate::emulation::{Number, OwnResource};
use glslate::reflect::{ImageFormat, Reflection, ScalarKind, TextureShape};
use glslate::vulkan::{LinkLimits, ProgramObjects, Slot, Source};
use glslate::{GlState, Spirv, Stage, TranslateOptions};
use rustc_hash::FxHashMap;

use super::device::{device, has, limits};
use super::faults::check;
use super::features::Features;
use super::foresight::{Build, Foresight};
use super::modules::Modules;
use super::objects::Object;
use super::pipeline_key::PipelineKey;
use super::uniforms::Uniforms;
use super::{Gpu, Vulkan};
use crate::backend::{
    ATTRIBUTES, Code, ProgramId, ProgramInfo, Programs, SlotKind, TextureSlot, Translation, UniformSlot,
    bound_storage_blocks, scalar_kind, texture_slots,
};
use crate::error::{Logged, logging_panics};
use crate::gl;

/// What fills a descriptor. Each index is into the like list of [`Bindings`](crate::backend::Bindings).
#[derive(Clone, Copy)]
pub enum Content {
    LooseUniforms,
    /// With the bytes that the shader reads.
    UniformBuffer(usize, u32),
    /// None if no stage uses the block.
    StorageBuffer(Option<usize>),
    /// With the bytes that the counters reach to.
    Counters(usize, u32),
    Capture(usize),
    /// With what the code declares, which emulation may have changed.
    Texture(usize, TextureShape),
    Image(usize, TextureShape, Option<ImageFormat>),
}

impl Content {
    /// The same kind of thing from past the end of its list, for which a stand-in is bound.
    fn unbound(self) -> Self {
        match self {
            Self::StorageBuffer(_) => Self::StorageBuffer(None),
            Self::Counters(_, bytes) => Self::Counters(usize::MAX, bytes),
            Self::Texture(_, shape) => Self::Texture(usize::MAX, shape),
            Self::Image(_, shape, format) => Self::Image(usize::MAX, shape, format),
            Self::LooseUniforms | Self::UniformBuffer(..) | Self::Capture(_) => self,
        }
    }
}

pub struct Program {
    /// None for one that the driver has refused.
    pub pipelines: FxHashMap<PipelineKey, Option<Object<vk::Pipeline>>>,
    pub foresight: Foresight,
    pub objects: Arc<ProgramObjects>,
    /// What the objects say, at hand for each draw.
    pub depends_on_draw: bool,
    pub modules: Arc<Modules>,
    pub contents: Vec<(Slot, Content)>,
    pub uniforms: Uniforms,
    pub facts: Facts,
    info: Option<ProgramInfo>,
}

/// What a draw has to know of its program.
#[derive(Clone, Copy, BorshSerialize)]
pub struct Facts {
    /// By location.
    pub inputs: [Option<ScalarKind>; ATTRIBUTES],
    /// A bit for each draw buffer that it writes.
    pub outputs: u8,
    pub has_flat_varyings: bool,
    /// Its own, or one that emulation has added.
    pub has_geometry_stage: bool,
    /// Its own stages decide how many primitives come out.
    pub reshapes: bool,
    /// Its lines reach the rasterizer as triangles.
    pub widens_lines: bool,
    pub has_stores: bool,
}

pub fn options_for(state: GlState) -> TranslateOptions {
    let options = TranslateOptions::default().device(device().for_translator.clone());
    options.gl_state(state).flatten_captured_blocks(true).parallel_stages(true)
}

/// An image that is declared with no format, and has nothing bound yet, still needs one.
fn assume_image_formats(reflection: &Reflection, state: &mut GlState) {
    for image in texture_slots(reflection, SlotKind::Image).iter().filter(|image| image.format.is_none()) {
        let format = match image.shape.texel {
            ScalarKind::Int => gl::R32I,
            ScalarKind::Uint => gl::R32UI,
            _ => gl::RGBA8,
        };
        if state.image_formats.iter().all(|row| row.0 != image.descriptor.binding) {
            state
                .image_formats
                .extend(ImageFormat::from_gl_enum(format).map(|format| (image.descriptor.binding, format)));
        }
    }
}

pub fn translate(program: &glslate::Program, mut state: GlState) -> Logged<Code> {
    let emulation = &mut state.emulation;
    (emulation.one_d_as_2d, emulation.reads_copies, emulation.offsets_draw_id) = (true, true, true);
    (emulation.moves_shared_memory, emulation.samples_multisampled_images) = (true, true);
    emulation.provokes_first = !has(Features::LAST_VERTEX);
    emulation.stores_captures = !has(Features::CAPTURE) && has(Features::VERTEX_STORES);
    emulation.early_storage.moves_stores |= !has(Features::VERTEX_STORES);
    if has(Features::WRITE_WITHOUT_FORMAT) {
        // An array has one format in a shader, and each of its elements may be bound with another.
        let images = texture_slots(program.reflection(), SlotKind::Image);
        let is_array = |binding| images.iter().any(|own| own.descriptor.binding == binding && own.element() > 0);
        state.image_formats.retain(|row| !is_array(row.0));
    } else {
        assume_image_formats(program.reflection(), &mut state);
    }
    let options = options_for(state.clone());
    let spirv = logging_panics(|| program.to_spirv(&options).map_err(|error| format!("error: {error}\n")))?;
    LinkLimits(limits()).check(program.reflection(), &spirv).map_err(|error| format!("error: {error}\n"))?;
    Ok(Code { program: program.clone(), options, translation: Translation::Spirv(spirv, Box::new(state)) })
}

pub fn make_objects(reflection: &Reflection, spirv: &Spirv) -> Logged<ProgramObjects> {
    let most = limits().max_descriptor_set_uniform_buffers_dynamic;
    // SAFETY: the device lasts, and has what the code was translated for. A program is retired before it is dropped.
    let objects = unsafe { ProgramObjects::sharing(&device().shader_modules, reflection, spirv, most) };
    check(objects, "linking a program")
        .map_err(|_| "error: the Vulkan device has no memory for the program\n".to_owned())
}

fn sampled_shape(slot: &TextureSlot, state: &GlState) -> TextureShape {
    let emulation =
        state.emulation.samplers.iter().find(|row| row.0 == slot.slot()).map(|row| row.1).unwrap_or_default();
    let mut shape = slot.shape;
    if let Some(integers) = emulation.integers {
        shape.texel = if integers.number == Number::Snorm { ScalarKind::Int } else { ScalarKind::Uint };
    }
    if emulation.is_folded {
        shape.dimension = glslate::reflect::Dimension::D2;
    }
    shape
}

fn image_format(slot: &TextureSlot, state: &GlState) -> Option<ImageFormat> {
    let held_as = state.emulation.images.iter().find(|row| row.0 == slot.slot()).map(|row| row.1.held_as);
    let given = || state.image_formats.iter().find(|row| row.0 == slot.descriptor.binding).map(|row| row.1);
    held_as.or(slot.format).or_else(given)
}

/// The draw buffers whose copies it blends with.
fn destinations(spirv: &Spirv) -> Vec<u32> {
    let copies = spirv.own_descriptors.iter().filter_map(|own| match own.resource {
        OwnResource::DestinationCopy(draw_buffer) => Some(draw_buffer),
        _ => None,
    });
    copies.collect()
}

fn contents(reflection: &Reflection, spirv: &Spirv, state: &GlState, slots: &[Slot]) -> Vec<(Slot, Content)> {
    let [samplers, images] = [SlotKind::Sampler, SlotKind::Image].map(|kind| texture_slots(reflection, kind));
    let (storage, destinations) = (bound_storage_blocks(reflection), destinations(spirv));
    let content = |source| match source {
        Source::LooseUniforms => Content::LooseUniforms,
        Source::UniformBlock(index) => Content::UniformBuffer(index, reflection.uniform_blocks[index].bytes),
        Source::StorageBlock(index) => Content::StorageBuffer(storage.iter().position(|&bound| bound == index)),
        Source::CounterBuffer(index) => {
            let buffer = &reflection.counter_buffers[index];
            Content::Counters(buffer.binding as usize, buffer.bytes)
        }
        Source::EmulationBlock | Source::SharedMemory => Content::StorageBuffer(Some(storage.len())),
        Source::BufferImage(slot) => {
            let position = spirv.buffer_images.iter().position(|&listed| listed == slot);
            Content::StorageBuffer(position.map(|position| storage.len() + 1 + position))
        }
        Source::ReplayedRecords => Content::StorageBuffer(Some(storage.len() + 1 + spirv.buffer_images.len())),
        Source::CaptureBuffer(index) => Content::Capture(index as usize),
        Source::Texture { uniform, element } => {
            let is_it = |slot: &TextureSlot| (slot.uniform, slot.uniform_element) == (uniform, element);
            match (samplers.iter().position(is_it), images.iter().position(is_it)) {
                (Some(index), _) => Content::Texture(index, sampled_shape(&samplers[index], state)),
                (_, Some(index)) => Content::Image(index, images[index].shape, image_format(&images[index], state)),
                _ => unreachable!("a texture is a sampler or an image"),
            }
        }
        Source::DestinationCopy(draw_buffer) => {
            let position = destinations.iter().position(|&listed| listed == draw_buffer).unwrap_or(0);
            Content::Texture(samplers.len() + position, destination_shape(draw_buffer, state))
        }
        _ => unreachable!("the translation has no input attachments"),
    };
    let is_compute = reflection.stages.contains(Stage::Compute);
    let any_stage = if is_compute { vk::ShaderStageFlags::COMPUTE } else { vk::ShaderStageFlags::FRAGMENT };
    // A stage that uses one element of an array may index them all.
    let widened = |elements: &[Slot]| {
        let (stages, writers) = elements.iter().fold(
            Default::default(),
            |(stages, writers): (vk::ShaderStageFlags, vk::ShaderStageFlags), slot| {
                (stages | slot.stages, writers | slot.writers)
            },
        );
        let widen = move |mut slot: Slot| {
            // One that no stage uses still gets a descriptor, and its access needs a stage.
            (slot.stages, slot.writers) = (if stages.is_empty() { any_stage } else { stages }, writers);
            // What only the draw or only its stores use must not tie the two together, which would end the pass.
            let is_idle = spirv.facts.moved_stores.is_some() && !slot.is_declared;
            (slot, if is_idle { content(slot.source).unbound() } else { content(slot.source) })
        };
        elements.iter().copied().map(widen).collect::<Vec<_>>()
    };
    slots.chunk_by(|left, right| left.binding == right.binding).flat_map(widened).collect()
}

fn destination_shape(draw_buffer: u32, state: &GlState) -> TextureShape {
    let color = state.emulation.colors.iter().find(|row| row.0 == draw_buffer);
    let texel = color.map_or(ScalarKind::Float, |row| row.1.texels.held_kind());
    TextureShape::two_dimensional(texel, state.emulation.multisampled)
}

impl Facts {
    fn of(reflection: &Reflection, spirv: &Spirv, state: &GlState, slots: &[Slot]) -> Self {
        let locations = |variable: &glslate::reflect::Variable| {
            let count = variable.ty.columns() * variable.array_len.unwrap_or(1);
            variable.location.map_or(0..0, |first| first as usize..(first + count) as usize)
        };
        let mut inputs = [None; ATTRIBUTES];
        for input in &reflection.inputs {
            let within = locations(input).filter(|&location| location < ATTRIBUTES);
            let kind = scalar_kind(input.ty.in_words().map_or(input.ty, |(vector, _)| vector));
            within.for_each(|location| inputs[location] = Some(kind));
        }
        for (_, second) in reflection.second_locations() {
            inputs[second as usize] = Some(ScalarKind::Uint);
        }
        let broadcast = 0..if reflection.uses.frag_color { state.broadcast_color as usize } else { 0 };
        let written = reflection.outputs.iter().flat_map(locations).chain(broadcast).filter(|&location| location < 8);
        let has_geometry_stage = spirv.stages.iter().any(|(stage, _)| *stage == Stage::Geometry);
        Self {
            inputs,
            outputs: written.fold(0, |bits, location| bits | 1 << location),
            has_flat_varyings: spirv.facts.has_flat_varyings,
            has_geometry_stage,
            reshapes: reflection.geometry.is_some() || reflection.tessellation.is_some(),
            widens_lines: state.emulation.widens_lines && has_geometry_stage && reflection.geometry.is_none(),
            has_stores: slots.iter().any(|slot| !slot.writers.is_empty()),
        }
    }
}

impl Program {
    pub fn new(Code { program, translation, .. }: Code) -> Logged<Self> {
        let Translation::Spirv(spirv, state) = translation else { unreachable!("a process has one back end") };
        let reflection = program.reflection();
        let objects = Arc::new(make_objects(reflection, &spirv)?);
        let (uniforms, own, added) = Uniforms::new(reflection, &spirv);
        let samplers = texture_slots(reflection, SlotKind::Sampler).into_iter().enumerate();
        let live = samplers.filter(|(_, slot)| reflection.uniforms[slot.uniform].stages != Default::default());
        let info = ProgramInfo {
            uniforms: own,
            added,
            live_samplers: live.map(|(index, _)| index).collect(),
            destinations: destinations(&spirv),
            has_flat_varyings: spirv.facts.has_flat_varyings,
            needs_fine_derivatives: false,
            shortfall: spirv.shortfall,
            moved_stores: spirv.facts.moved_stores,
            sampled_storage: Vec::new(),
            shared_slice_bytes: spirv.facts.shared_slice_bytes,
        };
        let facts = Facts::of(reflection, &spirv, &state, objects.slots());
        Ok(Self {
            pipelines: FxHashMap::default(),
            foresight: Foresight::new(reflection, &spirv, &state, &facts),
            contents: contents(reflection, &spirv, &state, objects.slots()),
            facts,
            depends_on_draw: objects.depends_on_draw(),
            modules: Arc::new(Modules::new(program, *state, objects.clone())),
            objects,
            uniforms,
            info: Some(info),
        })
    }

    /// Where one of the reflection's uniforms is. Only until the program is finished.
    pub fn slot_named(&self, name: &str) -> Option<(UniformSlot, glslate::reflect::DataType)> {
        let uniforms = &self.modules.source.reflection().uniforms;
        let index = uniforms.iter().position(|uniform| uniform.name == name)?;
        Some((self.info.as_ref()?.uniforms[index]?, uniforms[index].ty))
    }
}

impl Gpu {
    pub(super) fn program(&mut self, id: ProgramId) -> &mut Program {
        self.programs[id].as_mut().expect("only a program that has linked is used")
    }

    pub(super) fn destroy_program(&mut self, id: ProgramId) {
        // One that has never drawn can go at once.
        if let Some(Ok(mut program)) = self.programs.remove(id)
            && !program.pipelines.is_empty()
        {
            program.foresight.cancel();
            self.stream.retire(program);
            self.stream.poll();
        }
    }
}

impl Vulkan {
    /// Copies, so that other contexts can draw during the wait.
    fn awaited_builds(&mut self, id: ProgramId) -> Vec<Build> {
        self.with(|gpu| gpu.programs[id].iter().flat_map(|program| program.foresight.awaited()).cloned().collect())
    }
}

impl Programs for Vulkan {
    /// The driver compiles nothing until it is given a pipeline's state.
    fn start_program(&mut self, code: Code) -> ProgramId {
        let mut program = Program::new(code).map(Box::new);
        if let Ok(program) = &mut program {
            program.foresight.start(&program.modules);
        }
        self.with(|gpu| {
            if let Ok(program) = &mut program {
                gpu.build_followers(&mut program.foresight);
            }
            gpu.programs.add(gpu.context.group, program)
        })
    }

    fn program_is_ready(&mut self, id: ProgramId) -> bool {
        self.awaited_builds(id).iter().all(Build::is_done)
    }

    fn finish_program(&mut self, id: ProgramId) -> Logged<ProgramInfo> {
        self.awaited_builds(id).iter().for_each(Build::wait_for_pool);
        self.with(|gpu| match &mut gpu.programs[id] {
            Ok(program) => {
                program.foresight.forget_followers();
                Ok(program.info.take().expect("a program is finished once"))
            }
            Err(log) => Err(log.clone()),
        })
    }

    fn write_uniform(&mut self, id: ProgramId, slot: UniformSlot, ty: glslate::reflect::DataType, words: &[u32]) {
        self.with(|gpu| gpu.program(id).uniforms.write(slot, ty, words));
    }
}
