//! Strings and arrays that C reads in place, for as long as their handle lives.

use std::any::Any;
use std::ffi::c_char;
use std::ptr;

use crate::status::c_string;

/// Owns whatever a C struct points to.
#[derive(Default)]
pub struct Memory(Vec<Box<dyn Any>>);

impl Memory {
    /// Null if there are no items.
    pub fn list<T: Copy + 'static>(&mut self, items: impl IntoIterator<Item = T>) -> *const T {
        let items: Vec<T> = items.into_iter().collect();
        if items.is_empty() {
            return ptr::null();
        }
        let first = items.as_ptr();
        self.0.push(Box::new(items));
        first
    }

    /// A list of structs that have pointers of their own.
    pub fn each<T, U: Copy + 'static>(&mut self, items: &[T], describe: impl Fn(&T, &mut Self) -> U) -> *const U {
        let described: Vec<U> = items.iter().map(|item| describe(item, self)).collect();
        self.list(described)
    }

    pub fn text(&mut self, text: &str) -> *const c_char {
        self.list(c_string(text).into_bytes_with_nul()).cast()
    }

    pub fn texts(&mut self, texts: &[String]) -> *const *const c_char {
        self.each(texts, |text, memory| memory.text(text))
    }
}

/// A C struct, with the memory behind its pointers.
pub struct Lent<T> {
    view: T,
    _memory: Memory,
}

// SAFETY: the view and the memory are plain data, with pointers only into that memory, and neither is written again.
unsafe impl<T: Copy> Send for Lent<T> {}
// SAFETY: as above.
unsafe impl<T: Copy> Sync for Lent<T> {}

impl<T: Copy> Lent<T> {
    pub fn new(describe: impl FnOnce(&mut Memory) -> T) -> Self {
        let mut memory = Memory::default();
        Self { view: describe(&mut memory), _memory: memory }
    }

    pub fn view(&self) -> T {
        self.view
    }
}

/// GL's way to say that there is no such location or index.
pub fn or_minus_one(value: Option<u32>) -> i32 {
    value.map_or(-1, u32::cast_signed)
}
