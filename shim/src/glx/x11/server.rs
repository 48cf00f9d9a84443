//! What GLX keeps for one X server: its EGL display, contexts and drawables.
//!
//! EGL gets a connection of our own. Programs open and close theirs freely, and a window is the same on any.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_int};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use parking_lot::Mutex;
use x11_dl::glx::arb::{
    GLX_CONTEXT_FLAGS_ARB, GLX_CONTEXT_MAJOR_VERSION_ARB, GLX_CONTEXT_MINOR_VERSION_ARB, GLX_CONTEXT_PROFILE_MASK_ARB,
};
use x11_dl::glx::*;
use x11_dl::xlib::{Display, VisualIDMask, XID, XVisualInfo, Xlib};

use super::configs::{self, Config};
use crate::backend::egl_types::*;
use crate::egl::functions::*;
use crate::egl_enums as egl;

pub const SWAP_INTERVAL: c_int = 0x20F1;
const MAX_SWAP_INTERVAL: c_int = 0x20F2;

/// An X server gives out IDs of 29 bits, so a pbuffer's is like no window's.
const FIRST_PBUFFER: XID = 1 << 30;

pub static XLIB: LazyLock<Option<Xlib>> = LazyLock::new(|| Xlib::open().ok());
/// By name. None for one that EGL cannot use.
static SERVERS: Mutex<BTreeMap<CString, Option<&'static Server>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
pub struct Current {
    pub display: *mut Display,
    pub draw: XID,
    pub read: XID,
    pub context: EGLContext,
}

thread_local! {
    static CURRENT: Cell<Option<Current>> = const { Cell::new(None) };
}

impl Current {
    pub fn get() -> Option<Self> {
        CURRENT.get()
    }
}

#[derive(Clone, Copy)]
pub struct Drawable {
    surface: EGLSurface,
    config: &'static Config,
    interval: c_int,
    /// For a window that the program gave no GLX window: the context that it goes with, since nothing else ends it.
    owner: EGLContext,
}

#[derive(Default)]
struct Objects {
    contexts: BTreeMap<EGLContext, &'static Config>,
    drawables: BTreeMap<XID, Drawable>,
    pbuffers_made: XID,
    /// Many configs have one visual, so it stands for the last that `glXChooseVisual` found.
    chosen: Option<&'static Config>,
}

pub struct Server {
    egl: EGLDisplay,
    pub configs: Vec<Config>,
    objects: Mutex<Objects>,
}

/// # Safety
/// The display is open.
pub unsafe fn sync(display: *mut Display) -> Option<()> {
    // SAFETY: the caller's promise.
    unsafe { (XLIB.as_ref()?.XSync)(display, 0) };
    Some(())
}

/// # Safety
/// The display is open.
pub unsafe fn visual_info(display: *mut Display, config: &Config) -> Option<*mut XVisualInfo> {
    // SAFETY: the caller's promise, and the template may be all zeros.
    unsafe {
        let mut template = XVisualInfo { visualid: config.size(GLX_VISUAL_ID) as XID, ..std::mem::zeroed() };
        Some((XLIB.as_ref()?.XGetVisualInfo)(display, VisualIDMask, &mut template, &mut 0))
    }
}

