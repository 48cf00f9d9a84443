//! Subroutines, and the uniforms that choose among them.

use borsh::{BorshDeserialize, BorshSerialize};

use super::{Reflection, element_named};
use crate::Stage;

/// A function that a subroutine uniform can choose.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Subroutine {
    /// The stage that has it.
    pub stage: Stage,
    /// The application's name.
    pub name: String,
    /// What chooses it. The indices of a stage have gaps only where the shader declares them.
    pub index: u32,
}

/// An active subroutine uniform.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SubroutineUniform {
    /// The stage that has it.
    pub stage: Stage,
    /// The application's name.
    pub name: String,
    /// The number of elements, if it is an array.
    pub array_len: Option<u32>,
    /// Its first location among the stage's subroutine uniforms.
    pub location: u32,
    /// The indices of the subroutines that it can choose. Any other value chooses the first of them.
    pub compatible: Vec<u32>,
    /// The loose `uint` that the driver sets to the chosen index, as an index into [`Reflection::uniforms`].
    pub selector: u32,
}

impl SubroutineUniform {
    /// The locations of all its elements.
    pub fn locations(&self) -> std::ops::Range<u32> {
        self.location..self.location + self.array_len.unwrap_or(1)
    }
}

impl Reflection {
    /// `glGetSubroutineUniformLocation`
    pub fn subroutine_uniform_location(&self, stage: Stage, name: &str) -> Option<u32> {
        let mut uniforms = self.subroutine_uniforms.iter().filter(|uniform| uniform.stage == stage);
        uniforms.find_map(|uniform| Some(uniform.location + element_named(&uniform.name, uniform.array_len, name)?))
    }
}
