//! The host's commands, under their core names without `gl`: `BufferStorage` calls `glBufferStorageEXT`. Those that take
//! no pointer are safe.

use std::ffi::CStr;
use std::mem::transmute;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering};

pub use generated::*;

use super::check::{self, after_call};
use crate::gl::{self, Spelling, Version, types::*};

#[allow(dead_code, non_camel_case_types, clippy::all, clippy::undocumented_unsafe_blocks, reason = "generated")]
mod generated {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/gles.rs"));

    pub(in super::super) static ADDRESSES: [AtomicPtr<c_void>; COUNT] = [const { AtomicPtr::new(null_mut()) }; COUNT];

    /// Looks up what the host says it has: `eglGetProcAddress` may return an address for any name at all.
    pub fn load(version: Version, has_extension: impl Fn(&str) -> bool) {
        for (spellings, address) in SPELLINGS.iter().zip(&ADDRESSES) {
            let offered = spellings.iter().filter(|spelling| spelling.is_in(version, &has_extension));
            let found =
                offered.map(|spelling| crate::backend::gles::egl::proc_address(spelling.name)).find(|a| !a.is_null());
            address.store(found.unwrap_or_default().cast_mut(), Ordering::Relaxed);
        }
    }
}

impl Function {
    #[inline]
    fn address(self) -> Option<NonNull<c_void>> {
        // Relaxed: a thread sees the table through `eglMakeCurrent`, before which its commands do nothing.
        NonNull::new(ADDRESSES[self as usize].load(Ordering::Relaxed))
    }
}

#[cold]
fn missing(name: &'static str) {
    check::bug(format_args!("the host has no {name}"));
}

/// Some state of one value.
pub fn integer(pname: GLenum) -> GLint {
    let mut values = [0; 4];
    // SAFETY: the callers ask for no state of more than four values.
    unsafe { GetIntegerv(pname, values.as_mut_ptr()) };
    values[0]
}

pub fn string(name: GLenum) -> String {
    let text = GetString(name);
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the host returned a C string.
    unsafe { CStr::from_ptr(text.cast()) }.to_string_lossy().into_owned()
}

pub fn set_enabled(capability: GLenum, enabled: bool) {
    if enabled { Enable(capability) } else { Disable(capability) }
}

/// One new name from a command such as [`GenBuffers`].
pub fn generate(command: unsafe fn(GLsizei, *mut GLuint)) -> GLuint {
    let mut name = 0;
    // SAFETY: there is room for one name.
    unsafe { command(1, &mut name) };
    name
}

/// Deletes one object with a command such as [`DeleteBuffers`].
pub fn delete(command: unsafe fn(GLsizei, *const GLuint), name: GLuint) {
    // SAFETY: there is one name.
    unsafe { command(1, &name) };
}
