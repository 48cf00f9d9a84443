//! Operations that naga lacks, or guards for WebGPU: each is a call of an empty function, which the patch replaces.

use naga::{Handle, Span};
use smallvec::SmallVec;
use spirv::{GlslStd450Op, Op};

use super::patch::FunctionPatch;
use super::{Lowerer, Value};
use crate::glsl::types::Type;

/// The instruction that a call becomes. Its operands are the call's arguments, in order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stub {
    pub op: Op,
    pub extended: Option<GlslStd450Op>,
    pub first: FirstOperand,
    pub literal: Option<Literal>,
    pub has_result: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum FirstOperand {
    Value,
    /// The first argument is a load, made just before the call, and the operand is that load's pointer.
    Pointer,
    /// The image inside a sampler. This is the index of the sampler's placeholder struct.
    Image(usize),
    /// The arguments start with such a load of an image, a coordinate and a sample; the operand points to that texel.
    Texel,
}

/// An operand that is not an id, such as the mask of image operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Literal {
    pub word: u32,
    pub arguments_after: usize,
}

impl Stub {
    pub fn new(op: Op) -> Self {
        Self { op, extended: None, first: FirstOperand::Value, literal: None, has_result: false }
    }

    pub fn extended(instruction: GlslStd450Op) -> Self {
        Self { extended: Some(instruction), ..Self::new(Op::ExtInst) }
    }

    pub fn taking(self, first: FirstOperand) -> Self {
        Self { first, ..self }
    }
}

/// A value with its naga type.
pub(super) type Typed = (Value, Handle<naga::Type>);

#[derive(PartialEq, Eq, Hash)]
pub(super) struct StubKey {
    stub: Stub,
    result: Option<Handle<naga::Type>>,
    parameters: SmallVec<[Handle<naga::Type>; 6]>,
}

impl Lowerer<'_> {
    pub(super) fn typed(&mut self, value: Value, ty: Type) -> Typed {
        (value, self.naga_type(ty))
    }

    /// An instruction on ordinary values.
    pub(super) fn instruction(&mut self, stub: Stub, result: Type, operands: &[(Value, Type)]) -> Value {
        let operands: SmallVec<[Typed; 4]> = operands.iter().map(|&(value, ty)| self.typed(value, ty)).collect();
        self.stub_value(stub, result, &operands)
    }

    pub(super) fn stub_value(&mut self, stub: Stub, result: Type, operands: &[Typed]) -> Value {
        let result = self.naga_type(result);
        self.call_stub(stub, Some(result), operands).expect("it has a result")
    }

    pub(super) fn call_stub(
        &mut self,
        stub: Stub,
        result: Option<Handle<naga::Type>>,
        operands: &[Typed],
    ) -> Option<Value> {
        let stub = Stub { has_result: result.is_some(), ..stub };
        let key = StubKey { stub, result, parameters: operands.iter().map(|operand| operand.1).collect() };
        let function = *self.stubs.entry(key).or_insert_with_key(|key| {
            self.patch.functions.push(FunctionPatch::Stub(stub));
            self.ir.functions.append(empty_function(key), Span::UNDEFINED)
        });
        self.call(function, operands.iter().map(|operand| operand.0).collect())
    }
}

fn empty_function(key: &StubKey) -> naga::Function {
    let mut function = naga::Function {
        arguments: key.parameters.iter().map(|&ty| naga::FunctionArgument { name: None, ty, binding: None }).collect(),
        result: key.result.map(|ty| naga::FunctionResult { ty, binding: None }),
        ..naga::Function::default()
    };
    let value = key.result.map(|ty| function.expressions.append(naga::Expression::ZeroValue(ty), Span::UNDEFINED));
    function.body.push(naga::Statement::Return { value }, Span::UNDEFINED);
    function
}
