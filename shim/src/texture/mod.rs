//! Textures, samplers and image units.

use glslate::reflect::TextureShape;

use crate::context::Context;
use crate::error::Result;
use crate::gl::types::*;
use crate::state::Value;

pub struct State {}

#[derive(Default)]
pub struct Shared {}

impl State {
    pub fn new() -> Self {
        Self {}
    }
}

/// What a shader needs to know of a texture, and ES cannot tell it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SampledTexture {
    /// The bias of the sampler object or texture plus the unit's, clamped.
    pub lod_bias: f32,
    /// `textureQueryLevels`
    pub levels: u32,
}

impl Context {
    /// Makes the host's `unit` ready for a sampler of this shape.
    pub fn prepare_sampler(&mut self, _unit: u32, _shape: TextureShape) {}

    pub fn sampled_texture(&self, _unit: u32, _shape: TextureShape) -> SampledTexture {
        SampledTexture::default()
    }

    /// Whether any LOD bias in the share group was ever other than zero. If not, a draw need not ask for one.
    pub fn uses_lod_bias(&self) -> bool {
        false
    }

    /// Puts the application's image `unit` at the host's `host_unit`.
    pub fn prepare_image(&mut self, _unit: u32, _host_unit: u32) -> Result {
        Ok(())
    }

    /// The format that `glBindImageTexture` gave a unit, if the unit has a texture.
    pub fn image_format(&self, _unit: u32) -> Option<GLenum> {
        None
    }

    /// The index of `GL_ACTIVE_TEXTURE`.
    pub fn active_texture_unit(&self) -> u32 {
        crate::host::gles::integer(crate::gl::ACTIVE_TEXTURE) as u32 - crate::gl::TEXTURE0
    }

    pub fn texture_state(&self, _pname: GLenum) -> Option<Value> {
        None
    }

    pub fn texture_indexed_state(&self, _pname: GLenum, _index: GLuint) -> Option<Result<Value>> {
        None
    }
}
