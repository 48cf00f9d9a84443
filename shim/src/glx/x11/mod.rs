//! The C boundary of GLX. A failure gives null, `False` or GLX's error code, and raises no X error.

mod configs;
mod fonts;
mod server;

use std::ffi::{CStr, c_char, c_int, c_uint, c_ulong, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};

use x11_dl::glx::*;
use x11_dl::xlib::{Display, XID, XVisualInfo};

use self::configs::Config;
use self::server::{Current, Server};
use crate::backend::egl_types::EGLContext;
use crate::egl::functions as egl;
use crate::{client, error};

const EXTENSIONS: &CStr = c"GLX_ARB_create_context GLX_ARB_create_context_profile GLX_ARB_get_proc_address \
    GLX_ARB_multisample GLX_EXT_swap_control GLX_MESA_swap_control GLX_SGI_swap_control";

/// Each row is a function, what it gives on failure, and its body, which gives an `Option`.
macro_rules! functions {
    ($(fn $name:ident($($parameter:ident: $ty:ty),*) -> $returns:ty, $failure:expr => $body:expr;)*) => {
        $(
            #[unsafe(no_mangle)]
            #[allow(unused_unsafe, unused_variables, reason = "some take no pointer, or need none of their arguments")]
            unsafe extern "C" fn $name($($parameter: $ty),*) -> $returns {
                // SAFETY: the application keeps GLX's contract for its pointers.
                let body = || -> Option<$returns> { unsafe { $body } };
                catch_unwind(AssertUnwindSafe(body)).ok().flatten().unwrap_or($failure)
            }
        )*

        pub fn address(name: &str) -> Option<*const c_void> {
            match name {
                $(stringify!($name) => Some($name as *const c_void),)*
                "glXGetProcAddress" | "glXGetProcAddressARB" => Some(super::glXGetProcAddress as *const c_void),
                _ => None,
            }
        }
    };
}

type List = *const c_int;

/// The pairs of a list that zero ends. With `flags`, those names come without a value.
///
/// # Safety
/// The list is null, or is so ended.
unsafe fn pairs(mut list: List, flags: &[c_int]) -> Vec<(c_int, c_int)> {
    let mut all = Vec::new();
    // SAFETY: the caller's promise.
    unsafe {
        while let Some(&name) = list.as_ref().filter(|&&name| name != 0) {
            let is_flag = flags.contains(&name);
            all.push((name, if is_flag { 1 } else { *list.add(1) }));
            list = list.add(if is_flag { 1 } else { 2 });
        }
    }
    all
}

/// In memory that `XFree` takes.
///
/// # Safety
/// `count` is null or may be written.
unsafe fn give_configs(configs: Vec<&'static Config>, count: *mut c_int) -> Option<*mut *const Config> {
    // SAFETY: the caller's promise, and the memory has room for them all.
    unsafe {
        client::store(count, configs.len() as c_int);
        let memory = libc::malloc(Some(size_of_val(&configs[..])).filter(|&size| size > 0)?).cast::<*const Config>();
        client::output(memory, configs.len()).ok()?.iter_mut().zip(configs).for_each(|(place, config)| *place = config);
        Some(memory)
    }
}

/// # Safety
/// The place is null or may be written.
unsafe fn answer(value: Option<c_int>, place: *mut c_int) -> Option<c_int> {
    // SAFETY: the caller's promise.
    Some(value.map_or(GLX_BAD_ATTRIBUTE, |value| unsafe {
        client::store(place, value);
        0
    }))
}

fn string(name: c_int) -> Option<*const c_char> {
    [(GLX_VENDOR, c"glslate"), (GLX_VERSION, c"1.4"), (GLX_EXTENSIONS, EXTENSIONS)]
        .into_iter()
        .find(|row| row.0 == name)
        .map(|row| row.1.as_ptr())
}

fn lacking<T>(what: &'static str) -> Option<T> {
    error::warn_once(what);
    None
}

