//! A device's limits: a program that just fits is written, and one past it is refused with its total.

use glslate::{CaptureMode, Device, LinkOptions, Stage, TranslateError, TranslateOptions};

use crate::{FRAGMENT, VERTEX, try_link};

type Sources = Vec<(Stage, String)>;

fn named(name: &str) -> Device {
    Device::named(name).expect("it is built in")
}

/// What a refusal says.
#[derive(Debug, PartialEq)]
struct Excess {
    limit: String,
    most: u32,
    used: u32,
    name: String,
    line: Option<u32>,
}

#[track_caller]
fn excess(device: Device, sources: &Sources, options: &LinkOptions) -> Option<Excess> {
    let sources: Vec<_> = sources.iter().map(|(stage, source)| (*stage, source.as_str())).collect();
    let program = try_link(&sources, options).unwrap_or_else(|error| panic!("{error}"));
    match program.to_essl(&TranslateOptions::default().device(device)) {
        Ok(_) => None,
        Err(TranslateError::OverLimit { limit, most, used, name, location, .. }) => {
            Some(Excess { limit, most, used, name, line: location.map(|at| at.line) })
        }
        Err(other) => panic!("{other}"),
    }
}

/// `program(n)` takes `n * step` of the limit, and declares what does not fit on line 2.
#[track_caller]
fn check(profile: &str, (limit, most): (&str, u32), step: u32, program: impl Fn(u32) -> Sources) {
    let options = LinkOptions::default();
    assert_eq!(excess(named(profile), &program(most / step), &options), None);
    let over = excess(named(profile), &program(most / step + 1), &options).expect("it is past the limit");
    assert_eq!((over.limit.as_str(), over.most, over.used), (limit, most, (most / step + 1) * step));
    assert_eq!(over.line, Some(2));
}

fn shader(stage: Stage, declarations: &str, body: &str) -> (Stage, String) {
    (stage, format!("#version 450\n{declarations}\nuniform int i; void main() {{ {body} }}"))
}

fn vertex(declarations: &str, position: &str) -> (Stage, String) {
    shader(Stage::Vertex, declarations, &format!("gl_Position = vec4({position});"))
}

fn fragment(declarations: &str, colour: &str) -> (Stage, String) {
    shader(Stage::Fragment, &format!("out vec4 colour; {declarations}"), &format!("colour = vec4({colour});"))
}

fn only_vertex(declarations: &str, position: &str) -> Sources {
    vec![vertex(declarations, position), (Stage::Fragment, FRAGMENT.to_owned())]
}

fn only_fragment(declarations: &str, colour: &str) -> Sources {
    vec![(Stage::Vertex, VERTEX.to_owned()), fragment(declarations, colour)]
}

fn compute(layout: &str, declarations: &str, body: &str) -> Sources {
    vec![shader(Stage::Compute, &format!("layout({layout}) in; {declarations}"), body)]
}

/// The size that the ESSL declares.
fn group_size(device: Device, layout: &str) -> [u32; 3] {
    let (stage, source) = compute(layout, "", "").remove(0);
    let shader = glslate::Shader::compile(stage, source, &Default::default()).unwrap();
    let program = glslate::Program::link(&[shader], &LinkOptions::default()).unwrap();
    let essl = program.to_essl(&TranslateOptions::default().device(device)).unwrap();
    ["x", "y", "z"].map(|axis| {
        let (_, rest) = essl.stages[0].1.split_once(&format!("local_size_{axis} = ")).unwrap();
        rest.split([',', ')']).next().unwrap().parse().unwrap()
    })
}

fn images(count: u32) -> String {
    format!("layout(rgba8) readonly uniform image2D images[{count}];")
}

const LOAD_IMAGE: &str = "imageLoad(images[i], ivec2(0))";

#[test]
fn the_message_has_the_total_and_the_first_variable_that_does_not_fit() {
    let declarations = "uniform sampler2D first[16];\nuniform sampler2D second;\nuniform sampler2D third[3];";
    let colour = "texture(first[i], vec2(0)) + texture(second, vec2(0)) + texture(third[i], vec2(0))";
    let sources = only_fragment(declarations, colour);
    let limit = "GL_MAX_TEXTURE_IMAGE_UNITS".to_owned();
    let expected = Excess { limit, most: 16, used: 20, name: "second".to_owned(), line: Some(3) };
    assert_eq!(excess(named("mali-g610"), &sources, &LinkOptions::default()), Some(expected));
    assert_eq!(excess(named("mali-g715"), &sources, &LinkOptions::default()), None);
}

