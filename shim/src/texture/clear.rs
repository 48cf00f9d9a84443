//! `glClearTexImage`, and the invalidation hints that ES cannot be given.

use super::{Region, Target, Texture};
use crate::client;
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;
use crate::host::{self, Features, gles};
use crate::pixels::{Layout, Pixels};

impl Context {
    pub unsafe fn glClearTexImage(
        &mut self,
        name: GLuint,
        level: GLint,
        format: GLenum,
        ty: GLenum,
        data: *const c_void,
    ) -> Result {
        let texture = self.find_texture(name).ok_or(Error::InvalidOperation)?;
        let region = texture.whole_level(texture.target.check_level(level)?).ok_or(Error::InvalidOperation)?;
        // SAFETY: the application gives one pixel, or none.
        unsafe { self.clear_region(&texture, region, Layout::new(format, ty)?, data) }
    }

    pub unsafe fn glClearTexSubImage(
        &mut self,
        name: GLuint,
        level: GLint,
        x: GLint,
        y: GLint,
        z: GLint,
        width: GLsizei,
        height: GLsizei,
        depth: GLsizei,
        format: GLenum,
        ty: GLenum,
        data: *const c_void,
    ) -> Result {
        let texture = self.find_texture(name).ok_or(Error::InvalidOperation)?;
        ensure(x >= 0 && y >= 0 && z >= 0, Error::InvalidOperation)?;
        let region = Region::new(texture.target, 0, level, [x, y, z], [width, height, depth])?;
        // SAFETY: the application gives one pixel, or none.
        unsafe { self.clear_region(&texture, region, Layout::new(format, ty)?, data) }
    }

    pub fn glInvalidateTexImage(&mut self, name: GLuint, level: GLint) -> Result {
        self.find_texture(name).ok_or(Error::InvalidValue)?.target.check_level(level).map(drop)
    }

    pub fn glInvalidateTexSubImage(
        &mut self,
        name: GLuint,
        level: GLint,
        x: GLint,
        y: GLint,
        z: GLint,
        width: GLsizei,
        height: GLsizei,
        depth: GLsizei,
    ) -> Result {
        let texture = self.find_texture(name).ok_or(Error::InvalidValue)?;
        let region = Region::new(texture.target, 0, level, [x, y, z], [width, height, depth])?;
        ensure(texture.whole_level(region.level).is_none_or(|whole| region.fits(whole.size)), Error::InvalidValue)
    }

    unsafe fn clear_region(
        &mut self,
        texture: &Texture,
        region: Region,
        layout: Layout,
        data: *const c_void,
    ) -> Result {
        let format = texture.image_under(region).map_err(|_| Error::InvalidOperation)?.format;
        let clearable = texture.target != Target::Buffer && format.compression.is_none();
        ensure(clearable && layout.class == format.class(), Error::InvalidOperation)?;
        if region.is_empty() {
            return Ok(());
        }
        let pixel = match data.is_null() {
            true => Pixels::new(format.natural, vec![0; format.natural.bytes()]),
            // SAFETY: the caller's promise.
            false => Pixels::new(layout, unsafe { client::input(data.cast(), layout.bytes())? }.to_vec()),
        };
        if !host::get().has(Features::CLEAR_TEXTURE) {
            self.make_renderable(texture)?;
        }
        let format = texture.image_under(region)?.format;
        let texel = format.encode(pixel)?;

        if host::get().has(Features::CLEAR_TEXTURE) {
            let (level, [x, y, z], [width, height, depth]) = region.signed();
            let (name, layout, data) = (texture.host_name(), format.layout, texel.as_ptr().cast());
            // SAFETY: the data is one texel in that layout.
            unsafe {
                gles::ClearTexSubImage(name, level, x, y, z, width, height, depth, layout.format, layout.ty, data)
            };
            return Ok(());
        }
        if format.always_converts() && !texture.target.is_multisampled() {
            let count = region.size.iter().map(|&extent| extent as usize).product();
            return self.upload_pixels(texture, region, format, Pixels::new(format.layout, texel.repeat(count)));
        }
        let value = Pixels::new(format.layout, texel).texels().next().unwrap_or_default();
        self.with_level(texture, region.level, |context| {
            // On a tiled GPU, each attachment that is cleared is a pass of its own.
            let has_every_layer =
                texture.whole_level(region.level).is_some_and(|whole| whole.layers() == region.layers());
            let is_layered =
                has_every_layer && texture.target.has_depth_on_host() && host::get().has(Features::GEOMETRY);
            let layers = region.layers().take(if is_layered { 1 } else { usize::MAX });
            let images = layers.map(|layer| texture.host_image(region.level, (!is_layered).then_some(layer)));
            context.clear_images(format, images, region.rectangle(), value.map(Some))
        })
    }
}
