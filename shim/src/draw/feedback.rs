//! Transform feedback objects. They have the same names on the host.

use rustc_hash::FxHashMap;

use crate::buffer::{Buffer, BufferRange};
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::program::Pinned;
use crate::state::Value;

/// `GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS`, the least that any host has.
pub const FEEDBACK_BUFFERS: usize = 4;

#[derive(Default)]
struct Feedback {
    buffers: [BufferRange; FEEDBACK_BUFFERS],
    /// Whether the buffers changed without the host being told.
    stale: bool,
    /// Between `glBeginTransformFeedback` and its end.
    program: Option<Pinned>,
    paused: bool,
    /// Buffers that were deleted meanwhile. A host may refuse to delete one that it is recording to.
    deleted_while_active: Vec<Buffer>,
}

impl Feedback {
    fn indexed_state(&self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        let range = self.buffers.get(index as usize).ok_or(Error::InvalidValue);
        Some(match pname {
            gl::TRANSFORM_FEEDBACK_BUFFER_BINDING => range.map(|range| range.buffer.name().into()),
            gl::TRANSFORM_FEEDBACK_BUFFER_START => range.map(|range| (range.offset as i64).into()),
            gl::TRANSFORM_FEEDBACK_BUFFER_SIZE => range.map(|range| (range.size.unwrap_or(0) as i64).into()),
            _ => return None,
        })
    }

    fn set_buffer(&mut self, index: GLuint, range: BufferRange) -> Result {
        ensure(self.program.is_none(), Error::InvalidOperation)?;
        let is_aligned = range.offset >= 0 && range.offset % 4 == 0;
        let has_size = range.size.is_none_or(|size| size > 0 && size % 4 == 0);
        ensure(range.buffer.is_none() || (is_aligned && has_size), Error::InvalidValue)?;
        let slot = self.buffers.get_mut(index as usize).ok_or(Error::InvalidValue)?;
        *slot = if range.buffer.is_none() { BufferRange::default() } else { range };
        Ok(())
    }
}

#[derive(Default)]
pub struct Feedbacks {
    bound_name: GLuint,
    bound: Feedback,
    /// The others. A name that was generated and never bound has no object yet.
    parked: FxHashMap<GLuint, Option<Feedback>>,
}

impl Feedbacks {
    pub fn indexed_state(&self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        self.bound.indexed_state(pname, index)
    }

    pub fn forget_buffer(&mut self, buffer: &Buffer) {
        for range in self.bound.buffers.iter_mut().filter(|range| range.buffer.holds(buffer)) {
            *range = BufferRange::default();
            self.bound.stale = true;
            if self.bound.program.is_some() {
                self.bound.deleted_while_active.push(buffer.clone());
            }
        }
    }

    fn get(&mut self, name: GLuint) -> Result<&mut Feedback> {
        let feedback = if name == self.bound_name {
            Some(&mut self.bound)
        } else {
            self.parked.get_mut(&name).and_then(Option::as_mut)
        };
        feedback.ok_or(Error::InvalidOperation)
    }
}

impl Context {
    /// The program that is being recorded now.
    pub fn recording_program(&self) -> Option<&Pinned> {
        let feedback = &self.draw.feedbacks.bound;
        feedback.program.as_ref().filter(|_| !feedback.paused)
    }

    pub fn is_recording(&self) -> bool {
        self.recording_program().is_some()
    }

    /// Whether any object, paused or not, has begun with this program.
    pub fn is_recording_with(&self, program: GLuint) -> bool {
        let feedbacks = &self.draw.feedbacks;
        let mut all = feedbacks.parked.values().flatten().chain([&feedbacks.bound]);
        all.any(|feedback| feedback.program.as_ref().is_some_and(|pinned| pinned.program == program))
    }

    /// Has another context of the share group let go of the programs that this one is recording.
    pub fn leave_recordings(&mut self) {
        let feedbacks = &mut self.draw.feedbacks;
        let all = feedbacks.parked.values_mut().flatten().chain([&mut feedbacks.bound]);
        self.shared.abandoned_recordings.lock().extend(all.filter_map(|feedback| feedback.program.take()));
    }

