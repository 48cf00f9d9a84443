//! `glslate run`: starts a program with the shim as its GL and EGL.

use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::ErrorKind;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, ensure};

use crate::wrong_call::WrongCall;

const SHIM: &str = "libglslate_gl.so";

/// The names under which programs link or open GL, GLX and EGL.
const ALIASES: [&str; 8] = [
    "libGL.so.1",
    "libGL.so",
    "libGLX.so.0",
    "libGLX.so",
    "libOpenGL.so.0",
    "libOpenGL.so",
    "libEGL.so.1",
    "libEGL.so",
];

#[derive(clap::Args)]
pub struct Args {
    /// The program to run
    program: OsString,
    /// Its arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// Replaces this process, so that signals and the exit status are the program's own.
pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let shim = env::current_exe()?.with_file_name(SHIM);
    ensure!(shim.is_file(), "{} is missing; `cargo build --workspace` builds it", shim.display());

    let inherited = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    // An empty entry would put the working directory on the path.
    let inherited = env::split_paths(&inherited).filter(|folder| !folder.as_os_str().is_empty());
    let search_path = env::join_paths([alias_folder(&shim)?].into_iter().chain(inherited))?;

    let error = Command::new(&args.program).args(&args.arguments).env("LD_LIBRARY_PATH", search_path).exec();
    Err(WrongCall(format!("cannot run {}: {error}", args.program.display())).into())
}

/// A folder of links to the shim. It outlives this process, so it is in the user's cache, one for each shim.
fn alias_folder(shim: &Path) -> anyhow::Result<PathBuf> {
    let cache = dirs::cache_dir().context("no cache folder: set XDG_CACHE_HOME")?;
    let identity = BuildHasherDefault::<DefaultHasher>::new().hash_one(shim);
    let folder = cache.join("glslate-run").join(format!("{identity:016x}"));
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    for alias in ALIASES.map(|name| folder.join(name)) {
        match symlink(shim, &alias) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => made.with_context(|| format!("cannot make {}", alias.display()))?,
        }
    }
    Ok(folder)
}
