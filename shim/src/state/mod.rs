//! All of GL's state and objects, as plain typed data. Nothing here calls a back end.

pub mod buffer;
pub mod debug;
pub mod embedded;
pub mod extensions;
pub mod feedback;
pub mod format;
pub mod framebuffer;
mod get;
pub mod legacy;
mod limits;
pub mod names;
mod owned;
pub mod pixel_store;
pub mod program;
pub mod query;
pub mod raster;
mod shared;
mod switches;
pub mod texture;
mod value;
pub mod vertex_array;
pub mod viewports;

use std::sync::Arc;

pub use owned::Owned;
pub use shared::{Shared, SyncObject};
pub use switches::Switches;
pub use value::{Component, Value};

use crate::backend::Dirty;
use crate::gl::types::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Core,
    Compatibility,
    /// OpenGL ES
    Embedded,
}

/// What a context was asked to be.
#[derive(Clone, Copy)]
pub struct ContextKind {
    pub profile: Profile,
    /// `GL_CONTEXT_FLAGS`
    pub flags: GLbitfield,
    /// `GL_LOSE_CONTEXT_ON_RESET`
    pub tells_of_resets: bool,
}

/// The state of one context.
pub struct State {
    /// What has changed since the last draw.
    pub dirty: Dirty,
    pub profile: Profile,
    /// `GL_CONTEXT_FLAGS`
    pub flags: GLbitfield,
    pub tells_of_resets: bool,
    pub shared: Arc<Shared>,
    pub switches: Switches,
    pub raster: raster::Raster,
    pub fragments: raster::Fragments,
    pub clears: raster::Clears,
    pub pixels: pixel_store::PixelStores,
    pub queries: query::Queries,
    pub buffers: buffer::Bindings,
    pub textures: texture::Units,
    pub framebuffers: framebuffer::Framebuffers,
    pub program: program::Current,
    pub arrays: vertex_array::VertexArrays,
    pub feedbacks: feedback::Feedbacks,
    pub legacy: legacy::Legacy,
    pub debug: debug::Debug,
}

impl State {
    pub fn new(ContextKind { profile, flags, tells_of_resets }: ContextKind, shared: Arc<Shared>) -> Self {
        let mut switches = Switches::DITHER | Switches::MULTISAMPLE;
        let always_on_in_es =
            Switches::PROGRAM_POINT_SIZE | Switches::FRAMEBUFFER_SRGB | Switches::TEXTURE_CUBE_MAP_SEAMLESS;
        switches.set(always_on_in_es, profile == Profile::Embedded);
        switches.set(Switches::DEBUG_OUTPUT, flags & crate::gl::CONTEXT_FLAG_DEBUG_BIT != 0);
        Self {
            dirty: Dirty::OWN,
            profile,
            flags,
            tells_of_resets,
            shared,
            switches,
            raster: Default::default(),
            fragments: Default::default(),
            clears: Default::default(),
            pixels: Default::default(),
            queries: Default::default(),
            buffers: buffer::Bindings::new(),
            textures: texture::Units::new(),
            framebuffers: Default::default(),
            program: Default::default(),
            arrays: Default::default(),
            feedbacks: Default::default(),
            legacy: Default::default(),
            debug: Default::default(),
        }
    }

    #[inline]
    pub fn is_core(&self) -> bool {
        self.profile == Profile::Core
    }

    #[inline]
    pub fn is_on(&self, switch: Switches) -> bool {
        self.switches.intersects(switch)
    }

    /// Sets a piece of state. Setting what is already so costs the next draw nothing.
    #[inline]
    pub fn set<T: PartialEq>(&mut self, dirty: Dirty, field: impl FnOnce(&mut Self) -> &mut T, value: T) {
        let field = field(self);
        if *field != value {
            *field = value;
            self.dirty |= dirty;
        }
    }
}
