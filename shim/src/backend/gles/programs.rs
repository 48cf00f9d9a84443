//! Programs: their translation to ESSL, and where the host keeps their uniforms.

use std::ffi::CString;
use std::sync::Arc;

use glslate::reflect::{CounterBuffer, DataType, Descriptor, Reflection, ScalarKind, UniformStorage};
use glslate::{Essl, GlState, Program, TranslateOptions};

use super::features::{Features, has};
use super::limits::SAMPLED_STORAGE;
use super::link::HostLink;
use super::names::{HostName, handle};
use super::stack::Stack;
use super::{Gles, host};
use crate::backend::{
    AddedUniform, Code, Dirty, MAX_COLORS, ProgramId, ProgramInfo, Programs, SampledStorage, SamplerFact, SlotKind,
    TextureSlot, Translation, UniformSlot, bound_storage_blocks, caps, early_storage, has_own_storage, lacks_storage,
    scalar_kind, texture_slots,
};
use crate::error::{Logged, logging_panics};
use crate::gl::{self, types::*};

const ADDED_UNIFORMS: &[(AddedUniform, &str)] = &[
    (AddedUniform::BaseVertex, "glslate_BaseVertex"),
    (AddedUniform::BaseInstance, "glslate_BaseInstance"),
    (AddedUniform::DrawId, "glslate_DrawID"),
    (AddedUniform::PointSize, "glslate_PointSize"),
    (AddedUniform::ClipPlanes, "glslate_UserClipPlanes"),
    (AddedUniform::LineWidth, "glslate_LineWidth"),
    (AddedUniform::AlphaReference, "glslate_AlphaReference"),
    (AddedUniform::LineStipple, "glslate_LineStipple"),
    (AddedUniform::PolygonStipple, "glslate_PolygonStipple"),
    (AddedUniform::DepthOffset, "glslate_DepthOffset"),
    (AddedUniform::Viewport, "glslate_Viewport"),
    (AddedUniform::Viewports, "glslate_Viewports"),
    (AddedUniform::BlendColor, "glslate_BlendColor"),
    (AddedUniform::DepthClamp, "glslate_DepthClamp"),
    (AddedUniform::Numbering, "glslate_Numbering"),
    (AddedUniform::Planes, "glslate_Planes"),
];

