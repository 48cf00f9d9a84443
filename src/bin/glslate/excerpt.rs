//! The source line that a message points at, as text that a terminal can show.

use std::ops::Range;
use std::path::{Path, PathBuf};

use codespan_reporting::files::{Error, Files};

use crate::files::{BYTE_ORDER_MARK, read_source};
use crate::message::{File, Place};

/// Bytes kept on each side of the caret, since a minified shader is one enormous line.
const CONTEXT_BYTES: usize = 160;

pub struct Excerpt {
    pub path: String,
    /// From 1, in the file itself, whatever `#line` says.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    text: String,
    /// The part of `text` to underline.
    pub marked: Range<usize>,
}

/// Cuts excerpts, keeping the last plain file that it had to read.
#[derive(Default)]
pub struct Excerpts {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Excerpts {
    pub fn at(&mut self, place: &Place) -> Option<Excerpt> {
        let source = match &place.file {
            File::Packed(file) => &file.bytes,
            File::Plain(path) => {
                if self.path != *path {
                    *self = Self { bytes: read_source(path).ok()?, path: path.clone() };
                }
                &self.bytes
            }
        };
        Some(Excerpt::cut(place.file.path().display().to_string(), source, &place.bytes))
    }
}

impl Excerpt {
    fn cut(path: String, source: &[u8], bytes: &Range<usize>) -> Self {
        let (before, rest) = source.split_at(bytes.start.min(source.len()));
        let lone_returns = memchr::memchr_iter(b'\r', before).filter(|at| source.get(at + 1) != Some(&b'\n'));
        let line = 1 + memchr::memchr_iter(b'\n', before).count() + lone_returns.count();

        let before = match memchr::memrchr2(b'\n', b'\r', before) {
            Some(line_end) => &before[line_end + 1..],
            None => before.strip_prefix(BYTE_ORDER_MARK).unwrap_or(before),
        };
        let column = 1 + String::from_utf8_lossy(before).chars().count();
        let rest = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()).min(CONTEXT_BYTES)];
        let (token, after) = rest.split_at(bytes.len().min(rest.len()));

        let mut text = printable(&before[before.len().saturating_sub(CONTEXT_BYTES)..]);
        let start = text.len();
        text += &printable(token);
        let marked = start..text.len();
        text += &printable(after);
        Self { path, line, column, text, marked }
    }
}

/// Text of several lines, from or about an input, with nothing in it that a terminal would obey.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

pub fn printable_path(path: &Path) -> String {
    printable(path.as_os_str().as_encoded_bytes())
}

pub fn printable(bytes: impl AsRef<[u8]>) -> String {
    String::from_utf8_lossy(bytes.as_ref())
        .replace(|character: char| character.is_control() && character != '\t', "\u{FFFD}")
}

/// An excerpt is a file of one line.
impl<'a> Files<'a> for Excerpt {
    type FileId = ();
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<String, Error> {
        Ok(printable(&self.path))
    }

    fn source(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(&self.text)
    }

    fn line_index(&'a self, (): (), _byte: usize) -> Result<usize, Error> {
        Ok(0)
    }

    fn line_number(&'a self, (): (), _index: usize) -> Result<usize, Error> {
        Ok(self.line)
    }

    fn column_number(&'a self, (): (), _index: usize, _byte: usize) -> Result<usize, Error> {
        Ok(self.column)
    }

    fn line_range(&'a self, (): (), index: usize) -> Result<Range<usize>, Error> {
        if index > 0 { Err(Error::LineTooLarge { given: index, max: 0 }) } else { Ok(0..self.text.len()) }
    }
}
