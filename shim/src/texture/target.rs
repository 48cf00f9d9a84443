//! Texture targets, and the boxes of texels that commands name.

use glslate::reflect::{Dimension, TextureShape};

use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    D1,
    D2,
    D3,
    D1Array,
    D2Array,
    Rectangle,
    Cube,
    CubeArray,
    Buffer,
    Multisample,
    MultisampleArray,
}

/// For each [`Target`]: its enum, its proxy's, and the state that tells its binding.
const ENUMS: [(Target, GLenum, Option<GLenum>, GLenum); Target::COUNT] = {
    use gl::*;
    [
        (Target::D1, TEXTURE_1D, Some(PROXY_TEXTURE_1D), TEXTURE_BINDING_1D),
        (Target::D2, TEXTURE_2D, Some(PROXY_TEXTURE_2D), TEXTURE_BINDING_2D),
        (Target::D3, TEXTURE_3D, Some(PROXY_TEXTURE_3D), TEXTURE_BINDING_3D),
        (Target::D1Array, TEXTURE_1D_ARRAY, Some(PROXY_TEXTURE_1D_ARRAY), TEXTURE_BINDING_1D_ARRAY),
        (Target::D2Array, TEXTURE_2D_ARRAY, Some(PROXY_TEXTURE_2D_ARRAY), TEXTURE_BINDING_2D_ARRAY),
        (Target::Rectangle, TEXTURE_RECTANGLE, Some(PROXY_TEXTURE_RECTANGLE), TEXTURE_BINDING_RECTANGLE),
        (Target::Cube, TEXTURE_CUBE_MAP, Some(PROXY_TEXTURE_CUBE_MAP), TEXTURE_BINDING_CUBE_MAP),
        (Target::CubeArray, TEXTURE_CUBE_MAP_ARRAY, Some(PROXY_TEXTURE_CUBE_MAP_ARRAY), TEXTURE_BINDING_CUBE_MAP_ARRAY),
        (Target::Buffer, TEXTURE_BUFFER, None, TEXTURE_BINDING_BUFFER),
        (
            Target::Multisample,
            TEXTURE_2D_MULTISAMPLE,
            Some(PROXY_TEXTURE_2D_MULTISAMPLE),
            TEXTURE_BINDING_2D_MULTISAMPLE,
        ),
        (
            Target::MultisampleArray,
            TEXTURE_2D_MULTISAMPLE_ARRAY,
            Some(PROXY_TEXTURE_2D_MULTISAMPLE_ARRAY),
            TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
        ),
    ]
};

impl Target {
    pub const COUNT: usize = 11;

    /// Those that this host allows.
    pub fn all() -> impl Iterator<Item = Self> {
        ENUMS.iter().map(|row| row.0).filter(|target| host::get().has(target.needs()))
    }

    #[inline]
    pub fn of(target: GLenum) -> Result<Self> {
        if target == gl::TEXTURE_2D {
            return Ok(Self::D2);
        }
        let found = ENUMS.iter().find(|row| row.1 == target).map(|row| row.0);
        found.filter(|found| host::get().has(found.needs())).ok_or(Error::InvalidEnum)
    }

    pub fn of_proxy(proxy: GLenum) -> Option<Self> {
        Self::all().find(|&target| ENUMS[target as usize].2 == Some(proxy))
    }

    pub fn of_binding(pname: GLenum) -> Option<Self> {
        ENUMS.iter().find(|row| row.3 == pname).map(|row| row.0)
    }

    /// A target that names one image of each level, and the cube face if it is one.
    pub fn of_image(target: GLenum) -> Result<(Self, u32)> {
        match target {
            gl::TEXTURE_CUBE_MAP_POSITIVE_X..=gl::TEXTURE_CUBE_MAP_NEGATIVE_Z => {
                Ok((Self::Cube, target - gl::TEXTURE_CUBE_MAP_POSITIVE_X))
            }
            gl::TEXTURE_CUBE_MAP => Err(Error::InvalidEnum),
            _ => Ok((Self::of(target)?, 0)),
        }
    }

    pub fn of_shape(shape: TextureShape) -> Self {
        let (single, array) = match shape.dimension {
            _ if shape.multisampled => (Self::Multisample, Self::MultisampleArray),
            Dimension::D1 => (Self::D1, Self::D1Array),
            Dimension::D3 => return Self::D3,
            Dimension::Cube => (Self::Cube, Self::CubeArray),
            Dimension::Rect => return Self::Rectangle,
            Dimension::Buffer => return Self::Buffer,
            _ => (Self::D2, Self::D2Array),
        };
        if shape.arrayed { array } else { single }
    }

    fn needs(self) -> Features {
        match self {
            Self::CubeArray => Features::CUBE_MAP_ARRAY,
            Self::Multisample => Features::ES_3_1,
            Self::MultisampleArray => Features::MULTISAMPLE_ARRAY,
            _ => Features::empty(),
        }
    }

    pub fn gl_enum(self) -> GLenum {
        ENUMS[self as usize].1
    }

