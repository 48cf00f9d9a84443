//! The installed piglit, and our lists of its tests.

mod list;
mod profile;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

pub use self::list::List;
pub use self::profile::Profiles;
use crate::process::on_libgl;
use crate::setup::{Host, Setup};

/// `PIGLIT_DIR`, or Debian's `/usr/lib/<architecture>/piglit`.
static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let debians = || {
        let mut candidates = fs::read_dir("/usr/lib").ok()?.flatten().map(|entry| entry.path().join("piglit"));
        candidates.find(|root| root.join("tests/shader.xml.gz").is_file())
    };
    let root = env::var_os("PIGLIT_DIR").map(PathBuf::from).or_else(debians);
    std::path::absolute(root.expect("piglit is missing: run tests/run, or set PIGLIT_DIR")).unwrap()
});

/// One of piglit's programs, with its arguments.
#[derive(Clone)]
pub struct Invocation {
    pub program: String,
    /// Paths among them are absolute.
    pub arguments: Vec<String>,
}

impl Invocation {
    /// Runs a `.shader_test` file.
    pub fn of_shader_test(file: &Path) -> Self {
        Self { program: "shader_runner".to_owned(), arguments: vec![file.display().to_string()] }
    }

    /// The command that runs it on the libGL, with no window.
    pub fn on_libgl(&self, setup: Setup) -> Command {
        let mut command = on_libgl(setup);
        command.arg(ROOT.join("bin").join(&self.program)).args(&self.arguments);
        if self.program != "glslparsertest" {
            command.args(["-auto", "-fbo"]);
        }
        command.env("PIGLIT_PLATFORM", "surfaceless_egl").env("PIGLIT_SOURCE_DIR", &*ROOT);
        if matches!(setup.host, Host::Es30 | Host::Es31) {
            // A test skips itself if the version is too low for it.
            command.env("GLSLATE_GL_VERSION", "4.6");
        }
        command
    }
}
