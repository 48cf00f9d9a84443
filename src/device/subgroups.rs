//! What a Vulkan device's own subgroups can do.

use super::Device;
use crate::Stage;

/// The size of an emulated subgroup in a compute shader that can tell. Shaders that assume a size assume at least this.
pub(crate) const EMULATED_SUBGROUP_SIZE: u32 = 32;

bitflags::bitflags! {
    /// The bits are those of `VkSubgroupFeatureFlags`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct SubgroupFeatures: u32 {
        const BASIC = 1;
        const VOTE = 1 << 1;
        const ARITHMETIC = 1 << 2;
        const BALLOT = 1 << 3;
        const SHUFFLE = 1 << 4;
        const SHUFFLE_RELATIVE = 1 << 5;
        const CLUSTERED = 1 << 6;
        const QUAD = 1 << 7;
    }
}

/// The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Subgroups {
    pub size: u32,
    /// By stage.
    pub features: [SubgroupFeatures; Stage::ALL.len()],
}

impl Subgroups {
    /// Subgroups of one invocation count as none, since the emulation does as well.
    pub fn new(size: u32, features: SubgroupFeatures, is_in: impl Fn(Stage) -> bool) -> Self {
        let of_stage = |index| if size > 1 && is_in(Stage::ALL[index]) { features } else { SubgroupFeatures::empty() };
        Self { size, features: std::array::from_fn(of_stage) }
    }

    pub fn narrowed_to(self, other: Self) -> Self {
        let features = std::array::from_fn(|stage| self.features[stage] & other.features[stage]);
        Self { size: self.size.min(other.size), features }
    }
}

impl Device {
    /// What `GL_SUBGROUP_SIZE_KHR` should answer: the size of the device's own subgroups, or else of the largest that
    /// glslate emulates. An emulated stage may have smaller or larger ones, which its `gl_SubgroupSize` gives.
    pub fn subgroup_size(&self) -> u32 {
        if self.subgroups.size > 1 { self.subgroups.size } else { EMULATED_SUBGROUP_SIZE }
    }
}
