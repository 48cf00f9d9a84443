//! Measuring. A device runs one query of each kind at a time, so that is cut into segments, and each goes to the
//! measurements that were listening: the application's queries, and the counts of transform feedback.

use std::sync::Arc;

use glslate::emulation::Counting;

use super::Renderer;
use crate::backend::{Abilities, Barriers, BufferId, QueryId, QueryKind, Usage, caps};
use crate::error::{self, Result};
use crate::state::query::{Measurement, Query, QueryTarget};

const PRIMITIVE_KINDS: &[QueryKind] = &[QueryKind::Generated, QueryKind::Written];

/// Where a draw is that needs a pass of its own to count its samples.
#[derive(Clone, Copy, Default)]
pub enum Phase {
    #[default]
    Usual,
    Tallying,
    Counted,
}

#[derive(Clone, Copy, PartialEq)]
enum Listener {
    Query(QueryTarget, u32),
    /// The primitives that are recorded of this stream.
    Capture(u32),
}

#[derive(Default)]
pub struct RunningQueries {
    listeners: Vec<(Listener, Measurement)>,
    /// These two are by [`QueryKind`].
    segments: [Option<QueryId>; 5],
    is_hidden: [bool; 5],
    /// The vertex stream that draws emit.
    pub stream: u32,
    is_recording: bool,
    pub phase: Phase,
}

impl Listener {
    fn hears(self, kind: QueryKind, stream: u32, is_recording: bool) -> bool {
        match self {
            Self::Capture(own) => kind == QueryKind::Written && own == stream,
            Self::Query(target, own) => {
                let has_stream = !target.is_by_stream() || own == stream;
                target.kinds().contains(&kind) && has_stream && (is_recording || !target.is_overflow())
            }
        }
    }
}

impl RunningQueries {
    /// The buffer that the next draw is to count its samples in.
    pub fn sample_counter(&self) -> Option<BufferId> {
        self.listeners.iter().find_map(|(_, measurement)| Some(measurement.counter.as_ref()?.id()))
    }

    /// How the next draw's shader is to count, if at all.
    pub fn sample_counting(&self) -> Option<Counting> {
        match self.phase {
            _ if self.sample_counter().is_none() => None,
            Phase::Usual => Some(Counting::WhileDrawing),
            Phase::Tallying => Some(Counting::Tally),
            Phase::Counted => None,
        }
    }

    pub fn counts_stream(&self, stream: u32) -> bool {
        self.listeners.iter().any(|(listener, _)| *listener == Listener::Query(QueryTarget::Generated, stream))
    }

    fn hearing(&mut self, kind: QueryKind) -> impl Iterator<Item = &mut Measurement> {
        let (stream, is_recording) = (self.stream, self.is_recording);
        let hearing = self.listeners.iter_mut().filter(move |(own, _)| own.hears(kind, stream, is_recording));
        hearing.map(|(_, measurement)| measurement)
    }

    fn remove(&mut self, listener: Listener) -> Measurement {
        let position = self.listeners.iter().position(|(own, _)| *own == listener);
        position.map(|position| self.listeners.swap_remove(position).1).unwrap_or_default()
    }
}

impl Renderer {
    /// Ends the segments of these kinds, changes who listens, and starts those that are then wanted.
    fn between_segments<T>(&mut self, kinds: &[QueryKind], change: impl FnOnce(&mut RunningQueries) -> T) -> T {
        let queries = &mut self.queries;
        for &kind in kinds {
            let Some(segment) = queries.segments[kind as usize].take().map(Arc::new) else { continue };
            self.backend.end_query(*segment);
            queries.hearing(kind).for_each(|measurement| measurement.segments.push((kind, segment.clone())));
        }
        let value = change(queries);
        for &kind in kinds {
            if !queries.is_hidden[kind as usize] && queries.hearing(kind).next().is_some() {
                queries.segments[kind as usize] = Some(self.backend.begin_query(kind));
            }
        }
        value
    }

    /// Forgets a query's last result, and starts to measure. A timestamp is taken at once.
    pub fn begin_query(&mut self, query: &mut Query) -> Result {
        let (kinds, mut measurement) = (query.target.kinds(), std::mem::take(&mut query.measurement));
        self.forget_segments(&mut measurement);
        if query.target == QueryTarget::Samples && !caps().has(Abilities::EXACT_SAMPLES) {
            self.restart_counter(&mut measurement)?;
        }
        match *kinds {
            [] => error::warn_once("a query whose counter has no bits, such as a pipeline statistic; the result is 0"),
            [kind @ QueryKind::Timestamp] => {
                query.measurement.segments.push((kind, Arc::new(self.backend.begin_query(kind))));
            }
            _ => {
                let listener = Listener::Query(query.target, query.stream);
                self.between_segments(kinds, |queries| queries.listeners.push((listener, measurement)));
            }
        }
        Ok(())
    }

