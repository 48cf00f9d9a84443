//! `glGetInternalformat*`: what can be done with a format at a target.

use glslate::Stage;

use super::compressed::check_target;
use crate::api::Context;
use crate::backend::{Abilities, Target, caps};
use crate::client;
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::pixels::{Class, Layout};
use crate::state::format::{BLOCK_SIDE, Channel, Compression, Format};

/// Each channel, and the parameters for its size and its type.
const CHANNELS: [(Channel, GLenum, GLenum); 6] = [
    (Channel::Red, gl::INTERNALFORMAT_RED_SIZE, gl::INTERNALFORMAT_RED_TYPE),
    (Channel::Green, gl::INTERNALFORMAT_GREEN_SIZE, gl::INTERNALFORMAT_GREEN_TYPE),
    (Channel::Blue, gl::INTERNALFORMAT_BLUE_SIZE, gl::INTERNALFORMAT_BLUE_TYPE),
    (Channel::Alpha, gl::INTERNALFORMAT_ALPHA_SIZE, gl::INTERNALFORMAT_ALPHA_TYPE),
    (Channel::Depth, gl::INTERNALFORMAT_DEPTH_SIZE, gl::INTERNALFORMAT_DEPTH_TYPE),
    (Channel::Stencil, gl::INTERNALFORMAT_STENCIL_SIZE, gl::INTERNALFORMAT_STENCIL_TYPE),
];

const SAMPLING_STAGES: [(GLenum, Stage); 6] = [
    (gl::VERTEX_TEXTURE, Stage::Vertex),
    (gl::TESS_CONTROL_TEXTURE, Stage::TessControl),
    (gl::TESS_EVALUATION_TEXTURE, Stage::TessEvaluation),
    (gl::GEOMETRY_TEXTURE, Stage::Geometry),
    (gl::FRAGMENT_TEXTURE, Stage::Fragment),
    (gl::COMPUTE_TEXTURE, Stage::Compute),
];

/// A format that a target can have.
#[derive(Clone, Copy)]
struct Subject {
    target: Target,
    format: Format,
}

impl Subject {
    fn is_texture(self) -> bool {
        self.target != Target::Renderbuffer
    }

    /// Whether `glTexImage*` defines it.
    fn takes_pixels(self) -> bool {
        self.target.dimensions().is_some()
    }

    fn is_renderable(self) -> bool {
        self.format.suits_renderbuffers() && self.target != Target::Buffer
    }

    fn is_image(self) -> bool {
        self.is_texture() && self.format.fits_image_units() && caps().has(Abilities::COMPUTE)
    }

