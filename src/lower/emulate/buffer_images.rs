//! A buffer image as a storage block of words, which has every format and no limit to its length.

use naga::Statement;
use spirv::Op;

use crate::device::Spender;
use crate::emulation::{Number, TexelFormat};
use crate::glsl::builtins::AtomicOperation;
use crate::glsl::builtins::textures::{Role, TextureOperation};
use crate::glsl::types::Type;
use crate::lower::builtin::atomic_op;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::*;
use crate::lower::lookup::Lookup;
use crate::lower::{Lowerer, Value};
use crate::reflect::ScalarKind;

const WORD_BYTES: u32 = 4;

/// The bits of a whole texel, as words or as the low part of one.
fn as_words(format: TexelFormat) -> TexelFormat {
    let bits = std::array::from_fn(|word| (8 * format.bytes()).saturating_sub(32 * word as u32).min(32) as u8);
    TexelFormat { number: Number::Uint, bits }
}

/// Signed atomic functions need signed words.
pub(in crate::lower) fn word_type(format: TexelFormat) -> Type {
    if format == (TexelFormat { number: Number::Int, bits: [32, 0, 0, 0] }) { Type::INT } else { Type::UINT }
}

/// Where a texel is in the block.
#[derive(Clone, Copy)]
struct Texel {
    format: TexelFormat,
    word: Term,
    /// Its first bit, if it shares its word.
    shift: Option<Term>,
}

impl Lowerer<'_> {
    pub(in crate::lower) fn access_buffer_image(
        &mut self,
        lookup: &Lookup,
        format: TexelFormat,
        operation: TextureOperation,
        result: Type,
    ) -> Option<Value> {
        let size = Term(self.per_texture_uniform(DriverUniform::TextureLevels, lookup), Type::INT);
        if operation == TextureOperation::Size {
            return Some(size.0);
        }
        let index = self.term(Term::from(lookup.coordinate()).to(ScalarKind::Uint));
        let (texel, exists) = (self.find_texel(lookup, format, index), less(index, size.to(ScalarKind::Uint)));
        if operation == TextureOperation::Store {
            let exists = self.term(exists);
            self.branch(exists.0, |lowerer| lowerer.store_texel(lookup, texel), |_| {});
            return None;
        }
        let zero = Term(self.zero(result), result);
        let access = |lowerer: &mut Self| match operation {
            TextureOperation::Atomic(operation) => lowerer.change_texel(lookup, texel, operation, result),
            _ => lowerer.load_texel(lookup, texel),
        };
        Some(self.unless(zero, exists, access).0)
    }

    fn find_texel(&mut self, lookup: &Lookup, format: TexelFormat, index: Term) -> Texel {
        let first = Term(self.per_texture_uniform(DriverUniform::FirstWord, lookup), Type::INT).to(ScalarKind::Uint);
        let bytes = format.bytes();
        if bytes >= WORD_BYTES {
            return Texel { format, word: self.term(index * (bytes / WORD_BYTES) + first), shift: None };
        }
        let each = WORD_BYTES / bytes;
        let shift = Some(self.term((index & (each - 1)) * (8 * bytes)));
        Texel { format, word: self.term((index >> each.ilog2()) + first), shift }
    }

    fn load_texel(&mut self, lookup: &Lookup, Texel { format, word, shift }: Texel) -> Term {
        let mut words = [0u32; 4].map(Formula::from);
        for (number, loaded) in (0..format.bytes().div_ceil(WORD_BYTES)).zip(&mut words) {
            let whole = if self.samples_storage() {
                self.fetch_word(Spender::Variable(lookup.resource.global), lookup.slot, word + number).into()
            } else {
                let pointer = self.word_in(lookup.texture.variable, word + number);
                self.loaded(pointer, word_type(format)).to(ScalarKind::Uint)
            };
            *loaded = shift.map_or(whole.clone(), |shift| whole >> shift);
        }
        let words = self.term(join(words));
        let bits = self.recut(words, as_words(format), format);
        let value = self.texel_value(format, bits);
        self.own_channels(format, value)
    }

    fn store_texel(&mut self, lookup: &Lookup, texel @ Texel { format, word, shift }: Texel) {
        let value = self.clamped(format, lookup.get(Role::Data).expect("a store has data").into());
        let bits = self.texel_bits(format, value);
        let words = self.recut(bits, format, as_words(format));
        if let Some(shift) = shift {
            return self.store_in_word(lookup, texel, shift, words);
        }
        for number in 0..format.bytes() / WORD_BYTES {
            let kind = word_type(format).kind().expect("a word is a number");
            let stored = self.term(words.lane(number as u8).to(kind));
            let pointer = self.word_in(lookup.texture.variable, word + number);
            self.store_pointer(pointer, stored.0);
        }
    }

    /// Other invocations may be storing the rest of the word, so it is swapped until nobody has come between.
    fn store_in_word(&mut self, lookup: &Lookup, texel: Texel, shift: Term, words: Term) {
        let field = self.term(words.lane(0) << shift);
        let mask = self.term(Formula::from(as_words(texel.format).greatest()[0]) << shift);
        let guess = self.zero(Type::UINT);
        let expected = self.variable_with((guess, Type::UINT));
        let body = self.block(|lowerer| {
            let old = lowerer.loaded(expected, Type::UINT);
            let new = lowerer.term((old & mask.complement()) | field);
            let found =
                lowerer.change_word(Op::AtomicCompareExchange, lookup.texture.variable, texel.word, &[old, new]);
            let was_disturbed = lowerer.term(differs(found, old));
            lowerer.break_unless(was_disturbed.0);
            lowerer.store_pointer(expected, found.0);
        });
        self.push(Statement::Loop { body, continuing: naga::Block::new(), break_if: None });
    }

    fn change_texel(&mut self, lookup: &Lookup, texel: Texel, operation: AtomicOperation, result: Type) -> Term {
        if texel.format.bits != [32, 0, 0, 0] {
            self.refuse("an atomic function needs an image in the format `r32i`, `r32ui` or `r32f`");
        }
        let is_float = result == Type::FLOAT;
        let data = [Role::Expected, Role::Data].into_iter().filter_map(|role| lookup.get(role)).map(Term::from);
        let data: Vec<_> =
            data.map(|own| if is_float { self.term(own.bits_as(ScalarKind::Uint)) } else { own }).collect();
        let old =
            self.change_word(atomic_op(operation, result == Type::INT), lookup.texture.variable, texel.word, &data);
        if is_float { self.term(old.bits_as(ScalarKind::Float)) } else { old }
    }
}
