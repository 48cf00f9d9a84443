//! `glslate run`.

use std::process::Output;

use test_support::process::on_libgl;
use test_support::setup::{Host, Setup};

const WFLINFO: [&str; 5] = ["wflinfo", "-p", "surfaceless_egl", "-a", "gl"];

fn run(environment: &[(&str, &str)], command: &[&str]) -> Output {
    on_libgl(Setup::on(Host::Whole)).args(command).envs(environment.iter().copied()).output().unwrap()
}

#[test]
fn an_unchanged_program_gets_the_version_that_is_set() {
    let output = run(&[("GLSLATE_GL_VERSION", "4.1")], &WFLINFO);
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("renderer string: glslate (") && report.contains("version string: 4.1 "), "{report}");
}

#[test]
fn a_missing_host_is_named() {
    let output = run(&[("GLSLATE_EGL", "/no/such/libEGL.so")], &WFLINFO);
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("/no/such/libEGL.so"));
}

#[test]
fn the_exit_status_is_the_programs() {
    assert_eq!(run(&[], &["sh", "-c", "exit 7"]).status.code(), Some(7));
    assert_eq!(run(&[], &["no-such-program"]).status.code(), Some(2));
}
