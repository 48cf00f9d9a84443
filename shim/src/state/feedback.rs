//! Transform feedback objects.

use std::sync::Arc;

use smallvec::SmallVec;

use super::buffer::BufferRange;
use super::names::Containers;
use super::program::Executable;
use super::query::Measurement;
use super::{Owned, State, Value};
use crate::backend::{BufferId, CAPTURE_BUFFERS, CaptureId, Topology};
use crate::error::{Error, Result};
use crate::gl::{self, types::*};

/// `GL_MAX_VERTEX_STREAMS`
pub const VERTEX_STREAMS: u32 = 4;

pub type Feedbacks = Containers<Feedback>;

#[derive(Default)]
pub struct Feedback {
    pub buffers: [BufferRange; CAPTURE_BUFFERS],
    /// Between `glBeginTransformFeedback` and its end.
    pub recording: Option<Recording>,
    /// By stream, what the last recording has left, if one has ended.
    pub recorded: Option<Vec<(u32, Recorded)>>,
}

pub struct Recording {
    pub topology: Topology,
    pub is_paused: bool,
    pub program: GLuint,
    pub executable: Arc<Executable>,
    /// Those that have something to record. There is at least one.
    pub streams: SmallVec<[RecordedStream; 1]>,
    /// The application may delete these meanwhile.
    pub _buffers: [BufferRange; CAPTURE_BUFFERS],
}

pub struct RecordedStream {
    pub number: u32,
    pub capture: CaptureId,
    /// The variant that it began with. A capture allows no other.
    pub variant: usize,
    /// The primitives that were written up to the last pause.
    pub written: Measurement,
    pub packed: Option<Packed>,
}

/// A buffer of ours that a device records to, with no gaps, since it cannot lay the values out as the application wants.
pub struct Packed {
    pub buffer: Owned<BufferId>,
    pub vertices: u32,
    pub stride: u32,
    pub values: Vec<PackedValue>,
}

/// Where one value lies in the application's buffer, and in a vertex of ours. All is in words, as in [`Packed`].
pub struct PackedValue {
    pub buffer: BufferId,
    pub first: u32,
    pub stride: u32,
    pub packed_offset: u32,
    pub length: u32,
}

/// How many vertices a stream has recorded.
pub enum Recorded {
    /// Each primitive has this many.
    Primitives(Measurement, u32),
    /// The buffer's first word is a count of bytes, and each vertex has this many.
    Bytes(Owned<BufferId>, u32),
}

impl Recording {
    pub fn stream(&self, number: u32) -> Option<&RecordedStream> {
        self.streams.iter().find(|stream| stream.number == number)
    }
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
