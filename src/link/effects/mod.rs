//! The stores and atomics of the stages before the rasterizer, for a device that allows none there.
//!
//! Such a stage runs twice: whole as a compute shader, and then in the draw without the statements that store. If what it
//! draws depends on a value which only the first run has, the draw replays the outputs of that run.

mod footprints;
pub(crate) mod records;
mod slice;

use rustc_hash::FxHashSet;

use self::footprints::Survey;
use self::records::Records;
use super::Linked;
use crate::Stage;
use crate::arena::Id;
use crate::glsl::tree::{Global, Statement, Storage};
use crate::glsl::types::Contents;

/// A piece of code that is kept or left out as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Piece {
    Statement(Id<Statement>),
    Initializer(Id<Global>),
}

/// What a stage draws that only the compute shader can know.
#[derive(Clone, Copy)]
pub(crate) enum Dependent {
    Output(Id<Global>),
    /// Whether a vertex is emitted, a strip ends or a barrier is reached.
    Emission,
}

#[derive(Default)]
pub(crate) struct StageEffects {
    /// The first variable that it stores to, if it stores. That is none for a function's parameter.
    pub first_store: Option<Option<Id<Global>>>,
    /// What the draw leaves out.
    pub left_out: FxHashSet<Piece>,
    pub dependent: Option<Dependent>,
}

impl StageEffects {
    pub fn needs_pass(&self) -> bool {
        self.first_store.is_some() || self.dependent.is_some()
    }
}

#[derive(Default)]
pub(crate) struct Effects {
    /// Up to the fragment stage.
    stages: [StageEffects; Stage::Fragment as usize],
    pub records: Records,
}

impl Effects {
    pub(super) fn of(program: &Linked) -> Self {
        let early = program.stages.iter().filter(|stage| stage.module.stage < Stage::Fragment);
        let with_storage = early.filter(|stage| {
            let is_storage = |global: &Global| {
                let is_opaque = stage.types.has(global.ty, Contents::OPAQUE - Contents::SAMPLER);
                global.storage == Storage::Buffer || is_opaque
            };
            stage.live_globals().any(|(_, global)| is_storage(global))
        });
        let mut survey = Survey::default();
        let surveyed: Vec<_> = with_storage.map(|stage| (stage, survey.stage(stage))).collect();
        let mut effects = Self::default();
        for (stage, footprints) in surveyed {
            effects.stages[stage.module.stage as usize] = slice::of(stage, &footprints, &survey.overtaken);
        }
        effects.records = Records::of(program, &effects);
        effects
    }

    pub fn in_stage(&self, stage: Stage) -> Option<&StageEffects> {
        self.stages.get(stage as usize)
    }

    /// Whether the stage, if the program has it, runs as a compute shader: for its own sake, or to feed a later one.
    pub fn has_pass(&self, stage: Stage) -> bool {
        self.stages.iter().skip(stage as usize).any(StageEffects::needs_pass)
    }

    /// Whether the draw takes the stage's outputs from its pass. Such a draw has no attributes, so that holds for the
    /// vertex stage if it does for any. And the tessellator must get the very levels that the evaluation pass had.
    pub fn is_replayed(&self, stage: Stage) -> bool {
        let is_dependent = |stage| self.in_stage(stage).is_some_and(|own| own.dependent.is_some());
        match stage {
            Stage::Vertex => Stage::ALL.iter().copied().any(is_dependent),
            Stage::TessControl => is_dependent(stage) || is_dependent(Stage::TessEvaluation),
            _ => is_dependent(stage),
        }
    }
}
