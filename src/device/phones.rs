//! What six phones' OpenGL ES drivers report.
//!
//! The facts are from opengles.gpuinfo.org, by Sascha Willems and contributors, under CC BY 4.0.

use super::EsExtensions;
use super::gl_limits::GlLimit::{self, *};
use super::gl_limits::Limits;

/// In the order of the columns of [`LIMITS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phone {
    /// Report 7430, of driver V@0615.75.
    Adreno610,
    /// Report 7402, of driver V@0676.42.
    Adreno740,
    /// Report 7401, of driver r26p0.
    MaliG52,
    /// Report 7423, of driver r38p1.
    MaliG610,
    /// Report 7314, of driver r46p0.
    MaliG715,
    /// Report 7416, of driver 1.15.
    PowerVrGe8320,
}

impl Phone {
    /// Those that ES 3.2, which they all have, did not take in.
    pub fn extensions(self) -> EsExtensions {
        use EsExtensions as E;
        let common = E::BUFFER_STORAGE | E::SRGB_DECODE | E::SRGB_WRITE_CONTROL;
        match self {
            Self::Adreno610 => {
                common
                    | E::ANISOTROPY
                    | E::CLIP_CONTROL
                    | E::CLIP_DISTANCE
                    | E::DUAL_SOURCE
                    | E::FLOAT_LINEAR
                    | E::FRAMEBUFFER_FETCH
                    | E::NOPERSPECTIVE
                    | E::NORM16
                    | E::OES_TEXTURE_VIEW
                    | E::TIMER_QUERY
            }
            Self::Adreno740 => {
                Self::Adreno610.extensions()
                    | E::BPTC
                    | E::DEPTH_CLAMP
                    | E::FLOAT_BLEND
                    | E::MIRROR_CLAMP
                    | E::POLYGON_OFFSET_CLAMP
                    | E::RGTC
                    | E::S3TC
                    | E::S3TC_SRGB
            }
            Self::MaliG52 => common | E::ANISOTROPY | E::TIMER_QUERY,
            Self::MaliG610 => {
                Self::MaliG52.extensions() | E::CLIP_CONTROL | E::FLOAT_BLEND | E::FLOAT_LINEAR | E::FRAMEBUFFER_FETCH
            }
            Self::MaliG715 => Self::MaliG610.extensions() | E::CLEAR_TEXTURE | E::POLYGON_OFFSET_CLAMP,
            Self::PowerVrGe8320 => {
                common
                    | E::CLEAR_TEXTURE
                    | E::CLIP_CONTROL
                    | E::FLOAT_BLEND
                    | E::FRAMEBUFFER_FETCH
                    | E::GEOMETRY_POINT_SIZE
                    | E::POLYGON_OFFSET_CLAMP
                    | E::TESSELLATION_POINT_SIZE
            }
        }
    }

    pub fn limits(self) -> Limits {
        let mut limits = Limits::NONE;
        for &(limit, values) in LIMITS {
            limits.lower_to(limit, values[self as usize]);
        }
        limits
    }
}

