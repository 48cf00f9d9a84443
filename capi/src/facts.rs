//! What a driver would otherwise have to read translated code to learn.

use std::ffi::c_char;
use std::ptr;

use glslate::emulation;

use crate::arguments::{Choice, choice};
use crate::lent::Memory;

/// Something that was asked for, and that the code cannot do exactly.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Shortfall {
    None,
    /// It counts no samples, because its tests must come last. GLSLATE_COUNTING_TALLY can count them first.
    Uncounted,
    /// It counts samples that may yet fail the depth or stencil test.
    CountsUntested,
    /// The fragment shader needs early tests, and its primitives cannot be cut before it.
    EarlyTests,
    /// The triangles of one tessellated patch take their turn together.
    PatchTurns,
    /// Lines stay one pixel wide.
    ThinLines,
    /// Stores to a multisampled image do nothing.
    UnwrittenSamples,
}
choice!(Shortfall as optional emulation::Shortfall: Uncounted, CountsUntested, EarlyTests, PatchTurns, ThinLines,
    UnwrittenSamples);

/// The store passes to run before each draw. The vertex pass always runs, and comes first.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MovedStores {
    has_control_pass: bool,
    has_evaluation_pass: bool,
    has_geometry_pass: bool,
    /// From one record to the next.
    record_words: u32,
    /// The word of a patch's first record at which the control pass leaves four outer and two inner levels.
    levels_word: u32,
    /// From one tessellated vertex's record to the next.
    evaluation_words: u32,
    /// Whether the draw takes outputs from the records.
    replays: bool,
    /// Whether its evaluation stage does, from its patch's table.
    replays_evaluation: bool,
}

impl MovedStores {
    fn new(own: emulation::MovedStores) -> Self {
        let evaluation_words = own.tessellation.and_then(|passes| passes.evaluation_words);
        Self {
            has_control_pass: own.tessellation.is_some(),
            has_evaluation_pass: evaluation_words.is_some(),
            has_geometry_pass: own.has_geometry_pass,
            record_words: own.record_words,
            levels_word: own.tessellation.map_or(0, |passes| passes.levels_word),
            evaluation_words: evaluation_words.unwrap_or(0),
            replays: own.replays,
            replays_evaluation: own.tessellation.is_some_and(|passes| passes.replays_evaluation),
        }
    }
}

/// What you would otherwise have to read the code to learn.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Facts {
    /// Whether the provoking vertex matters.
    has_flat_varyings: bool,
    /// Whether coarse derivatives would give wrong values.
    needs_fine_derivatives: bool,
    /// How deep branches and loops nest, with calls inlined. 0 for SPIR-V.
    nesting: u32,
    /// About how many operations the largest stage has, with calls inlined. 0 for SPIR-V.
    operations: u32,
    /// Each work group's room in the buffer for shared variables; 0 if there is no such buffer.
    shared_slice_bytes: u32,
    /// Whether each invocation plays several, because the device's work groups are too small.
    folds_work_group: bool,
    /// Whether a stage has subgroup operations that are not the device's own.
    emulates_subgroups: bool,
    /// Whether varyings are packed, because they would not fit the device otherwise.
    packs_varyings: bool,
    /// NULL unless stores were left out.
    moved_stores: *const MovedStores,
    shortfall: Shortfall,
    /// The shortfall in words, for a log, or NULL.
    shortfall_text: *const c_char,
}

impl Facts {
    pub fn new(own: glslate::Facts, shortfall: Option<emulation::Shortfall>, memory: &mut Memory) -> Self {
        Self {
            has_flat_varyings: own.has_flat_varyings,
            needs_fine_derivatives: own.needs_fine_derivatives,
            nesting: own.nesting,
            operations: own.operations,
            shared_slice_bytes: own.shared_slice_bytes,
            folds_work_group: own.folds_work_group,
            emulates_subgroups: own.emulates_subgroups,
            packs_varyings: own.packs_varyings,
            moved_stores: memory.list(own.moved_stores.map(MovedStores::new)),
            shortfall: Shortfall::of(shortfall),
            shortfall_text: shortfall.map_or(ptr::null(), |shortfall| memory.text(shortfall.description())),
        }
    }
}
