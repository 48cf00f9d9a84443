//! Texels as the bytes that GL takes and gives.

use glow as gl;

use crate::formats::{Format, Kind, Texel};

/// The `type` of a pixel transfer.
#[derive(Clone, Copy)]
pub enum Scalar {
    I8 = gl::BYTE as isize,
    U8 = gl::UNSIGNED_BYTE as isize,
    I16 = gl::SHORT as isize,
    U16 = gl::UNSIGNED_SHORT as isize,
    I32 = gl::INT as isize,
    U32 = gl::UNSIGNED_INT as isize,
    F32 = gl::FLOAT as isize,
}

impl Scalar {
    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }

    fn encode(self, value: f64) -> Vec<u8> {
        match self {
            Self::F32 => (value as f32).to_le_bytes().to_vec(),
            _ => (value.round() as i64).to_le_bytes()[..self.size()].to_vec(),
        }
    }

    fn decode(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes(bytes.try_into().unwrap()).into(),
            Self::U16 => u16::from_le_bytes(bytes.try_into().unwrap()).into(),
            Self::I32 => i32::from_le_bytes(bytes.try_into().unwrap()).into(),
            Self::U32 => u32::from_le_bytes(bytes.try_into().unwrap()).into(),
            Self::F32 => f32::from_le_bytes(bytes.try_into().unwrap()).into(),
        }
    }
}

/// How texels lie in the program's memory.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub layout: u32,
    pub scalar: Scalar,
    channels: usize,
    /// The integer that stands for one.
    scale: f64,
}

impl Transfer {
    /// Four channels of 32 bits, or one for depth.
    pub fn wide(format: Format) -> Self {
        let (layout, scalar, channels) = match format.kind {
            _ if format.is_depth() => (gl::DEPTH_COMPONENT, Scalar::F32, 1),
            Kind::Int => (gl::RGBA_INTEGER, Scalar::I32, 4),
            Kind::Uint => (gl::RGBA_INTEGER, Scalar::U32, 4),
            _ => (gl::RGBA, Scalar::F32, 4),
        };
        Self { layout, scalar, channels, scale: 1.0 }
    }

    /// The format's own channels and integers, unless it is packed or has half floats.
    pub fn own(format: Format) -> Option<Self> {
        let scalar = match (format.kind, format.bits[0]) {
            (Kind::Snorm | Kind::Int, 8) => Scalar::I8,
            (Kind::Unorm | Kind::Uint, 8) => Scalar::U8,
            (Kind::Snorm | Kind::Int, 16) => Scalar::I16,
            (Kind::Unorm | Kind::Uint, 16) => Scalar::U16,
            (Kind::Int, 32) => Scalar::I32,
            (Kind::Uint, 32) => Scalar::U32,
            (Kind::Float, 32) => Scalar::F32,
            _ => return None,
        };
        let layouts = match format.is_integer() {
            true => [gl::RED_INTEGER, gl::RG_INTEGER, gl::RGB_INTEGER, gl::RGBA_INTEGER],
            false => [gl::RED, gl::RG, gl::RGB, gl::RGBA],
        };
        let scale = if format.is_normalised() { format.greatest_code(0) } else { 1.0 };
        Some(Self { layout: layouts[format.channels() - 1], scalar, channels: format.channels(), scale })
    }

    pub fn encode(self, texels: &[Texel]) -> Vec<u8> {
        let values = texels.iter().flat_map(|texel| &texel[..self.channels]);
        values.flat_map(|value| self.scalar.encode(value * self.scale)).collect()
    }

    fn texel_size(self) -> usize {
        self.channels * self.scalar.size()
    }

    pub fn decode(self, bytes: &[u8]) -> Vec<Texel> {
        let decode_texel = |bytes: &[u8]| {
            let mut texel = [0.0, 0.0, 0.0, 1.0];
            for (value, bytes) in texel.iter_mut().zip(bytes.chunks(self.scalar.size())) {
                *value = self.scalar.decode(bytes) / self.scale;
            }
            texel
        };
        bytes.chunks(self.texel_size()).map(decode_texel).collect()
    }

    /// The texels that `fill` writes to the address that it is given.
    pub fn receive(self, count: i32, fill: impl FnOnce(*mut u8)) -> Vec<Texel> {
        // Not zeros, so that a read which writes nothing shows.
        let mut bytes = vec![0x55; count as usize * self.texel_size()];
        fill(bytes.as_mut_ptr());
        self.decode(&bytes)
    }

    /// The bottom left corner of the read framebuffer.
    pub fn read_pixels(self, [width, height]: [i32; 2]) -> Vec<Texel> {
        let read = |bytes| call!(glReadPixels(0, 0, width, height, self.layout, self.scalar as u32, bytes));
        self.receive(width * height, read)
    }
}
