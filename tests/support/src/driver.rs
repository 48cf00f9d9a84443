//! Loads an EGL library and finds its functions.

use std::cell::Cell;
use std::ffi::{CString, c_char, c_void};
use std::path::PathBuf;
use std::sync::OnceLock;

use libloading::Library;

use crate::paths;
use crate::setup::Backend;

/// An EGL library, and the GL behind it. Each is loaded at its first use, and stays loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// Ours. It reads its [setup](crate::setup) from the environment, once in a process.
    LibGl,
    /// The system's desktop GL and GLES, which are Mesa's.
    System,
}

thread_local! {
    static OF_THREAD: Cell<Driver> = const { Cell::new(Driver::LibGl) };
}

impl Driver {
    /// The one that `call!` reaches: that of the context last made current on this thread, and at first the libGL.
    pub fn of_thread() -> Self {
        OF_THREAD.get()
    }

    pub(crate) fn take_thread(self) {
        OF_THREAD.set(self);
    }

    pub fn path(self) -> PathBuf {
        match self {
            Self::LibGl => paths::libgl(),
            Self::System => "libEGL.so.1".into(),
        }
    }

    fn library(self) -> &'static Library {
        static LOADED: [OnceLock<Library>; 2] = [OnceLock::new(), OnceLock::new()];
        LOADED[self as usize].get_or_init(|| {
            // This refuses a misspelt back end, which would otherwise test the default one.
            Backend::selected();
            // SAFETY: an EGL library's initialisers ask nothing of their caller.
            let library = unsafe { Library::new(self.path()) };
            library.expect("an EGL library: `cargo build --workspace` builds ours, and tests/run installs Mesa's")
        })
    }

    /// What `eglGetProcAddress` gives for a name, which may be null.
    pub fn address(self, name: &str) -> *const c_void {
        self.look_up("eglGetProcAddress", name)
    }

    /// What a `*GetProcAddress` function gives for a name, which may be null.
    pub fn look_up(self, function: &str, name: &str) -> *const c_void {
        type LookUp = extern "C" fn(*const c_char) -> *const c_void;
        // SAFETY: every such function has this signature.
        let look_up = unsafe { self.library().get::<LookUp>(function.as_bytes()) }.unwrap();
        let name = CString::new(name).unwrap();
        look_up(name.as_ptr())
    }

    /// The address of an exported function, which need not be advertised.
    pub fn export(self, name: &str) -> Option<usize> {
        // SAFETY: any symbol's address is a pointer.
        let symbol = unsafe { self.library().get::<*const c_void>(name.as_bytes()) };
        symbol.ok().map(|symbol| *symbol as usize)
    }
}
