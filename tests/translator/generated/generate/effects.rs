//! What an expression reads and writes, which decides where it may stand.

use std::ops::BitOr;

use super::{Generator, Rules};
use crate::tree::{Expression, Operation, Storage, TRACE, Variable};

/// Sets of variables, one bit each.
#[derive(Clone, Copy, Default)]
pub struct Effects {
    pub reads: u128,
    pub writes: u128,
}

pub const MOST_VARIABLES: usize = u128::BITS as usize;

impl Effects {
    pub const ALL: Self = Self { reads: u128::MAX, writes: u128::MAX };

    pub fn reading(variable: Variable) -> Self {
        Self { reads: 1 << variable.0, writes: 0 }
    }

    pub fn writing(variable: Variable) -> Self {
        Self { reads: 0, writes: 1 << variable.0 }
    }

    pub fn changing(variable: Variable) -> Self {
        Self::reading(variable) | Self::writing(variable)
    }

    /// The effects that would give another result before these than after them.
    pub fn conflicts(self) -> Self {
        Self { reads: self.writes, writes: self.reads | self.writes }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.reads & other.reads != 0 || self.writes & other.writes != 0
    }
}

impl BitOr for Effects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { reads: self.reads | other.reads, writes: self.writes | other.writes }
    }
}

impl Generator {
    fn writes_operand(&self, operation: &Operation, index: usize) -> bool {
        match *operation {
            Operation::Assign(_) | Operation::Prefix(_) | Operation::Postfix(_) | Operation::Atomic(_) => index == 0,
            Operation::Modf => index == 1,
            Operation::AddCarry => index == 2,
            Operation::Call(function) => {
                self.shader[self.shader.functions[function].parameters[index]].storage != Storage::In
            }
            _ => false,
        }
    }

    pub(super) fn effects(&self, expression: &Expression) -> Effects {
        let mut effects = match expression.operation {
            Operation::Variable(variable) => Effects::reading(variable),
            Operation::Note => Effects::writing(TRACE),
            Operation::Call(function) => self.summaries[function].effects,
            _ => Effects::of_image_call(&expression.operation),
        };
        for (index, operand) in expression.operands.iter().enumerate() {
            effects = effects | self.effects(operand);
            if self.writes_operand(&expression.operation, index) {
                effects = effects | Effects::writing(operand.root().expect("an l-value"));
            }
        }
        effects
    }

    pub(super) fn allows(&self, effects: Effects) -> bool {
        !self.banned.overlaps(effects)
    }

    pub(super) fn without<T>(&mut self, banned: Effects, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.banned;
        self.banned = outer | banned;
        let made = make(self);
        self.banned = outer;
        made
    }

    /// Makes an operand that GLSL may evaluate before or after `other`.
    pub(super) fn beside<T>(&mut self, other: &Expression, make: impl FnOnce(&mut Self) -> T) -> T {
        self.without(self.effects(other).conflicts(), make)
    }

    /// Makes the right side of an operator.
    pub(super) fn right_of<T>(&mut self, left: &Expression, make: impl FnOnce(&mut Self) -> T) -> T {
        match self.rules {
            Rules::Glsl => self.beside(left, make),
            Rules::Glslate => make(self),
        }
    }

    /// Marks each operand that reads what is written between its evaluation and its use.
    pub(super) fn mark_early(&self, expression: &mut Expression) {
        use Operation::{Conditional, Index, LogicalAnd, LogicalOr, Sequence};
        expression.operands.iter_mut().for_each(|operand| self.mark_early(operand));
        // Mesa keeps the order of these, and an index never conflicts with what it selects from.
        if matches!(expression.operation, Conditional | LogicalAnd | LogicalOr | Sequence | Index) {
            return;
        }
        let (whole, mut later) = (self.effects(expression), Effects::default());
        for index in (0..expression.operands.len()).rev() {
            let is_place = self.writes_operand(&expression.operation, index);
            let operand = &mut expression.operands[index];
            if is_place {
                self.mark_indices(operand, whole);
            } else {
                self.mark(operand, later);
            }
            later = later | self.effects(operand);
        }
    }

    fn mark(&self, operand: &mut Expression, later: Effects) {
        if self.effects(operand).reads & later.writes != 0 {
            *operand = operand.clone().inside(Operation::Early);
        }
    }

    fn mark_indices(&self, place: &mut Expression, later: Effects) {
        if let [whole, indices @ ..] = place.operands.as_mut_slice() {
            self.mark_indices(whole, later);
            indices.iter_mut().for_each(|index| self.mark(index, later));
        }
    }
}
