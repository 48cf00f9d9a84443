//! The instructions that are one expression of their operands.

use spirv::Op;

use super::numbers::Sign::{self, AsDeclared, Signed, Unsigned};
use super::numbers::{Kind, Number};
use super::types::Shape;
use super::values::Part;
use super::{Writer, Written, ids, refuse, result_of, words};
use crate::spirv::{Id, Instruction};

/// An operation whose operands are read with one sign, as a pattern in which `$0` is the first of them. The sign is
/// none where the bits of the result do not depend on it.
fn arithmetic(op: Op) -> Option<(&'static str, Option<Sign>)> {
    Some(match op {
        Op::SNegate | Op::FNegate => ("-$0", None),
        Op::Not => ("~$0", None),
        Op::IAdd | Op::FAdd => ("$0 + $1", None),
        Op::ISub | Op::FSub => ("$0 - $1", None),
        Op::IMul | Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => ("$0 * $1", None),
        Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix => ("$0 * $1", None),
        Op::FDiv => ("$0 / $1", None),
        Op::UDiv => ("$0 / $1", Some(Unsigned)),
        Op::SDiv => ("$0 / $1", Some(Signed)),
        Op::UMod => ("$0 % $1", Some(Unsigned)),
        Op::SRem => ("$0 % $1", Some(Signed)),
        Op::SMod => ("$0 % $1 - $1 * min(sign($0 % $1) * sign($1), 0)", Some(Signed)),
        Op::FRem => ("$0 - $1 * trunc($0 / $1)", None),
        Op::FMod => ("mod($0, $1)", None),
        Op::ShiftLeftLogical => ("$0 << $1", None),
        Op::ShiftRightLogical => ("$0 >> $1", Some(Unsigned)),
        Op::ShiftRightArithmetic => ("$0 >> $1", Some(Signed)),
        Op::BitwiseOr => ("$0 | $1", None),
        Op::BitwiseXor => ("$0 ^ $1", None),
        Op::BitwiseAnd => ("$0 & $1", None),
        Op::BitFieldInsert => ("bitfieldInsert($0, $1, int($2), int($3))", None),
        Op::BitFieldSExtract => ("bitfieldExtract($0, int($1), int($2))", Some(Signed)),
        Op::BitFieldUExtract => ("bitfieldExtract($0, int($1), int($2))", Some(Unsigned)),
        Op::BitReverse => ("bitfieldReverse($0)", None),
        Op::BitCount => ("bitCount($0)", Some(Unsigned)),
        Op::ConvertUToF | Op::UConvert => ("$0", Some(Unsigned)),
        Op::ConvertSToF | Op::SConvert => ("$0", Some(Signed)),
        Op::FConvert => ("$0", Some(AsDeclared)),
        Op::OuterProduct => ("outerProduct($0, $1)", None),
        Op::Transpose => ("transpose($0)", None),
        Op::Dot => ("dot($0, $1)", None),
        Op::Any => ("any($0)", None),
        Op::All => ("all($0)", None),
        Op::IsNan => ("isnan($0)", None),
        Op::IsInf => ("isinf($0)", None),
        Op::DPdx => ("dFdx($0)", None),
        Op::DPdy => ("dFdy($0)", None),
        Op::Fwidth => ("fwidth($0)", None),
        Op::DPdxFine => ("dFdxFine($0)", None),
        Op::DPdyFine => ("dFdyFine($0)", None),
        Op::FwidthFine => ("fwidthFine($0)", None),
        Op::DPdxCoarse => ("dFdxCoarse($0)", None),
        Op::DPdyCoarse => ("dFdyCoarse($0)", None),
        Op::FwidthCoarse => ("fwidthCoarse($0)", None),
        _ => return None,
    })
}

