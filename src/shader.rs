//! A compiled shader.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::glsl::report::Report;
use crate::glsl::source::{LineMark, Source};
use crate::glsl::tree::Module;
use crate::glsl::{self, Unit};
use crate::store::Key;
use crate::{CompileError, CompileOptions, Location, Log, Stage, limits};

/// A shader that has been parsed and checked. Cloning is cheap, and one shader may be linked into many programs.
#[derive(Clone)]
pub struct Shader(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    stage: Stage,
    source: Source,
    options: CompileOptions,
    /// The log, if a cache gave the verdict. The front end then runs only when its tree is wanted.
    recalled: OnceLock<Log>,
    compiled: OnceLock<Result<Compiled, CompileError>>,
    pub key: OnceLock<Key>,
}

struct Compiled {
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
        let shader = Self::unchecked(stage, source.into(), options);
        shader.outcome().as_ref().map_err(CompileError::clone)?;
        Ok(shader)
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
        self.0.stage
    }

    /// The compile's warnings.
    pub fn log(&self) -> &Log {
        self.0.recalled.get().unwrap_or_else(|| &self.compiled().log)
    }

    pub(crate) fn module(&self) -> &Arc<Module> {
        &self.compiled().module
    }

    pub(crate) fn unit(&self) -> Unit<'_> {
        Unit { source: &self.0.source, options: &self.0.options }
    }

    pub(crate) fn locate(&self, offset: usize) -> Location {
        self.0.source.locate(offset, &self.compiled().line_marks)
    }

    /// A shader that the front end has not seen. It may reach a caller only once it is known to compile.
    pub(crate) fn unchecked(stage: Stage, source: Vec<u8>, options: &CompileOptions) -> Self {
        Self(Arc::new(Inner {
            stage,
            source: Source::new(source),
            options: options.clone(),
            recalled: OnceLock::new(),
            compiled: OnceLock::new(),
            key: OnceLock::new(),
        }))
    }

    /// What a cache keeps of the compile.
    pub(crate) fn verdict(&self) -> Result<Log, CompileError> {
        self.outcome().as_ref().map(|compiled| compiled.log.clone()).map_err(CompileError::clone)
    }

    /// Takes the verdict on an equal shader for its own.
    pub(crate) fn accept(self, verdict: Result<Log, CompileError>) -> Result<Self, CompileError> {
        let log = verdict?;
        self.0.recalled.get_or_init(|| log);
        Ok(self)
    }

    fn outcome(&self) -> &Result<Compiled, CompileError> {
        self.0.compiled.get_or_init(|| {
            let mut report = Report::new(self.0.options.dialect);
            let (module, line_marks) = limits::recurse(|| glsl::compile(self.0.stage, &[self.unit()], &mut report));
            let log = report.into_log(|at| Some(self.0.source.locate(at.0 as usize, &line_marks)));
            match module {
                Some(module) => Ok(Compiled { line_marks, module: Arc::new(module), log }),
                None => Err(CompileError { log }),
            }
        })
    }

    fn compiled(&self) -> &Compiled {
        self.outcome().as_ref().expect("this build has compiled the same shader before")
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader").field("stage", &self.stage()).field("log", self.log()).finish_non_exhaustive()
    }
}
