//! Textures and renderbuffers, sampler objects, and the units that hold them.
//!
//! GL lets each image of a texture have any size and format, and a device wants one mipmap that never changes. So each
//! image lies in some [`Storage`], and those that are used together move into one when they are first used so.

mod kept_blocks;
mod parameters;
mod sampling;
mod targets;
mod units;

use std::ops::Range;
use std::sync::Arc;

use kept_blocks::KeptBlocks;
pub use parameters::Parameters;
use parking_lot::Mutex;
pub use sampling::{Parameter, Sampling};
pub use units::{ImageUnit, Unit, Units};

use super::buffer::BufferRange;
use super::format::Format;
use super::{Owned, Profile};
use crate::backend::{Exposure, Region, Target, TextureId};
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;

pub struct SamplerObject {
    pub name: GLuint,
    pub sampling: Mutex<Sampling>,
}

/// A renderbuffer is one of these too, in a name space of its own.
pub struct Texture {
    pub name: GLuint,
    pub target: Target,
    pub contents: Mutex<Contents>,
}

pub struct Contents {
    /// By level, then face.
    images: Vec<Option<Held>>,
    /// The level count, once `glTexStorage*` has fixed it.
    pub fixed_levels: Option<u32>,
    pub view: ViewOrigin,
    /// Whether views share its storage, which then cannot move.
    pub has_views: bool,
    /// Whether it has ever been attached, so that new images too must be ones that the device can draw to.
    pub is_drawn_to: bool,
    pub buffer: BufferRange,
    pub blocks: KeptBlocks,
    pub parameters: Parameters,
    /// None once an image or a parameter has changed.
    pub sampled: Option<Sampled>,
}

/// Where a view lies in the storage that it shares.
#[derive(Clone, Copy, Default)]
pub struct ViewOrigin {
    pub first_level: u32,
    pub first_layer: u32,
    pub storage_levels: Option<u32>,
}

/// One level of one face, or a renderbuffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    /// The third is its layers or slices, even in a 1D array.
    pub size: [u32; 3],
    pub format: Format,
    pub samples: u32,
    pub fixed_sample_locations: bool,
}

impl Image {
    pub fn new(size: [u32; 3], format: Format) -> Self {
        Self { size, format, samples: 0, fixed_sample_locations: true }
    }
}

#[derive(Clone)]
pub struct Held {
    pub image: Image,
    /// None if it has no texels.
    pub storage: Option<Arc<Storage>>,
}

/// A texture of the device's, which has room for some levels.
pub struct Storage {
    pub texture: Owned<TextureId>,
    pub target: Target,
    /// As the application counts them.
    pub levels: Range<u32>,
    /// The first of them.
    pub top: Image,
    /// What it is a view of.
    pub _viewed: Option<Arc<Storage>>,
}

impl Storage {
    /// The image that it has room for at a level.
    pub fn image(&self, level: u32) -> Option<Image> {
        let size = || self.target.shrink(self.top.size, level - self.levels.start);
        self.levels.contains(&level).then(|| Image { size: size(), ..self.top })
    }
}

/// What draws need of a texture whose base level is complete, worked out once.
#[derive(Clone, Copy)]
pub struct Sampled {
    pub texture: TextureId,
    pub seen: Exposure,
    pub format: Format,
    pub has_whole_mipmap: bool,
    /// Whether a shader may have to do part of its sampling, or some filter makes it incomplete.
    pub needs_care: bool,
}

impl Contents {
    pub fn held(&self, target: Target, level: u32, face: u32) -> Option<&Held> {
        self.images.get(level as usize * target.faces() as usize + face as usize)?.as_ref()
    }

    pub fn image(&self, target: Target, level: u32, face: u32) -> Option<Image> {
        self.held(target, level, face).map(|held| held.image)
    }

    pub fn set_image(&mut self, target: Target, level: u32, face: u32, held: Held) {
        let index = (level * target.faces() + face) as usize;
        self.images.resize(self.images.len().max(index + 1), None);
        (self.images[index], self.sampled) = (Some(held), None);
    }

    pub fn forget_images(&mut self) {
        (self.images, self.sampled) = (Vec::new(), None);
    }

