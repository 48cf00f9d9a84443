//! Rewrites of SPIR-V that drivers need, for any compiler's modules.
//!
//! Each pass takes all the stages of a program, and checks them all before it changes any. Unless it returns
//! [`Outcome::Changed`], every module is as it was.
//!
//! ```no_run
//! use glslate::passes::{self, Module, Outcome};
//!
//! let mut stages = [Module::from_bytes(&std::fs::read("sky.frag.spv")?)?];
//! if let Outcome::Declined(reason) = passes::legalize_multidim_array(&mut stages)? {
//!     eprintln!("left as it was: {reason}");
//! }
//! let words = stages[0].to_words();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod flatten_xfb_blocks;
mod legalize_multidim_array;
mod split_descriptors;
mod ubo_to_push_constants;
mod zero_base_vertex;

pub(crate) use flatten_xfb_blocks::flatten_where;
pub use flatten_xfb_blocks::flatten_xfb_blocks;
pub use legalize_multidim_array::legalize_multidim_array;
pub use split_descriptors::{Split, split_descriptors};
pub use ubo_to_push_constants::ubo_to_push_constants;
pub use zero_base_vertex::zero_base_vertex;

pub use crate::spirv::{Module, ParseError};
use crate::spirv::{Use, Variable};

/// How a pass ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub enum Outcome {
    /// At least one stage was rewritten.
    Changed,
    /// There was nothing to do.
    Unchanged,
    /// The program has a shape that the pass cannot rewrite, for the reason given.
    Declined(String),
}

/// A pass was asked for something that cannot be done.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PassError {
    /// Nothing in the program has the name.
    #[error("there is no uniform block named `{0}`")]
    NoSuchBlock(String),
    /// The name is that of a sampler, a storage block or some other variable.
    #[error("`{0}` is not a uniform block")]
    NotUniformBlock(String),
    /// One stage has several uniform blocks of the name.
    #[error("more than one uniform block is named `{0}`")]
    AmbiguousBlock(String),
    /// The name is that of an array of uniform blocks.
    #[error("`{0}` is an array of blocks, and push constants are a single block")]
    ArrayOfBlocks(String),
    /// The program has push constants already.
    #[error("`{0}` would be a second push-constant block")]
    SecondPushConstantBlock(String),
    /// The block does not fit in the device's push constants.
    #[error("`{name}` takes {bytes} bytes, over the device's limit of {limit} for push constants")]
    #[non_exhaustive]
    BlockTooLarge {
        /// The block.
        name: String,
        /// Its size.
        bytes: u64,
        /// The most that the device takes.
        limit: u32,
    },
    /// The pointer to `BaseVertex` is used by the named instruction, which is not a load.
    #[error("BaseVertex is used by {0}, and only a load of it can become zero")]
    BaseVertexNotLoaded(String),
}

/// Why a pass stops before it has changed anything.
enum Stop {
    Declined(String),
    Failed(PassError),
}

impl From<PassError> for Stop {
    fn from(error: PassError) -> Self {
        Self::Failed(error)
    }
}

fn decline<T>(reason: String) -> Result<T, Stop> {
    Err(Stop::Declined(reason))
}

fn cannot_follow(module: &Module, variable: Variable, used: Use) -> Stop {
    let (variable, user) = (module.describe_variable(variable), module.describe_use(used));
    Stop::Declined(format!("a pointer into {variable} is used by {user}, which cannot be followed"))
}

fn escapes_whole(module: &Module, variable: Variable, used: Use) -> Stop {
    let (variable, user) = (module.describe_variable(variable), module.describe_use(used));
    Stop::Declined(format!("{variable}, or a row or struct of it, is used whole by {user}"))
}

/// The shape of every pass: `plan` only reads, and gives each stage's changes or none; `apply` cannot fail.
fn rewrite<Plan>(
    stages: &mut [Module],
    plan: impl FnOnce(&[Module]) -> Result<Vec<Option<Plan>>, Stop>,
    mut apply: impl FnMut(&mut Module, Plan),
) -> Result<Outcome, PassError> {
    let plans = match plan(stages) {
        Ok(plans) => plans,
        Err(Stop::Declined(reason)) => return Ok(Outcome::Declined(reason)),
        Err(Stop::Failed(error)) => return Err(error),
    };
    let mut outcome = Outcome::Unchanged;
    for (module, plan) in stages.iter_mut().zip(plans) {
        if let Some(plan) = plan {
            apply(module, plan);
            outcome = Outcome::Changed;
        }
    }
    Ok(outcome)
}
