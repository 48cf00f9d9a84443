//! An unchanged Linux program that finds GL by GLX, under `glslate run`.

use std::process::Command;

use test_support::paths::in_checkout;
use test_support::process::{on_libgl, succeed};
use test_support::setup::{Host, Setup};

use crate::windows::Server;

#[test]
fn a_program_draws_in_its_windows_whichever_libraries_it_links() {
    let (server, folder) = (Server::start(), tempfile::tempdir().unwrap());
    let program = folder.path().join("program");
    for libraries in [&["-lGL"][..], &["-lGLX", "-lOpenGL"]] {
        let source = in_checkout("tests/libgl/launcher/glx.c");
        succeed(Command::new("cc").arg(source).arg("-o").arg(&program).args(libraries).arg("-lX11"));
        let printed = succeed(on_libgl(Setup::on(Host::Whole)).arg(&program).env("DISPLAY", server.name()));
        assert_eq!(printed.out, "glslate 00ff00 0000ff\nglslate ffff00 0000ff\n5 1 1\n", "{}", printed.errors);
    }
}
