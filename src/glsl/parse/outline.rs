//! Finds the functions that need not be read, by brackets and names alone. Most of a pack's functions are such.

use std::ops::Range;

use crate::glsl::names::{Names, Symbol, SymbolMap};
use crate::glsl::token::{Token, TokenKind};

const BRACES: [TokenKind; 2] = [TokenKind::LeftBrace, TokenKind::RightBrace];
const PARENTHESES: [TokenKind; 2] = [TokenKind::LeftParen, TokenKind::RightParen];

/// Which functions the parser leaves out.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct LeftOut {
    /// Those whose name stands nowhere else, as in Iris. One that only such a function calls is kept.
    pub unnamed: bool,
    /// Those that `main` cannot reach. A shader with no `main` has none, since it is there for another to call.
    pub unreached: bool,
}

struct Definition {
    name: Symbol,
    /// What stands before the parameters, the name included.
    header: Range<usize>,
    /// With its braces.
    body: Range<usize>,
    /// The overload before it.
    earlier: Option<u32>,
    is_reached: bool,
}

impl Definition {
    fn whole(&self) -> Range<usize> {
        self.header.start..self.body.end
    }

    /// A header with more than a type and a name stays: it may declare a struct, or follow a missing `;`.
    fn without_meaning(&self) -> Range<usize> {
        if self.header.len() == 2 { self.whole() } else { self.body.clone() }
    }
}

struct Outline<'a> {
    tokens: &'a [Token],
    definitions: Vec<Definition>,
    /// The last definition of each name, until something reaches that.
    unreached: SymbolMap<Option<u32>>,
    /// Code that may call functions, and has not been read yet.
    to_read: Vec<Range<usize>>,
    main: Symbol,
    subroutine: Symbol,
}

/// Whole functions and bodies alone, in order.
pub(super) fn tokens_to_skip(tokens: &[Token], left_out: LeftOut, names: &mut Names) -> Vec<Range<usize>> {
    if left_out == LeftOut::default() {
        return Vec::new();
    }
    let (main, subroutine) = (names.intern(b"main"), names.intern(b"subroutine"));
    let unreached = SymbolMap::for_names(names);
    let mut outline = Outline { tokens, definitions: Vec::new(), unreached, to_read: Vec::new(), main, subroutine };
    if outline.find_definitions().is_none() {
        return Vec::new();
    }
    let follows_calls = left_out.unreached && outline.definitions.iter().any(|definition| definition.name == main);
    if follows_calls {
        outline.follow_calls();
    }
    let mentions = left_out.unnamed.then(|| count_mentions(tokens, names));
    let skipped = |definition: &Definition| {
        if definition.name != main && mentions.as_ref().is_some_and(|mentions| mentions.get(definition.name) == 1) {
            return Some(definition.whole());
        }
        (follows_calls && !definition.is_reached).then(|| definition.without_meaning())
    };
    outline.definitions.iter().filter_map(skipped).collect()
}

fn count_mentions(tokens: &[Token], names: &Names) -> SymbolMap<u32> {
    let mut mentions = SymbolMap::for_names(names);
    for token in tokens {
        mentions.set(token.symbol, mentions.get(token.symbol) + 1);
    }
    mentions
}

impl Outline<'_> {
    /// The index past the bracket that closes the one at `start`.
    #[inline]
    fn past_pair(&self, start: usize, [open, close]: [TokenKind; 2]) -> Option<usize> {
        let mut depth = 0;
        let length = self.tokens[start..].iter().position(|token| {
            depth += i32::from(token.kind == open) - i32::from(token.kind == close);
            depth == 0
        })?;
        Some(start + length + 1)
    }

    /// None if a bracket is never closed.
    fn find_definitions(&mut self) -> Option<()> {
        let (tokens, mut index, mut item_start) = (self.tokens, 0, 0);
        while tokens[index].kind != TokenKind::End {
            index = match tokens[index].kind {
                TokenKind::Semicolon => {
                    item_start = index + 1;
                    item_start
                }
                TokenKind::Equal => {
                    let end = index + tokens[index..].iter().position(|token| token.kind == TokenKind::Semicolon)?;
                    self.to_read.push(index..end);
                    end
                }
                TokenKind::LeftBrace => self.past_pair(index, BRACES)?,
                TokenKind::LeftParen => {
                    let after = self.past_pair(index, PARENTHESES)?;
                    let follows_name = index > item_start && tokens[index - 1].kind == TokenKind::Word;
                    if follows_name && tokens[after].kind == TokenKind::LeftBrace {
                        let end = self.past_pair(after, BRACES)?;
                        self.define(item_start..index, after..end);
                        item_start = end;
                        end
                    } else {
                        after
                    }
                }
                _ => index + 1,
            };
        }
        Some(())
    }

    fn define(&mut self, header: Range<usize>, body: Range<usize>) {
        let name = self.tokens[header.end - 1].symbol;
        let is_reached =
            name == self.main || self.tokens[header.clone()].iter().any(|token| token.symbol == self.subroutine);
        let earlier = self.unreached.get(name);
        if is_reached {
            self.to_read.push(body.clone());
        } else {
            self.unreached.set(name, Some(self.definitions.len() as u32));
        }
        self.definitions.push(Definition { name, header, body, earlier, is_reached });
    }

    fn follow_calls(&mut self) {
        while let Some(code) = self.to_read.pop() {
            for pair in self.tokens[code].windows(2).filter(|pair| pair[1].kind == TokenKind::LeftParen) {
                let mut overload = self.unreached.get(pair[0].symbol);
                self.unreached.set(pair[0].symbol, None);
                while let Some(index) = overload {
                    let definition = &mut self.definitions[index as usize];
                    definition.is_reached = true;
                    self.to_read.push(definition.body.clone());
                    overload = definition.earlier;
                }
            }
        }
    }
}
