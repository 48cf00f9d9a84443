//! Finds what the draw leaves out of a stage: the stores, and all that depends on what the draw cannot know.
//!
//! A piece that names an unknown variable is left out, and what it writes is then unknown too.

use rustc_hash::FxHashSet;

use super::footprints::{Footprints, Variable};
use super::{Dependent, Piece, StageEffects};
use crate::arena::{Id, List};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{Function, Local, Statement, Storage};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::link::LinkedStage;
use crate::{Stage, limits};

bitflags::bitflags! {
    /// The jumps that have been left out. Whether the code after one runs is unknown.
    #[derive(Clone, Copy)]
    struct Jumps: u8 {
        const BREAK = 1;
        const CONTINUE = 1 << 1;
        const RETURN = 1 << 2;
    }
}

struct Slice<'a> {
    stage: &'a LinkedStage,
    footprints: &'a Footprints,
    overtaken: &'a FxHashSet<(Stage, Piece)>,
    unknown: FxHashSet<Variable>,
    left_out: FxHashSet<Piece>,
}

pub(super) fn of(stage: &LinkedStage, footprints: &Footprints, overtaken: &FxHashSet<(Stage, Piece)>) -> StageEffects {
    let mut slice = Slice { stage, footprints, overtaken, unknown: Default::default(), left_out: Default::default() };
    loop {
        let before = slice.unknown.len() + slice.left_out.len();
        for initializer in &stage.module.initializers {
            slice.piece(Piece::Initializer(initializer.global), false);
        }
        footprints.functions.iter().for_each(|&function| slice.function(function));
        if slice.unknown.len() + slice.left_out.len() == before {
            break;
        }
    }
    StageEffects { first_store: footprints.first_store, dependent: slice.dependent(), left_out: slice.left_out }
}

impl Slice<'_> {
    fn dependent(&self) -> Option<Dependent> {
        let mut drawn = self.stage.live_globals().filter(|&(id, global)| {
            let is_taken = self.stage.variables[id].slot.is_some()
                || self.stage.packed_outputs.globals.contains(&id)
                || matches!(global.builtin, Some(BuiltinVariable::System(_)))
                || self.stage.clipped_vertex() == Some(id);
            global.storage == Storage::Out && is_taken
        });
        let output = drawn.find(|&(id, _)| self.unknown.contains(&Variable::Global(id)));
        let emission = self.unknown.contains(&Variable::Emission).then_some(Dependent::Emission);
        output.map(|(id, _)| Dependent::Output(id)).or(emission)
    }

    fn function(&mut self, id: Id<Function>) {
        let module = &*self.stage.module;
        let function = &module.functions[id];
        let Some(body) = function.body else { return };
        let returns = self.statements(body.statements, false).contains(Jumps::RETURN);
        let is_unknown_out = |local: Id<Local>| {
            module.locals[local].qualifiers.contains(Qualifiers::OUT) && self.unknown.contains(&Variable::Local(local))
        };
        if returns && function.result != Type::Void || body.locals.ids().any(is_unknown_out) {
            self.unknown.insert(Variable::Result(id));
        }
    }

    /// Whether it is left out, which `is_forced` settles.
    fn piece(&mut self, piece: Piece, is_forced: bool) -> bool {
        let footprint = self.footprints.pieces.get(&piece);
        let is_unknown = footprint.is_some_and(|own| {
            own.needs_compute || own.mentions.iter().any(|variable| self.unknown.contains(variable))
        });
        let is_new = is_forced || is_unknown || self.overtaken.contains(&(self.stage.module.stage, piece));
        if is_new && self.left_out.insert(piece) {
            self.unknown.extend(footprint.iter().flat_map(|own| &own.writes));
        }
        self.left_out.contains(&piece)
    }

    fn statements(&mut self, statements: List<Statement>, is_forced: bool) -> Jumps {
        let mut jumps = Jumps::empty();
        for id in statements.ids() {
            jumps |= limits::recurse(|| self.statement(id, is_forced || !jumps.is_empty()));
        }
        jumps
    }

    fn statement(&mut self, id: Id<Statement>, is_forced: bool) -> Jumps {
        let (module, piece) = (&*self.stage.module, Piece::Statement(id));
        let is_left_out = self.piece(piece, is_forced);
        let (within, caught) = match module.statements[id] {
            Statement::Break if is_left_out => return Jumps::BREAK,
            Statement::Continue if is_left_out => return Jumps::CONTINUE,
            Statement::Return(_) if is_left_out => return Jumps::RETURN,
            Statement::If { accept, reject, .. } => {
                return self.statements(accept, is_left_out) | self.statements(reject, is_left_out);
            }
            Statement::Switch(_, cases) => {
                let each = module.cases[cases].iter().map(|case| self.statements(case.body, is_left_out));
                (each.collect(), Jumps::BREAK)
            }
            Statement::Loop { body, .. } | Statement::DoWhile(body, _) => {
                (self.statements(body, is_left_out), Jumps::BREAK | Jumps::CONTINUE)
            }
            _ => return Jumps::empty(),
        };
        // The next round, or the next case, comes after the jump.
        self.piece(piece, !within.is_empty());
        within - caught
    }
}
