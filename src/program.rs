//! A linked program.

use crate::reflect::Reflection;
use crate::{Essl, LinkError, LinkOptions, Log, Shader, Spirv, TranslateError, TranslateOptions};

/// Shaders that have been linked. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Program {
    reflection: Reflection,
    log: Log,
}

impl Program {
    /// `glLinkProgram`. A stage may have several shaders.
    pub fn link(shaders: &[Shader], options: &LinkOptions) -> Result<Self, LinkError> {
        let _ = (shaders, options);
        unimplemented!("the linker")
    }

    /// The answers to GL's program queries.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// The link's warnings.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Writes every stage as SPIR-V 1.3 for Vulkan 1.1.
    pub fn to_spirv(&self, options: &TranslateOptions) -> Result<Spirv, TranslateError> {
        crate::translate::to_spirv(self, options)
    }

    /// Writes every stage as ESSL.
    pub fn to_essl(&self, options: &TranslateOptions) -> Result<Essl, TranslateError> {
        crate::translate::to_essl(self, options)
    }
}
