//! What the generator needs of a Khronos XML registry.

use std::collections::BTreeMap;
use std::error::Error;

use roxmltree::{Document, Node};

pub type Version = (u8, u8);

pub struct Registry {
    pub commands: BTreeMap<String, Command>,
    /// Values by name, without `GL_`.
    pub enums: BTreeMap<String, u64>,
}

#[derive(Default)]
pub struct Command {
    /// Names and Rust types.
    pub parameters: Vec<(String, String)>,
    /// For a pointer parameter, how many values it has, as the registry puts that.
    pub lengths: BTreeMap<String, String>,
    pub returns: String,
    alias: Option<String>,
    pub desktop: Providers,
    pub es: Providers,
}

/// What brings a command into an API.
#[derive(Default)]
pub struct Providers {
    pub since: Option<Version>,
    pub extensions: Vec<String>,
}

impl Registry {
    pub fn parse(xml: &[u8]) -> Result<Self, Box<dyn Error>> {
        let document = Document::parse(str::from_utf8(xml)?)?;
        let mut registry = Self { commands: BTreeMap::new(), enums: BTreeMap::new() };
        for section in document.root_element().children() {
            match section.tag_name().name() {
                "enums" => registry.enums.extend(children(section, "enum").filter_map(read_enum)),
                "commands" => registry.commands.extend(children(section, "command").filter_map(read_command)),
                "feature" => registry.read_feature(section)?,
                "extensions" => children(section, "extension").for_each(|node| registry.read_extension(node)),
                _ => {}
            }
        }
        Ok(registry)
    }

    /// The core command that `name` is another spelling of, or else `name`.
    pub fn canonical<'a>(&'a self, name: &'a str) -> &'a str {
        let command = &self.commands[name];
        if command.desktop.since.is_some() || command.es.since.is_some() {
            return name;
        }
        if let Some(alias) = &command.alias {
            return alias;
        }
        // The registry gives no alias where the rules differ a little, as for `glBindFramebufferEXT`.
        let stem = ["ARB", "EXT", "KHR", "NV", "OES"].iter().find_map(|suffix| name.strip_suffix(suffix));
        stem.filter(|stem| self.commands.get(*stem).is_some_and(|core| core.types().eq(command.types())))
            .unwrap_or(name)
    }

    fn read_feature(&mut self, feature: Node) -> Result<(), Box<dyn Error>> {
        let (major, minor) = feature.attribute("number").and_then(|n| n.split_once('.')).ok_or("no version")?;
        let version = (major.parse()?, minor.parse()?);
        self.for_each_required(feature, feature.attribute("api").unwrap_or_default(), |providers| {
            providers.since.get_or_insert(version);
        });
        Ok(())
    }

    fn read_extension(&mut self, extension: Node) {
        let name = extension.attribute("name").unwrap_or_default();
        for api in extension.attribute("supported").unwrap_or_default().split('|') {
            self.for_each_required(extension, api, |providers| providers.extensions.push(name.to_owned()));
        }
    }

    fn for_each_required(&mut self, parent: Node, api: &str, mut visit: impl FnMut(&mut Providers)) {
        let lists = children(parent, "require").filter(|list| list.attribute("api").is_none_or(|only| only == api));
        for name in lists.flat_map(|list| children(list, "command")).filter_map(|node| node.attribute("name")) {
            match (self.commands.get_mut(name), api) {
                (Some(command), "gl") => visit(&mut command.desktop),
                (Some(command), "gles2") => visit(&mut command.es),
                _ => {}
            }
        }
    }
}

impl Command {
    pub fn types(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|(_, ty)| ty.as_str())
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

fn read_command(node: Node) -> Option<(String, Command)> {
    let (name, returns) = read_declaration(children(node, "proto").next()?)?;
    let parameters = children(node, "param").filter_map(read_declaration).collect();
    let alias = children(node, "alias").find_map(|alias| alias.attribute("name")).map(str::to_owned);
    let length = |node| Some((read_declaration(node)?.0, Node::attribute(&node, "len")?.to_owned()));
    let lengths = children(node, "param").filter_map(length).collect();
    Some((name, Command { parameters, lengths, returns, alias, ..Command::default() }))
}

/// The name and Rust type of a C declaration such as `const <ptype>GLchar</ptype> *const*<name>string</name>`.
fn read_declaration(node: Node) -> Option<(String, String)> {
    let name = children(node, "name").next()?.text()?;
    let c_type: String = node.children().filter(|part| !part.has_tag_name("name")).filter_map(|p| p.text()).collect();
    let mut levels = c_type.split('*');
    let base = levels.next()?;
    let mut pointee_is_const = base.contains("const");
    let mut ty = base.replace("const", "").trim().to_owned();
    for level in levels {
        let pointee = if ty == "void" { "c_void" } else { &ty };
        ty = format!("*{} {pointee}", if pointee_is_const { "const" } else { "mut" });
        pointee_is_const = level.contains("const");
    }
    Some((name.to_owned(), if ty == "void" { "()".to_owned() } else { ty }))
}
