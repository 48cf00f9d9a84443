//! Displays, and what the library says of itself.

use std::ffi::CStr;
use std::sync::LazyLock;

use crate::backend::egl_types::*;
use crate::backend::window_system;
use crate::backend::window_system::{ClientDescription, DisplayHandle, Error, NativeDisplay, Result};
use crate::egl::arguments::{ListItem, read_list};
use crate::egl::entry;
use crate::egl::objects::{self, Display};
use crate::egl_enums as egl;

pub fn client() -> &'static ClientDescription {
    static CLIENT: LazyLock<ClientDescription> = LazyLock::new(|| window_system().client());
    &CLIENT
}

pub unsafe fn eglGetProcAddress(name: *const c_char) -> *const c_void {
    if name.is_null() {
        return std::ptr::null();
    }
    // SAFETY: the application passes a C string.
    entry::address(unsafe { CStr::from_ptr(name) }).unwrap_or_default()
}

pub unsafe fn eglGetDisplay(native: EGLNativeDisplayType) -> Result<DisplayHandle> {
    // SAFETY: the application keeps EGL's contract.
    let handle = unsafe { window_system().display(NativeDisplay::Guessed(native)) }?;
    objects::add_display(handle);
    Ok(handle)
}

pub unsafe fn eglGetPlatformDisplay(
    platform: EGLenum,
    display: *mut c_void,
    list: *const impl ListItem,
) -> Result<DisplayHandle> {
    // SAFETY: the application keeps EGL's contract.
    let handle = unsafe {
        let attributes = &read_list(list);
        window_system().display(NativeDisplay::OnPlatform { platform, display, attributes })?
    };
    objects::add_display(handle);
    Ok(handle)
}

pub use eglGetPlatformDisplay as eglGetPlatformDisplayEXT;

pub unsafe fn eglInitialize(display: EGLDisplay, major: *mut EGLint, minor: *mut EGLint) -> Result {
    let (handle, mut slot) = objects::display_slot(display)?;
    let version = match &*slot {
        Some(display) => display.version,
        None => slot.insert(Display::initialize(handle)?).version,
    };
    for (place, number) in [major, minor].into_iter().zip(version) {
        if !place.is_null() {
            // SAFETY: the application gave room for the number.
            unsafe { place.write(number) };
        }
    }
    Ok(())
}

pub fn eglTerminate(display: EGLDisplay) -> Result {
    let (_, mut slot) = objects::display_slot(display)?;
    if let Some(display) = slot.take() {
        display.terminate();
    }
    Ok(())
}

pub fn eglQueryString(display: EGLDisplay, name: EGLint) -> Result<*const c_char> {
    let text = match (display, name) {
        (None, egl::EXTENSIONS) => client().extensions.as_deref().ok_or(Error::BAD_DISPLAY)?,
        (None, egl::VERSION) => client().version.as_deref().ok_or(Error::BAD_DISPLAY)?,
        _ => display_string(&*objects::display(display)?, name)?,
    };
    Ok(text.as_ptr())
}

fn display_string(display: &Display, name: EGLint) -> Result<&'static CStr> {
    match name {
        egl::CLIENT_APIS => Ok(c"OpenGL OpenGL_ES"),
        egl::EXTENSIONS => Ok(display.strings.extensions),
        egl::VENDOR => Ok(display.strings.vendor),
        egl::VERSION => Ok(display.strings.version),
        _ => Err(Error::BAD_PARAMETER),
    }
}
