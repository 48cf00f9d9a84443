//! Where the checkout and the built product are.

use std::env;
use std::path::{Path, PathBuf};

/// A path from the root of the checkout.
pub fn in_checkout(path: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in tests/support");
    root.join(path)
}

/// The `glslate` command of the build that this executable belongs to.
pub fn glslate() -> PathBuf {
    let executable = env::current_exe().unwrap();
    // A program lies beside the command, and a test in the folder `deps` there.
    let nearby = executable.ancestors().skip(1).take(2).map(Path::to_owned);
    // With a `build-dir` of its own a test lies elsewhere, but Cargo puts the command's folder on this path.
    let library_path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let mut candidates = nearby.chain(env::split_paths(&library_path)).map(|folder| folder.join("glslate"));
    candidates.find(|path| path.is_file()).expect("the command, which `cargo build --workspace` builds")
}

/// The libGL beside the command, unless `TEST_LIBGL` names another build.
pub fn libgl() -> PathBuf {
    env::var_os("TEST_LIBGL").map_or_else(|| glslate().with_file_name("libglslate_gl.so"), PathBuf::from)
}
