//! Pixel transfer: `glPixelStore`, and moving pixels to and from the application's memory or pixel buffer.
//!
//! The host's own pixel store state is set for each transfer, and its skips are always zero.

mod codec;
mod convert;
mod layout;

pub use convert::{Pixels, Swizzle, allocate};
pub use layout::{Class, Encoding, Layout, Scalar};

use crate::client;
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::state::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To the application.
    Pack,
    /// From the application.
    Unpack,
}

impl Direction {
    pub fn buffer_target(self) -> GLenum {
        match self {
            Self::Pack => gl::PIXEL_PACK_BUFFER,
            Self::Unpack => gl::PIXEL_UNPACK_BUFFER,
        }
    }
}

/// The part of the pixel store state that the host is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spacing {
    alignment: u32,
    row_length: u32,
    image_height: u32,
}

impl Spacing {
    pub const TIGHT: Self = Self { alignment: 1, row_length: 0, image_height: 0 };
}

impl Default for Spacing {
    fn default() -> Self {
        Self { alignment: 4, ..Self::TIGHT }
    }
}

#[derive(Default)]
struct Store {
    spacing: Spacing,
    skip: [u32; 3],
    swap_bytes: u32,
    lsb_first: u32,
    on_host: Spacing,
}

/// By [`Direction`].
#[derive(Default)]
pub struct State([Store; 2]);

impl State {
    fn field(&mut self, pname: GLenum) -> Option<&mut u32> {
        let [pack, unpack] = &mut self.0;
        Some(match pname {
            gl::PACK_ALIGNMENT => &mut pack.spacing.alignment,
            gl::PACK_ROW_LENGTH => &mut pack.spacing.row_length,
            gl::PACK_IMAGE_HEIGHT => &mut pack.spacing.image_height,
            gl::PACK_SKIP_PIXELS => &mut pack.skip[0],
            gl::PACK_SKIP_ROWS => &mut pack.skip[1],
            gl::PACK_SKIP_IMAGES => &mut pack.skip[2],
            gl::PACK_SWAP_BYTES => &mut pack.swap_bytes,
            gl::PACK_LSB_FIRST => &mut pack.lsb_first,
            gl::UNPACK_ALIGNMENT => &mut unpack.spacing.alignment,
            gl::UNPACK_ROW_LENGTH => &mut unpack.spacing.row_length,
            gl::UNPACK_IMAGE_HEIGHT => &mut unpack.spacing.image_height,
            gl::UNPACK_SKIP_PIXELS => &mut unpack.skip[0],
            gl::UNPACK_SKIP_ROWS => &mut unpack.skip[1],
            gl::UNPACK_SKIP_IMAGES => &mut unpack.skip[2],
            gl::UNPACK_SWAP_BYTES => &mut unpack.swap_bytes,
            gl::UNPACK_LSB_FIRST => &mut unpack.lsb_first,
            _ => return None,
        })
    }
}

/// Where the pixels of one command lie in the application's memory or pixel buffer.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub layout: Layout,
    /// The first pixel's address, or its offset in `buffer`.
    pub start: *mut u8,
    pub spacing: Spacing,
    pub image_stride: usize,
    buffer: GLuint,
    skipped: usize,
    size: [usize; 3],
    row_stride: usize,
    swap_bytes: bool,
}

impl Transfer {
    /// Whether the host can move these pixels itself, if it takes or gives `layout`.
    pub fn is_plain(&self, layout: Layout) -> bool {
        !self.swap_bytes && self.layout.simplified() == layout
    }

    /// Whether the application gave no pixels.
    pub fn is_null(&self) -> bool {
        self.buffer == 0 && self.start.addr() == self.skipped
    }

    /// Checks the `bufSize` of a robust query.
    pub fn check_capacity(&self, capacity: GLsizei) -> Result {
        let fits = usize::try_from(capacity).is_ok_and(|capacity| self.skipped + self.span() <= capacity);
        ensure(self.buffer != 0 || self.span() == 0 || capacity == GLsizei::MAX || fits, Error::InvalidOperation)
    }

