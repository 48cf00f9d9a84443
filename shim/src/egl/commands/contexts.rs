//! Making, describing and destroying contexts.

use parking_lot::Mutex;

use crate::backend::egl_types::*;
use crate::backend::window_system;
use crate::backend::window_system::{ContextDescription, ContextHandle, Drawables, Error, Object, Result};
use crate::egl::arguments::{read_list, write};
use crate::egl::context_request::ContextRequest;
use crate::egl::gl_side::{self, GlContext, Profile};
use crate::egl::objects::{self, Context, Storage};
use crate::egl::{ensure, optional, thread};
use crate::egl_enums as egl;

/// A context has GL 3 even if it asked for less.
const LEAST_MAJOR_VERSION: u8 = 3;

pub unsafe fn eglCreateContext(
    display: EGLDisplay,
    config: EGLConfig,
    share: EGLContext,
    list: *const EGLint,
) -> Result<ContextHandle> {
    let mut display = objects::display(display)?;
    let known_config = config.map(|_| display.config(config)).transpose()?;
    let shared_with = share.map(|_| display.context(share)).transpose()?;
    // SAFETY: the application keeps EGL's contract.
    let request = ContextRequest::new(&unsafe { read_list(list) }, thread::bound_api())?;

    let needs_gl_4 = gl_side::needs_gl_4(request.version);
    let description = ContextDescription { config, share, needs_gl_4, attributes: &request.for_back_end };
    let handle = window_system().create_context(display.handle, &description)?;
    let context = Context {
        handle,
        config: known_config,
        api: if request.kind.profile == Profile::Embedded { egl::OPENGL_ES_API } else { egl::OPENGL_API },
        major_version: request.version.0.max(LEAST_MAJOR_VERSION).into(),
        gl: GlContext::new(request.kind, shared_with.as_ref().map(|other| &other.gl)),
        current_with: Mutex::new(None),
        _storage: Storage { display: display.handle, object: Object::Context(handle) },
    };
    display.add_context(context);
    Ok(handle)
}

pub fn eglDestroyContext(display: EGLDisplay, context: EGLContext) -> Result {
    objects::display(display)?.destroy_context(context)?;
    gl_side::collect_garbage();
    Ok(())
}

pub unsafe fn eglQueryContext(display: EGLDisplay, handle: EGLContext, name: EGLint, place: *mut EGLint) -> Result {
    let context = objects::display(display)?.context(handle)?;
    ensure(!place.is_null(), Error::BAD_PARAMETER)?;
    let value = match name {
        egl::CONFIG_ID => context.config.as_ref().and_then(|config| config.get(egl::CONFIG_ID)).unwrap_or(0),
        egl::CONTEXT_CLIENT_TYPE => context.api,
        egl::CONTEXT_CLIENT_VERSION => context.major_version,
        egl::RENDER_BUFFER => render_buffer(&context),
        _ => {
            // SAFETY: the application keeps EGL's contract.
            let of_extension = unsafe { optional::eglQueryContext(display, handle, name, place) };
            return of_extension.map(drop).map_err(|error| error.or_if_unsupported(Error::BAD_ATTRIBUTE));
        }
    };
    // SAFETY: the application keeps EGL's contract.
    unsafe { write(place, value) }
}

fn render_buffer(context: &Context) -> EGLint {
    // Held to the end, so that the context's thread cannot free the surface meanwhile.
    let current_with = context.current_with.lock();
    let Some(Drawables { display, draw: Some(surface), .. }) = *current_with else { return egl::NONE };
    let of_surface = window_system().query_surface(display, surface, egl::RENDER_BUFFER);
    of_surface.ok().flatten().unwrap_or(egl::BACK_BUFFER)
}
