//! Compiles and links on other threads, which never call a back end's context.

mod pool;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use self::pool::Pool;
use crate::api::Context;
use crate::error::{Logged, Result, logging_panics};
use crate::gl::types::*;

type Work<T> = Box<dyn FnOnce() -> Logged<T> + Send>;

/// Work for whichever comes first: the pool, or a thread that wants the result. So an application that asks at once
/// waits for no hand-over, and one task may wait for another. Dropping it cancels work that has not begun.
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

impl<T> Task<T> {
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

impl Context {
    pub fn spawn<T: Send + 'static>(&self, work: impl FnOnce() -> Logged<T> + Send + 'static) -> Task<T> {
        let pool = self.compiles_in_parallel().then(Pool::get);
        let progress = Arc::new(Progress { pool, work: Mutex::new(Some(Box::new(work))), result: OnceLock::new() });
        if let Some(pool) = pool {
            let wanted = Arc::downgrade(&progress);
            pool.spawn(move || {
                if let Some(progress) = wanted.upgrade() {
                    progress.finish();
                }
            });
        } else {
            progress.finish();
        }
        Task(progress)
    }

    /// Whether a compile or a link may go on after its call returns.
    pub fn compiles_in_parallel(&self) -> bool {
        self.state.program.compiler_threads != Some(0)
    }

    /// The count is a hint, of which the pool heeds only zero.
    pub fn glMaxShaderCompilerThreadsKHR(&mut self, count: GLuint) -> Result {
        self.state.program.compiler_threads = Some(count);
        Ok(())
    }
}
