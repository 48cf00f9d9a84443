//! The C boundary of the GL commands.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::context::{self, Context};
use crate::error::{self, Error, Result};
use crate::gl::{self, Spelling, types::*};
use crate::host::{self, Features, gles};

struct EntryPoint {
    spelling: Spelling,
    address: *const c_void,
}

// SAFETY: the address is a function's.
unsafe impl Sync for EntryPoint {}

#[allow(unused_unsafe, unused_variables, clippy::all, clippy::undocumented_unsafe_blocks, reason = "generated")]
mod generated {
    use super::*;
    use crate::gl::Version;

    include!(concat!(env!("OUT_DIR"), "/entry_points.rs"));
}

/// A command's address. Once the host is known, a command outside the advertised version and extensions has none:
/// applications take an address as a promise that the command works.
pub fn address(name: &CStr) -> Option<*const c_void> {
    let index = generated::ENTRY_POINTS.binary_search_by_key(&name, |entry| entry.spelling.name).ok()?;
    let entry = &generated::ENTRY_POINTS[index];
    let advertised = host::try_get().is_none_or(|_| {
        let offer = crate::extensions::offer();
        entry.spelling.is_in(offer.version, |extension| offer.has(extension))
    });
    (advertised || is_called_unasked(&entry.spelling)).then_some(entry.address)
}

/// Commands of GL 4.1 that work on every host, and that mods call without asking for that version.
fn is_called_unasked(spelling: &Spelling) -> bool {
    let name = spelling.name.to_bytes();
    let is_core = spelling.since.is_some();
    is_core && (name.starts_with(b"glProgramUniform") || matches!(name, b"glClearDepthf" | b"glDepthRangef"))
}

/// Runs a command on the current context. With none, a command does nothing.
#[inline]
fn dispatch<T>(name: &'static str, failure: T, command: impl FnOnce(&mut Context) -> Result<T>) -> T {
    let outcome = context::with_current(|context| {
        // After `GL_OUT_OF_MEMORY`, and only then, GL's state is undefined.
        catch_unwind(AssertUnwindSafe(|| command(context))).unwrap_or(Err(Error::OutOfMemory))
    });
    match outcome {
        Some(Ok(value)) => return value,
        Some(Err(error)) => report(name, error),
        None => {}
    }
    failure
}

/// The body of a command that neither the host nor this library has.
#[cold]
fn absent(name: &'static str) {
    if context::with_current(|_| ()).is_some() {
        report(name, error::unsupported(name));
    }
}

#[cold]
fn report(name: &'static str, error: Error) {
    error::raise(error);
    error::log_safely(|| tracing::debug!("{name} raised {error:?}"));
    if host::get().has(Features::DEBUG) {
        let message = format!("{error:?} in {name}");
        let (source, severity) = (gl::DEBUG_SOURCE_THIRD_PARTY, gl::DEBUG_SEVERITY_HIGH);
        let (text, length) = (message.as_ptr().cast(), message.len() as GLsizei);
        // SAFETY: the length is the text's.
        unsafe { gles::DebugMessageInsert(source, gl::DEBUG_TYPE_ERROR, error as GLuint, severity, length, text) };
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::ptr::null;

    use super::*;
    use crate::names::HostObject;

    unsafe extern "C" {
        fn eglGetPlatformDisplay(platform: u32, native: usize, list: *const isize) -> usize;
        fn eglInitialize(display: usize, major: usize, minor: usize) -> u32;
        fn eglCreateContext(display: usize, config: usize, share: usize, list: *const i32) -> usize;
        fn eglMakeCurrent(display: usize, draw: usize, read: usize, context: usize) -> u32;
    }

    #[test]
    fn a_panic_under_a_lock_is_an_error_and_harms_no_later_command() {
        const SURFACELESS: u32 = 0x31DD;
        let panicking = |context: &mut Context| -> Result<GLint> {
            let graveyard = &context.shared.graveyard;
            drop(HostObject::new(|_, _| {}, |_, _| panic!("on purpose"), graveyard));
            graveyard.collect();
            Ok(0)
        };
        // SAFETY: these are this library's own functions, and every pointer that they get may be null.
        unsafe {
            let display = eglGetPlatformDisplay(SURFACELESS, 0, null());
            assert_eq!(eglInitialize(display, 0, 0), 1);
            assert_eq!(eglMakeCurrent(display, 0, 0, eglCreateContext(display, 0, 0, null())), 1);
            for _ in 0..2 {
                assert_eq!(dispatch("a test", -1, panicking), -1);
                assert_eq!([generated::glGetError(), generated::glGetError()], [gl::OUT_OF_MEMORY, gl::NO_ERROR]);
                assert_eq!(generated::glIsProgram(generated::glCreateProgram()), gl::TRUE);
            }
        }
    }
}
