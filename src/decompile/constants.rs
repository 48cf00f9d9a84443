//! Constants, with the application's values for those that it specializes. The front end folds operations on them.

use rustc_hash::FxHashSet;
use spirv::{Decoration, Op};

use super::types::Shape;
use super::values::Value;
use super::{SpecializeError, Writer, Written, refuse, result_of, unsupported};
use crate::spirv::Instruction;

impl Writer<'_> {
    pub(super) fn check_specializations(&self, constants: &[(u32, u32)]) -> Written {
        let of_constants =
            self.decorations.iter().filter(|((_, decoration), _)| *decoration == Decoration::SpecId as u32);
        let known: FxHashSet<u32> = of_constants.map(|(_, &number)| number).collect();
        match constants.iter().find(|(number, _)| !known.contains(number)) {
            Some(&(number, _)) => Err(SpecializeError::NoSuchConstant(number)),
            None => Ok(()),
        }
    }

    pub(super) fn constant(&mut self, instruction: &Instruction) -> Written {
        let (id, ty) = result_of(instruction)?;
        let word = |index: usize| instruction.operands.get(index).copied().unwrap_or(0);
        let is_number = matches!(self.ty(ty)?.shape, Shape::Number(_));
        let default = match instruction.op {
            Op::ConstantTrue | Op::SpecConstantTrue => [1, 0],
            Op::ConstantFalse | Op::SpecConstantFalse => [0, 0],
            Op::Constant | Op::SpecConstant => [word(0), word(1)],
            Op::ConstantNull | Op::Undef if is_number => [0, 0],
            _ => return self.named_constant(instruction),
        };
        let given = self.decoration(id, Decoration::SpecId).and_then(|number| self.specializations.get(&number));
        let (bits, number) = (given.map_or(default, |&low| [low, 0]), self.number(ty)?);
        let text = number.kind.times(1).convert(number.kind.literal(bits), number);
        self.set_value(id, Value { known: Some(bits[0]), ..Value::new(text, ty) })
    }

    fn named_constant(&mut self, instruction: &Instruction) -> Written {
        let (id, ty) = result_of(instruction)?;
        let (name, type_name) = (format!("c{}", id.0), self.ty(ty)?.name());
        let value = match (instruction.op, instruction.operands.split_first()) {
            // A global starts as zeros.
            (Op::ConstantNull | Op::Undef, _) => None,
            (Op::ConstantComposite | Op::SpecConstantComposite, _) => Some(self.construct(ty, &instruction.operands)?),
            (Op::SpecConstantOp, Some((&opcode, operands))) => {
                let Some(op) = Op::from_u32(opcode) else { return refuse("an operation on constants is unknown") };
                Some(self.expression(&Instruction { op, operands: operands.into(), ..*instruction })?)
            }
            (op, _) => return unsupported(op),
        };
        match value {
            Some(value) => self.line(format_args!("const {type_name} {name} = {value};"))?,
            None => self.line(format_args!("{type_name} {name};"))?,
        }
        self.set_value(id, Value::new(name, ty))
    }
}
