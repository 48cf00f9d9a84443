//! The application's pointers as slices and strings.

use std::borrow::Cow;
use std::ffi::CStr;
use std::slice;

use crate::error::{Error, Result, ensure};
use crate::gl::types::*;

/// A size, count or offset, which GL refuses when negative.
pub fn size(value: impl TryInto<usize>) -> Result<usize> {
    value.try_into().map_err(|_| Error::InvalidValue)
}

/// # Safety
/// `pointer` is null or points to `count` values that nothing changes during `'a`.
pub unsafe fn input<'a, T>(pointer: *const T, count: impl TryInto<usize>) -> Result<&'a [T]> {
    let count = size(count)?;
    if count == 0 {
        return Ok(&[]);
    }
    ensure(!pointer.is_null(), Error::InvalidValue)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { slice::from_raw_parts(pointer, count) })
}

/// # Safety
/// `pointer` is null or points to `count` values that nothing else uses during `'a`.
pub unsafe fn output<'a, T>(pointer: *mut T, count: impl TryInto<usize>) -> Result<&'a mut [T]> {
    let count = size(count)?;
    if count == 0 {
        return Ok(&mut []);
    }
    ensure(!pointer.is_null(), Error::InvalidValue)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { slice::from_raw_parts_mut(pointer, count) })
}

/// Stores a result, unless the pointer is null.
///
/// # Safety
/// `pointer` is null or may be written.
pub unsafe fn store<T>(pointer: *mut T, value: T) {
    if !pointer.is_null() {
        // SAFETY: the caller's promise.
        unsafe { pointer.write_unaligned(value) };
    }
}

/// # Safety
/// `pointer` is null or points to a C string that nothing changes during `'a`.
pub unsafe fn string<'a>(pointer: *const GLchar) -> Result<Cow<'a, str>> {
    ensure(!pointer.is_null(), Error::InvalidValue)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}

/// Returns a string as GL does: cut to fit, ended by a zero, and with its length, less the zero, in `length`.
///
/// # Safety
/// `buffer` is null or holds `capacity` bytes, and `length` is null or may be written.
pub unsafe fn store_string(text: &[u8], capacity: GLsizei, length: *mut GLsizei, buffer: *mut GLchar) -> Result {
    let capacity = size(capacity)?;
    let mut written = 0;
    if capacity > 0 && !buffer.is_null() {
        written = text.len().min(capacity - 1);
        // SAFETY: `written` is less than the capacity.
        let buffer = unsafe { output(buffer.cast::<u8>(), written + 1)? };
        buffer[..written].copy_from_slice(&text[..written]);
        buffer[written] = 0;
    }
    // SAFETY: the caller's promise.
    unsafe { store(length, written as GLsizei) };
    Ok(())
}

/// The loop of a multi-bind command: null stands for zeros, and one bad name does not stop the others.
///
/// # Safety
/// `names` is null or points to `count` names.
pub unsafe fn bind_each(
    first: GLuint,
    count: GLsizei,
    limit: u32,
    names: *const GLuint,
    mut bind: impl FnMut(GLuint, GLuint) -> Result,
) -> Result {
    let end = first.checked_add(size(count)? as u32).filter(|&end| end <= limit).ok_or(Error::InvalidOperation)?;
    // SAFETY: the caller's promise.
    let names = unsafe { input(names, count) }.unwrap_or_default();
    let mut outcome = Ok(());
    for (index, name) in (first..end).zip(names.iter().copied().chain(std::iter::repeat(0))) {
        outcome = outcome.and(bind(index, name));
    }
    outcome
}

/// Checks the `bufSize` of a robust query.
pub fn check_capacity(capacity: GLsizei, bytes: usize) -> Result {
    usize::try_from(capacity).ok().filter(|&capacity| bytes <= capacity).map(drop).ok_or(Error::InvalidOperation)
}
