//! How a call ends. Errors and panics stop here, and become a status and a message.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    /// A handle is zero, freed or of another kind.
    InvalidHandle,
    /// A pointer is NULL, a number is not of its enum, a string is not UTF-8, or a name is unknown.
    InvalidArgument,
    /// The shader is wrong. The message is its info log.
    CompileFailed,
    /// The shaders do not form a program. The message is its info log.
    LinkFailed,
    /// The program is valid, and needs something that the device lacks.
    Unsupported,
    /// The program is valid, and uses more of something than the device has.
    OverLimit,
    /// A SPIR-V pass cannot do what was asked.
    PassFailed,
    /// The words are not a SPIR-V module.
    InvalidSpirv,
    /// The cache has nothing under the key.
    NotFound,
    /// The file system or the Vulkan driver gave an error.
    SystemError,
    /// A fault in glslate, worth a report. Other programs can still be translated.
    InternalError,
}

pub struct Failure {
    status: Status,
    message: String,
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

impl Status {
    pub fn because(self, message: impl Display) -> Failure {
        Failure { status: self, message: message.to_string() }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why this thread's last failed call failed, or "" if none has. It lasts until the thread's next failed call.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_last_error() -> *const c_char {
    let message = LAST_ERROR.try_with(|message| message.borrow().as_ptr());
    message.unwrap_or(c"no message is kept once the thread has begun to exit".as_ptr())
}

/// A log can quote a zero byte of the source, which must not end it.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{FFFD}")).unwrap_or_default()
}

fn failure_of(panic: Box<dyn Any + Send>) -> Failure {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    Status::InternalError.because(format_args!("internal error: {}", text.unwrap_or("a panic")))
}

/// The body of a function that gives only a status.
pub fn guard(work: impl FnOnce() -> Result) -> Status {
    // No object is ever changed, so a panic leaves none half made.
    let outcome = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(failure_of(panic)));
    let Err(failure) = outcome else { return Status::Ok };
    // In an exit handler the thread's variables may be gone. The status still tells.
    let _ = LAST_ERROR.try_with(|message| message.replace(c_string(&failure.message)));
    failure.status
}

/// The body of a function that gives a value.
pub fn answer<T>(out: Option<&mut MaybeUninit<T>>, work: impl FnOnce() -> Result<T>) -> Status {
    guard(|| {
        let out = out.ok_or_else(|| Status::InvalidArgument.because("`out` is null"))?;
        *out = MaybeUninit::zeroed();
        out.write(work()?);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_a_status_a_message_and_a_zeroed_result() {
        let mut out = MaybeUninit::new(7_u64);
        let name = String::from("a\0b");
        assert_eq!(answer(Some(&mut out), || panic!("no {name}")), Status::InternalError);
        // SAFETY: zero is a `u64`, and no call fails while the message is in use.
        let (out, message) = unsafe { (out.assume_init(), CStr::from_ptr(glslate_last_error())) };
        assert_eq!((out, message), (0, c"internal error: no a\u{FFFD}b"));
        assert_eq!(guard(|| Ok(())), Status::Ok);
    }
}
