//! Queries. One of Vulkan's cannot outlast a pass, so one of GL's is the sum of several, and of what the host has counted.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk::{self, QueryType};
use rustc_hash::FxHashMap;

use super::Gpu;
use super::barriers::Serial;
use super::device::{device, has, limits};
use super::faults::{check, is_lost};
use super::features::Features;
use super::objects::{Object, create_query_pool};
use super::recorder::Recorder;
use crate::backend::{Outcome, QueryId, QueryKind};
use crate::error::warn_once;

const SLOTS_IN_POOL: u32 = 128;

/// One query of a pool.
#[derive(Clone, Copy)]
pub struct Slot {
    ty: QueryType,
    pool: vk::QueryPool,
    index: u32,
}

#[derive(Default)]
pub struct Slots {
    pools: Vec<Object<vk::QueryPool>>,
    /// Each with the last submission that may use it.
    free: FxHashMap<QueryType, VecDeque<(Serial, Slot)>>,
}

pub struct Query {
    kind: QueryKind,
    total: u64,
    /// A stream's slot holds what was written and what was generated, and may serve a query of each.
    parts: Vec<Arc<Slot>>,
    serial: Serial,
    is_polled: bool,
}

/// Those of a context that have begun and not ended.
#[derive(Clone, Copy, Default)]
pub struct Running {
    pub occlusion: Option<QueryId>,
    pub generated: Option<QueryId>,
    written: Option<QueryId>,
}

/// The occlusion query that a pass is counting for.
#[derive(Default)]
pub struct Counting(Option<(QueryId, Slot)>);

impl Slot {
    pub fn end(&self, recorder: Recorder) {
        recorder.end_query(self.pool, self.index);
    }

    /// The GPU has written it.
    fn read(&self) -> Outcome<[u64; 2]> {
        let (mut values, flags) = ([[0u64; 2]], vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
        // SAFETY: there is room for the two values that a query has at most.
        let result = unsafe { device().raw.get_query_pool_results(self.pool, self.index, &mut values, flags) };
        check(result, "reading a query")?;
        Ok(values[0])
    }
}

impl Counting {
    #[inline]
    pub fn query(&self) -> Option<QueryId> {
        self.0.map(|(query, _)| query)
    }

    pub fn stop(&mut self, recorder: Recorder) {
        self.0.take().inspect(|(_, slot)| slot.end(recorder));
    }
}

impl Gpu {
    /// A slot that is reset before the open pass, as one more part of some queries.
    fn add_part(&mut self, ty: QueryType, queries: &[Option<QueryId>]) -> Outcome<Slot> {
        self.stream.begin()?;
        let Slots { pools, free } = &mut self.query_slots;
        let free = free.entry(ty).or_default();
        if !free.front().is_some_and(|(serial, _)| self.stream.has_passed(*serial)) {
            let info = vk::QueryPoolCreateInfo::default().query_type(ty).query_count(SLOTS_IN_POOL);
            let pool =
                create_query_pool(&info.pipeline_statistics(vk::QueryPipelineStatisticFlags::CLIPPING_INVOCATIONS))?;
            (0..SLOTS_IN_POOL).for_each(|index| free.push_front((Serial::default(), Slot { ty, pool: *pool, index })));
            pools.push(pool);
        }
        let slot = Arc::new(free.pop_front().expect("one is free now").1);
        self.stream.outside().reset_queries(slot.pool, slot.index, 1);
        for &id in queries.iter().flatten() {
            self.queries[id].parts.push(slot.clone());
            self.queries[id].serial = self.stream.serial();
        }
        Ok(*slot)
    }

    fn release(&mut self, parts: Vec<Arc<Slot>>, serial: Serial) {
        for slot in parts.into_iter().filter_map(Arc::into_inner) {
            self.query_slots.free.entry(slot.ty).or_default().push_back((serial, slot));
        }
    }

    fn take_time(&mut self, id: QueryId) {
        let outcome = self.add_part(QueryType::TIMESTAMP, &[Some(id)]).map(|slot| {
            let recorder = self.pass.as_ref().map(|pass| pass.recorder).unwrap_or_else(|| self.stream.outside());
            recorder.write_timestamp(vk::PipelineStageFlags::BOTTOM_OF_PIPE, slot.pool, slot.index);
        });
        self.note(outcome);
    }

    pub(super) fn begin_query(&mut self, kind: QueryKind) -> QueryId {
        let query = Query { kind, total: 0, parts: Vec::new(), serial: Serial::default(), is_polled: false };
        let (id, running) = (self.queries.add(self.context.id, query), &mut self.context.queries);
        match kind {
            QueryKind::Occlusion => running.occlusion = Some(id),
            QueryKind::Generated => running.generated = Some(id),
            QueryKind::Written => running.written = Some(id),
            QueryKind::Elapsed | QueryKind::Timestamp => self.take_time(id),
        }
        id
    }

