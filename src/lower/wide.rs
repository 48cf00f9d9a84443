//! Operators on the two words of a `uint64_t`, low word first.

use super::Lowerer;
use super::formula::*;
use crate::glsl::operator::BinaryOperator as B;
use crate::glsl::types::Type;
use crate::reflect::ScalarKind::Uint;

fn is_below(left: Term, right: Term) -> Formula {
    choose(equal(left.lane(1), right.lane(1)), less(left.lane(0), right.lane(0)), less(left.lane(1), right.lane(1)))
}

impl Lowerer<'_> {
    pub(super) fn sign_extended(&mut self, value: Term) -> Term {
        self.term(join([value.into(), value >> 31]).to(Uint))
    }

    pub(super) fn wide_binary(&mut self, operator: B, left: Term, right: Term) -> Term {
        let formula = match operator {
            B::Add => {
                let sum = self.term(left + right);
                sum + join([0u32.into(), less(sum.lane(0), left.lane(0)).to(Uint)])
            }
            B::Subtract => left - right - join([0u32.into(), less(left.lane(0), right.lane(0)).to(Uint)]),
            B::ShiftLeft | B::ShiftRight => self.wide_shift(operator, left, right),
            B::Less => is_below(left, right),
            B::Greater => is_below(right, left),
            B::LessEqual => negated(is_below(right, left)),
            B::GreaterEqual => negated(is_below(left, right)),
            B::Equal | B::NotEqual => return Term(self.binary(operator, left.operand(), right.operand()), Type::BOOL),
            _ => Formula::Binary(operator, Box::new([left.into(), right.into()])),
        };
        self.term(formula)
    }

    /// The bits that cross between the words move in two steps, since a shift by 32 is undefined.
    fn wide_shift(&mut self, operator: B, value: Term, count: Term) -> Formula {
        let within = self.term(count.lane(0) & 31u32);
        let (is_far, rest) = (differs(count.lane(0) & 32u32, 0u32), within ^ 31u32);
        if operator == B::ShiftLeft {
            let shifted = self.term(value << within);
            let high = shifted.lane(1) | ((value.lane(0) >> 1u32) >> rest);
            choose(is_far, join([0u32.into(), shifted.lane(0)]), join([shifted.lane(0), high]))
        } else {
            let shifted = self.term(value >> within);
            let low = shifted.lane(0) | ((value.lane(1) << 1u32) << rest);
            choose(is_far, join([shifted.lane(1), 0u32.into()]), join([low, shifted.lane(1)]))
        }
    }
}
