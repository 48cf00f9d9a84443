//! Saves the pipeline cache as the game goes, since a phone's apps are killed.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::device::device;
use super::lifetime::Permit;
use crate::cache::CACHE;
use crate::error::log_safely;
use crate::task::Pool;

/// It is saved once so long has passed with no new pipeline, or so long since the first that is not saved.
const QUIET: Duration = Duration::from_secs(3);
const LONGEST_DELAY: Duration = Duration::from_secs(15);

/// When the pipelines that are not saved were built.
struct Unsaved {
    oldest: Instant,
    newest: Instant,
}

static UNSAVED: Mutex<Option<Unsaved>> = Mutex::new(None);

pub fn note_new_pipeline() {
    if CACHE.is_on() {
        let now = Instant::now();
        UNSAVED.lock().get_or_insert(Unsaved { oldest: now, newest: now }).newest = now;
        save_if_due();
    }
}

pub fn save_now() {
    let unsaved = UNSAVED.lock().take();
    if unsaved.is_some()
        && let Err(error) = device().pipeline_cache.save()
    {
        log_safely(|| tracing::warn!("cannot save the pipeline cache: {error}"));
    }
}

/// The data can be megabytes, so another thread copies it.
pub fn save_if_due() {
    let mut unsaved = UNSAVED.lock();
    if unsaved.as_ref().is_some_and(|built| built.newest.elapsed() > QUIET || built.oldest.elapsed() > LONGEST_DELAY)
        && let Some(permit) = Permit::new()
    {
        // They count as unsaved until the job runs, which an exit may prevent.
        *unsaved = Some(Unsaved { oldest: Instant::now(), newest: Instant::now() });
        drop(unsaved);
        Pool::get().spawn(move || permit.run(save_now).unwrap_or_default());
    }
}
