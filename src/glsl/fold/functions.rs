//! Built-in functions on constants.
//!
//! Transcendental functions come from `libm`, in double precision, so that every platform folds to the same bits.

use half::f16;

use super::{Operand, Scalars, by_component, matrix, scalar};
use crate::glsl::builtins::BuiltinFunction as F;
use crate::glsl::operator::BinaryOperator;
use crate::glsl::types::Type;
use crate::reflect::ScalarKind;

/// The value of a call; none for a function that is never a constant expression.
pub(crate) fn builtin(function: F, result: Type, arguments: &[Operand<'_>]) -> Option<Scalars> {
    let first = *arguments.first()?;
    let one = |bits: u32| Some(Scalars::from_slice(&[bits]));
    let lanes = 0..usize::from(result.rows());
    match function {
        F::Compare(operator) => Some(by_component(operator, first, arguments[1])),
        F::Wide(operator) => super::wide::binary(operator, first, arguments[1]),
        F::SignExtend => Some(super::wide::words(i64::from(first.bits[0].cast_signed()).cast_unsigned())),
        F::MatrixCompMult => Some(by_component(BinaryOperator::Multiply, first, arguments[1])),
        F::OuterProduct => Some(matrix::outer_product(first, arguments[1])),
        F::Transpose => Some(matrix::transpose(first)),
        F::Inverse => Some(matrix::inverse(first)),
        F::Determinant => one(matrix::determinant(first).to_bits()),
        F::Any => one(first.bits.contains(&1).into()),
        F::All => one((!first.bits.contains(&0)).into()),
        F::PackUnorm2x16 | F::PackUnorm4x8 | F::PackSnorm2x16 | F::PackSnorm4x8 | F::PackHalf2x16 => {
            one(pack(function, first))
        }
        F::UnpackUnorm2x16 | F::UnpackUnorm4x8 | F::UnpackSnorm2x16 | F::UnpackSnorm4x8 | F::UnpackHalf2x16 => {
            Some(lanes.clone().map(|lane| unpack(function, first.bits[0], lane, lanes.len()).to_bits()).collect())
        }
        F::PackDouble2x32 => {
            one((f64::from_bits(u64::from(first.bits[1]) << 32 | u64::from(first.bits[0])) as f32).to_bits())
        }
        F::UnpackDouble2x32 => {
            let bits = f64::from(first.float(0)).to_bits();
            Some(Scalars::from_slice(&[bits as u32, (bits >> 32) as u32]))
        }
        _ => {
            let value = |lane| {
                let real = || geometric(function, arguments, lane).or_else(|| real(function, arguments, lane));
                exact(function, arguments, lane).or_else(|| real().map(f32::to_bits))
            };
            lanes.map(value).collect()
        }
    }
}

/// One component of a function on integers, booleans or bits.
fn exact(function: F, arguments: &[Operand<'_>], lane: usize) -> Option<u32> {
    let kind = arguments[0].ty.kind()?;
    let argument = |index: usize| arguments[index].lane(lane);
    let (a, signed) = (argument(0), kind == ScalarKind::Int);
    let less = |a, b| scalar(BinaryOperator::Less, kind, a, b) == 1;
    let min = |a, b| if less(b, a) { b } else { a };
    let max = |a, b| if less(a, b) { b } else { a };
    let mask = |bits: u32| 1u32.checked_shl(bits).unwrap_or(0).wrapping_sub(1);
    Some(match function {
        F::Min => min(a, argument(1)),
        F::Max => max(a, argument(1)),
        F::Clamp => min(max(a, argument(1)), argument(2)),
        F::Select => argument(usize::from(argument(2) != 0)),
        F::Abs if signed => (a as i32).wrapping_abs() as u32,
        F::Sign if signed => (a as i32).signum() as u32,
        F::Not => a ^ 1,
        F::Bitcast => a,
        F::IsNan => f32::from_bits(a).is_nan().into(),
        F::IsInf => f32::from_bits(a).is_infinite().into(),
        F::BitCount => a.count_ones(),
        F::BitfieldReverse => a.reverse_bits(),
        F::FindLsb if a == 0 => u32::MAX,
        F::FindLsb => a.trailing_zeros(),
        F::FindMsb => if signed && (a as i32) < 0 { !a } else { a }.checked_ilog2().unwrap_or(u32::MAX),
        F::BitfieldExtract => {
            let count = argument(2);
            let field = a.wrapping_shr(argument(1)) & mask(count);
            let negative = signed && field.wrapping_shr(count.wrapping_sub(1)) & 1 == 1;
            if negative { field | !mask(count) } else { field }
        }
        F::BitfieldInsert => {
            let field = mask(argument(3)).wrapping_shl(argument(2));
            a & !field | argument(1).wrapping_shl(argument(2)) & field
        }
        _ => return None,
    })
}

/// One component of a function that looks at whole vectors.
fn geometric(function: F, arguments: &[Operand<'_>], lane: usize) -> Option<f32> {
    let at = |index: usize, lane: usize| arguments[index].float(lane);
    let lanes = 0..arguments[0].bits.len();
    let dot = |a: usize, b: usize| lanes.clone().map(|lane| at(a, lane) * at(b, lane)).sum::<f32>();
    Some(match function {
        F::Length => dot(0, 0).sqrt(),
        F::Distance => lanes.clone().map(|lane| at(0, lane) - at(1, lane)).map(|gap| gap * gap).sum::<f32>().sqrt(),
        F::Dot => dot(0, 1),
        F::Normalize => at(0, lane) / dot(0, 0).sqrt(),
        F::Cross => {
            let (next, last) = ((lane + 1) % 3, (lane + 2) % 3);
            at(0, next) * at(1, last) - at(1, next) * at(0, last)
        }
        F::FaceForward if dot(2, 1) < 0.0 => at(0, lane),
        F::FaceForward => -at(0, lane),
        F::Reflect => at(0, lane) - 2.0 * dot(0, 1) * at(1, lane),
        F::Refract => {
            let (eta, cosine) = (at(2, 0), dot(0, 1));
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            if k < 0.0 { 0.0 } else { eta * at(0, lane) - (eta * cosine + k.sqrt()) * at(1, lane) }
        }
        _ => return None,
    })
}

/// One component of a function on floats.
fn real(function: F, arguments: &[Operand<'_>], lane: usize) -> Option<f32> {
    arguments[0].ty.kind()?;
    let argument = |index: usize| arguments[index].float(lane);
    let x = argument(0);
    let wide = |function: fn(f64) -> f64| function(x.into()) as f32;
    Some(match function {
        F::Radians => wide(f64::to_radians),
        F::Degrees => wide(f64::to_degrees),
        F::Sin => wide(libm::sin),
        F::Cos => wide(libm::cos),
        F::Tan => wide(libm::tan),
        F::Asin => wide(libm::asin),
        F::Acos => wide(libm::acos),
        F::Atan => wide(libm::atan),
        F::Sinh => wide(libm::sinh),
        F::Cosh => wide(libm::cosh),
        F::Tanh => wide(libm::tanh),
        F::Asinh => wide(libm::asinh),
        F::Acosh => wide(libm::acosh),
        F::Atanh => wide(libm::atanh),
        F::Exp => wide(libm::exp),
        F::Log => wide(libm::log),
        F::Exp2 => wide(libm::exp2),
        F::Log2 => wide(libm::log2),
        F::InverseSqrt => wide(|x| 1.0 / x.sqrt()),
        F::Atan2 => libm::atan2(x.into(), argument(1).into()) as f32,
        F::Pow => libm::pow(x.into(), argument(1).into()) as f32,
        F::Sqrt => x.sqrt(),
        F::Abs => x.abs(),
        F::Sign if x == 0.0 => 0.0,
        F::Sign => x.signum(),
        F::Floor => x.floor(),
        F::Ceil => x.ceil(),
        F::Trunc => x.trunc(),
        F::RoundEven => x.round_ties_even(),
        F::Fract => x - x.floor(),
        F::Mod => x - argument(1) * (x / argument(1)).floor(),
        F::Mix => x * (1.0 - argument(2)) + argument(1) * argument(2),
        F::Step if argument(1) < x => 0.0,
        F::Step => 1.0,
        F::SmoothStep => {
            let t = ((argument(2) - x) / (argument(1) - x)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        F::Fma => x.mul_add(argument(1), argument(2)),
        F::Ldexp => libm::ldexpf(x, arguments[1].lane(lane) as i32),
        F::Derivative(..) => 0.0,
        _ => return None,
    })
}

fn pack(function: F, vector: Operand<'_>) -> u32 {
    let width = 32 / vector.bits.len();
    let mask = (1u32 << width) - 1;
    let field = |x: f32| match function {
        F::PackHalf2x16 => f16::from_f32(x).to_bits().into(),
        F::PackUnorm2x16 | F::PackUnorm4x8 => (x.clamp(0.0, 1.0) * mask as f32).round_ties_even() as u32,
        _ => (x.clamp(-1.0, 1.0) * (mask / 2) as f32).round_ties_even() as i32 as u32 & mask,
    };
    (0..vector.bits.len()).fold(0, |packed, lane| packed | field(vector.float(lane)) << (width * lane))
}

fn unpack(function: F, packed: u32, lane: usize, lanes: usize) -> f32 {
    let width = 32 / lanes;
    let mask = (1u32 << width) - 1;
    let field = packed >> (width * lane) & mask;
    match function {
        F::UnpackHalf2x16 => f16::from_bits(field as u16).to_f32(),
        F::UnpackUnorm2x16 | F::UnpackUnorm4x8 => field as f32 / mask as f32,
        _ => {
            let signed = (field << (32 - width)) as i32 >> (32 - width);
            (signed as f32 / (mask / 2) as f32).max(-1.0)
        }
    }
}
