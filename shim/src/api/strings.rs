//! Versions, names and extensions.

use std::ffi::{CStr, CString};
use std::sync::LazyLock;

use crate::api::Context;
use crate::backend::caps;
use crate::error::{Error, Result};
use crate::gl::{self, Version, types::*};
use crate::state::extensions::{GLSL_VERSIONS, SPIRV_EXTENSIONS, offer};
use crate::state::{Profile, embedded};

struct Strings {
    renderer: CString,
    core_version: CString,
    compatibility_version: CString,
    glsl_version: CString,
    es_version: CString,
    essl_version: CString,
}

static STRINGS: LazyLock<Strings> = LazyLock::new(|| {
    let text = |text: String| CString::new(text).unwrap_or_default();
    let Version(major, minor) = offer().version;
    let (release, backend) = (env!("CARGO_PKG_VERSION"), caps().backend);
    let version = |profile| text(format!("{major}.{minor} ({profile} Profile) glslate {release} {backend}"));
    let Version(es_major, es_minor) = offer().version_of(Profile::Embedded);
    Strings {
        es_version: text(format!("OpenGL ES {es_major}.{es_minor} glslate {release} {backend}")),
        essl_version: text(format!("OpenGL ES GLSL ES {es_major}.{es_minor}0")),
        renderer: text(format!("glslate ({})", caps().device_name)),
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
        let is_es = self.state.profile == Profile::Embedded;
        let text: &CStr = match name {
            gl::VENDOR => c"glslate",
            gl::RENDERER => &STRINGS.renderer,
            gl::VERSION if is_es => &STRINGS.es_version,
            gl::SHADING_LANGUAGE_VERSION if is_es => &STRINGS.essl_version,
            gl::EXTENSIONS if is_es => &embedded::JOINED_EXTENSIONS,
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
            gl::EXTENSIONS => offer().extensions(self.state.profile),
            gl::SHADING_LANGUAGE_VERSION => GLSL_VERSIONS,
            gl::SPIR_V_EXTENSIONS => SPIRV_EXTENSIONS,
            _ => return Err(Error::InvalidEnum),
        };
        Ok(list.get(index as usize).ok_or(Error::InvalidValue)?.as_ptr().cast())
    }
}
