//! Small sources that would make huge code, or keep SPIRV-Cross busy, are refused before they do.

use glslate::{Program, Stage, TranslateOptions};

use crate::{VERTEX, assert_has, essl, link};

fn program(declarations: &str, body: &str) -> Program {
    let main = format!("void main() {{ float x = u; {body} c = vec4(x); }}");
    link(VERTEX, &format!("#version 430\nuniform float u; uniform int k; out vec4 c;\n{declarations}\n{main}"))
}

fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

#[test]
fn each_kind_of_work_for_spirv_cross_is_bounded() {
    let doubling = numbered(14, |n| format!("float f{}(float x) {{ return f{n}(x) + f{n}(u); }}", n + 1));
    let long_name = "n".repeat(950);
    let cases = [
        (format!("float f0(float x) {{ {} return x; }} {doubling}", "x *= u;".repeat(2000)), "x = f14(x);".to_owned()),
        (
            numbered(20_000, |n| format!("float g{n};")) + "void f() { g0 += u; }",
            numbered(20_000, |n| format!("x += g{n}; f(); f();")),
        ),
        (String::new(), "for (;;) { x += u; break; }".repeat(8000)),
        (numbered(9000, |n| format!("struct S{n} {{ float a; }} s{n};")), numbered(9000, |n| format!("x += s{n}.a;"))),
        (
            format!(
                "const float t[4000] = float[]({}0.0); float f(float a[4000]) {{ return a[k]; }}",
                "1.0, ".repeat(3999)
            ),
            "x += f(t);".repeat(2000),
        ),
        (format!("uniform float {long_name};\n#define N {long_name}"), "x += N;".repeat(37_000)),
    ];
    let reasons = ["calls once they are inlined", "globals", "branches", "structs", "constants", "names"];
    for ((declarations, body), reason) in cases.iter().zip(reasons) {
        let refusal = program(declarations, body).to_essl(&TranslateOptions::default()).expect_err(reason).to_string();
        assert_has(&refusal, "too large to write as ESSL");
        assert_has(&refusal, reason);
    }
}

#[test]
fn whole_structs_cannot_multiply_code_without_bound() {
    let tree = numbered(22, |n| format!("struct S{} {{ S{n} a, b; }};", n + 1));
    let compared = program(&format!("struct S0 {{ float a; }}; {tree} S22 a, b;"), "a = b; x = float(a == b);");
    let refusal = compared.to_spirv(&TranslateOptions::default()).expect_err("it has millions of comparisons");
    assert_has(&refusal.to_string(), "operations");
}

#[test]
fn what_spirv_cannot_hold_is_refused() {
    let parameters = numbered(255, |n| format!("float p{n}, "));
    let cases = [
        (format!("float f({parameters} float last) {{ return last; }}"), format!("x = f({}x);", "u, ".repeat(255))),
        (numbered(65_001, |n| format!("float g{n};")), numbered(65_001, |n| format!("x += g{n};"))),
        (String::new(), format!("{0} {{ {0} x = u; }}", "if (x < u) x = 1.0; else ".repeat(600))),
    ];
    for ((declarations, body), reason) in cases.iter().zip(["parameters", "global variables", "nest more than"]) {
        let refusal = program(declarations, body).to_spirv(&TranslateOptions::default()).expect_err(reason);
        assert_has(&refusal.to_string(), reason);
    }
}

#[test]
fn a_huge_array_makes_little_code() {
    let program = program(
        "float a[50000000]; layout(std430) buffer B { float stored[50000000]; };",
        "float b[50000000]; a[k] = u; stored = a; x = a[k + 1] + b[k] + float(b == stored);",
    );
    assert!(essl(&program, Stage::Fragment).len() < 2000);
    let spirv = program.to_spirv(&TranslateOptions::default()).expect("it lowers");
    assert!(spirv.stages.iter().all(|(_, words)| words.len() < 2000));
}

#[test]
fn a_long_step_is_written_once_however_many_continues_lead_to_it() {
    let (body, sum) = (numbered(100, |n| format!("if (x < {n}.0) continue; x *= u;")), "+ sin(x)".repeat(100));
    for source in
        [format!("do {{ {body} }} while (x {sum} < u);"), format!("for (; x++ < u; x = u {sum}) {{ {body} }}")]
    {
        assert_eq!(essl(&program("", &source), Stage::Fragment).matches("sin(").count(), 100);
    }
}

#[test]
fn a_constant_in_a_short_step_counts_at_each_continue() {
    let table = format!("const float t[4000] = float[]({}0.0); float a[4000];", "1.0, ".repeat(3999));
    let body = format!("for (; x++ < u; a = t) {{ {} }}", "if (x < a[k]) continue;".repeat(2000));
    let refusal = program(&table, &body).to_essl(&TranslateOptions::default()).expect_err("it is too large");
    assert_has(&refusal.to_string(), "constants");
}

#[test]
fn locals_that_build_on_one_another_make_short_lines() {
    let indices = numbered(100, |n| format!("int i{} = t[i{n}][i{n}];", n + 1));
    let sums = numbered(2000, |n| format!("float s{} = s{n} + u;", n + 1));
    let body = format!("int i0 = k; {indices} float s0 = float(i100); {sums} x = s2000;");
    let written = essl(&program("uniform int t[4][4];", &body), Stage::Fragment);
    assert!(written.lines().all(|line| line.len() < 500), "{written}");
}
