//! The value of a numeric literal.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    /// Wider than its type, so that the caller can say when it does not fit.
    Int(u64),
    Uint(u64),
    Float {
        value: f32,
        suffixed: bool,
    },
    /// `1f`, which has the suffix of a float and the digits of an integer.
    FloatWithoutPoint(f32),
    Double(f64),
    Int64(u64),
    Uint64(u64),
}

pub(crate) fn parse(text: &str) -> Option<Number> {
    if let Some(digits) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        return integer(digits, 16);
    }
    let is_real = text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
    if let Some(digits) = text.strip_suffix("lf").or_else(|| text.strip_suffix("LF")) {
        return digits.parse().ok().filter(|_| is_real).map(Number::Double);
    }
    match text.strip_suffix(['f', 'F']) {
        Some(digits) if is_real => Some(Number::Float { value: digits.parse().ok()?, suffixed: true }),
        Some(digits) => digits.parse().ok().map(Number::FloatWithoutPoint),
        None if is_real => Some(Number::Float { value: text.parse().ok()?, suffixed: false }),
        None => integer(text, if text.starts_with('0') { 8 } else { 10 }),
    }
}

fn integer(text: &str, radix: u32) -> Option<Number> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let value = match u64::from_str_radix(digits, radix) {
        Ok(value) => value,
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => u64::MAX,
        Err(_) => return None,
    };
    match &text[digits.len()..] {
        "" => Some(Number::Int(value)),
        "u" | "U" => Some(Number::Uint(value)),
        "l" | "L" => Some(Number::Int64(value)),
        "ul" | "UL" => Some(Number::Uint64(value)),
        _ => None,
    }
}
