//! From a linked program to code for a driver.

use crate::link::{Linked, LinkedStage};
use crate::lower::{self, Lowered, Target};
use crate::passes::{self, Module, Outcome};
use crate::{Stage, TranslateError, TranslateOptions, essl};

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

fn lower_stage(
    program: &Linked,
    stage: &LinkedStage,
    target: Target,
    options: &TranslateOptions,
) -> Result<Lowered, TranslateError> {
    let mut lowered = lower::lower(program, stage, target, options)?;
    if lowered.facts.has_nested_resource_arrays {
        let internal = |reason: String| TranslateError::Internal { stage: stage.module.stage, reason };
        let mut modules = [Module::from_words(&lowered.words).map_err(|error| internal(error.to_string()))?];
        if let Outcome::Declined(reason) =
            passes::legalize_multidim_array(&mut modules).map_err(|error| internal(error.to_string()))?
        {
            return Err(internal(reason));
        }
        lowered.words = modules[0].to_words();
    }
    Ok(lowered)
}

pub(crate) fn to_spirv(program: &Linked, options: &TranslateOptions) -> Result<Spirv, TranslateError> {
    let write =
        |stage: &LinkedStage| Ok((stage.module.stage, lower_stage(program, stage, Target::Vulkan, options)?.words));
    Ok(Spirv { stages: program.stages.iter().map(write).collect::<Result<_, _>>()? })
}

pub(crate) fn to_essl(program: &Linked, options: &TranslateOptions) -> Result<Essl, TranslateError> {
    let write = |stage: &LinkedStage| {
        let lowered = lower_stage(program, stage, Target::Essl, options)?;
        Ok((stage.module.stage, essl::write(stage, &lowered.words, &lowered.facts, &options.device)?))
    };
    Ok(Essl {
        stages: program.stages.iter().map(write).collect::<Result<_, _>>()?,
        captures: program.essl_captures.clone(),
    })
}
