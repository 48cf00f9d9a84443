//! The table of `check --device all`. `tests/libgl/draws/verdicts.rs` holds it to the libGL.

use serde_json::json;

use crate::devices::MANY_SAMPLERS;
use crate::packs::pack;
use crate::{BROKEN, FRAGMENT, Sandbox};

const LARGE_GROUP: &str = "#version 430
    #define BLOOM
    #ifdef BLOOM
    layout(local_size_x = 512) in;
    #else
    layout(local_size_x = 64) in;
    #endif
    //#define FANCY
    #ifdef FANCY
    #endif
    buffer Data { uint x[]; };
    void main() { x[gl_LocalInvocationIndex] = 1u; }";

fn with_profiles() -> Sandbox {
    let properties = "profile.LOW = !BLOOM\nprofile.HIGH = BLOOM FANCY\nprogram.composite.enabled = FANCY";
    let files = [
        ("shaders.properties", properties),
        ("composite.fsh", MANY_SAMPLERS),
        ("setup.csh", LARGE_GROUP),
        ("gbuffers_voxels.fsh", BROKEN),
    ];
    pack(FRAGMENT, &files)
}

#[test]
fn one_table_has_each_profile_on_each_phone() {
    let expected = "\
pack/shaders
          adreno-610  adreno-740  mali-g52      mali-g610  mali-g715  powervr-ge8320
          Vulkan      Vulkan      Vulkan        Vulkan     Vulkan     GLES
as it is  loads       loads       emulated (1)  loads      loads      loads
LOW       loads       loads       loads         loads      loads      loads
HIGH      loads       loads       emulated (1)  loads      loads      fails (2)
(1) large work groups run as smaller ones
(2) composite: pack/shaders/composite.fsh:3:19: fragment shader: `last` goes past GL_MAX_TEXTURE_IMAGE_UNITS, which is 16 \
on this device; the program uses 17
skipped, since Iris loads no program of this name: gbuffers_voxels
skipped, since shaders.properties switches it off: composite
";
    assert_eq!(with_profiles().run("check pack --device all").exits(1).out, expected);
}

#[test]
fn the_table_is_narrowed_and_has_details_on_request() {
    let sandbox = with_profiles();
    ["a", "b", "c"].into_iter().for_each(|name| sandbox.write(&format!("pack/shaders/{name}.fsh"), BROKEN));
    sandbox.run("check pack --device all --profile LOW").exits(0).says("of this name: 4 programs");
    let narrow = sandbox.run("check pack --device all --profile LOW --details").exits(0);
    assert!(!narrow.says("of this name: a, b, c, gbuffers_voxels").out.contains("HIGH"));
    sandbox.run("check pack --device all --details").exits(1).says("\n  setup_cs ").says("\n  composite ");
    sandbox.run("check pack --device adreno-740 --profile all").exits(0).says("HIGH");
    let on_gles = sandbox.run_with(&[("GLSLATE_BACKEND", "gles")], "check pack --device adreno-740 --profile all");
    on_gles.exits(1).says("GLES").says("fails (1)");
    sandbox.run("translate pack -o out --device all").exits(2);
}

#[test]
fn the_table_comes_as_json() {
    let report = with_profiles().run("check pack --device all --json").exits(1).json();
    let high = &report["packs"][0]["profiles"][2];
    assert_eq!(high["profile"], "HIGH");
    assert_eq!(high["skipped"], json!([{ "name": "gbuffers_voxels", "reason": "Iris loads no program of this name" }]));
    let mali = json!({ "device": "mali-g52", "backend": "Vulkan", "verdict": "emulated", "emulation": ["folded_group"], "failures": [] });
    assert_eq!(high["devices"][2], mali);
    assert_eq!(high["devices"][5]["failures"][0]["diagnostics"][0]["line"], 3);
}
