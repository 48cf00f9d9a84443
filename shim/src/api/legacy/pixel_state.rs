//! The state of pixel rectangles and of stipples; and of colour indices, which no surface has.

use crate::api::Context;
use crate::client;
use crate::emulate::{Direction, Span};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::legacy::ordinal;
use crate::state::legacy::pixel_transfer::{MAPS, MOST_ENTRIES, PixelTransfer};
use crate::state::pixel_store::PixelStore;

const STIPPLE_SIDE: usize = 32;

fn map_of(map: GLenum) -> Result<usize> {
    ordinal(map, gl::PIXEL_MAP_I_TO_I, MAPS).ok_or(Error::InvalidEnum)
}

/// The bytes that a bitmap reaches to, and the byte and the bit of each of its pixels.
fn bit_places(store: PixelStore, [width, height]: [usize; 2]) -> Result<(usize, impl Iterator<Item = (usize, u8)>)> {
    let row_bits = if store.row_length > 0 { store.row_length as usize } else { width };
    let (row, [left, below, _]) =
        (row_bits.div_ceil(8).next_multiple_of(store.alignment as usize), store.skip.map(|skip| skip as usize));
    let last_row = (below + height.max(1) - 1).checked_mul(row).ok_or(Error::InvalidOperation)?;
    let place = move |x: usize, y: usize| {
        let bit = ((left + x) % 8) as u8;
        ((below + y) * row + (left + x) / 8, 1 << if store.lsb_first != 0 { bit } else { 7 - bit })
    };
    let length = if width == 0 || height == 0 { 0 } else { last_row + (left + width).div_ceil(8) };
    Ok((length, (0..height).flat_map(move |y| (0..width).map(move |x| place(x, y)))))
}

macro_rules! map_commands {
    ($(fn $set:ident, fn $get:ident, fn $bounded:ident: $ty:ty, $one:expr;)*) => {
        $(
            pub unsafe fn $set(&mut self, map: GLenum, count: GLsizei, values: *const $ty) -> Result {
                self.require_compatibility()?;
                let (index, count) = (map_of(map)?, client::size(count)?);
                ensure((1..=MOST_ENTRIES).contains(&count) && (map > gl::PIXEL_MAP_I_TO_A || count.is_power_of_two()), Error::InvalidValue)?;
                // SAFETY: the application gives that many values.
                let span = unsafe { Span::new(&self.state, Direction::Unpack, values.cast(), count * size_of::<$ty>())? };
                let values: Vec<$ty> = bytemuck::pod_collect_to_vec(&self.renderer.read_span(&span)?);
                let entry = |value: $ty| if map <= gl::PIXEL_MAP_S_TO_S { f64::from(value) } else { (f64::from(value) / f64::from($one)).clamp(0.0, 1.0) };
                self.state.legacy.pixel_transfer.maps[index] = values.into_iter().map(|value| entry(value) as f32).collect();
                Ok(())
            }

            pub unsafe fn $get(&mut self, map: GLenum, values: *mut $ty) -> Result {
                // SAFETY: the application has room for the map.
                unsafe { self.$bounded(map, GLsizei::MAX, values) }
            }

            pub unsafe fn $bounded(&mut self, map: GLenum, capacity: GLsizei, values: *mut $ty) -> Result {
                self.require_compatibility()?;
                let scale = if map <= gl::PIXEL_MAP_S_TO_S { 1.0 } else { f64::from($one) };
                let rounded = |value: f64| if scale > 1.0 { value.round() } else { value };
                let entries = self.state.legacy.pixel_transfer.maps[map_of(map)?].iter();
                let entries: Vec<$ty> = entries.map(|&entry| rounded(f64::from(entry) * scale) as $ty).collect();
                // SAFETY: the span is used only if the application's capacity holds it.
                let mut span = unsafe { Span::new(&self.state, Direction::Pack, values.cast(), size_of_val(&entries[..]))? };
                span.check_capacity(capacity, 0)?;
                self.renderer.write_span(&mut span, 0, bytemuck::cast_slice(&entries))
            }
        )*
    };
}

