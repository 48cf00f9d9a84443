//! GLSL's operators, shared by the syntax tree and the typed tree.

use super::token::TokenKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOperator {
    Plus,
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Xor,
}

/// Each operator's token, and its assigning form's.
const TOKENS: [(BinaryOperator, TokenKind, Option<TokenKind>); 19] = {
    use {BinaryOperator as B, TokenKind as T};
    [
        (B::Add, T::Plus, Some(T::PlusEqual)),
        (B::Subtract, T::Minus, Some(T::MinusEqual)),
        (B::Multiply, T::Star, Some(T::StarEqual)),
        (B::Divide, T::Slash, Some(T::SlashEqual)),
        (B::Remainder, T::Percent, Some(T::PercentEqual)),
        (B::ShiftLeft, T::ShiftLeft, Some(T::ShiftLeftEqual)),
        (B::ShiftRight, T::ShiftRight, Some(T::ShiftRightEqual)),
        (B::BitAnd, T::Ampersand, Some(T::AmpersandEqual)),
        (B::BitOr, T::Bar, Some(T::BarEqual)),
        (B::BitXor, T::Caret, Some(T::CaretEqual)),
        (B::Less, T::Less, None),
        (B::LessEqual, T::LessEqual, None),
        (B::Greater, T::Greater, None),
        (B::GreaterEqual, T::GreaterEqual, None),
        (B::Equal, T::EqualEqual, None),
        (B::NotEqual, T::BangEqual, None),
        (B::And, T::AndAnd, None),
        (B::Or, T::OrOr, None),
        (B::Xor, T::XorXor, None),
    ]
};

impl BinaryOperator {
    #[inline]
    pub fn of(token: TokenKind) -> Option<Self> {
        TOKENS.iter().find(|row| row.1 == token).map(|row| row.0)
    }

    /// The operator of `+=` and its kin.
    #[inline]
    pub fn assigned_by(token: TokenKind) -> Option<Self> {
        TOKENS.iter().find(|row| row.2 == Some(token)).map(|row| row.0)
    }

    pub fn spelling(self) -> &'static str {
        TOKENS[self as usize].1.spelling()
    }
}

/// `++` or `--`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    /// `Add` or `Subtract`.
    pub operator: BinaryOperator,
    /// The result is the value from before the step.
    pub postfix: bool,
}
