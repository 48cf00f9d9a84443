//! `glGetTexImage` and its kin. ES reads only framebuffers, so each layer is attached to one.

use std::sync::Arc;

use super::{Region, Target, Texture, Which};
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::{BLOCK_SIDE, Compression, Format};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::pixels::{Direction, Layout, Pixels};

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
        let transfer = self.transfer(Direction::Pack, layout, dimensions.unwrap_or(2), size, pixels)?;
        transfer.check_capacity(capacity)?;
        if region.is_empty() {
            return Ok(());
        }
        let bytes = self.download(texture, region)?.convert(layout)?;
        // SAFETY: the transfer is within the caller's capacity.
        unsafe { self.pack(&transfer, bytes) }
    }

    /// The texels of a region that is not empty.
    pub(super) fn download(&mut self, texture: &Texture, region: Region) -> Result<Pixels> {
        let image = texture.image_under(region)?;
        let format = image.format;
        if let Some(compression) = format.host_compression() {
            let whole = Region {
                offset: [0, 0, region.offset[2]],
                size: [image.size[0], image.size[1], region.size[2]],
                ..region
            };
            let decoded =
                compression.decode(&self.download_bits(texture, whole, format)?, whole.size, format.natural)?;
            let part = decoded.cropped(whole.size, [region.offset[0], region.offset[1], 0], region.size);
            return Ok(part.swizzled(format.base.read_back()));
        }
        let attached = format.reads_back().then(|| self.download_attached(texture, region, format));
        match attached {
            Some(pixels) if pixels.is_ok() || !format.class().is_color() || format.host == gl::RGB8 => pixels,
            _ => format.decode(Pixels::new(format.layout, self.download_bits(texture, region, format)?)),
        }
        .map_err(|error| {
            if error == Error::OutOfMemory {
                error
            } else {
                error::unsupported("reading a texture that the host can neither attach nor copy")
            }
        })
    }

    fn download_attached(&mut self, texture: &Texture, region: Region, format: Format) -> Result<Pixels> {
        self.with_level(texture, region.level, |context| {
            let mut layers = region.layers().map(|layer| {
                context.read_image(format, texture.host_image(region.level, Some(layer)), region.rectangle())
            });
            let first = layers.next().ok_or(Error::InvalidValue)??;
            layers.try_fold(first, |mut all, layer| {
                all.bytes.append(&mut layer?.bytes);
                Ok(all)
            })
        })
    }

    /// The blocks or texels of a format that cannot be read as an attachment, through an integer texture of the same size.
    pub(super) fn download_bits(&mut self, texture: &Texture, region: Region, format: Format) -> Result<Vec<u8>> {
        if !host::get().has(Features::COPY_IMAGE) {
            return Err(error::unsupported("reading compressed or shared-exponent textures without GL_EXT_copy_image"));
        }
        let carrier =
            Format::known(match format.host_compression().map_or(format.layout.bytes(), Compression::block_bytes) {
                1 => gl::R8UI,
                2 => gl::R16UI,
                4 => gl::R32UI,
                8 => gl::RG32UI,
                _ => gl::RGBA32UI,
            });
        let side = if format.host_compression().is_some() { BLOCK_SIDE } else { 1 };
        let units = [0, 1].map(|axis| region.size[axis].div_ceil(side) as GLsizei);
        let (staging, staging_image) = self.temporary_image(carrier, units)?;
        let (level, [x, y, _], [width, height, _]) = region.signed();
        let (name, target) = (texture.host_name(), texture.target.on_host().gl_enum());
        self.with_only_level(texture, region.level, |context| {
            let mut bits = Vec::new();
            for z in region.layers() {
                error::checked(|| {
                    gles::CopyImageSubData(
                        name,
                        target,
                        level,
                        x,
                        y,
                        z as GLint,
                        staging.name,
                        gl::TEXTURE_2D,
                        0,
                        0,
                        0,
                        0,
                        width,
                        height,
                        1,
                    );
                })?;
                bits.extend(
                    context.read_image(carrier, staging_image, [0, 0, units[0], units[1]])?.convert(carrier.layout)?,
                );
            }
            Ok(bits)
        })
    }
}
