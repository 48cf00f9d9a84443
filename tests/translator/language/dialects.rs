//! Each leniency: the lenient dialect takes it with a warning that names it, and the strict one refuses it.

use glslate::{Dialect, LinkOptions, Program, Shader, Stage, TranslateOptions};

use crate::{assert_has, options};

/// The logs of compiling, linking and translating, or those up to the refusal.
fn build(sources: &[(Stage, &str)], dialect: Dialect) -> Result<String, String> {
    let compile = |&(stage, source): &(Stage, &str)| Shader::compile(stage, source, &options(dialect));
    let shaders = sources.iter().map(compile).collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    let program = Program::link(&shaders, &LinkOptions::default()).map_err(|error| error.to_string())?;
    program.to_spirv(&TranslateOptions::default()).expect("it lowers");
    program.to_essl(&TranslateOptions::default()).expect("it is written");
    Ok(shaders.iter().map(Shader::log).chain([program.log()]).map(ToString::to_string).collect())
}

#[track_caller]
fn check(leniency: &str, sources: &[(Stage, &str)]) {
    let log = build(sources, Dialect::Lenient).unwrap_or_else(|log| panic!("{sources:?}\n{log}"));
    assert_has(&log, &format!("[{leniency}]"));
    assert!(build(sources, Dialect::Strict).is_err(), "the strict dialect takes {sources:?}");
}

#[test]
fn leniencies_of_one_shader() {
    let cases = [
        ("newer-feature", "void main() { float one = 1; }"),
        ("loose-layout", "#version 440\nuniform B { layout(offset = 16) float x; }; void main() {}"),
        ("loose-layout", "#version 440\nin B { float a; layout(location = 1) float b; }; void main() {}"),
        ("newer-feature", "#version 120\nflat varying float v; void main() { uint n = uint(v) % 2u; }"),
        (
            "newer-feature",
            "#version 120\nuniform sampler2D s; void main() { gl_FragColor = texelFetch(s, ivec2(0), 0); }",
        ),
        ("newer-feature", "#version 330\nuniform int i; void main() { uint n = i; float f = 1.0.x; }"),
        ("newer-feature", "#version 300 es\nvoid main() { highp float one = 1; }"),
        ("removed-feature", "#version 330 core\nvoid main() { vec4 c = gl_Color * gl_Fog.density; }"),
        ("late-directive", "#version 130\nuniform float f;\n#extension GL_ARB_gpu_shader5 : enable\nvoid main() {}"),
        ("late-directive", "#define A\n#version 130\nvoid main() { uint n; }"),
        ("extra-directive-tokens", "#ifdef A B\n#else A\n#endif A\nvoid main() {}"),
        ("macro-redefinition", "#define A 1\n#define A 2\nvoid main() {}"),
        ("loose-condition", "#if 1.5 > 1\n#endif\nvoid main() {}"),
        ("loose-syntax", "#version 120\nvoid main() { float f = 1f; }"),
        ("loose-syntax", "#version 130\nstruct A { struct B { int n; } b; }; void main() {}"),
        ("shadowing", "#version 130\nvoid f(int n) { int n = 2; } void main() { f(1); }"),
        ("reserved-name", "#version 430\nuniform float sample, half; void main() { float filter = sample * half; }"),
        ("reserved-name", "#version 130\nvoid main() { int packed, row_major; }"),
        ("newer-feature", "#extension GL_ARB_texture_rectangle : disable\nuniform sampler2DRect s; void main() {}"),
        ("builtin-redeclaration", "#version 130\nin bool gl_FrontFacing; void main() {}"),
        (
            "hidden-builtin",
            "#version 330\nuniform sampler2D texture; out vec4 c; void main() { c = texture(texture, vec2(0)); }",
        ),
        ("hidden-builtin", "#version 120\nfloat max(vec2 v) { return max(v.x, v.y); } void main() { max(vec2(1)); }"),
        (
            "ambiguous-call",
            "#version 130\nvoid f(int a, float b) {} void f(float a, int b) {} void main() { f(1, 1); }",
        ),
        ("scalar-selector", "#version 130\nuniform bool b; void main() { gl_FragColor = mix(vec4(0), vec4(1), b); }"),
        ("repeated-struct", "struct S { int n; }; struct S { int n; }; void main() {}"),
        ("non-constant-initializer", "#version 330\nuniform float u; const float k = u * 2.0; void main() {}"),
        ("index-out-of-range", "uniform vec4 a[2]; void main() { gl_FragColor = a[2]; }"),
        ("write-to-read-only", "uniform float u; varying vec4 v; void main() { u = 1.0; v.x += u; gl_FragColor = v; }"),
        ("idle-qualifier", "#version 330\nvoid f(layout(location = 0) vec4 v) {} void main() { f(vec4(0)); }"),
        ("idle-qualifier", "#version 330\nflat out vec4 c; void main() { c = vec4(1); }"),
        ("missing-qualifier", "#version 330\nin int id; out vec4 c; void main() { c = vec4(id); }"),
        ("missing-qualifier", "#version 100\nvoid main() { float f; }"),
        ("missing-return", "float f() {} void main() { gl_FragColor = vec4(f()); }"),
        ("mixed-outputs", "void main() { gl_FragColor = vec4(0.0); gl_FragData[1] = vec4(1.0); }"),
    ];
    for (leniency, source) in cases {
        check(leniency, &[(Stage::Fragment, source)]);
    }
    let biased = "uniform sampler2D s; void main() { gl_Position = texture2D(s, vec2(0.0), 1.0); }";
    check("vertex-texture-bias", &[(Stage::Vertex, biased)]);
    check("unwritten-output", &[(Stage::Vertex, "void main() {}")]);
}