impl Context {
    map_commands! {
        fn glPixelMapfv, fn glGetPixelMapfv, fn glGetnPixelMapfv: GLfloat, 1u8;
        fn glPixelMapusv, fn glGetPixelMapusv, fn glGetnPixelMapusv: GLushort, u16::MAX;
        fn glPixelMapuiv, fn glGetPixelMapuiv, fn glGetnPixelMapuiv: GLuint, u32::MAX;
    }

    pub fn glPixelTransferf(&mut self, pname: GLenum, value: GLfloat) -> Result {
        self.require_compatibility()?;
        self.state.legacy.pixel_transfer.numbers[PixelTransfer::place_of(pname).ok_or(Error::InvalidEnum)?] = value;
        Ok(())
    }

    pub fn glPixelTransferi(&mut self, pname: GLenum, value: GLint) -> Result {
        self.glPixelTransferf(pname, value as GLfloat)
    }

    pub fn glPixelZoom(&mut self, x: GLfloat, y: GLfloat) -> Result {
        self.require_compatibility().map(|()| self.state.legacy.pixel_transfer.zoom = [x, y])
    }

    /// None if the application gives no bits.
    ///
    /// # Safety
    /// With no pixel buffer, the pointer is null or has the bitmap.
    pub(super) unsafe fn unpack_bitmap(
        &mut self,
        [width, height]: [GLsizei; 2],
        start: *const GLubyte,
    ) -> Result<Option<Vec<bool>>> {
        let (length, places) = bit_places(self.state.pixels.unpack, [client::size(width)?, client::size(height)?])?;
        // SAFETY: the caller's promise.
        let span = unsafe { Span::new(&self.state, Direction::Unpack, start.cast(), length)? };
        if span.is_null() || length == 0 {
            return Ok(None);
        }
        let bytes = self.renderer.read_span(&span)?;
        Ok(Some(places.map(|(byte, bit)| bytes[byte] & bit != 0).collect()))
    }

    pub unsafe fn glPolygonStipple(&mut self, pattern: *const GLubyte) -> Result {
        self.require_compatibility()?;
        // SAFETY: the application gives the pattern.
        let Some(bits) = unsafe { self.unpack_bitmap([STIPPLE_SIDE as GLsizei; 2], pattern) }? else { return Ok(()) };
        let rows = self.state.change_legacy().polygon_stipple.iter_mut().zip(bits.chunks(STIPPLE_SIDE));
        rows.for_each(|(row, bits)| *row = bits.iter().rfold(0, |row, &bit| row << 1 | u32::from(bit)));
        Ok(())
    }

    pub unsafe fn glGetPolygonStipple(&mut self, pattern: *mut GLubyte) -> Result {
        // SAFETY: the application has room for the pattern.
        unsafe { self.glGetnPolygonStipple(GLsizei::MAX, pattern) }
    }

    pub unsafe fn glGetnPolygonStipple(&mut self, capacity: GLsizei, pattern: *mut GLubyte) -> Result {
        self.require_compatibility()?;
        let (length, places) = bit_places(self.state.pixels.pack, [STIPPLE_SIDE; 2])?;
        // SAFETY: the span is used only if the application's capacity holds it.
        let mut span = unsafe { Span::new(&self.state, Direction::Pack, pattern.cast(), length)? };
        span.check_capacity(capacity, 0)?;
        let mut bytes = self.renderer.read_span(&span)?.into_owned();
        for ((byte, bit), index) in places.zip(0..) {
            let is_set = self.state.legacy.polygon_stipple[index / STIPPLE_SIDE] >> (index % STIPPLE_SIDE) & 1 == 1;
            bytes[byte] = if is_set { bytes[byte] | bit } else { bytes[byte] & !bit };
        }
        self.renderer.write_span(&mut span, 0, &bytes)
    }

    pub fn glLineStipple(&mut self, repeats: GLint, pattern: GLushort) -> Result {
        self.change_shading().map(|legacy| legacy.line_stipple = (repeats.clamp(1, 256), pattern))
    }

    pub fn glClearIndex(&mut self, index: GLfloat) -> Result {
        self.require_compatibility().map(|()| self.state.legacy.index_clear = index)
    }

    pub fn glIndexMask(&mut self, mask: GLuint) -> Result {
        self.require_compatibility().map(|()| self.state.legacy.index_mask = mask)
    }
}
