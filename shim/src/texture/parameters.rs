//! `glTexParameter*`. The host gets a swizzle that also hides how a format is held.

use std::sync::atomic::Ordering;

use super::sampling::{Parameter, Receiver, Sampling};
use super::{Contents, Target, Texture, Which};
use crate::context::{Context, Profile};
use crate::error::{Error, Result, ensure};
use crate::format::{Base, Format};
use crate::forms::both_forms;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::pixels::Swizzle;
use crate::state::Value;

const DEFAULT_MAX_LEVEL: u32 = 1000;
const SWIZZLES: [GLenum; 6] = [gl::RED, gl::GREEN, gl::BLUE, gl::ALPHA, gl::ZERO, gl::ONE];

#[derive(Clone, Copy)]
pub struct Parameters {
    pub sampling: Sampling,
    pub base_level: u32,
    pub max_level: u32,
    /// `GL_GENERATE_MIPMAP`
    pub generates_mipmaps: bool,
    swizzle: Swizzle,
    pub depth_mode: GLenum,
    depth_stencil_mode: GLenum,
    priority: f32,
    on_host: HostParameters,
}

#[derive(Clone, Copy, PartialEq)]
struct HostParameters {
    sampling: Sampling,
    swizzle: Swizzle,
    levels: [u32; 2],
    depth_stencil_mode: GLenum,
}

impl Default for HostParameters {
    fn default() -> Self {
        Self {
            sampling: Sampling::default(),
            swizzle: Swizzle::IDENTITY,
            levels: [0, DEFAULT_MAX_LEVEL],
            depth_stencil_mode: gl::DEPTH_COMPONENT,
        }
    }
}

impl Parameters {
    pub fn new(target: Target, profile: Profile) -> Self {
        let mut sampling = Sampling::default();
        if !target.has_mipmaps() {
            let filter = if target == Target::Rectangle { gl::LINEAR } else { gl::NEAREST };
            sampling = sampling.with(gl::TEXTURE_MIN_FILTER, filter).with(gl::TEXTURE_MAG_FILTER, filter);
            for wrap in [gl::TEXTURE_WRAP_S, gl::TEXTURE_WRAP_T, gl::TEXTURE_WRAP_R] {
                sampling = sampling.with(wrap, gl::CLAMP_TO_EDGE);
            }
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
            on_host: HostParameters::default(),
        }
    }

    /// The host object is a new one.
    pub fn forget_host(&mut self) {
        self.on_host = HostParameters::default();
    }

    /// Whether setting this would change nothing. Games set these before every draw.
    #[inline]
    fn has(&self, pname: GLenum, value: Parameter) -> bool {
        let is_level = |level: u32| value == Parameter::Int(level.cast_signed());
        match pname {
            gl::TEXTURE_BASE_LEVEL => is_level(self.base_level),
            // Storage of fewer levels may have come since it was set.
            gl::TEXTURE_MAX_LEVEL => is_level(self.max_level) && self.max_level != DEFAULT_MAX_LEVEL,
            _ => self.sampling.has_choice(pname, value),
        }
    }

