//! What the attributes of `eglCreateContext` ask for.

use super::ensure;
use super::gl_side::{self, ContextKind, Profile};
use crate::backend::egl_types::{EGLAttrib, EGLenum, EGLint};
use crate::backend::window_system::{Attribute, Error, Result};
use crate::egl_enums as egl;
use crate::error;
use crate::gl::{self, Version};

const DEBUG_BIT: EGLint = egl::CONTEXT_OPENGL_DEBUG_BIT_KHR;
const FORWARD_COMPATIBLE_BIT: EGLint = egl::CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR;
const ROBUST_ACCESS_BIT: EGLint = egl::CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR;

/// Each has a name in EGL 1.5, and another in `EGL_EXT_create_context_robustness`.
const ROBUST_ACCESS: [EGLint; 2] = [egl::CONTEXT_OPENGL_ROBUST_ACCESS, egl::CONTEXT_OPENGL_ROBUST_ACCESS_EXT];
const RESET_STRATEGY: [EGLint; 2] =
    [egl::CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, egl::CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT];

pub struct ContextRequest {
    pub version: Version,
    pub kind: ContextKind,
    pub for_back_end: Vec<Attribute>,
}

impl ContextRequest {
    /// With ES bound, as launchers leave it, the version is one of ES and asks nothing of desktop GL.
    pub fn new(attributes: &[Attribute], bound_api: EGLenum) -> Result<Self> {
        let (mut major, mut minor) = (1, 0);
        let mut profile_mask = egl::CONTEXT_OPENGL_CORE_PROFILE_BIT;
        let mut egl_flags = 0;
        let mut for_back_end = Vec::new();
        for &attribute in attributes {
            let value = attribute.value as EGLint;
            match attribute.name {
                egl::CONTEXT_MAJOR_VERSION => major = value,
                egl::CONTEXT_MINOR_VERSION => minor = value,
                egl::CONTEXT_OPENGL_PROFILE_MASK => profile_mask = value,
                egl::CONTEXT_FLAGS_KHR => egl_flags |= value,
                egl::CONTEXT_OPENGL_DEBUG => egl_flags |= bit_if(value, DEBUG_BIT),
                egl::CONTEXT_OPENGL_FORWARD_COMPATIBLE => egl_flags |= bit_if(value, FORWARD_COMPATIBLE_BIT),
                // Only a hint, and a back end must still learn when it is out of memory.
                egl::CONTEXT_OPENGL_NO_ERROR_KHR => {}
                _ => for_back_end.push(attribute),
            }
        }
        ensure(egl_flags & !(DEBUG_BIT | FORWARD_COMPATIBLE_BIT | ROBUST_ACCESS_BIT) == 0, Error::BAD_ATTRIBUTE)?;
        if egl_flags & ROBUST_ACCESS_BIT != 0 {
            for_back_end.push(Attribute { name: egl::CONTEXT_FLAGS_KHR, value: ROBUST_ACCESS_BIT as EGLAttrib });
        }

        let version = if bound_api == egl::OPENGL_API { offered_version(major, minor)? } else { Version(1, 0) };
        let mut flags = 0;
        if egl_flags & FORWARD_COMPATIBLE_BIT != 0 && version >= Version(3, 0) {
            flags |= gl::CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT;
        }
        if egl_flags & DEBUG_BIT != 0 {
            flags |= gl::CONTEXT_FLAG_DEBUG_BIT;
        }
        let asks = |names: [EGLint; 2], value| {
            attributes.iter().any(|own| names.contains(&own.name) && own.value as EGLint == value)
        };
        if egl_flags & ROBUST_ACCESS_BIT != 0 || asks(ROBUST_ACCESS, egl::TRUE) {
            flags |= gl::CONTEXT_FLAG_ROBUST_ACCESS_BIT;
        }
        let tells_of_resets = asks(RESET_STRATEGY, egl::LOSE_CONTEXT_ON_RESET);
        let profile = match gl_side::newest_es_version().filter(|_| bound_api == egl::OPENGL_ES_API) {
            Some(newest) => es_profile(major, minor, newest)?,
            None => profile(version, profile_mask)?,
        };
        let kind = ContextKind { profile, flags, tells_of_resets };
        Ok(Self { version, kind, for_back_end })
    }
}

fn bit_if(boolean: EGLint, bit: EGLint) -> EGLint {
    if boolean == egl::FALSE { 0 } else { bit }
}

fn offered_version(major: EGLint, minor: EGLint) -> Result<Version> {
    ensure(matches!((major, minor), (1, 0..=5) | (2, 0..=1) | (3, 0..=3) | (4, 0..=6)), Error::BAD_MATCH)?;
    let version = Version(major as u8, minor as u8);
    ensure(version <= gl_side::newest_version(), Error::BAD_MATCH)?;
    Ok(version)
}

fn es_profile(major: EGLint, minor: EGLint, newest: Version) -> Result<Profile> {
    match (major, minor) {
        (1, 0..=1) => {
            error::warn_once("OpenGL ES 1; the context is one of desktop GL");
            Ok(Profile::Compatibility)
        }
        (2, 0) => Ok(Profile::Embedded),
        (3, 0..=2) if Version(3, minor as u8) <= newest => Ok(Profile::Embedded),
        _ => {
            error::log_safely(|| tracing::warn!("not supported: OpenGL ES {major}.{minor}"));
            Err(Error::BAD_MATCH)
        }
    }
}

fn profile(version: Version, mask: EGLint) -> Result<Profile> {
    match (version, mask) {
        _ if version < Version(3, 1) => Ok(Profile::Compatibility),
        // 3.1 has no profiles, and leaves out what is deprecated unless the driver chooses otherwise.
        (Version(3, 1), _) | (_, egl::CONTEXT_OPENGL_CORE_PROFILE_BIT) => Ok(Profile::Core),
        (_, egl::CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT) => Ok(Profile::Compatibility),
        _ => Err(Error::BAD_MATCH),
    }
}