    pub fn end_query(&mut self, query: &mut Query) {
        let listener = Listener::Query(query.target, query.stream);
        query.measurement = self.between_segments(query.target.kinds(), |queries| queries.remove(listener));
    }

    /// Goes on with each stream's count of recorded primitives.
    pub(super) fn resume_counts<'a>(&mut self, streams: impl Iterator<Item = (u32, &'a mut Measurement)>) {
        self.between_segments(PRIMITIVE_KINDS, |queries| {
            queries.is_recording = true;
            queries.listeners.extend(streams.map(|(number, own)| (Listener::Capture(number), std::mem::take(own))));
        });
    }

    pub(super) fn pause_counts<'a>(&mut self, streams: impl Iterator<Item = (u32, &'a mut Measurement)>) {
        self.between_segments(PRIMITIVE_KINDS, |queries| {
            queries.is_recording = false;
            streams.for_each(|(number, own)| *own = queries.remove(Listener::Capture(number)));
        });
    }

    pub(super) fn measure_stream(&mut self, stream: u32) {
        if self.queries.stream != stream {
            self.between_segments(PRIMITIVE_KINDS, |queries| queries.stream = stream);
        }
    }

    pub fn forget_segments(&mut self, measurement: &mut Measurement) {
        let unshared = measurement.segments.drain(..).filter_map(|(_, segment)| Arc::into_inner(segment));
        unshared.for_each(|segment| self.backend.destroy(segment.into()));
    }

    fn restart_counter(&mut self, measurement: &mut Measurement) -> Result {
        if caps().limits.fragment_storage_blocks == 0 {
            error::warn_once("counting samples on a device with no storage buffers; GL_SAMPLES_PASSED gives 0 or 1");
            return Ok(());
        }
        let counter = measurement.counter.get_or_insert_with(|| self.new_buffer()).id();
        // The last use of the query may still be counting.
        self.backend.barrier(Barriers::BUFFER_COPIES, false);
        self.reallocate(counter, 4, Usage::DynamicRead, Some(&[0; 4]))
    }

    /// The sum of a measurement's segments of one kind.
    pub(super) fn total(&mut self, measurement: &Measurement, kind: QueryKind, wait: bool) -> Option<u64> {
        let segments = measurement.segments.iter().filter(|(own, _)| *own == kind);
        segments.map(|(_, segment)| self.backend.query_result(**segment, wait)).sum()
    }

    /// For an occlusion query, only whether any sample passed, unless the device counts them.
    pub fn rough_result(&mut self, query: &Query, wait: bool) -> Option<u64> {
        let mut total = |kind| self.total(&query.measurement, kind, wait);
        let is_counted = query.target == QueryTarget::Samples && caps().has(Abilities::EXACT_SAMPLES);
        match *query.target.kinds() {
            [generated, written] => Some((total(generated)? > total(written)?).into()),
            [kind @ QueryKind::Occlusion] if !is_counted => Some(total(kind)?.min(1)),
            [kind] => total(kind),
            _ => Some(0),
        }
    }

    pub fn exact_result(&mut self, query: &Query, wait: bool) -> Result<Option<u64>> {
        let rough = self.rough_result(query, wait);
        let Some(counter) = query.measurement.counter.as_ref().filter(|_| rough > Some(0)) else { return Ok(rough) };
        let mut count = [0; 4];
        self.backend.barrier(Barriers::BUFFER_COPIES, false);
        self.backend.read_buffer(counter.id(), 0, &mut count)?;
        Ok(rough.max(Some(u32::from_ne_bytes(count).into())))
    }

    /// Runs draws that a query of this kind must not count.
    pub(super) fn unseen_by<T>(&mut self, kind: QueryKind, draws: impl FnOnce(&mut Self) -> T) -> T {
        let hide = |renderer: &mut Self, is_hidden| {
            renderer.between_segments(&[kind], |own| std::mem::replace(&mut own.is_hidden[kind as usize], is_hidden))
        };
        let was_hidden = hide(self, true);
        let value = draws(self);
        hide(self, was_hidden);
        value
    }

    /// Runs draws of ours, which the application's queries must not count.
    pub(super) fn apart_from_queries<T>(&mut self, draws: impl FnOnce(&mut Self) -> T) -> T {
        self.unseen_by(QueryKind::Occlusion, |renderer| renderer.unseen_by(QueryKind::Generated, draws))
    }
}
