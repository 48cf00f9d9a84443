//! The channels of a colour format. The public paths of these types are in [`crate::emulation`].

use borsh::{BorshDeserialize, BorshSerialize};

use super::ScalarKind;

/// What a channel's bits mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Number {
    /// A fraction from 0 to 1.
    Unorm,
    /// A fraction from -1 to 1.
    Snorm,
    /// A float of 32 or 16 bits, or one of 11 or 10 with no sign.
    Float,
    /// A signed integer.
    Int,
    /// An unsigned integer.
    Uint,
}

/// A colour format, as the application sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct TexelFormat {
    /// What its channels hold.
    pub number: Number,
    /// The bits of red, green, blue and alpha; 0 for a channel that it lacks.
    pub bits: [u8; 4],
}

impl Number {
    /// The type that a shader reads it as.
    pub(crate) fn scalar(self) -> ScalarKind {
        match self {
            Self::Int => ScalarKind::Int,
            Self::Uint => ScalarKind::Uint,
            Self::Unorm | Self::Snorm | Self::Float => ScalarKind::Float,
        }
    }

    pub(crate) fn is_normalized(self) -> bool {
        matches!(self, Self::Unorm | Self::Snorm)
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Snorm | Self::Int)
    }
}

impl TexelFormat {
    /// The size of a texel.
    pub fn bytes(self) -> u32 {
        self.bits.iter().map(|&bits| u32::from(bits)).sum::<u32>() / 8
    }

    /// The greatest integer in each channel, which stands for 1.0 in a normalised format. A missing channel has 1.
    pub fn greatest(self) -> [u32; 4] {
        let sign = u8::from(self.number.is_signed());
        self.bits.map(|bits| if bits > sign { u32::MAX >> (32 - (bits - sign).min(32)) } else { 1 })
    }

    /// The type of the integers behind it.
    pub(crate) fn integer_kind(self) -> ScalarKind {
        if self.number.is_signed() { ScalarKind::Int } else { ScalarKind::Uint }
    }
}
