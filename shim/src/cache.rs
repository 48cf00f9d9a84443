//! The process's one cache.

use std::sync::LazyLock;

use glslate::Cache;

pub static CACHE: LazyLock<Cache> = LazyLock::new(|| {
    // SAFETY: the library is never unloaded, so the handler stays valid.
    unsafe { libc::atexit(flush) };
    Cache::from_environment()
});

/// A static is never dropped, and a short program would exit before its entries are written.
extern "C" fn flush() {
    CACHE.flush();
}
