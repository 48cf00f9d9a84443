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
use serde_json::json;

use crate::wrong_call::WrongCall;

const SHIM: &str = "libglslate_gl.so";

/// The names under which programs link or open GL, GLX, GLES and EGL. The last is the one that libglvnd makes of
/// [`VENDOR`].
const ALIASES: [&str; 13] = [
    "libGL.so.1",
    "libGL.so",
    "libGLX.so.0",
    "libGLX.so",
    "libOpenGL.so.0",
    "libOpenGL.so",
    "libEGL.so.1",
    "libEGL.so",
    "libGLESv2.so.2",
    "libGLESv2.so",
    "libGLESv1_CM.so.1",
    "libGLESv1_CM.so",
    "libGLX_glslate.so.0",
];

/// A program may open the system's libglvnd by its path. That is given the shim as its first driver, which then says so.
const VENDOR: &str = "glslate";
const VENDOR_FILE: &str = "glslate.json";
const VENDOR_FILES: &str = "__EGL_VENDOR_LIBRARY_FILENAMES";
const VENDOR_FOLDERS: &str = "__EGL_VENDOR_LIBRARY_DIRS";
const USUAL_VENDOR_FOLDERS: [&str; 2] = ["/etc/glvnd/egl_vendor.d", "/usr/share/glvnd/egl_vendor.d"];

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

    let folder = alias_folder(&shim)?;
    let mut command = Command::new(&args.program);
    command.args(&args.arguments).env("LD_LIBRARY_PATH", in_front(&folder, env::var_os("LD_LIBRARY_PATH"))?);
    if env::var_os("GLSLATE_ES_CONTEXTS").is_none() {
        command.env("GLSLATE_ES_CONTEXTS", "1");
    }
    name_as_vendor(&mut command, &folder)?;
    let error = command.exec();
    Err(WrongCall(format!("cannot run {}: {error}", args.program.display())).into())
}

/// A list of paths, with one more at its start.
fn in_front(first: &Path, list: Option<OsString>) -> anyhow::Result<OsString> {
    let list = list.unwrap_or_default();
    // An empty entry would stand for the working directory.
    let rest = env::split_paths(&list).filter(|path| !path.as_os_str().is_empty());
    Ok(env::join_paths([first.to_owned()].into_iter().chain(rest))?)
}

fn name_as_vendor(command: &mut Command, folder: &Path) -> anyhow::Result<()> {
    command.env("__GLX_VENDOR_LIBRARY_NAME", VENDOR);
    // The variable replaces libglvnd's own folders, so it is set only where those are known.
    let has_usual = USUAL_VENDOR_FOLDERS.iter().any(|usual| Path::new(usual).is_dir());
    let folders = env::var_os(VENDOR_FOLDERS).or_else(|| has_usual.then(|| USUAL_VENDOR_FOLDERS.join(":").into()));
    if let files @ Some(_) = env::var_os(VENDOR_FILES) {
        command.env(VENDOR_FILES, in_front(&folder.join(VENDOR_FILE), files)?);
    } else if folders.is_some() {
        command.env(VENDOR_FOLDERS, in_front(folder, folders)?);
    }
    Ok(())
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
    let description = folder.join(VENDOR_FILE);
    if !description.exists() {
        let json = json!({ "file_format_version": "1.0.0", "ICD": { "library_path": shim.to_string_lossy() } });
        fs::write(&description, json.to_string()).with_context(|| format!("cannot write {}", description.display()))?;
    }
    Ok(folder)
}
