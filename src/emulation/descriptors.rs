//! The Vulkan descriptors that emulation adds to a program's.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Stages;

/// What a descriptor of emulation's holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub enum OwnResource {
    /// A combined image sampler: a copy of the draw buffer with this number.
    DestinationCopy(u32),
    /// The storage buffer in which primitives take turns.
    Turns,
    /// The storage buffer at this binding point of transform feedback.
    CaptureBuffer(u32),
    /// The storage buffer of [records](super::Record).
    Records,
    /// The storage buffer that holds shared variables.
    SharedMemory,
    /// The records, as a draw that [replays](super::MovedStores::replays) reads them.
    ReplayedRecords,
}

/// A descriptor of set 0 that stands for nothing in the program's reflection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct OwnDescriptor {
    /// What it holds.
    pub resource: OwnResource,
    /// Its binding, which comes after all of the program's.
    pub binding: u32,
    /// The stages that use it.
    pub stages: Stages,
}
