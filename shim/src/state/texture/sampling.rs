//! The parameters that textures and sampler objects have in common.

use glslate::emulation::{Filter, Filters};

use crate::backend::{Abilities, Border, Compare, FloatBits, Sampler, Wrap, caps, filter_enum};
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;

/// A parameter's value, in the type that it was given in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter {
    Int(GLint),
    Float(GLfloat),
    /// From an `iv` command, where a colour is normalised.
    Ints([GLint; 4]),
    Floats([GLfloat; 4]),
    /// From an `Iiv` or `Iuiv` command, where a colour keeps its bits.
    Bits([GLint; 4]),
}

impl Parameter {
    pub fn float(self) -> GLfloat {
        match self {
            Self::Int(value) | Self::Ints([value, ..]) | Self::Bits([value, ..]) => value as GLfloat,
            Self::Float(value) | Self::Floats([value, ..]) => value,
        }
    }

    pub fn int(self) -> GLint {
        match self {
            Self::Int(value) | Self::Ints([value, ..]) | Self::Bits([value, ..]) => value,
            Self::Float(value) | Self::Floats([value, ..]) => value.round() as GLint,
        }
    }

    pub fn one_of(self, allowed: &[GLenum]) -> Result<GLenum> {
        Some(self.int() as GLenum).filter(|value| allowed.contains(value)).ok_or(Error::InvalidEnum)
    }

