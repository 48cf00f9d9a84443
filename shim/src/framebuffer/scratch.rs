//! Textures of ours that hold a copy for one command. They are kept, and only grow, so that a frame allocates none.

use rustc_hash::FxHashMap;

use super::internal::{HostImage, Rectangle, corners};
use crate::context::Context;
use crate::error::{self, Result};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::names::HostObject;
use crate::texture::Target;

/// Copies for different purposes may be alive at once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    PassSource,
    Tally,
    /// What this draw buffer holds.
    Destination(u32),
}

/// By purpose, host format and sample count.
#[derive(Default)]
pub(super) struct ScratchTextures(FxHashMap<(Purpose, GLenum, u32), (HostObject, [GLsizei; 2])>);

/// A 2D texture, with samples or without, whose first level a shader can fetch from.
#[derive(Clone, Copy)]
pub struct Readable {
    pub name: GLuint,
    pub format: Format,
    pub samples: u32,
}

impl Readable {
    pub fn target(self) -> Target {
        if self.samples > 0 { Target::Multisample } else { Target::D2 }
    }

    pub fn image(self) -> HostImage {
        HostImage::Texture { name: self.name, target: self.target(), level: 0, layer: Some(0) }
    }
}

impl Context {
    /// A texture that reaches at least to the far corner of `area`.
    pub fn scratch_texture(
        &mut self,
        purpose: Purpose,
        format: Format,
        samples: u32,
        area: Rectangle,
    ) -> Result<Readable> {
        let (key, [.., right, top]) = ((purpose, format.host, samples), corners(area));
        let [width, height] = match self.framebuffers.scratch_textures.0.get(&key) {
            Some((texture, [width, height])) if right <= *width && top <= *height => {
                return Ok(Readable { name: texture.name(), format, samples });
            }
            Some(&(_, [width, height])) => [right.max(width), top.max(height)],
            None => [right.max(1), top.max(1)],
        };
        let texture = HostObject::new(gles::GenTextures, gles::DeleteTextures, &self.shared.graveyard);
        let readable = Readable { name: texture.name(), format, samples };
        let allocate = |target| {
            if samples > 0 {
                return gles::TexStorage2DMultisample(target, samples as GLsizei, format.host, width, height, gl::TRUE);
            }
            gles::TexStorage2D(target, 1, format.host, width, height);
            gles::TexParameteri(target, gl::TEXTURE_MIN_FILTER, gl::NEAREST as GLint);
            gles::TexParameteri(target, gl::TEXTURE_MAG_FILTER, gl::NEAREST as GLint);
        };
        error::checked(|| self.with_host_texture(readable.target(), readable.name, allocate))?;
        self.framebuffers.scratch_textures.0.insert(key, (texture, [width, height]));
        self.shared.graveyard.collect();
        Ok(readable)
    }

    /// Copies a rectangle of an image, bit for bit and sample for sample, to the same place in another.
    pub fn copy_exactly(&self, from: HostImage, to: HostImage, [x, y, width, height]: Rectangle) -> Result {
        let [(from, from_target, from_level, from_layer), (to, to_target, to_level, to_layer)] =
            [from, to].map(HostImage::as_copy_operand);
        error::checked(|| {
            gles::CopyImageSubData(
                from,
                from_target,
                from_level,
                x,
                y,
                from_layer,
                to,
                to_target,
                to_level,
                x,
                y,
                to_layer,
                width,
                height,
                1,
            );
        })
    }
}