#[test]
fn leniencies_of_a_link() {
    let vertex = (Stage::Vertex, "#version 330\nout float v; void main() { v = 1.0; }");
    let cases = [
        ("qualifier-mismatch", "#version 330\nflat in float v; out vec4 c; void main() { c = vec4(v); }"),
        ("unmatched-input", "#version 330\nin float w; out vec4 c; void main() { c = vec4(w); }"),
        ("unmatched-input", "#version 330\nin vec2 v; void main() {}"),
        ("mixed-versions", "#version 300 es\nvoid main() {}"),
    ];
    for (leniency, fragment) in cases {
        check(leniency, &[vertex, (Stage::Fragment, fragment)]);
    }
}

#[test]
fn leniencies_between_the_shaders_of_a_stage() {
    let cases = [
        ("const float k = 1.0;", "const float k = 2.0;"),
        ("layout(origin_upper_left) in vec4 gl_FragCoord;", "float x() { return gl_FragCoord.x; }"),
    ];
    for (first, second) in cases {
        let [first, second] = [format!("#version 330\n{first} void main() {{}}"), format!("#version 330\n{second}")];
        let sources = [(Stage::Fragment, first.as_str()), (Stage::Fragment, second.as_str())];
        assert!(build(&sources, Dialect::Lenient).is_ok() && build(&sources, Dialect::Strict).is_err(), "{sources:?}");
    }
}

#[test]
fn a_valid_call_means_the_same_in_both_dialects() {
    // With the later `int` to `uint` conversion, or the later built-in, another overload would be as good or better.
    let source = "#version 330\nfloat f(uint n) { return 1.0; } float f(float x) { return 2.0; }\n\
                  float fma(float a, float b, int c) { return 3.0; }\n\
                  void main() { gl_Position = vec4(f(1), fma(1, 1, 1), 0, 1); }";
    let [lenient, strict] = [Dialect::Lenient, Dialect::Strict].map(|dialect| {
        let shader = Shader::compile(Stage::Vertex, source, &options(dialect)).expect("it is valid");
        assert_eq!(shader.log().to_string(), "");
        crate::essl(&Program::link(&[shader], &LinkOptions::default()).expect("it links"), Stage::Vertex)
    });
    assert_eq!(lenient, strict);
    assert_has(&lenient, "return 2.0;");
    assert_has(&lenient, "return 3.0;");
}

#[test]
fn a_struct_defined_again_with_other_members_is_refused() {
    for second in ["int a;", "float b;", "float a[1];", "float a, b;"] {
        let source = format!("struct S {{ float a; }}; struct S {{ {second} }}; void main() {{}}");
        assert_has(&crate::refusal(source), "`S` is already declared");
    }
}

#[test]
fn only_the_strict_dialect_reads_what_main_cannot_reach() {
    let source = "#version 330\nfloat inner() { return nothing; } float outer() { return inner(); } void main() {}";
    assert!(Shader::compile(Stage::Fragment, source, &options(Dialect::Lenient)).is_ok());
    assert!(Shader::compile(Stage::Fragment, source, &options(Dialect::Strict)).is_err());
    for reaching in ["void main() { outer(); }", "float first = outer(); void main() {}", ""] {
        assert_has(&crate::refusal(source.replace("void main() {}", reaching)), "`nothing`");
    }
}

#[test]
fn a_function_that_is_left_out_takes_nothing_else_with_it() {
    let compile = |items: &str| {
        let source = format!("#version 330\n{items} out vec4 c; void main() {{ c = vec4(Light(1.0).level); }}");
        Shader::compile(Stage::Fragment, source, &options(Dialect::Lenient))
    };
    let light = "struct Light { float level; }";
    assert!(compile(&format!("{light}; Unknown spare(Other x) {{ return x; }}")).is_ok());
    assert!(compile(&format!("{light} spare() {{ return nothing; }}")).is_ok());
    let lacks_semicolon = compile(&format!("{light}; uniform float fog float spare() {{ return fog; }}"));
    assert_has(&lacks_semicolon.unwrap_err().to_string(), "expected `;`");
}

#[test]
fn another_shader_of_the_stage_can_call_what_main_does_not() {
    let sources = [
        "float second(); float first() { return 7.0; } void main() { gl_Position = vec4(second()); }",
        "float first(); float second() { return first(); }",
    ];
    let shaders = sources.map(|source| Shader::compile(Stage::Vertex, source, &options(Dialect::Lenient)).unwrap());
    assert_has(&crate::essl(&Program::link(&shaders, &LinkOptions::default()).unwrap(), Stage::Vertex), "return 7.0;");
}
