//! The C boundary of the GL commands.

mod current;

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use current::{Home, is_lent, make_current, release, with_current};

use crate::api::{Context, Kept};
use crate::backend::caps_are_known;
use crate::error::{self, Error, Result};
use crate::gl::{self, Spelling, types::*};
use crate::state::extensions::offer;

struct EntryPoint {
    spelling: Spelling,
    address: *const c_void,
}

// SAFETY: the address is a function's.
unsafe impl Sync for EntryPoint {}

#[allow(
    dead_code,
    non_snake_case,
    unused_unsafe,
    unused_variables,
    clippy::all,
    clippy::undocumented_unsafe_blocks,
    reason = "generated"
)]
mod generated {
    use super::*;
    use crate::gl::Version;

    include!(concat!(env!("OUT_DIR"), "/entry_points.rs"));
}

/// A command's address. Once the device is known, a command outside the advertised version and extensions has none:
/// applications take an address as a promise that the command works.
pub fn address(name: &CStr) -> Option<*const c_void> {
    let index = generated::ENTRY_POINTS.binary_search_by_key(&name, |entry| entry.spelling.name).ok()?;
    let entry = &generated::ENTRY_POINTS[index];
    let advertised = !caps_are_known() || entry.spelling.is_in(offer().version, |extension| offer().has(extension));
    (advertised || is_called_unasked(&entry.spelling)).then_some(entry.address)
}

/// Commands of GL 4.1 that work on every device, and that mods call without asking for that version.
fn is_called_unasked(spelling: &Spelling) -> bool {
    let name = spelling.name.to_bytes();
    let is_core = spelling.since.is_some();
    is_core && (name.starts_with(b"glProgramUniform") || matches!(name, b"glClearDepthf" | b"glDepthRangef"))
}

/// Runs a command on the current context. With none, a command does nothing.
#[inline(always)]
pub fn dispatch<T>(name: &'static str, failure: T, command: impl FnOnce(&mut Context) -> Result<T>) -> T {
    let outcome = with_current(|context| {
        // After `GL_OUT_OF_MEMORY`, and only then, GL's state is undefined.
        let outcome = catch_unwind(AssertUnwindSafe(|| command(context))).unwrap_or(Err(Error::OutOfMemory));
        outcome.map_err(|error| context.raise(name, error)).ok()
    });
    outcome.flatten().unwrap_or(failure)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::ptr::null;

    use super::*;

    unsafe extern "C" {
        fn eglGetPlatformDisplay(platform: u32, native: usize, list: *const isize) -> usize;
        fn eglInitialize(display: usize, major: usize, minor: usize) -> u32;
        fn eglCreateContext(display: usize, config: usize, share: usize, list: *const i32) -> usize;
        fn eglMakeCurrent(display: usize, draw: usize, read: usize, context: usize) -> u32;
    }

    #[test]
    fn a_panic_is_an_error_and_harms_no_later_command() {
        const SURFACELESS: u32 = 0x31DD;
        let panicking = |context: &mut Context| -> Result<GLint> {
            context.glCreateProgram()?;
            panic!("on purpose")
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
