//! Small sources that would make huge code, or keep SPIRV-Cross or a driver busy, are refused before they do.

use glslate::{Program, Stage, TranslateOptions};

use crate::{VERTEX, assert_has, essl, link};

fn program(declarations: &str, body: &str) -> Program {
    let main = format!("void main() {{ float x = u; {body} c = vec4(x); }}");
    link(VERTEX, &format!("#version 430\nuniform float u; uniform int k; out vec4 c;\n{declarations}\n{main}"))
}

fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

#[track_caller]
fn assert_too_large(declarations: &str, body: &str, reason: &str) {
    let refusal = program(declarations, body).to_essl(&TranslateOptions::default()).expect_err(reason).to_string();
    assert_has(&refusal, "too large to write as ESSL");
    assert_has(&refusal, reason);
}

#[test]
fn each_kind_of_work_for_spirv_cross_is_bounded() {
    let callers = numbered(5000, |n| format!("float f{}(float x) {{ return f{n}(x); }}", n + 1));
    let leaf = format!("float f0(float x) {{ {} return x; }}", "x *= u;".repeat(10_000));
    assert_too_large(&(leaf + &callers), "x = f5000(x);", "calls once they are inlined");

    let globals = numbered(20_000, |n| format!("float g{n};")) + "buffer B { int count; }; void f() { g0 += u; }";
    for effect in ["f();", "memoryBarrier();", "atomicAdd(count, 1);"] {
        assert_too_large(&globals, &numbered(20_000, |n| format!("x += g{n}; {effect} {effect}")), "globals");
    }
    assert_too_large("", &"for (;;) { x += u; break; }".repeat(8000), "branches");
    let structs = numbered(9000, |n| format!("struct S{n} {{ float a; }} s{n};"));
    assert_too_large(&structs, &numbered(9000, |n| format!("x += s{n}.a;")), "structs");
    assert_too_large("", &format!("x = float[](u{})[k];", ", u".repeat(30_000)), "arguments");
}

#[test]
fn the_text_that_spirv_cross_would_write_is_bounded() {
    let table = format!("const float t[4000] = float[]({}0.0); float a[4000];", "1.0, ".repeat(3999));
    let continues = "if (x < a[k]) continue;".repeat(2000);
    assert_too_large(&table, &format!("for (; x++ < u; a = t) {{ {continues} }}"), "constants");

    let (name, parameters) = ("n".repeat(950), numbered(250, |n| format!("float p{n}, ")));
    let function = format!("uniform float {name}; float f({parameters} float last) {{ return last; }}");
    let calls = format!("x = f({}x);", "y, ".repeat(250)).repeat(1000);
    assert_too_large(&function, &format!("float y = {name}; {calls}"), "names");

    let (chain, statements) = ("if (x < u) x++; else ".repeat(990), "x++;".repeat(50_000));
    assert_too_large("", &format!("{chain} {{ {statements} }}"), "nesting");
    assert_has(&essl(&program("", &format!("{chain} x = u; {statements}")), Stage::Fragment), "else");
}

#[test]
fn whole_structs_cannot_multiply_code_without_bound() {
    let tree = numbered(22, |n| format!("struct S{} {{ S{n} a, b; }};", n + 1));
    let compared = program(&format!("struct S0 {{ float a; }}; {tree} S22 a, b;"), "a = b; x = float(a == b);");
    let refusal = compared.to_spirv(&TranslateOptions::default()).expect_err("it has millions of comparisons");
    assert_has(&refusal.to_string(), "operations");
}

#[test]
fn labels_count_as_operations() {
    let switch = format!("switch (k) {{ {} x++; }}", numbered(16_000, |n| format!("case {n}:")));
    let refusal = program("", &switch.repeat(64)).to_essl(&TranslateOptions::default()).expect_err("too many labels");
    assert_has(&refusal.to_string(), "more than 1000000 operations");
}

#[test]
fn a_long_function_cannot_be_lowered_for_many_sets_of_samplers() {
    let table = format!("float f(sampler2D map) {{ return float[](u{})[k]; }}", ", 1.0".repeat(60_000));
    let program =
        program(&format!("uniform sampler2D maps[200]; {table}"), &numbered(200, |n| format!("x += f(maps[{n}]);")));
    let refusal = program.to_spirv(&TranslateOptions::default()).expect_err("it has 12 million operands");
    assert_has(&refusal.to_string(), "once for every set of samplers");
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

/// A callee is lowered at its first call, on top of all that encloses the call.
#[test]
fn depths_do_not_add_up_over_calls_without_bound() {
    let callers =
        |count, terms| numbered(count, |n| format!("float f{}() {{ return f{n}(){}; }}", n + 1, "+u".repeat(terms)));
    for (count, terms, reason) in [(100_000, 0, "more than 10000 functions"), (3, 50_000, "calls deep")] {
        let declarations = format!("float f0() {{ return u; }} {}", callers(count, terms));
        let refusal = program(&declarations, &format!("x = f{count}();")).to_spirv(&TranslateOptions::default());
        assert_has(&refusal.expect_err(reason).to_string(), reason);
    }
}

#[test]
fn what_a_driver_would_make_too_much_of_is_refused() {
    let doubling = numbered(60, |n| format!("float f{}() {{ return f{n}() + f{n}(); }}", n + 1));
    let cases = [
        (format!("float f0() {{ return u; }} {doubling}"), "x = f60();".to_owned()),
        ("float a[50000000];".to_owned(), "a[k] = u; x = a[0];".to_owned()),
        ("float f() { vec4 a[1000]; a[k].x = u; return a[0].x; }".to_owned(), "x += f();".repeat(200)),
        ("vec4 a[1000], b[1000];".to_owned(), "a[k].x = u; b = a; x += b[k].y;".repeat(200)),
    ];
    for (declarations, body) in cases {
        let (program, options) = (program(&declarations, &body), TranslateOptions::default());
        for refusal in [program.to_essl(&options).map(drop), program.to_spirv(&options).map(drop)] {
            assert_has(&refusal.expect_err(&declarations).to_string(), "scalars once its calls are inlined");
        }
    }
}

#[test]
fn a_huge_array_makes_little_code() {
    let program = program(
        "float a[50000]; layout(std430) buffer B { float stored[50000]; };",
        "float b[50000]; a[k] = u; stored = a; x = a[k + 1] + b[k] + float(b == stored);",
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
fn locals_that_build_on_one_another_make_short_lines() {
    let indices = numbered(100, |n| format!("int i{} = t[i{n}][i{n}];", n + 1));
    let sums = numbered(2000, |n| format!("float s{} = s{n} + u;", n + 1));
    let body = format!("int i0 = k; {indices} float s0 = float(i100); {sums} x = s2000;");
    let written = essl(&program("uniform int t[4][4];", &body), Stage::Fragment);
    assert!(written.lines().all(|line| line.len() < 500), "{written}");
}
