//! Textures, samplers and image units.
//!
//! A texture's host object has another name, and is replaced when ES cannot change it in place: see [`storage`].

mod block_read;
pub mod buffer_copy;
pub mod buffer_image;
mod clear;
mod compressed;
mod copy;
mod define;
mod image_access;
mod image_unit;
mod kept_blocks;
mod level_query;
mod mipmap;
mod parameters;
mod read;
mod sampled;
mod sampler;
mod sampling;
mod storage;
mod target;
mod units;
mod update;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

pub use image_access::Access as ImageAccess;
use kept_blocks::KeptBlocks;
use parameters::Parameters;
use parking_lot::Mutex;
pub use sampled::usual_emulation;
use sampler::Sampler;
pub use target::{Region, Target};
pub use units::State;

use crate::buffer::BufferRange;
use crate::client;
use crate::context::{Context, Profile, ShareGroup};
use crate::error::{Error, Result, ensure};
use crate::format::Format;
use crate::framebuffer::HostImage;
use crate::gl::types::*;
use crate::host::gles;
use crate::names::{HostObject, Names};

#[derive(Default)]
pub struct Shared {
    textures: Mutex<Names<Arc<Texture>>>,
    samplers: Mutex<Names<Arc<Sampler>>>,
    /// Counts the replacements of host objects. Bindings and attachments made before one are stale.
    replacements: AtomicU32,
    /// Counts the definitions of images, any of which may have given an attachment another format.
    definitions: AtomicU32,
    uses_lod_bias: AtomicBool,
    /// Whether any texture or sampler ever wrapped by `GL_CLAMP`.
    uses_legacy_clamp: AtomicBool,
}

impl Shared {
    pub fn definitions(&self) -> u32 {
        self.definitions.load(Ordering::Relaxed)
    }

    pub fn note_definition(&self) {
        self.definitions.fetch_add(1, Ordering::Relaxed);
    }

    pub fn replacements(&self) -> u32 {
        self.replacements.load(Ordering::Relaxed)
    }
}

pub struct Texture {
    pub name: GLuint,
    pub target: Target,
    host: HostObject,
    /// Whether a shader may have to do part of its sampling, so that a draw has to look at it.
    needs_care: AtomicBool,
    contents: Mutex<Contents>,
}

#[derive(Clone)]
struct Contents {
    /// By level, then face.
    images: Vec<Option<Image>>,
    /// The level count, once `glTexStorage*` has fixed it.
    fixed_levels: Option<u32>,
    /// Whether the host's storage is immutable, whatever the application's is.
    fixed_on_host: bool,
    view: ViewOrigin,
    /// Whether views share its storage, which then cannot move.
    has_views: bool,
    /// Whether it has ever been attached, so that new images too must be ones that the host can draw to.
    is_drawn_to: bool,
    buffer: BufferRange,
    blocks: KeptBlocks,
    parameters: Parameters,
}

/// Where a view lies in the storage that it shares.
#[derive(Clone, Copy, Default)]
struct ViewOrigin {
    first_level: u32,
    first_layer: u32,
    storage_levels: Option<u32>,
}

/// One level of one face, or a renderbuffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    /// In the host's coordinates.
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

impl Contents {
    fn image(&self, target: Target, level: u32, face: u32) -> Option<Image> {
        *self.images.get(level as usize * target.faces() as usize + face as usize)?
    }

    fn set_image(&mut self, target: Target, level: u32, face: u32, image: Image) {
        let index = (level * target.faces() + face) as usize;
        self.images.resize(self.images.len().max(index + 1), None);
        self.images[index] = Some(image);
    }

    /// Each image, with its level and face.
    fn each_image(&self, target: Target) -> impl Iterator<Item = (u32, u32, Image)> {
        let images = (0..).zip(&self.images);
        images.filter_map(move |(index, &image)| Some((index / target.faces(), index % target.faces(), image?)))
    }

    fn base_level(&self) -> u32 {
        self.parameters.base_level.min(self.fixed_levels.map_or(u32::MAX, |levels| levels - 1))
    }

    fn base_image(&self, target: Target) -> Option<Image> {
        self.image(target, self.base_level(), 0)
    }

