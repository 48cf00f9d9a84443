//! EGL's fence syncs, as the C functions of the optional route.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::CStr;

use parking_lot::Mutex;

use crate::backend::FenceId;
use crate::backend::egl_types::*;
use crate::backend::vulkan::gpu;
use crate::backend::vulkan::timeline::{fence, submit_for, wait_unlocked};
use crate::backend::window_system::{Error, Result};
use crate::egl_enums as egl;

static SYNCS: Mutex<BTreeMap<usize, FenceId>> = Mutex::new(BTreeMap::new());

thread_local! {
    static ERROR: Cell<Option<Error>> = const { Cell::new(None) };
}

pub fn take_error() -> Option<Error> {
    ERROR.take()
}

pub fn function(name: &CStr) -> Option<*const c_void> {
    Some(match name.to_bytes() {
        b"eglCreateSync" | b"eglCreateSyncKHR" => create as *const c_void,
        b"eglDestroySync" | b"eglDestroySyncKHR" => destroy as *const c_void,
        b"eglClientWaitSync" | b"eglClientWaitSyncKHR" => wait_here as *const c_void,
        b"eglWaitSync" | b"eglWaitSyncKHR" => wait_on_gpu as *const c_void,
        b"eglGetSyncAttrib" => attribute::<EGLAttrib> as *const c_void,
        b"eglGetSyncAttribKHR" => attribute::<EGLint> as *const c_void,
        _ => return None,
    })
}

/// A failure gives zero.
fn noting<T: Default>(outcome: Result<T>) -> T {
    ERROR.set(outcome.as_ref().err().copied());
    outcome.unwrap_or_default()
}

fn find(sync: EGLSync) -> Result<FenceId> {
    SYNCS.lock().get(&sync.addr()).copied().ok_or(Error::BAD_PARAMETER)
}

fn has_passed(fence: FenceId, nanoseconds: u64) -> bool {
    let serial = submit_for(&mut gpu(), fence, nanoseconds > 0);
    serial.is_some_and(|serial| wait_unlocked(serial, nanoseconds))
}

extern "C" fn create(_: EGLDisplay, kind: EGLenum, _attributes: *const c_void) -> EGLSync {
    noting(match kind {
        egl::SYNC_FENCE if super::HAS_CONTEXT.get() => {
            let handle = super::new_handle().get();
            let fence = fence(&mut gpu());
            SYNCS.lock().insert(handle, fence);
            Ok(std::ptr::without_provenance_mut(handle))
        }
        egl::SYNC_FENCE => Err(Error::BAD_MATCH),
        _ => Err(Error::BAD_PARAMETER),
    })
}

extern "C" fn destroy(_: EGLDisplay, sync: EGLSync) -> EGLBoolean {
    noting(SYNCS.lock().remove(&sync.addr()).map(|_| egl::TRUE).ok_or(Error::BAD_PARAMETER))
}

extern "C" fn wait_here(_: EGLDisplay, sync: EGLSync, _flags: EGLint, nanoseconds: EGLTime) -> EGLint {
    noting(
        find(sync)
            .map(|fence| if has_passed(fence, nanoseconds) { egl::CONDITION_SATISFIED } else { egl::TIMEOUT_EXPIRED }),
    )
}

/// All contexts share one queue, so later work follows by itself.
extern "C" fn wait_on_gpu(_: EGLDisplay, sync: EGLSync, _flags: EGLint) -> EGLBoolean {
    noting(find(sync).map(|_| egl::TRUE))
}

unsafe extern "C" fn attribute<T: TryFrom<EGLint>>(
    _: EGLDisplay,
    sync: EGLSync,
    name: EGLint,
    place: *mut T,
) -> EGLBoolean {
    noting(find(sync).and_then(|fence| {
        let value = match name {
            egl::SYNC_TYPE => egl::SYNC_FENCE,
            egl::SYNC_CONDITION => egl::SYNC_PRIOR_COMMANDS_COMPLETE,
            egl::SYNC_STATUS if has_passed(fence, 0) => egl::SIGNALED,
            egl::SYNC_STATUS => egl::UNSIGNALED,
            _ => return Err(Error::BAD_ATTRIBUTE),
        };
        // SAFETY: the application gives null, or room for the value.
        let place = unsafe { place.as_mut() }.ok_or(Error::BAD_PARAMETER)?;
        *place = T::try_from(value).map_err(|_| Error::BAD_PARAMETER)?;
        Ok(egl::TRUE)
    }))
}
