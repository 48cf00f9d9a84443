//! The parameters that textures and sampler objects have in common.

use glslate::emulation::{Filter, Filters, Number};

use crate::client;
use crate::error::{self, Error, Result, ensure};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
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
    /// # Safety
    /// `values` is null or holds as many as `pname` takes.
    pub unsafe fn read<T: Copy + Default>(pname: GLenum, values: *const T, wrap: fn([T; 4]) -> Self) -> Result<Self> {
        let count = if matches!(pname, gl::TEXTURE_BORDER_COLOR | gl::TEXTURE_SWIZZLE_RGBA) { 4 } else { 1 };
        let mut all = [T::default(); 4];
        // SAFETY: the caller's promise.
        all[..count].copy_from_slice(unsafe { client::input(values, count)? });
        Ok(wrap(all))
    }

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

/// Each parameter, its first value, and what the host needs to be told it.
const PARAMETERS: [(GLenum, Parameter, Option<Features>); 13] = {
    const ALWAYS: Option<Features> = Some(Features::empty());
    const fn choice(value: GLenum) -> Parameter {
        Parameter::Int(value as GLint)
    }
    [
        (gl::TEXTURE_MIN_FILTER, choice(gl::NEAREST_MIPMAP_LINEAR), ALWAYS),
        (gl::TEXTURE_MAG_FILTER, choice(gl::LINEAR), ALWAYS),
        (gl::TEXTURE_WRAP_S, choice(gl::REPEAT), ALWAYS),
        (gl::TEXTURE_WRAP_T, choice(gl::REPEAT), ALWAYS),
        (gl::TEXTURE_WRAP_R, choice(gl::REPEAT), ALWAYS),
        (gl::TEXTURE_MIN_LOD, Parameter::Float(-1000.0), ALWAYS),
        (gl::TEXTURE_MAX_LOD, Parameter::Float(1000.0), ALWAYS),
        (gl::TEXTURE_LOD_BIAS, Parameter::Float(0.0), None),
        (gl::TEXTURE_COMPARE_MODE, choice(gl::NONE), ALWAYS),
        (gl::TEXTURE_COMPARE_FUNC, choice(gl::LEQUAL), ALWAYS),
        (gl::TEXTURE_BORDER_COLOR, Parameter::Floats([0.0; 4]), Some(Features::BORDER_CLAMP)),
        (gl::TEXTURE_MAX_ANISOTROPY, Parameter::Float(1.0), Some(Features::ANISOTROPY)),
        (gl::TEXTURE_SRGB_DECODE_EXT, choice(gl::DECODE_EXT), Some(Features::SRGB_DECODE)),
    ]
};

const FILTERS: [GLenum; 6] = [
    gl::NEAREST,
    gl::LINEAR,
    gl::NEAREST_MIPMAP_NEAREST,
    gl::NEAREST_MIPMAP_LINEAR,
    gl::LINEAR_MIPMAP_NEAREST,
    gl::LINEAR_MIPMAP_LINEAR,
];
const WRAPS: [GLenum; 6] =
    [gl::REPEAT, gl::MIRRORED_REPEAT, gl::CLAMP_TO_EDGE, gl::CLAMP_TO_BORDER, gl::CLAMP, gl::MIRROR_CLAMP_TO_EDGE];
const WRAP_AXES: [GLenum; 3] = [gl::TEXTURE_WRAP_S, gl::TEXTURE_WRAP_T, gl::TEXTURE_WRAP_R];
const COMPARISONS: [GLenum; 8] =
    [gl::NEVER, gl::LESS, gl::EQUAL, gl::LEQUAL, gl::GREATER, gl::NOTEQUAL, gl::GEQUAL, gl::ALWAYS];

/// The host object that takes a parameter.
#[derive(Clone, Copy)]
pub enum Receiver {
    /// The one bound to this target.
    Texture(GLenum),
    Sampler(GLuint),
}

/// The values of [`PARAMETERS`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling([Parameter; PARAMETERS.len()]);

impl Default for Sampling {
    fn default() -> Self {
        Self(PARAMETERS.map(|(_, initial, _)| initial))
    }
}

fn index(pname: GLenum) -> Result<usize> {
    PARAMETERS.iter().position(|row| row.0 == pname).ok_or(Error::InvalidEnum)
}

impl Sampling {
    pub fn has(pname: GLenum) -> bool {
        index(pname).is_ok()
    }

