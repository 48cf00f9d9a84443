//! Which passes a translation runs, and in what order.

use spirv::StorageClass;

use crate::device::EsExtensions;
use crate::emulation::{OwnDescriptor, OwnUniform};
use crate::link::Linked;
use crate::lower::{LOOSE_BLOCK, Lowered, OwnLayout, StageFacts};
use crate::names;
use crate::passes::{self, Module, Outcome, PassError, Split};
use crate::reflect::Reflection;
use crate::{Facts, PushConstantBlock, PushConstants, Spirv, Stage, Stages, TranslateError, TranslateOptions, Variant};

/// Runs the passes for Vulkan.
pub(super) fn for_vulkan(
    linked: &Linked,
    stages: Vec<(Stage, Lowered)>,
    options: &TranslateOptions,
) -> Result<Spirv, TranslateError> {
    let (reflection, emulation) = (&linked.reflection, &options.gl_state.emulation);
    // Vulkan captures by decoration, so the new names are of no interest.
    let mut program =
        Program::with_common_passes(stages, wants_flat_captures(options), &mut linked.essl_captures.clone())?;

    // After arrays have become flat, so that an element's binding is the array's plus its flat index. Lowering has
    // taken structs of resources apart already.
    let arrays_are_split = options.split_descriptors.is_some_and(|split| split != Split::Composites)
        || emulation.splits_arrays(reflection);
    if arrays_are_split {
        program.require("split-descriptors", program.stages_where(|_| true), |stages| {
            passes::split_descriptors(stages, Split::Arrays)
        })?;
    }

    let has_loose_block = program.0.iter().any(|code| code.lowered.facts.has_loose_block);
    let loose_bytes = if has_loose_block { OwnLayout::new(linked, &options.gl_state).bytes } else { 0 };
    let push_constants = program.promote(reflection, loose_bytes, options)?;

    // Last, since the variant is a copy of the finished stage.
    let readers = program.stages_where(|facts| facts.reads_base_vertex);
    let mut non_indexed_vertex = None;
    program.require("zero-base-vertex", readers, |stages| {
        if options.variants.contains(&Variant::ZeroBaseVertex) {
            return passes::zero_base_vertex(stages);
        }
        let mut copy = stages.to_vec();
        if passes::zero_base_vertex(&mut copy)? == Outcome::Changed {
            non_indexed_vertex = copy.first().map(Module::to_words);
        }
        Ok(Outcome::Unchanged)
    })?;

    let read = program.0.iter().fold(0, |read, code| read | code.lowered.facts.input_attachments);
    let read = (0..crate::limits::DRAW_BUFFERS).filter(|draw_buffer| read >> draw_buffer & 1 == 1);
    let input_attachments = read.map(|draw_buffer| (draw_buffer, linked.binding_count + draw_buffer)).collect();

    let shortfall = program.0.iter().find_map(|code| code.lowered.facts.shortfall);
    let facts = Facts::of_stages(program.0.iter().map(|code| code.lowered.facts));
    let folded = emulation.samplers.iter().map(|row| row.0).filter(|&slot| emulation.sampler(slot).is_folded);
    Ok(Spirv {
        shared_bytes: program.0.iter().map(|code| code.lowered.spending.shared_bytes()).sum(),
        own_uniforms: program.own_uniforms(),
        own_descriptors: program.own_descriptors(),
        buffer_images: emulation.buffer_images.clone(),
        folded_buffers: folded.collect(),
        samples_multisampled_images: emulation.samples_multisampled_images,
        stages: program.finish().map(|(stage, lowered)| (stage, lowered.words)).collect(),
        non_indexed_vertex,
        loose_bytes,
        push_constants,
        arrays_are_split,
        input_attachments,
        shortfall,
        facts,
    })
}

/// Runs the passes for the SPIR-V that becomes ESSL, which has no descriptors and takes the base vertex as a uniform.
pub(super) fn for_essl(
    stages: Vec<(Stage, Lowered)>,
    options: &TranslateOptions,
    captures: &mut [String],
) -> Result<Vec<(Stage, Lowered)>, TranslateError> {
    // Without blocks, SPIRV-Cross would flatten them itself, under names that no capture has.
    let flattens = wants_flat_captures(options) || !options.device.has(EsExtensions::IO_BLOCKS);
    Ok(Program::with_common_passes(stages, flattens, captures)?.finish().collect())
}

