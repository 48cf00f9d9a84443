//! Expressions, evaluated left to right.

use super::{Lowerer, Value};
use crate::arena::Id;
use crate::glsl::builtins::BuiltinFunction;
use crate::glsl::operator::{BinaryOperator, Step};
use crate::glsl::tree::{Expression, ExpressionKind, Local, Storage, Traits};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;

impl Lowerer<'_> {
    pub(super) fn value(&mut self, id: Id<Expression>) -> Value {
        self.evaluate(id).expect("the checker allows no `void` operand")
    }

    /// A value with its type.
    pub(super) fn operand(&mut self, id: Id<Expression>) -> (Value, Type) {
        (self.value(id), self.module.expressions[id].ty)
    }

    /// None for a `void` expression.
    pub(super) fn evaluate(&mut self, id: Id<Expression>) -> Option<Value> {
        self.visits += 1;
        let module = self.module;
        match module.expressions[id] {
            Expression { kind: ExpressionKind::Constant(value), ty, .. } => {
                Some(self.constant(ty, &module.scalars[value]))
            }
            Expression { ty, .. } if self.is_abandoned() => (ty != Type::Void).then(|| self.float(0.0)),
            _ => self.deeper(|lowerer| lowerer.compound(id)),
        }
    }

    fn compound(&mut self, id: Id<Expression>) -> Option<Value> {
        if let Some(&variable) = self.builder.hoisted.get(&id) {
            return variable.map(|variable| self.load_pointer(variable));
        }
        if self.dispatches.are_needed {
            if let Some(result) = self.dispatches.result_of(id) {
                return result;
            }
            if let Some(operands) = self.undecided_operands(id) {
                return self.dispatch(id, operands);
            }
        }
        let (module, Expression { kind, ty, .. }) = (self.module, self.module.expressions[id]);
        Some(match kind {
            ExpressionKind::Error | ExpressionKind::Constant(_) => {
                unreachable!("errors stop the compile, and constants are leaves")
            }
            ExpressionKind::Global(_)
            | ExpressionKind::Local(_)
            | ExpressionKind::Member(..)
            | ExpressionKind::Index(..)
            | ExpressionKind::Swizzle(..) => {
                let place = self.place(id);
                self.load(&place)
            }
            ExpressionKind::Unary(operator, operand) => {
                let operand = self.value(operand);
                self.unary(operator, operand, ty)
            }
            ExpressionKind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or), left, right) => {
                self.logical(operator, left, right)
            }
            ExpressionKind::Binary(operator, left, right) => {
                let (left, right) = (self.operand(left), self.operand(right));
                self.binary(operator, left, right)
            }
            ExpressionKind::Conditional(condition, accept, reject) => {
                return self.conditional(condition, accept, reject, ty);
            }
            ExpressionKind::Assign(operator, target, value) => self.assign(operator, target, value),
            ExpressionKind::Step(step, target) => self.step(step, target, ty),
            ExpressionKind::Sequence(first, second) => {
                self.discard(first);
                return self.evaluate(second);
            }
            ExpressionKind::Construct(arguments) => self.construct(ty, &module.arguments[arguments]),
            ExpressionKind::Call(function, arguments) => return self.user_call(function, &module.arguments[arguments]),
            ExpressionKind::Builtin(function, arguments) => {
                return self.builtin(function, ty, &module.arguments[arguments]);
            }
            ExpressionKind::Texture(call) => return self.texture(&module.texture_calls[call], ty),
            ExpressionKind::Length(array) => self.runtime_length(array),
        })
    }

    fn traits(&self, id: Id<Expression>) -> Traits {
        self.module.expressions[id].traits
    }

    /// Evaluates only the effects.
    pub(super) fn discard(&mut self, id: Id<Expression>) {
        match self.module.expressions[id].kind {
            _ if !self.traits(id).contains(Traits::EFFECTS) || self.dispatches.result_of(id).is_some() => {}
            _ if self.builder.hoisted.contains_key(&id) => {}
            ExpressionKind::Assign(None, target, value) if self.is_never_read(target) => {
                self.deeper(|lowerer| lowerer.discard(value))
            }
            _ => {
                self.evaluate(id);
            }
        }
    }

    pub(super) fn is_unread_local(&self, id: Id<Local>) -> bool {
        self.module.locals[id].reads == 0 && !self.module.locals[id].qualifiers.contains(Qualifiers::OUT)
    }

    /// Whether a store to `target` can be left out: a dropped varying, say.
    fn is_never_read(&self, target: Id<Expression>) -> bool {
        match self.module.expressions[self.module.root(target)].kind {
            _ if self.traits(target).contains(Traits::EFFECTS) => false,
            ExpressionKind::Local(id) => self.is_unread_local(id),
            ExpressionKind::Global(id) => match self.module.globals[id].storage {
                Storage::Private | Storage::Out => !self.stage.variables[id].is_read && !self.leaves_the_stage(id),
                Storage::In | Storage::Uniform => true,
                _ => false,
            },
            _ => false,
        }
    }

    fn logical(&mut self, operator: BinaryOperator, left: Id<Expression>, right: Id<Expression>) -> Value {
        let deciding = u32::from(operator == BinaryOperator::Or);
        if let Some(known) = self.module.scalar(left) {
            return self.value(if known == deciding { left } else { right });
        }
        let left = self.operand(left);
        // naga evaluates both sides, which is right only if the second is harmless and cheap.
        if self.traits(right).is_empty() {
            let right = self.operand(right);
            return self.binary(operator, left, right);
        }
        let result = self.variable_with(left);
        let so_far = self.load_pointer(result);
        let undecided = if operator == BinaryOperator::Or { self.not(so_far) } else { so_far };
        self.branch(undecided, |lowerer| lowerer.evaluate_into(right, Some(result)), |_| {});
        self.load_pointer(result)
    }

    pub(super) fn evaluate_into(&mut self, id: Id<Expression>, result: Option<Value>) {
        if let Some((value, result)) = self.evaluate(id).zip(result) {
            self.store_pointer(result, value);
        }
    }

    fn conditional(
        &mut self,
        condition: Id<Expression>,
        accept: Id<Expression>,
        reject: Id<Expression>,
        ty: Type,
    ) -> Option<Value> {
        if let Some(known) = self.module.scalar(condition) {
            return self.evaluate(if known != 0 { accept } else { reject });
        }
        let condition = self.value(condition);
        if matches!(ty, Type::Scalar(_) | Type::Vector(..)) && (self.traits(accept) | self.traits(reject)).is_empty() {
            let (accept, reject) = (self.value(accept), self.value(reject));
            if ty.is_wide() {
                return Some(self.wide_builtin(
                    BuiltinFunction::Select,
                    ty,
                    &[(reject, ty), (accept, ty), (condition, Type::BOOL)],
                ));
            }
            return Some(self.select(condition, accept, reject));
        }
        let result = (ty != Type::Void).then(|| self.new_variable(ty));
        self.branch(
            condition,
            |lowerer| lowerer.evaluate_into(accept, result),
            |lowerer| lowerer.evaluate_into(reject, result),
        );
        result.map(|result| self.load_pointer(result))
    }

    fn assign(&mut self, operator: Option<BinaryOperator>, target: Id<Expression>, value: Id<Expression>) -> Value {
        let place = self.place(target);
        let mut value = self.operand(value);
        if let Some(operator) = operator {
            let old = (self.load(&place), self.module.expressions[target].ty);
            value.0 = self.binary(operator, old, value);
        }
        self.store(&place, value.0);
        value.0
    }

    fn step(&mut self, step: Step, target: Id<Expression>, ty: Type) -> Value {
        let place = self.place(target);
        let unit = Type::Scalar(ty.kind().expect("only numbers step"));
        let (old, one) = (self.load(&place), self.small(unit, 1));
        let new = self.binary(step.operator, (old, ty), (one, unit));
        self.store(&place, new);
        if step.postfix { old } else { new }
    }
}
