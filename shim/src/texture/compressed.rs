//! `glCompressedTex*`. Blocks go to the host as they are, or decoded if it lacks their format.

use super::storage::{Source, Upload};
use super::update::{Definition, Part};
use super::{Image, Region, Target, Texture, Which};
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::format::{BLOCK_SIDE, Compression, Format};
use crate::forms::both_forms;
use crate::gl::{self, types::*};
use crate::host::gles;

/// The application's `imageSize` and `data`.
type Blocks = (GLsizei, *const c_void);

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
        self.define_image(&texture, region, format, |context, kind| unsafe {
            context.upload_blocks(&texture, region, format, blocks, kind)
        })
    }

    unsafe fn update_blocks(&mut self, which: Which, part: Part, internal: GLenum, blocks: Blocks) -> Result {
        Format::of(internal).and_then(|format| format.compression).ok_or(Error::InvalidEnum)?;
        let (texture, region, format) = self.select_part(which, part)?;
        ensure(
            format.internal == internal && is_aligned(region, texture.image_under(region)?),
            Error::InvalidOperation,
        )?;
        // SAFETY: the caller's promise.
        unsafe { self.upload_blocks(&texture, region, format, blocks, Upload::Update) }
    }

    unsafe fn upload_blocks(
        &mut self,
        texture: &Texture,
        region: Region,
        format: Format,
        (length, data): Blocks,
        kind: Upload,
    ) -> Result {
        let compression = format.compression.ok_or(Error::InvalidOperation)?;
        let expected = compression.image_bytes(region.size);
        ensure(usize::try_from(length) == Ok(expected), Error::InvalidValue)?;
        let has_data = !data.is_null() || self.bound_buffer(gl::PIXEL_UNPACK_BUFFER) != 0;
        if !has_data && kind == Upload::Update {
            return Ok(());
        }
        // SAFETY: the application's memory holds `length` bytes, which is the size of the region.
        unsafe {
            if format.host_compression().is_some() {
                self.edit_texture(texture, |_| host_upload(texture.target, region, format.host, (length, data), kind));
                return Ok(());
            }
            let source = match has_data {
                true => {
                    let blocks = self.unpack_bytes(data, expected)?;
                    texture.contents.lock().blocks.store(compression, region, &blocks);
                    Source::Pixels(compression.decode(&blocks, region.size, format.natural)?)
                }
                false => Source::Nothing,
            };
            self.upload(texture, region, format, source, kind)
        }
    }
}

/// # Safety
/// The texture is bound, and the blocks fill the region.
unsafe fn host_upload(target: Target, region: Region, internal: GLenum, (length, data): Blocks, kind: Upload) {
    let (level, [x, y, z], [width, height, depth]) = region.signed();
    // SAFETY: the caller's promise.
    unsafe {
        if target.has_depth_on_host() {
            let target = target.host_image_enum(0);
            return match kind {
                Upload::Define => {
                    gles::CompressedTexImage3D(target, level, internal, width, height, depth, 0, length, data)
                }
                Upload::Update => {
                    gles::CompressedTexSubImage3D(target, level, x, y, z, width, height, depth, internal, length, data)
                }
            };
        }
        for (index, face) in region.layers().enumerate() {
            let (target, length) = (target.host_image_enum(face), length / depth);
            let data = data.wrapping_byte_add(index * length as usize);
            match kind {
                Upload::Define => gles::CompressedTexImage2D(target, level, internal, width, height, 0, length, data),
                Upload::Update => {
                    gles::CompressedTexSubImage2D(target, level, x, y, width, height, internal, length, data)
                }
            }
        }
    }
}
