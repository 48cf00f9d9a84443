//! Binding textures to units.

use std::sync::Arc;

use crate::api::Context;
use crate::backend::{Target, caps};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::texture::Texture;

impl Context {
    pub fn glActiveTexture(&mut self, unit: GLenum) -> Result {
        let index = unit.wrapping_sub(gl::TEXTURE0) as usize;
        ensure(index < self.state.textures.units.len(), Error::InvalidEnum)?;
        self.state.textures.active = index;
        Ok(())
    }

    #[inline]
    pub fn glBindTexture(&mut self, target: GLenum, name: GLuint) -> Result {
        let target = Target::of(target)?;
        let bound = self.state.textures.active().textures[target as usize].as_ref().map_or(0, |texture| texture.name);
        // Another context may have deleted the texture, and so freed its name.
        if bound == name && !self.state.shared.has_several_contexts() {
            return Ok(());
        }
        self.bind_texture_named(target, name)
    }

    #[inline(never)]
    fn bind_texture_named(&mut self, target: Target, name: GLuint) -> Result {
        let texture = if name == 0 { None } else { Some(self.texture_to_bind(name, target)?) };
        self.put_texture(self.state.textures.active, target, texture);
        Ok(())
    }

    fn texture_to_bind(&self, name: GLuint, target: Target) -> Result<Arc<Texture>> {
        let mut textures = self.state.shared.textures.lock();
        let texture = textures.for_binding(name, !self.is_core(), || Texture::new(name, target, self.state.profile));
        texture.filter(|texture| texture.target == target).cloned().ok_or(Error::InvalidOperation)
    }

    #[inline]
    fn put_texture(&mut self, unit: usize, target: Target, texture: Option<Arc<Texture>>) {
        let bound = &mut self.state.textures.units[unit].textures[target as usize];
        if bound.as_ref().map(Arc::as_ptr) != texture.as_ref().map(Arc::as_ptr) {
            *bound = texture;
            self.state.note_unit(unit);
        }
    }

    pub fn glBindTextureUnit(&mut self, unit: GLuint, name: GLuint) -> Result {
        let unit = unit as usize;
        ensure(unit < self.state.textures.units.len(), Error::InvalidValue)?;
        if name == 0 {
            Target::all().for_each(|target| self.put_texture(unit, target, None));
        } else {
            let texture = self.find_texture(name).ok_or(Error::InvalidOperation)?;
            self.put_texture(unit, texture.target, Some(texture));
        }
        Ok(())
    }

    pub unsafe fn glBindTextures(&mut self, first: GLuint, count: GLsizei, names: *const GLuint) -> Result {
        let limit = caps().limits.texture_units;
        // SAFETY: the application gives that many names, or none.
        unsafe { client::bind_each(first, count, limit, names, |unit, name| self.glBindTextureUnit(unit, name)) }
    }
}