    /// Whether a filter, a wrap or the comparison is set so.
    #[inline]
    pub fn has_choice(&self, pname: GLenum, value: Parameter) -> bool {
        let is_choice = matches!(value, Parameter::Int(_)) && pname != gl::TEXTURE_SRGB_DECODE_EXT;
        is_choice && index(pname).is_ok_and(|index| self.0[index] == value)
    }

    pub fn set(&mut self, pname: GLenum, value: Parameter) -> Result {
        let choice = |allowed| value.one_of(allowed).map(|value| Parameter::Int(value as GLint));
        self.0[index(pname)?] = match pname {
            gl::TEXTURE_MIN_FILTER => choice(&FILTERS)?,
            gl::TEXTURE_MAG_FILTER => choice(&FILTERS[..2])?,
            gl::TEXTURE_WRAP_S | gl::TEXTURE_WRAP_T | gl::TEXTURE_WRAP_R => {
                check_wrap(value.one_of(&WRAPS)?)?;
                Parameter::Int(value.int())
            }
            gl::TEXTURE_COMPARE_MODE => choice(&[gl::NONE, gl::COMPARE_REF_TO_TEXTURE])?,
            gl::TEXTURE_COMPARE_FUNC => choice(&COMPARISONS)?,
            gl::TEXTURE_SRGB_DECODE_EXT if !host::get().has(Features::SRGB_DECODE) => return Err(Error::InvalidEnum),
            gl::TEXTURE_SRGB_DECODE_EXT => choice(&[gl::DECODE_EXT, gl::SKIP_DECODE_EXT])?,
            gl::TEXTURE_MAX_ANISOTROPY if value.float() < 1.0 => return Err(Error::InvalidValue),
            gl::TEXTURE_BORDER_COLOR => match value {
                Parameter::Ints(color) => {
                    Parameter::Floats(color.map(|part| (part as f32 / i32::MAX as f32).max(-1.0)))
                }
                _ => value.four().map(|_| value)?,
            },
            _ => Parameter::Float(value.float()),
        };
        Ok(())
    }

    pub fn get(&self, pname: GLenum) -> Result<Value> {
        Ok(match self.0[index(pname)?] {
            Parameter::Int(value) => value.into(),
            Parameter::Float(value) => value.into(),
            Parameter::Floats(color) => Value::normalized(color),
            Parameter::Ints(color) | Parameter::Bits(color) => Value::integers(color),
        })
    }

    fn value(&self, pname: GLenum) -> Parameter {
        self.0[index(pname).expect("a sampling parameter")]
    }

    fn choice(&self, pname: GLenum) -> GLenum {
        self.value(pname).int() as GLenum
    }

    pub fn with(mut self, pname: GLenum, choice: GLenum) -> Self {
        self.set(pname, Parameter::Int(choice as GLint)).expect("a valid choice");
        self
    }

    pub fn lod_bias(&self) -> f32 {
        self.value(gl::TEXTURE_LOD_BIAS).float()
    }

    pub fn compares(&self) -> bool {
        self.choice(gl::TEXTURE_COMPARE_MODE) != gl::NONE
    }

    pub fn uses_mipmaps(&self) -> bool {
        !matches!(self.choice(gl::TEXTURE_MIN_FILTER), gl::NEAREST | gl::LINEAR)
    }

    pub fn interpolates(&self) -> bool {
        let minifies_nearest = matches!(self.choice(gl::TEXTURE_MIN_FILTER), gl::NEAREST | gl::NEAREST_MIPMAP_NEAREST);
        !minifies_nearest || self.choice(gl::TEXTURE_MAG_FILTER) != gl::NEAREST
    }

    pub fn filters(&self) -> Filters {
        use Filter::{Linear, Nearest};
        let (minify, mipmap) = match self.choice(gl::TEXTURE_MIN_FILTER) {
            gl::NEAREST => (Nearest, None),
            gl::LINEAR => (Linear, None),
            gl::NEAREST_MIPMAP_NEAREST => (Nearest, Some(Nearest)),
            gl::NEAREST_MIPMAP_LINEAR => (Nearest, Some(Linear)),
            gl::LINEAR_MIPMAP_NEAREST => (Linear, Some(Nearest)),
            _ => (Linear, Some(Linear)),
        };
        let magnify = if self.choice(gl::TEXTURE_MAG_FILTER) == gl::LINEAR { Linear } else { Nearest };
        Filters { magnify, minify, mipmap }
    }

    pub fn wraps(&self) -> [GLenum; 3] {
        WRAP_AXES.map(|axis| self.choice(axis))
    }

