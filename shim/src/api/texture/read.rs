//! `glGetTexImage` and its kin.

use std::sync::Arc;

use super::block_layout::BlockLayout;
use super::compressed::is_aligned;
use crate::api::Context;
use crate::api::forms::Which;
use crate::backend::{Region, Target};
use crate::emulate::{Direction, Span, Transfer};
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;
use crate::pixels::Layout;
use crate::state::texture::Texture;

/// The application's `bufSize` and `pixels`.
type Destination = (GLsizei, *mut c_void);

macro_rules! image_getters {
    ($(fn $plain:ident, fn $robust:ident, fn $direct:ident, fn $part:ident($($extra:ident),*) = $body:ident;)*) => {
        $(
            pub unsafe fn $plain(&mut self, target: GLenum, level: GLint, $($extra: GLenum,)* pixels: *mut c_void) -> Result {
                // SAFETY: the application has room for the image.
                unsafe { self.$robust(target, level, $($extra,)* GLsizei::MAX, pixels) }
            }

            pub unsafe fn $robust(
                &mut self, target: GLenum, level: GLint, $($extra: GLenum,)* capacity: GLsizei, pixels: *mut c_void,
            ) -> Result {
                let (texture, region) = self.level_to_read(Which::Bound(target), level)?;
                // SAFETY: the application has room for `capacity` bytes.
                unsafe { self.$body(&texture, region, $($extra,)* (capacity, pixels)) }
            }

            pub unsafe fn $direct(
                &mut self, name: GLuint, level: GLint, $($extra: GLenum,)* capacity: GLsizei, pixels: *mut c_void,
            ) -> Result {
                let (texture, region) = self.level_to_read(Which::Named(name), level)?;
                // SAFETY: the application has room for `capacity` bytes.
                unsafe { self.$body(&texture, region, $($extra,)* (capacity, pixels)) }
            }

            pub unsafe fn $part(
                &mut self, name: GLuint, level: GLint, x: GLint, y: GLint, z: GLint,
                width: GLsizei, height: GLsizei, depth: GLsizei,
                $($extra: GLenum,)* capacity: GLsizei, pixels: *mut c_void,
            ) -> Result {
                let texture = self.find_texture(name).ok_or(Error::InvalidOperation)?;
                ensure(texture.target.dimensions().is_some(), Error::InvalidOperation)?;
                let region = Region::new(texture.target, 0, level, [x, y, z], [width, height, depth])?;
                let Some(whole) = texture.whole_level(region.level) else {
                    return ensure(region.fits([0; 3]), Error::InvalidValue);
                };
                texture.image_under(whole)?;
                // SAFETY: the application has room for `capacity` bytes.
                unsafe { self.$body(&texture, Some(region), $($extra,)* (capacity, pixels)) }
            }
        )*
    };
}

impl Context {
    image_getters! {
        fn glGetTexImage, fn glGetnTexImage, fn glGetTextureImage, fn glGetTextureSubImage(format, ty) = get_pixels;
        fn glGetCompressedTexImage, fn glGetnCompressedTexImage,
        fn glGetCompressedTextureImage, fn glGetCompressedTextureSubImage() = get_blocks;
    }

    /// A texture, and all of one of its levels if that is defined. A face's target names that face alone.
    fn level_to_read(&mut self, which: Which, level: GLint) -> Result<(Arc<Texture>, Option<Region>)> {
        let readable = |target: Target| target.dimensions().is_some();
        let Which::Bound(target) = which else {
            let texture = self.select_texture(which, readable)?;
            let region = texture.whole_level(texture.target.check_level(level)?);
            ensure(region.is_some() || texture.target != Target::Cube, Error::InvalidOperation)?;
            return Ok((texture, region));
        };
        let (target, face) = Target::of_image(target)?;
        ensure(readable(target), Error::InvalidEnum)?;
        let (texture, level) = (self.bound_texture(target), target.check_level(level)?);
        let region = texture.image(level, face).map(|image| Region::whole(level, face, image.size));
        Ok((texture, region))
    }

    unsafe fn get_pixels(
        &mut self,
        texture: &Texture,
        region: Option<Region>,
        format: GLenum,
        ty: GLenum,
        (capacity, pixels): Destination,
    ) -> Result {
        let layout = Layout::new(format, ty)?;
        let Some(region) = region else { return Ok(()) };
        ensure(texture.image_under(region)?.format.class().covers(layout.class), Error::InvalidOperation)?;
        let dimensions =
            if region.size[2] > 1 && texture.target == Target::Cube { Some(3) } else { texture.target.dimensions() };
        let size = texture.target.reorder(region.size);
        // SAFETY: the caller's promise.
        let transfer =
            unsafe { Transfer::new(&self.state, Direction::Pack, layout, (dimensions.unwrap_or(2), size), pixels)? };
        transfer.check_capacity(capacity)?;
        if region.is_empty() || transfer.span.is_null() {
            return Ok(());
        }
        let placed = self.renderer.place(texture, region)?;
        let bytes = self.renderer.download(&placed)?.convert(layout)?;
        self.collect_garbage();
        self.renderer.pack(&transfer, bytes)
    }

    unsafe fn get_blocks(
        &mut self,
        texture: &Texture,
        region: Option<Region>,
        (capacity, pixels): Destination,
    ) -> Result {
        let region = region.ok_or(Error::InvalidOperation)?;
        let image = texture.image_under(region)?;
        let compression =
            image.format.compression.filter(|_| is_aligned(region, image)).ok_or(Error::InvalidOperation)?;
        let layout = BlockLayout::new(&self.state.pixels.pack, compression, region.size)?;
        let length = layout.length();
        // SAFETY: the span is used only if the caller's capacity holds it.
        let mut span = unsafe { Span::new(&self.state, Direction::Pack, pixels, length)? };
        ensure(
            span.is_in_buffer() || usize::try_from(capacity).is_ok_and(|capacity| length <= capacity),
            Error::InvalidOperation,
        )?;
        if region.is_empty() || span.is_null() {
            return Ok(());
        }
        let blocks = self.renderer.download_blocks(texture, region)?;
        self.collect_garbage();
        if layout.is_tight() {
            return self.renderer.write_span(&mut span, 0, &blocks);
        }
        let mut rows = layout.rows().enumerate();
        rows.try_for_each(|(index, row)| {
            self.renderer.write_span(&mut span, row.start, &blocks[index * row.len()..][..row.len()])
        })
    }
}
