//! Macro expansion, with C's rules for rescanning and `##`.

use std::ops::Range;

use smallvec::SmallVec;

use super::Preprocessor;
use crate::arena::{Id, List};
use crate::glsl::lexer::Lexer;
use crate::glsl::source::Position;
use crate::glsl::token::{Token, TokenKind};
use crate::limits;

pub(super) struct Macro {
    pub parameters: Option<List<Token>>,
    pub body: Body,
    pub expanding: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Body {
    /// Starts at this offset. Most of a pack's macros are never expanded, so bodies are lexed on first use.
    Unread(u32),
    Plain(List<Token>),
    /// Has a `##`.
    Pasting(List<Token>),
    Line,
    File,
}

#[derive(Clone, Copy)]
pub(super) enum Pending {
    Token(Token),
    /// The macro's expansion has all been read, so it may be expanded again.
    EndOf(Id<Macro>),
}

struct Arguments {
    tokens: Vec<Token>,
    ranges: SmallVec<[Range<usize>; 8]>,
}

/// What counts as one token in the budget: so many characters, or so many comparisons with a parameter.
const BYTES_IN_TOKEN: usize = 32;
const COMPARISONS_IN_TOKEN: usize = 16;

/// The cost of looking for each of some tokens among a macro's parameters.
pub(super) fn parameter_search(tokens: usize, parameters: usize) -> usize {
    tokens.saturating_mul(1 + parameters / COMPARISONS_IN_TOKEN)
}

impl Preprocessor<'_> {
    pub(super) fn define_builtin(&mut self, name: &str, body: Body) {
        let id = self.macros.push(Macro { parameters: None, body, expanding: false });
        self.definitions.set(self.names.intern(name.as_bytes()), Some(id));
    }

    pub(super) fn define_text(&mut self, name: &str, text: &str) {
        let body = self.body_of(text);
        self.define_builtin(name, body);
    }

    pub(super) fn body_of(&mut self, text: &str) -> Body {
        self.lex_body(Lexer::new(text.as_bytes(), Position(0)))
    }

    fn lex_body(&mut self, mut lexer: Lexer<'_>) -> Body {
        let start = self.bodies.len();
        let mut pastes = false;
        loop {
            let token = lexer.next_in_line(self.names);
            if token.kind == TokenKind::Newline || !self.spend(1, token.at) {
                let tokens = self.bodies.since(start);
                return if pastes { Body::Pasting(tokens) } else { Body::Plain(tokens) };
            }
            pastes |= token.kind == TokenKind::HashHash;
            self.bodies.push(token);
        }
    }

    fn body(&mut self, id: Id<Macro>) -> Body {
        if let Body::Unread(offset) = self.macros[id].body {
            let mut lexer = self.lexer.clone();
            lexer.offset = offset as usize;
            self.macros[id].body = self.lex_body(lexer);
        }
        self.macros[id].body
    }

    pub(super) fn same_definition(&mut self, old: Id<Macro>, new: Id<Macro>) -> bool {
        let bodies = (self.body(old), self.body(new));
        let same = |a: List<Token>, b: List<Token>| {
            a.len() == b.len() && self.bodies[a].iter().zip(&self.bodies[b]).all(|(a, &b)| a.same_as(b))
        };
        let same_parameters = match (self.macros[old].parameters, self.macros[new].parameters) {
            (Some(a), Some(b)) => same(a, b),
            (a, b) => a.is_none() && b.is_none(),
        };
        match bodies {
            (Body::Plain(a), Body::Plain(b)) | (Body::Pasting(a), Body::Pasting(b)) => same_parameters && same(a, b),
            _ => false,
        }
    }

    pub(super) fn next_unexpanded(&mut self) -> Token {
        loop {
            match self.pending.pop() {
                None => return self.next_from_source(),
                Some(Pending::Token(token)) => return token,
                Some(Pending::EndOf(id)) => self.macros[id].expanding = false,
            }
        }
    }

