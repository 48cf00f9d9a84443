//! The preprocessor: source bytes in, a flat list of tokens out.

mod condition;
mod directive;
mod expand;
mod version;

use super::language::Language;
use super::lexer::Lexer;
use super::names::{Names, SymbolMap};
use super::report::Report;
use super::source::{LineMark, Position, Source};
use super::token::{Token, TokenKind};
use crate::arena::{Arena, Id};
use crate::{CompileOptions, Stage, limits};
use directive::Conditional;
use expand::{Macro, Pending};

pub(crate) struct Preprocessed {
    /// Ends with [`TokenKind::End`], unless there is an error.
    pub tokens: Vec<Token>,
    pub language: Language,
    pub line_marks: Vec<LineMark>,
}

struct Preprocessor<'a> {
    source: &'a Source,
    stage: Stage,
    options: &'a CompileOptions,
    lexer: Lexer<'a>,
    names: &'a mut Names,
    report: &'a mut Report,
    output: Preprocessed,
    macros: Arena<Macro>,
    definitions: SymbolMap<Option<Id<Macro>>>,
    bodies: Arena<Token>,
    /// What expansions have yet to deliver, last first. It is read before the lexer.
    pending: Vec<Pending>,
    expansion_budget: usize,
    argument_depth: u32,
    conditionals: Vec<Conditional>,
    /// The version is known, and its macros are defined.
    started: bool,
    saw_version: bool,
    /// How many tokens of the output have been searched for braces, and how many of those braces are open.
    braces: (usize, isize),
    /// A directive's tokens, before and after expansion; kept for their capacity.
    line: Vec<Token>,
    expanded_line: Vec<Token>,
}

pub(crate) fn preprocess(
    source: &Source,
    base: Position,
    stage: Stage,
    options: &CompileOptions,
    names: &mut Names,
    report: &mut Report,
) -> Preprocessed {
    let tokens = Vec::with_capacity(source.bytes().len() / 8 + 16);
    let mut preprocessor = Preprocessor {
        source,
        stage,
        options,
        lexer: Lexer::new(source.bytes(), base),
        names,
        report,
        output: Preprocessed { tokens, language: Language::DEFAULT, line_marks: Vec::new() },
        macros: Arena::default(),
        definitions: SymbolMap::default(),
        bodies: Arena::default(),
        pending: Vec::new(),
        expansion_budget: limits::EXPANDED_TOKENS,
        argument_depth: 0,
        conditionals: Vec::new(),
        started: false,
        saw_version: false,
        braces: (0, 0),
        line: Vec::new(),
        expanded_line: Vec::new(),
    };
    preprocessor.run();
    preprocessor.output
}

impl Preprocessor<'_> {
    fn run(&mut self) {
        if matches!(self.source.bytes(), [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            self.report.error(self.lexer.position_of(0), "the source is UTF-16; save it as UTF-8");
            self.stop();
        }
        self.start();
        loop {
            if self.pending.is_empty() {
                self.copy_plain_tokens();
            }
            let token = self.next_expanded();
            self.output.tokens.push(token);
            if token.kind == TokenKind::End {
                break;
            }
            if self.output.tokens.len() > limits::TOKENS {
                return self.report.error(token.at, format_args!("the shader has more than {} tokens", limits::TOKENS));
            }
        }
        if self.names.longest() > limits::TOKEN_BYTES
            && let Some(token) =
                self.output.tokens.iter().find(|token| self.names[token.symbol].len() > limits::TOKEN_BYTES)
        {
            self.report.error(token.at, format_args!("this is longer than {} characters", limits::TOKEN_BYTES));
        }
        if let Some(at) = self.lexer.open_comment {
            self.report.error(at, "this comment is never closed");
        }
        if let Some(open) = self.conditionals.last() {
            self.report.error(open.at, "this conditional has no `#endif`");
        }
    }

    /// Moves the source's tokens straight to the output, up to a macro or the end, which is left pending.
    fn copy_plain_tokens(&mut self) {
        while self.output.tokens.len() < limits::TOKENS {
            let token = self.next_from_source();
            if token.kind == TokenKind::End || self.definitions.get(token.symbol).is_some() {
                return self.pending.push(Pending::Token(token));
            }
            self.output.tokens.push(token);
        }
    }

    /// Gives up on the rest of the source, after an error that makes it meaningless.
    fn stop(&mut self) {
        self.lexer.offset = self.source.bytes().len();
        self.conditionals.clear();
    }

    #[cold]
    fn too_many_spellings(&mut self, at: Position) -> Token {
        let most = limits::SPELLINGS;
        self.report.last_error(at, format_args!("the shader has more than {most} different names and numbers"));
        self.stop();
        Token::new(TokenKind::End, at)
    }

    /// The source's next token, after any directives on the way.
    #[inline(always)]
    fn next_from_source(&mut self) -> Token {
        loop {
            let from = self.lexer.offset;
            let token = self.lexer.next(self.names);
            if self.names.len() > limits::SPELLINGS {
                return self.too_many_spellings(token.at);
            }
            if token.kind != TokenKind::Hash || !self.lexer.starts_line(from, self.lexer.offset - 1) {
                return token;
            }
            self.directive();
        }
    }
}
