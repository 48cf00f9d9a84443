//! Storage in the stages before the rasterizer, for a device that lacks it there.

use borsh::{BorshDeserialize, BorshSerialize};

/// How the vertex, tessellation and geometry stages reach storage blocks, images and atomic counters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    /// An invocation for each record.
    Vertex,
    /// An invocation for each primitive, whose vertices are records in a row. The groups along y are the geometry
    /// shader's own `invocations`.
    Geometry,
}

impl Pass {
    /// The invocations of a work group, all along x.
    pub const GROUP_SIZE: u32 = 64;
}

/// The passes that have to run before each draw of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct MovedStores {
    /// Whether [`Pass::Geometry`] follows [`Pass::Vertex`].
    pub has_geometry_pass: bool,
    /// The words from one record to the next, a multiple of four.
    pub record_words: u32,
}

/// The words at the start of a vertex's record.
///
/// Four words follow for each location that the program's inputs take, in order, and then room for what the vertex
/// pass leaves to the geometry pass. There must be records for whole work groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record {
    /// Zero if there is no such vertex.
    Exists,
    /// `gl_VertexID`
    Vertex,
    /// `gl_InstanceID`
    Instance,
    /// `gl_PrimitiveIDIn`
    Primitive,
    /// `gl_BaseVertex`
    BaseVertex,
    /// `gl_BaseInstance`
    BaseInstance,
    /// `gl_DrawID`
    Draw,
}

impl Record {
    /// The word at which the attributes start.
    pub const ATTRIBUTES: u32 = 8;
}
