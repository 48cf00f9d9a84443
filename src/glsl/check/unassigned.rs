//! Finds the locals that may be read before they are written. Only those are given a zero.

use smallvec::SmallVec;

use super::Checker;
use super::scope::Entity;
use crate::arena::Id;
use crate::glsl::syntax;
use crate::glsl::tree::{Expression, Local, Usage};
use crate::glsl::words::Qualifiers;

/// The locals that some path to the code at hand leaves unwritten. Empty where no path leads.
pub(super) type Unassigned = SmallVec<[Id<Local>; 8]>;

impl Checker<'_> {
    /// Checks code that may or may not run.
    pub(super) fn branch<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.alternative(inside).0
    }

    /// Checks one of several ways on from here, and gives what it leaves unassigned.
    pub(super) fn alternative<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> (T, Unassigned) {
        let before = self.function.unassigned.clone();
        self.function.branch_depth += 1;
        let result = inside(self);
        self.function.branch_depth -= 1;
        (result, std::mem::replace(&mut self.function.unassigned, before))
    }

    /// Goes on after two alternatives, of which exactly one has run.
    pub(super) fn rejoin(&mut self, first: &Unassigned, second: &Unassigned) {
        self.function.unassigned.retain(|local| first.contains(local) || second.contains(local));
    }

    pub(super) fn note_assigned(&mut self, local: Id<Local>) {
        self.function.unassigned.retain(|other| *other != local);
    }

    #[inline]
    pub(super) fn note_read(&mut self, local: Id<Local>) {
        if self.function.unassigned.contains(&local) {
            self.module.locals[local].usage |= Usage::NEEDS_ZERO;
            self.note_assigned(local);
        }
    }

    /// The caller reads the `out` parameters.
    pub(super) fn note_return(&mut self) {
        for local in std::mem::take(&mut self.function.unassigned) {
            if self.module.locals[local].qualifiers.contains(Qualifiers::OUT) {
                self.module.locals[local].usage |= Usage::NEEDS_ZERO;
            }
        }
    }

    /// Checks an expression that may be about to be written whole. If it is a local, the caller says whether it was.
    pub(super) fn possible_target(&mut self, target: Id<syntax::Expression>) -> (Id<Expression>, Option<Id<Local>>) {
        if let syntax::ExpressionKind::Name(symbol) = self.syntax.expressions[target].kind
            && let Some(Entity::Local(local)) = self.scopes.find(symbol)
        {
            return (self.local(local), Some(local));
        }
        (self.expression(target), None)
    }
}
