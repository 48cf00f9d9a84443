use glslate::passes::{Module, Outcome, PassError, ubo_to_push_constants};

use crate::listing::{Listing, Pass, assemble, assert_declined, changed, compile, every_version, rewritten, untouched};

fn promote(name: &str) -> impl Pass {
    move |stages: &mut [Module]| ubo_to_push_constants(stages, name, 128)
}

fn fragment(declarations: &str, colour: &str) -> Module {
    compile("frag", &format!("{declarations}\nlayout(location = 0) out vec4 c; void main() {{ c = {colour}; }}"))
}

#[test]
fn pointers_into_nested_structs_and_arrays_move_and_the_layout_stays() {
    let source = "struct Light { vec4 colour; float power[2]; };
        layout(set = 1, binding = 2) uniform Scene { Light lights[2]; layout(row_major) mat2 turn; } scene;
        layout(binding = 0) uniform Other { vec4 tint; } other;
        layout(location = 0) out vec4 c;
        void main() {
            Light whole = scene.lights[0];
            c = scene.lights[1].colour * scene.lights[1].power[1] * whole.power[0] * scene.turn[1].x + other.tint;
        }";
    for (module, name) in every_version("frag", source).into_iter().zip(["Scene", "scene"].iter().cycle()) {
        let before = Listing::of(&module);
        let after = changed(module, promote(name));
        assert_eq!(after.type_of("scene"), "PushConstant Scene");
        assert_eq!(after.decorations("scene"), "");
        assert_eq!(after.count("OpAccessChain %_ptr_PushConstant"), 4);
        assert_eq!(after.count("OpAccessChain %_ptr_Uniform"), 1);
        assert_eq!(after.decorations("other"), "Binding 0, DescriptorSet 0");
        assert_eq!(after.lines("OpMemberDecorate"), before.lines("OpMemberDecorate"));
        assert_eq!(after.is_in_interface("scene"), before.is_in_interface("scene"));
    }
}

/// Two `cbuffer`s as DXC names them, after a private variable and a storage block that have the same name.
fn with_code(code: &str) -> Module {
    let text = format!(
        r#"OpCapability Shader
        OpCapability VariablePointers
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpName %private "Params"
        OpName %storage "Params"
        OpName %block "type.Params"
        OpName %params "Params"
        OpName %other "Other"
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 1 Offset 4
        OpDecorate %storage BufferBlock
        OpMemberDecorate %storage 0 Offset 0
        OpDecorate %params DescriptorSet 0
        OpDecorate %params Binding 0
        OpDecorate %params NonWritable
        OpDecorate %other DescriptorSet 0
        OpDecorate %other Binding 1
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 2
        %void = OpTypeVoid
        %bool = OpTypeBool
        %true = OpConstantTrue %bool
        %int = OpTypeInt 32 1
        %zero = OpConstant %int 0
        %one = OpConstant %int 1
        %block = OpTypeStruct %int %int
        %storage = OpTypeStruct %int
        %to_int = OpTypePointer Uniform %int
        %to_block = OpTypePointer Uniform %block
        %to_storage = OpTypePointer Uniform %storage
        %private_int = OpTypePointer Private %int
        %fn = OpTypeFunction %void
        %private = OpVariable %private_int Private
        %buffer = OpVariable %to_storage Uniform
        %params = OpVariable %to_block Uniform
        %other = OpVariable %to_block Uniform
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %copy = OpCopyObject %to_block %params
        %a = OpAccessChain %to_int %copy %zero
        %b = OpInBoundsAccessChain %to_int %params %one
        %foreign = OpAccessChain %to_int %other %one
        {code}
        OpReturn
        OpFunctionEnd"#
    );
    assemble("spv1.3", &text)
}

#[test]
fn a_repeated_name_finds_the_uniform_block_and_copies_are_followed() {
    let after = changed(with_code("OpCopyMemory %private %a\n%v = OpLoad %int %b"), promote("Params"));
    assert_eq!(after.type_of("Params"), "PushConstant type_Params");
    assert_eq!(after.count("OpCopyObject %_ptr_PushConstant_type_Params"), 1);
    assert_eq!(after.type_of("Other"), "Uniform type_Params");
}

