//! Hashes the libGL's sources, so that no build reads what another has recorded in the cache.

use std::error::Error;
use std::fs;

use walkdir::WalkDir;

pub fn export() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    let mut identity = blake3::Hasher::new();
    for file in WalkDir::new("src").sort_by_file_name() {
        let file = file?;
        if file.file_type().is_file() {
            identity.update(blake3::hash(&fs::read(file.path())?).as_bytes());
        }
    }
    println!("cargo::rustc-env=GLSLATE_GL_SOURCE_HASH={}", identity.finalize());
    Ok(())
}
