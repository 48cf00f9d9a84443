//! Each pass, proved by what the program then draws or records.

use glslate::passes::{self, Module, Outcome, Split};
use glslate::vulkan::Source;
use glslate::vulkan::ash::vk::PrimitiveTopology as Topology;
use glslate::{CaptureMode, PushConstantBlock, PushConstants, Spirv, TranslateOptions, Variant};
use test_support::tools;
use test_support::vulkan::gl::Call;
use test_support::vulkan::script::Script;

use crate::proof::Proof;

/// Puts another compiler's module in a stage's place, after a pass has changed it.
fn substitute(
    spirv: &mut Spirv,
    stage: usize,
    module: Module,
    pass: impl Fn(&mut [Module]) -> Result<Outcome, passes::PassError>,
) {
    let mut stages = [module];
    assert_eq!(pass(&mut stages), Ok(Outcome::Changed));
    spirv.stages[stage].1 = stages[0].to_words();
}

fn glslang(stage: &str, source: &str) -> Module {
    tools::glslang(stage, source, &["-V", "--target-env", "vulkan1.1"])
}

fn image(script: &mut Script) -> Vec<u8> {
    script.gl.pixels().unwrap().to_vec()
}

const SHADING: &str = "
    struct Light { vec3 colour; float gain[2]; };
    layout(std140, binding = 0) uniform Scene { Light light; layout(row_major) mat2 turn; };
    layout(location = 0) out vec4 c;";

#[test]
fn push_constants_draw_the_same_image_as_a_uniform_buffer() {
    let text = format!(
        "[vertex shader]
        in vec4 piglit_vertex; uniform vec2 shift;
        void main() {{ gl_Position = piglit_vertex + vec4(shift, 0, 0); }}
        [fragment shader]
        {SHADING} uniform mat2 mixer; uniform bool on[2];
        void main() {{ c = vec4(light.colour * light.gain[1], on[1]); c.rg += mixer * turn * gl_FragCoord.xy / 32; }}
        [test]
        uniform vec2 shift 0.25 0
        uniform mat2 mixer 1 0 1 1
        uniform int on[1] 7
        uniform vec3 light.colour 0.2 0.4 0.8
        uniform float light.gain[1] 0.5
        uniform mat2 turn 0 1 2 0
        draw rect -1 -1 2 2
        probe rgba 0 0 0 0 0 0
        probe rgba 3 1 0.303 0.309 0.4 1"
    );
    let choices = [
        (PushConstants::Nothing, None, vec![Source::LooseUniforms, Source::UniformBlock(0)]),
        (PushConstants::LooseUniforms, Some(PushConstantBlock::Loose), vec![Source::UniformBlock(0)]),
        (PushConstants::Block("Scene".into()), Some(PushConstantBlock::Uniform(0)), vec![Source::LooseUniforms]),
    ];
    let images = choices.map(|(choice, block, sources)| {
        let proof = Proof::new(&text).with(TranslateOptions::default().push_constants(choice));
        let checked_image = |script: &mut Script| {
            assert!(script.gl.objects().slots().iter().map(|slot| slot.source).eq(sources));
            image(script)
        };
        proof.run(|spirv| assert_eq!(spirv.push_constants, block), checked_image)
    });
    assert!(images[0] == images[1] && images[0] == images[2]);
}

#[test]
fn glslangs_block_draws_the_same_from_push_constants() {
    let source = format!("{SHADING} void main() {{ c = vec4(light.colour * light.gain[1], turn[1].x); }}");
    let commands = "uniform vec3 light.colour 0.2 0.4 0.8
        uniform float light.gain[1] 0.5
        uniform mat2 turn 0 1 0.6 0
        draw rect -1 -1 2 2
        probe all rgba 0.1 0.2 0.4 0.6";
    let proof = Proof::new(&format!("[vertex shader passthrough]\n[fragment shader]\n{source}\n[test]\n{commands}"));
    let buffered = proof.run(|_| {}, image);
    let promote = |stages: &mut [Module]| passes::ubo_to_push_constants(stages, "Scene", 128);
    let pushing = proof.with(TranslateOptions::default().push_constants(PushConstants::Block("Scene".into())));
    assert_eq!(pushing.run(|spirv| substitute(spirv, 1, glslang("frag", &source), promote), image), buffered);
}

/// What one draw records in each buffer, as words.
pub fn record(script: &mut Script, call: &Call, vertices: usize) -> Vec<Vec<u32>> {
    let gl = &mut script.gl;
    let strides = gl.program.reflection().capture_strides.clone();
    gl.capture_buffers = strides.iter().map(|&stride| gl.new_buffer(stride as usize * vertices).unwrap()).collect();
    gl.draw(&script.vertices, call).unwrap();
    gl.capture_buffers.iter_mut().map(|buffer| bytemuck::cast_slice(buffer.bytes_mut()).to_vec()).collect()
}

