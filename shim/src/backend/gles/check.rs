//! The host's errors. The front end has checked every call, so most of them would be our own fault.

use std::cell::Cell;

use super::host;
use crate::backend::{Fault, Outcome};
use crate::error;
use crate::gl::{self, types::*};

/// One for each kind of error. A host whose context is lost may never run out of them.
const MOST_FLAGS: usize = 8;

thread_local! {
    static IS_ATTEMPTING: Cell<bool> = const { Cell::new(false) };
    /// A fault that was found while looking for another call's.
    static UNREPORTED: Cell<Option<Fault>> = const { Cell::new(None) };
}

/// Clears all of the host's flags, of which ES lets it have several: one left set would be blamed on a later call.
fn flags() -> impl Iterator<Item = GLenum> {
    std::iter::repeat_with(host::GetError).take(MOST_FLAGS).take_while(|&flag| flag != gl::NO_ERROR)
}

fn fault(flag: GLenum) -> Fault {
    match flag {
        gl::OUT_OF_MEMORY => Fault::OutOfMemory,
        gl::CONTEXT_LOST => Fault::DeviceLost,
        _ => Fault::Declined,
    }
}

/// Reads the flags that calls have left which should have had no error.
fn look_after(calls: &'static str) {
    for flag in flags() {
        match fault(flag) {
            Fault::Declined => bug(format_args!("the host raised {flag:#x} in {calls}")),
            fault => UNREPORTED.set(Some(fault)),
        }
    }
}

/// A debug build stops, so that the test which got here fails whether or not it looks at errors.
#[cold]
pub fn bug(what: std::fmt::Arguments) {
    let text = what.to_string();
    error::log_safely(|| tracing::error!("a fault in glslate: {text}"));
    if cfg!(debug_assertions) {
        std::process::abort();
    }
}

/// Follows every call to the host.
#[inline(always)]
pub fn after_call(name: &'static str) {
    if cfg!(debug_assertions) && !IS_ATTEMPTING.get() {
        look_after(name);
    }
}

/// Runs calls that may fail for a reason that only the host knows.
pub fn attempt<T>(calls: impl FnOnce() -> T) -> Outcome<T> {
    look_after("an earlier call");
    IS_ATTEMPTING.set(true);
    let value = calls();
    IS_ATTEMPTING.set(false);
    flags().map(fault).min_by_key(|&fault| fault == Fault::Declined).map_or(Ok(value), Err)
}

pub fn take_fault() -> Option<Fault> {
    look_after("an earlier call");
    UNREPORTED.take()
}
