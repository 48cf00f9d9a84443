use glslate::passes::{Module, Outcome, PassError, zero_base_vertex};

use crate::listing::{assemble, changed, compile, every_version, untouched};

#[test]
fn every_load_becomes_zero_and_the_variable_goes() {
    let source = "int base() { return gl_BaseVertex; }
        void main() { gl_Position = vec4(base(), gl_BaseVertex, gl_BaseInstance, 1); }";
    for module in every_version("vert", source) {
        let after = changed(module, zero_base_vertex);
        assert_eq!(after.count("OpCopyObject %int %int_0"), 2);
        assert_eq!(after.count("BuiltIn BaseVertex"), 0);
        assert_eq!(after.loads("gl_BaseInstance"), 1);
    }
}

/// DXC reads the built-in as a `uint`.
fn with_code(decoration: &str, variable: &str, code: &str) -> Module {
    let text = format!(
        r#"OpCapability Shader
        OpCapability DrawParameters
        OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main" %base %out
        OpName %out "out"
        OpDecorate %out Location 0
        {decoration}
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %block = OpTypeStruct %uint %uint
        %in_uint = OpTypePointer Input %uint
        %in_block = OpTypePointer Input %block
        %out_uint = OpTypePointer Output %uint
        %base = OpVariable {variable} Input
        %out = OpVariable %out_uint Output
        %main = OpFunction %void None %fn
        %entry = OpLabel
        {code}
        OpReturn
        OpFunctionEnd"#
    );
    assemble("spv1.4", &text)
}

fn loose(code: &str) -> Module {
    with_code("OpDecorate %base BuiltIn BaseVertex", "%in_uint", code)
}

fn in_block(code: &str) -> Module {
    let decorations = "OpDecorate %block Block
        OpMemberDecorate %block 0 BuiltIn BaseInstance
        OpMemberDecorate %block 1 BuiltIn BaseVertex";
    with_code(decorations, "%in_block", code)
}

#[test]
fn the_zero_has_the_type_of_the_load() {
    let after = changed(loose("%v = OpLoad %uint %base\nOpStore %out %v"), zero_base_vertex);
    assert_eq!(after.count("OpCopyObject %uint %uint_0"), 1);
}

#[test]
fn in_a_block_of_built_ins_only_its_own_member_is_zeroed() {
    let module = in_block(
        "%instance = OpAccessChain %in_uint %base %zero
        %vertex = OpAccessChain %in_uint %base %one
        %a = OpLoad %uint %instance
        %b = OpLoad %uint %vertex
        %sum = OpIAdd %uint %a %b
        OpStore %out %sum",
    );
    let after = changed(module, zero_base_vertex);
    assert_eq!((after.count("OpLoad"), after.count("OpCopyObject %uint %uint_0")), (1, 1));
}

#[test]
fn a_shader_that_does_not_read_it_is_unchanged() {
    let stages = [compile("vert", "void main() { gl_Position = vec4(gl_VertexIndex); }"), loose("")];
    assert_eq!(untouched(&stages, zero_base_vertex), Ok(Outcome::Unchanged));
}

#[test]
fn any_other_use_is_an_error_even_beside_a_load() {
    let cases = [
        (loose("%v = OpLoad %uint %base\n%p = OpCopyObject %in_uint %base"), "OpCopyObject"),
        (loose("OpCopyMemory %out %base"), "OpCopyMemory"),
        (in_block("%all = OpLoad %block %base"), "OpLoad"),
    ];
    for (module, user) in cases {
        let stages = [loose("%v = OpLoad %uint %base"), module];
        assert_eq!(untouched(&stages, zero_base_vertex), Err(PassError::BaseVertexNotLoaded(user.into())));
    }
}
