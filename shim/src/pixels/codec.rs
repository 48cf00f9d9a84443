//! One pixel to numbers and back.

use bytemuck::pod_read_unaligned as read;
use half::f16;

use super::layout::{Class, Encoding, Layout, Scalar};

/// Red, green, blue and alpha; or depth and stencil. An `f64` holds every 32-bit integer.
pub type Texel = [f64; 4];

const DEPTH24_MAX: f64 = 0xFF_FFFF as f64;
/// The place and mantissa width of each channel of `GL_R11F_G11F_B10F`.
const SMALL_FLOATS: [(u32, u32); 3] = [(0, 6), (11, 6), (22, 5)];

pub fn decode(layout: Layout, bytes: &[u8]) -> Texel {
    let mut texel = [0.0, 0.0, 0.0, 1.0];
    let normalized = is_normalized(layout);
    match layout.encoding {
        Encoding::Array(scalar) => {
            for (&channel, bytes) in layout.channels.iter().zip(bytes.chunks_exact(scalar.bytes())) {
                texel[channel] = decode_scalar(scalar, normalized, bytes);
            }
        }
        Encoding::Packed { bits, reversed } => {
            let word = decode_scalar(word_type(layout), false, bytes) as u32;
            for (&channel, (shift, max)) in layout.channels.iter().zip(fields(bits, reversed)) {
                texel[channel] = f64::from(word >> shift & max) / if normalized { f64::from(max) } else { 1.0 };
            }
        }
        Encoding::R11G11B10Float => {
            texel[..3].copy_from_slice(&unpack_floats(read(bytes)).map(f64::from));
        }
        Encoding::SharedExponent => {
            let word: u32 = read(bytes);
            for (index, value) in texel[..3].iter_mut().enumerate() {
                *value = f64::from(word >> (9 * index) & 0x1FF) * 2f64.powi((word >> 27) as i32 - 24);
            }
        }
        Encoding::Depth24Stencil8 => {
            let word: u32 = read(bytes);
            (texel[0], texel[1]) = (f64::from(word >> 8) / DEPTH24_MAX, f64::from(word & 0xFF));
        }
        Encoding::Depth32FloatStencil8 => {
            (texel[0], texel[1]) = (read::<f32>(&bytes[..4]).into(), f64::from(read::<u32>(&bytes[4..]) & 0xFF));
        }
    }
    if layout.is_luminance() {
        (texel[1], texel[2]) = (texel[0], texel[0]);
    }
    texel
}

/// `GL_UNSIGNED_INT_10F_11F_11F_REV`
pub fn unpack_floats(word: u32) -> [f32; 3] {
    SMALL_FLOATS.map(|(shift, mantissa)| {
        let field = word >> shift & ((1 << (mantissa + 5)) - 1);
        f16::from_bits((field << (10 - mantissa)) as u16).into()
    })
}

pub fn encode(layout: Layout, texel: Texel, bytes: &mut [u8]) {
    let normalized = is_normalized(layout);
    let word = match layout.encoding {
        Encoding::Array(scalar) => {
            for (&channel, bytes) in layout.channels.iter().zip(bytes.chunks_exact_mut(scalar.bytes())) {
                encode_scalar(scalar, normalized, texel[channel], bytes);
            }
            return;
        }
        Encoding::Depth32FloatStencil8 => {
            encode_scalar(Scalar::F32, false, texel[0], &mut bytes[..4]);
            return encode_scalar(Scalar::U32, false, texel[1], &mut bytes[4..]);
        }
        Encoding::Packed { bits, reversed } => {
            let field = |(&channel, (shift, max)): (&usize, (u32, u32))| {
                let scaled = texel[channel] * if normalized { f64::from(max) } else { 1.0 };
                (scaled.round() as u32).min(max) << shift
            };
            layout.channels.iter().zip(fields(bits, reversed)).map(field).sum()
        }
        Encoding::R11G11B10Float => texel
            .iter()
            .zip(SMALL_FLOATS)
            .map(|(&value, (shift, mantissa))| small_float(value, mantissa) << shift)
            .sum(),
        Encoding::SharedExponent => shared_exponent(texel),
        Encoding::Depth24Stencil8 => {
            ((texel[0].clamp(0.0, 1.0) * DEPTH24_MAX).round() as u32) << 8 | texel[1] as u32 & 0xFF
        }
    };
    encode_scalar(word_type(layout), false, word.into(), bytes);
}

