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
use crate::TranslateOptions;
use crate::device::GroupLimits;
use crate::link::Linked;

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
    pub group_limits: GroupLimits,
}

impl TargetProperties {
    pub fn of(target: Target, program: &Linked, options: &TranslateOptions) -> Self {
        let features = Features::of(target, program, options);
        Self {
            features,
            conventions: Conventions::of(target, program, options, &features),
            workarounds: Workarounds::of(target, &options.device),
            group_limits: match target {
                Target::Vulkan => options.device.vulkan_groups,
                Target::Essl => options.device.gles_groups(),
            },
        }
    }
}
