//! The built-in functions that compute on values, at run time and folded.

use crate::harness::{MATRICES, SIZES, check_expressions, compute, fragment, vector};

/// Each template at each size, with `F`, `I`, `U` and `B` after an underscore standing for that size's types.
fn sized(sizes: &[u8], templates: &[&str]) -> Vec<String> {
    let fill = |template: &str, size: u8| {
        let kinds = [("_F", "float"), ("_I", "int"), ("_U", "uint"), ("_B", "bool")];
        let replace = |text: String, (mark, scalar)| text.replace(mark, &format!("_{}", vector(scalar, size)));
        kinds.into_iter().fold(template.to_owned(), replace)
    };
    templates.iter().flat_map(|template| sizes.iter().map(|&size| fill(template, size))).collect()
}

#[test]
fn trigonometry() {
    check_expressions(sized(
        &[1, 4],
        &[
            "near(radians(a_F * 45.0))",
            "near(degrees(a_F))",
            "near(sin(a_F))",
            "near(cos(a_F))",
            "near(tan(t_F))",
            "rough(asin(t_F - 0.5))",
            "rough(acos(t_F - 0.5))",
            "rough(atan(a_F))",
            "rough(atan(a_F, b_F))",
            "rough(atan(-p_F, -t_F))",
            "near(sinh(a_F))",
            "near(cosh(a_F))",
            "near(tanh(a_F))",
            "near(asinh(a_F))",
            "near(acosh(p_F))",
            "near(atanh(t_F))",
        ],
    ));
}

#[test]
fn exponentials() {
    let templates =
        ["pow(p_F, a_F)", "exp(a_F)", "log(p_F)", "exp2(a_F)", "log2(t_F)", "sqrt(p_F)", "inversesqrt(p_F)"];
    check_expressions(sized(&SIZES, &templates).iter().map(|call| format!("near({call})")));
}

#[test]
fn rounding_and_signs() {
    let templates =
        ["abs(a_F)", "abs(a_I)", "sign(a_F)", "sign(a_I)", "floor(a_F)", "ceil(a_F)", "trunc(a_F)", "fract(a_F)"];
    let edges = [
        "round(a_vec4 + 0.0625)",
        "roundEven(vec4(-2.5, -1.5, 2.5, 3.5) * sign(p_float))",
        "sign(vec2(p_float - p_float, p_float))",
        "sign(p_int - p_int)",
        "fract(-t_vec4)",
        "floor(vec2(16777216.0, -3e9) * sign(p_float))",
    ];
    check_expressions([sized(&SIZES, &templates), sized(&[1], &edges)].concat());
}

#[test]
fn minimum_maximum_and_clamp() {
    let templates = [
        "min(a_F, b_F)",
        "max(a_F, b_F)",
        "min(a_F, b_float)",
        "max(a_F, b_float)",
        "min(a_I, b_I)",
        "max(a_I, b_int)",
        "min(w_U, a_uint)",
        "max(w_U, a_U)",
        "clamp(a_F, -t_F, p_F)",
        "clamp(a_F, -t_float, t_float)",
        "clamp(a_I, -p_I, p_I)",
        "clamp(a_I, -p_int, p_int)",
        "clamp(w_U, t_U, 0x90000000u + p_U)",
        "clamp(a_U, 30u, 40u + p_uint)",
    ];
    check_expressions(sized(&SIZES, &templates));
}

#[test]
fn blending_and_steps() {
    let templates = [
        "near(mod(a_F, b_F + 0.03))",
        "near(mod(a_F, p_float + 0.03))",
        "mix(a_F, b_F, t_F)",
        "mix(a_F, b_F, t_float)",
        "mix(a_F, b_F, a_B)",
        "mix(a_I, b_I, a_B)",
        "mix(a_U, b_U, b_B)",
        "mix(a_B, b_B, c_B)",
        "step(a_F, b_F)",
        "step(a_F, a_F)",
        "step(a_float, b_F)",
        "near(smoothstep(-p_F, p_F, a_F))",
        "near(smoothstep(-p_float, t_float, a_F))",
        "fma(a_F, b_F, c_F)",
        "ldexp(a_F, t_I - 2)",
    ];
    check_expressions(sized(&SIZES, &templates));
}

#[test]
fn geometry() {
    let templates = [
        "near(length(a_F))",
        "near(distance(a_F, b_F))",
        "dot(a_F, b_F)",
        "near(normalize(a_F))",
        "faceforward(a_F, p_F, t_F)",
        "faceforward(a_F, p_F, -t_F)",
        "reflect(a_F, b_F)",
        "near(refract(normalize(a_F), normalize(b_F), t_float))",
        "near(refract(normalize(a_F), normalize(b_F), 9.0 * p_float))",
    ];
    check_expressions([sized(&SIZES, &templates), vec!["cross(a_vec3, b_vec3)".to_owned()]].concat());
}

#[test]
fn matrices() {
    let any_shape =
        MATRICES.into_iter().flat_map(|m| [format!("matrixCompMult(a_{m}, b_{m})"), format!("transpose(a_{m})")]);
    let outer =
        (2..=4).flat_map(|rows| (2..=4).map(move |columns| format!("outerProduct(a_vec{rows}, b_vec{columns})")));
    let square =
        (2..=4).flat_map(|n| [format!("determinant(a_mat{n})"), format!("near(inverse(a_mat{n} + mat{n}(9.0)))")]);
    check_expressions(any_shape.chain(outer).chain(square));
}

