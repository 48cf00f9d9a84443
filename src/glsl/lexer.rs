//! Bytes to tokens. Comments, dead branches and unused macro bodies, which are most of a shader pack, are
//! skipped many bytes at a time and never become tokens.

use memchr::{memchr, memchr2};

use super::names::Names;
use super::source::Position;
use super::token::{Token, TokenKind};
use super::window;

pub(super) const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

static STARTS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphabetic() || byte == b'_';
        byte += 1;
    }
    table
};

/// The tokens of one byte that start no longer token.
static SEPARATORS: [Option<TokenKind>; 256] = {
    let mut table = [None; 256];
    table[b'(' as usize] = Some(TokenKind::LeftParen);
    table[b')' as usize] = Some(TokenKind::RightParen);
    table[b'[' as usize] = Some(TokenKind::LeftBracket);
    table[b']' as usize] = Some(TokenKind::RightBracket);
    table[b'{' as usize] = Some(TokenKind::LeftBrace);
    table[b'}' as usize] = Some(TokenKind::RightBrace);
    table[b',' as usize] = Some(TokenKind::Comma);
    table[b':' as usize] = Some(TokenKind::Colon);
    table[b';' as usize] = Some(TokenKind::Semicolon);
    table[b'?' as usize] = Some(TokenKind::Question);
    table[b'~' as usize] = Some(TokenKind::Tilde);
    table
};

/// The length of the backslash-newline at `at`, or 0.
pub(super) fn splice_len(bytes: &[u8], at: usize) -> usize {
    match bytes[at..] {
        [b'\\', b'\r', b'\n', ..] => 3,
        [b'\\', b'\n' | b'\r', ..] => 2,
        _ => 0,
    }
}

/// Where the token that starts at `start` ends.
pub(super) fn token_end(bytes: &[u8], start: usize) -> usize {
    let mut lexer = Lexer::new(bytes, Position(0));
    lexer.offset = start;
    lexer.scan(true);
    lexer.offset
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    bytes: &'a [u8],
    base: Position,
    pub offset: usize,
    /// A `/*` that nothing closes.
    pub open_comment: Option<Position>,
}

impl<'a> Lexer<'a> {
    pub fn new(bytes: &'a [u8], base: Position) -> Self {
        Self { bytes, base, offset: 0, open_comment: None }
    }

    pub fn position_of(&self, offset: usize) -> Position {
        Position(self.base.0 + offset as u32)
    }

    pub fn offset_of(&self, at: Position) -> usize {
        (at.0 - self.base.0) as usize
    }

    pub fn peek_byte(&self) -> u8 {
        self.byte(self.offset)
    }

    #[inline]
    fn byte(&self, offset: usize) -> u8 {
        self.bytes.get(offset).copied().unwrap_or(0)
    }

    /// The next token, on whatever line.
    #[inline(always)]
    pub fn next(&mut self, names: &mut Names) -> Token {
        let (kind, start) = self.scan(false);
        self.token(kind, start, names)
    }

    /// The next token of a directive. A `Newline` is not consumed, and stands for the source's end too.
    pub fn next_in_line(&mut self, names: &mut Names) -> Token {
        let (kind, start) = self.scan(true);
        self.token(kind, start, names)
    }

    /// The spelling of a directive's next token, which need not be interned.
    pub fn spelling_in_line(&mut self) -> (&'a [u8], Position) {
        let (_, start) = self.scan(true);
        (&self.bytes[start..self.offset], self.position_of(start))
    }

    #[inline(always)]
    fn token(&self, kind: TokenKind, start: usize, names: &mut Names) -> Token {
        let mut token = Token::new(kind, self.position_of(start));
        if matches!(kind, TokenKind::Word | TokenKind::Number) {
            token.symbol = names.intern_start(&self.bytes[start..], self.offset - start);
        }
        token
    }

    /// Moves past one token, and gives its kind and start.
    #[inline(always)]
    fn scan(&mut self, within_line: bool) -> (TokenKind, usize) {
        let mut at = self.offset;
        loop {
            // Most gaps are one space or none, and no branch could foresee which.
            at += usize::from(self.byte(at) == b' ');
            let Some(&first) = self.bytes.get(at) else {
                self.offset = self.bytes.len();
                return (if within_line { TokenKind::Newline } else { TokenKind::End }, self.offset);
            };
            if STARTS_WORD[usize::from(first)] {
                self.offset = window::word_end(self.bytes, at);
                return (TokenKind::Word, at);
            }
            if let Some(kind) = SEPARATORS[usize::from(first)] {
                self.offset = at + 1;
                return (kind, at);
            }
            let (kind, end) = match first {
                b'\n' | b'\r' if within_line => (TokenKind::Newline, at),
                b' ' | b'\t' | b'\n' | b'\r' | 0x0B | 0x0C | 0 => {
                    let gap_end = if within_line { window::blanks_end } else { window::white_space_end };
                    at = gap_end(self.bytes, at + 1);
                    continue;
                }
                b'0'..=b'9' => (TokenKind::Number, self.number_end(at)),
                b'.' if self.byte(at + 1).is_ascii_digit() => (TokenKind::Number, self.number_end(at)),
                b'/' if matches!(self.byte(at + 1), b'/' | b'*') => {
                    at = self.comment_end(at);
                    continue;
                }
                b'\\' if splice_len(self.bytes, at) != 0 => {
                    at += splice_len(self.bytes, at);
                    continue;
                }
                // Concatenated files bring their byte-order marks along.
                0xEF if self.bytes[at..].starts_with(BYTE_ORDER_MARK) => {
                    at += BYTE_ORDER_MARK.len();
                    continue;
                }
                _ => {
                    let (kind, len) = self.punctuation(first, at);
                    (kind, at + len)
                }
            };
            self.offset = end;
            return (kind, at);
        }
    }

