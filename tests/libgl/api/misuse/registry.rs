//! Reads a Khronos XML registry. The libGL's generator has a reader of its own, so a fault in that cannot hide a
//! command from the tests.

use std::collections::{BTreeMap, BTreeSet};

use roxmltree::{Document, Node};

pub struct Registry {
    pub commands: BTreeMap<String, Signature>,
    /// The commands that some version of desktop GL or of GLX requires.
    pub in_a_desktop_version: BTreeSet<String>,
    /// Values by name, without `GL_`.
    pub enums: BTreeMap<String, u64>,
}

/// Types are in Rust's syntax, with GL's names.
pub struct Signature {
    /// Names and types.
    pub parameters: Vec<(String, String)>,
    pub returns: String,
}

impl Registry {
    pub fn parse(xml: &[u8]) -> Self {
        let document = Document::parse(str::from_utf8(xml).unwrap()).unwrap();
        let root = document.root_element();
        let entries = |section, tag| children(root, section).flat_map(move |node| children(node, tag));

        let is_for_desktop = |node: &Node| matches!(node.attribute("api"), None | Some("gl" | "glx"));
        let versions = children(root, "feature").filter(is_for_desktop);
        let lists = versions.flat_map(|version| children(version, "require")).filter(is_for_desktop);
        let required = lists.flat_map(|list| children(list, "command"));
        Self {
            commands: entries("commands", "command").map(read_command).collect(),
            in_a_desktop_version: required.map(|node| node.attribute("name").unwrap().to_owned()).collect(),
            enums: entries("enums", "enum").filter_map(read_enum).collect(),
        }
    }
}

fn children<'a, 'x>(parent: Node<'a, 'x>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.children().filter(move |node| node.has_tag_name(tag))
}

fn read_enum(node: Node) -> Option<(String, u64)> {
    let name = node.attribute("name")?.strip_prefix("GL_")?;
    let text = node.attribute("value")?;
    let value = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16));
    Some((name.to_owned(), value.ok()?))
}

fn read_command(node: Node) -> (String, Signature) {
    let (name, returns) = read_declaration(children(node, "proto").next().unwrap());
    (name, Signature { parameters: children(node, "param").map(read_declaration).collect(), returns })
}

/// The name and type of a C declaration such as `const <ptype>GLchar</ptype> *const*<name>string</name>`.
fn read_declaration(node: Node) -> (String, String) {
    let name = children(node, "name").find_map(|name| name.text()).unwrap();
    let parts = node.children().filter(|part| !part.has_tag_name("name"));
    let c_type: String = parts.filter_map(|part| part.text()).collect();
    (name.to_owned(), rust_type(&c_type))
}

fn rust_type(c_type: &str) -> String {
    let Some((pointee, _)) = c_type.rsplit_once('*') else {
        let plain = c_type.replace("const", "").trim().to_owned();
        return if plain == "void" { "()".to_owned() } else { plain };
    };
    let last_level = pointee.rsplit_once('*').map_or(pointee, |(_, last)| last);
    let access = if last_level.contains("const") { "const" } else { "mut" };
    format!("*{access} {}", rust_type(pointee))
}