    fn sample_counts(self) -> &'static [u32] {
        let has_samples = !self.is_texture() || self.target.is_multisampled();
        if has_samples && self.is_renderable() {
            self.format.multisampled(self.target).sample_counts(self.target)
        } else {
            &[]
        }
    }

    fn answer(self, pname: GLenum) -> Option<u64> {
        let support =
            || self.supports(pname).map(|is_supported| if is_supported { gl::FULL_SUPPORT } else { gl::NONE });
        let fact = self.truth(pname).map(u32::from).or_else(support).or_else(|| self.number(pname));
        fact.map(u64::from).or_else(|| self.size(pname))
    }

    fn truth(self, pname: GLenum) -> Option<bool> {
        let (class, has_stencil) = (self.format.class(), self.format.bits(Channel::Stencil) > 0);
        Some(match pname {
            gl::INTERNALFORMAT_SUPPORTED => true,
            gl::COLOR_COMPONENTS => class.is_color(),
            gl::DEPTH_COMPONENTS => class.has_depth(),
            gl::STENCIL_COMPONENTS => has_stencil,
            gl::COLOR_RENDERABLE => self.is_renderable() && class.is_color(),
            gl::DEPTH_RENDERABLE => self.is_renderable() && class.has_depth(),
            gl::STENCIL_RENDERABLE => self.is_renderable() && has_stencil,
            gl::MIPMAP => self.is_texture() && self.target.has_mipmaps(),
            gl::TEXTURE_COMPRESSED => self.format.compression.is_some(),
            _ => return None,
        })
    }

    fn supports(self, pname: GLenum) -> Option<bool> {
        let (Self { target, format }, class) = (self, self.format.class());
        let gathers = self.takes_pixels() && !matches!(target, Target::D1 | Target::D1Array | Target::D3);
        let (gathers, compares) =
            (gathers && caps().has(Abilities::TEXTURE_GATHER), self.takes_pixels() && class.has_depth());
        Some(match pname {
            gl::FRAMEBUFFER_RENDERABLE | gl::READ_PIXELS => self.is_renderable(),
            gl::FRAMEBUFFER_RENDERABLE_LAYERED => {
                self.is_renderable() && target.is_layered() && caps().has_stage(Stage::Geometry)
            }
            gl::FRAMEBUFFER_BLEND => self.is_renderable() && class == Class::Color,
            gl::MANUAL_GENERATE_MIPMAP | gl::AUTO_GENERATE_MIPMAP => {
                self.is_texture() && target.has_mipmaps() && matches!(class, Class::Color | Class::Depth)
            }
            gl::SRGB_READ => format.is_srgb(),
            gl::SRGB_WRITE => format.is_srgb() && self.is_renderable(),
            gl::SRGB_DECODE_ARB => format.is_srgb() && self.is_texture() && caps().has(Abilities::SRGB_DECODE),
            gl::FILTER => self.takes_pixels() && !matches!(class, Class::Integer | Class::Stencil),
            gl::TEXTURE_SHADOW => compares,
            gl::TEXTURE_GATHER => gathers,
            gl::TEXTURE_GATHER_SHADOW => gathers && compares,
            gl::SHADER_IMAGE_LOAD | gl::SHADER_IMAGE_STORE => self.is_image(),
            gl::SHADER_IMAGE_ATOMIC => self.is_image() && matches!(format.internal, gl::R32I | gl::R32UI),
            gl::SIMULTANEOUS_TEXTURE_AND_DEPTH_TEST..=gl::SIMULTANEOUS_TEXTURE_AND_STENCIL_WRITE => false,
            gl::CLEAR_BUFFER => target == Target::Buffer,
            gl::CLEAR_TEXTURE => self.is_texture() && target != Target::Buffer && format.compression.is_none(),
            gl::TEXTURE_VIEW => self.has_views(),
            _ => self.is_texture() & caps().has_stage(SAMPLING_STAGES.iter().find(|row| row.0 == pname)?.1),
        })
    }

    fn has_views(self) -> bool {
        self.is_texture() && self.target != Target::Buffer && caps().has(Abilities::TEXTURE_VIEW)
    }

    fn number(self, pname: GLenum) -> Option<u32> {
        let (format, natural) = (self.format, self.format.natural);
        if let Some(&(channel, size, _)) = CHANNELS.iter().find(|row| row.1 == pname || row.2 == pname) {
            let ty = if channel == Channel::Stencil { gl::UNSIGNED_INT } else { format.component_type() };
            return Some(if pname == size || format.bits(channel) == 0 { format.bits(channel) } else { ty });
        }
        // Stencil indices have no pixel format of their own for uploads before GL 4.4, and applications expect none.
        let is_uploaded = self.takes_pixels() && format.class() != Class::Stencil;
        let (holds, value) = match pname {
            gl::NUM_SAMPLE_COUNTS => (true, self.sample_counts().len() as u32),
            gl::INTERNALFORMAT_PREFERRED => (true, format.internal),
            gl::INTERNALFORMAT_SHARED_SIZE => (format.internal == gl::RGB9_E5, 5),
            gl::READ_PIXELS_FORMAT => (self.is_renderable(), natural.format),
            gl::READ_PIXELS_TYPE => (self.is_renderable(), natural.ty),
            gl::TEXTURE_IMAGE_FORMAT => (is_uploaded, natural.format),
            gl::GET_TEXTURE_IMAGE_FORMAT => (self.takes_pixels(), natural.format),
            gl::TEXTURE_IMAGE_TYPE | gl::GET_TEXTURE_IMAGE_TYPE => (self.takes_pixels(), natural.ty),
            gl::COLOR_ENCODING => (format.class().is_color(), if format.is_srgb() { gl::SRGB } else { gl::LINEAR }),
            gl::IMAGE_TEXEL_SIZE => (self.is_image(), 8 * natural.bytes() as u32),
            gl::IMAGE_COMPATIBILITY_CLASS => (self.is_image(), image_class(natural)),
            gl::IMAGE_PIXEL_FORMAT => (self.is_image(), natural.format),
            gl::IMAGE_PIXEL_TYPE => (self.is_image(), natural.ty),
            gl::IMAGE_FORMAT_COMPATIBILITY_TYPE => {
                (self.is_texture() && self.target != Target::Buffer, gl::IMAGE_FORMAT_COMPATIBILITY_BY_SIZE)
            }
            gl::TEXTURE_COMPRESSED_BLOCK_WIDTH | gl::TEXTURE_COMPRESSED_BLOCK_HEIGHT => {
                (format.compression.is_some(), BLOCK_SIDE)
            }
            gl::TEXTURE_COMPRESSED_BLOCK_SIZE => (format.compression.is_some(), format.unit_bytes() as u32),
            gl::VIEW_COMPATIBILITY_CLASS => (self.has_views(), view_class(format)),
            _ => return None,
        };
        Some(if holds { value } else { 0 })
    }

    fn size(self, pname: GLenum) -> Option<u64> {
        let (target, [width, height, layers]) = (self.target, self.target.greatest_size());
        let sides = match target {
            Target::Buffer => [caps().limits.buffer_texture_size(), 0, 0],
            Target::D1 => [width, 0, 0],
            Target::D1Array => [width, layers, 0],
            _ => [width, height, if target.has_depth() { layers } else { 0 }],
        };
        let samples = self.sample_counts().first().copied().filter(|_| self.is_texture()).unwrap_or(1);
        Some(match pname {
            gl::MAX_WIDTH => sides[0].into(),
            gl::MAX_HEIGHT => sides[1].into(),
            gl::MAX_DEPTH => sides[2].into(),
            gl::MAX_LAYERS => {
                if target.has_depth() && target != Target::D3 {
                    layers.into()
                } else {
                    0
                }
            }
            gl::MAX_COMBINED_DIMENSIONS => {
                sides.into_iter().chain([target.faces(), samples]).map(|factor| u64::from(factor.max(1))).product()
            }
            _ => return None,
        })
    }
}

