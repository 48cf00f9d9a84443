//! Textures: where their images lie, moving texels in and out, and what a shader needs to read them.

mod border;
mod buffer_texture;
mod clear;
mod copy;
mod download;
mod image_unit;
mod mipmap;
mod sampled;
mod sampled_storage;
mod storage;
mod upload;

use std::sync::Arc;

pub use buffer_texture::{BufferCopies, is_always_storage};
pub use image_unit::{ImageNeeds, usual_image_emulation};
pub use sampled::{SamplerFacts, SamplerNeeds};
pub use sampled_storage::{StorageTextures, needs_folding, words_in};
pub use upload::Source;

use crate::backend::{Attachment, Region, TextureId};
use crate::state::framebuffer::Plane;
use crate::state::texture::{Image, Storage};

/// A region of a texture that is not empty, in the storage that holds it.
#[derive(Clone)]
pub struct Placed {
    pub image: Image,
    storage: Arc<Storage>,
    /// Its level is the storage's own.
    region: Region,
}

impl Placed {
    fn new(storage: Arc<Storage>, image: Image, region: Region) -> Self {
        Self { region: Region { level: region.level - storage.levels.start, ..region }, image, storage }
    }

    fn on_device(&self) -> (TextureId, Region) {
        (self.storage.texture.id(), self.region)
    }

    /// One layer or face, or with `None` all of them.
    fn plane(&self, layer: Option<u32>) -> Plane {
        let attachment = Attachment::Texture { texture: self.storage.texture.id(), level: self.region.level, layer };
        Plane { attachment, format: self.image.format, samples: self.image.samples }
    }

    fn planes(&self) -> impl Iterator<Item = Plane> {
        self.region.layers().map(|layer| self.plane(Some(layer)))
    }
}
