//! The info log.

use glslate::{CompileOptions, LinkOptions, Program, Shader, Stage};

use crate::{assert_has, compile, refusal};

#[test]
fn one_compile_reports_each_fault_once() {
    let source = "#version 330\nvoid main() {\n  float a = vec2(1);\n  b = a;\n  b += missing(a) * 2;\n  break;\n}";
    let expected = "0:3(13): error: expected a `float`, found a `vec2`\n\
                    0:4(3): error: `b` is not declared\n\
                    0:5(8): error: `missing` is not a function\n\
                    0:6(3): error: `break` must be in a loop or a `switch`\n";
    assert_eq!(refusal(source), expected);
}

#[test]
fn the_parser_goes_on_after_a_syntax_error() {
    let source = "void f() {\n  float a = ;\n  if (a) { a = 1.0 }\n}\nvec3 g( { }\nvoid main() { ) }";
    let lines: Vec<String> =
        refusal(source).lines().map(|line| line[..line.find('(').unwrap_or(0)].to_owned()).collect();
    assert_eq!(lines, ["0:2", "0:3", "0:5", "0:6"]);
}

#[test]
fn line_directives_move_the_log_but_not_the_bytes() {
    let source = "#version 330\n#line 40 3\n\nvoid main() { nowhere; }";
    let error = Shader::compile(Stage::Vertex, source, &CompileOptions::default()).expect_err("it is refused");
    assert_eq!(error.to_string(), "3:41(15): error: `nowhere` is not declared\n");
    let location = error.log.diagnostics()[0].location.clone().expect("it has a place");
    assert_eq!(&source[location.bytes], "nowhere");
}

#[test]
fn a_fault_in_a_macro_is_reported_where_it_is_used() {
    assert_has(&refusal("#define BAD (1.0 + true)\nvoid main() {\n  float x = BAD;\n}"), "0:3(13): error: `+`");
}

#[test]
fn a_link_error_says_which_shader() {
    let shaders = [
        compile(Stage::Vertex, "void helper();\nvoid main() { helper(); gl_Position = vec4(0.0); }"),
        compile(Stage::Vertex, "\n\nvoid helper() { helper(); }"),
    ];
    let error = Program::link(&shaders, &LinkOptions::default()).expect_err("it recurses");
    assert_has(&error.to_string(), "0:3(6): error: `helper` calls itself");
    assert_eq!(error.log.diagnostics()[0].location.as_ref().map(|at| at.shader), Some(1));
}

#[test]
fn what_is_not_supported_says_so() {
    let sources = [
        "#version 450\nlayout(bindless_sampler) uniform sampler2D s;\nvoid main() {}",
        "#version 450\nuniform uvec2 handle;\nvoid main() { texture(sampler2D(handle), vec2(0)); }",
        "#version 450\n#extension GL_ARB_bindless_texture : require\nvoid main() {}",
    ];
    for source in sources {
        assert_has(&refusal(source), "not supported");
    }
}

#[test]
fn doubles_compile_without_a_warning() {
    let shader =
        compile(Stage::Vertex, "#version 400\nuniform dvec2 a;\nvoid main() { gl_Position = vec4(a * 2.0lf, 0, 1); }");
    assert!(shader.log().diagnostics().is_empty(), "{}", shader.log());
}
