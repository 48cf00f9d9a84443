//! The calling thread's state.

use crate::backend::egl_types::*;
use crate::backend::window_system;
use crate::backend::window_system::{Error, Result};
use crate::egl::binding::BoundObjects;
use crate::egl::{ensure, gl_side, objects, optional, thread};
use crate::egl_enums as egl;

pub fn eglGetError() -> EGLint {
    let ours = thread::take_error();
    // Each of our functions clears the other error, so if there is one, it is the later.
    window_system().take_extension_error().or(ours).map_or(egl::SUCCESS, Error::code)
}

pub fn eglBindAPI(api: EGLenum) -> Result {
    ensure(matches!(api, egl::OPENGL_API | egl::OPENGL_ES_API), Error::BAD_PARAMETER)?;
    thread::bind_api(api);
    Ok(())
}

pub fn eglQueryAPI() -> Result<EGLenum> {
    Ok(thread::bound_api())
}

pub fn eglMakeCurrent(display: EGLDisplay, draw: EGLSurface, read: EGLSurface, context: EGLContext) -> Result {
    ensure(!gl_side::is_in_command(), Error::BAD_ACCESS)?;
    gl_side::draw_batch();
    match (draw, read, context) {
        (None, None, None) => {
            // What was current at `eglTerminate` is released on a display that is no longer initialized.
            drop(objects::display_slot(display)?);
            release()
        }
        (_, _, None) => objects::display(display).and(Err(Error::BAD_MATCH)),
        _ => {
            bind(display, draw, read, context)?;
            gl_side::collect_garbage();
            Ok(())
        }
    }
}

pub fn eglReleaseThread() -> Result {
    ensure(!gl_side::is_in_command(), Error::BAD_ACCESS)?;
    gl_side::draw_batch();
    release()?;
    thread::bind_api(thread::DEFAULT_API);
    // SAFETY: it takes nothing.
    unless_unsupported(unsafe { optional::eglReleaseThread() })
}

pub fn eglGetCurrentContext() -> Result<EGLContext> {
    Ok(thread::current().map(|current| current.context.handle))
}

pub fn eglGetCurrentDisplay() -> Result<EGLDisplay> {
    Ok(thread::current().map(|current| current.display))
}

pub fn eglGetCurrentSurface(which: EGLint) -> Result<EGLSurface> {
    let surface = match which {
        egl::DRAW => thread::current().and_then(|current| current.draw),
        egl::READ => thread::current().and_then(|current| current.read),
        _ => return Err(Error::BAD_PARAMETER),
    };
    Ok(surface.map(|surface| surface.handle))
}

pub fn eglWaitClient() -> Result {
    if thread::current().is_some() {
        gl_side::finish();
    }
    Ok(())
}

pub use eglWaitClient as eglWaitGL;

pub fn eglWaitNative(engine: EGLint) -> Result {
    ensure(engine == egl::CORE_NATIVE_ENGINE, Error::BAD_PARAMETER)?;
    // SAFETY: it takes no pointer.
    unless_unsupported(unsafe { optional::eglWaitNative(engine) })
}

fn bind(display: EGLDisplay, draw: EGLSurface, read: EGLSurface, context: EGLContext) -> Result {
    // Locked to the end, so that no other thread takes or destroys the objects once they are found to be free.
    let display = objects::display(display)?;
    let next = BoundObjects::find(&display, draw, read, context)?;
    let previous = thread::current();
    ensure(!next.are_current_elsewhere(previous.as_ref()), Error::BAD_ACCESS)?;
    window_system().make_current(previous.as_ref().map(BoundObjects::handles), Some(next.handles()))?;
    thread::set_current(Some(next));
    Ok(())
}

fn release() -> Result {
    if let Some(previous) = thread::current() {
        window_system().make_current(Some(previous.handles()), None)?;
        thread::set_current(None);
    }
    Ok(())
}

/// For a function that has nothing to do on a back end which lacks it.
fn unless_unsupported(outcome: Result<EGLBoolean>) -> Result {
    match outcome {
        Ok(_) | Err(Error::Unsupported) => Ok(()),
        Err(error) => Err(error),
    }
}
