//! Command buffers, their submissions, and what has to live until those end.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk;

use super::barriers::{Barriers, Batch, Scope, Serial};
use super::device::device;
use super::faults::{check, is_lost, lose_device};
use super::objects::{Object, create_command_pool, create_fence};
use super::recorder::Recorder;
use crate::backend::Outcome;

/// An application that never waits would otherwise queue work, and hold its memory, without end.
const MOST_IN_FLIGHT: usize = 8;

/// Another thread may wait for it with no lock held.
pub type SharedFence = Arc<Object<vk::Fence>>;

struct Submission {
    serial: Serial,
    pool: Object<vk::CommandPool>,
    /// The first `used` run in this order.
    buffers: Vec<vk::CommandBuffer>,
    used: usize,
    fence: SharedFence,
}

/// The semaphores of a submission that draws to a window.
#[derive(Clone, Copy)]
pub struct Handover {
    pub wait: vk::Semaphore,
    pub signal: vk::Semaphore,
}

#[derive(Default)]
pub struct Stream {
    submitted: Serial,
    completed: Serial,
    recording: Option<Submission>,
    in_flight: VecDeque<Submission>,
    spare: Vec<Submission>,
    /// Where commands outside a pass go. It is there whenever something is being recorded.
    outside: Option<Recorder>,
    batches: u64,
    pub barriers: Barriers,
    /// How the submission writes buffers, which the host may then read.
    pub buffer_writes: Scope,
    /// The memory that only the end of the submission can free.
    pub held_bytes: usize,
    pub passes: u32,
    /// `glFlush` came within a pass, and is left until that ends.
    pub is_flush_due: bool,
    retired: VecDeque<(Serial, Box<dyn Send>)>,
    /// Counts the times that something retired has been destroyed, after which its handle may come back.
    pub destructions: u64,
}

impl Submission {
    fn new() -> Outcome<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device().physical.queue_family);
        let (pool, fence) = (create_command_pool(&info)?, Arc::new(create_fence(&Default::default())?));
        Ok(Self { serial: Serial::default(), pool, buffers: Vec::new(), used: 0, fence })
    }

    fn reset(&mut self) -> Outcome {
        const DOING: &str = "recording commands";
        self.used = 0;
        // SAFETY: the submission has ended, and no thread waits for the fence.
        unsafe {
            check(device().raw.reset_command_pool(*self.pool, Default::default()), DOING)?;
            check(device().raw.reset_fences(&[**self.fence]), DOING)
        }
    }

    fn begin_buffer(&mut self) -> Outcome<Recorder> {
        const DOING: &str = "recording commands";
        if self.used == self.buffers.len() {
            let info = vk::CommandBufferAllocateInfo::default().command_pool(*self.pool).command_buffer_count(1);
            // SAFETY: the pool is alive, and only the holder of the lock uses it.
            self.buffers.extend(check(unsafe { device().raw.allocate_command_buffers(&info) }, DOING)?);
        }
        let buffer = self.buffers[self.used];
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the buffer is new, or its pool has been reset.
        check(unsafe { device().raw.begin_command_buffer(buffer, &info) }, DOING)?;
        self.used += 1;
        Ok(Recorder(buffer))
    }

    fn submit(&self, handover: Option<Handover>) -> ash::prelude::VkResult<()> {
        let (wait, signal) = (handover.map(|both| both.wait), handover.map(|both| both.signal));
        let stage = handover.map(|_| Scope::COLOR.stages);
        let info = vk::SubmitInfo::default()
            .command_buffers(&self.buffers[..self.used])
            .wait_semaphores(wait.as_slice())
            .wait_dst_stage_mask(stage.as_slice())
            .signal_semaphores(signal.as_slice());
        // SAFETY: the buffers have been ended, the fence is reset, and the lock on the queue is held.
        unsafe { device().raw.queue_submit(device().queue, &[info], **self.fence) }
    }
}

/// Commands that were dropped leave every image's layout unknown, so any failure here is the device's end.
fn end(recorder: Recorder) {
    // SAFETY: the buffer is being recorded, and is in no pass.
    if let Err(error) = unsafe { device().raw.end_command_buffer(recorder.0) } {
        lose_device("recording commands", error);
    }
}

/// False if the time ran out.
pub fn wait_for_fence(fence: &SharedFence, nanoseconds: u64) -> bool {
    // SAFETY: the fence has been submitted, and is not reset while it is shared.
    match unsafe { device().raw.wait_for_fences(&[***fence], true, nanoseconds) } {
        Ok(()) => true,
        Err(vk::Result::TIMEOUT) => false,
        Err(error) => {
            lose_device("waiting for it", error);
            true
        }
    }
}

impl Stream {
    /// That of the commands being recorded.
    #[inline]
    pub fn serial(&self) -> Serial {
        Serial(self.submitted.0 + 1)
    }

