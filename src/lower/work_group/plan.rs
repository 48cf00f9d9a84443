//! Decides how a work group fits the device.

use crate::Stage;
use crate::arena::Id;
use crate::device::GroupLimits;
use crate::emulation::MOST_SHARED_BYTES;
use crate::glsl::tree::{Global, Storage};

use crate::link::LinkedStage;
use crate::link::memory::{Memory, Rule};

/// How shared variables lie in a buffer. No driver takes more room for them in its own memory.
pub(super) const SHARED_LAYOUT: Memory = Memory::of_rule(Rule::Std430);

/// The device's group is one row. Its invocation `i` plays the shader's `i`, `i + width`, and so on: its *parts*.
#[derive(Clone, Copy)]
pub(super) struct Fold {
    pub width: u32,
    pub parts: u32,
}

#[derive(Default)]
pub(super) struct Plan {
    /// As the shader declares it.
    pub size: [u32; 3],
    pub fold: Option<Fold>,
    /// The shared variables that lie in a buffer.
    pub moved: Vec<Id<Global>>,
}

impl Plan {
    pub fn new(stage: &LinkedStage, limits: GroupLimits) -> Self {
        let Some(size) = stage.module.layout.local_size.filter(|_| stage.module.stage == Stage::Compute) else {
            return Self::default();
        };
        Self { size, fold: (!limits.holds(size)).then(|| fold(size.iter().product(), limits)), moved: Vec::new() }
    }

    pub fn invocations(&self) -> u32 {
        self.size.iter().product()
    }
}

/// Prefers a few more parts to a last one that some invocations sit out.
fn fold(invocations: u32, limits: GroupLimits) -> Fold {
    let fewest = invocations.div_ceil(limits.invocations.min(limits.sides[0]).max(1));
    let parts = (fewest..2 * fewest).find(|&parts| invocations.is_multiple_of(parts)).unwrap_or(fewest);
    Fold { width: invocations.div_ceil(parts), parts }
}

/// The shared variables that find no room. Small ones stay, since counters and flags are used most.
pub(super) fn excess(stage: &LinkedStage, room: u32) -> Vec<Id<Global>> {
    let shared = stage.live_globals().filter(|(_, global)| global.storage == Storage::Shared);
    let sized = |(id, _): (Id<Global>, _)| {
        let extent = SHARED_LAYOUT.extent(&stage.types, stage.variables[id].ty);
        (id, extent.size.next_multiple_of(extent.align))
    };
    let mut variables: Vec<_> = shared.map(sized).collect();
    if variables.iter().map(|&(_, bytes)| bytes).sum::<u64>() > MOST_SHARED_BYTES.into() {
        return Vec::new();
    }
    variables.sort_by_key(|&(_, bytes)| bytes);
    let mut taken = 0;
    variables.retain(|&(_, bytes)| {
        taken += bytes;
        taken > room.into()
    });
    variables.into_iter().map(|(id, _)| id).collect()
}
