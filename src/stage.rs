//! The programmable stages, and sets of them.

use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};

/// A programmable stage. The order is the pipeline's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Stage {
    /// `GL_VERTEX_SHADER`
    Vertex,
    /// `GL_TESS_CONTROL_SHADER`
    TessControl,
    /// `GL_TESS_EVALUATION_SHADER`
    TessEvaluation,
    /// `GL_GEOMETRY_SHADER`
    Geometry,
    /// `GL_FRAGMENT_SHADER`
    Fragment,
    /// `GL_COMPUTE_SHADER`
    Compute,
}

impl Stage {
    /// Every stage, in pipeline order.
    pub const ALL: &'static [Stage] =
        &[Self::Vertex, Self::TessControl, Self::TessEvaluation, Self::Geometry, Self::Fragment, Self::Compute];

    /// The stage that a file extension names, in Khronos's spelling (`frag`) or a shader pack's (`fsh`).
    pub fn from_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "vert" | "vsh" => Self::Vertex,
            "tesc" | "tcs" => Self::TessControl,
            "tese" | "tes" => Self::TessEvaluation,
            "geom" | "gsh" => Self::Geometry,
            "frag" | "fsh" => Self::Fragment,
            "comp" | "csh" => Self::Compute,
            _ => return None,
        })
    }

    /// Khronos's file extension for the stage, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Vertex => "vert",
            Self::TessControl => "tesc",
            Self::TessEvaluation => "tese",
            Self::Geometry => "geom",
            Self::Fragment => "frag",
            Self::Compute => "comp",
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vertex => "vertex",
            Self::TessControl => "tessellation control",
            Self::TessEvaluation => "tessellation evaluation",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        })
    }
}

/// A set of stages.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Stages(u8);

impl Stages {
    pub(crate) const ALL: Self = Self::of(Stage::ALL);

    pub(crate) const fn of(stages: &[Stage]) -> Self {
        let mut bits = 0;
        let mut index = 0;
        while index < stages.len() {
            bits |= 1 << stages[index] as u8;
            index += 1;
        }
        Self(bits)
    }

    pub(crate) fn insert(&mut self, stage: Stage) {
        self.0 |= 1 << stage as u8;
    }

    /// Whether `stage` is in the set.
    pub fn contains(self, stage: Stage) -> bool {
        self.0 & (1 << stage as u8) != 0
    }

    /// The stages of the set, in pipeline order.
    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.iter().copied().filter(move |&stage| self.contains(stage))
    }
}

impl fmt::Debug for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Stages {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
