//! The stages of a draw whose stores have moved to [passes](super::store_pass).

use crate::Stage;
use crate::glsl::words::Qualifiers;
use crate::link::effects::{Dependent, Piece};
use crate::lower::Lowerer;

impl Lowerer<'_> {
    /// Whether this is a stage of the draw that may only read storage.
    pub(in crate::lower) fn only_reads(&self) -> bool {
        self.state.emulation.early_storage.moves_stores && self.module.stage < Stage::Fragment && !self.is_pass()
    }

    /// The qualifiers to declare a block's member or an image with.
    pub(in crate::lower) fn storage_qualifiers(&self, declared: Qualifiers) -> Qualifiers {
        if self.only_reads() { declared | Qualifiers::READONLY } else { declared }
    }

    pub(in crate::lower) fn is_left_out(&self, piece: Piece) -> bool {
        let effects = || self.program.effects().in_stage(self.module.stage);
        self.only_reads() && effects().is_some_and(|own| own.left_out.contains(&piece))
    }

    /// Refuses a stage whose stores cannot be moved.
    pub(in crate::lower) fn check_moved_stores(&mut self) {
        let (program, stage) = (self.program, self.module.stage);
        let Some(effects) = self.only_reads().then(|| program.effects().in_stage(stage)).flatten() else { return };
        let follows_tessellator = stage >= Stage::TessEvaluation && program.reflection.tessellation.is_some();
        let has = |other| program.reflection.stages.contains(other);
        let problem = match effects.dependent {
            _ if !effects.needs_pass() => return,
            _ if !has(Stage::Vertex) || follows_tessellator && !has(Stage::TessControl) => {
                "they can run apart only in a program that has all the stages before it".to_owned()
            }
            // The draw can find the record of a tessellated vertex, but not that of a tessellated primitive.
            Some(dependent)
                if follows_tessellator && has(Stage::Geometry) && program.effects().has_pass(Stage::Geometry) =>
            {
                let what = match dependent {
                    Dependent::Output(id) => format!("`{}`", self.stage.name(id)),
                    Dependent::Emission => "what it emits".to_owned(),
                };
                format!(
                    "{what} cannot depend on an atomic function, or on a value that is read and then overwritten, \
                     where a geometry shader with stores follows the tessellator"
                )
            }
            _ => return,
        };
        let stored = effects.first_store.flatten().map(|id| {
            let location = program.locate(stage, self.module.globals[id].at);
            let line = location.map(|at| format!(" of line {}", at.line)).unwrap_or_default();
            format!(" such as those to `{}`{line}", self.stage.name(id))
        });
        self.refuse(format_args!(
            "the device has no stores in this stage{}, and {problem}",
            stored.unwrap_or_default()
        ));
    }
}
