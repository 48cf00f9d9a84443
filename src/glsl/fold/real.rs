//! What folding needs of `f32` and `f64` alike.

use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg, Sub};

pub(super) trait Real:
    Copy
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Sum
    + From<f32>
    + Into<f64>
{
    fn of_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
    fn nearest(value: f64) -> Self;
    fn multiply_add(self, factor: Self, addend: Self) -> Self;

    fn map(self, function: impl FnOnce(f64) -> f64) -> Self {
        Self::nearest(function(self.into()))
    }
}

impl Real for f32 {
    fn of_bits(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    fn nearest(value: f64) -> Self {
        value as Self
    }

    fn multiply_add(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }
}

impl Real for f64 {
    fn of_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    fn bits(self) -> u64 {
        self.to_bits()
    }

    fn nearest(value: f64) -> Self {
        value
    }

    /// Rounds twice, as a shader does at run time.
    fn multiply_add(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }
}

/// Calls a function that is generic over [`Real`] with the one for a kind of component.
macro_rules! for_kind {
    ($kind:expr, $($function:ident)::+($($argument:expr),*)) => {
        match $kind {
            crate::reflect::ScalarKind::Double => $($function)::+::<f64>($($argument),*),
            _ => $($function)::+::<f32>($($argument),*),
        }
    };
}

pub(super) use for_kind;
