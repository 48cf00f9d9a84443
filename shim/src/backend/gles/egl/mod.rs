//! The window system of the GLES back end: the host's EGL.
//!
//! Every handle is the host's own, so the host's extension functions work on them as they are.

mod describe;
mod host;
mod library;
mod lists;

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::ptr::null;

pub use library::proc_address;
use parking_lot::Mutex;

use crate::backend::egl_types::*;
use crate::backend::window_system::*;
use crate::egl_enums as egl;

/// The sizes of surfaces that are destroyed but may still be current, which the host no longer tells.
static LAST_SIZES: Mutex<BTreeMap<(DisplayHandle, SurfaceHandle), [EGLint; 2]>> = Mutex::new(BTreeMap::new());

pub struct HostEgl;

impl WindowSystem for HostEgl {
    fn client(&self) -> ClientDescription {
        ClientDescription { version: describe::string(None, egl::VERSION), extensions: describe::extensions(None) }
    }

    unsafe fn display(&self, native: NativeDisplay) -> Result<DisplayHandle> {
        if !library::is_loaded() {
            return Err(Error::NOT_INITIALIZED);
        }
        // SAFETY: the caller's promise.
        let display = unsafe {
            match native {
                NativeDisplay::Guessed(display) => host::eglGetDisplay(display),
                NativeDisplay::OnPlatform { platform, display, attributes } => {
                    platform_display(platform, display, attributes)
                }
            }
        };
        display?.ok_or(Error::BAD_PARAMETER)
    }

    fn initialize(&self, display: DisplayHandle) -> Result<DisplayDescription> {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: there is room for both numbers.
        unsafe { host::eglInitialize(Some(display), &mut major, &mut minor) }?;
        Ok(DisplayDescription {
            version: [major, minor],
            version_text: describe::string(Some(display), egl::VERSION).unwrap_or_default(),
            vendor: describe::string(Some(display), egl::VENDOR).unwrap_or_default(),
            extensions: describe::extensions(Some(display)).unwrap_or_default(),
            configs: describe::configs(display).inspect_err(|_| self.terminate(display))?,
        })
    }

    fn terminate(&self, display: DisplayHandle) {
        // SAFETY: it takes no pointer.
        if let Err(error) = unsafe { host::eglTerminate(Some(display)) } {
            tracing::warn!("the host did not terminate a display: {error:?}");
        }
    }

    fn create_context(&self, display: DisplayHandle, description: &ContextDescription) -> Result<ContextHandle> {
        let is_older = crate::settings::get().profile.as_ref().is_some_and(|profile| profile.gles_version() < (3, 2));
        if description.needs_gl_4 && is_older {
            return Err(Error::BAD_MATCH);
        }
        // A driver gives the newest ES 3 that it has.
        let least = [[egl::CONTEXT_CLIENT_VERSION, 3], [egl::CONTEXT_MINOR_VERSION, 2]];
        let list = lists::narrow(description.attributes, if description.needs_gl_4 { &least } else { &least[..1] });
        // SAFETY: the list is terminated.
        let context = unsafe {
            host::eglBindAPI(egl::OPENGL_ES_API)?;
            host::eglCreateContext(Some(display), description.config, description.share, list.as_ptr())?
        };
        context.ok_or(Error::BAD_ALLOC)
    }

    unsafe fn create_surface(&self, display: DisplayHandle, description: &SurfaceDescription) -> Result<SurfaceHandle> {
        let (display, config, attributes) = (Some(display), Some(description.config), description.attributes);
        // SAFETY: the caller vouches for the window, and each list is terminated.
        let surface = unsafe {
            match description.target {
                SurfaceTarget::Window(window) => {
                    host::eglCreateWindowSurface(display, config, window, lists::narrow(attributes, &[]).as_ptr())
                }
                SurfaceTarget::PlatformWindow(window) => platform_window_surface(display, config, window, attributes),
                SurfaceTarget::Pbuffer { width, height } => {
                    let list = lists::narrow(attributes, &[[egl::WIDTH, width], [egl::HEIGHT, height]]);
                    host::eglCreatePbufferSurface(display, config, list.as_ptr())
                }
            }
        };
        surface?.ok_or(Error::BAD_ALLOC)
    }

