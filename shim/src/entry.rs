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
    advertised.then_some(entry.address)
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
    tracing::debug!("{name} raised {error:?}");
    if host::get().has(Features::DEBUG) {
        let message = format!("{error:?} in {name}");
        let (source, severity) = (gl::DEBUG_SOURCE_THIRD_PARTY, gl::DEBUG_SEVERITY_HIGH);
        let (text, length) = (message.as_ptr().cast(), message.len() as GLsizei);
        // SAFETY: the length is the text's.
        unsafe { gles::DebugMessageInsert(source, gl::DEBUG_TYPE_ERROR, error as GLuint, severity, length, text) };
    }
}
