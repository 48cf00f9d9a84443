//! Textures, samplers and image units.

mod block_layout;
mod clear;
mod compressed;
mod copy;
mod define;
mod format_query;
mod image_copy;
mod image_unit;
mod level_query;
mod parameters;
mod read;
mod sampler;
mod units;
mod update;
mod view;

use std::sync::Arc;

use crate::api::Context;
use crate::api::forms::{Which, generate};
use crate::backend::Target;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;
use crate::state::format::Format;
use crate::state::texture::Texture;

impl Context {
    pub unsafe fn glGenTextures(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.shared.textures.lock().add(|_| None)) }
    }

    pub unsafe fn glCreateTextures(&mut self, target: GLenum, count: GLsizei, names: *mut GLuint) -> Result {
        let (target, state) = (Target::of(target)?, &self.state);
        let add = || state.shared.textures.lock().add(|name| Some(Texture::new(name, target, state.profile)));
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, add) }
    }

    pub unsafe fn glDeleteTextures(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let Some(texture) = self.state.shared.textures.lock().remove(name) else { continue };
            self.state.unbind_texture(&texture);
            self.detach(&texture);
        }
        self.collect_garbage();
        Ok(())
    }

    pub fn glIsTexture(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.find_texture(name).is_some().into())
    }

    pub(super) fn find_texture(&self, name: GLuint) -> Option<Arc<Texture>> {
        self.state.shared.textures.lock().get(name).cloned()
    }

    /// An internal format that this profile has.
    pub(super) fn internal_format(&self, internal: GLenum) -> Option<Format> {
        Format::of(internal).filter(|format| !self.is_core() || !format.base.is_legacy() && internal > 4)
    }

    fn bound_texture(&mut self, target: Target) -> Arc<Texture> {
        self.state.bound_texture(target).clone()
    }

    /// The texture of a command that takes all of it, if `accepts` its target.
    fn select_texture(&mut self, which: Which, accepts: impl Fn(Target) -> bool) -> Result<Arc<Texture>> {
        match which {
            Which::Bound(target) => {
                let target = Target::of(target)?;
                ensure(accepts(target), Error::InvalidEnum)?;
                Ok(self.bound_texture(target))
            }
            Which::Named(name) => {
                self.find_texture(name).filter(|texture| accepts(texture.target)).ok_or(Error::InvalidOperation)
            }
        }
    }

    /// The texture and face of a 1D, 2D or 3D command. A direct 3D command takes a cube map as six layers.
    fn select_image(&mut self, which: Which, dimensions: u8) -> Result<(Arc<Texture>, u32)> {
        if let Which::Bound(target) = which {
            let (target, face) = Target::of_image(target)?;
            ensure(target.dimensions() == Some(dimensions), Error::InvalidEnum)?;
            return Ok((self.bound_texture(target), face));
        }
        let accepts =
            |target: Target| Some(dimensions) == if target == Target::Cube { Some(3) } else { target.dimensions() };
        Ok((self.select_texture(which, accepts)?, 0))
    }
}
