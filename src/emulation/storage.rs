//! Storage in the stages before the rasterizer, for a device that lacks it there.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Stage;

/// How the vertex, tessellation and geometry stages reach storage blocks, images and atomic counters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct EarlyStorage {
    /// Their stores and atomics are left out, for the driver to run in a [`Pass`] before the draw.
    pub moves_stores: bool,
    /// The translation is this compute shader, and not the program's own stages.
    pub pass: Option<Pass>,
    /// In ESSL, they read storage blocks and images through samplers. It needs `moves_stores`.
    pub is_sampled: bool,
    /// The slots of the storage blocks whose samplers are folded into 2D textures.
    pub folded_blocks: Vec<u32>,
}

/// A compute shader that runs one stage for its stores. It finds the stage's inputs in [records](Record).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Pass {
    /// An invocation for each record.
    Vertex,
    /// An invocation for each primitive, whose vertices are records in a row. The groups along y are the geometry
    /// shader's own `invocations`.
    Geometry,
    /// A work group for each patch, whose vertices are records in a row. There are [`Self::GROUP_SIZE`] groups along x,
    /// and the rest lie along y.
    Control,
    /// An invocation for each record of a [tessellated vertex](TessellationPasses).
    Evaluation,
}

impl Pass {
    /// The invocations of a work group, all along x.
    pub const GROUP_SIZE: u32 = 64;

    /// The stage that it runs.
    pub fn stage(self) -> Stage {
        match self {
            Self::Vertex => Stage::Vertex,
            Self::Control => Stage::TessControl,
            Self::Evaluation => Stage::TessEvaluation,
            Self::Geometry => Stage::Geometry,
        }
    }
}

/// The passes that have to run before each draw of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct MovedStores {
    /// Whether [`Pass::Geometry`] runs.
    pub has_geometry_pass: bool,
    /// The words from one record to the next, a multiple of four.
    pub record_words: u32,
    /// None unless [`Pass::Control`] runs.
    pub tessellation: Option<TessellationPasses>,
    /// Whether the draw takes outputs from the records. It then has no attributes and no indices: `gl_VertexID` is the
    /// number of a record, and the uniform for `gl_DrawID` is that of the draw's first.
    pub replays: bool,
}

impl MovedStores {
    /// In the order in which they run.
    pub fn passes(self) -> impl Iterator<Item = Pass> {
        let all = [
            (Pass::Vertex, true),
            (Pass::Control, self.tessellation.is_some()),
            (Pass::Evaluation, self.tessellation.is_some_and(|own| own.evaluation_words.is_some())),
            (Pass::Geometry, self.has_geometry_pass),
        ];
        all.into_iter().filter_map(|(pass, runs)| runs.then_some(pass))
    }
}

/// What the driver needs to run the passes after the tessellator.
///
/// Those read another buffer, with a record for each vertex that the tessellator makes and a copy of each patch's first
/// record. Such a vertex has [`Record::Exists`], [`Record::Primitive`], [`Self::PATCH`] and [`Self::COORDINATES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct TessellationPasses {
    /// The word of a patch's first record at which the control pass leaves the levels.
    pub levels_word: u32,
    /// The words from one tessellated vertex to the next. None unless [`Pass::Evaluation`] runs.
    pub evaluation_words: Option<u32>,
    /// Whether the draw's evaluation stage looks its outputs up, in its patch's [table](Self::TABLE).
    pub replays_evaluation: bool,
}

impl TessellationPasses {
    /// How many levels there are: four outer ones, and then two inner ones.
    pub const LEVELS: u32 = 6;
    /// The word of a tessellated vertex that tells at which word of the buffer its patch's record starts.
    pub const PATCH: u32 = 1;
    /// The first of its three words for `gl_TessCoord`.
    pub const COORDINATES: u32 = 4;
    /// In the records that a draw replays, the word of a patch's first record that tells at which word the records of
    /// its tessellated vertices start.
    pub const TABLE: u32 = 1;
    /// The word after that, which tells how many such records there are. Not all need exist.
    pub const SLOTS: u32 = 2;
    /// The search for a vertex starts at slot `uint(u * SPREAD[0]) + uint(v * SPREAD[1])`, and wraps around.
    pub const SPREAD: [f32; 2] = [8191.0, 1_000_003.0];
}

/// The words at the start of a vertex's record.
///
/// Four words follow for each location that the program's inputs take, in order, and then room for what the passes
/// leave to later ones and to the draw. There must be records for whole work groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record {
    /// Zero if there is no such vertex.
    Exists,
    /// `gl_VertexID`
    Vertex,
    /// `gl_InstanceID`
    Instance,
    /// `gl_PrimitiveIDIn`, or a patch's `gl_PrimitiveID`
    Primitive,
    /// `gl_BaseVertex`
    BaseVertex,
    /// `gl_BaseInstance`
    BaseInstance,
    /// `gl_DrawID`
    Draw,
    /// The vertices of a primitive or a patch. It is read from the buffer's first record, even if that has no vertex.
    Corners,
}

impl Record {
    /// The word at which the attributes start.
    pub const ATTRIBUTES: u32 = 8;
}
