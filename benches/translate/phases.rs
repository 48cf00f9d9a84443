//! Times the library's `tracing` spans.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

/// In the order of the pipeline.
const SPANS: [&str; 10] =
    ["preprocess", "parse", "check", "link", "lower", "validate", "write_spirv", "patch", "pass", "essl"];

/// An index into [`SPANS`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Phase(usize);

impl Phase {
    pub fn name(self) -> &'static str {
        SPANS[self.0]
    }

    fn of(metadata: &Metadata) -> Option<Self> {
        SPANS.iter().position(|&name| metadata.is_span() && name == metadata.name()).map(Self)
    }
}

/// The time that `work` spends in each phase that it enters, less the phases inside that one.
pub fn time(work: impl FnOnce()) -> BTreeMap<Phase, Duration> {
    let clock = Clock { open: Vec::new(), since: Instant::now(), totals: BTreeMap::new() };
    let timer = Arc::new(Timer(Mutex::new(clock)));
    tracing::subscriber::with_default(timer.clone(), work);
    std::mem::take(&mut timer.0.lock().unwrap().totals)
}

struct Clock {
    open: Vec<Phase>,
    since: Instant,
    totals: BTreeMap<Phase, Duration>,
}

impl Clock {
    /// Charges the time since the last change to the innermost open phase.
    fn charge(&mut self) -> &mut Vec<Phase> {
        let since = std::mem::replace(&mut self.since, Instant::now());
        if let Some(&phase) = self.open.last() {
            *self.totals.entry(phase).or_default() += self.since - since;
        }
        &mut self.open
    }
}

struct Timer(Mutex<Clock>);

/// A span's ID is its phase, counted from 1.
impl Subscriber for Timer {
    fn enabled(&self, metadata: &Metadata) -> bool {
        Phase::of(metadata).is_some()
    }

    fn new_span(&self, span: &Attributes) -> Id {
        Id::from_u64(Phase::of(span.metadata()).expect("only phases are enabled").0 as u64 + 1)
    }

    fn enter(&self, span: &Id) {
        self.0.lock().unwrap().charge().push(Phase(span.into_u64() as usize - 1));
    }

    fn exit(&self, _: &Id) {
        self.0.lock().unwrap().charge().pop();
    }

    fn record(&self, _: &Id, _: &Record) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, _: &Event) {}
}
