//! The stores and atomics of the stages before the rasterizer, for a device that allows none there.
//!
//! Such a stage runs twice: whole as a compute shader, and then in the draw without the statements that store. So
//! nothing that is drawn may depend on a value which only the first run has.

mod footprints;
mod slice;

use rustc_hash::FxHashSet;

use self::footprints::Survey;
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

/// By stage, up to the fragment stage.
#[derive(Default)]
pub(crate) struct Effects([StageEffects; Stage::Fragment as usize]);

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
            effects.0[stage.module.stage as usize] = slice::of(stage, &footprints, &survey.overtaken);
        }
        effects
    }

    pub fn in_stage(&self, stage: Stage) -> Option<&StageEffects> {
        self.0.get(stage as usize)
    }

    pub fn stores(&self, stage: Stage) -> bool {
        self.in_stage(stage).is_some_and(|own| own.first_store.is_some())
    }
}
