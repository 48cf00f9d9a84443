//! What became of each program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::message::Message;
use crate::pack::Unused;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done,
    Failed,
    /// A pack's loader would not have compiled it.
    Skipped(Unused),
}

/// A way to make up for a device that costs time in each frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Emulated {
    MovedStores,
    SampledStorage,
    FoldedGroup,
    SharedMemory,
    Subgroups,
    PackedVaryings,
}

impl Emulated {
    pub fn description(self) -> &'static str {
        match self {
            Self::MovedStores => "stores before the fragment stage run as compute shaders",
            Self::SampledStorage => "storage before the fragment stage is read through samplers",
            Self::FoldedGroup => "large work groups run as smaller ones",
            Self::SharedMemory => "shared memory lies in a buffer",
            Self::Subgroups => "subgroups are emulated",
            Self::PackedVaryings => "varyings are packed",
        }
    }
}

/// What became of one program, or of an input that could not be searched.
#[derive(Clone)]
pub struct Outcome {
    pub name: PathBuf,
    pub status: Status,
    pub messages: Vec<Message>,
    pub written: Vec<PathBuf>,
    pub emulated: BTreeSet<Emulated>,
}

impl Outcome {
    pub fn new(name: &Path) -> Self {
        Self {
            name: name.to_owned(),
            status: Status::Failed,
            messages: Vec::new(),
            written: Vec::new(),
            emulated: BTreeSet::new(),
        }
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
