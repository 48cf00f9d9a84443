//! Which form a stage's subgroups take, and what the front end refuses of them.

use glslate::{CompileOptions, Device, LinkOptions, Shader, Stage, TranslateOptions};
use test_support::{tools, validators};

use crate::try_link;

fn source(size: u32, body: &str) -> String {
    let extensions = [
        "KHR_shader_subgroup_arithmetic",
        "KHR_shader_subgroup_clustered",
        "KHR_shader_subgroup_quad",
        "ARB_shader_ballot",
    ];
    let extensions = extensions.map(|name| format!("#extension GL_{name} : require\n")).concat();
    format!("#version 450\n{extensions}layout(local_size_x = {size}) in; buffer B {{ uint n; }};\n{body}")
}

fn is_native(device: &str, size: u32, value: &str) -> bool {
    let source = source(size, &format!("void main() {{ n = {value}; }}"));
    let program = try_link(&[(Stage::Compute, &source)], &LinkOptions::default()).unwrap();
    let options = TranslateOptions::default().device(Device::named(device).unwrap());
    let stages = program.to_spirv(&options).unwrap().stages;
    validators::check_spirv(&stages).unwrap();
    validators::check_essl(&program.to_essl(&options).unwrap().stages).unwrap();
    tools::disassemble(bytemuck::cast_slice(&stages[0].1), &[]).contains("OpGroupNonUniform")
}

#[test]
fn a_stage_is_native_only_if_the_device_has_all_that_it_needs() {
    assert!(is_native("adreno-610", 64, "subgroupAdd(n)"));
    assert!(!is_native("adreno-610", 64, "subgroupAdd(n) + subgroupClusteredMax(n, 4u)"));
    assert!(!is_native("powervr-ge8320", 64, "subgroupAdd(n)"));
    assert!(is_native("mali-g52", 64, "subgroupClusteredMax(n, 8u) + subgroupQuadSwapDiagonal(n)"));
    assert!(!is_native("mali-g52", 64, "subgroupClusteredMax(n, 16u)"));
}

#[test]
fn a_shader_that_counts_its_subgroups_gets_no_more_than_one_has_lanes() {
    assert!(is_native("mali-g52", 64, "subgroupAdd(gl_NumSubgroups)"));
    assert!(!is_native("mali-g52", 65, "subgroupAdd(gl_NumSubgroups)"));
}

#[test]
fn what_is_invalid_is_named() {
    for (body, reason) in [
        ("void main() { n = subgroupClusteredAdd(n, 3u); }", "constant power of two"),
        ("void main() { n = subgroupQuadBroadcast(n, n); }", "constant from 0 to 3"),
    ] {
        let error = Shader::compile(Stage::Compute, source(8, body), &CompileOptions::default()).err().unwrap();
        assert!(error.to_string().contains(reason), "{error}");
    }
}