    pub(super) fn end_query(&mut self, id: QueryId) {
        self.stop_counting(id);
        if self.queries[id].kind == QueryKind::Elapsed {
            self.take_time(id);
        }
    }

    fn stop_counting(&mut self, id: QueryId) {
        let Running { occlusion, generated, written } = &mut self.context.queries;
        [occlusion, generated, written].into_iter().for_each(|running| _ = running.take_if(|running| *running == id));
        if let Some(pass) = self.pass.as_mut().filter(|pass| pass.counting.query() == Some(id)) {
            pass.counting.stop(pass.recorder);
        }
    }

    pub(super) fn destroy_query(&mut self, id: QueryId) {
        self.stop_counting(id);
        if let Some(query) = self.queries.remove(id) {
            self.release(query.parts, query.serial);
        }
    }

    /// Has the open pass count for the running occlusion query, and for no other.
    pub(super) fn count_samples(&mut self) -> Outcome {
        let wanted = self.context.queries.occlusion;
        let Some(pass) = self.pass.as_mut().filter(|pass| pass.counting.query() != wanted) else { return Ok(()) };
        let recorder = pass.recorder;
        pass.counting.stop(recorder);
        if let Some(id) = wanted {
            let slot = self.add_part(QueryType::OCCLUSION, &[wanted])?;
            recorder.begin_query(slot.pool, slot.index, vk::QueryControlFlags::PRECISE);
            self.pass.iter_mut().for_each(|pass| pass.counting = Counting(Some((id, slot))));
        }
        Ok(())
    }

    pub(super) fn add_to_queries(&mut self, generated: u64, written: u64) {
        for (id, count) in [(self.context.queries.generated, generated), (self.context.queries.written, written)] {
            id.into_iter().for_each(|id| self.queries[id].total += count);
        }
    }

    /// For one draw in the open pass, whose stages make their own primitives.
    pub(super) fn begin_counting_primitives(&mut self, is_captured: bool) -> Outcome<Option<Slot>> {
        let Running { generated, written, .. } = self.context.queries;
        let slot = match is_captured {
            true if generated.or(written).is_some() => {
                self.add_part(QueryType::TRANSFORM_FEEDBACK_STREAM_EXT, &[generated, written])?
            }
            _ if generated.is_none() => return Ok(None),
            _ if has(Features::STATISTICS) => self.add_part(QueryType::PIPELINE_STATISTICS, &[generated])?,
            _ => {
                warn_once("counting the primitives of a geometry or tessellation shader outside transform feedback");
                return Ok(None);
            }
        };
        self.pass.iter().for_each(|pass| pass.recorder.begin_query(slot.pool, slot.index, Default::default()));
        Ok(Some(slot))
    }

    /// Gives the submission that has the query's result. A first glance within a pass leaves it unsubmitted.
    pub(super) fn submit_query(&mut self, id: QueryId, is_urgent: bool) -> Option<Serial> {
        let query = &mut self.queries[id];
        let (serial, is_glance) = (query.serial, !is_urgent && !std::mem::replace(&mut query.is_polled, true));
        if serial == self.stream.serial() {
            if is_glance && self.pass.is_some() {
                return None;
            }
            self.submit();
        }
        Some(serial)
    }

    /// Its submission has ended.
    pub(super) fn query_result(&mut self, id: QueryId) -> u64 {
        let query = &mut self.queries[id];
        let (kind, serial, parts) = (query.kind, query.serial, std::mem::take(&mut query.parts));
        let value = |slot: &Arc<Slot>| {
            let is_second = slot.ty == QueryType::TRANSFORM_FEEDBACK_STREAM_EXT && kind == QueryKind::Generated;
            if is_lost() { 0 } else { slot.read().map_or(0, |values| values[usize::from(is_second)]) }
        };
        let ticks = u64::MAX.checked_shr(64 - device().physical.timestamp_bits).unwrap_or(0);
        let nanoseconds = |count: u64| ((count & ticks) as f64 * f64::from(limits().timestamp_period)) as u64;
        query.total += match (kind, &parts[..]) {
            (QueryKind::Timestamp, [time]) => nanoseconds(value(time)),
            (QueryKind::Elapsed, [start, end]) => nanoseconds(value(end).wrapping_sub(value(start))),
            (QueryKind::Elapsed, _) => 0,
            _ => parts.iter().map(value).sum(),
        };
        let total = query.total;
        self.release(parts, serial);
        total
    }
}
