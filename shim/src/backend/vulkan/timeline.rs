//! When work is submitted, waits for it, and the end of objects.

use std::num::NonZeroU64;

use super::barriers::Serial;
use super::faults::is_lost;
use super::stream::{Handover, wait_for_fence};
use super::table::Owner;
use super::{Gpu, Vulkan, gpu};
use crate::backend::{Fault, FenceId, QueryId, QueryKind, Resource, Timeline, Wait};

/// Past these, work is submitted before the frame's end, so that its memory comes back and the GPU is not left idle.
const MOST_HELD_BYTES: usize = 48 << 20;
const MOST_PASSES: u32 = 128;

impl Gpu {
    /// Comes between operations, so that none finds its commands split over two submissions.
    #[inline]
    pub(super) fn keep_up(&mut self) {
        let stream = &self.stream;
        let is_due = stream.is_flush_due && self.pass.is_none();
        if is_due || stream.held_bytes > MOST_HELD_BYTES || stream.passes > MOST_PASSES || self.samplers.are_too_many()
        {
            self.submit();
        }
    }

    pub(super) fn submit(&mut self) {
        self.submit_with(None);
    }

    pub(super) fn submit_with(&mut self, handover: Option<Handover>) {
        self.close_pass();
        self.stream.submit(handover);
        self.blocks.trim(&mut self.stream);
        self.samplers.trim(&mut self.stream);
    }

    /// Waits with the lock held, as an operation that reads something back has to.
    pub(super) fn wait_for(&mut self, serial: Serial) {
        if serial == self.stream.serial() {
            self.submit();
        }
        self.stream.wait_for(serial);
    }

    pub(super) fn destroy(&mut self, resource: Resource) {
        match resource {
            Resource::Buffer(id) => self.destroy_buffer(id),
            Resource::Texture(id) => self.destroy_texture(id),
            Resource::Program(id) => self.destroy_program(id),
            Resource::Query(id) => self.destroy_query(id),
            Resource::Capture(id) => self.destroy_capture(id),
            Resource::Fence(_) => {}
        }
    }

    pub(super) fn destroy_all_of(&mut self, owner: Owner) {
        let mut all: Vec<Resource> = self.captures.owned_by(owner).map(Into::into).collect();
        all.extend(self.queries.owned_by(owner).map(Resource::from));
        all.extend(self.programs.owned_by(owner).map(Resource::from));
        all.extend(self.textures.owned_by(owner).map(Resource::from));
        all.extend(self.buffers.owned_by(owner).map(Resource::from));
        if !all.is_empty() {
            all.into_iter().for_each(|resource| self.destroy(resource));
            // No context may be left to submit.
            self.submit();
        }
    }
}

/// Waits with no lock held, so that other contexts go on. The serial has been submitted.
pub fn wait_unlocked(serial: Serial, nanoseconds: u64) -> bool {
    let fence = gpu().stream.fence_of(serial);
    let has_passed = fence.is_none_or(|fence| wait_for_fence(&fence, nanoseconds));
    gpu().stream.poll();
    has_passed
}

/// A fence is its serial, and a number that sets it apart from the others of that submission.
const FENCE_NUMBER_BITS: u32 = 24;

pub fn fence(gpu: &mut Gpu) -> FenceId {
    gpu.stream.is_flush_due = true;
    gpu.bound.fences += 1;
    let number = gpu.bound.fences % ((1 << FENCE_NUMBER_BITS) - 1);
    FenceId(NonZeroU64::MIN.saturating_add(gpu.stream.newest().0 << FENCE_NUMBER_BITS | number))
}

/// Gives the fence's serial, unless it is left unsubmitted.
pub fn submit_for(gpu: &mut Gpu, fence: FenceId, is_urgent: bool) -> Option<Serial> {
    let serial = Serial(fence.0.get() >> FENCE_NUMBER_BITS);
    if serial == gpu.stream.serial() {
        // Games glance at a fence in the middle of a frame, which must not end the pass. One that asks again is waiting.
        let is_glance = !is_urgent && gpu.bound.last_polled.replace(fence) != Some(fence);
        if is_glance && gpu.pass.is_some() {
            return None;
        }
        gpu.submit();
    }
    Some(serial)
}

impl Timeline for Vulkan {
    fn begin_query(&mut self, kind: QueryKind) -> QueryId {
        self.change(|gpu| gpu.begin_query(kind))
    }

    fn end_query(&mut self, query: QueryId) {
        self.change(|gpu| gpu.end_query(query));
    }

    fn query_result(&mut self, query: QueryId, wait: bool) -> Option<u64> {
        let serial = self.with(|gpu| gpu.submit_query(query, wait))?;
        wait_unlocked(serial, if wait { u64::MAX } else { 0 }).then(|| self.with(|gpu| gpu.query_result(query)))
    }

    fn time(&mut self) -> u64 {
        let query = self.begin_query(QueryKind::Timestamp);
        let time = self.query_result(query, true);
        self.destroy(query.into());
        time.unwrap_or(0)
    }

    fn fence(&mut self) -> Result<FenceId, Fault> {
        Ok(self.with(fence))
    }

    fn wait(&mut self, fence: FenceId, wait: Wait) -> bool {
        // All contexts share one queue, so later work follows by itself.
        let Wait::Thread { nanoseconds, .. } = wait else { return false };
        let serial = self.with(|gpu| submit_for(gpu, fence, nanoseconds > 0));
        serial.is_some_and(|serial| wait_unlocked(serial, nanoseconds))
    }

    fn submit(&mut self, wait: bool) {
        let serial = self.with(|gpu| {
            // Only a fence, a query or a swap can tell that a flush was put off, and each of those submits.
            match wait || gpu.pass.is_none() {
                true => gpu.submit(),
                false => gpu.stream.is_flush_due = true,
            }
            gpu.stream.newest()
        });
        if wait {
            wait_unlocked(serial, u64::MAX);
        }
    }

    fn destroy(&mut self, resource: Resource) {
        self.change(|gpu| gpu.destroy(resource));
    }

    fn is_lost(&mut self) -> bool {
        is_lost()
    }

    fn take_fault(&mut self) -> Option<Fault> {
        // Only once, since games read errors until there is none.
        let is_news = is_lost() && !std::mem::replace(&mut self.knows_of_loss, true);
        self.fault.take().or(is_news.then_some(Fault::DeviceLost))
    }
}