#[test]
fn base_vertex_is_zero_unless_the_draw_is_indexed() {
    let text = "[vertex shader]
        layout(location = 0, xfb_offset = 0) out ivec2 ids;
        void main() { ids = ivec2(gl_BaseVertex, gl_VertexID); gl_Position = vec4(0); }";
    let (arrays, elements) =
        (Call::arrays(Topology::POINT_LIST, 5, 2), Call::elements(Topology::POINT_LIST, vec![3, 1], 5));
    let both = |script: &mut Script| [&arrays, &elements].map(|call| record(script, call, 2).remove(0));
    let in_gl = [[0, 5, 0, 6], [5, 8, 5, 6]];
    assert_eq!(Proof::new(text).run(|_| {}, both), in_gl);

    // Without the variant, Vulkan's own meaning shows.
    assert_eq!(Proof::new(text).run(|spirv| spirv.non_indexed_vertex = None, both)[0], [5, 5, 5, 6]);

    let asked = Proof::new(text).with(TranslateOptions::default().variant(Variant::ZeroBaseVertex));
    assert_eq!(asked.run(|spirv| assert_eq!(spirv.non_indexed_vertex, None), both)[0], in_gl[0]);

    let source = "layout(location = 0, xfb_offset = 0) out ivec2 ids;
        void main() { ids = ivec2(gl_BaseVertex, gl_VertexIndex); gl_PointSize = 1.0; }";
    assert_eq!(
        asked.run(|spirv| substitute(spirv, 0, glslang("vert", source), passes::zero_base_vertex), both)[0],
        in_gl[0]
    );
}

/// Puts a flat grey of `unit / 10` on each of six units.
fn greys() -> String {
    let grey = |unit| format!("(0.{unit}, 0.{unit}, 0.{unit}, 0.{unit})");
    (0..6).map(|unit| format!("texture checkerboard {unit} 0 (2, 2) {0} {0}\n", grey(unit))).collect()
}

fn sampling(declarations: &str, maps: [&str; 4]) -> String {
    let channels = maps.map(|map| format!("look({map})")).join(", ");
    format!(
        "layout(location = 0) out vec4 c; float look(sampler2D map) {{ return texture(map, vec2(0.25)).r; }}
        {declarations} void main() {{ c = vec4({channels}); }}"
    )
}

fn textured(source: &str, uniforms: &str, expected: &str) -> Proof {
    let commands = format!("{}{uniforms}\ndraw rect -1 -1 2 2\nprobe all rgba {expected}", greys());
    Proof::new(&format!("[vertex shader passthrough]\n[fragment shader]\n{source}\n[test]\n{commands}"))
}

#[test]
fn each_element_of_an_array_of_arrays_is_its_own_texture() {
    let declarations = "layout(binding = 0) uniform sampler2D maps[2][3]; uniform int i, j;
        float last(sampler2D row[3]) { return look(row[2]); }
        #define look(x) (look(x) + last(maps[i]) - 0.5)\n";
    let source = sampling(declarations, ["maps[0][1]", "maps[1][0]", "maps[i][j]", "maps[0][j + 1]"]);
    textured(&source, "uniform int i 1\nuniform int j 1", "0.1 0.3 0.4 0.2").check();
}

#[test]
fn glslangs_array_of_arrays_keeps_its_textures_when_flattened_and_when_split() {
    let maps = ["maps[0][1]", "maps[1][0]", "maps[1][2]", "maps[0][2]"];
    let proof = textured(&sampling("layout(binding = 0) uniform sampler2D maps[2][3];", maps), "", "0.1 0.3 0.5 0.2");
    let theirs = glslang("frag", &sampling("layout(binding = 1) uniform sampler2D maps[2][3];", maps));
    proof.run(|spirv| substitute(spirv, 1, theirs.clone(), passes::legalize_multidim_array), |_| {});

    let split = proof.with(TranslateOptions::default().split_descriptors(Split::Arrays));
    split.run(|_| {}, |script| assert!(script.gl.objects().slots().iter().map(|slot| slot.binding).eq(1..=6)));
    split.run(|spirv| substitute(spirv, 1, theirs, |stages| passes::split_descriptors(stages, Split::Arrays)), |_| {});
}