    pub fn four(self) -> Result<[Self; 4]> {
        match self {
            Self::Ints(values) | Self::Bits(values) => Ok(values.map(Self::Int)),
            Self::Floats(values) => Ok(values.map(Self::Float)),
            Self::Int(_) | Self::Float(_) => Err(Error::InvalidEnum),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Sampling {
    /// What the device is given, unless a shader does part of the work.
    pub sampler: Sampler,
    /// The axes that wrap by `GL_CLAMP`, which the sampler clamps to the edge.
    pub legacy_clamps: [bool; 3],
    pub lod_bias: f32,
    /// It is kept while comparing is off.
    compare: Compare,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { sampler: Sampler::INITIAL, legacy_clamps: [false; 3], lod_bias: 0.0, compare: Compare::LessOrEqual }
    }
}

fn wrap_axis(pname: GLenum) -> usize {
    [gl::TEXTURE_WRAP_S, gl::TEXTURE_WRAP_T].iter().position(|&axis| axis == pname).unwrap_or(2)
}

fn filter_named(name: GLenum, mipmaps: &[Option<Filter>]) -> Result<(Filter, Option<Filter>)> {
    let mut all = [Filter::Nearest, Filter::Linear]
        .into_iter()
        .flat_map(|filter| mipmaps.iter().map(move |&mipmap| (filter, mipmap)));
    all.find(|&(filter, mipmap)| filter_enum(filter, mipmap) == name).ok_or(Error::InvalidEnum)
}

fn check_wrap(wrap: Wrap) -> Result<Wrap> {
    if wrap == Wrap::ClampToBorder && !caps().has(Abilities::BORDER_CLAMP) {
        return Err(error::unsupported("GL_CLAMP_TO_BORDER"));
    }
    ensure(wrap != Wrap::MirrorClampToEdge || caps().has(Abilities::MIRROR_CLAMP), Error::InvalidEnum).map(|()| wrap)
}

impl Sampling {
    /// The value of a filter, a wrap or the comparison.
    #[inline]
    pub fn choice(&self, pname: GLenum) -> Option<GLenum> {
        let Filters { magnify, minify, mipmap } = self.sampler.filters;
        Some(match pname {
            gl::TEXTURE_MIN_FILTER => filter_enum(minify, mipmap),
            gl::TEXTURE_MAG_FILTER => filter_enum(magnify, None),
            gl::TEXTURE_WRAP_S | gl::TEXTURE_WRAP_T | gl::TEXTURE_WRAP_R => match wrap_axis(pname) {
                axis if self.legacy_clamps[axis] => gl::CLAMP,
                axis => self.sampler.wraps[axis].gl(),
            },
            gl::TEXTURE_COMPARE_MODE => self.sampler.compare.map_or(gl::NONE, |_| gl::COMPARE_REF_TO_TEXTURE),
            gl::TEXTURE_COMPARE_FUNC => self.compare.gl(),
            _ => return None,
        })
    }

    pub fn set(&mut self, pname: GLenum, value: Parameter) -> Result {
        let (sampler, name) = (&mut self.sampler, value.int() as GLenum);
        match pname {
            gl::TEXTURE_MIN_FILTER => {
                let mipmaps = [None, Some(Filter::Nearest), Some(Filter::Linear)];
                (sampler.filters.minify, sampler.filters.mipmap) = filter_named(name, &mipmaps)?;
            }
            gl::TEXTURE_MAG_FILTER => sampler.filters.magnify = filter_named(name, &[None])?.0,
            gl::TEXTURE_WRAP_S | gl::TEXTURE_WRAP_T | gl::TEXTURE_WRAP_R => {
                let wrap = if name == gl::CLAMP { Wrap::ClampToEdge } else { check_wrap(Wrap::from_gl(name)?)? };
                (sampler.wraps[wrap_axis(pname)], self.legacy_clamps[wrap_axis(pname)]) = (wrap, name == gl::CLAMP);
            }
            gl::TEXTURE_COMPARE_MODE => {
                sampler.compare =
                    (value.one_of(&[gl::NONE, gl::COMPARE_REF_TO_TEXTURE])? != gl::NONE).then_some(self.compare);
            }
            gl::TEXTURE_COMPARE_FUNC => {
                self.compare = Compare::from_gl(name)?;
                sampler.compare = sampler.compare.and(Some(self.compare));
            }
            gl::TEXTURE_SRGB_DECODE_EXT if caps().has(Abilities::SRGB_DECODE) => {
                sampler.decodes_srgb = value.one_of(&[gl::DECODE_EXT, gl::SKIP_DECODE_EXT])? == gl::DECODE_EXT;
            }
            gl::TEXTURE_MAX_ANISOTROPY if value.float() >= 1.0 => sampler.anisotropy = FloatBits::new(value.float()),
            gl::TEXTURE_MAX_ANISOTROPY => return Err(Error::InvalidValue),
            gl::TEXTURE_MIN_LOD => sampler.lod_limits[0] = FloatBits::new(value.float()),
            gl::TEXTURE_MAX_LOD => sampler.lod_limits[1] = FloatBits::new(value.float()),
            gl::TEXTURE_LOD_BIAS => self.lod_bias = value.float(),
            gl::TEXTURE_BORDER_COLOR => {
                let normalized = |part: GLint| FloatBits::new((part as f32 / i32::MAX as f32).max(-1.0));
                sampler.border = match value {
                    Parameter::Ints(color) => Border::Floats(color.map(normalized)),
                    Parameter::Floats(color) => Border::Floats(color.map(FloatBits::new)),
                    Parameter::Bits(color) => Border::Integers(color),
                    Parameter::Int(_) | Parameter::Float(_) => return Err(Error::InvalidEnum),
                };
            }
            _ => return Err(Error::InvalidEnum),
        }
        Ok(())
    }

    pub fn get(&self, pname: GLenum) -> Result<Value> {
        let sampler = &self.sampler;
        Ok(match (pname, sampler.border) {
            (gl::TEXTURE_MIN_LOD, _) => sampler.lod_limits[0].get().into(),
            (gl::TEXTURE_MAX_LOD, _) => sampler.lod_limits[1].get().into(),
            (gl::TEXTURE_LOD_BIAS, _) => self.lod_bias.into(),
            (gl::TEXTURE_MAX_ANISOTROPY, _) => sampler.anisotropy.get().into(),
            (gl::TEXTURE_SRGB_DECODE_EXT, _) if sampler.decodes_srgb => gl::DECODE_EXT.into(),
            (gl::TEXTURE_SRGB_DECODE_EXT, _) => gl::SKIP_DECODE_EXT.into(),
            (gl::TEXTURE_BORDER_COLOR, Border::Floats(color)) => Value::normalized(color.map(FloatBits::get)),
            (gl::TEXTURE_BORDER_COLOR, Border::Integers(color)) => Value::integers(color),
            _ => self.choice(pname).ok_or(Error::InvalidEnum)?.into(),
        })
    }
}
