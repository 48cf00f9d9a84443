//! What EGL needs of a back end: displays, surfaces, contexts and presenting.
//!
//! # The contract
//!
//! The front end keeps the tables of objects and each thread's state, and validates. So a back end gets only handles
//! that it gave out, on a display that is initialized; a context or surface is current on one thread at most; and a
//! surface is of a kind that its config has. The back end refuses what only it can judge: a native display or window,
//! a window that already has a surface, an attribute that it does not know, and the lack of a config or of surfaces.
//!
//! The back end chooses each handle's value, and the application sees that value. It differs from those of the
//! display's other objects of its kind that are not destroyed. A display's handle is valid for ever.
//!
//! A context or surface ends in two steps, because EGL lets an application go on drawing with one that it destroyed
//! while it was current. [`destroy`](WindowSystem::destroy) comes when the application gives up the handle, and
//! [`free`](WindowSystem::free) once nothing uses the object. That may be after
//! [`terminate`](WindowSystem::terminate).
//!
//! Any thread may call any method, also from an exit handler, and none may call back into EGL. When a thread ends with
//! a context current, the front end takes that for released without a call of
//! [`make_current`](WindowSystem::make_current).
//!
//! # The optional route
//!
//! Syncs, images, pixmaps, pbuffers as textures and all extensions are C functions, which
//! [`extension_function`](WindowSystem::extension_function) finds by name. They take the back end's handles. The front
//! end validates before it calls a core one, and adopts any surface that is made so. A back end may have none.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_void};
use std::num::NonZeroUsize;

use crate::egl_enums::{self as egl, EGLint};

pub trait WindowSystem: Sync {
    /// What holds with no display.
    fn client(&self) -> ClientDescription;

    /// Gives the same handle whenever it is asked for the same display.
    ///
    /// # Safety
    /// The native display, and any pointer among the attributes, is what EGL asks for on the platform.
    unsafe fn display(&self, native: NativeDisplay) -> Result<DisplayHandle>;

    /// Not called again before `terminate`.
    fn initialize(&self, display: DisplayHandle) -> Result<DisplayDescription>;

    /// The display's contexts and surfaces are all destroyed, though some may still be current.
    fn terminate(&self, display: DisplayHandle);

    /// Makes a context that can carry any version and profile of GL that the front end offers.
    fn create_context(&self, display: DisplayHandle, description: &ContextDescription) -> Result<ContextHandle>;

    /// # Safety
    /// A window is what EGL asks for on the display's platform.
    unsafe fn create_surface(&self, display: DisplayHandle, description: &SurfaceDescription) -> Result<SurfaceHandle>;

    /// The object will not be made current or presented again. A window may get another surface from now on.
    fn destroy(&self, display: DisplayHandle, object: Object);

    /// The object is destroyed, and current nowhere. This may run among a thread's last destructors.
    fn free(&self, display: DisplayHandle, object: Object);

    /// Changes what is current on this thread, and flushes the previous context. At least one of the two is given.
    /// After a failure the previous binding still holds.
    fn make_current(&self, previous: Option<Binding>, next: Option<Binding>) -> Result;

    /// An attribute of `eglQuerySurface`, as it is now, or `None` if it does not apply to this kind of surface.
    /// `EGL_WIDTH` and `EGL_HEIGHT` have an answer until the surface is freed.
    fn query_surface(&self, display: DisplayHandle, surface: SurfaceHandle, name: EGLint) -> Result<Option<EGLint>>;

    fn set_surface(&self, display: DisplayHandle, surface: SurfaceHandle, setting: SurfaceSetting) -> Result;

    /// Shows a surface that is current on this thread. A lost window is `BAD_SURFACE`, which launchers look for.
    fn present(&self, display: DisplayHandle, surface: SurfaceHandle) -> Result;

    /// A function of the optional route, with the signature that EGL gives its name.
    fn extension_function(&self, _name: &CStr) -> Option<*const c_void> {
        None
    }

