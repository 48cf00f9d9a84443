//! Finds piglit's tests by name, in its own profiles.

use std::collections::HashMap;
use std::fs::File;
use std::io;

use flate2::read::GzDecoder;

use super::{Invocation, List, ROOT};

/// The command line of each test, as a Python list.
pub struct Profiles(HashMap<String, String>);

impl Profiles {
    /// Reads those that hold a list's tests.
    pub fn of(list: List) -> Self {
        Self(list.profiles().iter().flat_map(|name| read(name)).collect())
    }

    pub fn find(&self, test: &str) -> Option<Invocation> {
        let mut words = self.0.get(test)?.split('\'').skip(1).step_by(2);
        Some(Invocation { program: words.next()?.to_owned(), arguments: words.map(locate).collect() })
    }
}

fn read(profile: &str) -> Vec<(String, String)> {
    let path = ROOT.join(format!("tests/{profile}.xml.gz"));
    let file = File::open(&path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    let xml = io::read_to_string(GzDecoder::new(file)).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let command_of = |test: roxmltree::Node| {
        let command = test.children().find(|option| option.attribute("name") == Some("command"))?;
        Some((test.attribute("name")?.to_owned(), command.attribute("value")?.to_owned()))
    };
    document.root_element().children().filter_map(command_of).collect()
}

/// A profile's paths start from piglit's folder.
fn locate(argument: &str) -> String {
    let is_path = argument.starts_with("tests/") || argument.starts_with("generated_tests/");
    if is_path { ROOT.join(argument).display().to_string() } else { argument.to_owned() }
}
