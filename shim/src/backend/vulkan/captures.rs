//! Transform feedback: by the extension where there is one, and otherwise by stores of the last stage.

use std::ops::Range;

use ash::vk;
use glslate::emulation::OwnUniform;

use super::Gpu;
use super::barriers::{Place, Scope};
use super::blocks::Heap;
use super::device::has;
use super::draws::IndexSource;
use super::features::Features;
use super::indices::List;
use super::pipeline_key::Assembly;
use super::recorder::{Counters, Recorder};
use crate::backend::{
    BufferId, BufferSlice, CAPTURE_BUFFERS, CaptureId, Dirty, Draw, DrawState, Draws, Outcome, ProgramId, Topology,
};

const COUNTER_BYTES: usize = 4;

pub struct Capture {
    /// Those that the program writes, each with its stride.
    pub buffers: [Option<(BufferId, Range<usize>, usize)>; CAPTURE_BUFFERS],
    /// In vertices. With the extension, they are counted only where no stage adds or drops any.
    pub room: usize,
    pub written: usize,
    /// Of the extension.
    counters: BufferId,
    has_begun: bool,
    /// Whether the program's stages decide how many vertices there are.
    reshapes: bool,
}

impl Gpu {
    pub(super) fn begin_capture(
        &mut self,
        program: ProgramId,
        slices: &[Option<BufferSlice>; CAPTURE_BUFFERS],
    ) -> Outcome<CaptureId> {
        let strides = self.program(program).modules.source.reflection().capture_strides.clone();
        let buffers = std::array::from_fn(|index| {
            let (slice, stride) = slices[index].zip(strides.get(index).filter(|&&stride| stride > 0))?;
            Some((slice.buffer, self.buffers[slice.buffer].range_of(slice), *stride as usize))
        });
        let room = buffers.iter().flatten().map(|(_, range, stride)| range.len() / stride).min().unwrap_or(usize::MAX);
        let counters = self.own_buffer(CAPTURE_BUFFERS * COUNTER_BYTES, Heap::Upload)?;
        let reshapes = self.program(program).facts.reshapes;
        Ok(self
            .captures
            .add(self.context.id, Capture { buffers, room, written: 0, counters, has_begun: false, reshapes }))
    }

    pub(super) fn captured_bytes(&mut self, id: CaptureId) -> Option<(BufferId, u32)> {
        let capture = Some(&self.captures[id]).filter(|own| own.reshapes && own.has_begun)?;
        let (index, stride) =
            capture.buffers.iter().enumerate().find_map(|(index, own)| Some((index, own.as_ref()?.2)))?;
        let (counter, copy) =
            ((capture.counters, index * COUNTER_BYTES), self.buffers.add(self.context.group, Default::default()));
        let allocated = self.allocate_buffer(copy, COUNTER_BYTES, Heap::Upload);
        let outcome = allocated.and_then(|()| self.copy_buffer(counter, (copy, 0), COUNTER_BYTES));
        self.note(outcome);
        Some((copy, stride as u32))
    }

    pub(super) fn destroy_capture(&mut self, id: CaptureId) {
        if let Some(capture) = self.captures.remove(id) {
            self.destroy_buffer(capture.counters);
        }
    }

