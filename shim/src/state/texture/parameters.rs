//! A texture's own parameters.

use glslate::emulation::{Filter, Filters};

use super::{Contents, Parameter, Sampling};
use crate::backend::{Abilities, Target, Wrap, caps};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::pixels::{Pick, Swizzle};
use crate::state::format::{Base, Format};
use crate::state::{Profile, Value};

const DEFAULT_MAX_LEVEL: u32 = 1000;

#[derive(Clone, Copy, PartialEq)]
pub struct Parameters {
    pub sampling: Sampling,
    pub base_level: u32,
    pub max_level: u32,
    /// `GL_GENERATE_MIPMAP`
    pub generates_mipmaps: bool,
    swizzle: Swizzle,
    pub depth_mode: GLenum,
    pub depth_stencil_mode: GLenum,
    pub priority: f32,
}

impl Parameters {
    pub fn new(target: Target, profile: Profile) -> Self {
        let mut sampling = Sampling::default();
        if !target.has_mipmaps() {
            let filter = if target == Target::Rectangle { Filter::Linear } else { Filter::Nearest };
            sampling.sampler.filters = Filters { magnify: filter, minify: filter, mipmap: None };
            sampling.sampler.wraps = [Wrap::ClampToEdge; 3];
        }
        Self {
            sampling,
            base_level: 0,
            max_level: DEFAULT_MAX_LEVEL,
            generates_mipmaps: false,
            swizzle: Swizzle::IDENTITY,
            depth_mode: if profile == Profile::Core { gl::RED } else { gl::LUMINANCE },
            depth_stencil_mode: gl::DEPTH_COMPONENT,
            priority: 1.0,
        }
    }

    /// Whether the application has said how many levels are to come.
    pub fn has_max_level(&self) -> bool {
        self.max_level != DEFAULT_MAX_LEVEL
    }

    /// Whether setting this would change nothing. Games set these before every draw.
    #[inline]
    pub fn has(&self, pname: GLenum, value: Parameter) -> bool {
        let is_level = |level: u32| value == Parameter::Int(level.cast_signed());
        match pname {
            gl::TEXTURE_BASE_LEVEL => is_level(self.base_level),
            // Storage of fewer levels may have come since it was set.
            gl::TEXTURE_MAX_LEVEL => is_level(self.max_level) && self.max_level != DEFAULT_MAX_LEVEL,
            _ => self.sampling.choice(pname).is_some_and(|choice| value == Parameter::Int(choice.cast_signed())),
        }
    }

    pub fn set(&mut self, target: Target, profile: Profile, pname: GLenum, value: Parameter) -> Result {
        let legacy = profile == Profile::Compatibility;
        let level = || u32::try_from(value.int()).map_err(|_| Error::InvalidValue);
        match pname {
            gl::TEXTURE_BASE_LEVEL => {
                ensure(level()? == 0 || target.has_mipmaps(), Error::InvalidOperation)?;
                self.base_level = level()?;
            }
            gl::TEXTURE_MAX_LEVEL => self.max_level = level()?,
            gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A => {
                self.swizzle.0[(pname - gl::TEXTURE_SWIZZLE_R) as usize] = Pick::from_gl(value.int() as GLenum)?;
            }
            gl::TEXTURE_SWIZZLE_RGBA => {
                let [red, green, blue, alpha] = value.four()?.map(|source| Pick::from_gl(source.int() as GLenum));
                self.swizzle = Swizzle([red?, green?, blue?, alpha?]);
            }
            gl::DEPTH_STENCIL_TEXTURE_MODE if caps().has(Abilities::STENCIL_SAMPLING) => {
                self.depth_stencil_mode = value.one_of(&[gl::DEPTH_COMPONENT, gl::STENCIL_INDEX])?;
            }
            gl::DEPTH_TEXTURE_MODE if legacy => {
                self.depth_mode = value.one_of(&[gl::RED, gl::LUMINANCE, gl::INTENSITY, gl::ALPHA])?;
            }
            gl::GENERATE_MIPMAP if legacy => self.generates_mipmaps = value.int() != 0,
            gl::TEXTURE_PRIORITY if legacy => self.priority = value.float().clamp(0.0, 1.0),
            _ => {
                ensure(
                    target != Target::Rectangle || suits_rectangles(pname, value.int() as GLenum),
                    Error::InvalidEnum,
                )?;
                self.sampling.set(pname, value)?;
            }
        }
        Ok(())
    }

