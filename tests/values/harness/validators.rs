//! Khronos's tools, taken from PATH.

use std::io::{Seek, Write};
use std::process::Command;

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

pub fn check_essl(stages: &[(Stage, String)]) -> Result<(), String> {
    for (stage, source) in stages {
        run("glslangValidator", &["--stdin", "-S", stage.extension()], source.as_bytes())
            .map_err(|said| format!("{stage} shader: {said}"))?;
    }
    Ok(())
}

pub fn disassemble(words: &[u32]) -> String {
    run("spirv-dis", &["-"], bytemuck::cast_slice(words)).unwrap()
}
