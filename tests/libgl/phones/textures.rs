//! Textures of every shape.

use glow as gl;
use test_support::gl::NULL;

use crate::formats::{Format, Texel};
use crate::pixels::Transfer;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Line = gl::TEXTURE_1D as isize,
    LineArray = gl::TEXTURE_1D_ARRAY as isize,
    Flat = gl::TEXTURE_2D as isize,
    Rectangle = gl::TEXTURE_RECTANGLE as isize,
    Array = gl::TEXTURE_2D_ARRAY as isize,
    Volume = gl::TEXTURE_3D as isize,
    Cube = gl::TEXTURE_CUBE_MAP as isize,
    CubeArray = gl::TEXTURE_CUBE_MAP_ARRAY as isize,
    Multisample = gl::TEXTURE_2D_MULTISAMPLE as isize,
}

/// The only count above one that Mesa and every phone have.
pub const SAMPLES: i32 = 4;

impl Shape {
    /// What follows `sampler` in GLSL.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Line => "1D",
            Self::LineArray => "1DArray",
            Self::Flat => "2D",
            Self::Rectangle => "2DRect",
            Self::Array => "2DArray",
            Self::Volume => "3D",
            Self::Cube => "Cube",
            Self::CubeArray => "CubeArray",
            Self::Multisample => "2DMS",
        }
    }

    /// The size of a level. A cube's faces count as layers.
    fn size(self, side: i32, level: i32) -> [i32; 3] {
        const LAYERS: i32 = 3;
        let side = side >> level;
        match self {
            Self::Line => [side, 1, 1],
            Self::LineArray => [side, LAYERS, 1],
            Self::Flat | Self::Rectangle | Self::Multisample => [side, side, 1],
            Self::Array => [side, side, LAYERS],
            Self::Volume => [side; 3],
            Self::Cube => [side, side, 6],
            Self::CubeArray => [side, side, 12],
        }
    }
}

/// A mutable texture, as Iris makes them. Its methods leave it bound to the active unit.
#[derive(Clone, Copy)]
pub struct Texture {
    pub name: u32,
    pub shape: Shape,
    pub format: Format,
    pub side: i32,
}

impl Texture {
    /// With no level yet, and the nearest filter.
    pub fn undefined(shape: Shape, format: Format, side: i32) -> Self {
        let texture = Self { name: generate!(glGenTextures), shape, format, side };
        texture.bind();
        if shape != Shape::Multisample {
            texture.filter(gl::NEAREST, gl::NEAREST);
        }
        texture
    }

    /// A square 2D texture.
    pub fn new(format: Format, texels: &[Texel]) -> Self {
        let texture = Self::undefined(Shape::Flat, format, texels.len().isqrt() as i32);
        texture.define(0, Transfer::wide(format), texels);
        texture
    }

    /// A square 2D texture of zeros.
    pub fn blank(format: Format, side: i32) -> Self {
        Self::new(format, &vec![[0.0; 4]; (side * side) as usize])
    }

    pub fn multisampled(format: Format, side: i32) -> Self {
        let texture = Self::undefined(Shape::Multisample, format, side);
        call!(glTexImage2DMultisample(texture.target(), SAMPLES, format.internal, side, side, 1u8));
        texture
    }

    /// With every level that the shape allows. `texels` is given a level and its count of texels.
    pub fn with_levels(shape: Shape, format: Format, side: i32, texels: impl Fn(i32, usize) -> Vec<Texel>) -> Self {
        let texture = Self::undefined(shape, format, side);
        let last = if shape == Shape::Rectangle { 0 } else { side.ilog2() as i32 };
        for level in 0..=last {
            texture.define(level, Transfer::wide(format), &texels(level, texture.count(level) as usize));
        }
        texture
    }

    /// With unrelated random texels in every level.
    pub fn random(shape: Shape, format: Format, side: i32) -> Self {
        Self::with_levels(shape, format, side, |level, count| format.texels(count, level as u64))
    }

