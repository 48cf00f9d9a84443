//! A pack's profiles: named sets of options, from `profile.NAME` in `shaders.properties`.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::options::Options;
use super::properties::Properties;
use crate::pack_file::Value;

/// Profiles that each include the next twice would otherwise never finish.
const MAX_WORDS: usize = 100_000;
const MAX_PROFILES: usize = 256;

pub struct Profile {
    pub name: String,
    pub values: BTreeMap<String, Value>,
    pub switched_off: HashSet<PathBuf>,
}

/// In the order of the file.
pub fn read(properties: &Properties, options: &Options) -> Vec<Profile> {
    let mut lists: Vec<(&str, &str)> = Vec::new();
    for (name, list) in properties.profiles() {
        match lists.iter().position(|known| known.0 == name) {
            Some(index) => lists[index].1 = list,
            None if lists.len() < MAX_PROFILES => lists.push((name, list)),
            None => {}
        }
    }
    lists.iter().map(|&(name, list)| resolve(name, list, &lists, options)).collect()
}

fn resolve(name: &str, list: &str, lists: &[(&str, &str)], options: &Options) -> Profile {
    let mut profile = Profile { name: name.to_owned(), values: BTreeMap::new(), switched_off: HashSet::new() };
    // The profiles that are being read, outermost first.
    let mut open = vec![(name, list.split_whitespace())];
    for _ in 0..MAX_WORDS {
        let Some((_, words)) = open.last_mut() else { break };
        let Some(word) = words.next() else {
            open.pop();
            continue;
        };
        if let Some(program) = word.strip_prefix("!program.") {
            profile.switched_off.insert(program.into());
        } else if let Some(included) = word.strip_prefix("profile.") {
            let found =
                lists.iter().find(|other| other.0 == included).filter(|_| open.iter().all(|own| own.0 != included));
            open.extend(found.map(|&(name, list)| (name, list.split_whitespace())));
        } else {
            let (option, text) = match word.strip_prefix('!') {
                Some(option) => (option, "false"),
                None => word.split_once(['=', ':']).unwrap_or((word, "true")),
            };
            profile.values.extend(options.setting(option, text));
        }
    }
    profile
}