    /// Letters that follow a number belong to it, so that the parser can name a bad suffix. A second dot does not:
    /// `1.0.xxx` swizzles a scalar.
    fn number_end(&self, start: usize) -> usize {
        if self.byte(start) == b'0' && matches!(self.byte(start + 1), b'x' | b'X') {
            return window::word_end(self.bytes, start);
        }
        let digits_end = |mut at: usize| {
            while self.byte(at).is_ascii_digit() {
                at += 1;
            }
            at
        };
        let mut at = digits_end(start);
        if self.byte(at) == b'.' {
            at = digits_end(at + 1);
        }
        if matches!(self.byte(at), b'e' | b'E') && matches!(self.byte(at + 1), b'+' | b'-') {
            at += 2;
        }
        window::word_end(self.bytes, at)
    }

    #[inline(always)]
    fn punctuation(&self, first: u8, at: usize) -> (TokenKind, usize) {
        use TokenKind as T;
        let second = self.byte(at + 1);
        let or_assigning = |plain, assigning| if second == b'=' { (assigning, 2) } else { (plain, 1) };
        let shift = |plain, assigning| if self.byte(at + 2) == b'=' { (assigning, 3) } else { (plain, 2) };
        match first {
            b'.' => (T::Dot, 1),
            b'#' if second == first => (T::HashHash, 2),
            b'#' => (T::Hash, 1),
            b'+' if second == first => (T::PlusPlus, 2),
            b'+' => or_assigning(T::Plus, T::PlusEqual),
            b'-' if second == first => (T::MinusMinus, 2),
            b'-' => or_assigning(T::Minus, T::MinusEqual),
            b'&' if second == first => (T::AndAnd, 2),
            b'&' => or_assigning(T::Ampersand, T::AmpersandEqual),
            b'|' if second == first => (T::OrOr, 2),
            b'|' => or_assigning(T::Bar, T::BarEqual),
            b'^' if second == first => (T::XorXor, 2),
            b'^' => or_assigning(T::Caret, T::CaretEqual),
            b'<' if second == first => shift(T::ShiftLeft, T::ShiftLeftEqual),
            b'<' => or_assigning(T::Less, T::LessEqual),
            b'>' if second == first => shift(T::ShiftRight, T::ShiftRightEqual),
            b'>' => or_assigning(T::Greater, T::GreaterEqual),
            b'*' => or_assigning(T::Star, T::StarEqual),
            b'/' => or_assigning(T::Slash, T::SlashEqual),
            b'%' => or_assigning(T::Percent, T::PercentEqual),
            b'=' => or_assigning(T::Equal, T::EqualEqual),
            b'!' => or_assigning(T::Bang, T::BangEqual),
            _ => (T::Stray, 1),
        }
    }

    /// Whether the newline byte at `at` belongs to a backslash-newline.
    fn is_spliced(&self, at: usize) -> bool {
        matches!(self.bytes[..=at], [.., b'\\', _] | [.., b'\\', b'\r', b'\n'])
    }

    /// The end of the comment that starts at `start`. A `//` comment leaves its newline.
    fn comment_end(&mut self, start: usize) -> usize {
        let mut at = start + 2;
        if self.bytes[start + 1] == b'/' {
            while let Some(found) = memchr2(b'\n', b'\r', &self.bytes[at..]) {
                if !self.is_spliced(at + found) {
                    return at + found;
                }
                at += found + 1;
            }
            return self.bytes.len();
        }
        while let Some(found) = memchr(b'/', &self.bytes[at..]) {
            at += found + 1;
            if self.bytes[at - 2] == b'*' && at >= start + 4 {
                return at;
            }
        }
        self.open_comment = Some(self.position_of(start));
        self.bytes.len()
    }

    /// Moves to the end of a directive without making tokens.
    pub fn skip_line(&mut self) {
        self.offset = loop {
            let at = window::plain_text_end(self.bytes, self.offset);
            self.offset = match self.bytes.get(at) {
                Some(b'/') if matches!(self.byte(at + 1), b'/' | b'*') => self.comment_end(at),
                Some(b'\n' | b'\r') if !self.is_spliced(at) => break at,
                Some(_) => at + 1,
                None => break at,
            };
        };
    }

    /// Whether only white space and comments stand before `hash` on its line. `from` is any earlier token's end.
    pub fn starts_line(&self, from: usize, hash: usize) -> bool {
        let before = self.bytes[..hash].iter().rposition(|byte| !matches!(byte, b' ' | b'\t'));
        match before {
            None => true,
            Some(at) if matches!(self.bytes[at], b'\n' | b'\r') && !self.is_spliced(at) => true,
            Some(_) => {
                let mut lexer = Self { offset: from, ..self.clone() };
                let mut line_is_blank = from == 0;
                loop {
                    match lexer.scan(true) {
                        (_, start) if start >= hash => return line_is_blank,
                        (TokenKind::Newline, _) => (line_is_blank, lexer.offset) = (true, lexer.offset + 1),
                        _ => line_is_blank = false,
                    }
                }
            }
        }
    }

    /// Moves past the `#` of the next directive; false if there is none.
    pub fn skip_to_directive(&mut self) -> bool {
        let mut last_hash_end = self.offset;
        while let Some(found) = memchr2(b'#', b'/', &self.bytes[self.offset..]) {
            let at = self.offset + found;
            self.offset = at + 1;
            if self.bytes[at] == b'#' {
                if self.starts_line(last_hash_end, at) {
                    return true;
                }
                last_hash_end = self.offset;
            } else if matches!(self.byte(at + 1), b'/' | b'*') {
                self.offset = self.comment_end(at);
            }
        }
        self.offset = self.bytes.len();
        false
    }
}