    /// Takes the error that this thread's last call on the optional route left.
    fn take_extension_error(&self) -> Option<Error> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct DisplayHandle(pub NonZeroUsize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ConfigHandle(pub NonZeroUsize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ContextHandle(pub NonZeroUsize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct SurfaceHandle(pub NonZeroUsize);

#[derive(Clone, Copy, Debug)]
pub enum Object {
    Context(ContextHandle),
    Surface(SurfaceHandle),
}

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// What `eglGetError` is to return. Extensions add codes, so there is no closed list.
    Code(EGLint),
    /// The back end has no such function.
    Unsupported,
}

impl Error {
    pub const BAD_ACCESS: Self = Self::Code(egl::BAD_ACCESS);
    pub const BAD_ALLOC: Self = Self::Code(egl::BAD_ALLOC);
    pub const BAD_ATTRIBUTE: Self = Self::Code(egl::BAD_ATTRIBUTE);
    pub const BAD_CONFIG: Self = Self::Code(egl::BAD_CONFIG);
    pub const BAD_CONTEXT: Self = Self::Code(egl::BAD_CONTEXT);
    pub const BAD_DISPLAY: Self = Self::Code(egl::BAD_DISPLAY);
    pub const BAD_MATCH: Self = Self::Code(egl::BAD_MATCH);
    pub const BAD_NATIVE_PIXMAP: Self = Self::Code(egl::BAD_NATIVE_PIXMAP);
    pub const BAD_NATIVE_WINDOW: Self = Self::Code(egl::BAD_NATIVE_WINDOW);
    pub const BAD_PARAMETER: Self = Self::Code(egl::BAD_PARAMETER);
    pub const BAD_SURFACE: Self = Self::Code(egl::BAD_SURFACE);
    pub const NOT_INITIALIZED: Self = Self::Code(egl::NOT_INITIALIZED);

    pub fn code(self) -> EGLint {
        match self {
            Self::Code(code) => code,
            // What EGL gives for a platform, or a kind of sync, image or buffer, that it does not have.
            Self::Unsupported => egl::BAD_PARAMETER,
        }
    }

    /// For a function that has its own error for not being supported.
    pub fn or_if_unsupported(self, instead: Self) -> Self {
        if self == Self::Unsupported { instead } else { self }
    }
}

/// One pair of an attribute list.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub name: EGLint,
    /// Wide enough for a pointer.
    pub value: isize,
}

/// The strings of `EGL_NO_DISPLAY`. An EGL older than 1.5 may have neither.
pub struct ClientDescription {
    pub version: Option<CString>,
    pub extensions: Option<CString>,
}

#[derive(Clone, Copy, Debug)]
pub enum NativeDisplay<'a> {
    /// From `eglGetDisplay`, which leaves the platform to be guessed. Null is the default display.
    Guessed(*mut c_void),
    OnPlatform {
        platform: EGLint,
        display: *mut c_void,
        attributes: &'a [Attribute],
    },
}

pub struct DisplayDescription {
    /// Major and minor.
    pub version: [EGLint; 2],
    pub version_text: CString,
    pub vendor: CString,
    pub extensions: CString,
    pub configs: Vec<Config>,
}

pub struct Config {
    pub handle: ConfigHandle,
    /// Every attribute that `eglGetConfigAttrib` answers. A config that can carry our contexts has `EGL_OPENGL_BIT`.
    /// Launchers ask for `EGL_OPENGL_ES2_BIT`, and `eglChooseConfig` by default for `EGL_OPENGL_ES_BIT`.
    pub attributes: BTreeMap<EGLint, EGLint>,
}

impl Config {
    pub fn get(&self, name: EGLint) -> Option<EGLint> {
        self.attributes.get(&name).copied()
    }

    /// Whether a mask, such as `EGL_SURFACE_TYPE`, has all of these bits.
    pub fn has_bits(&self, name: EGLint, bits: EGLint) -> bool {
        self.get(name).is_some_and(|mask| mask & bits == bits)
    }
}

pub struct ContextDescription<'a> {
    pub config: Option<ConfigHandle>,
    pub share: Option<ContextHandle>,
    /// A device without [`GL_4`](super::Abilities::GL_4) refuses it, with `BAD_MATCH`.
    pub needs_gl_4: bool,
    /// Those that concern the device, such as robustness and priority. The version, the profile and the debug,
    /// forward-compatible and no-error flags stay with the front end.
    pub attributes: &'a [Attribute],
}

pub struct SurfaceDescription<'a> {
    pub config: ConfigHandle,
    pub target: SurfaceTarget,
    /// All but a pbuffer's size.
    pub attributes: &'a [Attribute],
}

#[derive(Clone, Copy, Debug)]
pub enum SurfaceTarget {
    /// From `eglCreateWindowSurface`: an `ANativeWindow *`, or an X11 `Window` itself. Never null.
    Window(*mut c_void),
    /// From `eglCreatePlatformWindowSurface`: an `ANativeWindow *`, or a pointer to an X11 `Window`. Never null.
    PlatformWindow(*mut c_void),
    /// Neither is negative.
    Pbuffer { width: EGLint, height: EGLint },
}

#[derive(Clone, Copy, Debug)]
pub enum SurfaceSetting {
    /// Of this thread's draw surface. The back end clamps it to the config's range.
    SwapInterval(EGLint),
    /// From `eglSurfaceAttrib`.
    Attribute { name: EGLint, value: EGLint },
}

/// What is current on a thread.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub context: ContextHandle,
    pub drawables: Drawables,
}

/// The surfaces that a context is current with: both, or neither.
#[derive(Clone, Copy, Debug)]
pub struct Drawables {
    pub display: DisplayHandle,
    pub draw: Option<SurfaceHandle>,
    pub read: Option<SurfaceHandle>,
}

impl Drawables {
    /// The draw surface's width and height now, since a window's size changes. Zero with no surface.
    pub fn draw_size(&self) -> [i32; 2] {
        self.size_of(self.draw)
    }

    /// The same for the read surface.
    pub fn read_size(&self) -> [i32; 2] {
        self.size_of(self.read)
    }

    fn size_of(&self, surface: Option<SurfaceHandle>) -> [i32; 2] {
        let extent = |name| super::window_system().query_surface(self.display, surface?, name).ok()?;
        [egl::WIDTH, egl::HEIGHT].map(|name| extent(name).unwrap_or(0))
    }
}
