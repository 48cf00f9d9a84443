//! A program on the host: one translation of an executable, for some GL state.

use std::ffi::CString;
use std::sync::Arc;

use glslate::emulation::Shortfall;
use glslate::reflect::{Block, DataType, Descriptor, Reflection, UniformStorage};
use glslate::{Essl, Program, Stages, TranslateOptions};

use super::driver_uniforms::DriverUniform;
use super::executable::{Logged, Pipeline};
use super::host_link::HostLink;
use super::key::Key;
use super::shaders::logging_panics;
use super::values::Stamp;
use crate::compat::{self, StateUniform};
use crate::draw::{ParameterLocations, RoundLocations};
use crate::gl::{self, types::*};
use crate::host::{self, Features, Stack, gles};

pub struct Variant {
    pub name: GLuint,
    /// For each uniform of the application's reflection, its location if the host kept it.
    pub locations: Vec<Option<GLint>>,
    pub uploaded: Stamp,
    pub fixed_function: Vec<FixedFunctionUniform>,
    pub fixed_function_uploaded: Option<compat::Stamp>,
    pub driver_uniforms: Vec<(DriverUniform, GLint)>,
    pub parameters: ParameterLocations,
    pub uniform_blocks: Vec<UniformBlock>,
    /// For each of the host's binding points, the application's storage block.
    pub storage_blocks: Vec<Option<usize>>,
    pub has_flat_varyings: bool,
    pub stack: Stack,
    /// The host's binding point for the block that emulation may add.
    pub own_storage_binding: u32,
    /// If it reads copies of the draw buffers.
    pub rounds: Option<Arc<RoundLocations>>,
    pub shortfall: Option<Shortfall>,
}

pub struct FixedFunctionUniform {
    pub state: StateUniform,
    pub ty: DataType,
    pub elements: usize,
    pub location: GLint,
}

pub struct UniformBlock {
    /// An index into the application's reflection.
    pub block: usize,
    pub host_index: GLuint,
    pub host_binding: Option<u32>,
}

/// The storage blocks, in the order of the host's binding points.
fn bound_storage_blocks(reflection: &Reflection) -> Vec<&Block> {
    // A block that no stage uses takes none of the host's few binding points.
    let blocks = || reflection.storage_blocks.iter();
    let is_used = |block: &&Block| {
        let mut elements = blocks().filter(|other| other.descriptor.binding == block.descriptor.binding);
        elements.any(|element| element.stages != Stages::default())
    };
    let mut storage: Vec<_> = blocks().filter(is_used).collect();
    storage.sort_by_key(|block| (block.descriptor.binding, block.descriptor.element));
    storage
}

/// Translates `program`, which is the pipeline's. `number` counts the pipeline's variants.
pub fn translate(pipeline: &Pipeline, program: &Program, key: &Key, number: usize) -> Logged<Essl> {
    let storage = bound_storage_blocks(program.reflection());
    // ES fixes these bindings in the shader. So they count up from zero, and a draw moves what is bound.
    let mut state = key.state.clone();
    let images = pipeline.images.iter().map(|image| (image.descriptor, image.element));
    state.bindings = consecutive_bindings(images);
    state.bindings.extend(consecutive_bindings(storage.iter().map(|b| (b.descriptor, b.descriptor.element))));

    if state.emulation.takes_turns || state.emulation.counting.is_some() || !state.emulation.buffer_images.is_empty() {
        state.emulation.storage_binding = storage.len() as u32;
    }
    let options = TranslateOptions::default().device(host::get().device.clone()).gl_state(state).parallel_stages(true);
    let essl = logging_panics(|| program.to_essl(&options).map_err(|error| format!("error: {error}\n")))?;
    if let Some(dump) = &pipeline.dump {
        dump.variant(number, program, &options, &essl);
    }
    Ok(essl)
}

impl Variant {
    /// Translates `program` and links it on the host. `own` is the application's view of it.
    pub fn build(pipeline: &Pipeline, program: &Program, own: &Reflection, key: &Key, number: usize) -> Logged<Self> {
        let essl = translate(pipeline, program, key, number)?;
        let name = HostLink::start(&essl, program.reflection()).finish()?;
        Ok(Self::new(name, pipeline, program, own, &essl))
    }

