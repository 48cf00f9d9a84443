//! However a file was saved, it translates to the same code.

use glslate::{CompileOptions, LinkOptions, Program, Shader, Stage};

use crate::{assert_has, compile, essl, refusal};

const CLEAN: &str = "#version 330\n// tint\n#define GAIN \\\n 2.0\n#if 0\n#error no\n#endif\nuniform vec4 tint;\n\
                     out vec4 color;\nvoid main() { color = tint * GAIN; }\n#if 1\n#endif\n";

fn translated(shader: Shader) -> String {
    assert_eq!(shader.log().to_string(), "");
    essl(&Program::link(&[shader], &LinkOptions::default()).expect("it links"), Stage::Fragment)
}

#[test]
fn saved_forms_give_the_same_code() {
    let expected = translated(compile(Stage::Fragment, CLEAN));
    let (before, after) = CLEAN.split_once("tint").expect("the comment is there");
    let forms = [
        format!("\u{FEFF}{CLEAN}").into_bytes(),
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        CLEAN.replace(' ', "\t").into_bytes(),
        CLEAN.trim_end().into(),
        format!("{}\0", CLEAN.trim_end()).into_bytes(),
        format!("\n/* licence */\n  {CLEAN}").into_bytes(),
        CLEAN.replace("uniform", "\u{FEFF}uniform").into_bytes(),
        [before.as_bytes(), b"f\xE4rbung \xFF\xFE", after.as_bytes()].concat(),
    ];
    for form in forms {
        assert_eq!(translated(compile(Stage::Fragment, form.clone())), expected, "{}", form.escape_ascii());
    }
}

#[test]
fn several_strings_are_one_source() {
    let strings: Vec<&[u8]> = CLEAN.as_bytes().chunks(5).collect();
    let shader = Shader::compile_strings(Stage::Fragment, &strings, &CompileOptions::default()).expect("it compiles");
    assert_eq!(translated(shader), translated(compile(Stage::Fragment, CLEAN)));
}

#[test]
fn every_line_end_counts_once() {
    for end in ["\n", "\r\n", "\r"] {
        let source = ["\u{FEFF}void main() {", "", "  oops;", "}"].join(end);
        assert_eq!(refusal(source), "0:3(3): error: `oops` is not declared\n");
    }
}

#[test]
fn text_that_is_not_glsl_is_refused_clearly() {
    let utf16: Vec<u8> = "\u{FEFF}void main() {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_has(&refusal(utf16), "the source is UTF-16");
    assert_has(&refusal("void main() { float größe; }"), "0:1(23): error: this character is not part of GLSL");
}
