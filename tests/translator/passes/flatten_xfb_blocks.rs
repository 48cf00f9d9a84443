use glslate::passes::{Module, Outcome, flatten_xfb_blocks};

use crate::listing::{Listing, Pass, assemble, assert_declined, changed, compile, every_version, untouched};

fn flatten(blocks: &'static [&'static str]) -> impl Pass {
    move |stages: &mut [Module]| flatten_xfb_blocks(stages, blocks, &mut [])
}

#[test]
fn an_output_is_published_at_every_return_with_its_qualifiers() {
    let source = "layout(location = 2, xfb_buffer = 1, xfb_stride = 64) out B {
            layout(xfb_offset = 4) invariant centroid vec3 a;
            flat int b;
            layout(xfb_offset = 32) noperspective sample mediump vec2 c;
        } b;
        layout(location = 9) out Other { float o; };
        void fill() { b.c.y = modf(1.5, b.a.x); }
        void main() { fill(); o = 1.0; if (gl_VertexIndex == 0) return; b.b = 1; }";
    for module in every_version("vert", source) {
        let lists_private = module.to_words()[1] >= 0x1_04_00;
        let after = changed(module, flatten(&["B"]));
        let captured = "XfbBuffer 1, XfbStride 64";
        assert_eq!(after.decorations("B_a"), format!("Centroid, Invariant, Location 2, Offset 4, {captured}"));
        assert_eq!(after.decorations("B_b"), "Flat, Location 3");
        let expected = format!("Location 4, NoPerspective, Offset 32, RelaxedPrecision, Sample, {captured}");
        assert_eq!(after.decorations("B_c"), expected);
        assert_eq!(after.type_of("B_a"), "Output v3float");
        assert_eq!(["B_a", "B_b", "B_c"].map(|name| after.stores(name)), [2; 3]);

        assert_eq!((after.type_of("b"), after.decorations("b")), ("Private B".into(), String::new()));
        assert_eq!(after.is_in_interface("b"), lists_private);
        assert_eq!((after.count("%B Block"), after.count("%Other Block")), (0, 1));
    }
}

#[test]
fn an_input_is_filled_before_any_code_runs() {
    let source = "layout(location = 0) in B { vec4 a; flat ivec2 b[2]; }; layout(location = 0) out vec4 c;
        void main() { vec4 local = a; c = local * b[int(a.x)].y; }";
    for module in every_version("frag", source) {
        let after = changed(module, flatten(&["B"]));
        assert_eq!(after.type_of("B_b"), "Input v2int[2]");
        assert_eq!(after.decorations("B_b"), "Flat, Location 1");
        assert!(after.lines("OpLoad")[0].ends_with("%B_a") && after.lines("OpLoad")[1].ends_with("%B_b"));
    }
}

#[test]
fn locations_run_by_size_or_are_explicit() {
    let source = "layout(location = 1) out B {
            mat3x2 m; float f[2]; dvec2 narrow; dvec3 wide; dmat2x4 both[2]; float next;
            layout(location = 24) vec2 placed; float after;
        } b;
        void main() { b.next = 1.0; }";
    let after = changed(compile("vert", source), flatten(&["B"]));
    let expected =
        [("m", 1), ("f", 4), ("narrow", 6), ("wide", 7), ("both", 9), ("next", 17), ("placed", 24), ("after", 25)];
    for (member, location) in expected {
        assert_eq!(after.decorations(&format!("B_{member}")), format!("Location {location}"));
    }
}

