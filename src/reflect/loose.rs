//! The end of Vulkan's block of loose uniforms, where [`GlState`] puts uniforms of its own.

use super::Reflection;
use crate::{GlState, limits};

/// Offsets in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LooseBlockLayout {
    application_end: u32,
    /// An array of `vec4`.
    pub(crate) clip_planes: u32,
    /// A `float`.
    pub(crate) point_size: u32,
}

impl Reflection {
    pub(crate) fn loose_block_layout(&self) -> LooseBlockLayout {
        let clip_planes = self.loose_uniform_bytes.next_multiple_of(16);
        let point_size = clip_planes + 16 * limits::CLIP_DISTANCES;
        LooseBlockLayout { application_end: self.loose_uniform_bytes, clip_planes, point_size }
    }
}

impl LooseBlockLayout {
    pub(crate) fn most_bytes(self) -> u32 {
        self.point_size + 4
    }

    pub(crate) fn bytes_under(self, state: &GlState) -> u32 {
        if state.point_size_uniform {
            self.most_bytes()
        } else if state.clip_planes != 0 {
            self.point_size
        } else {
            self.application_end
        }
    }
}