    /// The target that holds such a texture on the host.
    pub fn on_host(self) -> Self {
        match self {
            Self::D1 | Self::Rectangle => Self::D2,
            Self::D1Array => Self::D2Array,
            _ if self.is_buffer_copy() => Self::D2,
            other => other,
        }
    }

    /// Whether it is the buffer target, on a host that has none.
    pub fn is_buffer_copy(self) -> bool {
        self == Self::Buffer && !host::get().has(Features::TEXTURE_BUFFER)
    }

    /// What the host's 2D commands call one of its images.
    pub fn host_image_enum(self, face: u32) -> GLenum {
        if self == Self::Cube { gl::TEXTURE_CUBE_MAP_POSITIVE_X + face } else { self.on_host().gl_enum() }
    }

    /// The number in the name of the commands that define it; none for those that `glTexImage*D` cannot.
    pub fn dimensions(self) -> Option<u8> {
        match self {
            Self::D1 => Some(1),
            Self::D2 | Self::D1Array | Self::Rectangle | Self::Cube => Some(2),
            Self::D3 | Self::D2Array | Self::CubeArray => Some(3),
            Self::Buffer | Self::Multisample | Self::MultisampleArray => None,
        }
    }

    /// How many of its coordinates wrap.
    pub fn axes(self) -> usize {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    pub fn faces(self) -> u32 {
        if self == Self::Cube { 6 } else { 1 }
    }

    /// Whether the host defines it with its 3D commands.
    pub fn has_depth_on_host(self) -> bool {
        matches!(self.on_host(), Self::D3 | Self::D2Array | Self::CubeArray | Self::MultisampleArray)
    }

    pub fn is_layered(self) -> bool {
        self == Self::Cube || self.has_depth_on_host()
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::Multisample | Self::MultisampleArray)
    }

    pub fn has_mipmaps(self) -> bool {
        self.dimensions().is_some() && self != Self::Rectangle
    }

    /// Exchanges the application's coordinates and the host's: a 1D array's layers are its rows.
    pub fn reorder<T>(self, [x, y, z]: [T; 3]) -> [T; 3] {
        if self == Self::D1Array { [x, z, y] } else { [x, y, z] }
    }

    /// The size of a level, in the host's coordinates.
    pub fn shrink(self, size: [u32; 3], levels: u32) -> [u32; 3] {
        let [width, height, depth] = size.map(|extent| extent.checked_shr(levels).unwrap_or(0).max(1));
        [width, height, if self == Self::D3 { depth } else { size[2] }]
    }

    /// How many levels a whole mipmap of this size has.
    pub fn level_count(self, [width, height, depth]: [u32; 3]) -> u32 {
        let longest = width.max(height).max(if self == Self::D3 { depth } else { 1 });
        if self.has_mipmaps() { longest.max(1).ilog2() + 1 } else { 1 }
    }

    pub fn greatest_size(self) -> [u32; 3] {
        let limits = &host::get().limits;
        let side = match self {
            Self::D3 => return [limits.texture_3d_size; 3],
            Self::Cube | Self::CubeArray => limits.cube_map_size,
            _ => limits.texture_size,
        };
        [side, side, limits.array_layers]
    }

    pub fn check_level(self, level: GLint) -> Result<u32> {
        u32::try_from(level)
            .ok()
            .filter(|&level| level < self.level_count(self.greatest_size()))
            .ok_or(Error::InvalidValue)
    }
}

/// A box within one level, in the host's coordinates. A cube map's faces are its layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub level: u32,
    pub offset: [u32; 3],
    pub size: [u32; 3],
}

pub fn unsigned(values: [GLint; 3]) -> Result<[u32; 3]> {
    ensure(values.iter().all(|&value| value >= 0), Error::InvalidValue)?;
    Ok(values.map(|value| value as u32))
}

impl Region {
    /// From the application's coordinates.
    pub fn new(target: Target, face: u32, level: GLint, offset: [GLint; 3], size: [GLsizei; 3]) -> Result<Self> {
        let mut offset = target.reorder(unsigned(offset)?);
        offset[2] += face;
        Ok(Self { level: target.check_level(level)?, offset, size: target.reorder(unsigned(size)?) })
    }

    pub fn whole(level: u32, face: u32, size: [u32; 3]) -> Self {
        Self { level, offset: [0, 0, face], size }
    }

    pub fn is_empty(self) -> bool {
        self.size.contains(&0)
    }

    pub fn layers(self) -> std::ops::Range<u32> {
        self.offset[2]..self.offset[2] + self.size[2]
    }

    pub fn fits(self, extent: [u32; 3]) -> bool {
        (0..3).all(|axis| self.offset[axis].saturating_add(self.size[axis]) <= extent[axis])
    }

    /// The x, y, width and height of each layer.
    pub fn rectangle(self) -> [GLint; 4] {
        [self.offset[0], self.offset[1], self.size[0], self.size[1]].map(|value| value as GLint)
    }

    /// The level, offset and size, as the host's commands take them.
    pub fn signed(self) -> (GLint, [GLint; 3], [GLsizei; 3]) {
        (self.level as GLint, self.offset.map(|value| value as GLint), self.size.map(|value| value as GLsizei))
    }
}
