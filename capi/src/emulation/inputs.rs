//! Attributes whose format a Vulkan driver cannot fetch.

use std::mem::MaybeUninit;

use glslate::emulation;
use glslate::reflect::ScalarKind;

use crate::arguments::{choice, chosen, invalid};
use crate::status::Result;

/// How an attribute is fetched, and how the shader makes its value of that.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub enum Fetch {
    /// As floats, whose bits are taken for the declared kind.
    FloatBits,
    /// As integers, likewise.
    IntegerBits,
    /// As integers, which become floats of the same value.
    Scaled,
    /// As 32-bit integers, which stand for fractions.
    Normalized,
    /// GL_FIXED, as `int`.
    Fixed,
    /// GL_INT_2_10_10_10_REV or its unsigned twin, as one `uint`.
    Packed,
    /// The same, where the fields stand for fractions.
    PackedNormalized,
}
choice!(Fetch as Fetch: FloatBits, IntegerBits, Scaled, Normalized, Fixed, Packed, PackedNormalized);

#[repr(C)]
pub struct InputEmulation {
    location: u32,
    fetch: MaybeUninit<Fetch>,
    /// Whether the integers have signs.
    is_signed: bool,
    /// How many a normalized or fixed attribute has, from 1 to 4.
    components: u8,
}

impl InputEmulation {
    pub unsafe fn read(&self) -> Result<(u32, emulation::InputEmulation)> {
        use emulation::InputEmulation::{Bits, Fixed, Normalized, Packed, Scaled};

        let signed = self.is_signed;
        let components = || match self.components {
            count @ 1..=4 => Ok(count),
            count => Err(invalid(format_args!("an attribute cannot have {count} components"))),
        };
        // SAFETY: C has initialized the field.
        let own = match unsafe { chosen(self.fetch) }? {
            Fetch::FloatBits => Bits(ScalarKind::Float),
            Fetch::IntegerBits => Bits(if signed { ScalarKind::Int } else { ScalarKind::Uint }),
            Fetch::Scaled => Scaled { signed },
            Fetch::Normalized => Normalized { signed, components: components()? },
            Fetch::Fixed => Fixed { components: components()? },
            Fetch::Packed => Packed { signed, normalized: false },
            Fetch::PackedNormalized => Packed { signed, normalized: true },
        };
        Ok((self.location, own))
    }
}
