//! Tokens, shared by the preprocessor and the parser.

use super::names::{Names, Symbol};
use super::source::Position;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    /// Names a macro, but was met inside that macro's expansion and so is never expanded.
    pub spent: bool,
    /// The spelling of a word or a number.
    pub symbol: Symbol,
    pub at: Position,
}

impl Token {
    pub fn new(kind: TokenKind, at: Position) -> Self {
        Self { kind, spent: false, symbol: Symbol::EMPTY, at }
    }

    pub fn spelling(self, names: &Names) -> &str {
        match self.symbol {
            Symbol::EMPTY => self.kind.spelling(),
            symbol => &names[symbol],
        }
    }

    pub fn same_as(self, other: Self) -> bool {
        self.kind == other.kind && self.symbol == other.symbol
    }
}

macro_rules! token_kinds {
    ($($variant:ident = $spelling:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum TokenKind {
            /// An identifier or a keyword.
            Word,
            Number,
            $($variant,)*
        }

        impl TokenKind {
            pub fn spelling(self) -> &'static str {
                match self {
                    Self::Word => "a name",
                    Self::Number => "a number",
                    $(Self::$variant => $spelling,)*
                }
            }
        }
    };
}

token_kinds! {
    End = "the end of the source",
    Newline = "the end of the line",
    Stray = "a stray character",
    Hash = "#",
    HashHash = "##",
    LeftParen = "(",
    RightParen = ")",
    LeftBracket = "[",
    RightBracket = "]",
    LeftBrace = "{",
    RightBrace = "}",
    Dot = ".",
    Comma = ",",
    Colon = ":",
    Semicolon = ";",
    Question = "?",
    Tilde = "~",
    Bang = "!",
    Plus = "+",
    Minus = "-",
    Star = "*",
    Slash = "/",
    Percent = "%",
    Ampersand = "&",
    Bar = "|",
    Caret = "^",
    Less = "<",
    Greater = ">",
    Equal = "=",
    PlusPlus = "++",
    MinusMinus = "--",
    AndAnd = "&&",
    OrOr = "||",
    XorXor = "^^",
    ShiftLeft = "<<",
    ShiftRight = ">>",
    EqualEqual = "==",
    BangEqual = "!=",
    LessEqual = "<=",
    GreaterEqual = ">=",
    PlusEqual = "+=",
    MinusEqual = "-=",
    StarEqual = "*=",
    SlashEqual = "/=",
    PercentEqual = "%=",
    AmpersandEqual = "&=",
    BarEqual = "|=",
    CaretEqual = "^=",
    ShiftLeftEqual = "<<=",
    ShiftRightEqual = ">>=",
}

impl TokenKind {
    /// How tightly a binary operator binds; higher is tighter.
    #[inline]
    pub fn binding_strength(self) -> Option<u8> {
        Some(match self {
            Self::OrOr => 1,
            Self::XorXor => 2,
            Self::AndAnd => 3,
            Self::Bar => 4,
            Self::Caret => 5,
            Self::Ampersand => 6,
            Self::EqualEqual | Self::BangEqual => 7,
            Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual => 8,
            Self::ShiftLeft | Self::ShiftRight => 9,
            Self::Plus | Self::Minus => 10,
            Self::Star | Self::Slash | Self::Percent => 11,
            _ => return None,
        })
    }
}
