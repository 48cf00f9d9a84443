//! ESSL gives some built-ins less than high precision, which must not spread to the arithmetic on their results.

use crate::harness::compute;

#[test]
fn bit_counts_and_positions_have_all_32_bits() {
    compute(
        "",
        "put(findMSB(three + 70) * 100000); put(1 + (findLSB(two * 8) << 20)); put(bitCount(three) << 20);
         put(ivec2(1, -387360474) / bitCount(uvec2(1, three)));",
    )
    .check();
}

#[test]
fn unpacked_floats_have_all_their_digits() {
    compute(
        "",
        "uint word = uint(three) * 0x11D3A74Du;
         near(unpackUnorm4x8(word) * 1.2345); near(unpackSnorm4x8(word) * 1.2345); near(unpackHalf2x16(word) * 1e6);",
    )
    .check();
}

#[test]
fn bitfields_of_literals_have_all_32_bits() {
    compute(
        "",
        "put(bitfieldExtract(65535, one, 16)); put(bitfieldExtract(0x7FFFFFFFu, one, 17));
         put(bitfieldInsert(0x12345678, 0x7654321, three, 20));",
    )
    .check();
}
