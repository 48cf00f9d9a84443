//! Translating for Vulkan.

mod bindings;

use std::mem::MaybeUninit;

use glslate::{PushConstantBlock, reflect, vulkan};

use self::bindings::{DescriptorSlot, OwnUniformPlace};
use crate::arguments::Choice;
use crate::facts::Facts;
use crate::handles::{Handle, handle};
use crate::lent::{Lent, Memory};
use crate::passes::Words;
use crate::program::Program;
use crate::shader::Stage;
use crate::status::{Status, answer};
use crate::translation::{TranslateOptions, read_options};

/// One variant of a program, in SPIR-V 1.3 for Vulkan 1.1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Spirv {
    id: u64,
}
handle!(Spirv => Lent<SpirvCode>);

#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpirvStage {
    stage: Stage,
    /// Its entry point is "main".
    module: Words,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpirvCode {
    /// In pipeline order. Emulation may add a stage.
    stages: *const SpirvStage,
    stage_count: usize,
    /// The vertex stage for non-indexed draws. It has no words unless those need one of their own.
    non_indexed_vertex: Words,
    /// Every descriptor to write, in the order of binding and element.
    descriptors: *const DescriptorSlot,
    descriptor_count: usize,
    /// The size of the block of loose uniforms, with glslate's own; 0 if no stage has it.
    loose_bytes: u32,
    own_uniforms: *const OwnUniformPlace,
    own_uniform_count: usize,
    /// Whether that block is in push constants.
    pushes_loose_uniforms: bool,
    /// The index of the uniform block that is in push constants, or -1.
    pushed_block: i32,
    /// The size of a compute shader's `shared` variables, but for those that lie in a buffer.
    shared_bytes: u32,
    facts: Facts,
}

impl SpirvCode {
    fn new(own: &glslate::Spirv, reflection: &reflect::Reflection, memory: &mut Memory) -> Self {
        let slots = vulkan::slots(reflection, own);
        Self {
            stages: memory.each(&own.stages, |(stage, words), memory| SpirvStage {
                stage: Stage::of(*stage),
                module: Words::new(words.clone(), memory),
            }),
            stage_count: own.stages.len(),
            non_indexed_vertex: Words::new(own.non_indexed_vertex.clone().unwrap_or_default(), memory),
            descriptors: memory.list(slots.iter().map(DescriptorSlot::new)),
            descriptor_count: slots.len(),
            loose_bytes: own.loose_bytes,
            own_uniforms: memory.list(own.own_uniforms.iter().map(OwnUniformPlace::new)),
            own_uniform_count: own.own_uniforms.len(),
            pushes_loose_uniforms: own.push_constants == Some(PushConstantBlock::Loose),
            pushed_block: match own.push_constants {
                Some(PushConstantBlock::Uniform(index)) => index as i32,
                _ => -1,
            },
            shared_bytes: own.shared_bytes,
            facts: Facts::new(own.facts, own.shortfall, memory),
        }
    }
}

/// Writes every stage as SPIR-V. Another call, for another device or state, repeats only this last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_program_to_spirv(
    program: Program,
    options: Option<&TranslateOptions>,
    out: Option<&mut MaybeUninit<Spirv>>,
) -> Status {
    answer(out, || {
        let linked = program.object()?;
        // SAFETY: the caller vouches for the options.
        let spirv = linked.program.to_spirv(&unsafe { read_options(options) }?)?;
        Ok(Spirv::new(Lent::new(|memory| SpirvCode::new(&spirv, linked.program.reflection(), memory))))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_spirv_code(spirv: Spirv, out: Option<&mut MaybeUninit<SpirvCode>>) -> Status {
    answer(out, || Ok(spirv.object()?.view()))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_spirv_free(spirv: Spirv) -> Status {
    spirv.free()
}