impl Server {
    /// # Safety
    /// The display is null or open.
    pub unsafe fn of(display: *mut Display) -> Option<&'static Self> {
        let xlib = XLIB.as_ref().filter(|_| !display.is_null())?;
        // SAFETY: the caller's promise.
        let name = unsafe { CStr::from_ptr((xlib.XDisplayString)(display)) };
        let mut servers = SERVERS.lock();
        if !servers.contains_key(name) {
            let server = Self::open(xlib, name).map(|server| &*Box::leak(Box::new(server)));
            if server.is_none() {
                tracing::error!("GLX cannot draw on the X server {}", name.to_string_lossy());
            }
            servers.insert(name.to_owned(), server);
        }
        servers[name]
    }

    fn open(xlib: &Xlib, name: &CStr) -> Option<Self> {
        // SAFETY: the name is a string, and the connection is never closed.
        let egl = unsafe {
            let own = Some((xlib.XOpenDisplay)(name.as_ptr())).filter(|own| !own.is_null())?;
            Some(eglGetPlatformDisplay(egl::PLATFORM_X11_KHR, own.cast(), null()))
                .filter(|&egl| eglInitialize(egl, null_mut(), null_mut()) != 0)?
        };
        Some(Self { egl, configs: Config::all(egl), objects: Mutex::default() })
    }

    pub fn config(&'static self, handle: *const Config) -> Option<&'static Config> {
        self.configs.iter().find(|config| std::ptr::eq(*config, handle))
    }

    pub fn choose_visual(&'static self, wanted: &[(c_int, c_int)]) -> Option<&'static Config> {
        let is_rgba = wanted.iter().any(|pair| pair.0 == GLX_RGBA);
        let config = *configs::choose(&self.configs, wanted).first().filter(|_| is_rgba)?;
        Some(*self.objects.lock().chosen.insert(config))
    }

    pub fn config_of_visual(&'static self, visual: XID) -> Option<&'static Config> {
        let usual = configs::choose(&self.configs, &[(GLX_DEPTH_SIZE, 24), (GLX_STENCIL_SIZE, 8)]);
        self.objects.lock().chosen.into_iter().chain(usual).find(|config| config.size(GLX_VISUAL_ID) as XID == visual)
    }

    pub fn config_of_context(&self, context: EGLContext) -> Option<&'static Config> {
        self.objects.lock().contexts.get(&context).copied()
    }

    pub fn create_context(&self, config: &'static Config, share: EGLContext, wanted: &[(c_int, c_int)]) -> EGLContext {
        let mut list = Vec::new();
        for &(name, value) in wanted.iter().filter(|&&pair| pair != (GLX_RENDER_TYPE, GLX_RGBA_TYPE)) {
            // The bits of the flags and of the profiles are the same in both.
            let name = match name {
                GLX_CONTEXT_MAJOR_VERSION_ARB => egl::CONTEXT_MAJOR_VERSION,
                GLX_CONTEXT_MINOR_VERSION_ARB => egl::CONTEXT_MINOR_VERSION,
                GLX_CONTEXT_FLAGS_ARB => egl::CONTEXT_FLAGS_KHR,
                GLX_CONTEXT_PROFILE_MASK_ARB => egl::CONTEXT_OPENGL_PROFILE_MASK,
                _ => return None,
            };
            list.extend([name, value]);
        }
        list.push(egl::NONE);
        // SAFETY: the list is ended.
        let context = unsafe {
            let api = eglQueryAPI();
            eglBindAPI(egl::OPENGL_API);
            let context = eglCreateContext(self.egl, config.egl, share, list.as_ptr());
            eglBindAPI(api);
            context?
        };
        self.objects.lock().contexts.insert(Some(context), config);
        Some(context)
    }

    pub fn destroy_context(&self, context: EGLContext) -> Option<()> {
        let mut objects = self.objects.lock();
        objects.contexts.remove(&context)?;
        // SAFETY: EGL checks its handles.
        unsafe {
            objects
                .drawables
                .extract_if(.., |_, own| own.owner == context)
                .for_each(|(_, own)| _ = eglDestroySurface(self.egl, own.surface));
            eglDestroyContext(self.egl, context);
        }
        Some(())
    }

    /// # Safety
    /// The display is open.
    pub unsafe fn add_window(
        &self,
        display: *mut Display,
        config: &'static Config,
        window: XID,
        owner: EGLContext,
    ) -> Option<Drawable> {
        // SAFETY: the caller's promise. An X server checks the window, which it has heard of after the sync.
        let surface = unsafe {
            sync(display)?;
            eglCreateWindowSurface(self.egl, config.egl, std::ptr::without_provenance_mut(window as usize), null())?
        };
        let drawable = Drawable { surface: Some(surface), config, interval: 1, owner };
        self.objects.lock().drawables.insert(window, drawable);
        Some(drawable)
    }

    pub fn add_pbuffer(&self, config: &'static Config, wanted: &[(c_int, c_int)]) -> Option<XID> {
        let side = |name| wanted.iter().find(|pair| pair.0 == name).map_or(0, |pair| pair.1);
        let list = [egl::WIDTH, side(GLX_PBUFFER_WIDTH), egl::HEIGHT, side(GLX_PBUFFER_HEIGHT), egl::NONE];
        // SAFETY: the list is ended.
        let surface = Some(unsafe { eglCreatePbufferSurface(self.egl, config.egl, list.as_ptr()) }?);
        let mut objects = self.objects.lock();
        objects.pbuffers_made += 1;
        let id = FIRST_PBUFFER + objects.pbuffers_made;
        objects.drawables.insert(id, Drawable { surface, config, interval: 0, owner: None });
        Some(id)
    }

    pub fn destroy_drawable(&self, id: XID) -> Option<()> {
        let drawable = self.objects.lock().drawables.remove(&id)?;
        // SAFETY: EGL checks its handles.
        (unsafe { eglDestroySurface(self.egl, drawable.surface) } != 0).then_some(())
    }

    fn drawable(&self, id: XID) -> Option<Drawable> {
        self.objects.lock().drawables.get(&id).copied()
    }

    pub fn query_drawable(&self, id: XID, name: c_int) -> Option<c_int> {
        let (drawable, mut side) = (self.drawable(id)?, 0);
        let name = match name {
            GLX_WIDTH => egl::WIDTH,
            GLX_HEIGHT => egl::HEIGHT,
            SWAP_INTERVAL => return Some(drawable.interval),
            MAX_SWAP_INTERVAL => return Some(1),
            _ => return drawable.config.attribute(name),
        };
        // SAFETY: the place may be written.
        (unsafe { eglQuerySurface(self.egl, drawable.surface, name, &mut side) } != 0).then_some(side)
    }

    /// # Safety
    /// The display is open.
    pub unsafe fn make_current(&self, wanted @ Current { display, draw, read, context }: Current) -> Option<()> {
        let surface = |id: XID| match self.drawable(id) {
            _ if id == 0 => Some(None),
            Some(known) => {
                // A window goes with the context that used it last.
                self.objects.lock().drawables.insert(id, Drawable { owner: known.owner.and(context), ..known });
                Some(known.surface)
            }
            // SAFETY: the caller's promise.
            None => unsafe { self.add_window(display, self.config_of_context(context)?, id, context) }
                .map(|own| own.surface),
        };
        let [draw_surface, read_surface] = if context.is_some() { [surface(draw)?, surface(read)?] } else { [None; 2] };
        // SAFETY: EGL checks its handles.
        (unsafe { eglMakeCurrent(self.egl, draw_surface, read_surface, context) } != 0).then_some(())?;
        CURRENT.set(context.map(|_| wanted));
        self.apply_interval(draw);
        Some(())
    }

    pub fn set_interval(&self, id: XID, interval: c_int) -> Option<()> {
        self.objects.lock().drawables.get_mut(&id).filter(|_| interval >= 0)?.interval = interval.min(1);
        self.apply_interval(id);
        Some(())
    }

    /// EGL sets only that of the current surface.
    fn apply_interval(&self, id: XID) {
        if let Some(drawable) = self.drawable(id).filter(|_| Current::get().is_some_and(|current| current.draw == id)) {
            // SAFETY: EGL checks its handles.
            unsafe { eglSwapInterval(self.egl, drawable.interval) };
        }
    }

    /// # Safety
    /// The display is open.
    pub unsafe fn swap(&self, display: *mut Display, id: XID) -> Option<()> {
        // SAFETY: the caller's promise, and EGL checks its handles. The flush lets a new size reach the server.
        unsafe {
            (XLIB.as_ref()?.XFlush)(display);
            (eglSwapBuffers(self.egl, self.drawable(id)?.surface) != 0).then_some(())
        }
    }
}
