//! What an expression reads and writes, which decides where it may stand.

use std::ops::BitOr;

use super::Generator;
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
    pub(super) fn effects(&self, expression: &Expression) -> Effects {
        let store = |place: &Expression| Effects::writing(place.root().expect("an l-value"));
        let own = match expression.operation {
            Operation::Variable(variable) => Effects::reading(variable),
            Operation::Assign(_) | Operation::Prefix(_) | Operation::Postfix(_) => store(&expression.operands[0]),
            Operation::Note => Effects::writing(TRACE),
            Operation::Call(function) => {
                let arguments = self.shader.functions[function].parameters.iter().zip(&expression.operands);
                let outputs = arguments.filter(|(parameter, _)| self.shader[**parameter].storage != Storage::In);
                outputs.fold(self.summaries[function].effects, |all, (_, place)| all | store(place))
            }
            _ => Effects::default(),
        };
        expression.operands.iter().fold(own, |all, operand| all | self.effects(operand))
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

    /// Marks an operand if what is evaluated after it changes what it read.
    pub(super) fn mark_early(&self, operand: &mut Expression, later: Effects) {
        if self.effects(operand).reads & later.writes != 0 {
            *operand = operand.clone().inside(Operation::Early);
        }
    }

    /// The same for the indices of an l-value.
    pub(super) fn mark_early_indices(&self, place: &mut Expression, later: Effects) {
        if let [whole, indices @ ..] = place.operands.as_mut_slice() {
            self.mark_early_indices(whole, later);
            indices.iter_mut().for_each(|index| self.mark_early(index, later));
        }
    }
}
