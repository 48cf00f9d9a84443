//! Every lookup on every kind of sampler that has it. Filters are `NEAREST`, so a wrong coordinate, level or offset
//! gives another texel.

use crate::harness::{Case, fragment};

/// A sampler type without its texel prefix, and what its lookups take.
struct Kind {
    name: &'static str,
    /// With the layer and the depth to compare with, if any.
    coordinate: &'static str,
    /// The components of a gradient and of an offset.
    dimensions: usize,
    lookups: &'static str,
}

const fn kind(name: &'static str, coordinate: &'static str, dimensions: usize, lookups: &'static str) -> Kind {
    Kind { name, coordinate, dimensions, lookups }
}

const PLAIN: &str = "plain bias lod grad offset lod-offset grad-offset fetch fetch-offset size";
const FLAT_SHADOW: &str = "plain bias lod grad offset lod-offset grad-offset size";
const COLOUR_KINDS: &[Kind] = &[
    kind("sampler1D", "at.x", 1, PLAIN),
    kind("sampler2D", "at.xy", 2, PLAIN),
    kind("sampler3D", "at.xyz", 3, PLAIN),
    kind("sampler1DArray", "vec2(at.x, 1.25)", 1, PLAIN),
    kind("sampler2DArray", "vec3(at.xy, 1.75)", 2, PLAIN),
    kind("samplerCube", "(at.xyz - 0.45)", 3, "plain bias lod grad size"),
    kind("samplerCubeArray", "vec4(at.xyz - 0.45, 2.0)", 3, "plain bias lod grad size"),
];
const SHADOW_KINDS: &[Kind] = &[
    kind("sampler1DShadow", "vec3(at.x, 9.0, depth)", 1, FLAT_SHADOW),
    kind("sampler2DShadow", "vec3(at.xy, depth)", 2, FLAT_SHADOW),
    kind("sampler1DArrayShadow", "vec3(at.x, 1.0, depth)", 1, "plain grad grad-offset size"),
    kind("sampler2DArrayShadow", "vec4(at.xy, 2.0, depth)", 2, "plain grad grad-offset size"),
    kind("samplerCubeShadow", "vec4(at.xyz - 0.45, depth)", 3, "plain bias grad size"),
];

/// The first `count` of `values`, as a scalar or a vector whose name starts with `prefix`.
fn first(prefix: &str, count: usize, values: &[&str]) -> String {
    if count == 1 { values[0].to_owned() } else { format!("{prefix}vec{count}({})", values[..count].join(", ")) }
}

fn lookups(kind: &Kind, sampler: &str) -> Vec<String> {
    let Kind { coordinate: at, dimensions, .. } = *kind;
    let offset = first("i", dimensions, &["-3", "1", "2"]);
    let gradients =
        [["0.26", "0.0", "0.0"], ["0.01", "0.1", "0.02"]].map(|values| first("", dimensions, &values)).join(", ");
    let texel = first("i", dimensions + usize::from(kind.name.contains("Array")), &["three", "one", "one", "one"]);
    let fetch_offset = first("i", dimensions, &["-2", "-1", "-1"]);
    let call = |lookup| match lookup {
        "plain" => format!("texture({sampler}, {at})"),
        "bias" => format!("texture({sampler}, {at}, 1.0)"),
        "lod" => format!("textureLod({sampler}, {at}, float(two))"),
        "grad" => format!("textureGrad({sampler}, {at}, {gradients})"),
        "offset" => format!("textureOffset({sampler}, {at}, {offset})"),
        "lod-offset" => format!("textureLodOffset({sampler}, {at}, 1.0, {offset})"),
        "grad-offset" => format!("textureGradOffset({sampler}, {at}, {gradients}, {offset})"),
        "fetch" => format!("texelFetch({sampler}, {texel}, one)"),
        "fetch-offset" => format!("texelFetchOffset({sampler}, {texel}, 0, {fetch_offset})"),
        "size" => format!("textureSize({sampler}, one)"),
        _ => unreachable!("{lookup}"),
    };
    kind.lookups.split(' ').map(call).collect()
}

fn recorded<S: AsRef<str>>(calls: impl IntoIterator<Item = S>) -> String {
    calls.into_iter().map(|call| format!("put({});\n", call.as_ref())).collect()
}

/// A comparison gives one bit, so each lookup is tried with depths on both sides of every texel's.
fn at_every_depth(body: &str) -> String {
    format!("for (float depth = 0.0625 * float(one); depth < 1.0; depth += 0.125) {{\n{body}}}")
}

#[test]
fn float_samplers() {
    for kind in COLOUR_KINDS {
        fragment(&format!("uniform {} map;", kind.name), &recorded(lookups(kind, "map"))).check();
    }
}

