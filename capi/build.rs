//! Names the shared library after its minor version, since the header's structs may change with that.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Android's installer takes no library with a version after `.so`.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        let (major, minor) = (env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"));
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libglslate_c.so.{major}.{minor}");
    }
}
