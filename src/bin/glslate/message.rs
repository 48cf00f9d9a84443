//! A diagnostic, traced back to the file that the user wrote.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glslate::{Log, Severity, TranslateError};

use crate::pack::{PackFile, SourceMap};

/// A file that holds source.
#[derive(Clone)]
pub enum File {
    /// Its bytes went to the compiler; they are read again if a message is shown.
    Plain(PathBuf),
    Packed(Arc<PackFile>),
}

impl File {
    pub fn path(&self) -> &Path {
        match self {
            Self::Plain(path) => path,
            Self::Packed(file) => &file.shown_path,
        }
    }
}

#[derive(Clone)]
pub struct Place {
    pub file: File,
    pub bytes: Range<usize>,
}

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

#[derive(Clone)]
pub struct Message {
    pub severity: Severity,
    pub text: String,
    pub place: Option<Place>,
}

impl Message {
    pub fn error(text: impl Into<String>, place: Option<Place>) -> Self {
        Self { severity: Severity::Error, text: text.into(), place }
    }

    pub fn unreadable(path: &Path, error: impl Display) -> Self {
        Self::error(format!("cannot read {}: {error:#}", path.display()), None)
    }

    /// The diagnostics of `log`, whose shaders came from `origins`.
    pub fn from_log(log: &Log, origins: &[Origin]) -> impl Iterator<Item = Self> {
        log.diagnostics().iter().map(|diagnostic| Self {
            severity: diagnostic.severity,
            text: diagnostic.message.clone(),
            place: diagnostic.location.as_ref().and_then(|at| origins.get(at.shader)?.place(&at.bytes)),
        })
    }

    /// Why a program, whose shaders came from `origins`, cannot be written.
    pub fn from_refusal(error: &TranslateError, origins: &[Origin]) -> Self {
        let mut unplaced = error.clone();
        let TranslateError::OverLimit { location, .. } = &mut unplaced else {
            return Self::error(error.to_string(), None);
        };
        let place = location.take().and_then(|at| origins.get(at.shader)?.place(&at.bytes));
        Self::error(unplaced.to_string(), place)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
