//! The built-in profiles.

use super::gl_limits::GlLimit;
use super::limits::Limit;
use super::phones::Phone::{self, *};
use super::{Device, EsslVersion, Quirk, VulkanProfile};
use crate::Stage;

pub(super) struct Vendor {
    /// Words by which `GL_RENDERER` gives its drivers away.
    pub renderers: &'static [&'static str],
    pub quirks: &'static [Quirk],
}

const QUALCOMM: Vendor = Vendor {
    renderers: &["Adreno"],
    quirks: &[
        Quirk::FlattenCapturedBlocks,
        Quirk::CopyConstantStructArrays,
        Quirk::SplitStructVaryings,
        Quirk::ConstantClipDistanceIndices,
        Quirk::ZeroWithoutLoops,
    ],
};
const ARM: Vendor = Vendor { renderers: &["Mali", "Immortalis"], quirks: &[Quirk::AssignMatrixColumns] };
const IMAGINATION: Vendor =
    Vendor { renderers: &["PowerVR"], quirks: &[Quirk::TransposeRowMajor, Quirk::SimpleStructArguments] };

pub(super) const VENDORS: [Vendor; 3] = [QUALCOMM, ARM, IMAGINATION];

pub(super) enum Profile {
    /// A version with no extensions and no limits.
    Bare(EsslVersion),
    /// What all of some phones have.
    Phones(Vendor, &'static [Phone]),
    Angle,
}

pub(super) const PROFILES: [(&str, Profile); 14] = [
    ("es3.0", Profile::Bare(EsslVersion::V300)),
    ("es3.1", Profile::Bare(EsslVersion::V310)),
    ("es3.2", Profile::Bare(EsslVersion::V320)),
    ("adreno", Profile::Phones(QUALCOMM, &[Adreno610, Adreno740])),
    ("mali", Profile::Phones(ARM, &[MaliG52, MaliG610, MaliG715])),
    ("powervr", Profile::Phones(IMAGINATION, &[PowerVrGe8320])),
    ("angle", Profile::Angle),
    ("adreno-610", Profile::Phones(QUALCOMM, &[Adreno610])),
    ("adreno-740", Profile::Phones(QUALCOMM, &[Adreno740])),
    ("mali-g52", Profile::Phones(ARM, &[MaliG52])),
    ("mali-g610", Profile::Phones(ARM, &[MaliG610])),
    ("mali-g715", Profile::Phones(ARM, &[MaliG715])),
    ("powervr-ge8320", Profile::Phones(IMAGINATION, &[PowerVrGe8320])),
    ("vulkan1.1", Profile::Bare(EsslVersion::V320)),
];

impl Profile {
    pub fn device(&self) -> Device {
        match self {
            &Self::Bare(essl) => Device { essl, ..Device::default() },
            Self::Phones(vendor, phones) => {
                let device = |phone: &Phone| Device {
                    extensions: phone.extensions(),
                    limits: phone.limits(),
                    ..Device::default()
                };
                let common = phones.iter().map(device).reduce(|common, other| common.narrowed_to(&other));
                VulkanProfile::of(phones).apply(common.expect("a profile has a phone").with_quirks(vendor.quirks))
            }
            Self::Angle => angle(),
        }
    }
}

/// ANGLE's limits are those of the GPU below it. Assumed: the samplers that ES promises, and the varyings and draw
/// buffers of desktop GL 4.
fn angle() -> Device {
    let mut device = Device { essl: EsslVersion::V310, ..Device::default() };
    device.limits.lower_to(GlLimit::DrawBuffers, 8);
    for (limit, value) in [(Limit::Samplers, 16), (Limit::InputComponents, 128)] {
        for in_stage in Stage::ALL.iter().filter_map(|&stage| limit.in_stage(stage)) {
            device.limits.lower_to(in_stage, value);
        }
    }
    device
}
