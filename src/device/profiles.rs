//! The built-in profiles.

use super::limits::Limit;
use super::{EsExtensions, EsslVersion, Quirk};
use crate::Stage;

pub(super) struct Profile {
    pub name: &'static str,
    pub essl: EsslVersion,
    pub extensions: EsExtensions,
    pub quirks: &'static [Quirk],
    /// A limit, the stage that it holds for (or all), and its value.
    pub limits: &'static [&'static [(Limit, Option<Stage>, u32)]],
    /// Words by which `GL_RENDERER` gives such a driver away.
    pub renderers: &'static [&'static str],
}

/// Assumed of every phone: the samplers that ES promises, and the varyings and draw buffers of desktop GL 4.
const PHONE: &[(Limit, Option<Stage>, u32)] =
    &[(Limit::Samplers, None, 16), (Limit::InputComponents, None, 128), (Limit::DrawBuffers, None, 8)];

const fn plain(name: &'static str, essl: EsslVersion) -> Profile {
    Profile { name, essl, extensions: EsExtensions::empty(), quirks: &[], limits: &[], renderers: &[] }
}

pub(super) const PROFILES: [Profile; 8] = [
    plain("es3.0", EsslVersion::V300),
    plain("es3.1", EsslVersion::V310),
    plain("es3.2", EsslVersion::V320),
    Profile {
        extensions: EsExtensions::CLIP_DISTANCE,
        quirks: &[
            Quirk::FlattenCapturedBlocks,
            Quirk::CopyConstantStructArrays,
            Quirk::SplitStructVaryings,
            Quirk::ConstantClipDistanceIndices,
            Quirk::ZeroWithoutLoops,
        ],
        limits: &[PHONE],
        renderers: &["Adreno"],
        ..plain("adreno", EsslVersion::V320)
    },
    Profile {
        quirks: &[Quirk::AssignMatrixColumns],
        limits: &[PHONE, &[(Limit::StorageBlocks, Some(Stage::Vertex), 0)]],
        renderers: &["Mali", "Immortalis"],
        ..plain("mali", EsslVersion::V320)
    },
    Profile {
        quirks: &[Quirk::TransposeRowMajor, Quirk::SimpleStructArguments],
        limits: &[PHONE],
        renderers: &["PowerVR"],
        ..plain("powervr", EsslVersion::V320)
    },
    Profile { limits: &[PHONE], ..plain("angle", EsslVersion::V310) },
    plain("vulkan1.1", EsslVersion::V320),
];
