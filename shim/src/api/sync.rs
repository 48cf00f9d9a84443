//! Flushing, and sync objects.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::api::Context;
use crate::backend::Wait;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::SyncObject;

/// A `GLsync` is a name, and no address.
pub fn sync_name(sync: GLsync) -> GLuint {
    sync.addr().try_into().unwrap_or(0)
}

impl Context {
    pub fn glFlush(&mut self) -> Result {
        self.submit(false)
    }

    pub fn glFinish(&mut self) -> Result {
        self.submit(true)
    }

    fn submit(&mut self, wait: bool) -> Result {
        self.renderer.backend.submit(wait);
        self.state.shared.publish();
        Ok(())
    }

    pub fn glFenceSync(&mut self, condition: GLenum, flags: GLbitfield) -> Result<GLsync> {
        ensure(condition == gl::SYNC_GPU_COMMANDS_COMPLETE, Error::InvalidEnum)?;
        ensure(flags == 0, Error::InvalidValue)?;
        let shared = &self.state.shared;
        let object = SyncObject { fence: shared.own(self.renderer.backend.fence()?), is_signalled: false.into() };
        shared.publish();
        Ok(std::ptr::without_provenance(shared.syncs.lock().add(|_| Some(Arc::new(object))) as usize))
    }

    pub fn glIsSync(&mut self, sync: GLsync) -> Result<GLboolean> {
        Ok(self.find_sync(sync).is_ok().into())
    }

    pub fn glDeleteSync(&mut self, sync: GLsync) -> Result {
        let existed = self.state.shared.syncs.lock().remove(sync_name(sync)).is_some();
        self.collect_garbage();
        ensure(existed || sync.is_null(), Error::InvalidValue)
    }

    pub fn glClientWaitSync(&mut self, sync: GLsync, flags: GLbitfield, nanoseconds: GLuint64) -> Result<GLenum> {
        let object = self.find_sync(sync)?;
        ensure(flags & !gl::SYNC_FLUSH_COMMANDS_BIT == 0, Error::InvalidValue)?;
        let submits = flags != 0;
        Ok(if self.has_passed(&object, Wait::Thread { nanoseconds: 0, submits }) {
            gl::ALREADY_SIGNALED
        } else if nanoseconds > 0 && self.has_passed(&object, Wait::Thread { nanoseconds, submits }) {
            gl::CONDITION_SATISFIED
        } else {
            gl::TIMEOUT_EXPIRED
        })
    }

    pub fn glWaitSync(&mut self, sync: GLsync, flags: GLbitfield, timeout: GLuint64) -> Result {
        let object = self.find_sync(sync)?;
        ensure(flags == 0 && timeout == gl::TIMEOUT_IGNORED, Error::InvalidValue)?;
        self.has_passed(&object, Wait::Gpu);
        Ok(())
    }

    pub unsafe fn glGetSynciv(
        &mut self,
        sync: GLsync,
        pname: GLenum,
        capacity: GLsizei,
        length: *mut GLsizei,
        out: *mut GLint,
    ) -> Result {
        let (object, written) = (self.find_sync(sync)?, client::size(capacity)?.min(1));
        let value = match pname {
            gl::OBJECT_TYPE => gl::SYNC_FENCE,
            gl::SYNC_CONDITION => gl::SYNC_GPU_COMMANDS_COMPLETE,
            gl::SYNC_FLAGS => 0,
            gl::SYNC_STATUS if self.has_passed(&object, Wait::Thread { nanoseconds: 0, submits: false }) => {
                gl::SIGNALED
            }
            gl::SYNC_STATUS => gl::UNSIGNALED,
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: no more than the capacity is written, and one length.
        unsafe {
            client::output(out, written)?.fill(value.cast_signed());
            client::store(length, written as GLsizei);
        }
        Ok(())
    }

    fn has_passed(&mut self, object: &SyncObject, wait: Wait) -> bool {
        let has_passed =
            object.is_signalled.load(Ordering::Acquire) || self.renderer.backend.wait(object.fence.id(), wait);
        object.is_signalled.fetch_or(has_passed, Ordering::Release);
        has_passed
    }

    fn find_sync(&self, sync: GLsync) -> Result<Arc<SyncObject>> {
        self.state.shared.syncs.lock().get(sync_name(sync)).cloned().ok_or(Error::InvalidValue)
    }
}
