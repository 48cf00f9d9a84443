//! The cache, and the caller's own entries in it.

use std::ffi::{OsStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use crate::arguments::{list, optional_c_text};
use crate::handles::{Handle, handle};
use crate::status::{Result, Status, answer, guard};

/// Remembers compiles, links and translations, in memory and on disk.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Cache {
    id: u64,
}
handle!(Cache => glslate::Cache);

/// Bytes of your own, as a cache gave them back.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Blob {
    id: u64,
}
handle!(Blob => Arc<[u8]>);

#[repr(C)]
pub struct CacheOptions {
    /// It is made when first needed, and processes may share it. With NULL, entries are only in memory.
    folder: *const c_char,
    /// The bound on the entries in memory; 0 for 16 MiB.
    memory_bytes: usize,
    /// The bound on the entries on disk; 0 for 512 MiB.
    disk_bytes: u64,
}

#[repr(C)]
pub struct DiskUsage {
    entries: usize,
    bytes: u64,
    /// The bound on `bytes`.
    limit: u64,
}

#[repr(C)]
pub struct Bytes {
    data: *const c_void,
    size: usize,
}

pub fn cache_or_none(cache: Option<&Cache>) -> Result<glslate::Cache> {
    cache.map_or_else(|| Ok(glslate::Cache::off()), |cache| Ok(glslate::Cache::clone(&*cache.object()?)))
}

impl CacheOptions {
    unsafe fn read(&self) -> glslate::CacheOptions {
        let mut options = glslate::CacheOptions::default();
        // SAFETY: the caller vouches for the string.
        if let Some(folder) = unsafe { optional_c_text(self.folder) } {
            options = options.folder(OsStr::from_bytes(folder.to_bytes()));
        }
        if self.memory_bytes != 0 {
            options = options.memory_bytes(self.memory_bytes);
        }
        if self.disk_bytes != 0 {
            options = options.disk_bytes(self.disk_bytes);
        }
        options
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_cache_new(
    options: Option<&CacheOptions>,
    out: Option<&mut MaybeUninit<Cache>>,
) -> Status {
    answer(out, || {
        // SAFETY: the caller vouches for the options.
        let options = options.map(|options| unsafe { options.read() }).unwrap_or_default();
        Ok(Cache::new(glslate::Cache::new(&options)))
    })
}

/// A cache as GLSLATE_CACHE and GLSLATE_CACHE_DIR say.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_cache_from_environment(out: Option<&mut MaybeUninit<Cache>>) -> Status {
    answer(out, || Ok(Cache::new(glslate::Cache::from_environment())))
}

/// Waits until the entries made so far are on disk. So does freeing the last of a cache and its programs.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_cache_flush(cache: Cache) -> Status {
    guard(|| cache.object().map(|cache| cache.flush()))
}

/// Deletes every entry. Other files in the folder stay.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_cache_clear(cache: Cache) -> Status {
    guard(|| cache.object()?.clear().map_err(|error| Status::SystemError.because(error)))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_cache_disk_usage(cache: Cache, out: Option<&mut MaybeUninit<DiskUsage>>) -> Status {
    answer(out, || {
        let usage = cache.object()?.disk_usage().map_err(|error| Status::SystemError.because(error))?;
        Ok(DiskUsage { entries: usage.entries, bytes: usage.bytes, limit: usage.limit })
    })
}

/// Stores bytes of your own, such as a program binary. The key must cover all that they depend on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_cache_put_blob(
    cache: Cache,
    key: *const c_void,
    key_size: usize,
    data: *const c_void,
    size: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller vouches for both lists.
        let (key, data) = unsafe { (list(key.cast::<u8>(), key_size, "key")?, list(data.cast::<u8>(), size, "data")?) };
        cache.object()?.put_blob(key, data);
        Ok(())
    })
}

/// What was last stored under an equal key, or GLSLATE_STATUS_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_cache_get_blob(
    cache: Cache,
    key: *const c_void,
    key_size: usize,
    out: Option<&mut MaybeUninit<Blob>>,
) -> Status {
    answer(out, || {
        // SAFETY: the caller vouches for the list.
        let key = unsafe { list(key.cast::<u8>(), key_size, "key") }?;
        let bytes = cache.object()?.blob(key);
        bytes.map(Blob::new).ok_or_else(|| Status::NotFound.because("the cache has nothing under this key"))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_cache_free(cache: Cache) -> Status {
    cache.free()
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_blob_bytes(blob: Blob, out: Option<&mut MaybeUninit<Bytes>>) -> Status {
    answer(out, || blob.object().map(|bytes| Bytes { data: bytes.as_ptr().cast(), size: bytes.len() }))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_blob_free(blob: Blob) -> Status {
    blob.free()
}
