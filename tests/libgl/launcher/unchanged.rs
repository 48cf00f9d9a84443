//! Unchanged Linux programs under `glslate run`, however they find their GL.

use std::process::Command;

use test_support::paths::in_checkout;
use test_support::process::{Printed, on_libgl, succeed};
use test_support::setup::{Host, Setup};

use crate::windows::Server;

fn build_and_run(source: &str, libraries: &[&str], arguments: &[&str]) -> Printed {
    let (server, folder) = (Server::start(), tempfile::tempdir().unwrap());
    let (source, program) = (in_checkout("tests/libgl/launcher").join(source), folder.path().join("program"));
    succeed(Command::new("cc").arg(source).arg("-o").arg(&program).args(libraries));
    succeed(on_libgl(Setup::on(Host::Whole)).arg(&program).args(arguments).env("DISPLAY", server.name()))
}

#[test]
fn a_program_draws_in_its_windows_whichever_libraries_it_links() {
    for libraries in [&["-lGL", "-lX11"][..], &["-lGLX", "-lOpenGL", "-lX11"]] {
        let Printed { out, errors } = build_and_run("glx.c", libraries, &[]);
        assert_eq!(out, "glslate 00ff00 0000ff\n336699 ff6600\nglslate ffff00 0000ff\n1 0\n5 1 1\n", "{errors}");
        assert!(!errors.contains("does not draw with glslate"), "{errors}");
    }
}

#[test]
fn a_program_for_es_gets_es() {
    let Printed { out, errors } = build_and_run("es.c", &["-lEGL", "-lGLESv2"], &[]);
    assert_eq!(out, "glslate, OpenGL ES 3, ffff00, 0\n", "{errors}");
}

#[test]
fn the_user_is_told_of_a_program_that_opens_the_systems_gl_by_its_path() {
    for name in ["libGLX.so.0", "libEGL.so.1"] {
        let path = succeed(Command::new("cc").arg(format!("-print-file-name={name}"))).out;
        let Printed { out, errors } = build_and_run("by_path.c", &["-lX11"], &[path.trim()]);
        assert!(out.contains("Mesa") && errors.contains("does not draw with glslate"), "{name}: {out}{errors}");
    }
}
