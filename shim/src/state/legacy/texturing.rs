//! Each texture unit's environment, and the generation of its coordinates.

use borsh::{BorshDeserialize, BorshSerialize};
use glam::{Mat4, Vec4};

use super::ordinal;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, gl_enums, types::*};
use crate::state::Value;
use crate::state::format::Base;

gl_enums! {
    Function {
        Replace = REPLACE,
        Modulate = MODULATE,
        Add = ADD,
        AddSigned = ADD_SIGNED,
        Interpolate = INTERPOLATE,
        Subtract = SUBTRACT,
        Dot3Rgb = DOT3_RGB,
        Dot3Rgba = DOT3_RGBA,
    }

    Operand {
        Color = SRC_COLOR,
        OneMinusColor = ONE_MINUS_SRC_COLOR,
        Alpha = SRC_ALPHA,
        OneMinusAlpha = ONE_MINUS_SRC_ALPHA,
    }

    Mode {
        Replace = REPLACE,
        Modulate = MODULATE,
        Decal = DECAL,
        Blend = BLEND,
        Add = ADD,
        Combine = COMBINE,
    }

    Generation {
        ObjectLinear = OBJECT_LINEAR,
        EyeLinear = EYE_LINEAR,
        SphereMap = SPHERE_MAP,
        ReflectionMap = REFLECTION_MAP,
        NormalMap = NORMAL_MAP,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Source {
    OwnTexture,
    Texture(u8),
    Constant,
    Primary,
    Previous,
}

impl Source {
    fn from_gl(source: GLenum) -> Result<Self> {
        Ok(match source {
            gl::TEXTURE => Self::OwnTexture,
            gl::CONSTANT => Self::Constant,
            gl::PRIMARY_COLOR => Self::Primary,
            gl::PREVIOUS => Self::Previous,
            _ => Self::Texture(ordinal(source, gl::TEXTURE0, super::TEXTURE_COORDS).ok_or(Error::InvalidEnum)? as u8),
        })
    }

    fn gl(self) -> GLenum {
        match self {
            Self::OwnTexture => gl::TEXTURE,
            Self::Texture(unit) => gl::TEXTURE0 + GLenum::from(unit),
            Self::Constant => gl::CONSTANT,
            Self::Primary => gl::PRIMARY_COLOR,
            Self::Previous => gl::PREVIOUS,
        }
    }
}

/// What a unit makes of the colour, or of the alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Combiner {
    pub function: Function,
    pub arguments: [(Source, Operand); 3],
    pub scale: u8,
}

impl Combiner {
    fn of(function: Function, given: &[(Source, Operand)]) -> Self {
        let arguments = std::array::from_fn(|index| given.get(index).copied().unwrap_or(given[0]));
        Self { function, arguments, scale: 1 }
    }

    pub fn used(&self) -> &[(Source, Operand)] {
        match self.function {
            Function::Replace => &self.arguments[..1],
            Function::Interpolate => &self.arguments,
            _ => &self.arguments[..2],
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Environment {
    mode: Mode,
    pub color: Vec4,
    /// For the colour, and for the alpha.
    combiners: [Combiner; 2],
    pub replaces_point_coords: bool,
}

impl Default for Environment {
    fn default() -> Self {
        let initial = |operand| {
            let arguments =
                [(Source::OwnTexture, operand), (Source::Previous, operand), (Source::Constant, Operand::Alpha)];
            Combiner::of(Function::Modulate, &arguments)
        };
        let combiners = [Operand::Color, Operand::Alpha].map(initial);
        Self { mode: Mode::Modulate, color: Vec4::ZERO, combiners, replaces_point_coords: false }
    }
}

/// The combiner and the argument that one of six names stands for.
fn argument_of(pname: GLenum, [color, alpha]: [GLenum; 2]) -> Option<(usize, usize)> {
    ordinal(pname, color, 3).map(|argument| (0, argument)).or_else(|| Some((1, ordinal(pname, alpha, 3)?)))
}

const SOURCES: [GLenum; 2] = [gl::SRC0_RGB, gl::SRC0_ALPHA];
const OPERANDS: [GLenum; 2] = [gl::OPERAND0_RGB, gl::OPERAND0_ALPHA];

impl Environment {
    pub fn set(&mut self, pname: GLenum, value: Vec4) -> Result {
        let name = value.x as GLenum;
        match (pname, argument_of(pname, SOURCES), argument_of(pname, OPERANDS)) {
            (gl::TEXTURE_ENV_MODE, ..) => self.mode = Mode::from_gl(name)?,
            (gl::TEXTURE_ENV_COLOR, ..) => self.color = value,
            (gl::COMBINE_ALPHA, ..) if matches!(name, gl::DOT3_RGB | gl::DOT3_RGBA) => return Err(Error::InvalidEnum),
            (gl::COMBINE_RGB | gl::COMBINE_ALPHA, ..) => {
                self.combiners[usize::from(pname == gl::COMBINE_ALPHA)].function = Function::from_gl(name)?;
            }
            (gl::RGB_SCALE | gl::ALPHA_SCALE, ..) => {
                ensure([1.0, 2.0, 4.0].contains(&value.x), Error::InvalidValue)?;
                self.combiners[usize::from(pname == gl::ALPHA_SCALE)].scale = name as u8;
            }
            (_, Some((combiner, argument)), _) => {
                self.combiners[combiner].arguments[argument].0 = Source::from_gl(name)?
            }
            (.., Some((combiner, argument))) => {
                ensure(combiner == 0 || name >= gl::SRC_ALPHA, Error::InvalidEnum)?;
                self.combiners[combiner].arguments[argument].1 = Operand::from_gl(name)?;
            }
            _ => return Err(Error::InvalidEnum),
        }
        Ok(())
    }

    pub fn state(&self, pname: GLenum) -> Option<Value> {
        let argument = |names| argument_of(pname, names).map(|(which, index)| self.combiners[which].arguments[index]);
        let name = match pname {
            gl::TEXTURE_ENV_MODE => self.mode.gl(),
            gl::TEXTURE_ENV_COLOR => return Some(Value::normalized(self.color.to_array())),
            gl::COMBINE_RGB | gl::COMBINE_ALPHA => {
                self.combiners[usize::from(pname == gl::COMBINE_ALPHA)].function.gl()
            }
            gl::RGB_SCALE | gl::ALPHA_SCALE => self.combiners[usize::from(pname == gl::ALPHA_SCALE)].scale.into(),
            _ => argument(SOURCES).map(|own| own.0.gl()).or_else(|| Some(argument(OPERANDS)?.1.gl()))?,
        };
        Some(name.into())
    }

    /// Every mode as a pair of combiners, for a texture with these channels. What is not used is left out.
    pub fn combiners_for(&self, base: Base) -> [Combiner; 2] {
        use Source::{Constant, OwnTexture, Previous};
        let with = |function, sources: &[Source], operand| {
            let arguments: [_; 3] = std::array::from_fn(|index| (sources[index.min(sources.len() - 1)], operand));
            Combiner::of(function, &arguments[..sources.len()])
        };
        let usual = |operand| match self.mode {
            Mode::Replace | Mode::Decal => with(Function::Replace, &[OwnTexture], operand),
            Mode::Blend => with(Function::Interpolate, &[Constant, Previous, OwnTexture], operand),
            Mode::Add => with(Function::Add, &[Previous, OwnTexture], operand),
            _ => with(Function::Modulate, &[Previous, OwnTexture], operand),
        };
        let has_alpha = matches!(base, Base::Alpha | Base::LuminanceAlpha | Base::Intensity | Base::Rgba);
        let color = match self.mode {
            Mode::Combine => {
                return self
                    .combiners
                    .map(|own| Combiner { scale: own.scale, ..Combiner::of(own.function, own.used()) });
            }
            _ if base == Base::Alpha => with(Function::Replace, &[Previous], Operand::Color),
            Mode::Decal => {
                let arguments =
                    [(OwnTexture, Operand::Color), (Previous, Operand::Color), (OwnTexture, Operand::Alpha)];
                Combiner::of(Function::Interpolate, &arguments)
            }
            _ => usual(Operand::Color),
        };
        let alpha = match self.mode {
            Mode::Decal => with(Function::Replace, &[Previous], Operand::Alpha),
            Mode::Replace if !has_alpha => with(Function::Replace, &[Previous], Operand::Alpha),
            // A texture with no alpha gives one.
            Mode::Blend | Mode::Add if base != Base::Intensity => {
                with(Function::Modulate, &[Previous, OwnTexture], Operand::Alpha)
            }
            _ => usual(Operand::Alpha),
        };
        [color, alpha]
    }
}

/// How one of a unit's four coordinates is generated.
#[derive(Clone, Copy, PartialEq)]
pub struct Generator {
    pub is_enabled: bool,
    pub mode: Generation,
    pub object_plane: Vec4,
    pub eye_plane: Vec4,
}

impl Generator {
    pub fn initial() -> [Self; 4] {
        [Vec4::X, Vec4::Y, Vec4::ZERO, Vec4::ZERO].map(|plane| Self {
            is_enabled: false,
            mode: Generation::EyeLinear,
            object_plane: plane,
            eye_plane: plane,
        })
    }

    pub fn set(&mut self, axis: usize, pname: GLenum, value: Vec4, model_view: Mat4) -> Result {
        match pname {
            gl::OBJECT_PLANE => self.object_plane = value,
            gl::EYE_PLANE => self.eye_plane = model_view.inverse().transpose() * value,
            gl::TEXTURE_GEN_MODE => {
                let mode = Generation::from_gl(value.x as GLenum)?;
                let axes = match mode {
                    Generation::SphereMap => 2,
                    Generation::ReflectionMap | Generation::NormalMap => 3,
                    _ => 4,
                };
                ensure(axis < axes, Error::InvalidEnum)?;
                self.mode = mode;
            }
            _ => return Err(Error::InvalidEnum),
        }
        Ok(())
    }

    pub fn state(&self, pname: GLenum) -> Option<Value> {
        match pname {
            gl::OBJECT_PLANE => Some(Value::floats(self.object_plane.to_array())),
            gl::EYE_PLANE => Some(Value::floats(self.eye_plane.to_array())),
            gl::TEXTURE_GEN_MODE => Some(self.mode.gl().into()),
            _ => None,
        }
    }
}
