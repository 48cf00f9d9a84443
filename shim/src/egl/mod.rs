//! EGL. Displays, configs, surfaces and context handles are the host's own; every context is ES below and desktop GL
//! above, whichever API is bound.

mod attributes;
mod functions;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use attributes::Request;
use functions::host;
use parking_lot::Mutex;

use crate::context::{self, Home};
use crate::{entry, extensions, settings};

type Attrib = isize;
type Boolean = u32;
type Enum = u32;
type Int = i32;

/// A display, config, context or other object of the host. Zero is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(usize);

const FALSE: Boolean = 0;
const NOT_INITIALIZED: Int = 0x3001;
const BAD_ACCESS: Int = 0x3002;
const BAD_ALLOC: Int = 0x3003;
const BAD_CONTEXT: Int = 0x3006;
const BAD_MATCH: Int = 0x3009;
const HEIGHT: Int = 0x3056;
const WIDTH: Int = 0x3057;

const CLIENT_APIS: Int = 0x308D;
const CONTEXT_CLIENT_TYPE: Int = 0x3097;
const OPENGL_ES_API: Enum = 0x30A0;
const OPENGL_API: Enum = 0x30A2;

/// By display and context.
static CONTEXTS: Mutex<BTreeMap<(Handle, Handle), Arc<Home>>> = Mutex::new(BTreeMap::new());

thread_local! {
    static BOUND_API: Cell<Enum> = const { Cell::new(OPENGL_ES_API) };
    /// The last call's error, if we found it rather than the host.
    static ERROR: Cell<Option<Int>> = const { Cell::new(None) };
}

/// What a context is current with.
#[derive(Clone, Copy, Debug)]
pub struct Surfaces {
    display: Handle,
    draw: Handle,
}

impl Surfaces {
    /// The draw surface's width and height, now: a window's size changes.
    pub fn size(&self) -> [Int; 2] {
        [WIDTH, HEIGHT].map(|attribute| {
            let mut extent = 0;
            if self.draw != Handle(0) {
                // SAFETY: the surface is current, and there is room for the value.
                unsafe { host::eglQuerySurface(self.display, self.draw, attribute, &mut extent) };
            }
            extent
        })
    }
}

/// Runs an EGL function, and stops a panic.
fn boundary<T: Default>(function: impl FnOnce() -> T) -> T {
    ERROR.set(None);
    catch_unwind(AssertUnwindSafe(function)).unwrap_or_else(|_| fail(BAD_ALLOC))
}

