//! Declarations of variables, structs, blocks and functions.

use smallvec::SmallVec;

use super::{Parsed, Parser};
use crate::arena::{Id, List};
use crate::glsl::extension::Extension;
use crate::glsl::language::{NEVER, feature, since};
use crate::glsl::leniency::Leniency;
use crate::glsl::syntax::{
    Block, Declaration, Declarator, Dimensions, Expression, ExpressionKind, Item, Name, Prototype, Qualified,
    Statement, StatementKind, TypeName,
};
use crate::glsl::token::TokenKind;
use crate::glsl::words::{Keyword, Qualifiers, Word};

impl Parser<'_> {
    pub(super) fn item(&mut self) -> Parsed<Item> {
        let at = self.peek().at;
        if self.eat(TokenKind::Semicolon) {
            return Ok(Item::Declaration(Statement { kind: StatementKind::Empty, at }));
        }
        let qualified = self.qualifiers()?;
        if !qualified.words.is_empty() {
            if self.eat(TokenKind::Semicolon) {
                return Ok(Item::Defaults(qualified));
            }
            if self.ahead(1).kind == TokenKind::LeftBrace && !matches!(self.word(self.peek()), Some(Word::Keyword(_))) {
                return self.interface_block(qualified).map(Item::Block);
            }
        }
        let kind = self.declaration(qualified)?;
        if let StatementKind::Prototype(prototype) = kind
            && self.peek().kind == TokenKind::LeftBrace
        {
            if self.skip() {
                return Ok(Item::Declaration(Statement { kind, at }));
            }
            return Ok(Item::Function(prototype, self.braced_statements()?));
        }
        self.expect(TokenKind::Semicolon)?;
        Ok(Item::Declaration(Statement { kind, at }))
    }

    /// Whether the statement at the cursor is a declaration: it starts with a qualifier, or a type and a name.
    pub(super) fn starts_declaration(&mut self) -> bool {
        match self.word(self.peek()) {
            None => return false,
            Some(Word::Keyword(keyword)) => return keyword == Keyword::Struct,
            Some(Word::Qualifier(_)) if self.peek_qualifier().is_some() => return true,
            Some(Word::Unsigned) if self.ahead(2).kind == TokenKind::LeftParen => return false,
            Some(_) => {}
        }
        let mut after = self.cursor + 1;
        while self.tokens[after].kind == TokenKind::LeftBracket {
            after = self.matching_close(after, TokenKind::LeftBracket, TokenKind::RightBracket);
            after = (after + 1).min(self.tokens.len() - 1);
        }
        self.tokens[after].kind == TokenKind::Word
    }

    /// A declaration after its qualifiers, up to its `;` or a function's `{`.
    pub(super) fn declaration(&mut self, qualified: Qualified) -> Parsed<StatementKind> {
        if qualified.words.is_empty()
            && self.word(self.peek()) == Some(Word::Precision)
            && self.ahead(2).kind == TokenKind::Word
        {
            self.advance();
            let declaration =
                Declaration { qualified: self.qualifiers()?, ty: self.type_name()?, declarators: List::EMPTY };
            return Ok(StatementKind::Precision(self.syntax.declarations.push(declaration)));
        }
        let requalifies =
            !qualified.words.is_empty() && (Qualifiers::INVARIANT | Qualifiers::PRECISE).contains(qualified.words);
        if requalifies && matches!(self.ahead(1).kind, TokenKind::Comma | TokenKind::Semicolon) {
            let names = self.separated(Self::name)?;
            return Ok(StatementKind::Requalify(qualified.words, self.syntax.names.extend(names)));
        }
        let ty = self.type_name()?;
        if self.peek().kind == TokenKind::Word && self.ahead(1).kind == TokenKind::LeftParen {
            return self.prototype(qualified, ty).map(StatementKind::Prototype);
        }
        let declarators = match self.peek().kind {
            TokenKind::Semicolon => SmallVec::new(),
            _ => self.separated(Self::declarator)?,
        };
        let declarators = self.syntax.declarators.extend(declarators);
        Ok(StatementKind::Variables(self.syntax.declarations.push(Declaration { qualified, ty, declarators })))
    }

    pub(super) fn separated<T>(&mut self, mut one: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<SmallVec<[T; 4]>> {
        let mut all = SmallVec::new();
        loop {
            all.push(one(self)?);
            if !self.eat(TokenKind::Comma) {
                return Ok(all);
            }
        }
    }

    /// A type's name, where `unsigned int` reads as `uint`.
    pub(super) fn type_word(&mut self) -> Parsed<Name> {
        let name = self.name()?;
        if self.words.get(name.symbol) == Some(Word::Unsigned) && &self.names[self.peek().symbol] == "int" {
            self.advance();
            self.report.require(
                self.language,
                since(NEVER, NEVER, &[Extension::ExtGpuShader4]),
                name.at,
                "`unsigned int`",
            );
            return Ok(Name { symbol: self.names.intern(b"uint"), ..name });
        }
        Ok(name)
    }

    fn type_name(&mut self) -> Parsed<TypeName> {
        let (name, members) = if self.eat_keyword(Keyword::Struct) {
            let name = if self.peek().kind == TokenKind::LeftBrace { self.missing_name() } else { self.name()? };
            (name, Some(self.nested(Self::members)?))
        } else if self.peek().kind == TokenKind::Word {
            (self.type_word()?, None)
        } else {
            return Err(self.expected("a type"));
        };
        let dimensions = self.dimensions()?;
        if !dimensions.is_empty() {
            self.report.require(self.language, since(120, 100, &[]), name.at, "an array size on a type");
        }
        Ok(TypeName { name, members, dimensions })
    }

    #[inline]
    fn dimensions(&mut self) -> Parsed<Dimensions> {
        if self.peek().kind != TokenKind::LeftBracket {
            return Ok(List::EMPTY);
        }
        let mut sizes = SmallVec::<[_; 4]>::new();
        while self.eat(TokenKind::LeftBracket) {
            sizes.push(if self.peek().kind == TokenKind::RightBracket { None } else { Some(self.assignment()?) });
            self.expect(TokenKind::RightBracket)?;
        }
        Ok(self.syntax.dimensions.extend(sizes))
    }

    fn declarator(&mut self) -> Parsed<Declarator> {
        let name = self.declared_name()?;
        let dimensions = self.dimensions()?;
        let initializer = if self.eat(TokenKind::Equal) { Some(self.initializer()?) } else { None };
        Ok(Declarator { name, dimensions, initializer })
    }

    fn initializer(&mut self) -> Parsed<Id<Expression>> {
        let at = self.peek().at;
        if !self.eat(TokenKind::LeftBrace) {
            return self.assignment();
        }
        self.report.require(self.language, feature::PACK_420, at, "an initializer in braces");
        let mut parts = vec![self.nested(Self::initializer)?];
        while self.eat(TokenKind::Comma) && self.peek().kind != TokenKind::RightBrace {
            parts.push(self.nested(Self::initializer)?);
        }
        self.expect(TokenKind::RightBrace)?;
        let parts = self.syntax.arguments.extend(parts);
        Ok(self.push(ExpressionKind::Braces(parts), at))
    }

    fn members(&mut self) -> Parsed<List<Declaration>> {
        self.expect(TokenKind::LeftBrace)?;
        let mut members = Vec::new();
        while members.is_empty() || !self.eat(TokenKind::RightBrace) {
            if self.peek().kind == TokenKind::Semicolon {
                let at = self.advance().at;
                self.report.lenient(Leniency::LooseSyntax, at, "this `;` ends no member");
                continue;
            }
            let (qualified, ty) = (self.qualifiers()?, self.type_name()?);
            let declarators = self.separated(Self::declarator)?;
            self.expect(TokenKind::Semicolon)?;
            members.push(Declaration { qualified, ty, declarators: self.syntax.declarators.extend(declarators) });
        }
        Ok(self.syntax.declarations.extend(members))
    }

    fn interface_block(&mut self, qualified: Qualified) -> Parsed<Block> {
        let name = self.name()?;
        let members = self.members()?;
        let instance = if self.peek().kind == TokenKind::Semicolon { None } else { Some(self.declarator()?) };
        self.expect(TokenKind::Semicolon)?;
        Ok(Block { qualified, name, members, instance })
    }

    fn prototype(&mut self, qualified: Qualified, result: TypeName) -> Parsed<Id<Prototype>> {
        let name = self.declared_name()?;
        self.expect(TokenKind::LeftParen)?;
        if self.ahead(1).kind == TokenKind::RightParen && &self.names[self.peek().symbol] == "void" {
            self.advance();
        }
        let parameters = match self.peek().kind {
            TokenKind::RightParen => SmallVec::new(),
            _ => self.separated(Self::parameter)?,
        };
        self.expect(TokenKind::RightParen)?;
        let parameters = self.syntax.declarations.extend(parameters);
        Ok(self.syntax.prototypes.push(Prototype { qualified, result, name, parameters }))
    }

    fn parameter(&mut self) -> Parsed<Declaration> {
        self.count_declaration()?;
        let (qualified, ty) = (self.qualifiers()?, self.type_name()?);
        let name = if self.peek().kind == TokenKind::Word { self.name()? } else { self.missing_name() };
        let declarator = Declarator { name, dimensions: self.dimensions()?, initializer: None };
        Ok(Declaration { qualified, ty, declarators: self.syntax.declarators.extend([declarator]) })
    }
}
