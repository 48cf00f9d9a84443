//! Copies into textures, from the read framebuffer and from other images.

use super::{Placed, Source};
use crate::backend::{Abilities, Fault, Memory, Region, TextureId, caps};
use crate::emulate::image::needs_pass;
use crate::emulate::{BlitRequest, Renderer};
use crate::error::{self, Result};
use crate::pixels::Pixels;
use crate::state::format::{Base, Format};
use crate::state::framebuffer::Plane;
use crate::state::legacy::pixel_transfer::PixelTransfer;
use crate::state::texture::Texture;

/// Whether the device's bits for the two are the application's, or at least differ from those in the same way.
fn are_copied_by_device(from: Format, to: Format) -> bool {
    // The device's copy would leave behind the blocks that are kept for a decoded texture.
    let is_decoded = |format: Format| format.compression.is_some() && format.device_compression().is_none();
    let held_alike = from.held_as == to.held_as && from.natural == to.natural && !is_decoded(from) && !is_decoded(to);
    let sizes = |format: Format| {
        (!format.loses_bits() && format.compression.is_none()).then(|| [format.natural.bytes(), format.layout.bytes()])
    };
    held_alike || sizes(from).is_some() && sizes(from) == sizes(to) || !from.is_substituted() && !to.is_substituted()
}

impl Renderer {
    pub(in crate::emulate) fn copy_texels(&mut self, from: (TextureId, Region), to: (TextureId, Region)) -> Result {
        if !caps().has(Abilities::COPY_IMAGE) {
            return Err(error::unsupported("copying the bits of an image, on a device that has no such copy"));
        }
        Ok(self.backend.copy_texels(from, to)?)
    }

    /// `glCopyImageSubData`, between regions that are not empty.
    pub fn copy_image(
        &mut self,
        (from, from_region): (&Texture, Region),
        (to, to_region): (&Texture, Region),
    ) -> Result {
        let (source, destination) = (self.place(from, from_region)?, self.place(to, to_region)?);
        let (from_format, to_format) = (source.image.format, destination.image.format);
        if are_copied_by_device(from_format, to_format) {
            return self.copy_texels(source.on_device(), destination.on_device());
        }
        if source.image.samples > 0 {
            return Err(error::unsupported("reinterpreting the samples of a format that the device lacks"));
        }
        let bits = match from_format.compression {
            Some(_) => self.download_blocks(from, from_region)?,
            None => self.download(&source)?.convert(from_format.natural)?,
        };
        match to_format.compression {
            Some(_) => self.store_blocks(to, to_region, &bits),
            None => self.write_pixels(&destination, Pixels::new(to_format.natural, bits)),
        }
    }

    /// Copies the values of a region to one of the same size and internal format.
    pub(super) fn copy_converting(&mut self, from: &Placed, to: &Placed) -> Result {
        let (from_format, to_format) = (from.image.format, to.image.format);
        let is_bitwise = from_format.held_as == to_format.held_as
            || from_format.is_held_like(to_format) && from_format.compression.is_none();
        if is_bitwise && caps().has(Abilities::COPY_IMAGE) {
            match self.backend.copy_texels(from.on_device(), to.on_device()) {
                Err(Fault::Declined) => {}
                outcome => return Ok(outcome?),
            }
        }
        if to_format.device_compression().is_some() {
            return self.download_bits(from).and_then(|blocks| self.write_blocks(to, Memory::Process(&blocks)));
        }
        let converts_signed = from_format.held_as != to_format.held_as && from_format.caps().read_layout.is_none();
        if !from_format.is_renderable() || !to_format.is_renderable() || converts_signed {
            return self.download(from).and_then(|pixels| self.write_pixels(to, pixels));
        }
        let area = from.region.rectangle();
        from.planes().zip(to.planes()).try_for_each(|(from, to)| self.blit(BlitRequest::raw((from, area), (to, area))))
    }

    /// `glCopyTexSubImage*`. The source has this size.
    pub fn copy_from_plane(
        &mut self,
        (source, size): (Plane, [i32; 2]),
        [x, y]: [i32; 2],
        texture: &Texture,
        region: Region,
        operations: &PixelTransfer,
    ) -> Result {
        // So far out, no pixel is in the framebuffer, and the copy's result is undefined.
        let is_far = |origin: i32| origin.unsigned_abs() > 1 << 30;
        if region.is_empty() || is_far(x) || is_far(y) {
            return Ok(());
        }
        let placed = self.place_decoded(texture, region)?;
        let (from, format, area @ [.., width, height]) = (source.format, placed.image.format, region.rectangle());
        let keeps_alpha = needs_pass(from, format, false)
            || !from.hides_channels()
            || format.base == from.base
            || from.base == Base::Rgb && format.hides_alpha();
        let keeps_sign =
            format.class() != crate::pixels::Class::Integer || from.component_type() == format.component_type();
        let is_changed = operations.changes(format.class());
        let is_blitted = format.is_renderable() && keeps_alpha && keeps_sign && !is_changed;
        if !is_blitted || from.always_converts() != format.always_converts() {
            let pixels = self.read_plane(source, format.class(), [x, y, width, height * region.size[2] as i32])?;
            let pixels = if is_changed { operations.changed(format.class(), pixels)? } else { pixels };
            return self.upload(texture, region, Source::Pixels(pixels));
        }
        // Each layer of a 1D array takes one row.
        placed.planes().zip(y..).try_for_each(|(to, y)| {
            self.blit(BlitRequest { extent: size, ..BlitRequest::raw((source, [x, y, width, height]), (to, area)) })
        })
    }
}
