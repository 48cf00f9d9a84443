//! Generates the entry points, the host's function table and the enums from Khronos's registry.

mod emit;
mod registry;
mod settled;

use std::collections::BTreeSet;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use registry::Registry;
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=build");
    // Without this, our references to our own gl* symbols could bind to another GL library in the process.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
    // The compiler threads and the cache's writer outlive a `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    let gl = Registry::parse(khronos_api::GL_XML)?;
    let glx = Registry::parse(khronos_api::GLX_XML)?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("enums.rs"), emit::enums(&gl)?)?;
    fs::write(out.join("gles.rs"), emit::host_functions(&gl)?)?;
    fs::write(out.join("entry_points.rs"), emit::entry_points(&gl, &overrides()?)?)?;
    fs::write(out.join("glx.rs"), emit::glx_refusals(&glx)?)?;
    Ok(())
}

/// The names that follow `fn` in the sources and look like GL commands.
fn overrides() -> Result<BTreeSet<String>, Box<dyn Error>> {
    let mut names = BTreeSet::new();
    for file in WalkDir::new("src") {
        let file = file?;
        if file.path().extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let source = fs::read_to_string(file.path())?;
        for code in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for rest in code.split("fn gl").skip(1) {
                let name: String = rest.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
                if name.starts_with(|c: char| c.is_ascii_uppercase() && c != 'X') {
                    names.insert(format!("gl{name}"));
                }
            }
        }
    }
    Ok(names)
}
