//! The front end and the linker, through the public API. What shaders compute is tested in `tests/translator/values`.

mod bounds;
mod devices;
mod diagnostics;
mod dialects;
mod growth;
mod layouts;
mod limits;
mod linking;
mod output;
mod preprocessor;
mod reflection;
mod source_bytes;
mod spirv;
mod subgroups;
mod subroutines;

use glslate::{CompileOptions, Dialect, LinkError, LinkOptions, Program, Shader, Stage, TranslateOptions};

const VERTEX: &str = "#version 330\nvoid main() { gl_Position = vec4(0.0); }";
const FRAGMENT: &str = "#version 330\nout vec4 color; void main() { color = vec4(1.0); }";

fn options(dialect: Dialect) -> CompileOptions {
    CompileOptions::default().dialect(dialect)
}

#[track_caller]
fn compile(stage: Stage, source: impl Into<Vec<u8>>) -> Shader {
    Shader::compile(stage, source, &options(Dialect::Strict)).unwrap_or_else(|error| panic!("{error}"))
}

/// The log of a fragment shader that even the lenient dialect refuses.
#[track_caller]
fn refusal(source: impl Into<Vec<u8>>) -> String {
    Shader::compile(Stage::Fragment, source, &options(Dialect::Lenient)).expect_err("it should be refused").to_string()
}

#[track_caller]
fn try_link(sources: &[(Stage, &str)], options: &LinkOptions) -> Result<Program, LinkError> {
    let shaders: Vec<Shader> = sources.iter().map(|&(stage, source)| compile(stage, source)).collect();
    Program::link(&shaders, options)
}

#[track_caller]
fn link(vertex: &str, fragment: &str) -> Program {
    let sources = [(Stage::Vertex, vertex), (Stage::Fragment, fragment)];
    try_link(&sources, &LinkOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn essl(program: &Program, stage: Stage) -> String {
    let stages = program.to_essl(&TranslateOptions::default()).unwrap_or_else(|error| panic!("{error}")).stages;
    stages.into_iter().find(|written| written.0 == stage).expect("the program has the stage").1
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

#[test]
fn the_api_crosses_threads() {
    fn shared<T: Send + Sync + Clone + 'static>(value: &T) -> T {
        let value = value.clone();
        std::thread::spawn(move || value).join().expect("the thread does nothing")
    }
    let shaders = [shared(&compile(Stage::Vertex, VERTEX)), shared(&compile(Stage::Fragment, FRAGMENT))];
    let program = shared(&Program::link(&shaders, &LinkOptions::default()).expect("it links"));
    assert_eq!(program.reflection().output_location("color"), Some(0));
}
