//! Does what piglit's `glslparsertest` does, through the library.

use std::fmt::Display;
use std::fs;
use std::path::PathBuf;

use glslate::{
    CompileOptions, Dialect, LinkOptions, Log, Program, Severity, Shader, Stage, TranslateError, TranslateOptions,
};

use super::{Judge, Test, Verdict};

pub struct Compiles(pub Dialect);

impl Judge for Compiles {
    fn judge(&mut self, test: &Test) -> Verdict {
        let accepted = accepts(&CompilerTest::new(test), self.0);
        match (test.must_be_refused, accepted) {
            (false, accepted) => accepted,
            (true, Ok(())) => Err("accepted".to_owned()),
            (true, Err(_)) => Ok(()),
        }
    }
}

pub struct Translates;

impl Judge for Translates {
    fn judge(&mut self, test: &Test) -> Verdict {
        translates(&CompilerTest::new(test))
    }
}

struct CompilerTest {
    path: PathBuf,
    stage: Stage,
    /// The least GLSL version that it needs, such as 150.
    version: u32,
    /// Whether a failure to link counts as a refusal.
    check_link: bool,
}

impl CompilerTest {
    fn new(test: &Test) -> Self {
        let [file, _expected_result, version, flags @ ..] = &test.invocation.arguments[..] else {
            panic!("{} is no compiler test", test.name);
        };
        let path = PathBuf::from(file);
        let digits: String = version.chars().filter(char::is_ascii_digit).collect();
        Self {
            stage: Stage::from_extension(path.extension().unwrap().to_str().unwrap()).unwrap(),
            path,
            version: digits.parse().unwrap(),
            check_link: flags.iter().any(|flag| flag == "--check-link"),
        }
    }
}

fn first_line(message: impl Display) -> String {
    message.to_string().lines().next().unwrap_or_default().to_owned()
}

fn first_error(log: &Log) -> String {
    let error = log.diagnostics().iter().find(|diagnostic| diagnostic.severity == Severity::Error);
    first_line(error.expect("a refusal gives an error"))
}

fn compile(test: &CompilerTest, dialect: Dialect) -> Result<Shader, String> {
    let source = fs::read(&test.path).unwrap();
    let options = CompileOptions::default().dialect(dialect);
    Shader::compile(test.stage, source, &options).map_err(|error| first_error(&error.log))
}

/// Links `shader` with the least that its stage needs beside it.
fn link(test: &CompilerTest, shader: Shader) -> Result<Program, String> {
    let partners: &[Stage] = match test.stage {
        Stage::TessControl => &[Stage::Vertex, Stage::TessEvaluation],
        Stage::TessEvaluation | Stage::Geometry => &[Stage::Vertex],
        _ => &[],
    };
    let mut shaders = vec![shader];
    for &stage in partners {
        let layout = match stage {
            Stage::TessEvaluation => "#extension GL_ARB_tessellation_shader : require\nlayout(quads) in;",
            _ => "",
        };
        let source = format!("#version {}\n{layout}\nvoid main() {{ gl_Position = vec4(0.0); }}", test.version);
        shaders.push(Shader::compile(stage, source, &CompileOptions::default()).expect("a trivial shader compiles"));
    }
    Program::link(&shaders, &LinkOptions::default()).map_err(|error| format!("link: {}", first_error(&error.log)))
}

fn accepts(test: &CompilerTest, dialect: Dialect) -> Result<(), String> {
    let shader = compile(test, dialect)?;
    if test.check_link { link(test, shader).map(drop) } else { Ok(()) }
}

/// Whatever links must reach both targets, or be told what the target lacks. Many tests have no `main`.
fn translates(test: &CompilerTest) -> Result<(), String> {
    let Ok(program) = compile(test, Dialect::Lenient).and_then(|shader| link(test, shader)) else {
        return Ok(());
    };
    let options = TranslateOptions::default();
    for (target, error) in [("SPIR-V", program.to_spirv(&options).err()), ("ESSL", program.to_essl(&options).err())] {
        match error {
            None | Some(TranslateError::Unsupported { .. }) => {}
            Some(error) => return Err(format!("{target}: {}", first_line(error))),
        }
    }
    Ok(())
}
