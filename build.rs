//! Hashes the library's sources, so that no build reads another's cache entries.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let mut roots = vec![PathBuf::from("Cargo.toml"), PathBuf::from("Cargo.lock")];
    for entry in fs::read_dir("src")? {
        roots.push(entry?.path());
    }
    // The command's sources change no translation, and a vendored copy may have no lock file.
    roots.retain(|root| root != Path::new("src/bin") && root.exists());
    roots.sort();

    let mut identity = blake3::Hasher::new();
    for root in roots {
        println!("cargo::rerun-if-changed={}", root.display());
        for file in WalkDir::new(root).sort_by_file_name() {
            let file = file?;
            if file.file_type().is_file() {
                identity.update(blake3::hash(&fs::read(file.path())?).as_bytes());
            }
        }
    }
    println!("cargo::rustc-env=GLSLATE_SOURCE_HASH={}", identity.finalize());
    Ok(())
}
