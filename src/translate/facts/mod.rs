//! What a driver has to know of a program's ESSL, so that it need not read the text.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::lower::StageFacts;

/// What is true of one variant's [`Essl`](crate::Essl). For [`Spirv`](crate::Spirv), `nesting` and `operations` are left at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct Facts {
    /// Whether the provoking vertex matters: the fragment stage reads a varying that is declared `flat`, is an integer,
    /// or is made flat by [`GlState::flat_color`](crate::GlState::flat_color). System values do not count, nor do the
    /// varyings that emulation adds, which are the same at every vertex of a primitive.
    pub has_flat_varyings: bool,
    /// Whether quad operations read their neighbours by `dFdx` and `dFdy`. A driver whose derivatives are coarse would give
    /// wrong values, and ESSL cannot ask for fine ones.
    pub needs_fine_derivatives: bool,
    /// The passes that do the stores which [`EarlyStorage`](crate::emulation::EarlyStorage) has left out.
    pub moved_stores: Option<crate::emulation::MovedStores>,
    /// How deep branches and loops can nest once calls are inlined, in the deepest stage. Each arm of an `else if`
    /// chain is a level, and a loop or a `switch` is two, since each may be written as two blocks.
    pub nesting: u32,
    /// About how many operations the largest stage has once calls are inlined. It saturates.
    pub operations: u32,
    /// The room that each work group takes in the buffer for
    /// [shared variables](crate::emulation::Emulation::moves_shared_memory); 0 if there is no such buffer.
    pub shared_slice_bytes: u32,
    /// Whether each invocation plays several, because the device's work groups are too small.
    pub folds_work_group: bool,
    /// Whether a stage has subgroup operations that are not the device's own.
    pub emulates_subgroups: bool,
    /// Whether varyings are packed, because they would not fit the device otherwise.
    pub packs_varyings: bool,
}

impl Facts {
    /// What lowering has found, for either target.
    pub(super) fn of_stages(stages: impl Iterator<Item = StageFacts>) -> Self {
        let mut facts = Self::default();
        for stage in stages {
            facts.has_flat_varyings |= stage.has_flat_varyings;
            facts.needs_fine_derivatives |= stage.needs_fine_derivatives;
            facts.shared_slice_bytes += stage.shared_slice_bytes;
            facts.folds_work_group |= stage.folds_work_group;
            facts.emulates_subgroups |= stage.emulates_subgroups;
            facts.packs_varyings |= stage.packs_varyings;
        }
        facts
    }
}

#[cfg(test)]
mod tests;
