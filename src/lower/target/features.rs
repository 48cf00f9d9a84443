//! What a target can express. Lowering emulates what it lacks, or else refuses the stage.
//!
//! Of Vulkan's optional features, only those that can be emulated are here. `device/vulkan.rs` checks the finished
//! module against the rest.

use spirv::BuiltIn;

use super::Target;
use crate::device::{EsExtensions, EsslVersion, Subgroups, VulkanFeatures};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::Storage;
use crate::link::{Linked, LinkedStage};
use crate::reflect::CounterBuffer;
use crate::{Stage, TranslateOptions};

/// Each is true if the target has it.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Features {
    /// `gl_BaseVertex`, `gl_BaseInstance` and `gl_DrawID`. Without them, the driver sets uniforms.
    pub draw_parameters: bool,
    pub viewport_index: bool,
    /// Clip and cull distances, as far as the program has them.
    pub clip_distances: bool,
    pub geometry_stage: bool,
    pub noperspective: bool,
    /// Without them, a varying may be split, or wrapped in a block.
    pub varyings_of_any_type: bool,
    pub nested_arrays_of_varying_blocks: bool,
    /// A control shader's `gl_Position` can be made invariant without the shader asking.
    pub invariant_control_position: bool,
    /// `max_vertices = 0`
    pub empty_geometry_output: bool,
    /// `layout(depth_greater)` and its kin.
    pub depth_layouts: bool,
    /// A second source for blending.
    pub second_source: bool,
    /// Colour outputs that start at a component other than the first.
    pub color_components: bool,
    /// Likewise for attributes.
    pub attribute_components: bool,
    /// An array of colour outputs may keep the elements that the shader never names.
    pub unwritten_color_elements: bool,
    pub dynamic_color_indices: bool,

    /// Without them, a 2D texture of one row stands in.
    pub one_dimensional_textures: bool,
    /// Without them, the texels are folded into a 2D texture.
    pub buffer_textures: bool,
    /// Shadow arrays and shadow cubes take a level, a bias and an offset like other textures.
    pub levels_in_all_shadow_lookups: bool,
    /// Without it, a lookup outside the fragment stage names level 0.
    pub implicit_level_in_every_stage: bool,
    /// The sampler adds `GL_TEXTURE_LOD_BIAS` by itself.
    pub sampler_lod_bias: bool,
    pub gather: bool,
    /// A gather may have four offsets, or one that is no constant.
    pub gather_with_free_offsets: bool,
    pub lod_query: bool,
    pub level_count_query: bool,
    pub sample_count_query: bool,

    /// Without them, a sampler stands in, which can only be read.
    pub multisampled_images: bool,
    pub images_without_format: bool,
    /// Without them, an image is declared in the nearest wider format.
    pub all_image_formats: bool,
    /// Without them, an image that is both read and written may be declared twice.
    pub read_write_images_of_any_format: bool,
    /// `imageAtomicExchange` on an `r32f` image.
    pub float_image_exchange: bool,
    /// Without them, a counter is a word in a storage buffer.
    pub atomic_counters: bool,
    /// Without them, padding puts a block's members where the linker placed them.
    pub member_offsets: bool,
    /// Without them, a run-time index chooses among constant ones.
    pub dynamic_sampler_and_uniform_block_indices: bool,
    /// Likewise.
    pub dynamic_image_and_storage_block_indices: bool,

    pub precise: bool,
    /// `dFdxFine`, `dFdxCoarse` and their kin.
    pub derivative_control: bool,
    /// `bitCount`, `frexp` and the others that have a polyfill.
    pub bit_functions: bool,
    pub memory_barriers: bool,
    pub subgroups: Subgroups,
}