#[test]
fn a_work_group_is_folded_only_if_it_does_not_fit() {
    assert_eq!(group_size(named("mali-g52"), "local_size_x = 16, local_size_y = 8"), [16, 8, 1]);
    assert_eq!(group_size(named("mali-g52"), "local_size_x = 16, local_size_y = 16"), [128, 1, 1]);
    assert_eq!(group_size(named("mali-g52"), "local_size_x = 131"), [66, 1, 1]);
    assert_eq!(group_size(named("mali-g610"), "local_size_y = 512"), [1, 512, 1]);
    assert_eq!(group_size(named("powervr-ge8320"), "local_size_x = 32, local_size_y = 32"), [512, 1, 1]);
}

#[test]
fn shared_memory() {
    for (profile, bytes) in [("adreno-610", 16384), ("adreno-740", 32768)] {
        check(profile, ("GL_MAX_COMPUTE_SHARED_MEMORY_SIZE", bytes), 16, |n| {
            compute("local_size_x = 1", &format!("shared vec4 used[{n}], unused[9999];"), "used[i] += 1.0;")
        });
    }
}

#[test]
fn resources_of_one_stage() {
    check("adreno-610", ("GL_MAX_FRAGMENT_IMAGE_UNIFORMS", 4), 1, |n| only_fragment(&images(n), LOAD_IMAGE));
    check("powervr-ge8320", ("GL_MAX_VERTEX_UNIFORM_BLOCKS", 12), 1, |n| {
        only_vertex(&format!("uniform B {{ vec4 v; }} b[{n}];"), "b[i].v")
    });
    check("adreno-740", ("GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS", 4), 1, |n| {
        only_vertex(&format!("buffer B {{ vec4 v; }} b[{n}];"), "b[i].v")
    });
    check("mali-g52", ("GL_MAX_FRAGMENT_ATOMIC_COUNTERS", 8), 1, |n| {
        only_fragment(&format!("layout(binding = 0) uniform atomic_uint c[{n}];"), "atomicCounterIncrement(c[i])")
    });
    check("adreno-610", ("GL_MAX_FRAGMENT_ATOMIC_COUNTER_BUFFERS", 1), 1, |n| {
        let declarations = format!(
            "layout(binding = 0) uniform atomic_uint a; layout(binding = {}, offset = 4) uniform atomic_uint b;",
            n - 1
        );
        only_fragment(&declarations, "atomicCounterIncrement(a) + atomicCounterIncrement(b)")
    });
    check("mali-g52", ("GL_MAX_DRAW_BUFFERS", 4), 1, |n| {
        vec![shader(Stage::Fragment, &format!("layout(location = {}) out vec4 last;", n - 1), "last = vec4(1);")]
    });
}

#[test]
fn resources_of_all_stages_together() {
    check("powervr-ge8320", ("GL_MAX_COMBINED_IMAGE_UNIFORMS", 8), 1, |n| {
        let declarations = images(n - 5).replace("images", "others");
        let reader = shader(Stage::Fragment, &declarations, "gl_FragDepth = imageLoad(others[i], ivec2(0)).x;");
        vec![vertex(&images(5), LOAD_IMAGE), reader]
    });
    check("powervr-ge8320", ("GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS", 8), 1, |n| {
        let declarations = format!("buffer B {{ float f; }} b[{}];", n - 5);
        let reader = shader(Stage::Fragment, &declarations, "gl_FragDepth = b[i].f;");
        vec![vertex("buffer A { vec4 v; } a[5];", "a[i].v"), reader]
    });
    // The colour and the block take one each.
    check("powervr-ge8320", ("GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES", 8), 1, |n| {
        only_fragment(&format!("buffer B {{ vec4 v; }}; {}", images(n - 2)), &format!("v + {LOAD_IMAGE}"))
    });
}

