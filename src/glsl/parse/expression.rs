//! Expressions, by precedence climbing.

use smallvec::SmallVec;

use super::{Failed, Parsed, Parser};
use crate::arena::Id;
use crate::glsl::language::feature;
use crate::glsl::leniency::Leniency;
use crate::glsl::number::{self, Number};
use crate::glsl::operator::{BinaryOperator, Step, UnaryOperator};
use crate::glsl::source::Position;
use crate::glsl::syntax::{Expression, ExpressionKind};
use crate::glsl::token::{Token, TokenKind};
use crate::glsl::words::{Keyword, Word};
use crate::reflect::ScalarKind;

fn step(token: TokenKind, postfix: bool) -> Step {
    let operator = if token == TokenKind::PlusPlus { BinaryOperator::Add } else { BinaryOperator::Subtract };
    Step { operator, postfix }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn push(&mut self, kind: ExpressionKind, at: Position) -> Id<Expression> {
        self.syntax.expressions.push(Expression { kind, at })
    }

    pub(super) fn expression(&mut self) -> Parsed<Id<Expression>> {
        let mut left = self.assignment()?;
        while self.peek().kind == TokenKind::Comma {
            let at = self.advance().at;
            let right = self.assignment()?;
            left = self.push(ExpressionKind::Sequence(left, right), at);
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Parsed<Id<Expression>> {
        let target = self.conditional()?;
        let token = self.peek();
        let operator = match token.kind {
            TokenKind::Comma | TokenKind::Semicolon | TokenKind::RightParen => return Ok(target),
            TokenKind::Equal => None,
            kind => match BinaryOperator::assigned_by(kind) {
                None => return Ok(target),
                operator => operator,
            },
        };
        self.advance();
        let value = self.nested(Self::assignment)?;
        Ok(self.push(ExpressionKind::Assign(operator, target, value), token.at))
    }

    #[inline]
    pub(super) fn conditional(&mut self) -> Parsed<Id<Expression>> {
        let condition = self.binary(0)?;
        if self.peek().kind != TokenKind::Question {
            return Ok(condition);
        }
        let at = self.advance().at;
        let accept = self.nested(Self::expression)?;
        self.expect(TokenKind::Colon)?;
        let reject = self.nested(Self::assignment)?;
        Ok(self.push(ExpressionKind::Conditional(condition, accept, reject), at))
    }

    /// Operators that bind tighter than `weakest`.
    fn binary(&mut self, weakest: u8) -> Parsed<Id<Expression>> {
        let mut left = self.unary()?;
        loop {
            let token = self.peek();
            let Some(strength) = token.kind.binding_strength().filter(|&strength| strength > weakest) else {
                return Ok(left);
            };
            self.advance();
            let right = self.binary(strength)?;
            let operator = BinaryOperator::of(token.kind).expect("only binary operators bind");
            left = self.push(ExpressionKind::Binary(operator, left, right), token.at);
        }
    }

    fn unary(&mut self) -> Parsed<Id<Expression>> {
        let token = self.peek();
        let operator = match token.kind {
            TokenKind::Plus => Some(UnaryOperator::Plus),
            TokenKind::Minus => Some(UnaryOperator::Negate),
            TokenKind::Bang => Some(UnaryOperator::Not),
            TokenKind::Tilde => Some(UnaryOperator::Complement),
            TokenKind::PlusPlus | TokenKind::MinusMinus => None,
            _ => return self.postfix(),
        };
        self.advance();
        let operand = self.nested(Self::unary)?;
        let kind = match operator {
            Some(operator) => ExpressionKind::Unary(operator, operand),
            None => ExpressionKind::Step(step(token.kind, false), operand),
        };
        Ok(self.push(kind, token.at))
    }

    #[inline]
    fn postfix(&mut self) -> Parsed<Id<Expression>> {
        let start = self.peek().at;
        let mut base = self.primary()?;
        loop {
            let token = self.peek();
            let (kind, at) = match token.kind {
                TokenKind::Dot => {
                    self.advance();
                    let field = self.name()?;
                    (ExpressionKind::Field(base, field.symbol), field.at)
                }
                TokenKind::LeftParen => (self.nested(|parser| parser.call(base))?, start),
                TokenKind::LeftBracket => {
                    self.advance();
                    let empty = self.peek().kind == TokenKind::RightBracket;
                    let index = if empty { None } else { Some(self.nested(Self::expression)?) };
                    self.expect(TokenKind::RightBracket)?;
                    (ExpressionKind::Index(base, index), token.at)
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    self.advance();
                    (ExpressionKind::Step(step(token.kind, true), base), token.at)
                }
                _ => return Ok(base),
            };
            base = self.push(kind, at);
        }
    }

    fn call(&mut self, callee: Id<Expression>) -> Parsed<ExpressionKind> {
        self.advance();
        if self.ahead(1).kind == TokenKind::RightParen && &self.names[self.peek().symbol] == "void" {
            self.advance();
        }
        let arguments = match self.peek().kind {
            TokenKind::RightParen => SmallVec::new(),
            _ => self.separated(Self::assignment)?,
        };
        self.expect(TokenKind::RightParen)?;
        Ok(ExpressionKind::Call(callee, self.syntax.arguments.extend(arguments)))
    }

    #[inline]
    fn primary(&mut self) -> Parsed<Id<Expression>> {
        let token = self.peek();
        let kind = match self.word(token) {
            Some(Word::Keyword(keyword @ (Keyword::True | Keyword::False))) => {
                ExpressionKind::Literal(ScalarKind::Bool, u32::from(keyword == Keyword::True))
            }
            Some(Word::Keyword(_)) => return Err(self.expected("an expression")),
            Some(Word::Unsigned) => {
                let name = self.type_word()?;
                return Ok(self.push(ExpressionKind::Name(name.symbol), name.at));
            }
            Some(_) => ExpressionKind::Name(token.symbol),
            None if token.kind == TokenKind::Number => self.literal(token)?,
            None if self.eat(TokenKind::LeftParen) => {
                let inside = self.nested(Self::expression)?;
                self.expect(TokenKind::RightParen)?;
                return Ok(inside);
            }
            None => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(self.push(kind, token.at))
    }

    fn literal(&mut self, token: Token) -> Parsed<ExpressionKind> {
        let (text, at) = (&self.names[token.symbol], token.at);
        let (kind, bits) = match number::parse(text) {
            Some(Number::Int(value)) => (ScalarKind::Int, value),
            Some(Number::Uint(value)) => {
                self.report.require(self.language, feature::INTEGERS, at, "an unsigned literal");
                (ScalarKind::Uint, value)
            }
            Some(Number::Float { value, suffixed }) => {
                if suffixed {
                    self.report.require(self.language, feature::GLSL_120, at, "the suffix `f`");
                }
                (ScalarKind::Float, value.to_bits().into())
            }
            Some(Number::FloatWithoutPoint(value)) => {
                self.report.lenient(Leniency::LooseSyntax, at, format_args!("`{text}` needs a decimal point"));
                (ScalarKind::Float, value.to_bits().into())
            }
            Some(Number::Double(value)) => {
                self.report.require(self.language, feature::DOUBLES, at, "the suffix `lf`");
                return Ok(wide_literal(ScalarKind::Double, value.to_bits()));
            }
            Some(Number::Int64(value)) => {
                self.report.require(self.language, feature::WIDE_INTEGERS, at, "the suffix `l`");
                return Ok(wide_literal(ScalarKind::Int64, value));
            }
            Some(Number::Uint64(value)) => {
                self.report.require(self.language, feature::WIDE_INTEGERS, at, "the suffix `ul`");
                return Ok(wide_literal(ScalarKind::Uint64, value));
            }
            None => {
                self.report.error(at, format_args!("`{text}` is not a valid number"));
                return Err(Failed);
            }
        };
        if bits > u32::MAX.into() && self.language.version.at_least(130, 300) {
            self.report.lenient(Leniency::LooseSyntax, at, format_args!("`{text}` does not fit in 32 bits"));
        }
        Ok(ExpressionKind::Literal(kind, bits as u32))
    }
}

fn wide_literal(kind: ScalarKind, bits: u64) -> ExpressionKind {
    ExpressionKind::WideLiteral(kind, [bits as u32, (bits >> 32) as u32])
}