fn image_class(layout: Layout) -> GLenum {
    match (layout.ty, layout.channels.len(), layout.bytes()) {
        (gl::UNSIGNED_INT_10F_11F_11F_REV, ..) => gl::IMAGE_CLASS_11_11_10,
        (gl::UNSIGNED_INT_2_10_10_10_REV, ..) => gl::IMAGE_CLASS_10_10_10_2,
        (_, 4, 16) => gl::IMAGE_CLASS_4_X_32,
        (_, 4, 8) => gl::IMAGE_CLASS_4_X_16,
        (_, 4, _) => gl::IMAGE_CLASS_4_X_8,
        (_, 2, 8) => gl::IMAGE_CLASS_2_X_32,
        (_, 2, 4) => gl::IMAGE_CLASS_2_X_16,
        (_, 2, _) => gl::IMAGE_CLASS_2_X_8,
        (.., 4) => gl::IMAGE_CLASS_1_X_32,
        (.., 2) => gl::IMAGE_CLASS_1_X_16,
        _ => gl::IMAGE_CLASS_1_X_8,
    }
}

fn view_class(format: Format) -> GLenum {
    let has_class = format.has_view_class() && format.internal == format.sized();
    match (format.compression, format.natural.bytes()) {
        (Some(Compression::Bc1), _) if format.bits(Channel::Alpha) == 0 => gl::VIEW_CLASS_S3TC_DXT1_RGB,
        (Some(Compression::Bc1), _) => gl::VIEW_CLASS_S3TC_DXT1_RGBA,
        (Some(Compression::Bc2), _) => gl::VIEW_CLASS_S3TC_DXT3_RGBA,
        (Some(Compression::Bc3), _) => gl::VIEW_CLASS_S3TC_DXT5_RGBA,
        (Some(Compression::Bc4 { .. }), _) => gl::VIEW_CLASS_RGTC1_RED,
        (Some(Compression::Bc5 { .. }), _) => gl::VIEW_CLASS_RGTC2_RG,
        (Some(Compression::Bc6 { .. }), _) => gl::VIEW_CLASS_BPTC_FLOAT,
        (Some(Compression::Bc7), _) => gl::VIEW_CLASS_BPTC_UNORM,
        _ if !has_class => gl::NONE,
        (_, 16) => gl::VIEW_CLASS_128_BITS,
        (_, 12) => gl::VIEW_CLASS_96_BITS,
        (_, 8) => gl::VIEW_CLASS_64_BITS,
        (_, 6) => gl::VIEW_CLASS_48_BITS,
        (_, 4) => gl::VIEW_CLASS_32_BITS,
        (_, 3) => gl::VIEW_CLASS_24_BITS,
        (_, 2) => gl::VIEW_CLASS_16_BITS,
        _ => gl::VIEW_CLASS_8_BITS,
    }
}