    fn set(&mut self, target: Target, profile: Profile, pname: GLenum, value: Parameter) -> Result {
        let legacy = profile == Profile::Compatibility;
        let level = || u32::try_from(value.int()).map_err(|_| Error::InvalidValue);
        match pname {
            gl::TEXTURE_BASE_LEVEL => {
                ensure(level()? == 0 || target.has_mipmaps(), Error::InvalidOperation)?;
                self.base_level = level()?;
            }
            gl::TEXTURE_MAX_LEVEL => self.max_level = level()?,
            gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A => {
                self.swizzle.0[(pname - gl::TEXTURE_SWIZZLE_R) as usize] = value.one_of(&SWIZZLES)?;
            }
            gl::TEXTURE_SWIZZLE_RGBA => {
                let [red, green, blue, alpha] = value.four()?.map(|source| source.one_of(&SWIZZLES));
                self.swizzle = Swizzle([red?, green?, blue?, alpha?]);
            }
            gl::DEPTH_STENCIL_TEXTURE_MODE if host::get().has(Features::ES_3_1) => {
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

    /// From the host's channels to what `GL_DEPTH_TEXTURE_MODE` makes of them.
    fn depth_swizzle(&self) -> Swizzle {
        match self.depth_mode {
            gl::LUMINANCE => Base::Luminance.sampled(),
            // An ESSL comparison returns the red channel alone.
            gl::ALPHA if !self.sampling.compares() => Swizzle([gl::ZERO, gl::ZERO, gl::ZERO, gl::RED]),
            gl::ALPHA | gl::INTENSITY => Base::Intensity.sampled(),
            // Mesa may repeat the depth in green and blue.
            _ => Base::Red.sampled(),
        }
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
    /// From the host's channels to what a shader reads.
    pub(super) fn host_swizzle(&self, target: Target) -> Swizzle {
        let held = match self.base_image(target).map(|image| image.format) {
            Some(format) if format.class().has_depth() => self.parameters.depth_swizzle(),
            Some(format) if format.hides_channels() || format.base.is_legacy() => format.base.sampled(),
            _ => Swizzle::IDENTITY,
        };
        held.then(self.parameters.swizzle)
    }

    fn host_parameters(&self, target: Target) -> HostParameters {
        let parameters = &self.parameters;
        if target == Target::Buffer {
            return HostParameters::default();
        }
        let sampling = match target {
            // The one row has no border above or below it.
            Target::D1 | Target::D1Array => parameters.sampling.with(gl::TEXTURE_WRAP_T, gl::REPEAT),
            Target::Multisample | Target::MultisampleArray => Sampling::default(),
            _ => parameters.sampling,
        };
        // Under any other filter integers are incomplete, and cannot even be copied or be an image.
        let is_nearest_only = |format: Format| format.may_be_unfilterable() && format.class().is_color();
        let needs_nearest = self.base_image(target).is_some_and(|image| is_nearest_only(image.format));
        let sampling = if needs_nearest && !target.is_multisampled() { sampling.nearest() } else { sampling };
        let last_level = match target {
            Target::Rectangle => 0,
            // Unless told of the levels to come, Mesa cannot attach a mutable array one texel high that has several.
            Target::D1Array => parameters.max_level.min(target.level_count(target.greatest_size()) - 1),
            _ => parameters.max_level,
        };
        HostParameters {
            sampling,
            swizzle: self.host_swizzle(target),
            levels: [parameters.base_level, last_level],
            depth_stencil_mode: parameters.depth_stencil_mode,
        }
    }

    fn parameter(&self, target: Target, profile: Profile, pname: GLenum) -> Result<Value> {
        let (parameters, legacy) = (&self.parameters, profile == Profile::Compatibility);
        let layers = || match self.image(target, 0, 0).filter(|_| self.fixed_levels.is_some()) {
            Some(image) if target != Target::D3 => image.size[2] * target.faces(),
            other => other.is_some().into(),
        };
        Ok(match pname {
            gl::TEXTURE_BASE_LEVEL => parameters.base_level.into(),
            gl::TEXTURE_MAX_LEVEL => parameters.max_level.into(),
            gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A => {
                parameters.swizzle.0[(pname - gl::TEXTURE_SWIZZLE_R) as usize].into()
            }
            gl::TEXTURE_SWIZZLE_RGBA => Value::integers(parameters.swizzle.0),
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

both_forms! {
    fn glTexParameteri, fn glTextureParameteri(pname: GLenum, value: GLint)
        = |context, which| context.set_texture_parameter(which, pname, Parameter::Int(value));
    fn glTexParameterf, fn glTextureParameterf(pname: GLenum, value: GLfloat)
        = |context, which| context.set_texture_parameter(which, pname, Parameter::Float(value));
    fn glTexParameteriv, fn glTextureParameteriv(pname: GLenum, values: *const GLint)
        = |context, which| context.set_texture_parameter(which, pname, Parameter::read(pname, values, Parameter::Ints)?);
    fn glTexParameterfv, fn glTextureParameterfv(pname: GLenum, values: *const GLfloat)
        = |context, which| context.set_texture_parameter(which, pname, Parameter::read(pname, values, Parameter::Floats)?);
    fn glTexParameterIiv, fn glTextureParameterIiv(pname: GLenum, values: *const GLint)
        = |context, which| context.set_texture_parameter(which, pname, Parameter::read(pname, values, Parameter::Bits)?);
    fn glTexParameterIuiv, fn glTextureParameterIuiv(pname: GLenum, values: *const GLuint)
        = |context, which| context.set_texture_parameter(which, pname, Parameter::read(pname, values.cast(), Parameter::Bits)?);
    fn glGetTexParameteriv, fn glGetTextureParameteriv(pname: GLenum, values: *mut GLint)
        = |context, which| context.texture_parameter(which, pname).map(|value| value.store(values));
    fn glGetTexParameterfv, fn glGetTextureParameterfv(pname: GLenum, values: *mut GLfloat)
        = |context, which| context.texture_parameter(which, pname).map(|value| value.store(values));
    fn glGetTexParameterIiv, fn glGetTextureParameterIiv(pname: GLenum, values: *mut GLint)
        = |context, which| context.texture_parameter(which, pname).map(|value| value.store(values));
    fn glGetTexParameterIuiv, fn glGetTextureParameterIuiv(pname: GLenum, values: *mut GLuint)
        = |context, which| context.texture_parameter(which, pname).map(|value| value.store(values));
}

impl Context {
    fn set_texture_parameter(&mut self, which: Which, pname: GLenum, value: Parameter) -> Result {
        let texture = self.select_texture(which, |target| target != Target::Buffer)?;
        if texture.target.is_multisampled() && Sampling::has(pname) {
            return Err(if matches!(which, Which::Named(_)) { Error::InvalidOperation } else { Error::InvalidEnum });
        }
        if texture.contents.lock().parameters.has(pname, value) {
            return Ok(());
        }
        self.change_texture_parameter(&texture, pname, value)
    }

    #[inline(never)]
    fn change_texture_parameter(&mut self, texture: &Texture, pname: GLenum, value: Parameter) -> Result {
        self.unsettle();
        let mut contents = texture.contents.lock();
        contents.parameters.set(texture.target, self.profile, pname, value)?;
        if let Some(levels) = contents.fixed_levels.filter(|_| pname == gl::TEXTURE_MAX_LEVEL) {
            contents.parameters.max_level = contents.parameters.max_level.min(levels - 1);
        }
        self.note_sampling(&contents.parameters.sampling);
        drop(contents);
        self.send_parameters(texture);
        Ok(())
    }

    fn texture_parameter(&mut self, which: Which, pname: GLenum) -> Result<Value> {
        let texture = self.select_texture(which, |target| target != Target::Buffer)?;
        texture.contents.lock().parameter(texture.target, self.profile, pname)
    }

    /// Brings the host up to date after a change to the parameters or the images.
    pub(super) fn send_parameters(&self, texture: &Texture) {
        let contents = texture.contents.lock();
        let format = contents.base_image(texture.target).map(|image| image.format);
        let is_cube = matches!(texture.target, Target::Cube | Target::CubeArray);
        texture.needs_care.store(is_cube || format.is_some_and(Format::may_be_unfilterable), Ordering::Relaxed);
        let wanted = contents.host_parameters(texture.target);
        drop(contents);
        self.send(texture, wanted);
    }

    /// Runs `action` while one level can be attached or copied, however incomplete the texture is.
    pub(super) fn with_level<T>(&mut self, texture: &Texture, level: u32, action: impl FnOnce(&mut Self) -> T) -> T {
        let contents = texture.contents.lock();
        let usual = contents.parameters.on_host;
        let attached = contents.image(texture.target, level, 0).is_some_and(|image| image.format.reads_back());
        let usable = contents.fixed_on_host || level == usual.levels[0] && attached;
        drop(contents);
        if usable { action(self) } else { self.with_only_level(texture, level, action) }
    }

    /// Runs `action` while the texture is complete with one level alone.
    pub fn with_only_level<T>(&mut self, texture: &Texture, level: u32, action: impl FnOnce(&mut Self) -> T) -> T {
        self.with_levels(texture, [level; 2], Swizzle::IDENTITY, action)
    }

    /// Runs `action` while the host has plain parameters for the texture, and only these levels.
    pub(super) fn with_levels<T>(
        &mut self,
        texture: &Texture,
        levels: [u32; 2],
        swizzle: Swizzle,
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if texture.target.is_multisampled() {
            return action(self);
        }
        let usual = texture.contents.lock().parameters.on_host;
        let plain = usual.sampling.with(gl::TEXTURE_MIN_FILTER, gl::NEAREST).with(gl::TEXTURE_COMPARE_MODE, gl::NONE);
        self.send(texture, HostParameters { sampling: plain.nearest(), levels, swizzle, ..usual });
        let value = action(self);
        self.send(texture, usual);
        value
    }

    fn send(&self, texture: &Texture, wanted: HostParameters) {
        let old = std::mem::replace(&mut texture.contents.lock().parameters.on_host, wanted);
        self.edit_texture(texture, |target| {
            wanted.sampling.send_changes(&old.sampling, Receiver::Texture(target));
            let swizzles = (gl::TEXTURE_SWIZZLE_R..).zip(wanted.swizzle.0.into_iter().zip(old.swizzle.0));
            let others = [
                (gl::TEXTURE_BASE_LEVEL, (wanted.levels[0], old.levels[0])),
                (gl::TEXTURE_MAX_LEVEL, (wanted.levels[1], old.levels[1])),
                (gl::DEPTH_STENCIL_TEXTURE_MODE, (wanted.depth_stencil_mode, old.depth_stencil_mode)),
            ];
            for (pname, (value, _)) in swizzles.chain(others).filter(|(_, (value, old))| value != old) {
                gles::TexParameteri(target, pname, value as GLint);
            }
        });
    }
}
