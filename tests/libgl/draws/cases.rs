//! The shader tests in tests/libgl/cases, run by piglit's `shader_runner` in the default dialect.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use test_support::paths::in_checkout;
use test_support::phone::Phone;
use test_support::piglit::Invocation;
use test_support::setup::{Backend, Host, Setup};

/// What a case said, unless it passed.
fn failure(case: &Path, host: Host, environment: &[(&str, &str)]) -> Option<String> {
    let mut command = Invocation::of_shader_test(case).on_libgl(Setup::on(host));
    let output = command.envs(environment.iter().copied()).output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let passed = output.status.success() && said.contains(r#""result": "pass""#);
    (!passed).then(|| format!("{}:\n{said}", case.display()))
}

fn cases_in(folder: &str) -> Vec<PathBuf> {
    let entries = in_checkout(folder).read_dir().unwrap();
    let mut cases: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    if Backend::selected() == Backend::Vulkan {
        // Mesa 22.3's lavapipe ignores the offset of `interpolateAtOffset` without multisampling.
        cases.retain(|case| !case.ends_with("interpolated-struct-members.shader_test"));
    }
    assert!(!cases.is_empty(), "no cases in {folder}");
    cases
}

fn all_pass(folder: &str, host: Host) {
    let failures: Vec<_> = cases_in(folder).par_iter().filter_map(|case| failure(case, host, &[])).collect();
    assert!(failures.is_empty(), "on {host:?}:\n{}", failures.join("\n"));
}

#[test]
fn subgroup_operations_give_the_right_values() {
    for phone in [Phone::Adreno610, Phone::MaliG52, Phone::PowerVrGe8320] {
        all_pass("tests/libgl/cases/subgroups", Host::ProfileOf(phone));
    }
}

/// Mesa's softpipe gives a whole quad one derivative.
#[test]
fn quad_operations_are_refused_where_derivatives_are_coarse() {
    let case = in_checkout("tests/libgl/cases/subgroups/quads-of-fragments.shader_test");
    let softpipe = [("GLSLATE_BACKEND", "gles"), ("GALLIUM_DRIVER", "softpipe"), ("GLSLATE_GL_VERSION", "4.6")];
    let said = failure(&case, Host::Whole, &softpipe).unwrap_or_default();
    assert!(said.contains("quad operations need fine derivatives"), "{said}");
}

#[test]
fn valid_shaders_give_the_right_values() {
    all_pass("tests/libgl/cases", Host::Whole);
}

#[test]
fn what_desktop_drivers_allow_gives_the_right_values() {
    all_pass("tests/libgl/cases/lenient", Host::Whole);
}

#[test]
fn fixed_function_state_and_stages_give_the_right_values() {
    all_pass("tests/libgl/cases/state", Host::Whole);
}

#[test]
fn each_phone_profile_gives_the_right_values_or_names_what_it_lacks() {
    let (hosts, point_size) = match Backend::selected() {
        Backend::Gles => (
            Phone::ALL.map(Host::ProfileOf).into_iter().chain([Host::Es32]).collect(),
            "GL_EXT_tessellation_point_size",
        ),
        Backend::Vulkan => {
            ([Phone::Adreno610, Phone::MaliG52].map(Host::ProfileOf).to_vec(), "shaderTessellationAndGeometryPointSize")
        }
    };
    for host in hosts {
        all_pass("tests/libgl/cases", host);
        all_pass("tests/libgl/cases/lenient", host);
        for case in cases_in("tests/libgl/cases/state") {
            let said = failure(&case, host, &[]);
            if case.ends_with("tessellated-points.shader_test") && host != Host::ProfileOf(Phone::PowerVrGe8320) {
                assert!(said.unwrap().contains(&format!("the device lacks {point_size}")));
            } else {
                assert_eq!(said, None, "on {host:?}");
            }
        }
    }
}

#[test]
fn a_quirk_is_turned_on_and_off_by_name() {
    let case = in_checkout("tests/libgl/cases/const-struct-array-dynamic-index.shader_test");
    let essl = |profile, quirks| {
        let folder = tempfile::tempdir().unwrap();
        let dump = ("GLSLATE_DUMP_DIR", folder.path().to_str().unwrap());
        let environment = [("GLSLATE_DEVICE", profile), ("GLSLATE_QUIRKS", quirks), dump];
        assert_eq!(failure(&case, Host::Whole, &environment), None);
        let mut files = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        std::fs::read_to_string(files.find(|path| path.to_string_lossy().ends_with(".0.frag.essl")).unwrap()).unwrap()
    };
    let (plain, worked_around) = (essl("es3.2", ""), essl("adreno", ""));
    assert_ne!(plain, worked_around);
    assert_eq!(essl("es3.2", "no-such-quirk, copy-constant-struct-arrays"), worked_around);
    assert_eq!(essl("adreno", "-copy-constant-struct-arrays"), plain);
}
