//! Khronos's tools, taken from PATH.

use std::io::{Seek, Write};
use std::process::Command;
use std::sync::LazyLock;

use glslate::Stage;

/// What the tool printed: `Ok` if it succeeded.
fn run(tool: &str, arguments: &[&str], input: &[u8]) -> Result<String, String> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).unwrap();
    file.rewind().unwrap();
    let output = Command::new(tool).args(arguments).stdin(file).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {tool}, which tests/run installs: {error}"));
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(said) } else { Err(format!("{tool} refuses it:\n{said}")) }
}

pub fn check_spirv(stages: &[(Stage, Vec<u32>)]) -> Result<(), String> {
    for (stage, words) in stages {
        run("spirv-val", &["--target-env", "vulkan1.1", "-"], bytemuck::cast_slice(words))
            .map_err(|said| format!("{stage} shader: {said}"))?;
    }
    Ok(())
}

/// glslang's limits, which stand for a device's, with as many counter buffers as the tests bind on Mesa.
static LIMITS: LazyLock<String> = LazyLock::new(|| {
    run("glslangValidator", &["-c"], &[]).unwrap().replace("MaxAtomicCounterBindings 1", "MaxAtomicCounterBindings 2")
});

pub fn check_essl(stages: &[(Stage, String)]) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path.display().to_string()
    };
    let mut files = vec![write("limits.conf", &LIMITS)];
    // glslang does not have this extension, so Mesa alone judges a stage that needs it.
    let known = stages.iter().filter(|(_, source)| !source.contains("#extension GL_EXT_clip_cull_distance"));
    files.extend(known.map(|(stage, source)| write(&format!("shader.{}", stage.extension()), source)));
    run("glslangValidator", &files.iter().map(String::as_str).collect::<Vec<_>>(), &[]).map(drop)
}

pub fn disassemble(words: &[u32]) -> String {
    run("spirv-dis", &["-"], bytemuck::cast_slice(words)).unwrap()
}
