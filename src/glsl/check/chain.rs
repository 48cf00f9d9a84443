//! Chains such as `a + b + c` and `a.b[c]++`. Their first operands may nest far deeper than anything else, so a loop
//! walks them.

use smallvec::SmallVec;

use super::Checker;
use crate::arena::Id;
use crate::glsl::names::Symbol;
use crate::glsl::operator::{BinaryOperator, Step};
use crate::glsl::source::Position;
use crate::glsl::syntax::{self, ExpressionKind, Name};
use crate::glsl::tree::Expression;
use crate::limits;

/// An operation that starts by evaluating the operand on its left, without that operand.
enum Link {
    Binary(BinaryOperator, Id<syntax::Expression>),
    Sequence(Id<syntax::Expression>),
    Step(Step),
    Index(Id<syntax::Expression>),
    Field(Symbol),
    Length,
}

impl Checker<'_> {
    /// None if the expression is no chain.
    pub(super) fn chain(&mut self, mut first: Id<syntax::Expression>) -> Option<Id<Expression>> {
        let (mut links, outer_depth) = (SmallVec::<[(Link, Position); 8]>::new(), self.expression_depth);
        while let Some((operand, link)) = self.last_link(first) {
            links.push((link, self.syntax.expressions[first].at));
            first = operand;
        }
        // The caller has counted the last link.
        let depth = outer_depth + links.len().checked_sub(1)? as u32;
        if depth > limits::EXPRESSION_DEPTH {
            let (most, at) = (limits::EXPRESSION_DEPTH, self.syntax.expressions[first].at);
            self.report.last_error(at, format_args!("this expression has a chain of more than {most} operators"));
            return Some(self.poison());
        }
        self.expression_depth = depth;
        if !self.module.subroutines.is_empty() && links.iter().any(|(link, _)| matches!(link, Link::Length)) {
            self.expects_subroutine |= self.subroutine_named(first).is_some();
        }
        let mut value = self.expression(first);
        while let Some((link, at)) = links.pop().filter(|_| !self.report.is_full()) {
            self.expression_depth = outer_depth + links.len() as u32;
            value = self.apply_link(value, link, at);
        }
        self.expression_depth = outer_depth;
        Some(value)
    }

    fn last_link(&self, id: Id<syntax::Expression>) -> Option<(Id<syntax::Expression>, Link)> {
        Some(match self.syntax.expressions[id].kind {
            ExpressionKind::Binary(operator, left, right) => (left, Link::Binary(operator, right)),
            ExpressionKind::Sequence(first, second) => (first, Link::Sequence(second)),
            ExpressionKind::Step(step, target) => (target, Link::Step(step)),
            ExpressionKind::Index(base, index) => (base, Link::Index(index?)),
            ExpressionKind::Field(base, field) => (base, Link::Field(field)),
            ExpressionKind::Call(callee, arguments) if arguments.is_empty() => match self.syntax.expressions[callee]
                .kind
            {
                ExpressionKind::Field(base, method) if &self.module.names[method] == "length" => (base, Link::Length),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn apply_link(&mut self, left: Id<Expression>, link: Link, at: Position) -> Id<Expression> {
        match link {
            Link::Binary(operator, right) => self.binary(operator, left, right, at),
            Link::Sequence(second) => {
                let second = self.expression(second);
                // Later versions say that a sequence is never a constant expression.
                if self.operands(&[left, second]).is_some() && !self.language.version.at_least(430, 300) {
                    return second;
                }
                self.sequence(left, second)
            }
            Link::Step(step) => self.step(step, left, at),
            Link::Index(index) => self.index(left, index, at),
            Link::Field(symbol) => self.field(left, Name { symbol, at }),
            Link::Length => self.length(left, at),
        }
    }
}
