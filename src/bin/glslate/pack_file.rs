//! One file of a pack, and the lines in it that a loader acts on.
//!
//! Loaders look at lines, not tokens: they know neither `#if` nor block comments.

use std::ops::Range;
use std::path::PathBuf;

use crate::files::BYTE_ORDER_MARK;
use crate::settings::is_name_character;

/// The constants that Iris lets a player set. `N` stands for a digit.
const CONSTANT_OPTIONS: &str = "ambientOcclusionLevel centerDepthHalflife drynessHalflife entityShadowDistanceMul \
    eyeBrightnessHalflife generateShadowColorMipmap generateShadowMipmap noiseTextureResolution shadowDistance \
    shadowDistanceRenderMul shadowHardwareFiltering shadowHardwareFilteringN shadowIntervalSize shadowMapResolution \
    shadowNMinMagNearest shadowColorNMinMagNearest shadowColorNMipmap shadowColorNNearest shadowcolorNMinMagNearest \
    shadowcolorNMipmap shadowcolorNNearest shadowtexMipmap shadowtexNearest shadowtexNMipmap shadowtexNNearest \
    sunPathRotation superSamplingLevel voxelDistance wetnessHalflife";

pub struct PackFile {
    /// From the `shaders` folder.
    pub path: PathBuf,
    /// As messages name it.
    pub shown_path: PathBuf,
    pub bytes: Vec<u8>,
    /// The bytes after any byte-order mark and before any trailing NULs.
    pub body: Range<usize>,
    pub directives: Vec<Directive>,
}

pub struct Directive {
    /// From the first character that is no space up to the line end.
    pub line: Range<usize>,
    pub kind: DirectiveKind,
}

pub enum DirectiveKind {
    Version,
    /// `#include "target"`
    Include(String),
    Option(Declaration),
    /// `#ifdef NAME` or `#ifndef NAME`
    Test(String),
}

/// What an option is set to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Switch(bool),
    Choice(String),
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Switch(on) => on.fmt(f),
            Self::Choice(value) => value.fmt(f),
        }
    }
}

/// One of these lines, of which the second is a switch that is off:
///
/// ```text
/// #define NAME
/// //#define NAME
/// #define NAME value // [values to choose from]
/// const int name = value; // [values to choose from]
/// const bool name = true;
/// ```
#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    pub default: Value,
    /// What stands between the brackets.
    pub choices: String,
    /// None for a macro.
    pub constant_type: Option<&'static str>,
}

impl Declaration {
    /// The line that gives the option another value. None if that is of the other kind.
    pub fn line_for(&self, value: &Value) -> Option<String> {
        let name = &self.name;
        match (self.constant_type, value) {
            _ if std::mem::discriminant(value) != std::mem::discriminant(&self.default) => None,
            (Some(ty), _) => Some(format!("const {ty} {name} = {value};")),
            (None, Value::Switch(on)) => Some(format!("{}#define {name}", if *on { "" } else { "//" })),
            (None, Value::Choice(value)) => Some(format!("#define {name} {value}")),
        }
    }
}

impl PackFile {
    pub fn new(path: PathBuf, shown_path: PathBuf, mut bytes: Vec<u8>) -> Self {
        let start = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let end = bytes.iter().rposition(|&byte| byte != 0).map_or(start, |last| last + 1);
        // Iris ignores a NUL anywhere.
        bytes[..end].iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
        let mut directives = Vec::new();
        let mut line_start = start;
        for line_end in memchr::memchr2_iter(b'\n', b'\r', &bytes[..end]).chain([end]) {
            let line = bytes[line_start..line_end].trim_ascii_start();
            if let Some(kind) = parse_directive(line) {
                directives.push(Directive { line: line_end - line.len()..line_end, kind });
            }
            line_start = line_end + 1;
        }
        Self { path, shown_path, bytes, body: start..end, directives }
    }
}

fn parse_directive(line: &[u8]) -> Option<DirectiveKind> {
    if let Some(rest) = line.strip_prefix(b"const") {
        return parse_constant(&String::from_utf8_lossy(rest)).map(DirectiveKind::Option);
    }
    let slashes = line.iter().take_while(|&&byte| byte == b'/').count();
    let live = slashes == 0;
    let text = String::from_utf8_lossy(line[slashes..].trim_ascii_start().strip_prefix(b"#")?);
    let (keyword, rest) = split_name(&text);
    match keyword {
        "version" if live => Some(DirectiveKind::Version),
        "include" if live => {
            let rest = rest.trim_start();
            let target = match rest.strip_prefix(['"', '<']) {
                Some(quoted) => quoted.split(['"', '>']).next(),
                None => rest.split_whitespace().next(),
            };
            Some(DirectiveKind::Include(target.unwrap_or_default().to_owned()))
        }
        // Iris takes no option from a line with a space after the `#`.
        _ if !text.starts_with(keyword) => None,
        "ifdef" | "ifndef" if live => {
            let (name, rest) = split_name(rest);
            rest.trim().is_empty().then(|| DirectiveKind::Test(name.to_owned()))
        }
        "define" => parse_macro(rest, live).map(DirectiveKind::Option),
        _ => None,
    }
}

/// The code of a line, and its comment.
fn split_comment(text: &str) -> (&str, &str) {
    let (code, comment) = text.split_once("//").unwrap_or((text, ""));
    (code.trim(), comment)
}

/// A word or a number, with a list in its comment.
fn parse_choice(name: &str, value: &str, comment: &str) -> Option<Declaration> {
    let choices = comment.split_once('[')?.1.split_once(']')?.0.to_owned();
    let is_simple = value.chars().all(|character| is_name_character(character) || "+-.".contains(character));
    let default = Value::Choice(value.to_owned());
    is_simple.then(|| Declaration { name: name.to_owned(), default, choices, constant_type: None })
}

fn switch(name: &str, on: bool) -> Declaration {
    Declaration { name: name.to_owned(), default: Value::Switch(on), choices: String::new(), constant_type: None }
}

fn parse_macro(text: &str, live: bool) -> Option<Declaration> {
    let (name, rest) = split_name(text);
    match split_comment(rest) {
        _ if name.is_empty() => None,
        ("", _) => Some(switch(name, live)),
        (value, comment) => parse_choice(name, value, comment).filter(|_| live),
    }
}

fn parse_constant(text: &str) -> Option<Declaration> {
    let (ty, rest) = split_name(text);
    let ty = ["int", "float", "bool"].into_iter().find(|&known| known == ty)?;
    let ((name, rest), any_digit) = (split_name(rest), |character: char| character.is_ascii_digit());
    let pattern = name.replace(any_digit, "N");
    CONSTANT_OPTIONS.split_whitespace().find(|&known| known == pattern)?;
    let (code, comment) = split_comment(rest);
    let value = code.strip_prefix('=')?.strip_suffix(';')?.trim();
    let declaration =
        if ty == "bool" { switch(name, value.parse().ok()?) } else { parse_choice(name, value, comment)? };
    Some(Declaration { constant_type: Some(ty), ..declaration })
}

/// The name that `text` starts with after any spaces, and what follows it.
pub fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|character| !is_name_character(character)).unwrap_or(text.len()))
}
