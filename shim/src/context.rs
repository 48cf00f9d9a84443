//! Contexts and share groups.

mod barrier;
mod current;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use current::{Home, is_lent, make_current, release, with_current, with_error_flag};
use parking_lot::Mutex;

use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::names::Graveyard;
use crate::{buffer, compat, draw, egl, framebuffer, pixels, program, query, state, texture};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Core,
    Compatibility,
}

/// The state of a GL context that the host does not keep for us.
///
/// No host context need be current when it is dropped, so nothing in it calls the host from `Drop`.
pub struct Context {
    pub profile: Profile,
    /// `GL_CONTEXT_FLAGS`
    pub flags: GLbitfield,
    pub shared: Arc<ShareGroup>,
    pub surfaces: egl::Surfaces,
    pub raster: state::Raster,
    pub blending: state::Blending,
    pub pixels: pixels::State,
    pub queries: query::State,
    pub buffers: buffer::State,
    pub textures: texture::State,
    pub framebuffers: framebuffer::State,
    pub program: program::State,
    pub draw: draw::State,
    pub compat: compat::State,
}

/// The objects that contexts share. Each kind has its own lock.
#[derive(Default)]
pub struct ShareGroup {
    /// Whether it has ever had a second context.
    pub has_several_contexts: AtomicBool,
    pub buffers: buffer::Shared,
    pub textures: texture::Shared,
    pub renderbuffers: framebuffer::Shared,
    pub graveyard: Arc<Graveyard>,
    pub programs: program::Shared,
    /// Of contexts that were destroyed during transform feedback.
    pub abandoned_recordings: Mutex<Vec<program::Pinned>>,
}

impl Context {
    /// The host's context is current, and new.
    fn new(profile: Profile, flags: GLbitfield, shared: Arc<ShareGroup>, surfaces: egl::Surfaces) -> Self {
        if host::get().has(Features::SRGB_WRITE_CONTROL) {
            // ES starts with it on, and desktop GL with it off.
            gles::Disable(gl::FRAMEBUFFER_SRGB);
        }
        Self {
            profile,
            flags,
            shared,
            surfaces,
            raster: state::Raster::default(),
            blending: state::Blending::default(),
            pixels: pixels::State::default(),
            queries: query::State::default(),
            buffers: buffer::State::new(),
            textures: texture::State::new(),
            framebuffers: framebuffer::State::new(),
            program: program::State::default(),
            draw: draw::State::default(),
            compat: compat::State::default(),
        }
    }

    pub fn is_core(&self) -> bool {
        self.profile == Profile::Core
    }

    /// Has the host delete the shared objects and programs that nothing uses any more, as those of a destroyed context.
    pub fn collect_garbage(&self) {
        self.shared.abandoned_recordings.lock().drain(..).for_each(program::Pinned::release);
        self.collect_programs();
        self.shared.graveyard.collect();
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.leave_recordings();
        self.leave_programs();
    }
}