    #[inline]
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let mut token = self.next_unexpanded();
            // Only words have a symbol that can be defined.
            let Some(id) = self.definitions.get(token.symbol) else { return token };
            token.spent |= self.macros[id].expanding;
            if token.spent || !self.expand(id, token) {
                return token;
            }
        }
    }

    /// Queues `tokens` to be read on their own: an `End` follows them.
    pub(super) fn queue_isolated(&mut self, tokens: &[Token], at: Position) {
        self.pending.push(Pending::Token(Token::new(TokenKind::End, at)));
        self.pending.extend(tokens.iter().rev().copied().map(Pending::Token));
    }

    /// Queues the expansion of the macro that `name` calls; false if it is not a call after all.
    fn expand(&mut self, id: Id<Macro>, name: Token) -> bool {
        if self.expansion_budget == 0 {
            return false;
        }
        let (body, pastes) = match self.body(id) {
            Body::Plain(tokens) => (tokens, false),
            Body::Pasting(tokens) => (tokens, true),
            special => {
                let (string, line) = self.source.numbered_line(self.lexer.offset_of(name.at), &self.output.line_marks);
                let value = if matches!(special, Body::Line) { line } else { string };
                let token = self.number_token(value, name.at);
                self.pending.push(Pending::Token(token));
                return true;
            }
        };
        let parameters = self.macros[id].parameters;
        if parameters.is_none() && !pastes {
            if self.begin_expansion(id, self.weight(&self.bodies[body]), name.at) {
                let tokens = self.bodies[body].iter().rev();
                self.pending.extend(tokens.map(|&token| Pending::Token(Token { at: name.at, ..token })));
            }
            return true;
        }
        let mut arguments = Arguments { tokens: Vec::new(), ranges: SmallVec::new() };
        if let Some(parameters) = parameters {
            let next = self.next_unexpanded();
            if next.kind != TokenKind::LeftParen {
                self.pending.push(Pending::Token(next));
                return false;
            }
            if !self.read_arguments(name, parameters.len(), &mut arguments) {
                return true;
            }
        }
        let parameters = parameters.unwrap_or(List::EMPTY);
        if !self.spend(parameter_search(body.len(), parameters.len()), name.at) {
            return true;
        }
        let replacement = self.substitute(body, parameters, arguments, name.at);
        if self.begin_expansion(id, self.weight(&replacement).saturating_sub(body.len()), name.at) {
            self.pending.extend(replacement.into_iter().rev().map(Pending::Token));
        }
        true
    }

    /// Long tokens count as several, since later phases read their spellings.
    #[inline]
    fn weight(&self, tokens: &[Token]) -> usize {
        if self.names.longest() <= 2 * BYTES_IN_TOKEN {
            return tokens.len();
        }
        tokens.iter().map(|token| 1 + self.names[token.symbol].len() / BYTES_IN_TOKEN).sum()
    }

    /// False if the tokens are over the budget. They must be dropped, or each call around this one would copy them.
    #[must_use]
    fn begin_expansion(&mut self, id: Id<Macro>, tokens: usize, at: Position) -> bool {
        self.macros[id].expanding = true;
        self.pending.push(Pending::EndOf(id));
        self.spend(tokens + 1, at)
    }

    /// False once the budget is gone.
    #[inline]
    pub(super) fn spend(&mut self, tokens: usize, at: Position) -> bool {
        if (1..=tokens).contains(&self.expansion_budget) {
            self.report.error(
                at,
                format_args!("macros and directives expand to more than {} tokens", limits::EXPANDED_TOKENS),
            );
            self.stop();
        }
        self.expansion_budget = self.expansion_budget.saturating_sub(tokens);
        self.expansion_budget > 0
    }

    fn read_arguments(&mut self, name: Token, expected: usize, arguments: &mut Arguments) -> bool {
        let (mut depth, mut start) = (0u32, 0);
        loop {
            let mut token = self.next_unexpanded();
            match token.kind {
                _ if token.kind != TokenKind::End && !self.spend(1, name.at) => return false,
                TokenKind::End => {
                    self.pending.push(Pending::Token(token));
                    self.report.error(name.at, format_args!("the call of `{}` has no `)`", &self.names[name.symbol]));
                    return false;
                }
                TokenKind::Comma | TokenKind::RightParen if depth == 0 => {
                    arguments.ranges.push(start..arguments.tokens.len());
                    start = arguments.tokens.len();
                    if token.kind == TokenKind::RightParen {
                        break;
                    }
                    continue;
                }
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                _ => token.spent |= self.definitions.get(token.symbol).is_some_and(|id| self.macros[id].expanding),
            }
            arguments.tokens.push(token);
        }
        let given = if expected == 0 && arguments.tokens.is_empty() {
            arguments.ranges.len() - 1
        } else {
            arguments.ranges.len()
        };
        if given != expected {
            let macro_name = &self.names[name.symbol];
            self.report
                .error(name.at, format_args!("the macro `{macro_name}` takes {expected} arguments, not {given}"));
        }
        given == expected
    }

    /// Appends an argument's full expansion to the arguments' tokens.
    fn expand_argument(&mut self, arguments: &mut Arguments, index: usize, at: Position) -> Range<usize> {
        let raw = arguments.ranges[index].clone();
        if arguments.tokens[raw.clone()].iter().all(|token| self.definitions.get(token.symbol).is_none()) {
            return raw;
        }
        if self.argument_depth == limits::NESTING {
            self.report.error(at, format_args!("macro calls nest more than {} deep", limits::NESTING));
            self.expansion_budget = 0;
            self.stop();
        }
        self.queue_isolated(&arguments.tokens[raw], at);
        let start = arguments.tokens.len();
        self.argument_depth += 1;
        limits::recurse(|| {
            let expansion = std::iter::repeat_with(|| self.next_expanded());
            arguments.tokens.extend(expansion.take_while(|token| token.kind != TokenKind::End));
        });
        self.argument_depth -= 1;
        start..arguments.tokens.len()
    }

    fn substitute(
        &mut self,
        body: List<Token>,
        parameters: List<Token>,
        mut arguments: Arguments,
        at: Position,
    ) -> Vec<Token> {
        let mut expanded: SmallVec<[Option<Range<usize>>; 8]> = smallvec::smallvec![None; parameters.len()];
        let mut result: Vec<Token> = Vec::with_capacity(body.len() + arguments.tokens.len());
        // Where the left operand of a coming `##` starts; it may be an empty argument.
        let mut operand_start = 0;
        for index in 0..body.len() {
            let tokens = &self.bodies[body];
            let is_paste = |index: usize| tokens.get(index).is_some_and(|token| token.kind == TokenKind::HashHash);
            let (token, follows_paste, precedes_paste) =
                (tokens[index], is_paste(index.wrapping_sub(1)), is_paste(index + 1));
            if token.kind == TokenKind::HashHash {
                if index == 0 || index + 1 == body.len() {
                    self.report.error(at, "`##` needs a token on each side");
                }
                continue;
            }
            let start = result.len();
            match self.bodies[parameters].iter().position(|parameter| parameter.same_as(token)) {
                None => result.push(Token { at, ..token }),
                Some(argument) if follows_paste || precedes_paste => {
                    result.extend_from_slice(&arguments.tokens[arguments.ranges[argument].clone()]);
                }
                Some(argument) => {
                    let range =
                        expanded[argument].get_or_insert_with(|| self.expand_argument(&mut arguments, argument, at));
                    result.extend_from_slice(&arguments.tokens[range.clone()]);
                }
            }
            if !follows_paste {
                operand_start = start;
            } else if operand_start < start && start < result.len() {
                self.paste(&mut result, start - 1);
            }
            if result.len() > self.expansion_budget {
                break;
            }
        }
        result
    }

    /// Joins `tokens[left]` and the token after it.
    fn paste(&mut self, tokens: &mut Vec<Token>, left: usize) {
        let at = tokens[left].at;
        let text = [tokens[left].spelling(self.names), tokens[left + 1].spelling(self.names)].concat();
        self.spend(text.len(), at);
        let mut lexer = Lexer::new(text.as_bytes(), Position(0));
        let joined = lexer.next(self.names);
        if lexer.offset == text.len() && joined.kind != TokenKind::End {
            tokens[left] = Token { at, ..joined };
            tokens.remove(left + 1);
        } else {
            let message = format_args!("`##` makes `{text}`, which is not one token");
            self.report.lenient(crate::glsl::leniency::Leniency::LooseSyntax, at, message);
        }
    }
}
