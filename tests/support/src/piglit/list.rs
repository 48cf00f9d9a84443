//! The lists in `tests/conformance/lists`. Each names piglit tests that pass on Mesa 22.3's desktop GL.

use std::fs;
use std::str::FromStr;

use crate::paths::in_checkout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    /// Calls of core GL.
    Api,
    /// A sample of all of GL 1.0 to 4.6, much of it through fixed function.
    Gl,
    /// GLSL 1.10 to 3.30, executed.
    Glsl3,
    /// Later GLSL features, executed.
    Glsl4,
    /// What GLSL 4.00 to 4.60 add to those, executed: doubles, subroutines, layouts and separable programs.
    Glsl46,
    /// Shaders that must compile.
    Accept,
    /// Shaders that must be refused.
    Reject,
}

impl List {
    pub const ALL: [Self; 7] =
        [Self::Api, Self::Gl, Self::Glsl3, Self::Glsl4, Self::Glsl46, Self::Accept, Self::Reject];

    pub fn name(self) -> &'static str {
        match self {
            Self::Api => "api",
            Self::Gl => "gl",
            Self::Glsl3 => "glsl3",
            Self::Glsl4 => "glsl4",
            Self::Glsl46 => "glsl46",
            Self::Accept => "accept",
            Self::Reject => "reject",
        }
    }

    pub(super) fn profiles(self) -> &'static [&'static str] {
        match self {
            Self::Api | Self::Gl => &["shader", "glslparser", "opengl"],
            Self::Glsl3 | Self::Glsl4 | Self::Glsl46 => &["shader"],
            Self::Accept | Self::Reject => &["glslparser"],
        }
    }

    pub fn test_names(self) -> Vec<String> {
        let text = fs::read_to_string(in_checkout(&format!("tests/conformance/lists/{}.txt", self.name()))).unwrap();
        text.lines().map(str::to_owned).collect()
    }
}

impl FromStr for List {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|list| list.name() == name);
        found.ok_or_else(|| format!("the lists are {}", Self::ALL.map(Self::name).join(", ")))
    }
}