#[test]
fn vector_relations() {
    let functions = ["lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual"];
    // The last component is equal, and the others are not.
    let operands =
        ["a_vec4, vec4(b_vec3, a_vec4.w)", "a_ivec3, ivec3(b_ivec2, a_ivec3.z)", "w_uvec2, uvec2(7u, w_uvec2.y)"];
    let calls = functions.into_iter().flat_map(|function| operands.map(|operands| format!("{function}({operands})")));
    let truths = [
        "equal(a_B, b_B)",
        "notEqual(a_B, b_B)",
        "not(a_B)",
        "bvec2(any(a_B), all(a_B))",
        "bvec2(any(notEqual(a_I, a_I)), all(equal(a_I, a_I)))",
    ];
    check_expressions(calls.chain(sized(&[2, 3, 4], &truths)));
}

#[test]
fn bit_casts_and_packing() {
    let casts = [
        "floatBitsToInt(a_F)",
        "floatBitsToUint(a_F)",
        "intBitsToFloat(0x40000000 + a_I)",
        "uintBitsToFloat(0xC0000000u + a_U)",
    ];
    let packing = [
        "packUnorm2x16(t_vec2 + 0.01)",
        "packUnorm2x16(vec2(-p_float, p_float))",
        "packSnorm2x16(t_vec2 - 0.51)",
        "packSnorm2x16(vec2(-p_float, p_float))",
        "packUnorm4x8(a_vec4 * 0.3)",
        "packSnorm4x8(a_vec4 * 0.3)",
        "packHalf2x16(a_vec2)",
        "near(unpackUnorm2x16(w_uint))",
        "near(unpackSnorm2x16(w_uint))",
        "near(unpackSnorm2x16(0x80008000u + t_uint))",
        "near(unpackUnorm4x8(w_uint))",
        "near(unpackSnorm4x8(w_uint))",
        "unpackHalf2x16(0xC1003C00u + a_uint)",
    ];
    check_expressions([sized(&SIZES, &casts), sized(&[1], &packing)].concat());
}

#[test]
fn bit_fields() {
    let templates = [
        "bitfieldExtract(w_I, t_int + 3, 9)",
        "bitfieldExtract(w_U, p_int, 32 - p_int)",
        "bitfieldInsert(w_I, a_I, t_int + 4, 7)",
        "bitfieldInsert(w_U, a_U, p_int, 1)",
        "bitfieldReverse(w_I)",
        "bitfieldReverse(w_U)",
        "bitCount(w_I)",
        "bitCount(w_U)",
        "findLSB(a_I)",
        "findLSB(a_U * 8u)",
        "findMSB(a_I)",
        "findMSB(w_U)",
    ];
    let edges = [
        "ivec4(findLSB(p_int - p_int), findMSB(p_int - p_int), findMSB(p_int - p_int - 1), findMSB(p_uint - p_uint))",
        "ivec2(bitfieldExtract(w_int, 5, p_int - p_int), bitfieldExtract(w_int, p_int - p_int, 32))",
        "uvec2(bitfieldInsert(w_uint, a_uint, 5, p_int - p_int), bitfieldInsert(w_uint, a_uint, p_int - p_int, 32))",
    ];
    check_expressions([sized(&SIZES, &templates), sized(&[1], &edges)].concat());
}

#[test]
fn functions_with_out_parameters() {
    for size in SIZES {
        let [f, i, u] = ["float", "int", "uint"].map(|scalar| vector(scalar, size));
        compute(
            &format!("uniform {f} a; uniform {i} w_i, w_j; uniform {u} w_u, w_v;"),
            &format!(
                "{f} whole; put(modf(a * 1.0625, whole)); put(whole);
                 {i} exponent; put(frexp(a, exponent)); put(exponent);
                 {u} carry; put(uaddCarry(w_u | 0x80000000u, w_v, carry)); put(carry);
                 put(usubBorrow(w_u, w_v, carry)); put(carry); put(usubBorrow(w_v, w_u, carry)); put(carry);
                 {u} high, low; umulExtended(w_u, w_v, high, low); put(high); put(low);
                 {i} parts[2]; imulExtended(w_i, w_j, parts[zero], parts[one]); put(parts[0]); put(parts[1]);
                 vec4 v = vec4(0); put(modf({f}(a).x + 5.0, v[two])); put(modf(vec2(1.5, 2.25), v.wx)); put(v);"
            ),
        )
        .check();
    }
}

#[test]
fn infinities_and_nans_are_recognised() {
    compute(
        "uniform vec4 odd;",
        "put(isnan(odd)); put(isinf(odd)); put(bvec2(isnan(odd.x), isinf(odd.y))); put(floatBitsToUint(odd.yzw));",
    )
    .uniform("odd", &[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1.0])
    .check();
}

#[test]
fn derivatives() {
    fragment(
        "vec2 slope(float x) { return vec2(dFdx(x), dFdy(x)); }",
        "vec4 curved = at * at.yxwz;
         near(dFdx(curved)); near(dFdy(curved.xyz)); near(fwidth(curved.zw)); near(slope(curved.x));
         put(vec2(dFdx(gl_FragCoord.x), dFdy(gl_FragCoord.y)));",
    )
    .check();
}

#[test]
fn coarse_and_fine_derivatives() {
    // Of a plane, every kind of derivative is the same.
    fragment(
        "",
        "near(dFdxFine(at)); near(dFdyFine(at)); near(fwidthFine(at.x));
         near(dFdxCoarse(at)); near(dFdyCoarse(at)); near(fwidthCoarse(at.xy));",
    )
    .essl_may_lack_it()
    .check();
}

#[test]
fn interpolation_functions() {
    fragment(
        "uniform vec2 t_offset;",
        "near(interpolateAtCentroid(at)); near(interpolateAtSample(at, zero));
         near(interpolateAtOffset(at, t_offset - 0.5)); near(interpolateAtOffset(at.y, vec2(0.25, -0.25)));",
    )
    .check();
}
