//! The tables of displays and of what they own.
//!
//! A handle is valid while it is in a table. A context or surface that is current is also held by its thread, so it
//! outlives its handle, and the back end frees it when the last holder lets go.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::gl_side::GlContext;
use crate::backend::egl_types::*;
use crate::backend::window_system;
use crate::backend::window_system::*;

/// Every display that was ever given out, with `None` while it is not initialized.
///
/// The lock is never held while a call waits for the GPU or for a frame.
static DISPLAYS: Mutex<BTreeMap<DisplayHandle, Option<Display>>> = Mutex::new(BTreeMap::new());

pub fn add_display(handle: DisplayHandle) {
    DISPLAYS.lock().entry(handle).or_default();
}

/// Locks the tables, and gives a display that need not be initialized.
pub fn display_slot(display: EGLDisplay) -> Result<(DisplayHandle, MappedMutexGuard<'static, Option<Display>>)> {
    let handle = display.ok_or(Error::BAD_DISPLAY)?;
    let slot = MutexGuard::try_map(DISPLAYS.lock(), |displays| displays.get_mut(&handle));
    Ok((handle, slot.map_err(|_| Error::BAD_DISPLAY)?))
}

/// Locks the tables, and gives an initialized display.
pub fn display(display: EGLDisplay) -> Result<MappedMutexGuard<'static, Display>> {
    let (_, slot) = display_slot(display)?;
    MappedMutexGuard::try_map(slot, Option::as_mut).map_err(|_| Error::NOT_INITIALIZED)
}

/// Checks that a display is initialized, and leaves the tables unlocked.
pub fn check_display(handle: EGLDisplay) -> Result {
    display(handle).map(drop)
}

/// A display between `eglInitialize` and `eglTerminate`.
pub struct Display {
    pub handle: DisplayHandle,
    pub version: [EGLint; 2],
    pub strings: DisplayStrings,
    pub configs: Vec<Arc<Config>>,
    contexts: BTreeMap<ContextHandle, Arc<Context>>,
    surfaces: BTreeMap<SurfaceHandle, Arc<Surface>>,
}

pub struct DisplayStrings {
    pub version: &'static CStr,
    pub vendor: &'static CStr,
    pub extensions: &'static CStr,
}

pub struct Context {
    pub handle: ContextHandle,
    pub config: Option<Arc<Config>>,
    pub api: EGLenum,
    pub major_version: EGLint,
    pub gl: GlContext,
    /// `None` while no thread has it current.
    pub current_with: Mutex<Option<Drawables>>,
    /// Last, so that the GL state goes first.
    pub _storage: Storage,
}

pub struct Surface {
    pub handle: SurfaceHandle,
    pub config: Arc<Config>,
    pub is_current: AtomicBool,
    _storage: Storage,
}

/// Has the back end free an object when it is dropped.
pub struct Storage {
    pub display: DisplayHandle,
    pub object: Object,
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Object::Surface(surface) = self.object {
            super::gl_side::forget_accumulation(self.display, surface);
        }
        window_system().free(self.display, self.object);
    }
}

impl Display {
    pub fn initialize(handle: DisplayHandle) -> Result<Self> {
        let description = window_system().initialize(handle)?;
        let strings = DisplayStrings {
            version: lasting(description.version_text),
            vendor: lasting(description.vendor),
            extensions: lasting(description.extensions),
        };
        Ok(Self {
            handle,
            version: description.version,
            strings,
            configs: description.configs.into_iter().map(Arc::new).collect(),
            contexts: BTreeMap::new(),
            surfaces: BTreeMap::new(),
        })
    }

    pub fn terminate(self) {
        for context in self.contexts.into_values() {
            window_system().destroy(self.handle, Object::Context(context.handle));
        }
        for surface in self.surfaces.into_values() {
            window_system().destroy(self.handle, Object::Surface(surface.handle));
        }
        window_system().terminate(self.handle);
    }

    pub fn config(&self, config: EGLConfig) -> Result<Arc<Config>> {
        self.configs.iter().find(|known| Some(known.handle) == config).cloned().ok_or(Error::BAD_CONFIG)
    }

    pub fn context(&self, context: EGLContext) -> Result<Arc<Context>> {
        context.and_then(|handle| self.contexts.get(&handle)).cloned().ok_or(Error::BAD_CONTEXT)
    }

    pub fn surface(&self, surface: EGLSurface) -> Result<Arc<Surface>> {
        surface.and_then(|handle| self.surfaces.get(&handle)).cloned().ok_or(Error::BAD_SURFACE)
    }

    pub fn add_context(&mut self, context: Context) {
        self.contexts.insert(context.handle, Arc::new(context));
    }

    pub fn add_surface(&mut self, handle: SurfaceHandle, config: Arc<Config>) {
        let storage = Storage { display: self.handle, object: Object::Surface(handle) };
        let surface = Surface { handle, config, is_current: AtomicBool::new(false), _storage: storage };
        self.surfaces.insert(handle, Arc::new(surface));
    }

    pub fn destroy_context(&mut self, context: EGLContext) -> Result {
        let context = context.and_then(|handle| self.contexts.remove(&handle)).ok_or(Error::BAD_CONTEXT)?;
        window_system().destroy(self.handle, Object::Context(context.handle));
        Ok(())
    }

    pub fn destroy_surface(&mut self, surface: EGLSurface) -> Result {
        let surface = surface.and_then(|handle| self.surfaces.remove(&handle)).ok_or(Error::BAD_SURFACE)?;
        window_system().destroy(self.handle, Object::Surface(surface.handle));
        Ok(())
    }
}

/// EGL's strings are static, so an application may keep one past `eglTerminate`. Each distinct text is kept once.
fn lasting(text: CString) -> &'static CStr {
    static TEXTS: Mutex<BTreeSet<&'static CStr>> = Mutex::new(BTreeSet::new());
    let mut texts = TEXTS.lock();
    let kept = texts.get(text.as_c_str()).copied().unwrap_or_else(|| Box::leak(text.into_boxed_c_str()));
    texts.insert(kept);
    kept
}
