//! The programs to time, and one cold translation.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;

use glslate::{CompileOptions, LinkOptions, Program, Shader, Stage, TranslateOptions};
use walkdir::WalkDir;

pub const INPUT_VARIABLE: &str = "GLSLATE_BENCH_INPUT";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Essl,
    Vulkan,
}

/// A program's shaders, as an application would hand them to `glShaderSource`.
pub type Sources = Vec<(Stage, Vec<u8>)>;

/// The folder or pack that the environment names, or else the example shaders.
pub fn inputs() -> Vec<PathBuf> {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/shaders");
    match std::env::var_os(INPUT_VARIABLE) {
        Some(input) => vec![input.into()],
        None => vec![examples.join("game"), examples.join("pack")],
    }
}

/// Reads the programs of a folder or a shader pack, whose includes `glslate expand` resolves.
pub fn load(input: &Path) -> Vec<Sources> {
    let folder = tempfile::tempdir().unwrap();
    let mut expand = Command::new(env!("CARGO_BIN_EXE_glslate"));
    expand.arg("expand").arg(input).arg("-o").arg(folder.path()).status().unwrap();

    let mut programs = BTreeMap::<_, Sources>::new();
    for entry in WalkDir::new(folder.path()).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if let Some(stage) = path.extension().and_then(|extension| Stage::from_extension(extension.to_str()?)) {
            programs.entry(path.with_extension("")).or_default().push((stage, fs::read(&path).unwrap()));
        }
    }
    programs.into_values().collect()
}

pub fn translate(program: &Sources, target: Target) -> Result<(), Box<dyn Error>> {
    let compile = |(stage, source): &(Stage, Vec<u8>)| Shader::compile(*stage, &source[..], &CompileOptions::default());
    let shaders = program.iter().map(compile).collect::<Result<Vec<_>, _>>()?;
    let program = Program::link(&shaders, &LinkOptions::default())?;
    match target {
        Target::Essl => drop(black_box(program.to_essl(&TranslateOptions::default())?)),
        Target::Vulkan => drop(black_box(program.to_spirv(&TranslateOptions::default())?)),
    }
    Ok(())
}