/// An array with an element for each slot: what an element is, for which kind of slot, and its name.
type SlotArray = (fn(usize) -> AddedUniform, SlotKind, &'static str);

const SLOT_ARRAYS: [SlotArray; 6] = [
    (|index| AddedUniform::OfSampler(index, SamplerFact::LodBias), SlotKind::Sampler, "glslate_LodBias"),
    (|index| AddedUniform::OfSampler(index, SamplerFact::Levels), SlotKind::Sampler, "glslate_TextureLevels"),
    (|index| AddedUniform::OfSampler(index, SamplerFact::LevelRange), SlotKind::Sampler, "glslate_LevelRange"),
    (|index| AddedUniform::OfSampler(index, SamplerFact::NearestLevel), SlotKind::Sampler, "glslate_NearestLevel"),
    (AddedUniform::ImageFirstWord, SlotKind::Image, "glslate_FirstWord"),
    (AddedUniform::ImageTexels, SlotKind::Image, "glslate_TextureLevels"),
];

pub struct HostProgram {
    pub id: ProgramId,
    pub stack: Stack,
    /// For each of the host's texture units, an index into a draw's textures.
    pub units: Vec<usize>,
    /// How many units follow those, for a draw's storage textures.
    pub storage_units: usize,
    /// For each of the host's binding points, an index into a draw's uniform buffers.
    pub uniform_blocks: Vec<usize>,
    /// The counter buffers that take the first binding points for storage: each one's own binding point, and the uniform
    /// for its first word.
    pub stored_counters: Vec<(usize, Option<UniformSlot>)>,
}

/// ES can only read and step a counter. A program that does more has its counters in storage blocks.
fn stored_counters(reflection: &Reflection) -> &[CounterBuffer] {
    if reflection.uses.counter_operations { &reflection.counter_buffers } else { &[] }
}

/// ES fixes the bindings of images and storage blocks in the shader. So they count up from zero.
pub fn translate(program: &Program, mut state: GlState) -> Logged<Code> {
    let reflection = program.reflection();
    let images = texture_slots(reflection, SlotKind::Image);
    let storage = bound_storage_blocks(reflection);
    let counters = stored_counters(reflection).iter().map(|buffer| buffer.descriptor);
    let blocks = counters.chain(storage.iter().map(|&index| reflection.storage_blocks[index].descriptor));
    state.bindings = consecutive_bindings(images.iter().map(|image| (image.descriptor, image.element())));
    state.bindings.extend(consecutive_bindings(blocks.map(|descriptor| (descriptor, descriptor.element))));
    check_sampled_storage(reflection, &images)?;
    let early = &mut state.emulation.early_storage;
    early.is_sampled = lacks_storage(reflection);
    early.moves_stores |= early.is_sampled;
    state.emulation.moves_shared_memory = reflection.local_size.is_some();
    if has_own_storage(&state.emulation) || state.emulation.moves_shared_memory {
        state.emulation.storage_binding = (stored_counters(reflection).len() + storage.len()) as u32;
    }
    let options = TranslateOptions::default().device(caps().device.clone()).gl_state(state).parallel_stages(true);
    let essl = logging_panics(|| program.to_essl(&options).map_err(|error| format!("error: {error}\n")))?;
    Ok(Code { program: program.clone(), options, translation: Translation::Essl(essl) })
}

/// Holds the stages that sample their storage to the limits that are reported for them.
fn check_sampled_storage(reflection: &Reflection, images: &[TextureSlot]) -> Logged<()> {
    for &stage in &caps().without_storage {
        let blocks = reflection.storage_blocks.iter().filter(|block| block.stages.contains(stage));
        let images = images.iter().filter(|image| reflection.uniforms[image.uniform].stages.contains(stage));
        for (need, what) in [(blocks.count(), "storage blocks"), (images.count(), "images")] {
            if need > SAMPLED_STORAGE {
                return Err(format!(
                    "error: the {stage} shader needs {need} {what}, and the device has {SAMPLED_STORAGE}\n"
                ));
            }
        }
    }
    Ok(())
}

fn essl_of(code: &Code) -> &Essl {
    let Translation::Essl(essl) = &code.translation else { unreachable!("a process has one back end") };
    essl
}

/// For sorted elements of descriptors, each binding with the position of its first element.
fn consecutive_bindings(elements: impl Iterator<Item = (Descriptor, u32)>) -> Vec<(u32, u32)> {
    let firsts = elements.zip(0..).filter(|((_, element), _)| *element == 0);
    firsts.map(|((descriptor, _), position)| (descriptor.binding, position)).collect()
}

fn location(program: ProgramId, name: &str) -> Option<UniformSlot> {
    let name = CString::new(name).ok()?;
    // SAFETY: the name is a C string.
    let location = unsafe { host::GetUniformLocation(program.name(), name.as_ptr()) };
    (location >= 0).then_some(UniformSlot(location))
}

fn sampler_location(program: ProgramId, reflection: &Reflection, slot: &TextureSlot) -> Option<UniformSlot> {
    let uniform = &reflection.uniforms[slot.uniform];
    let name = uniform.essl_name.as_ref().unwrap_or(&uniform.name);
    // An array whose elements are emulated in different ways is declared element by element.
    let apart = location(program, &format!("glslate_Element{}", slot.slot()));
    // ESSL has one flat array for all rows of an array of arrays or of structs, and the name is that of a row's start.
    apart.or_else(|| match name.rsplit_once('[') {
        Some((array, _)) => location(program, &format!("{array}[{}]", slot.element())),
        None => location(program, name),
    })
}

fn added_uniforms(program: ProgramId, reflection: &Reflection) -> Vec<(AddedUniform, UniformSlot)> {
    let plain = ADDED_UNIFORMS.iter().filter_map(|&(uniform, name)| Some((uniform, location(program, name)?)));
    let mut found: Vec<_> = plain.collect();
    for (uniform, kind, name) in SLOT_ARRAYS.into_iter().filter(|row| location(program, row.2).is_some()) {
        for (index, slot) in texture_slots(reflection, kind).iter().enumerate() {
            found.extend(location(program, &format!("{name}[{}]", slot.slot())).map(|at| (uniform(index), at)));
        }
    }
    for (storage, slot) in early_storage(reflection) {
        if let SampledStorage::Block(index) = storage {
            let words = location(program, &format!("glslate_TextureLevels[{slot}]"));
            found.extend(words.map(|at| (AddedUniform::BlockWords(index), at)));
        }
    }
    found
}

/// Gives each uniform block that the host kept a binding point.
fn bind_uniform_blocks(program: ProgramId, reflection: &Reflection) -> Vec<usize> {
    let mut kept = Vec::new();
    for (index, block) in reflection.uniform_blocks.iter().enumerate() {
        let Ok(name) = CString::new(block.essl_name.as_deref().unwrap_or(&block.name)) else { continue };
        // SAFETY: the name is a C string.
        let host_index = unsafe { host::GetUniformBlockIndex(program.name(), name.as_ptr()) };
        if host_index != gl::INVALID_INDEX && kept.len() < caps().limits.uniform_buffers as usize {
            host::UniformBlockBinding(program.name(), host_index, kept.len() as GLuint);
            kept.push(index);
        }
    }
    kept
}

impl Gles {
    /// False if the program has been destroyed.
    #[inline]
    pub(super) fn use_program(&mut self, id: ProgramId) -> bool {
        self.program.as_ref().is_some_and(|program| program.id == id) || self.change_program(id)
    }

    fn change_program(&mut self, id: ProgramId) -> bool {
        let Some(program) = self.group.programs.lock().get(&id).cloned() else { return false };
        // The program cannot change while a capture runs.
        self.captures.pause();
        host::UseProgram(id.name());
        self.program = Some(program);
        self.disturbed |= Dirty::TEXTURES | Dirty::BUFFERS;
        true
    }

    pub(super) fn destroy_program(&mut self, id: ProgramId) {
        self.group.programs.lock().remove(&id);
        let unfinished = self.group.links.lock().remove(&id);
        unfinished.inspect(|(link, _)| link.detach_shaders());
        host::DeleteProgram(id.name());
    }
}

impl Programs for Gles {
    fn start_program(&mut self, code: Code) -> ProgramId {
        let essl = essl_of(&code);
        if !essl.captures.is_empty() {
            self.captures.unbind();
        }
        let link = HostLink::start(essl, code.program.reflection(), &self.group.shaders);
        let id = ProgramId(handle(link.program, 0));
        self.group.links.lock().insert(id, (link, code));
        id
    }

    fn program_is_ready(&mut self, id: ProgramId) -> bool {
        self.group.links.lock().get(&id).is_none_or(|(link, _)| link.is_done())
    }

    fn finish_program(&mut self, id: ProgramId) -> Logged<ProgramInfo> {
        let (link, code) = self.group.links.lock().remove(&id).expect("a program is finished once");
        // A compile may have failed for a lack of memory, which passes.
        link.finish().inspect_err(|_| self.group.shaders.delete_all())?;
        let (essl, reflection) = (essl_of(&code), code.program.reflection());

        let slots = texture_slots(reflection, SlotKind::Sampler);
        let kept = |(index, slot)| Some((index, sampler_location(id, reflection, slot)?));
        let samplers: Vec<_> = slots.iter().enumerate().filter_map(kept).collect();
        let copies = (0..MAX_COLORS as u32).filter(|_| !has(Features::FRAMEBUFFER_FETCH));
        let copies: Vec<_> =
            copies.filter_map(|index| Some((index, location(id, &format!("glslate_Destination{index}"))?))).collect();
        let mut units = samplers.clone();
        units.extend((slots.len()..).zip(copies.iter().map(|&(_, location)| location)));
        let kept = |(storage, slot)| Some(((storage, slot), location(id, &format!("glslate_Storage{slot}"))?));
        let records = essl.facts.moved_stores.and_then(|_| location(id, "glslate_Records"));
        let records = records.map(|at| ((SampledStorage::Records, 0), at));
        let (sampled_storage, of_storage): (Vec<_>, Vec<_>) =
            early_storage(reflection).into_iter().filter_map(kept).chain(records).unzip();
        let needed = units.len() + of_storage.len();
        if needed > caps().limits.texture_units as usize {
            return Err(format!("error: the program needs {needed} texture units, more than the device has\n"));
        }

        let with_start = |buffer: &CounterBuffer| {
            (buffer.binding as usize, location(id, &format!("glslate_FirstWord[{}]", buffer.descriptor.binding)))
        };
        let program = HostProgram {
            id,
            stack: Stack::for_code(essl.facts),
            units: units.iter().map(|&(index, _)| index).collect(),
            storage_units: of_storage.len(),
            uniform_blocks: bind_uniform_blocks(id, reflection),
            stored_counters: stored_counters(reflection).iter().map(with_start).collect(),
        };
        self.group.programs.lock().insert(id, Arc::new(program));
        for (unit, location) in (0..).zip(units.iter().map(|&(_, location)| location).chain(of_storage)) {
            self.write_uniform(id, location, DataType::Scalar(ScalarKind::Int), &[unit]);
        }

        let loose = reflection.uniforms.iter().map(|uniform| match uniform.storage {
            UniformStorage::Loose { .. } => location(id, uniform.essl_name.as_ref().unwrap_or(&uniform.name)),
            _ => None,
        });
        Ok(ProgramInfo {
            uniforms: loose.collect(),
            added: added_uniforms(id, reflection),
            live_samplers: samplers.into_iter().map(|(index, _)| index).collect(),
            destinations: copies.into_iter().map(|(index, _)| index).collect(),
            has_flat_varyings: essl.facts.has_flat_varyings,
            needs_fine_derivatives: essl.facts.needs_fine_derivatives,
            shortfall: essl.shortfall,
            moved_stores: essl.facts.moved_stores,
            sampled_storage,
            shared_slice_bytes: essl.facts.shared_slice_bytes,
        })
    }

    fn write_uniform(&mut self, program: ProgramId, UniformSlot(location): UniformSlot, ty: DataType, words: &[u32]) {
        type Matrix = unsafe fn(GLint, GLsizei, GLboolean, *const GLfloat);
        const MATRICES: [[Matrix; 3]; 3] = [
            [host::UniformMatrix2fv, host::UniformMatrix2x3fv, host::UniformMatrix2x4fv],
            [host::UniformMatrix3x2fv, host::UniformMatrix3fv, host::UniformMatrix3x4fv],
            [host::UniformMatrix4x2fv, host::UniformMatrix4x3fv, host::UniformMatrix4fv],
        ];
        type Vectors<T> = [unsafe fn(GLint, GLsizei, *const T); 4];
        const INTS: Vectors<GLint> = [host::Uniform1iv, host::Uniform2iv, host::Uniform3iv, host::Uniform4iv];
        const UINTS: Vectors<GLuint> = [host::Uniform1uiv, host::Uniform2uiv, host::Uniform3uiv, host::Uniform4uiv];
        const FLOATS: Vectors<GLfloat> = [host::Uniform1fv, host::Uniform2fv, host::Uniform3fv, host::Uniform4fv];
        if !self.use_program(program) {
            return;
        }
        let (columns, rows, data) = (ty.columns() as usize, ty.rows() as usize, words.as_ptr());
        let count = (words.len() / (columns * rows)) as GLsizei;
        // SAFETY: there are `count` elements of this type, and every component is 32 bits.
        unsafe {
            match scalar_kind(ty) {
                _ if columns > 1 => MATRICES[columns - 2][rows - 2](location, count, gl::FALSE, data.cast()),
                ScalarKind::Int => INTS[rows - 1](location, count, data.cast()),
                ScalarKind::Uint | ScalarKind::Bool => UINTS[rows - 1](location, count, data),
                _ => FLOATS[rows - 1](location, count, data.cast()),
            }
        }
    }
}
