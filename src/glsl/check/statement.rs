//! Statements. Blocks vanish here: once names are resolved, they mean nothing.

use rustc_hash::FxHashSet;

use super::Checker;
use super::scope::ScopeKind;
use crate::arena::{Id, List};
use crate::glsl::language::feature;
use crate::glsl::leniency::Leniency;
use crate::glsl::source::Position;
use crate::glsl::syntax::{self, StatementKind};
use crate::glsl::tree::{Case, Expression, ExpressionKind, Statement, Traits, Usage};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::{Stage, limits};

impl Checker<'_> {
    /// The statements that `inside` makes.
    pub(super) fn collect(&mut self, inside: impl FnOnce(&mut Self)) -> List<Statement> {
        let start = self.open_statements.len();
        limits::recurse(|| inside(self));
        self.module.statements.extend(self.open_statements.drain(start..))
    }

    pub(super) fn statements(&mut self, statements: List<syntax::Statement>) {
        for statement in &self.syntax.statements[statements] {
            self.statement(statement);
        }
    }

    fn body(&mut self, statement: Id<syntax::Statement>, scope: ScopeKind) -> List<Statement> {
        let statement = &self.syntax.statements[statement];
        let check = |checker: &mut Self| match statement.kind {
            StatementKind::Block(statements) => checker.statements(statements),
            _ => checker.statement(statement),
        };
        self.collect(|checker| checker.scoped(scope, check))
    }

    fn loop_body(&mut self, statement: Id<syntax::Statement>, scope: ScopeKind) -> List<Statement> {
        self.function.loops += 1;
        let body = self.branch(|checker| checker.body(statement, scope));
        self.function.loops -= 1;
        body
    }

    pub(super) fn statement(&mut self, statement: &syntax::Statement) {
        let (syntax, at) = (self.syntax, statement.at);
        let checked = match statement.kind {
            _ if self.report.is_full() => return,
            StatementKind::Empty => return,
            StatementKind::Variables(declaration) => return self.variables(&syntax.declarations[declaration]),
            StatementKind::Precision(declaration) => {
                return self.default_precision(&syntax.declarations[declaration], at);
            }
            StatementKind::Requalify(qualifiers, names) => return self.requalify(qualifiers, names),
            StatementKind::Prototype(prototype)
                if syntax.prototypes[prototype].qualified.words.contains(Qualifiers::SUBROUTINE) =>
            {
                return self.subroutine_type(&syntax.prototypes[prototype]);
            }
            StatementKind::Prototype(prototype) => {
                self.prototype(&syntax.prototypes[prototype]);
                return;
            }
            StatementKind::Block(statements) => {
                return limits::recurse(|| self.scoped(ScopeKind::Own, |checker| checker.statements(statements)));
            }
            StatementKind::Expression(expression) => Statement::Evaluate(self.expression(expression)),
            StatementKind::If { condition, accept, reject } => {
                let condition = self.condition(condition);
                let [(accept, first), (reject, second)] = [Some(accept), reject].map(|arm| {
                    self.alternative(|checker| arm.map_or(List::EMPTY, |arm| checker.body(arm, ScopeKind::Own)))
                });
                self.rejoin(&first, &second);
                Statement::If { condition, accept, reject }
            }
            StatementKind::Switch(selector, body) => self.switch(selector, body),
            StatementKind::Label(_) => return self.error(at, "a label must stand directly in a `switch`"),
            StatementKind::Loop { start, condition, step, body } => self.scoped(ScopeKind::Own, |checker| {
                if let Some(start) = start {
                    checker.statement(&syntax.statements[start]);
                }
                let condition = condition.map(|condition| checker.loop_condition(&syntax.statements[condition]));
                let step = step.map(|step| checker.branch(|checker| checker.expression(step)));
                Statement::Loop { condition, step, body: checker.loop_body(body, ScopeKind::Joined) }
            }),
            StatementKind::DoWhile(body, condition) => Statement::DoWhile(
                self.loop_body(body, ScopeKind::Own),
                self.branch(|checker| checker.condition(condition)),
            ),
            StatementKind::Break if self.function.loops + self.function.switches > 0 => Statement::Break,
            StatementKind::Break => return self.error(at, "`break` must be in a loop or a `switch`"),
            StatementKind::Continue if self.function.loops > 0 => Statement::Continue,
            StatementKind::Continue => return self.error(at, "`continue` must be in a loop"),
            StatementKind::Discard if self.stage == Stage::Fragment => {
                self.function.has_effects = true;
                Statement::Discard
            }
            StatementKind::Discard => return self.error(at, "`discard` is only for fragment shaders"),
            StatementKind::Return(value) => self.return_statement(value, at),
        };
        if matches!(checked, Statement::Break | Statement::Continue | Statement::Discard) {
            self.function.unassigned.clear();
        }
        self.open_statements.push(checked);
    }

    pub(super) fn condition(&mut self, condition: Id<syntax::Expression>) -> Id<Expression> {
        let value = self.expression(condition);
        self.expect_bool(value, self.syntax.expressions[condition].at)
    }

    pub(super) fn expect_bool(&mut self, value: Id<Expression>, at: Position) -> Id<Expression> {
        match self.type_of(value) {
            Type::BOOL | Type::Error => value,
            ty => self.refuse(at, format!("expected a `bool`, found a `{}`", self.show(ty))),
        }
    }

    /// `while (bool more = next())` declares its variable before the loop, and assigns it in the test.
    fn loop_condition(&mut self, condition: &syntax::Statement) -> Id<Expression> {
        if let StatementKind::Expression(expression) = condition.kind {
            return self.condition(expression);
        }
        let start = self.open_statements.len();
        self.statement(condition);
        let [Statement::Declare(local, ref mut initializer @ Some(_))] = self.open_statements[start..] else {
            return self
                .refuse(condition.at, "a loop's condition is an expression, or one variable with an initializer");
        };
        let value = initializer.take().expect("the pattern has one");
        let ty = self.module.locals[local].ty;
        self.module.locals[local].usage |= Usage::WRITTEN;
        let target = self.add(ExpressionKind::Local(local), ty, Traits::empty());
        let assignment = self.add(ExpressionKind::Assign(None, target, value), ty, Traits::all());
        self.expect_bool(assignment, condition.at)
    }

    fn return_statement(&mut self, value: Option<Id<syntax::Expression>>, at: Position) -> Statement {
        let result = self.function.id.map_or(Type::Error, |id| self.module.functions[id].result);
        let value = value.map(|value| self.expression(value));
        self.function.has_returned = true;
        self.note_return();
        let Some(value) = value else {
            if !matches!(result, Type::Void | Type::Error) {
                self.lenient(Leniency::MissingReturn, at, format!("this function returns a `{}`", self.show(result)));
            }
            return Statement::Return(None);
        };
        let ty = self.type_of(value);
        if result == Type::Void && ty == Type::Void {
            self.lenient(Leniency::LooseSyntax, at, "a `void` function's `return` takes no expression");
            self.open_statements.push(Statement::Evaluate(value));
            return Statement::Return(None);
        }
        let converted = self.converted(value, result, at);
        if ty != result && self.type_of(converted) != Type::Error {
            self.require(feature::PACK_420, at, "converting a returned value");
        }
        Statement::Return(Some(converted))
    }

    fn switch(&mut self, selector: Id<syntax::Expression>, body: List<syntax::Statement>) -> Statement {
        let at = self.syntax.expressions[selector].at;
        let mut selector = self.expression(selector);
        if !matches!(self.type_of(selector), Type::INT | Type::UINT | Type::Error) {
            selector = self.refuse(at, "a `switch` needs an `int` or a `uint`");
        }
        let is_label = |statement: &syntax::Statement| matches!(statement.kind, StatementKind::Label(_));
        let statements = &self.syntax.statements[body];
        if let Some(last) = statements.last().filter(|last| is_label(last)) {
            self.lenient(Leniency::LooseSyntax, last.at, "the last label needs a statement after it");
        }
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        self.function.switches += 1;
        self.scoped(ScopeKind::Own, |checker| {
            for run in statements.chunk_by(|_, next| !is_label(next)) {
                let StatementKind::Label(label) = run[0].kind else {
                    checker.error(run[0].at, "a `switch` must start with a label");
                    continue;
                };
                let value = label.map(|label| checker.label_value(label, checker.type_of(selector)));
                if value != Some(None) && !seen.insert(value) {
                    checker.error(run[0].at, "this `switch` already has that label");
                }

                let check = |checker: &mut Self| run[1..].iter().for_each(|statement| checker.statement(statement));
                let body = checker.branch(|checker| checker.collect(check));
                cases.push(Case { value: value.flatten(), body });
                // A case's variables are still in scope in the next.
                for statement in body.ids() {
                    if let Statement::Declare(local, None) = checker.module.statements[statement] {
                        checker.note_unassigned(local);
                    }
                }
            }
        });
        self.function.switches -= 1;
        if cases.len() > limits::SWITCH_LABELS {
            self.error(at, format_args!("a `switch` has at most {} labels", limits::SWITCH_LABELS));
        }
        Statement::Switch(selector, self.module.cases.extend(cases))
    }

    fn label_value(&mut self, label: Id<syntax::Expression>, selector: Type) -> Option<u32> {
        let at = self.syntax.expressions[label].at;
        let value = self.expression(label);
        match (self.type_of(value), self.module.scalar(value)) {
            (Type::Error, _) => None,
            (ty @ (Type::INT | Type::UINT), Some(bits)) => {
                if ty != selector && selector != Type::Error {
                    self.require(feature::INT_TO_UINT, at, "a label whose type is not the selector's");
                }
                Some(bits)
            }
            _ => {
                self.error(at, "a label must be a constant integer");
                None
            }
        }
    }
}
