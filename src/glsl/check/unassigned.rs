//! Finds the locals that may be read before they are written. Only those are given a zero.

use smallvec::SmallVec;

use super::Checker;
use super::scope::Entity;
use crate::arena::Id;
use crate::glsl::syntax;
use crate::glsl::tree::{Expression, Local, Usage};
use crate::glsl::words::Qualifiers;

/// The locals that some path to the code at hand leaves unwritten. Empty where no path leads. Sorted.
pub(super) type Unassigned = SmallVec<[Id<Local>; 8]>;

/// Every branch copies the list. A local that does not fit is given a zero, which is never wrong.
const MOST_FOLLOWED: usize = 256;

fn position(list: &Unassigned, local: Id<Local>) -> Result<usize, usize> {
    list.binary_search_by_key(&local.index(), |other| other.index())
}

impl Checker<'_> {
    /// Checks code that may or may not run.
    pub(super) fn branch<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.alternative(inside).0
    }

    /// Checks one of several ways on from here, and gives what it leaves unassigned.
    pub(super) fn alternative<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> (T, Unassigned) {
        let before = Unassigned::from_slice(&self.function.unassigned);
        self.function.branch_depth += 1;
        let result = inside(self);
        self.function.branch_depth -= 1;
        (result, std::mem::replace(&mut self.function.unassigned, before))
    }

    /// Goes on after two alternatives, of which exactly one has run.
    pub(super) fn rejoin(&mut self, first: &Unassigned, second: &Unassigned) {
        if self.function.unassigned != *first && self.function.unassigned != *second {
            self.function
                .unassigned
                .retain(|&mut local| position(first, local).or_else(|_| position(second, local)).is_ok());
        }
    }

    pub(super) fn is_unassigned(&self, local: Id<Local>) -> bool {
        position(&self.function.unassigned, local).is_ok()
    }

    pub(super) fn note_unassigned(&mut self, local: Id<Local>) {
        if self.function.unassigned.len() == MOST_FOLLOWED {
            self.module.locals[local].usage |= Usage::NEEDS_ZERO;
        } else if let Err(at) = position(&self.function.unassigned, local) {
            self.function.unassigned.insert(at, local);
        }
    }

    pub(super) fn note_assigned(&mut self, local: Id<Local>) {
        if let Ok(at) = position(&self.function.unassigned, local) {
            self.function.unassigned.remove(at);
        }
    }

    #[inline]
    pub(super) fn note_read(&mut self, local: Id<Local>) {
        if self.is_unassigned(local) {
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
