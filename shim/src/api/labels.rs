//! Debug labels.

use super::debug::read_text;
use super::sync::sync_name;
use crate::api::Context;
use crate::client;
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::state::debug::MOST_LABEL_BYTES;

/// # Safety
/// `text` is null, which removes the label, or as [`read_text`] wants it.
unsafe fn set(label: &mut Vec<u8>, length: GLsizei, text: *const GLchar) -> Result {
    // SAFETY: the caller's promise.
    *label = if text.is_null() { Vec::new() } else { unsafe { read_text(text, length, MOST_LABEL_BYTES)? } };
    Ok(())
}

/// # Safety
/// `text` is null, which asks for the length alone, or has that capacity. `length` is null or may be written.
unsafe fn get(label: &[u8], capacity: GLsizei, length: *mut GLsizei, text: *mut GLchar) -> Result {
    // SAFETY: the caller's promise.
    unsafe {
        client::store_string(label, capacity, length, text)?;
        if text.is_null() || capacity == 0 {
            client::store(length, label.len() as GLsizei);
        }
    }
    Ok(())
}

impl Context {
    pub unsafe fn glObjectLabel(&mut self, kind: GLenum, name: GLuint, length: GLsizei, text: *const GLchar) -> Result {
        // SAFETY: the application gives the text so.
        self.with_label(kind, name, |label| unsafe { set(label, length, text) })
    }

    pub unsafe fn glGetObjectLabel(
        &mut self,
        kind: GLenum,
        name: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        text: *mut GLchar,
    ) -> Result {
        // SAFETY: the application's buffer has that capacity.
        self.with_label(kind, name, |label| unsafe { get(label, capacity, length, text) })
    }

    pub unsafe fn glObjectPtrLabel(&mut self, sync: GLsync, length: GLsizei, text: *const GLchar) -> Result {
        let mut syncs = self.state.shared.syncs.lock();
        // SAFETY: the application gives the text so.
        unsafe { set(syncs.label(sync_name(sync)).ok_or(Error::InvalidValue)?, length, text) }
    }

    pub unsafe fn glGetObjectPtrLabel(
        &mut self,
        sync: GLsync,
        capacity: GLsizei,
        length: *mut GLsizei,
        text: *mut GLchar,
    ) -> Result {
        let mut syncs = self.state.shared.syncs.lock();
        // SAFETY: the application's buffer has that capacity.
        unsafe { get(syncs.label(sync_name(sync)).ok_or(Error::InvalidValue)?, capacity, length, text) }
    }

    fn with_label(&mut self, kind: GLenum, name: GLuint, action: impl FnOnce(&mut Vec<u8>) -> Result) -> Result {
        let state = &mut self.state;
        let outcome = match kind {
            gl::BUFFER => state.shared.buffers.lock().label(name).map(action),
            gl::TEXTURE => state.shared.textures.lock().label(name).map(action),
            gl::SAMPLER => state.shared.samplers.lock().label(name).map(action),
            gl::RENDERBUFFER => state.shared.renderbuffers.lock().label(name).map(action),
            gl::FRAMEBUFFER => state.framebuffers.objects.label(name).map(action),
            gl::QUERY => state.queries.objects.label(name).map(action),
            gl::VERTEX_ARRAY => state.arrays.label(name).map(action),
            gl::TRANSFORM_FEEDBACK => state.feedbacks.label(name).map(action),
            gl::SHADER | gl::PROGRAM => self.objects().label(name, kind == gl::SHADER).map(action),
            gl::PROGRAM_PIPELINE => state.program.pipelines.label(name).map(action),
            gl::DISPLAY_LIST if !self.is_core() => self.group.lists.lock().label(name).map(action),
            _ => return Err(Error::InvalidEnum),
        };
        outcome.unwrap_or(Err(Error::InvalidValue))
    }
}
