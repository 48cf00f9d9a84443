//! Finds piglit's compiler tests, by name, in the installed package.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use glslate::Stage;

const PROFILE: &str = "tests/glslparser.xml.gz";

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

/// The command line of each test, by name.
pub struct Piglit {
    root: PathBuf,
    commands: HashMap<String, String>,
}

impl Piglit {
    pub fn installed() -> Self {
        let root = std::env::var_os("PIGLIT_DIR").map(PathBuf::from).or_else(debian_folder);
        let root = root.expect("piglit is missing: run tests/run, or set PIGLIT_DIR");
        let profile = File::open(root.join(PROFILE)).expect("piglit's list of compiler tests");
        let xml = io::read_to_string(GzDecoder::new(profile)).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let command_of = |test: roxmltree::Node| {
            let command = test.children().find(|option| option.attribute("name") == Some("command"))?;
            Some((test.attribute("name")?.to_owned(), command.attribute("value")?.to_owned()))
        };
        Self { root, commands: document.root_element().children().filter_map(command_of).collect() }
    }

    pub fn test(&self, name: &str) -> CompilerTest {
        let command = self.commands.get(name).unwrap_or_else(|| panic!("this piglit has no test {name}"));
        // A Python list: the program, the file, the expected result, the version, then flags and extensions.
        let words: Vec<&str> = command.split('\'').skip(1).step_by(2).collect();
        let path = self.root.join(words[1]);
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

/// `/usr/lib/<architecture>/piglit`
fn debian_folder() -> Option<PathBuf> {
    let candidates = fs::read_dir(Path::new("/usr/lib")).ok()?.flatten().map(|entry| entry.path().join("piglit"));
    candidates.into_iter().find(|root| root.join(PROFILE).is_file())
}
