//! The fixed-function state that shaders read.

mod attributes;
mod fog;
mod lighting;
mod matrices;
mod uniforms;

use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec4;
use rustc_hash::FxHashSet;

use self::fog::Fog;
use self::lighting::{LIGHTS, Lighting};
use self::matrices::Matrices;
pub use self::uniforms::StateUniform;
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::state::Value;

/// `GL_MAX_TEXTURE_COORDS`
const TEXTURE_COORDS: usize = 8;
const CLIP_PLANES: usize = 8;

/// Switches that only the generated stages would obey.
const SWITCHES: [GLenum; 7] =
    [gl::LIGHTING, gl::FOG, gl::NORMALIZE, gl::RESCALE_NORMAL, gl::COLOR_MATERIAL, gl::COLOR_SUM, gl::ALPHA_TEST];

/// Names the state of the uniforms. No two states of any contexts have the same, but for the initial one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp(u64);

/// A context's part.
pub struct State {
    matrices: Matrices,
    lighting: Lighting,
    fog: Fog,
    /// In eye space. As on Mesa, a shader that writes no `gl_ClipVertex` has them applied to `gl_Position`.
    pub clip_planes: [Vec4; CLIP_PLANES],
    /// A bit for each `GL_CLIP_DISTANCEi`.
    pub enabled_clip_planes: u8,
    pub flat_color: bool,
    pub two_sided_color: bool,
    /// For vertices, fragments and reads: `GL_TRUE`, `GL_FALSE` or `GL_FIXED_ONLY`.
    color_clamps: [GLenum; 3],
    alpha_test: (GLenum, f32),
    client_active_texture: usize,
    /// Those of [`SWITCHES`] and the lights that are on.
    switches: FxHashSet<GLenum>,
    stamp: Stamp,
}

impl Default for State {
    fn default() -> Self {
        Self {
            matrices: Matrices::default(),
            lighting: Lighting::default(),
            fog: Fog::default(),
            clip_planes: [Vec4::ZERO; CLIP_PLANES],
            enabled_clip_planes: 0,
            flat_color: false,
            two_sided_color: false,
            color_clamps: [gl::TRUE.into(), gl::FIXED_ONLY, gl::FIXED_ONLY],
            alpha_test: (gl::ALWAYS, 0.0),
            client_active_texture: 0,
            switches: FxHashSet::default(),
            stamp: Stamp::default(),
        }
    }
}

impl State {
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// A fixed-point buffer clamps by itself, so `GL_FIXED_ONLY` needs nothing.
    pub fn clamps_fragment_color(&self) -> bool {
        self.color_clamps[1] == GLenum::from(gl::TRUE)
    }
}

/// Which of `count` consecutive enums this is.
fn ordinal(value: GLenum, first: GLenum, count: usize) -> Option<usize> {
    value.checked_sub(first).map(|index| index as usize).filter(|&index| index < count)
}

fn clamp_index(target: GLenum) -> Option<usize> {
    ordinal(target, gl::CLAMP_VERTEX_COLOR, 3)
}

impl Context {
    /// The state, for a command that the core profile lacks and that may change a uniform.
    fn change_compat(&mut self) -> Result<&mut State> {
        static CHANGES: AtomicU64 = AtomicU64::new(1);
        self.require_compatibility()?;
        self.compat.stamp = Stamp(CHANGES.fetch_add(1, Ordering::Relaxed));
        Ok(&mut self.compat)
    }

    fn require_compatibility(&self) -> Result {
        ensure(!self.is_core(), Error::InvalidOperation)
    }

    /// Refuses a draw that needs more of fixed function than the generated stages do.
    pub fn check_fixed_function(&self, generated_vertex: bool, generated_fragment: bool) -> Result {
        let compat = &self.compat;
        let is_on = |switch| compat.switches.contains(&switch);
        let shades = || is_on(gl::FOG) || is_on(gl::COLOR_SUM) || self.any_texture_enabled();
        let missing = if compat.alpha_test.0 != gl::ALWAYS && is_on(gl::ALPHA_TEST) {
            "the alpha test"
        } else if generated_vertex && is_on(gl::LIGHTING) {
            "lighting with no vertex shader"
        } else if generated_fragment && shades() {
            "texturing, fog or the colour sum with no fragment shader"
        } else {
            return Ok(());
        };
        if gles::IsEnabled(gl::RASTERIZER_DISCARD) == gl::FALSE { Err(error::unsupported(missing)) } else { Ok(()) }
    }

