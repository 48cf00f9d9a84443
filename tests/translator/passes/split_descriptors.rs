use glslate::passes::{Module, Outcome, Split, split_descriptors};
use test_support::tools::glslang;

use crate::legalize_multidim_array::two_by_three;
use crate::listing::{Listing, Pass, assemble, assert_declined, changed, compile, every_version, rewritten, untouched};

fn split(mode: Split) -> impl Pass {
    move |stages: &mut [Module]| split_descriptors(stages, mode)
}

fn source(declarations: &str, colour: &str) -> String {
    format!(
        "layout(location = 0) flat in int i; layout(location = 0) out vec4 c;
        vec4 look(sampler2D map) {{ return texture(map, vec2(0)); }}
        {declarations}
        void main() {{ c = {colour}; }}"
    )
}

/// Only OpenGL's SPIR-V has structs that hold samplers.
fn for_opengl(declarations: &str, colour: &str) -> Module {
    glslang("frag", &source(declarations, colour), &["-G", "--auto-map-bindings"])
}

#[test]
fn arrays_of_resources_and_of_blocks_are_split() {
    let declarations = "layout(set = 1, binding = 2) uniform sampler2D maps[2][2];
        layout(binding = 0) uniform U { vec4 v[2]; } uniforms[2];
        layout(binding = 2) restrict buffer S { vec4 v[]; } stores[2];
        layout(binding = 4, input_attachment_index = 1) uniform subpassInput inputs[2];";
    let colour = "look(maps[1][0]) + uniforms[1].v[i] + stores[0].v[stores[1].v.length()] + subpassLoad(inputs[1])";
    for module in every_version("frag", &source(declarations, colour)) {
        let listed = module.to_words()[1] >= 0x1_04_00;
        let after = changed(module, split(Split::Arrays));
        for (name, binding) in [("maps[0][0]", 2), ("maps[0][1]", 3), ("maps[1][0]", 4), ("maps[1][1]", 5)] {
            assert_eq!(after.decorations(name), format!("Binding {binding}, DescriptorSet 1"));
            assert_eq!(after.is_in_interface(name), listed);
        }
        assert_eq!(after.lines("OpFunctionCall").iter().filter(|call| call.ends_with("%maps_1__0_")).count(), 1);
        assert_eq!(after.type_of("uniforms[1]"), "Uniform U");
        assert_eq!(after.accesses("uniforms[1]"), ["0, i"]);
        assert!(after.decorations("stores[1]").starts_with("Binding 3, DescriptorSet 0"));
        assert_eq!(after.decorations("inputs[1]"), "Binding 5, DescriptorSet 0, InputAttachmentIndex 2");
        assert!(!after.has_variable("maps"));
    }
}

/// `struct Material { Texture2D tex; RWTexture2D more[3]; }  s[2][2]`, as DXC leaves it before legalization.
fn materials(neighbour_binding: u32, code: &str) -> Module {
    let text = format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %s %neighbour %i
        OpExecutionMode %main LocalSize 1 1 1
        OpName %s "s"
        OpName %neighbour "neighbour"
        OpName %i "i"
        OpMemberName %material 0 "tex"
        OpMemberName %material 1 "more"
        OpDecorate %s DescriptorSet 2
        OpDecorate %s Binding 10
        OpDecorate %neighbour DescriptorSet 2
        OpDecorate %neighbour Binding {neighbour_binding}
        OpMemberDecorate %material 0 RelaxedPrecision
        OpMemberDecorate %material 1 NonWritable
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %float = OpTypeFloat 32
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %two = OpConstant %uint 2
        %three = OpConstant %uint 3
        %texture = OpTypeImage %float 2D 2 0 0 1 Unknown
        %image = OpTypeImage %float 2D 2 0 0 2 Rgba8
        %images = OpTypeArray %image %three
        %material = OpTypeStruct %texture %images
        %row = OpTypeArray %material %two
        %rows = OpTypeArray %row %two
        %to_texture = OpTypePointer UniformConstant %texture
        %to_image = OpTypePointer UniformConstant %image
        %to_material = OpTypePointer UniformConstant %material
        %to_rows = OpTypePointer UniformConstant %rows
        %private = OpTypePointer Private %uint
        %s = OpVariable %to_rows UniformConstant
        %neighbour = OpVariable %to_texture UniformConstant
        %i = OpVariable %private Private
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %index = OpLoad %uint %i
        %material_1_0 = OpAccessChain %to_material %s %one %zero
        {code}
        OpReturn
        OpFunctionEnd"#
    );
    assemble("spv1.4", &text)
}

const DYNAMIC_IMAGE: &str = "%p = OpAccessChain %to_image %material_1_0 %one %index\n%v = OpLoad %image %p";
const EXTRACTS: &str = "%whole = OpLoad %material %material_1_0
    %copy = OpCopyObject %material %whole
    %tex = OpCompositeExtract %texture %copy 0
    %last = OpCompositeExtract %image %whole 1 2";