impl Context {
    pub unsafe fn glGetInternalformativ(
        &mut self,
        target: GLenum,
        internal: GLenum,
        pname: GLenum,
        capacity: GLsizei,
        data: *mut GLint,
    ) -> Result {
        let (capacity, values) = (client::size(capacity)?, self.format_parameter(target, internal, pname)?);
        let mut words: Vec<GLint> = values.iter().map(|&value| value as GLint).collect();
        // The one value that needs 64 bits comes as two words.
        words
            .extend(values.iter().filter(|_| pname == gl::MAX_COMBINED_DIMENSIONS).map(|value| (value >> 32) as GLint));
        words.truncate(capacity);
        // SAFETY: the application has room for `capacity` values.
        unsafe { client::output(data, words.len())? }.copy_from_slice(&words);
        Ok(())
    }

    pub unsafe fn glGetInternalformati64v(
        &mut self,
        target: GLenum,
        internal: GLenum,
        pname: GLenum,
        capacity: GLsizei,
        data: *mut GLint64,
    ) -> Result {
        let (capacity, mut values) = (client::size(capacity)?, self.format_parameter(target, internal, pname)?);
        values.truncate(capacity);
        // SAFETY: the application has room for `capacity` values.
        unsafe { client::output(data.cast::<u64>(), values.len())? }.copy_from_slice(&values);
        Ok(())
    }

    /// For what does not exist, every answer is zero.
    fn format_parameter(&self, target: GLenum, internal: GLenum, pname: GLenum) -> Result<Vec<u64>> {
        let target = if target == gl::RENDERBUFFER { Target::Renderbuffer } else { Target::of(target)? };
        let subject = self.format_at(target, internal).map(|format| Subject { target, format });
        if pname == gl::SAMPLES {
            return Ok(subject.iter().flat_map(|own| own.sample_counts()).map(|&count| count.into()).collect());
        }
        let usual = Subject { target, format: Format::known(gl::RGBA8) };
        let answer = subject.unwrap_or(usual).answer(pname).ok_or(Error::InvalidEnum)?;
        Ok(vec![if subject.is_some() { answer } else { 0 }])
    }

    fn format_at(&self, target: Target, internal: GLenum) -> Option<Format> {
        self.internal_format(internal).filter(|format| match target {
            Target::Buffer => self.buffer_texture_format(internal).is_ok(),
            Target::Renderbuffer => format.suits_renderbuffers(),
            _ if target.is_multisampled() => {
                format.suits_renderbuffers() && !format.multisampled(target).sample_counts(target).is_empty()
            }
            Target::D3 if !format.class().is_color() => false,
            _ => format.compression.is_none_or(|compression| check_target(target, compression).is_ok()),
        })
    }
}