    /// The levels that a whole mipmap on the base image has, within `GL_TEXTURE_MAX_LEVEL`.
    fn mipmap_levels(&self, target: Target) -> std::ops::Range<u32> {
        let base = self.base_level();
        let count = self.base_image(target).map_or(0, |image| target.level_count(image.size));
        let end = (base + count).min(self.parameters.max_level.max(base) + 1);
        base..end.min(self.fixed_levels.unwrap_or(u32::MAX))
    }
}

impl Texture {
    fn new(name: GLuint, target: Target, profile: Profile, shared: &ShareGroup) -> Self {
        let contents = Contents {
            images: Vec::new(),
            fixed_levels: None,
            fixed_on_host: false,
            view: ViewOrigin::default(),
            has_views: false,
            is_drawn_to: false,
            buffer: BufferRange::default(),
            blocks: KeptBlocks::default(),
            parameters: Parameters::new(target, profile),
        };
        let host = HostObject::new(gles::GenTextures, gles::DeleteTextures, &shared.graveyard);
        Self { name, target, host, needs_care: false.into(), contents: Mutex::new(contents) }
    }

    pub fn host_name(&self) -> GLuint {
        self.host.name()
    }

    pub fn image(&self, level: u32, face: u32) -> Option<Image> {
        self.contents.lock().image(self.target, level, face)
    }

    /// The way to hold a new image of this format.
    fn holding(&self, format: Format) -> Format {
        if format.must_move_to_be_drawn_to() && self.contents.lock().is_drawn_to { format.renderable() } else { format }
    }

    /// One layer or face of a level, or with `None` all of them.
    pub fn host_image(&self, level: u32, layer: Option<u32>) -> HostImage {
        HostImage::Texture { name: self.host_name(), target: self.target.on_host(), level, layer }
    }

    /// The image that holds all of a region. The cube faces that it crosses must be alike.
    fn image_under(&self, region: Region) -> Result<Image> {
        if self.target != Target::Cube {
            let image = self.image(region.level, 0).ok_or(Error::InvalidOperation)?;
            return ensure(region.fits(image.size), Error::InvalidValue).map(|()| image);
        }
        let image = self.image(region.level, region.offset[2].min(5)).ok_or(Error::InvalidOperation)?;
        ensure(region.fits([image.size[0], image.size[1], 6]), Error::InvalidValue)?;
        ensure(region.layers().all(|face| self.image(region.level, face) == Some(image)), Error::InvalidOperation)?;
        Ok(image)
    }

    /// All of a level, with every face.
    fn whole_level(&self, level: u32) -> Option<Region> {
        let [width, height, depth] = self.image(level, 0)?.size;
        Some(Region::whole(level, 0, [width, height, depth * self.target.faces()]))
    }
}

/// How a command names its texture.
#[derive(Clone, Copy)]
enum Which {
    Bound(GLenum),
    Named(GLuint),
}

impl Context {
    pub unsafe fn glGenTextures(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { self.shared.textures.textures.lock().generate(count, names, |_| None) }
    }

    pub unsafe fn glCreateTextures(&mut self, target: GLenum, count: GLsizei, names: *mut GLuint) -> Result {
        let target = Target::of(target)?;
        // SAFETY: the application has room for the names.
        for &name in unsafe { self.glGenTextures(count, names).and_then(|()| client::input(names, count))? } {
            self.texture_to_bind(name, target)?;
        }
        Ok(())
    }

    pub unsafe fn glDeleteTextures(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let Some(texture) = self.shared.textures.textures.lock().remove(name) else { continue };
            self.unbind_texture(&texture);
            self.textures.images.forget(&texture);
            self.detach_texture(&texture);
        }
        self.shared.graveyard.collect();
        Ok(())
    }

    pub fn glIsTexture(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.find_texture(name).is_some().into())
    }

    pub fn find_texture(&self, name: GLuint) -> Option<Arc<Texture>> {
        self.shared.textures.textures.lock().get(name).cloned()
    }

    fn texture_to_bind(&mut self, name: GLuint, target: Target) -> Result<Arc<Texture>> {
        let mut textures = self.shared.textures.textures.lock();
        let texture = textures.for_binding(name, !self.is_core(), || self.make_texture(name, target));
        texture.filter(|texture| texture.target == target).cloned().ok_or(Error::InvalidOperation)
    }

    fn make_texture(&self, name: GLuint, target: Target) -> Arc<Texture> {
        let texture = Texture::new(name, target, self.profile, &self.shared);
        // This also gives the host object its target, without which it could not be attached.
        self.send_parameters(&texture);
        Arc::new(texture)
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
