//! Control flow in which a whole work group keeps step, since a barrier may stand only where all invocations come.
//!
//! In a function where invocations meet, all of them take both arms of a branch and every round of a loop. A flag says
//! whether an invocation is really there. A jump clears it, and the jump's target sets it again.

use naga::{Block, Statement as Naga};

use super::Form;
use super::survey::Ties;
use crate::arena::{Id, List};
use crate::glsl::tree::{Case, Expression, Function, Statement};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::lower::builder::Leaf;
use crate::lower::formula::*;
use crate::lower::statement::Flow;
use crate::lower::{Lowerer, Value};

const NO: Formula = Formula::Constant(Type::BOOL, [0; 4]);
const YES: Formula = Formula::Constant(Type::BOOL, [1; 4]);

/// Pointers to the flags of the invocations that wait at each target, and to the function's result.
#[derive(Clone, Copy, Default)]
struct Targets {
    after_break: Option<Value>,
    after_continue: Option<Value>,
    result: Option<Value>,
}

struct Loop {
    test_before: Option<Id<Expression>>,
    body: List<Statement>,
    step: Option<Id<Expression>>,
    test_after: Option<Id<Expression>>,
}

impl Lowerer<'_> {
    pub(super) fn begin_lockstep(&mut self) {
        self.subgroups.active = Some(self.private_scalar(Type::BOOL));
        self.set_active(YES);
    }

    fn active_flag(&mut self) -> Value {
        self.leaf(Leaf::Global(self.subgroups.active.expect("the stage keeps step")))
    }

    pub(super) fn is_active(&mut self) -> Term {
        let flag = self.active_flag();
        self.loaded(flag, Type::BOOL)
    }

    fn set_flag(&mut self, flag: Value, value: impl Into<Formula>) {
        let value = self.term(value);
        self.store_pointer(flag, value.0);
    }

    fn set_active(&mut self, value: impl Into<Formula>) {
        let flag = self.active_flag();
        self.set_flag(flag, value);
    }

    fn new_flag(&mut self, value: impl Into<Formula>) -> Value {
        let value = self.term(value);
        self.variable_with(value.operand())
    }

    pub(super) fn if_active(&mut self, then: impl FnOnce(&mut Self)) {
        let active = self.is_active();
        self.branch(active.0, then, |_| {});
    }

    /// Those of the active invocations for which the condition holds stop, and wait in `flag`.
    fn park(&mut self, flag: Value, condition: impl Into<Formula>) {
        let (active, waiting) = (self.is_active(), self.loaded(flag, Type::BOOL));
        let stops = self.term(both(active, condition));
        self.set_flag(flag, either(waiting, stops));
        self.set_active(differs(active, stops));
    }

    fn rejoin(&mut self, flag: Value) {
        let (active, waiting) = (self.is_active(), self.loaded(flag, Type::BOOL));
        self.set_active(either(active, waiting));
    }

    pub(super) fn diverge<Arm>(&mut self, condition: Term, [accept, reject]: [Arm; 2], run: impl Fn(&mut Self, Arm)) {
        let rejected = self.new_flag(NO);
        self.park(rejected, negated(condition));
        run(self, accept);
        let (active, waiting) = (self.is_active(), self.loaded(rejected, Type::BOOL));
        let accepted = self.new_flag(active);
        self.set_active(waiting);
        run(self, reject);
        self.rejoin(accepted);
    }

    /// Whether the function is also called by invocations that only keep step.
    pub(in crate::lower) fn keeps_step_in(&self, function: Id<Function>) -> bool {
        self.subgroups.form == Form::Lockstep && self.subgroups.survey.meets_in(function)
    }

    pub(super) fn is_out_parameter(&self, function: Id<Function>, position: usize) -> bool {
        self.module.parameters[self.module.functions[function].parameters][position]
            .qualifiers
            .contains(Qualifiers::OUT)
    }

    /// For what a call of `function` does to the caller's variables.
    pub(in crate::lower) fn if_really_calling(&mut self, function: Id<Function>, effects: impl FnOnce(&mut Self)) {
        if self.keeps_step_in(function) { self.if_active(effects) } else { effects(self) }
    }

    pub(in crate::lower) fn function_body(&mut self, function: Id<Function>) -> Flow {
        let definition = &self.module.functions[function];
        let (statements, ty) = (definition.body.expect("the linker found every body").statements, definition.result);
        if !self.keeps_step_in(function) {
            return self.statements(statements);
        }
        let result = (ty != Type::Void).then(|| {
            let zero = self.zero(ty);
            self.variable_with((zero, ty))
        });
        let active = self.is_active();
        let entered = self.new_flag(active);
        self.in_step(statements, Targets { result, ..Targets::default() });
        self.rejoin(entered);
        let Some(result) = result else { return Flow::Continues };
        let value = Some(self.load_pointer(result));
        self.push(Naga::Return { value });
        Flow::Leaves
    }

    fn ties(&self, statement: Statement) -> Ties {
        self.subgroups.survey.ties(self.module, statement)
    }

    fn in_step(&mut self, list: List<Statement>, targets: Targets) {
        let statements = &self.module.statements[list];
        // These are used outside the branch in which they get their value.
        for statement in statements {
            if let Statement::Declare(local, _) = *statement {
                self.local_place(local);
            }
        }
        let mut next = 0;
        while next < statements.len() && !self.is_abandoned() {
            let untied = statements[next..].iter().take_while(|&&statement| self.ties(statement).is_empty()).count();
            if untied == 0 {
                self.deeper(|lowerer| lowerer.tied_statement(statements[next], targets));
            } else {
                self.if_active(|lowerer| {
                    lowerer.statements(list.slice(next, untied));
                });
            }
            next += untied.max(1);
        }
    }

    fn discard_in_step(&mut self, expression: Id<Expression>) {
        self.hoist(expression);
        self.if_active(|lowerer| lowerer.discard(expression));
    }

    fn tied_statement(&mut self, statement: Statement, targets: Targets) {
        let meets = self.ties(statement).contains(Ties::MEETS);
        match statement {
            Statement::Declare(local, initializer) => {
                initializer.into_iter().for_each(|initializer| self.hoist(initializer));
                self.if_active(|lowerer| lowerer.declare(local, initializer));
            }
            Statement::Evaluate(expression) => self.discard_in_step(expression),
            Statement::If { condition, accept, reject } => {
                let condition = self.settled(condition);
                self.diverge(condition, [accept, reject], |lowerer, arm| lowerer.in_step(arm, targets));
            }
            Statement::Switch(selector, cases) => self.switch_in_step(selector, cases, targets),
            Statement::Loop { condition, step, body } => {
                self.loop_in_step(&Loop { test_before: condition, body, step, test_after: None }, meets, targets);
            }
            Statement::DoWhile(body, condition) => {
                self.loop_in_step(
                    &Loop { test_before: None, body, step: None, test_after: Some(condition) },
                    meets,
                    targets,
                );
            }
            Statement::Break => self.park(targets.after_break.expect("it is in a loop or a switch"), YES),
            Statement::Continue => self.park(targets.after_continue.expect("it is in a loop"), YES),
            Statement::Return(value) => {
                if let Some(value) = value {
                    self.hoist(value);
                    self.if_active(|lowerer| lowerer.evaluate_into(value, targets.result));
                }
                self.set_active(NO);
            }
            Statement::Discard => unreachable!("it ties nothing"),
        }
    }

    fn loop_in_step(&mut self, parts: &Loop, meets: bool, targets: Targets) {
        let left = self.new_flag(NO);
        let test = |lowerer: &mut Self, condition: Option<Id<Expression>>| {
            if let Some(condition) = condition {
                let holds = lowerer.settled(condition);
                lowerer.park(left, negated(holds));
            }
        };
        let body = self.block(|lowerer| {
            test(lowerer, parts.test_before);
            let goes_on = if meets { lowerer.is_any_active() } else { lowerer.is_active() };
            lowerer.break_unless(goes_on.0);
            let continued = lowerer.new_flag(NO);
            lowerer
                .in_step(parts.body, Targets { after_break: Some(left), after_continue: Some(continued), ..targets });
            lowerer.rejoin(continued);
            parts.step.into_iter().for_each(|step| lowerer.discard_in_step(step));
            test(lowerer, parts.test_after);
        });
        self.push(Naga::Loop { body, continuing: Block::new(), break_if: None });
        self.rejoin(left);
    }

    fn switch_in_step(&mut self, selector: Id<Expression>, cases: List<Case>, targets: Targets) {
        let cases = &self.module.cases[cases];
        let (selector, active) = (self.settled(selector), self.is_active());
        let is = |value| equal(selector, Formula::Constant(selector.1, [value; 4]));
        let mut is_other = active;
        for value in cases.iter().filter_map(|case| case.value) {
            is_other = self.term(both(is_other, negated(is(value))));
        }
        let entry = |case: &Case| case.value.map_or(is_other.into(), |value| both(active, is(value)));
        let entries: Vec<Value> = cases.iter().map(|case| self.new_flag(entry(case))).collect();
        let has_default = cases.iter().any(|case| case.value.is_none());
        let left = self.new_flag(if has_default { NO } else { is_other.into() });
        self.set_active(NO);
        for (case, entry) in cases.iter().zip(entries) {
            self.rejoin(entry);
            self.in_step(case.body, Targets { after_break: Some(left), ..targets });
        }
        self.rejoin(left);
    }
}
