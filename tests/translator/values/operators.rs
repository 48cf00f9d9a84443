//! Every operator, on every shape of type that it takes.

use crate::harness::{MATRICES, SIZES, check_expressions, compute, vector};

const NUMBERS: [&str; 3] = ["float", "int", "uint"];
const INTEGERS: [&str; 2] = ["int", "uint"];

/// Equal shapes, and a vector with a scalar on either side.
fn shapes(left: &str, right: &str) -> Vec<(String, String)> {
    let mixed = [2, 3, 4].into_iter().flat_map(|size| [(size, 1), (1, size)]);
    let sizes = SIZES.into_iter().map(|size| (size, size)).chain(mixed);
    sizes.map(|(a, b)| (vector(left, a), vector(right, b))).collect()
}

/// `template` with `L` and `R` replaced by each pair of types.
fn over(scalars: &[&str], templates: &[&str]) -> Vec<String> {
    let pairs: Vec<_> = scalars.iter().flat_map(|scalar| shapes(scalar, scalar)).collect();
    let fill =
        |template: &&str| -> Vec<_> { pairs.iter().map(|(l, r)| template.replace('L', l).replace('R', r)).collect() };
    templates.iter().flat_map(fill).collect()
}

fn all_types(scalars: &[&str]) -> Vec<String> {
    scalars.iter().flat_map(|scalar| SIZES.map(|size| vector(scalar, size))).collect()
}

#[test]
fn addition_subtraction_and_multiplication() {
    check_expressions(over(&NUMBERS, &["a_L + b_R", "a_L - b_R", "a_L * b_R"]));
}

#[test]
fn division_and_remainder() {
    let integers = over(&INTEGERS, &["a_L / p_R", "w_L / a_R", "(p_L * p_L) % p_R"]);
    check_expressions([over(&["float"], &["near(a_L / b_R)"]), integers].concat());
}

#[test]
fn integers_wrap() {
    check_expressions([
        "w_ivec4 * w_int",
        "w_uvec4 * w_uint",
        "w_ivec4 + w_ivec4.yzwx",
        "a_uvec4 - w_uvec4",
        "2147483647 + p_int",
        "-2147483647 - p_int - 1",
        "-a_uvec3",
        "0xFFFFFFFFu + p_uint",
        "w_uvec4 % a_uint",
    ]);
}

#[test]
fn bitwise_operators() {
    check_expressions(over(&INTEGERS, &["w_L & a_R", "w_L | a_R", "w_L ^ a_R"]));
}

#[test]
fn shifts_take_either_signedness() {
    let kinds = INTEGERS.into_iter().flat_map(|left| INTEGERS.map(|right| (left, right)));
    let pairs =
        kinds.flat_map(|(left, right)| shapes(left, right)).filter(|(l, r)| l.contains("vec") || !r.contains("vec"));
    check_expressions(pairs.flat_map(|(l, r)| [format!("w_{l} << p_{r}"), format!("w_{l} >> p_{r}")]));
}

#[test]
fn unary_operators() {
    let signed = all_types(&NUMBERS).into_iter().chain(MATRICES.map(String::from));
    let signs = signed.flat_map(|ty| [format!("-a_{ty}"), format!("+a_{ty}")]);
    check_expressions(signs.chain(all_types(&INTEGERS).iter().map(|ty| format!("~w_{ty}"))));
}

#[test]
fn comparisons() {
    let operands = [("a", "b"), ("b", "a"), ("a", "a"), ("w", "a")];
    let ordered = NUMBERS.into_iter().flat_map(|ty| {
        operands.map(|(l, r)| {
            format!("bvec4({l}_{ty} < {r}_{ty}, {l}_{ty} <= {r}_{ty}, {l}_{ty} > {r}_{ty}, {l}_{ty} >= {r}_{ty})")
        })
    });
    let types = all_types(&["float", "int", "uint", "bool"]).into_iter().chain(MATRICES.map(String::from));
    let equal =
        types.map(|ty| format!("bvec4(a_{ty} == b_{ty}, a_{ty} != b_{ty}, a_{ty} == a_{ty}, a_{ty} != a_{ty})"));
    let one_differs = [
        "a_vec3 == vec3(a_vec3.xy, 9.0)",
        "a_vec3 != vec3(9.0, a_vec3.yz)",
        "a_mat2 == mat2(a_mat2[0], a_mat2[1].x, 9.0)",
        "a_mat2 != mat2(a_mat2[0], a_mat2[1].x, 9.0)",
        "p_float * 0.0 == -(p_float * 0.0)",
    ];
    check_expressions(ordered.chain(equal).chain(one_differs.map(String::from)));
}

