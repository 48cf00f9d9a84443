//! Compiles and links on other threads, which never call the host.

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread;

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::executable::Logged;
use super::shaders::logging_panics;
use crate::context::Context;
use crate::error::Result;
use crate::gl::types::*;

/// A phone's other cores are slow ones.
const MOST_THREADS: usize = 4;
const STACK_BYTES: usize = 8 << 20;

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = thread::available_parallelism().map_or(1, NonZeroUsize::get).min(MOST_THREADS);
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    let pool = pool.thread_name(|index| format!("glslate-{index}")).build();
    pool.inspect_err(|error| tracing::warn!("cannot start the compiler threads: {error}")).ok()
});

type Work<T> = Box<dyn FnOnce() -> Logged<T> + Send>;

/// Work for whichever comes first: the pool, or a thread that wants the result. So an application that asks at once
/// waits for no hand-over, and one task may wait for another. Dropping it cancels work that has not begun.
pub struct Task<T>(Arc<Progress<T>>);

struct Progress<T> {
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
    pub(super) fn spawn<T: Send + 'static>(&self, work: impl FnOnce() -> Logged<T> + Send + 'static) -> Task<T> {
        let progress = Arc::new(Progress { work: Mutex::new(Some(Box::new(work))), result: OnceLock::new() });
        let pool = if self.compiles_in_parallel() { POOL.as_ref() } else { None };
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
    pub(super) fn compiles_in_parallel(&self) -> bool {
        self.program.compiler_threads != Some(0)
    }

    /// The count is a hint, of which the pool heeds only zero.
    pub fn glMaxShaderCompilerThreadsKHR(&mut self, count: GLuint) -> Result {
        self.program.compiler_threads = Some(count);
        Ok(())
    }
}
