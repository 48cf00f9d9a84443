//! Judges paths, and reads files up to a bound.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path};

use anyhow::ensure;

pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// The most that the library compiles.
const MAX_SOURCE_MIB: u64 = 64;

/// Dot files, and the folder of `._` twins that macOS adds to a zip.
pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

/// The folder that holds `file`, in a form that can be opened.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a path, joined to a folder, names something under that folder.
pub fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// Reads a shader that is in no pack.
pub fn read_source(path: &Path) -> anyhow::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_SOURCE_MIB << 20) as usize);
    read_limited(file, MAX_SOURCE_MIB, &mut bytes)?;
    Ok(bytes)
}

pub fn read_limited(reader: impl Read, most_mib: u64, bytes: &mut Vec<u8>) -> anyhow::Result<()> {
    let read = reader.take((most_mib << 20) + 1).read_to_end(bytes)?;
    ensure!(read as u64 <= most_mib << 20, "it is larger than {most_mib} MiB");
    Ok(())
}
