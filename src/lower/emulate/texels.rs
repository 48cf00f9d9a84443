//! Between a texel's value, its bits, and what the driver holds for it. Every texel here has four components.

use crate::emulation::{Holder, Number, TexelFormat, Texels};
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::reflect::ScalarKind::{Float, Int, Uint};

const HALF_BITS: u8 = 16;
/// The greatest finite floats of 11, 11 and 10 bits.
const GREATEST_SMALL_FLOATS: [f32; 4] = [65024.0, 65024.0, 64512.0, 1.0];

fn greatest_as_floats(format: TexelFormat) -> [f32; 4] {
    format.greatest().map(|greatest| greatest as f32)
}

pub(super) fn masks(format: TexelFormat) -> [u32; 4] {
    format.bits.map(|bits| u32::MAX.checked_shr(32 - u32::from(bits)).unwrap_or(0))
}

/// How many of a half float's low bits a shorter float lacks. It lacks the sign too.
fn dropped_bits(bits: u8) -> u32 {
    if bits == 0 { 0 } else { u32::from((HALF_BITS - 1).saturating_sub(bits)) }
}

/// The word and the bit at which each channel starts.
fn positions(format: TexelFormat) -> [(usize, u32); 4] {
    std::array::from_fn(|channel| {
        let start: u32 = format.bits[..channel].iter().map(|&bits| u32::from(bits)).sum();
        (start as usize / 32, start % 32)
    })
}

/// The fractions that integers stand for, as a factor for each channel.
pub(super) fn scales(format: TexelFormat) -> [f32; 4] {
    greatest_as_floats(format).map(f32::recip)
}

/// An integer's fraction. The least signed integer is a second way to write -1.
pub(super) fn scaled(format: TexelFormat, integers: impl Operations, scale: impl Into<Formula>) -> Formula {
    let fractions = integers.to(Float) * scale;
    if format.number.is_signed() { max(fractions, -1.0) } else { fractions }
}

impl Lowerer<'_> {
    /// The nearest value in the format's range. A normalised format has zero for NaN.
    pub(super) fn clamped(&mut self, format: TexelFormat, value: Term) -> Term {
        let greatest = format.greatest();
        self.term(match format.number {
            Number::Unorm => choose(is_nan(value), 0.0, clamp(value, 0.0, 1.0)),
            Number::Snorm => choose(is_nan(value), 0.0, clamp(value, -1.0, 1.0)),
            _ if format.bits[0] == 32 => value.into(),
            Number::Float if format.bits[0] == HALF_BITS => value.into(),
            Number::Float => max(choose(is_infinite(value), value, min(value, GREATEST_SMALL_FLOATS)), 0.0),
            Number::Uint => min(value, greatest),
            Number::Int => {
                let greatest = greatest.map(u32::cast_signed);
                clamp(value, greatest.map(|greatest| -greatest - 1), greatest)
            }
        })
    }

    /// Each channel's bits, for a value in the format's range.
    pub(super) fn texel_bits(&mut self, format: TexelFormat, value: Term) -> Term {
        let bits = match format.number {
            Number::Unorm | Number::Snorm => {
                round(value * greatest_as_floats(format)).to(format.integer_kind()).to(Uint)
            }
            Number::Int | Number::Uint => value.to(Uint),
            Number::Float if format.bits[0] == 32 => value.bits_as(Uint),
            Number::Float => {
                let words = self.term(join([pack_halves(value.lanes(&[0, 1])), pack_halves(value.lanes(&[2, 3]))]));
                let halves = (words.lanes(&[0, 0, 1, 1]) >> [0u32, 16, 0, 16]) & 0xFFFFu32;
                let dropped = format.bits.map(dropped_bits);
                (halves + dropped.map(|bits| (1u32 << bits) / 2)) >> dropped
            }
        };
        self.term(bits & masks(format))
    }

    /// The value of each channel's bits.
    pub(super) fn texel_value(&mut self, format: TexelFormat, bits: Term) -> Term {
        let spare = format.bits.map(|bits| (32 - u32::from(bits)) % 32);
        let signed = (bits << spare).to(Int) >> spare;
        let value = match format.number {
            Number::Unorm => scaled(format, bits, scales(format)),
            Number::Snorm => scaled(format, signed, scales(format)),
            Number::Uint => bits.into(),
            Number::Int => signed,
            Number::Float if format.bits[0] == 32 => bits.bits_as(Float),
            Number::Float => {
                let halves = self.term(bits << format.bits.map(dropped_bits));
                let words = self.term(halves.lanes(&[0, 2]) | (halves.lanes(&[1, 3]) << 16u32));
                join([unpack_halves(words.lane(0)), unpack_halves(words.lane(1))])
            }
        };
        self.term(value)
    }

    /// The same bits, cut into the channels of another format of the same size.
    pub(super) fn recut(&mut self, bits: Term, from: TexelFormat, to: TexelFormat) -> Term {
        let mut words = [None; 4];
        for (channel, (word, shift)) in (0..).zip(positions(from)).filter(|row| from.bits[usize::from(row.0)] > 0) {
            let field = bits.lane(channel) << shift;
            words[word] = Some(self.term(words[word].map_or(field.clone(), |earlier: Term| earlier | field)));
        }
        let channel = |(word, shift): (usize, u32)| match words.get(word) {
            Some(&Some(word)) => word >> shift,
            _ => 0u32.into(),
        };
        self.term(join(positions(to).map(channel)) & masks(to))
    }

    /// A channel that the format lacks reads as 0, or as 1 if it is alpha.
    pub(super) fn own_channels(&mut self, format: TexelFormat, value: Term) -> Term {
        if !format.bits.contains(&0) {
            return value;
        }
        let channel = |lane: u8| match format.bits[usize::from(lane)] {
            0 => Formula::from(i32::from(lane == 3)).to(value.kind()),
            _ => value.lane(lane),
        };
        self.term(join((0..4).map(channel)))
    }

    /// What to give the driver for a value.
    pub(super) fn encoded(&mut self, texels: Texels, value: Term) -> Term {
        let value = if texels.holder == Holder::Own { value } else { self.clamped(texels.format, value) };
        self.rounded(texels, value)
    }

    /// The same, for a value that is in the format's range.
    pub(super) fn rounded(&mut self, Texels { format, holder }: Texels, value: Term) -> Term {
        match holder {
            Holder::Own => value,
            Holder::Integers => self.term(round(value * greatest_as_floats(format)).to(format.integer_kind())),
            _ if format.number.scalar() != Float => value,
            _ => {
                let bits = self.texel_bits(format, value);
                self.texel_value(format, bits)
            }
        }
    }

    /// The value of what the driver gave.
    pub(super) fn decoded(&mut self, Texels { format, holder }: Texels, held: Term) -> Term {
        let value = if holder == Holder::Integers { self.term(scaled(format, held, scales(format))) } else { held };
        self.own_channels(format, value)
    }
}
