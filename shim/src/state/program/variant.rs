//! A program of the device's: one translation of an executable, for some GL state.

use borsh::{BorshDeserialize, BorshSerialize};
use glslate::GlState;
use glslate::emulation::{MovedStores, Shortfall};
use glslate::reflect::DataType;

use super::{Pipeline, Selector, Stamp};
use crate::backend::{AddedUniform, ProgramId, SampledStorage, UniformSlot};
use crate::state::legacy::shading::Shading;
use crate::state::legacy::{self, StateUniform};
use crate::state::{Owned, State};

/// The GL state that a variant is right for. State that the program cannot see stays at its default, so that it makes
/// no new variant.
#[derive(Clone, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Key {
    /// [`Pipeline::number`]. It comes first, since it tells most keys apart.
    pub pipeline: usize,
    pub state: GlState,
    /// `GL_PATCH_VERTICES`, if the tessellation control stage is generated.
    pub patch_vertices: Option<u32>,
    /// The vertex stream that it emits.
    pub stream: u32,
}

/// A key as another launch can use it, where the pipelines have other numbers.
#[derive(Clone, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Habit {
    pub shading: Shading,
    pub key: Key,
}

impl Habit {
    pub fn new(pipeline: &Pipeline, key: &Key) -> Self {
        Self { shading: pipeline.shading, key: Key { pipeline: 0, ..key.clone() } }
    }
}

pub struct Variant {
    pub program: Owned<ProgramId>,
    /// For each uniform of the application's reflection, if it is loose and the driver kept it.
    pub slots: Vec<Option<UniformSlot>>,
    pub uploaded: Stamp,
    pub fixed_function: Vec<FixedFunctionUniform>,
    pub fixed_function_uploaded: Option<legacy::Stamp>,
    pub driver_uniforms: Vec<(DriverUniform, UniformSlot)>,
    pub parameters: Parameters,
    /// Indices into the pipeline's samplers.
    pub live_samplers: Vec<usize>,
    /// When the samplers' units were last found to be free of conflicts.
    pub units_checked: Option<Stamp>,
    /// The draw buffers whose copies it blends with.
    pub destinations: Vec<u32>,
    pub has_flat_varyings: bool,
    pub shortfall: Option<Shortfall>,
    pub moved_stores: Option<MovedStores>,
    /// What it reads through samplers, with the slots.
    pub sampled_storage: Vec<(SampledStorage, u32)>,
    /// What a work group takes of the buffer for shared variables; 0 if it has none.
    pub shared_slice_bytes: u32,
}

pub struct FixedFunctionUniform {
    pub state: StateUniform,
    pub ty: DataType,
    pub elements: usize,
    pub slot: UniformSlot,
    pub uploaded: legacy::Floats,
}

/// A uniform whose value is the driver's to give.
#[derive(Clone, Copy)]
pub enum DriverUniform {
    /// One float.
    Scalar(fn(&State) -> f32),
    Samples,
    FramebufferHeight,
    OuterLevels,
    InnerLevels,
    Subroutines(Selector),
    Added(AddedUniform),
}

/// The uniforms that change from one draw of a command to the next, where the shader has them.
#[derive(Clone, Copy, Default)]
pub struct Parameters {
    pub base_vertex: Option<UniformSlot>,
    pub base_instance: Option<UniformSlot>,
    pub draw_id: Option<UniformSlot>,
    pub numbering: Option<UniformSlot>,
    pub planes: Option<UniformSlot>,
}

impl Parameters {
    pub fn reads_any(self) -> bool {
        self.reads_bases() || self.draw_id.is_some()
    }

    pub fn reads_bases(self) -> bool {
        self.base_vertex.is_some() || self.base_instance.is_some()
    }
}
