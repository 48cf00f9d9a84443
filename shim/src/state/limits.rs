//! Limits and constants that desktop GL has and ES lacks, or has under another name.

use super::Value;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::texture::buffer_copy;

/// GL lists only the formats that suit any colour image.
const GENERAL_COMPRESSED_FORMATS: [GLenum; 3] =
    [gl::COMPRESSED_RGB_S3TC_DXT1_EXT, gl::COMPRESSED_RGBA_S3TC_DXT3_EXT, gl::COMPRESSED_RGBA_S3TC_DXT5_EXT];

/// What desktop drivers report for each stage. Iris hands out units below it and keeps some back, so a program that fits
/// the host needs more than the host's own number. A link still holds a stage to the samplers that the host has.
const STAGE_TEXTURE_UNITS: u32 = 32;

/// The most that the translator takes: `gl_MaxComputeWorkGroupSize`.
const WORK_GROUP_SIZE: [u32; 3] = [1024, 1024, 64];

pub fn desktop_limit(pname: GLenum) -> Option<Value> {
    let host = host::get();
    Some(match pname {
        gl::MAX_VERTEX_TEXTURE_IMAGE_UNITS
        | gl::MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS
        | gl::MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS
        | gl::MAX_GEOMETRY_TEXTURE_IMAGE_UNITS
        | gl::MAX_TEXTURE_IMAGE_UNITS
        | gl::MAX_COMPUTE_TEXTURE_IMAGE_UNITS => host.device.gl_limit(pname)?.max(STAGE_TEXTURE_UNITS).into(),
        gl::MAX_RECTANGLE_TEXTURE_SIZE => host.limits.texture_size.into(),
        gl::POINT_SIZE_RANGE => Value::floats(gles::floats::<2>(gl::ALIASED_POINT_SIZE_RANGE)),
        gl::LINE_WIDTH_RANGE => Value::floats(gles::floats::<2>(gl::ALIASED_LINE_WIDTH_RANGE)),
        gl::POINT_SIZE_GRANULARITY | gl::LINE_WIDTH_GRANULARITY => 1.0.into(),
        gl::MAX_COMBINED_IMAGE_UNITS_AND_FRAGMENT_OUTPUTS if !host.has(Features::ES_3_1) => 0.into(),
        gl::MAX_DUAL_SOURCE_DRAW_BUFFERS => 1.into(),
        gl::MAX_IMAGE_SAMPLES | gl::AUX_BUFFERS => 0.into(),
        gl::MAX_VERTEX_STREAMS => 1.into(),
        gl::MAX_TRANSFORM_FEEDBACK_BUFFERS => gles::integer(gl::MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS).into(),
        gl::QUADS_FOLLOW_PROVOKING_VERTEX_CONVENTION | gl::STEREO => false.into(),
        gl::MAX_PROGRAM_TEXTURE_GATHER_COMPONENTS_ARB if host.has(Features::ES_3_1) => 4.into(),
        gl::NUM_COMPRESSED_TEXTURE_FORMATS => (GENERAL_COMPRESSED_FORMATS.len() as u32).into(),
        gl::COMPRESSED_TEXTURE_FORMATS => Value::integers(GENERAL_COMPRESSED_FORMATS),
        gl::MAX_TEXTURE_BUFFER_SIZE => buffer_copy::greatest_texel_count().into(),
        gl::TEXTURE_BUFFER_OFFSET_ALIGNMENT if !host.has(Features::TEXTURE_BUFFER) => {
            buffer_copy::OFFSET_ALIGNMENT.into()
        }
        _ => host::narrowed_limit(pname)?.into(),
    })
}

pub fn indexed_limit(pname: GLenum, index: GLuint) -> Option<Value> {
    let own = WORK_GROUP_SIZE.get(index as usize).filter(|_| pname == gl::MAX_COMPUTE_WORK_GROUP_SIZE)?;
    Some(host::get().device.indexed_gl_limit(pname, index)?.min(*own).into())
}
