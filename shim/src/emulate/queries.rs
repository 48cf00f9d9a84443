//! What a query needs beside the device's own: a counter for exact sample counts, and pauses around draws of ours.

use glslate::emulation::Counting;

use super::Renderer;
use crate::backend::{Abilities, Barriers, BufferId, QueryId, QueryKind, Usage, caps};
use crate::error::{self, Result};
use crate::state::query::{Measurement, Query, QueryTarget};

/// Where a draw is that needs a pass of its own to count its samples.
#[derive(Clone, Copy, Default)]
pub enum Phase {
    #[default]
    Usual,
    Tallying,
    Counted,
}

#[derive(Default)]
pub struct RunningQueries {
    /// By [`QueryKind`]: what has been measured, and the segment that runs unless it is paused.
    running: [Option<(Measurement, Option<QueryId>)>; 5],
    pub phase: Phase,
}

impl RunningQueries {
    /// The buffer that the next draw is to count its samples in.
    pub fn sample_counter(&self) -> Option<BufferId> {
        Some(self.running[QueryKind::Occlusion as usize].as_ref()?.0.counter.as_ref()?.id())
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
}

impl Renderer {
    /// Forgets a query's last result, and starts to measure. A timestamp is taken at once.
    pub fn begin_query(&mut self, query: &mut Query) -> Result {
        let (kind, mut measurement) = (query.target.kind(), std::mem::take(&mut query.measurement));
        self.forget_segments(&mut measurement);
        if !query.target.is_on_device() {
            error::warn_once("timer queries, or counting generated primitives; the result is 0");
            return Ok(());
        }
        if query.target == QueryTarget::Samples && !caps().has(Abilities::EXACT_SAMPLES) {
            self.restart_counter(&mut measurement)?;
        }
        let segment = self.backend.begin_query(kind);
        match kind {
            QueryKind::Timestamp => query.measurement.segments.push(segment),
            _ => self.queries.running[kind as usize] = Some((measurement, Some(segment))),
        }
        Ok(())
    }

    pub fn end_query(&mut self, query: &mut Query) {
        let kind = query.target.kind();
        self.pause(kind);
        if let Some((measurement, _)) = self.queries.running[kind as usize].take() {
            query.measurement = measurement;
        }
    }

    pub fn forget_segments(&mut self, measurement: &mut Measurement) {
        measurement.segments.drain(..).for_each(|segment| self.backend.destroy(segment.into()));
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

    /// For an occlusion query, only whether any sample passed, unless the device counts them.
    pub fn rough_result(&mut self, query: &Query, wait: bool) -> Option<u64> {
        let segments = query.measurement.segments.iter();
        let total = segments.map(|&segment| self.backend.query_result(segment, wait)).sum::<Option<u64>>()?;
        let is_counted = query.target == QueryTarget::Samples && caps().has(Abilities::EXACT_SAMPLES);
        Some(if query.target.kind() == QueryKind::Occlusion && !is_counted { total.min(1) } else { total })
    }

    pub fn exact_result(&mut self, query: &Query, wait: bool) -> Result<Option<u64>> {
        let rough = self.rough_result(query, wait);
        let Some(counter) = query.measurement.counter.as_ref().filter(|_| rough > Some(0)) else { return Ok(rough) };
        let mut count = [0; 4];
        self.backend.barrier(Barriers::BUFFER_COPIES, false);
        self.backend.read_buffer(counter.id(), 0, &mut count)?;
        Ok(rough.max(Some(u32::from_ne_bytes(count).into())))
    }

    /// True if it was running.
    fn pause(&mut self, kind: QueryKind) -> bool {
        let Some((measurement, segment)) = &mut self.queries.running[kind as usize] else { return false };
        let Some(segment) = segment.take() else { return false };
        self.backend.end_query(segment);
        measurement.segments.push(segment);
        true
    }

    /// Runs draws that a query of this kind must not count.
    pub(super) fn unseen_by<T>(&mut self, kind: QueryKind, draws: impl FnOnce(&mut Self) -> T) -> T {
        let was_running = self.pause(kind);
        let value = draws(self);
        if let Some((_, segment)) = self.queries.running[kind as usize].as_mut().filter(|_| was_running) {
            *segment = Some(self.backend.begin_query(kind));
        }
        value
    }

    /// Runs draws of ours, which the application's queries must not count.
    pub(super) fn apart_from_queries<T>(&mut self, draws: impl FnOnce(&mut Self) -> T) -> T {
        self.unseen_by(QueryKind::Occlusion, |renderer| renderer.unseen_by(QueryKind::Generated, draws))
    }
}
