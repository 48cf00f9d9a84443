//! `glslate devices`, `--device` and `--quirk`.

use crate::{COMPUTE, FRAGMENT, Sandbox, VERTEX};

const MANY_SAMPLERS: &str = "#version 330\nuniform sampler2D few[16];\nuniform sampler2D last;\nout vec4 colour;\n\
                             void main() { colour = texture(few[15], vec2(0)) + texture(last, vec2(0)); }\n";

#[test]
fn devices_lists_profiles_and_quirks() {
    let listing = Sandbox::with(&[]).run("devices").exits(0);
    listing
        .says("mali       OpenGL ES 3.2")
        .says("powervr-ge8320 OpenGL ES 3.2")
        .says("GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS = 128")
        .says("GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS = 0")
        .says("Source: SPIRV-Cross");
}

#[test]
fn a_limit_is_reported_with_its_value_and_the_source_line() {
    let sandbox = Sandbox::with(&[("a.frag", MANY_SAMPLERS)]);
    sandbox.run("check a.frag").exits(0);
    let refused = sandbox.run("check a.frag --device mali").exits(1);
    let message = "`last` goes past GL_MAX_TEXTURE_IMAGE_UNITS, which is 16 on this device; the program uses 17";
    refused.says("a.frag:3:19").says(message);
}

#[test]
fn all_devices_make_one_table() {
    let sandbox = Sandbox::with(&[
        ("fine.vert", VERTEX),
        ("fine.frag", FRAGMENT),
        ("sum.comp", COMPUTE),
        ("wide.frag", MANY_SAMPLERS),
    ]);
    let ran = sandbox.run("check . --device all").exits(1);
    let rows: Vec<String> = ran.out.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let expected = [
        "program es3.0 es3.1 es3.2 adreno mali powervr angle adreno-610 adreno-740 mali-g52 mali-g610 mali-g715 powervr-ge8320",
        "fine ok ok ok ok ok ok ok ok ok ok ok ok ok",
        "sum no (1) ok ok ok ok ok ok ok ok ok ok ok ok",
        "wide ok ok ok no (2) no (2) no (2) no (2) no (2) no (2) no (2) no (2) ok no (2)",
        "work 2/3 3/3 3/3 2/3 2/3 2/3 2/3 2/3 2/3 2/3 2/3 3/3 2/3",
    ];
    assert_eq!(rows[..5], expected);
    ran.says("(2) ./wide.frag:3:19");
    sandbox.run("translate . -o out --device all").exits(2);
}

#[test]
fn one_quirk_can_be_turned_on_or_off() {
    let source = "#version 330\nlayout(row_major) uniform B { mat2 m; };\nvoid main() { gl_Position = vec4(m); }\n";
    let sandbox = Sandbox::with(&[("a.vert", source)]);
    let has_row_major = |flags: &str| {
        sandbox.run(&format!("translate a.vert -o out {flags}")).exits(0);
        std::fs::read_to_string(sandbox.path().join("out/a.vert")).unwrap().contains("row_major")
    };
    let flags =
        ["", "--quirk transpose-row-major", "--device powervr", "--device powervr --no-quirk transpose-row-major"];
    assert_eq!(flags.map(has_row_major), [true, false, false, true]);
    sandbox.run("check a.vert --quirk nonsense").exits(2).says("split-struct-varyings");
}
