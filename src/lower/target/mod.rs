//! All that lowering knows of its target, decided once for each stage.
//!
//! The rest of lowering asks for a property by name, and never which target it has.

mod conventions;
mod features;
mod workarounds;

use self::conventions::Conventions;
pub(super) use self::conventions::DrawBufferRead;
use self::features::Features;
use self::workarounds::Workarounds;
use crate::Device;

/// Who will read the SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Vulkan,
    /// SPIRV-Cross, which wants plain uniforms and is not held to Vulkan's rules.
    Essl,
}

#[derive(Clone, Copy)]
pub(super) struct TargetProperties {
    pub features: Features,
    pub conventions: Conventions,
    pub workarounds: Workarounds,
}

impl TargetProperties {
    pub fn of(target: Target, device: &Device) -> Self {
        Self {
            features: Features::of(target, device),
            conventions: Conventions::of(target, device),
            workarounds: Workarounds::of(target, device),
        }
    }
}
