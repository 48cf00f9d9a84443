//! The instructions of `GLSL.std.450`, which are GLSL's own functions.

use spirv::GlslStd450Op as Function;

use super::numbers::Sign;
use super::{Writer, Written, refuse, result_of, unsupported, words};
use crate::spirv::{Id, Instruction, read_string};

fn name(function: Function) -> Written<&'static str> {
    Ok(match function {
        Function::FAbs | Function::SAbs => "abs",
        Function::FSign | Function::SSign => "sign",
        Function::FMin | Function::UMin | Function::SMin => "min",
        Function::FMax | Function::UMax | Function::SMax => "max",
        Function::FClamp | Function::UClamp | Function::SClamp => "clamp",
        Function::Atan | Function::Atan2 => "atan",
        Function::FindSMsb | Function::FindUMsb => "findMSB",
        Function::FindILsb => "findLSB",
        Function::FMix => "mix",
        Function::SmoothStep => "smoothstep",
        Function::InverseSqrt => "inversesqrt",
        Function::MatrixInverse => "inverse",
        Function::FaceForward => "faceforward",
        Function::Round => "round",
        Function::RoundEven => "roundEven",
        Function::Trunc => "trunc",
        Function::Floor => "floor",
        Function::Ceil => "ceil",
        Function::Fract => "fract",
        Function::Radians => "radians",
        Function::Degrees => "degrees",
        Function::Sin => "sin",
        Function::Cos => "cos",
        Function::Tan => "tan",
        Function::Asin => "asin",
        Function::Acos => "acos",
        Function::Sinh => "sinh",
        Function::Cosh => "cosh",
        Function::Tanh => "tanh",
        Function::Asinh => "asinh",
        Function::Acosh => "acosh",
        Function::Atanh => "atanh",
        Function::Pow => "pow",
        Function::Exp => "exp",
        Function::Log => "log",
        Function::Exp2 => "exp2",
        Function::Log2 => "log2",
        Function::Sqrt => "sqrt",
        Function::Determinant => "determinant",
        Function::Modf => "modf",
        Function::Step => "step",
        Function::Fma => "fma",
        Function::Frexp => "frexp",
        Function::Length => "length",
        Function::Distance => "distance",
        Function::Cross => "cross",
        Function::Normalize => "normalize",
        Function::Reflect => "reflect",
        Function::Refract => "refract",
        Function::PackSnorm4x8 => "packSnorm4x8",
        Function::PackUnorm4x8 => "packUnorm4x8",
        Function::PackSnorm2x16 => "packSnorm2x16",
        Function::PackUnorm2x16 => "packUnorm2x16",
        Function::PackHalf2x16 => "packHalf2x16",
        Function::PackDouble2x32 => "packDouble2x32",
        Function::UnpackSnorm2x16 => "unpackSnorm2x16",
        Function::UnpackUnorm2x16 => "unpackUnorm2x16",
        Function::UnpackHalf2x16 => "unpackHalf2x16",
        Function::UnpackSnorm4x8 => "unpackSnorm4x8",
        Function::UnpackUnorm4x8 => "unpackUnorm4x8",
        Function::UnpackDouble2x32 => "unpackDouble2x32",
        Function::Ldexp => "ldexp",
        Function::InterpolateAtCentroid => "interpolateAtCentroid",
        Function::InterpolateAtSample => "interpolateAtSample",
        Function::InterpolateAtOffset => "interpolateAtOffset",

        _ => return unsupported(function),
    })
}

/// How it reads the integers among its operands.
fn sign(function: Function) -> Sign {
    use Function::*;
    match function {
        SAbs | SSign | SMin | SMax | SClamp | FindSMsb | Ldexp | InterpolateAtSample => Sign::Signed,
        _ => Sign::Unsigned,
    }
}

/// `min` or `max`, but of a NaN and a number it gives the number.
fn ignoring_nan(function: &str, a: &str, b: &str) -> String {
    format!("mix(mix({function}({a}, {b}), {b}, isnan({a})), {a}, isnan({b}))")
}

impl Writer<'_> {
    pub(super) fn extended_instruction(&mut self, instruction: &Instruction) -> Written {
        let [set, number] = words(instruction)?;
        // No more of its name is read than tells the sets apart.
        let set = self.module.definition(Id(set)).map(|import| &import.operands[..import.operands.len().min(4)]);
        let function = match set.map(read_string).unwrap_or_default().as_str() {
            "GLSL.std.450" => Function::from_u32(number),
            set if set.starts_with("NonSemantic.") => return Ok(()),
            _ => None,
        };
        let Some(function) = function else { return refuse("an extended instruction is not one of GLSL.std.450") };
        let argument = |&id: &u32| match self.number_of(Id(id)) {
            Ok(_) => self.signed_as(Id(id), sign(function)),
            Err(_) => Ok(self.text(Id(id))?.to_string()),
        };
        let arguments = instruction.operands[2..].iter().take(4).map(argument).collect::<Written<Vec<_>>>()?;
        let call = match (function, &arguments[..]) {
            (Function::ModfStruct | Function::FrexpStruct, [value]) => {
                let (result, name) = (
                    self.declare_result(instruction)?,
                    if function == Function::ModfStruct { "modf" } else { "frexp" },
                );
                return self.line(format_args!("{result}.m0 = {name}({value}, {result}.m1);"));
            }
            (Function::NMin, [a, b]) => ignoring_nan("min", a, b),
            (Function::NMax, [a, b]) => ignoring_nan("max", a, b),
            (Function::NClamp, [value, low, high]) => ignoring_nan("min", &ignoring_nan("max", value, low), high),
            _ => format!("{}({})", name(function)?, arguments.join(", ")),
        };
        match self.number(result_of(instruction)?.1)? {
            result if result.kind.sign() != Sign::AsDeclared => {
                self.define(instruction, format_args!("{result}({call})"))
            }
            _ => self.define(instruction, call),
        }
    }
}
