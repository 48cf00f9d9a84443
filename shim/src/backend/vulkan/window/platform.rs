//! The native window systems: Android's, or X11's.

use std::ffi::{CStr, c_void};

use ash::prelude::VkResult;
use ash::vk;

use crate::backend::vulkan::device::{device, has};
use crate::backend::vulkan::features::Features;
use crate::backend::window_system::{Error, NativeDisplay, Result, SurfaceTarget};
use crate::egl_enums::{self as egl, EGLint};

pub use native::CLIENT_EXTENSIONS;

/// An `ANativeWindow *`, or an X11 `Window`.
#[derive(Clone, Copy, PartialEq)]
pub struct NativeWindow(usize);

/// A display as the application named it. An address of zero is the default one.
#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    Surfaceless,
    Native(usize),
    /// The default one if there is that, or else none.
    Whichever,
}

#[derive(Clone, Copy)]
pub enum Platform {
    Surfaceless,
    /// With the address of the native display.
    Native(usize),
}

#[derive(Clone, Copy)]
pub struct Visual {
    pub id: EGLint,
    pub ty: EGLint,
}

impl Request {
    pub fn of(native: NativeDisplay) -> Result<Self> {
        match native {
            NativeDisplay::Guessed(display) if display.is_null() => Ok(Self::Whichever),
            NativeDisplay::OnPlatform { platform: egl::PLATFORM_SURFACELESS_MESA, .. } => Ok(Self::Surfaceless),
            NativeDisplay::Guessed(display) | NativeDisplay::OnPlatform { platform: native::PLATFORM, display, .. } => {
                Ok(Self::Native(display.expose_provenance()))
            }
            NativeDisplay::OnPlatform { .. } => Err(Error::BAD_PARAMETER),
        }
    }
}

impl Platform {
    pub fn open(request: Request) -> Option<Self> {
        // Mesa's EGL has made this variable the way to ask for no window system.
        let wants_none = crate::settings::variable("EGL_PLATFORM").is_some_and(|name| name == "surfaceless");
        match request {
            Request::Surfaceless => Some(Self::Surfaceless),
            Request::Whichever if wants_none => Some(Self::Surfaceless),
            Request::Whichever => Some(native::default_display().map_or(Self::Surfaceless, Self::Native)),
            Request::Native(0) => native::default_display().map(Self::Native),
            Request::Native(display) => Some(Self::Native(display)),
        }
    }

    /// None if there are no windows.
    pub fn visual(self) -> Option<Visual> {
        match self {
            Self::Native(display) if has(Features::SWAPCHAIN) => native::visual(display),
            _ => None,
        }
    }

    /// # Safety
    /// A window is what EGL asks for on this platform.
    pub unsafe fn window_of(self, target: SurfaceTarget) -> Option<NativeWindow> {
        Some(NativeWindow(match target {
            SurfaceTarget::Pbuffer { .. } => return None,
            // SAFETY: the caller's promise. X11's `Window` is as wide as an address.
            SurfaceTarget::PlatformWindow(place) if cfg!(not(target_os = "android")) => unsafe {
                *place.cast::<usize>()
            },
            SurfaceTarget::Window(window) | SurfaceTarget::PlatformWindow(window) => window.expose_provenance(),
        }))
    }

    /// # Safety
    /// The window is one of this platform's.
    pub unsafe fn create_surface(self, window: NativeWindow) -> VkResult<vk::SurfaceKHR> {
        match self {
            Self::Surfaceless => Err(vk::Result::ERROR_SURFACE_LOST_KHR),
            // SAFETY: the caller's promise.
            Self::Native(display) => unsafe { native::create_surface(display, window) },
        }
    }
}

fn pointer(address: usize) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address)
}

#[cfg(target_os = "android")]
mod native {
    use super::*;

    pub const PLATFORM: EGLint = egl::PLATFORM_ANDROID_KHR;
    pub const CLIENT_EXTENSIONS: &CStr = c"EGL_EXT_client_extensions EGL_EXT_platform_base \
        EGL_KHR_client_get_all_proc_addresses EGL_KHR_platform_android EGL_MESA_platform_surfaceless";

    pub fn default_display() -> Option<usize> {
        Some(0)
    }

    /// Launchers pass the number on to the window as its format: `WINDOW_FORMAT_RGBA_8888`.
    pub fn visual(_: usize) -> Option<Visual> {
        Some(Visual { id: 1, ty: egl::NONE })
    }

    pub unsafe fn create_surface(_: usize, window: NativeWindow) -> VkResult<vk::SurfaceKHR> {
        let instance = &device().instance;
        let info = vk::AndroidSurfaceCreateInfoKHR::default().window(pointer(window.0).cast());
        // SAFETY: the caller vouches for the window, and a config has windows only with the extension.
        unsafe {
            ash::khr::android_surface::Instance::new(&instance.entry, &instance.raw).create_android_surface(&info, None)
        }
    }
}

#[cfg(not(target_os = "android"))]
mod native {
    use std::ffi::{c_char, c_int, c_ulong};
    use std::sync::LazyLock;

    use libloading::Library;

    use super::*;

    pub const PLATFORM: EGLint = egl::PLATFORM_X11_KHR;
    pub const CLIENT_EXTENSIONS: &CStr = c"EGL_EXT_client_extensions EGL_EXT_platform_base EGL_EXT_platform_x11 \
        EGL_KHR_client_get_all_proc_addresses EGL_KHR_platform_x11 EGL_MESA_platform_surfaceless";
    const TRUE_COLOR: EGLint = 4;

    // SAFETY: Xlib has no harmful initializers.
    static XLIB: LazyLock<Option<Library>> = LazyLock::new(|| unsafe { Library::new("libX11.so.6") }.ok());

    pub fn default_display() -> Option<usize> {
        static DEFAULT: LazyLock<Option<usize>> = LazyLock::new(|| {
            // SAFETY: the function has this type, and takes null for the default display.
            let display = unsafe {
                XLIB.as_ref()?.get::<unsafe extern "C" fn(*const c_char) -> *mut c_void>(b"XOpenDisplay\0").ok()?(
                    std::ptr::null(),
                )
            };
            (!display.is_null()).then(|| display.expose_provenance())
        });
        *DEFAULT
    }

    pub fn visual(display: usize) -> Option<Visual> {
        let (xlib, display) = (XLIB.as_ref()?, pointer(display));
        // SAFETY: the functions have these types, and the application has vouched for the display.
        let id = unsafe {
            let screen = xlib.get::<unsafe extern "C" fn(*mut c_void) -> c_int>(b"XDefaultScreen\0").ok()?(display);
            let of_screen =
                xlib.get::<unsafe extern "C" fn(*mut c_void, c_int) -> *mut c_void>(b"XDefaultVisual\0").ok()?;
            xlib.get::<unsafe extern "C" fn(*mut c_void) -> c_ulong>(b"XVisualIDFromVisual\0").ok()?(of_screen(
                display, screen,
            ))
        };
        Some(Visual { id: id as EGLint, ty: TRUE_COLOR })
    }

    pub unsafe fn create_surface(display: usize, window: NativeWindow) -> VkResult<vk::SurfaceKHR> {
        let instance = &device().instance;
        let info = vk::XlibSurfaceCreateInfoKHR::default().dpy(pointer(display).cast()).window(window.0 as vk::Window);
        // SAFETY: the caller vouches for the window, and a config has windows only with the extension.
        unsafe {
            ash::khr::xlib_surface::Instance::new(&instance.entry, &instance.raw).create_xlib_surface(&info, None)
        }
    }
}