fn is_normalized(layout: Layout) -> bool {
    matches!(layout.class, Class::Color | Class::Depth)
}

fn word_type(layout: Layout) -> Scalar {
    match layout.word_bytes() {
        1 => Scalar::U8,
        2 => Scalar::U16,
        _ => Scalar::U32,
    }
}

/// The shift and greatest value of each field of a packed word.
fn fields(bits: &'static [u32], reversed: bool) -> impl Iterator<Item = (u32, u32)> {
    bits.iter().enumerate().map(move |(index, width)| {
        let below = if reversed { &bits[..index] } else { &bits[index + 1..] };
        (below.iter().sum(), (1 << width) - 1)
    })
}

/// The integer that stands for 1.0.
fn unit(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::U8 => u8::MAX.into(),
        Scalar::I8 => i8::MAX.into(),
        Scalar::U16 => u16::MAX.into(),
        Scalar::I16 => i16::MAX.into(),
        Scalar::U32 => u32::MAX.into(),
        Scalar::I32 => i32::MAX.into(),
        Scalar::F16 | Scalar::F32 => 1.0,
    }
}

fn decode_scalar(scalar: Scalar, normalized: bool, bytes: &[u8]) -> f64 {
    let value: f64 = match scalar {
        Scalar::U8 => bytes[0].into(),
        Scalar::I8 => read::<i8>(bytes).into(),
        Scalar::U16 => read::<u16>(bytes).into(),
        Scalar::I16 => read::<i16>(bytes).into(),
        Scalar::U32 => read::<u32>(bytes).into(),
        Scalar::I32 => read::<i32>(bytes).into(),
        Scalar::F16 => return f16::from_bits(read(bytes)).into(),
        Scalar::F32 => return read::<f32>(bytes).into(),
    };
    if normalized { (value / unit(scalar)).max(-1.0) } else { value }
}

pub fn encode_scalar(scalar: Scalar, normalized: bool, value: f64, bytes: &mut [u8]) {
    // The casts below saturate, which is the clamping that GL asks for.
    let integer = if normalized { (value.max(-1.0) * unit(scalar)).round() } else { value };
    match scalar {
        Scalar::U8 => bytes[0] = integer as u8,
        Scalar::I8 => bytes[0] = integer as i8 as u8,
        Scalar::U16 => bytes.copy_from_slice(&(integer as u16).to_ne_bytes()),
        Scalar::I16 => bytes.copy_from_slice(&(integer as i16).to_ne_bytes()),
        Scalar::U32 => bytes.copy_from_slice(&(integer as u32).to_ne_bytes()),
        Scalar::I32 => bytes.copy_from_slice(&(integer as i32).to_ne_bytes()),
        Scalar::F16 => bytes.copy_from_slice(&f16::from_f64(value).to_ne_bytes()),
        Scalar::F32 => bytes.copy_from_slice(&(value as f32).to_ne_bytes()),
    }
}

/// A half float with no sign and a shorter mantissa.
fn small_float(value: f64, mantissa: u32) -> u32 {
    let infinity = 0x1F << mantissa;
    match value {
        _ if value.is_nan() => infinity | 1,
        f64::INFINITY => infinity,
        ..=0.0 => 0,
        _ => {
            let dropped = 10 - mantissa;
            let rounded = (u32::from(f16::from_f64(value).to_bits()) + (1 << (dropped - 1))) >> dropped;
            rounded.min(infinity - 1)
        }
    }
}

fn shared_exponent(texel: Texel) -> u32 {
    const GREATEST: f64 = 65408.0;
    let color = [0, 1, 2].map(|channel| if texel[channel] > 0.0 { texel[channel].min(GREATEST) } else { 0.0 });
    let mantissa = |value: f64, exponent: u32| (value / 2f64.powi(exponent as i32 - 24)).round() as u32;
    let brightest = color.into_iter().fold(0.0, f64::max);
    let exponent = (0..31).find(|&exponent| mantissa(brightest, exponent) < 512).unwrap_or(31);
    let [red, green, blue] = color.map(|value| mantissa(value, exponent));
    red | green << 9 | blue << 18 | exponent << 27
}
