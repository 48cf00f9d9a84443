//! The limits of an OpenGL ES driver that a shader can pass.

use crate::Stage;

/// Something that each stage has only so many of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Limit {
    Samplers,
    Images,
    UniformBlocks,
    StorageBlocks,
    InputComponents,
    DrawBuffers,
    TexelOffset,
}

impl Limit {
    pub const ALL: [Self; 7] = [
        Self::Samplers,
        Self::Images,
        Self::UniformBlocks,
        Self::StorageBlocks,
        Self::InputComponents,
        Self::DrawBuffers,
        Self::TexelOffset,
    ];

    /// What to ask `glGetIntegerv` for; none if the stage has no such limit.
    pub fn gl_enum(self, stage: Stage) -> Option<u32> {
        // In pipeline order.
        let by_stage = match self {
            Self::Samplers => [0x8B4C, 0x8E81, 0x8E82, 0x8C29, 0x8872, 0x91BC],
            Self::Images => [0x90CA, 0x90CB, 0x90CC, 0x90CD, 0x90CE, 0x91BD],
            Self::UniformBlocks => [0x8A2B, 0x8E89, 0x8E8A, 0x8A2C, 0x8A2D, 0x91BB],
            Self::StorageBlocks => [0x90D6, 0x90D8, 0x90D9, 0x90D7, 0x90DA, 0x90DB],
            Self::InputComponents => [0, 0x886C, 0x886D, 0x9123, 0x9125, 0],
            Self::DrawBuffers => [0, 0, 0, 0, 0x8824, 0],
            Self::TexelOffset => [0x8905; 6],
        };
        Some(by_stage[stage as usize]).filter(|&value| value != 0)
    }

    pub fn gl_name(self, stage: Stage) -> String {
        let suffix = match self {
            Self::Samplers if stage == Stage::Fragment => return "GL_MAX_TEXTURE_IMAGE_UNITS".to_owned(),
            Self::DrawBuffers => return "GL_MAX_DRAW_BUFFERS".to_owned(),
            Self::TexelOffset => return "GL_MAX_PROGRAM_TEXEL_OFFSET".to_owned(),
            Self::Samplers => "TEXTURE_IMAGE_UNITS",
            Self::Images => "IMAGE_UNIFORMS",
            Self::UniformBlocks => "UNIFORM_BLOCKS",
            Self::StorageBlocks => "SHADER_STORAGE_BLOCKS",
            Self::InputComponents => "INPUT_COMPONENTS",
        };
        let stage = match stage {
            Stage::TessControl => "TESS_CONTROL".to_owned(),
            Stage::TessEvaluation => "TESS_EVALUATION".to_owned(),
            _ => stage.to_string().to_uppercase(),
        };
        format!("GL_MAX_{stage}_{suffix}")
    }
}

/// A value for each limit in each stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Limits([[u32; Stage::ALL.len()]; Limit::ALL.len()]);

impl Limits {
    pub const NONE: Self = Self([[u32::MAX; Stage::ALL.len()]; Limit::ALL.len()]);

    pub fn get(&self, limit: Limit, stage: Stage) -> u32 {
        self.0[limit as usize][stage as usize]
    }

    /// Lowers each limit for which `value` has one.
    pub fn lower(&mut self, value: impl Fn(Limit, Stage) -> Option<u32>) {
        for limit in Limit::ALL {
            for &stage in Stage::ALL.iter().filter(|&&stage| limit.gl_enum(stage).is_some()) {
                let own = &mut self.0[limit as usize][stage as usize];
                *own = value(limit, stage).unwrap_or(u32::MAX).min(*own);
            }
        }
    }
}
