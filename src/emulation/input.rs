//! What a vertex shader does for an attribute whose format the driver cannot fetch.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::reflect::ScalarKind;

/// How the attribute at one location is fetched, and how the shader makes its value of that.
///
/// A conversion gives floats. An input that is declared with integers gets the bits of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum InputEmulation {
    /// It is fetched as floats, `int` or `uint`, and the bits are taken for the declared kind.
    Bits(ScalarKind),
    /// It is fetched as integers, which become floats of the same value.
    Scaled {
        /// Whether they are `int`, and not `uint`.
        signed: bool,
    },
    /// It is fetched as 32-bit integers, which stand for fractions.
    Normalized {
        /// Whether they are `int`, and not `uint`.
        signed: bool,
        /// How many the attribute has. The others are the driver's defaults, and keep their values.
        components: u8,
    },
    /// `GL_FIXED`: it is fetched as `int`, with 16 bits after the point.
    Fixed {
        /// How many the attribute has. The others are the driver's defaults, and keep their values.
        components: u8,
    },
    /// `GL_INT_2_10_10_10_REV` or its unsigned twin: it is fetched as one `uint`.
    Packed {
        /// Whether the fields have signs.
        signed: bool,
        /// Whether they stand for fractions.
        normalized: bool,
    },
}
