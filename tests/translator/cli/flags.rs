//! Flags and environment variables.

use crate::{COMPUTE, FRAGMENT, Sandbox, VERTEX};

#[test]
fn a_wrong_call_exits_with_2() {
    let sandbox = Sandbox::with(&[("a.comp", COMPUTE)]);
    for call in ["", "check", "translate a.comp", "check a.comp --jobs 0", "check a.comp --target metal"] {
        sandbox.run(call).exits(2);
    }
    sandbox.run("check a.comp --device toaster").exits(2).says("es3.2");
    sandbox.run("check a.comp -D 1X=2").exits(2).says("`1X` is not a macro name");
    sandbox.run_with(&[("GLSLATE_LOG", "glslate=loud")], "check a.comp").exits(2).says("GLSLATE_LOG");
}

#[test]
fn strict_refuses_what_lenient_warns_of() {
    let sandbox = Sandbox::with(&[("a.frag", "void main() { float one = 1; gl_FragColor = vec4(one); }")]);
    sandbox.run("check a.frag").exits(0).says("warning");
    sandbox.run_with(&[("GLSLATE_STRICT", "0")], "check a.frag").exits(0);
    sandbox.run("check --strict a.frag").exits(1);
    sandbox.run_with(&[("GLSLATE_STRICT", "1")], "check a.frag").exits(1);
}

#[test]
fn macros_are_defined() {
    let source = "#version 430\nlayout(local_size_x = WIDE, local_size_y = ON) in;\nvoid main() {}";
    let sandbox = Sandbox::with(&[("a.comp", source)]);
    sandbox.run("translate a.comp -D WIDE=2 -DWIDE=3+4 -D ON -o out").exits(0);
    assert!(sandbox.read("out/a.json").contains(r#""local_size":[7,1,1]"#));
}

#[test]
fn the_device_sets_the_essl_version() {
    let sandbox = Sandbox::with(&[("in/a.vert", VERTEX), ("in/a.frag", FRAGMENT), ("b.comp", COMPUTE)]);
    sandbox.run("translate in --device es3.0 -o out").exits(0);
    assert!(sandbox.read("out/a.vert").starts_with("#version 300 es"));
    sandbox.run("check b.comp --device es3.0").exits(1).says("compute");
}

#[test]
fn captures_are_reflected() {
    let sandbox = Sandbox::with(&[("in/a.vert", VERTEX), ("in/b.comp", COMPUTE)]);
    sandbox.run("translate in --xfb uv --xfb gl_Position -o out").exits(0);
    let reflection: serde_json::Value = serde_json::from_str(&sandbox.read("out/a.json")).unwrap();
    assert_eq!(reflection["captures"][1]["offset"], 8);
    assert_eq!(reflection["essl_captures"].as_array().unwrap().len(), 2);
    sandbox.run("check in --xfb absent").exits(1).says("absent");
}

#[test]
fn a_bare_level_logs_only_glslate() {
    let sandbox = Sandbox::with(&[("a.comp", COMPUTE)]);
    let log = |filter| sandbox.run_with(&[("GLSLATE_LOG", filter)], "check a.comp").exits(0).err;
    assert!(log("debug").contains("glslate") && !log("debug").contains("naga"), "{}", log("debug"));
    assert!(log("debug,naga=debug").contains("naga"));
}

#[test]
fn the_log_goes_to_standard_error() {
    let sandbox = Sandbox::with(&[("a.comp", COMPUTE)]);
    let ran = sandbox.run_with(&[("GLSLATE_LOG", "trace")], "check a.comp --json").exits(0);
    assert!(ran.err.contains("name=a") && ran.err.contains("lower"), "{}", ran.err);
    assert_eq!(ran.json()["translated"], 1);
}
