//! Which context is current on each thread.
//!
//! A context stays in its [`Home`] for life, and a thread only refers to that. So however a thread ends, the context's
//! state is there for the next one that EGL lets have it.
//!
//! The reference is in a pthread key, because Rust's thread-locals go too soon: on glibc before `atexit` handlers, and
//! on Android, where each is a key with a destructor, before the application's later keys. `exit` leaves keys alone,
//! and at a thread's end ours outlasts the other destructors by setting itself again.

use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;
use std::sync::{Arc, OnceLock};

use crate::api::{Context, ShareGroup};
use crate::backend::window_system::Drawables;
use crate::state::ContextKind;

/// POSIX's least `PTHREAD_DESTRUCTOR_ITERATIONS`, which is glibc's and bionic's.
const DESTRUCTOR_ROUNDS: u8 = 4;

/// What an `EGLContext` stands for. The context is dropped with it, once it is destroyed and current nowhere.
pub struct Home {
    kind: ContextKind,
    pub group: Arc<ShareGroup>,
    /// Empty until it is first current, and while a command has it.
    context: Cell<Option<Box<Context>>>,
}

// SAFETY: only the thread that has the context current touches the cell, and `eglMakeCurrent` lets one
// thread at a time have it.
unsafe impl Sync for Home {}

impl Home {
    pub fn new(kind: ContextKind, group: Arc<ShareGroup>) -> Self {
        Self { kind, group, context: Cell::new(None) }
    }
}

/// A thread's hold on its current context. The key owns it.
struct Lease {
    home: Arc<Home>,
    /// How often the key's destructor has run since the thread began to exit.
    exit_rounds: Cell<u8>,
}

static KEY: OnceLock<libc::pthread_key_t> = OnceLock::new();

fn key() -> libc::pthread_key_t {
    *KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: there is room for the key, and the library is never unloaded, so the destructor stays valid.
        let status = unsafe { libc::pthread_key_create(&mut key, Some(at_thread_exit)) };
        assert_eq!(status, 0, "the process has used up its pthread keys");
        key
    })
}

/// This thread's lease, or null.
#[inline]
fn lease() -> *const Lease {
    // SAFETY: the key is never deleted.
    KEY.get().map_or(null(), |&key| unsafe { libc::pthread_getspecific(key) }.cast())
}

/// Gives this thread a lease, or none, and ends the one that it had.
fn replace_lease(new: Option<Box<Lease>>) {
    let old = lease();
    // SAFETY: the key is never deleted.
    let status = unsafe { libc::pthread_setspecific(key(), new.map_or(null(), |new| Box::into_raw(new).cast())) };
    assert_eq!(status, 0, "no memory for a pthread key's value");
    if !old.is_null() {
        // SAFETY: it came from `Box::into_raw`, and the key no longer has it.
        drop(unsafe { Box::from_raw(old.cast_mut()) });
    }
}

/// The C library has just cleared the key, and calls this again in its next round if the key is set.
unsafe extern "C" fn at_thread_exit(value: *mut c_void) {
    // SAFETY: the value was the key's, so it is a live lease of this thread.
    let rounds = unsafe { &(*value.cast::<Lease>()).exit_rounds };
    rounds.set(rounds.get() + 1);
    if rounds.get() < DESTRUCTOR_ROUNDS {
        // SAFETY: the key is never deleted.
        unsafe { libc::pthread_setspecific(key(), value) };
    } else {
        // SAFETY: it came from `Box::into_raw`, and the key no longer has it.
        let lease = unsafe { Box::from_raw(value.cast::<Lease>()) };
        let _ = catch_unwind(AssertUnwindSafe(|| drop(lease)));
    }
}

#[inline]
fn with_home<T>(action: impl FnOnce(&Home) -> Option<T>) -> Option<T> {
    // SAFETY: only `make_current`, `release` and the thread's end free a lease. None of them runs within `action`:
    // EGL's functions refuse to change the context while it `is_lent`.
    action(&unsafe { lease().as_ref() }?.home)
}

/// Lends out the current context. Meanwhile the thread has none, so a debug callback cannot reach it a second time.
#[inline]
pub fn with_current<T>(action: impl FnOnce(&mut Context) -> T) -> Option<T> {
    with_home(|home| {
        let mut context = home.context.take()?;
        let value = action(&mut context);
        // The cell is empty, so there is nothing to drop.
        std::mem::forget(home.context.replace(Some(context)));
        Some(value)
    })
}

/// Whether this thread is inside a command, as it is in a debug callback.
pub fn is_lent() -> bool {
    with_home(|_| Some(())).is_some() && with_current(|_| ()).is_none()
}

/// Follows `eglMakeCurrent`, which has made sure that no other thread has the context.
pub fn make_current(home: &Arc<Home>, drawables: Drawables) {
    release();
    let make = || Box::new(Context::new(home.kind, home.group.clone()));
    let mut context = home.context.take().unwrap_or_else(make);
    context.use_surfaces(drawables);
    home.context.set(Some(context));
    replace_lease(Some(Box::new(Lease { home: home.clone(), exit_rounds: Cell::new(0) })));
    finish_before_exit();
}

/// `exit` destroys a driver's statics before some of the application's handlers, and one of those would then flush the
/// work that is waiting. This thread's locals end first of all.
fn finish_before_exit() {
    /// Holds the process, since a forked child has none of the driver's threads.
    struct Guard(u32);
    impl Drop for Guard {
        fn drop(&mut self) {
            if self.0 == std::process::id() {
                let finish = |context: &mut Context| context.interrupt().and_then(|()| context.glFinish());
                with_current(|context| catch_unwind(AssertUnwindSafe(|| finish(context))));
            }
        }
    }
    thread_local!(static GUARD: Guard = Guard(std::process::id()));
    let _ = GUARD.try_with(|_| ());
}

pub fn release() {
    if !lease().is_null() {
        replace_lease(None);
    }
}
