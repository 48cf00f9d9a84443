//! Versions, names and extensions.

use std::ffi::{CStr, CString};
use std::sync::LazyLock;

use super::Value;
use crate::context::{Context, Profile};
use crate::error::{Error, Result};
use crate::extensions::offer;
use crate::gl::{self, Version, types::*};
use crate::host;

/// For `glGetStringi`. The empty string stands for a shader with no `#version`.
const GLSL_VERSIONS: &[&CStr] =
    &[c"460", c"450", c"440", c"430", c"420", c"410", c"400", c"330", c"150", c"140", c"130", c"120", c"110", c""];

struct Strings {
    renderer: CString,
    core_version: CString,
    compatibility_version: CString,
    glsl_version: CString,
}

static STRINGS: LazyLock<Strings> = LazyLock::new(|| {
    let text = |text: String| CString::new(text).unwrap_or_default();
    let Version(major, minor) = offer().version;
    let version = |profile| text(format!("{major}.{minor} ({profile} Profile) glslate {}", env!("CARGO_PKG_VERSION")));
    Strings {
        renderer: text(format!("glslate ({})", host::get().renderer)),
        core_version: version("Core"),
        compatibility_version: version("Compatibility"),
        glsl_version: text(match offer().version {
            Version(3, 0..=2) => format!("1.{}0", minor + 3),
            _ => format!("{major}.{minor}0"),
        }),
    }
});

impl Context {
    pub fn glGetString(&mut self, name: GLenum) -> Result<*const GLubyte> {
        let text: &CStr = match name {
            gl::VENDOR => c"glslate",
            gl::RENDERER => &STRINGS.renderer,
            gl::VERSION if self.is_core() => &STRINGS.core_version,
            gl::VERSION => &STRINGS.compatibility_version,
            gl::SHADING_LANGUAGE_VERSION => &STRINGS.glsl_version,
            gl::EXTENSIONS if !self.is_core() => &offer().joined,
            _ => return Err(Error::InvalidEnum),
        };
        Ok(text.as_ptr().cast())
    }

    pub fn glGetStringi(&mut self, name: GLenum, index: GLuint) -> Result<*const GLubyte> {
        let list = match name {
            gl::EXTENSIONS => offer().extensions(self.profile),
            gl::SHADING_LANGUAGE_VERSION => GLSL_VERSIONS,
            _ => return Err(Error::InvalidEnum),
        };
        Ok(list.get(index as usize).ok_or(Error::InvalidValue)?.as_ptr().cast())
    }

    pub(super) fn version_state(&self, pname: GLenum) -> Option<Value> {
        let value = match pname {
            gl::MAJOR_VERSION => offer().version.0.into(),
            gl::MINOR_VERSION => offer().version.1.into(),
            gl::NUM_EXTENSIONS => offer().extensions(self.profile).len() as u32,
            gl::NUM_SHADING_LANGUAGE_VERSIONS => GLSL_VERSIONS.len() as u32,
            gl::CONTEXT_FLAGS => self.flags,
            gl::CONTEXT_PROFILE_MASK => match self.profile {
                Profile::Core => gl::CONTEXT_CORE_PROFILE_BIT,
                Profile::Compatibility => gl::CONTEXT_COMPATIBILITY_PROFILE_BIT,
            },
            _ => return None,
        };
        Some(value.into())
    }
}
