//! Quirks, and what is emulated on a device that lacks it: the construct is gone, and the values are the same.

use glslate::{Device, Quirk};

use crate::harness::{Case, compute};

const SHOW_TINT: &str = "#version 450\nin vec4 tint; out vec4 colour; void main() { colour = tint; }";

fn vertex(declarations: &str, body: &str) -> String {
    format!("#version 450\nin vec4 position, a; {declarations}\nvoid main() {{ gl_Position = position; {body} }}")
}

fn named(name: &str) -> Device {
    Device::named(name).unwrap()
}

/// `is_there` holds of the ESSL without the quirk, and not with it.
#[track_caller]
fn check_quirk(quirk: Quirk, device: Device, case: Case, is_there: impl Fn(&str) -> bool) {
    for on in [false, true] {
        let essl = case.clone().device(device.clone().with_quirk(quirk, on)).check().essl;
        assert_eq!(is_there(&essl), !on, "{essl}");
    }
}

#[test]
fn a_constant_array_of_structs_is_copied() {
    let table = "struct M { vec2 v; float k[2]; }; const M table[2] = M[](M(vec2(1, 2), float[](3, 4)), M(vec2(5), float[](6, 7)));";
    let case = compute(table, "put(table[one].v); put(table[zero].k[one]);");
    check_quirk(Quirk::CopyConstantStructArrays, named("adreno"), case, |essl| essl.contains("const glslate_struct_M"));
}

#[test]
fn a_large_array_is_zeroed_without_a_loop() {
    let case = compute("uniform float a; float list[600];", "list[one] = a; put(list[1]);");
    check_quirk(Quirk::ZeroWithoutLoops, named("adreno"), case, |essl| essl.contains("for ("));
}

#[test]
fn struct_varyings_are_split() {
    let types = "struct S { vec2 v; mat2 m; };";
    let writer = vertex(
        &format!("{types} out S s; out B {{ flat S inner; float f; }} b;"),
        "s = S(a.xy, mat2(a)); b.inner = s; b.f = a.w;",
    );
    let reader = format!(
        "#version 450\n{types} in S s; in B {{ flat S inner; float f; }} b; out vec4 colour;
         void main() {{ colour = vec4(s.v + s.m[1], b.inner.m[0].y, b.f); }}"
    );
    check_quirk(Quirk::SplitStructVaryings, named("adreno"), Case::draw(&writer, &reader), |essl| {
        essl.contains("flat glslate_struct_S")
    });
}

#[test]
fn clip_distances_are_written_at_constant_indices() {
    let body = "tint = position; for (int i = 0; i < two; i++) gl_ClipDistance[i] = 0.5 + position[i] * (1 - 2 * i);";
    let case = Case::draw(&vertex("uniform int two; out vec4 tint; out float gl_ClipDistance[2];", body), SHOW_TINT);
    check_quirk(Quirk::ConstantClipDistanceIndices, named("adreno"), case, |essl| essl.contains("gl_ClipDistance[_"));
}

#[test]
fn matrix_columns_are_assigned() {
    let case = compute("uniform vec4 v; uniform mat3 m;", "put(mat3x2(v, v.yx)); put(mat3x2(m)); put(vec4(m));");
    check_quirk(Quirk::AssignMatrixColumns, named("mali"), case, |essl| essl.contains("mat3x2("));
}

#[test]
fn row_major_matrices_are_transposed() {
    let blocks = "struct S { mat3x2 m[2]; }; layout(std140, row_major, binding = 1) uniform U { mat2x4 wide; S s; };
                  layout(std430, row_major, binding = 2) buffer B { mat4x3 tall, other; };";
    let body =
        "put(wide); put(wide[one]); put(wide[1][two]); put(s.m[one]); S copy = s; put(copy.m[0]); put(wide[0].wy);
                other = tall * 2.0; other[two] = wide[0].xyz; other[one].zx = wide[1].xy; other[0][one]++;";
    check_quirk(Quirk::TransposeRowMajor, named("powervr"), compute(blocks, body), |essl| essl.contains("row_major"));
}

#[test]
fn struct_constructors_get_simple_arguments() {
    let case = compute(
        "struct S { float f; vec2 v; }; uniform vec2 u; float sum(S s) { return s.f + s.v.y; }",
        "put(sum(S(u.x * 3.0, u + u)));",
    );
    let has_arithmetic =
        |line: &str| line.split_once("glslate_struct_S(").is_some_and(|(_, rest)| rest.contains("* 3.0"));
    check_quirk(Quirk::SimpleStructArguments, named("powervr"), case, |essl| essl.lines().any(has_arithmetic));
}