#[test]
fn each_element_of_an_array_of_blocks_is_its_own_buffer() {
    let text = "[vertex shader passthrough]
        [fragment shader]
        uniform B { float v; } blocks[2][2]; out vec4 c;
        void main() { c = vec4(blocks[0][0].v, blocks[0][1].v, blocks[1][0].v, blocks[1][1].v); }
        [test]\n";
    let fill: String =
        (0..4).map(|block| format!("ubo array index {block}\nuniform float B.v 0.{}\n", block + 1)).collect();
    for split in [Split::Composites, Split::All] {
        let proof = Proof::new(&format!("{text}{fill}draw rect -1 -1 2 2\nprobe all rgba 0.1 0.2 0.3 0.4"));
        proof.with(TranslateOptions::default().split_descriptors(split)).check();
    }
}

#[test]
fn each_member_of_a_struct_is_its_own_texture_even_through_a_parameter() {
    let declarations = "struct Layer { sampler2D base; float gain; sampler2D more[2]; }; uniform Layer layers[2];
        float blend(Layer layer) { return layer.gain * look(layer.more[1]); }
        #define look(x) (look(x) + blend(layers[1]) - 0.25)\n";
    let source = sampling(declarations, ["layers[0].base", "layers[1].base", "layers[0].more[1]", "layers[1].more[0]"]);
    let uniforms = "uniform int layers[0].base 4
        uniform int layers[1].base 1
        uniform int layers[0].more[1] 3
        uniform int layers[1].more[0] 2
        uniform int layers[1].more[1] 5
        uniform float layers[1].gain 0.5";
    for split in [Split::Composites, Split::All] {
        textured(&source, uniforms, "0.4 0.1 0.3 0.2")
            .with(TranslateOptions::default().split_descriptors(split))
            .check();
    }
}

#[test]
fn a_struct_of_samplers_in_dxcs_shape_keeps_its_textures_when_split() {
    let assembly = r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %colour
        OpExecutionMode %main OriginUpperLeft
        OpDecorate %colour Location 0
        OpDecorate %s DescriptorSet 0
        OpDecorate %s Binding 1
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %float = OpTypeFloat 32
        %vec2 = OpTypeVector %float 2
        %vec4 = OpTypeVector %float 4
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %two = OpConstant %uint 2
        %quarter = OpConstant %float 0.25
        %uv = OpConstantComposite %vec2 %quarter %quarter
        %image = OpTypeImage %float 2D 0 0 0 1 Unknown
        %map = OpTypeSampledImage %image
        %maps = OpTypeArray %map %two
        %layer = OpTypeStruct %map %maps
        %layers = OpTypeArray %layer %two
        %to_map = OpTypePointer UniformConstant %map
        %to_layer = OpTypePointer UniformConstant %layer
        %to_layers = OpTypePointer UniformConstant %layers
        %to_vec4 = OpTypePointer Output %vec4
        %s = OpVariable %to_layers UniformConstant
        %colour = OpVariable %to_vec4 Output
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %pointer = OpAccessChain %to_map %s %zero %one %one
        %chained = OpLoad %map %pointer
        %second = OpAccessChain %to_layer %s %one
        %whole = OpLoad %layer %second
        %extracted = OpCompositeExtract %map %whole 1 0
        %a = OpImageSampleImplicitLod %vec4 %chained %uv
        %b = OpImageSampleImplicitLod %vec4 %extracted %uv
        %both = OpVectorShuffle %vec4 %a %b 0 1 4 5
        OpStore %colour %both
        OpReturn
        OpFunctionEnd"#;
    let bytes =
        tools::run("spirv-as", &["--target-env", "spv1.3", "-o", "out"], "in.spvasm", assembly.as_bytes()).unwrap();
    // Six separate samplers give the layout that the split struct must fit.
    let source =
        sampling("layout(binding = 0) uniform sampler2D maps[6];", ["maps[2]", "maps[2]", "maps[4]", "maps[4]"]);
    let proof =
        textured(&source, "", "0.2 0.2 0.4 0.4").with(TranslateOptions::default().split_descriptors(Split::All));
    let module = Module::from_bytes(&bytes).unwrap();
    proof.run(|spirv| substitute(spirv, 1, module, |stages| passes::split_descriptors(stages, Split::All)), |_| {});
}

const BLOCK: &str = "B { vec2 a; flat int b; float c[2]; mat2 m; }";
const FILL: &str =
    "void fill(int n) { o.a = vec2(n, 0.5); o.b = n + 100; o.c = float[](2, 3 + n); o.m = mat2(4, 5, 6, 7); }";
const CONSUMER: &str =
    "layout(location = 0) out vec4 c; void main() { c = vec4(i.a.y, i.b / 200.0, i.c[0] / 8, i.m[1].y / 8); }";

fn has_block(words: &[u32]) -> bool {
    let mut stages = [Module::from_words(words).unwrap()];
    passes::flatten_xfb_blocks(&mut stages, &["B"], &mut []).unwrap() != Outcome::Unchanged
}

