//! `glGetCompressedTexImage` and its kin.
//!
//! A texture that the host holds decoded gives the application's own blocks where they still match its texels, and
//! newly encoded ones elsewhere.

use super::compressed::is_aligned;
use super::{Region, Texture};
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::format::Format;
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
        let mut blocks = texture.contents.lock().blocks.load(compression, region)?;
        let decoded = compression.decode(&blocks, region.size, format.natural)?;
        let decoded = decoded.swizzled(format.base.read_back()).convert(format.natural)?;
        let texels = self.download(texture, region)?.convert(format.natural)?;
        compression.update_blocks(&mut blocks, &decoded, &texels, region.size);
        Ok(blocks)
    }
}