/// An operation that gives a `bool` for each component, as a pattern for scalars and one for vectors.
fn test(op: Op) -> Option<([&'static str; 2], Sign)> {
    let patterns = match op {
        Op::LogicalNot => ["!$0", "not($0)"],
        Op::LogicalAnd => ["$0 && $1", "mix($0, $1, $0)"],
        Op::LogicalOr => ["$0 || $1", "mix($1, $0, $0)"],
        Op::IEqual | Op::FOrdEqual | Op::LogicalEqual => ["$0 == $1", "equal($0, $1)"],
        Op::INotEqual | Op::FUnordNotEqual | Op::LogicalNotEqual => ["$0 != $1", "notEqual($0, $1)"],
        Op::ULessThan | Op::SLessThan | Op::FOrdLessThan => ["$0 < $1", "lessThan($0, $1)"],
        Op::UGreaterThan | Op::SGreaterThan | Op::FOrdGreaterThan => ["$0 > $1", "greaterThan($0, $1)"],
        Op::ULessThanEqual | Op::SLessThanEqual | Op::FOrdLessThanEqual => ["$0 <= $1", "lessThanEqual($0, $1)"],
        Op::UGreaterThanEqual | Op::SGreaterThanEqual | Op::FOrdGreaterThanEqual => {
            ["$0 >= $1", "greaterThanEqual($0, $1)"]
        }
        Op::FOrdNotEqual => ["($0 < $1) != ($0 > $1)", "notEqual(lessThan($0, $1), greaterThan($0, $1))"],
        Op::FUnordEqual => ["($0 < $1) == ($0 > $1)", "equal(lessThan($0, $1), greaterThan($0, $1))"],
        Op::FUnordLessThan => ["!($0 >= $1)", "not(greaterThanEqual($0, $1))"],
        Op::FUnordGreaterThan => ["!($0 <= $1)", "not(lessThanEqual($0, $1))"],
        Op::FUnordLessThanEqual => ["!($0 > $1)", "not(greaterThan($0, $1))"],
        Op::FUnordGreaterThanEqual => ["!($0 < $1)", "not(lessThan($0, $1))"],
        _ => return None,
    };
    let is_unsigned = matches!(op, Op::ULessThan | Op::UGreaterThan | Op::ULessThanEqual | Op::UGreaterThanEqual);
    Some((patterns, if is_unsigned { Unsigned } else { Signed }))
}

/// Puts each operand in the place of `$` and its number.
pub(super) fn fill(pattern: &str, operands: &[String]) -> Written<String> {
    let mut pieces = pattern.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some(operand) = operands.get(usize::from(piece.as_bytes()[0] - b'0')) else {
            return refuse("an instruction lacks an operand");
        };
        text += operand;
        text += &piece[1..];
    }
    Ok(text)
}

/// `text`, which is a `from`, with the same bits as a `to`.
fn bitcast(text: &str, from: Number, to: Number) -> String {
    let unsigned = |number: Number| if number.kind.is_wide() { Kind::Uint64 } else { Kind::Uint }.times(number.rows);
    let bits = match from.kind {
        Kind::Double if !to.kind.is_wide() => {
            return bitcast(&format!("unpackDouble2x32({text})"), Kind::Uint.times(2), to);
        }
        Kind::Float => format!("floatBitsToUint({text})"),
        Kind::Double => format!("doubleBitsToUint64({text})"),
        _ => from.convert(text, unsigned(from)),
    };
    let bits = match (from.kind.is_wide(), to.kind) {
        (false, Kind::Double) => return format!("packDouble2x32({bits})"),
        (false, Kind::Int64 | Kind::Uint64) => format!("packUint2x32({bits})"),
        (true, kind) if !kind.is_wide() => format!("unpackUint2x32({bits})"),
        _ => bits,
    };
    match to.kind {
        Kind::Float => format!("uintBitsToFloat({bits})"),
        Kind::Double => format!("uint64BitsToDouble({bits})"),
        _ => unsigned(to).convert(bits, to),
    }
}