#[test]
fn sizes_bindings_and_offsets() {
    check("adreno-610", ("GL_MAX_UNIFORM_BLOCK_SIZE", 65536), 16, |n| {
        only_vertex(&format!("uniform B {{ float f[{n}]; }};"), "f[i]")
    });
    check("powervr-ge8320", ("GL_MAX_SHADER_STORAGE_BLOCK_SIZE", 1 << 27), 16, |n| {
        only_fragment(&format!("buffer B {{ vec4 v[{n}]; }};"), "v[i]")
    });
    check("mali-g52", ("GL_MAX_ATOMIC_COUNTER_BUFFER_SIZE", 32), 4, |n| {
        let declaration = format!("layout(binding = 0, offset = {}) uniform atomic_uint c;", 4 * n - 4);
        only_fragment(&declaration, "atomicCounterIncrement(c)")
    });
    check("powervr-ge8320", ("GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS", 8), 1, |n| {
        only_fragment(&format!("layout(binding = {}) buffer B {{ vec4 v; }};", n - 1), "v")
    });
    check("powervr-ge8320", ("GL_MAX_IMAGE_UNITS", 8), 1, |n| {
        only_fragment(&format!("layout(binding = {}) {}", n - 2, images(2)), LOAD_IMAGE)
    });
    for (limit, sign) in [(("GL_MAX_PROGRAM_TEXEL_OFFSET", 7), ""), (("-GL_MIN_PROGRAM_TEXEL_OFFSET", 8), "-")] {
        check("mali-g52", limit, 1, |n| {
            only_fragment("uniform sampler2D map;", &format!("textureOffset(map, vec2(0), ivec2(1, {sign}{n}))"))
        });
    }
}

#[test]
fn uniforms_count_as_the_least_that_a_driver_must_keep() {
    let limit = ("GL_MAX_VERTEX_UNIFORM_COMPONENTS", 1024);
    check("adreno-610", limit, 4, |n| only_vertex(&format!("uniform vec4 v[{n}];"), "v[gl_VertexID]"));
    check("adreno-610", limit, 1, |n| only_vertex(&format!("uniform float f[{n}];"), "f[gl_VertexID]"));
    check("adreno-610", limit, 16, |n| only_vertex("uniform mat4 m[200], unused[200];", &format!("m[{}][0]", n - 1)));
    check("adreno-610", limit, 2, |n| {
        only_vertex(&format!("struct S {{ mat4 m; vec2 v; }}; uniform S s[{n}];"), "s[gl_VertexID].v.x")
    });
}

/// A vertex shader that writes `count` vectors, and one that nobody reads.
fn writer(count: u32) -> (Stage, String) {
    let declarations = format!("out vec4 v[{count}], unread[8];");
    shader(Stage::Vertex, &declarations, "v[i] = unread[i] = gl_Position = vec4(1);")
}

#[test]
fn what_passes_between_stages() {
    let drawn = |n| vec![writer(n), fragment(&format!("in vec4 v[{n}];"), "v[i]")];
    check("powervr-ge8320", ("GL_MAX_FRAGMENT_INPUT_COMPONENTS", 60), 4, drawn);
    check("adreno-610", ("GL_MAX_VARYING_COMPONENTS", 124), 4, drawn);
    let through_geometry = |count, vertices| {
        let declarations = format!(
            "layout(points) in; layout(points, max_vertices = {vertices}) out; in vec4 v[][{count}]; out vec4 tint;"
        );
        let geometry = shader(Stage::Geometry, &declarations, "gl_Position = tint = v[0][i]; EmitVertex();");
        vec![writer(count), geometry, fragment("in vec4 tint;", "tint")]
    };
    check("powervr-ge8320", ("GL_MAX_VERTEX_OUTPUT_COMPONENTS", 64), 4, |n| through_geometry(n, 1));
    check("mali-g52", ("GL_MAX_GEOMETRY_INPUT_COMPONENTS", 64), 4, |n| through_geometry(n, 1));
    check("mali-g52", ("GL_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS", 1024), 8, |n| through_geometry(1, n));
    check("mali-g52", ("GL_MAX_TESS_PATCH_COMPONENTS", 120), 4, |n| {
        let (control, evaluation) = (
            format!("layout(vertices = 3) out; patch out vec4 p[{n}];"),
            format!("layout(quads) in; patch in vec4 p[{n}];"),
        );
        vec![
            (Stage::Vertex, VERTEX.to_owned()),
            shader(Stage::TessControl, &control, "p[i] = vec4(1);"),
            shader(Stage::TessEvaluation, &evaluation, "gl_Position = p[i];"),
        ]
    });
}

