//! Operators on the two words of a `uint64_t`.

use super::{Operand, Scalars};
use crate::glsl::operator::BinaryOperator as B;

pub(super) fn words(value: u64) -> Scalars {
    Scalars::from_slice(&[value as u32, (value >> 32) as u32])
}

pub(super) fn binary(operator: B, left: Operand<'_>, right: Operand<'_>) -> Option<Scalars> {
    let [left, right] = [left, right].map(|operand| u64::from(operand.bits[1]) << 32 | u64::from(operand.bits[0]));
    let truth = |holds: bool| Scalars::from_slice(&[holds.into()]);
    Some(match operator {
        B::Add => words(left.wrapping_add(right)),
        B::Subtract => words(left.wrapping_sub(right)),
        B::BitAnd => words(left & right),
        B::BitOr => words(left | right),
        B::BitXor => words(left ^ right),
        B::ShiftLeft => words(left.wrapping_shl(right as u32)),
        B::ShiftRight => words(left.wrapping_shr(right as u32)),
        B::Less => truth(left < right),
        B::LessEqual => truth(left <= right),
        B::Greater => truth(left > right),
        B::GreaterEqual => truth(left >= right),
        B::Equal => truth(left == right),
        B::NotEqual => truth(left != right),
        _ => return None,
    })
}
