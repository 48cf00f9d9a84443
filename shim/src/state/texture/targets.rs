//! GL's names and limits for texture targets.

use crate::backend::{Abilities, Region, Target, caps};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};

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
    /// Those that this device allows.
    pub fn all() -> impl Iterator<Item = Self> {
        ENUMS.iter().map(|row| row.0).filter(|target| caps().has(target.needs()))
    }

    #[inline]
    pub fn of(target: GLenum) -> Result<Self> {
        if target == gl::TEXTURE_2D {
            return Ok(Self::D2);
        }
        let found = ENUMS.iter().find(|row| row.1 == target).map(|row| row.0);
        found.filter(|found| caps().has(found.needs())).ok_or(Error::InvalidEnum)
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

    fn needs(self) -> Abilities {
        match self {
            Self::CubeArray => Abilities::CUBE_MAP_ARRAY,
            Self::Multisample => Abilities::MULTISAMPLE_TEXTURE,
            Self::MultisampleArray => Abilities::MULTISAMPLE_ARRAY,
            _ => Abilities::empty(),
        }
    }

    pub fn gl_enum(self) -> GLenum {
        ENUMS.get(self as usize).map_or(gl::RENDERBUFFER, |row| row.1)
    }

    pub fn greatest_size(self) -> [u32; 3] {
        let limits = &caps().limits;
        let side = match self {
            Self::D3 => return [limits.texture_3d_size; 3],
            Self::Cube | Self::CubeArray => limits.cube_map_size,
            Self::Renderbuffer => limits.renderbuffer_size,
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

impl Region {
    /// From the application's coordinates.
    pub fn new(target: Target, face: u32, level: GLint, offset: [GLint; 3], size: [GLsizei; 3]) -> Result<Self> {
        let mut offset = target.reorder(Self::unsigned(offset)?);
        offset[2] += face;
        Ok(Self { level: target.check_level(level)?, offset, size: target.reorder(Self::unsigned(size)?) })
    }

    pub fn unsigned(values: [GLint; 3]) -> Result<[u32; 3]> {
        ensure(values.iter().all(|&value| value >= 0), Error::InvalidValue)?;
        Ok(values.map(|value| value as u32))
    }
}
