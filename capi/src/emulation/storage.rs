//! Storage in the stages before the rasterizer, for a device that lacks it there.

use std::mem::MaybeUninit;

use glslate::emulation::{self, Pass, Record, TessellationPasses};

use crate::arguments::{choice, chosen, list};
use crate::status::Result;

/// A compute shader that runs one stage for its stores, before the draw.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum StorePass {
    None,
    Vertex,
    Control,
    Evaluation,
    Geometry,
}
choice!(StorePass as optional Pass: Vertex, Control, Evaluation, Geometry);

/// How the vertex, tessellation and geometry stages reach storage blocks, images and atomic counters.
#[repr(C)]
pub struct EarlyStorage {
    /// Their stores and atomics are left out, for you to run in passes.
    moves_stores: bool,
    /// The translation is this compute shader, and not the program's own stages.
    pass: MaybeUninit<StorePass>,
    /// In ESSL, they read storage blocks and images through samplers. It needs `moves_stores`.
    is_sampled: bool,
    /// The slots of the storage blocks whose samplers are folded into 2D textures.
    folded_blocks: *const u32,
    folded_block_count: usize,
}

impl EarlyStorage {
    pub unsafe fn read(&self) -> Result<emulation::EarlyStorage> {
        let mut own = emulation::EarlyStorage::default();
        own.moves_stores = self.moves_stores;
        own.is_sampled = self.is_sampled;
        // SAFETY: the caller vouches for every field.
        unsafe {
            own.pass = chosen(self.pass)?;
            own.folded_blocks = list(self.folded_blocks, self.folded_block_count, "folded_blocks")?.to_vec();
        }
        Ok(own)
    }
}

/// The words of the record in which a store pass finds a vertex. There must be records for whole work groups.
#[repr(C)]
pub enum RecordWord {
    /// Zero if there is no such vertex.
    Exists,
    Vertex,
    Instance,
    Primitive,
    BaseVertex,
    BaseInstance,
    Draw,
    /// The vertices of a primitive or a patch. It is read from the buffer's first record.
    Corners,
    /// From here on, four words for each location of the program's inputs.
    Attributes,
}

/// The invocations of a store pass's work group, all along x.
pub const PASS_GROUP_SIZE: u32 = 64;
/// In a tessellated vertex's record: at which word of the buffer its patch's record starts.
pub const TESSELLATED_PATCH_WORD: u32 = 1;
/// In that record: the first of three words for gl_TessCoord.
pub const TESSELLATED_COORDINATES_WORD: u32 = 4;
/// In a replayed patch's first record: at which word the table of its tessellated vertices starts.
pub const PATCH_TABLE_WORD: u32 = 1;
/// In that record: how many records the table has.
pub const PATCH_SLOTS_WORD: u32 = 2;
/// The search in the table starts at `uint(u * SPREAD_U) + uint(v * SPREAD_V)`, in floats, and wraps around.
pub const TABLE_SPREAD_U: u32 = 8191;
pub const TABLE_SPREAD_V: u32 = 1000003;

// cbindgen reads only literals, so these hold them to the library's.
const _: () = {
    assert!(RecordWord::Exists as u32 == Record::Exists as u32);
    assert!(RecordWord::Vertex as u32 == Record::Vertex as u32);
    assert!(RecordWord::Instance as u32 == Record::Instance as u32);
    assert!(RecordWord::Primitive as u32 == Record::Primitive as u32);
    assert!(RecordWord::BaseVertex as u32 == Record::BaseVertex as u32);
    assert!(RecordWord::BaseInstance as u32 == Record::BaseInstance as u32);
    assert!(RecordWord::Draw as u32 == Record::Draw as u32);
    assert!(RecordWord::Corners as u32 == Record::Corners as u32);
    assert!(RecordWord::Attributes as u32 == Record::ATTRIBUTES);
    assert!(PASS_GROUP_SIZE == Pass::GROUP_SIZE);
    assert!(TESSELLATED_PATCH_WORD == TessellationPasses::PATCH);
    assert!(TESSELLATED_COORDINATES_WORD == TessellationPasses::COORDINATES);
    assert!(PATCH_TABLE_WORD == TessellationPasses::TABLE);
    assert!(PATCH_SLOTS_WORD == TessellationPasses::SLOTS);
    assert!(TABLE_SPREAD_U == TessellationPasses::SPREAD[0] as u32);
    assert!(TABLE_SPREAD_V == TessellationPasses::SPREAD[1] as u32);
};
