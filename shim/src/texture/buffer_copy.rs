//! Buffer textures that the host cannot read in place: it has none, they are longer than its own, or they need a
//! swizzle. Each unit has a 2D texture for them, filled on the GPU at every draw that samples it, because a map, a
//! shader or another context can change a buffer unseen.

use std::ptr::without_provenance;

use glslate::emulation::SamplerEmulation;

use super::sampling::Sampling;
use super::{Target, Texture};
use crate::buffer::BufferRange;
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::{Base, Format};
use crate::gl::{self, types::*};
use crate::host::{self, gles};
use crate::names::HostObject;
use crate::pixels::{Direction, Swizzle};

/// The ESSL looks for texel `i` at `(i % WIDTH, i / WIDTH)`.
const WIDTH: u32 = 2048;

/// `GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT`, on a host with no buffer textures.
pub const OFFSET_ALIGNMENT: u32 = 16;

#[derive(Default)]
pub struct BufferCopy {
    /// With its format, and the rows that it has room for.
    storage: Option<(HostObject, Format, u32)>,
    texels: u32,
}

impl BufferCopy {
    pub fn host_name(&self) -> GLuint {
        self.storage.as_ref().map_or(0, |(texture, ..)| texture.name())
    }

    pub fn texels(&self) -> u32 {
        self.texels
    }
}

/// `GL_MAX_TEXTURE_BUFFER_SIZE`
pub fn greatest_texel_count() -> u32 {
    let limits = &host::get().limits;
    limits.buffer_texels.max(WIDTH * limits.texture_size)
}

/// From the channels of [`Format::for_buffers`] to what a shader reads.
fn swizzle(format: Format) -> Swizzle {
    match format.base {
        Base::Alpha => Swizzle([gl::ZERO, gl::ZERO, gl::ZERO, gl::RED]),
        Base::LuminanceAlpha => Swizzle([gl::RED, gl::RED, gl::RED, gl::GREEN]),
        Base::Luminance | Base::Intensity => format.base.sampled(),
        _ => Swizzle::IDENTITY,
    }
}

fn allocate(format: Format, rows: u32) {
    gles::TexStorage2D(gl::TEXTURE_2D, 1, format.host, WIDTH as GLsizei, rows as GLsizei);
    for (pname, channel) in (gl::TEXTURE_SWIZZLE_R..).zip(swizzle(format).0) {
        gles::TexParameteri(gl::TEXTURE_2D, pname, channel as GLint);
    }
}

/// The buffer is bound for unpacking.
fn fill(format: Format, offset: usize, texels: u32) {
    let (whole_rows, rest, layout) = (texels / WIDTH, texels % WIDTH, format.layout);
    for (row, width, rows) in [(0, WIDTH, whole_rows), (whole_rows, rest, 1)] {
        let start = without_provenance(offset + (row * WIDTH) as usize * layout.bytes());
        let [row, width, rows] = [row, width, rows].map(|value| value as GLint);
        if width * rows > 0 {
            // SAFETY: a buffer is bound, so `start` is an offset, which the host checks.
            unsafe { gles::TexSubImage2D(gl::TEXTURE_2D, 0, 0, row, width, rows, layout.format, layout.ty, start) };
        }
    }
}

impl Context {
    /// The checks of the host's `glTexBufferRange`.
    pub(super) fn check_buffer_copy(&self, range: &BufferRange) -> Result {
        let Some(size) = range.size else { return Ok(()) };
        let (offset, size) = (client::size(range.offset)?, client::size(size)?);
        let fits = size > 0 && offset + size <= self.buffer_size(range.buffer.host_name())?;
        ensure(fits && offset.is_multiple_of(OFFSET_ALIGNMENT as usize), Error::InvalidValue)
    }

    /// How many texels a buffer texture has now.
    pub(super) fn buffer_texels(&self, range: &BufferRange, format: Format) -> Result<u32> {
        if range.buffer.is_none() {
            return Ok(0);
        }
        let available = self.buffer_size(range.buffer.host_name())?.saturating_sub(client::size(range.offset)?);
        let bytes = range.size.map_or(available, |size| available.min(size as usize));
        Ok((bytes / format.natural.bytes()).min(greatest_texel_count() as usize) as u32)
    }

    pub(super) fn prepare_buffer_texture(&mut self, unit: u32) -> Result<SamplerEmulation> {
        let (index, mut emulation) = (unit as usize, SamplerEmulation::default());
        let attached = |texture: &Texture| Some((texture.image(0, 0)?.format, texture.contents.lock().buffer.clone()));
        let Some((format, range)) = self.textures.texture(index, Target::Buffer).and_then(|texture| attached(texture))
        else {
            self.textures.put_on_host(index, Target::Buffer);
            self.textures.units[index].buffer_copy.texels = 0;
            return Ok(emulation);
        };
        let own_limit = host::get().limits.buffer_texels;
        let may_be_copied = own_limit < greatest_texel_count() || format.base.is_legacy();
        let texels = if may_be_copied { self.buffer_texels(&range, format)? } else { 0 };
        emulation.integers = format.sampled_integers(swizzle(format));
        emulation.is_folded = texels > own_limit || format.base.is_legacy();
        if emulation.is_folded || Target::Buffer.is_buffer_copy() {
            self.refresh_buffer_copy(index, format, &range, texels)?;
            // Under any other sampling, ES may count the copy incomplete.
            let nearest = Sampling::default().with(gl::TEXTURE_MIN_FILTER, gl::NEAREST).for_taps();
            self.override_sampler(unit, Some(nearest));
        }
        Ok(emulation)
    }

    fn refresh_buffer_copy(&mut self, unit: usize, format: Format, range: &BufferRange, texels: u32) -> Result {
        let (rows, offset) =
            (texels.div_ceil(WIDTH).clamp(1, host::get().limits.texture_size), client::size(range.offset)?);
        let copy = &mut self.textures.units[unit].buffer_copy;
        let is_new = copy.storage.as_ref().is_none_or(|&(_, held, room)| held != format || room < rows);
        if is_new {
            copy.storage =
                Some((HostObject::new(gles::GenTextures, gles::DeleteTextures, &self.shared.graveyard), format, rows));
            self.shared.graveyard.collect();
        }
        copy.texels = texels.min(rows * WIDTH);
        let texels = copy.texels;
        self.with_own_pixels(Direction::Unpack, |context| {
            context.textures.bind_buffer_copy(unit);
            context.with_host_buffer(gl::PIXEL_UNPACK_BUFFER, range.buffer.host_name(), |_| {
                error::checked(|| {
                    context.textures.on_unit(unit, || {
                        if is_new {
                            allocate(format, rows);
                        }
                        fill(format, offset, texels);
                    });
                })
            })
        })
    }
}
