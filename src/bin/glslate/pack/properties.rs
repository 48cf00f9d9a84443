//! The parts of a pack's `.properties` files that decide what is compiled, and how.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glslate::{CompileOptions, LinkOptions, Program, Shader, Stage};

use super::file::{DirectiveKind, PackFile, split_name};
use super::store::Store;
use crate::settings::Define;

/// `key = value`, and the conditional directives around it: for each open group, its lines so far.
struct Entry {
    key: String,
    value: String,
    conditions: Vec<Vec<String>>,
}

/// `None` if the file is missing.
pub struct Properties(Option<Vec<Entry>>);

impl Properties {
    pub fn read(store: &Store, name: &str) -> Self {
        let file = store.read(Path::new(name)).ok();
        Self(file.map(|file| parse(&String::from_utf8_lossy(&file.bytes[file.body.clone()]))))
    }

    pub fn exist(&self) -> bool {
        self.0.is_some()
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().flatten()
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries().any(|entry| entry.key == key)
    }

    /// The Iris features that the pack requires or can use.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        let lists = self.entries().filter(|entry| entry.key.starts_with("iris.features."));
        lists.flat_map(|entry| entry.value.split_whitespace())
    }

    /// The programs whose `program.NAME.enabled` is false, given the options that `files` declare.
    ///
    /// Loaders run the file through a C preprocessor. So do we: each rule becomes a block member under the rule's
    /// conditions, and reflection tells which members are left. If that fails, no program counts as switched off.
    pub fn switched_off_programs(
        &self,
        files: &[Arc<PackFile>],
        defines: &[Define],
        macros: &[Define],
    ) -> HashSet<PathBuf> {
        let options = option_values(files, defines);
        let mut rules = BTreeMap::new();
        let mut members = String::new();
        for entry in self.entries() {
            let Some(program) = entry.key.strip_prefix("program.").and_then(|key| key.strip_suffix(".enabled")) else {
                continue;
            };
            let member = format!("rule{}", rules.len());
            let opening: String = entry.conditions.iter().flatten().flat_map(|line| [line, "\n"]).collect();
            let closing = "#endif\n".repeat(entry.conditions.len());
            let enabled = with_switch_values(&entry.value, &options);
            let _ = write!(members, "{opening}#if !({enabled})\nfloat {member};\n#endif\n{closing}");
            rules.insert(member, PathBuf::from(program));
        }

        let source = format!(
            "#version 330\nlayout(std140) uniform Rules {{\nvec4 used;\n{members}}};\n\
             void main() {{ gl_Position = used; }}"
        );
        let set = options.iter().filter_map(|(name, value)| Some((*name, (*value)?)));
        let standard = macros.iter().map(|define| (define.name.as_str(), define.value.as_str()));
        let macros =
            standard.chain(set).fold(CompileOptions::default(), |macros, (name, value)| macros.define(name, value));
        let shader = Shader::compile(Stage::Vertex, source, &macros).ok();
        let program = shader.and_then(|shader| Program::link(&[shader], &LinkOptions::default()).ok());
        let left = program.iter().flat_map(|program| &program.reflection().uniforms);
        left.filter_map(|member| rules.remove(&member.name)).collect()
    }
}

fn parse(text: &str) -> Vec<Entry> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ");
    let mut entries = Vec::new();
    let mut conditions: Vec<Vec<String>> = Vec::new();
    for line in text.lines().map(str::trim) {
        // With a space after it, `#` starts a comment.
        if let Some(directive) = line.strip_prefix('#').filter(|rest| !rest.starts_with(char::is_whitespace)) {
            match split_name(directive).0 {
                "if" | "ifdef" | "ifndef" => conditions.push(vec![line.to_owned()]),
                "elif" | "else" => conditions.last_mut().into_iter().for_each(|group| group.push(line.to_owned())),
                "endif" => drop(conditions.pop()),
                _ => {}
            }
        } else if let Some((key, value)) = line.split_once('=').filter(|_| !line.starts_with('#')) {
            let (key, value) = (key.trim().to_owned(), value.trim().to_owned());
            entries.push(Entry { key, value, conditions: conditions.clone() });
        }
    }
    entries
}

/// Each option's value, or `None` for a switch that is off. The user's choice holds, or else the first declaration.
fn option_values<'a>(files: &'a [Arc<PackFile>], defines: &'a [Define]) -> BTreeMap<&'a str, Option<&'a str>> {
    let mut options = BTreeMap::new();
    for directive in files.iter().flat_map(|file| &file.directives) {
        let (name, value) = match &directive.kind {
            DirectiveKind::Switch { name, on } => (name, on.then_some("1")),
            DirectiveKind::Choice { name, value } => (name, Some(value.as_str())),
            DirectiveKind::Version | DirectiveKind::Include(_) => continue,
        };
        if !name.is_empty() && !name.starts_with("GL_") {
            options.entry(name.as_str()).or_insert(value);
        }
    }
    options.extend(defines.iter().map(|define| (define.name.as_str(), Some(define.value.as_str()))));
    options
}

/// Replaces each name in an `enabled` rule by 0 or 1. Iris takes a name that it does not know for true.
fn with_switch_values(mut rule: &str, options: &BTreeMap<&str, Option<&str>>) -> String {
    let mut condition = String::new();
    loop {
        let (name, rest) = split_name(rule);
        if !name.is_empty() {
            let is_off = name == "false" || options.get(name) == Some(&None);
            condition.push(if is_off { '0' } else { '1' });
        }
        let mut characters = rest.chars();
        match characters.next() {
            Some(operator) => condition.push(operator),
            None => return if condition.is_empty() { "1".to_owned() } else { condition },
        }
        rule = characters.as_str();
    }
}
