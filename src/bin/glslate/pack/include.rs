//! `#include` as the loaders do it: by pasting text, whatever `#if` says.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::SHADERS_FOLDER;
use super::store::Store;
use crate::message::{File, Message, Place};
use crate::pack_file::{DirectiveKind, PackFile, Value};

const MAX_DEPTH: usize = 64;
/// A few files that each include the next twice would otherwise never finish.
const MAX_INCLUDES: usize = 20_000;
const MAX_SHADER_MIB: usize = 32;

/// Whole lines of one file. A line feed follows each piece, since a file may lack its last one.
struct Piece {
    file: Arc<PackFile>,
    bytes: Range<usize>,
    /// What the shader has in their place.
    replacement: Option<String>,
}

impl Piece {
    fn text(&self) -> &[u8] {
        self.replacement.as_ref().map_or_else(|| &self.file.bytes[self.bytes.clone()], String::as_bytes)
    }

    fn assembled_len(&self) -> usize {
        self.text().len() + 1
    }
}

/// A shader as the pieces of files that make it up.
#[derive(Default)]
pub struct SourceMap {
    pieces: Vec<Piece>,
    len: usize,
    /// Whether the first piece is a `#version` line.
    has_version: bool,
}

impl SourceMap {
    /// The shader's source.
    pub fn text(&self) -> Vec<u8> {
        let mut text = Vec::with_capacity(self.len);
        for piece in &self.pieces {
            text.extend_from_slice(piece.text());
            text.push(b'\n');
        }
        text
    }

    fn push(&mut self, piece: Piece) {
        self.len += piece.assembled_len();
        self.pieces.push(piece);
    }

    /// Adds lines that no file has.
    pub fn append(&mut self, text: String) {
        let Some(last) = self.pieces.last() else { return };
        self.push(Piece { file: last.file.clone(), bytes: last.bytes.end..last.bytes.end, replacement: Some(text) });
    }

    /// Where in [`Self::text`] a macro can first be defined.
    pub fn after_version(&self) -> usize {
        if self.has_version { self.pieces[0].assembled_len() } else { 0 }
    }

    /// Where some bytes of [`Self::text`] came from. The end of the text is the end of its last piece.
    pub fn place(&self, bytes: &Range<usize>) -> Option<Place> {
        let mut offset = bytes.start.min(self.len.checked_sub(1)?);
        for piece in &self.pieces {
            if offset < piece.assembled_len() {
                let start = piece.bytes.end.min(piece.bytes.start + offset);
                let end = piece.bytes.end.min(start + bytes.len());
                return Some(Place { file: File::Packed(piece.file.clone()), bytes: start..end });
            }
            offset -= piece.assembled_len();
        }
        None
    }
}

/// The lines that declare the options among `values` get those.
pub fn assemble(store: &Store, shader: &Path, values: &BTreeMap<String, Value>) -> Result<SourceMap, Message> {
    let file = store.read(shader).map_err(|error| Message::unreadable(&store.shown_path(shader), error))?;
    let map = SourceMap::default();
    let mut assembler = Assembler { store, values, map, open: Vec::new(), includes: 0 };
    assembler.paste(&file)?;
    Ok(assembler.map)
}

struct Assembler<'a> {
    store: &'a Store,
    values: &'a BTreeMap<String, Value>,
    map: SourceMap,
    /// The files being pasted, outermost first.
    open: Vec<Arc<PackFile>>,
    includes: usize,
}

impl Assembler<'_> {
    fn paste(&mut self, file: &Arc<PackFile>) -> Result<(), Message> {
        self.open.push(file.clone());
        let mut pasted_to = file.body.start;
        for directive in &file.directives {
            let line = directive.line.clone();
            let replacement = match &directive.kind {
                DirectiveKind::Option(declared) => {
                    self.values.get(&declared.name).and_then(|value| declared.line_for(value))
                }
                _ => None,
            };
            let is_replaced = match &directive.kind {
                DirectiveKind::Include(_) => true,
                DirectiveKind::Version => !self.map.has_version,
                DirectiveKind::Option(_) | DirectiveKind::Test(_) => replacement.is_some(),
            };
            if !is_replaced {
                continue;
            }
            self.push(file, pasted_to..line.start);
            pasted_to = line.end;
            match &directive.kind {
                DirectiveKind::Include(target) => {
                    let place = Place { file: File::Packed(file.clone()), bytes: line };
                    let refuse = |error| Message::error(format!("cannot include \"{target}\": {error:#}"), Some(place));
                    let included = self.find(file, target).map_err(refuse)?;
                    self.paste(&included)?;
                }
                // Packs put macros and includes before it, and the loaders move it to the top.
                DirectiveKind::Version => {
                    self.map.has_version = true;
                    pasted_to = end_before_comment(&file.bytes, &line);
                    self.push(file, line.start..pasted_to);
                    self.map.pieces.rotate_right(1);
                }
                DirectiveKind::Option(_) | DirectiveKind::Test(_) => {
                    self.map.push(Piece { file: file.clone(), bytes: line, replacement })
                }
            }
        }
        self.push(file, pasted_to..file.body.end);
        self.open.pop();
        Ok(())
    }

    fn push(&mut self, file: &Arc<PackFile>, bytes: Range<usize>) {
        self.map.push(Piece { file: file.clone(), bytes, replacement: None });
    }

    fn find(&mut self, from: &PackFile, target: &str) -> anyhow::Result<Arc<PackFile>> {
        let file = self.store.read(&resolve(&from.path, target).context("it lies outside the pack")?)?;
        if let Some(first) = self.open.iter().position(|open| open.path == file.path) {
            let cycle: Vec<_> =
                self.open[first..].iter().chain([&file]).map(|file| file.path.to_string_lossy()).collect();
            anyhow::bail!("the includes form a cycle: {}", cycle.join(" -> "));
        }
        self.includes += 1;
        ensure!(self.open.len() <= MAX_DEPTH, "includes are nested more than {MAX_DEPTH} deep");
        ensure!(self.includes <= MAX_INCLUDES, "the shader has more than {MAX_INCLUDES} includes");
        let len = self.map.len + file.bytes.len();
        ensure!(len <= MAX_SHADER_MIB << 20, "the shader grows larger than {MAX_SHADER_MIB} MiB");
        Ok(file)
    }
}

/// A block comment that opens on a moved line must stay where it is.
fn end_before_comment(bytes: &[u8], line: &Range<usize>) -> usize {
    memchr::memchr(b'/', &bytes[line.clone()]).map_or(line.end, |slash| line.start + slash)
}

/// A leading slash means the `shaders` folder; other paths start beside the including file. A path may step out of
/// that folder if it comes back in.
fn resolve(from: &Path, target: &str) -> Option<PathBuf> {
    let mut path = PathBuf::from(SHADERS_FOLDER);
    if !target.starts_with(['/', '\\']) {
        path.extend(from.parent()?);
    }
    for part in target.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => path.pop().then_some(())?,
            name => path.push(name),
        }
    }
    Some(path.strip_prefix(SHADERS_FOLDER).ok()?.to_owned())
}
