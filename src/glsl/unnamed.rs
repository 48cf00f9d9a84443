//! Deletes the functions whose names stand nowhere else, as Iris does before a driver sees a pack's shader.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::names::{Names, Symbol};
use super::token::{Token, TokenKind};

/// Each function's definition, with its name.
fn definitions(tokens: &[Token]) -> Vec<(Symbol, Range<usize>)> {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0usize);
    // The word before the last parenthesis at file scope, and the function whose body is open.
    let (mut called, mut open) = (None, None);
    for (index, token) in tokens.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| tokens[before]);
        match token.kind {
            TokenKind::LeftParen if depth == 0 => called = before.filter(|word| word.kind == TokenKind::Word),
            TokenKind::LeftBrace if depth == 0 => {
                open = called.filter(|_| before.is_some_and(|before| before.kind == TokenKind::RightParen));
            }
            TokenKind::RightBrace if depth == 1 && open.is_some() => {
                found.extend(open.take().map(|name: Token| (name.symbol, start..index + 1)));
                start = index + 1;
            }
            TokenKind::Semicolon if depth == 0 => start = index + 1,
            _ => {}
        }
        match token.kind {
            TokenKind::LeftParen | TokenKind::LeftBrace => depth += 1,
            TokenKind::RightParen | TokenKind::RightBrace => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    found
}

/// A function that only a deleted one calls is kept, as in Iris.
pub(super) fn drop_functions(tokens: &mut Vec<Token>, names: &Names) {
    let mut mentions = FxHashMap::<Symbol, u32>::default();
    for word in tokens.iter().filter(|token| token.kind == TokenKind::Word) {
        *mentions.entry(word.symbol).or_default() += 1;
    }
    let mut is_kept = vec![true; tokens.len()];
    for (name, range) in definitions(tokens) {
        if mentions[&name] == 1 && &names[name] != "main" {
            is_kept[range].fill(false);
        }
    }
    let mut is_kept = is_kept.into_iter();
    tokens.retain(|_| is_kept.next() == Some(true));
}
