//! `glslate devices`, `--device` and `--quirk`.

use crate::Sandbox;

pub const MANY_SAMPLERS: &str = "#version 330\nuniform sampler2D few[16];\nuniform sampler2D last;\nout vec4 colour;\n\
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
fn stores_that_a_mali_lacks_are_written_as_passes() {
    let storing = "#version 430\nlayout(binding = 2) buffer Data { vec4 data[]; };\n\
                   void main() { data[gl_VertexID] = gl_Position = vec4(1); }";
    let sandbox = Sandbox::with(&[("a.vert", storing)]);
    sandbox.run("check a.vert --device mali-g52").exits(0);
    sandbox.run("translate a.vert -o essl --device mali-g52").exits(0);
    assert_eq!(sandbox.names("essl"), "a.json a.vert a.vert.comp");
    assert!(
        !sandbox.read("essl/a.vert").contains("buffer ") && sandbox.read("essl/a.vert.comp").contains("binding = 3")
    );
    let details: serde_json::Value = serde_json::from_str(&sandbox.read("essl/a.json")).unwrap();
    assert_eq!((&details["storage_binding"], &details["moved_stores"]["replays"]), (&3.into(), &true.into()));

    sandbox.run("translate a.vert -o mali --device mali --target vulkan").exits(0);
    assert_eq!(sandbox.names("mali"), "a.json a.vert.comp.spv a.vert.spv");
    sandbox.run("translate a.vert -o adreno --device adreno").exits(0);
    assert_eq!(sandbox.names("adreno"), "a.json a.vert");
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
