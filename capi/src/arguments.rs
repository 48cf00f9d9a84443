//! Checks what C passes, and turns it into Rust's types.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::mem::MaybeUninit;
use std::slice;

use crate::status::{Failure, Result, Status};

pub fn invalid(message: impl Display) -> Failure {
    Status::InvalidArgument.because(message)
}

pub fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| invalid(format_args!("`{name}` is null")))
}

pub unsafe fn list<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    required((!first.is_null()).then_some(()), name)?;
    if !first.is_aligned() {
        return Err(invalid(format_args!("`{name}` is not aligned")));
    }
    if count > isize::MAX.cast_unsigned() / size_of::<T>() {
        return Err(invalid(format_args!("`{name}` cannot have {count} elements")));
    }
    // SAFETY: the pointer and the size were checked, and the caller vouches for the values.
    Ok(unsafe { slice::from_raw_parts(first, count) })
}

/// Reads each element of a list.
pub unsafe fn each<T, U>(first: *const T, count: usize, name: &str, read: impl Fn(&T) -> Result<U>) -> Result<Vec<U>> {
    // SAFETY: the caller vouches for the list.
    unsafe { list(first, count, name) }?.iter().map(read).collect()
}

pub unsafe fn optional_c_text<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller vouches for a pointer that is not null.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

pub unsafe fn optional_text<'a>(text: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: the caller vouches for the string.
    let text = unsafe { optional_c_text(text) };
    text.map(CStr::to_str).transpose().map_err(|_| invalid(format_args!("`{name}` is not UTF-8")))
}

pub unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller vouches for the string.
    required(unsafe { optional_text(text, name) }?, name)
}

pub unsafe fn texts(first: *const *const c_char, count: usize, name: &str) -> Result<Vec<String>> {
    // SAFETY: the caller vouches for the list and its strings.
    unsafe { each(first, count, name, |&each| text(each, name).map(str::to_owned)) }
}

/// A value that C gives as one of GL's enums.
pub fn gl_enum<T>(value: u32, name: &str, from_gl_enum: impl Fn(u32) -> Option<T>) -> Result<T> {
    from_gl_enum(value).ok_or_else(|| invalid(format_args!("{value:#06x} is no {name}")))
}

/// One of the header's enums, and what each of its values means to the library.
pub trait Choice: Copy + 'static {
    type Meaning: Copy + PartialEq;
    const NAME: &str;
    const MEANINGS: &[(Self, Self::Meaning)];

    fn number(self) -> u32;

    fn of(meaning: Self::Meaning) -> Self {
        Self::MEANINGS
            .iter()
            .find(|row| row.1 == meaning)
            .expect("the header's enum has each of the library's values")
            .0
    }
}

/// C lets an enum hold any number, and Rust does not.
pub unsafe fn chosen<C: Choice>(choice: MaybeUninit<C>) -> Result<C::Meaning> {
    const { assert!(size_of::<C>() == size_of::<u32>() && align_of::<C>() == align_of::<u32>()) };
    // SAFETY: the layouts are the same, and the caller vouches that C has initialized it.
    let number = unsafe { choice.as_ptr().cast::<u32>().read() };
    let row = C::MEANINGS.iter().find(|row| row.0.number() == number);
    row.map(|row| row.1).ok_or_else(|| invalid(format_args!("{number} is no Glslate{}", C::NAME)))
}

/// Implements [`Choice`]. With `as`, the variants have the library's names; with `as optional`, there is a `None` too.
macro_rules! choice {
    ($name:ident as optional $own:ty: $($variant:ident),+) => {
        choice!($name means Option<$own>: None => None, $($variant => Some(<$own>::$variant)),+);
    };
    ($name:ident as $own:ty: $($variant:ident),+) => {
        choice!($name means $own: $($variant => <$own>::$variant),+);
    };
    ($name:ident means $meaning:ty: $($variant:ident => $value:expr),+) => {
        impl $crate::arguments::Choice for $name {
            type Meaning = $meaning;
            const NAME: &str = stringify!($name);
            const MEANINGS: &[(Self, $meaning)] = &[$((Self::$variant, $value)),+];

            fn number(self) -> u32 {
                // The match makes a variant without a meaning an error.
                match self { $(Self::$variant)|+ => self as u32 }
            }
        }
    };
}
pub(crate) use choice;
