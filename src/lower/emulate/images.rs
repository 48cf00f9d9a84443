//! Loads and stores of an image whose texture is held in another format.

use crate::emulation::{Holder, ImageEmulation, Number, TexelFormat, Texels};
use crate::glsl::builtins::textures::{Role, TextureOperation};
use crate::glsl::builtins::{AtomicOperation, BuiltinFunction};
use crate::glsl::types::Type;
use crate::lower::formula::*;
use crate::lower::lookup::Lookup;
use crate::lower::{Lowerer, Value};
use crate::reflect::{ImageFormat, ScalarKind};

/// The formats that a texel goes through.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Conversion {
    /// The image's.
    seen: TexelFormat,
    texture: Texels,
}

impl Conversion {
    pub fn new(seen: ImageFormat, ImageEmulation { texture, held_as }: ImageEmulation) -> Self {
        let (seen, mut texture) = (seen.texels(), Texels::held_in(texture.texels(), held_as.texels()));
        if texture.format != seen && texture.holder == Holder::Integers {
            // The integers are the bits already, and -128 would not survive as a fraction.
            let number = if texture.format.number.is_signed() { Number::Int } else { Number::Uint };
            texture = Texels { format: TexelFormat { number, ..texture.format }, holder: Holder::Wider };
        }
        Self { seen, texture }
    }

    pub fn holds_float_as_word(self) -> bool {
        self.seen == ImageFormat::R32f.texels() && self.texture.format == ImageFormat::R32ui.texels()
    }

    pub fn reinterprets(self) -> bool {
        self.seen != self.texture.format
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

    pub(in crate::lower) fn converted_load(&mut self, lookup: &Lookup, conversion: Conversion) -> Term {
        let ty = Type::Vector(lookup.texture.held_kind, 4);
        let held = Term(self.texel(lookup, TextureOperation::Load, ty).expect("a load has a result"), ty);
        let value = self.decoded(conversion.texture, held);
        let value = self.reinterpreted(value, conversion.texture.format, conversion.seen);
        self.own_channels(conversion.seen, value)
    }

    /// `imageAtomicExchange` on a float image that is bound as words, since few drivers exchange floats.
    pub(in crate::lower) fn exchange_bits(&mut self, lookup: &mut Lookup) -> Value {
        let data = Term::from(lookup.get(Role::Data).expect("an exchange has data"));
        lookup.set(Role::Data, self.term(data.bits_as(ScalarKind::Uint)).operand());
        let old = self
            .texel(lookup, TextureOperation::Atomic(AtomicOperation::Exchange), Type::UINT)
            .expect("it has a result");
        self.term(Term(old, Type::UINT).bits_as(ScalarKind::Float)).0
    }

    /// `imageLoad` through the sampler that stands for a multisampled image. It gives zeros outside the image.
    pub(in crate::lower) fn load_sample(&mut self, lookup: &mut Lookup, result: Type) -> Value {
        let size = Term(self.texture_size(lookup, None), Type::sized(ScalarKind::Int, lookup.shape.size_len()));
        let samples = Term(self.texture_samples(lookup), Type::INT);
        let [coordinate, sample] =
            [lookup.coordinate(), lookup.get(Role::Sample).expect("a sample is named")].map(Term::from);
        let address = join([coordinate.into(), sample.into()]).to(ScalarKind::Uint);
        let each_inside = self.term(less(address, join([size.into(), samples.into()]).to(ScalarKind::Uint)));
        let inside = self.pure_builtin(BuiltinFunction::All, Type::BOOL, [each_inside.operand()].into_iter().collect());
        let zero = Term(self.zero(result), result);
        let fetch = |lowerer: &mut Self| {
            Term(lowerer.access_texel(lookup, TextureOperation::Fetch, result).expect("it has a result"), result)
        };
        self.unless(zero, Term(inside, Type::BOOL).into(), fetch).0
    }

    pub(in crate::lower) fn converted_store(&mut self, lookup: &mut Lookup, conversion: Conversion) {
        let data = Term::from(lookup.get(Role::Data).expect("a store has data"));
        let value = self.clamped(conversion.seen, data);
        let value = self.reinterpreted(value, conversion.seen, conversion.texture.format);
        let value = self.own_channels(conversion.texture.format, value);
        let held = self.rounded(conversion.texture, value);
        lookup.set(Role::Data, held.operand());
        self.texel(lookup, TextureOperation::Store, Type::Void);
    }
}
