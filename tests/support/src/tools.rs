//! Khronos's tools, as oracles and as another compiler. They are taken from PATH.

use std::fs;
use std::path::Path;
use std::process::Command;

use glslate::passes::Module;

/// Runs a tool in a folder. Gives what it printed: `Ok` if it succeeded.
pub(crate) fn run_in(folder: &Path, tool: &str, arguments: &[&str]) -> Result<String, String> {
    let output = Command::new(tool).args(arguments).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {tool}, which tests/run installs: {error}"));
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(said) } else { Err(said) }
}

/// Runs a tool on a file with the given name and contents. Gives the file `out`, or what the tool complained of.
pub fn run(tool: &str, arguments: &[&str], input_name: &str, input: &[u8]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(input_name), input).unwrap();
    run_in(folder.path(), tool, &[arguments, &[input_name]].concat())?;
    Ok(fs::read(folder.path().join("out")).unwrap_or_default())
}

/// Compiles the body of a GLSL 4.60 shader. `stage` is its file extension.
pub fn glslang(stage: &str, source: &str, flags: &[&str]) -> Module {
    let source = format!("#version 460\n{source}");
    let arguments = [flags, &["-o", "out"]].concat();
    let bytes = run("glslangValidator", &arguments, &format!("in.{stage}"), source.as_bytes());
    Module::from_bytes(&bytes.unwrap_or_else(|said| panic!("{said}"))).unwrap()
}

/// A module as `spirv-dis` prints it.
pub fn disassemble(module: &[u8], flags: &[&str]) -> String {
    let text = run("spirv-dis", &[flags, &["-o", "out"]].concat(), "in.spv", module);
    String::from_utf8(text.unwrap_or_else(|said| panic!("{said}"))).unwrap()
}
