//! Gives a texture the storage that an image unit needs, and says what is left to the shader.
//!
//! A device may have few image formats. A texture in another is seen through a unit of the same texel size where there is one,
//! and otherwise moves to the smallest format that holds it exactly.

use glslate::emulation::ImageEmulation;
use glslate::reflect::ImageFormat;

use super::buffer_texture::BufferImage;
use crate::backend::{BoundImage, Target, TextureSlot};
use crate::emulate::Renderer;
use crate::error::{self, Result};
use crate::state::State;
use crate::state::format::{Format, image_holder, is_storable};
use crate::state::texture::Texture;

/// What an image needs of its program's variant.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ImageNeeds {
    /// The format that the shader sees it in, if it has one.
    pub seen: Option<ImageFormat>,
    pub emulation: Option<ImageEmulation>,
    /// If it is a storage block.
    pub storage: Option<BufferImage>,
}

/// For a texture of the image's own format.
pub fn usual_image_emulation(slot: &TextureSlot, seen: ImageFormat) -> Option<ImageEmulation> {
    Access::exchanged(slot, seen).unwrap_or(Access::usual(seen)).emulation
}

/// How the device's unit is bound, and what the shader makes of it.
#[derive(Clone, Copy)]
struct Access {
    format: ImageFormat,
    emulation: Option<ImageEmulation>,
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
    fn usual(seen: ImageFormat) -> Self {
        if is_storable(seen) { Self::direct(seen) } else { Self::converted(seen, image_holder(seen)) }
    }

    /// Only words can be exchanged atomically on every device.
    fn exchanged(slot: &TextureSlot, seen: ImageFormat) -> Option<Self> {
        (slot.may_exchange && seen == ImageFormat::R32f)
            .then(|| Self::converted(ImageFormat::R32ui, ImageFormat::R32ui))
    }

    /// For a texture that stays where it is.
    fn in_place(own: Format, seen: ImageFormat) -> Option<Self> {
        let (texture, held_as) = (own.image_format(), own.device_image_format());
        let bits = bits_of_size(own.layout.bytes()).filter(|_| !own.loses_bits());
        let has_same_bits = !own.loses_bits() && own.layout.bytes() == seen.texels().bytes() as usize;
        match (texture.zip(held_as), bits) {
            _ if has_same_bits && is_storable(seen) => Some(Self::direct(seen)),
            (Some((texture, held_as)), _) if texture == seen || bits.is_none() => {
                Some(Self::converted(texture, held_as))
            }
            (_, bits) => bits.map(|bits| Self::converted(bits, bits)),
        }
    }
}

impl Renderer {
    /// What an image finds on a unit.
    pub(in crate::emulate) fn bind_image(
        &mut self,
        state: &State,
        unit: usize,
        slot: &TextureSlot,
    ) -> Result<(Option<BoundImage>, ImageNeeds)> {
        let Some(unit) = state.textures.images.get(unit) else { return Ok(Default::default()) };
        let of_unit = || unit.texture.as_ref().and(ImageFormat::from_gl_enum(unit.format));
        let Some(seen) = slot.format.or_else(of_unit) else { return Ok(Default::default()) };
        let mut needs = ImageNeeds { seen: Some(seen), emulation: usual_image_emulation(slot, seen), storage: None };
        // GL gives zeros for a texture whose texels have another size.
        let fits = |texture: &&Texture| {
            let image = texture
                .image(unit.level, 0)
                .filter(|image| image.format.compression.is_none() && image.format.class().is_color());
            image.is_some_and(|image| image.format.natural.bytes() == seen.texels().bytes() as usize)
        };
        let texture = unit.texture.as_deref().filter(fits);
        if Target::of_shape(slot.shape) == Target::Buffer {
            needs.storage = BufferImage::of(texture, seen);
            if needs.storage.is_some() {
                return Ok((None, ImageNeeds { emulation: None, ..needs }));
            }
        }
        let Some(texture) = texture else { return Ok((None, needs)) };
        let access = match (texture.target, Access::exchanged(slot, seen)) {
            (Target::Buffer, exchanged) => exchanged.unwrap_or(Access::usual(seen)),
            (_, Some(exchanged)) => {
                let of_words = self.hold_as_image(texture, unit.level, exchanged.format)?;
                if of_words.emulation.is_none() { exchanged } else { of_words }
            }
            (_, None) => self.hold_as_image(texture, unit.level, seen)?,
        };
        let storage = texture.contents.lock().held(texture.target, unit.level, 0).and_then(|held| held.storage.clone());
        let bound = storage.map(|storage| BoundImage {
            texture: storage.texture.id(),
            level: unit.level - storage.levels.start,
            layer: (!unit.is_layered).then_some(unit.layer),
            usage: unit.usage,
            format: access.format,
        });
        Ok((bound, ImageNeeds { emulation: access.emulation, ..needs }))
    }

    /// The texture has this level.
    fn hold_as_image(&mut self, texture: &Texture, level: u32, seen: ImageFormat) -> Result<Access> {
        // Atomic functions need a whole texel in one word.
        let is_word = matches!(seen, ImageFormat::R32ui | ImageFormat::R32i);
        self.hold_as(texture, |own| match own.device_image_format() {
            _ if texture.target.is_multisampled() => own,
            _ if is_word && own.image_format() != Some(seen) => own.renderable(),
            Some(_) => own,
            None => own.for_images(),
        })?;
        if texture.target == Target::Cube {
            self.gather_faces(texture, level)?;
        }
        let access = texture.image(level, 0).and_then(|image| Access::in_place(image.format, seen));
        access.ok_or_else(|| error::unsupported("an image of 8-bit or 16-bit texels in a texture that has views"))
    }
}
