//! Sync objects. They are the back end's, which also makes them through extensions, so it checks their handles.

use crate::backend::egl_types::*;
use crate::backend::window_system::Result;
use crate::egl::{gl_side, objects, optional};

pub unsafe fn eglCreateSync(display: EGLDisplay, kind: EGLenum, list: *const EGLAttrib) -> Result<EGLSync> {
    objects::check_display(display)?;
    gl_side::draw_batch();
    // SAFETY: the application keeps EGL's contract.
    unsafe { optional::eglCreateSync(display, kind, list) }
}

pub unsafe fn eglDestroySync(display: EGLDisplay, sync: EGLSync) -> Result {
    objects::check_display(display)?;
    // SAFETY: the application keeps EGL's contract.
    unsafe { optional::eglDestroySync(display, sync) }.map(drop)
}

pub unsafe fn eglClientWaitSync(display: EGLDisplay, sync: EGLSync, flags: EGLint, timeout: EGLTime) -> Result<EGLint> {
    objects::check_display(display)?;
    // SAFETY: the application keeps EGL's contract.
    unsafe { optional::eglClientWaitSync(display, sync, flags, timeout) }
}

pub unsafe fn eglWaitSync(display: EGLDisplay, sync: EGLSync, flags: EGLint) -> Result {
    objects::check_display(display)?;
    // SAFETY: the application keeps EGL's contract.
    unsafe { optional::eglWaitSync(display, sync, flags) }.map(drop)
}

pub unsafe fn eglGetSyncAttrib(display: EGLDisplay, sync: EGLSync, name: EGLint, place: *mut EGLAttrib) -> Result {
    objects::check_display(display)?;
    // SAFETY: the application keeps EGL's contract.
    unsafe { optional::eglGetSyncAttrib(display, sync, name, place) }.map(drop)
}
