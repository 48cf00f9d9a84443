//! Works on a program's stages side by side.
//!
//! The threads are scoped, not from a pool: the caller may hold a claim on a cache entry, and a pool's worker that
//! waits takes on other jobs, which could then wait for that very claim.

use std::hash::{Hash, Hasher};
use std::{panic, thread};

use tracing::Span;

use crate::limits;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Threads {
    #[default]
    Caller,
    OneForEachStage,
}

/// It changes no output, so it is no part of a cache key.
impl Hash for Threads {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// Roughly how many operations a stage has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size(pub usize);

/// Anything smaller is done in about the time that a thread takes to start.
const WORTH_A_THREAD: Size = Size(400);

impl Threads {
    /// The results in the stages' order, or the first stage's error. The caller's thread takes the largest stage.
    pub fn map<Stage: Sync, Output: Send, Error: Send>(
        self,
        stages: &[Stage],
        size: impl Fn(&Stage) -> Size,
        work: impl Fn(&Stage) -> Result<Output, Error> + Sync,
    ) -> Result<Vec<Output>, Error> {
        let work = |stage: &Stage| limits::recurse(|| work(stage));
        if self == Self::Caller {
            return stages.iter().map(work).collect();
        }
        let largest = (0..stages.len()).max_by_key(|&index| size(&stages[index]));
        let (work, span) = (&work, &Span::current());
        thread::scope(|scope| {
            let mut helpers = Vec::new();
            for (index, stage) in stages.iter().enumerate() {
                let deserves_one = Some(index) != largest && size(stage) >= WORTH_A_THREAD;
                let start = || thread::Builder::new().spawn_scoped(scope, move || span.in_scope(|| work(stage)));
                // If the system has no thread to give, the caller does that stage too.
                helpers.push(deserves_one.then(start).and_then(Result::ok));
            }
            let mut outcomes: Vec<_> =
                stages.iter().zip(&helpers).map(|(stage, helper)| helper.is_none().then(|| work(stage))).collect();
            for (outcome, helper) in outcomes.iter_mut().zip(helpers) {
                if let Some(helper) = helper {
                    *outcome = Some(helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
                }
            }
            outcomes.into_iter().flatten().collect()
        })
    }
}
