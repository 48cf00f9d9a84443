//! EGL's displays, contexts and surfaces on Vulkan.
//!
//! Framebuffer 0 is an image of ours in every kind of surface. A swap draws it to the window, the right way up.

mod configs;
mod platform;
mod surface;
mod swapchain;
mod syncs;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_void};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
pub use surface::{SurfaceImages, SurfaceKey};

use self::platform::Platform;
use self::surface::Surface;
use super::{device, gpu};
use crate::backend::Side;
use crate::backend::window_system::{
    Binding, ClientDescription, ContextDescription, ContextHandle, DisplayDescription, DisplayHandle, Error,
    NativeDisplay, Object, Result, SurfaceDescription, SurfaceHandle, SurfaceSetting, WindowSystem,
};
use crate::egl_enums::{self as egl, EGLint};

const EXTENSIONS: &CStr = c"EGL_KHR_create_context EGL_KHR_create_context_no_error EGL_KHR_fence_sync \
    EGL_KHR_get_all_proc_addresses EGL_KHR_gl_colorspace EGL_KHR_no_config_context EGL_KHR_surfaceless_context \
    EGL_KHR_wait_sync EGL_MESA_configless_context";

pub struct VulkanWindows;

static DISPLAYS: Mutex<BTreeMap<DisplayHandle, platform::Request>> = Mutex::new(BTreeMap::new());
static SURFACES: Mutex<BTreeMap<SurfaceHandle, Arc<Surface>>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// By [`Side`].
    static CURRENT: Cell<[Option<SurfaceKey>; 2]> = const { Cell::new([None; 2]) };
    static HAS_CONTEXT: Cell<bool> = const { Cell::new(false) };
}

/// Of the last `eglMakeCurrent` on this thread.
pub fn current_surface(side: Side) -> Option<SurfaceKey> {
    CURRENT.get()[side as usize]
}

/// No two objects of any kind have the same.
fn new_handle() -> NonZeroUsize {
    static COUNT: AtomicUsize = AtomicUsize::new(0x10000);
    NonZeroUsize::MIN.saturating_add(COUNT.fetch_add(1, Ordering::Relaxed))
}

fn surface(handle: SurfaceHandle) -> Result<Arc<Surface>> {
    SURFACES.lock().get(&handle).cloned().ok_or(Error::BAD_SURFACE)
}

fn platform_of(display: DisplayHandle) -> Result<Platform> {
    let request = DISPLAYS.lock().get(&display).copied().ok_or(Error::BAD_DISPLAY)?;
    Platform::open(request).ok_or(Error::NOT_INITIALIZED)
}

impl WindowSystem for VulkanWindows {
    fn client(&self) -> ClientDescription {
        ClientDescription { version: Some(c"1.5 glslate".into()), extensions: Some(platform::CLIENT_EXTENSIONS.into()) }
    }

    unsafe fn display(&self, native: NativeDisplay) -> Result<DisplayHandle> {
        let (request, mut displays) = (platform::Request::of(native)?, DISPLAYS.lock());
        let known = displays.iter().find(|(_, known)| **known == request).map(|(&handle, _)| handle);
        let handle = known.unwrap_or_else(|| DisplayHandle(new_handle()));
        displays.insert(handle, request);
        Ok(handle)
    }

    fn initialize(&self, display: DisplayHandle) -> Result<DisplayDescription> {
        if !device::has_started() {
            return Err(Error::NOT_INITIALIZED);
        }
        Ok(DisplayDescription {
            version: [1, 5],
            version_text: c"1.5 glslate".into(),
            vendor: c"glslate".into(),
            extensions: EXTENSIONS.into(),
            configs: configs::all(platform_of(display)?),
        })
    }

    fn terminate(&self, _: DisplayHandle) {}

    fn create_context(&self, _: DisplayHandle, description: &ContextDescription) -> Result<ContextHandle> {
        for attribute in description.attributes {
            match (attribute.name, attribute.value as EGLint) {
                // Every device is opened with robust access to buffers.
                (
                    egl::CONTEXT_PRIORITY_LEVEL_IMG
                    | egl::CONTEXT_FLAGS_KHR
                    | egl::CONTEXT_OPENGL_ROBUST_ACCESS
                    | egl::CONTEXT_OPENGL_ROBUST_ACCESS_EXT,
                    _,
                )
                | (
                    egl::CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY
                    | egl::CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT,
                    egl::NO_RESET_NOTIFICATION | egl::LOSE_CONTEXT_ON_RESET,
                ) => {}
                _ => return Err(Error::BAD_ATTRIBUTE),
            }
        }
        Ok(ContextHandle(new_handle()))
    }

    unsafe fn create_surface(&self, display: DisplayHandle, description: &SurfaceDescription) -> Result<SurfaceHandle> {
        let (platform, mut surfaces) = (platform_of(display)?, SURFACES.lock());
        // SAFETY: the caller's promise.
        let window = unsafe { platform.window_of(description.target) };
        if window.is_some() && surfaces.values().any(|surface| surface.window() == window) {
            return Err(Error::BAD_ALLOC);
        }
        // SAFETY: the caller's promise.
        let (surface, handle) = (unsafe { Surface::new(platform, window, description) }?, SurfaceHandle(new_handle()));
        surfaces.insert(handle, Arc::new(surface));
        Ok(handle)
    }

    fn destroy(&self, _: DisplayHandle, object: Object) {
        if let Object::Surface(handle) = object {
            surface(handle).iter().for_each(|surface| surface.leave_window());
        }
    }

    fn free(&self, _: DisplayHandle, object: Object) {
        if let Object::Surface(handle) = object {
            let freed = SURFACES.lock().remove(&handle);
            drop(freed);
        }
    }

    fn make_current(&self, previous: Option<Binding>, next: Option<Binding>) -> Result {
        let handles = next.map_or([None; 2], |next| [next.drawables.draw, next.drawables.read]);
        let mut keys = [None; 2];
        for (key, handle) in keys.iter_mut().zip(handles) {
            *key = handle.map(surface).transpose()?.map(|surface| surface.make_current());
        }
        super::lifetime::wait_at_this_threads_end();
        CURRENT.set(keys);
        HAS_CONTEXT.set(next.is_some());
        if previous.is_some() {
            gpu().stream.is_flush_due = true;
        }
        Ok(())
    }

    fn query_surface(&self, _: DisplayHandle, handle: SurfaceHandle, name: EGLint) -> Result<Option<EGLint>> {
        surface(handle)?.query(name)
    }

    fn set_surface(&self, _: DisplayHandle, handle: SurfaceHandle, setting: SurfaceSetting) -> Result {
        surface(handle)?.set(setting)
    }

    fn present(&self, _: DisplayHandle, handle: SurfaceHandle) -> Result {
        surface(handle)?.present()
    }

    fn extension_function(&self, name: &CStr) -> Option<*const c_void> {
        syncs::function(name)
    }

    fn take_extension_error(&self) -> Option<Error> {
        syncs::take_error()
    }
}
