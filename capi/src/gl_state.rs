//! The GL state that has to be compiled into a program.

use std::mem::MaybeUninit;

use glslate::reflect::ImageFormat;

use crate::arguments::{choice, chosen, each, gl_enum};
use crate::emulation::Emulation;
use crate::status::Result;

/// GL_DEPTH_TEXTURE_MODE
#[repr(C)]
#[derive(Clone, Copy)]
pub enum DepthMode {
    Luminance,
    Intensity,
    Alpha,
    Red,
}
choice!(DepthMode as glslate::DepthMode: Luminance, Intensity, Alpha, Red);

/// The depth mode of a shadow sampler's texture.
#[repr(C)]
pub struct SamplerDepthMode {
    /// Of the sampler's descriptor.
    binding: u32,
    mode: MaybeUninit<DepthMode>,
}

/// What is bound to an image that was declared without a format.
#[repr(C)]
pub struct BoundImageFormat {
    /// Of the image's descriptor.
    binding: u32,
    /// Such as GL_RGBA8.
    format: u32,
}

/// The GL unit or binding point that ESSL gives an image, a storage block or a counter buffer.
#[repr(C)]
pub struct EsslBinding {
    /// Of its descriptor.
    binding: u32,
    unit: u32,
}

/// Desktop GL state that the driver below lacks, and that translated code therefore carries out.
#[repr(C)]
pub struct GlState {
    /// How many draw buffers gl_FragColor is copied to. 0 counts as 1.
    broadcast_color: u32,
    /// GL_CLAMP_VERTEX_COLOR is off.
    unclamped_vertex_color: bool,
    /// GL_CLAMP_FRAGMENT_COLOR
    clamp_fragment_color: bool,
    /// GL_VERTEX_PROGRAM_TWO_SIDE
    two_sided_color: bool,
    /// glShadeModel(GL_FLAT)
    flat_color: bool,
    /// The enabled clip planes, one bit each.
    clip_planes: u8,
    /// The elements of gl_ClipDistance that must not clip, one bit each.
    disabled_clip_distances: u8,
    /// glClipControl(..., GL_ZERO_TO_ONE)
    depth_zero_to_one: bool,
    /// glClipControl(GL_UPPER_LEFT, ...)
    upper_left_origin: bool,
    /// The point size comes from glPointSize, and not from the shader.
    point_size_uniform: bool,
    /// GL_POINT_SPRITE_COORD_ORIGIN is GL_LOWER_LEFT.
    point_origin_lower_left: bool,
    /// In ESSL, lookups add their sampler's GL_TEXTURE_LOD_BIAS.
    lod_bias: bool,
    depth_modes: *const SamplerDepthMode,
    depth_mode_count: usize,
    image_formats: *const BoundImageFormat,
    image_format_count: usize,
    bindings: *const EsslBinding,
    binding_count: usize,
    emulation: Emulation,
}

pub fn image_format(format: u32) -> Result<ImageFormat> {
    gl_enum(format, "format of an image", ImageFormat::from_gl_enum)
}

impl GlState {
    pub unsafe fn read(&self) -> Result<glslate::GlState> {
        let mut state = glslate::GlState::default();
        state.broadcast_color = self.broadcast_color.max(1);
        state.clamp_vertex_color = !self.unclamped_vertex_color;
        state.clamp_fragment_color = self.clamp_fragment_color;
        state.two_sided_color = self.two_sided_color;
        state.flat_color = self.flat_color;
        state.clip_planes = self.clip_planes;
        state.disabled_clip_distances = self.disabled_clip_distances;
        state.depth_zero_to_one = self.depth_zero_to_one;
        state.upper_left_origin = self.upper_left_origin;
        state.point_size_uniform = self.point_size_uniform;
        state.point_origin_lower_left = self.point_origin_lower_left;
        state.lod_bias = self.lod_bias;
        // SAFETY: the caller vouches for every field.
        unsafe {
            let mode = |row: &SamplerDepthMode| Ok((row.binding, chosen(row.mode)?));
            state.depth_modes = each(self.depth_modes, self.depth_mode_count, "depth_modes", mode)?;
            let format = |row: &BoundImageFormat| Ok((row.binding, image_format(row.format)?));
            state.image_formats = each(self.image_formats, self.image_format_count, "image_formats", format)?;
            state.bindings = each(self.bindings, self.binding_count, "bindings", |row| Ok((row.binding, row.unit)))?;
            state.emulation = self.emulation.read()?;
        }
        Ok(state)
    }
}
