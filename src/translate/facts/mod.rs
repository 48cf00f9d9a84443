//! What a driver has to know of a program's ESSL, so that it need not read the text.

use borsh::{BorshDeserialize, BorshSerialize};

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
}

#[cfg(test)]
mod tests;
