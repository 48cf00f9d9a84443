//! How files and folders become programs, and where their outputs go.

use crate::{BROKEN, COMPUTE, FRAGMENT, Sandbox, VERTEX};

#[test]
fn files_with_one_stem_form_a_program() {
    let sandbox = Sandbox::with(&[("vs/sky.v2.vert", VERTEX), ("fs/sky.v2.FSH", FRAGMENT)]);
    sandbox.run("translate vs/sky.v2.vert fs/sky.v2.FSH vs/sky.v2.vert -o out").exits(0).says("1 program translated");
    assert_eq!(sandbox.names("out"), "sky.v2.frag sky.v2.json sky.v2.vert");
    assert!(sandbox.read("out/sky.v2.frag").starts_with("#version 320 es"));
    let reflection: serde_json::Value = serde_json::from_str(&sandbox.read("out/sky.v2.json")).unwrap();
    assert_eq!(reflection["uniforms"][0]["name"], "fade");
    assert_eq!(reflection["inputs"][0]["ty"], "vec4");
}

#[test]
fn a_folder_keeps_its_layout() {
    let sandbox = Sandbox::with(&[
        ("in/a.vsh", VERTEX),
        ("in/a.fsh", FRAGMENT),
        ("in/deep/er/a.comp", COMPUTE),
        ("in/notes.txt", "no shader"),
        ("in/._a.fsh", "a resource fork"),
        ("in/.git/b.frag", BROKEN),
    ]);
    sandbox.run("translate in --target vulkan -o out").exits(0);
    assert_eq!(sandbox.names("out"), "a.frag.spv a.json a.vert.spv deep/er/a.comp.spv deep/er/a.json");
    assert_eq!(sandbox.tree("out")["a.vert.spv"][..8], [0x03, 0x02, 0x23, 0x07, 0, 3, 1, 0]);
}

#[test]
fn a_compute_shader_is_a_program_of_its_own() {
    let sandbox = Sandbox::with(&[("in/a.vert", VERTEX), ("in/a.frag", FRAGMENT), ("in/a.comp", COMPUTE)]);
    sandbox.run("translate in -o out").exits(0).says("2 programs translated");
    assert_eq!(sandbox.names("out"), "a.frag a.json a.vert a_cs.comp a_cs.json");
}

#[test]
fn a_games_shaders_folder_is_no_pack() {
    let sandbox = Sandbox::with(&[
        ("game/shaders/shadow.vsh", VERTEX),
        ("game/shaders/shadow.fsh", FRAGMENT),
        ("game/shaders/core/sky.comp", COMPUTE),
    ]);
    sandbox.run("translate game -o out").exits(0);
    assert!(sandbox.names("out").starts_with("shaders/core/sky.comp"));
}

#[test]
fn one_failure_does_not_stop_the_others() {
    let sandbox = Sandbox::with(&[("in/a/bad.frag", BROKEN), ("in/good.comp", COMPUTE)]);
    sandbox.run("translate in -o out").exits(1).says("1 program translated, 1 failed");
    assert_eq!(sandbox.names("out"), "good.comp good.json");
}

#[test]
fn check_writes_nothing() {
    let sandbox = Sandbox::with(&[("a.vert", VERTEX), ("a.frag", FRAGMENT)]);
    sandbox.run("check .").exits(0).says("1 program translated, 0 failed");
    assert_eq!(sandbox.names(""), "a.frag a.vert");
}

#[test]
fn sources_are_never_overwritten() {
    let sandbox = Sandbox::with(&[("in/a.vert", VERTEX), ("in/a.frag", FRAGMENT)]);
    for call in ["translate in -o in", "translate in/a.vert -o ./in/../in", "expand in -o in"] {
        sandbox.run(call).exits(2).says("would overwrite the input");
    }
    assert_eq!(sandbox.read("in/a.vert"), VERTEX);
    sandbox.run("translate in -o in --target vulkan").exits(0);
}

#[test]
fn an_old_output_is_replaced_whole_and_its_other_names_keep_their_contents() {
    let sandbox = Sandbox::with(&[("in/a.vert", VERTEX), ("in/a.frag", FRAGMENT)]);
    sandbox.write("out/a.frag", "old ".repeat(10_000));
    std::fs::hard_link(sandbox.path().join("in/a.vert"), sandbox.path().join("out/a.vert")).unwrap();
    for output in ["out", "fresh"] {
        sandbox.run(&format!("translate in -o {output}")).exits(0);
    }
    assert_eq!(sandbox.tree("out"), sandbox.tree("fresh"));
    assert_eq!(sandbox.read("in/a.vert"), VERTEX);
}

#[test]
fn an_output_folder_inside_the_input_is_not_searched() {
    let sandbox = Sandbox::with(&[("a.comp", COMPUTE)]);
    for _ in 0..2 {
        sandbox.run("translate . -o out").exits(0).says("1 program translated");
    }
}

#[test]
fn two_programs_cannot_share_their_outputs() {
    let sandbox = Sandbox::with(&[("x/a.comp", COMPUTE), ("y/a.comp", COMPUTE)]);
    for inputs in ["x y", "x/a.comp y/a.comp"] {
        sandbox.run(&format!("translate {inputs} -o out")).exits(2).says("two programs are named `a`");
        sandbox.run(&format!("check {inputs}")).exits(0).says("2 programs translated");
    }
}

#[test]
fn unusable_inputs_are_named() {
    let sandbox =
        Sandbox::with(&[("a.txt", VERTEX), ("empty/a.txt", ""), ("cut.zip", "PK\x03\x04"), ("a.comp", COMPUTE)]);
    sandbox.run("check nowhere").exits(2).says("nowhere: No such file");
    sandbox
        .run("check a.txt a.comp")
        .exits(1)
        .says("failed a.txt: its extension names no")
        .says("1 program translated");
    sandbox.run("check empty").exits(1).says("failed empty: it holds no shaders");
    sandbox.run("check cut.zip").exits(1).says("failed cut.zip: ");
    sandbox.run("translate a.comp -o a.txt").exits(1).says("cannot create a.txt");
}

#[test]
fn results_do_not_depend_on_the_number_of_jobs() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("examples/game/bad.frag", BROKEN);
    for target in ["essl", "vulkan"] {
        let run = |jobs| {
            sandbox.run(&format!("translate examples --target {target} --jobs {jobs} -o {target}{jobs}")).exits(1)
        };
        let (one, four) = (run(1), run(4));
        assert_eq!((one.out, one.err), (four.out, four.err));
        assert!(sandbox.tree(format!("{target}1")) == sandbox.tree(format!("{target}4")));
    }
    assert!(sandbox.names("essl1").contains("pack/world-1/final.frag"));
}
