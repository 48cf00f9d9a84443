//! Pixels that EGL shares with something else: images, pixmaps, streams, client buffers and textures. All take the
//! optional route.

use crate::backend::egl_types::*;
use crate::backend::window_system::{Error, Result, SurfaceHandle};
use crate::egl::{ensure, objects, optional};
use crate::egl_enums as egl;

pub unsafe fn eglCreateImage(
    display: EGLDisplay,
    context: EGLContext,
    target: EGLenum,
    buffer: EGLClientBuffer,
    list: *const EGLAttrib,
) -> Result<EGLImage> {
    objects::check_display(display)?;
    if context.is_some() {
        objects::display(display)?.context(context)?;
    }
    // SAFETY: the application keeps EGL's contract.
    unsafe { optional::eglCreateImage(display, context, target, buffer, list) }
}

pub unsafe fn eglDestroyImage(display: EGLDisplay, image: EGLImage) -> Result {
    objects::check_display(display)?;
    // SAFETY: the application keeps EGL's contract.
    unsafe { optional::eglDestroyImage(display, image) }.map(drop)
}

pub fn eglBindTexImage(display: EGLDisplay, surface: EGLSurface, buffer: EGLint) -> Result {
    objects::display(display)?.surface(surface)?;
    // SAFETY: it takes no pointer.
    let outcome = unsafe { optional::eglBindTexImage(display, surface, buffer) };
    outcome.map(drop).map_err(|error| error.or_if_unsupported(Error::BAD_MATCH))
}

pub fn eglReleaseTexImage(display: EGLDisplay, surface: EGLSurface, buffer: EGLint) -> Result {
    objects::display(display)?.surface(surface)?;
    // SAFETY: it takes no pointer.
    let outcome = unsafe { optional::eglReleaseTexImage(display, surface, buffer) };
    outcome.map(drop).map_err(|error| error.or_if_unsupported(Error::BAD_MATCH))
}

pub unsafe fn eglCopyBuffers(display: EGLDisplay, surface: EGLSurface, pixmap: EGLNativePixmapType) -> Result {
    objects::display(display)?.surface(surface)?;
    // SAFETY: the application keeps EGL's contract.
    let outcome = unsafe { optional::eglCopyBuffers(display, surface, pixmap) };
    outcome.map(drop).map_err(|error| error.or_if_unsupported(Error::BAD_NATIVE_PIXMAP))
}

pub unsafe fn eglCreatePixmapSurface(
    display: EGLDisplay,
    config: EGLConfig,
    pixmap: EGLNativePixmapType,
    list: *const EGLint,
) -> Result<SurfaceHandle> {
    // SAFETY: the application keeps EGL's contract.
    let create = || unsafe { optional::eglCreatePixmapSurface(display, config, pixmap, list) };
    adopt_surface(display, config, egl::PIXMAP_BIT, create)
}

pub unsafe fn eglCreatePlatformPixmapSurface(
    display: EGLDisplay,
    config: EGLConfig,
    pixmap: *mut c_void,
    list: *const EGLAttrib,
) -> Result<SurfaceHandle> {
    // SAFETY: the application keeps EGL's contract.
    let create = || unsafe { optional::eglCreatePlatformPixmapSurface(display, config, pixmap, list) };
    adopt_surface(display, config, egl::PIXMAP_BIT, create)
}

pub unsafe fn eglCreatePlatformPixmapSurfaceEXT(
    display: EGLDisplay,
    config: EGLConfig,
    pixmap: *mut c_void,
    list: *const EGLint,
) -> Result<SurfaceHandle> {
    // SAFETY: the application keeps EGL's contract.
    let create = || unsafe { optional::eglCreatePlatformPixmapSurfaceEXT(display, config, pixmap, list) };
    adopt_surface(display, config, egl::PIXMAP_BIT, create)
}

pub unsafe fn eglCreatePixmapSurfaceHI(
    display: EGLDisplay,
    config: EGLConfig,
    pixmap: *mut EGLClientPixmapHI,
) -> Result<SurfaceHandle> {
    // SAFETY: the application keeps EGL's contract.
    let create = || unsafe { optional::eglCreatePixmapSurfaceHI(display, config, pixmap) };
    adopt_surface(display, config, egl::PIXMAP_BIT, create)
}

pub unsafe fn eglCreateStreamProducerSurfaceKHR(
    display: EGLDisplay,
    config: EGLConfig,
    stream: EGLStreamKHR,
    list: *const EGLint,
) -> Result<SurfaceHandle> {
    // SAFETY: the application keeps EGL's contract.
    let create = || unsafe { optional::eglCreateStreamProducerSurfaceKHR(display, config, stream, list) };
    adopt_surface(display, config, egl::STREAM_BIT_KHR, create)
}

pub unsafe fn eglCreatePbufferFromClientBuffer(
    display: EGLDisplay,
    kind: EGLenum,
    buffer: EGLClientBuffer,
    config: EGLConfig,
    list: *const EGLint,
) -> Result<SurfaceHandle> {
    // SAFETY: the application keeps EGL's contract.
    let create = || unsafe { optional::eglCreatePbufferFromClientBuffer(display, kind, buffer, config, list) };
    adopt_surface(display, config, egl::PBUFFER_BIT, create)
}

/// Has the back end make a surface that needs this bit of `EGL_SURFACE_TYPE`, and enters it in the display's table.
fn adopt_surface(
    display: EGLDisplay,
    config: EGLConfig,
    surface_bit: EGLint,
    create: impl FnOnce() -> Result<EGLSurface>,
) -> Result<SurfaceHandle> {
    let mut display = objects::display(display)?;
    let config = display.config(config)?;
    ensure(config.has_bits(egl::SURFACE_TYPE, surface_bit), Error::BAD_MATCH)?;
    let handle = create()?.ok_or(Error::BAD_ALLOC)?;
    display.add_surface(handle, config);
    Ok(handle)
}
