//! Hands out the locations of one interface.

use rustc_hash::FxHashMap;

use super::{CapturePlan, LinkedStage};
use crate::glsl::tree::Storage;
use crate::glsl::types::{Type, Types};

/// How many locations a type takes: one for each vector or each column of a matrix, and two if that has over 16 bytes.
pub(crate) fn count(types: &Types, ty: Type) -> u32 {
    types.tally(ty).vectors.try_into().unwrap_or(u32::MAX)
}

/// As GL counts those of an attribute: one for a vector of any size.
pub(super) fn attribute_count(types: &Types, ty: Type) -> u32 {
    count(types, ty) / u32::from(types.innermost(ty).column_words().div_ceil(4))
}

impl LinkedStage {
    /// One more than the highest location of its inputs, and of its outputs.
    pub(crate) fn locations_used(&self) -> [u32; 2] {
        [Storage::In, Storage::Out].map(|storage| {
            let placed = self.module.globals.iter().filter(|(_, global)| global.storage == storage);
            let end = |(id, _)| {
                let slot = self.variables[id].slot.as_ref()?;
                let last_scattered = slot.scattered.iter().max();
                Some(last_scattered.map_or(slot.location + count(&self.types, self.vertex_type(id)), |last| last + 1))
            };
            let packed = if storage == Storage::In { &self.packed_inputs } else { &self.packed_outputs };
            placed
                .filter_map(end)
                .chain(packed.vectors.last().map(|vector| vector.slot.location + 1))
                .max()
                .unwrap_or(0)
        })
    }

    /// The location after its outputs, and after the copies that transform feedback records.
    pub(crate) fn first_free_output(&self) -> u32 {
        let end =
            |capture: &CapturePlan| Some(capture.copy_location? + count(&self.types, self.captured_type(capture)));
        self.captures.iter().filter_map(end).fold(self.locations_used()[1], u32::max)
    }
}

/// The components of each location that a type takes, one bit each.
pub(super) fn component_mask(types: &Types, ty: Type, first: u32) -> u8 {
    match types.innermost(ty) {
        Type::Struct(_) => WHOLE,
        leaf => ((1 << leaf.column_words().min(4)) - 1) << first,
    }
}

pub(super) const WHOLE: u8 = 0b1111;

#[derive(Default)]
pub(super) struct Locations {
    /// The components in use at each location.
    used: Vec<u8>,
    /// By length: no run of so many free locations starts before this.
    search_from: FxHashMap<u32, usize>,
}

impl Locations {
    /// Takes the given locations; false if some were already taken.
    pub fn claim(&mut self, first: u32, count: u32, mask: u8) -> bool {
        let range = first as usize..first as usize + count as usize;
        self.used.resize(self.used.len().max(range.end), 0);
        let was_free = self.used[range.clone()].iter().all(|used| used & mask == 0);
        self.used[range].iter_mut().for_each(|used| *used |= mask);
        was_free
    }

    /// Takes the first run of wholly free locations.
    pub fn allocate(&mut self, count: u32) -> u32 {
        let mut first = self.search_from.get(&count).copied().unwrap_or(0);
        while let Some(taken) = self.used.iter().skip(first).take(count as usize).rposition(|&used| used != 0) {
            first += taken + 1;
        }
        self.search_from.insert(count, first);
        self.claim(first as u32, count, WHOLE);
        first as u32
    }
}
