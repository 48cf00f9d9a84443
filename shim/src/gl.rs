//! GL's types, and its enums without the `GL_` prefix.

#![allow(dead_code, non_upper_case_globals, clippy::upper_case_acronyms, reason = "the registry's whole list")]

use glslate::Stage;
pub use types::*;

pub mod types {
    pub use std::ffi::c_void;

    pub type GLbitfield = u32;
    pub type GLboolean = u8;
    pub type GLbyte = i8;
    pub type GLchar = std::ffi::c_char;
    pub type GLcharARB = GLchar;
    pub type GLhandleARB = u32;
    pub type GLdouble = f64;
    pub type GLenum = u32;
    pub type GLfloat = f32;
    pub type GLint = i32;
    pub type GLint64 = i64;
    pub type GLintptr = isize;
    pub type GLshort = i16;
    pub type GLsizei = i32;
    pub type GLsizeiptr = isize;
    pub type GLsync = *const c_void;
    pub type GLubyte = u8;
    pub type GLuint = u32;
    pub type GLuint64 = u64;
    pub type GLushort = u16;
    pub type GLDEBUGPROC = *const c_void;
}

/// A version of GL or GLES: major, then minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8, pub u8);

impl Version {
    /// Reads `4.6`.
    pub fn parse(text: &str) -> Option<Self> {
        let (major, minor) = text.trim().split_once('.')?;
        Some(Self(major.parse().ok()?, minor.parse().ok()?))
    }
}

/// One name of a command, and what brings that name into an API.
pub struct Spelling {
    pub name: &'static std::ffi::CStr,
    pub since: Option<Version>,
    pub extensions: &'static [&'static str],
}

impl Spelling {
    pub fn is_in(&self, version: Version, has_extension: impl Fn(&str) -> bool) -> bool {
        self.since.is_some_and(|since| since <= version) || self.extensions.iter().any(|name| has_extension(name))
    }
}

/// Each stage's shader type, and its name among the properties of a resource.
pub const STAGES: [(Stage, GLenum, GLenum); 6] = [
    (Stage::Vertex, VERTEX_SHADER, REFERENCED_BY_VERTEX_SHADER),
    (Stage::TessControl, TESS_CONTROL_SHADER, REFERENCED_BY_TESS_CONTROL_SHADER),
    (Stage::TessEvaluation, TESS_EVALUATION_SHADER, REFERENCED_BY_TESS_EVALUATION_SHADER),
    (Stage::Geometry, GEOMETRY_SHADER, REFERENCED_BY_GEOMETRY_SHADER),
    (Stage::Fragment, FRAGMENT_SHADER, REFERENCED_BY_FRAGMENT_SHADER),
    (Stage::Compute, COMPUTE_SHADER, REFERENCED_BY_COMPUTE_SHADER),
];

pub fn shader_type(stage: Stage) -> GLenum {
    STAGES.iter().find(|row| row.0 == stage).map_or(NONE, |row| row.1)
}

/// Defines enums whose variants have GL's numbers.
macro_rules! gl_enums {
    ($($(#[$about:meta])* $name:ident { $($variant:ident = $constant:ident,)* })*) => {
        $(
            $(#[$about])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, borsh::BorshSerialize, borsh::BorshDeserialize)]
            #[borsh(use_discriminant = false)]
            #[repr(u16)]
            pub enum $name {
                $($variant = $crate::gl::$constant as u16,)*
            }

            #[allow(dead_code, reason = "some go only one way")]
            impl $name {
                #[inline]
                pub fn from_gl(value: $crate::gl::GLenum) -> $crate::error::Result<Self> {
                    match value {
                        $($crate::gl::$constant => Ok(Self::$variant),)*
                        _ => Err($crate::error::Error::InvalidEnum),
                    }
                }

                pub const fn gl(self) -> $crate::gl::GLenum {
                    self as $crate::gl::GLenum
                }
            }
        )*
    };
}

pub(crate) use gl_enums;

include!(concat!(env!("OUT_DIR"), "/enums.rs"));