    /// Each image, with its level and face.
    pub fn each_image(&self, target: Target) -> impl Iterator<Item = (u32, u32, &Held)> {
        let images = (0..).zip(&self.images);
        images.filter_map(move |(index, held)| Some((index / target.faces(), index % target.faces(), held.as_ref()?)))
    }

    /// Whether its storage is a view's, or has views.
    pub fn is_shared(&self) -> bool {
        self.has_views || self.view.storage_levels.is_some()
    }

    pub fn base_level(&self) -> u32 {
        self.parameters.base_level.min(self.fixed_levels.map_or(u32::MAX, |levels| levels - 1))
    }

    pub fn base_image(&self, target: Target) -> Option<Image> {
        self.image(target, self.base_level(), 0)
    }

    /// The levels that a whole mipmap on the base image has, within `GL_TEXTURE_MAX_LEVEL`.
    pub fn mipmap_levels(&self, target: Target) -> Range<u32> {
        let base = self.base_level();
        let count = self.base_image(target).map_or(0, |image| target.level_count(image.size));
        let end = base.saturating_add(count).min(self.parameters.max_level.max(base).saturating_add(1));
        base..end.min(self.fixed_levels.unwrap_or(u32::MAX))
    }
}

impl Contents {
    /// Whether every face of a level is what a mipmap has there whose level `from` is `top`.
    pub fn continues(&self, target: Target, (from, top): (u32, Image), level: u32) -> bool {
        let fits =
            |image: Image| image.size == target.shrink(top.size, level - from) && image.format.is_like(top.format);
        level - from < target.level_count(top.size)
            && (0..target.faces()).all(|face| self.image(target, level, face).is_some_and(fits))
    }

    /// The levels from the base on that make a mipmap, as far as they go.
    pub fn consistent_levels(&self, target: Target) -> Range<u32> {
        let levels = self.mipmap_levels(target);
        let Some(base) = self.base_image(target) else { return levels };
        let count = levels.clone().take_while(|&level| self.continues(target, (levels.start, base), level)).count();
        levels.start..levels.start + count as u32
    }

    /// Whether it has the images that its own filter samples, whatever their format.
    pub fn is_complete(&self, target: Target) -> bool {
        let levels = self.consistent_levels(target);
        let needs_mipmap = self.parameters.sampling.sampler.filters.mipmap.is_some();
        !levels.is_empty() && (!needs_mipmap || levels == self.mipmap_levels(target))
    }
}

impl Texture {
    pub fn new(name: GLuint, target: Target, profile: Profile) -> Arc<Self> {
        let contents = Contents {
            images: Vec::new(),
            fixed_levels: None,
            view: ViewOrigin::default(),
            has_views: false,
            is_drawn_to: false,
            buffer: BufferRange::default(),
            blocks: KeptBlocks::default(),
            parameters: Parameters::new(target, profile),
            sampled: None,
        };
        Arc::new(Self { name, target, contents: Mutex::new(contents) })
    }

    pub fn image(&self, level: u32, face: u32) -> Option<Image> {
        self.contents.lock().image(self.target, level, face)
    }

    /// The way to hold a new image of this format.
    pub fn holding(&self, format: Format) -> Format {
        if format.must_move_to_be_drawn_to() && self.contents.lock().is_drawn_to { format.renderable() } else { format }
    }

    /// The image that holds all of a region. The cube faces that it crosses must be alike.
    pub fn image_under(&self, region: Region) -> Result<Image> {
        if self.target != Target::Cube {
            let image = self.image(region.level, 0).ok_or(Error::InvalidOperation)?;
            return ensure(region.fits(image.size), Error::InvalidValue).map(|()| image);
        }
        let image = self.image(region.level, region.offset[2].min(5)).ok_or(Error::InvalidOperation)?;
        ensure(region.fits([image.size[0], image.size[1], 6]), Error::InvalidValue)?;
        ensure(
            region.layers().all(|face| {
                self.image(region.level, face)
                    .is_some_and(|other| other.size == image.size && other.format.is_like(image.format))
            }),
            Error::InvalidOperation,
        )?;
        Ok(image)
    }

    /// All of a level, with every face.
    pub fn whole_level(&self, level: u32) -> Option<Region> {
        let [width, height, depth] = self.image(level, 0)?.size;
        Some(Region::whole(level, 0, [width, height, depth * self.target.faces()]))
    }
}
