//! Built-in functions other than the texture and image ones.

use naga::{DerivativeControl, Expression as Naga, MathFunction, RelationalFunction};
use smallvec::SmallVec;
use spirv::{GlslStd450Op, MemorySemantics, Op, Scope};

use super::formula::Term;
use super::patch::MemberPatch;
use super::place::Base;
use super::stub::{FirstOperand, Stub, Typed};
use super::{Lowerer, Value};
use crate::Stage;
use crate::arena::Id;
use crate::essl_templates::polyfills;
use crate::glsl::builtins::functions::Memory;
use crate::glsl::builtins::{AtomicOperation, BuiltinFunction as F};
use crate::glsl::operator::BinaryOperator;
use crate::glsl::tree::Expression;
use crate::glsl::types::Type;
use crate::reflect::ScalarKind;

type Operands = SmallVec<[(Value, Type); 4]>;

/// naga's function, where it means exactly what GLSL's does.
fn naga_function(function: F) -> Option<MathFunction> {
    use MathFunction as M;
    Some(match function {
        F::Radians => M::Radians,
        F::Degrees => M::Degrees,
        F::Sin => M::Sin,
        F::Cos => M::Cos,
        F::Tan => M::Tan,
        F::Asin => M::Asin,
        F::Acos => M::Acos,
        F::Atan => M::Atan,
        F::Atan2 => M::Atan2,
        F::Sinh => M::Sinh,
        F::Cosh => M::Cosh,
        F::Tanh => M::Tanh,
        F::Asinh => M::Asinh,
        F::Acosh => M::Acosh,
        F::Atanh => M::Atanh,
        F::Pow => M::Pow,
        F::Exp => M::Exp,
        F::Log => M::Log,
        F::Exp2 => M::Exp2,
        F::Log2 => M::Log2,
        F::Sqrt => M::Sqrt,
        F::InverseSqrt => M::InverseSqrt,
        F::Abs => M::Abs,
        F::Sign => M::Sign,
        F::Floor => M::Floor,
        F::Ceil => M::Ceil,
        F::Trunc => M::Trunc,
        F::RoundEven => M::Round,
        F::Fract => M::Fract,
        F::Min => M::Min,
        F::Max => M::Max,
        F::Clamp => M::Clamp,
        F::Mix => M::Mix,
        F::Step => M::Step,
        F::SmoothStep => M::SmoothStep,
        F::Fma => M::Fma,
        F::Ldexp => M::Ldexp,
        F::Length => M::Length,
        F::Distance => M::Distance,
        F::Dot => M::Dot,
        F::Cross => M::Cross,
        F::Transpose => M::Transpose,
        F::Determinant => M::Determinant,
        F::Inverse => M::Inverse,
        F::BitfieldReverse => M::ReverseBits,
        F::PackUnorm2x16 => M::Pack2x16unorm,
        F::PackSnorm2x16 => M::Pack2x16snorm,
        F::PackHalf2x16 => M::Pack2x16float,
        F::PackUnorm4x8 => M::Pack4x8unorm,
        F::PackSnorm4x8 => M::Pack4x8snorm,
        F::UnpackUnorm2x16 => M::Unpack2x16unorm,
        F::UnpackSnorm2x16 => M::Unpack2x16snorm,
        F::UnpackHalf2x16 => M::Unpack2x16float,
        F::UnpackUnorm4x8 => M::Unpack4x8unorm,
        F::UnpackSnorm4x8 => M::Unpack4x8snorm,
        _ => return None,
    })
}

/// The instruction for a function that naga lacks, takes only for vectors, or would guard.
fn exact_instruction(function: F, signed: bool) -> Option<Stub> {
    Some(match function {
        F::Mod => Stub::new(Op::FMod),
        F::Normalize => Stub::extended(GlslStd450Op::Normalize),
        F::FaceForward => Stub::extended(GlslStd450Op::FaceForward),
        F::Reflect => Stub::extended(GlslStd450Op::Reflect),
        F::Refract => Stub::extended(GlslStd450Op::Refract),
        F::OuterProduct => Stub::new(Op::OuterProduct),
        F::Bitcast => Stub::new(Op::Bitcast),
        F::BitCount => Stub::new(Op::BitCount),
        F::BitfieldExtract => Stub::new(if signed { Op::BitFieldSExtract } else { Op::BitFieldUExtract }),
        F::BitfieldInsert => Stub::new(Op::BitFieldInsert),
        F::FindLsb => Stub::extended(GlslStd450Op::FindILsb),
        F::FindMsb => Stub::extended(if signed { GlslStd450Op::FindSMsb } else { GlslStd450Op::FindUMsb }),
        _ => return None,
    })
}