#[test]
fn unread_and_constant_varyings_take_no_room() {
    let used = |filling: &str, colour| {
        let writer = shader(Stage::Vertex, "out vec4 v[15], w;", &format!("v[i] = vec4(i); w = {filling};"));
        let sources = vec![writer, fragment("in vec4 v[15], w;", colour)];
        excess(named("powervr"), &sources, &LinkOptions::default()).map(|over| over.used)
    };
    assert_eq!(used("vec4(i)", "v[i] + w"), Some(64));
    assert_eq!(used("vec4(i)", "v[i] + w.y"), Some(61));
    assert_eq!(used("vec4(i)", "v[i].xyzz + w"), None);
    assert_eq!(used("vec4(2)", "v[i] + w"), None);
}

#[test]
fn outputs_that_no_stage_reads_count_only_in_a_separable_program() {
    let used = |separable| {
        let options = LinkOptions::default().separable(separable);
        excess(named("powervr"), &vec![writer(9)], &options).map(|over| over.used)
    };
    assert_eq!([used(false), used(true)], [None, Some(68)]);
}

#[test]
fn what_transform_feedback_records() {
    let over = |profile, mode, count| {
        let options = LinkOptions::default().capture(["gl_Position", "v"], mode);
        excess(named(profile), &vec![writer(count)], &options).map(|over| (over.limit, over.used))
    };
    assert_eq!(over("mali", CaptureMode::Interleaved, 15), None);
    let interleaved = "GL_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS".to_owned();
    assert_eq!(over("mali", CaptureMode::Interleaved, 16), Some((interleaved, 68)));
    assert_eq!(over("adreno", CaptureMode::Interleaved, 16), None);
    assert_eq!(over("adreno", CaptureMode::Separate, 1), None);
    let separate = "GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS".to_owned();
    assert_eq!(over("adreno", CaptureMode::Separate, 2), Some((separate, 8)));
}

#[test]
fn a_drivers_own_limits_are_taken() {
    let device = Device::gles(3, 2, |_| false)
        .with_limits(|pname| match pname {
            glow::MAX_COMPUTE_WORK_GROUP_INVOCATIONS => Some(200),
            glow::MIN_PROGRAM_TEXEL_OFFSET => Some(-16i32 as u32),
            _ => None,
        })
        .with_indexed_limits(|pname, index| (pname == glow::MAX_COMPUTE_WORK_GROUP_SIZE).then_some(10 * (index + 1)));
    let most = |sources| excess(device.clone(), &sources, &LinkOptions::default()).map(|over| over.most);
    assert_eq!(group_size(device.clone(), "local_size_x = 10, local_size_y = 20"), [10, 20, 1]);
    assert_eq!(group_size(device.clone(), "local_size_z = 40"), [10, 1, 1]);
    assert_eq!(group_size(device.clone(), "local_size_x = 10, local_size_z = 21"), [10, 1, 1]);
    assert_eq!(most(only_fragment("uniform sampler1D map;", "textureOffset(map, 0.0, -17)")), Some(16));
}

#[test]
fn a_vendors_profile_is_what_all_its_phones_have() {
    for vendor in ["adreno", "mali", "powervr"] {
        let phones = Device::NAMES.iter().filter(|name| name.starts_with(&format!("{vendor}-")));
        let common = phones.map(|name| named(name)).reduce(|common, phone| common.narrowed_to(&phone)).unwrap();
        assert!(common.extensions().eq(named(vendor).extensions()));
        assert!(Stage::ALL.iter().all(|&stage| common.limits(stage).eq(named(vendor).limits(stage))));
    }
    let draw_buffers = |name| named(name).gl_limit(glow::MAX_DRAW_BUFFERS);
    assert_eq!(["mali", "mali-g610", "es3.2"].map(draw_buffers), [Some(4), Some(8), None]);
    let blends_floats = |name| named(name).has_extension("GL_EXT_float_blend");
    assert_eq!(["adreno", "adreno-610", "adreno-740"].map(blends_floats), [false, false, true]);
}
