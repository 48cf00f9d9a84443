//! `glClearTexImage`, and the invalidation hints, which are not passed on.

use crate::api::Context;
use crate::backend::{Region, Target};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;
use crate::pixels::{Layout, Pixels};
use crate::state::texture::Texture;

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
        self.renderer.clear_texture(texture, region, pixel)
    }
}
