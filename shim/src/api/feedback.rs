//! Transform feedback.

use std::sync::Arc;

use crate::api::Context;
use crate::api::forms::generate;
use crate::backend::{BufferSlice, CAPTURE_BUFFERS, Dirty, Topology};
use crate::client;
use crate::emulate::RecordedDraw;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::buffer::BufferRange;
use crate::state::feedback::{Feedback, VERTEX_STREAMS};

fn set_buffer(feedback: &mut Feedback, index: GLuint, range: BufferRange) -> Result {
    ensure(feedback.recording.is_none(), Error::InvalidOperation)?;
    ensure(
        range.offset.is_multiple_of(4) && range.size.is_none_or(|size| size.is_multiple_of(4)),
        Error::InvalidValue,
    )?;
    *feedback.buffers.get_mut(index as usize).ok_or(Error::InvalidValue)? = range;
    Ok(())
}

/// The whole words of a range that its buffer has now.
fn recorded_slice(range: &BufferRange) -> Option<BufferSlice> {
    let size = Some(range.available() & !3).filter(|&size| size > 0);
    range.slice().map(|slice| BufferSlice { size: size.or(slice.size), ..slice })
}

impl Context {
    /// `glBindBufferBase` and `glBindBufferRange` for transform feedback.
    pub(super) fn bind_feedback_buffer(&mut self, index: GLuint, range: BufferRange) -> Result {
        set_buffer(self.state.feedbacks.bound_mut(), index, range)
    }

    pub fn glBindBufferOffsetEXT(&mut self, target: GLenum, index: GLuint, buffer: GLuint, offset: GLintptr) -> Result {
        ensure(target == gl::TRANSFORM_FEEDBACK_BUFFER, Error::InvalidEnum)?;
        let range =
            BufferRange { offset: client::size(offset)?, size: None, buffer: self.buffer_to_bind(buffer)?.exposed() };
        self.bind_feedback_buffer(index, range)?;
        self.glBindBuffer(target, buffer)
    }

