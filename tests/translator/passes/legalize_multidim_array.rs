use glslate::passes::{Module, Outcome, legalize_multidim_array};

use crate::listing::{assemble, assert_declined, changed, compile, every_version, untouched};

const INDICES: &str = "layout(location = 0) flat in int i; layout(location = 1) flat in uint j;
    layout(location = 0) out vec4 c;";

#[test]
fn every_kind_of_resource_gets_row_major_indices() {
    let source = format!(
        "{INDICES}
        layout(binding = 0) uniform sampler2D maps[2][3];
        layout(binding = 1, rgba8) uniform image2D images[2][3][4];
        layout(binding = 2) uniform U {{ vec4 v[2][2]; }} uniforms[3][2];
        layout(binding = 3) buffer S {{ vec4 v[]; }} stores[2][2];
        vec4 look(sampler2D map) {{ return texture(map, vec2(0)); }}
        void main() {{
            c = look(maps[1][2]) + look(maps[i][j]) + look(maps[1][j]) + look(maps[i][0]);
            c += imageLoad(images[1][2][3], ivec2(0)) + imageLoad(images[i][1][j], ivec2(0));
            c += uniforms[2][1].v[1][i];
            stores[i][1].v[j] = c * stores[0][1].v.length();
        }}"
    );
    for module in every_version("frag", &source) {
        let after = changed(module, legalize_multidim_array);
        assert_eq!(after.type_of("maps"), "UniformConstant [6]");
        assert_eq!(after.accesses("maps"), ["5", "(i * 3 + j)", "(3 + j)", "i * 3"]);
        assert_eq!(after.type_of("images"), "UniformConstant [24]");
        assert_eq!(after.accesses("images"), ["23", "((i * 3 + 1) * 4 + j)"]);
        assert_eq!(after.type_of("uniforms"), "Uniform U[6]");
        assert_eq!(after.accesses("uniforms"), ["5, 0, 1, i"]);
        assert_eq!(after.accesses("stores"), ["1", "(i * 2 + 1), 0, j"]);
        assert_eq!(after.decorations("stores"), "Binding 3, DescriptorSet 0");
    }
}

#[test]
fn lengths_may_be_specialized_or_unknown_and_indices_non_uniform() {
    let source = format!(
        "#extension GL_EXT_nonuniform_qualifier : require
        {INDICES}
        layout(constant_id = 0) const int N = 3;
        layout(binding = 0) uniform sampler2D sized[N][3];
        layout(binding = 1) uniform sampler2D open[][4];
        void main() {{ c = texture(sized[1][2], vec2(0)) + texture(open[nonuniformEXT(i)][1], vec2(0)); }}"
    );
    let after = changed(compile("frag", &source), legalize_multidim_array);
    assert_eq!(after.type_of("sized"), "UniformConstant [N * 3]");
    assert_eq!(after.accesses("sized"), ["5"]);
    assert_eq!(after.type_of("open"), "UniformConstant []");
    assert_eq!(after.accesses("open"), ["(i * 4 + 1)"]);
    let chain = &after.lines("OpAccessChain %_ptr_UniformConstant")[1];
    let (pointer, index) = (chain.split(' ').next().unwrap(), chain.rsplit(' ').next().unwrap());
    assert_eq!([pointer, index].map(|id| after.count(&format!("OpDecorate {id} NonUniform"))), [1, 1]);
}

