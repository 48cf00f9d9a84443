//! The output folder, and the checks that nothing is lost by writing into it.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use glslate::Stage;

use crate::files;
use crate::input::ProgramInput;
use crate::wrong_call::WrongCall;

/// Creates `output`. `stage_file` names the file of a stage, given the path that a program's outputs start with.
pub fn prepare(
    output: &Path,
    programs: &[ProgramInput],
    stage_file: impl Fn(&Path, Stage) -> PathBuf,
) -> anyhow::Result<()> {
    if let Some(program) = programs.iter().find(|program| !files::stays_inside(&program.name)) {
        anyhow::bail!("a program is named `{}`, which leads out of the output folder", program.name.display());
    }
    refuse_shared_names(programs)?;
    refuse_overwriting_sources(programs, output, stage_file)?;
    fs::create_dir_all(output).with_context(|| format!("cannot create {}", output.display()))
}

/// Folders are made on demand, so that a program that fails leaves nothing behind.
pub fn write_file(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let written = match overwrite(path, bytes) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(files::folder_of(path)).and_then(|()| overwrite(path, bytes))
        }
        written => written,
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// The file is not emptied first, since ext4 would then flush it.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
    let old = file.metadata()?;
    // Its other name may be a source's, as after `cp -l`.
    if old.is_file() && old.nlink() > 1 {
        fs::remove_file(path)?;
        return fs::write(path, bytes);
    }
    if old.len() > bytes.len() as u64 {
        file.set_len(bytes.len() as u64)?;
    }
    file.write_all(bytes)
}

fn refuse_shared_names(programs: &[ProgramInput]) -> Result<(), WrongCall> {
    let mut names = HashSet::new();
    match programs.iter().find(|program| !names.insert(&program.name)) {
        Some(program) => Err(WrongCall(format!(
            "two programs are named `{}`, and one would overwrite the other: \
             give a folder that holds both, or translate them one at a time",
            program.name.display()
        ))),
        None => Ok(()),
    }
}

/// ESSL has the extensions of its source, so a careless `-o` would replace the user's shaders.
fn refuse_overwriting_sources(
    programs: &[ProgramInput],
    output: &Path,
    stage_file: impl Fn(&Path, Stage) -> PathBuf,
) -> Result<(), WrongCall> {
    let Ok(output) = output.canonicalize() else {
        return Ok(());
    };
    let plain = programs.iter().filter(|program| program.pack.is_none());
    let sources: Vec<&Path> = plain.flat_map(|program| &program.shaders).map(|(_, path)| path.as_path()).collect();
    // Resolving every file is slow, and needless when no source lies under the output.
    let folders: BTreeSet<&Path> = sources.iter().map(|path| files::folder_of(path)).collect();
    if !folders.iter().flat_map(|folder| folder.canonicalize()).any(|folder| folder.starts_with(&output)) {
        return Ok(());
    }
    let sources: HashSet<PathBuf> = sources.iter().flat_map(|path| path.canonicalize()).collect();
    for program in programs {
        for &(stage, _) in &program.shaders {
            let path = stage_file(&output.join(&program.name), stage);
            if path.canonicalize().is_ok_and(|path| sources.contains(&path)) {
                return Err(WrongCall(format!("the output would overwrite the input {}", path.display())));
            }
        }
    }
    Ok(())
}
