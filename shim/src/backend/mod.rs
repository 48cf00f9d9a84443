//! The interface to a GPU's API, and the back ends that implement it.
//!
//! # The contract
//!
//! The front end has checked every call. A back end sees no GL name, keeps no GL state and answers no `glGet`. Each
//! operation is told all that it depends on, and leaves nothing behind that another could notice. Operations take effect
//! in the order of their calls, but for shaders' stores, which wait for a [`Commands::barrier`].
//!
//! An operation needs the [`Abilities`] that its description names, and stays within [`Caps`]. It then fails only with a
//! [`Fault`]. Any other error from the driver below is a bug of ours, which stops a debug build.
//!
//! Coordinates are GL's: the first row is the bottom one. A texture's third coordinate is its layer, face or slice.
//!
//! A handle is good in every context of one [`Adapter`], but for queries and captures, which stay in their own. It must
//! not be used after [`Timeline::destroy`], though the GPU may still be using what it stood for.

mod buffer;
mod caps;
mod choice;
mod draw;
pub mod egl_types;
mod followers;
mod gles;
mod habits;
mod handle;
mod primitives;
mod program;
mod render;
mod sampler;
mod targets;
mod texture;
mod timeline;
mod vertex;
mod vulkan;
pub mod window_system;

use std::sync::{Arc, LazyLock, OnceLock};

pub use buffer::*;
pub use caps::*;
pub use draw::*;
pub use followers::Followers;
use glslate::{GlState, Program};
pub use habits::{Habits, Origin};
pub use handle::*;
pub use program::*;
pub use render::*;
pub use sampler::*;
pub use targets::*;
pub use texture::*;
pub use timeline::*;
pub use vertex::*;
use window_system::WindowSystem;

use crate::error::{self, Error, Logged};

/// One context's way to the GPU. It is used only while its EGL context is current, and dropped at any time.
pub trait Backend: Buffers + Textures + Framebuffers + Programs + Commands + Timeline + Send {}

/// What the contexts of one share group have in common.
pub trait Adapter: Send + Sync {
    /// For the EGL context that has just become current for the first time.
    fn open_context(self: Arc<Self>) -> Box<dyn Backend>;

    /// Translates a program for some state. Any thread may do this, with no context.
    fn translate(&self, program: &Program, state: GlState) -> Logged<Code>;
}

/// Why an operation failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    OutOfMemory,
    DeviceLost,
    /// The driver will not do this with these images, for a reason that [`Caps`] cannot tell.
    Declined,
    /// The driver's compiler has failed on a valid program, which the back end has logged.
    Refused,
}

pub type Outcome<T = ()> = Result<T, Fault>;

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::OutOfMemory => Self::OutOfMemory,
            Fault::DeviceLost => Self::ContextLost,
            Fault::Refused => Self::InvalidOperation,
            Fault::Declined => error::unsupported("an operation that the driver declines for these images"),
        }
    }
}

/// The parts of one back end that a process has one of.
struct Implementation {
    window_system: &'static dyn WindowSystem,
    new_adapter: fn() -> Arc<dyn Adapter>,
    /// Runs once, with a context current.
    read_caps: fn() -> Caps,
}

fn chosen() -> &'static Implementation {
    static CHOSEN: LazyLock<&Implementation> = LazyLock::new(choice::choose);
    &CHOSEN
}

pub fn window_system() -> &'static dyn WindowSystem {
    chosen().window_system
}

pub fn new_adapter() -> Arc<dyn Adapter> {
    (chosen().new_adapter)()
}

static CAPS: OnceLock<Caps> = OnceLock::new();

/// What the device can do. It is known from the first `eglMakeCurrent` on, so always within a command.
#[inline]
pub fn caps() -> &'static Caps {
    CAPS.get_or_init(|| (chosen().read_caps)())
}

pub fn caps_are_known() -> bool {
    CAPS.get().is_some()
}
