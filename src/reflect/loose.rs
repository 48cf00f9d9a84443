//! The end of Vulkan's block of loose uniforms, where [`GlState`](crate::GlState) puts uniforms of its own.

use super::{Reflection, UniformStorage};
use crate::limits;

/// Offsets in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LooseBlockLayout {
    pub(crate) application_end: u32,
    /// An array of `vec4`.
    pub(crate) clip_planes: u32,
    /// A `float`.
    pub(crate) point_size: u32,
    /// A `vec4`.
    pub(crate) blend_color: u32,
    /// Two `vec4`.
    pub(crate) depth_clamp: u32,
    /// A `vec4` for each slot.
    pub(crate) level_ranges: u32,
    pub(crate) end: u32,
}

impl Reflection {
    pub(crate) fn loose_block_layout(&self) -> LooseBlockLayout {
        let clip_planes = self.loose_uniform_bytes.next_multiple_of(16);
        let point_size = clip_planes + 16 * limits::CLIP_DISTANCES;
        let (blend_color, depth_clamp, level_ranges) = (point_size + 16, point_size + 32, point_size + 64);
        let (application_end, end) = (self.loose_uniform_bytes, level_ranges + 16 * self.texture_slots());
        LooseBlockLayout { application_end, clip_planes, point_size, blend_color, depth_clamp, level_ranges, end }
    }

    /// One more than the highest slot of a sampler or an image.
    pub(crate) fn texture_slots(&self) -> u32 {
        let ends = self.uniforms.iter().filter_map(|uniform| match uniform.storage {
            UniformStorage::Texture { descriptor, .. } => {
                Some(descriptor.binding + descriptor.element + uniform.array_len.unwrap_or(1))
            }
            _ => None,
        });
        ends.max().unwrap_or(1)
    }
}
