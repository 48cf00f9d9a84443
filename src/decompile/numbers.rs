//! Scalars, vectors and matrices. SPIR-V's operations say whether they are signed, where GLSL's types do.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Bool,
    Int,
    Uint,
    Float,
    Int64,
    Uint64,
    Double,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Number {
    pub kind: Kind,
    pub rows: u32,
    pub columns: u32,
}

/// How an operation reads integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    AsDeclared,
    Signed,
    Unsigned,
}

impl Kind {
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Int64 | Self::Uint64 | Self::Double)
    }

    pub fn sign(self) -> Sign {
        match self {
            Self::Int | Self::Int64 => Sign::Signed,
            Self::Uint | Self::Uint64 => Sign::Unsigned,
            _ => Sign::AsDeclared,
        }
    }

    pub fn times(self, rows: u32) -> Number {
        Number { kind: self, rows, columns: 1 }
    }

    /// The `i` of `ivec2` and of `isampler2D`.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Bool => "b",
            Self::Int => "i",
            Self::Uint => "u",
            Self::Float => "",
            Self::Int64 => "i64",
            Self::Uint64 => "u64",
            Self::Double => "d",
        }
    }

    /// The second word is 0 unless the kind is wide.
    pub fn literal(self, [low, high]: [u32; 2]) -> String {
        let wide = u64::from(high) << 32 | u64::from(low);
        match self {
            Self::Bool => (low != 0).to_string(),
            Self::Int if low.cast_signed() >= 0 => low.to_string(),
            Self::Int => format!("int({low}u)"),
            Self::Uint => format!("{low}u"),
            Self::Int64 => format!("int64_t({wide}ul)"),
            Self::Uint64 => format!("{wide}ul"),
            Self::Float if f32::from_bits(low).is_finite() => format!("({:?})", f32::from_bits(low)),
            Self::Float => format!("uintBitsToFloat({low}u)"),
            Self::Double if f64::from_bits(wide).is_finite() => format!("({:?}lf)", f64::from_bits(wide)),
            Self::Double => format!("packDouble2x32(uvec2({low}u, {high}u))"),
        }
    }
}

impl Number {
    pub fn with_sign(self, sign: Sign) -> Self {
        let kind = match (self.kind, sign) {
            (Kind::Uint, Sign::Signed) => Kind::Int,
            (Kind::Int, Sign::Unsigned) => Kind::Uint,
            (Kind::Uint64, Sign::Signed) => Kind::Int64,
            (Kind::Int64, Sign::Unsigned) => Kind::Uint64,
            (kind, _) => kind,
        };
        Self { kind, ..self }
    }

    /// `text`, which is of this type, as a `wanted`.
    pub fn convert(self, text: impl fmt::Display, wanted: Self) -> String {
        if self == wanted { text.to_string() } else { format!("{wanted}({text})") }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(match self.kind {
                Kind::Bool => "bool",
                Kind::Int => "int",
                Kind::Uint => "uint",
                Kind::Float => "float",
                Kind::Int64 => "int64_t",
                Kind::Uint64 => "uint64_t",
                Kind::Double => "double",
            }),
            (1, rows) => write!(f, "{}vec{rows}", self.kind.prefix()),
            (columns, rows) => write!(f, "{}mat{columns}x{rows}", self.kind.prefix()),
        }
    }
}
