//! `glCompressedTex*`.

use super::block_layout::BlockLayout;
use super::update::{Definition, Part};
use crate::api::Context;
use crate::api::forms::{Which, both_forms};
use crate::backend::{Region, Target};
use crate::emulate::{Direction, Span};
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;
use crate::state::format::{BLOCK_SIDE, Compression, Format};
use crate::state::texture::{Image, Texture};

/// The application's `imageSize` and `data`.
type Blocks = (GLsizei, *const c_void);

type Given = (Span, BlockLayout);

both_forms! {
    fn glCompressedTexSubImage1D, fn glCompressedTextureSubImage1D(
        level: GLint, x: GLint, width: GLsizei, format: GLenum, length: GLsizei, data: *const c_void,
    ) = |context, which| context.update_blocks(which, Part::new(level, [x], [width]), format, (length, data));
    fn glCompressedTexSubImage2D, fn glCompressedTextureSubImage2D(
        level: GLint, x: GLint, y: GLint, width: GLsizei, height: GLsizei,
        format: GLenum, length: GLsizei, data: *const c_void,
    ) = |context, which| context.update_blocks(which, Part::new(level, [x, y], [width, height]), format, (length, data));
    fn glCompressedTexSubImage3D, fn glCompressedTextureSubImage3D(
        level: GLint, x: GLint, y: GLint, z: GLint, width: GLsizei, height: GLsizei, depth: GLsizei,
        format: GLenum, length: GLsizei, data: *const c_void,
    ) = |context, which| {
        context.update_blocks(which, Part::new(level, [x, y, z], [width, height, depth]), format, (length, data))
    };
}

macro_rules! compressed_tex_image {
    ($(fn $name:ident($($extent:ident),*);)*) => {
        $(pub unsafe fn $name(
            &mut self, target: GLenum, level: GLint, internal: GLenum, $($extent: GLsizei,)* border: GLint,
            length: GLsizei, data: *const c_void,
        ) -> Result {
            // SAFETY: the application's memory holds `length` bytes.
            unsafe { self.define_blocks(Definition::new(target, level, [$($extent),*], border), internal, (length, data)) }
        })*
    };
}

/// Blocks are flat and have four rows.
pub fn check_target(target: Target, compression: Compression) -> Result {
    match target {
        Target::D2 | Target::D2Array | Target::Cube | Target::CubeArray => Ok(()),
        Target::D3 => {
            ensure(matches!(compression, Compression::Bc6 { .. } | Compression::Bc7), Error::InvalidOperation)
        }
        _ => Err(Error::InvalidEnum),
    }
}

/// Whether a region is made of whole blocks, or ends where its image does.
pub fn is_aligned(region: Region, image: Image) -> bool {
    (0..2).all(|axis| {
        let end = region.offset[axis] + region.size[axis];
        region.offset[axis].is_multiple_of(BLOCK_SIDE) && (end.is_multiple_of(BLOCK_SIDE) || end == image.size[axis])
    })
}

impl Context {
    compressed_tex_image! {
        fn glCompressedTexImage1D(width);
        fn glCompressedTexImage2D(width, height);
        fn glCompressedTexImage3D(width, height, depth);
    }

    unsafe fn define_blocks(&mut self, definition: Definition, internal: GLenum, blocks: Blocks) -> Result {
        let format = Format::of(internal).ok_or(Error::InvalidEnum)?;
        let compression = format.compression.ok_or(Error::InvalidEnum)?;
        let Some((texture, region)) = self.check_definition(definition, format)? else { return Ok(()) };
        check_target(texture.target, compression)?;
        // SAFETY: the caller's promise.
        let blocks = unsafe { self.given_blocks(compression, region, blocks)? };
        self.define_image(&texture, region, format)?;
        self.upload_blocks(&texture, region, blocks)
    }

    unsafe fn update_blocks(&mut self, which: Which, part: Part, internal: GLenum, blocks: Blocks) -> Result {
        let compression = Format::of(internal).and_then(|format| format.compression).ok_or(Error::InvalidEnum)?;
        let (texture, region, format) = self.select_part(which, part)?;
        ensure(format.internal == internal, Error::InvalidOperation)?;
        // SAFETY: the caller's promise.
        let blocks = unsafe { self.given_blocks(compression, region, blocks)? };
        self.upload_blocks(&texture, region, blocks)
    }

    /// # Safety
    /// With no pixel buffer, `data` is null or holds the blocks.
    unsafe fn given_blocks(&self, compression: Compression, region: Region, (length, data): Blocks) -> Result<Given> {
        let layout = BlockLayout::new(&self.state.pixels.unpack, compression, region.size)?;
        ensure(usize::try_from(length) == Ok(compression.image_bytes(region.size)), Error::InvalidValue)?;
        // SAFETY: the caller's promise.
        Ok((unsafe { Span::new(&self.state, Direction::Unpack, data, layout.length())? }, layout))
    }

    fn upload_blocks(&mut self, texture: &Texture, region: Region, (span, layout): Given) -> Result {
        if span.is_null() || region.is_empty() {
            return Ok(());
        } else if layout.is_tight() {
            return self.renderer.upload_blocks(texture, region, &span);
        }
        let all = self.renderer.read_span(&span)?;
        let blocks: Vec<_> = layout.rows().map(|row| &all[row]).collect();
        self.renderer.store_blocks(texture, region, &blocks.concat())
    }
}
