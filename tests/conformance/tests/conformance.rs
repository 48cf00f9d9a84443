//! The runs of piglit that every change must pass, and the runner's own refusals.

use std::fs;
use std::process::Command;

use test_support::paths::in_checkout;

fn piglit(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_piglit"));
    command.args(arguments.split(' '));
    command
}

/// The runner prints directly, so that the figures show when the test passes too.
#[track_caller]
fn fails_only_as_recorded(arguments: &str) {
    assert!(piglit(arguments).status().unwrap().success(), "piglit {arguments}");
}

#[track_caller]
fn assert_refused(command: &mut Command, reason: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains(reason), "{command:?}: {said}");
}

#[test]
fn the_compiler_fails_only_as_recorded() {
    for subject in ["lenient", "strict", "translate"] {
        fails_only_as_recorded(subject);
    }
}

#[test]
fn the_libgls_api_fails_only_as_recorded() {
    fails_only_as_recorded("libgl api");
}

#[test]
fn a_sample_of_the_libgls_shaders_fails_only_as_recorded() {
    fails_only_as_recorded("libgl glsl3 glsl4 accept reject --every 25");
}

#[test]
fn the_api_on_vulkan_fails_only_as_recorded() {
    fails_only_as_recorded("libgl api --backend vulkan");
}

#[test]
fn a_sample_of_the_shaders_on_vulkan_fails_only_as_recorded() {
    // A prime, so that the sample does not fall into step with the families of generated tests.
    fails_only_as_recorded("libgl glsl3 glsl4 --backend vulkan --every 23");
}

#[test]
fn a_sample_of_all_of_gl_fails_only_as_recorded() {
    for backend in ["gles", "vulkan"] {
        fails_only_as_recorded(&format!("libgl gl glsl46 --backend {backend} --every 13"));
    }
}

#[test]
fn a_file_passes_only_with_the_right_pixels() {
    let right = in_checkout("tests/libgl/cases/implicit-int-to-float.shader_test");
    let wrong = tempfile::NamedTempFile::with_suffix(".shader_test").unwrap();
    fs::write(&wrong, fs::read_to_string(&right).unwrap() + "probe all rgba 0.3 0.6 0.9 0.1\n").unwrap();
    for arguments in ["libgl --backend vulkan --file", "libgl --phone mali-g52 --file"] {
        assert!(piglit(arguments).arg(&right).status().unwrap().success(), "{arguments}");
        assert_refused(piglit(arguments).arg(wrong.path()), "1 of 1 files fail");
    }
}

#[test]
fn a_run_that_would_prove_nothing_is_refused() {
    assert_refused(&mut piglit("strict --match no-such-test"), "no test matches");
    assert_refused(&mut piglit("strict api"), "strict cannot run the list api");
    assert_refused(&mut piglit("strict --phone mali-g52"), "are for libgl");
    assert_refused(&mut piglit("libgl --backend metal"), "the back ends are");
}
