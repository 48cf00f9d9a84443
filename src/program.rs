//! A linked program.

use std::fmt;
use std::sync::Arc;

use crate::link::{self, Linked};
use crate::reflect::Reflection;
use crate::{Essl, LinkError, LinkOptions, Log, Shader, Spirv, TranslateError, TranslateOptions};

/// Shaders that have been linked. Cloning is cheap.
#[derive(Clone)]
pub struct Program(Arc<Linked>);

impl Program {
    /// `glLinkProgram`. A stage may have several shaders.
    ///
    /// A program may lack its vertex or its fragment shader, as in GL's compatibility profile; its outer inputs or
    /// outputs are then kept whole.
    pub fn link(shaders: &[Shader], options: &LinkOptions) -> Result<Self, LinkError> {
        link::link(shaders, options).map(|linked| Self(Arc::new(linked)))
    }

    /// The answers to GL's program queries.
    pub fn reflection(&self) -> &Reflection {
        &self.0.reflection
    }

    /// The link's warnings.
    pub fn log(&self) -> &Log {
        &self.0.log
    }

    /// Writes every stage as SPIR-V 1.3 for Vulkan 1.1.
    pub fn to_spirv(&self, options: &TranslateOptions) -> Result<Spirv, TranslateError> {
        crate::translate::to_spirv(&self.0, options)
    }

    /// Writes every stage as ESSL.
    pub fn to_essl(&self, options: &TranslateOptions) -> Result<Essl, TranslateError> {
        crate::translate::to_essl(&self.0, options)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("reflection", self.reflection())
            .field("log", self.log())
            .finish_non_exhaustive()
    }
}
