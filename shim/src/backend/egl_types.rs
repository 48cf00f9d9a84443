//! The C types in EGL's signatures. A handle that may be null is an `Option`, which has a pointer's layout.

pub use std::ffi::{c_char, c_void};

use super::window_system::{ConfigHandle, ContextHandle, DisplayHandle, SurfaceHandle};
pub use crate::egl_enums::EGLint;

pub type EGLAttrib = isize;
pub type EGLTime = u64;

// Unsigned in C. Their values all fit an `EGLint`, which is the type of the enums.
pub type EGLBoolean = EGLint;
pub type EGLenum = EGLint;

pub type EGLConfig = Option<ConfigHandle>;
pub type EGLContext = Option<ContextHandle>;
pub type EGLDisplay = Option<DisplayHandle>;
pub type EGLSurface = Option<SurfaceHandle>;

// Only a back end looks into these.
pub type EGLClientBuffer = *mut c_void;
pub type EGLClientPixmapHI = c_void;
pub type EGLImage = *mut c_void;
pub type EGLNativeDisplayType = *mut c_void;
pub type EGLNativePixmapType = *mut c_void;
pub type EGLNativeWindowType = *mut c_void;
pub type EGLStreamKHR = *mut c_void;
pub type EGLSync = *mut c_void;