    pub fn target(self) -> u32 {
        self.shape as u32
    }

    fn count(self, level: i32) -> i32 {
        self.shape.size(self.side, level).iter().product()
    }

    pub fn bind(self) {
        call!(glBindTexture(self.target(), self.name));
    }

    /// Binds it to another unit than the first, which stays the active one.
    pub fn bind_to_unit(self, unit: u32) {
        call!(glActiveTexture(gl::TEXTURE0 + unit));
        self.bind();
        call!(glActiveTexture(gl::TEXTURE0));
    }

    pub fn bind_image(self, unit: u32, format: Format) {
        let layered = u8::from(self.shape != Shape::Flat);
        call!(glBindImageTexture(unit, self.name, 0, layered, 0, gl::READ_WRITE, format.internal));
    }

    pub fn define(self, level: i32, transfer: Transfer, texels: &[Texel]) {
        assert_eq!(texels.len(), self.count(level) as usize);
        self.bind();
        let [width, height, depth] = self.shape.size(self.side, level);
        let (target, internal, layout, ty) =
            (self.target(), self.format.internal, transfer.layout, transfer.scalar as u32);
        let bytes = transfer.encode(texels);
        match self.shape {
            Shape::Line => call!(glTexImage1D(target, level, internal, width, 0, layout, ty, bytes.as_ptr())),
            Shape::Array | Shape::Volume | Shape::CubeArray => {
                call!(glTexImage3D(target, level, internal, width, height, depth, 0, layout, ty, bytes.as_ptr()));
            }
            Shape::Cube => {
                for (face, bytes) in (gl::TEXTURE_CUBE_MAP_POSITIVE_X..).zip(bytes.chunks(bytes.len() / 6)) {
                    call!(glTexImage2D(face, level, internal, width, height, 0, layout, ty, bytes.as_ptr()));
                }
            }
            _ => call!(glTexImage2D(target, level, internal, width, height, 0, layout, ty, bytes.as_ptr())),
        }
    }

    /// Defines the first level with no texels, as a render target is made.
    pub fn allocate(format: Format, side: i32) -> Self {
        let texture = Self::undefined(Shape::Flat, format, side);
        let Transfer { layout, scalar, .. } = Transfer::wide(format);
        call!(glTexImage2D(gl::TEXTURE_2D, 0, format.internal, side, side, 0, layout, scalar as u32, NULL));
        texture
    }

    pub fn set(self, pname: u32, value: u32) {
        self.bind();
        call!(glTexParameteri(self.target(), pname, value));
    }

    pub fn set_floats(self, pname: u32, values: &[f32]) {
        self.bind();
        call!(glTexParameterfv(self.target(), pname, values.as_ptr()));
    }

    pub fn filter(self, minifying: u32, magnifying: u32) {
        self.set(gl::TEXTURE_MIN_FILTER, minifying);
        self.set(gl::TEXTURE_MAG_FILTER, magnifying);
    }

    pub fn wrap(self, modes: [u32; 3]) {
        for (pname, mode) in [gl::TEXTURE_WRAP_S, gl::TEXTURE_WRAP_T, gl::TEXTURE_WRAP_R].into_iter().zip(modes) {
            self.set(pname, mode);
        }
    }

    pub fn generate_mipmaps(self) {
        self.bind();
        call!(glGenerateMipmap(self.target()));
    }

    /// A level, from `glGetTexImage`.
    pub fn image_as(self, level: i32, transfer: Transfer) -> Vec<Texel> {
        self.bind();
        let get = |bytes| call!(glGetTexImage(self.target(), level, transfer.layout, transfer.scalar as u32, bytes));
        transfer.receive(self.count(level), get)
    }

    pub fn image(self, level: i32) -> Vec<Texel> {
        self.image_as(level, Transfer::wide(self.format))
    }
}