    /// That of the last command so far.
    pub fn newest(&self) -> Serial {
        if self.recording.is_some() { self.serial() } else { self.submitted }
    }

    pub fn completed(&self) -> Serial {
        self.completed
    }

    /// That of the next command outside a pass.
    pub fn batch(&self) -> Batch {
        Batch(self.batches + 1)
    }

    fn begin_buffer(&mut self) -> Outcome<Recorder> {
        let recording = match &mut self.recording {
            Some(recording) => recording,
            none => {
                let unshared = self.spare.iter().rposition(|spare| Arc::strong_count(&spare.fence) == 1);
                let mut submission = unshared.map_or_else(Submission::new, |index| Ok(self.spare.remove(index)))?;
                submission.reset()?;
                none.insert(submission)
            }
        };
        recording.begin_buffer()
    }

    /// Makes sure that what is noted of the next accesses can be recorded.
    pub fn begin(&mut self) -> Outcome {
        if self.outside.is_none() {
            self.outside = Some(self.begin_buffer()?);
        }
        Ok(())
    }

    /// For the command outside a pass whose accesses have just been noted.
    pub fn outside(&mut self) -> Recorder {
        let recorder = self.outside.expect("recording has begun");
        self.barriers.record(recorder);
        self.batches += 1;
        recorder
    }

    /// A buffer that runs after all that goes outside until [`Self::end_pass`].
    pub fn begin_pass(&mut self) -> Outcome<(Recorder, Batch)> {
        self.begin()?;
        let (recorder, batch) = (self.begin_buffer()?, self.batch());
        (self.batches, self.passes) = (self.batches + 1, self.passes + 1);
        Ok((recorder, batch))
    }

    /// What comes later goes on in the pass's buffer.
    pub fn end_pass(&mut self, pass: Recorder) {
        let before = self.outside.replace(pass).expect("recording has begun");
        self.barriers.record(before);
        end(before);
    }

    /// No pass is open.
    pub fn submit(&mut self, handover: Option<Handover>) {
        (self.held_bytes, self.passes, self.is_flush_due) = (0, 0, false);
        let last = self.outside.take();
        if let Some(last) = last {
            self.barriers.add(std::mem::take(&mut self.buffer_writes), Scope::HOST);
            self.barriers.record(last);
            end(last);
        }
        self.submitted = self.serial();
        match self.recording.take() {
            Some(mut submission) if last.is_some() && !is_lost() => {
                submission.serial = self.submitted;
                if let Err(error) = submission.submit(handover) {
                    lose_device("submitting commands", error);
                }
                self.in_flight.push_back(submission);
            }
            unused => self.spare.extend(unused),
        }
        match self.in_flight.len().checked_sub(MOST_IN_FLIGHT + 1) {
            Some(oldest) => self.wait_for(self.in_flight[oldest].serial),
            None => self.poll(),
        }
    }

    /// Learns which submissions have ended, and destroys what only they used.
    pub fn poll(&mut self) {
        while let Some(oldest) = self.in_flight.front() {
            if !is_lost() && !wait_for_fence(&oldest.fence, 0) {
                break;
            }
            if is_lost() {
                // Submissions may still run. On a lost device this returns in finite time, with an error.
                // SAFETY: the lock that this is behind also guards the one queue.
                let _ = unsafe { device().raw.device_wait_idle() };
            }
            self.spare.extend(self.in_flight.pop_front());
        }
        self.completed = self.in_flight.front().map_or(self.submitted, |oldest| Serial(oldest.serial.0 - 1));
        while self.retired.front().is_some_and(|(serial, _)| *serial <= self.completed) {
            self.retired.pop_front();
            self.destructions += 1;
        }
    }

    /// Whether the GPU has finished a submission.
    #[inline]
    pub fn has_passed(&mut self, serial: Serial) -> bool {
        if serial > self.completed && serial <= self.submitted {
            self.poll();
        }
        serial <= self.completed
    }

    /// What to wait for, of a serial that has been submitted.
    pub fn fence_of(&self, serial: Serial) -> Option<SharedFence> {
        let last = self.in_flight.iter().rfind(|submission| submission.serial <= serial && !is_lost())?;
        Some(last.fence.clone())
    }

    /// The serial has been submitted.
    pub fn wait_for(&mut self, serial: Serial) {
        while let Some(fence) = self.fence_of(serial) {
            wait_for_fence(&fence, u64::MAX);
            self.poll();
        }
        self.poll();
    }

    pub fn wait_for_submitted(&mut self) {
        self.wait_for(self.submitted);
    }

    /// Drops something once the commands so far have run.
    pub fn retire(&mut self, garbage: impl Send + 'static) {
        self.retired.push_back((self.newest(), Box::new(garbage)));
    }
}
