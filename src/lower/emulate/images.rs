//! Loads and stores of an image whose texture is held in another format.

use crate::emulation::{Holder, ImageEmulation, Number, TexelFormat, Texels};
use crate::glsl::builtins::AtomicOperation;
use crate::glsl::builtins::textures::{Role, TextureOperation};
use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::lower::lookup::Lookup;
use crate::reflect::{ImageFormat, ScalarKind};

const WORD_BYTES: u32 = 4;

/// The formats that a texel goes through.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Conversion {
    /// The image's.
    seen: TexelFormat,
    texture: Texels,
    /// Several texels of a buffer share each word.
    is_packed: bool,
}

impl Conversion {
    pub fn new(seen: ImageFormat, ImageEmulation { texture, held_as }: ImageEmulation, is_packed: bool) -> Self {
        let (seen, mut texture) = (seen.texels(), Texels::held_in(texture.texels(), held_as.texels()));
        if texture.format != seen && texture.holder == Holder::Integers {
            // The integers are the bits already, and -128 would not survive as a fraction.
            let number = if texture.format.number.is_signed() { Number::Int } else { Number::Uint };
            texture = Texels { format: TexelFormat { number, ..texture.format }, holder: Holder::Wider };
        }
        Self { seen, texture, is_packed: is_packed && seen.bytes() < WORD_BYTES }
    }

    pub fn reinterprets(self) -> bool {
        self.seen != self.texture.format
    }

    /// How many of the image's texels each of the driver's holds.
    pub fn texels_each(self) -> u32 {
        if self.is_packed { WORD_BYTES / self.seen.bytes() } else { 1 }
    }

    /// A whole texel as one channel.
    fn as_word(self) -> TexelFormat {
        TexelFormat { number: Number::Uint, bits: [8 * self.seen.bytes() as u8, 0, 0, 0] }
    }
}

impl Lowerer<'_> {
    fn reinterpreted(&mut self, value: Term, from: TexelFormat, to: TexelFormat) -> Term {
        if from == to {
            return value;
        }
        let bits = self.texel_bits(from, value);
        let bits = self.recut(bits, from, to);
        self.texel_value(to, bits)
    }

    /// Points the lookup at the word that holds its texel, and gives the texel's first bit in that word.
    fn find_in_word(&mut self, lookup: &mut Lookup, conversion: Conversion) -> Term {
        let (index, each) = (Term::from(lookup.coordinate()), conversion.texels_each());
        let word = self.term(index >> each.ilog2());
        lookup.set(Role::Coordinate, word.operand());
        self.term((index.to(ScalarKind::Uint) & (each - 1)) * (8 * conversion.seen.bytes()))
    }

    pub(in crate::lower) fn converted_load(&mut self, lookup: &mut Lookup, conversion: Conversion) -> Term {
        let shift = conversion.is_packed.then(|| self.find_in_word(lookup, conversion));
        let ty = Type::Vector(lookup.texture.held_kind, 4);
        let held = Term(self.texel(lookup, TextureOperation::Load, ty).expect("a load has a result"), ty);
        let value = match shift {
            Some(shift) => {
                let shifted = self.term((held >> shift) & conversion.as_word().greatest()[0]);
                self.reinterpreted(shifted, conversion.as_word(), conversion.seen)
            }
            None => {
                let value = self.decoded(conversion.texture, held);
                self.reinterpreted(value, conversion.texture.format, conversion.seen)
            }
        };
        self.own_channels(conversion.seen, value)
    }

    pub(in crate::lower) fn converted_store(&mut self, lookup: &mut Lookup, conversion: Conversion) {
        let data = Term::from(lookup.get(Role::Data).expect("a store has data"));
        let value = self.clamped(conversion.seen, data);
        if conversion.is_packed {
            return self.store_in_word(lookup, conversion, value);
        }
        let value = self.reinterpreted(value, conversion.seen, conversion.texture.format);
        let value = self.own_channels(conversion.texture.format, value);
        let held = self.rounded(conversion.texture, value);
        lookup.set(Role::Data, held.operand());
        self.texel(lookup, TextureOperation::Store, Type::Void);
    }

    /// Other invocations may be storing the rest of the word, so it is swapped until nobody has come between.
    fn store_in_word(&mut self, lookup: &mut Lookup, conversion: Conversion, value: Term) {
        let (word, shift) = (conversion.as_word(), self.find_in_word(lookup, conversion));
        let bits = self.reinterpreted(value, conversion.seen, word);
        let (field, mask) = (self.term(bits.lane(0) << shift), self.term(Formula::from(word.greatest()[0]) << shift));
        let guess = self.zero(Type::UINT);
        let expected = self.variable_with((guess, Type::UINT));
        let body = self.block(|lowerer| {
            let old = lowerer.loaded(expected, Type::UINT);
            let new = lowerer.term((old & mask.complement()) | field);
            lookup.set(Role::Expected, old.operand());
            lookup.set(Role::Data, new.operand());
            let found = Term(lowerer.image_atomic(lookup, AtomicOperation::CompareSwap, Type::UINT), Type::UINT);
            let was_disturbed = lowerer.term(differs(found, old));
            lowerer.break_unless(was_disturbed.0);
            lowerer.store_pointer(expected, found.0);
        });
        self.push(naga::Statement::Loop { body, continuing: naga::Block::new(), break_if: None });
    }
}
