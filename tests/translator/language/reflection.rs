//! The answers to GL's queries. The offsets are worked out by hand from the specification's rules.

use glslate::Stage;
use glslate::reflect::{MemoryLayout, UniformStorage};

use crate::{FRAGMENT, VERTEX, link};

fn place(layout: MemoryLayout) -> [u32; 3] {
    [layout.offset, layout.array_stride, layout.matrix_stride]
}

const MEMBERS: &str = "float a; vec3 b; float c; vec2 d[2]; layout(row_major) mat2x3 e; Pair f[2]; bool g;";

#[test]
fn std140_offsets() {
    let vertex = format!(
        "#version 430\nstruct Pair {{ vec2 x; int y; }}; layout(std140, binding = 3) uniform B {{ {MEMBERS} }} b[2];\nvoid main() {{}}"
    );
    let program = link(&vertex, FRAGMENT);
    let listed = program.reflection().uniforms.iter().map(|uniform| match uniform.storage {
        UniformStorage::Block { layout, .. } => (uniform.name.as_str(), place(layout)),
        _ => panic!("{uniform:?}"),
    });
    let expected = [
        ("B.a", [0, 0, 0]),
        ("B.b", [16, 0, 0]),
        ("B.c", [28, 0, 0]),
        ("B.d[0]", [32, 16, 0]),
        ("B.e", [64, 0, 16]),
        ("B.f[0].x", [112, 0, 0]),
        ("B.f[0].y", [120, 0, 0]),
        ("B.f[1].x", [128, 0, 0]),
        ("B.f[1].y", [136, 0, 0]),
        ("B.g", [144, 0, 0]),
    ];
    assert_eq!(listed.collect::<Vec<_>>(), expected);
    let blocks =
        program.reflection().uniform_blocks.iter().map(|block| (block.name.as_str(), block.binding, block.bytes));
    assert_eq!(blocks.collect::<Vec<_>>(), [("B[0]", 3, 160), ("B[1]", 4, 160)]);
}

#[test]
fn std430_offsets() {
    let vertex = format!(
        "#version 430\nstruct Pair {{ vec2 x; int y; }}; layout(std430) buffer B {{ {MEMBERS} float rest[]; }};\nvoid main() {{ a = 1.0; }}"
    );
    let program = link(&vertex, FRAGMENT);
    let variables = &program.reflection().buffer_variables;
    let expected = [
        ("a", [0, 0, 0]),
        ("b", [16, 0, 0]),
        ("c", [28, 0, 0]),
        ("d[0]", [32, 8, 0]),
        ("e", [48, 0, 8]),
        ("f[0].x", [72, 0, 0]),
        ("f[0].y", [80, 0, 0]),
        ("g", [104, 0, 0]),
        ("rest[0]", [108, 4, 0]),
    ];
    assert_eq!(
        variables.iter().map(|variable| (variable.name.as_str(), place(variable.layout))).collect::<Vec<_>>(),
        expected
    );
    assert_eq!((variables[5].top_level_len, variables[5].top_level_stride, variables[8].array_len), (2, 16, Some(0)));
}

#[test]
fn loose_uniforms_are_listed_as_gl_lists_them() {
    let fragment = "#version 430\nstruct Light { vec3 color; sampler2D maps[2]; }; uniform Light lights[2];\n\
                    layout(location = 1) uniform mat3 grid[2][3]; uniform float idle; void never() { idle; }\n\
                    out vec4 c; void main() { c = texture(lights[1].maps[1], grid[1][2][0].xy); }";
    let program = link(VERTEX, fragment);
    let reflection = program.reflection();
    let listed: Vec<String> =
        reflection.uniforms.iter().map(|uniform| format!("{} {}", uniform.ty, uniform.name)).collect();
    let expected = [
        "vec3 lights[0].color",
        "sampler2D lights[0].maps[0]",
        "vec3 lights[1].color",
        "sampler2D lights[1].maps[0]",
        "mat3 grid[0][0]",
        "mat3 grid[1][0]",
    ];
    assert_eq!(listed, expected);
    let queries = ["grid[0]", "grid[1][2]", "lights[1].maps[1]", "grid[1][3]", "grid[1][02]", "idle"];
    assert_eq!(queries.map(|name| reflection.uniform_location(name)), [Some(1), Some(6), Some(12), None, None, None]);
    assert_eq!(
        reflection.uniform_at(5).map(|(uniform, element)| (uniform.name.as_str(), element)),
        Some(("grid[1][0]", 1))
    );
    assert_eq!((reflection.uniforms[1].ty.gl_enum(), reflection.uniforms[4].ty.gl_enum()), (0x8B5E, 0x8B5B));
    assert_eq!(reflection.uniforms[0].stages.iter().collect::<Vec<_>>(), [Stage::Fragment]);
}

#[test]
fn fixed_function_built_ins_are_inputs_and_uniforms() {
    let vertex = "void main() { gl_Position = ftransform(); gl_TexCoord[0] = gl_MultiTexCoord1; }";
    let program = link(vertex, "void main() { gl_FragColor = gl_TexCoord[0] * gl_Fog.color; }");
    let reflection = program.reflection();
    let inputs: Vec<_> = reflection.inputs.iter().map(|input| (input.name.as_str(), input.location)).collect();
    assert_eq!(inputs, [("gl_Vertex", Some(0)), ("gl_MultiTexCoord1", Some(9))]);
    let names: Vec<_> = reflection
        .uniforms
        .iter()
        .take(2)
        .map(|uniform| (uniform.name.as_str(), uniform.essl_name.as_deref()))
        .collect();
    let matrix = ("gl_ModelViewProjectionMatrix", Some("glslate_ModelViewProjectionMatrix"));
    assert_eq!(names, [matrix, ("gl_Fog.color", Some("glslate_Fog.color"))]);
    assert!(reflection.uses.frag_color && !reflection.uses.legacy_colors);
}

#[test]
fn counters_follow_one_another_in_their_buffer() {
    let fragment = "#version 420\nlayout(binding = 2, offset = 4) uniform atomic_uint a[2]; layout(binding = 2) uniform atomic_uint b;\n\
                    void main() { atomicCounterIncrement(a[1]); atomicCounterIncrement(b); }";
    let program = link(VERTEX, fragment);
    let [buffer] = &program.reflection().counter_buffers[..] else { panic!("{program:?}") };
    assert_eq!((buffer.binding, buffer.bytes, &buffer.members[..]), (2, 16, &[0, 1][..]));
    assert!(matches!(program.reflection().uniforms[1].storage, UniformStorage::Counter { offset: 12, .. }));
}
