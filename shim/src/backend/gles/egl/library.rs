//! Finds and opens the host's EGL library.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::LazyLock;

use libloading::Library;

use crate::settings;

/// `glslate run` puts this library first under the usual name, so the files behind that name follow: libglvnd's,
/// then Mesa's own.
const LIBRARIES: &[&str] =
    if cfg!(target_os = "android") { &["libEGL.so"] } else { &["libEGL.so.1", "libEGL.so.1.1.0", "libEGL.so.1.0.0"] };

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    let candidates: Vec<&OsStr> = match &settings::get().egl_library {
        Some(path) => vec![path],
        None => LIBRARIES.iter().map(OsStr::new).collect(),
    };
    let mut reasons = Vec::new();
    let library = candidates.iter().find_map(|name| open(name).map_err(|reason| reasons.push(reason)).ok());
    if library.is_none() {
        tracing::error!("cannot load the host's EGL; set GLSLATE_EGL to its path ({})", reasons.join("; "));
    }
    library
});

/// Marks any copy of this library, so that none is taken for the host. On Android none goes by the host's name.
#[cfg(not(target_os = "android"))]
#[unsafe(no_mangle)]
static GLSLATE_GL: u8 = 0;

fn open(name: &OsStr) -> Result<Library, String> {
    // SAFETY: an EGL library's initialisers ask nothing of their caller.
    let library = unsafe { Library::new(name) }.map_err(|error| error.to_string())?;
    let lookup =
        symbol(&library, c"eglGetProcAddress").ok_or_else(|| format!("{} is not an EGL library", name.display()))?;
    if is_in_this_library(lookup) || symbol(&library, c"GLSLATE_GL").is_some() {
        return Err(format!("{} is glslate itself", name.display()));
    }
    Ok(library)
}

fn is_in_this_library(address: *const c_void) -> bool {
    library_base(address).is_some_and(|base| Some(base) == library_base(open as *const c_void))
}

/// Where the library that holds this address is loaded.
fn library_base(address: *const c_void) -> Option<*mut c_void> {
    let mut found = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` takes any address, and has filled in the description if it succeeds.
    unsafe { (libc::dladdr(address, found.as_mut_ptr()) != 0).then(|| found.assume_init().dli_fbase) }
}

fn symbol(library: &Library, name: &CStr) -> Option<*const c_void> {
    // SAFETY: any symbol's address is a pointer.
    unsafe { library.get::<*const c_void>(name.to_bytes_with_nul()) }.ok().map(|symbol| *symbol)
}

pub fn is_loaded() -> bool {
    LIBRARY.is_some()
}

/// An EGL function that the host exports.
pub fn export(name: &CStr) -> Option<*const c_void> {
    symbol(LIBRARY.as_ref()?, name)
}

/// The host's `eglGetProcAddress`.
pub fn proc_address(name: &CStr) -> *const c_void {
    type Lookup = unsafe extern "C" fn(*const c_char) -> *const c_void;
    static LOOKUP: LazyLock<Option<Lookup>> = LazyLock::new(|| {
        // SAFETY: that is the function's signature.
        export(c"eglGetProcAddress").map(|address| unsafe { std::mem::transmute::<*const c_void, Lookup>(address) })
    });
    // SAFETY: the name is a C string.
    LOOKUP.map(|lookup| unsafe { lookup(name.as_ptr()) }).unwrap_or_default()
}
