//! What became of each program.

use std::path::{Path, PathBuf};

use crate::message::Message;
use crate::pack::Unused;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done,
    Failed,
    /// It failed, but a pack's loader would not have compiled it.
    Skipped(Unused),
}

/// What became of one program, or of an input that could not be searched.
pub struct Outcome {
    pub name: PathBuf,
    pub status: Status,
    pub messages: Vec<Message>,
    pub written: Vec<PathBuf>,
}

impl Outcome {
    pub fn new(name: &Path) -> Self {
        Self { name: name.to_owned(), status: Status::Failed, messages: Vec::new(), written: Vec::new() }
    }

    pub fn unreadable(path: &Path, error: &anyhow::Error) -> Self {
        let mut outcome = Self::new(path);
        outcome.add_error(error);
        outcome
    }

    pub fn add_error(&mut self, error: &anyhow::Error) {
        self.messages.push(Message::error(format!("{error:#}"), None));
    }
}
