//! `glslate opt`, and the flags of `glslate translate` that choose passes.

use std::fs;
use std::path::Path;
use std::process::Command;

use glslate::passes::Module;

use crate::listing::{Listing, compile};
use crate::module::BUSY_SHADER;

/// The exit status, and what it said.
fn glslate(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_glslate"));
    let done = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    (done.status.code(), String::from_utf8(done.stderr).unwrap())
}

fn opt(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    glslate(folder, &format!("opt {arguments}"))
}

fn folder_with_input() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.spv"), compile("vert", BUSY_SHADER).to_bytes()).unwrap();
    folder
}

fn listing(path: &Path) -> Listing {
    Listing::of(&Module::from_bytes(&fs::read(path).unwrap()).unwrap())
}

#[test]
fn passes_run_in_order_and_each_reports() {
    let folder = folder_with_input();
    let arguments = "--pass flatten-xfb-blocks=B,Absent --pass zero-base-vertex --pass ubo-to-push-constants=U \
        --pass legalize-multidim-array --pass split-descriptors=composites --pass split-descriptors=all \
        in.spv -o in.spv";
    let (status, said) = opt(folder.path(), arguments);
    let outcomes: Vec<_> = said.lines().map(|line| line.rsplit(' ').next().unwrap()).collect();
    assert_eq!((status, outcomes.join(" ")), (Some(0), "changed changed changed changed unchanged changed".into()));
    let after = listing(&folder.path().join("in.spv"));
    assert_eq!(after.loads("maps[2]"), 1);
    assert_eq!(after.type_of("u"), "PushConstant U");
}

#[test]
fn a_decline_gives_its_reason_and_copies_every_stage() {
    let folder = folder_with_input();
    let consumer = "layout(location = 0) in B { vec4 m; }; layout(location = 0) out vec4 B_m; void main() { B_m = m; }";
    fs::write(folder.path().join("frag.spv"), compile("frag", consumer).to_bytes()).unwrap();
    let (status, said) = opt(folder.path(), "--pass flatten-xfb-blocks=B in.spv frag.spv -o out");
    assert_eq!(
        (status, &*said),
        (Some(0), "flatten-xfb-blocks: declined: the name `B_m` would collide with another\n")
    );
    for name in ["in.spv", "frag.spv"] {
        assert_eq!(
            fs::read(folder.path().join("out").join(name)).unwrap(),
            fs::read(folder.path().join(name)).unwrap()
        );
    }
}

#[test]
fn a_refusal_or_a_wrong_call_writes_nothing() {
    let folder = folder_with_input();
    fs::write(folder.path().join("text.spv"), BUSY_SHADER).unwrap();
    let cases = [
        ("--pass zero-base-vertex --pass ubo-to-push-constants=V in.spv", 1, "no uniform block named `V`"),
        ("--pass ubo-to-push-constants=U --max-push-constants 32 in.spv", 1, "limit of 32"),
        ("--pass zero-base-vertex text.spv", 1, "text.spv: not valid SPIR-V"),
        ("--pass zero-base-vertex absent.spv", 1, "cannot read absent.spv"),
        ("--pass zero-base-vertex in.spv ./in.spv", 2, "one file name"),
        ("--pass split-descriptors=some in.spv", 2, "composites|arrays|all"),
        ("--pass flatten-xfb-blocks in.spv", 2, "flatten-xfb-blocks=BLOCK"),
        ("in.spv", 2, "--pass"),
    ];
    for (arguments, expected, reason) in cases {
        let (status, said) = opt(folder.path(), &format!("{arguments} -o out.spv"));
        assert!(status == Some(expected) && said.contains(reason), "{arguments}: {status:?} {said}");
        assert!(!folder.path().join("out.spv").exists());
    }
}

#[test]
fn translate_has_a_flag_for_each_pass() {
    let folder = tempfile::tempdir().unwrap();
    let source =
        "#version 460\nuniform U { vec2 at; }; uniform float lod; uniform sampler2D maps[2]; out B { vec4 m; } b;
        void main() { b.m = textureLod(maps[1], at, lod) * gl_BaseVertex; }";
    fs::write(folder.path().join("p.vert"), source).unwrap();
    let translate = |flags: &str| {
        let (status, said) =
            glslate(folder.path(), &format!("translate p.vert -o out --target vulkan --xfb B.m{flags}"));
        assert_eq!(status, Some(0), "{said}");
        let after = listing(&folder.path().join("out/p.vert.spv"));
        let json = fs::read_to_string(folder.path().join("out/p.json")).unwrap();
        let pushed = json.split_once("\"push_constants\":").map(|(_, rest)| rest.trim().to_owned());
        (pushed, [after.count("BuiltIn BaseVertex") == 0, after.has_variable("maps[1]"), after.has_variable("B_m")])
    };
    assert_eq!(translate(""), (Some("\"loose\"}".into()), [false; 3]));
    assert_eq!(translate(" --no-push-constants"), (None, [false; 3]));
    let all = " --variant zero-base-vertex --split-descriptors --flatten-xfb-blocks --push-constants U";
    assert_eq!(translate(all), (Some("{\"uniform\":0}}".into()), [true; 3]));

    let (status, said) = glslate(folder.path(), "check p.vert --variant other");
    assert!(status == Some(2) && said.contains("the variants are zero-base-vertex"), "{said}");
}
