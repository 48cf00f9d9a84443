//! What a module needs of ESSL's version, where SPIRV-Cross would write it for any version without a word.

use spirv::{BuiltIn, Capability, ExecutionMode, Op};

use super::temporaries::Declared;
use crate::Stage;
use crate::device::EsslVersion;
use crate::spirv::view;
use crate::spirv::words::Instruction;

/// For a multisampled texture, whether it has layers.
fn multisampled(declaration: Instruction<'_>) -> Option<bool> {
    let image: view::TypeImage = declaration.try_view()?;
    image.multisampled.then_some(image.arrayed)
}

/// The first thing that the module declares and that no extension gives this version.
pub(super) fn missing_feature(module: &Declared, version: EsslVersion) -> Option<&'static str> {
    module.declarations().find_map(|declaration| match (declaration.op(), multisampled(declaration)) {
        _ if version >= EsslVersion::V310 => None,
        (_, Some(_)) => Some("multisampled textures"),
        (Op::Decorate, _) if declaration.view::<view::Decorate>().is_builtin(BuiltIn::HelperInvocation) => {
            Some("`gl_HelperInvocation`")
        }
        (Op::ExecutionMode, _)
            if declaration.view::<view::ExecutionMode>().mode == ExecutionMode::EarlyFragmentTests =>
        {
            Some("`early_fragment_tests`")
        }
        _ => None,
    })
}

/// The extensions that a stage needs before ESSL 3.20.
pub(super) fn extensions_before_320(stage: Stage, module: &Declared) -> impl Iterator<Item = &'static str> {
    let has_array = module.declarations().any(|declaration| multisampled(declaration) == Some(true));
    let for_capability = move |capability| match capability {
        Capability::SampledCubeArray | Capability::ImageCubeArray => Some("GL_EXT_texture_cube_map_array"),
        Capability::InterpolationFunction => Some("GL_OES_shader_multisample_interpolation"),
        Capability::Geometry if stage == Stage::Fragment => Some("GL_EXT_geometry_shader"),
        _ => None,
    };
    let extensions = crate::spirv::declared_capabilities(&module.words).filter_map(for_capability);
    extensions.chain(has_array.then_some("GL_OES_texture_storage_multisample_2d_array"))
}