/// DXC indexes one dimension at a time, and sometimes loads an array before it takes an element.
pub fn two_by_three(code: &str) -> Module {
    let text = format!(
        r#"OpCapability Shader
        OpCapability Int64
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %maps %stores %i %wide
        OpExecutionMode %main LocalSize 1 1 1
        OpName %maps "maps"
        OpName %stores "stores"
        OpName %i "i"
        OpName %wide "wide"
        OpDecorate %maps DescriptorSet 0
        OpDecorate %maps Binding 0
        OpDecorate %stores DescriptorSet 1
        OpDecorate %stores Binding 0
        OpDecorate %store Block
        OpMemberDecorate %store 0 Offset 0
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %float = OpTypeFloat 32
        %uint = OpTypeInt 32 0
        %ulong = OpTypeInt 64 0
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %two = OpConstant %uint 2
        %three = OpConstant %uint 3
        %image = OpTypeImage %float 2D 2 0 0 1 Unknown
        %row = OpTypeArray %image %three
        %rows = OpTypeArray %row %two
        %to_image = OpTypePointer UniformConstant %image
        %to_row = OpTypePointer UniformConstant %row
        %to_rows = OpTypePointer UniformConstant %rows
        %store = OpTypeStruct %uint
        %store_row = OpTypeArray %store %three
        %store_rows = OpTypeArray %store_row %two
        %to_store_rows = OpTypePointer StorageBuffer %store_rows
        %to_store_row = OpTypePointer StorageBuffer %store_row
        %to_uint = OpTypePointer StorageBuffer %uint
        %private_uint = OpTypePointer Private %uint
        %private_ulong = OpTypePointer Private %ulong
        %maps = OpVariable %to_rows UniformConstant
        %stores = OpVariable %to_store_rows StorageBuffer
        %i = OpVariable %private_uint Private
        %wide = OpVariable %private_ulong Private
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %index = OpLoad %uint %i
        %wide_index = OpLoad %ulong %wide
        {code}
        OpReturn
        OpFunctionEnd"#
    );
    assemble("spv1.5", &text)
}

#[test]
fn split_chains_and_copies_are_combined() {
    let module = two_by_three(
        "%all = OpCopyObject %to_rows %maps
        %same = OpAccessChain %to_rows %all
        %some_row = OpAccessChain %to_row %same %index
        %copy = OpCopyObject %to_row %some_row
        %first = OpInBoundsAccessChain %to_image %copy %two
        %second = OpAccessChain %to_image %some_row %wide_index
        %a = OpLoad %image %first
        %b = OpLoad %image %second",
    );
    let after = changed(module, legalize_multidim_array);
    assert_eq!(after.accesses("maps"), ["(i * 3 + 2)", "(i * 3 + wide)"]);
    assert_eq!(after.count("OpCopyObject"), 0);
}

#[test]
fn a_loaded_row_of_buffers_is_still_read_before_a_later_store() {
    let module = two_by_three(
        "%pointer = OpAccessChain %to_store_row %stores %one
        %value = OpLoad %store_row %pointer
        %member = OpAccessChain %to_uint %pointer %two %zero
        OpStore %member %three
        %old = OpCompositeExtract %uint %value 2 0",
    );
    let after = changed(module, legalize_multidim_array);
    assert_eq!(after.accesses("stores"), ["5, 0", "5, 0"]);
    let code = after.lines("Op");
    let last = |op: &str| code.iter().rposition(|line| line.contains(op));
    assert!(last("OpLoad") < last("OpStore"), "{code:#?}");
}

#[test]
fn a_row_that_escapes_is_declined_for_the_whole_program() {
    let passing = compile(
        "frag",
        &format!(
            "{INDICES} layout(binding = 0) uniform sampler2D maps[2][3];
            vec4 look(sampler2D row[3]) {{ return texture(row[1], vec2(0)); }}
            void main() {{ c = look(maps[i]); }}"
        ),
    );
    assert_declined(&[two_by_three(""), passing], legalize_multidim_array, "used whole by OpFunctionCall");
}

#[test]
fn more_elements_than_32_bits_count_are_declined() {
    let source =
        "layout(binding = 0) uniform sampler2D maps[65536][65536]; void main() { textureSize(maps[0][0], 0); }";
    assert_declined(&[compile("comp", source)], legalize_multidim_array, "no 32-bit number");
}

#[test]
fn other_arrays_are_left_alone() {
    let source = "shared float group[2][2]; float global[2][2];
        layout(binding = 0) buffer B { float member[2][2]; } one[2];
        void main() { float local[2][2] = global; one[1].member[1][0] = group[0][1] + local[1][1]; }";
    assert_eq!(untouched(&[compile("comp", source)], legalize_multidim_array), Ok(Outcome::Unchanged));
}
