//! Which barriers an access needs. Each buffer and image has a [`Tracker`], and a barrier names only the stages that
//! have used it.

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stages};

use super::recorder::Recorder;

/// Counts submissions. The first is 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Serial(pub u64);

/// Counts the stretches of commands that have no barrier within: a render pass, or one command outside any.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Batch(pub u64);

/// Where a command goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Pass,
    /// Before the open pass, if there is one.
    Outside,
}

#[derive(Clone, Copy)]
pub struct Moment {
    pub serial: Serial,
    pub batch: Batch,
    pub place: Place,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Scope {
    pub stages: Stages,
    pub access: Access,
}

const fn scope(stages: &[Stages], accesses: &[Access]) -> Scope {
    let (mut stage_bits, mut access_bits, mut index) = (0, 0, 0);
    while index < stages.len() + accesses.len() {
        match index < stages.len() {
            true => stage_bits |= stages[index].as_raw(),
            false => access_bits |= accesses[index - stages.len()].as_raw(),
        }
        index += 1;
    }
    Scope { stages: Stages::from_raw(stage_bits), access: Access::from_raw(access_bits) }
}

impl Scope {
    pub const COPY_SOURCE: Self = scope(&[Stages::TRANSFER], &[Access::TRANSFER_READ]);
    pub const COPY_TARGET: Self = scope(&[Stages::TRANSFER], &[Access::TRANSFER_WRITE]);
    pub const VERTICES: Self = scope(&[Stages::VERTEX_INPUT], &[Access::VERTEX_ATTRIBUTE_READ]);
    pub const INDICES: Self = scope(&[Stages::VERTEX_INPUT], &[Access::INDEX_READ]);
    pub const COMMANDS: Self = scope(&[Stages::DRAW_INDIRECT], &[Access::INDIRECT_COMMAND_READ]);
    pub const HOST: Self = scope(&[Stages::HOST], &[Access::HOST_READ, Access::HOST_WRITE]);
    pub const COLOR: Self =
        scope(&[Stages::COLOR_ATTACHMENT_OUTPUT], &[Access::COLOR_ATTACHMENT_READ, Access::COLOR_ATTACHMENT_WRITE]);
    pub const DEPTH_STENCIL: Self = scope(
        &[Stages::EARLY_FRAGMENT_TESTS, Stages::LATE_FRAGMENT_TESTS],
        &[Access::DEPTH_STENCIL_ATTACHMENT_READ, Access::DEPTH_STENCIL_ATTACHMENT_WRITE],
    );
    pub const CAPTURE: Self = scope(&[Stages::TRANSFORM_FEEDBACK_EXT], &[Access::TRANSFORM_FEEDBACK_WRITE_EXT]);
    pub const CAPTURE_COUNTERS: Self = scope(
        &[Stages::TRANSFORM_FEEDBACK_EXT, Stages::DRAW_INDIRECT],
        &[Access::TRANSFORM_FEEDBACK_COUNTER_READ_EXT, Access::TRANSFORM_FEEDBACK_COUNTER_WRITE_EXT],
    );
    /// A semaphore follows, so nothing need wait but that.
    pub const PRESENT: Self = scope(&[Stages::BOTTOM_OF_PIPE], &[]);

    const WRITES: Access = scope(
        &[],
        &[
            Access::SHADER_WRITE,
            Access::TRANSFER_WRITE,
            Access::COLOR_ATTACHMENT_WRITE,
            Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
            Access::TRANSFORM_FEEDBACK_WRITE_EXT,
            Access::TRANSFORM_FEEDBACK_COUNTER_WRITE_EXT,
        ],
    )
    .access;

    pub fn of_shaders(shaders: vk::ShaderStageFlags, access: Access) -> Self {
        use vk::ShaderStageFlags as Shaders;
        let all = [
            (Shaders::VERTEX, Stages::VERTEX_SHADER),
            (Shaders::TESSELLATION_CONTROL, Stages::TESSELLATION_CONTROL_SHADER),
            (Shaders::TESSELLATION_EVALUATION, Stages::TESSELLATION_EVALUATION_SHADER),
            (Shaders::GEOMETRY, Stages::GEOMETRY_SHADER),
            (Shaders::FRAGMENT, Stages::FRAGMENT_SHADER),
            (Shaders::COMPUTE, Stages::COMPUTE_SHADER),
        ];
        let present = all.into_iter().filter(|row| shaders.contains(row.0));
        Self { stages: present.fold(Stages::empty(), |stages, row| stages | row.1), access }
    }

    #[inline]
    pub fn writes(self) -> bool {
        self.access.intersects(Self::WRITES)
    }

    pub fn without_writes(self) -> Self {
        Self { access: self.access & !Self::WRITES, ..self }
    }

    fn only_writes(self) -> Self {
        Self { access: self.access & Self::WRITES, ..self }
    }

    pub fn and(self, other: Self) -> Self {
        Self { stages: self.stages | other.stages, access: self.access | other.access }
    }

    #[inline]
    fn covers(self, other: Self) -> bool {
        self.stages.contains(other.stages) && self.access.contains(other.access)
    }
}

/// What has to come before the next command outside a pass, or before the open pass.
#[derive(Default)]
pub struct Barriers {
    from: Scope,
    to: Scope,
    images: Vec<vk::ImageMemoryBarrier<'static>>,
    image_stages: [Stages; 2],
}

// SAFETY: the only pointer in a barrier is its `p_next`, which stays null.
unsafe impl Send for Barriers {}

impl Barriers {
    pub fn add(&mut self, from: Scope, to: Scope) {
        if !from.stages.is_empty() {
            (self.from, self.to) = (self.from.and(from.only_writes()), self.to.and(to));
        }
    }

