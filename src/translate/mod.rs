//! From a linked program to code for a driver.

mod clipper;
mod facts;
mod pipeline;

use std::hash::{Hash, Hasher};

use borsh::{BorshDeserialize, BorshSerialize};

pub use self::facts::Facts;

use crate::emulation::{MovedStores, OwnDescriptor, OwnUniform, Pass, Shortfall};
use crate::essl::{InlinedSize, Written};
use crate::essl_templates::clipper::Language;
use crate::link::{Linked, LinkedStage};
use crate::lower::{self, Lowered, Target};
use crate::threads::{Size, Threads};
use crate::{Device, Stage, TranslateError, TranslateOptions, essl};

/// A program in SPIR-V. Every entry point is named `main`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct Spirv {
    /// Each stage's module, in pipeline order.
    pub stages: Vec<(Stage, Vec<u32>)>,
    /// The vertex stage for non-indexed draws, if those need one of their own: it reads `gl_BaseVertex`, and
    /// [`Variant::ZeroBaseVertex`](crate::Variant::ZeroBaseVertex) was not asked for.
    pub non_indexed_vertex: Option<Vec<u32>>,
    /// The size of the block of loose uniforms, with those that [`GlState`](crate::GlState) adds; 0 if no stage has it.
    pub loose_bytes: u32,
    /// The size of a compute shader's `shared` variables, but for those that lie in a buffer.
    pub shared_bytes: u32,
    /// The block that is in push constants, and so has no descriptor.
    pub push_constants: Option<PushConstantBlock>,
    /// Whether each element of an array of resources has its own binding: its descriptor's binding plus its element.
    pub arrays_are_split: bool,
    /// Each draw buffer that the fragment shader [blends with](crate::emulation::Combination), and the binding at which
    /// it reads that as the input attachment of the same number.
    pub input_attachments: Vec<(u32, u32)>,
    /// Each uniform of glslate's own that the code reads, and its offset in the block of loose uniforms.
    pub own_uniforms: Vec<(OwnUniform, u32)>,
    /// The descriptors that emulation adds.
    pub own_descriptors: Vec<OwnDescriptor>,
    /// The slots whose buffer image, if that is what they have, is a storage buffer.
    pub buffer_images: Vec<u32>,
    /// The slots whose buffer texture, if that is what they have, is a 2D image.
    pub folded_buffers: Vec<u32>,
    /// Whether each multisampled image is a sampler.
    pub samples_multisampled_images: bool,
    /// What it cannot do exactly, of the [`Emulation`](crate::emulation::Emulation) that was asked for.
    pub shortfall: Option<Shortfall>,
    /// What a driver would otherwise have to read the modules to learn.
    pub facts: Facts,
}

/// The block that a program has in push constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum PushConstantBlock {
    /// The uniforms outside blocks.
    Loose,
    /// An index into [`Reflection::uniform_blocks`](crate::reflect::Reflection::uniform_blocks).
    Uniform(usize),
}

/// A program in ESSL.
#[derive(Clone, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct Essl {
    /// Each stage's source, in pipeline order.
    pub stages: Vec<(Stage, String)>,
    /// The names to give the driver's `glTransformFeedbackVaryings`. An array in a struct or in another array
    /// takes a name for each element.
    pub captures: Vec<String>,
    /// What it cannot do exactly, of the [`Emulation`](crate::emulation::Emulation) that was asked for.
    pub shortfall: Option<Shortfall>,
    /// What a driver would otherwise have to read the sources to learn.
    pub facts: Facts,
}

/// The stage that runs as a compute shader, if the translation is of such a pass.
fn stage_of_pass<'a>(
    program: &'a Linked,
    options: &TranslateOptions,
) -> Result<Option<&'a LinkedStage>, TranslateError> {
    let Some(stage) = options.gl_state.emulation.early_storage.pass.map(Pass::stage) else { return Ok(None) };
    let linked = program.stage(stage).filter(|_| program.reflection.stages.contains(Stage::Vertex));
    linked.map(Some).ok_or_else(|| TranslateError::Unsupported { stage, reason: "it has no such pass".to_owned() })
}

fn lower_all(
    program: &Linked,
    target: Target,
    options: &TranslateOptions,
) -> Result<Vec<(Stage, Lowered)>, TranslateError> {
    if let Some(stage) = stage_of_pass(program, options)? {
        return Ok(vec![(Stage::Compute, lower::lower(program, stage, target, options)?)]);
    }
    let lower = |stage: &LinkedStage| Ok((stage.module.stage, lower::lower(program, stage, target, options)?));
    options.threads.map(&program.stages, |stage| Size(stage.module.expressions.len()), lower)
}

fn moved_stores(program: &Linked, options: &TranslateOptions) -> Option<MovedStores> {
    options.gl_state.emulation.early_storage.moves_stores.then(|| program.moved_stores()).flatten()
}

/// A pass has no varyings, and lays out its records by the program as it was linked.
fn packed(program: &Linked, target: Target, options: &TranslateOptions) -> Option<Linked> {
    let is_pass = options.gl_state.emulation.early_storage.pass.is_some();
    if is_pass { None } else { lower::with_packed_varyings(program, target, options) }
}

