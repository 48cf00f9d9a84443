//! Directives, and the skipping of dead branches.

use smallvec::SmallVec;

use super::Preprocessor;
use super::expand::{Body, Macro, parameter_search};
use crate::glsl::leniency::Leniency;

use crate::glsl::source::{LineMark, Position};
use crate::glsl::token::{Token, TokenKind};

/// An `#if` whose `#endif` has not come.
pub(super) struct Conditional {
    pub at: Position,
    taken: bool,
    saw_else: bool,
}

impl Preprocessor<'_> {
    /// Carries out the directive whose `#` has just been read.
    #[inline(never)]
    pub(super) fn directive(&mut self) {
        let (name, at) = self.lexer.spelling_in_line();
        match name {
            b"define" => self.define(),
            b"if" | b"ifdef" | b"ifndef" => {
                let taken = match name {
                    b"if" => self.condition(at),
                    _ => self.is_defined_directive() == (name == b"ifdef"),
                };
                self.conditionals.push(Conditional { at, taken, saw_else: false });
                if !taken {
                    self.skip_dead_branches();
                }
            }
            b"elif" | b"else" | b"endif" => {
                if !self.next_branch(name, at) {
                    self.skip_dead_branches();
                }
            }
            b"undef" => {
                if let Some(name) = self.macro_name() {
                    self.check_reserved(name);
                    self.definitions.set(name.symbol, None);
                }
                self.end_directive();
            }
            b"version" => self.version(at),
            b"extension" => self.extension(at),
            b"line" => self.line_directive(at),
            b"pragma" => self.pragma(),
            b"error" | b"warning" => {
                let start = self.lexer.offset;
                self.lexer.skip_line();
                let text = String::from_utf8_lossy(&self.source.bytes()[start..self.lexer.offset]);
                if name == b"error" {
                    self.report.error(at, format_args!("#error {}", text.trim()));
                } else {
                    self.report.lenient(Leniency::LooseSyntax, at, format_args!("#warning {}", text.trim()));
                }
            }
            b"" => {}
            _ => {
                let hint = if name == b"include" { "; a shader pack's loader resolves it, GLSL does not" } else { "" };
                self.report.error(at, format_args!("`#{}` is not a directive{hint}", String::from_utf8_lossy(name)));
                self.lexer.skip_line();
            }
        }
    }

    pub(super) fn end_directive(&mut self) {
        let (extra, at) = self.lexer.spelling_in_line();
        if !extra.is_empty() {
            self.extra_tokens(at);
            self.lexer.skip_line();
        }
    }

    pub(super) fn extra_tokens(&mut self, at: Position) {
        self.report.lenient(Leniency::ExtraDirectiveTokens, at, "the directive ends before this");
    }

    fn macro_name(&mut self) -> Option<Token> {
        let name = self.lexer.next_in_line(self.names);
        if name.kind != TokenKind::Word {
            self.report.error(name.at, "expected a macro's name");
            self.lexer.skip_line();
            return None;
        }
        Some(name)
    }

    fn is_defined_directive(&mut self) -> bool {
        let name = self.macro_name();
        self.end_directive();
        name.is_some_and(|name| self.definitions.get(name.symbol).is_some())
    }

    /// Handles `#elif`, `#else` or `#endif`, and says whether the code after it is live.
    fn next_branch(&mut self, directive: &[u8], at: Position) -> bool {
        let Some(mut open) = self.conditionals.pop() else {
            self.report.error(at, format_args!("`#{}` without `#if`", String::from_utf8_lossy(directive)));
            self.lexer.skip_line();
            return true;
        };
        if directive == b"endif" {
            self.end_directive();
            return true;
        }
        if open.saw_else {
            self.report.error(at, "a conditional cannot go on after its `#else`");
        }
        let live = if directive == b"else" {
            open.saw_else = true;
            self.end_directive();
            !open.taken
        } else if open.taken {
            self.lexer.skip_line();
            false
        } else {
            self.condition(at)
        };
        open.taken |= live;
        self.conditionals.push(open);
        live
    }

    fn skip_dead_branches(&mut self) {
        let mut depth = 0u32;
        while self.lexer.skip_to_directive() {
            let (name, at) = self.lexer.spelling_in_line();
            match name {
                b"if" | b"ifdef" | b"ifndef" => depth += 1,
                b"endif" if depth > 0 => depth -= 1,
                b"elif" | b"else" | b"endif" if depth == 0 && self.next_branch(name, at) => return,
                _ => {}
            }
        }
    }

    fn check_reserved(&mut self, name: Token) {
        let text = &self.names[name.symbol];
        if text == "defined" {
            self.report.error(name.at, "`defined` cannot be a macro's name");
        } else if text.starts_with("GL_") || matches!(text, "__LINE__" | "__FILE__" | "__VERSION__") {
            self.report.lenient(Leniency::MacroRedefinition, name.at, format_args!("the macro `{text}` is reserved"));
        }
    }

    fn define(&mut self) {
        let Some(name) = self.macro_name() else { return };
        self.check_reserved(name);
        let mut parameters = None;
        if self.lexer.peek_byte() == b'(' {
            self.lexer.offset += 1;
            let Some(list) = self.macro_parameters() else { return self.lexer.skip_line() };
            parameters = Some(self.bodies.extend(list));
        }
        let body = Body::Unread(self.lexer.offset as u32);
        if !self.report.is_lenient() {
            self.refuse_stringification();
        }
        self.lexer.skip_line();
        let new = self.macros.push(Macro { parameters, body, expanding: false });
        if let Some(old) = self.definitions.get(name.symbol)
            && !self.same_definition(old, new)
        {
            let message = format_args!("the macro `{}` is already defined differently", &self.names[name.symbol]);
            self.report.lenient(Leniency::MacroRedefinition, name.at, message);
        }
        self.definitions.set(name.symbol, Some(new));
    }

    /// The lenient dialect does not read a body until it is used, and the parser then refuses the `#`.
    fn refuse_stringification(&mut self) {
        let mut ahead = self.lexer.clone();
        let mut body =
            std::iter::repeat_with(|| ahead.spelling_in_line()).take_while(|(spelling, _)| !spelling.is_empty());
        if let Some((_, at)) = body.find(|(spelling, _)| *spelling == b"#") {
            self.report.error(at, "GLSL has no `#` operator");
        }
    }

    fn macro_parameters(&mut self) -> Option<SmallVec<[Token; 8]>> {
        let mut parameters = SmallVec::<[Token; 8]>::new();
        loop {
            let name = self.lexer.next_in_line(self.names);
            if name.kind == TokenKind::RightParen && parameters.is_empty() {
                return Some(parameters);
            }
            if name.kind != TokenKind::Word || parameters.iter().any(|earlier| earlier.same_as(name)) {
                self.report.error(name.at, "expected a new parameter's name");
                return None;
            }
            parameters.push(name);
            if !self.spend(parameter_search(1, parameters.len()), name.at) {
                return None;
            }
            let after = self.lexer.next_in_line(self.names);
            match after.kind {
                TokenKind::Comma => {}
                TokenKind::RightParen => return Some(parameters),
                _ => {
                    self.report.error(after.at, "expected `,` or `)` after a macro's parameter");
                    return None;
                }
            }
        }
    }

    fn line_directive(&mut self, at: Position) {
        let Some((line, string)) = self.line_numbers(at) else { return };
        // Before GLSL 3.30 the number is that of the directive's own line.
        let line = line.saturating_add(u32::from(!self.output.language.version.at_least(330, 100)));
        let marks = &mut self.output.line_marks;
        let string = string.or(marks.last().map(|mark| mark.string)).unwrap_or(0);
        marks.push(LineMark { offset: self.lexer.offset, line, string });
    }

    fn pragma(&mut self) {
        let mut ahead = self.lexer.clone();
        self.lexer.skip_line();
        let at = ahead.position_of(ahead.offset);
        if matches!(ahead.clone().spelling_in_line().0, b"debug" | b"optimize")
            && !self.report.is_lenient()
            && self.is_inside_braces()
        {
            self.report.error(at, "this pragma must stand outside functions");
        }
        let mut words = ahead.clone();
        if [b"glslate".as_slice(), b"spirv"].iter().all(|&word| words.spelling_in_line().0 == word) {
            self.output.language.is_from_spirv = true;
        }
        let expected: [&[u8]; 5] = [b"STDGL", b"invariant", b"(", b"all", b")"];
        if !expected.iter().all(|&word| ahead.spelling_in_line().0 == word) {
            return;
        }
        if self.stage != crate::Stage::Fragment {
            self.output.language.all_invariant = true;
        } else if self.output.language.version.at_least(120, 300) {
            self.report.lenient(Leniency::IdleQualifier, at, "`invariant(all)` is not for fragment shaders");
        }
    }

    fn is_inside_braces(&mut self) -> bool {
        let (searched, open) = self.braces;
        let count = |kind| self.output.tokens[searched..].iter().filter(|token| token.kind == kind).count() as isize;
        self.braces = (self.output.tokens.len(), open + count(TokenKind::LeftBrace) - count(TokenKind::RightBrace));
        self.braces.1 > 0
    }

    pub(super) fn number_token(&mut self, value: u32, at: Position) -> Token {
        let symbol = self.names.intern(value.to_string().as_bytes());
        Token { symbol, ..Token::new(TokenKind::Number, at) }
    }
}
