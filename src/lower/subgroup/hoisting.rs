//! Takes the operations in which invocations meet out of an expression. All invocations run those, and only the active
//! ones run what lies between. Each result waits in a variable, where lowering finds it in the expression's place.

use rustc_hash::FxHashMap;

use super::survey::operands;
use crate::arena::Id;
use crate::glsl::operator::BinaryOperator;
use crate::glsl::tree::{Expression, ExpressionKind as Kind};
use crate::glsl::types::{Contents, Type};
use crate::lower::formula::Term;
use crate::lower::{Lowerer, Value};

/// The variable of each expression that has been evaluated; none for a `void` one.
pub(in crate::lower) type Hoisted = FxHashMap<Id<Expression>, Option<Value>>;

impl Lowerer<'_> {
    /// Evaluates an expression here, so that later uses only load its value.
    pub(super) fn settle(&mut self, id: Id<Expression>) {
        self.hoist(id);
        if !self.builder.hoisted.contains_key(&id) && self.module.constant(id).is_none() {
            let result = self.result_variable(id);
            self.if_active(|lowerer| lowerer.evaluate_into(id, result));
            self.builder.hoisted.insert(id, result);
        }
    }

    /// Its value means something only in an active invocation.
    pub(super) fn settled(&mut self, id: Id<Expression>) -> Term {
        self.settle(id);
        self.operand(id).into()
    }

    fn result_variable(&mut self, id: Id<Expression>) -> Option<Value> {
        let ty = self.module.expressions[id].ty;
        (ty != Type::Void).then(|| {
            let zero = self.zero(ty);
            self.variable_with((zero, ty))
        })
    }

    /// Leaves nothing in the expression that an active invocation could not evaluate alone.
    pub(in crate::lower) fn hoist(&mut self, id: Id<Expression>) {
        if self.subgroups.survey.meets(id) && !self.builder.hoisted.contains_key(&id) && !self.is_abandoned() {
            self.deeper(|lowerer| lowerer.hoist_meetings(id));
        }
    }

    fn hoist_meetings(&mut self, id: Id<Expression>) {
        let (module, survey) = (self.module, &self.subgroups.survey);
        match module.expressions[id].kind {
            Kind::Conditional(condition, accept, reject) => self.hoist_choice(id, condition, [accept, reject]),
            Kind::Binary(BinaryOperator::And, left, right) => self.hoist_choice(id, left, [right, left]),
            Kind::Binary(BinaryOperator::Or, left, right) => self.hoist_choice(id, left, [left, right]),
            _ if survey.is_meeting(module, id) => self.hoist_meeting(id),
            _ => {
                let operands = operands(module, id);
                let last = operands.iter().rposition(|&operand| survey.meets(operand)).unwrap_or(0);
                operands[..=last].iter().for_each(|&operand| self.settle_unless_place(operand));
            }
        }
    }

    /// A place may be the target of a store, so only its indices are evaluated.
    fn settle_unless_place(&mut self, id: Id<Expression>) {
        match self.module.expressions[id].kind {
            Kind::Global(_) | Kind::Local(_) => {}
            Kind::Member(base, _) | Kind::Swizzle(base, _) => self.deeper(|lowerer| lowerer.settle_unless_place(base)),
            Kind::Index(base, index) => {
                self.deeper(|lowerer| lowerer.settle_unless_place(base));
                self.settle(index);
            }
            _ => self.settle(id),
        }
    }

    fn hoist_meeting(&mut self, id: Id<Expression>) {
        let module = self.module;
        for (position, operand) in operands(module, id).into_iter().enumerate() {
            let is_out = matches!(module.expressions[id].kind, Kind::Call(function, _) if self.is_out_parameter(function, position));
            if is_out || self.types.has(module.expressions[operand].ty, Contents::OPAQUE) {
                self.settle_unless_place(operand);
            } else {
                self.settle(operand);
            }
        }
        let result = self.result_variable(id);
        self.evaluate_into(id, result);
        self.builder.hoisted.insert(id, result);
    }

    fn hoist_choice(&mut self, id: Id<Expression>, condition: Id<Expression>, arms: [Id<Expression>; 2]) {
        let (condition, result) = (self.settled(condition), self.result_variable(id));
        self.diverge(condition, arms, |lowerer, arm| {
            lowerer.hoist(arm);
            lowerer.if_active(|lowerer| lowerer.evaluate_into(arm, result));
        });
        self.builder.hoisted.insert(id, result);
    }
}