pub(crate) fn to_spirv(program: &Linked, options: &TranslateOptions) -> Result<Spirv, TranslateError> {
    let (moved_stores, packed) = (moved_stores(program, options), packed(program, Target::Vulkan, options));
    let program = packed.as_ref().unwrap_or(program);
    let stages = lower_all(program, Target::Vulkan, options)?;
    let linked_stages = stage_of_pass(program, options)?.map_or(&program.stages[..], std::slice::from_ref);
    for (linked, (stage, lowered)) in linked_stages.iter().zip(&stages) {
        options.device.check_vulkan_features(linked.module.stage, &lowered.words)?;
        if *stage != Stage::Compute {
            options.device.check_vulkan_locations(linked, &lowered.words, lowered.facts.added_locations)?;
        }
    }
    let clipper = stages.iter().find_map(|(_, lowered)| lowered.clipper.as_ref());
    let clipper = clipper.map(|clipper| clipper::to_spirv(clipper, &options.device)).transpose()?;
    let mut spirv = pipeline::for_vulkan(program, stages, options)?;
    spirv.facts.moved_stores = moved_stores;
    // It has no resources and no uniforms, so no pass has anything to do in it.
    if let Some(words) = clipper {
        spirv.stages.insert(spirv.stages.len() - 1, (Stage::Geometry, words));
    }
    Ok(spirv)
}

pub(crate) fn to_essl(program: &Linked, options: &TranslateOptions) -> Result<Essl, TranslateError> {
    lower_for_essl(program, options)?.write(|stage| stage.write())
}

/// One stage of a program. Those that hash alike have the same ESSL, which in a pack is so for many.
pub(crate) struct StageForEssl<'a> {
    stage: Stage,
    lowered: &'a Lowered,
    program: &'a LoweredForEssl<'a>,
}

impl Hash for StageForEssl<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let of_peers = essl::per_vertex_extensions(self.stage, &self.program.stages);
        (self.stage, self.lowered, of_peers, self.program.device).hash(state);
    }
}

impl StageForEssl<'_> {
    pub(crate) fn write(&self) -> Result<Written, TranslateError> {
        essl::write(self.stage, self.lowered, &self.program.stages, self.program.device)
    }
}

/// All that a program's ESSL depends on: the cache gives one ESSL to all programs that are equal in this.
#[derive(Hash)]
pub(crate) struct LoweredForEssl<'a> {
    stages: Vec<(Stage, Lowered)>,
    captures: Vec<String>,
    moved_stores: Option<MovedStores>,
    device: &'a Device,
    threads: Threads,
}

pub(crate) fn lower_for_essl<'a>(
    program: &Linked,
    options: &'a TranslateOptions,
) -> Result<LoweredForEssl<'a>, TranslateError> {
    let (moved_stores, packed) = (moved_stores(program, options), packed(program, Target::Essl, options));
    let program = packed.as_ref().unwrap_or(program);
    let mut captures = program.essl_captures.clone();
    let mut stages = lower_all(program, Target::Essl, options)?;
    // The ESSL does not depend on what it takes of the limits, so that stays out of the cache's key.
    let mut spendings: Vec<_> = stages.iter_mut().map(|(_, lowered)| std::mem::take(&mut lowered.spending)).collect();
    if let Some(stage) = stage_of_pass(program, options)? {
        captures.clear();
        options.device.check_pass_limits(program, stage, spendings.remove(0))?;
    } else {
        options.device.check_limits(program, spendings)?;
    }
    let stages = pipeline::for_essl(stages, options, &mut captures)?;
    Ok(LoweredForEssl { stages, captures, moved_stores, device: &options.device, threads: options.threads })
}

impl LoweredForEssl<'_> {
    pub(crate) fn write(
        &self,
        write_stage: impl Fn(&StageForEssl) -> Result<Written, TranslateError> + Sync,
    ) -> Result<Essl, TranslateError> {
        let write =
            |(stage, lowered): &(Stage, Lowered)| write_stage(&StageForEssl { stage: *stage, lowered, program: self });
        // An instruction is about four words.
        let mut stages = self.threads.map(&self.stages, |(_, lowered)| Size(lowered.words.len() / 4), write)?;
        if let Some(clipper) = self.stages.iter().find_map(|(_, lowered)| lowered.clipper.as_ref()) {
            let source = clipper.source(Language::Essl(self.device.essl));
            let size = InlinedSize { nesting: clipper.nesting(), operations: clipper.operations() };
            stages.insert(stages.len() - 1, Written { stage: Stage::Geometry, source, size });
        }
        let shortfall = self.stages.iter().find_map(|(_, lowered)| lowered.facts.shortfall);
        let facts = self.facts(&stages);
        let stages = stages.into_iter().map(|written| (written.stage, written.source)).collect();
        Ok(Essl { stages, captures: self.captures.clone(), shortfall, facts })
    }

    fn facts(&self, stages: &[Written]) -> Facts {
        let largest = stages.iter().map(|written| written.size).fold(InlinedSize::default(), InlinedSize::max);
        Facts {
            moved_stores: self.moved_stores,
            nesting: largest.nesting,
            operations: largest.operations,
            ..Facts::of_stages(self.stages.iter().map(|(_, lowered)| lowered.facts))
        }
    }
}
