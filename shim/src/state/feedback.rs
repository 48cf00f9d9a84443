//! Transform feedback objects.

use std::sync::Arc;

use super::buffer::BufferRange;
use super::names::Containers;
use super::program::Executable;
use super::{State, Value};
use crate::backend::{CAPTURE_BUFFERS, CaptureId, Topology};
use crate::error::{Error, Result};
use crate::gl::{self, types::*};

pub type Feedbacks = Containers<Feedback>;

#[derive(Default)]
pub struct Feedback {
    pub buffers: [BufferRange; CAPTURE_BUFFERS],
    /// Between `glBeginTransformFeedback` and its end.
    pub recording: Option<Recording>,
}

pub struct Recording {
    pub capture: CaptureId,
    pub topology: Topology,
    pub is_paused: bool,
    pub program: GLuint,
    pub executable: Arc<Executable>,
    /// The variant that it began with. A capture allows no other.
    pub variant: usize,
    /// The application may delete these meanwhile.
    pub _buffers: [BufferRange; CAPTURE_BUFFERS],
}

impl Feedback {
    pub fn indexed_state(&self, pname: GLenum, index: usize) -> Option<Result<Value>> {
        let names = [
            gl::TRANSFORM_FEEDBACK_BUFFER_BINDING,
            gl::TRANSFORM_FEEDBACK_BUFFER_START,
            gl::TRANSFORM_FEEDBACK_BUFFER_SIZE,
        ];
        let value = || self.buffers.get(index).and_then(|range| range.state(names, pname)).ok_or(Error::InvalidValue);
        names.contains(&pname).then(value)
    }

    pub fn state(&self, pname: GLenum) -> Option<bool> {
        match pname {
            gl::TRANSFORM_FEEDBACK_ACTIVE => Some(self.recording.is_some()),
            gl::TRANSFORM_FEEDBACK_PAUSED => Some(self.recording.as_ref().is_some_and(|recording| recording.is_paused)),
            _ => None,
        }
    }
}

impl State {
    /// What draws are being recorded by now.
    pub fn recording(&self) -> Option<&Recording> {
        self.feedbacks.bound().recording.as_ref().filter(|recording| !recording.is_paused)
    }

    /// Whether any object, paused or not, has begun with this program.
    pub fn is_recording_with(&self, program: GLuint) -> bool {
        self.feedbacks.all().filter_map(|feedback| feedback.recording.as_ref()).any(|own| own.program == program)
    }
}
