//! EGL's functions. The generated entry points call these by name, and turn an `Err` into the thread's error.
//!
//! A function is `unsafe` if it takes a pointer, and its contract is then EGL's.

mod configs;
mod contexts;
mod current;
mod displays;
mod foreign_buffers;
mod surfaces;
mod syncs;

pub use configs::*;
pub use contexts::*;
pub use current::*;
pub use displays::*;
pub use foreign_buffers::*;
pub use surfaces::*;
pub use syncs::*;