#[test]
fn logical_operators_and_selection() {
    let truths = ["(p_int > 0)", "(p_int < 0)"];
    let pairs =
        truths.into_iter().flat_map(|l| truths.map(|r| format!("bvec4({l} && {r}, {l} || {r}, {l} ^^ {r}, !{l})")));
    let types = all_types(&["float", "int", "uint", "bool"]).into_iter().chain(MATRICES.map(String::from));
    check_expressions(pairs.chain(types.flat_map(|ty| truths.map(|truth| format!("{truth} ? a_{ty} : b_{ty}")))));
}

#[test]
fn matrices_component_by_component() {
    let templates = ["a_M + b_M", "a_M - b_M", "near(a_M / b_M)", "a_M * a_float", "a_float * a_M", "a_M + a_float"];
    let with_scalars =
        ["a_float + a_M", "a_M - a_float", "a_float - a_M", "near(a_M / a_float)", "near(a_float / a_M)"];
    let templates = templates.into_iter().chain(with_scalars);
    check_expressions(templates.flat_map(|template| MATRICES.map(|matrix| template.replace('M', matrix))));
}

#[test]
fn matrix_products() {
    let matrix = |columns: usize, rows: usize| MATRICES[(columns - 2) * 3 + rows - 2];
    let mut expressions = Vec::new();
    for columns in 2..=4 {
        for rows in 2..=4 {
            let left = matrix(columns, rows);
            expressions.extend([format!("a_{left} * a_vec{columns}"), format!("a_vec{rows} * a_{left}")]);
            expressions.extend((2..=4).map(|outer| format!("a_{left} * b_{}", matrix(outer, columns))));
        }
    }
    check_expressions(expressions);
}

#[test]
fn operands_convert_implicitly() {
    let kinds = [("int", "float"), ("float", "uint"), ("int", "uint"), ("uint", "int")];
    let pairs = kinds.into_iter().flat_map(|(left, right)| shapes(left, right));
    let others =
        ["a_int * a_mat3", "a_mat2 * a_ivec2", "a_bool ? a_int : a_float", "-p_int < p_uint", "a_ivec2 == a_vec2"];
    check_expressions(pairs.map(|(l, r)| format!("a_{l} - b_{r}")).chain(others.map(String::from)));
}

#[test]
fn precedence_and_associativity() {
    check_expressions([
        "a_int - b_int - c_int",
        "a_int - (b_int - c_int)",
        "w_int / p_int / 3 * 7",
        "a_int + b_int * c_int",
        "p_int << 2 + 1",
        "w_int >> 3 >> 2",
        "w_int | a_int & b_int ^ c_int",
        "a_int < b_int == c_int < a_int",
        "p_int > 0 || p_int < 0 && p_int < 0",
        "p_int > 0 ^^ p_int > 0 || p_int > 0",
        "p_int < 0 ? 1 : p_int > 0 ? 2 : 3",
        "- -a_int + ~-b_int",
        "-a_vec3.y * a_vec3[2]",
        "a_mat2 * b_mat2 * a_vec2",
        "a_vec2 * a_mat2 * b_mat2",
    ]);
}

#[test]
fn a_swizzle_comes_through_a_comma() {
    compute(
        "uniform vec4 a;",
        "vec4 v = a; int n = 0;
         put((n++, v.zyx).xzzy); put((n++, v.wz).y); put((n++, v.wzy)[one]); put((n++, v.y.xxx).z); put(n);",
    )
    .check();
}

#[test]
fn swizzles_and_subscripts() {
    check_expressions([
        "a_vec4.wzyx",
        "a_vec4.bgr",
        "a_vec4.qs",
        "a_ivec2.yyxx",
        "a_uvec3.zx.yx.x",
        "a_bvec4.wwx",
        "a_float.xxx",
        "(a_vec3 + b_vec3).zy",
        "a_vec4[t_int]",
        "a_vec4[t_uint]",
        "a_vec4.wzyx[t_int]",
        "a_mat4[t_int]",
        "a_mat4[t_int][t_uint]",
        "a_mat3x2[2].y",
        "(a_mat4 * b_mat4)[t_int].zx",
        "ivec3(a_vec3.length(), a_mat4x2.length(), a_mat4x2[0].length())",
    ]);
}

