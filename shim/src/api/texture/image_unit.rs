//! Image units.

use crate::api::Context;
use crate::backend::{Dirty, ImageUse, Region, caps};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::format::Format;
use crate::state::texture::ImageUnit;

impl Context {
    pub fn glBindImageTexture(
        &mut self,
        unit: GLuint,
        name: GLuint,
        level: GLint,
        layered: GLboolean,
        layer: GLint,
        access: GLenum,
        format: GLenum,
    ) -> Result {
        let texture = if name == 0 { None } else { Some(self.find_texture(name).ok_or(Error::InvalidValue)?) };
        ensure(Format::of(format).is_some_and(Format::fits_image_units), Error::InvalidValue)?;
        let [level, layer, _] = Region::unsigned([level, layer, 0])?;
        let usage = ImageUse::from_gl(access).map_err(|_| Error::InvalidValue)?;
        let unit = self.state.textures.images.get_mut(unit as usize).ok_or(Error::InvalidValue)?;
        *unit = ImageUnit { texture, level, is_layered: layered != gl::FALSE, layer, usage, format };
        self.state.dirty |= Dirty::IMAGES;
        Ok(())
    }

    pub unsafe fn glBindImageTextures(&mut self, first: GLuint, count: GLsizei, names: *const GLuint) -> Result {
        let bind = |unit, name| {
            if name == 0 {
                return self.glBindImageTexture(unit, 0, 0, gl::FALSE, 0, gl::READ_ONLY, gl::R8);
            }
            let texture = self.find_texture(name).ok_or(Error::InvalidOperation)?;
            let format = texture.image(0, 0).ok_or(Error::InvalidOperation)?.format.sized();
            let layered = texture.target.is_layered().into();
            self.glBindImageTexture(unit, name, 0, layered, 0, gl::READ_WRITE, format)
                .map_err(|_| Error::InvalidOperation)
        };
        // SAFETY: the application gives that many names, or none.
        unsafe { client::bind_each(first, count, caps().limits.image_units, names, bind) }
    }
}