fn fail<T: Default>(error: Int) -> T {
    ERROR.set(Some(error));
    T::default()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglGetProcAddress(name: *const c_char) -> *const c_void {
    if name.is_null() {
        return std::ptr::null();
    }
    // SAFETY: the application passes a C string.
    let name = unsafe { CStr::from_ptr(name) };
    let find = || match name.to_bytes().starts_with(b"egl") {
        true => functions::address(name).unwrap_or_else(|| crate::host::egl::proc_address(name)),
        false => entry::address(name).unwrap_or_default(),
    };
    // The last error stays, for a caller that looks up `eglGetError` only when it needs it.
    catch_unwind(find).unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "C" fn eglGetError() -> Int {
    // SAFETY: it takes nothing.
    let from_host = unsafe { host::eglGetError() };
    // Zero is no EGL error code: there is no host.
    ERROR.take().unwrap_or(if from_host == 0 { NOT_INITIALIZED } else { from_host })
}

#[unsafe(no_mangle)]
extern "C" fn eglBindAPI(api: Enum) -> Boolean {
    boundary(|| {
        // SAFETY: it takes no pointer.
        let bound = unsafe { host::eglBindAPI(if api == OPENGL_API { OPENGL_ES_API } else { api }) };
        if bound != FALSE {
            BOUND_API.set(api);
        }
        bound
    })
}

#[unsafe(no_mangle)]
extern "C" fn eglQueryAPI() -> Enum {
    BOUND_API.get()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn eglQueryString(display: Handle, name: Int) -> *const c_char {
    boundary(|| {
        // SAFETY: the application keeps EGL's contract.
        let text = unsafe { host::eglQueryString(display, name) };
        if name == CLIENT_APIS && !text.is_null() { c"OpenGL OpenGL_ES".as_ptr() } else { text }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn eglChooseConfig(
    display: Handle,
    list: *const Int,
    configs: *mut Handle,
    size: Int,
    count: *mut Int,
) -> Boolean {
    // SAFETY: the application keeps EGL's contract, and our list is terminated.
    boundary(|| unsafe {
        let list = attributes::config_for_host(attributes::read(list));
        host::eglChooseConfig(display, list.as_ptr(), configs, size, count)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn eglGetConfigAttrib(display: Handle, config: Handle, attribute: Int, value: *mut Int) -> Boolean {
    // SAFETY: the application keeps EGL's contract, and on success the host has written the value.
    boundary(|| unsafe {
        let found = host::eglGetConfigAttrib(display, config, attribute, value);
        if found != FALSE {
            *value = attributes::config_value_from_host(attribute, *value);
        }
        found
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn eglCreateContext(display: Handle, config: Handle, share: Handle, list: *const Int) -> Handle {
    boundary(|| {
        // SAFETY: the application keeps EGL's contract.
        let request = Request::new(unsafe { attributes::read(list) }, BOUND_API.get() == OPENGL_API);
        if request.version > settings::get().gl_version.unwrap_or(extensions::COMPLETE_VERSION) {
            return fail(BAD_MATCH);
        }
        let mut contexts = CONTEXTS.lock();
        let shared = match contexts.get(&(display, share)) {
            Some(home) => {
                home.shared.has_several_contexts.store(true, std::sync::atomic::Ordering::Relaxed);
                home.shared.clone()
            }
            None if share == Handle(0) => Arc::default(),
            None => return fail(BAD_CONTEXT),
        };
        // SAFETY: the application keeps EGL's contract, and our list is terminated.
        let handle = unsafe { host::eglCreateContext(display, config, share, request.for_host().as_ptr()) };
        if handle != Handle(0) {
            contexts.insert((display, handle), Arc::new(Home::new(request.profile, request.flags, shared)));
        }
        handle
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn eglQueryContext(display: Handle, context: Handle, attribute: Int, value: *mut Int) -> Boolean {
    // SAFETY: the application keeps EGL's contract, and on success the value may be written.
    boundary(|| unsafe {
        let found = host::eglQueryContext(display, context, attribute, value);
        if found != FALSE && attribute == CONTEXT_CLIENT_TYPE {
            *value = OPENGL_API as Int;
        }
        found
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn eglMakeCurrent(display: Handle, draw: Handle, read: Handle, context: Handle) -> Boolean {
    boundary(|| {
        if context::is_lent() {
            return fail(BAD_ACCESS);
        }
        // Held throughout, so that a thread that takes over the old context sees all that this one did to it.
        let contexts = CONTEXTS.lock();
        // SAFETY: the application keeps EGL's contract.
        let made = unsafe { host::eglMakeCurrent(display, draw, read, context) };
        if made != FALSE {
            match contexts.get(&(display, context)) {
                Some(home) => {
                    crate::host::get();
                    context::make_current(home, Surfaces { display, draw });
                    collect_garbage();
                }
                None => context::release(),
            }
        }
        made
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn eglSwapBuffers(display: Handle, surface: Handle) -> Boolean {
    boundary(|| {
        collect_garbage();
        // SAFETY: the application keeps EGL's contract.
        unsafe { host::eglSwapBuffers(display, surface) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn eglReleaseThread() -> Boolean {
    boundary(|| {
        if context::is_lent() {
            return fail(BAD_ACCESS);
        }
        context::release();
        BOUND_API.set(OPENGL_ES_API);
        // SAFETY: it takes nothing.
        unsafe { host::eglReleaseThread() }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn eglDestroyContext(display: Handle, context: Handle) -> Boolean {
    // SAFETY: the application keeps EGL's contract.
    let on_host = || unsafe { host::eglDestroyContext(display, context) };
    let destroyed = destroy_contexts(|key| key == (display, context), on_host);
    collect_garbage();
    destroyed
}

#[unsafe(no_mangle)]
unsafe extern "C" fn eglTerminate(display: Handle) -> Boolean {
    // SAFETY: the application keeps EGL's contract.
    destroy_contexts(|(owner, _)| owner == display, || unsafe { host::eglTerminate(display) })
}

fn destroy_contexts(doomed: impl Fn((Handle, Handle)) -> bool, on_host: impl FnOnce() -> Boolean) -> Boolean {
    boundary(|| {
        let mut contexts = CONTEXTS.lock();
        let destroyed = on_host();
        if destroyed != FALSE {
            contexts.retain(|key, _| !doomed(*key));
        }
        destroyed
    })
}

/// Frees what the current context's share group no longer uses. An application need never delete anything more.
fn collect_garbage() {
    // A panic must not unwind through the loan of the context.
    context::with_current(|context| catch_unwind(AssertUnwindSafe(|| context.collect_garbage())));
}
