//! Compiles and links on other threads, which never call a back end's context.

mod affinity;
mod pool;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

pub use self::pool::Pool;
use crate::error::{Logged, logging_panics};

type Work<T> = Box<dyn FnOnce() -> Logged<T> + Send>;

/// Work for whichever comes first: the pool, or a thread that wants the result. So an application that asks at once
/// waits for no hand-over, and one task may wait for another. Dropping its last clone cancels work that has not begun.
pub struct Task<T>(Arc<Progress<T>>);

struct Progress<T> {
    /// Where it is queued.
    pool: Option<&'static Pool>,
    work: Mutex<Option<Work<T>>>,
    /// Emptied by [`Task::into_result`].
    result: OnceLock<Mutex<Option<Logged<T>>>>,
}

impl<T> Progress<T> {
    fn finish(&self) -> &Mutex<Option<Logged<T>>> {
        self.result.get_or_init(|| Mutex::new(self.work.lock().take().map(logging_panics)))
    }
}

impl<T> Clone for Task<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Send + 'static> Task<T> {
    fn new(pool: Option<&'static Pool>, work: Work<T>) -> Self {
        Self(Arc::new(Progress { pool, work: Mutex::new(Some(work)), result: OnceLock::new() }))
    }

    pub fn spawn(work: impl FnOnce() -> Logged<T> + Send + 'static) -> Self {
        let pool = Pool::get();
        let task = Self::new(Some(pool), Box::new(work));
        let wanted = Arc::downgrade(&task.0);
        pool.spawn(move || {
            if let Some(progress) = wanted.upgrade() {
                progress.finish();
            }
        });
        task
    }

    pub fn run_here(work: impl FnOnce() -> Logged<T> + Send + 'static) -> Self {
        let task = Self::new(None, Box::new(work));
        task.0.finish();
        task
    }
}

impl<T> Task<T> {
    /// Leaves the work to the pool even if that has not begun it. A compiler thread must not call this.
    pub fn wait_for_pool(&self) {
        if !self.is_done() {
            self.0.result.wait();
        }
    }

    pub fn is_done(&self) -> bool {
        // Work that was queued before a fork has no thread in the child.
        if self.0.result.get().is_none() && self.0.pool.is_some_and(|pool| !pool.is_alive()) {
            self.0.finish();
        }
        self.0.result.get().is_some()
    }

    pub fn into_result(self) -> Logged<T> {
        self.0.finish().lock().take().expect("only this takes the result")
    }

    pub fn result(&self) -> Logged<T>
    where
        T: Clone,
    {
        self.0.finish().lock().clone().expect("the task still has its result")
    }
}
