//! Atomic operations, on memory, on texels and on counters.

use spirv::{Op, StorageClass};

use super::numbers::Sign;
use super::values::Origin;
use super::{Writer, Written, ids, refuse, unsupported};
use crate::spirv::Instruction;

impl Writer<'_> {
    pub(super) fn atomic(&mut self, instruction: &Instruction) -> Written {
        let (op, pointer) = (instruction.op, self.value(ids::<1>(instruction)?[0])?.clone());
        let (class, pointee) = self.pointer(pointer.ty)?;
        let (number, target) = (self.number(pointee)?, pointer.text);
        // The pointer, the scope and the semantics come first.
        let data = || self.text(ids::<4>(instruction)?[3]);
        let (operation, arguments) = match op {
            Op::AtomicLoad if class == StorageClass::AtomicCounter => {
                return self.define(instruction, format_args!("atomicCounter({target})"));
            }
            Op::AtomicIIncrement if class == StorageClass::AtomicCounter => {
                return self.define(instruction, format_args!("atomicCounterIncrement({target})"));
            }
            // GLSL gives the new value, and SPIR-V the old.
            Op::AtomicIDecrement if class == StorageClass::AtomicCounter => {
                return self.define(instruction, format_args!("atomicCounterDecrement({target}) + 1u"));
            }
            Op::AtomicSMin | Op::AtomicSMax if number.kind.sign() != Sign::Signed => {
                return refuse("a signed atomic operation needs a signed variable");
            }
            Op::AtomicUMin | Op::AtomicUMax if number.kind.sign() != Sign::Unsigned => {
                return refuse("an unsigned atomic operation needs an unsigned variable");
            }
            Op::AtomicLoad => ("Add", format!("{number}(0)")),
            Op::AtomicIIncrement => ("Add", format!("{number}(1)")),
            Op::AtomicIDecrement => ("Add", format!("{number}(-1)")),
            Op::AtomicIAdd => ("Add", data()?.to_string()),
            Op::AtomicISub => ("Add", format!("-{}", data()?)),
            Op::AtomicSMin | Op::AtomicUMin => ("Min", data()?.to_string()),
            Op::AtomicSMax | Op::AtomicUMax => ("Max", data()?.to_string()),
            Op::AtomicAnd => ("And", data()?.to_string()),
            Op::AtomicOr => ("Or", data()?.to_string()),
            Op::AtomicXor => ("Xor", data()?.to_string()),
            Op::AtomicStore | Op::AtomicExchange => ("Exchange", data()?.to_string()),
            Op::AtomicCompareExchange => {
                let [.., value, expected] = ids::<6>(instruction)?;
                ("CompSwap", format!("{}, {}", self.text(expected)?, self.text(value)?))
            }
            _ => return unsupported(op),
        };
        let family = match class {
            StorageClass::AtomicCounter => "atomicCounter",
            _ if pointer.origin == Origin::Texel => "imageAtomic",
            _ => "atomic",
        };
        let call = format!("{family}{operation}({target}, {arguments})");
        if op == Op::AtomicStore { self.line(format_args!("{call};")) } else { self.define(instruction, call) }
    }
}
