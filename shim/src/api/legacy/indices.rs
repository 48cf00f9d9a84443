//! Images of colour indices, which the pixel maps turn into colours, and images of one bit for each index.

use crate::api::Context;
use crate::emulate::{Direction, Source, Transfer};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::pixels::{Class, Encoding, Layout, Pixels};

/// The application's `format`, `type` and `pixels`.
pub type Data = (GLenum, GLenum, *const c_void);

/// How indices of this type lie in memory, once a bitmap's have a byte each.
pub(super) fn index_layout(ty: GLenum) -> Result<Layout> {
    let layout = Layout::new(gl::STENCIL_INDEX, if ty == gl::BITMAP { gl::UNSIGNED_BYTE } else { ty })?;
    ensure(matches!(layout.encoding, Encoding::Array(_)), Error::InvalidOperation).map(|()| layout)
}

impl Context {
    pub(super) fn are_indices(&self, format: GLenum, ty: GLenum) -> bool {
        !self.is_core() && (format == gl::COLOR_INDEX || (format, ty) == (gl::STENCIL_INDEX, gl::BITMAP))
    }

    /// What the application's pixels are once they are unpacked.
    pub(in crate::api) fn image_layout(&self, (format, ty, _): Data) -> Result<Layout> {
        match format {
            _ if !self.are_indices(format, ty) => Layout::new(format, ty),
            gl::COLOR_INDEX => index_layout(ty).map(|_| Layout::known(gl::RGBA, gl::FLOAT)),
            _ => index_layout(ty),
        }
    }

    /// None if the application gives no pixels.
    ///
    /// # Safety
    /// With no pixel buffer, the pointer is null or holds the image for as long as the source is used.
    pub(in crate::api) unsafe fn image_source(&mut self, data: Data, size: (u8, [u32; 3])) -> Result<Option<Source>> {
        let (layout, (format, ty, pixels)) = (self.image_layout(data)?, data);
        if !self.are_indices(format, ty) {
            // SAFETY: the caller's promise.
            let transfer = unsafe { Transfer::new(&self.state, Direction::Unpack, layout, size, pixels)? };
            return Ok((!transfer.span.is_null()).then_some(Source::Application(transfer)));
        }
        // SAFETY: the caller's promise.
        let Some(indices) = unsafe { self.unpack_indices(ty, size, pixels) }? else { return Ok(None) };
        let operations = &self.state.legacy.pixel_transfer;
        let bytes = indices.convert_with(layout, |index| match layout.class {
            Class::Color => operations.color_of(index[1]),
            class => operations.apply(class, index),
        })?;
        Ok(Some(Source::Pixels(Pixels::new(layout, bytes))))
    }

    /// # Safety
    /// With no pixel buffer, the pointer is null or holds the image.
    unsafe fn unpack_indices(
        &mut self,
        ty: GLenum,
        size: (u8, [u32; 3]),
        start: *const c_void,
    ) -> Result<Option<Pixels>> {
        let (layout, [width, height, depth]) = (index_layout(ty)?, size.1.map(u32::cast_signed));
        if ty == gl::BITMAP {
            // SAFETY: the caller's promise.
            let bits = unsafe { self.unpack_bitmap([width, height.saturating_mul(depth)], start.cast())? };
            return Ok(bits.map(|bits| Pixels::new(layout, bits.into_iter().map(u8::from).collect())));
        }
        // SAFETY: the caller's promise.
        let transfer = unsafe { Transfer::new(&self.state, Direction::Unpack, layout, size, start)? };
        (!transfer.span.is_null()).then(|| self.renderer.unpack_unchanged(&transfer)).transpose()
    }
}
