//! Asks the host what it can do, narrowed by `GLSLATE_DEVICE`.

use std::collections::BTreeSet;

use glslate::Device;

use super::features::{FEATURES, Features};
use super::limits::{self, own_indexed_limit, own_limit};
use super::{formats, host};
use crate::backend::Caps;
use crate::gl::{self, Version, types::*};
use crate::settings;

/// Some drivers link a program that goes past these, so the host itself is left to judge.
const LOOSELY_HELD: [GLenum; 3] =
    [gl::MIN_PROGRAM_TEXEL_OFFSET, gl::MAX_PROGRAM_TEXEL_OFFSET, gl::MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS];

pub fn read() -> Caps {
    host::load(Version(3, 0), |_| false);
    let mut version = Version(host::integer(gl::MAJOR_VERSION) as u8, host::integer(gl::MINOR_VERSION) as u8);
    let mut extensions: BTreeSet<_> = host::string(gl::EXTENSIONS).split_whitespace().map(str::to_owned).collect();
    if let Some(profile) = &settings::get().profile {
        let (major, minor) = profile.gles_version();
        version = version.min(Version(major as u8, minor as u8));
        extensions.retain(|name| profile.extensions().any(|kept| kept == name));
    }
    host::load(version, |name| extensions.contains(name));

    let features = *FEATURES.get_or_init(|| Features::of(version, |name| extensions.contains(name)));
    let device_name = host::string(gl::RENDERER);
    tracing::info!("host: {device_name}, {}, {features:?}", host::string(gl::VERSION));
    let mut reported = limits::reported();
    let device = detect(version, |name| extensions.contains(name), &device_name);
    let without_storage = limits::add_early_storage(&device, &mut reported);
    Caps {
        backend: "GLES",
        device,
        device_name,
        limits: limits::checked(&reported),
        without_storage,
        abilities: features.abilities(),
        formats: formats::table(),
        reported,
    }
}

/// The current context's driver, narrowed by `GLSLATE_DEVICE`, and with `GLSLATE_QUIRKS` applied last.
fn detect(Version(major, minor): Version, has_extension: impl Fn(&str) -> bool, renderer: &str) -> Device {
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
