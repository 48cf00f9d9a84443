//! The back end on Vulkan 1.1.
//!
//! All contexts record into one [`Gpu`], behind one lock, so work reaches the queue in the order of its calls. A render
//! [pass] stays open for as long as it can: what does not depend on it goes to a command buffer that runs before it.

mod barriers;
mod blits;
mod blocks;
mod borrowed;
mod buffers;
mod candidate;
mod caps;
mod captures;
mod clears;
mod descriptor_sets;
mod descriptors;
mod device;
mod dispatches;
mod draws;
mod dynamic_state;
mod emitted;
mod faults;
mod features;
mod foresight;
mod formats;
mod framebuffers;
mod images;
mod indices;
mod lifetime;
mod limits;
mod maps;
mod modules;
mod objects;
mod own_programs;
mod pass;
mod pipeline_key;
mod pipelines;
mod programs;
mod queries;
mod recorder;
mod render_passes;
mod rotation;
mod samplers;
mod saving;
mod stand_ins;
mod stream;
mod table;
mod texels;
mod textures;
mod timeline;
mod uniforms;
mod vertices;
mod window;

use std::sync::{Arc, LazyLock};

pub(super) use candidate::Candidate;
use glslate::{GlState, Program};
use parking_lot::{Mutex, MutexGuard};
use slotmap::SlotMap;

use self::table::{Owner, Table};
use super::{
    Adapter, Backend, BufferId, CaptureId, Code, Dirty, Fault, Implementation, Outcome, ProgramId, QueryId, TextureId,
};
use crate::error::Logged;

pub(super) static IMPLEMENTATION: Implementation = Implementation {
    window_system: &window::VulkanWindows,
    new_adapter: || Arc::new(Group(Owner::new())),
    read_caps: caps::read,
};

/// All that changes of the device.
#[derive(Default)]
struct Gpu {
    /// The context whose operation runs, or ran last.
    context: ContextState,
    stream: stream::Stream,
    pass: Option<pass::Pass>,
    /// The parts of a draw's state that the open pass has yet to be told.
    stale: Stale,
    bound: draws::Bound,
    /// Of an operation that cannot return it.
    fault: Option<Fault>,

    buffers: Table<BufferId, buffers::Buffer>,
    textures: Table<TextureId, textures::Texture>,
    programs: Table<ProgramId, Logged<Box<programs::Program>>>,
    queries: Table<QueryId, queries::Query>,
    captures: Table<CaptureId, captures::Capture>,
    images: SlotMap<images::ImageKey, images::Image>,
    surfaces: SlotMap<window::SurfaceKey, window::SurfaceImages>,

    blocks: blocks::Pool,
    query_slots: queries::Slots,
    render_passes: render_passes::RenderPasses,
    descriptor_sets: descriptor_sets::DescriptorSets,
    samplers: samplers::Samplers,
    stand_ins: stand_ins::StandIns,
    own_programs: own_programs::OwnPrograms,
}

struct Stale(Dirty);

impl Default for Stale {
    fn default() -> Self {
        Self(Dirty::OWN)
    }
}

/// The little that belongs to one context.
#[derive(Clone, Copy, Default)]
struct ContextState {
    id: Owner,
    group: Owner,
    /// By [`Side`](super::Side).
    surfaces: [Option<window::SurfaceKey>; 2],
    queries: queries::Running,
}

fn gpu() -> MutexGuard<'static, Gpu> {
    static GPU: LazyLock<Mutex<Gpu>> = LazyLock::new(Mutex::default);
    GPU.lock()
}

/// A share group. What it still owns ends with it.
struct Group(Owner);

struct Vulkan {
    state: ContextState,
    fault: Option<Fault>,
    knows_of_loss: bool,
    _group: Arc<Group>,
}

impl Backend for Vulkan {}

impl Vulkan {
    /// Runs one operation of this context.
    #[inline]
    fn with<T>(&mut self, operation: impl FnOnce(&mut Gpu) -> T) -> T {
        let mut gpu = gpu();
        if gpu.context.id != self.state.id {
            (gpu.context, gpu.stale) = (self.state, Stale::default());
        }
        gpu.keep_up();
        let value = operation(&mut gpu);
        if let Some(fault) = gpu.fault.take() {
            self.fault.get_or_insert(fault);
        }
        value
    }

    /// The same, for an operation that has no way to return its fault.
    fn attempt(&mut self, operation: impl FnOnce(&mut Gpu) -> Outcome) {
        if let Err(fault) = self.with(operation) {
            self.fault.get_or_insert(fault);
        }
    }

    /// The same, for an operation that changes the context's own state.
    fn change<T>(&mut self, operation: impl FnOnce(&mut Gpu) -> T) -> T {
        let (value, state) = self.with(|gpu| (operation(gpu), gpu.context));
        self.state = state;
        value
    }
}

impl Gpu {
    fn mark_stale(&mut self, parts: Dirty) {
        self.stale.0 |= parts;
    }

    fn note(&mut self, outcome: Outcome) {
        self.fault = self.fault.or(outcome.err());
    }
}

impl Adapter for Group {
    fn open_context(self: Arc<Self>) -> Box<dyn Backend> {
        super::caps();
        let state = ContextState { id: Owner::new(), group: self.0, ..ContextState::default() };
        Box::new(Vulkan { state, fault: None, knows_of_loss: false, _group: self })
    }

    fn translate(&self, program: &Program, state: GlState) -> Logged<Code> {
        programs::translate(program, state)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        gpu().destroy_all_of(self.0);
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        gpu().destroy_all_of(self.state.id);
    }
}
