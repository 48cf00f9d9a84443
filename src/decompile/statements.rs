//! The instructions of a block that are more than an expression.

use spirv::{MemorySemantics, Op, Scope};

use super::numbers::Sign;
use super::values::{Origin, Part, Value};
use super::{Writer, Written, ids, result_of};
use crate::Stage;
use crate::spirv::{Id, Instruction};

impl Writer<'_> {
    pub(super) fn statement(&mut self, instruction: &Instruction) -> Written {
        match instruction.op {
            Op::Variable => self.local_variable(instruction),
            Op::Undef => self.declare_result(instruction).map(drop),
            Op::Phi => self.define(instruction, format_args!("p{}", result_of(instruction)?.0.0)),
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(instruction),
            Op::CopyObject if self.is_pasted(result_of(instruction)?.1) => self.access_chain(instruction),
            Op::Load => self.load(instruction),
            Op::Store | Op::CopyMemory => self.store(ids(instruction)?),
            Op::CompositeInsert | Op::VectorInsertDynamic => self.insert(instruction),
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                self.extended_arithmetic(instruction)
            }
            Op::FunctionCall => {
                let ([function], arguments) = (ids(instruction)?, self.texts(&instruction.operands[1..])?);
                self.define(instruction, format_args!("{}({})", self.function_name(function), arguments.join(", ")))
            }
            Op::EmitVertex => self.line("EmitVertex();"),
            Op::EndPrimitive => self.line("EndPrimitive();"),
            Op::EmitStreamVertex => {
                self.line(format_args!("EmitStreamVertex(int({}));", self.text(ids::<1>(instruction)?[0])?))
            }
            Op::EndStreamPrimitive => {
                self.line(format_args!("EndStreamPrimitive(int({}));", self.text(ids::<1>(instruction)?[0])?))
            }
            Op::ControlBarrier => {
                let [execution, memory, semantics] = ids(instruction)?;
                self.memory_barrier([memory, semantics])?;
                self.line(if self.known(execution)? == Scope::Subgroup as u32 {
                    "subgroupBarrier();"
                } else {
                    "barrier();"
                })
            }
            Op::MemoryBarrier => self.memory_barrier(ids(instruction)?),
            Op::ExtInst => self.extended_instruction(instruction),
            Op::ImageWrite => self.image_write(instruction),
            Op::ImageTexelPointer => self.texel_pointer(instruction),
            op if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => self.atomic(instruction),
            _ => {
                let expression = self.expression(instruction)?;
                self.define(instruction, expression)
            }
        }
    }

    fn local_variable(&mut self, instruction: &Instruction) -> Written {
        let (id, pointer) = result_of(instruction)?;
        let initializer = instruction.operands.get(1).map(|&value| self.text(Id(value))).transpose()?;
        let initializer = initializer.map(|value| format!(" = {value}")).unwrap_or_default();
        self.line(format_args!("{} v{}{initializer};", self.declared_type(id, self.pointer(pointer)?.1)?, id.0))?;
        self.set_value(id, Value::new(format_args!("v{}", id.0), pointer))
    }

    fn access_chain(&mut self, instruction: &Instruction) -> Written {
        let ((id, ty), base) = (result_of(instruction)?, self.value(ids::<1>(instruction)?[0])?);
        let mut part = Part::whole(base, self.pointer(base.ty).map_or(base.ty, |(_, pointee)| pointee));
        for &index in &instruction.operands[1..] {
            let (text, known) = (self.scalar_index(Id(index))?, self.value(Id(index))?.known);
            self.step(&mut part, &text, known)?;
        }
        self.set_value(id, Value { origin: part.origin, ..Value::new(part.text, ty) })
    }

    fn load(&mut self, instruction: &Instruction) -> Written {
        let pointer = self.value(ids::<1>(instruction)?[0])?.clone();
        let (id, ty) = result_of(instruction)?;
        match self.number(ty) {
            // A control shader has to index its outputs by this very name.
            Ok(number) if &*pointer.text == "gl_InvocationID" && number.kind.sign() == Sign::Signed => {
                self.set_value(id, Value::new(pointer.text, ty))
            }
            Ok(number) if pointer.origin == Origin::Builtin => {
                self.define(instruction, format_args!("{number}({})", pointer.text))
            }
            _ => self.define(instruction, pointer.text),
        }
    }

    fn store(&mut self, [target, source]: [Id; 2]) -> Written {
        // GLSL's built-in outputs are signed.
        let is_builtin_number = self.value(target)?.origin == Origin::Builtin && self.number_of(source).is_ok();
        let source =
            if is_builtin_number { self.signed_as(source, Sign::Signed)? } else { self.text(source)?.to_string() };
        self.line(format_args!("{} = {source};", self.text(target)?))
    }

    fn insert(&mut self, instruction: &Instruction) -> Written {
        let ([first, second], (id, ty)) = (ids(instruction)?, result_of(instruction)?);
        let (whole, part) = if instruction.op == Op::CompositeInsert { (second, first) } else { (first, second) };
        self.define(instruction, self.text(whole)?)?;
        let place = match instruction.op {
            Op::CompositeInsert => self.part_of(&self.text(id)?, ty, &instruction.operands[2..])?,
            _ => format!("{}[{}]", self.text(id)?, self.scalar_index(ids::<3>(instruction)?[2])?),
        };
        self.line(format_args!("{place} = {};", self.text(part)?))
    }

    /// The result is a struct of two numbers of the operands' type.
    fn extended_arithmetic(&mut self, instruction: &Instruction) -> Written {
        let ([a, b], result) = (ids(instruction)?, self.declare_result(instruction)?);
        let sign = if instruction.op == Op::SMulExtended { Sign::Signed } else { Sign::Unsigned };
        let (declared, operands) =
            (self.number_of(a)?, format!("{}, {}", self.signed_as(a, sign)?, self.signed_as(b, sign)?));
        let call = match instruction.op {
            Op::IAddCarry => format!("low = uaddCarry({operands}, high)"),
            Op::ISubBorrow => format!("low = usubBorrow({operands}, high)"),
            Op::UMulExtended => format!("umulExtended({operands}, high, low)"),
            _ => format!("imulExtended({operands}, high, low)"),
        };
        let used = declared.with_sign(sign);
        self.line(format_args!(
            "{{ {used} low, high; {call}; {result}.m0 = {declared}(low); {result}.m1 = {declared}(high); }}"
        ))
    }

    fn memory_barrier(&mut self, [scope, semantics]: [Id; 2]) -> Written {
        let (scope, semantics) = (self.known(scope)?, MemorySemantics::from_bits_truncate(self.known(semantics)?));
        let buffers =
            MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY | MemorySemantics::ATOMIC_COUNTER_MEMORY;
        let is_compute = self.stage == Stage::Compute;
        if semantics.intersects(buffers) {
            self.line(if is_compute && scope == Scope::Workgroup as u32 {
                "groupMemoryBarrier();"
            } else {
                "memoryBarrier();"
            })
        } else if semantics.contains(MemorySemantics::WORKGROUP_MEMORY) && is_compute {
            self.line("memoryBarrierShared();")
        } else {
            Ok(())
        }
    }
}
