//! The limits and constants that we report: the device's own, and what emulation adds to them.

use glslate::emulation::{MOST_SHARED_BYTES, VIEWPORTS};

use super::Value;
use super::debug::{MOST_GROUPS, MOST_LABEL_BYTES, MOST_LOGGED, MOST_MESSAGE_BYTES};
use super::feedback::VERTEX_STREAMS;
use super::legacy::CLIP_PLANES;
use super::program::{BINARY_FORMAT, UNIFORM_LOCATIONS};
use crate::backend::{ATTRIBUTES, Abilities, CAPTURE_BUFFERS, Limits, caps};
use crate::error::{Error, Result};
use crate::gl::{self, types::*};

/// GL lists only the formats that suit any colour image.
const GENERAL_COMPRESSED_FORMATS: [GLenum; 3] =
    [gl::COMPRESSED_RGB_S3TC_DXT1_EXT, gl::COMPRESSED_RGBA_S3TC_DXT3_EXT, gl::COMPRESSED_RGBA_S3TC_DXT5_EXT];

/// What desktop drivers report for each stage. Iris hands out units below it and keeps some back, so a program that fits
/// the device needs more than the device's own number. A link still holds a stage to the samplers that the device has.
const STAGE_TEXTURE_UNITS: u32 = 32;

/// The most that the translator takes, whatever the device's groups are: `gl_MaxComputeWorkGroupSize`.
const WORK_GROUP_SIZE: [u32; 3] = [1024, 1024, 64];
const WORK_GROUP_INVOCATIONS: u32 = 1024;

/// What the translator takes in each stage.
const SUBROUTINES: u32 = 256;
const SUBROUTINE_LOCATIONS: u32 = 1024;

const MAP_ALIGNMENT: u32 = 64;

// `KHR_shader_subgroup` is newer than the registry that `gl` is made from.
const SUBGROUP_SIZE: GLenum = 0x9532;
const SUBGROUP_SUPPORTED_STAGES: GLenum = 0x9533;
const SUBGROUP_SUPPORTED_FEATURES: GLenum = 0x9534;
const SUBGROUP_QUAD_ALL_STAGES: GLenum = 0x9535;
const ALL_SUBGROUP_FEATURES: u32 = 0xFF;
const ALL_STAGES: u32 = gl::VERTEX_SHADER_BIT
    | gl::TESS_CONTROL_SHADER_BIT
    | gl::TESS_EVALUATION_SHADER_BIT
    | gl::GEOMETRY_SHADER_BIT
    | gl::FRAGMENT_SHADER_BIT
    | gl::COMPUTE_SHADER_BIT;

impl Limits {
    /// The texels in a row of a buffer texture's copy. The shader looks for texel `i` at `(i % WIDTH, i / WIDTH)`.
    pub const FOLDED_WIDTH: u32 = 2048;

    /// `GL_VIEWPORT_BOUNDS_RANGE`
    #[inline]
    pub fn viewport_bounds(&self) -> [i32; 2] {
        let reach = 2 * self.viewport_size[0].max(self.viewport_size[1]).max(16_384).cast_signed();
        [-reach, reach - 1]
    }

    /// `GL_MAX_TEXTURE_BUFFER_SIZE`
    pub fn buffer_texture_size(&self) -> u32 {
        self.buffer_texels.max(Self::FOLDED_WIDTH * self.texture_size)
    }

    /// `GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT`
    pub fn buffer_texture_alignment(&self) -> u32 {
        if self.texel_alignment == 0 { 16 } else { self.texel_alignment }
    }
}

