//! The GL error flag. It is the first error since `glGetError`, whether the host or this library found it.

use std::collections::BTreeSet;
use std::panic::{UnwindSafe, catch_unwind};

use parking_lot::Mutex;

use crate::context::{self, Context};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Error {
    InvalidEnum = gl::INVALID_ENUM,
    InvalidValue = gl::INVALID_VALUE,
    InvalidOperation = gl::INVALID_OPERATION,
    StackOverflow = gl::STACK_OVERFLOW,
    StackUnderflow = gl::STACK_UNDERFLOW,
    OutOfMemory = gl::OUT_OF_MEMORY,
    InvalidFramebufferOperation = gl::INVALID_FRAMEBUFFER_OPERATION,
    ContextLost = gl::CONTEXT_LOST,
}

/// One for each kind of error. A host whose context is lost may never run out of them.
const MOST_HOST_FLAGS: usize = 8;

pub fn ensure(condition: bool, error: Error) -> Result {
    if condition { Ok(()) } else { Err(error) }
}

/// Sets the flag, unless an earlier error has.
pub fn raise(error: Error) {
    keep_host_error();
    set_flag(error);
}

/// Runs host calls and returns their error, if any, without raising it.
pub fn checked<T>(calls: impl FnOnce() -> T) -> Result<T> {
    keep_host_error();
    let value = calls();
    take_host_error().map_or(Ok(value), Err)
}

/// As [`checked`], for calls that have a fallback: the application's debug callback does not hear of their errors.
pub fn attempt<T>(calls: impl FnOnce() -> T) -> Result<T> {
    unheard(|| checked(calls))
}

/// Runs host calls whose messages do not reach the application's debug callback.
pub fn unheard<T>(calls: impl FnOnce() -> T) -> T {
    if !host::get().has(Features::DEBUG) || gles::IsEnabled(gl::DEBUG_OUTPUT) == 0 {
        return calls();
    }
    gles::Disable(gl::DEBUG_OUTPUT);
    let value = calls();
    gles::Enable(gl::DEBUG_OUTPUT);
    value
}

/// The error for something valid that cannot be done on this host. Logs it the first time.
pub fn unsupported(what: &'static str) -> Error {
    warn_once(what);
    Error::InvalidOperation
}

/// Logs, the first time, that something is not supported.
pub fn warn_once(what: &'static str) {
    static SEEN: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    if SEEN.lock().insert(what) {
        log_safely(|| tracing::warn!("not supported: {what}"));
    }
}

/// Logs without failing the command. The subscriber panics in exit handlers, where its thread-local is gone.
pub fn log_safely(event: impl FnOnce() + UnwindSafe) {
    let _ = catch_unwind(event);
}

fn set_flag(error: Error) {
    context::with_error_flag(|flag| flag.set(flag.get().or(Some(error))));
}

fn keep_host_error() {
    if let Some(error) = take_host_error() {
        set_flag(error);
    }
}

/// Clears all of the host's flags, of which ES lets it have several: one left set would be blamed on a later call.
fn take_host_error() -> Option<Error> {
    let first = next_host_error()?;
    std::iter::from_fn(next_host_error).take(MOST_HOST_FLAGS - 1).for_each(drop);
    Some(first)
}

fn next_host_error() -> Option<Error> {
    if !gles::Function::GetError.is_present() {
        return None;
    }
    Some(match gles::GetError() {
        gl::NO_ERROR => return None,
        gl::INVALID_ENUM => Error::InvalidEnum,
        gl::INVALID_VALUE => Error::InvalidValue,
        gl::STACK_OVERFLOW => Error::StackOverflow,
        gl::STACK_UNDERFLOW => Error::StackUnderflow,
        gl::OUT_OF_MEMORY => Error::OutOfMemory,
        gl::INVALID_FRAMEBUFFER_OPERATION => Error::InvalidFramebufferOperation,
        gl::CONTEXT_LOST => Error::ContextLost,
        _ => Error::InvalidOperation,
    })
}

impl Context {
    pub fn glGetError(&mut self) -> Result<GLenum> {
        keep_host_error();
        Ok(context::with_error_flag(|flag| flag.take()).flatten().map_or(gl::NO_ERROR, |error| error as GLenum))
    }
}
