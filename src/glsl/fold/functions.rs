//! Built-in functions on constants.
//!
//! Transcendental functions come from `libm`, in double precision, so that every platform folds to the same bits.

use half::f16;
use smallvec::SmallVec;

use super::real::{Real, for_kind};
use super::{Operand, Scalars, by_component, integer, matrix, scalar, scalars_of};
use crate::glsl::builtins::BuiltinFunction as F;
use crate::glsl::operator::BinaryOperator;
use crate::glsl::types::Type;
use crate::reflect::ScalarKind;

/// The value of a call; none for a function that is never a constant expression.
pub(crate) fn builtin(function: F, result: Type, arguments: &[Operand<'_>]) -> Option<Scalars> {
    let first = *arguments.first()?;
    let kind = first.ty.kind()?;
    let one = |bits: u32| Some(Scalars::from_slice(&[bits]));
    let lanes = 0..usize::from(result.rows());
    match function {
        F::Compare(operator) => Some(by_component(operator, first, arguments[1])),
        F::Bitcast => Some(Scalars::from_slice(first.bits)),
        F::MatrixCompMult => Some(by_component(BinaryOperator::Multiply, first, arguments[1])),
        F::OuterProduct => Some(for_kind!(kind, matrix::outer_product(first, arguments[1]))),
        F::Transpose => Some(for_kind!(kind, matrix::transpose(first))),
        F::Inverse => Some(for_kind!(kind, matrix::inverse(first))),
        F::Determinant => Some(for_kind!(kind, matrix::determinant(first))),
        F::Any => one(first.bits.contains(&1).into()),
        F::All => one((!first.bits.contains(&0)).into()),
        F::PackUnorm2x16 | F::PackUnorm4x8 | F::PackSnorm2x16 | F::PackSnorm4x8 | F::PackHalf2x16 => {
            one(pack(function, first))
        }
        F::UnpackUnorm2x16 | F::UnpackUnorm4x8 | F::UnpackSnorm2x16 | F::UnpackSnorm4x8 | F::UnpackHalf2x16 => {
            Some(lanes.clone().map(|lane| unpack(function, first.bits[0], lane, lanes.len()).to_bits()).collect())
        }
        _ => {
            let value =
                |lane| exact(function, arguments, lane).or_else(|| for_kind!(kind, inexact(function, arguments, lane)));
            let values: SmallVec<[u64; 4]> = lanes.map(value).collect::<Option<_>>()?;
            Some(scalars_of(result.kind()?, values))
        }
    }
}

/// One component of a function on integers, booleans or bits.
fn exact(function: F, arguments: &[Operand<'_>], lane: usize) -> Option<u64> {
    let kind = arguments[0].ty.kind()?;
    let argument = |index: usize| arguments[index].lane(lane);
    let a = argument(0);
    let less = |a, b| scalar(BinaryOperator::Less, kind, a, b) == 1;
    let min = |a, b| if less(b, a) { b } else { a };
    let max = |a, b| if less(a, b) { b } else { a };

    Some(match function {
        F::Min => min(a, argument(1)),
        F::Max => max(a, argument(1)),
        F::Clamp => min(max(a, argument(1)), argument(2)),
        F::Select => argument(usize::from(argument(2) != 0)),
        F::Abs if kind.is_integer() => integer(a, kind).unsigned_abs() as u64,
        F::Sign if kind.is_integer() => integer(a, kind).signum() as u64,
        F::Not => a ^ 1,
        F::IsNan => super::real(a, kind).is_nan().into(),
        F::IsInf => super::real(a, kind).is_infinite().into(),
        _ => of_word(function, arguments, lane)?.into(),
    })
}

/// One component of a function on the bits of 32-bit integers.
fn of_word(function: F, arguments: &[Operand<'_>], lane: usize) -> Option<u32> {
    let argument = |index: usize| arguments[index].lane(lane) as u32;
    let (a, signed) = (argument(0), arguments[0].kind() == ScalarKind::Int);
    let mask = |bits: u32| 1u32.checked_shl(bits).unwrap_or(0).wrapping_sub(1);
    Some(match function {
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

fn inexact<R: Real>(function: F, arguments: &[Operand<'_>], lane: usize) -> Option<u64> {
    geometric::<R>(function, arguments, lane).or_else(|| by_lane(function, arguments, lane)).map(R::bits)
}

/// One component of a function that looks at whole vectors.
fn geometric<R: Real>(function: F, arguments: &[Operand<'_>], lane: usize) -> Option<R> {
    let at = |index: usize, lane: usize| arguments[index].real::<R>(lane);
    let lanes = 0..arguments[0].len();
    let dot = |a: usize, b: usize| lanes.clone().map(|lane| at(a, lane) * at(b, lane)).sum::<R>();
    let [zero, one, two] = [0.0, 1.0, 2.0].map(R::from);
    Some(match function {
        F::Length => dot(0, 0).map(f64::sqrt),
        F::Distance => {
            lanes.clone().map(|lane| at(0, lane) - at(1, lane)).map(|gap| gap * gap).sum::<R>().map(f64::sqrt)
        }
        F::Dot => dot(0, 1),
        F::Normalize => at(0, lane) / dot(0, 0).map(f64::sqrt),
        F::Cross => {
            let (next, last) = ((lane + 1) % 3, (lane + 2) % 3);
            at(0, next) * at(1, last) - at(1, next) * at(0, last)
        }
        F::FaceForward if dot(2, 1) < zero => at(0, lane),
        F::FaceForward => -at(0, lane),
        F::Reflect => at(0, lane) - two * dot(0, 1) * at(1, lane),
        F::Refract => {
            let (eta, cosine) = (at(2, 0), dot(0, 1));
            let k = one - eta * eta * (one - cosine * cosine);
            if k < zero { zero } else { eta * at(0, lane) - (eta * cosine + k.map(f64::sqrt)) * at(1, lane) }
        }
        _ => return None,
    })
}

/// One component of a function on floats or doubles.
fn by_lane<R: Real>(function: F, arguments: &[Operand<'_>], lane: usize) -> Option<R> {
    let argument = |index: usize| arguments[index].real::<R>(lane);
    let x = argument(0);
    let [zero, one, two, three] = [0.0, 1.0, 2.0, 3.0].map(R::from);
    Some(match function {
        F::Radians => x.map(f64::to_radians),
        F::Degrees => x.map(f64::to_degrees),
        F::Sin => x.map(libm::sin),
        F::Cos => x.map(libm::cos),
        F::Tan => x.map(libm::tan),
        F::Asin => x.map(libm::asin),
        F::Acos => x.map(libm::acos),
        F::Atan => x.map(libm::atan),
        F::Sinh => x.map(libm::sinh),
        F::Cosh => x.map(libm::cosh),
        F::Tanh => x.map(libm::tanh),
        F::Asinh => x.map(libm::asinh),
        F::Acosh => x.map(libm::acosh),
        F::Atanh => x.map(libm::atanh),
        F::Exp => x.map(libm::exp),
        F::Log => x.map(libm::log),
        F::Exp2 => x.map(libm::exp2),
        F::Log2 => x.map(libm::log2),
        F::InverseSqrt => x.map(|x| 1.0 / x.sqrt()),
        F::Atan2 => x.map(|x| libm::atan2(x, argument(1).into())),
        F::Pow => x.map(|x| libm::pow(x, argument(1).into())),
        F::Sqrt => x.map(f64::sqrt),
        F::Abs => x.map(f64::abs),
        F::Sign if x == zero => zero,
        F::Sign => x.map(f64::signum),
        F::Floor => x.map(f64::floor),
        F::Ceil => x.map(f64::ceil),
        F::Trunc => x.map(f64::trunc),
        F::RoundEven => x.map(f64::round_ties_even),
        F::Fract => x - x.map(f64::floor),
        F::Mod => x - argument(1) * (x / argument(1)).map(f64::floor),
        F::Mix => x * (one - argument(2)) + argument(1) * argument(2),
        F::Step if argument(1) < x => zero,
        F::Step => one,
        F::SmoothStep => {
            let t = ((argument(2) - x) / (argument(1) - x)).map(|t| t.clamp(0.0, 1.0));
            t * t * (three - two * t)
        }
        F::Fma => x.multiply_add(argument(1), argument(2)),
        F::Ldexp => x.map(|x| libm::ldexp(x, arguments[1].lane(lane) as i32)),
        F::Derivative(..) => zero,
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
    (0..vector.bits.len()).fold(0, |packed, lane| packed | field(vector.real(lane)) << (width * lane))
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
