//! Statements.

use naga::{Block, Span, Statement as Naga, SwitchCase, SwitchValue};

use super::Lowerer;
use super::place::{Base, Place};
use crate::arena::{Id, List};
use crate::glsl::tree::{Case, Expression, Local, Statement, Usage};
use crate::glsl::types::Type;
use crate::link::effects::Piece;

/// Whether control can go on past a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Continues,
    Leaves,
}

impl Lowerer<'_> {
    /// Stops at the first statement that always leaves, since nothing after it runs.
    pub(super) fn statements(&mut self, statements: List<Statement>) -> Flow {
        let module = self.module;
        let leaves = statements
            .ids()
            .any(|id| !self.is_left_out(Piece::Statement(id)) && self.statement(module.statements[id]) == Flow::Leaves);
        if leaves { Flow::Leaves } else { Flow::Continues }
    }

    fn nested(&mut self, statements: List<Statement>) -> (Block, Flow) {
        let mut flow = Flow::Continues;
        (self.block(|lowerer| flow = lowerer.statements(statements)), flow)
    }

    fn statement(&mut self, statement: Statement) -> Flow {
        self.size += 1;
        if self.is_abandoned() {
            return Flow::Leaves;
        }
        match statement {
            Statement::Declare(local, initializer) => self.declare(local, initializer),
            Statement::Evaluate(expression) => self.discard(expression),
            Statement::If { condition, accept, reject } => return self.if_statement(condition, accept, reject),
            Statement::Switch(selector, cases) => self.switch(selector, cases),
            Statement::Loop { condition, step, body } => self.test_first_loop(condition, step, body),
            Statement::DoWhile(body, condition) => self.test_last_loop(body, condition),
            Statement::Break => return self.leave(Naga::Break),
            Statement::Continue => {
                self.builder.loop_continues = true;
                return self.leave(Naga::Continue);
            }
            Statement::Discard => return self.leave(Naga::Kill),
            Statement::Return(value) => return self.return_statement(value),
        }
        Flow::Continues
    }

    fn leave(&mut self, statement: Naga) -> Flow {
        self.push(statement);
        Flow::Leaves
    }

    /// A function that gives no value where it should gives zero.
    pub(super) fn return_statement(&mut self, value: Option<Id<Expression>>) -> Flow {
        let value = match (value, self.builder.result) {
            (Some(value), _) => Some(self.value(value)),
            (None, Some(Type::Void)) => None,
            (None, Some(ty)) => Some(self.zero(ty)),
            (None, None) => {
                self.publish_at_exit();
                None
            }
        };
        self.leave(Naga::Return { value })
    }

    /// A local that keeps its first value is only a name for it, with no variable, store or load.
    pub(super) fn declare(&mut self, id: Id<Local>, initializer: Option<Id<Expression>>) {
        let local = &self.module.locals[id];
        let value = match initializer {
            _ if self.is_unread_local(id) => {
                return initializer.into_iter().for_each(|initializer| self.discard(initializer));
            }
            Some(initializer) => self.value(initializer),
            None if local.usage.contains(Usage::NEEDS_ZERO) => {
                let place = self.local_place(id);
                return self.store_zero(&place);
            }
            None => return,
        };
        // SPIRV-Cross would start again for an operation whose operands are all constants.
        let needs_variable = local.usage.intersects(Usage::WRITTEN | Usage::INDEXED_AT_RUN_TIME)
            || local.ty.kind().is_none()
            || self.is_constant(value);
        if needs_variable || self.builder.locals.contains_key(&id) {
            let place = self.local_place(id);
            self.store(&place, value);
        } else {
            self.builder.locals.insert(id, Place::new(Base::Value(value), local.ty));
        }
    }

    fn if_statement(&mut self, condition: Id<Expression>, accept: List<Statement>, reject: List<Statement>) -> Flow {
        if let Some(known) = self.module.scalar(condition) {
            return self.deeper(|lowerer| lowerer.statements(if known != 0 { accept } else { reject }));
        }
        let condition = self.value(condition);
        let ((accept, after_accept), (reject, after_reject)) = (self.nested(accept), self.nested(reject));
        self.facts.branches += 1;
        self.push(Naga::If { condition, accept, reject });
        if after_accept == after_reject { after_accept } else { Flow::Continues }
    }

    fn switch(&mut self, selector: Id<Expression>, labels: List<Case>) {
        let (selector, ty) = self.operand(selector);
        let mut cases = Vec::new();
        self.size += labels.len();
        for label in &self.module.cases[labels] {
            let value = match label.value {
                None => SwitchValue::Default,
                Some(bits) if ty == Type::UINT => SwitchValue::U32(bits),
                Some(bits) => SwitchValue::I32(bits as i32),
            };
            self.visits += label.body.len();
            // These are in scope in the next case, which a value from this one would not reach.
            for statement in &self.module.statements[label.body] {
                if let Statement::Declare(local, Some(_)) = *statement {
                    self.local_place(local);
                }
            }
            let (body, flow) = self.nested(label.body);
            cases.push(SwitchCase { value, body, fall_through: flow == Flow::Continues });
        }
        if let Some(last) = cases.last_mut() {
            last.fall_through = false;
        }
        // SPIRV-Cross writes a lone `default` as `do { } while (false)`, which would catch a `continue`.
        if matches!(cases[..], [SwitchCase { value: SwitchValue::Default, .. }]) {
            let value = if ty == Type::UINT { SwitchValue::U32(0) } else { SwitchValue::I32(0) };
            cases.insert(0, SwitchCase { value, body: Block::new(), fall_through: true });
        }
        if cases.iter().all(|case| case.value != SwitchValue::Default) {
            cases.push(SwitchCase { value: SwitchValue::Default, body: Block::new(), fall_through: false });
        }
        // Labels that share a body share a block.
        self.facts.branches += 1 + cases.iter().filter(|case| !case.body.is_empty()).count() as u32;
        // naga miscounts where a case falls through to when an earlier one is empty.
        if cases.iter().any(|case| case.fall_through && !case.body.is_empty()) {
            for case in cases.iter_mut().filter(|case| case.body.is_empty()) {
                self.facts.branches += 1;
                case.body.push(Naga::Block(Block::new()), Span::UNDEFINED);
            }
        }
        self.push(Naga::Switch { selector, cases });
    }
}
