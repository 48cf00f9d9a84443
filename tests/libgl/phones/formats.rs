//! Internal formats, and what the specification says each makes of a value.

use std::array;

use crate::scenario::Tolerance;

pub type Texel = [f64; 4];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Unorm,
    Snorm,
    Float,
    Int,
    Uint,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub name: &'static str,
    pub internal: u32,
    pub kind: Kind,
    /// Zero for a channel that the format lacks.
    pub bits: [i32; 4],
}

macro_rules! formats {
    ($(#[$about:meta])* $list:ident = $($name:ident: $kind:ident $bits:expr,)*) => {
        $(pub const $name: Format =
            Format { name: stringify!($name), internal: glow::$name, kind: Kind::$kind, bits: $bits };)*
        $(#[$about])*
        pub const $list: &[Format] = &[$($name),*];
    };
}

formats! {
    /// Every format that Iris lets a shader pack name. Its `RGBA` is `RGBA8`.
    PACK_FORMATS =
    R8: Unorm [8, 0, 0, 0],
    RG8: Unorm [8, 8, 0, 0],
    RGB8: Unorm [8, 8, 8, 0],
    RGBA8: Unorm [8, 8, 8, 8],
    R8_SNORM: Snorm [8, 0, 0, 0],
    RG8_SNORM: Snorm [8, 8, 0, 0],
    RGB8_SNORM: Snorm [8, 8, 8, 0],
    RGBA8_SNORM: Snorm [8, 8, 8, 8],
    R16: Unorm [16, 0, 0, 0],
    RG16: Unorm [16, 16, 0, 0],
    RGB16: Unorm [16, 16, 16, 0],
    RGBA16: Unorm [16, 16, 16, 16],
    R16_SNORM: Snorm [16, 0, 0, 0],
    RG16_SNORM: Snorm [16, 16, 0, 0],
    RGB16_SNORM: Snorm [16, 16, 16, 0],
    RGBA16_SNORM: Snorm [16, 16, 16, 16],
    R16F: Float [16, 0, 0, 0],
    RG16F: Float [16, 16, 0, 0],
    RGB16F: Float [16, 16, 16, 0],
    RGBA16F: Float [16, 16, 16, 16],
    R32F: Float [32, 0, 0, 0],
    RG32F: Float [32, 32, 0, 0],
    RGB32F: Float [32, 32, 32, 0],
    RGBA32F: Float [32, 32, 32, 32],
    R8I: Int [8, 0, 0, 0],
    RG8I: Int [8, 8, 0, 0],
    RGB8I: Int [8, 8, 8, 0],
    RGBA8I: Int [8, 8, 8, 8],
    R8UI: Uint [8, 0, 0, 0],
    RG8UI: Uint [8, 8, 0, 0],
    RGB8UI: Uint [8, 8, 8, 0],
    RGBA8UI: Uint [8, 8, 8, 8],
    R16I: Int [16, 0, 0, 0],
    RG16I: Int [16, 16, 0, 0],
    RGB16I: Int [16, 16, 16, 0],
    RGBA16I: Int [16, 16, 16, 16],
    R16UI: Uint [16, 0, 0, 0],
    RG16UI: Uint [16, 16, 0, 0],
    RGB16UI: Uint [16, 16, 16, 0],
    RGBA16UI: Uint [16, 16, 16, 16],
    R32I: Int [32, 0, 0, 0],
    RG32I: Int [32, 32, 0, 0],
    RGB32I: Int [32, 32, 32, 0],
    RGBA32I: Int [32, 32, 32, 32],
    R32UI: Uint [32, 0, 0, 0],
    RG32UI: Uint [32, 32, 0, 0],
    RGB32UI: Uint [32, 32, 32, 0],
    RGBA32UI: Uint [32, 32, 32, 32],
    RGBA2: Unorm [2, 2, 2, 2],
    RGBA4: Unorm [4, 4, 4, 4],
    R3_G3_B2: Unorm [3, 3, 2, 0],
    RGB5_A1: Unorm [5, 5, 5, 1],
    RGB565: Unorm [5, 6, 5, 0],
    RGB10_A2: Unorm [10, 10, 10, 2],
    RGB10_A2UI: Uint [10, 10, 10, 2],
    R11F_G11F_B10F: Float [11, 11, 10, 0],
    RGB9_E5: Float [9, 9, 9, 0],
}

formats! {
    DEPTH_FORMATS =
    DEPTH_COMPONENT16: Unorm [16, 0, 0, 0],
    DEPTH_COMPONENT24: Unorm [24, 0, 0, 0],
    DEPTH_COMPONENT32: Unorm [32, 0, 0, 0],
    DEPTH_COMPONENT32F: Float [32, 0, 0, 0],
    DEPTH24_STENCIL8: Unorm [24, 0, 0, 0],
}

/// What a channel reads as when the format lacks it.
const ABSENT: Texel = [0.0, 0.0, 0.0, 1.0];

impl Format {
    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Int | Kind::Uint)
    }

    pub fn is_normalised(self) -> bool {
        matches!(self.kind, Kind::Unorm | Kind::Snorm)
    }

    pub fn is_depth(self) -> bool {
        DEPTH_FORMATS.contains(&self)
    }

    pub fn channels(self) -> usize {
        self.bits.iter().filter(|&&bits| bits > 0).count()
    }

    pub fn texel_bits(self) -> i32 {
        if self == RGB9_E5 { 32 } else { self.bits.iter().sum() }
    }

    /// A driver may hold these with more bits than their names say, and drivers do.
    fn is_coarse(self) -> bool {
        self.bits[0] < 8
    }

    /// The layout qualifier of an image in this format, if GL has one.
    pub fn image_layout(self) -> Option<String> {
        let has_one = self == R11F_G11F_B10F || (self.channels() != 3 && !self.is_coarse());
        has_one.then(|| self.name.to_lowercase())
    }

    /// What comes before `vec4`, `sampler2D` and `image2D` in GLSL.
    pub fn prefix(self) -> &'static str {
        match self.kind {
            Kind::Int => "i",
            Kind::Uint => "u",
            _ => "",
        }
    }

    /// The format of four channels that holds every value of this one.
    pub fn widest(self) -> Self {
        match self.kind {
            Kind::Int => RGBA32I,
            Kind::Uint => RGBA32UI,
            _ => RGBA32F,
        }
    }

    /// The greatest integer that a channel stores. Not for floats.
    pub fn greatest_code(self, channel: usize) -> f64 {
        let sign_bits = i32::from(matches!(self.kind, Kind::Snorm | Kind::Int));
        2f64.powi(self.bits[channel] - sign_bits) - 1.0
    }

    /// The least and the greatest value of a channel.
    pub fn range(self, channel: usize) -> (f64, f64) {
        match self.kind {
            Kind::Unorm => (0.0, 1.0),
            Kind::Snorm => (-1.0, 1.0),
            Kind::Float if self.bits[channel] < 16 => (0.0, f64::INFINITY),
            Kind::Float => (f64::NEG_INFINITY, f64::INFINITY),
            Kind::Int => (-self.greatest_code(channel) - 1.0, self.greatest_code(channel)),
            Kind::Uint => (0.0, self.greatest_code(channel)),
        }
    }

    /// The distance from a value to the next one that the channel holds.
    pub fn step_at(self, channel: usize, value: f64) -> f64 {
        let fraction_bits = match (self.kind, self.bits[channel]) {
            (Kind::Unorm | Kind::Snorm, _) => return 1.0 / self.greatest_code(channel),
            (Kind::Int | Kind::Uint, _) => return 1.0,
            // The exponent is shared, and the scenarios' values are below two.
            (Kind::Float, 9) => return 1.0 / 256.0,
            (Kind::Float, 32) => 23,
            (Kind::Float, 16) => 10,
            (Kind::Float, bits) => bits - 5,
        };
        (value.abs().log2().floor().max(-14.0) - f64::from(fraction_bits)).exp2()
    }

    /// A texel after it is clamped and rounded to the nearest value, with only this format's channels.
    pub fn stored(self, texel: Texel) -> Texel {
        array::from_fn(|channel| {
            if self.bits[channel] == 0 {
                return ABSENT[channel];
            }
            let (least, greatest) = self.range(channel);
            let value = texel[channel].clamp(least, greatest);
            let step = self.step_at(channel, value);
            if value.is_finite() { (value / step).round() * step } else { value }
        })
    }

    pub fn all_stored(self, texels: &[Texel]) -> Vec<Texel> {
        texels.iter().map(|&texel| self.stored(texel)).collect()
    }

    /// Random texels that the format holds exactly. The channels that it lacks have values too, which it must drop.
    pub fn texels(self, count: usize, seed: u64) -> Vec<Texel> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut value = |channel: usize| {
            let channel = if self.bits[channel] == 0 { 0 } else { channel };
            let (least, greatest) = match self.range(channel) {
                _ if self.is_depth() => (0.0, 1.0),
                (least, _) if self.kind == Kind::Float => (least.max(-1.9), 1.9),
                range => range,
            };
            self.stored([least + random.f64() * (greatest - least); 4])[channel]
        };
        (0..count).map(|_| array::from_fn(&mut value)).collect()
    }

    /// For values that the format holds exactly: only the conversion to a 32-bit float may round.
    pub fn exactly(self) -> Tolerance {
        match self.kind {
            _ if self.is_coarse() => 0.02.into(),
            Kind::Unorm | Kind::Snorm => 3e-7.into(),
            _ => Tolerance::default(),
        }
    }

    /// For `imageLoad`, which Mesa's GLES rounds to half floats from an 8-bit normalised format.
    pub fn as_loaded(self) -> Tolerance {
        if self.is_normalised() && self.bits[0] == 8 { 4.9e-4.into() } else { self.exactly() }
    }

    /// So many steps of each channel, but no less than 32-bit arithmetic may lose.
    pub fn steps(self, count: f64) -> Tolerance {
        Tolerance(array::from_fn(|channel| match self.bits[channel] {
            _ if self.is_integer() => 0.0,
            0 => 1e-6,
            _ => (count * self.step_at(channel, 1.0).max(1e-6)) as f32 * 1.01,
        }))
    }
}

/// The mean of some texels.
pub fn mean(texels: &[Texel]) -> Texel {
    array::from_fn(|channel| texels.iter().map(|texel| texel[channel]).sum::<f64>() / texels.len() as f64)
}

/// The next mipmap level of a square image.
pub fn halved(texels: &[Texel]) -> Vec<Texel> {
    let side = texels.len().isqrt();
    let corners = (0..side).step_by(2).flat_map(|y| (0..side).step_by(2).map(move |x| y * side + x));
    corners.map(|corner| mean(&[0, 1, side, side + 1].map(|offset| texels[corner + offset]))).collect()
}
