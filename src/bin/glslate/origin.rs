//! Traces the library's diagnostics back to the files that the user wrote.

use std::ops::Range;
use std::path::Path;

use glslate::{Log, TranslateError};

use crate::message::{File, Message, Place};
use crate::pack::SourceMap;

/// Where the bytes of a compiled shader came from.
pub enum Origin<'a> {
    Plain(&'a Path),
    Assembled(SourceMap),
}

impl Origin<'_> {
    fn place(&self, bytes: &Range<usize>) -> Option<Place> {
        match self {
            Self::Plain(path) => Some(Place { file: File::Plain(path.to_path_buf()), bytes: bytes.clone() }),
            Self::Assembled(map) => map.place(bytes),
        }
    }
}

/// The diagnostics of `log`, whose shaders came from `origins`.
pub fn log_messages(log: &Log, origins: &[Origin]) -> impl Iterator<Item = Message> {
    log.diagnostics().iter().map(|diagnostic| Message {
        severity: diagnostic.severity,
        text: diagnostic.message.clone(),
        place: diagnostic.location.as_ref().and_then(|at| origins.get(at.shader)?.place(&at.bytes)),
    })
}

/// Why a program, whose shaders came from `origins`, cannot be written.
pub fn refusal_message(error: &TranslateError, origins: &[Origin]) -> Message {
    let mut unplaced = error.clone();
    let TranslateError::OverLimit { location, .. } = &mut unplaced else {
        return Message::error(error.to_string(), None);
    };
    let place = location.take().and_then(|at| origins.get(at.shader)?.place(&at.bytes));
    Message::error(unplaced.to_string(), place)
}
