//! A launcher may pin the game's thread to the fastest core, and a new thread inherits that.

use std::thread;

/// Runs `work` on a thread that may use every core, as may those that it starts. None if there can be no such thread.
pub fn unpinned<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    thread::scope(|scope| {
        let started = thread::Builder::new().spawn_scoped(scope, || {
            allow_every_core();
            work()
        });
        started.ok()?.join().ok()
    })
}

/// The kernel leaves out the cores that the process's cpuset lacks. If it refuses, the thread stays where it is.
#[cfg(any(target_os = "linux", target_os = "android"))]
fn allow_every_core() {
    let every_core = [libc::c_ulong::MAX; 16];
    // SAFETY: the mask has that size, and a set of cores is an array of such words.
    unsafe { libc::sched_setaffinity(0, size_of_val(&every_core), every_core.as_ptr().cast()) };
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
fn allow_every_core() {}