#[test]
fn phis_and_selects_are_retyped() {
    let module = with_code(
        "%chosen = OpSelect %to_int %true %a %b
        OpBranch %head
        %head = OpLabel
        %looped = OpPhi %to_int %chosen %entry %again %body
        OpLoopMerge %done %body None
        OpBranchConditional %true %done %body
        %body = OpLabel
        %again = OpCopyObject %to_int %looped
        OpBranch %head
        %done = OpLabel
        %v = OpLoad %int %looped",
    );
    // The input needs this flag too: only HLSL before legalization chooses among such pointers.
    let after = Listing::validated(&rewritten(module, promote("Params")), &["--before-hlsl-legalization"]);
    for op in ["OpSelect", "OpPhi", "OpCopyObject"] {
        assert_eq!(after.count(&format!("{op} %_ptr_PushConstant_int")), 1, "{op}");
    }
}

#[test]
fn a_pointer_that_may_lead_elsewhere_or_escapes_is_declined() {
    assert_declined(&[with_code("%p = OpSelect %to_int %true %a %foreign")], promote("Params"), "OpSelect");
    assert_declined(&[with_code("%r = OpFunctionCall %void %main %a")], promote("Params"), "OpFunctionCall");
}

#[test]
fn a_length_that_specialization_decides_is_declined() {
    let module =
        fragment("layout(constant_id = 0) const int N = 2; layout(binding = 0) uniform U { vec4 v[N]; };", "v[0]");
    assert_declined(&[module], promote("U"), "size of `U` is not known");
}

#[test]
fn narrow_types_get_their_capabilities() {
    let declarations = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) uniform U { float16_t h; uint8_t b; };";
    let after = changed(fragment(declarations, "vec4(h, b, 0, 1)"), promote("U"));
    assert_eq!(after.count("OpCapability StoragePushConstant"), 2);
}

#[test]
fn each_wrong_request_has_its_own_error() {
    let module = fragment(
        "layout(binding = 0) uniform sampler2D tex;
        layout(binding = 1) buffer Store { vec4 s; };
        layout(binding = 2) uniform Many { vec4 m; } many[2];",
        "texture(tex, s.xy) + many[1].m",
    );
    let pushed =
        fragment("layout(push_constant) uniform P { vec4 p; }; layout(binding = 0) uniform U { vec4 u; };", "p + u");
    let cases = [
        (&module, "Missing", PassError::NoSuchBlock("Missing".into())),
        (&module, "tex", PassError::NotUniformBlock("tex".into())),
        (&module, "Store", PassError::NotUniformBlock("Store".into())),
        (&module, "Many", PassError::ArrayOfBlocks("Many".into())),
        (&pushed, "U", PassError::SecondPushConstantBlock("U".into())),
        (&with_code(""), "type.Params", PassError::AmbiguousBlock("type.Params".into())),
        (&with_code(""), "type", PassError::NoSuchBlock("type".into())),
    ];
    for (module, name, error) in cases {
        assert_eq!(untouched(std::slice::from_ref(module), promote(name)), Err(error));
    }
}

#[test]
fn the_limit_is_held_against_the_last_byte_used() {
    let cases = [
        ("vec4 v; float f[3];", 52),
        ("vec4 v; mat3 m;", 60),
        ("vec4 v; layout(row_major) mat2x4 m[2];", 136),
        ("vec4 v; layout(offset = 256) dvec3 d;", 280),
    ];
    for (members, size) in cases {
        let module = fragment(&format!("layout(binding = 0) uniform U {{ {members} }};"), "v");
        let refused = untouched(std::slice::from_ref(&module), |stages| ubo_to_push_constants(stages, "U", size - 1));
        let message = format!("`U` takes {size} bytes, over the device's limit of {} for push constants", size - 1);
        assert_eq!(refused.unwrap_err().to_string(), message);
        changed(module, |stages| ubo_to_push_constants(stages, "U", size));
    }
}

#[test]
fn all_stages_move_together_or_none() {
    let vertex = compile("vert", "layout(binding = 3) uniform U { vec4 v; } a; void main() { gl_Position = a.v; }");
    let mut stages =
        [vertex.clone(), fragment("layout(binding = 3) uniform U { vec4 v; } b;", "b.v"), fragment("", "vec4(1)")];
    assert_eq!(promote("a")(&mut stages), Ok(Outcome::Changed));
    assert_eq!(Listing::of(&stages[1]).type_of("b"), "PushConstant U");

    let clashing = [vertex, fragment("layout(push_constant) uniform P { vec4 p; };", "p")];
    assert_eq!(untouched(&clashing, promote("U")), Err(PassError::SecondPushConstantBlock("U".into())));
}
