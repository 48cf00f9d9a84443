//! How large a device's work groups can be. A phone's two APIs differ in this.

use super::{Device, Limit};
use crate::Stage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GroupLimits {
    pub invocations: u32,
    pub sides: [u32; 3],
    pub shared_bytes: u32,
}

impl GroupLimits {
    pub const NONE: Self = Self { invocations: u32::MAX, sides: [u32::MAX; 3], shared_bytes: u32::MAX };

    pub fn narrowed_to(self, other: Self) -> Self {
        Self {
            invocations: self.invocations.min(other.invocations),
            sides: std::array::from_fn(|axis| self.sides[axis].min(other.sides[axis])),
            shared_bytes: self.shared_bytes.min(other.shared_bytes),
        }
    }

    /// Whether the device runs a group of this size as it is.
    pub fn holds(self, size: [u32; 3]) -> bool {
        let sides_fit = size.into_iter().zip(self.sides).all(|(side, most)| side <= most);
        sides_fit && size.into_iter().product::<u32>() <= self.invocations
    }
}

impl Device {
    pub(crate) fn gles_groups(&self) -> GroupLimits {
        let most = |limit| self.limit(limit, Stage::Compute).unwrap_or(u32::MAX);
        GroupLimits {
            invocations: most(Limit::GroupInvocations),
            sides: [Limit::GroupWidth, Limit::GroupHeight, Limit::GroupDepth].map(most),
            shared_bytes: most(Limit::SharedBytes),
        }
    }
}
