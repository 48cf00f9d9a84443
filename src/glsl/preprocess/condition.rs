//! The expressions of `#if` and `#line`.

use super::Preprocessor;
use crate::glsl::leniency::Leniency;
use crate::glsl::names::Names;
use crate::glsl::number::{self, Number};
use crate::glsl::report::Report;
use crate::glsl::source::Position;
use crate::glsl::token::{Token, TokenKind};
use crate::limits;

#[derive(Clone, Copy)]
enum Value {
    Int(i64),
    /// Only in the lenient dialect: packs compare options such as `SHADOW_QUALITY > 0.5`.
    Real(f64),
}

impl Value {
    fn real(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Real(value) => value,
        }
    }

    fn is_true(self) -> bool {
        self.real() != 0.0
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Int(value.into())
    }
}

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, at: Position) -> bool {
        let mut evaluator = self.evaluator(at);
        let value = evaluator.expression(0, true);
        let rest = evaluator.peek();
        if value.is_some() && rest.kind != TokenKind::End {
            self.extra_tokens(rest.at);
        }
        value.is_some_and(Value::is_true)
    }

    /// The line number of `#line`, and its source string number if it has one.
    pub(super) fn line_numbers(&mut self, at: Position) -> Option<(u32, Option<u32>)> {
        let mut evaluator = self.evaluator(at);
        let line = evaluator.expression(0, true)?.real() as u32;
        let string = match evaluator.peek().kind {
            TokenKind::End | TokenKind::Stray => None,
            _ => Some(evaluator.expression(0, true)?.real() as u32),
        };
        let rest = evaluator.peek();
        if rest.kind != TokenKind::End {
            self.extra_tokens(rest.at);
        }
        Some((line, string))
    }

    /// Reads the rest of the directive, with `defined` answered and macros expanded.
    fn evaluator(&mut self, at: Position) -> Evaluator<'_> {
        let mut line = std::mem::take(&mut self.line);
        line.clear();
        let tokens = std::iter::repeat_with(|| self.lexer.next_in_line(self.names));
        line.extend(tokens.take_while(|token| token.kind != TokenKind::Newline).take(self.expansion_budget));
        self.spend(line.len() + 1, at);
        self.queue_isolated(&line, at);
        self.line = line;
        self.expanded_line.clear();
        loop {
            let mut token = self.next_expanded();
            if token.kind == TokenKind::Word && &self.names[token.symbol] == "defined" {
                token = self.defined_operator(token.at);
            }
            self.expanded_line.push(token);
            if token.kind == TokenKind::End {
                break;
            }
        }
        let is_es = self.output.language.is_es();
        Evaluator { tokens: &self.expanded_line, names: self.names, report: self.report, is_es, depth: 0 }
    }

    fn defined_operator(&mut self, at: Position) -> Token {
        let mut name = self.next_unexpanded();
        let mut last = name;
        let mut well_formed = name.kind == TokenKind::Word;
        if name.kind == TokenKind::LeftParen {
            name = self.next_unexpanded();
            last = if name.kind == TokenKind::Word { self.next_unexpanded() } else { name };
            well_formed = name.kind == TokenKind::Word && last.kind == TokenKind::RightParen;
        }
        if !well_formed {
            self.report.error(at, "expected `defined NAME` or `defined(NAME)`");
            return last;
        }
        let answer: &[u8] = if self.definitions.get(name.symbol).is_some() { b"1" } else { b"0" };
        Token { symbol: self.names.intern(answer), ..Token::new(TokenKind::Number, at) }
    }
}

struct Evaluator<'a> {
    /// Ends with `End`, which is never consumed.
    tokens: &'a [Token],
    names: &'a Names,
    report: &'a mut Report,
    is_es: bool,
    depth: u32,
}

