//! Which back end runs, and from which library.

use std::env;

use libloading::os::unix::Library;
use test_support::process::{in_own_process, is_alone, on_libgl};
use test_support::setup::{Host, Setup};
use test_support::spy::{Failure, Spy, calls_during};

use crate::harness::*;

const HARDWARE: (&str, &str) = ("SPY_HARDWARE", "1");

/// The end of `GL_VERSION`, if there is a context, and the log.
fn chosen(backend: &str, environment: &[(&str, &str)]) -> (Option<String>, String) {
    let (spy, mut probe) = (Spy::build(), on_libgl(Setup::on(Host::Whole)));
    spy.apply(&mut probe).envs([("GLSLATE_BACKEND", backend), ("GLSLATE_LOG", "info")]).env_remove("WAYLAND_DISPLAY");
    let output = probe
        .envs(environment.iter().copied())
        .args(["wflinfo", "-p", "surfaceless_egl", "-a", "gl"])
        .output()
        .unwrap();
    let [report, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let version = report.lines().find(|line| line.contains("version string"));
    (version.and_then(|line| line.rsplit(' ').next()).map(str::to_owned), log)
}

#[track_caller]
fn assert_chooses(backend: &str, environment: &[(&str, &str)], name: &str, reason: &str) {
    let (version, log) = chosen(backend, environment);
    assert_eq!(version.as_deref(), Some(name), "{log}");
    let line = log.lines().find(|line| line.contains(&format!("back end: {name}, because ")));
    assert!(line.is_some_and(|line| line.contains(reason)), "{log}");
}

#[test]
fn auto_takes_vulkan_on_a_gpu_that_has_every_stage() {
    assert_chooses("auto", &[HARDWARE], "Vulkan", "every shader stage");
    assert_chooses("", &[HARDWARE, ("GLSLATE_DEVICE", "mali-g52")], "Vulkan", "every shader stage");
    assert_chooses("auto", &[HARDWARE, ("GLSLATE_DEVICE", "powervr-ge8320")], "GLES", "lacks geometryShader");
    assert_chooses("auto", &[], "GLES", "is software");
}

#[test]
fn auto_takes_gles_if_vulkan_does_not_start() {
    for (call, reason) in [("vkCreateDevice", "does not start"), ("vkQueueSubmit", "fails its first commands")] {
        let (name, value) = Spy::failing(call, Failure::InitializationFailed);
        assert_chooses("auto", &[HARDWARE, (name, &value)], "GLES", reason);
    }
    assert_chooses("auto", &[("VK_ICD_FILENAMES", "/no/such/driver.json")], "GLES", "Vulkan");
    assert_chooses("auto", &[("VULKAN_PTR", "turnip")], "GLES", "no address");
}

#[test]
fn a_named_back_end_is_taken_and_so_is_a_named_egl() {
    assert_chooses("vulkan", &[], "Vulkan", "asks for it");
    assert_chooses("gles", &[HARDWARE], "GLES", "asks for it");
    let egl = format!("/usr/lib/{}-linux-gnu/libEGL.so.1", env::consts::ARCH);
    assert_chooses("", &[HARDWARE, ("GLSLATE_EGL", &egl)], "GLES", "asks for it");
}

#[test]
fn a_vulkan_that_is_asked_for_and_does_not_start_says_why() {
    let (name, value) = Spy::failing("vkCreateDevice", Failure::InitializationFailed);
    let (version, log) = chosen("vulkan", &[(name, &value)]);
    assert!(version.is_none() && log.contains("does not start (ERROR_INITIALIZATION_FAILED)"), "{log}");
}

#[test]
fn a_launchers_own_driver_is_used() {
    const LIBRARY: &str = "TEST_DRIVER";
    let spy = (!is_alone()).then(Spy::build);
    // With an earlier run's record, a compiler thread would build the pipeline.
    let cache = tempfile::tempdir().unwrap();
    let load_and_draw = || {
        // SAFETY: the library has no initialisers, and the test is alone in its process.
        unsafe {
            let handle = Library::new(env::var_os(LIBRARY).unwrap()).unwrap().into_raw();
            env::set_var("VULKAN_PTR", format!("{:x}", handle.addr()));
        }
        let calls = calls_during(|| {
            let _context = new_context();
            painter();
            paint_column(0);
            assert_eq!(pixel([0, 0]), RED);
        });
        assert!(calls.contains(&"vkCreateGraphicsPipelines".to_owned()));
    };
    in_own_process(
        |child| {
            let spy = spy.as_ref().unwrap();
            child.env("GLSLATE_CACHE_DIR", cache.path());
            spy.listen_to(Setup::vulkan(Host::Whole).apply(child)).env(LIBRARY, spy.library())
        },
        load_and_draw,
    );
}