    /// Captures and counts a draw's primitives, if anything wants that. True if nothing is left to draw.
    pub(super) fn watch(&mut self, state: &DrawState, list: &List, draw: Draw, rotates: bool) -> Outcome<bool> {
        let (reshapes, primitives) =
            (self.program(state.program).facts.reshapes, list.primitives() * draw.instances as usize);
        // Only whole primitives are written.
        let fitting = state
            .capture
            .map_or(0, |id| primitives.min((self.captures[id].room - self.captures[id].written) / list.each));
        if !reshapes {
            self.add_to_queries(primitives as u64, fitting as u64);
        }
        let is_by_extension = state.capture.is_some() && has(Features::CAPTURE);
        let is_counted_by_device = reshapes && self.context.queries.generated.is_some();
        if state.capture.is_none() && !is_counted_by_device {
            return Ok(false);
        }

        let (source, draw) = self.stage_list(list, draw)?;
        if let Some(id) = state.capture.filter(|_| reshapes && !is_by_extension) {
            return self.draw_and_store_emitted(id, state, (list, source), draw).map(|()| true);
        }
        let mut assembly = Assembly::listed(state, list.topology);
        // The order of the vertices that are captured is not that of those which are drawn.
        let is_drawn_apart = rotates || !is_by_extension && !is_counted_by_device;
        assembly.discards |= is_drawn_apart;
        match state.capture {
            Some(id) if !is_by_extension => {
                self.store_vertices(id, state, (list, source), draw, fitting * list.each)?
            }
            capture => {
                let recorder = self.begin_draw(state, assembly)?;
                let counting = if reshapes { self.begin_counting_primitives(is_by_extension)? } else { None };
                let counters = capture.and_then(|id| self.resume_capture(id, recorder));
                self.record(recorder, source, Draws::Direct(&[draw]));
                counters.inspect(|counters| recorder.end_capture(counters));
                counting.inspect(|slot| slot.end(recorder));
            }
        }
        if let Some(id) = state.capture {
            self.captures[id].written += if reshapes { 0 } else { fitting * list.each };
            // GL lets the very next draw read what was captured.
            self.close_pass();
        }
        Ok(!is_drawn_apart || state.render.raster.discards)
    }

    /// None if a buffer has no room at all.
    fn resume_capture(&mut self, id: CaptureId, recorder: Recorder) -> Option<Counters> {
        let Capture { buffers, counters, has_begun, room, .. } = &self.captures[id];
        let (buffers, counters, has_begun) = (buffers.clone(), *counters, *has_begun);
        if *room == 0 {
            return None;
        }
        let raw =
            self.use_buffer(counters, 0..CAPTURE_BUFFERS * COUNTER_BYTES, Scope::CAPTURE_COUNTERS, Place::Pass)?;
        let mut counters = Counters { buffers: [vk::Buffer::null(); _], offsets: [0; _] };
        for (index, (buffer, range, _)) in
            buffers.into_iter().enumerate().filter_map(|(index, own)| Some((index, own?)))
        {
            if range.end <= self.buffers.get(buffer)?.size {
                let target = self.use_buffer(buffer, range.clone(), Scope::CAPTURE, Place::Pass)?;
                recorder.bind_capture_buffer(index as u32, target, range.start as u64, range.len() as u64);
                (counters.buffers[index], counters.offsets[index]) = (raw, (index * COUNTER_BYTES) as u64);
            }
        }
        recorder.begin_capture(has_begun.then_some(&counters));
        self.captures[id].has_begun = true;
        Some(counters)
    }

    /// A vertex finds its place from its index. So each run of indices that count up is drawn by itself, as points.
    fn store_vertices(
        &mut self,
        id: CaptureId,
        state: &DrawState,
        (list, source): (&List, IndexSource),
        draw: Draw,
        limit: usize,
    ) -> Outcome {
        let capture = &self.captures[id];
        let first_word = |(_, range, stride): &(BufferId, Range<usize>, usize)| {
            ((range.start + capture.written * stride) / 4) as u32
        };
        let starts = capture.buffers.each_ref().map(|buffer| buffer.as_ref().map_or(0, first_word));
        self.bound.set.captured = capture.buffers.each_ref().map(|buffer| Some(BufferSlice::whole(buffer.as_ref()?.0)));
        self.program(state.program).uniforms.set(OwnUniform::CaptureStarts, &starts);
        self.mark_stale(Dirty::BUFFERS);

        let assembly = Assembly { discards: true, ..Assembly::listed(state, Topology::Points) };
        let mut position = 0;
        let outcome = list.indices.chunk_by(|&index, &next| index.wrapping_add(1) == next).try_for_each(|run| {
            let first = run[0].wrapping_add_signed(draw.base_vertex).wrapping_sub(position as u32);
            let range = [first, draw.count, limit.min(i32::MAX as usize) as u32, draw.base_instance];
            self.program(state.program).uniforms.set(OwnUniform::CaptureRange, &range);
            let one = Draw { start: position * 4, count: run.len() as u32, ..draw };
            position += run.len();
            self.issue(state, assembly, source, Draws::Direct(&[one]))
        });
        self.program(state.program).uniforms.set(OwnUniform::CaptureRange, &[0; 4]);
        self.bound.set.captured = [None; _];
        outcome
    }
}
