//! The C API, over the library's public one. `include/glslate.h` is generated from these files and their comments.
//!
//! Three spellings keep C's mistakes from being undefined behaviour, and cbindgen writes each as the plain C type:
//! a pointer to one value is an `Option` of a reference, an enum from C is a `MaybeUninit` until it has been checked,
//! and so is the place for a result.
//!
//! # Safety
//! Every `unsafe` function here has the header's contract: a pointer that is not null, in an argument or in a struct,
//! leads to a C string or to as many initialized values as its count says, and those stay as they are during the call.

// The boundary.
mod status;

mod arguments;
mod handles;
mod lent;

// In the order of a driver's calls, which is the header's.
mod cache;

mod device;
mod vulkan_device;

mod shader;

mod program;
mod reflection;

mod emulation;
mod gl_state;
mod translation;

mod essl;
mod spirv;

mod facts;
mod passes;

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn glslate_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
