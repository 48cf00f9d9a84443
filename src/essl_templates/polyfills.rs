//! The built-in functions that ESSL 3.00 lacks, defined under their own names so that SPIRV-Cross's calls find them.
//!
//! In a template, `$F`, `$I` and `$U` are the float, int and uint types of the call's size, and `$T` is each of the
//! last two in turn.

use crate::glsl::builtins::BuiltinFunction as F;

/// No polyfill has more, with those that it calls.
pub(crate) const MOST_OPERATIONS: u32 = 64;

const BIT_COUNT: &str = "$I bitCount($T x) {
    $U v = $U(x);
    v -= (v >> 1) & 0x55555555u;
    v = (v & 0x33333333u) + ((v >> 2) & 0x33333333u);
    return $I((((v + (v >> 4)) & 0x0F0F0F0Fu) * 0x01010101u) >> 24);
}";

const FIND_MSB: &str = "$I findMSB($U v) {
    v |= v >> 1; v |= v >> 2; v |= v >> 4; v |= v >> 8; v |= v >> 16;
    return bitCount(v) - 1;
}
$I findMSB($I x) { return findMSB($U(x ^ (x >> 31))); }";

const FIND_LSB: &str = "$I findLSB($T x) { return findMSB($U(x) & (~$U(x) + 1u)); }";

const EXTRACT: &str = "$T bitfieldExtract($T x, int offset, int bits) {
    return bits == 0 ? $T(0) : (x << (32 - offset - bits)) >> (32 - bits);
}";

const INSERT: &str = "$T bitfieldInsert($T base, $T insert, int offset, int bits) {
    uint mask = bits == 0 ? 0u : (0xFFFFFFFFu >> (32 - bits)) << offset;
    return $T(($U(base) & ~mask) | (($U(insert) << offset) & mask));
}";

const REVERSE: &str = "$T bitfieldReverse($T x) {
    $U v = $U(x);
    v = ((v >> 1) & 0x55555555u) | ((v & 0x55555555u) << 1);
    v = ((v >> 2) & 0x33333333u) | ((v & 0x33333333u) << 2);
    v = ((v >> 4) & 0x0F0F0F0Fu) | ((v & 0x0F0F0F0Fu) << 4);
    v = ((v >> 8) & 0x00FF00FFu) | ((v & 0x00FF00FFu) << 8);
    return $T((v >> 16) | (v << 16));
}";

const LDEXP: &str = "$F ldexp($F x, $I exponent) {
    $I e = clamp(exponent, -252, 254);
    return x * intBitsToFloat(((e >> 1) + 127) << 23) * intBitsToFloat((e - (e >> 1) + 127) << 23);
}";

const FREXP: &str = "$F frexp($F x, out $I exponent) {
    $I bits = floatBitsToInt(x), nonzero = $I(sign(abs(x)));
    exponent = (((bits >> 23) & 255) - 126) * nonzero;
    return intBitsToFloat((bits & ~0x7F800000) | (nonzero * 0x3F000000));
}";

const BYTES: &str = "uint glslate_packBytes(vec4 v) {
    uvec4 b = (uvec4(ivec4(roundEven(v))) & 255u) << uvec4(0, 8, 16, 24);
    return b.x | b.y | b.z | b.w;
}
uint packUnorm4x8(vec4 v) { return glslate_packBytes(clamp(v, 0.0, 1.0) * 255.0); }
uint packSnorm4x8(vec4 v) { return glslate_packBytes(clamp(v, -1.0, 1.0) * 127.0); }
vec4 unpackUnorm4x8(uint p) { return vec4((uvec4(p) >> uvec4(0, 8, 16, 24)) & 255u) / 255.0; }
vec4 unpackSnorm4x8(uint p) { return max(vec4(ivec4(uvec4(p) << uvec4(24, 16, 8, 0)) >> 24) / 127.0, -1.0); }";

/// A function's templates, each after those that it calls.
fn templates(function: F) -> &'static [&'static str] {
    match function {
        F::BitCount => &[BIT_COUNT],
        F::FindMsb => &[BIT_COUNT, FIND_MSB],
        F::FindLsb => &[BIT_COUNT, FIND_MSB, FIND_LSB],
        F::BitfieldExtract => &[EXTRACT],
        F::BitfieldInsert => &[INSERT],
        F::BitfieldReverse => &[REVERSE],
        F::Ldexp => &[LDEXP],
        F::Frexp => &[FREXP],
        F::PackUnorm4x8 | F::PackSnorm4x8 | F::UnpackUnorm4x8 | F::UnpackSnorm4x8 => &[BYTES],
        _ => &[],
    }
}

/// Adds to `definitions` what a call with `size` components needs.
pub(crate) fn define(function: F, size: u8, definitions: &mut Vec<String>) {
    let named = |scalar: &str, vector: &str| if size == 1 { scalar.to_owned() } else { format!("{vector}{size}") };
    for template in templates(function) {
        for integer in ["$U", "$I"] {
            let sized = template.replace("$T", integer).replace("$F", &named("float", "vec"));
            let definition = sized.replace("$I", &named("int", "ivec")).replace("$U", &named("uint", "uvec"));
            if !definitions.contains(&definition) {
                definitions.push(definition);
            }
        }
    }
}
