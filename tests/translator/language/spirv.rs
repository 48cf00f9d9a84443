//! SPIR-V as a shader's source. What it computes is tested in `tests/libgl/draws`.

use glslate::passes::Module;
use glslate::{
    CompileOptions, LinkOptions, Program, Shader, SpecializeError, Stage, TranslateError, TranslateOptions,
    spirv_to_glsl,
};
use test_support::tools::{glslang, run};

use crate::{assert_has, compile};

fn assembled(declarations: &str, code: &str) -> Module {
    let text = format!(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"start\"
        OpExecutionMode %main LocalSize 1 1 1\n{declarations}
        %void = OpTypeVoid\n%signature = OpTypeFunction %void\n%bool = OpTypeBool\n%true = OpConstantTrue %bool
        %main = OpFunction %void None %signature\n%first = OpLabel\n{code}\nOpFunctionEnd"
    );
    let bytes = run("spirv-as", &["--target-env", "opengl4.5", "-o", "out"], "in.spvasm", text.as_bytes());
    Module::from_bytes(&bytes.unwrap()).unwrap()
}

#[test]
fn the_entry_point_and_the_constants_must_exist() {
    let module = assembled("", "OpReturn");
    assert!(spirv_to_glsl(&module, Stage::Compute, "start", &[]).is_ok());
    for (stage, name) in [(Stage::Compute, "main"), (Stage::Vertex, "start")] {
        assert_eq!(
            spirv_to_glsl(&module, stage, name, &[]),
            Err(SpecializeError::NoSuchEntryPoint(stage, name.into()))
        );
    }
    assert_eq!(spirv_to_glsl(&module, Stage::Compute, "start", &[(3, 0)]), Err(SpecializeError::NoSuchConstant(3)));
}

#[test]
fn control_flow_must_be_structured_and_shallow() {
    let nested = |depth| {
        format!(
            "OpBranchConditional %true %in{depth} %out{depth}\n%out{depth} = OpLabel\nOpReturn\n%in{depth} = OpLabel\n"
        )
    };
    let cases = [
        ("OpBranch %again\n%again = OpLabel\nOpBranch %again".to_owned(), "is not structured"),
        ((0..300).map(nested).collect::<String>() + "OpReturn", "nests more than"),
    ];
    for (code, message) in cases {
        assert_has(
            &spirv_to_glsl(&assembled("", &code), Stage::Compute, "start", &[]).unwrap_err().to_string(),
            message,
        );
    }
}

#[test]
fn a_block_keeps_the_offsets_and_strides_of_the_module() {
    let declarations = "OpDecorate %floats ArrayStride 32\nOpMemberDecorate %block 0 Offset 128\nOpMemberDecorate %block 1 Offset 16
        OpDecorate %block BufferBlock\nOpDecorate %buffer Binding 3
        %float = OpTypeFloat 32\n%uint = OpTypeInt 32 0\n%three = OpConstant %uint 3\n%floats = OpTypeArray %float %three
        %block = OpTypeStruct %uint %floats\n%pointer = OpTypePointer Uniform %block\n%buffer = OpVariable %pointer Uniform";
    let source = spirv_to_glsl(&assembled(declarations, "OpReturn"), Stage::Compute, "start", &[]).unwrap();
    let program = Program::link(&[compile(Stage::Compute, source)], &LinkOptions::default()).unwrap();
    let reflection = program.reflection();
    assert!(
        reflection
            .buffer_variables
            .iter()
            .map(|own| (own.layout.offset, own.layout.array_stride))
            .eq([(16, 32), (128, 0)])
    );
    assert!(reflection.is_from_spirv && reflection.storage_blocks[0].binding == 3);
    program.to_essl(&TranslateOptions::default()).unwrap();
}

#[test]
fn every_kind_of_stage_and_lookup_translates() {
    let stages = [
        (Stage::Vertex, "layout(location = 0) out B { vec2 a; flat int b; } o; layout(binding = 0) uniform sampler2DArrayShadow s;
            void main() { o.a = vec2(texture(s, vec4(1))); o.b = gl_InstanceID; gl_Position = vec4(gl_VertexID); }"),
        (Stage::TessControl, "layout(vertices = 3) out; layout(location = 0) in B { vec2 a; flat int b; } i[]; layout(location = 1) patch out vec2 p;
            void main() { gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position; barrier(); p = i[1].a; gl_TessLevelOuter[0] = 2.0; }"),
        (Stage::TessEvaluation, "layout(triangles, cw) in; layout(location = 1) patch in vec2 p; layout(location = 0) out vec3 e;
            void main() { e = gl_TessCoord * p.x; gl_Position = gl_in[2].gl_Position; }"),
        (Stage::Geometry, "layout(triangles) in; layout(points, max_vertices = 1) out; layout(location = 0) in vec3 e[]; layout(location = 2) out vec3 g;
            void main() { g = e[1]; gl_ClipDistance[1] = e[0].x; gl_Layer = gl_PrimitiveIDIn; EmitVertex(); }"),
        (Stage::Fragment, "layout(location = 2) in vec3 g; layout(location = 0) out vec4 c; layout(binding = 1) uniform sampler2D t[2];
            layout(binding = 3) uniform sampler2DShadow d; layout(binding = 0, r32ui) uniform uimage2D m; layout(binding = 0) uniform atomic_uint n;
            vec4 look(sampler2D s) { return textureProjOffset(s, g, ivec2(1), 0.5) + textureGather(s, g.xy, 2) + texelFetch(s, textureSize(s, 1), 0); }
            void main() {
                c = look(t[1]) + textureProj(d, g.xyzz) + textureGrad(d, g, g.xy, g.yz) + gl_ClipDistance[1] + interpolateAtCentroid(g).x;
                imageStore(m, imageSize(m), uvec4(imageAtomicCompSwap(m, ivec2(0), atomicCounterDecrement(n), 1u)));
            }"),
    ];
    let shaders = stages.map(|(stage, source)| {
        compile(stage, spirv_to_glsl(&glslang(stage.extension(), source, &["-G"]), stage, "main", &[]).unwrap())
    });
    let program = Program::link(&shaders, &LinkOptions::default()).unwrap();
    assert_eq!(program.to_spirv(&TranslateOptions::default()).unwrap().stages.len(), 5);
    assert_eq!(program.to_essl(&TranslateOptions::default()).unwrap().stages.len(), 5);
}

#[test]
fn a_damaged_module_is_refused_or_translated() {
    let source = include_bytes!("../../libgl/draws/spirv.comp");
    let bytes = run("glslangValidator", &["-G", "-Os", "-g0", "-o", "out"], "in.comp", source).unwrap();
    let (intact, mut random) = (Module::from_bytes(&bytes).unwrap().to_words(), fastrand::Rng::with_seed(1));
    let mut translated = 0;
    for _ in 0..300 {
        let mut words = intact.clone();
        words[random.usize(5..intact.len())] = intact[random.usize(5..intact.len())];
        let source =
            Module::from_words(&words).ok().and_then(|own| spirv_to_glsl(&own, Stage::Compute, "main", &[]).ok());
        let shader = source.and_then(|source| Shader::compile(Stage::Compute, source, &CompileOptions::default()).ok());
        let Some(program) = shader.and_then(|shader| Program::link(&[shader], &LinkOptions::default()).ok()) else {
            continue;
        };
        let outcome = program.to_spirv(&TranslateOptions::default());
        assert!(!matches!(outcome, Err(TranslateError::Internal { .. })), "{outcome:?}");
        translated += 1;
    }
    assert!(translated > 0);
}
