//! The compiler threads. A fork leaves them behind, so each process has its own.

use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::{process, thread};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::affinity::unpinned;

/// A phone's other cores are slow ones.
const MOST_THREADS: usize = 4;
const STACK_BYTES: usize = 8 << 20;

/// The newest pool, which may be an ancestor process's. None is ever dropped, for that would signal its threads.
static POOL: Mutex<Option<&Pool>> = Mutex::new(None);

/// Its locks are the standard library's: those of `parking_lot` share a table, which a fork could copy while locked.
pub struct Pool {
    process: u32,
    threads: Option<ThreadPool>,
    activity: Mutex<Activity>,
    activity_changed: Condvar,
}

/// A fork waits for the running jobs and holds back the others, so that the child inherits no lock that is held and no
/// work that is half done.
#[derive(Default)]
struct Activity {
    running_jobs: usize,
    forks: usize,
}

impl Pool {
    /// This process's pool, started now if need be.
    pub fn get() -> &'static Self {
        static FORK_HANDLERS: Once = Once::new();
        FORK_HANDLERS.call_once(|| {
            // SAFETY: the library is never unloaded, so the handlers stay valid.
            unsafe { libc::pthread_atfork(Some(before_fork), Some(after_fork_in_parent), None) };
        });
        let mut newest = lock(&POOL);
        let pool = newest.filter(|pool| pool.is_alive()).unwrap_or_else(|| Box::leak(Box::new(Self::start())));
        newest.insert(pool)
    }

    fn start() -> Self {
        let started = unpinned(start_threads).unwrap_or_else(start_threads);
        let threads = started.inspect_err(|error| tracing::warn!("cannot start the compiler threads: {error}")).ok();
        Self { process: process::id(), threads, activity: Mutex::default(), activity_changed: Condvar::new() }
    }

    /// Whether its threads are in this process. If not, what was queued will never run.
    pub fn is_alive(&self) -> bool {
        self.process == process::id()
    }

    /// Runs a job later or, if no thread could be started, now.
    pub fn spawn(&'static self, job: impl FnOnce() + Send + 'static) {
        let Some(threads) = &self.threads else { return job() };
        threads.spawn(move || {
            self.wait_while(|activity| activity.forks > 0).running_jobs += 1;
            job();
            self.change(|activity| activity.running_jobs -= 1);
        });
    }

    fn wait_while(&self, condition: impl FnMut(&mut Activity) -> bool) -> MutexGuard<'_, Activity> {
        self.activity_changed.wait_while(lock(&self.activity), condition).unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Activity)) {
        change(&mut lock(&self.activity));
        self.activity_changed.notify_all();
    }
}

fn start_threads() -> Result<ThreadPool, ThreadPoolBuildError> {
    let count = thread::available_parallelism().map_or(1, NonZeroUsize::get).min(MOST_THREADS);
    let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES);
    builder.thread_name(|index| format!("glslate-{index}")).build()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn running_pool() -> Option<&'static Pool> {
    lock(&POOL).filter(|pool| pool.is_alive())
}

extern "C" fn before_fork() {
    if let Some(pool) = running_pool() {
        pool.change(|activity| activity.forks += 1);
        drop(pool.wait_while(|activity| activity.running_jobs > 0));
    }
}

extern "C" fn after_fork_in_parent() {
    if let Some(pool) = running_pool() {
        // Another thread may have started the pool during the fork.
        pool.change(|activity| activity.forks = activity.forks.saturating_sub(1));
    }
}