#[test]
fn composites_keeps_inner_arrays_which_use_up_their_length() {
    let after = changed(materials(26, DYNAMIC_IMAGE), split(Split::Composites));
    assert_eq!(after.decorations("s[0][0].tex"), "Binding 10, DescriptorSet 2, RelaxedPrecision");
    assert_eq!(after.decorations("s[0][0].more"), "Binding 11, DescriptorSet 2, NonWritable");
    assert_eq!(after.decorations("s[1][0].tex"), "Binding 18, DescriptorSet 2, RelaxedPrecision");
    assert_eq!(after.type_of("s[1][0].more"), "UniformConstant [3]");
    assert_eq!(after.accesses("s[1][0].more"), ["i"]);
    assert_eq!(after.count("OpTypeStruct"), 0);
}

#[test]
fn a_whole_load_is_followed_to_its_extracts() {
    let composites = changed(materials(0, EXTRACTS), split(Split::Composites));
    assert_eq!(composites.loads("s[1][0].tex"), 1);
    assert_eq!(composites.accesses("s[1][0].more"), ["2"]);

    let all = changed(materials(0, EXTRACTS), split(Split::All));
    assert_eq!(all.loads("s[1][0].more[2]"), 1);
    assert_eq!(all.decorations("s[1][0].more[2]"), "Binding 21, DescriptorSet 2, NonWritable");
}

#[test]
fn a_loaded_array_of_buffers_is_followed() {
    let module = two_by_three("%all = OpLoad %store_rows %stores\n%v = OpCompositeExtract %uint %all 1 2 0");
    assert_eq!(changed(module, split(Split::All)).accesses("stores[1][2]"), ["0"]);
}

#[test]
fn data_beside_samplers_takes_locations_and_no_bindings() {
    let declarations = "struct Tint { vec4 colour; float gain[2]; };
        struct Layer { sampler2D map; Tint tint; sampler2D mask; };
        layout(location = 3) uniform Layer layer;";
    let module = for_opengl(declarations, "look(layer.mask) * layer.tint.gain[i]");
    let after = Listing::validated(&rewritten(module, split(Split::Composites)), &["--target-env", "opengl4.5"]);
    assert_eq!(after.decorations("layer.tint"), "DescriptorSet 0, Location 4");
    assert_eq!(after.accesses("layer.tint"), ["1, i"]);
    assert!(after.decorations("layer.mask").ends_with("Location 7"));
}

#[test]
fn each_mode_leaves_the_other_kind_and_buffer_members_alone() {
    let arrays = compile("frag", &source("layout(binding = 0) uniform sampler2D maps[2];", "look(maps[i])"));
    assert_eq!(untouched(&[arrays], split(Split::Composites)), Ok(Outcome::Unchanged));
    assert_eq!(untouched(&[materials(0, DYNAMIC_IMAGE)], split(Split::Arrays)), Ok(Outcome::Unchanged));
    let block = source("struct S { vec4 v[2]; }; layout(binding = 0) uniform U { S s[2]; };", "s[1].v[0]");
    assert_eq!(untouched(&[compile("frag", &block)], split(Split::All)), Ok(Outcome::Unchanged));
}

#[test]
fn what_cannot_be_split_is_declined() {
    let vulkan = |declarations, colour| compile("frag", &source(declarations, colour));
    let passed = "struct S { sampler2D map; }; layout(location = 0) uniform S s; vec4 f(S s) { return look(s.map); }";
    let cases = [
        (materials(0, DYNAMIC_IMAGE), "dynamic index"),
        (materials(0, "%p = OpAccessChain %to_texture %s %index %zero %zero"), "dynamic index"),
        (materials(0, "%p = OpAccessChain %to_texture %s %three %zero %zero"), "out of range"),
        (materials(25, ""), "`s` and `neighbour` would collide at binding 25"),
        (for_opengl(passed, "f(s)"), "used whole by OpFunctionCall"),
        (vulkan("layout(binding = 0) uniform sampler2D maps[100000];", "look(maps[0])"), "more parts than"),
        (
            vulkan(
                "layout(constant_id = 0) const int N = 2; layout(binding = 0) uniform sampler2D m[N];",
                "look(m[0])",
            ),
            "no fixed length",
        ),
    ];
    for (module, because) in cases {
        assert_declined(&[module], split(Split::All), because);
    }
}

#[test]
fn bindings_are_checked_across_stages() {
    let user = |declaration, map| compile("frag", &source(declaration, map));
    let array = user("layout(binding = 0) uniform sampler2D maps[2];", "look(maps[1])");
    let next = user("layout(binding = 1) uniform sampler2D next;", "look(next)");
    assert_declined(&[array.clone(), next], split(Split::Arrays), "collide at binding 1");

    let other_set = user("layout(set = 1, binding = 1) uniform sampler2D far;", "look(far)");
    assert_eq!(split_descriptors(&mut [array.clone(), array, other_set], Split::Arrays), Ok(Outcome::Changed));
}