    /// The host itself keeps an object for as long as it is current.
    fn destroy(&self, display: DisplayHandle, object: Object) {
        let outcome = match object {
            // SAFETY: it takes no pointer.
            Object::Context(context) => unsafe { host::eglDestroyContext(Some(display), Some(context)) },
            Object::Surface(surface) => {
                let size = Drawables { display, draw: Some(surface), read: Some(surface) }.draw_size();
                LAST_SIZES.lock().insert((display, surface), size);
                // SAFETY: it takes no pointer.
                unsafe { host::eglDestroySurface(Some(display), Some(surface)) }
            }
        };
        if let Err(error) = outcome {
            tracing::warn!("the host did not destroy {object:?}: {error:?}");
        }
    }

    fn free(&self, display: DisplayHandle, object: Object) {
        if let Object::Surface(surface) = object {
            LAST_SIZES.lock().remove(&(display, surface));
        }
    }

    fn make_current(&self, previous: Option<Binding>, next: Option<Binding>) -> Result {
        let display = next.or(previous).map(|binding| binding.drawables.display);
        let (draw, read, context) = match next {
            Some(Binding { context, drawables }) => (drawables.draw, drawables.read, Some(context)),
            None => (None, None, None),
        };
        // SAFETY: it takes no pointer.
        unsafe { host::eglMakeCurrent(display, draw, read, context) }.map(drop)
    }

    fn query_surface(&self, display: DisplayHandle, surface: SurfaceHandle, name: EGLint) -> Result<Option<EGLint>> {
        // No attribute has this value, so it shows that the host wrote nothing.
        const UNWRITTEN: EGLint = EGLint::MIN;
        let mut value = UNWRITTEN;
        // SAFETY: there is room for the value.
        let Err(error) = (unsafe { host::eglQuerySurface(Some(display), Some(surface), name, &mut value) }) else {
            return Ok((value != UNWRITTEN).then_some(value));
        };
        match (name, LAST_SIZES.lock().get(&(display, surface))) {
            (egl::WIDTH, Some(&[width, _])) => Ok(Some(width)),
            (egl::HEIGHT, Some(&[_, height])) => Ok(Some(height)),
            _ => Err(error),
        }
    }

    fn set_surface(&self, display: DisplayHandle, surface: SurfaceHandle, setting: SurfaceSetting) -> Result {
        // SAFETY: neither takes a pointer.
        unsafe {
            match setting {
                SurfaceSetting::SwapInterval(interval) => host::eglSwapInterval(Some(display), interval)?,
                SurfaceSetting::Attribute { name, value } => {
                    host::eglSurfaceAttrib(Some(display), Some(surface), name, value)?
                }
            }
        };
        Ok(())
    }

    fn present(&self, display: DisplayHandle, surface: SurfaceHandle) -> Result {
        // SAFETY: it takes no pointer.
        unsafe { host::eglSwapBuffers(Some(display), Some(surface)) }.map(drop)
    }

    fn extension_function(&self, name: &CStr) -> Option<*const c_void> {
        host::find(name)
    }

    fn take_extension_error(&self) -> Option<Error> {
        host::take_error()
    }
}

/// By EGL 1.5's function, or on an older host by the extension's.
///
/// # Safety
/// As for [`WindowSystem::display`].
unsafe fn platform_display(platform: EGLenum, native: *mut c_void, attributes: &[Attribute]) -> Result<EGLDisplay> {
    let (wide, narrow) = (lists::wide(attributes), lists::narrow(attributes, &[]));
    // A host may give different displays for no list and for an empty one, and most callers pass none.
    let (wide, narrow) = if attributes.is_empty() { (null(), null()) } else { (wide.as_ptr(), narrow.as_ptr()) };
    // SAFETY: the caller's promise, and each list is null or terminated.
    unsafe {
        match host::eglGetPlatformDisplay(platform, native, wide) {
            Err(Error::Unsupported) => host::eglGetPlatformDisplayEXT(platform, native, narrow),
            outcome => outcome,
        }
    }
}

/// By EGL 1.5's function, or on an older host by the extension's.
///
/// # Safety
/// As for [`WindowSystem::create_surface`].
unsafe fn platform_window_surface(
    display: EGLDisplay,
    config: EGLConfig,
    window: *mut c_void,
    attributes: &[Attribute],
) -> Result<EGLSurface> {
    let (wide, narrow) = (lists::wide(attributes), lists::narrow(attributes, &[]));
    // SAFETY: the caller's promise, and each list is terminated.
    unsafe {
        match host::eglCreatePlatformWindowSurface(display, config, window, wide.as_ptr()) {
            Err(Error::Unsupported) => {
                host::eglCreatePlatformWindowSurfaceEXT(display, config, window, narrow.as_ptr())
            }
            outcome => outcome,
        }
    }
}
