//! Carries out GL's commands with a back end's operations, and makes up for what its device lacks.
//!
//! The commands have been checked. What can be known only here, such as whether a framebuffer is complete, is checked
//! before anything changes.

mod barrier;
mod buffers;
mod draw;
mod feedback;
mod image;
mod packed_captures;
mod program;
mod queries;
mod texture;
mod transfer;

use std::sync::Arc;

pub use draw::{Commands, CountAt, Fields, Mesh, Stored};
pub use feedback::RecordedDraw;
pub use image::{BlitRequest, extent, held_vector};
pub use program::{Draft, Started};
pub use texture::Source;
pub use transfer::{Direction, Span, Transfer};

use crate::backend::{Adapter, Backend, Bindings, Dirty};
use crate::state::Shared;

pub struct Renderer {
    pub backend: Box<dyn Backend>,
    pub adapter: Arc<dyn Adapter>,
    shared: Arc<Shared>,
    plan: draw::Plan,
    /// What the back end has yet to hear of the plan.
    unsent: Dirty,
    scratch: image::ScratchTextures,
    streams: draw::Streams,
    shared_memory: draw::SharedMemory,
    buffer_copies: texture::BufferCopies,
    storage_textures: texture::StorageTextures,
    /// Of the last dispatch of ours, kept for the room in its lists.
    own_bindings: Bindings,
    own_programs: program::OwnPrograms,
    pub joined_programs: program::JoinedPrograms,
    queries: queries::RunningQueries,
    /// Whether the device filters depth textures with no comparison, once that has been tried.
    filters_depth: Option<bool>,
}

impl Renderer {
    /// For the EGL context that has just become current for the first time.
    pub fn new(adapter: Arc<dyn Adapter>, shared: Arc<Shared>) -> Self {
        Self {
            backend: adapter.clone().open_context(),
            adapter,
            shared,
            plan: Default::default(),
            unsent: Dirty::OWN,
            scratch: Default::default(),
            streams: Default::default(),
            shared_memory: Default::default(),
            buffer_copies: Default::default(),
            storage_textures: Default::default(),
            own_bindings: Default::default(),
            own_programs: Default::default(),
            joined_programs: Default::default(),
            queries: Default::default(),
            filters_depth: None,
        }
    }

    /// Has the back end destroy the shared objects that nothing holds any more.
    pub fn collect_garbage(&mut self) {
        while let Some(resource) = self.shared.graveyard.take_one() {
            self.backend.destroy(resource);
        }
    }

    /// The dirty bits for a draw or dispatch of ours, after which the back end has heard nothing of the plan.
    fn all_dirty(&mut self) -> Dirty {
        std::mem::replace(&mut self.unsent, Dirty::OWN) | Dirty::OWN
    }
}
