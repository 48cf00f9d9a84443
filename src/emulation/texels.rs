//! The ways in which a driver may hold a format that it lacks.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::reflect::texel_format::TexelFormat;
use crate::reflect::{ImageFormat, ScalarKind};

/// What a driver keeps texels in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Holder {
    /// A format with the same range and precision, which the driver rounds to by itself.
    Own,
    /// A format with more range or precision. The shader clamps and rounds.
    Wider,
    /// Integers, which stand for a normalised format's fractions. The shader converts, filters and blends.
    Integers,
}

/// A format, and how it is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Texels {
    /// As the application sees it.
    pub format: TexelFormat,
    /// As the driver has it.
    pub holder: Holder,
}

/// An image whose texture the driver holds in another format than that of its unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct ImageEmulation {
    /// The texture's own format. If that is not the image's, it has the same size, and its bits are reinterpreted.
    pub texture: ImageFormat,
    /// The format that the code declares.
    pub held_as: ImageFormat,
}

impl Texels {
    /// A format in the image format that holds it.
    pub fn held_in(format: TexelFormat, held: TexelFormat) -> Self {
        let is_as_precise = format.bits.iter().zip(held.bits).all(|(&own, held)| own == 0 || own == held);
        let holder = if format.number.scalar() != held.number.scalar() {
            Holder::Integers
        } else if format.number == held.number && is_as_precise {
            Holder::Own
        } else {
            Holder::Wider
        };
        Self { format, holder }
    }

    /// The type that a shader exchanges with the driver.
    pub fn held_kind(self) -> ScalarKind {
        if self.holder == Holder::Integers { self.format.integer_kind() } else { self.format.number.scalar() }
    }
}