#[test]
fn nested_structs_and_arrays_of_blocks_flatten_to_their_leaves() {
    let source = "struct Inner { float x; double y; };
        layout(location = 0, xfb_buffer = 1, xfb_offset = 0) out B { float head; flat Inner s[2]; vec2 m[3]; } b[2];
        void main() { b[1].s[gl_VertexIndex] = Inner(1.0, 2.0); }";
    let mut captures = ["B[1].s[1].y", "B[0].m[2]", "B[0].m", "B[0].mm", "Other.m", "gl_Position"].map(String::from);
    let mut stages = [compile("vert", source)];
    assert_eq!(flatten_xfb_blocks(&mut stages, &["B", "Other"], &mut captures), Ok(Outcome::Changed));
    assert_eq!(captures, ["B_1_s_1_y", "B_0_m[2]", "B_0_m", "B[0].mm", "Other.m", "gl_Position"]);

    let after = Listing::of(&stages[0]);
    for (name, location, offset, buffer) in [("0_s_0_x", 1, 8, 1), ("0_s_1_y", 4, 32, 1), ("1_s_0_y", 10, 16, 2)] {
        let expected = format!("Flat, Location {location}, Offset {offset}, XfbBuffer {buffer}, XfbStride 64");
        assert_eq!(after.decorations(&format!("B_{name}")), expected);
    }
}

#[test]
fn a_geometry_shader_reads_each_vertex_and_publishes_at_each_emit() {
    let source = "layout(triangles) in; layout(points, max_vertices = 4) out;
        layout(location = 0) in In { vec4 a; float f[2]; } given[];
        layout(location = 0) out Out { vec4 a; } made;
        void emit(int i) { made.a = given[i].a * given[i].f[1]; EmitVertex(); }
        void main() { emit(2); made.a.x = 0.0; EmitVertex(); }";
    for module in every_version("geom", source) {
        let after = changed(module, flatten(&["In", "Out"]));
        assert_eq!(after.type_of("In_f"), "Input float[3][2]");
        assert_eq!(after.decorations("In_f"), "Location 1");
        assert_eq!(after.accesses("In_a"), ["0", "1", "2"]);
        let code = after.lines("Op");
        let before_emits: Vec<_> = code.windows(2).filter(|pair| pair[1] == "OpEmitVertex").collect();
        assert!(before_emits.iter().all(|pair| pair[0].starts_with("OpStore %Out_a")));
        assert_eq!((before_emits.len(), after.stores("Out_a")), (2, 2));
    }
}

#[test]
fn tessellation_inputs_are_arrayed_unless_they_are_per_patch() {
    let source = "layout(triangles) in;
        layout(location = 0) in V { vec4 p; } vertices[];
        layout(location = 1) patch in P { vec4 p; } patched;
        void main() { gl_Position = vertices[2].p + patched.p; }";
    let after = changed(compile("tese", source), flatten(&["V", "P"]));
    assert_eq!(after.type_of("V_p"), "Input v4float[32]");
    assert_eq!((after.type_of("P_p"), after.decorations("P_p")), ("Input v4float".into(), "Location 1, Patch".into()));
}

/// One output block in a geometry shader, decorated in ways that GLSL cannot ask for.
fn decorated(entry_points: &str, decorations: &str, code: &str) -> Module {
    let text = format!(
        r#"OpCapability Geometry
        OpCapability GeometryStreams
        OpCapability TransformFeedback
        OpMemoryModel Logical GLSL450
        OpEntryPoint Geometry %main "main" %b
        {entry_points}
        OpExecutionMode %main InputPoints
        OpExecutionMode %main OutputPoints
        OpExecutionMode %main OutputVertices 1
        OpName %block "B"
        OpMemberName %block 0 "m"
        OpDecorate %block Block
        OpDecorate %b Location 3
        {decorations}
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %int = OpTypeInt 32 1
        %zero = OpConstant %int 0
        %one = OpConstant %int 1
        %block = OpTypeStruct %int %int
        %to_block = OpTypePointer Output %block
        %to_int = OpTypePointer Output %int
        %b = OpVariable %to_block Output
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %copy = OpCopyObject %to_block %b
        %m = OpInBoundsAccessChain %to_int %copy %zero
        OpStore %m %one
        {code}
        OpEmitStreamVertex %one
        OpReturn
        OpFunctionEnd"#
    );
    assemble("spv1.0", &text)
}