    pub unsafe fn glGenTransformFeedbacks(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.feedbacks.add(false)) }
    }

    pub unsafe fn glCreateTransformFeedbacks(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.feedbacks.add(true)) }
    }

    pub unsafe fn glDeleteTransformFeedbacks(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        let (names, feedbacks) = (unsafe { client::input(names, count)? }, &mut self.state.feedbacks);
        let is_active =
            |&name: &GLuint| name != 0 && feedbacks.get(name).is_some_and(|feedback| feedback.recording.is_some());
        ensure(!names.iter().any(is_active), Error::InvalidOperation)?;
        for &name in names.iter().filter(|&&name| name != 0) {
            self.renderer.forget_recorded(feedbacks.get_mut(name).and_then(|feedback| feedback.recorded.take()));
            feedbacks.delete(name);
        }
        self.collect_garbage();
        Ok(())
    }

    pub fn glIsTransformFeedback(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok((name != 0 && self.feedback(name).is_ok()).into())
    }

    pub fn glBindTransformFeedback(&mut self, target: GLenum, name: GLuint) -> Result {
        ensure(target == gl::TRANSFORM_FEEDBACK, Error::InvalidEnum)?;
        ensure(self.state.recording().is_none() && self.state.feedbacks.bind(name), Error::InvalidOperation)
    }

    pub fn glBeginTransformFeedback(&mut self, mode: GLenum) -> Result {
        ensure(matches!(mode, gl::POINTS | gl::LINES | gl::TRIANGLES), Error::InvalidEnum)?;
        let (feedback, executable) = (self.state.feedbacks.bound(), self.state.program.executable.as_ref());
        let captures = &executable.ok_or(Error::InvalidOperation)?.reflection.captures;
        ensure(
            feedback.recording.is_none() && captures.iter().any(|capture| capture.ty.is_some()),
            Error::InvalidOperation,
        )?;
        let mut slices = [None; CAPTURE_BUFFERS];
        for index in captures.iter().filter(|capture| capture.len > 0).map(|capture| capture.buffer as usize) {
            let range = feedback.buffers.get(index).ok_or(Error::InvalidOperation)?;
            range.buffer.get().ok_or(Error::InvalidOperation)?.check_unmapped()?;
            slices[index] = recorded_slice(range);
        }
        let mut recording = self.renderer.begin_recording(&mut self.state, Topology::from_gl(mode)?, &slices)?;
        let outcome = self.renderer.resume_recording(&mut recording);
        self.state.feedbacks.bound_mut().recording = Some(recording);
        outcome
    }

    pub fn glEndTransformFeedback(&mut self) -> Result {
        let feedback = self.state.feedbacks.bound_mut();
        let mut recording = feedback.recording.take().ok_or(Error::InvalidOperation)?;
        let outcome = if recording.is_paused { Ok(()) } else { self.renderer.pause_recording(&mut recording) };
        let earlier = feedback.recorded.replace(self.renderer.end_recording(recording));
        self.renderer.forget_recorded(earlier);
        self.state.dirty |= Dirty::VARIANT;
        outcome
    }

    pub fn glPauseTransformFeedback(&mut self) -> Result {
        let recording = self.state.feedbacks.bound_mut().recording.as_mut().filter(|recording| !recording.is_paused);
        self.state.dirty |= Dirty::VARIANT;
        self.renderer.pause_recording(recording.ok_or(Error::InvalidOperation)?)
    }

    pub fn glResumeTransformFeedback(&mut self) -> Result {
        let state = &mut self.state;
        let recording = state.feedbacks.bound_mut().recording.as_mut().ok_or(Error::InvalidOperation)?;
        let is_current = state.program.executable.as_ref().is_some_and(|own| Arc::ptr_eq(own, &recording.executable));
        ensure(recording.is_paused && is_current, Error::InvalidOperation)?;
        state.dirty |= Dirty::VARIANT;
        self.renderer.resume_recording(recording)
    }

    pub unsafe fn glDrawTransformFeedback(&mut self, mode: GLenum, name: GLuint) -> Result {
        // SAFETY: the same contract.
        unsafe { self.glDrawTransformFeedbackStreamInstanced(mode, name, 0, 1) }
    }

    pub unsafe fn glDrawTransformFeedbackInstanced(
        &mut self,
        mode: GLenum,
        name: GLuint,
        instances: GLsizei,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe { self.glDrawTransformFeedbackStreamInstanced(mode, name, 0, instances) }
    }

    pub unsafe fn glDrawTransformFeedbackStream(&mut self, mode: GLenum, name: GLuint, stream: GLuint) -> Result {
        // SAFETY: the same contract.
        unsafe { self.glDrawTransformFeedbackStreamInstanced(mode, name, stream, 1) }
    }

    pub unsafe fn glDrawTransformFeedbackStreamInstanced(
        &mut self,
        mode: GLenum,
        name: GLuint,
        stream: GLuint,
        instances: GLsizei,
    ) -> Result {
        let (topology, instances) = (self.check_draw(mode)?, client::size(instances)? as u32);
        let feedback = self.state.feedbacks.get(name).filter(|_| stream < VERTEX_STREAMS).ok_or(Error::InvalidValue)?;
        let recorded = feedback.recorded.as_ref().ok_or(Error::InvalidOperation)?.iter().find(|row| row.0 == stream);
        let Some(((_, recorded), topology)) = recorded.zip(topology) else { return Ok(()) };
        let draw = self.renderer.draw_of(recorded, instances)?;
        // SAFETY: the application keeps what it draws from.
        unsafe {
            match draw {
                RecordedDraw::Known(draw) => self.draw_all(mode, None, std::iter::once(draw)),
                RecordedDraw::Indirect(command) => self.renderer.draw_command(&mut self.state, topology, &command),
            }
        }
    }

    pub fn glTransformFeedbackBufferBase(&mut self, name: GLuint, index: GLuint, buffer: GLuint) -> Result {
        let buffer = self.buffer_to_attach(buffer).map_err(|_| Error::InvalidValue);
        set_buffer(self.feedback(name)?, index, BufferRange::whole(buffer?.exposed()))
    }

    pub fn glTransformFeedbackBufferRange(
        &mut self,
        name: GLuint,
        index: GLuint,
        buffer: GLuint,
        offset: GLintptr,
        size: GLsizeiptr,
    ) -> Result {
        let buffer = self.buffer_to_attach(buffer).map_err(|_| Error::InvalidValue);
        set_buffer(self.feedback(name)?, index, BufferRange::part(buffer?.exposed(), offset, size)?)
    }

    pub unsafe fn glGetTransformFeedbackiv(&mut self, name: GLuint, pname: GLenum, out: *mut GLint) -> Result {
        let value = self.feedback(name)?.state(pname).ok_or(Error::InvalidEnum)?;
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
        self.feedback(name)?.indexed_state(pname, index as usize).filter(|_| suits_type).ok_or(Error::InvalidEnum)?
    }

    fn feedback(&mut self, name: GLuint) -> Result<&mut Feedback> {
        self.state.feedbacks.get_mut(name).ok_or(Error::InvalidOperation)
    }
}
