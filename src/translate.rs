//! From a linked program to code for a driver.

use crate::{Program, Stage, TranslateError, TranslateOptions};

/// A program in SPIR-V. Every entry point is named `main`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spirv {
    /// Each stage's module, in pipeline order.
    pub stages: Vec<(Stage, Vec<u32>)>,
}

/// A program in ESSL.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Essl {
    /// Each stage's source, in pipeline order.
    pub stages: Vec<(Stage, String)>,
    /// The names to give the driver's `glTransformFeedbackVaryings`.
    pub captures: Vec<String>,
}

pub(crate) fn to_spirv(program: &Program, options: &TranslateOptions) -> Result<Spirv, TranslateError> {
    let _ = (program, options);
    unimplemented!("lowering")
}

pub(crate) fn to_essl(program: &Program, options: &TranslateOptions) -> Result<Essl, TranslateError> {
    let _ = (program, options);
    unimplemented!("lowering")
}