    /// `change` names the image, its parts and both layouts.
    pub fn add_transition(&mut self, from: Scope, to: Scope, change: vk::ImageMemoryBarrier<'static>) {
        self.image_stages[0] |= from.stages;
        match self.images.iter_mut().find(|known| known.image == change.image) {
            Some(known) => known.new_layout = change.new_layout,
            None => self.images.push(change.src_access_mask(from.only_writes().access)),
        }
        self.widen(change.image, to);
    }

    /// Has a transition that is still to come serve one more access.
    pub fn widen(&mut self, image: vk::Image, to: Scope) {
        if let Some(known) = self.images.iter_mut().find(|known| known.image == image) {
            known.dst_access_mask |= to.access;
            self.image_stages[1] |= to.stages;
        }
    }

    pub fn record(&mut self, recorder: Recorder) {
        if self.to.stages.is_empty() && self.images.is_empty() {
            return;
        }
        let memory = vk::MemoryBarrier::default().src_access_mask(self.from.access).dst_access_mask(self.to.access);
        let memory = (!self.to.stages.is_empty()).then_some(memory);
        let from = self.from.stages | self.image_stages[0];
        let from = if from.is_empty() { Stages::TOP_OF_PIPE } else { from };
        let to = self.to.stages | self.image_stages[1];
        recorder.barrier(from, to, vk::DependencyFlags::empty(), memory.as_slice(), &[], &self.images);
        self.images.clear();
        (self.from, self.to, self.image_stages) = Default::default();
    }
}

/// What the GPU has done with one buffer or image.
#[derive(Default)]
pub struct Tracker {
    write: Scope,
    /// Since that write.
    reads: Stages,
    /// Where that write can be seen.
    visible: Scope,
    /// The last submissions that use it, and that write it.
    pub used: Serial,
    pub written: Serial,
    /// The last pass that uses it.
    pub pass: Batch,
    pub written_in: Batch,
}

impl Tracker {
    /// For an image that a semaphore hands over at this stage.
    pub fn after(stages: Stages) -> Self {
        Self { write: Scope { stages, access: Access::empty() }, ..Self::default() }
    }

    /// Whether an access cannot be moved before this pass.
    pub fn must_follow(&self, pass: Batch, changes: bool) -> bool {
        self.pass == pass && (changes || self.written_in == pass)
    }

    #[inline]
    pub fn access(&mut self, scope: Scope, moment: Moment, barriers: &mut Barriers) {
        if self.written_in == moment.batch {
            // GL leaves the order within a batch to `glMemoryBarrier`. What came before it is available already.
            if !self.write.covers(scope) {
                barriers.add(self.write.without_writes(), scope);
            }
            match scope.writes() {
                true => self.write = self.write.and(scope),
                false => self.reads |= scope.stages,
            }
        } else if scope.writes() {
            barriers.add(self.everything(), scope);
            self.replace_write(scope, moment);
        } else {
            if !self.visible.covers(scope) {
                // A barrier pairs each of its stages with each of its accesses, so it repeats the earlier ones.
                self.visible = self.visible.and(scope);
                barriers.add(self.write, self.visible);
            }
            self.reads |= scope.stages;
        }
        self.note(scope, moment);
    }

    /// An access that changes an image's layout. Gives what that has to wait for.
    pub fn transition(&mut self, scope: Scope, moment: Moment) -> Scope {
        let earlier = self.everything();
        self.replace_write(scope, moment);
        if !scope.writes() {
            (self.reads, self.visible) = (scope.stages, scope);
        }
        self.note(scope, moment);
        earlier
    }

    fn everything(&self) -> Scope {
        Scope { stages: self.write.stages | self.reads, access: self.write.access }
    }

    fn replace_write(&mut self, scope: Scope, moment: Moment) {
        // No barrier lies between this write and the reads of its own pass.
        let reads = if self.pass == moment.batch { self.reads } else { Stages::empty() };
        (self.write, self.reads, self.visible) = (scope, reads, Scope::default());
    }

    #[inline]
    fn note(&mut self, scope: Scope, moment: Moment) {
        self.used = moment.serial;
        if scope.writes() {
            (self.written, self.written_in) = (moment.serial, moment.batch);
        }
        if moment.place == Place::Pass {
            self.pass = moment.batch;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits_for(tracker: &mut Tracker, scope: Scope, batch: u64) -> Stages {
        let mut barriers = Barriers::default();
        tracker.access(scope, Moment { serial: Serial(1), batch: Batch(batch), place: Place::Outside }, &mut barriers);
        barriers.from.stages
    }

    #[test]
    fn a_read_waits_for_a_write_once() {
        let mut tracker = Tracker::default();
        assert_eq!(waits_for(&mut tracker, Scope::COPY_TARGET, 1), Stages::empty());
        assert_eq!(waits_for(&mut tracker, Scope::VERTICES, 2), Stages::TRANSFER);
        assert_eq!(waits_for(&mut tracker, Scope::VERTICES, 3), Stages::empty());
        assert_eq!(waits_for(&mut tracker, Scope::COMMANDS, 4), Stages::TRANSFER);
    }

    #[test]
    fn a_write_waits_for_the_stages_that_have_read() {
        let mut tracker = Tracker::default();
        waits_for(&mut tracker, Scope::VERTICES, 1);
        assert_eq!(waits_for(&mut tracker, Scope::COPY_TARGET, 2), Stages::VERTEX_INPUT);
    }

    #[test]
    fn a_read_beside_a_write_does_not_count_as_having_seen_it() {
        let mut tracker = Tracker::default();
        waits_for(&mut tracker, Scope::COPY_TARGET, 1);
        waits_for(&mut tracker, Scope::COPY_SOURCE, 1);
        assert_eq!(waits_for(&mut tracker, Scope::COPY_SOURCE, 2), Stages::TRANSFER);
    }
}
