//! Each thread's error, bound API and current objects.
//!
//! The objects are in a pthread key, because they stay current in exit handlers, which run after Rust has dropped its
//! thread-locals. `exit` leaves keys alone, and at a thread's end ours outlasts the others by setting itself again.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use super::binding::BoundObjects;
use super::gl_side;
use crate::backend::egl_types::EGLenum;
use crate::backend::window_system::Error;
use crate::egl_enums as egl;

/// POSIX's least `PTHREAD_DESTRUCTOR_ITERATIONS`, which is glibc's and bionic's.
const DESTRUCTOR_ROUNDS: u8 = 4;

pub const DEFAULT_API: EGLenum = egl::OPENGL_ES_API;

thread_local! {
    static BOUND_API: Cell<EGLenum> = const { Cell::new(DEFAULT_API) };
    static ERROR: Cell<Option<Error>> = const { Cell::new(None) };
}

static KEY: OnceLock<libc::pthread_key_t> = OnceLock::new();

/// The key's value, from a thread's first `eglMakeCurrent` to its end.
#[derive(Default)]
struct Slot {
    current: RefCell<Option<BoundObjects>>,
    /// How often the key's destructor has run.
    exit_rounds: Cell<u8>,
}

pub fn bound_api() -> EGLenum {
    BOUND_API.get()
}

pub fn bind_api(api: EGLenum) {
    BOUND_API.set(api);
}

pub fn set_error(error: Option<Error>) {
    ERROR.set(error);
}

pub fn take_error() -> Option<Error> {
    ERROR.take()
}

pub fn current() -> Option<BoundObjects> {
    // SAFETY: the key is never deleted, and its value is null or a slot that lives until the thread's last destructor.
    let slot = unsafe { libc::pthread_getspecific(*KEY.get()?).cast::<Slot>().as_ref() }?;
    slot.current.borrow().clone()
}

/// Follows the back end's `make_current`. What was current before is free for other threads afterwards.
pub fn set_current(next: Option<BoundObjects>) {
    let key = key();
    // SAFETY: the key is never deleted.
    let mut slot = unsafe { libc::pthread_getspecific(key) }.cast::<Slot>();
    if slot.is_null() {
        slot = Box::into_raw(Box::default());
        // SAFETY: the key is never deleted.
        let status = unsafe { libc::pthread_setspecific(key, slot.cast()) };
        assert_eq!(status, 0, "no memory for a pthread key's value");
    }
    // SAFETY: the slot is this thread's, and lives until its last destructor.
    unsafe { &*slot }.set(next);
}

impl Slot {
    fn set(&self, next: Option<BoundObjects>) {
        // First, so that GL has let go of the context before another thread can take it.
        gl_side::release();
        if let Some(previous) = self.current.replace(next.clone()) {
            previous.mark_current(false);
        }
        if let Some(next) = next {
            next.mark_current(true);
            next.context.gl.make_current(next.handles().drawables);
        }
    }
}

fn key() -> libc::pthread_key_t {
    *KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: there is room for the key, and the library is never unloaded, so the destructor stays valid.
        let status = unsafe { libc::pthread_key_create(&mut key, Some(at_thread_exit)) };
        assert_eq!(status, 0, "the process has used up its pthread keys");
        key
    })
}

/// The C library has just cleared the key, and calls this again in its next round if the key is set.
unsafe extern "C" fn at_thread_exit(value: *mut c_void) {
    // SAFETY: the value was the key's, so it is this thread's slot.
    let rounds = unsafe { &(*value.cast::<Slot>()).exit_rounds };
    rounds.set(rounds.get() + 1);
    if rounds.get() < DESTRUCTOR_ROUNDS {
        // SAFETY: the key is never deleted.
        unsafe { libc::pthread_setspecific(key(), value) };
    } else {
        // SAFETY: it came from `Box::into_raw`, and the key no longer has it.
        let slot = unsafe { Box::from_raw(value.cast::<Slot>()) };
        let _ = catch_unwind(AssertUnwindSafe(|| slot.set(None)));
    }
}
