//! `glslate devices`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use glslate::{Device, Quirk, Stage};

/// The profiles that ESSL is written for.
fn gles_profiles() -> impl Iterator<Item = (&'static str, Device)> {
    let names = Device::NAMES.iter().filter(|name| !name.starts_with("vulkan"));
    names.filter_map(|&name| Some((name, Device::named(name)?)))
}

pub fn print_profiles() -> io::Result<()> {
    let mut out = io::stdout().lock();
    for (name, device) in gles_profiles() {
        let (major, minor) = device.gles_version();
        writeln!(out, "{name:10} OpenGL ES {major}.{minor}")?;
        for extension in device.extensions() {
            writeln!(out, "    extension {extension}")?;
        }
        let limits: BTreeMap<String, u32> = Stage::ALL.iter().flat_map(|&stage| device.limits(stage)).collect();
        for (limit, value) in limits {
            writeln!(out, "    limit     {limit} = {value}")?;
        }
        for quirk in Quirk::ALL.iter().filter(|&&quirk| device.has_quirk(quirk)) {
            writeln!(out, "    quirk     {}", quirk.name())?;
        }
    }
    writeln!(out, "{:10} Vulkan 1.1, for --target vulkan\n\nQuirks, for --quirk and GLSLATE_QUIRKS:", "vulkan1.1")?;
    for quirk in Quirk::ALL {
        writeln!(out, "{}\n    {}\n    Source: {}", quirk.name(), quirk.description(), quirk.source())?;
    }
    Ok(())
}
