//! Each case ends by giving `RESULT` a value, which comes back as a uniform's initializer.

use glslate::reflect::UniformStorage;
use glslate::{CompileOptions, LinkOptions, Program, Shader, Stage};

use crate::{assert_has, refusal};

fn value_with(version: &str, lines: &str, options: &CompileOptions) -> i32 {
    let source =
        format!("#version {version}\n{lines}\nuniform int u = RESULT;\nvoid main() {{ gl_Position = vec4(u); }}");
    let shader = Shader::compile(Stage::Vertex, source, options).unwrap_or_else(|error| panic!("{lines}\n{error}"));
    let program = Program::link(&[shader], &LinkOptions::default()).expect("it links");
    match &program.reflection().uniforms[0].storage {
        UniformStorage::Loose { initial: Some(bits), .. } => bits[0] as i32,
        other => panic!("no initializer: {other:?}"),
    }
}

#[track_caller]
fn check(lines: &str, expected: i32) {
    assert_eq!(value_with("330", lines, &CompileOptions::default()), expected, "{lines}");
}

#[test]
fn macros_expand_as_in_c() {
    check("#define TWICE(x) ((x) * 2)\n#define RESULT TWICE(TWICE(1 + 2))", 12);
    check("#define F(x) x + 1\n#define G F\n#define RESULT G(G(3))", 5);
    check("#define PICK(a, b) b\n#define RESULT PICK((1, 2), int(max(3, 4)))", 4);
    check("#define NONE() 7\n#define EMPTY(x) x 1\n#define RESULT NONE() + EMPTY()", 8);
    check("#define SPACED (2) + 1\n#define RESULT SPACED", 3);
    check("#define APPLY(f) f(5)\n#define INC(x) x + 1\n#define RESULT APPLY(INC)", 6);
    check("#define A B\n#define B 1\n#undef B\n#define B 2\n#define RESULT A", 2);
}

#[test]
fn a_macro_is_not_expanded_inside_itself() {
    check("const int n = 3;\n#define n (n + 1)\n#define ID(x) x\n#define RESULT ID(ID(n))", 4);
    check("const int a = 1, b = 10;\n#define a b + a\n#define b a + b\n#define RESULT a", 12);
    check("const int f = 9;\n#define f(x) x\n#define RESULT f + f(1)", 10);
}

#[test]
fn pasting_joins_unexpanded_arguments() {
    let cat = "#define CAT(a, b) a ## b\n#define XCAT(a, b) CAT(a, b)\n#define N 2\nconst int vN = 5, v2 = 7;\n";
    check(&format!("{cat}#define RESULT CAT(v, N)"), 5);
    check(&format!("{cat}#define RESULT XCAT(v, N)"), 7);
    check(&format!("{cat}#define RESULT CAT(1, 2) + CAT(, 3) + CAT(4, )"), 19);
    check(&format!("{cat}#define RESULT 1 CAT(<, <) 4"), 16);
    check("#define THREE(a, b, c) a ## b ## c\n#define RESULT THREE(1, , 3)", 13);
}

#[test]
fn conditions_choose_one_branch() {
    let conditions = [
        ("1 + 2 * 3 == 7 && !0", true),
        ("UNSET", false),
        ("defined UNSET || defined(GL_core_profile)", true),
        ("0 && 1 / 0", false),
        ("-1 < 0 && ~0 == -1 && (1 << 4 | 1) == 0x11 && 010 == 8", true),
        ("GL_ARB_gpu_shader5 == 1 && !defined GL_ES && __VERSION__ == 330", true),
        ("0.75 > 0.5", true),
    ];
    for (condition, holds) in conditions {
        check(&format!("#if {condition}\n#define RESULT 1\n#else\n#define RESULT 0\n#endif"), holds.into());
    }
    check("#if 0\n#if 1\n#else\n#endif\n#elif 0\n#elif 2\n#define RESULT 3\n#elif 1 / 0\n#else\n#endif", 3);
    check("#define HAS defined(X)\n#define X\n#if HAS\n#define RESULT 1\n#endif", 1);
}

#[test]
fn dead_branches_and_comments_hide_directives() {
    check("#if 0\n/*\n#endif\n*/ don't \"care\" @\n// #else\nx # else\n#endif\n#define RESULT 1", 1);
    check("#if 0\n /* a */ # /* b */ else\n#define RESULT 2 /* spans\nlines */ + 1 // no more\n#endif", 3);
    check("#if 0\n#define A \\\n#endif\n#bogus\n#error no\n#endif\n#define RESULT 4", 4);
}

#[test]
fn a_backslash_joins_lines_anywhere() {
    check("#define RESULT 1 + \\\n 2", 3);
    check("#def\\\nine RES\\\r\nULT 1\\\n0 <\\\n< 1", 20);
    check("#define RESULT 1\n// hidden \\\n#undef RESULT", 1);
}

#[test]
fn a_directive_may_stand_among_a_macros_arguments() {
    check("#define SUM(a, b) a + b\nconst int n = SUM(1,\n#if 0\n2\n#else\n3\n#endif\n);\n#define RESULT n", 4);
}

#[test]
fn line_means_the_next_line_from_330_on() {
    let lines = "#line 100 7\nconst int n = __LINE__ * 10 + __FILE__;\n#define RESULT n";
    assert_eq!(value_with("330", lines, &CompileOptions::default()), 1007);
    assert_eq!(value_with("150", lines, &CompileOptions::default()), 1017);
}

#[test]
fn the_caller_defines_macros() {
    let options = CompileOptions::default().define("A", "1").define("RESULT", "A * 6").define("A", "7");
    assert_eq!(value_with("330", "", &options), 42);
}

#[test]
fn faults_are_named() {
    let cases = [
        ("#if 1\n", "has no `#endif`"),
        ("#else\n", "`#else` without `#if`"),
        ("#if 1\n#else\n#elif 1\n#endif", "after its `#else`"),
        ("#if 1 +\n#endif", "expected an integer expression"),
        ("#error too old\n", "#error too old"),
        ("#include \"a.glsl\"\n", "a shader pack's loader resolves it"),
        ("#define F(a) a\nF(1, 2)", "takes 1 arguments, not 2"),
        ("#define F(a) a\nF(1", "has no `)`"),
        ("#version 123\n", "`123` is not a version"),
        ("#extension GL_made_up : require\n", "`GL_made_up` is not supported"),
        ("/* open", "never closed"),
    ];
    for (source, message) in cases {
        assert_has(&refusal(source), message);
    }
}
