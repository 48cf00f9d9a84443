//! Reading a texture's texels or blocks. A back end reads only attachments, so each layer becomes one.

use super::Placed;
use crate::backend::{Abilities, Region, caps};
use crate::emulate::Renderer;
use crate::error::{Error, Result};
use crate::gl;
use crate::pixels::Pixels;
use crate::state::format::{BLOCK_SIDE, Compression, Format};
use crate::state::texture::Texture;

impl Renderer {
    pub fn download(&mut self, placed: &Placed) -> Result<Pixels> {
        let (format, region) = (placed.image.format, placed.region);
        if let Some(compression) = format.device_compression() {
            let [width, height, _] = placed.image.size;
            let whole = Region::whole(region.level, region.offset[2], [width, height, region.size[2]]);
            let blocks = self.download_bits(&Placed { region: whole, ..placed.clone() })?;
            let decoded = compression.decode(&blocks, whole.size, format.natural)?;
            let part = decoded.cropped(whole.size, [region.offset[0], region.offset[1], 0], region.size);
            return Ok(part.swizzled(format.base.read_back()));
        }
        let has_bits = format.class().is_color() && caps().has(Abilities::COPY_IMAGE);
        let needs_sampling = format.caps().read_layout.is_none();
        let is_attached = |renderer: &mut Self| renderer.backend.supports(&placed.plane(Some(0)).aspect().into());
        if !format.is_renderable() || has_bits && needs_sampling || !is_attached(self) {
            return format.decode(Pixels::new(format.layout, self.download_bits(placed)?));
        }
        let mut layers = placed.planes().map(|plane| self.read_plane(plane, format.class(), region.rectangle()));
        let first = layers.next().ok_or(Error::InvalidValue)??;
        layers.try_fold(first, |mut all, layer| {
            all.bytes.append(&mut layer?.bytes);
            Ok(all)
        })
    }

    /// The blocks or texels of a format that cannot be read as an attachment, through an integer texture of the same size.
    pub(super) fn download_bits(&mut self, placed: &Placed) -> Result<Vec<u8>> {
        let (format, (texture, region)) = (placed.image.format, placed.on_device());
        let carrier =
            Format::known(match format.device_compression().map_or(format.layout.bytes(), Compression::block_bytes) {
                1 => gl::R8UI,
                2 => gl::R16UI,
                4 => gl::R32UI,
                8 => gl::RG32UI,
                _ => gl::RGBA32UI,
            });
        let side = if format.device_compression().is_some() { BLOCK_SIDE } else { 1 };
        let units = [0, 1].map(|axis| region.size[axis].div_ceil(side) as i32);
        let (_owner, staging) = self.temporary(carrier, 0, units)?;
        let mut bits = Vec::new();
        for layer in region.layers() {
            let from = Region {
                offset: [region.offset[0], region.offset[1], layer],
                size: [region.size[0], region.size[1], 1],
                ..region
            };
            self.copy_texels(
                (texture, from),
                (staging.texture, Region::whole(0, 0, [units[0] as u32, units[1] as u32, 1])),
            )?;
            bits.extend(
                self.read_plane(staging.plane(), carrier.class(), [0, 0, units[0], units[1]])?
                    .convert(carrier.layout)?,
            );
        }
        Ok(bits)
    }

    /// The blocks of a region that is aligned and not empty. A texture that the device holds decoded gives the
    /// application's own where they still match its texels, and newly encoded ones elsewhere.
    pub fn download_blocks(&mut self, texture: &Texture, region: Region) -> Result<Vec<u8>> {
        let placed = self.place(texture, region)?;
        let format = placed.image.format;
        if format.device_compression().is_some() {
            return self.download_bits(&placed);
        }
        let compression = format.compression.ok_or(Error::InvalidOperation)?;
        let mut blocks = texture.contents.lock().blocks.load(compression, region)?;
        let decoded = compression.decode(&blocks, region.size, format.natural)?;
        let decoded = decoded.swizzled(format.base.read_back()).convert(format.natural)?;
        let texels = self.download(&placed)?.convert(format.natural)?;
        compression.update_blocks(&mut blocks, &decoded, &texels, region.size);
        Ok(blocks)
    }
}
