//! The passes on glslate's own SPIR-V, by hand and as a translation runs them.

use glslate::passes::{self, Module, Split};
use glslate::{
    CaptureMode, CompileOptions, LinkOptions, Program, PushConstantBlock, PushConstants, Shader, Spirv, Stage,
    TranslateOptions, Variant,
};
use test_support::tools;

use crate::listing::{Listing, assert_declined, changed};

fn link(sources: &[(Stage, &str)], captures: &[&str]) -> Program {
    let compile = |&(stage, source): &(Stage, &str)| {
        Shader::compile(stage, format!("#version 460\n{source}"), &CompileOptions::default()).unwrap()
    };
    let options = LinkOptions::default().capture(captures.iter().copied(), CaptureMode::Interleaved);
    Program::link(&sources.iter().map(compile).collect::<Vec<_>>(), &options).unwrap()
}

fn vertex(declarations: &str, position: &str) -> Program {
    link(&[(Stage::Vertex, &format!("{declarations} void main() {{ gl_Position = {position}; }}"))], &[])
}

fn module(spirv: &Spirv, stage: usize) -> Module {
    Module::from_words(&spirv.stages[stage].1).unwrap()
}

fn translated(program: &Program, options: TranslateOptions) -> Listing {
    Listing::of(&module(&program.to_spirv(&options).unwrap(), 0))
}

fn options() -> TranslateOptions {
    TranslateOptions::default()
}

#[test]
fn loose_uniforms_are_pushed_only_if_they_fit_and_constants_index_them() {
    let cases = [
        ("uniform vec4 v[8];", "v[7]", true),
        ("uniform vec4 v[8]; uniform float f;", "v[7] * f", false),
        ("uniform vec4 v[2];", "v[gl_VertexID]", false),
        ("uniform mat4 m;", "m[gl_VertexID]", false),
        ("", "vec4(1)", false),
    ];
    for (declarations, position, is_pushed) in cases {
        let spirv = vertex(declarations, position).to_spirv(&options()).unwrap();
        assert_eq!(spirv.push_constants, is_pushed.then_some(PushConstantBlock::Loose), "{position}");
        assert_eq!(Listing::of(&module(&spirv, 0)).count("PushConstant") > 0, is_pushed, "{position}");
    }
}

#[test]
fn a_named_block_takes_the_place_of_the_loose_uniforms_or_is_refused() {
    let program = vertex(
        "uniform vec4 v; uniform sampler2D map; uniform U { vec4 u[2]; } one; uniform Many { vec4 m; } many[2];
        uniform Big { vec4 b[9]; }; buffer S { vec4 s; };",
        "v + texture(map, v.xy) + one.u[1] + many[1].m + b[0] + s",
    );
    let named = |name: &str| options().push_constants(PushConstants::Block(name.into()));
    let after = translated(&program, named("U"));
    assert_eq!((after.count("OpVariable %_ptr_PushConstant"), after.count("OpVariable %_ptr_PushConstant_U ")), (1, 1));

    let refusals = [
        ("Absent", "there is no uniform block named `Absent`"),
        ("map", "`map` is not a uniform block"),
        ("S", "`S` is not a uniform block"),
        ("Many", "`Many` is an array of blocks"),
        ("Big", "`Big` takes 144 bytes, over the device's limit of 128"),
    ];
    for (name, reason) in refusals {
        let message = program.to_spirv(&named(name)).unwrap_err().to_string();
        assert!(message.starts_with(&format!("ubo-to-push-constants: {reason}")), "{message}");
    }
}

#[test]
fn the_base_vertex_variant_is_built_only_for_a_shader_that_reads_it() {
    assert_eq!(vertex("", "vec4(gl_VertexID)").to_spirv(&options()).unwrap().non_indexed_vertex, None);

    let program = vertex("uniform float f;", "vec4(gl_BaseVertex, f, 0, 1)");
    let usual = program.to_spirv(&options()).unwrap();
    let asked = program.to_spirv(&options().variant(Variant::ZeroBaseVertex)).unwrap();
    assert_eq!(usual.non_indexed_vertex.as_ref(), Some(&asked.stages[0].1));
    assert_eq!([&usual, &asked].map(|spirv| Listing::of(&module(spirv, 0)).count("BuiltIn BaseVertex")), [1, 0]);
}

#[test]
fn arrays_of_arrays_get_one_dimension_and_may_then_be_split() {
    let maps = "uniform sampler2D maps[2][3]; vec4 last(sampler2D row[3]) { return textureLod(row[2], vec2(0), 0); }";
    let fixed = vertex(maps, "last(maps[1])");
    assert_eq!(translated(&fixed, options()).type_of("maps"), "UniformConstant [6]");
    assert_eq!(
        translated(&fixed, options().split_descriptors(Split::All)).decorations("maps[5]"),
        "Binding 6, DescriptorSet 0"
    );

    let dynamic = vertex(maps, "last(maps[gl_DrawID])");
    assert_eq!(translated(&dynamic, options()).type_of("maps"), "UniformConstant [6]");
    let refusal = dynamic.to_spirv(&options().split_descriptors(Split::Arrays)).unwrap_err();
    assert_eq!(refusal.to_string(), "split-descriptors: `maps` has a dynamic index into what must be split");
}