/// The captured words and the image are the same with flattening as without. Gives the words.
fn same_when_flattened(producer: &str, captures: &[&str], mode: CaptureMode, vertices: usize) -> Vec<Vec<u32>> {
    let text = format!("{producer}\n[fragment shader]\nin {BLOCK} i; {CONSUMER}");
    let [before, after] = [false, true].map(|flatten| {
        let proof =
            Proof::capturing(&text, captures, mode).with(TranslateOptions::default().flatten_captured_blocks(flatten));
        let draw = |script: &mut Script| {
            let words = record(script, &Call::arrays(Topology::POINT_LIST, 0, 2), vertices);
            script.run("probe rgba 4 4 0.5 0.5 0.25 0.875").unwrap();
            (words, image(script))
        };
        proof.run(|spirv| assert_eq!(has_block(&spirv.stages.last().unwrap().1), !flatten), draw)
    });
    assert_eq!(before, after);
    after.0
}

#[test]
fn a_flattened_vertex_block_records_the_same_bytes() {
    let producer = format!(
        "[vertex shader]
        out {BLOCK} o; {FILL}
        void main() {{
            fill(gl_VertexID); gl_Position = vec4(0.1, 0.1, 0, 1);
            if (gl_VertexID == 0) return;
            o.a.x = 9;
        }}"
    );
    let words =
        same_when_flattened(&producer, &["B.b", "B.a", "gl_SkipComponents1", "B.c"], CaptureMode::Interleaved, 2);
    let vertex = |b, rest: [f32; 5]| [b].into_iter().chain(rest.map(f32::to_bits));
    assert_eq!(
        words,
        [vertex(100, [0.0, 0.5, 0.0, 2.0, 3.0]).chain(vertex(101, [9.0, 0.5, 0.0, 2.0, 4.0])).collect::<Vec<_>>()]
    );

    let words = same_when_flattened(&producer, &["B.c[1]", "B.b"], CaptureMode::Separate, 2);
    assert_eq!(words, [[3.0, 4.0].map(f32::to_bits), [100, 101]]);
}

#[test]
fn a_flattened_geometry_block_records_each_emitted_vertex() {
    let producer = format!(
        "[vertex shader]
        out B {{ int n; }} o; void main() {{ o.n = gl_VertexID * 2; }}
        [geometry shader]
        layout(points) in; layout(points, max_vertices = 2) out;
        in B {{ int n; }} i[]; out {BLOCK} o; {FILL}
        void emit(int n) {{ fill(n); gl_Position = vec4(0.1, 0.1, 0, 1); EmitVertex(); }}
        void main() {{ emit(1 - i[0].n); emit(2 - i[0].n); }}"
    );
    assert_eq!(same_when_flattened(&producer, &["B.b"], CaptureMode::Interleaved, 4), [[101, 102, 99, 100]]);
}

#[test]
fn glslangs_nested_and_arrayed_blocks_record_the_same_bytes() {
    let inner = "struct S { float x; vec2 y; };";
    let vertex = format!(
        "{inner} layout(location = 0) out V {{ S s[2]; }} v;
        void main() {{ v.s[0] = S(1.0, vec2(2, 3)); v.s[1] = S(4.0, vec2(5, 6)); }}"
    );
    let geometry = format!(
        "layout(points) in; layout(points, max_vertices = 1) out;
        {inner} layout(location = 0) in V {{ S s[2]; }} v[];
        layout(location = 0, xfb_offset = 0) out G {{ float first; S s; float last; }} g;
        void main() {{
            g.first = v[0].s[0].y.y; g.s = v[0].s[1]; g.last = v[0].s[0].x;
            gl_PointSize = 1.0; EmitVertex();
        }}"
    );
    let proof = Proof::new(&format!("[vertex shader]\n{vertex}\n[geometry shader]\n{geometry}"));
    for blocks in [&[][..], &["V", "G"]] {
        let mut stages = [glslang("vert", &vertex), glslang("geom", &geometry)];
        let outcome = passes::flatten_xfb_blocks(&mut stages, blocks, &mut []).unwrap();
        assert_eq!(outcome == Outcome::Changed, !blocks.is_empty());
        let theirs = |spirv: &mut Spirv| {
            spirv.stages.iter_mut().zip(&stages).for_each(|(own, module)| own.1 = module.to_words())
        };
        let words = proof.run(theirs, |script| record(script, &Call::arrays(Topology::POINT_LIST, 0, 1), 1));
        assert_eq!(words, [[3.0, 4.0, 5.0, 6.0, 1.0].map(f32::to_bits)], "flattening {blocks:?}");
    }
}
