//! Giving a texture texels or blocks. What the device does not take as it is, is converted here.

use super::Placed;
use crate::backend::{Memory, Packing, Region, Target, TexelData};
use crate::emulate::transfer::Span;
use crate::emulate::{Renderer, Transfer};
use crate::error::{Error, Result};
use crate::pixels::Pixels;
use crate::state::texture::Texture;

/// Where an upload's texels come from.
pub enum Source {
    Application(Transfer),
    Pixels(Pixels),
}

impl Renderer {
    pub fn pixels_of(&mut self, source: Source) -> Result<Pixels> {
        match source {
            Source::Application(transfer) => self.unpack(&transfer),
            Source::Pixels(pixels) => Ok(pixels),
        }
    }

    /// Replaces the texels of a region that lies within the texture.
    pub fn upload(&mut self, texture: &Texture, region: Region, source: Source) -> Result {
        let compression = texture.image_under(region)?.format.compression;
        crate::error::ensure(compression.is_none_or(|own| own.takes_texels()), Error::InvalidOperation)?;
        if region.is_empty() {
            return Ok(());
        }
        let placed = self.place_decoded(texture, region)?;
        let format = placed.image.format;
        match source {
            Source::Application(transfer) if format.plain_layout().is_some_and(|plain| transfer.is_plain(plain)) => {
                let (id, region) = placed.on_device();
                self.backend.write_texels(
                    id,
                    region,
                    transfer.texel_data(format.layout, texture.target == Target::D1Array)?,
                );
                Ok(())
            }
            _ => self.pixels_of(source).and_then(|pixels| self.write_pixels(&placed, pixels)),
        }
    }

    /// Where a region is, after decoding the texture if the device holds it compressed.
    pub(super) fn place_decoded(&mut self, texture: &Texture, region: Region) -> Result<Placed> {
        let placed = self.place(texture, region)?;
        if placed.image.format.device_compression().is_none() {
            return Ok(placed);
        }
        self.make_renderable(texture)?;
        let placed = self.place(texture, region)?;
        match placed.image.format.device_compression() {
            Some(_) => Err(crate::error::unsupported("plain texels for a compressed texture that has views")),
            None => Ok(placed),
        }
    }

    pub(super) fn write_pixels(&mut self, placed: &Placed, pixels: Pixels) -> Result {
        let (format, (id, region)) = (placed.image.format, placed.on_device());
        let bytes = format.encode(pixels)?;
        let packing = Packing::tight(format.layout, region.size);
        if placed.storage.target != Target::Renderbuffer {
            self.backend.write_texels(id, region, TexelData { memory: Memory::Process(&bytes), packing });
            return Ok(());
        }
        let area @ [.., width, height] = region.rectangle();
        let (_owner, copy) = self.temporary(format, 0, [width, height])?;
        self.backend.write_texels(
            copy.texture,
            Region::whole(0, 0, region.size),
            TexelData { memory: Memory::Process(&bytes), packing },
        );
        self.blit(crate::emulate::BlitRequest::raw(
            (copy.plane(), [0, 0, width, height]),
            (placed.plane(Some(0)), area),
        ))
    }

    /// Replaces the blocks of a region of a compressed texture, with as many as fill it.
    pub fn upload_blocks(&mut self, texture: &Texture, region: Region, blocks: &Span) -> Result {
        if region.is_empty() {
            return Ok(());
        }
        let placed = self.place(texture, region)?;
        match placed.image.format.device_compression() {
            Some(_) => self.write_blocks(&placed, blocks.memory()?),
            None => self.read_span(blocks).and_then(|blocks| self.store_blocks(texture, region, &blocks)),
        }
    }

    /// The same, from our own memory.
    pub fn store_blocks(&mut self, texture: &Texture, region: Region, blocks: &[u8]) -> Result {
        let placed = self.place(texture, region)?;
        let format = placed.image.format;
        let compression = format.compression.ok_or(Error::InvalidOperation)?;
        if format.device_compression().is_some() {
            return self.write_blocks(&placed, Memory::Process(blocks));
        }
        texture.contents.lock().blocks.store(compression, region, blocks);
        self.write_pixels(&placed, compression.decode(blocks, region.size, format.natural)?)
    }

    pub(super) fn write_blocks(&mut self, placed: &Placed, memory: Memory<&[u8]>) -> Result {
        let (format, (id, region)) = (placed.image.format, placed.on_device());
        let bytes = format.compression.ok_or(Error::InvalidOperation)?.image_bytes(region.size);
        self.backend.write_texels(
            id,
            region,
            TexelData { memory, packing: Packing::Blocks { format: format.on_device(), bytes } },
        );
        Ok(())
    }
}