    /// From the device's channels to what a shader reads.
    pub fn swizzle_for(&self, format: Format) -> Swizzle {
        let held = match self.depth_mode {
            _ if !format.class().has_depth() => {
                if format.hides_channels() || format.base.is_legacy() {
                    format.base.sampled()
                } else {
                    Swizzle::IDENTITY
                }
            }
            gl::LUMINANCE => Base::Luminance.sampled(),
            // A comparison returns the red channel alone.
            gl::ALPHA if self.sampling.sampler.compare.is_none() => {
                Swizzle([Pick::Zero, Pick::Zero, Pick::Zero, Pick::Red])
            }
            gl::ALPHA | gl::INTENSITY => Base::Intensity.sampled(),
            // Mesa may repeat the depth in green and blue.
            _ => Base::Red.sampled(),
        };
        held.then(self.swizzle)
    }
}

fn suits_rectangles(pname: GLenum, value: GLenum) -> bool {
    match pname {
        gl::TEXTURE_MIN_FILTER => matches!(value, gl::NEAREST | gl::LINEAR),
        gl::TEXTURE_WRAP_S | gl::TEXTURE_WRAP_T | gl::TEXTURE_WRAP_R => {
            matches!(value, gl::CLAMP | gl::CLAMP_TO_EDGE | gl::CLAMP_TO_BORDER)
        }
        _ => true,
    }
}

impl Contents {
    pub fn parameter(&self, target: Target, profile: Profile, pname: GLenum) -> Result<Value> {
        let (parameters, legacy) = (&self.parameters, profile == Profile::Compatibility);
        let layers = || match self.image(target, 0, 0).filter(|_| self.fixed_levels.is_some()) {
            Some(image) if target != Target::D3 => image.size[2] * target.faces(),
            other => other.is_some().into(),
        };
        Ok(match pname {
            gl::TEXTURE_BASE_LEVEL => parameters.base_level.into(),
            gl::TEXTURE_MAX_LEVEL => parameters.max_level.into(),
            gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A => {
                parameters.swizzle.0[(pname - gl::TEXTURE_SWIZZLE_R) as usize].gl().into()
            }
            gl::TEXTURE_SWIZZLE_RGBA => Value::integers(parameters.swizzle.0.map(Pick::gl)),
            gl::DEPTH_STENCIL_TEXTURE_MODE => parameters.depth_stencil_mode.into(),
            gl::TEXTURE_TARGET => target.gl_enum().into(),
            gl::TEXTURE_IMMUTABLE_FORMAT => self.fixed_levels.is_some().into(),
            gl::TEXTURE_IMMUTABLE_LEVELS => self.view.storage_levels.or(self.fixed_levels).unwrap_or(0).into(),
            gl::TEXTURE_VIEW_NUM_LEVELS => self.fixed_levels.unwrap_or(0).into(),
            gl::TEXTURE_VIEW_MIN_LEVEL => self.view.first_level.into(),
            gl::TEXTURE_VIEW_MIN_LAYER => self.view.first_layer.into(),
            gl::TEXTURE_VIEW_NUM_LAYERS => layers().into(),
            gl::IMAGE_FORMAT_COMPATIBILITY_TYPE => gl::IMAGE_FORMAT_COMPATIBILITY_BY_SIZE.into(),
            gl::DEPTH_TEXTURE_MODE if legacy => parameters.depth_mode.into(),
            gl::GENERATE_MIPMAP if legacy => parameters.generates_mipmaps.into(),
            gl::TEXTURE_PRIORITY if legacy => Value::normalized([parameters.priority]),
            gl::TEXTURE_RESIDENT if legacy => true.into(),
            _ => parameters.sampling.get(pname)?,
        })
    }
}