#[test]
fn integer_samplers() {
    for (kind, prefix) in COLOUR_KINDS.iter().zip(["i", "u"].into_iter().cycle()) {
        fragment(&format!("uniform {prefix}{} map;", kind.name), &recorded(lookups(kind, "map"))).check();
    }
}

#[test]
fn shadow_samplers() {
    for kind in SHADOW_KINDS {
        fragment(&format!("uniform {} map;", kind.name), &at_every_depth(&recorded(lookups(kind, "map")))).check();
    }
    let calls = ["texture(map, vec4(at.xyz - 0.45, 1.0), depth)", "textureSize(map, 1)"];
    fragment("uniform samplerCubeArrayShadow map;", &at_every_depth(&recorded(calls))).check();
}

#[test]
fn projective_lookups() {
    let calls = [
        "textureProj(line, vec2(at.x, 0.5))",
        "textureProj(line, vec4(at.x, 9.0, 9.0, 0.5), 1.0)",
        "textureProjLodOffset(line, vec2(at.x, 0.5), 1.0, 2)",
        "textureProjGrad(line, vec2(at.x, 0.5), 0.3, 0.0)",
        "textureProj(plane, vec3(at.xy, 0.5))",
        "textureProj(plane, vec4(at.xy, 9.0, 0.5))",
        "textureProjOffset(plane, vec3(at.xy, 2.0), ivec2(1, -2), 1.0)",
        "textureProjLod(plane, vec4(at.xy, 9.0, 0.5), 1.0)",
        "textureProjGradOffset(plane, vec3(at.xy, 0.5), vec2(0.3, 0), vec2(0, 0.1), ivec2(1))",
        "textureProj(volume, vec4(at.xyz, 0.5))",
        "textureProjLodOffset(volume, vec4(at.xyz, 0.5), 0.0, ivec3(1, 2, 3))",
    ];
    fragment("uniform sampler1D line; uniform sampler2D plane; uniform sampler3D volume;", &recorded(calls)).check();

    let shadows = [
        "textureProj(line, vec4(at.x, 9.0, depth * 0.5, 0.5))",
        "textureProj(plane, vec4(at.xy, depth * 0.5, 0.5))",
        "textureProjLodOffset(plane, vec4(at.xy, depth * 2.0, 2.0), 1.0, ivec2(1))",
    ];
    fragment("uniform sampler1DShadow line; uniform sampler2DShadow plane;", &at_every_depth(&recorded(shadows)))
        .check();
}

#[test]
fn rectangle_samplers_count_in_texels() {
    let calls = [
        "texture(map, at.xy * vec2(8, 4))",
        "texture(ids, vec2(6.5, 2.5))",
        "textureOffset(map, vec2(3.5, 1.5), ivec2(2, 1))",
        "textureProj(map, vec3(11, 5, 2))",
        "textureProj(map, vec4(11, 3, 9, 2))",
        "textureGrad(map, vec2(1.5, 2.5), vec2(1, 0), vec2(0, 1))",
        "texelFetch(map, ivec2(5, three))",
        "texelFetchOffset(ids, ivec2(5, 1), ivec2(-1, 1))",
        "textureGather(map, vec2(3.0, 2.0), 1)",
        "textureSize(map)",
        "texture2DRect(map, vec2(7.5, 0.5))",
        "through(map)",
    ];
    let declarations = "uniform sampler2DRect map; uniform isampler2DRect ids; uniform sampler2DRectShadow shade;
        vec4 through(sampler2DRect s) { return texture(s, vec2(2.5, 3.5)); }";
    let shadows = at_every_depth(&recorded(["texture(shade, vec3(5.5, 2.5, depth))"]));
    fragment(declarations, &(recorded(calls) + &shadows)).check();
}

#[test]
fn buffer_samplers() {
    let calls = ["texelFetch(floats, three)", "texelFetch(ints, 7)", "texelFetch(uints, one)", "textureSize(floats)"];
    fragment(
        "uniform samplerBuffer floats; uniform isamplerBuffer ints; uniform usamplerBuffer uints;",
        &recorded(calls),
    )
    .check();
}

#[test]
fn multisample_samplers() {
    let calls = [
        "texelFetch(map, ivec2(1, 2), one)",
        "texelFetch(layers, ivec3(1, 2, two), 3)",
        "textureSize(map)",
        "textureSize(layers)",
    ];
    fragment("uniform sampler2DMS map; uniform sampler2DMSArray layers;", &recorded(calls)).check();
}

