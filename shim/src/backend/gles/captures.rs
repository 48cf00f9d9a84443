//! Each capture has a transform feedback object, which runs only during the draws that name it.

use super::bindings::bind_slice;
use super::check::attempt;
use super::host;
use super::names::{HostName, handle};
use crate::backend::{BufferSlice, CAPTURE_BUFFERS, CaptureId, Outcome, Topology};
use crate::gl::{self, types::*};

#[derive(Default)]
pub struct HostCaptures {
    bound: Option<CaptureId>,
    running: Option<CaptureId>,
    spare: Vec<GLuint>,
}

impl HostCaptures {
    /// The capture's program is current.
    pub fn begin(&mut self, topology: Topology, buffers: &[Option<BufferSlice>]) -> Outcome<CaptureId> {
        let name = self.spare.pop().unwrap_or_else(|| host::generate(host::GenTransformFeedbacks));
        let capture = CaptureId(handle(name, 0));
        self.bind(capture);
        for (index, &slice) in buffers.iter().enumerate().filter(|(_, slice)| slice.is_some()) {
            bind_slice(gl::TRANSFORM_FEEDBACK_BUFFER, index, slice);
        }
        attempt(|| host::BeginTransformFeedback(topology.gl())).inspect_err(|_| self.recycle(capture))?;
        self.running = Some(capture);
        Ok(capture)
    }

    #[inline]
    pub fn pause(&mut self) {
        if self.running.take().is_some() {
            host::PauseTransformFeedback();
        }
    }

    /// Mesa takes no names to record while a recording is bound, even a paused one.
    pub fn unbind(&mut self) {
        if self.bound.take().is_some() {
            self.pause();
            host::BindTransformFeedback(gl::TRANSFORM_FEEDBACK, 0);
        }
    }

    fn bind(&mut self, capture: CaptureId) {
        if self.bound != Some(capture) {
            self.pause();
            host::BindTransformFeedback(gl::TRANSFORM_FEEDBACK, capture.name());
            self.bound = Some(capture);
        }
    }

    /// The capture's program is current.
    #[inline]
    pub fn run(&mut self, capture: Option<CaptureId>) {
        if self.running == capture {
            return;
        }
        self.pause();
        if let Some(capture) = capture {
            self.bind(capture);
            host::ResumeTransformFeedback();
        }
        self.running = capture;
    }

    pub fn end(&mut self, capture: CaptureId) {
        self.bind(capture);
        host::EndTransformFeedback();
        self.running = None;
        self.recycle(capture);
    }

    /// The object is bound, and would otherwise keep its buffers' memory.
    fn recycle(&mut self, capture: CaptureId) {
        (0..CAPTURE_BUFFERS).for_each(|index| bind_slice(gl::TRANSFORM_FEEDBACK_BUFFER, index, None));
        self.spare.push(capture.name());
    }
}