const PRODUCER: &str = "struct S { vec2 x; };
    out B { vec4 a; float m[3]; S s; } b; out Kept { vec4 k; } kept; out Other { vec4 o; } other;
    void main() { b.a = kept.k = other.o = vec4(1); b.m = float[](1, 2, 3); b.s.x = vec2(4); gl_Position = b.a; }";
const CONSUMER: &str = "struct S { vec2 x; };
    in B { vec4 a; float m[3]; S s; } b; in Kept { vec4 k; } kept; in Other { vec4 o; } other; out vec4 c;
    void main() { c = b.a * b.m[1] * b.s.x.y + interpolateAtCentroid(kept.k) + other.o; }";

#[test]
fn only_captured_blocks_that_can_be_flattened_are_and_only_their_captures_are_renamed() {
    let names = ["B.m[2]", "Kept.k", "B.a", "gl_Position"];
    // ESSL's interpolated blocks are split before any pass, so here `Kept` stays because its member's new name is taken.
    let producer = PRODUCER.replace("void main() {", "out vec4 Kept_k; void main() { Kept_k = vec4(5);");
    let consumer = CONSUMER.replace("out vec4 c;", "in vec4 Kept_k; out vec4 c;");
    let consumer = consumer.replace("interpolateAtCentroid(kept.k)", "kept.k * Kept_k");
    let program = link(&[(Stage::Vertex, &producer), (Stage::Fragment, &consumer)], &names);
    assert_eq!(program.to_essl(&options()).unwrap().captures, names);

    let essl = program.to_essl(&options().flatten_captured_blocks(true)).unwrap();
    assert_eq!(essl.captures, ["B_m[2]", "Kept.k", "B_a", "gl_Position"]);
    assert!(program.reflection().captures.iter().map(|capture| &capture.name).eq(names));
    for ((stage, text), direction) in essl.stages.iter().zip(["out", "in"]) {
        let has = |part: &str| text.contains(&part.replace("DIRECTION", direction));
        assert!(has(" B_m[3];") && has(" B_s_x;") && !has("DIRECTION B\n"), "{text}");
        assert!(has("DIRECTION Kept") && has("DIRECTION Other"), "{text}");
        tools::run("glslangValidator", &[], &format!("in.{}", stage.extension()), text.as_bytes()).unwrap();
    }
}

#[test]
fn our_blocks_flatten_by_hand_with_the_same_refusals() {
    let program = link(&[(Stage::Vertex, PRODUCER), (Stage::Fragment, CONSUMER)], &["B.a"]);
    let spirv = program.to_spirv(&options()).unwrap();
    let flatten = |block| move |stages: &mut [Module]| passes::flatten_xfb_blocks(stages, &[block], &mut []);
    let [producer, consumer] = [0, 1].map(|stage| changed(module(&spirv, stage), flatten("B")));
    assert!(producer.decorations("B_a").ends_with("Offset 0, XfbBuffer 0, XfbStride 16"));
    assert_eq!(producer.decorations("B_s_x"), consumer.decorations("B_s_x"));
    assert_declined(&[module(&spirv, 0), module(&spirv, 1)], flatten("Kept"), "InterpolateAtCentroid");

    let control = "layout(vertices = 1) out; out B { vec4 a; } b[]; void main() { b[gl_InvocationID].a = vec4(1); }";
    let evaluation = "layout(quads) in; in B { vec4 a; } b[]; void main() { gl_Position = b[0].a; }";
    let stages =
        [(Stage::Vertex, "void main() {}"), (Stage::TessControl, control), (Stage::TessEvaluation, evaluation)];
    let spirv = link(&stages, &[]).to_spirv(&options()).unwrap();
    // Between two stages that may each have a `B` on both sides, the block is named after its reader.
    let block = "glslate_tese_B";
    assert_declined(&[module(&spirv, 1)], flatten(block), "tessellation control output");
    assert!(changed(module(&spirv, 2), flatten(block)).type_of("glslate_tese_B_a").starts_with("Input v4float["));
}

#[test]
fn structs_that_mix_samplers_with_data_reach_both_targets() {
    let program = vertex(
        "struct Layer { sampler2D map; vec2 at; }; uniform Layer layers[2];
        vec4 look(Layer layer) { return textureLod(layer.map, layer.at, 0); }",
        "look(layers[0]) + look(layers[1])",
    );
    assert_ne!(translated(&program, options()).count("OpImageSampleExplicitLod"), 0);
    let text = &program.to_essl(&options()).unwrap().stages[0].1;
    tools::run("glslangValidator", &[], "in.vert", text.as_bytes()).unwrap();
}