impl Writer<'_> {
    pub(super) fn expression(&mut self, instruction: &Instruction) -> Written<String> {
        let (op, (_, ty), operands) = (instruction.op, result_of(instruction)?, &instruction.operands[..]);
        if let Some((pattern, sign)) = arithmetic(op) {
            return self.apply(pattern, sign, operands, self.number(ty)?);
        } else if let Some((patterns, sign)) = test(op) {
            return fill(patterns[usize::from(self.number(ty)?.rows > 1)], &self.all_signed_as(operands, sign)?);
        }
        Ok(match op {
            Op::CopyObject | Op::Image => self.text(ids::<1>(instruction)?[0])?.to_string(),
            Op::ConvertFToU | Op::ConvertFToS => {
                let (result, sign) = (self.number(ty)?, if op == Op::ConvertFToU { Unsigned } else { Signed });
                result
                    .with_sign(sign)
                    .convert(self.converted(ids::<1>(instruction)?[0], result.with_sign(sign))?, result)
            }
            Op::Bitcast => {
                let [value] = ids(instruction)?;
                bitcast(&self.text(value)?, self.number_of(value)?, self.number(ty)?)
            }
            Op::QuantizeToF16 => {
                let ([value], result) = (ids(instruction)?, self.number(ty)?);
                let lanes = (0..result.rows)
                    .map(|lane| Ok(format!("unpackHalf2x16(packHalf2x16(vec2({}))).x", self.lane(value, lane)?)));
                format!("{result}({})", lanes.collect::<Written<Vec<_>>>()?.join(", "))
            }
            Op::Select => {
                let is_scalar = self.number_of(ids::<1>(instruction)?[0])?.rows == 1;
                let texts: Vec<String> = self.texts(operands)?.iter().take(3).map(ToString::to_string).collect();
                fill(if is_scalar { "($0 ? $1 : $2)" } else { "mix($2, $1, $0)" }, &texts)?
            }
            Op::CompositeConstruct => self.construct(ty, operands)?,
            Op::CompositeExtract => {
                let whole = self.value(ids::<1>(instruction)?[0])?.clone();
                self.part_of(&whole.text, whole.ty, &operands[1..])?
            }
            Op::VectorExtractDynamic => {
                let [vector, index] = ids(instruction)?;
                format!("{}[{}]", self.text(vector)?, self.scalar_index(index)?)
            }
            Op::VectorShuffle => self.shuffle(ids(instruction)?, &operands[2..], self.number(ty)?)?,
            Op::ArrayLength => {
                let [block, member] = words(instruction)?;
                let block = self.value(Id(block))?;
                let mut part = Part::whole(block, self.pointer(block.ty)?.1);
                self.step(&mut part, "", Some(member))?;
                format!("{}({}.length())", self.number(ty)?, part.text)
            }
            _ if (Op::ImageSampleImplicitLod..=Op::ImageQuerySamples).contains(&op) => {
                self.image_operation(instruction)?
            }
            _ => self.subgroup_operation(instruction)?,
        })
    }

    /// No operation has more operands than are read here.
    pub(super) fn all_signed_as(&self, operands: &[u32], sign: Sign) -> Written<Vec<String>> {
        operands.iter().take(4).map(|&operand| self.signed_as(Id(operand), sign)).collect()
    }

    /// With no sign, the operands are read as the result is declared.
    pub(super) fn apply(&self, pattern: &str, sign: Option<Sign>, operands: &[u32], result: Number) -> Written<String> {
        let text = fill(pattern, &self.all_signed_as(operands, sign.unwrap_or(result.kind.sign()))?)?;
        Ok(if sign.is_some() { format!("{result}({text})") } else { text })
    }

    pub(super) fn scalar_index(&self, index: Id) -> Written<String> {
        if self.number_of(index)?.kind.is_wide() {
            self.converted(index, Kind::Int.times(1))
        } else {
            self.signed_as(index, AsDeclared)
        }
    }

    pub(super) fn lane(&self, value: Id, lane: u32) -> Written<String> {
        match self.number_of(value)?.rows {
            rows if lane >= rows => refuse(format_args!("{value} has too few components")),
            1 => Ok(self.text(value)?.to_string()),
            _ => Ok(format!("{}[{lane}]", self.text(value)?)),
        }
    }

    pub(super) fn construct(&self, ty: Id, parts: &[u32]) -> Written<String> {
        let (ty, mut parts) = (self.ty(ty)?, self.texts(parts)?);
        if let Shape::Struct { order, .. } = &ty.shape
            && order.len() == parts.len()
        {
            parts = order.iter().map(|&position| parts[position as usize].clone()).collect();
        }
        Ok(format!("{}({})", ty.name(), parts.join(", ")))
    }

    fn shuffle(&self, [first, second]: [Id; 2], lanes: &[u32], result: Number) -> Written<String> {
        const UNDEFINED: u32 = u32::MAX;
        let in_first = self.number_of(first)?.rows;
        let lane = |&lane: &u32| match lane {
            UNDEFINED => self.lane(first, 0),
            _ if lane < in_first => self.lane(first, lane),
            _ => self.lane(second, lane - in_first),
        };
        Ok(format!("{result}({})", lanes.iter().take(4).map(lane).collect::<Written<Vec<_>>>()?.join(", ")))
    }
}
