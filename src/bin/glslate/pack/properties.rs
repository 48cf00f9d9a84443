//! The parts of a pack's `.properties` files that decide what is compiled, and how.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use glslate::{CompileOptions, LinkOptions, Program, Shader, Stage};

use super::store::Store;
use crate::pack_file::{Value, split_name};
use crate::settings::Define;

enum Line {
    Entry {
        key: String,
        value: String,
    },
    /// `#if`, `#ifdef` or `#ifndef`
    Opening(String),
    /// `#elif` or `#else`
    Branch(String),
    Closing,
}

/// `None` if the file is missing.
pub struct Properties(Option<Vec<Line>>);

impl Properties {
    pub fn read(store: &Store, name: &str) -> Self {
        let file = store.read(Path::new(name)).ok();
        Self(file.map(|file| parse(&String::from_utf8_lossy(&file.bytes[file.body.clone()]))))
    }

    pub fn exist(&self) -> bool {
        self.0.is_some()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flatten().filter_map(|line| match line {
            Line::Entry { key, value } => Some((key.as_str(), value.as_str())),
            _ => None,
        })
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.entries().filter(|entry| entry.0 == key).last().map(|(_, value)| value)
    }

    /// Each profile's name and list.
    pub fn profiles(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries().filter_map(|(key, list)| Some((key.strip_prefix("profile.")?, list)))
    }

    /// The Iris features that the pack requires or can use.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        let lists = self.entries().filter(|(key, _)| key.starts_with("iris.features."));
        lists.flat_map(|(_, value)| value.split_whitespace())
    }

    /// The rules, and the conditionals that have one inside. A fault in any other must not matter.
    fn rules_and_their_conditions(&self) -> Vec<&Line> {
        let mut kept: Vec<&Line> = Vec::new();
        for line in self.0.iter().flatten() {
            match line {
                Line::Entry { key, .. } if program_of_rule(key).is_none() => {}
                Line::Closing => {
                    while kept.pop_if(|last| matches!(last, Line::Branch(_))).is_some() {}
                    if kept.pop_if(|last| matches!(last, Line::Opening(_))).is_none() {
                        kept.push(line);
                    }
                }
                _ => kept.push(line),
            }
        }
        kept
    }

    /// The programs whose `program.NAME.enabled` is false, given the options' values and the loader's macros.
    ///
    /// Loaders run the file through a C preprocessor. So do we: each rule becomes a block member under the rule's
    /// conditions, and reflection tells which members are left. If that fails, no program counts as switched off.
    pub fn switched_off_programs(&self, options: &BTreeMap<&str, &Value>, macros: &[Define]) -> HashSet<PathBuf> {
        let mut rules = BTreeMap::new();
        let mut members = String::new();
        for line in self.rules_and_their_conditions() {
            let _ = match line {
                Line::Opening(text) | Line::Branch(text) => writeln!(members, "{text}"),
                Line::Closing => writeln!(members, "#endif"),
                Line::Entry { key, value } => {
                    let member = format!("rule{}", rules.len());
                    rules.extend(program_of_rule(key).map(|program| (member.clone(), PathBuf::from(program))));
                    writeln!(members, "#if !({})\nfloat {member};\n#endif", with_switch_values(value, options))
                }
            };
        }

        let source = format!(
            "#version 330\nlayout(std140) uniform Rules {{\nvec4 used;\n{members}}};\n\
             void main() {{ gl_Position = used; }}"
        );
        let set = options.iter().filter_map(|(&name, value)| match value {
            _ if name.starts_with("GL_") => None,
            Value::Switch(on) => on.then_some((name, "1")),
            Value::Choice(value) => Some((name, value.as_str())),
        });
        let standard = macros.iter().map(|define| (define.name.as_str(), define.value.as_str()));
        let macros =
            standard.chain(set).fold(CompileOptions::default(), |macros, (name, value)| macros.define(name, value));
        let shader = Shader::compile(Stage::Vertex, source, &macros).ok();
        let program = shader.and_then(|shader| Program::link(&[shader], &LinkOptions::default()).ok());
        let left = program.iter().flat_map(|program| &program.reflection().uniforms);
        left.filter_map(|member| rules.remove(&member.name)).collect()
    }
}

fn is_wanted(key: &str) -> bool {
    let prefixes = ["dimension.", "iris.features.", "profile.", "supportsColorCorrection"];
    prefixes.iter().any(|prefix| key.starts_with(prefix)) || program_of_rule(key).is_some()
}

fn program_of_rule(key: &str) -> Option<&str> {
    key.strip_prefix("program.")?.strip_suffix(".enabled")
}

/// Every conditional in the result is opened and closed.
fn parse(text: &str) -> Vec<Line> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ");
    let (mut lines, mut open) = (Vec::new(), 0);
    for line in text.lines().map(str::trim) {
        // With a space after it, `#` starts a comment.
        if let Some(directive) = line.strip_prefix('#').filter(|rest| !rest.starts_with(char::is_whitespace)) {
            match split_name(directive).0 {
                "if" | "ifdef" | "ifndef" => {
                    lines.push(Line::Opening(line.to_owned()));
                    open += 1;
                }
                "elif" | "else" if open > 0 => lines.push(Line::Branch(line.to_owned())),
                "endif" if open > 0 => {
                    lines.push(Line::Closing);
                    open -= 1;
                }
                _ => {}
            }
        } else if let Some((key, value)) = line.split_once('=').filter(|(key, _)| is_wanted(key.trim())) {
            lines.push(Line::Entry { key: key.trim().to_owned(), value: value.trim().to_owned() });
        }
    }
    lines.extend((0..open).map(|_| Line::Closing));
    lines
}

/// Replaces each name in an `enabled` rule by 0 or 1. Iris takes a name that it does not know for true.
fn with_switch_values(mut rule: &str, options: &BTreeMap<&str, &Value>) -> String {
    let mut condition = String::new();
    loop {
        let (name, rest) = split_name(rule);
        if !name.is_empty() {
            let is_off = name == "false" || options.get(name) == Some(&&Value::Switch(false));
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