    /// `glBindBufferBase` and `glBindBufferRange` for transform feedback.
    pub fn bind_feedback_buffer(&mut self, index: GLuint, range: BufferRange) -> Result {
        let feedback = &mut self.draw.feedbacks.bound;
        feedback.set_buffer(index, range)?;
        feedback.buffers[index as usize].bind_on_host(gl::TRANSFORM_FEEDBACK_BUFFER, index);
        Ok(())
    }

    pub fn glBindBufferOffsetEXT(&mut self, target: GLenum, index: GLuint, buffer: GLuint, offset: GLintptr) -> Result {
        ensure(target == gl::TRANSFORM_FEEDBACK_BUFFER, Error::InvalidEnum)?;
        self.bind_feedback_buffer(index, BufferRange { buffer: self.buffer_to_bind(buffer)?, offset, size: None })?;
        self.glBindBuffer(target, buffer)
    }

    pub unsafe fn glGenTransformFeedbacks(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        for name in unsafe { client::output(names, count)? } {
            *name = gles::generate(gles::GenTransformFeedbacks);
            self.draw.feedbacks.parked.insert(*name, None);
        }
        Ok(())
    }

    pub unsafe fn glCreateTransformFeedbacks(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        let names = unsafe { self.glGenTransformFeedbacks(count, names).and_then(|()| client::input(names, count))? };
        self.draw.feedbacks.parked.extend(names.iter().map(|&name| (name, Some(Feedback::default()))));
        Ok(())
    }

