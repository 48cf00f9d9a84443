//! Statements.

use super::{Failed, Parsed, Parser};
use crate::arena::{Id, List};
use crate::glsl::language::feature;
use crate::glsl::syntax::{Expression, Statement, StatementKind};
use crate::glsl::token::TokenKind;
use crate::glsl::words::{Keyword, Word};
use crate::limits;

impl Parser<'_> {
    pub(super) fn braced_statements(&mut self) -> Parsed<List<Statement>> {
        self.expect(TokenKind::LeftBrace)?;
        let start = self.open_statements.len();
        while !matches!(self.peek().kind, TokenKind::RightBrace | TokenKind::End) {
            match self.statement() {
                Ok(statement) => self.open_statements.push(statement),
                Err(Failed) if self.peek().kind == TokenKind::End => {
                    self.open_statements.truncate(start);
                    return Err(Failed);
                }
                Err(Failed) => self.recover(),
            }
        }
        let statements = self.syntax.statements.extend(self.open_statements.drain(start..));
        self.expect(TokenKind::RightBrace)?;
        Ok(statements)
    }

    fn substatement(&mut self) -> Parsed<Id<Statement>> {
        let statement = self.statement()?;
        Ok(self.syntax.statements.push(statement))
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let first = self.peek();
        let kind = match self.word(first) {
            Some(Word::Keyword(keyword)) if !matches!(keyword, Keyword::Struct | Keyword::True | Keyword::False) => {
                self.nested(|parser| parser.keyword_statement(keyword))?
            }
            None if first.kind == TokenKind::LeftBrace => StatementKind::Block(self.nested(Self::braced_statements)?),
            None if self.eat(TokenKind::Semicolon) => StatementKind::Empty,
            _ => {
                let kind = self.declaration_or_expression()?;
                self.expect(TokenKind::Semicolon)?;
                kind
            }
        };
        Ok(Statement { kind, at: first.at })
    }

    fn declaration_or_expression(&mut self) -> Parsed<StatementKind> {
        if self.starts_declaration() {
            let qualified = self.qualifiers()?;
            self.declaration(qualified)
        } else {
            self.expression().map(StatementKind::Expression)
        }
    }

    fn keyword_statement(&mut self, keyword: Keyword) -> Parsed<StatementKind> {
        if keyword == Keyword::Else {
            return Err(self.expected("a statement"));
        }
        let at = self.advance().at;
        let kind = match keyword {
            Keyword::If => return self.if_chain(0),
            Keyword::For => return self.for_loop(),
            Keyword::While => {
                self.expect(TokenKind::LeftParen)?;
                let condition = Some(self.loop_condition()?);
                self.expect(TokenKind::RightParen)?;
                return Ok(StatementKind::Loop { start: None, condition, step: None, body: self.substatement()? });
            }
            Keyword::Switch => {
                self.report.require(self.language, feature::GLSL_130, at, "`switch`");
                return Ok(StatementKind::Switch(self.parenthesized()?, self.braced_statements()?));
            }
            Keyword::Case | Keyword::Default => {
                let value = if keyword == Keyword::Case { Some(self.expression()?) } else { None };
                self.expect(TokenKind::Colon)?;
                return Ok(StatementKind::Label(value));
            }
            Keyword::Do => {
                let body = self.substatement()?;
                if !self.eat_keyword(Keyword::While) {
                    return Err(self.expected("`while`"));
                }
                StatementKind::DoWhile(body, self.parenthesized()?)
            }
            Keyword::Break => StatementKind::Break,
            Keyword::Continue => StatementKind::Continue,
            Keyword::Discard => StatementKind::Discard,
            _ => StatementKind::Return(self.expression_before(TokenKind::Semicolon)?),
        };
        self.expect(TokenKind::Semicolon)?;
        Ok(kind)
    }

    fn expression_before(&mut self, end: TokenKind) -> Parsed<Option<Id<Expression>>> {
        if self.peek().kind == end { Ok(None) } else { self.expression().map(Some) }
    }

    fn parenthesized(&mut self) -> Parsed<Id<Expression>> {
        self.expect(TokenKind::LeftParen)?;
        let inside = self.expression()?;
        self.expect(TokenKind::RightParen)?;
        Ok(inside)
    }

    /// An `if` after its keyword. Packs have long `else if` chains, so these have a limit of their own.
    fn if_chain(&mut self, arms_before: u32) -> Parsed<StatementKind> {
        let condition = self.parenthesized()?;
        let accept = self.substatement()?;
        if !self.eat_keyword(Keyword::Else) {
            return Ok(StatementKind::If { condition, accept, reject: None });
        }
        let at = self.peek().at;
        let reject = if !self.eat_keyword(Keyword::If) {
            self.substatement()?
        } else if arms_before == limits::ELSE_IF_ARMS {
            self.report.error(at, format_args!("an `else if` chain has more than {} arms", limits::ELSE_IF_ARMS));
            return Err(Failed);
        } else {
            let kind = limits::recurse(|| self.if_chain(arms_before + 1))?;
            self.syntax.statements.push(Statement { kind, at })
        };
        Ok(StatementKind::If { condition, accept, reject: Some(reject) })
    }

    fn for_loop(&mut self) -> Parsed<StatementKind> {
        self.expect(TokenKind::LeftParen)?;
        let mut before_semicolon = || {
            let part = if self.peek().kind == TokenKind::Semicolon { None } else { Some(self.loop_condition()?) };
            self.expect(TokenKind::Semicolon).map(|()| part)
        };
        let (start, condition) = (before_semicolon()?, before_semicolon()?);
        let step = self.expression_before(TokenKind::RightParen)?;
        self.expect(TokenKind::RightParen)?;
        Ok(StatementKind::Loop { start, condition, step, body: self.substatement()? })
    }

    fn loop_condition(&mut self) -> Parsed<Id<Statement>> {
        let at = self.peek().at;
        let kind = self.declaration_or_expression()?;
        Ok(self.syntax.statements.push(Statement { kind, at }))
    }
}
