//! Attributes that are larger than a location.

use super::Reflection;
use crate::{Stage, limits};

impl Reflection {
    /// Where emitted code reads the rest of each attribute that has three or four 64-bit components.
    ///
    /// GL gives one location to such a vector, or to such a column of a matrix. That location gets the first 16 bytes,
    /// as a `uvec4`. Each pair is that location, and a free one that gets the other bytes in the same way.
    pub fn second_locations(&self) -> Vec<(u32, u32)> {
        let (mut used, mut long) = (0u64, 0u64);
        for input in self.inputs.iter().filter(|_| self.stages.contains(Stage::Vertex)) {
            let Some(first) = input.location else { continue };
            let end = (first + input.ty.columns() * input.array_len.unwrap_or(1)).min(limits::VERTEX_ATTRIBUTES);
            let bits = (first..end).fold(0, |bits, location| bits | 1 << location);
            used |= bits;
            if input.ty.words() > 4 * input.ty.columns() {
                long |= bits;
            }
        }
        let locations = |bits: u64| (0..u64::BITS).filter(move |location| bits >> location & 1 == 1);
        locations(long).zip(locations(!used)).collect()
    }
}
