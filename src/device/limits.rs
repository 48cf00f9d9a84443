//! What a shader takes of a device, and which of the driver's limits holds it.

use super::gl_limits::GlLimit::{self, *};
use crate::Stage;

macro_rules! limits {
    ($($(#[$doc:meta])* $variant:ident,)*) => {
        /// Something that a stage has only so much of. A program past several is refused for the first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Limit { $($(#[$doc])* $variant,)* }

        impl Limit {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }
    };
}

limits! {
    Samplers,
    Images,
    UniformBlocks,
    StorageBlocks,
    Counters,
    CounterBuffers,
    UniformComponents,
    InputComponents,
    OutputComponents,
    PatchComponents,
    /// The outputs of all the vertices of a patch, or of all that a geometry shader may emit.
    TotalOutputComponents,
    /// A fragment shader's inputs, if they come straight from a vertex shader.
    VaryingComponents,
    /// One more than the highest location of a colour.
    DrawBuffers,
    /// How many colours are written. Only [`COMBINED`] limits it.
    Colors,
    GroupWidth,
    GroupHeight,
    GroupDepth,
    GroupInvocations,
    SharedBytes,
    UniformBlockBytes,
    StorageBlockBytes,
    CounterBufferBytes,
    SamplerBindings,
    ImageBindings,
    UniformBlockBindings,
    StorageBlockBindings,
    CounterBindings,
    InterleavedCaptureComponents,
    SeparateCaptureComponents,
    TexelOffset,
    NegativeTexelOffset,
}

/// The limits on what all stages take together. What two stages use counts twice.
pub(super) const COMBINED: &[(GlLimit, &[Limit])] = &[
    (CombinedTextureImageUnits, &[Limit::Samplers]),
    (CombinedImageUniforms, &[Limit::Images]),
    (CombinedUniformBlocks, &[Limit::UniformBlocks]),
    (CombinedShaderStorageBlocks, &[Limit::StorageBlocks]),
    (CombinedAtomicCounters, &[Limit::Counters]),
    (CombinedAtomicCounterBuffers, &[Limit::CounterBuffers]),
    (CombinedShaderOutputResources, &[Limit::Colors, Limit::Images, Limit::StorageBlocks]),
];

impl Limit {
    /// None if the stage has no such limit.
    pub(super) fn in_stage(self, stage: Stage) -> Option<GlLimit> {
        let by_stage = |in_pipeline_order: [GlLimit; Stage::ALL.len()]| Some(in_pipeline_order[stage as usize]);
        match (self, stage) {
            (Self::Samplers, _) => by_stage([
                VertexTextureImageUnits,
                TessControlTextureImageUnits,
                TessEvaluationTextureImageUnits,
                GeometryTextureImageUnits,
                TextureImageUnits,
                ComputeTextureImageUnits,
            ]),
            (Self::Images, _) => by_stage([
                VertexImageUniforms,
                TessControlImageUniforms,
                TessEvaluationImageUniforms,
                GeometryImageUniforms,
                FragmentImageUniforms,
                ComputeImageUniforms,
            ]),
            (Self::UniformBlocks, _) => by_stage([
                VertexUniformBlocks,
                TessControlUniformBlocks,
                TessEvaluationUniformBlocks,
                GeometryUniformBlocks,
                FragmentUniformBlocks,
                ComputeUniformBlocks,
            ]),
            (Self::StorageBlocks, _) => by_stage([
                VertexShaderStorageBlocks,
                TessControlShaderStorageBlocks,
                TessEvaluationShaderStorageBlocks,
                GeometryShaderStorageBlocks,
                FragmentShaderStorageBlocks,
                ComputeShaderStorageBlocks,
            ]),
            (Self::Counters, _) => by_stage([
                VertexAtomicCounters,
                TessControlAtomicCounters,
                TessEvaluationAtomicCounters,
                GeometryAtomicCounters,
                FragmentAtomicCounters,
                ComputeAtomicCounters,
            ]),
            (Self::CounterBuffers, _) => by_stage([
                VertexAtomicCounterBuffers,
                TessControlAtomicCounterBuffers,
                TessEvaluationAtomicCounterBuffers,
                GeometryAtomicCounterBuffers,
                FragmentAtomicCounterBuffers,
                ComputeAtomicCounterBuffers,
            ]),
            (Self::UniformComponents, _) => by_stage([
                VertexUniformComponents,
                TessControlUniformComponents,
                TessEvaluationUniformComponents,
                GeometryUniformComponents,
                FragmentUniformComponents,
                ComputeUniformComponents,
            ]),
            (Self::InputComponents, Stage::TessControl) => Some(TessControlInputComponents),
            (Self::InputComponents, Stage::TessEvaluation) => Some(TessEvaluationInputComponents),
            (Self::InputComponents, Stage::Geometry) => Some(GeometryInputComponents),
            (Self::InputComponents, Stage::Fragment) => Some(FragmentInputComponents),
            (Self::OutputComponents, Stage::Vertex) => Some(VertexOutputComponents),
            (Self::OutputComponents, Stage::TessControl) => Some(TessControlOutputComponents),
            (Self::OutputComponents, Stage::TessEvaluation) => Some(TessEvaluationOutputComponents),
            (Self::OutputComponents, Stage::Geometry) => Some(GeometryOutputComponents),
            (Self::PatchComponents, Stage::TessControl) => Some(TessPatchComponents),
            (Self::TotalOutputComponents, Stage::TessControl) => Some(TessControlTotalOutputComponents),
            (Self::TotalOutputComponents, Stage::Geometry) => Some(GeometryTotalOutputComponents),
            (Self::VaryingComponents, Stage::Fragment) => Some(VaryingComponents),
            (Self::DrawBuffers, Stage::Fragment) => Some(DrawBuffers),
            (Self::GroupWidth, Stage::Compute) => Some(ComputeWorkGroupSizeX),
            (Self::GroupHeight, Stage::Compute) => Some(ComputeWorkGroupSizeY),
            (Self::GroupDepth, Stage::Compute) => Some(ComputeWorkGroupSizeZ),
            (Self::GroupInvocations, Stage::Compute) => Some(ComputeWorkGroupInvocations),
            (Self::SharedBytes, Stage::Compute) => Some(ComputeSharedMemorySize),
            (Self::UniformBlockBytes, _) => Some(UniformBlockSize),
            (Self::StorageBlockBytes, _) => Some(ShaderStorageBlockSize),
            (Self::CounterBufferBytes, _) => Some(AtomicCounterBufferSize),
            (Self::SamplerBindings, _) => Some(CombinedTextureImageUnits),
            (Self::ImageBindings, _) => Some(ImageUnits),
            (Self::UniformBlockBindings, _) => Some(UniformBufferBindings),
            (Self::StorageBlockBindings, _) => Some(ShaderStorageBufferBindings),
            (Self::CounterBindings, _) => Some(AtomicCounterBufferBindings),
            (Self::InterleavedCaptureComponents, _) => Some(TransformFeedbackInterleavedComponents),
            (Self::SeparateCaptureComponents, _) => Some(TransformFeedbackSeparateComponents),
            (Self::TexelOffset, _) => Some(ProgramTexelOffset),
            (Self::NegativeTexelOffset, _) => Some(NegativeTexelOffset),
            _ => None,
        }
    }
}
