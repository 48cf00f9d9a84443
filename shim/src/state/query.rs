//! Query objects and conditional rendering.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Owned;
use super::names::Names;
use crate::backend::{Abilities, BufferId, QueryId, QueryKind, caps};
use crate::gl::{gl_enums, types::*};

#[derive(Default)]
pub struct Queries {
    pub objects: Names<Query>,
    pub active: SmallVec<[GLuint; 2]>,
    /// Whether rendering goes ahead, between `glBeginConditionalRender` and its end.
    pub condition: Option<bool>,
}

impl Queries {
    /// False while conditional rendering drops draws, clears and blits.
    #[inline]
    pub fn condition_holds(&self) -> bool {
        self.condition != Some(false)
    }

    /// The active query that keeps another of this target and stream from beginning.
    pub fn rival_of(&self, target: QueryTarget, stream: u32) -> Option<(GLuint, &Query)> {
        let mut active = self.active.iter().filter_map(|&name| Some((name, self.objects.get(name)?)));
        let is_alike = |own: QueryTarget| own == target || own.is_occlusion() && target.is_occlusion();
        active.find(|(_, query)| is_alike(query.target) && query.stream == stream)
    }
}

pub struct Query {
    pub target: QueryTarget,
    pub stream: u32,
    pub measurement: Measurement,
}

/// What a result is the sum of.
#[derive(Default)]
pub struct Measurement {
    /// The device's queries. A new one starts whenever another set of measurements needs it.
    pub segments: SmallVec<[(QueryKind, Arc<QueryId>); 1]>,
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
        Overflow = TRANSFORM_FEEDBACK_OVERFLOW,
        StreamOverflow = TRANSFORM_FEEDBACK_STREAM_OVERFLOW,
        Elapsed = TIME_ELAPSED,
        Timestamp = TIMESTAMP,

        VerticesSubmitted = VERTICES_SUBMITTED,
        PrimitivesSubmitted = PRIMITIVES_SUBMITTED,
        VertexInvocations = VERTEX_SHADER_INVOCATIONS,
        ControlPatches = TESS_CONTROL_SHADER_PATCHES,
        EvaluationInvocations = TESS_EVALUATION_SHADER_INVOCATIONS,
        GeometryInvocations = GEOMETRY_SHADER_INVOCATIONS,
        GeometryPrimitives = GEOMETRY_SHADER_PRIMITIVES_EMITTED,
        FragmentInvocations = FRAGMENT_SHADER_INVOCATIONS,
        ComputeInvocations = COMPUTE_SHADER_INVOCATIONS,
        ClippingInput = CLIPPING_INPUT_PRIMITIVES,
        ClippingOutput = CLIPPING_OUTPUT_PRIMITIVES,
    }
}

impl QueryTarget {
    /// The device's queries that it is measured with. With none, its counter has no bits and gives zero, as GL allows.
    pub fn kinds(self) -> &'static [QueryKind] {
        let (counts, times) = (caps().has(Abilities::COUNTS_PRIMITIVES), caps().has(Abilities::TIMER_QUERY));
        match self {
            _ if self.is_occlusion() => &[QueryKind::Occlusion],
            Self::Written => &[QueryKind::Written],
            Self::Generated if counts => &[QueryKind::Generated],
            Self::Overflow | Self::StreamOverflow if counts => &[QueryKind::Generated, QueryKind::Written],
            Self::Elapsed if times => &[QueryKind::Elapsed],
            Self::Timestamp if times => &[QueryKind::Timestamp],
            _ => &[],
        }
    }

    pub fn is_occlusion(self) -> bool {
        matches!(self, Self::Samples | Self::AnySamples | Self::AnySamplesConservative)
    }

    pub fn is_overflow(self) -> bool {
        matches!(self, Self::Overflow | Self::StreamOverflow)
    }

    pub fn is_by_stream(self) -> bool {
        matches!(self, Self::Generated | Self::Written | Self::StreamOverflow)
    }
}