    pub unsafe fn glDeleteTransformFeedbacks(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? }.iter().filter(|&&name| name != 0) {
            let is_active = self.draw.feedbacks.get(name).is_ok_and(|feedback| feedback.program.is_some());
            ensure(!is_active, Error::InvalidOperation)?;
            if name == self.draw.feedbacks.bound_name {
                self.glBindTransformFeedback(gl::TRANSFORM_FEEDBACK, 0)?;
            }
            self.draw.feedbacks.parked.remove(&name);
            gles::delete(gles::DeleteTransformFeedbacks, name);
        }
        self.shared.graveyard.collect();
        Ok(())
    }

    pub fn glIsTransformFeedback(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok((name != 0 && self.draw.feedbacks.get(name).is_ok()).into())
    }

    pub fn glBindTransformFeedback(&mut self, target: GLenum, name: GLuint) -> Result {
        ensure(target == gl::TRANSFORM_FEEDBACK, Error::InvalidEnum)?;
        ensure(!self.is_recording(), Error::InvalidOperation)?;
        let feedbacks = &mut self.draw.feedbacks;
        if name != feedbacks.bound_name {
            let feedback = feedbacks.parked.remove(&name).ok_or(Error::InvalidOperation)?.unwrap_or_default();
            feedbacks.parked.insert(feedbacks.bound_name, Some(std::mem::replace(&mut feedbacks.bound, feedback)));
            feedbacks.bound_name = name;
            gles::BindTransformFeedback(target, name);
        }
        Ok(())
    }

    pub fn glBeginTransformFeedback(&mut self, mode: GLenum) -> Result {
        ensure(matches!(mode, gl::POINTS | gl::LINES | gl::TRIANGLES), Error::InvalidEnum)?;
        let feedback = &mut self.draw.feedbacks.bound;
        ensure(feedback.program.is_none(), Error::InvalidOperation)?;
        let stale = std::mem::take(&mut feedback.stale);
        for (mut range, index) in feedback.buffers.clone().into_iter().zip(0..) {
            // ES has no range that runs from an offset to the end.
            let is_open = range.size.is_none() && range.offset != 0;
            if is_open {
                range.size = Some((self.buffer_size(range.buffer.host_name())? as GLsizeiptr - range.offset) & !3);
            }
            if stale || is_open {
                error::checked(|| range.bind_on_host(gl::TRANSFORM_FEEDBACK_BUFFER, index))?;
            }
        }
        let pinned = self.pin_program(mode)?;
        error::checked(|| gles::BeginTransformFeedback(mode))?;
        self.draw.feedbacks.bound.program = Some(pinned);
        Ok(())
    }

    pub fn glEndTransformFeedback(&mut self) -> Result {
        let feedback = &mut self.draw.feedbacks.bound;
        let pinned = feedback.program.take().ok_or(Error::InvalidOperation)?;
        feedback.paused = false;
        feedback.deleted_while_active.clear();
        gles::EndTransformFeedback();
        pinned.release();
        Ok(())
    }

    pub fn glPauseTransformFeedback(&mut self) -> Result {
        ensure(self.is_recording(), Error::InvalidOperation)?;
        self.draw.feedbacks.bound.paused = true;
        gles::PauseTransformFeedback();
        Ok(())
    }

    pub fn glResumeTransformFeedback(&mut self) -> Result {
        let feedback = &mut self.draw.feedbacks.bound;
        let pinned = feedback.program.take_if(|_| feedback.paused).ok_or(Error::InvalidOperation)?;
        let outcome = self.use_pinned_program(&pinned).map(|()| gles::ResumeTransformFeedback());
        let feedback = &mut self.draw.feedbacks.bound;
        (feedback.program, feedback.paused) = (Some(pinned), outcome.is_err());
        outcome
    }

    pub fn glTransformFeedbackBufferBase(&mut self, name: GLuint, index: GLuint, buffer: GLuint) -> Result {
        self.set_feedback_buffer(name, index, buffer, 0, None)
    }

    pub fn glTransformFeedbackBufferRange(
        &mut self,
        name: GLuint,
        index: GLuint,
        buffer: GLuint,
        offset: GLintptr,
        size: GLsizeiptr,
    ) -> Result {
        self.set_feedback_buffer(name, index, buffer, offset, Some(size))
    }

    fn set_feedback_buffer(
        &mut self,
        name: GLuint,
        index: GLuint,
        buffer: GLuint,
        offset: GLintptr,
        size: Option<GLsizeiptr>,
    ) -> Result {
        let buffer = self.buffer_to_attach(buffer).map_err(|_| Error::InvalidValue);
        let feedback = self.draw.feedbacks.get(name)?;
        let range = BufferRange { buffer: buffer?, offset, size };
        feedback.stale = true;
        feedback.set_buffer(index, range)
    }

    pub unsafe fn glGetTransformFeedbackiv(&mut self, name: GLuint, pname: GLenum, out: *mut GLint) -> Result {
        let feedback = self.draw.feedbacks.get(name)?;
        let value = match pname {
            gl::TRANSFORM_FEEDBACK_ACTIVE => feedback.program.is_some(),
            gl::TRANSFORM_FEEDBACK_PAUSED => feedback.paused,
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: the application has room for one value.
        unsafe { client::store(out, value.into()) };
        Ok(())
    }

    pub unsafe fn glGetTransformFeedbacki_v(
        &mut self,
        name: GLuint,
        pname: GLenum,
        index: GLuint,
        out: *mut GLint,
    ) -> Result {
        let value = self.feedback_range_state(name, pname, index, pname == gl::TRANSFORM_FEEDBACK_BUFFER_BINDING)?;
        // SAFETY: the application has room for one value.
        unsafe { value.store(out) };
        Ok(())
    }

    pub unsafe fn glGetTransformFeedbacki64_v(
        &mut self,
        name: GLuint,
        pname: GLenum,
        index: GLuint,
        out: *mut GLint64,
    ) -> Result {
        let value = self.feedback_range_state(name, pname, index, pname != gl::TRANSFORM_FEEDBACK_BUFFER_BINDING)?;
        // SAFETY: the application has room for one value.
        unsafe { value.store(out) };
        Ok(())
    }

    fn feedback_range_state(&mut self, name: GLuint, pname: GLenum, index: GLuint, suits_type: bool) -> Result<Value> {
        self.draw.feedbacks.get(name)?.indexed_state(pname, index).filter(|_| suits_type).ok_or(Error::InvalidEnum)?
    }
}
