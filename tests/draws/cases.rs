//! The shader tests in tests/cases, run by piglit's `shader_runner` in the default dialect.

use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

use crate::devices::PHONES;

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
    assert!(failures.is_empty(), "with {environment:?}:\n{}", failures.join("\n"));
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

#[test]
fn each_phone_profile_gives_the_right_values_or_names_what_it_lacks() {
    for profile in ["es3.2"].into_iter().chain(PHONES) {
        let environment = [("GLSLATE_DEVICE", profile)];
        all_pass("tests/cases", &environment);
        all_pass("tests/cases/lenient", &environment);
        for case in cases_in("tests/cases/state") {
            let said = failure(&case, &environment);
            if case.ends_with("tessellated-points.shader_test") && profile != "powervr-ge8320" {
                assert!(said.unwrap().contains("the device lacks GL_EXT_tessellation_point_size"));
            } else {
                assert_eq!(said, None, "on {profile}");
            }
        }
    }
}

#[test]
fn a_quirk_is_turned_on_and_off_by_name() {
    let case = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/const-struct-array-dynamic-index.shader_test");
    let essl = |profile, quirks| {
        let folder = tempfile::tempdir().unwrap();
        let dump = ("GLSLATE_DUMP_DIR", folder.path().to_str().unwrap());
        assert_eq!(failure(&case, &[("GLSLATE_DEVICE", profile), ("GLSLATE_QUIRKS", quirks), dump]), None);
        let mut files = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        std::fs::read_to_string(files.find(|path| path.to_string_lossy().ends_with(".0.frag.essl")).unwrap()).unwrap()
    };
    let (plain, worked_around) = (essl("es3.2", ""), essl("adreno", ""));
    assert_ne!(plain, worked_around);
    assert_eq!(essl("es3.2", "no-such-quirk, copy-constant-struct-arrays"), worked_around);
    assert_eq!(essl("adreno", "-copy-constant-struct-arrays"), plain);
}
