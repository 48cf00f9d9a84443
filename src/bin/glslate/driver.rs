//! Translates a program for a device as the libGL does: with its stores in passes where the device needs that.

use std::collections::BTreeSet;

use glslate::emulation::MovedStores;
use glslate::reflect::{DataType, ImageFormat, Reflection, ScalarKind, UniformStorage};
use glslate::vulkan::LinkLimits;
use glslate::{
    Device, Facts, GlState, Program, PushConstantBlock, Stage, TranslateError, TranslateOptions, VulkanProfile,
};
use serde::Serialize;

use crate::outcome::Emulated;
use crate::settings::{Settings, Target};

/// A program's stages as the bytes of their files.
#[derive(Default)]
pub struct Code {
    pub stages: Vec<(Stage, Vec<u8>)>,
    /// The compute shaders that do the stores of these stages.
    pub passes: Vec<(Stage, Vec<u8>)>,
    pub details: TargetDetails,
    pub emulated: BTreeSet<Emulated>,
}

/// What a driver must know of the translated code, beyond the program's reflection.
#[derive(Default, Serialize)]
pub struct TargetDetails {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    essl_captures: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    push_constants: Option<PushConstantBlock>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_stores: Option<MovedStores>,
    /// In ESSL, the binding of the passes' records.
    #[serde(skip_serializing_if = "Option::is_none")]
    storage_binding: Option<u32>,
}

pub enum Refusal {
    Translation(TranslateError),
    /// By a limit of Vulkan's, which no translation looks at.
    Limit(String),
}

/// Who is to run the code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    /// It has bindings of its own, and dispatches in ways that no other driver knows.
    LibGl,
    AnyDriver,
}

pub struct Driver {
    pub target: Target,
    runner: Runner,
    device: Device,
    vulkan: Option<VulkanProfile>,
    options: TranslateOptions,
}

/// Each image's binding, number of elements, declared format and kind of texel.
fn images(reflection: &Reflection) -> impl Iterator<Item = (u32, u32, Option<ImageFormat>, ScalarKind)> {
    reflection.uniforms.iter().filter_map(|uniform| match (uniform.ty, &uniform.storage) {
        (DataType::Image(shape), &UniformStorage::Texture { descriptor, format, .. }) => {
            Some((descriptor.binding, uniform.array_len.unwrap_or(1), format, shape.texel))
        }
        _ => None,
    })
}

/// Gives each binding the next free binding point, in order. Each element counts once.
fn consecutive(mut bindings: Vec<u32>) -> Vec<(u32, u32)> {
    bindings.sort_unstable();
    let mut rows: Vec<_> = bindings.into_iter().zip(0..).collect();
    rows.dedup_by_key(|row| row.0);
    rows
}

impl Driver {
    pub fn new(settings: &Settings, runner: Runner) -> Self {
        let (device, vulkan) = (settings.device(), settings.vulkan_profile());
        Self { target: settings.target(), runner, device, vulkan, options: settings.translate_options() }
    }

    fn essl_state(&self, reflection: &Reflection) -> GlState {
        let mut state = GlState::default();
        let early = &mut state.emulation.early_storage;
        early.is_sampled = self.device.lacks_early_storage(reflection);
        early.moves_stores = early.is_sampled;
        let blocks = reflection.storage_blocks.iter().filter(|block| block.stages != Default::default());
        if self.runner == Runner::AnyDriver {
            let end = blocks.map(|block| block.binding + 1).max().unwrap_or(0);
            state.emulation.storage_binding = if early.moves_stores { end } else { 0 };
            return state;
        }
        // ES can only read and step a counter, so a program that does more has its counters in storage blocks.
        let counters = reflection.counter_buffers.iter().filter(|_| reflection.uses.counter_operations);
        let descriptors = blocks.map(|block| block.descriptor).chain(counters.map(|buffer| buffer.descriptor));
        let blocks: Vec<u32> = descriptors.map(|descriptor| descriptor.binding).collect();
        let elements = images(reflection).flat_map(|(binding, len, ..)| std::iter::repeat_n(binding, len as usize));
        (state.emulation.moves_shared_memory, state.emulation.storage_binding) = (true, blocks.len() as u32);
        state.bindings = [consecutive(elements.collect()), consecutive(blocks)].concat();
        state
    }

