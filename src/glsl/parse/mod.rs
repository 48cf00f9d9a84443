//! Tokens to a syntax tree, by recursive descent.
//!
//! The parser needs no symbol table: a declaration is told from an expression by its shape, and `name(...)` is a
//! call whether the name is a function's or a type's.

mod declaration;
mod expression;
mod outline;
mod qualifier;
mod statement;

use std::ops::Range;

pub(crate) use self::outline::LeftOut;
use super::language::Language;
use super::names::{Names, Symbol, SymbolMap};
use super::report::Report;
use super::syntax::{Name, Statement, Syntax};
use super::token::{Token, TokenKind};
use super::words::{self, Keyword, Word};
use crate::limits;

/// A syntax error that has been reported.
struct Failed;

type Parsed<T> = Result<T, Failed>;

struct Parser<'a> {
    tokens: &'a [Token],
    cursor: usize,
    names: &'a mut Names,
    language: &'a Language,
    report: &'a mut Report,
    words: SymbolMap<Option<Word>>,
    syntax: Syntax,
    /// The statements so far of each block that is open.
    open_statements: Vec<Statement>,
    depth: u32,
    declarations: usize,
    /// Functions, or only their bodies, in order.
    skipped: Vec<Range<usize>>,
}

pub(crate) fn parse(
    tokens: &[Token],
    language: &Language,
    left_out: LeftOut,
    names: &mut Names,
    report: &mut Report,
) -> Syntax {
    let skipped = outline::tokens_to_skip(tokens, left_out, names);
    let read = tokens.len() - skipped.iter().map(Range::len).sum::<usize>();
    let mut syntax = Syntax::default();
    syntax.expressions.reserve(read * 5 / 8);
    syntax.arguments.reserve(read / 8);
    syntax.statements.reserve(read / 12);
    syntax.declarations.reserve(read / 12);
    syntax.declarators.reserve(read / 12);
    let words = SymbolMap::for_names(names);
    let mut parser = Parser {
        tokens,
        cursor: 0,
        names,
        language,
        report,
        words,
        syntax,
        open_statements: Vec::new(),
        depth: 0,
        declarations: 0,
        skipped,
    };
    while parser.peek().kind != TokenKind::End {
        if parser.skip() {
            continue;
        }
        match parser.item() {
            Ok(item) => parser.syntax.items.push(item),
            Err(Failed) => {
                parser.recover();
                parser.eat(TokenKind::RightBrace);
            }
        }
    }
    parser.syntax
}

impl Parser<'_> {
    /// Moves past what starts at the cursor, if that is left out.
    fn skip(&mut self) -> bool {
        let Ok(index) = self.skipped.binary_search_by_key(&self.cursor, |range| range.start) else { return false };
        self.cursor = self.skipped[index].end;
        true
    }

    #[inline]
    fn peek(&self) -> Token {
        self.tokens[self.cursor]
    }

    #[inline]
    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.cursor + distance).min(self.tokens.len() - 1)]
    }

    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.peek();
        if token.kind != TokenKind::End {
            self.cursor += 1;
        }
        token
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.peek().kind == kind;
        // Not `cursor += usize::from(found)`: rustc 1.95 optimises that addition away when the caller branches.
        if found {
            self.cursor += 1;
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(format_args!("`{}`", kind.spelling()))) }
    }

    #[cold]
    fn expected(&mut self, what: impl std::fmt::Display) -> Failed {
        let found = self.peek();
        let spelling = found.spelling(self.names);
        match found.kind {
            TokenKind::Stray => self.report.error(found.at, "this character is not part of GLSL"),
            TokenKind::End => self.report.error(found.at, format_args!("expected {what}, found {spelling}")),
            _ => self.report.error(found.at, format_args!("expected {what}, found `{spelling}`")),
        }
        Failed
    }

    /// What a token is as a word; none if it is not one.
    #[inline]
    fn word(&mut self, token: Token) -> Option<Word> {
        if token.kind != TokenKind::Word {
            return None;
        }
        self.words.get(token.symbol).or_else(|| Some(self.classify(token.symbol)))
    }

    #[inline(never)]
    fn classify(&mut self, symbol: Symbol) -> Word {
        let word = words::classify(&self.names[symbol]);
        self.words.set(symbol, Some(word));
        word
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.word(self.peek()) == Some(Word::Keyword(keyword)) && self.eat(TokenKind::Word)
    }

    /// Any word but a keyword. The checker knows which are reserved in this version.
    fn name(&mut self) -> Parsed<Name> {
        match self.word(self.peek()) {
            None | Some(Word::Keyword(_)) => Err(self.expected("a name")),
            Some(_) => {
                let token = self.advance();
                Ok(Name { symbol: token.symbol, at: token.at })
            }
        }
    }

    fn missing_name(&self) -> Name {
        Name { symbol: Symbol::EMPTY, at: self.peek().at }
    }

    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == limits::NESTING {
            return Err(self.give_up(format_args!("this nests more than {} deep", limits::NESTING)));
        }
        self.depth += 1;
        let result = limits::recurse(|| parse(self));
        self.depth -= 1;
        result
    }

    /// Reports a limit, and skips the rest of the source.
    #[cold]
    fn give_up(&mut self, message: impl std::fmt::Display) -> Failed {
        self.report.last_error(self.peek().at, message);
        self.cursor = self.tokens.len() - 1;
        Failed
    }

    /// The name that a declaration gives.
    fn declared_name(&mut self) -> Parsed<Name> {
        self.count_declaration()?;
        self.name()
    }

    fn count_declaration(&mut self) -> Parsed<()> {
        self.declarations += 1;
        if self.declarations > limits::DECLARATIONS {
            return Err(self.give_up(format_args!("the shader declares more than {} names", limits::DECLARATIONS)));
        }
        Ok(())
    }

    /// Skips the rest of a faulty statement or item, so that later errors are found too.
    fn recover(&mut self) {
        if self.report.is_full() {
            self.cursor = self.tokens.len() - 1;
        }
        let mut braces = 0u32;
        loop {
            match self.peek().kind {
                TokenKind::End => return,
                TokenKind::RightBrace if braces == 0 => return,
                TokenKind::LeftBrace => braces += 1,
                TokenKind::RightBrace => braces -= 1,
                _ => {}
            }
            let skipped = self.advance().kind;
            let ends = braces == 0 && matches!(skipped, TokenKind::Semicolon | TokenKind::RightBrace);
            if ends && !self.eat_keyword(Keyword::Else) {
                return;
            }
        }
    }
}