pub(super) fn atomic_op(operation: AtomicOperation, signed: bool) -> Op {
    match operation {
        AtomicOperation::Load => Op::AtomicLoad,
        AtomicOperation::Increment => Op::AtomicIIncrement,
        AtomicOperation::Decrement => Op::AtomicIDecrement,
        AtomicOperation::Add => Op::AtomicIAdd,
        AtomicOperation::Subtract => Op::AtomicISub,
        AtomicOperation::Min if signed => Op::AtomicSMin,
        AtomicOperation::Min => Op::AtomicUMin,
        AtomicOperation::Max if signed => Op::AtomicSMax,
        AtomicOperation::Max => Op::AtomicUMax,
        AtomicOperation::And => Op::AtomicAnd,
        AtomicOperation::Or => Op::AtomicOr,
        AtomicOperation::Xor => Op::AtomicXor,
        AtomicOperation::Exchange => Op::AtomicExchange,
        AtomicOperation::CompareSwap => Op::AtomicCompareExchange,
    }
}

impl Lowerer<'_> {
    pub(super) fn builtin(&mut self, function: F, result: Type, arguments: &[Id<Expression>]) -> Option<Value> {
        if !self.target.features.bit_functions
            && let Some(&first) = arguments.first()
        {
            polyfills::define(function, self.module.expressions[first].ty.rows(), &mut self.polyfills);
        }
        match function {
            F::Modf | F::Frexp => Some(self.split_float(function, result, arguments)),
            F::AddCarry | F::SubtractBorrow | F::MultiplyExtended => self.extended_arithmetic(function, arguments),
            F::Atomic(operation) => Some(self.atomic(operation, result, arguments)),
            F::InterpolateAtCentroid => Some(self.interpolate(GlslStd450Op::InterpolateAtCentroid, arguments)),
            F::InterpolateAtSample => Some(self.interpolate(GlslStd450Op::InterpolateAtSample, arguments)),
            F::InterpolateAtOffset => Some(self.interpolate(GlslStd450Op::InterpolateAtOffset, arguments)),
            F::EmitVertex | F::EndPrimitive if self.names_other_stream(arguments) => None,
            F::EmitVertex if self.is_pass() => {
                self.keep_emitted_vertex();
                None
            }
            F::EndPrimitive if self.is_pass() => {
                self.keep_end_of_strip();
                None
            }
            F::EmitVertex => {
                self.publish();
                self.emit_vertex();
                None
            }
            F::EndPrimitive => {
                self.emit_held_vertices();
                self.end_captured_strip();
                self.call_stub(Stub::new(Op::EndPrimitive), None, &[])
            }
            F::Subgroup(operation) => self.subgroup_call(operation, result, arguments),
            F::Barrier => self.barrier(),
            // ESSL 3.00 has no memory that a barrier could order.
            F::MemoryBarrier(_) if !self.target.features.memory_barriers => None,
            F::MemoryBarrier(memory) => self.memory_barrier(memory),
            _ => {
                let operands = arguments.iter().map(|&argument| self.operand(argument)).collect();
                Some(self.pure_builtin(function, result, operands))
            }
        }
    }

    fn names_other_stream(&self, arguments: &[Id<Expression>]) -> bool {
        arguments.first().and_then(|&stream| self.module.scalar(stream)).unwrap_or(0) != self.program.stream
    }

    pub(super) fn pure_builtin(&mut self, function: F, result: Type, mut operands: Operands) -> Value {
        if result.is_wide() || operands[0].1.is_wide() {
            return self.wide_builtin(function, result, &operands);
        }
        if matches!(function, F::Mod | F::Min | F::Max | F::Clamp | F::Mix | F::Step | F::SmoothStep) {
            operands.iter_mut().for_each(|operand| *operand = self.widened(*operand, result.rows()));
        }
        if matches!(function, F::BitfieldExtract | F::BitfieldInsert)
            && self.target.workarounds.constant_bitfields_through_variable
            && self.is_constant(operands[0].0)
        {
            operands[0].0 = self.through_variable(operands[0]);
        }
        let values: SmallVec<[Value; 4]> = operands.iter().map(|operand| operand.0).collect();
        let (first, ty) = operands[0];
        let mut relational = |fun| self.add(Naga::Relational { fun, argument: first });
        match function {
            F::Any => relational(RelationalFunction::Any),
            F::All => relational(RelationalFunction::All),
            F::IsNan => relational(RelationalFunction::IsNan),
            F::IsInf => relational(RelationalFunction::IsInf),
            F::Not => self.not(first),
            F::Select => self.select(values[2], values[1], first),
            F::Compare(operator) => self.by_component(operator, operands[0], operands[1]),
            F::MatrixCompMult => self.by_component(BinaryOperator::Multiply, operands[0], operands[1]),
            F::Dot if ty.is_scalar() => self.by_component(BinaryOperator::Multiply, operands[0], operands[1]),
            F::Derivative(axis, control) => {
                let ctrl = if self.target.features.derivative_control { control } else { DerivativeControl::None };
                self.add(Naga::Derivative { axis, ctrl, expr: first })
            }
            // Since GLSL 4.40 noise is defined as zero.
            F::Noise => self.zero(result),

            _ => match (naga_function(function), exact_instruction(function, ty.kind() == Some(ScalarKind::Int))) {
                (Some(fun), _) => self.math(fun, &values),
                (_, Some(stub)) => self.instruction(stub, result, &operands),
                _ => unreachable!("{function:?} has effects, or takes a place"),
            },
        }
    }

    /// `modf` and `frexp`.
    fn split_float(&mut self, function: F, result: Type, arguments: &[Id<Expression>]) -> Value {
        let (instruction, part_type) = match function {
            F::Modf => (GlslStd450Op::Modf, result),
            _ => (GlslStd450Op::Frexp, result.with_kind(ScalarKind::Int)),
        };
        let value = self.value(arguments[0]);
        let destination = self.destination(arguments[1], part_type);
        if result.is_wide() {
            let [fraction, part] = self.wide_split(function, (value, result));
            self.deliver(part, &destination);
            return fraction;
        }
        let part = self.new_variable(part_type);
        let operands = [self.typed(value, result), (part, self.pointer_type(part_type))];
        let value = self.stub_value(Stub::extended(instruction), result, &operands);
        self.copy_out(part, &destination);
        value
    }

    /// `uaddCarry`, `usubBorrow` and `umulExtended`: each instruction gives a low and a high half.
    fn extended_arithmetic(&mut self, function: F, arguments: &[Id<Expression>]) -> Option<Value> {
        let (left, right) = (self.operand(arguments[0]), self.value(arguments[1]));
        let (ty, half) = (left.1, self.naga_type(left.1));
        let places: Vec<_> = arguments[2..].iter().map(|&argument| self.destination(argument, ty)).collect();
        let op = match function {
            F::AddCarry => Op::IAddCarry,
            F::SubtractBorrow => Op::ISubBorrow,
            _ if ty.kind() == Some(ScalarKind::Int) => Op::SMulExtended,
            _ => Op::UMulExtended,
        };
        let lacks_product = op == Op::UMulExtended && !self.target.features.bit_functions;
        let halves = match lacks_product.then(|| self.product_of_halves(left, (right, ty))).flatten() {
            Some(halves) => halves,
            None => {
                let pair =
                    self.struct_type(None, false, vec![(half, MemberPatch::default()), (half, MemberPatch::default())]);
                self.call_stub(Stub::new(op), Some(pair), &[(left.0, half), (right, half)])?
            }
        };
        for (destination, index) in places.iter().zip([1, 0]) {
            let value = self.part(halves, index);
            self.deliver(value, destination);
        }
        (function != F::MultiplyExtended).then(|| self.part(halves, 0))
    }

    pub(super) fn word(&mut self, value: u32) -> Typed {
        let value = self.constant(Type::UINT, &[value]);
        self.typed(value, Type::UINT)
    }

    /// What follows an atomic instruction's pointer. `data` is in GLSL's order.
    pub(super) fn atomic_operands(&mut self, data: &[(Value, Type)]) -> SmallVec<[Typed; 6]> {
        let mut operands = SmallVec::from_slice(&[self.word(Scope::Device as u32), self.word(0)]);
        if data.len() == 2 {
            operands.push(self.word(0));
        }
        operands.extend(data.iter().rev().map(|&(value, ty)| self.typed(value, ty)));
        operands
    }

    fn atomic(&mut self, operation: AtomicOperation, ty: Type, arguments: &[Id<Expression>]) -> Value {
        let place = self.place(arguments[0]);
        if place.is_run_of_words() {
            let data: Vec<Term> = arguments[1..].iter().map(|&argument| self.operand(argument).into()).collect();
            return self.atomic_in_words(operation, &place, &data);
        }
        let pointer = match (&place.resource, place.base) {
            (Some(counter), _) => self.counter_pointer(counter),
            (_, Base::Pointer(pointer)) => pointer,
            _ => unreachable!("the checker allows only buffer and shared variables"),
        };
        match operation {
            _ if place.resource.is_none() || !self.target.features.atomic_counters => {}
            AtomicOperation::Load => return self.read_essl_counter(pointer),
            AtomicOperation::Increment | AtomicOperation::Decrement => {}
            _ => self.refuse(
                "ESSL can only read, increment and decrement an atomic counter, unless its buffer is a storage block",
            ),
        }
        let data: Operands = arguments[1..].iter().map(|&argument| self.operand(argument)).collect();
        let mut operands = self.atomic_operands(&data);
        let target = self.load_pointer(pointer);
        operands.insert(0, self.typed(target, ty));
        let old = self.stub_value(
            Stub::new(atomic_op(operation, ty == Type::INT)).taking(FirstOperand::Pointer),
            ty,
            &operands,
        );
        // GLSL's decrement gives the new value, and SPIRV-Cross writes it for the instruction as it stands.
        if operation != AtomicOperation::Decrement || self.target.features.atomic_counters {
            return old;
        }
        let one = self.small(ty, 1);
        self.naga_binary(naga::BinaryOperator::Subtract, old, one)
    }

    /// SPIRV-Cross has no way to write `atomicCounter`. Nothing else makes it write `round`, which a macro renames.
    fn read_essl_counter(&mut self, counter: Value) -> Value {
        self.facts.reads_counters = true;
        let (count, operand) = (self.new_variable(Type::UINT), (self.load_pointer(counter), Type::UINT));
        let value =
            self.instruction(Stub::extended(GlslStd450Op::Round).taking(FirstOperand::Pointer), Type::UINT, &[operand]);
        self.store_pointer(count, value);
        self.load_pointer(count)
    }

    fn shared_storage(&self) -> MemorySemantics {
        let buffers =
            if self.group.moves_shared_memory() { MemorySemantics::UNIFORM_MEMORY } else { MemorySemantics::empty() };
        MemorySemantics::WORKGROUP_MEMORY | buffers
    }

    pub(super) fn barrier(&mut self) -> Option<Value> {
        let (memory, semantics) = match self.module.stage == Stage::Compute || self.is_control_pass() {
            true => (Scope::Workgroup, MemorySemantics::ACQUIRE_RELEASE | self.shared_storage()),
            false => (Scope::Invocation, MemorySemantics::empty()),
        };
        let operands = [Scope::Workgroup as u32, memory as u32, semantics.bits()].map(|word| self.word(word));
        self.call_stub(Stub::new(Op::ControlBarrier), None, &operands)
    }

    pub(super) fn memory_barrier(&mut self, memory: Memory) -> Option<Value> {
        let everything =
            MemorySemantics::UNIFORM_MEMORY | MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::IMAGE_MEMORY;
        let (scope, storage) = match memory {
            Memory::All | Memory::Counters => (Scope::Device, everything),
            Memory::Images if !self.state.emulation.buffer_images.is_empty() => (Scope::Device, everything),
            Memory::Buffers => (Scope::Device, MemorySemantics::UNIFORM_MEMORY),
            Memory::Images => (Scope::Device, MemorySemantics::IMAGE_MEMORY),
            Memory::Shared => (Scope::Device, self.shared_storage()),
            Memory::Group => (Scope::Workgroup, everything),
        };
        let operands = [scope as u32, (storage | MemorySemantics::ACQUIRE_RELEASE).bits()].map(|word| self.word(word));
        self.call_stub(Stub::new(Op::MemoryBarrier), None, &operands)
    }
}
