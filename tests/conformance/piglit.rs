//! Piglit's compiler tests.

use std::path::PathBuf;

use glslate::Stage;

use crate::profile::Profile;

/// What piglit would pass to its `glslparsertest`.
pub struct CompilerTest {
    pub name: String,
    pub path: PathBuf,
    pub stage: Stage,
    /// The least GLSL version that it needs, such as 150.
    pub version: u32,
    /// Whether a failure to link counts as a refusal.
    pub check_link: bool,
}

pub struct Piglit(Profile);

impl Piglit {
    pub fn installed() -> Self {
        Self(Profile::installed("glslparser"))
    }

    pub fn test(&self, name: &str) -> CompilerTest {
        // The program, the file, the expected result, the version, then flags and extensions.
        let words = self.0.command(name);
        let path = self.0.root.join(words[1]);
        let digits: String = words[3].chars().filter(char::is_ascii_digit).collect();
        CompilerTest {
            name: name.to_owned(),
            stage: Stage::from_extension(path.extension().unwrap().to_str().unwrap()).unwrap(),
            path,
            version: digits.parse().unwrap(),
            check_link: words.contains(&"--check-link"),
        }
    }
}
