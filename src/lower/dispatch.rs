//! Run-time indices into arrays that ESSL indexes only by constants: images, storage blocks, and before 3.20 samplers
//! and uniform blocks. The operation that holds the index is lowered once for each element, under a `switch`. Its
//! operands are evaluated before that, once and in their order.

use naga::{Statement, SwitchCase, SwitchValue};
use smallvec::SmallVec;

use super::{Lowerer, Value};
use crate::arena::Id;
use crate::glsl::builtins::BuiltinFunction as F;
use crate::glsl::tree::{Expression, ExpressionKind, Storage};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::reflect::ScalarKind;

/// No driver has so many resources, and a branch for each would take long to write.
const MOST_ELEMENTS: u32 = 256;

/// What the enclosing dispatches have settled.
#[derive(Default)]
pub(super) struct Dispatches {
    /// Some array may only be indexed by constants.
    pub are_needed: bool,
    indices: Vec<(Id<Expression>, u32)>,
    operands: Vec<(Id<Expression>, Option<Value>)>,
}

impl Dispatches {
    /// The result of an expression that was evaluated before the `switch`, if this is one.
    pub fn result_of(&self, id: Id<Expression>) -> Option<Option<Value>> {
        self.operands.iter().rev().find(|operand| operand.0 == id).map(|operand| operand.1)
    }
}

/// What one operation evaluates.
#[derive(Default)]
pub(super) struct Operands {
    in_order: SmallVec<[Id<Expression>; 8]>,
    /// One of them that must be made constant, and its array's length.
    undecided: Option<(Id<Expression>, u32)>,
}

/// Whether a built-in function takes this argument as a place, and not as a value.
fn takes_place(function: F, position: usize) -> bool {
    match function {
        F::Atomic(_) | F::InterpolateAtCentroid | F::InterpolateAtSample | F::InterpolateAtOffset => position == 0,
        F::Modf | F::Frexp => position == 1,
        F::AddCarry | F::SubtractBorrow | F::MultiplyExtended => position >= 2,
        _ => false,
    }
}

impl Lowerer<'_> {
    pub(super) fn needs_constant_indices(&self, array: Type, storage: Storage) -> bool {
        let contents = self.types.contents(array);
        let is_block_in = |own| contents.contains(Contents::BLOCK) && storage == own;
        let is_sampler_or_uniform_block = contents.contains(Contents::SAMPLER) || is_block_in(Storage::Uniform);
        let is_image_or_storage_block = contents.contains(Contents::IMAGE) || is_block_in(Storage::Buffer);
        let features = &self.target.features;
        let is_restricted = is_sampler_or_uniform_block && !features.dynamic_sampler_and_uniform_block_indices
            || is_image_or_storage_block && !features.dynamic_image_and_storage_block_indices;
        contents.contains(Contents::ARRAY) && is_restricted
    }

    pub(super) fn known_index(&self, index: Id<Expression>) -> Option<u32> {
        let decided = || self.dispatches.indices.iter().find(|decided| decided.0 == index).map(|decided| decided.1);
        self.module.scalar(index).or_else(decided)
    }

    /// The operands of `id`, if a place that it uses directly has an index that must be made constant.
    pub(super) fn undecided_operands(&self, id: Id<Expression>) -> Option<Operands> {
        let (module, mut operands) = (self.module, Operands::default());
        match module.expressions[id].kind {
            ExpressionKind::Member(..) | ExpressionKind::Index(..) | ExpressionKind::Swizzle(..) => {
                self.add_place(id, &mut operands);
            }
            ExpressionKind::Step(_, place) | ExpressionKind::Length(place) => self.add_place(place, &mut operands),
            ExpressionKind::Assign(_, place, value) => {
                self.add_place(place, &mut operands);
                operands.in_order.push(value);
            }
            ExpressionKind::Call(function, list) => {
                let parameters = &module.parameters[module.functions[function].parameters];
                for (parameter, &argument) in parameters.iter().zip(&module.arguments[list]) {
                    let is_opaque = self.types.has(parameter.ty, Contents::OPAQUE);
                    if is_opaque || parameter.qualifiers.contains(Qualifiers::OUT) {
                        self.add_place(argument, &mut operands);
                    }
                    if !is_opaque && parameter.qualifiers & Qualifiers::DIRECTION != Qualifiers::OUT {
                        operands.in_order.push(argument);
                    }
                }
            }
            ExpressionKind::Builtin(function, list) => {
                for (position, &argument) in module.arguments[list].iter().enumerate() {
                    if takes_place(function, position) {
                        self.add_place(argument, &mut operands);
                    } else {
                        operands.in_order.push(argument);
                    }
                }
            }
            ExpressionKind::Texture(call) => {
                let call = &module.texture_calls[call];
                self.add_place(call.texture, &mut operands);
                operands.in_order.extend(call.arguments.iter().map(|argument| argument.1));
            }
            _ => {}
        }
        operands.undecided.is_some().then_some(operands)
    }

    /// Adds the indices of a place, and what comes before its commas.
    fn add_place(&self, mut place: Id<Expression>, operands: &mut Operands) {
        let (expressions, start) = (&self.module.expressions, operands.in_order.len());
        let mut indices = SmallVec::<[_; 4]>::new();
        let storage = loop {
            place = match expressions[place].kind {
                ExpressionKind::Index(array, index) => {
                    indices.push((index, expressions[array].ty));
                    array
                }
                ExpressionKind::Member(base, _) | ExpressionKind::Swizzle(base, _) => base,
                ExpressionKind::Sequence(first, second) if !matches!(expressions[place].ty, Type::Vector(..)) => {
                    operands.in_order.push(first);
                    second
                }
                ExpressionKind::Global(id) => break self.module.globals[id].storage,
                ExpressionKind::Local(_) => break Storage::Private,
                // A value holds no resources.
                _ => return operands.in_order.truncate(start),
            };
        };
        for (index, ty) in indices.into_iter().rev() {
            operands.in_order.push(index);
            if ty.is_array() && self.needs_constant_indices(ty, storage) && self.known_index(index).is_none() {
                operands.undecided = operands.undecided.or(self.types.part_count(ty).map(|len| (index, len)));
            }
        }
    }

    pub(super) fn dispatch(&mut self, id: Id<Expression>, operands: Operands) -> Option<Value> {
        let (ty, (index, len)) = (self.module.expressions[id].ty, operands.undecided.expect("there is an index"));
        if len > MOST_ELEMENTS {
            self.refuse("too many images or blocks are chosen by a run-time index");
        }
        if self.is_abandoned() {
            return (ty != Type::Void).then(|| self.zero(ty));
        }
        let settled = self.dispatches.operands.len();
        for operand in operands.in_order {
            let result = self.evaluate(operand);
            self.dispatches.operands.push((operand, result));
        }
        let selector = self.value(index);
        let selector = self.convert(selector, self.module.expressions[index].ty, ScalarKind::Int);
        let result = (ty != Type::Void).then(|| self.new_variable(ty));
        let case = |element: u32| {
            self.dispatches.indices.push((index, element));
            let body = self.block(|lowerer| lowerer.evaluate_into(id, result));
            self.dispatches.indices.pop();
            let value = if element + 1 == len { SwitchValue::Default } else { SwitchValue::I32(element as i32) };
            SwitchCase { value, body, fall_through: false }
        };
        let cases = (0..len).map(case).collect();
        self.dispatches.operands.truncate(settled);
        self.facts.branches += len;
        self.push(Statement::Switch { selector, cases });
        result.map(|result| self.load_pointer(result))
    }
}