const LIMITS: &[(GlLimit, [u32; 6])] = &[
    (Texture3dSize, [2048, 2048, 4096, 16383, 65536, 2048]),
    (ArrayTextureLayers, [2048, 2048, 256, 4096, 4096, 2048]),
    (AtomicCounterBufferBindings, [6, 6, 8, 8, 8, 8]),
    (AtomicCounterBufferSize, [32, 32, 32, 32, 32, 32]),
    (ColorAttachments, [8, 8, 4, 8, 8, 8]),
    (ColorTextureSamples, [4, 4, 4, 4, 4, 4]),
    (CombinedAtomicCounters, [48, 48, 8, 8, 8, 32]),
    (CombinedAtomicCounterBuffers, [6, 6, 8, 8, 8, 8]),
    (CombinedComputeUniformComponents, [230_400, 230_400, 590_848, 590_848, 1_207_960_576, 402_654_208]),
    (CombinedFragmentUniformComponents, [230_400, 230_400, 606_208, 606_208, 1_207_975_936, 402_657_280]),
    (CombinedGeometryUniformComponents, [230_400, 230_400, 590_848, 590_848, 1_207_960_576, 402_654_208]),
    (CombinedImageUniforms, [20, 20, 8, 8, 8, 8]),
    (CombinedShaderOutputResources, [52, 52, 47, 51, 51, 8]),
    (CombinedShaderStorageBlocks, [24, 24, 35, 35, 35, 8]),
    (CombinedTessControlUniformComponents, [230_400, 230_400, 590_848, 590_848, 1_207_960_576, 402_654_208]),
    (CombinedTessEvaluationUniformComponents, [230_400, 230_400, 590_848, 590_848, 1_207_960_576, 402_654_208]),
    (CombinedTextureImageUnits, [96, 96, 96, 96, 384, 96]),
    (CombinedUniformBlocks, [84, 84, 216, 216, 216, 72]),
    (CombinedVertexUniformComponents, [230_400, 230_400, 606_208, 606_208, 1_207_975_936, 402_657_280]),
    (ComputeAtomicCounters, [8, 8, 8, 8, 8, 32]),
    (ComputeAtomicCounterBuffers, [1, 1, 8, 8, 8, 8]),
    (ComputeImageUniforms, [8, 8, 8, 8, 8, 8]),
    (ComputeShaderStorageBlocks, [24, 24, 35, 35, 35, 8]),
    (ComputeSharedMemorySize, [16384, 32768, 32768, 32768, 32768, 16384]),
    (ComputeTextureImageUnits, [16, 16, 16, 16, 64, 16]),
    (ComputeUniformBlocks, [14, 14, 36, 36, 36, 12]),
    (ComputeUniformComponents, [1024, 1024, 1024, 1024, 1024, 1024]),
    (ComputeWorkGroupInvocations, [1024, 1024, 128, 512, 512, 512]),
    (ComputeWorkGroupSizeX, [1024, 1024, 128, 512, 512, 512]),
    (ComputeWorkGroupSizeY, [1024, 1024, 128, 512, 512, 512]),
    (ComputeWorkGroupSizeZ, [64, 64, 128, 512, 512, 64]),
    (CubeMapTextureSize, [16384, 16384, 4096, 16383, 65536, 8192]),
    (DepthTextureSamples, [4, 4, 4, 4, 4, 4]),
    (DrawBuffers, [8, 8, 4, 8, 8, 8]),
    (FragmentAtomicCounters, [8, 8, 8, 8, 8, 32]),
    (FragmentAtomicCounterBuffers, [1, 1, 8, 8, 8, 8]),
    (FragmentImageUniforms, [4, 4, 8, 8, 8, 8]),
    (FragmentInputComponents, [128, 128, 124, 124, 124, 60]),
    (FragmentShaderStorageBlocks, [4, 4, 35, 35, 35, 8]),
    (FragmentUniformBlocks, [14, 14, 36, 36, 36, 12]),
    (FragmentUniformComponents, [1024, 1024, 16384, 16384, 16384, 4096]),
    (FragmentUniformVectors, [256, 256, 4096, 4096, 4096, 1024]),
    (FramebufferHeight, [16384, 16384, 16383, 16383, 65536, 8192]),
    (FramebufferLayers, [2048, 2048, 256, 256, 256, 256]),
    (FramebufferSamples, [4, 4, 16, 16, 16, 4]),
    (FramebufferWidth, [16384, 16384, 16383, 16383, 65536, 8192]),
    (GeometryAtomicCounters, [8, 8, 0, 0, 0, 0]),
    (GeometryAtomicCounterBuffers, [1, 1, 0, 0, 0, 0]),
    (GeometryImageUniforms, [4, 4, 0, 0, 0, 0]),
    (GeometryInputComponents, [64, 64, 64, 64, 64, 64]),
    (GeometryOutputComponents, [128, 128, 128, 128, 128, 64]),
    (GeometryOutputVertices, [1024, 1024, 256, 256, 256, 256]),
    (GeometryShaderInvocations, [32, 32, 32, 32, 32, 32]),
    (GeometryShaderStorageBlocks, [4, 4, 0, 0, 0, 0]),
    (GeometryTextureImageUnits, [16, 16, 16, 16, 64, 16]),
    (GeometryTotalOutputComponents, [131_072, 131_072, 1024, 1024, 1024, 1024]),
    (GeometryUniformBlocks, [14, 14, 36, 36, 36, 12]),
    (GeometryUniformComponents, [1024, 1024, 1024, 1024, 1024, 1024]),
    (ImageUnits, [20, 20, 21, 21, 21, 8]),
    (IntegerSamples, [1, 1, 1, 1, 1, 1]),
    (PatchVertices, [32, 32, 32, 32, 32, 32]),
    (ProgramTexelOffset, [7, 7, 7, 7, 7, 7]),
    (ProgramTextureGatherOffset, [31, 31, 7, 7, 7, 7]),
    (RenderbufferSize, [16384, 16384, 16383, 16383, 65536, 8192]),
    (Samples, [4, 4, 4, 4, 4, 4]),
    (ShaderStorageBlockSize, [536_870_912, 536_870_912, 268_435_456, 268_435_456, 2_147_483_647, 134_217_728]),
    (ShaderStorageBufferBindings, [24, 24, 70, 70, 70, 8]),
    (TessControlAtomicCounters, [8, 8, 0, 0, 0, 0]),
    (TessControlAtomicCounterBuffers, [1, 1, 0, 0, 0, 0]),
    (TessControlImageUniforms, [4, 4, 0, 0, 0, 0]),
    (TessControlInputComponents, [128, 128, 128, 128, 128, 64]),
    (TessControlOutputComponents, [128, 128, 128, 128, 128, 64]),
    (TessControlShaderStorageBlocks, [4, 4, 0, 0, 0, 0]),
    (TessControlTextureImageUnits, [16, 16, 16, 16, 64, 16]),
    (TessControlTotalOutputComponents, [4096, 4096, 4096, 4096, 4096, 2048]),
    (TessControlUniformBlocks, [14, 14, 36, 36, 36, 12]),
    (TessControlUniformComponents, [1024, 1024, 1024, 1024, 1024, 1024]),
    (TessEvaluationAtomicCounters, [8, 8, 0, 0, 0, 0]),
    (TessEvaluationAtomicCounterBuffers, [1, 1, 0, 0, 0, 0]),
    (TessEvaluationImageUniforms, [4, 4, 0, 0, 0, 0]),
    (TessEvaluationInputComponents, [128, 128, 128, 128, 128, 64]),
    (TessEvaluationOutputComponents, [128, 128, 128, 128, 128, 64]),
    (TessEvaluationShaderStorageBlocks, [4, 4, 0, 0, 0, 0]),
    (TessEvaluationTextureImageUnits, [16, 16, 16, 16, 64, 16]),
    (TessEvaluationUniformBlocks, [14, 14, 36, 36, 36, 12]),
    (TessEvaluationUniformComponents, [1024, 1024, 1024, 1024, 1024, 1024]),
    (TessGenLevel, [64, 64, 64, 64, 64, 64]),
    (TessPatchComponents, [120, 120, 120, 120, 120, 120]),
    (TextureBufferSize, [134_217_728, 134_217_728, 65536, 268_435_456, 268_435_456, 65536]),
    (TextureImageUnits, [16, 16, 16, 16, 64, 16]),
    (TextureLodBias, [16, 16, 256, 256, 127, 15]),
    (TextureSize, [16384, 16384, 16383, 16383, 65536, 8192]),
    (TransformFeedbackInterleavedComponents, [128, 128, 64, 64, 64, 64]),
    (TransformFeedbackSeparateAttribs, [4, 4, 4, 4, 4, 4]),
    (TransformFeedbackSeparateComponents, [4, 4, 4, 4, 4, 4]),
    (UniformBlockSize, [65536, 65536, 65536, 65536, 134_217_728, 134_217_728]),
    (UniformBufferBindings, [84, 84, 216, 216, 216, 72]),
    (UniformLocations, [1024, 1024, 4096, 4096, 4096, 4096]),
    (VaryingComponents, [124, 124, 124, 124, 124, 60]),
    (VaryingVectors, [31, 31, 31, 31, 31, 15]),
    (VertexAtomicCounters, [8, 8, 0, 0, 0, 32]),
    (VertexAtomicCounterBuffers, [1, 1, 0, 0, 0, 8]),
    (VertexAttribs, [16, 32, 16, 32, 32, 16]),
    (VertexAttribBindings, [16, 32, 16, 32, 32, 16]),
    (VertexAttribRelativeOffset, [2_147_483_647, 2_147_483_647, 2047, 2047, 2047, 65535]),
    (VertexAttribStride, [2_147_483_647, 2_147_483_647, 2048, 2048, 2048, 2048]),
    (VertexImageUniforms, [4, 4, 0, 0, 0, 8]),
    (VertexOutputComponents, [128, 128, 128, 128, 128, 64]),
    (VertexShaderStorageBlocks, [4, 4, 0, 0, 0, 8]),
    (VertexTextureImageUnits, [16, 16, 16, 16, 64, 16]),
    (VertexUniformBlocks, [14, 14, 36, 36, 36, 12]),
    (VertexUniformComponents, [1024, 1024, 16384, 16384, 16384, 4096]),
    (VertexUniformVectors, [256, 256, 4096, 4096, 4096, 1024]),
    // The reports leave this one out. It is the counterpart of their greatest offset, and what ES promises.
    (NegativeTexelOffset, [8; 6]),
];
