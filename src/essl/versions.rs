//! What a module needs of ESSL's version, where SPIRV-Cross would write it for any version without a word.

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op};

use super::temporaries::Declared;
use crate::Stage;
use crate::device::EsslVersion;
use crate::spirv::words::Instruction;

const SAMPLED: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Multisampled {
    Texture,
    TextureArray,
    Image,
}

fn multisampled(declaration: Instruction<'_>) -> Option<Multisampled> {
    match *declaration.0 {
        _ if declaration.op() != Op::TypeImage => None,
        [_, _, _, _, _, 0, 1, SAMPLED, ..] => Some(Multisampled::Texture),
        [_, _, _, _, _, _, 1, SAMPLED, ..] => Some(Multisampled::TextureArray),
        [_, _, _, _, _, _, 1, ..] => Some(Multisampled::Image),
        _ => None,
    }
}

/// The first thing that the module declares and that no extension gives this version.
pub(super) fn missing_feature(module: &Declared, version: EsslVersion) -> Option<&'static str> {
    const HELPER: [u32; 2] = [Decoration::BuiltIn as u32, BuiltIn::HelperInvocation as u32];
    module.declarations().find_map(|declaration| match (declaration.op(), multisampled(declaration)) {
        (_, Some(Multisampled::Image)) => Some("multisampled images"),
        _ if version >= EsslVersion::V310 => None,
        (_, Some(_)) => Some("multisampled textures"),
        (Op::Decorate, _) if declaration.0[2..] == HELPER => Some("`gl_HelperInvocation`"),
        (Op::ExecutionMode, _) if declaration.0[2] == ExecutionMode::EarlyFragmentTests as u32 => {
            Some("`early_fragment_tests`")
        }
        _ => None,
    })
}

/// The extensions that a stage needs before ESSL 3.20.
pub(super) fn extensions_before_320(stage: Stage, module: &Declared) -> impl Iterator<Item = &'static str> {
    let has_array =
        module.declarations().any(|declaration| multisampled(declaration) == Some(Multisampled::TextureArray));
    let for_capability = move |capability| match capability {
        Capability::SampledCubeArray | Capability::ImageCubeArray => Some("GL_EXT_texture_cube_map_array"),
        Capability::InterpolationFunction => Some("GL_OES_shader_multisample_interpolation"),
        Capability::Geometry if stage == Stage::Fragment => Some("GL_EXT_geometry_shader"),
        _ => None,
    };
    let extensions = crate::spirv::declared_capabilities(&module.words).filter_map(for_capability);
    extensions.chain(has_array.then_some("GL_OES_texture_storage_multisample_2d_array"))
}
