//! Qualifiers, and the rules on their order and repetition.

use smallvec::SmallVec;

use super::{Parsed, Parser};
use crate::arena::List;
use crate::glsl::language::feature;
use crate::glsl::leniency::Leniency;
use crate::glsl::source::Position;
use crate::glsl::syntax::{LayoutItem, Qualified};
use crate::glsl::token::TokenKind;
use crate::glsl::words::{Qualifiers, Word};

/// The place of a qualifier in the fixed order from before GLSL 4.20.
fn rank(qualifier: Qualifiers) -> Option<u8> {
    Some(match qualifier {
        Qualifiers::PRECISE => 0,
        Qualifiers::INVARIANT => 1,
        _ if Qualifiers::INTERPOLATION.contains(qualifier) => 2,
        Qualifiers::CONST => 3,
        Qualifiers::CENTROID | Qualifiers::SAMPLE | Qualifiers::PATCH => 4,
        _ if Qualifiers::STORAGE.contains(qualifier) => 5,
        _ if Qualifiers::PRECISION.contains(qualifier) => 6,
        _ => return None,
    })
}

impl Parser<'_> {
    /// The qualifier at the cursor. A word that later versions made a keyword is one only where a name cannot be.
    #[inline]
    pub(super) fn peek_qualifier(&mut self) -> Option<Qualifiers> {
        let Word::Qualifier(qualifier) = self.word(self.peek())? else { return None };
        let (next, after) = (self.ahead(1).kind, self.ahead(2).kind);
        let is_keyword = self.language.offers(qualifier.availability());
        let qualifies = match next {
            TokenKind::LeftParen if matches!(qualifier, Qualifiers::LAYOUT | Qualifiers::SUBROUTINE) => {
                is_keyword || self.layout_is_followed_by_word()
            }
            TokenKind::Word if is_keyword || qualifier == Qualifiers::INVARIANT => true,
            TokenKind::Word => matches!(after, TokenKind::Word | TokenKind::LeftBrace | TokenKind::LeftBracket),
            TokenKind::Semicolon => is_keyword && Qualifiers::STORAGE.contains(qualifier),
            _ => false,
        };
        qualifies.then_some(qualifier)
    }

    fn layout_is_followed_by_word(&self) -> bool {
        let close = self.matching_close(self.cursor + 1, TokenKind::LeftParen, TokenKind::RightParen);
        self.ahead(close + 1 - self.cursor).kind == TokenKind::Word
    }

    /// The index of the token that closes the one at `open_at`, or of the statement's end.
    pub(super) fn matching_close(&self, open_at: usize, open: TokenKind, close: TokenKind) -> usize {
        let mut depth = 0u32;
        for (index, token) in self.tokens.iter().enumerate().skip(open_at) {
            depth += u32::from(token.kind == open);
            depth -= u32::from(token.kind == close);
            if depth == 0 || token.kind == TokenKind::Semicolon {
                return index;
            }
        }
        self.tokens.len() - 1
    }

    pub(super) fn qualifiers(&mut self) -> Parsed<Qualified> {
        let at = self.peek().at;
        let mut words = Qualifiers::empty();
        let mut layout = SmallVec::<[LayoutItem; 4]>::new();
        let (mut last_rank, mut subroutine_types) = (0, List::EMPTY);
        while let Some(qualifier) = self.peek_qualifier() {
            let token = self.advance();
            let spelling = &self.names[token.symbol];
            self.report.require(self.language, qualifier.availability(), token.at, format_args!("`{spelling}`"));
            let rank = rank(qualifier).unwrap_or(last_rank);
            let late_layout = qualifier == Qualifiers::LAYOUT && words.intersects(Qualifiers::STORAGE | qualifier);
            if rank < last_rank || late_layout {
                self.report.require(self.language, feature::PACK_420_ES, token.at, "this order of qualifiers");
            }
            last_rank = rank;
            if qualifier == Qualifiers::LAYOUT {
                self.layout_items(&mut layout)?;
            } else {
                self.check_repetition(words, qualifier, token.at);
            }
            if qualifier == Qualifiers::SUBROUTINE && self.eat(TokenKind::LeftParen) {
                let names = self.separated(Self::name)?;
                self.expect(TokenKind::RightParen)?;
                subroutine_types = self.syntax.names.extend(names);
            }
            words |= qualifier;
        }
        Ok(Qualified { words, layout: self.syntax.layouts.extend(layout), subroutine_types, at })
    }

    fn check_repetition(&mut self, earlier: Qualifiers, qualifier: Qualifiers, at: Position) {
        use Qualifiers as Q;
        if earlier.contains(qualifier) {
            return self.report.lenient(
                Leniency::IdleQualifier,
                at,
                format_args!("`{}` is repeated", qualifier.spelling()),
            );
        }
        // EXT_gpu_shader4 spells a fragment output `varying out`.
        if (earlier | qualifier) & Q::STORAGE == Q::VARYING | Q::OUT {
            return;
        }
        for kind in [Q::STORAGE, Q::AUXILIARY, Q::INTERPOLATION, Q::PRECISION] {
            if kind.contains(qualifier) && earlier.intersects(kind) {
                let (first, second) = ((earlier & kind).spelling(), qualifier.spelling());
                self.report.error(at, format_args!("`{first}` and `{second}` cannot stand together"));
            }
        }
    }

    fn layout_items(&mut self, items: &mut SmallVec<[LayoutItem; 4]>) -> Parsed<()> {
        self.expect(TokenKind::LeftParen)?;
        loop {
            let name = self.name()?;
            let value = if self.eat(TokenKind::Equal) { Some(self.conditional()?) } else { None };
            items.push(LayoutItem { name, value });
            if !self.eat(TokenKind::Comma) {
                return self.expect(TokenKind::RightParen);
            }
        }
    }
}