functions! {
    fn glXQueryExtension(display: *mut Display, errors: *mut c_int, events: *mut c_int) -> c_int, 0 => {
        [errors, events].into_iter().for_each(|base| client::store(base, 0));
        Server::of(display).map(|_| 1)
    };
    fn glXQueryVersion(display: *mut Display, major: *mut c_int, minor: *mut c_int) -> c_int, 0 => {
        [(major, 1), (minor, 4)].into_iter().for_each(|(place, number)| client::store(place, number));
        Server::of(display).map(|_| 1)
    };
    fn glXGetClientString(display: *mut Display, name: c_int) -> *const c_char, null() => string(name);
    fn glXQueryServerString(display: *mut Display, screen: c_int, name: c_int) -> *const c_char, null() => string(name);
    fn glXQueryExtensionsString(display: *mut Display, screen: c_int) -> *const c_char, null() => Server::of(display).and(string(GLX_EXTENSIONS));

    fn glXGetFBConfigs(display: *mut Display, screen: c_int, count: *mut c_int) -> *mut *const Config, null_mut() =>
        give_configs(Server::of(display).map_or_else(Vec::new, |server| server.configs.iter().collect()), count);
    fn glXChooseFBConfig(display: *mut Display, screen: c_int, list: List, count: *mut c_int) -> *mut *const Config, null_mut() =>
        give_configs(Server::of(display).map_or_else(Vec::new, |server| configs::choose(&server.configs, &pairs(list, &[]))), count);
    fn glXGetFBConfigAttrib(display: *mut Display, config: *const Config, name: c_int, value: *mut c_int) -> c_int, GLX_NO_EXTENSION =>
        answer(Server::of(display)?.config(config)?.attribute(name), value);
    fn glXGetVisualFromFBConfig(display: *mut Display, config: *const Config) -> *mut XVisualInfo, null_mut() =>
        server::visual_info(display, Server::of(display)?.config(config)?);
    fn glXChooseVisual(display: *mut Display, screen: c_int, list: List) -> *mut XVisualInfo, null_mut() =>
        server::visual_info(display, Server::of(display)?.choose_visual(&pairs(list, &configs::FLAGS))?);
    fn glXGetConfig(display: *mut Display, visual: *mut XVisualInfo, name: c_int, value: *mut c_int) -> c_int, GLX_NO_EXTENSION =>
        match Server::of(display)?.config_of_visual(visual.as_ref()?.visualid) {
            Some(config) => answer(config.attribute(name), value),
            None if name == GLX_USE_GL => answer(Some(0), value),
            None => Some(GLX_BAD_VISUAL),
        };

    fn glXCreateContext(display: *mut Display, visual: *mut XVisualInfo, share: EGLContext, is_direct: c_int) -> EGLContext, None => {
        let server = Server::of(display)?;
        Some(server.create_context(server.config_of_visual(visual.as_ref()?.visualid)?, share, &[]))
    };
    fn glXCreateNewContext(display: *mut Display, config: *const Config, kind: c_int, share: EGLContext, is_direct: c_int) -> EGLContext, None =>
        Some(glXCreateContextAttribsARB(display, config, share, is_direct, [GLX_RENDER_TYPE, kind, 0].as_ptr()));
    fn glXCreateContextAttribsARB(display: *mut Display, config: *const Config, share: EGLContext, is_direct: c_int, list: List) -> EGLContext, None => {
        let server = Server::of(display)?;
        Some(server.create_context(server.config(config)?, share, &pairs(list, &[])))
    };
    fn glXDestroyContext(display: *mut Display, context: EGLContext) -> (), () => Server::of(display)?.destroy_context(context);
    fn glXIsDirect(display: *mut Display, context: EGLContext) -> c_int, 0 => Server::of(display)?.config_of_context(context).map(|_| 1);
    fn glXQueryContext(display: *mut Display, context: EGLContext, name: c_int, value: *mut c_int) -> c_int, GLX_BAD_CONTEXT => {
        let config = Server::of(display)?.config_of_context(context)?;
        answer(if name == GLX_RENDER_TYPE { Some(GLX_RGBA_TYPE) } else { config.attribute(name) }, value)
    };

    fn glXCreateWindow(display: *mut Display, config: *const Config, window: XID, list: List) -> XID, 0 => {
        let server = Server::of(display)?;
        server.add_window(display, server.config(config)?, window, None).map(|_| window)
    };
    fn glXCreatePbuffer(display: *mut Display, config: *const Config, list: List) -> XID, 0 => {
        let server = Server::of(display)?;
        server.add_pbuffer(server.config(config)?, &pairs(list, &[]))
    };
    fn glXDestroyWindow(display: *mut Display, window: XID) -> (), () => Server::of(display)?.destroy_drawable(window);
    fn glXDestroyPbuffer(display: *mut Display, pbuffer: XID) -> (), () => Server::of(display)?.destroy_drawable(pbuffer);
    fn glXQueryDrawable(display: *mut Display, drawable: XID, name: c_int, value: *mut c_uint) -> (), () =>
        Server::of(display)?.query_drawable(drawable, name).map(|own| client::store(value, own as c_uint));

    fn glXMakeCurrent(display: *mut Display, drawable: XID, context: EGLContext) -> c_int, 0 =>
        Some(glXMakeContextCurrent(display, drawable, drawable, context));
    fn glXMakeContextCurrent(display: *mut Display, draw: XID, read: XID, context: EGLContext) -> c_int, 0 =>
        Server::of(display)?.make_current(Current { display, draw, read, context }).map(|()| 1);
    fn glXGetCurrentContext() -> EGLContext, None => Some(Current::get()?.context);
    fn glXGetCurrentDisplay() -> *mut Display, null_mut() => Some(Current::get()?.display);
    fn glXGetCurrentDrawable() -> XID, 0 => Some(Current::get()?.draw);
    fn glXGetCurrentReadDrawable() -> XID, 0 => Some(Current::get()?.read);

    fn glXSwapBuffers(display: *mut Display, drawable: XID) -> (), () => Server::of(display)?.swap(display, drawable);
    fn glXSwapIntervalEXT(display: *mut Display, drawable: XID, interval: c_int) -> (), () => Server::of(display)?.set_interval(drawable, interval);
    fn glXSwapIntervalMESA(interval: c_uint) -> c_int, GLX_BAD_CONTEXT => {
        let current = Current::get()?;
        Server::of(current.display)?.set_interval(current.draw, interval.try_into().ok()?).map(|()| 0)
    };
    fn glXSwapIntervalSGI(interval: c_int) -> c_int, GLX_BAD_VALUE => (interval > 0).then(|| glXSwapIntervalMESA(interval as c_uint));
    fn glXGetSwapIntervalMESA() -> c_int, 0 => {
        let current = Current::get()?;
        Server::of(current.display)?.query_drawable(current.draw, server::SWAP_INTERVAL)
    };
    fn glXWaitGL() -> (), () => Current::get().map(|_| _ = egl::eglWaitClient());
    fn glXWaitX() -> (), () => server::sync(Current::get()?.display);

    // No drawable here ever loses its contents, which is GLX's only event.
    fn glXSelectEvent(display: *mut Display, drawable: XID, mask: c_ulong) -> (), () => Some(());
    fn glXGetSelectedEvent(display: *mut Display, drawable: XID, mask: *mut c_ulong) -> (), () => mask.as_mut().map(|mask| *mask = 0);
    fn glXCreatePixmap(display: *mut Display, config: *const Config, pixmap: XID, list: List) -> XID, 0 => lacking("GLX pixmaps");
    fn glXCreateGLXPixmap(display: *mut Display, visual: *mut XVisualInfo, pixmap: XID) -> XID, 0 => lacking("GLX pixmaps");
    fn glXDestroyPixmap(display: *mut Display, pixmap: XID) -> (), () => lacking("GLX pixmaps");
    fn glXDestroyGLXPixmap(display: *mut Display, pixmap: XID) -> (), () => lacking("GLX pixmaps");
    fn glXCopyContext(display: *mut Display, from: EGLContext, to: EGLContext, mask: c_ulong) -> (), () => lacking("glXCopyContext");
    fn glXUseXFont(font: XID, first: c_int, count: c_int, list: c_int) -> (), () =>
        fonts::fill_lists(Current::get()?.display, font, first, count, list);
}
