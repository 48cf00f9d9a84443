//! Query objects and conditional rendering.

use smallvec::SmallVec;

use super::Owned;
use super::names::Names;
use crate::backend::{Abilities, BufferId, QueryId, QueryKind, caps};
use crate::gl::{gl_enums, types::*};

#[derive(Default)]
pub struct Queries {
    pub objects: Names<Query>,
    /// By [`QueryKind`].
    pub active: [Option<GLuint>; 5],
    /// Whether rendering goes ahead, between `glBeginConditionalRender` and its end.
    pub condition: Option<bool>,
}

impl Queries {
    /// False while conditional rendering drops draws, clears and blits.
    #[inline]
    pub fn condition_holds(&self) -> bool {
        self.condition != Some(false)
    }
}

pub struct Query {
    pub target: QueryTarget,
    pub measurement: Measurement,
}

/// What a query's result is the sum of.
#[derive(Default)]
pub struct Measurement {
    /// A new one starts after each draw of ours, which must not be counted.
    pub segments: SmallVec<[QueryId; 1]>,
    /// A word that fragment shaders add their samples to, since a device need only tell whether any passed.
    pub counter: Option<Owned<BufferId>>,
}

gl_enums! {
    QueryTarget {
        Samples = SAMPLES_PASSED,
        AnySamples = ANY_SAMPLES_PASSED,
        AnySamplesConservative = ANY_SAMPLES_PASSED_CONSERVATIVE,
        Generated = PRIMITIVES_GENERATED,
        Written = TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN,
        Elapsed = TIME_ELAPSED,
        Timestamp = TIMESTAMP,
    }
}

impl QueryTarget {
    pub fn kind(self) -> QueryKind {
        match self {
            Self::Samples | Self::AnySamples | Self::AnySamplesConservative => QueryKind::Occlusion,
            Self::Generated => QueryKind::Generated,
            Self::Written => QueryKind::Written,
            Self::Elapsed => QueryKind::Elapsed,
            Self::Timestamp => QueryKind::Timestamp,
        }
    }

    /// GL lets a counter have no bits. Such a query works, and its result is zero.
    pub fn is_on_device(self) -> bool {
        match self.kind() {
            QueryKind::Occlusion | QueryKind::Written => true,
            QueryKind::Generated => caps().has(Abilities::GEOMETRY),
            QueryKind::Elapsed | QueryKind::Timestamp => caps().has(Abilities::TIMER_QUERY),
        }
    }
}