impl Evaluator<'_> {
    fn peek(&self) -> Token {
        self.tokens[0]
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        if token.kind != TokenKind::End {
            self.tokens = &self.tokens[1..];
        }
        token
    }

    fn fail(&mut self, at: Position, message: &str) -> Option<Value> {
        self.report.error(at, message);
        None
    }

    /// Operators that bind tighter than `weakest`. Nothing is `live` on the unevaluated side of `&&` and `||`.
    fn expression(&mut self, weakest: u8, live: bool) -> Option<Value> {
        let mut left = self.operand(live)?;
        while let Some(strength) = self.peek().kind.binding_strength().filter(|&strength| strength > weakest) {
            let operator = self.advance();
            let right_is_live = match operator.kind {
                TokenKind::AndAnd => left.is_true(),
                TokenKind::OrOr => !left.is_true(),
                _ => true,
            };
            let right = self.expression(strength, live && right_is_live)?;
            left = match apply(operator.kind, left, right) {
                Some(value) => value,
                None if live => return self.fail(operator.at, "this operation has no value for these operands"),
                None => Value::Int(0),
            };
        }
        Some(left)
    }

    fn operand(&mut self, live: bool) -> Option<Value> {
        let token = self.advance();
        match token.kind {
            TokenKind::Number => self.number(token),
            TokenKind::Word => {
                if self.is_es && live {
                    let message = format_args!("`{}` is not defined", &self.names[token.symbol]);
                    self.report.lenient(Leniency::LooseCondition, token.at, message);
                }
                Some(Value::Int(0))
            }
            _ if self.depth == limits::NESTING => self.fail(token.at, "this condition nests too deeply"),
            _ => {
                self.depth += 1;
                let value = limits::recurse(|| self.nested_operand(token, live));
                self.depth -= 1;
                value
            }
        }
    }

    fn nested_operand(&mut self, first: Token, live: bool) -> Option<Value> {
        match first.kind {
            TokenKind::LeftParen => {
                let value = self.expression(0, live)?;
                let close = self.advance();
                if close.kind == TokenKind::RightParen { Some(value) } else { self.fail(close.at, "expected `)`") }
            }
            TokenKind::Plus => self.operand(live),
            TokenKind::Minus => apply(TokenKind::Minus, Value::Int(0), self.operand(live)?),
            TokenKind::Bang => Some((!self.operand(live)?.is_true()).into()),
            TokenKind::Tilde => Some(Value::Int(match self.operand(live)? {
                Value::Int(value) => !value,
                Value::Real(value) => !(value as i64),
            })),
            _ => self.fail(first.at, "expected an integer expression"),
        }
    }

    fn real(&mut self, token: Token, value: f64) -> Option<Value> {
        self.report.lenient(Leniency::LooseCondition, token.at, "a directive's expression takes only integers");
        Some(Value::Real(value))
    }

    fn number(&mut self, token: Token) -> Option<Value> {
        match number::parse(&self.names[token.symbol]) {
            Some(Number::Int(value) | Number::Uint(value)) => Some(Value::Int(value as i64)),
            Some(Number::Float { value, .. } | Number::FloatWithoutPoint(value)) => self.real(token, value.into()),
            Some(Number::Double(value)) => self.real(token, value),
            Some(Number::Int64(_) | Number::Uint64(_)) | None => self.fail(token.at, "this is not a valid integer"),
        }
    }
}

fn apply(operator: TokenKind, left: Value, right: Value) -> Option<Value> {
    use TokenKind as T;
    let order = match (left, right) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(&b)),
        _ => left.real().partial_cmp(&right.real()),
    };
    Some(match (operator, left, right) {
        (T::OrOr, ..) => (left.is_true() || right.is_true()).into(),
        (T::XorXor, ..) => (left.is_true() != right.is_true()).into(),
        (T::AndAnd, ..) => (left.is_true() && right.is_true()).into(),
        (T::EqualEqual, ..) => order?.is_eq().into(),
        (T::BangEqual, ..) => order?.is_ne().into(),
        (T::Less, ..) => order?.is_lt().into(),
        (T::LessEqual, ..) => order?.is_le().into(),
        (T::Greater, ..) => order?.is_gt().into(),
        (T::GreaterEqual, ..) => order?.is_ge().into(),
        (_, Value::Int(a), Value::Int(b)) => Value::Int(match operator {
            T::Plus => a.wrapping_add(b),
            T::Minus => a.wrapping_sub(b),
            T::Star => a.wrapping_mul(b),
            T::Slash => a.checked_div(b)?,
            T::Percent => a.checked_rem(b)?,
            T::ShiftLeft => a.wrapping_shl(b as u32),
            T::ShiftRight => a.wrapping_shr(b as u32),
            T::Ampersand => a & b,
            T::Bar => a | b,
            T::Caret => a ^ b,
            _ => return None,
        }),
        (T::Plus, ..) => Value::Real(left.real() + right.real()),
        (T::Minus, ..) => Value::Real(left.real() - right.real()),
        (T::Star, ..) => Value::Real(left.real() * right.real()),
        (T::Slash, ..) => Value::Real(left.real() / right.real()),
        _ => return None,
    })
}
