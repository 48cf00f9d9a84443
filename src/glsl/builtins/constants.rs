//! `gl_MaxDrawBuffers` and its kin. A shader is compiled before any device is known, so these are fixed: the
//! least that OpenGL 4.6 allows, or glslate's own limit.

use crate::glsl::extension::Extension::*;
use crate::glsl::language::{Availability, NEVER, feature, since};
use crate::limits;

/// What desktop drivers report, and the libGL with them.
const STAGE_TEXTURE_UNITS: u32 = 32;

/// The components of a built-in `int` or `ivec3` constant.
pub(crate) fn constant(name: &str) -> Option<(&'static [u32], Availability)> {
    const MINUS_EIGHT: u32 = -8i32 as u32;
    let clipping = since(130, NEVER, &[ExtClipCullDistance]);
    let culling = since(450, NEVER, &[ArbCullDistance, ExtClipCullDistance]);
    let vectors = since(410, 100, &[]);
    let interfaces = since(150, NEVER, &[]);
    if name == "gl_MinProgramTexelOffset" {
        return Some((&[MINUS_EIGHT], feature::INTEGERS));
    }
    Some(match name.strip_prefix("gl_Max")? {
        "Lights" => (&[limits::LIGHTS], feature::FIXED_FUNCTION),
        "ClipPlanes" => (&[limits::CLIP_DISTANCES], feature::FIXED_FUNCTION),
        "TextureUnits" | "TextureCoords" => (&[limits::TEXTURE_COORDINATES], feature::FIXED_FUNCTION),
        "VertexAttribs" => (&[limits::VERTEX_ATTRIBUTES], feature::ALWAYS),
        "DrawBuffers" => (&[limits::DRAW_BUFFERS], feature::ALWAYS),
        "VertexTextureImageUnits" | "TextureImageUnits" => (&[STAGE_TEXTURE_UNITS], feature::ALWAYS),
        "CombinedTextureImageUnits" => (&[96], feature::ALWAYS),
        "VertexUniformComponents" | "FragmentUniformComponents" => (&[1024], feature::DESKTOP),
        "VaryingFloats" => (&[60], feature::DESKTOP.until(420)),
        "VaryingComponents" => (&[60], since(130, NEVER, &[])),
        "VertexUniformVectors" | "FragmentUniformVectors" => (&[256], vectors),
        "VaryingVectors" => (&[15], vectors),
        "VertexOutputVectors" => (&[16], since(NEVER, 300, &[])),
        "FragmentInputVectors" => (&[15], since(NEVER, 300, &[])),
        "DualSourceDrawBuffersEXT" => (&[1], since(NEVER, NEVER, &[ExtBlendFuncExtended])),
        "ProgramTexelOffset" => (&[7], feature::INTEGERS),
        "ClipDistances" => (&[limits::CLIP_DISTANCES], clipping),
        "CullDistances" | "CombinedClipAndCullDistances" => (&[limits::CLIP_DISTANCES], culling),
        "VertexOutputComponents" | "GeometryVaryingComponents" => (&[64], interfaces),
        "FragmentInputComponents" => (&[128], interfaces),
        "GeometryInputComponents" => (&[64], feature::GEOMETRY),
        "GeometryOutputComponents" => (&[128], feature::GEOMETRY),
        "GeometryTextureImageUnits" => (&[STAGE_TEXTURE_UNITS], feature::GEOMETRY),
        "GeometryOutputVertices" => (&[limits::GEOMETRY_VERTICES], feature::GEOMETRY),
        "GeometryTotalOutputComponents" | "GeometryUniformComponents" => (&[1024], feature::GEOMETRY),
        "PatchVertices" => (&[limits::PATCH_VERTICES], feature::TESSELLATION),
        "TessGenLevel" => (&[64], feature::TESSELLATION),
        "TessPatchComponents" => (&[120], feature::TESSELLATION),
        "TessControlInputComponents"
        | "TessControlOutputComponents"
        | "TessEvaluationInputComponents"
        | "TessEvaluationOutputComponents" => (&[128], feature::TESSELLATION),
        "TessControlTextureImageUnits" | "TessEvaluationTextureImageUnits" => {
            (&[STAGE_TEXTURE_UNITS], feature::TESSELLATION)
        }
        "TessControlUniformComponents" | "TessEvaluationUniformComponents" => (&[1024], feature::TESSELLATION),
        "TessControlTotalOutputComponents" => (&[4096], feature::TESSELLATION),
        "Viewports" => (&[16], since(410, NEVER, &[ArbViewportArray])),
        "Samples" => (&[4], since(450, 320, &[OesSampleVariables])),
        "TransformFeedbackBuffers" => (&[limits::CAPTURE_BUFFERS], feature::ENHANCED_LAYOUTS),
        "TransformFeedbackInterleavedComponents" => (&[limits::CAPTURED_COMPONENTS], feature::ENHANCED_LAYOUTS),
        "ImageUnits" | "FragmentImageUniforms" | "CombinedImageUniforms" | "CombinedImageUnitsAndFragmentOutputs" => {
            (&[8], feature::IMAGES)
        }
        "CombinedShaderOutputResources" => (&[8], since(430, 310, &[])),
        "ImageSamples"
        | "VertexImageUniforms"
        | "TessControlImageUniforms"
        | "TessEvaluationImageUniforms"
        | "GeometryImageUniforms" => (&[0], feature::IMAGES),
        "FragmentAtomicCounters" | "CombinedAtomicCounters" => (&[8], feature::COUNTERS),
        "AtomicCounterBindings" | "FragmentAtomicCounterBuffers" | "CombinedAtomicCounterBuffers" => {
            (&[1], feature::COUNTERS)
        }
        "AtomicCounterBufferSize" => (&[32], feature::COUNTERS),
        "VertexAtomicCounters"
        | "TessControlAtomicCounters"
        | "TessEvaluationAtomicCounters"
        | "GeometryAtomicCounters"
        | "VertexAtomicCounterBuffers"
        | "TessControlAtomicCounterBuffers"
        | "TessEvaluationAtomicCounterBuffers"
        | "GeometryAtomicCounterBuffers" => (&[0], feature::COUNTERS),
        "ComputeWorkGroupCount" => (&[65535; 3], feature::COMPUTE),
        "ComputeWorkGroupSize" => (&limits::LOCAL_SIZE, feature::COMPUTE),
        "ComputeUniformComponents" => (&[1024], feature::COMPUTE),
        "ComputeTextureImageUnits" => (&[STAGE_TEXTURE_UNITS], feature::COMPUTE),
        "ComputeImageUniforms" | "ComputeAtomicCounters" | "ComputeAtomicCounterBuffers" => (&[8], feature::COMPUTE),
        _ => return None,
    })
}
