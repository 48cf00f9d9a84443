//! Runs programs, and tests in child processes. Mesa and the libGL read their settings once, so a test that needs
//! other settings needs another process.

use std::process::Command;
use std::{env, thread};

use crate::paths;
use crate::setup::{Host, Setup};

/// What a program printed.
pub struct Printed {
    pub out: String,
    pub errors: String,
}

/// Runs a program that must succeed.
#[track_caller]
pub fn succeed(command: &mut Command) -> Printed {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?}: {}\n{out}\n{errors}", output.status);
    Printed { out, errors }
}

/// `glslate run --`, which lacks only the program to run on the libGL.
pub fn on_libgl(setup: Setup) -> Command {
    let mut command = Command::new(paths::glslate());
    setup.apply(command.args(["run", "--"]));
    command
}

/// This test executable, with arguments that choose some of its tests.
pub fn own_tests(arguments: &[&str]) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(arguments);
    command
}

/// Runs [`own_tests`], of which all must pass, and at least one must run.
#[track_caller]
pub fn pass(tests: &mut Command) -> Printed {
    let printed = succeed(tests);
    assert!(!printed.out.contains(" 0 passed"), "{tests:?} matches no test");
    printed
}

/// Runs the tests whose names contain a filter again, on another host. Those named `rerun` are left out, so that one
/// can match its own filter.
#[track_caller]
pub fn rerun(host: Host, filters: &[&str]) {
    pass(Setup::on(host).apply(own_tests(filters).args(["--skip", "rerun"])));
}

/// Runs this executable's tests again on Vulkan, but for those whose names contain `rerun` or a text of `skipped`.
#[track_caller]
pub fn rerun_on_vulkan(host: Host, filters: &[&str], skipped: &[&str]) {
    let mut tests = own_tests(filters);
    tests.args(["rerun"].iter().chain(skipped).flat_map(|text| ["--skip", text]));
    pass(Setup::vulkan(host).apply(&mut tests));
}

const ALONE_MARK: &str = "TEST_IS_ALONE";

/// Whether [`run_alone`] has started this process.
pub fn is_alone() -> bool {
    env::var_os(ALONE_MARK).is_some()
}

/// Runs the calling test again in a process of its own, which `prepare` may set up.
pub fn run_alone(prepare: impl FnOnce(&mut Command) -> &mut Command) -> Printed {
    // The test harness names each thread after its test.
    let mut test = own_tests(&[thread::current().name().unwrap(), "--exact", "--nocapture"]);
    let printed = succeed(prepare(test.env(ALONE_MARK, "1")));
    assert!(printed.out.contains(" 1 passed"), "{}\n{}", printed.out, printed.errors);
    printed
}

/// Runs the calling test's body in such a process.
pub fn in_own_process(prepare: impl FnOnce(&mut Command) -> &mut Command, body: impl FnOnce()) {
    if is_alone() { body() } else { drop(run_alone(prepare)) }
}
