//! `glGetCompressedTexImage` and its kin.

use super::compressed::is_aligned;
use super::{Region, Texture};
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::{BLOCK_SIDE, Format};
use crate::gl::{self, types::*};

impl Context {
    /// # Safety
    /// With no pack buffer, `pixels` has room for `capacity` bytes.
    pub(super) unsafe fn get_blocks(
        &mut self,
        texture: &Texture,
        region: Option<Region>,
        (capacity, pixels): (GLsizei, *mut c_void),
    ) -> Result {
        let region = region.ok_or(Error::InvalidOperation)?;
        let image = texture.image_under(region)?;
        let compression =
            image.format.compression.filter(|_| is_aligned(region, image)).ok_or(Error::InvalidOperation)?;
        let fits = usize::try_from(capacity).is_ok_and(|capacity| compression.image_bytes(region.size) <= capacity);
        ensure(fits || self.bound_buffer(gl::PIXEL_PACK_BUFFER) != 0, Error::InvalidOperation)?;
        if region.is_empty() {
            return Ok(());
        }
        let blocks = self.download_blocks(texture, region, image.format)?;
        // SAFETY: the blocks are within the caller's capacity.
        unsafe { self.pack_bytes(pixels, &blocks) }
    }

    /// The blocks of a region that is aligned and not empty.
    pub(super) fn download_blocks(&mut self, texture: &Texture, region: Region, format: Format) -> Result<Vec<u8>> {
        if format.host_compression().is_some() {
            return self.download_bits(texture, region, format);
        }
        let compression = format.compression.ok_or(Error::InvalidOperation)?;
        let kept = texture.contents.lock().blocks.clone();
        let steps = |axis: usize| (region.offset[axis]..).take(region.size[axis] as usize).step_by(BLOCK_SIDE as usize);
        let mut blocks = Vec::new();
        for layer in region.layers() {
            for y in steps(1) {
                for x in steps(0) {
                    blocks.extend(kept.get(compression, region.level, [x, y, layer]).unwrap_or_default());
                }
            }
        }
        let texels = self.download(texture, region)?.convert(format.natural)?;
        let decoded = compression.decode(&blocks, region.size, format.natural)?.swizzled(format.base.read_back());
        if blocks.len() != compression.image_bytes(region.size) || decoded.convert(format.natural)? != texels {
            return Err(error::unsupported("reading the blocks of a texture that was given plain texels"));
        }
        Ok(blocks)
    }
}