    pub fn clamps_vertex_color(&self) -> bool {
        match self.compat.color_clamps[0] {
            gl::FIXED_ONLY => !draws_to_floats(),
            clamp => clamp != GLenum::from(gl::FALSE),
        }
    }

    /// `GL_FIXED_ONLY` needs nothing, since a fixed-point buffer holds clamped values.
    pub fn clamps_read_color(&self) -> bool {
        self.compat.color_clamps[2] == GLenum::from(gl::TRUE)
    }

    pub fn glClampColor(&mut self, target: GLenum, clamp: GLenum) -> Result {
        let index = clamp_index(target).filter(|_| target == gl::CLAMP_READ_COLOR || !self.is_core());
        ensure(clamp <= 1 || clamp == gl::FIXED_ONLY, Error::InvalidEnum)?;
        self.compat.color_clamps[index.ok_or(Error::InvalidEnum)?] = clamp;
        Ok(())
    }

    pub fn glShadeModel(&mut self, mode: GLenum) -> Result {
        self.require_compatibility()?;
        ensure(matches!(mode, gl::FLAT | gl::SMOOTH), Error::InvalidEnum)?;
        self.compat.flat_color = mode == gl::FLAT;
        Ok(())
    }

    pub fn glAlphaFunc(&mut self, function: GLenum, reference: GLfloat) -> Result {
        self.require_compatibility()?;
        ensure((gl::NEVER..=gl::ALWAYS).contains(&function), Error::InvalidEnum)?;
        self.compat.alpha_test = (function, reference);
        Ok(())
    }

    pub unsafe fn glClipPlane(&mut self, plane: GLenum, equation: *const GLdouble) -> Result {
        let index = ordinal(plane, gl::CLIP_PLANE0, CLIP_PLANES).ok_or(Error::InvalidEnum)?;
        // SAFETY: an equation is four values.
        let equation = unsafe { client::input(equation, 4)? };
        let compat = self.change_compat()?;
        let equation = Vec4::from_array(std::array::from_fn(|index| equation[index] as f32));
        compat.clip_planes[index] = compat.matrices.model_view().inverse().transpose() * equation;
        Ok(())
    }

    pub unsafe fn glGetClipPlane(&mut self, plane: GLenum, equation: *mut GLdouble) -> Result {
        self.require_compatibility()?;
        let index = ordinal(plane, gl::CLIP_PLANE0, CLIP_PLANES).ok_or(Error::InvalidEnum)?;
        // SAFETY: the application has room for four values.
        unsafe { Value::floats(self.compat.clip_planes[index].to_array()).store(equation) };
        Ok(())
    }

    /// Answers `glGet*` for this module's enums.
    pub fn compat_state(&self, pname: GLenum) -> Option<Value> {
        let compat = &self.compat;
        Some(match pname {
            gl::MAX_CLIP_DISTANCES => (CLIP_PLANES as u32).into(),
            gl::CLAMP_READ_COLOR => compat.color_clamps[2].into(),
            _ if self.is_core() => return None,
            gl::CLAMP_VERTEX_COLOR | gl::CLAMP_FRAGMENT_COLOR => compat.color_clamps[clamp_index(pname)?].into(),
            gl::MAX_TEXTURE_COORDS | gl::MAX_TEXTURE_UNITS => (TEXTURE_COORDS as u32).into(),
            gl::SHADE_MODEL if compat.flat_color => gl::FLAT.into(),
            gl::SHADE_MODEL => gl::SMOOTH.into(),
            gl::ALPHA_TEST_FUNC => compat.alpha_test.0.into(),
            gl::ALPHA_TEST_REF => Value::normalized([compat.alpha_test.1]),
            _ => self
                .matrix_state(pname)
                .or_else(|| self.fixed_attribute_state(pname))
                .or_else(|| compat.lighting.state(pname))
                .or_else(|| compat.fog.state(pname))?,
        })
    }

    /// Answers `glIsEnabled`, and `glGet*` too, for this module's capabilities.
    pub fn compat_capability(&self, capability: GLenum) -> Option<bool> {
        let compat = &self.compat;
        if let Some(plane) = ordinal(capability, gl::CLIP_DISTANCE0, CLIP_PLANES) {
            return Some(compat.enabled_clip_planes & 1 << plane != 0);
        }
        Some(match capability {
            _ if self.is_core() => return None,
            gl::VERTEX_PROGRAM_TWO_SIDE => compat.two_sided_color,
            _ if is_switch(capability) => compat.switches.contains(&capability),
            _ => self.attribute_is_enabled(self.client_array(capability)?),
        })
    }

