//! How errors and warnings are shown.

use serde_json::json;

use crate::{BROKEN, COMPUTE, Sandbox, VERTEX};

#[test]
fn an_error_shows_its_line_and_a_caret() {
    let ran = Sandbox::with(&[("in/bad.frag", BROKEN)]).run("check in").exits(1);
    assert!(ran.err.contains("4 │     colour = missing;\n  │              ^^^^^^^\n"), "{}", ran.err);
    let lines: Vec<_> = ran.out.lines().collect();
    assert!(lines[0].starts_with("failed bad: in/bad.frag:4:14: "), "{}", ran.out);
    assert_eq!(lines[1..], ["0 programs translated, 1 failed"]);
}

#[test]
fn the_place_is_the_same_however_the_file_was_saved() {
    let sandbox = Sandbox::with(&[]);
    let latin1 = [b"// caf\xE9\n", BROKEN.replace("\nvoid", " void").as_bytes()].concat();
    let saved = [
        BROKEN.replace('\n', "\r\n").into_bytes(),
        BROKEN.replace('\n', "\r").into_bytes(),
        format!("\u{FEFF}{BROKEN}\0").into_bytes(),
        BROKEN.replace("\nout vec4 colour;\n", "\n#line 900 7\nout vec4 colour; ").into_bytes(),
        latin1,
    ];
    for bytes in saved {
        sandbox.write("bad.frag", bytes);
        sandbox.run("check bad.frag").exits(1).says("bad.frag:4:14").says("4 │     colour = missing;\n");
    }
}

#[test]
fn a_long_line_is_cut_and_control_characters_are_not_printed() {
    let padding = "x".repeat(5000);
    let source = format!("#version 330\nvoid main() {{ /* {padding} \x1B[2J é */ missing; /* {padding} */ }}");
    let ran = Sandbox::with(&[("bad.frag", &source)]).run("check bad.frag").exits(1).says("bad.frag:2:5029");
    assert!(ran.err.len() < 1500 && !ran.err.contains('\x1B'), "{}", ran.err);
}

#[test]
fn an_error_at_the_end_of_the_file_is_shown() {
    let sandbox = Sandbox::with(&[("cut.frag", "#version 330\nvoid main() {"), ("empty.frag", "")]);
    sandbox.run("check cut.frag").exits(1).says("cut.frag:2:");
    sandbox.run("check empty.frag").exits(1).says("failed empty: ");
}

#[test]
fn every_stage_is_compiled_and_link_errors_are_shown() {
    let mismatched = "#version 330\nin vec3 uv; out vec4 colour; void main() { colour = uv.xyzz; }";
    let sandbox = Sandbox::with(&[("a.vert", BROKEN), ("a.frag", BROKEN), ("b.vert", VERTEX), ("b.frag", mismatched)]);
    sandbox.run("check a.vert a.frag").exits(1).says("─ a.vert:4:14").says("─ a.frag:4:14");
    sandbox.run("check b.vert b.frag").exits(1).says("failed b: ").says("uv");
}

#[test]
fn warnings_do_not_flood() {
    let sandbox = Sandbox::with(&[]);
    for index in 0..30 {
        sandbox.write(&format!("in/{index}.frag"), "void main() { float one = 1; gl_FragColor = vec4(one); }");
    }
    let shown = |flags: &str| sandbox.run(&format!("check in {flags}")).exits(0).err.matches("warning: ").count();
    assert_eq!([shown(""), shown("--warnings all"), shown("--warnings none")], [1, 30, 0]);
    sandbox.run("check in").says("29 warnings not shown");
}

#[test]
fn json_has_every_program_and_diagnostic() {
    let sandbox = Sandbox::with(&[("in/bad.frag", BROKEN), ("in/good.comp", COMPUTE)]);
    let ran = sandbox.run("translate in --json -o out").exits(1);
    assert_eq!(ran.err, "");
    let mut report = ran.json();
    let message = report["programs"][0]["diagnostics"][0]["message"].take();
    assert!(message.as_str().unwrap().contains("missing"));
    let error = json!({ "severity": "error", "message": null, "file": "in/bad.frag", "line": 4, "column": 14 });
    let programs = json!([
        { "name": "bad", "status": "failed", "outputs": [], "diagnostics": [error] },
        { "name": "good", "status": "translated", "outputs": ["out/good.comp", "out/good.json"], "diagnostics": [] },
    ]);
    assert_eq!(report, json!({ "translated": 1, "failed": 1, "skipped": 0, "programs": programs }));
}
