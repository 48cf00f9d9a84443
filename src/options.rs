//! What a caller chooses for a compile and for a link.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{Stage, Stages};

/// How closely a shader must keep to the specification. A valid shader means the same in both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Takes what desktop drivers take, with a warning for each liberty.
    #[default]
    Lenient,
    /// Refuses what the specification refuses.
    Strict,
}

/// Choices for [`Shader::compile`](crate::Shader::compile).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CompileOptions {
    pub(crate) dialect: Dialect,
    pub(crate) defines: Vec<(String, String)>,
    pub(crate) counter_bindings: Option<u32>,
    pub(crate) drops_unnamed_functions: bool,
}

impl CompileOptions {
    /// Sets the dialect.
    #[must_use]
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = dialect;
        self
    }

    /// `GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS`. With it, declaring a counter at a later binding point fails the compile.
    #[must_use]
    pub fn counter_bindings(mut self, count: u32) -> Self {
        self.counter_bindings = Some(count);
        self
    }

    /// Leaves out, unchecked, each function whose name stands nowhere else in the shader. Iris does that to a pack's
    /// shaders, and some packs have errors in such functions.
    #[must_use]
    pub fn drop_unnamed_functions(mut self, drops: bool) -> Self {
        self.drops_unnamed_functions = drops;
        self
    }

    /// Defines a macro before the first line. The last value given for a name holds.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.defines.push((name.into(), value.into()));
        self
    }
}

/// How transform feedback spreads its captures over buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub enum CaptureMode {
    /// `GL_INTERLEAVED_ATTRIBS`
    #[default]
    Interleaved,
    /// `GL_SEPARATE_ATTRIBS`
    Separate,
}

/// What GL lets an application set before [`Program::link`](crate::Program::link).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct LinkOptions {
    pub(crate) input_locations: Vec<(String, u32)>,
    pub(crate) output_locations: Vec<(String, u32, u32)>,
    pub(crate) captures: Vec<String>,
    pub(crate) capture_mode: CaptureMode,
    pub(crate) separable: bool,
    /// These two are a driver's to choose, and are not saved with a program.
    #[borsh(skip)]
    pub(crate) pipeline: Vec<Stages>,
    #[borsh(skip)]
    pub(crate) stream: Option<u32>,
}

/// What [`LinkOptions::pipeline`] calls a uniform or a block of the program with this index.
pub fn name_in_pipeline(program: usize, name: &str) -> String {
    format!("gl_program{program}_{name}")
}

impl LinkOptions {
    /// `glBindAttribLocation`. The last location given for a name holds.
    #[must_use]
    pub fn bind_input(mut self, name: impl Into<String>, location: u32) -> Self {
        self.input_locations.push((name.into(), location));
        self
    }

    /// `glBindFragDataLocationIndexed`; `index` is 0 unless the output is a second source for blending.
    #[must_use]
    pub fn bind_output(mut self, name: impl Into<String>, location: u32, index: u32) -> Self {
        self.output_locations.push((name.into(), location, index));
        self
    }

    /// `glTransformFeedbackVaryings`.
    #[must_use]
    pub fn capture(mut self, names: impl IntoIterator<Item = impl Into<String>>, mode: CaptureMode) -> Self {
        self.captures = names.into_iter().map(Into::into).collect();
        self.capture_mode = mode;
        self
    }

    /// `GL_PROGRAM_SEPARABLE`: the program may start and end at any stage, and keeps its outer interfaces whole.
    #[must_use]
    pub fn separable(mut self, separable: bool) -> Self {
        self.separable = separable;
        self
    }

    /// Links the shaders of a pipeline's programs as one, given each program's stages and options.
    ///
    /// Their uniforms and blocks stay apart: the reflection has each under its [`name_in_pipeline`].
    pub fn pipeline(programs: &[(Stages, &Self)]) -> Self {
        let of = |stage| programs.iter().find(|(stages, _)| stages.contains(stage)).map(|&(_, options)| options);
        let last = [Stage::Geometry, Stage::TessEvaluation, Stage::Vertex].into_iter().find_map(of);
        Self {
            input_locations: of(Stage::Vertex).map(|own| own.input_locations.clone()).unwrap_or_default(),
            output_locations: of(Stage::Fragment).map(|own| own.output_locations.clone()).unwrap_or_default(),
            captures: last.map(|own| own.captures.clone()).unwrap_or_default(),
            capture_mode: last.map(|own| own.capture_mode).unwrap_or_default(),
            pipeline: programs.iter().map(|&(stages, _)| stages).collect(),
            ..Self::default()
        }
    }

    /// Keeps one of the geometry shader's vertex streams, with its captures, and emits that as stream 0.
    ///
    /// A driver draws once for each of a program's [streams](crate::reflect::Reflection::other_streams).
    #[must_use]
    pub fn stream(mut self, stream: u32) -> Self {
        self.stream = Some(stream);
        self
    }
}
