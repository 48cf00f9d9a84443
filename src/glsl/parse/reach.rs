//! Finds the bodies of functions that `main` cannot reach, by names alone. Most of a pack's functions are such.

use std::ops::Range;

use crate::glsl::names::{Names, Symbol, SymbolMap};
use crate::glsl::token::{Token, TokenKind};

struct Definition {
    /// With its braces.
    body: Range<usize>,
    /// The overload before it.
    earlier: Option<u32>,
}

struct Outline<'a> {
    tokens: &'a [Token],
    definitions: Vec<Definition>,
    /// The last definition of each name, until something reaches that.
    unreached: SymbolMap<Option<u32>>,
    /// Code that may call functions, and has not been read yet.
    to_read: Vec<Range<usize>>,
    has_main: bool,
}

/// In order. There are none in a shader without `main`, which is there for another shader to call.
pub(super) fn unreached_bodies(tokens: &[Token], names: &Names) -> Vec<Range<usize>> {
    let unreached = SymbolMap::for_names(names);
    let mut outline = Outline { tokens, definitions: Vec::new(), unreached, to_read: Vec::new(), has_main: false };
    if outline.find_definitions(names).is_none() || !outline.has_main {
        return Vec::new();
    }
    outline.follow_calls();
    outline.definitions.into_iter().map(|definition| definition.body).filter(|body| !body.is_empty()).collect()
}

impl Outline<'_> {
    /// The index past the bracket that closes the one at `start`.
    fn past_pair(&self, start: usize, [open, close]: [TokenKind; 2]) -> Option<usize> {
        let mut depth = 0;
        let length = self.tokens[start..].iter().position(|token| {
            depth += i32::from(token.kind == open) - i32::from(token.kind == close);
            depth == 0
        })?;
        Some(start + length + 1)
    }

    /// None if a bracket is never closed.
    fn find_definitions(&mut self, names: &Names) -> Option<()> {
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
                TokenKind::LeftBrace => self.past_pair(index, [TokenKind::LeftBrace, TokenKind::RightBrace])?,
                TokenKind::LeftParen => {
                    let after = self.past_pair(index, [TokenKind::LeftParen, TokenKind::RightParen])?;
                    if tokens[after].kind == TokenKind::LeftBrace && index > item_start {
                        let end = self.past_pair(after, [TokenKind::LeftBrace, TokenKind::RightBrace])?;
                        self.define(&tokens[item_start..index], after..end, names);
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

    /// `header` ends in the function's name.
    fn define(&mut self, header: &[Token], body: Range<usize>, names: &Names) {
        let name = header.last().map_or(Symbol::EMPTY, |token| token.symbol);
        let is_main = &names[name] == "main";
        self.has_main |= is_main;
        if is_main || header.iter().any(|token| &names[token.symbol] == "subroutine") {
            return self.to_read.push(body);
        }
        self.definitions.push(Definition { body, earlier: self.unreached.get(name) });
        self.unreached.set(name, Some(self.definitions.len() as u32 - 1));
    }

    /// Takes the bodies that are reached out of the definitions.
    fn follow_calls(&mut self) {
        while let Some(code) = self.to_read.pop() {
            for pair in self.tokens[code].windows(2).filter(|pair| pair[1].kind == TokenKind::LeftParen) {
                let mut overload = self.unreached.get(pair[0].symbol);
                self.unreached.set(pair[0].symbol, None);
                while let Some(index) = overload {
                    let definition = &mut self.definitions[index as usize];
                    self.to_read.push(std::mem::take(&mut definition.body));
                    overload = definition.earlier;
                }
            }
        }
    }
}