    fn row_bytes(&self) -> usize {
        self.size[0] * self.layout.bytes()
    }

    /// From the first byte to past the last.
    fn span(&self) -> usize {
        if self.size.contains(&0) {
            return 0;
        }
        (self.size[2] - 1) * self.image_stride + (self.size[1] - 1) * self.row_stride + self.row_bytes()
    }

    fn row_offsets(&self) -> impl Iterator<Item = usize> {
        let images = (0..self.size[2]).map(move |image| image * self.image_stride);
        images.flat_map(move |image| (0..self.size[1]).map(move |row| image + row * self.row_stride))
    }

    fn swap(&self, bytes: &mut [u8]) {
        if self.swap_bytes {
            bytes.chunks_exact_mut(self.layout.word_bytes()).for_each(<[u8]>::reverse);
        }
    }
}

impl Context {
    pub fn glPixelStorei(&mut self, pname: GLenum, value: GLint) -> Result {
        let field = self.pixels.field(pname).ok_or(Error::InvalidEnum)?;
        *field = match pname {
            gl::PACK_SWAP_BYTES | gl::UNPACK_SWAP_BYTES | gl::PACK_LSB_FIRST | gl::UNPACK_LSB_FIRST => {
                (value != 0).into()
            }
            gl::PACK_ALIGNMENT | gl::UNPACK_ALIGNMENT if !matches!(value, 1 | 2 | 4 | 8) => {
                return Err(Error::InvalidValue);
            }
            _ => value.try_into().map_err(|_| Error::InvalidValue)?,
        };
        Ok(())
    }

    pub fn glPixelStoref(&mut self, pname: GLenum, value: GLfloat) -> Result {
        self.glPixelStorei(pname, value.round() as GLint)
    }

    pub fn pixel_state(&mut self, pname: GLenum) -> Option<Value> {
        self.pixels.field(pname).map(|field| Value::from(*field))
    }

    /// Places `size` pixels at `pointer`. The state for images applies only to a command with three `dimensions`.
    pub fn transfer(
        &self,
        direction: Direction,
        layout: Layout,
        dimensions: u8,
        size: [u32; 3],
        pointer: *const c_void,
    ) -> Result<Transfer> {
        let store = &self.pixels.0[direction as usize];
        let (mut spacing, mut skip) = (store.spacing, store.skip);
        if dimensions < 3 {
            (spacing.image_height, skip[2]) = (0, 0);
        }
        let chosen = |set: u32, otherwise: u32| u128::from(if set > 0 { set } else { otherwise });
        let pixel = layout.bytes() as u128;
        let row = (chosen(spacing.row_length, size[0]) * pixel).next_multiple_of(spacing.alignment.into());
        let image = chosen(spacing.image_height, size[1]) * row;
        let offset = |[x, y, z]: [u32; 3]| u128::from(x) * pixel + u128::from(y) * row + u128::from(z) * image;
        ensure(offset(skip) + offset(size) <= isize::MAX as u128, Error::InvalidOperation)?;

        let buffer = self.bound_buffer(direction.buffer_target());
        ensure(buffer == 0 || pointer.addr().is_multiple_of(layout.word_bytes()), Error::InvalidOperation)?;
        Ok(Transfer {
            layout,
            start: pointer.cast::<u8>().cast_mut().wrapping_add(offset(skip) as usize),
            spacing,
            image_stride: image as usize,
            buffer,
            skipped: offset(skip) as usize,
            size: size.map(|extent| extent as usize),
            row_stride: row as usize,
            swap_bytes: store.swap_bytes != 0 && layout.word_bytes() > 1,
        })
    }

    /// # Safety
    /// The application's memory holds the transfer.
    pub unsafe fn unpack(&mut self, transfer: &Transfer) -> Result<Pixels> {
        let mut bytes = allocate(transfer.size.iter().product::<usize>() * transfer.layout.bytes())?;
        // SAFETY: the caller's promise.
        let source = unsafe { self.unpack_bytes(transfer.start.cast(), transfer.span())? };
        for (row, offset) in bytes.chunks_exact_mut(transfer.row_bytes().max(1)).zip(transfer.row_offsets()) {
            row.copy_from_slice(&source[offset..][..row.len()]);
        }
        transfer.swap(&mut bytes);
        Ok(Pixels::new(transfer.layout, bytes))
    }

