//! Buffer textures on image units. One that the host's own images cannot reach is bound as a storage buffer.

use glslate::reflect::ImageFormat;

use super::Target;
use crate::buffer::BufferRange;
use crate::context::Context;
use crate::error::Result;
use crate::format::is_in_es;
use crate::host;

/// What a shader needs to find a buffer image's texels in its storage block.
#[derive(Clone, Copy, Default)]
pub struct BufferImage {
    pub first_word: u32,
    pub texels: u32,
}

/// Whether a buffer image in this format is a storage block whatever is bound.
pub fn is_always_storage(seen: ImageFormat) -> bool {
    !is_in_es(seen) || Target::Buffer.is_buffer_copy()
}

impl Context {
    /// The buffer on an image unit, its texel count, and whether the host's own texture has it as the shader sees it.
    fn buffer_on(&self, unit: u32, seen: ImageFormat) -> Result<Option<(BufferRange, u32, bool)>> {
        let texture = self.textures.images.texture(unit).filter(|texture| texture.target == Target::Buffer);
        let format = texture.and_then(|texture| texture.image(0, 0)).map(|image| image.format);
        // GL gives zeros for a texture whose texels have another size.
        let format = format.filter(|format| format.natural.bytes() == seen.texels().bytes() as usize);
        let Some((texture, format)) = texture.zip(format) else { return Ok(None) };
        let range = texture.contents.lock().buffer.clone();
        let texels = self.buffer_texels(&range, format)?;
        Ok(Some((range, texels, format.host == seen.gl_enum() && texels <= host::get().limits.buffer_texels)))
    }

    pub fn buffer_image_is_storage(&self, unit: u32, seen: ImageFormat) -> Result<bool> {
        Ok(is_always_storage(seen) || self.buffer_on(unit, seen)?.is_some_and(|(.., is_direct)| !is_direct))
    }

    /// Puts the whole buffer at one of the host's storage bindings, whose offsets are coarser than a texture's.
    pub fn bind_buffer_image(&mut self, unit: u32, seen: ImageFormat, host_index: u32) -> Result<BufferImage> {
        let Some((range, texels, _)) = self.buffer_on(unit, seen)? else { return Ok(BufferImage::default()) };
        let first_word = (range.offset / 4) as u32;
        self.put_storage_on_host(&BufferRange::whole(range.buffer), host_index);
        Ok(BufferImage { first_word, texels })
    }
}