fn wants_flat_captures(options: &TranslateOptions) -> bool {
    options.flatten_captured_blocks || options.device.has_quirk(crate::Quirk::FlattenCapturedBlocks)
}

/// A stage is parsed when a pass first needs it, and written again only if a pass may have changed it. Lowering's
/// facts tell which stages need a pass.
struct Code {
    stage: Stage,
    lowered: Lowered,
    module: Option<Module>,
    is_changed: bool,
}

struct Program(Vec<Code>);

impl Program {
    /// These two are independent: one changes resources, and the other varyings.
    fn with_common_passes(
        stages: Vec<(Stage, Lowered)>,
        flattens_captures: bool,
        captures: &mut [String],
    ) -> Result<Self, TranslateError> {
        let unparsed = |(stage, lowered)| Code { stage, lowered, module: None, is_changed: false };
        let mut program = Self(stages.into_iter().map(unparsed).collect());
        let nested = program.stages_where(|facts| facts.has_nested_resource_arrays);
        program.require("legalize-multidim-array", nested, passes::legalize_multidim_array)?;
        if flattens_captures {
            program.flatten_captured_blocks(captures)?;
        }
        Ok(program)
    }

    fn finish(self) -> impl Iterator<Item = (Stage, Lowered)> {
        self.0.into_iter().map(|mut code| {
            if let Some(module) = code.module.filter(|_| code.is_changed) {
                code.lowered.words = module.to_words();
            }
            (code.stage, code.lowered)
        })
    }

    /// In the order of their offsets.
    fn own_uniforms(&self) -> Vec<(OwnUniform, u32)> {
        let mut uniforms: Vec<_> = self.0.iter().flat_map(|code| &code.lowered.own_uniforms).copied().collect();
        uniforms.sort_by_key(|&(_, offset)| offset);
        uniforms.dedup();
        uniforms
    }

    fn own_descriptors(&self) -> Vec<OwnDescriptor> {
        let mut descriptors: Vec<OwnDescriptor> = Vec::new();
        for code in &self.0 {
            for &(resource, binding) in &code.lowered.own_resources {
                match descriptors.iter_mut().find(|known| known.resource == resource) {
                    Some(known) => known.stages.insert(code.stage),
                    None => descriptors.push(OwnDescriptor { resource, binding, stages: Stages::of(&[code.stage]) }),
                }
            }
        }
        descriptors
    }

    fn stages_where(&self, holds: impl Fn(&StageFacts) -> bool) -> Stages {
        let mut stages = Stages::default();
        self.0.iter().filter(|code| holds(&code.lowered.facts)).for_each(|code| stages.insert(code.stage));
        stages
    }

    fn run(
        &mut self,
        name: &'static str,
        stages: Stages,
        pass: impl FnOnce(&mut [Module]) -> Result<Outcome, PassError>,
    ) -> Result<Outcome, TranslateError> {
        let mut chosen: Vec<&mut Code> = self.0.iter_mut().filter(|code| stages.contains(code.stage)).collect();
        if chosen.is_empty() {
            return Ok(Outcome::Unchanged);
        }
        let _span = tracing::debug_span!("pass", name).entered();
        let mut modules = Vec::new();
        for code in &mut chosen {
            let parsed = code.module.take().map_or_else(|| Module::from_words(&code.lowered.words), Ok);
            modules.push(
                parsed.map_err(|error| TranslateError::Internal { stage: code.stage, reason: error.to_string() })?,
            );
        }
        let outcome = pass(&mut modules).map_err(|error| refused(name, &error))?;
        for (code, module) in chosen.into_iter().zip(modules) {
            code.module = Some(module);
            code.is_changed |= outcome == Outcome::Changed;
        }
        Ok(outcome)
    }

    /// For a pass that the translation cannot do without.
    fn require(
        &mut self,
        name: &'static str,
        stages: Stages,
        pass: impl FnOnce(&mut [Module]) -> Result<Outcome, PassError>,
    ) -> Result<(), TranslateError> {
        match self.run(name, stages, pass)? {
            Outcome::Declined(reason) => Err(refused(name, &reason)),
            Outcome::Changed | Outcome::Unchanged => Ok(()),
        }
    }

