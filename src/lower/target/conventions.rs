//! Where the targets do one thing in different ways.

use super::Target;
use super::features::Features;
use crate::TranslateOptions;
use crate::device::EsExtensions;
use crate::link::Linked;

/// How a fragment shader that blends reads what its draw buffer holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::lower) enum DrawBufferRead {
    InputAttachment,
    /// From its own colour output.
    FramebufferFetch,
    /// From a texture that the driver has copied the buffer to.
    Copy,
}

/// Each is true if the target does it that way.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Conventions {
    /// Clip space runs from 0 to 1 in depth, and not from -1.
    pub depth_zero_to_one: bool,
    /// Rows are not flipped for Vulkan, so its origin for points is the lower left, where GL's is the upper.
    pub point_origin_lower_left: bool,
    /// Nothing is drawn of a point whose size was not written.
    pub points_need_size: bool,
    /// The instance's index counts from the base instance, and not from 0.
    pub instance_includes_base: bool,

    /// Only the program's outer inputs and outputs have locations, so that the driver may pack the rest.
    pub varyings_match_by_name: bool,
    /// Between the stages before the rasterizer, clip and cull distances are plain varyings.
    pub distances_pass_as_varyings: bool,
    /// `centroid` and `sample` are on outputs too, though only a fragment shader's inputs are sampled.
    pub sampling_qualifiers_at_both_ends: bool,
    /// Transform feedback is described in the code, and not by names given to the driver.
    pub captures_by_decoration: bool,
    /// The vertex stage stores what transform feedback captures.
    pub captures_by_stores: bool,

    /// A resource has its descriptor's binding, and not a GL unit or binding point.
    pub descriptor_sets: bool,
    /// The uniforms outside blocks, the driver's among them, are members of one block.
    pub loose_uniforms_in_block: bool,
    pub draw_buffer_read: DrawBufferRead,
    /// The shader counts its samples when asked to.
    pub counts_samples: bool,
    /// Converted inputs and border colours apply when asked for.
    pub vulkan_emulations: bool,
    /// What the stage takes of OpenGL ES's limits is counted.
    pub gles_limits: bool,
}

impl Conventions {
    pub(super) fn of(target: Target, program: &Linked, options: &TranslateOptions, features: &Features) -> Self {
        let (device, emulation) = (&options.device, &options.gl_state.emulation);
        let (vulkan, essl) = (target == Target::Vulkan, target == Target::Essl);
        let captures_by_stores = vulkan && emulation.stores_captures_of(&program.reflection);
        let draw_buffer_read = match target {
            Target::Vulkan if emulation.reads_copies => DrawBufferRead::Copy,
            Target::Vulkan => DrawBufferRead::InputAttachment,
            Target::Essl if device.has(EsExtensions::FRAMEBUFFER_FETCH) => DrawBufferRead::FramebufferFetch,
            Target::Essl => DrawBufferRead::Copy,
        };
        Self {
            depth_zero_to_one: vulkan,
            point_origin_lower_left: vulkan,
            points_need_size: vulkan,
            instance_includes_base: vulkan,

            varyings_match_by_name: essl,
            distances_pass_as_varyings: essl || !features.clip_distances,
            sampling_qualifiers_at_both_ends: essl,
            captures_by_decoration: vulkan && !captures_by_stores,
            captures_by_stores,

            descriptor_sets: vulkan,
            loose_uniforms_in_block: vulkan,
            draw_buffer_read,
            counts_samples: essl,
            vulkan_emulations: vulkan,
            gles_limits: essl,
        }
    }
}
