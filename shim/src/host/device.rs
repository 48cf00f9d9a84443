//! The host as the translator sees it.

use glslate::{Device, Stage};

use super::gles;
use crate::gl::{self, Version, types::*};
use crate::{error, settings};

macro_rules! with_names {
    ($($name:ident),* $(,)?) => { &[$((gl::$name, concat!("GL_", stringify!($name)))),*] };
}

/// The limits that a profile may put below the host's.
const PROFILE_LIMITS: &[(GLenum, &str)] = with_names![
    MAX_VERTEX_TEXTURE_IMAGE_UNITS,
    MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS,
    MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS,
    MAX_GEOMETRY_TEXTURE_IMAGE_UNITS,
    MAX_TEXTURE_IMAGE_UNITS,
    MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
    MAX_TESS_CONTROL_INPUT_COMPONENTS,
    MAX_TESS_EVALUATION_INPUT_COMPONENTS,
    MAX_GEOMETRY_INPUT_COMPONENTS,
    MAX_FRAGMENT_INPUT_COMPONENTS,
    MAX_VERTEX_SHADER_STORAGE_BLOCKS,
];

/// The current context's driver, narrowed by `GLSLATE_DEVICE`, and with `GLSLATE_QUIRKS` applied last.
pub(super) fn detect(Version(major, minor): Version, has_extension: impl Fn(&str) -> bool, renderer: &str) -> Device {
    let settings = settings::get();
    let mut device = Device::gles(major.into(), minor.into(), has_extension)
        .with_limits(|pname| error::checked(|| gles::integer(pname) as u32).ok())
        .with_quirks_of(renderer);
    if let Some(profile) = &settings.profile {
        device = device.narrowed_to(profile);
    }
    settings.quirks.iter().fold(device, |device, &(quirk, on)| device.with_quirk(quirk, on))
}

/// The value that links are held to, if `GLSLATE_DEVICE` may have made it other than the host's.
pub fn narrowed_limit(pname: GLenum) -> Option<u32> {
    settings::get().profile.as_ref()?;
    let &(_, name) = PROFILE_LIMITS.iter().find(|row| row.0 == pname)?;
    let mut limits = Stage::ALL.iter().flat_map(|&stage| super::get().device.limits(stage));
    limits.find(|row| row.0 == name).map(|row| row.1)
}
