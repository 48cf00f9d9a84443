//! The parts of glslate that piglit can test.

mod compiler;
mod libgl;

use std::fmt;

use anyhow::Result;
use clap::ValueEnum;
use glslate::Dialect;
use test_support::piglit::{Invocation, List};

use crate::options::Options;

pub struct Test {
    pub name: String,
    pub invocation: Invocation,
    /// Whether it is a shader that must not compile.
    pub must_be_refused: bool,
    /// That of the libGL.
    pub dialect: Dialect,
}

/// A failure has one line that says why.
pub type Verdict = Result<(), String>;

/// Runs tests one after another. Each thread has its own.
pub trait Judge {
    fn judge(&mut self, test: &Test) -> Verdict;
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Subject {
    /// The front end, in the lenient dialect
    Lenient,
    /// The front end, in the strict dialect
    Strict,
    /// Translation to both targets, of whatever links
    Translate,
    /// The libGL, under piglit's own programs
    Libgl,
}

impl Subject {
    /// The lists that it can run.
    pub fn lists(self) -> &'static [List] {
        match self {
            Self::Lenient | Self::Translate => &[List::Accept],
            Self::Strict => &[List::Accept, List::Reject],
            Self::Libgl => &List::ALL,
        }
    }

    /// The share of a whole list that must pass, whatever the record says.
    pub fn least_percent(self, list: List) -> f64 {
        match (self, list) {
            (Self::Libgl, _) => 0.0,
            (_, List::Reject) => 97.0,
            _ => 99.0,
        }
    }

    pub fn check_ready(self, options: &Options) -> Result<()> {
        if self == Self::Libgl { libgl::check_renderer(options) } else { Ok(()) }
    }

    pub fn judge(self, options: &Options) -> Box<dyn Judge + '_> {
        match self {
            Self::Lenient => Box::new(compiler::Compiles(Dialect::Lenient)),
            Self::Strict => Box::new(compiler::Compiles(Dialect::Strict)),
            Self::Translate => Box::new(compiler::Translates),
            Self::Libgl => Box::new(libgl::Runs(options)),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no subject is hidden").get_name())
    }
}