    fn vulkan_state(&self, reflection: &Reflection) -> GlState {
        let (mut state, lacks) = (GlState::default(), |feature| self.vulkan.is_some_and(|own| own.lacks(feature)));
        let emulation = &mut state.emulation;
        emulation.early_storage.moves_stores = lacks("vertexPipelineStoresAndAtomics");
        if self.runner == Runner::AnyDriver {
            return state;
        }
        (emulation.moves_shared_memory, emulation.one_d_as_2d, emulation.offsets_draw_id) = (true, true, true);
        emulation.samples_multisampled_images = true;
        emulation.provokes_first = lacks("provokingVertexLast");
        emulation.stores_captures = lacks("transformFeedback") && !emulation.early_storage.moves_stores;
        if lacks("shaderStorageImageWriteWithoutFormat") {
            // The libGL takes the format from what is bound.
            let unformatted = images(reflection).filter(|image| image.2.is_none());
            state.image_formats.extend(unformatted.map(|(binding, .., texel)| match texel {
                ScalarKind::Int => (binding, ImageFormat::R32i),
                ScalarKind::Uint => (binding, ImageFormat::R32ui),
                _ => (binding, ImageFormat::Rgba8),
            }));
        }
        state
    }

    pub fn translate(&self, program: &Program) -> Result<Code, Refusal> {
        let mut state = match self.target {
            Target::Essl => self.essl_state(program.reflection()),
            Target::Vulkan => self.vulkan_state(program.reflection()),
        };
        let mut code = self.variant(program, state.clone())?;
        if state.emulation.early_storage.is_sampled {
            code.emulated.insert(Emulated::SampledStorage);
            code.details.storage_binding = code.details.moved_stores.and(Some(state.emulation.storage_binding));
        }
        for pass in code.details.moved_stores.into_iter().flat_map(MovedStores::passes) {
            state.emulation.early_storage.pass = Some(pass);
            let shaders = self.variant(program, state.clone())?.stages;
            code.passes.extend(shaders.into_iter().map(|(_, bytes)| (pass.stage(), bytes)));
        }
        Ok(code)
    }

    fn variant(&self, program: &Program, state: GlState) -> Result<Code, Refusal> {
        let (options, mut code) = (self.options.clone().gl_state(state), Code::default());
        let facts = match self.target {
            Target::Essl => {
                let essl = program.to_essl(&options).map_err(Refusal::Translation)?;
                code.stages = essl.stages.into_iter().map(|(stage, text)| (stage, text.into_bytes())).collect();
                code.details.essl_captures = essl.captures;
                essl.facts
            }
            Target::Vulkan => {
                let spirv = program.to_spirv(&options).map_err(Refusal::Translation)?;
                if let Some(profile) = self.vulkan.filter(|_| self.runner == Runner::LibGl) {
                    LinkLimits(&profile.limits()).check(program.reflection(), &spirv).map_err(Refusal::Limit)?;
                }
                let to_bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
                code.stages = spirv.stages.iter().map(|(stage, words)| (*stage, to_bytes(words))).collect();
                code.details.push_constants = spirv.push_constants;
                spirv.facts
            }
        };
        (code.details.moved_stores, code.emulated) = (facts.moved_stores, emulated(facts));
        Ok(code)
    }
}

fn emulated(facts: Facts) -> BTreeSet<Emulated> {
    let all = [
        (facts.moved_stores.is_some(), Emulated::MovedStores),
        (facts.folds_work_group, Emulated::FoldedGroup),
        (facts.shared_slice_bytes > 0, Emulated::SharedMemory),
        (facts.emulates_subgroups, Emulated::Subgroups),
        (facts.packs_varyings, Emulated::PackedVaryings),
    ];
    all.into_iter().filter_map(|(is_used, kind)| is_used.then_some(kind)).collect()
}
