//! Gives a texture the storage that an ES image unit needs, and says what is left to the shader.
//!
//! ES has few image formats. A texture in another is seen through a unit of the same texel size where there is one,
//! and otherwise moves to the smallest format that holds it exactly.

use glslate::emulation::ImageEmulation;
use glslate::reflect::ImageFormat;

use super::Texture;
use crate::context::Context;
use crate::error::{self, Error, Result};
use crate::format::{Format, image_holder, is_in_es};

/// How the host's unit is bound, and what the shader makes of it.
#[derive(Clone, Copy)]
pub struct Access {
    pub format: ImageFormat,
    pub emulation: Option<ImageEmulation>,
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
    pub fn usual(seen: ImageFormat) -> Self {
        if is_in_es(seen) { Self::direct(seen) } else { Self::converted(seen, image_holder(seen)) }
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
}
