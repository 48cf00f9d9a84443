//! A compiled shader.

use std::fmt;
use std::sync::Arc;

use crate::glsl::report::Report;
use crate::glsl::source::{LineMark, Source};
use crate::glsl::tree::Module;
use crate::glsl::{self, Unit};
use crate::{CompileError, CompileOptions, Location, Log, Stage};

/// A shader that has been parsed and checked. Cloning is cheap, and one shader may be linked into many programs.
#[derive(Clone)]
pub struct Shader(Arc<Compiled>);

struct Compiled {
    source: Source,
    options: CompileOptions,
    line_marks: Vec<LineMark>,
    module: Arc<Module>,
    log: Log,
}

impl Shader {
    /// `glCompileShader`. The source is bytes, as people save it: any line ends, a byte-order mark, comments in
    /// any encoding and a trailing NUL are all fine.
    ///
    /// ```
    /// use glslate::{CompileOptions, Shader, Stage};
    ///
    /// let source = "void main() {\n    gl_FragColor = fog;\n}";
    /// let error = Shader::compile(Stage::Fragment, source, &CompileOptions::default()).unwrap_err();
    /// assert_eq!(error.log.to_string(), "0:2(20): error: `fog` is not declared\n");
    /// ```
    pub fn compile(stage: Stage, source: impl Into<Vec<u8>>, options: &CompileOptions) -> Result<Self, CompileError> {
        let source = Source::new(source.into());
        let mut report = Report::new(options.dialect);
        let (module, line_marks) = glsl::compile(stage, &[Unit { source: &source, options }], &mut report);
        let log = report.into_log(|at| Some(source.locate(at.0 as usize, &line_marks)));
        match module {
            Some(module) => Ok(Self(Arc::new(Compiled {
                source,
                options: options.clone(),
                line_marks,
                module: Arc::new(module),
                log,
            }))),
            None => Err(CompileError { log }),
        }
    }

    /// Compiles the several strings of one `glShaderSource`. They are joined as they are, so a token may span two;
    /// lines and byte ranges count through the whole.
    pub fn compile_strings(
        stage: Stage,
        strings: &[impl AsRef<[u8]>],
        options: &CompileOptions,
    ) -> Result<Self, CompileError> {
        let strings: Vec<&[u8]> = strings.iter().map(AsRef::as_ref).collect();
        Self::compile(stage, strings.concat(), options)
    }

    /// The stage that it was compiled for.
    pub fn stage(&self) -> Stage {
        self.0.module.stage
    }

    /// The compile's warnings.
    pub fn log(&self) -> &Log {
        &self.0.log
    }

    pub(crate) fn module(&self) -> &Arc<Module> {
        &self.0.module
    }

    pub(crate) fn unit(&self) -> Unit<'_> {
        Unit { source: &self.0.source, options: &self.0.options }
    }

    pub(crate) fn locate(&self, offset: usize) -> Location {
        self.0.source.locate(offset, &self.0.line_marks)
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader").field("stage", &self.stage()).field("log", self.log()).finish_non_exhaustive()
    }
}
