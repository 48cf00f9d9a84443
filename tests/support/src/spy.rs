//! A Vulkan loader that notes the calls which matter to a tiled GPU, and fails any of them on request.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::paths::in_checkout;
use crate::process::succeed;

const LOG_VARIABLE: &str = "SPY_LOG";

/// What is noted of a pipeline that a compiler thread builds.
pub const BUILT_AHEAD: &str = "a pipeline built ahead";

/// How many pipelines the application's own threads have built.
pub fn pipelines_in(calls: &[String]) -> usize {
    calls.iter().filter(|call| call.starts_with("vkCreate") && call.ends_with("Pipelines")).count()
}

/// Failures of Vulkan's.
#[derive(Clone, Copy)]
pub enum Failure {
    OutOfMemory = -2,
    InitializationFailed = -3,
    DeviceLost = -4,
    Unknown = -13,
    SurfaceLost = -1_000_000_000,
    OutOfDate = -1_000_001_004,
}

pub struct Spy(TempDir);

fn lines_of(log: PathBuf) -> Vec<String> {
    fs::read_to_string(log).unwrap_or_default().lines().map(str::to_owned).collect()
}

impl Spy {
    pub fn build() -> Self {
        let spy = Self(tempfile::tempdir().unwrap());
        let loader = succeed(Command::new("cc").arg("-print-file-name=libvulkan.so")).out;
        let loader = fs::canonicalize(loader.trim()).unwrap();
        let mut build = Command::new("cc");
        build.args(["-shared", "-fPIC", "-Wall", "-Werror", &format!("-DLOADER=\"{}\"", loader.display())]);
        succeed(build.arg(in_checkout("tests/support/spy.c")).arg("-o").arg(spy.library()));
        spy
    }

    pub fn library(&self) -> PathBuf {
        self.0.path().join("libvulkan.so.1")
    }

    /// Has a child process note its calls for [`Self::calls`], once it has loaded the library.
    pub fn listen_to<'c>(&self, child: &'c mut Command) -> &'c mut Command {
        child.env(LOG_VARIABLE, self.0.path().join("calls"))
    }

    /// The same, and the child takes the library for the system's loader.
    pub fn apply<'c>(&self, child: &'c mut Command) -> &'c mut Command {
        let others = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let folders = [self.0.path().to_owned()].into_iter().chain(env::split_paths(&others));
        self.listen_to(child).env("LD_LIBRARY_PATH", env::join_paths(folders).unwrap())
    }

    /// Their names, or what `spy.c` says of them.
    pub fn calls(&self) -> Vec<String> {
        lines_of(self.0.path().join("calls"))
    }

    /// The value of `SPY_FAIL` that makes a call fail.
    pub fn failing(call: &str, failure: Failure) -> (&'static str, String) {
        ("SPY_FAIL", format!("{call} {}", failure as i32))
    }
}

/// In a process that is spied on, the calls of all its threads.
pub fn calls_so_far() -> Vec<String> {
    lines_of(env::var_os(LOG_VARIABLE).expect("the process is spied on").into())
}

/// In such a process, the calls that some work makes.
pub fn calls_during(work: impl FnOnce()) -> Vec<String> {
    let before = calls_so_far().len();
    work();
    calls_so_far().split_off(before)
}

/// In such a process, makes a call fail for as long as some work takes.
///
/// # Safety
/// No other thread uses the environment.
pub unsafe fn with_failure<T>(call: &str, failure: Failure, work: impl FnOnce() -> T) -> T {
    let (name, value) = Spy::failing(call, failure);
    // SAFETY: the caller's promise.
    unsafe { env::set_var(name, value) };
    let value = work();
    // SAFETY: the caller's promise.
    unsafe { env::remove_var(name) };
    value
}