impl Features {
    pub(super) fn of(target: Target, program: &Linked, options: &TranslateOptions) -> Self {
        let (device, emulation) = (&options.device, &options.gl_state.emulation);
        let (vulkan, essl) = (target == Target::Vulkan, target == Target::Essl);
        let since = |version| vulkan || device.essl >= version;
        let is_rebound =
            |buffer: &CounterBuffer| options.gl_state.bindings.iter().any(|row| row.0 == buffer.descriptor.binding);
        let with = |extension| vulkan || device.has(extension);
        // Once one array is declared element by element on Vulkan, all are.
        let splits_arrays = vulkan && emulation.splits_arrays(&program.reflection);
        Self {
            draw_parameters: vulkan,
            viewport_index: vulkan,
            clip_distances: match target {
                Target::Vulkan => has_vulkan_distances(program, options),
                Target::Essl => device.has(EsExtensions::CLIP_DISTANCE),
            },
            geometry_stage: match target {
                Target::Vulkan => device.vulkan.contains(VulkanFeatures::GEOMETRY),
                Target::Essl => device.has(EsExtensions::GEOMETRY),
            },
            noperspective: with(EsExtensions::NOPERSPECTIVE),
            varyings_of_any_type: vulkan,
            nested_arrays_of_varying_blocks: vulkan,
            invariant_control_position: vulkan,
            empty_geometry_output: essl,
            depth_layouts: vulkan,
            second_source: with(EsExtensions::DUAL_SOURCE),
            color_components: vulkan,
            attribute_components: vulkan,
            unwritten_color_elements: vulkan,
            dynamic_color_indices: vulkan,

            one_dimensional_textures: vulkan && !emulation.one_d_as_2d,
            buffer_textures: with(EsExtensions::TEXTURE_BUFFER),
            levels_in_all_shadow_lookups: vulkan,
            implicit_level_in_every_stage: essl,
            sampler_lod_bias: vulkan,
            gather: since(EsslVersion::V310),
            gather_with_free_offsets: since(EsslVersion::V320),
            lod_query: with(EsExtensions::QUERY_LOD),
            level_count_query: vulkan,
            sample_count_query: vulkan,

            multisampled_images: vulkan && !emulation.samples_multisampled_images,
            images_without_format: vulkan,
            all_image_formats: vulkan,
            read_write_images_of_any_format: vulkan,
            float_image_exchange: vulkan,
            atomic_counters: essl && !program.reflection.counter_buffers.iter().any(is_rebound),
            member_offsets: vulkan,
            dynamic_sampler_and_uniform_block_indices: since(EsslVersion::V320) && !splits_arrays,
            dynamic_image_and_storage_block_indices: vulkan && !splits_arrays,

            precise: since(EsslVersion::V320),
            derivative_control: vulkan,
            bit_functions: since(EsslVersion::V310),
            memory_barriers: since(EsslVersion::V310),
            subgroups: if vulkan { device.subgroups } else { Subgroups::default() },
        }
    }
}

/// Vulkan has a feature for each kind. If one that the program needs is absent, both kinds are emulated.
fn has_vulkan_distances(program: &Linked, options: &TranslateOptions) -> bool {
    let uses = |kind| {
        let builtin = Some(BuiltinVariable::System(kind));
        let in_stage = |stage: &LinkedStage| stage.live_globals().any(|(_, global)| global.builtin == builtin);
        program.stages.iter().any(in_stage)
    };
    let has = |feature| options.device.vulkan.contains(feature);
    let clips = || options.gl_state.clip_planes != 0 || uses(BuiltIn::ClipDistance);
    // Mesa's drivers give a fragment shader that reads both kinds the wrong values.
    let reads = |kind| {
        program
            .stage(Stage::Fragment)
            .is_some_and(|stage| stage.builtin(BuiltinVariable::System(kind), Storage::In).is_some())
    };
    let reads_both = reads(BuiltIn::ClipDistance) && reads(BuiltIn::CullDistance);
    !reads_both
        && (has(VulkanFeatures::CLIP_DISTANCE) || !clips())
        && (has(VulkanFeatures::CULL_DISTANCE) || !uses(BuiltIn::CullDistance))
}
