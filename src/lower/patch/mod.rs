//! What naga's IR cannot say, as a table that lowering fills.
//!
//! naga writes structs, arrays, globals and functions in the order of its arenas, so each list here is in that order
//! and needs no names to find its subject.

mod apply;
mod code;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, StorageClass};

use super::stub::Stub;

/// Decorations with at most one operand each.
pub(super) type Decorations = SmallVec<[(Decoration, Option<u32>); 4]>;

#[derive(Default)]
pub(super) struct Patch {
    pub model: Option<ExecutionModel>,
    pub modes: Vec<(ExecutionMode, SmallVec<[u32; 3]>)>,
    pub capabilities: Vec<Capability>,
    pub structs: Vec<StructPatch>,
    pub arrays: Vec<ArrayPatch>,
    /// The types that get no null constant, by their place among all structs and arrays.
    pub large_types: FxHashSet<usize>,
    pub globals: Vec<GlobalPatch>,
    pub functions: Vec<FunctionPatch>,
    /// The floats that naga refuses. The `n`th is lowered as `FLOAT_STAND_IN + n`.
    pub floats: Vec<u32>,
    /// No float arithmetic may be fused.
    pub is_precise: bool,
}

/// The first of a range of huge finite floats that stand in for infinities and NaNs, and for themselves.
pub(super) const FLOAT_STAND_IN: u32 = 0x7E00_0000;

pub(super) enum StructPatch {
    Struct {
        name: Option<String>,
        is_block: bool,
        members: Vec<MemberPatch>,
    },
    /// A placeholder, whose one member has the texel's type.
    Image(ImageType),
}

#[derive(Default)]
pub(super) struct MemberPatch {
    pub name: Option<String>,
    pub decorations: Decorations,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ImageType {
    pub dim: spirv::Dim,
    pub shadow: bool,
    pub arrayed: bool,
    pub multisampled: bool,
    /// None for a sampler.
    pub format: Option<spirv::ImageFormat>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct ArrayPatch {
    pub stride: Option<u32>,
    /// Its length in naga is a stand-in.
    pub is_runtime_sized: bool,
}

/// Every global is private in naga.
pub(super) struct GlobalPatch {
    pub class: StorageClass,
    /// It keeps the initializer that naga gives every global.
    pub is_initialized: bool,
    pub name: Option<String>,
    pub decorations: Decorations,
}

pub(super) enum FunctionPatch {
    Named(String),
    Unnamed,
    Stub(Stub),
}

impl Patch {
    pub fn require(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }
}
