//! Draws and dispatches.
//!
//! A [`Plan`] is the GL state in the back end's terms. Each draw first brings up to date the parts of it that the dirty
//! bits name. Most draws then go to the back end as they are, and the rest get [help](execute).

mod assembly;
mod bindings;
mod blending;
mod counted;
mod execute;
mod feedback_loops;
mod fetch;
mod indirect;
mod mesh;
mod moved_stores;
mod outlines;
mod prepare;
mod quads;
mod recording;
mod records;
mod render_state;
mod rewritten;
mod rounds;
mod sampled_storage;
mod shaded;
mod shared_memory;
mod tally;
mod tessellated;
mod transformed;

use std::sync::Arc;

use glslate::emulation::MovedStores;

pub use fetch::Streams;
pub use indirect::{Commands, CountAt};
pub use mesh::{Fields, Mesh, Stored};
pub use shared_memory::SharedMemory;
pub use tessellated::tessellator_sources;

use super::texture::{ImageNeeds, SamplerFacts, SamplerNeeds};
use crate::backend::{ATTRIBUTES, Bindings, BufferId, CaptureId, ProgramId, RenderState, Targets, Topology, Vector};
use crate::state::framebuffer::{Resolved, Status};
use crate::state::program::{Executable, Key, Parameters, Pipeline, Stamp};
use crate::state::vertex_array::Inputs;

/// How a draw reaches the device, as far as a variant depends on that.
#[derive(Clone, Copy, PartialEq)]
struct Route {
    mode: Topology,
    /// The location of an attribute that holds `gl_BaseVertex` and `gl_BaseInstance`, in place of uniforms.
    bases_location: Option<u8>,
}

impl Route {
    fn direct(mode: Topology) -> Self {
        Self { mode, bases_location: None }
    }
}

/// What has to happen around the draws of a variant.
#[derive(Clone, Copy, PartialEq)]
enum Escort {
    Nothing,
    /// It blends with copies of the draw buffers.
    Rounds,
    /// It cannot count its samples, so another variant does first.
    CountFirst,
    /// It is drawn once for each [share](recording::Share).
    Shares,
    /// It is that other variant, and its samples go to this buffer.
    Tally(BufferId),
}

pub struct Plan {
    /// What it was made for. It holds for the next draw too if those are the same, nothing is dirty, and it `lasts`.
    route: Route,
    generation: u32,
    uploaded: Stamp,
    units: Stamp,
    lasts: bool,

    program: Option<ProgramId>,
    variant: usize,
    bindings: Bindings,
    targets: Targets,
    pub(super) render: RenderState,
    constants: [Vector; ATTRIBUTES],
    capture: Option<CaptureId>,
    /// What the device draws.
    topology: Topology,

    pub(super) framebuffer: Arc<Resolved>,
    sampler_needs: Vec<SamplerNeeds>,
    pub(super) sampler_facts: Vec<SamplerFacts>,
    pub(super) image_needs: Vec<ImageNeeds>,
    /// By storage block, the size of those that are sampled.
    pub(super) block_words: Vec<u32>,
    shader_targets: blending::ShaderTargets,
    inputs: Inputs,
    parameters: Parameters,
    assembly: Option<assembly::Assembly>,
    escort: Escort,
    moved_stores: Option<MovedStores>,
    /// Set while the draws are those that replay.
    replayed: Option<moved_stores::Replayed>,
    /// The draw buffers whose copies the variant blends with.
    destinations: Vec<u32>,
    /// The place among the storage buffers of the block that emulation may add.
    own_storage: usize,
    reshapes_primitives: bool,
    has_viewports: bool,
    share: recording::Share,
    loops: feedback_loops::FeedbackLoops,
    /// Whether it outlines polygons or stipples lines, which may [need the host](outlines).
    may_be_traced: bool,
    /// Whether the variant depends on the way that a polygon faces.
    reads_facing: bool,
    /// Whether none of the above keeps draws from going to the back end as they are.
    is_plain: bool,

    /// The last key, kept for the room in its lists.
    key: Option<Box<Key>>,
    /// What draws with no program in the compatibility profile.
    fixed_function: Option<Arc<Executable>>,
    /// The last pipeline with stages that depend on the state.
    shaded: Option<Arc<Pipeline>>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            route: Route::direct(Topology::Triangles),
            generation: 0,
            uploaded: Stamp::default(),
            units: Stamp::default(),
            lasts: false,
            program: None,
            variant: 0,
            bindings: Bindings::default(),
            targets: Targets::default(),
            render: RenderState::default(),
            constants: [Vector::Float([0.0, 0.0, 0.0, 1.0]); _],
            capture: None,
            topology: Topology::Triangles,
            framebuffer: Arc::new(Resolved::new(Status::Undefined)),
            sampler_needs: Vec::new(),
            sampler_facts: Vec::new(),
            image_needs: Vec::new(),
            block_words: Vec::new(),
            shader_targets: Default::default(),
            inputs: Inputs::default(),
            parameters: Parameters::default(),
            assembly: None,
            escort: Escort::Nothing,
            moved_stores: None,
            replayed: None,
            destinations: Vec::new(),
            own_storage: 0,
            reshapes_primitives: false,
            has_viewports: false,
            share: Default::default(),
            loops: Default::default(),
            may_be_traced: false,
            reads_facing: false,
            is_plain: false,
            key: None,
            fixed_function: None,
            shaded: None,
        }
    }
}
