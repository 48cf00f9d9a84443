//! A diagnostic, and its place in a file that the user wrote.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glslate::Severity;

use crate::pack_file::PackFile;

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

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
