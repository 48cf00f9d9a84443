//! Gives a texture the storage that an ES image unit needs, and says what is left to the shader.
//!
//! ES has few image formats. A texture in another is seen through a unit of the same texel size where there is one,
//! and otherwise moves to the smallest format that holds it exactly.

use glslate::emulation::ImageEmulation;
use glslate::reflect::{Dimension, ImageFormat};

use super::{Target, Texture};
use crate::context::Context;
use crate::error::{self, Error, Result};
use crate::format::{Format, image_holder};
use crate::gl::{self, types::*};
use crate::host::{self, gles};

/// How the host's unit is bound, and what the shader makes of it.
#[derive(Clone, Copy)]
pub struct Access {
    pub format: ImageFormat,
    pub emulation: Option<ImageEmulation>,
}

fn is_in_es(format: ImageFormat) -> bool {
    format.for_essl() == format
}

/// The ES format whose texels are this many bytes of plain bits.
fn bits_of_size(bytes: usize) -> Option<ImageFormat> {
    match bytes {
        4 => Some(ImageFormat::R32ui),
        8 => Some(ImageFormat::Rgba16ui),
        16 => Some(ImageFormat::Rgba32ui),
        _ => None,
    }
}

impl Access {
    fn direct(format: ImageFormat) -> Self {
        Self { format, emulation: None }
    }

    fn converted(texture: ImageFormat, held_as: ImageFormat) -> Self {
        Self { format: held_as, emulation: Some(ImageEmulation { texture, held_as }) }
    }

    /// What a texture of the image's own format will get.
    pub fn usual(seen: ImageFormat, dimension: Dimension) -> Self {
        match bits_of_size(seen.texels().bytes() as usize) {
            _ if is_in_es(seen) => Self::direct(seen),
            _ if dimension != Dimension::Buffer => Self::converted(seen, image_holder(seen)),
            // A buffer's bytes cannot move.
            Some(bits) => Self::converted(bits, bits),
            None => Self::converted(seen, ImageFormat::R32ui),
        }
    }

    /// For a texture that stays where it is.
    fn in_place(own: Format, seen: ImageFormat) -> Option<Self> {
        let (texture, held_as) = (own.image_format(), own.host_image_format());
        let bits = bits_of_size(own.layout.bytes()).filter(|_| !own.loses_bits());
        match (texture.zip(held_as), bits) {
            (_, Some(_)) if is_in_es(seen) => Some(Self::direct(seen)),
            (Some((texture, held_as)), _) if texture == seen || bits.is_none() => {
                Some(Self::converted(texture, held_as))
            }
            (_, bits) => bits.map(|bits| Self::converted(bits, bits)),
        }
    }
}

impl Context {
    /// The texture has this level.
    pub(super) fn hold_as_image(&mut self, texture: &Texture, level: u32, seen: ImageFormat) -> Result<Access> {
        let own = texture.image(level, 0).ok_or(Error::InvalidOperation)?.format;
        let contents = texture.contents.lock();
        let (is_fixed, is_shared) =
            (contents.fixed_on_host, contents.view.storage_levels.is_some() || contents.has_views);
        drop(contents);
        // Atomic functions need a whole texel in one word.
        let is_word = matches!(seen, ImageFormat::R32ui | ImageFormat::R32i);
        let held_as: fn(Format) -> Format = match own.host_image_format() {
            _ if is_word && own.image_format() != Some(seen) => Format::renderable,
            Some(_) => std::convert::identity,
            None => Format::for_images,
        };
        if !is_shared && (!is_fixed || held_as(own).host != own.host) {
            self.move_images(texture, true, held_as)?;
        }
        let held = texture.image(level, 0).ok_or(Error::InvalidOperation)?.format;
        Access::in_place(held, seen)
            .ok_or_else(|| error::unsupported("an image of 8-bit or 16-bit texels in a texture that has views"))
    }

    /// The host's texture to bind for a buffer texture, which is `alias` if the texture's own format will not do.
    pub(super) fn hold_buffer_as_image(
        &self,
        texture: &Texture,
        seen: ImageFormat,
        alias: GLuint,
    ) -> Result<(GLuint, Access)> {
        if Target::Buffer.is_buffer_copy() {
            return Err(error::unsupported("buffer images, on a host with no buffer textures"));
        }
        let (own, range) =
            (texture.image(0, 0).ok_or(Error::InvalidOperation)?.format, texture.contents.lock().buffer.clone());
        let access = Access::usual(seen, Dimension::Buffer);
        let per_unit = access.format.texels().bytes() / seen.texels().bytes();
        if self.buffer_texels(&range, own)? > host::get().limits.buffer_texels.saturating_mul(per_unit) {
            error::warn_once("buffer images longer than the host's buffer textures; the rest cannot be reached");
        }
        if own.host == access.format.gl_enum() {
            return Ok((texture.host_name(), access));
        }
        let (format, buffer) = (access.format.gl_enum(), range.buffer.host_name());
        self.with_host_texture(Target::Buffer, alias, |_| match range.size {
            Some(size) => gles::TexBufferRange(gl::TEXTURE_BUFFER, format, buffer, range.offset, size),
            None => gles::TexBuffer(gl::TEXTURE_BUFFER, format, buffer),
        });
        Ok((alias, access))
    }
}
