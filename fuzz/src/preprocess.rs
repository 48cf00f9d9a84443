//! The lexer and the preprocessor. The input is a shader's source.

use glslate::{CompileOptions, Dialect, Log, Shader, Stage};

use crate::{files, in_crate};

pub fn run(input: &[u8]) {
    // An error of the preprocessor keeps the later phases from running.
    let source = [input, b"\n\n#error"].concat();
    preprocess(&source, Dialect::Strict);
    let log = preprocess(&source, Dialect::Lenient);
    if !source.contains(&b'\r') {
        let lines: Vec<&[u8]> = source.split(|&byte| byte == b'\n').collect();
        for line_end in ["\r\n", "\r"] {
            let other = preprocess(&lines.join(line_end.as_bytes()), Dialect::Lenient);
            assert_eq!(places(&log), places(&other), "the line end {line_end:?} changes the log");
        }
    }
}

fn preprocess(source: &[u8], dialect: Dialect) -> Log {
    let options = CompileOptions::default().dialect(dialect).define("QUALITY", "(1 + 2)");
    let log = Shader::compile(Stage::Fragment, source, &options).expect_err("it ends in `#error`").log;
    for location in log.diagnostics().iter().filter_map(|diagnostic| diagnostic.location.as_ref()) {
        assert!(source.get(location.bytes.clone()).is_some(), "{location:?} is outside the source");
    }
    log
}

fn places(log: &Log) -> Vec<(u32, u32)> {
    let locations = log.diagnostics().iter().filter_map(|diagnostic| diagnostic.location.as_ref());
    locations.map(|location| (location.line, location.column)).collect()
}

/// The examples and the cases, and each paragraph of the preprocessor's tests with its escapes undone.
pub fn seeds() -> Vec<Vec<u8>> {
    let tests = std::fs::read_to_string(in_crate("../tests/translator/language/preprocessor.rs")).unwrap();
    let paragraphs = tests.split("\n\n").map(|text| text.replace("\\n", "\n").replace('"', "\n").into_bytes());
    let shaders =
        ["../examples/shaders", "../tests/libgl/cases"].into_iter().flat_map(|folder| files(&in_crate(folder)));
    shaders.map(|(_, source)| source).chain(paragraphs).collect()
}
