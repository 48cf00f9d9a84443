//! Reads sixteen bytes at a time. A loop over single bytes would mispredict the end of nearly every word.

use wide::u8x16;

pub(super) const WINDOW_BYTES: usize = 16;

/// The first bytes of `text`, with zeros past its end.
#[inline(always)]
fn window(text: &[u8]) -> [u8; WINDOW_BYTES] {
    match text.first_chunk() {
        Some(&window) => window,
        None => padded(text),
    }
}

#[cold]
#[inline(never)]
fn padded(text: &[u8]) -> [u8; WINDOW_BYTES] {
    let mut window = [0; WINDOW_BYTES];
    window[..text.len()].copy_from_slice(text);
    window
}

/// As much of `text[..len]` as fits in a number, with zeros past its end.
#[inline(always)]
pub(super) fn head(text: &[u8], len: usize) -> u128 {
    static MASKS: [u128; WINDOW_BYTES + 1] = {
        let mut masks = [0; WINDOW_BYTES + 1];
        let mut len = 1;
        while len <= WINDOW_BYTES {
            masks[len] = masks[len - 1] << 8 | 0xFF;
            len += 1;
        }
        masks
    };
    u128::from_le_bytes(window(text)) & MASKS[len.min(WINDOW_BYTES)]
}

#[inline(always)]
fn equal(bytes: u8x16, wanted: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(wanted))
}

#[inline(always)]
fn within(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    let distances = bytes - u8x16::splat(first);
    distances.min(u8x16::splat(last - first)).simd_eq(distances)
}

/// Where the bytes that pass a test end. A zero must fail it.
#[inline(always)]
fn run_end(text: &[u8], mut at: usize, test: impl Fn(u8x16) -> u8x16) -> usize {
    loop {
        let run = test(u8x16::from_array(window(&text[at..]))).to_bitmask().trailing_ones() as usize;
        at += run;
        if run < WINDOW_BYTES {
            return at;
        }
    }
}

/// Past letters, digits and underscores.
#[inline(always)]
pub(super) fn word_end(text: &[u8], at: usize) -> usize {
    const LOWER_CASE: u8x16 = u8x16::splat(b'a' - b'A');
    run_end(text, at, |bytes| within(bytes | LOWER_CASE, b'a', b'z') | within(bytes, b'0', b'9') | equal(bytes, b'_'))
}

/// Past spaces and tabs.
#[inline(always)]
pub(super) fn blanks_end(text: &[u8], at: usize) -> usize {
    run_end(text, at, |bytes| equal(bytes, b' ') | equal(bytes, b'\t'))
}

/// Past those, the ends of lines, and form feeds.
#[inline(always)]
pub(super) fn white_space_end(text: &[u8], at: usize) -> usize {
    run_end(text, at, |bytes| equal(bytes, b' ') | within(bytes, b'\t', b'\r'))
}

/// Up to a `/`, the end of a line, or a zero.
#[inline(always)]
pub(super) fn plain_text_end(text: &[u8], at: usize) -> usize {
    run_end(text, at, |bytes| !(equal(bytes, b'/') | equal(bytes, b'\n') | equal(bytes, b'\r') | equal(bytes, 0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_ends_at_the_first_other_byte_wherever_that_is() {
        type Run = (fn(&[u8], usize) -> usize, u8, fn(u8) -> bool);
        let runs: [Run; 4] = [
            (word_end, b'x', |byte| byte.is_ascii_alphanumeric() || byte == b'_'),
            (blanks_end, b' ', |byte| b" \t".contains(&byte)),
            (white_space_end, b' ', |byte| b" \t\n\x0B\x0C\r".contains(&byte)),
            (plain_text_end, b'x', |byte| !b"/\n\r\0".contains(&byte)),
        ];
        for (end_of, filler, continues) in runs {
            for (length, byte) in (0..3 * WINDOW_BYTES).flat_map(|length| (0..=255).map(move |byte| (length, byte))) {
                let text = [&b"/"[..], &vec![filler; length], &[byte]].concat();
                assert_eq!(end_of(&text, 1), 1 + length + usize::from(continues(byte)), "{text:?}");
            }
        }
    }
}
