//! The shader tests in tests/cases, run by piglit's `shader_runner` in the default dialect.

use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

fn shader_runner() -> PathBuf {
    format!("/usr/lib/{}-linux-gnu/piglit/bin/shader_runner", std::env::consts::ARCH).into()
}

/// What a case said, unless it passed.
fn failure(case: &Path, environment: &[(&str, &str)]) -> Option<String> {
    let output = Command::new(env!("CARGO_BIN_EXE_glslate"))
        .args(["run", "--"])
        .args([&shader_runner(), case])
        .args(["-auto", "-fbo"])
        .envs([("PIGLIT_PLATFORM", "surfaceless_egl"), ("GLSLATE_GL_VERSION", "4.6")])
        .envs(environment.iter().copied())
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let passed = output.status.success() && said.contains(r#""result": "pass""#);
    (!passed).then(|| format!("{}:\n{said}", case.display()))
}

fn cases_in(folder: &str) -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let cases: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    assert!(!cases.is_empty(), "no cases in {folder}");
    cases
}

fn all_pass(folder: &str, environment: &[(&str, &str)]) {
    let failures: Vec<_> = cases_in(folder).par_iter().filter_map(|case| failure(case, environment)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn valid_shaders_give_the_right_values() {
    all_pass("tests/cases", &[]);
}

#[test]
fn what_desktop_drivers_allow_gives_the_right_values() {
    all_pass("tests/cases/lenient", &[]);
}

#[test]
fn fixed_function_state_and_stages_give_the_right_values() {
    all_pass("tests/cases/state", &[]);
}
