//! Generates the entry points, the host's function table and the enums from Khronos's registry.

mod commands;
mod egl;
mod emit;
mod identity;
mod registry;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use registry::Registry;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build");
    // Without this, our references to our own gl* symbols could bind to another GL library in the process.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
    // The compiler threads and the cache's writer outlive a `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    identity::export()?;

    let gl = Registry::parse(khronos_api::GL_XML)?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("enums.rs"), emit::enums(&gl)?)?;
    fs::write(out.join("gles.rs"), emit::host_functions(&gl)?)?;
    fs::write(out.join("entry_points.rs"), emit::entry_points(&gl)?)?;
    egl::generate(&out)
}
