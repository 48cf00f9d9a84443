//! What a caller chooses for a compile, a link and a translation.

use std::collections::BTreeSet;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::passes::Split;
use crate::threads::Threads;
use crate::{Device, GlState};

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
}

impl CompileOptions {
    /// Sets the dialect.
    #[must_use]
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = dialect;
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
}

/// A form of a program for some draws only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Variant {
    /// For Vulkan's non-indexed draws: `gl_BaseVertex` reads 0. ESSL needs none, as there it is a uniform.
    ZeroBaseVertex,
}

impl Variant {
    /// The names that [`Variant::named`] knows.
    pub const NAMES: &'static [&'static str] = &["zero-base-vertex"];

    /// The variant that `glslate translate --variant` knows by this name.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "zero-base-vertex" => Some(Self::ZeroBaseVertex),
            _ => None,
        }
    }
}

/// What should become Vulkan's push constants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PushConstants {
    /// The uniforms outside blocks, if they fit and only constants index them.
    #[default]
    LooseUniforms,
    /// The uniform block of this name. Indices into its arrays must be dynamically uniform.
    Block(String),
    /// Nothing: every block has a buffer.
    Nothing,
}

/// Choices for [`Program::to_spirv`](crate::Program::to_spirv) and [`Program::to_essl`](crate::Program::to_essl).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TranslateOptions {
    pub(crate) device: Device,
    pub(crate) gl_state: GlState,
    pub(crate) variants: BTreeSet<Variant>,
    pub(crate) push_constants: PushConstants,
    pub(crate) split_descriptors: Option<Split>,
    pub(crate) flatten_captured_blocks: bool,
    pub(crate) threads: Threads,
}

impl TranslateOptions {
    /// Sets the driver to write for.
    #[must_use]
    pub fn device(mut self, device: Device) -> Self {
        self.device = device;
        self
    }

    /// Sets the GL state to compile in.
    #[must_use]
    pub fn gl_state(mut self, state: GlState) -> Self {
        self.gl_state = state;
        self
    }

    /// Adds a variant to those that apply.
    #[must_use]
    pub fn variant(mut self, variant: Variant) -> Self {
        self.variants.insert(variant);
        self
    }

    /// Chooses the push constants. Vulkan only.
    #[must_use]
    pub fn push_constants(mut self, push_constants: PushConstants) -> Self {
        self.push_constants = push_constants;
        self
    }

    /// Gives each element of an array of resources its own binding, unless `split` is [`Split::Composites`]: structs of
    /// resources are always taken apart. A program that indexes such an array dynamically is refused. Vulkan only.
    #[must_use]
    pub fn split_descriptors(mut self, split: Split) -> Self {
        self.split_descriptors = Some(split);
        self
    }

    /// Turns each block that transform feedback records from into plain variables, for Adreno, which links a capture
    /// of `Block.member` and records nothing. Reflection keeps the application's names.
    #[must_use]
    pub fn flatten_captured_blocks(mut self, flatten: bool) -> Self {
        self.flatten_captured_blocks = flatten;
        self
    }

    /// Translates a program's stages side by side, if they are large enough to pay for a thread. It shortens the wait
    /// for one program, and gains nothing where programs already fill every core. The output is the same.
    #[must_use]
    pub fn parallel_stages(mut self, parallel: bool) -> Self {
        self.threads = if parallel { Threads::OneForEachStage } else { Threads::Caller };
        self
    }
}
