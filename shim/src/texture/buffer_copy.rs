//! Buffer textures on a host that has none. Each is a 2D texture, filled from its buffer at every draw that samples it,
//! because a map, a shader or another context can change a buffer unseen.

use std::ptr::{null, without_provenance};

use super::sampling::Sampling;
use super::{Image, Target, Texture};
use crate::buffer::BufferRange;
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, gles};
use crate::pixels::Direction;

/// The ESSL looks for texel `i` at `(i % WIDTH, i / WIDTH)`.
const WIDTH: u32 = 2048;

/// `GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT`
pub const OFFSET_ALIGNMENT: u32 = 16;

/// `GL_MAX_TEXTURE_BUFFER_SIZE`
pub fn greatest_texel_count() -> u32 {
    WIDTH * host::get().limits.texture_size
}

/// Under any other sampling, ES may count the copy incomplete.
pub(super) fn sampling() -> Sampling {
    Sampling::default().with(gl::TEXTURE_MIN_FILTER, gl::NEAREST).with(gl::TEXTURE_MAG_FILTER, gl::NEAREST)
}

impl Context {
    /// The checks of the host's `glTexBufferRange`.
    pub(super) fn check_buffer_copy(&self, range: &BufferRange) -> Result {
        if let Some(size) = range.size {
            let (offset, size) = (client::size(range.offset)?, client::size(size)?);
            let fits = size > 0 && offset + size <= self.buffer_size(range.buffer.host_name())?;
            ensure(fits && offset.is_multiple_of(OFFSET_ALIGNMENT as usize), Error::InvalidValue)?;
        }
        Ok(())
    }

    /// Copies the buffer's texels on the GPU, and records their count as the width of the texture's image.
    pub(super) fn refresh_buffer_copy(&mut self, texture: &Texture) -> Result {
        let range = texture.contents.lock().buffer.clone();
        let Some(Image { size: [old_count, ..], format, .. }) = texture.image(0, 0).filter(|_| !range.buffer.is_none())
        else {
            return Ok(());
        };
        let (offset, texel_bytes) = (client::size(range.offset)?, format.natural.bytes());
        let available = self.buffer_size(range.buffer.host_name())?.saturating_sub(offset);
        let bytes = range.size.map_or(available, |size| available.min(size as usize));
        let count = (bytes / texel_bytes).min(greatest_texel_count() as usize) as u32;

        let (whole_rows, rest) = (count / WIDTH, count % WIDTH);
        let (layout, ty) = (format.natural.format, format.natural.ty);
        let allocate = |target| {
            let (internal, rows) = (format.internal as GLint, count.div_ceil(WIDTH) as GLsizei);
            // SAFETY: there are no pixels.
            unsafe { gles::TexImage2D(target, 0, internal, WIDTH as GLsizei, rows, 0, layout, ty, null()) };
        };
        let fill = |target| {
            for (row, width, rows) in [(0, WIDTH, whole_rows), (whole_rows, rest, 1)] {
                let start = without_provenance(offset + (row * WIDTH) as usize * texel_bytes);
                let [row, width, rows] = [row, width, rows].map(|value| value as GLint);
                if width * rows > 0 {
                    // SAFETY: a buffer is bound, so `start` is an offset, which the host checks.
                    unsafe { gles::TexSubImage2D(target, 0, 0, row, width, rows, layout, ty, start) };
                }
            }
        };
        let copy = |context: &mut Self| {
            if count != old_count {
                context.edit_texture(texture, allocate);
            }
            context.with_host_buffer(gl::PIXEL_UNPACK_BUFFER, range.buffer.host_name(), |_| {
                context.edit_texture(texture, fill)
            });
        };
        error::checked(|| self.with_own_pixels(Direction::Unpack, copy))?;
        texture.contents.lock().set_image(Target::Buffer, 0, 0, Image::new([count, 1, 1], format));
        Ok(())
    }
}
