//! GL's errors, and the log of what cannot be done.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, UnwindSafe, catch_unwind};

use parking_lot::Mutex;

use crate::gl;

pub type Result<T = ()> = std::result::Result<T, Error>;

/// Work whose failure is told in an info log.
pub type Logged<T> = std::result::Result<T, String>;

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

impl Error {
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidEnum => "GL_INVALID_ENUM",
            Self::InvalidValue => "GL_INVALID_VALUE",
            Self::InvalidOperation => "GL_INVALID_OPERATION",
            Self::StackOverflow => "GL_STACK_OVERFLOW",
            Self::StackUnderflow => "GL_STACK_UNDERFLOW",
            Self::OutOfMemory => "GL_OUT_OF_MEMORY",
            Self::InvalidFramebufferOperation => "GL_INVALID_FRAMEBUFFER_OPERATION",
            Self::ContextLost => "GL_CONTEXT_LOST",
        }
    }
}

pub fn ensure(condition: bool, error: Error) -> Result {
    if condition { Ok(()) } else { Err(error) }
}

/// The error for something valid that cannot be done on this device. Logs it the first time.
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

/// Turns a fault of the translator into a failed compile or link, which applications know how to report.
pub fn logging_panics<T>(work: impl FnOnce() -> Logged<T>) -> Logged<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("error: internal error: {}\n", message.unwrap_or("a panic")))
    })
}
