//! Contexts, share groups, and which context is current on each thread.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::error::{self, Error};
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
    home: Arc<Home>,
    /// The error flag, while the context is not current.
    parked_error: Option<Error>,
}

/// The objects that contexts share. Each kind has its own lock.
#[derive(Default)]
pub struct ShareGroup {
    pub buffers: buffer::Shared,
    pub textures: texture::Shared,
    pub renderbuffers: framebuffer::Shared,
    pub graveyard: Arc<Graveyard>,
    pub programs: program::Shared,
}

/// What an `EGLContext` stands for. The [`Context`] rests here while no thread has it.
pub struct Home {
    profile: Profile,
    flags: GLbitfield,
    pub shared: Arc<ShareGroup>,
    parked: Mutex<Parked>,
}

enum Parked {
    /// Never current yet, or current now.
    Nothing,
    Context(Box<Context>),
    Destroyed,
}

impl Home {
    pub fn new(profile: Profile, flags: GLbitfield, shared: Arc<ShareGroup>) -> Self {
        Self { profile, flags, shared, parked: Mutex::new(Parked::Nothing) }
    }

    /// Drops the context now or, if it is current, when it is released.
    pub fn destroy(&self) {
        *self.parked.lock() = Parked::Destroyed;
    }
}

impl Context {
    /// The host's context is current, and new.
    fn new(home: Arc<Home>, surfaces: egl::Surfaces) -> Self {
        if host::get().has(Features::SRGB_WRITE_CONTROL) {
            // ES starts with it on, and desktop GL with it off.
            gles::Disable(gl::FRAMEBUFFER_SRGB);
        }
        Self {
            profile: home.profile,
            flags: home.flags,
            shared: home.shared.clone(),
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
            home,
            parked_error: None,
        }
    }

    pub fn is_core(&self) -> bool {
        self.profile == Profile::Core
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.leave_programs();
    }
}

struct ReleaseAtThreadExit;

impl Drop for ReleaseAtThreadExit {
    fn drop(&mut self) {
        release();
    }
}

thread_local! {
    /// Has no destructor, so that a command need not check whether it has run.
    static CURRENT: ManuallyDrop<Cell<Option<Box<Context>>>> = const { ManuallyDrop::new(Cell::new(None)) };
    static AT_EXIT: ReleaseAtThreadExit = const { ReleaseAtThreadExit };
}

/// Lends out the current context. Meanwhile the thread has none, so a debug callback cannot reach it a second time.
#[inline]
pub fn with_current<T>(action: impl FnOnce(&mut Context) -> T) -> Option<T> {
    CURRENT.with(|current| {
        let mut context = current.take()?;
        let value = action(&mut context);
        current.set(Some(context));
        Some(value)
    })
}

/// Follows the host's `eglMakeCurrent`, which has made sure that no other thread has the context.
pub fn make_current(home: &Arc<Home>, surfaces: egl::Surfaces) {
    release();
    let parked = std::mem::replace(&mut *home.parked.lock(), Parked::Nothing);
    let mut context = match parked {
        Parked::Context(context) => context,
        _ => Box::new(Context::new(home.clone(), surfaces)),
    };
    context.surfaces = surfaces;
    error::replace_flag(context.parked_error);
    CURRENT.with(|current| current.set(Some(context)));
    // This fails only while the thread is exiting.
    let _ = AT_EXIT.try_with(|_| ());
}

pub fn release() {
    let Some(mut context) = CURRENT.with(|current| current.take()) else { return };
    context.parked_error = error::replace_flag(None);
    let home = context.home.clone();
    let mut parked = home.parked.lock();
    if !matches!(*parked, Parked::Destroyed) {
        *parked = Parked::Context(context);
    }
}