/// Records the value of each `target OP operand`, and then the target.
fn check_assignments(rows: impl IntoIterator<Item = (String, &'static str, String)>) {
    let rows: Vec<_> = rows.into_iter().collect();
    for batch in rows.chunks(40) {
        let (mut uniforms, mut body) = (String::new(), String::new());
        for (index, (left, operator, right)) in batch.iter().enumerate() {
            let recorder = if *operator == "/=" { "near" } else { "put" };
            let start = if *operator == "%=" { "p" } else { "a" };
            uniforms += &format!("uniform {left} {start}_left{index}; uniform {right} p_right{index};\n");
            body += &format!(
                "{{ {left} x = {start}_left{index}; {recorder}(x {operator} p_right{index}); {recorder}(x); }}\n"
            );
        }
        compute(&uniforms, &body).check();
    }
}

#[test]
fn compound_assignment() {
    let rows = |scalars: &'static [&str], operators: &'static [&'static str]| {
        let sizes = [(1, 1), (2, 2), (3, 1), (4, 4)];
        let pairs = scalars.iter().flat_map(move |scalar| sizes.map(|(l, r)| (vector(scalar, l), vector(scalar, r))));
        pairs.flat_map(move |(l, r)| operators.iter().map(move |&operator| (l.clone(), operator, r.clone())))
    };
    let arithmetic = rows(&NUMBERS, &["+=", "-=", "*=", "/="]);
    check_assignments(arithmetic.chain(rows(&INTEGERS, &["%=", "&=", "|=", "^=", "<<=", ">>="])));
}

#[test]
fn compound_assignment_with_matrices_and_conversions() {
    let rows = [
        ("mat2", "*=", "mat2"),
        ("mat3x2", "*=", "mat3"),
        ("mat4", "*=", "float"),
        ("vec3", "*=", "mat3"),
        ("mat2x3", "+=", "mat2x3"),
        ("mat3", "-=", "float"),
        ("mat2", "/=", "mat2"),
        ("mat4x3", "/=", "float"),
        ("vec3", "+=", "ivec3"),
        ("vec2", "*=", "int"),
        ("uint", "-=", "int"),
        ("ivec2", "<<=", "uint"),
    ];
    check_assignments(rows.map(|(left, operator, right)| (left.to_owned(), operator, right.to_owned())));
}

#[test]
fn increment_and_decrement() {
    let types = all_types(&NUMBERS).into_iter().chain(["mat2".to_owned(), "mat3x2".to_owned()]);
    let (uniforms, body): (String, String) = types
        .map(|ty| {
            let steps = "put(x++); put(++x); put(x--); put(--x); x--; put(x);";
            (format!("uniform {ty} a_{ty};\n"), format!("{{ {ty} x = a_{ty}; {steps} }}\n"))
        })
        .unzip();
    compute(&uniforms, &body).check();
}

#[test]
fn assignment_to_parts() {
    compute(
        "uniform vec4 a, b; uniform mat3 m;",
        "vec4 v = a; v.wx = b.xy; put(v);
         v.zyx.xz += b.zw; put(v);
         v.xy = v.yx; put(v);
         v[two] = 7.0; put(v);
         v.wzy[one] = 9.0; put(v);
         v.yw++; put(v);
         put(v.zx *= 2.0); put(v);
         mat3 n = m; n[one] = a.xyz; n[two][zero] = 5.0; n[0].zy = b.xy; n[two].yz -= 1.0; put(n);
         n[one][two]++; n[zero] *= m; put(n);
         float x, y, z; x = y = z = a.x; put(vec3(x, y, z));
         x += y *= 2.0; put(vec2(x, y));
         put((x = 1.0, y = x + 2.0, x + y));",
    )
    .check();
}

#[test]
fn a_target_is_evaluated_once() {
    compute(
        "uniform vec4 a; int calls = 0; int next() { return calls++; }",
        "float list[4] = float[](a.x, a.y, a.z, a.w); int i = zero;
         list[i++] += 10.0; list[next()] *= 2.0; list[next()]++; --list[next()];
         vec4 v = a; v[i++] -= 1.0; vec4 vs[2] = vec4[](a, a); vs[--i].zx += 1.0;
         put(vec4(list[0], list[1], list[2], list[3]));
         put(v); put(vs[0]); put(vs[1]); put(ivec2(i, calls));",
    )
    .check();
}
