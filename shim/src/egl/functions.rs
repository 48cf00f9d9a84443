//! EGL 1.5's functions: the host's, and ours where they are plain forwards.

use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;

use super::{Attrib, Boolean, Enum, Handle, Int};

macro_rules! host_function {
    ($name:ident($($parameter:ident: $ty:ty),*) -> $returns:ty) => {
        pub unsafe fn $name($($parameter: $ty),*) -> $returns {
            type Signature = unsafe extern "C" fn($($ty),*) -> $returns;
            static FUNCTION: LazyLock<Option<Signature>> = LazyLock::new(|| {
                let name = CStr::from_bytes_with_nul(concat!(stringify!($name), "\0").as_bytes()).ok()?;
                let address = crate::host::egl::export(name)?;
                // SAFETY: EGL gives the function this signature.
                Some(unsafe { std::mem::transmute::<*const c_void, Signature>(address) })
            });
            // SAFETY: the caller keeps EGL's contract.
            FUNCTION.map(|function| unsafe { function($($parameter),*) }).unwrap_or_default()
        }
    };
}

macro_rules! functions {
    (
        changed { $($changed:ident $changed_parameters:tt -> $changed_returns:ty;)* }
        forwarded { $($name:ident($($parameter:ident: $ty:ty),*) -> $returns:ty;)* }
    ) => {
        /// The host's functions. One that the host lacks returns zero, which is how EGL fails.
        pub mod host {
            use super::*;

            $(host_function!($changed $changed_parameters -> $changed_returns);)*
            $(host_function!($name($($parameter: $ty),*) -> $returns);)*
        }

        $(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name($($parameter: $ty),*) -> $returns {
                // SAFETY: the application keeps EGL's contract.
                super::boundary(|| unsafe { host::$name($($parameter),*) })
            }
        )*

        /// Our function of this name.
        pub fn address(name: &CStr) -> Option<*const c_void> {
            Some(match name.to_str().ok()? {
                $(stringify!($changed) => super::$changed as *const c_void,)*
                $(stringify!($name) => $name as *const c_void,)*
                "eglGetProcAddress" => super::eglGetProcAddress as *const c_void,
                "eglQueryAPI" => super::eglQueryAPI as *const c_void,
                _ => return None,
            })
        }
    };
}

functions! {
    changed {
        eglBindAPI(api: Enum) -> Boolean;
        eglChooseConfig(display: Handle, list: *const Int, configs: *mut Handle, size: Int, count: *mut Int) -> Boolean;
        eglCreateContext(display: Handle, config: Handle, share: Handle, list: *const Int) -> Handle;
        eglDestroyContext(display: Handle, context: Handle) -> Boolean;
        eglGetConfigAttrib(display: Handle, config: Handle, attribute: Int, value: *mut Int) -> Boolean;
        eglGetError() -> Int;
        eglMakeCurrent(display: Handle, draw: Handle, read: Handle, context: Handle) -> Boolean;
        eglQueryContext(display: Handle, context: Handle, attribute: Int, value: *mut Int) -> Boolean;
        eglQueryString(display: Handle, name: Int) -> *const c_char;
        eglReleaseThread() -> Boolean;
        eglSwapBuffers(display: Handle, surface: Handle) -> Boolean;
        eglTerminate(display: Handle) -> Boolean;
    }
    forwarded {
        eglBindTexImage(display: Handle, surface: Handle, buffer: Int) -> Boolean;
        eglClientWaitSync(display: Handle, sync: Handle, flags: Int, timeout: u64) -> Int;
        eglCopyBuffers(display: Handle, surface: Handle, pixmap: Handle) -> Boolean;
        eglCreateImage(display: Handle, context: Handle, target: Enum, buffer: Handle, list: *const Attrib) -> Handle;
        eglCreatePbufferFromClientBuffer(
            display: Handle, kind: Enum, buffer: Handle, config: Handle, list: *const Int
        ) -> Handle;
        eglCreatePbufferSurface(display: Handle, config: Handle, list: *const Int) -> Handle;
        eglCreatePixmapSurface(display: Handle, config: Handle, pixmap: Handle, list: *const Int) -> Handle;
        eglCreatePlatformPixmapSurface(display: Handle, config: Handle, pixmap: Handle, list: *const Attrib) -> Handle;
        eglCreatePlatformWindowSurface(display: Handle, config: Handle, window: Handle, list: *const Attrib) -> Handle;
        eglCreateSync(display: Handle, kind: Enum, list: *const Attrib) -> Handle;
        eglCreateWindowSurface(display: Handle, config: Handle, window: Handle, list: *const Int) -> Handle;
        eglDestroyImage(display: Handle, image: Handle) -> Boolean;
        eglDestroySurface(display: Handle, surface: Handle) -> Boolean;
        eglDestroySync(display: Handle, sync: Handle) -> Boolean;
        eglGetConfigs(display: Handle, configs: *mut Handle, size: Int, count: *mut Int) -> Boolean;
        eglGetCurrentContext() -> Handle;
        eglGetCurrentDisplay() -> Handle;
        eglGetCurrentSurface(which: Int) -> Handle;
        eglGetDisplay(native: Handle) -> Handle;
        eglGetPlatformDisplay(platform: Enum, native: Handle, list: *const Attrib) -> Handle;
        eglGetSyncAttrib(display: Handle, sync: Handle, attribute: Int, value: *mut Attrib) -> Boolean;
        eglInitialize(display: Handle, major: *mut Int, minor: *mut Int) -> Boolean;
        eglQuerySurface(display: Handle, surface: Handle, attribute: Int, value: *mut Int) -> Boolean;
        eglReleaseTexImage(display: Handle, surface: Handle, buffer: Int) -> Boolean;
        eglSurfaceAttrib(display: Handle, surface: Handle, attribute: Int, value: Int) -> Boolean;
        eglSwapInterval(display: Handle, interval: Int) -> Boolean;
        eglWaitClient() -> Boolean;
        eglWaitGL() -> Boolean;
        eglWaitNative(engine: Int) -> Boolean;
        eglWaitSync(display: Handle, sync: Handle, flags: Int) -> Boolean;
    }
}