#[test]
fn gathers() {
    let calls = [
        "textureGather(plane, at.xy)",
        "textureGather(plane, at.xy, 2)",
        "textureGather(ids, vec3(at.xy, 1.0), 3)",
        "textureGather(cube, vec3(1.0, at.xy - 0.5), 1)",
        "textureGatherOffset(plane, at.xy, ivec2(-2, 1), 1)",
        "textureGatherOffset(plane, at.xy, ivec2(two, one))",
        "textureGatherOffsets(plane, at.xy, ivec2[](ivec2(0), ivec2(1, 0), ivec2(-2, 1), ivec2(3, -1)), 2)",
    ];
    let shadows = ["textureGather(shade, at.xy, depth)", "textureGatherOffset(shade, at.xy, depth, ivec2(1))"];
    fragment(
        "uniform sampler2D plane; uniform usampler2DArray ids; uniform samplerCube cube;
         uniform sampler2DShadow shade;",
        &(recorded(calls) + &at_every_depth(&recorded(shadows))),
    )
    .check();
}

#[test]
fn arrays_of_samplers_and_explicit_units() {
    fragment(
        "uniform sampler2D maps[3]; layout(binding = 2) uniform sampler2D placed[2]; uniform sampler2D grid[2][2];",
        "for (int i = 0; i < three; i++) put(textureLod(maps[i], at.xy, 0.0));
         put(texture(placed[0], at.xy)); put(texture(placed[1], at.xy));
         put(texture(grid[1][0], at.xy)); put(texture(grid[0][1], at.xy));",
    )
    .check();
}

#[test]
fn legacy_lookups() {
    let calls = [
        "texture1D(line, at.x)",
        "texture1DProj(line, vec2(at.x, 0.5))",
        "texture1DLod(line, at.x, 1.0)",
        "texture2D(plane, at.xy, 1.0)",
        "texture2DProj(plane, vec4(at.xy, 9.0, 0.5))",
        "texture2DProjLod(plane, vec3(at.xy, 0.5), 2.0)",
        "texture2DGradARB(plane, at.xy, vec2(0.3, 0), vec2(0, 0.1))",
        "texture3D(volume, at.xyz)",
        "texture3DLod(volume, at.xyz, 1.0)",
        "textureCube(cube, at.xyz - 0.45)",
        "textureCubeLod(cube, at.xyz - 0.45, 1.0)",
    ];
    let shadows = [
        "shadow1D(line_shade, vec3(at.x, 0, depth)).r",
        "shadow2D(shade, vec3(at.xy, depth)).r",
        "shadow2DProj(shade, vec4(at.xy, depth * 0.5, 0.5)).r",
        "shadow2DLod(shade, vec3(at.xy, depth), 1.0).r",
    ];
    fragment(
        "#extension GL_ARB_shader_texture_lod : enable
         uniform sampler1D line; uniform sampler2D plane; uniform sampler3D volume; uniform samplerCube cube;
         uniform sampler1DShadow line_shade; uniform sampler2DShadow shade;",
        &(recorded(calls) + &at_every_depth(&recorded(shadows))),
    )
    .check();
}

#[test]
fn lookups_outside_the_fragment_stage_use_the_first_level() {
    Case::draw(
        "#version 330
         in vec4 position; uniform sampler2D map; uniform sampler2DShadow shade; uniform vec2 t_at; flat out vec4 texel;
         void main() {
             gl_Position = position;
             texel = texture(map, t_at + 0.01) + textureProj(map, vec3(t_at + 0.01, 2));
             texel += texture(shade, vec3(t_at + 0.01, 0.1));
         }",
        "#version 330\nflat in vec4 texel; out vec4 colour; void main() { colour = texel; }",
    )
    .check();
}

#[test]
fn queries_that_essl_lacks() {
    // llvmpipe only approximates a level that is no whole number, as GL allows.
    let queries = [
        "put(textureQueryLevels(map));",
        "rough(textureQueryLod(map, gl_FragCoord.xy * 0.25));",
        "put(textureSamples(ms));",
    ];
    for query in queries {
        fragment("uniform sampler2D map; uniform sampler2DMS ms;", query).check();
    }
}

#[test]
fn a_shadow_array_takes_an_offset() {
    let body = "put(textureOffset(depths, vec4(at.xy, 1, 0.5), ivec2(1, -1)) + 1.0);
                put(textureOffset(depths, vec4(0.3, 0.6, 0, 0.25), ivec2(-1, 0)) + 1.0);";
    fragment("uniform sampler2DArrayShadow depths;", body).check();
}

#[test]
fn a_sampler_comes_through_a_comma() {
    let declarations = "struct S { sampler2D map; float gain; }; uniform S s; int calls = 0;";
    fragment(declarations, "put(texelFetch((calls++, s).map, ivec2(1), 0) * (calls++, s).gain); put(calls);").check();
}
