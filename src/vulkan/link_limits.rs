//! The limits that a driver does not check, and is free to crash on. Translation has checked features and locations.

use ash::vk::{self, DescriptorType as Ty, ShaderStageFlags as Stages};

use super::{Slot, Source, slots};
use crate::Spirv;
use crate::reflect::{DataType, Reflection};

const STAGES: [(Stages, &str); 6] = [
    (Stages::VERTEX, "the vertex shader"),
    (Stages::TESSELLATION_CONTROL, "the tessellation control shader"),
    (Stages::TESSELLATION_EVALUATION, "the tessellation evaluation shader"),
    (Stages::GEOMETRY, "the geometry shader"),
    (Stages::FRAGMENT, "the fragment shader"),
    (Stages::COMPUTE, "the compute shader"),
];

const STORAGE: [Ty; 3] = [Ty::STORAGE_BUFFER, Ty::STORAGE_IMAGE, Ty::STORAGE_TEXEL_BUFFER];

fn at_most(who: &str, need: impl Into<u64>, what: &str, limit: u32) -> Result<(), String> {
    match need.into() {
        need if need > limit.into() => Err(format!("{who} needs {need} {what}, and the device has {limit}")),
        _ => Ok(()),
    }
}

/// Each kind of resource: its name, its types, and its limits in one stage and in all.
fn kinds(limits: &vk::PhysicalDeviceLimits) -> [(&'static str, &'static [Ty], u32, u32); 5] {
    [
        (
            "samplers",
            &[Ty::COMBINED_IMAGE_SAMPLER],
            limits.max_per_stage_descriptor_samplers,
            limits.max_descriptor_set_samplers,
        ),
        (
            "textures",
            &[Ty::COMBINED_IMAGE_SAMPLER, Ty::UNIFORM_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_sampled_images,
            limits.max_descriptor_set_sampled_images,
        ),
        (
            "images",
            &[Ty::STORAGE_IMAGE, Ty::STORAGE_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_storage_images,
            limits.max_descriptor_set_storage_images,
        ),
        (
            "uniform blocks",
            &[Ty::UNIFORM_BUFFER],
            limits.max_per_stage_descriptor_uniform_buffers,
            limits.max_descriptor_set_uniform_buffers,
        ),
        (
            "storage blocks",
            &[Ty::STORAGE_BUFFER],
            limits.max_per_stage_descriptor_storage_buffers,
            limits.max_descriptor_set_storage_buffers,
        ),
    ]
}

fn check_descriptors(link: LinkLimits, reflection: &Reflection, slots: &[Slot]) -> Result<(), String> {
    let limits = link.0;
    // A binding takes room for all its elements, in each stage that uses any.
    let bindings: Vec<_> = slots
        .chunk_by(|left, right| left.binding == right.binding)
        .map(|all| {
            (
                all[0].ty,
                all.iter().fold(Stages::empty(), |stages, slot| stages | slot.stages),
                all[all.len() - 1].element + 1,
            )
        })
        .collect();
    let count = |types: Option<&[Ty]>, stage: Stages| -> u32 {
        let chosen = bindings
            .iter()
            .filter(|(ty, stages, _)| types.is_none_or(|types| types.contains(ty)) && stages.contains(stage));
        chosen.map(|binding| binding.2).sum()
    };
    at_most("the program", count(None, Stages::empty()), "samplers, images and blocks", LinkLimits::DESCRIPTORS)?;
    for (stage, who) in STAGES {
        kinds(limits)
            .into_iter()
            .try_for_each(|(what, types, most, _)| at_most(who, count(Some(types), stage), what, most))?;
        let blocks = |is_it: fn(Source) -> bool| {
            slots.iter().filter(|slot| slot.stages.contains(stage) && is_it(slot.source)).count() as u64
        };
        at_most(
            who,
            blocks(|source| matches!(source, Source::UniformBlock(_))),
            "uniform blocks",
            link.uniform_blocks(),
        )?;
        at_most(
            who,
            blocks(|source| matches!(source, Source::StorageBlock(_))),
            "storage blocks",
            link.storage_blocks(),
        )?;
        at_most(who, count(None, stage), "samplers, images and blocks", limits.max_per_stage_resources)?;
    }
    for (what, types, _, most) in kinds(limits) {
        at_most("the program", count(Some(types), Stages::empty()), what, most)?;
    }
    let outputs = reflection.outputs.iter().filter(|output| output.location.is_some()).count() as u32;
    let what = "outputs, images and storage blocks";
    at_most(
        STAGES[4].1,
        outputs + count(Some(&STORAGE), Stages::FRAGMENT),
        what,
        limits.max_fragment_combined_output_resources,
    )
}

/// Counters are only words of a storage buffer, but a program is still held to the limits that are reported.
fn check_counters(reflection: &Reflection) -> Result<(), String> {
    for buffer in &reflection.counter_buffers {
        at_most("the program", buffer.binding + 1, "binding points for atomic counters", LinkLimits::COUNTER_BUFFERS)?;
    }
    for stage in reflection.stages.iter().filter(|_| !reflection.counter_buffers.is_empty()) {
        let counters =
            reflection.uniforms.iter().filter(|own| own.ty == DataType::AtomicCounter && own.stages.contains(stage));
        let count: u64 = counters.map(|own| u64::from(own.array_len.unwrap_or(1))).sum();
        at_most(&format!("the {stage} shader"), count, "atomic counters", LinkLimits::STAGE_COUNTERS)?;
    }
    Ok(())
}

fn check_stages(limits: &vk::PhysicalDeviceLimits, reflection: &Reflection) -> Result<(), String> {
    if let Some(vertices) = reflection.patch_vertices {
        at_most(STAGES[1].1, vertices, "vertices in a patch", limits.max_tessellation_patch_size)?;
    }
    if let Some(geometry) = reflection.geometry {
        at_most(STAGES[3].1, geometry.max_vertices, "vertices", limits.max_geometry_output_vertices)?;
        at_most(STAGES[3].1, geometry.invocations, "invocations", limits.max_geometry_shader_invocations)?;
    }
    Ok(())
}

/// A device's limits, as the libGL holds programs to them.
#[derive(Clone, Copy, Debug)]
pub struct LinkLimits<'a>(pub &'a vk::PhysicalDeviceLimits);

impl LinkLimits<'_> {
    /// The most descriptors of a program.
    pub const DESCRIPTORS: u32 = 2048;
    /// What desktop drivers have in one stage. Games size arrays by this, so a phone's half a million would not do.
    pub const STAGE_STORAGE_BLOCKS: u32 = 16;
    const STAGE_UNIFORM_BLOCKS: u32 = 15;
    /// The binding points for atomic counters.
    pub const COUNTER_BUFFERS: u32 = 8;
    /// The atomic counters of one stage.
    pub const STAGE_COUNTERS: u32 = 4096;

    /// In one stage.
    pub fn uniform_blocks(self) -> u32 {
        // The loose uniforms take one.
        self.0.max_per_stage_descriptor_uniform_buffers.saturating_sub(1).min(Self::STAGE_UNIFORM_BLOCKS)
    }

    /// In one stage.
    pub fn storage_blocks(self) -> u32 {
        self.0.max_per_stage_descriptor_storage_buffers.min(Self::STAGE_STORAGE_BLOCKS)
    }

    /// The error names the limit that a translation passes, with the device's value and the program's need.
    pub fn check(self, reflection: &Reflection, spirv: &Spirv) -> Result<(), String> {
        let block_bytes = self.0.max_uniform_buffer_range;
        at_most("the program", spirv.loose_bytes, "bytes of uniforms outside blocks", block_bytes)?;
        for block in &reflection.uniform_blocks {
            at_most(&format!("uniform block `{}`", block.name), block.bytes, "bytes", block_bytes)?;
        }
        at_most(STAGES[5].1, spirv.shared_bytes, "bytes of shared variables", self.0.max_compute_shared_memory_size)?;
        check_stages(self.0, reflection)?;
        check_counters(reflection)?;
        check_descriptors(self, reflection, &slots(reflection, spirv))
    }
}