#[test]
fn noperspective_needs_no_extension() {
    let declare =
        |way: &str| format!("noperspective {way} vec2 flatly[2]; {way} B {{ noperspective float f; float g; }} b;");
    // The triangle is made to fit, since Mesa's own clipper spoils a `noperspective` value.
    let body = "gl_Position.xy = position.xy * 0.5 - 0.5; gl_Position *= 2.5 + position.x + position.y * 0.25;
                flatly = vec2[](a.xy, position.xy); b.f = b.g = a.z;";
    let reader = format!(
        "#version 450\n{}\nout vec4 colour; void main() {{ colour = vec4(flatly[0] + flatly[1], b.f, b.g) + 8.0; }}",
        declare("in")
    );
    let case = Case::draw(&vertex(&declare("out"), body), &reader).inexact();
    assert!(!case.clone().device(named("mali")).check().essl.contains("noperspective"));
    assert!(case.device(Device::gles(3, 2, |_| true)).check().essl.contains("noperspective"));
}

#[test]
fn clip_distances_need_no_extension() {
    let body = "tint = position; gl_ClipDistance[0] = position.x + 0.5; gl_ClipDistance[1] = 0.5 - position.y;";
    let reader = "#version 450\nin vec4 tint; out vec4 colour; void main() { colour = tint + gl_ClipDistance[1]; }";
    let case = Case::draw(&vertex("out vec4 tint; out float gl_ClipDistance[2];", body), reader).inexact();
    assert!(!case.device(named("mali")).check().essl.contains("gl_ClipDistance"));
}

/// ESSL 3.00 has no storage blocks to record in, so each result is a colour.
#[track_caller]
fn check_on_es30(declarations: &str, results: &[&str]) {
    let writes: String =
        results.iter().zip(0..).map(|(result, index)| format!("colour[{index}] = show({result});\n")).collect();
    let fragment = format!(
        "#version 450\nout vec4 colour[{}]; uniform vec4 f; uniform ivec2 i; uniform uvec2 u; {declarations}
         vec4 show(vec4 v) {{ return v; }} vec4 show(uvec2 v) {{ return vec4(v >> 16, v & 0xFFFFu); }}
         vec4 show(ivec2 v) {{ return show(uvec2(v)); }}
         void main() {{ uvec2 big = u * 0x9E3779B9u; ivec2 wide = i * 0x1E3779B9, p; {writes} }}",
        results.len()
    );
    let essl = Case::draw(&vertex("", ""), &fragment).targets(results.len()).device(named("es3.0")).check().essl;
    assert!(essl.starts_with("#version 300 es") && !essl.contains("#extension"), "{essl}");
}

#[test]
fn bit_functions_exist_on_es30() {
    let counts = [
        "bitCount(big)",
        "ivec2(bitCount(wide.x), findMSB(0u * u.x))",
        "findMSB(big) + findMSB(wide) * 64",
        "findLSB(wide * 8)",
    ];
    check_on_es30("", &counts);
    let fields = [
        "bitfieldExtract(wide, 3, 9)",
        "bitfieldExtract(big, 0, 32)",
        "bitfieldInsert(big, u, 4, 12)",
        "bitfieldReverse(wide)",
    ];
    check_on_es30("", &fields);
}

#[test]
fn float_functions_exist_on_es30() {
    check_on_es30(
        "",
        &[
            "ldexp(f, i.xyxy)",
            "vec4(frexp(f.xy * vec2(100, 0), p), p)",
            "fma(f, f, f)",
            "mix(i, wide, bvec2(f.x > f.y, f.y > f.x))",
        ],
    );
    check_on_es30(
        "",
        &[
            "uvec2(packUnorm4x8(f * 0.11), packSnorm4x8(f * 0.11))",
            "round(unpackUnorm4x8(big.x) * 255)",
            "round(unpackSnorm4x8(big.y) * 127)",
        ],
    );
}

#[test]
fn gathers_exist_on_es30() {
    let gathers = [
        "textureGather(map, vec2(0.4, 0.7))",
        "textureGather(layers, vec3(0.6, 0.3, 1), 2)",
        "textureGatherOffset(map, vec2(0.45), i & 1, 1)",
        "textureGatherOffsets(map, vec2(0.55), ivec2[](ivec2(0), ivec2(1, 0), ivec2(-1), ivec2(0, 1)), 3)",
    ];
    check_on_es30("uniform sampler2D map; uniform sampler2DArray layers;", &gathers);
}
