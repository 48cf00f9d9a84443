//! Literals, constructors and conversions.

use crate::harness::{MATRICES, SIZES, check_expressions, compute, vector};

const SCALARS: [&str; 4] = ["float", "int", "uint", "bool"];

#[test]
fn literals() {
    check_expressions([
        "ivec4(017, 0x1F, 0XaB, 0)",
        "uvec3(4294967295u, 0xFFFFFFFFU, 037777777777u)",
        "ivec3(0xFFFFFFFF, 0x80000000, -2147483648)",
        "vec4(1., .5, 1e3, 1.5E-2)",
        "vec4(2.5f, 1e+2F, 0.1, 16777217.0)",
        "vec3(3.402823466e+38, 1.175494351e-38, 0.30000001192092896)",
        "vec2(1.00000006, 123456789.125)",
        "bvec2(true, false)",
    ]);
}

#[test]
fn every_conversion_at_every_size() {
    let mut expressions = Vec::new();
    for to in SCALARS {
        for from in SCALARS {
            // A negative float has no defined `uint`.
            let start = if (from, to) == ("float", "uint") { "p" } else { "a" };
            expressions.extend(SIZES.map(|size| format!("{}({start}_{})", vector(to, size), vector(from, size))));
            expressions.push(format!("{}({start}_{from})", vector(to, 3)));
            expressions.push(format!("{to}({start}_{})", vector(from, 4)));
        }
    }
    check_expressions(expressions);
}

#[test]
fn conversions_at_the_edges() {
    check_expressions([
        "ivec4(vec4(-1.75, -0.5, 0.5, 1.75) * sign(p_float))",
        "uvec4(w_ivec4)",
        "ivec4(w_uvec4)",
        "vec4(w_ivec4)",
        "vec2(uvec2(0x80000000u, 0xFFFFFF00u) + t_uint * 0u)",
        "uint(3000000000.0 * sign(p_float))",
        "int(-2147483648.0 * sign(p_float))",
        "bvec4(t_float, -t_float, t_float - t_float, p_int - p_int)",
    ]);
}

#[test]
fn vectors_from_pieces() {
    check_expressions([
        "vec4(a_vec2, b_vec2)",
        "vec4(a_float, a_vec2, b_float)",
        "vec4(a_vec3, a_int)",
        "vec4(a_bool, a_uvec3)",
        "ivec4(a_vec2, a_bvec2)",
        "uvec3(a_ivec2, p_vec4)",
        "bvec4(a_float, 0, a_uvec2)",
        "vec2(a_vec4)",
        "vec3(a_vec2, a_vec4)",
        "vec4(a_mat2)",
        "vec3(a_mat2)",
        "ivec4(a_mat3)",
        "vec4(a_float, a_mat2)",
        "float(a_mat4)",
    ]);
}

#[test]
fn matrices_from_matrices() {
    check_expressions(MATRICES.into_iter().flat_map(|to| MATRICES.map(|from| format!("{to}(a_{from})"))));
}

#[test]
fn matrices_from_pieces() {
    let pieces = [
        "mat2(a_vec4)",
        "mat2(a_float, a_ivec2, a_bool)",
        "mat2(a_vec3, b_vec3)",
        "mat3(a_vec3, b_vec3, c_vec3)",
        "mat3(a_vec4, b_vec4, a_uint)",
        "mat2x3(a_vec2, b_vec2, c_vec2)",
        "mat3x2(1, 2.0, a_float, true, 5u, b_float)",
        "mat4x2(a_vec3, a_ivec3, a_bvec2)",
        "mat3(a_int)",
        "mat2(p_int > 0)",
    ];
    let diagonals = MATRICES.map(|matrix| format!("{matrix}(a_float)"));
    check_expressions(diagonals.into_iter().chain(pieces.map(String::from)));
}

#[test]
fn initializers_arguments_and_results_convert() {
    compute(
        "uniform int i; uniform uint u; uniform ivec3 iv;
         struct Pair { float x; uvec3 y; };
         float half_of(float x) { return x * 0.5; }
         vec3 widened() { return iv; }
         void give(out int x) { x = i; }",
        "float f = i; put(f);
         f = u; put(f);
         uint w = i; put(w);
         put(half_of(i)); put(widened());
         give(f); put(f);
         Pair pair = Pair(i, iv); put(pair.x); put(pair.y);
         float list[2] = float[](i, u); put(vec2(list[0], list[1]));
         vec2 braces = { i, u }; put(braces);
         near(pow(2, two)); put(max(i, 0.5));",
    )
    .check();
}

#[test]
fn doubles_convert_and_compute() {
    compute(
        "uniform double a; uniform dvec3 v; uniform dmat2 m; uniform float f;",
        "put(float(a * 2.5lf + f));
         put(vec3(v * a - dvec3(1, 2u, f)));
         put(vec2(m * v.xy));
         put(ivec3(v));
         put(vec3(floor(v) + abs(v) + max(v, a)));
         near(float(length(v)));
         put(a < f);",
    )
    .check();
}