    pub fn lod_limits(&self) -> [f32; 2] {
        [gl::TEXTURE_MIN_LOD, gl::TEXTURE_MAX_LOD].map(|limit| self.value(limit).float())
    }

    /// The same, but with the nearest texel of the nearest level.
    pub fn nearest(self) -> Self {
        let minification = if self.uses_mipmaps() { gl::NEAREST_MIPMAP_NEAREST } else { gl::NEAREST };
        self.with(gl::TEXTURE_MIN_FILTER, minification).with(gl::TEXTURE_MAG_FILTER, gl::NEAREST)
    }

    /// For a shader that filters, and so chooses each texel and level itself.
    pub fn for_taps(self) -> Self {
        let mut taps = self.nearest();
        for pname in [gl::TEXTURE_MIN_LOD, gl::TEXTURE_MAX_LOD, gl::TEXTURE_MAX_ANISOTROPY] {
            *taps.value_mut(pname) = Self::default().value(pname);
        }
        taps
    }

    /// The same for a sampler with one filter and no mipmaps.
    pub fn at_base_level(mut self) -> Self {
        for pname in [gl::TEXTURE_MIN_LOD, gl::TEXTURE_MAX_LOD] {
            *self.value_mut(pname) = Parameter::Float(0.0);
        }
        self
    }

    pub fn with_borders(self, axes: [bool; 3]) -> Self {
        let chosen = WRAP_AXES.into_iter().zip(axes).filter(|row| row.1);
        chosen.fold(self, |sampling, (axis, _)| sampling.with(axis, gl::CLAMP_TO_BORDER))
    }

    /// With the border's colour as the integers that stand for it in this format, if the border can be seen.
    pub fn with_integer_border(mut self, format: Format) -> Self {
        if let Parameter::Floats(color) = self.value(gl::TEXTURE_BORDER_COLOR)
            && self.wraps().contains(&gl::CLAMP_TO_BORDER)
        {
            let texel = format.texels().format;
            let (least, greatest) = (if texel.number == Number::Snorm { -1.0 } else { 0.0 }, texel.greatest());
            let integers = std::array::from_fn(|i| (color[i].clamp(least, 1.0) * greatest[i] as f32).round() as GLint);
            *self.value_mut(gl::TEXTURE_BORDER_COLOR) = Parameter::Bits(integers);
        }
        self
    }

    fn value_mut(&mut self, pname: GLenum) -> &mut Parameter {
        &mut self.0[index(pname).expect("a sampling parameter")]
    }

    /// Tells the host each value that differs from those that it has.
    pub fn send_changes(&self, on_host: &Self, receiver: Receiver) {
        for ((&value, &old), (pname, _, needs)) in self.0.iter().zip(&on_host.0).zip(PARAMETERS) {
            if value != old && needs.is_some_and(|needs| host::get().has(needs)) {
                send(receiver, pname, value);
            }
        }
    }
}

fn check_wrap(wrap: GLenum) -> Result {
    if wrap == gl::CLAMP_TO_BORDER && !host::get().has(Features::BORDER_CLAMP) {
        return Err(error::unsupported("GL_CLAMP_TO_BORDER"));
    }
    ensure(wrap != gl::MIRROR_CLAMP_TO_EDGE || host::get().has(Features::MIRROR_CLAMP), Error::InvalidEnum)
}

fn send(receiver: Receiver, pname: GLenum, value: Parameter) {
    use {Parameter::*, Receiver::*};
    // Under a linear filter `GL_CLAMP` differs from this, and a draw then gives the host another sampler.
    let value = if value == Int(gl::CLAMP as GLint) { Int(gl::CLAMP_TO_EDGE as GLint) } else { value };
    // SAFETY: no parameter takes more than four values.
    unsafe {
        match (receiver, value) {
            (Texture(target), Int(value)) => gles::TexParameteri(target, pname, value),
            (Texture(target), Float(value)) => gles::TexParameterf(target, pname, value),
            (Texture(target), Floats(color)) => gles::TexParameterfv(target, pname, color.as_ptr()),
            (Texture(target), Ints(color) | Bits(color)) => gles::TexParameterIiv(target, pname, color.as_ptr()),
            (Sampler(name), Int(value)) => gles::SamplerParameteri(name, pname, value),
            (Sampler(name), Float(value)) => gles::SamplerParameterf(name, pname, value),
            (Sampler(name), Floats(color)) => gles::SamplerParameterfv(name, pname, color.as_ptr()),
            (Sampler(name), Ints(color) | Bits(color)) => gles::SamplerParameterIiv(name, pname, color.as_ptr()),
        }
    }
}
