//! One file of a pack, and the lines in it that a loader acts on.
//!
//! Loaders look at lines, not tokens: they know neither `#if` nor block comments.

use std::ops::Range;
use std::path::PathBuf;

use crate::files::BYTE_ORDER_MARK;
use crate::settings::is_name_character;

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
    /// `#define NAME`, or `//#define NAME` when it is off.
    Switch {
        name: String,
        on: bool,
    },
    /// `#define NAME value // [values to choose from]`
    Choice {
        name: String,
        value: String,
    },
}

impl PackFile {
    pub fn new(path: PathBuf, shown_path: PathBuf, bytes: Vec<u8>) -> Self {
        let start = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let end = bytes.iter().rposition(|&byte| byte != 0).map_or(start, |last| last + 1);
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
        "define" => {
            let (name, rest) = split_name(rest);
            let (value, comment) = rest.split_once("//").unwrap_or((rest, ""));
            let (name, value) = (name.to_owned(), value.trim().to_owned());
            if value.is_empty() {
                return Some(DirectiveKind::Switch { name, on: live });
            }
            (live && !rest.starts_with('(') && comment.contains('[')).then_some(DirectiveKind::Choice { name, value })
        }
        _ => None,
    }
}

/// The name that `text` starts with after any spaces, and what follows it.
pub fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|character| !is_name_character(character)).unwrap_or(text.len()))
}