pub fn limit(pname: GLenum) -> Option<Value> {
    let (caps, limits) = (caps(), &caps().limits);
    let reported = |pname| caps.reported_limit(pname).map(|values| Value::floats(values.iter().copied()));
    let count = match pname {
        gl::MAX_VERTEX_TEXTURE_IMAGE_UNITS
        | gl::MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS
        | gl::MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS
        | gl::MAX_GEOMETRY_TEXTURE_IMAGE_UNITS
        | gl::MAX_TEXTURE_IMAGE_UNITS
        | gl::MAX_COMPUTE_TEXTURE_IMAGE_UNITS => (caps.reported_limit(pname)?[0] as u32).max(STAGE_TEXTURE_UNITS),
        gl::MAX_COMPUTE_WORK_GROUP_INVOCATIONS if caps.has(Abilities::COMPUTE) => WORK_GROUP_INVOCATIONS,
        gl::MAX_COMPUTE_SHARED_MEMORY_SIZE if caps.has(Abilities::COMPUTE) => MOST_SHARED_BYTES,
        gl::MAX_RECTANGLE_TEXTURE_SIZE => limits.texture_size,
        gl::MAX_TEXTURE_BUFFER_SIZE => limits.buffer_texture_size(),
        gl::TEXTURE_BUFFER_OFFSET_ALIGNMENT => limits.buffer_texture_alignment(),
        gl::MAX_DRAW_BUFFERS | gl::MAX_COLOR_ATTACHMENTS => limits.draw_buffers,
        gl::MAX_VERTEX_ATTRIBS | gl::MAX_VERTEX_ATTRIB_BINDINGS => ATTRIBUTES as u32,
        gl::MAX_CLIP_DISTANCES | gl::MAX_CULL_DISTANCES | gl::MAX_COMBINED_CLIP_AND_CULL_DISTANCES => {
            CLIP_PLANES as u32
        }
        gl::MAX_SUBROUTINES => SUBROUTINES,
        gl::MAX_SUBROUTINE_UNIFORM_LOCATIONS => SUBROUTINE_LOCATIONS,
        gl::MAX_TRANSFORM_FEEDBACK_BUFFERS | gl::MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS => CAPTURE_BUFFERS as u32,
        gl::MAX_UNIFORM_LOCATIONS => UNIFORM_LOCATIONS,
        gl::MAX_DEBUG_MESSAGE_LENGTH => MOST_MESSAGE_BYTES as u32,
        gl::MAX_DEBUG_LOGGED_MESSAGES => MOST_LOGGED as u32,
        gl::MAX_DEBUG_GROUP_STACK_DEPTH => MOST_GROUPS as u32,
        gl::MAX_LABEL_LENGTH => MOST_LABEL_BYTES as u32,
        gl::MAX_COMBINED_IMAGE_UNITS_AND_FRAGMENT_OUTPUTS if !caps.has(Abilities::COMPUTE) => 0,
        gl::MAX_PROGRAM_TEXTURE_GATHER_COMPONENTS_ARB if caps.has(Abilities::TEXTURE_GATHER) => 4,
        gl::MAX_SAMPLE_MASK_WORDS if caps.has(Abilities::MULTISAMPLE_TEXTURE) => 1,
        gl::MAX_DUAL_SOURCE_DRAW_BUFFERS | gl::NUM_PROGRAM_BINARY_FORMATS => 1,
        gl::POINT_SIZE_GRANULARITY | gl::LINE_WIDTH_GRANULARITY | gl::SHADER_COMPILER => 1,
        gl::MAX_IMAGE_SAMPLES | gl::AUX_BUFFERS | gl::STEREO => 0,
        gl::NUM_SHADER_BINARY_FORMATS => 1,
        SUBGROUP_SIZE => caps.device.subgroup_size(),
        SUBGROUP_SUPPORTED_STAGES => ALL_STAGES,
        SUBGROUP_SUPPORTED_FEATURES => ALL_SUBGROUP_FEATURES,
        SUBGROUP_QUAD_ALL_STAGES => 0,
        gl::PROGRAM_BINARY_FORMATS => BINARY_FORMAT,
        gl::MAX_VERTEX_STREAMS => VERTEX_STREAMS,
        gl::MAX_VIEWPORTS => VIEWPORTS as u32,
        gl::VIEWPORT_SUBPIXEL_BITS => 0,
        gl::VIEWPORT_INDEX_PROVOKING_VERTEX => gl::UNDEFINED_VERTEX,
        gl::VIEWPORT_BOUNDS_RANGE => return Some(Value::integers(limits.viewport_bounds())),
        gl::MIN_MAP_BUFFER_ALIGNMENT => MAP_ALIGNMENT,
        gl::NUM_COMPRESSED_TEXTURE_FORMATS => GENERAL_COMPRESSED_FORMATS.len() as u32,
        gl::COMPRESSED_TEXTURE_FORMATS => return Some(Value::integers(GENERAL_COMPRESSED_FORMATS)),
        gl::SHADER_BINARY_FORMATS => gl::SHADER_BINARY_FORMAT_SPIR_V,
        gl::POINT_SIZE_RANGE => return reported(gl::ALIASED_POINT_SIZE_RANGE),
        gl::LINE_WIDTH_RANGE => return reported(gl::ALIASED_LINE_WIDTH_RANGE),
        _ => return reported(pname),
    };
    Some(count.into())
}

pub fn indexed_limit(pname: GLenum, axis: usize) -> Option<Result<Value>> {
    let value = match pname {
        _ if !caps().has(Abilities::COMPUTE) => return None,
        gl::MAX_COMPUTE_WORK_GROUP_SIZE => WORK_GROUP_SIZE.get(axis).copied(),
        gl::MAX_COMPUTE_WORK_GROUP_COUNT => caps().limits.work_groups.get(axis).copied(),
        _ => return None,
    };
    Some(value.map(Value::from).ok_or(Error::InvalidValue))
}
