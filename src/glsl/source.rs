//! A shader's bytes, and the lines and columns that diagnostics give for them.

use std::sync::OnceLock;

use super::lexer;
use crate::{Location, limits};

/// A byte offset. The shaders of one stage lie end to end, so a position also tells them apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position(pub u32);

/// What a `#line` directive says of the line after it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LineMark {
    /// The end of the directive.
    pub offset: usize,
    pub line: u32,
    pub string: u32,
}

#[derive(Debug)]
pub(crate) struct Source {
    bytes: Vec<u8>,
    /// Found when a line number is first needed, which is never for a clean shader.
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(mut bytes: Vec<u8>) -> Self {
        move_splices_between_tokens(&mut bytes);
        Self { bytes, line_starts: OnceLock::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The line that holds `offset`, from 0, and where it starts.
    fn physical_line(&self, offset: usize) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let is_line_end = |&at: &usize| self.bytes[at] == b'\n' || self.bytes.get(at + 1) != Some(&b'\n');
            let within_limit = &self.bytes[..self.bytes.len().min(limits::SOURCE_BYTES)];
            let ends = memchr::memchr2_iter(b'\n', b'\r', within_limit).filter(is_line_end);
            let first = if self.bytes.starts_with(lexer::BYTE_ORDER_MARK) { lexer::BYTE_ORDER_MARK.len() } else { 0 };
            std::iter::once(first as u32).chain(ends.map(|at| at as u32 + 1)).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset).saturating_sub(1);
        (line as u32, starts[line] as usize)
    }

    /// The source string's number and the line's, as `#line` has set them.
    pub fn numbered_line(&self, offset: usize, marks: &[LineMark]) -> (u32, u32) {
        let physical = self.physical_line(offset).0;
        match marks[..marks.partition_point(|mark| mark.offset < offset)].last() {
            Some(mark) => {
                let lines_after = physical.saturating_sub(self.physical_line(mark.offset).0 + 1);
                (mark.string, mark.line.saturating_add(lines_after))
            }
            None => (0, physical + 1),
        }
    }

    pub fn locate(&self, offset: usize, marks: &[LineMark]) -> Location {
        let (string, line) = self.numbered_line(offset, marks);
        let column = offset.saturating_sub(self.physical_line(offset).1) as u32 + 1;
        Location { shader: 0, string, line, column, bytes: offset..lexer::token_end(&self.bytes, offset) }
    }
}

/// Moves each backslash-newline that splits a token to the next white space, so that the lexer meets one only
/// between tokens. Nothing else moves far, and line numbers stay.
fn move_splices_between_tokens(bytes: &mut [u8]) {
    let mut from = 0;
    while let Some(found) = memchr::memchr(b'\\', &bytes[from..]) {
        let start = from + found;
        from = start + 1;
        if lexer::splice_len(bytes, start) == 0 || start == 0 || bytes[start - 1].is_ascii_whitespace() {
            continue;
        }
        let mut splices = Vec::new();
        let (mut read, mut write) = (start, start);
        while bytes.get(read).is_some_and(|byte| !byte.is_ascii_whitespace()) {
            match lexer::splice_len(bytes, read) {
                0 => {
                    bytes[write] = bytes[read];
                    write += 1;
                    read += 1;
                }
                len => {
                    splices.extend_from_slice(&bytes[read..read + len]);
                    read += len;
                }
            }
        }
        bytes[write..read].copy_from_slice(&splices);
        from = read;
    }
}
