//! What a caller chooses for a translation.

use std::collections::BTreeSet;

use crate::passes::Split;
use crate::threads::Threads;
use crate::{Device, GlState};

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