#[test]
fn the_variables_decorations_reach_every_member_even_through_a_group() {
    let decorations = "OpDecorate %b Stream 1
        OpDecorate %group Flat
        OpDecorate %group Invariant
        %group = OpDecorationGroup
        OpGroupDecorate %group %b
        OpDecorate %precision RelaxedPrecision
        %precision = OpDecorationGroup
        OpGroupMemberDecorate %precision %block 1";
    let after = changed(decorated("", decorations, ""), flatten(&["B"]));
    assert_eq!(after.decorations("B_m"), "Flat, Invariant, Location 3, Stream 1");
    assert_eq!(after.decorations("B_1"), "Flat, Invariant, Location 4, RelaxedPrecision, Stream 1");
    assert_eq!(after.stores("B_m"), 1);
}

#[test]
fn a_member_with_its_own_placement_is_declined() {
    for own in ["Component", "XfbBuffer", "XfbStride", "Stream"] {
        let module = decorated("", &format!("OpMemberDecorate %block 0 {own} 0"), "");
        assert_declined(&[module], flatten(&["B"]), &format!("`B.m` has its own {own}"));
    }
}

#[test]
fn one_stage_that_declines_keeps_the_whole_program_and_its_captures() {
    let block = "B { vec4 m; }";
    let producer = compile("vert", &format!("layout(location = 0) out {block} b; void main() {{ b.m = vec4(1); }}"));
    let fragment = |extra: &str, colour: &str| {
        let outputs = "layout(location = 0) out vec4 c;";
        compile(
            "frag",
            &format!("layout(location = 0) in {block} b; {outputs} {extra} void main() {{ c = {colour}; }}"),
        )
    };
    let control = format!(
        "layout(vertices = 1) out; layout(location = 0) out {block} b[];
        void main() {{ b[gl_InvocationID].m = vec4(1); }}"
    );
    let both_ways = format!(
        "layout(points) in; layout(points, max_vertices = 1) out;
        layout(location = 0) in {block} i[]; layout(location = 0) out {block} o;
        void main() {{ o.m = i[0].m; EmitVertex(); }}"
    );
    let narrow = "#extension GL_EXT_shader_16bit_storage : require
        layout(location = 0) out B { f16vec4 m; } b; void main() { b.m = f16vec4(vec4(1)); }";
    let cases = [
        (compile("tesc", &control), "tessellation control output"),
        (fragment("layout(location = 1) in vec4 B_m;", "b.m + B_m"), "`B_m` would collide"),
        (fragment("layout(binding = 0) uniform U { vec4 B_m; };", "b.m + B_m"), "`B_m` would collide"),
        (compile("geom", &both_ways), "`B_m` would collide"),
        (fragment("", "interpolateAtCentroid(b.m)"), "InterpolateAtCentroid"),
        (decorated("", "", "%r = OpFunctionCall %void %main %m"), "OpFunctionCall"),
        (decorated("OpEntryPoint Geometry %main \"other\"", "", ""), "an entry point without it"),
        (compile("vert", narrow), "16-bit"),
    ];
    for (module, because) in cases {
        let stages = [producer.clone(), module];
        assert_declined(&stages, flatten(&["B"]), because);
        let mut captures = ["B.m".to_owned()];
        assert_ne!(flatten_xfb_blocks(&mut stages.clone(), &["B"], &mut captures), Ok(Outcome::Changed));
        assert_eq!(captures, ["B.m"]);
    }
}

#[test]
fn built_in_blocks_are_declined_and_other_names_are_unchanged() {
    let module = [compile("vert", "layout(binding = 0) uniform U { vec4 v; }; void main() { gl_Position = v; }")];
    assert_declined(&module, flatten(&["gl_PerVertex"]), "has its own BuiltIn");
    assert_eq!(untouched(&module, flatten(&["U", "Missing"])), Ok(Outcome::Unchanged));
}
