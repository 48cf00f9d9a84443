//! The host as the translator sees it, and as `GLSLATE_DEVICE` narrows it.

use glslate::Device;

use super::gles;
use crate::gl::{self, Version, types::*};
use crate::{error, settings};

/// Some drivers link a program that goes past these, so the host itself is left to judge.
const LOOSELY_HELD: [GLenum; 3] =
    [gl::MIN_PROGRAM_TEXEL_OFFSET, gl::MAX_PROGRAM_TEXEL_OFFSET, gl::MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS];

/// The current context's driver, narrowed by `GLSLATE_DEVICE`, and with `GLSLATE_QUIRKS` applied last.
pub(super) fn detect(Version(major, minor): Version, has_extension: impl Fn(&str) -> bool, renderer: &str) -> Device {
    let settings = settings::get();
    let mut device = Device::gles(major.into(), minor.into(), has_extension)
        .with_limits(|pname| own_limit(pname).filter(|_| !LOOSELY_HELD.contains(&pname)))
        .with_indexed_limits(own_indexed_limit)
        .with_quirks_of(renderer);
    if let Some(profile) = &settings.profile {
        device = device.narrowed_to(profile);
    }
    settings.quirks.iter().fold(device, |device, &(quirk, on)| device.with_quirk(quirk, on))
}

fn own_limit(pname: GLenum) -> Option<u32> {
    error::checked(|| gles::integer(pname) as u32).ok()
}

fn own_indexed_limit(pname: GLenum, index: GLuint) -> Option<u32> {
    let mut value = 0;
    // SAFETY: an indexed limit is one value.
    error::checked(|| unsafe { gles::GetIntegeri_v(pname, index, &mut value) }).ok()?;
    Some(value as u32)
}

/// The lower of the host's value and the profile's, if `GLSLATE_DEVICE` names one that has the limit.
pub fn narrowed_limit(pname: GLenum) -> Option<u32> {
    let of_profile = settings::get().profile.as_ref()?.gl_limit(pname)?;
    Some(own_limit(pname)?.min(of_profile))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::Features;

    /// Otherwise no profile could have the feature, whatever its phone has.
    #[test]
    fn a_profile_can_hold_an_extension_for_every_feature() {
        let everything = Device::gles(3, 2, |_| true);
        assert_eq!(Features::of(Version(3, 2), |name| everything.has_extension(name)), Features::all());
    }
}