    /// `glEnable` and `glDisable`; `None` if the capability is not this module's.
    pub fn set_compat_capability(&mut self, capability: GLenum, enabled: bool) -> Option<Result> {
        if let Some(plane) = ordinal(capability, gl::CLIP_DISTANCE0, CLIP_PLANES) {
            self.set_clip_plane_enabled(plane, enabled);
            return Some(Ok(()));
        }
        match capability {
            _ if self.is_core() => return None,
            gl::VERTEX_PROGRAM_TWO_SIDE => self.compat.two_sided_color = enabled,
            _ if !is_switch(capability) => return None,
            _ if enabled => _ = self.compat.switches.insert(capability),
            _ => _ = self.compat.switches.remove(&capability),
        }
        Some(self.track_color())
    }

    /// On a host with no clip distances, the program's variant discards.
    fn set_clip_plane_enabled(&mut self, plane: usize, enabled: bool) {
        if host::get().has(Features::CLIP_DISTANCE) {
            gles::set_enabled(gl::CLIP_DISTANCE0 + plane as GLenum, enabled);
        }
        self.compat.enabled_clip_planes &= !(1 << plane);
        self.compat.enabled_clip_planes |= u8::from(enabled) << plane;
    }
}

fn is_switch(capability: GLenum) -> bool {
    SWITCHES.contains(&capability) || ordinal(capability, gl::LIGHT0, LIGHTS).is_some()
}

/// Whether the first colour attachment of the draw framebuffer holds floats.
fn draws_to_floats() -> bool {
    let mut ty = 0;
    let (target, pname) = (gl::DRAW_FRAMEBUFFER, gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE);
    // SAFETY: there is room for one value. The default framebuffer, or an empty attachment, is an error and no float.
    let asked = error::checked(|| unsafe {
        gles::GetFramebufferAttachmentParameteriv(target, gl::COLOR_ATTACHMENT0, pname, &mut ty);
    });
    asked.is_ok() && ty as GLenum == gl::FLOAT
}

/// The values of a `gl*fv` or `gl*iv` call, padded with zeros. Integers stand for fractions in a colour only.
///
/// # Safety
/// `values` points to `count` values.
unsafe fn parameter<T: crate::draw::Normalize + Into<f64>>(
    values: *const T,
    count: usize,
    is_color: bool,
) -> Result<Vec4> {
    let mut vector = Vec4::ZERO;
    // SAFETY: the caller's promise.
    for (index, &value) in unsafe { client::input(values, count)? }.iter().enumerate() {
        vector[index] = if is_color { value.normalize() } else { value.into() as f32 };
    }
    Ok(vector)
}

/// The four spellings of a command that sets a parameter: `f`, `i`, `fv` and `iv`. `$shape` gives a parameter's number
/// of values and whether it is a colour.
macro_rules! parameter_commands {
    (fn $f:ident, fn $i:ident, fn $fv:ident, fn $iv:ident: ($($target:ident)?), $shape:ident, $set:ident) => {
        parameter_commands!(@one $f, $fv, GLfloat, ($($target)?), $shape, $set);
        parameter_commands!(@one $i, $iv, GLint, ($($target)?), $shape, $set);
    };
    (@one $scalar:ident, $vector:ident, $ty:ty, ($($target:ident)?), $shape:ident, $set:ident) => {
        pub fn $scalar(&mut self, $($target: GLenum,)? pname: GLenum, value: $ty) -> Result {
            ensure($shape(pname).0 == 1, Error::InvalidEnum)?;
            // SAFETY: the parameter has one value.
            unsafe { self.$vector($($target,)? pname, &value) }
        }

        pub unsafe fn $vector(&mut self, $($target: GLenum,)? pname: GLenum, values: *const $ty) -> Result {
            let (count, is_color) = $shape(pname);
            // SAFETY: the application gives all of the parameter that it names.
            let value = unsafe { super::parameter(values, count, is_color)? };
            self.change_compat()?.$set($($target,)? pname, value)
        }
    };
}
use parameter_commands;