    /// Bytes from the unpack buffer, or else from the application's memory.
    ///
    /// # Safety
    /// With no buffer, `pointer` is null or holds `length` bytes for `'a`.
    pub unsafe fn unpack_bytes<'a>(
        &mut self,
        pointer: *const c_void,
        length: usize,
    ) -> Result<std::borrow::Cow<'a, [u8]>> {
        match self.bound_buffer(gl::PIXEL_UNPACK_BUFFER) {
            // SAFETY: the caller's promise.
            0 => Ok(unsafe { client::input(pointer.cast(), length)? }.into()),
            buffer => {
                let mut bytes = allocate(length)?;
                self.read_buffer(buffer, pointer.addr(), &mut bytes).map_err(|_| Error::InvalidOperation)?;
                Ok(bytes.into())
            }
        }
    }

    /// Gives the application pixels that are in the transfer's layout.
    ///
    /// # Safety
    /// The application's memory has room for the transfer.
    pub unsafe fn pack(&mut self, transfer: &Transfer, mut bytes: Vec<u8>) -> Result {
        if transfer.is_null() || bytes.is_empty() {
            return Ok(());
        }
        transfer.swap(&mut bytes);
        if transfer.buffer != 0 {
            let end = transfer.start.addr().saturating_add(transfer.span());
            ensure(end <= self.buffer_size(transfer.buffer)?, Error::InvalidOperation)?;
        }
        let run = if bytes.len() == transfer.span() { bytes.len() } else { transfer.row_bytes() };
        for (row, offset) in bytes.chunks_exact(run).zip(transfer.row_offsets()) {
            // SAFETY: the caller's promise.
            unsafe { self.pack_bytes(transfer.start.wrapping_add(offset).cast(), row)? };
        }
        Ok(())
    }

    /// Bytes to the pack buffer, or else to the application's memory.
    ///
    /// # Safety
    /// With no buffer, `pointer` is null or has room for the bytes.
    pub unsafe fn pack_bytes(&mut self, pointer: *mut c_void, bytes: &[u8]) -> Result {
        match self.bound_buffer(gl::PIXEL_PACK_BUFFER) {
            // SAFETY: the caller's promise.
            0 => unsafe { client::output(pointer.cast(), bytes.len())? }.copy_from_slice(bytes),
            buffer => self.write_buffer(buffer, pointer.addr(), bytes).map_err(|_| Error::InvalidOperation)?,
        }
        Ok(())
    }

    pub fn set_host_spacing(&mut self, direction: Direction, spacing: Spacing) {
        let old = std::mem::replace(&mut self.pixels.0[direction as usize].on_host, spacing);
        if old == spacing {
            return;
        }
        if direction == Direction::Pack {
            gles::PixelStorei(gl::PACK_ALIGNMENT, spacing.alignment as GLint);
            gles::PixelStorei(gl::PACK_ROW_LENGTH, spacing.row_length as GLint);
        } else {
            gles::PixelStorei(gl::UNPACK_ALIGNMENT, spacing.alignment as GLint);
            gles::PixelStorei(gl::UNPACK_ROW_LENGTH, spacing.row_length as GLint);
            gles::PixelStorei(gl::UNPACK_IMAGE_HEIGHT, spacing.image_height as GLint);
        }
    }

    /// Runs host calls that move tightly packed pixels to or from our own memory.
    pub fn with_own_pixels<T>(&mut self, direction: Direction, calls: impl FnOnce(&mut Self) -> T) -> T {
        self.set_host_spacing(direction, Spacing::TIGHT);
        let target = direction.buffer_target();
        let buffer = self.bound_buffer(target);
        if buffer == 0 {
            return calls(self);
        }
        gles::BindBuffer(target, 0);
        let value = calls(self);
        gles::BindBuffer(target, buffer);
        value
    }
}
