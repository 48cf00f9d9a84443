//! Finds piglit's tests, by name, in the installed package.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use flate2::read::GzDecoder;

/// The command line of each test in one of piglit's profiles.
pub struct Profile {
    /// The folder that paths in the commands start from.
    pub root: PathBuf,
    commands: HashMap<String, String>,
}

impl Profile {
    /// `name` is such as `shader` or `glslparser`.
    pub fn installed(name: &str) -> Self {
        let file = format!("tests/{name}.xml.gz");
        let root = std::env::var_os("PIGLIT_DIR").map(PathBuf::from).or_else(|| debian_folder(&file));
        let root = root.expect("piglit is missing: run tests/run, or set PIGLIT_DIR");
        let profile = File::open(root.join(file)).expect("piglit's list of tests");
        let xml = io::read_to_string(GzDecoder::new(profile)).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let command_of = |test: roxmltree::Node| {
            let command = test.children().find(|option| option.attribute("name") == Some("command"))?;
            Some((test.attribute("name")?.to_owned(), command.attribute("value")?.to_owned()))
        };
        Self { root, commands: document.root_element().children().filter_map(command_of).collect() }
    }

    /// The program, then its arguments.
    pub fn command(&self, test: &str) -> Vec<&str> {
        let python_list = self.commands.get(test).unwrap_or_else(|| panic!("this piglit has no test {test}"));
        python_list.split('\'').skip(1).step_by(2).collect()
    }
}

/// `/usr/lib/<architecture>/piglit`
fn debian_folder(profile: &str) -> Option<PathBuf> {
    let candidates = fs::read_dir("/usr/lib").ok()?.flatten().map(|entry| entry.path().join("piglit"));
    candidates.into_iter().find(|root| root.join(profile).is_file())
}