    fn promote(
        &mut self,
        reflection: &Reflection,
        loose_bytes: u32,
        options: &TranslateOptions,
    ) -> Result<Option<PushConstantBlock>, TranslateError> {
        const PASS: &str = "ubo-to-push-constants";
        let limit = options.device.max_push_constant_bytes;
        // Vulkan wants dynamically uniform indices into push constants, and only constants are sure to be.
        let is_safe = self.0.iter().all(|code| !code.lowered.facts.indexes_loose_block_at_run_time);
        match &options.push_constants {
            PushConstants::LooseUniforms if is_safe && loose_bytes <= limit => {
                let stages = self.stages_where(|facts| facts.has_loose_block);
                let outcome =
                    self.run(PASS, stages, |stages| passes::ubo_to_push_constants(stages, LOOSE_BLOCK, limit))?;
                Ok((outcome == Outcome::Changed).then_some(PushConstantBlock::Loose))
            }
            PushConstants::Block(name) => {
                let index = uniform_block(reflection, name, limit).map_err(|error| refused(PASS, &error))?;
                self.require(PASS, reflection.uniform_blocks[index].stages, |stages| {
                    match passes::ubo_to_push_constants(stages, &names::identifier(name), limit) {
                        // A block can be active and yet be read by no code.
                        Err(PassError::NoSuchBlock(_)) => Ok(Outcome::Unchanged),
                        other => other,
                    }
                })?;
                Ok(Some(PushConstantBlock::Uniform(index)))
            }
            PushConstants::LooseUniforms | PushConstants::Nothing => Ok(None),
        }
    }

    /// Only the interface that is captured changes: the last outputs before the rasterizer, and the fragment inputs.
    /// Each block stands alone, so one that is declined does not hold back the others.
    fn flatten_captured_blocks(&mut self, captures: &mut [String]) -> Result<(), TranslateError> {
        let producer = self.0.iter().map(|code| code.stage).rfind(|&stage| stage < Stage::Fragment);
        let Some(producer) = producer else { return Ok(()) };
        let in_blocks = captures.iter().filter(|capture| capture.contains('.'));
        let mut blocks: Vec<String> =
            in_blocks.filter_map(|capture| Some(capture.split(['.', '[']).next()?.into())).collect();
        blocks.sort();
        blocks.dedup();
        for block in blocks {
            let is_captured = |position: usize, class, name: &str| {
                name == block && (position == 0) == (class == StorageClass::Output)
            };
            let flatten = |stages: &mut [Module]| passes::flatten_where(stages, is_captured, captures);
            if let Outcome::Declined(reason) =
                self.run("flatten-xfb-blocks", Stages::of(&[producer, Stage::Fragment]), flatten)?
            {
                tracing::warn!("`{block}` stays a block: {reason}");
            }
        }
        Ok(())
    }
}

fn refused(pass: &'static str, reason: &dyn std::fmt::Display) -> TranslateError {
    TranslateError::Pass { pass, reason: reason.to_string() }
}

/// The index of the block that the caller named.
fn uniform_block(reflection: &Reflection, name: &str, limit: u32) -> Result<usize, PassError> {
    let is_named = |own: &str| own.split('[').next() == Some(name);
    let Some(index) = reflection.uniform_blocks.iter().position(|block| is_named(&block.name)) else {
        let storage_blocks = reflection.storage_blocks.iter().map(|block| &block.name);
        let mut others = storage_blocks.chain(reflection.uniforms.iter().map(|uniform| &uniform.name));
        let error =
            if others.any(|other| is_named(other)) { PassError::NotUniformBlock } else { PassError::NoSuchBlock };
        return Err(error(name.into()));
    };
    match &reflection.uniform_blocks[index] {
        block if block.name != name => Err(PassError::ArrayOfBlocks(name.into())),
        block if block.bytes > limit => {
            Err(PassError::BlockTooLarge { name: name.into(), bytes: block.bytes.into(), limit })
        }
        _ => Ok(index),
    }
}
