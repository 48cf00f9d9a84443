//! The process's one cache.

use std::sync::LazyLock;

use glslate::{Cache, CompileOptions, LinkOptions, Program, Stage};

use crate::error::Logged;

pub static CACHE: LazyLock<Cache> = LazyLock::new(|| {
    // SAFETY: the library is never unloaded, so the handler stays valid.
    unsafe { libc::atexit(flush) };
    Cache::from_environment()
});

/// Compiles and links a program of the libGL's own.
pub fn link_own(stages: &[(Stage, String)]) -> Logged<Program> {
    let compile = |(stage, source): &(Stage, String)| {
        CACHE.compile(*stage, source.as_str(), &CompileOptions::default()).map_err(|error| error.to_string())
    };
    let shaders = stages.iter().map(compile).collect::<Logged<Vec<_>>>()?;
    CACHE.link(&shaders, &LinkOptions::default()).map_err(|error| error.to_string())
}

/// A static is never dropped, and a short program would exit before its entries are written.
extern "C" fn flush() {
    CACHE.flush();
}
