//! Draws that transform feedback records.
//!
//! A draw is repeated for each vertex stream. It is also repeated for its pixels, if they need other vertices, or another
//! order of them, than what is recorded.

use smallvec::SmallVec;

use super::Route;
use crate::backend::{BufferSlice, CAPTURE_BUFFERS, Dirty, PolygonMode, QueryKind, Topology, captures_in_place};
use crate::emulate::Renderer;
use crate::emulate::program::program_for;
use crate::emulate::queries::Phase;
use crate::error::{Error, Result};
use crate::state::feedback::{RecordedStream, Recording};
use crate::state::legacy::shading::Stages;
use crate::state::program::{Executable, Live, Pipeline};
use crate::state::{State, Switches};

/// What a draw is for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Share {
    #[default]
    Everything,
    /// It records this vertex stream and counts its primitives. The first also does the stores.
    Stream(u32),
    Pixels,
}

impl Share {
    pub fn stream(self) -> u32 {
        if let Self::Stream(number) = self { number } else { 0 }
    }

    /// Whether another draw has done the stores of the stages before the rasterizer.
    pub fn is_repeat(self) -> bool {
        !matches!(self, Self::Everything | Self::Stream(0))
    }
}

/// Whether what is drawn is not what is recorded.
pub fn pixels_need_own_draw(state: &State, pipeline: &Pipeline) -> bool {
    let raster = &state.raster;
    let is_unusual = raster.first_vertex_provokes
        || raster.polygon_mode != [PolygonMode::Fill; 2]
        || pipeline.program.reflection().uses.viewport_index;
    is_unusual && state.recording().is_some() && !state.is_on(Switches::RASTERIZER_DISCARD)
}

fn set_paused(state: &mut State, is_paused: bool) {
    state.feedbacks.bound_mut().recording.iter_mut().for_each(|recording| recording.is_paused = is_paused);
}

impl Renderer {
    /// Starts to record the current program, in the variants for the present state. The recording is paused.
    pub fn begin_recording(
        &mut self,
        state: &mut State,
        topology: Topology,
        slices: &[Option<BufferSlice>; CAPTURE_BUFFERS],
    ) -> Result<Recording> {
        let executable = state.program.executable.clone().ok_or(Error::InvalidOperation)?;
        let (pipeline, mut live) =
            (executable.pipeline.as_ref().ok_or(Error::InvalidOperation)?, executable.live.lock());
        executable.gather(&mut live);
        (state.dirty, self.plan.route) = (Dirty::OWN, Route::direct(topology));
        let shade =
            || self.shaded(state, (&executable, pipeline), &mut live, Route::direct(topology), &mut Dirty::all());
        let shaded = pipeline.depends_on_shading(state).then(shade).transpose()?;
        let pipeline = shaded.as_deref().unwrap_or(pipeline);
        self.bind_resources(state, pipeline, &live, Dirty::OWN)?;
        self.plan_blending(state)?;

        // A vertex shader that runs alone has captures of ours.
        let reflection =
            if state.legacy.stages == Stages::All { &executable.reflection } else { pipeline.program.reflection() };
        let recorded = reflection.captures.iter().filter(|capture| capture.ty.is_some());
        let mut numbers: SmallVec<[u32; 4]> = recorded.map(|capture| capture.stream).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let mut streams: SmallVec<[RecordedStream; 1]> = SmallVec::new();
        for number in numbers {
            match self.begin_stream(state, (&executable, pipeline), &mut live, (number, topology), slices) {
                Ok(stream) => streams.push(stream),
                Err(error) => {
                    streams.iter().for_each(|stream| self.backend.destroy(stream.capture.into()));
                    return Err(error);
                }
            }
        }
        drop(live);
        let (program, _buffers) = (state.program.recorded_name(), state.feedbacks.bound().buffers.clone());
        Ok(Recording { topology, is_paused: true, program, executable, streams, _buffers })
    }

    fn begin_stream(
        &mut self,
        state: &State,
        program @ (executable, pipeline): (&Executable, &Pipeline),
        live: &mut Live,
        (number, topology): (u32, Topology),
        slices: &[Option<BufferSlice>; CAPTURE_BUFFERS],
    ) -> Result<RecordedStream> {
        // A variant that counts would go on counting after its query has ended.
        (self.queries.phase, self.plan.share) = (Phase::Counted, Share::Stream(number));
        let variant = self.choose_variant(state, program, live, topology, true);
        (self.queries.phase, self.plan.share) = (Phase::Usual, Share::Everything);
        let (key, Some(built)) = &live.variants[variant] else { return Err(Error::InvalidOperation) };
        let linked = program_for(executable, pipeline, key).map_err(|_| Error::InvalidOperation)?;

        let (mut slices, mut packed) = (*slices, None);
        if !captures_in_place(linked.reflection()) {
            let (buffer, slice) = self.packed_buffer(linked.reflection(), &slices)?;
            (slices, packed) = ([Some(slice), None, None, None], Some(buffer));
        }
        let capture = self.backend.begin_capture(built.program.id(), topology, &slices)?;
        Ok(RecordedStream { number, capture, variant, written: Default::default(), packed })
    }

    /// Runs a draw once for each of its shares.
    pub(super) fn draw_in_shares(
        &mut self,
        state: &mut State,
        draw: &dyn Fn(&mut Self, &mut State) -> Result,
    ) -> Result {
        let executable = state.program.executable.clone().ok_or(Error::InvalidOperation)?;
        let is_apart = executable.pipeline.as_ref().is_some_and(|own| pixels_need_own_draw(state, own));
        self.draw_share(state, Share::Stream(0), is_apart, draw)?;
        for &number in &executable.reflection.other_streams {
            if self.queries.counts_stream(number) || state.recording().is_some_and(|own| own.stream(number).is_some()) {
                self.draw_share(state, Share::Stream(number), true, draw)?;
            }
        }
        if !is_apart {
            return Ok(());
        }
        set_paused(state, true);
        let outcome = self.unseen_by(QueryKind::Generated, |own| own.draw_share(state, Share::Pixels, false, draw));
        set_paused(state, false);
        outcome
    }

    fn draw_share(
        &mut self,
        state: &mut State,
        share: Share,
        discards: bool,
        draw: &dyn Fn(&mut Self, &mut State) -> Result,
    ) -> Result {
        const CHANGED: Dirty = Dirty::VARIANT.union(Dirty::RASTER);
        let switches = state.switches;
        if discards {
            state.switches |= Switches::RASTERIZER_DISCARD;
        }
        (self.plan.share, state.dirty) = (share, state.dirty | CHANGED);
        self.measure_stream(share.stream());
        let outcome = draw(self, state);
        self.measure_stream(0);
        (self.plan.share, state.switches, state.dirty) = (Share::Everything, switches, state.dirty | CHANGED);
        outcome
    }
}