    /// Finds where things are in the host's program `name`, which was linked from `essl`.
    pub fn new(name: GLuint, pipeline: &Pipeline, program: &Program, own: &Reflection, essl: &Essl) -> Self {
        let reflection = program.reflection();
        let storage = bound_storage_blocks(reflection);
        let fragment_text = essl.stages.last().map_or("", |(_, text)| text);
        let mut variant = Self {
            name,
            locations: vec![None; own.uniforms.len()],
            uploaded: Stamp::default(),
            fixed_function: Vec::new(),
            fixed_function_uploaded: None,
            driver_uniforms: Vec::new(),
            parameters: ParameterLocations {
                base_vertex: uniform_location(name, "glslate_BaseVertex"),
                base_instance: uniform_location(name, "glslate_BaseInstance"),
                draw_id: uniform_location(name, "glslate_DrawID"),
            },
            uniform_blocks: uniform_blocks(name, reflection, own),
            storage_blocks: storage.iter().map(|b| own.storage_blocks.iter().position(|o| o.name == b.name)).collect(),
            has_flat_varyings: fragment_text.contains("flat "),
            stack: Stack::for_code(essl),
            own_storage_binding: storage.len() as u32,
            rounds: round_locations(name, storage.len() as u32).map(Arc::new),
            shortfall: essl.shortfall,
        };
        variant.find_reflected_uniforms(reflection, own);
        variant.driver_uniforms.extend(DriverUniform::added_to(name, pipeline));
        variant
    }

    /// Whether a draw has nothing to give it while the application's uniforms stay the same.
    #[inline]
    pub fn takes_only_values(&self) -> bool {
        self.storage_blocks.is_empty() && self.fixed_function.is_empty() && self.driver_uniforms.is_empty()
    }

    pub fn delete(self) {
        gles::DeleteProgram(self.name);
    }

    fn find_reflected_uniforms(&mut self, reflection: &Reflection, own: &Reflection) {
        for (index, uniform) in reflection.uniforms.iter().enumerate() {
            if !matches!(uniform.storage, UniformStorage::Loose { .. }) && !matches!(uniform.ty, DataType::Sampler(_)) {
                continue;
            }
            let host_name = uniform.essl_name.as_ref().unwrap_or(&uniform.name);
            let Some(location) = uniform_location(self.name, host_name) else { continue };
            let name = uniform.name.as_str();
            if let Some(driver_uniform) = DriverUniform::reflected_as(name) {
                self.driver_uniforms.push((driver_uniform, location));
            } else if let Some(state) = StateUniform::named(name) {
                let elements = uniform.array_len.unwrap_or(1) as usize;
                self.fixed_function.push(FixedFunctionUniform { state, ty: uniform.ty, elements, location });
            } else if own.uniforms.get(index).is_some_and(|same| same.name == name) {
                self.locations[index] = Some(location);
            } else if let Some(index) = own.uniforms.iter().position(|other| other.name == name) {
                self.locations[index] = Some(location);
            }
        }
    }
}

fn round_locations(program: GLuint, storage_binding: u32) -> Option<RoundLocations> {
    if host::get().has(Features::FRAMEBUFFER_FETCH) {
        return None;
    }
    let destinations = std::array::from_fn(|index| uniform_location(program, &format!("glslate_Destination{index}")));
    let [numbering, planes] = ["glslate_Numbering", "glslate_Planes"].map(|name| uniform_location(program, name));
    let is_needed = planes.is_some() || destinations.iter().any(Option::is_some);
    is_needed.then_some(RoundLocations { numbering, planes, storage_binding, destinations })
}

/// For sorted elements of descriptors, each binding with the position of its first element.
fn consecutive_bindings(elements: impl Iterator<Item = (Descriptor, u32)>) -> Vec<(u32, u32)> {
    let firsts = elements.zip(0..).filter(|((_, element), _)| *element == 0);
    firsts.map(|((descriptor, _), position)| (descriptor.binding, position)).collect()
}

fn uniform_blocks(program: GLuint, reflection: &Reflection, own: &Reflection) -> Vec<UniformBlock> {
    let blocks = reflection.uniform_blocks.iter().filter_map(|block| {
        let name = CString::new(block.essl_name.as_deref().unwrap_or(&block.name)).ok()?;
        // SAFETY: the name is a C string.
        let host_index = unsafe { gles::GetUniformBlockIndex(program, name.as_ptr()) };
        let block = own.uniform_blocks.iter().position(|other| other.name == block.name)?;
        (host_index != gl::INVALID_INDEX).then_some(UniformBlock { block, host_index, host_binding: None })
    });
    blocks.collect()
}

pub fn uniform_location(program: GLuint, name: &str) -> Option<GLint> {
    let name = CString::new(name).ok()?;
    // SAFETY: the name is a C string.
    Some(unsafe { gles::GetUniformLocation(program, name.as_ptr()) }).filter(|&location| location >= 0)
}
