//! A compiled shader.

use crate::{CompileError, CompileOptions, Log, Stage};

/// A shader that has been parsed and checked. Cloning is cheap, and one shader may be linked into many programs.
#[derive(Clone, Debug)]
pub struct Shader {
    stage: Stage,
    log: Log,
}

impl Shader {
    /// `glCompileShader`. The source is bytes, as people save it: any line ends, a byte-order mark, comments in
    /// any encoding and a trailing NUL are all fine.
    pub fn compile(stage: Stage, source: impl Into<Vec<u8>>, options: &CompileOptions) -> Result<Self, CompileError> {
        let _ = (stage, source.into(), options);
        unimplemented!("the front end")
    }

    /// The stage that it was compiled for.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The compile's warnings.
    pub fn log(&self) -> &Log {
        &self.log
    }
}
