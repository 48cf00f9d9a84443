//! Khronos's tools, as oracles and as another compiler.

use std::fs;
use std::process::Command;

use glslate::passes::Module;

/// Runs a tool on a file with the given name and contents. Gives the file that it wrote, or what it complained of.
pub fn run(tool: &str, arguments: &[&str], input_name: &str, input: &[u8]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(input_name), input).unwrap();
    let mut command = Command::new(tool);
    let done = command.args(arguments).arg(input_name).current_dir(&folder).output();
    let done = done.unwrap_or_else(|error| panic!("cannot run {tool}, which tests/run installs: {error}"));
    if done.status.success() {
        Ok(fs::read(folder.path().join("out")).unwrap_or_default())
    } else {
        Err(String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned())
    }
}

/// Compiles the body of a GLSL 4.60 shader. `stage` is its file extension.
pub fn glslang(stage: &str, source: &str, flags: &[&str]) -> Module {
    let source = format!("#version 460\n{source}");
    let arguments = [flags, &["-o", "out"]].concat();
    let bytes = run("glslangValidator", &arguments, &format!("in.{stage}"), source.as_bytes());
    Module::from_bytes(&bytes.unwrap_or_else(|said| panic!("{said}"))).unwrap()
}
