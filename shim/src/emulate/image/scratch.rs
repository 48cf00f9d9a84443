//! Textures of ours that hold a copy for one command.

use rustc_hash::FxHashMap;

use super::{Readable, corners};
use crate::backend::{Attachment, Rectangle, Region, SizedFormat, Target, TextureId, TextureSpec};
use crate::emulate::Renderer;
use crate::error::{self, Result};
use crate::state::Owned;
use crate::state::format::Format;
use crate::state::framebuffer::Plane;

/// Copies for different purposes may be alive at once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    PassSource,
    Tally,
    /// The target of a draw whose pixels nobody reads.
    Unseen,
    /// Layers of a level, one above the other.
    Slices,
    /// What this draw buffer holds.
    Destination(u32),
}

/// By purpose, format and sample count. They are kept, and only grow, so that a frame allocates none.
#[derive(Default)]
pub struct ScratchTextures(FxHashMap<(Purpose, SizedFormat, u32), WithSize>);

type WithSize = (Owned<TextureId>, [i32; 2]);

impl Renderer {
    /// A texture that lasts as long as its owner.
    pub(in crate::emulate) fn temporary(
        &mut self,
        format: Format,
        samples: u32,
        size: [i32; 2],
    ) -> Result<(Owned<TextureId>, Readable)> {
        let target = if samples > 0 { Target::Multisample } else { Target::D2 };
        let size = [size[0] as u32, size[1] as u32, 1];
        let spec =
            TextureSpec { target, format: format.on_device(), size, levels: 1, samples, fixed_sample_locations: true };
        let texture = self.backend.create_texture(&spec)?;
        Ok((self.shared.own(texture), Readable { texture, level: 0, format, samples }))
    }

    /// A texture that reaches at least to the far corner of `area`.
    pub(in crate::emulate) fn scratch_texture(
        &mut self,
        purpose: Purpose,
        format: Format,
        samples: u32,
        area: Rectangle,
    ) -> Result<Readable> {
        let (key, [.., right, top]) = ((purpose, format.on_device(), samples), corners(area));
        let size = match self.scratch.0.get(&key) {
            Some((texture, [width, height])) if right <= *width && top <= *height => {
                return Ok(Readable { texture: texture.id(), level: 0, format, samples });
            }
            Some(&(_, [width, height])) => [right.max(width), top.max(height)],
            None => [right.max(1), top.max(1)],
        };
        let (owned, readable) = self.temporary(format, samples, size)?;
        self.scratch.0.insert(key, (owned, size));
        Ok(readable)
    }

    /// Copies a rectangle of an image, bit for bit and sample for sample, to the same place in a texture of ours.
    pub(in crate::emulate) fn copy_exactly(
        &mut self,
        from: Plane,
        to: Readable,
        [x, y, width, height]: Rectangle,
    ) -> Result {
        let Attachment::Texture { texture, level, layer } = from.attachment else {
            return Err(error::unsupported("copying the samples of a window"));
        };
        let region = |level, layer| Region {
            level,
            offset: [x as u32, y as u32, layer],
            size: [width as u32, height as u32, 1],
        };
        self.copy_texels((texture, region(level, layer.unwrap_or(0))), (to.texture, region(to.level, 0)))
    }
}
