//! Windows and pbuffers, and what can be done with any surface.

use std::sync::Arc;

use crate::backend::egl_types::*;
use crate::backend::window_system;
use crate::backend::window_system::*;
use crate::egl::arguments::{ListItem, read_list, write};
use crate::egl::objects::{self, Surface};
use crate::egl::{ensure, gl_side, thread};
use crate::egl_enums as egl;

pub unsafe fn eglCreateWindowSurface(
    display: EGLDisplay,
    config: EGLConfig,
    window: EGLNativeWindowType,
    list: *const EGLint,
) -> Result<SurfaceHandle> {
    // SAFETY: the application keeps EGL's contract.
    unsafe { create(display, config, SurfaceTarget::Window(window), &read_list(list)) }
}

pub unsafe fn eglCreatePlatformWindowSurface(
    display: EGLDisplay,
    config: EGLConfig,
    window: *mut c_void,
    list: *const impl ListItem,
) -> Result<SurfaceHandle> {
    // SAFETY: the application keeps EGL's contract.
    unsafe { create(display, config, SurfaceTarget::PlatformWindow(window), &read_list(list)) }
}

pub use eglCreatePlatformWindowSurface as eglCreatePlatformWindowSurfaceEXT;

pub unsafe fn eglCreatePbufferSurface(
    display: EGLDisplay,
    config: EGLConfig,
    list: *const EGLint,
) -> Result<SurfaceHandle> {
    let (mut width, mut height, mut others) = (0, 0, Vec::new());
    // SAFETY: the application keeps EGL's contract.
    for attribute in unsafe { read_list(list) } {
        match attribute.name {
            egl::WIDTH => width = attribute.value as EGLint,
            egl::HEIGHT => height = attribute.value as EGLint,
            _ => others.push(attribute),
        }
    }
    // SAFETY: there is no window.
    unsafe { create(display, config, SurfaceTarget::Pbuffer { width, height }, &others) }
}

/// # Safety
/// As for [`WindowSystem::create_surface`], though a window may be null.
unsafe fn create(
    display: EGLDisplay,
    config: EGLConfig,
    target: SurfaceTarget,
    attributes: &[Attribute],
) -> Result<SurfaceHandle> {
    let mut display = objects::display(display)?;
    let config = display.config(config)?;
    match target {
        SurfaceTarget::Window(window) | SurfaceTarget::PlatformWindow(window) => {
            ensure(!window.is_null(), Error::BAD_NATIVE_WINDOW)?;
            ensure(config.has_bits(egl::SURFACE_TYPE, egl::WINDOW_BIT), Error::BAD_MATCH)?;
        }
        SurfaceTarget::Pbuffer { width, height } => {
            ensure(width >= 0 && height >= 0, Error::BAD_PARAMETER)?;
            ensure(config.has_bits(egl::SURFACE_TYPE, egl::PBUFFER_BIT), Error::BAD_MATCH)?;
        }
    }
    let description = SurfaceDescription { config: config.handle, target, attributes };
    // SAFETY: the caller's promise.
    let handle = unsafe { window_system().create_surface(display.handle, &description) }?;
    display.add_surface(handle, config);
    Ok(handle)
}

pub fn eglDestroySurface(display: EGLDisplay, surface: EGLSurface) -> Result {
    objects::display(display)?.destroy_surface(surface)
}

pub unsafe fn eglQuerySurface(display: EGLDisplay, surface: EGLSurface, name: EGLint, place: *mut EGLint) -> Result {
    let (display, surface) = find(display, surface)?;
    let value = match name {
        egl::CONFIG_ID => surface.config.get(egl::CONFIG_ID),
        _ => window_system().query_surface(display, surface.handle, name)?,
    };
    // SAFETY: the application keeps EGL's contract.
    value.map_or(Ok(()), |value| unsafe { write(place, value) })
}

pub fn eglSurfaceAttrib(display: EGLDisplay, surface: EGLSurface, name: EGLint, value: EGLint) -> Result {
    let (display, surface) = find(display, surface)?;
    let needed_bits = match (name, value) {
        (egl::SWAP_BEHAVIOR, egl::BUFFER_PRESERVED) => egl::SWAP_BEHAVIOR_PRESERVED_BIT,
        (egl::MULTISAMPLE_RESOLVE, egl::MULTISAMPLE_RESOLVE_BOX) => egl::MULTISAMPLE_RESOLVE_BOX_BIT,
        _ => 0,
    };
    ensure(surface.config.has_bits(egl::SURFACE_TYPE, needed_bits), Error::BAD_MATCH)?;
    window_system().set_surface(display, surface.handle, SurfaceSetting::Attribute { name, value })
}

pub fn eglSwapInterval(display: EGLDisplay, interval: EGLint) -> Result {
    let display = objects::display(display)?.handle;
    let current = thread::current().filter(|current| current.display == display).ok_or(Error::BAD_CONTEXT)?;
    let surface = current.draw.ok_or(Error::BAD_SURFACE)?;
    window_system().set_surface(display, surface.handle, SurfaceSetting::SwapInterval(interval))
}

pub fn eglSwapBuffers(display: EGLDisplay, surface: EGLSurface) -> Result {
    let (display, surface) = find(display, surface)?;
    ensure(thread::current().is_some_and(|current| current.has_surface(&surface)), Error::BAD_SURFACE)?;
    gl_side::end_frame();
    window_system().present(display, surface.handle)
}

/// Leaves the tables unlocked, since the back end may wait for the window.
fn find(display: EGLDisplay, surface: EGLSurface) -> Result<(DisplayHandle, Arc<Surface>)> {
    let display = objects::display(display)?;
    Ok((display.handle, display.surface(surface)?))
}
