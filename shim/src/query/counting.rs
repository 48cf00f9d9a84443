//! What a query needs beside the host's own: a counter for exact sample counts, and pauses around draws of ours.

use glslate::emulation::Counting;

use super::{Kind, Query};
use crate::context::Context;
use crate::error::{self, Result};
use crate::gl::{self, types::*};
use crate::host::{self, gles};
use crate::names::HostObject;

/// Where a draw is that needs a pass of its own to count its samples.
#[derive(Clone, Copy, Default)]
pub(super) enum Phase {
    #[default]
    Usual,
    Tallying,
    Counted,
}

/// Of one query.
#[derive(Default)]
pub(super) struct Extras {
    /// The host's queries that went on after each pause.
    sequels: Vec<GLuint>,
    /// A word that fragment shaders add their samples to, since ES only tells whether any passed.
    counter: Option<HostObject>,
}

impl Extras {
    pub fn delete_sequels(&mut self) {
        self.sequels.drain(..).for_each(|sequel| gles::delete(gles::DeleteQueries, sequel));
    }
}

impl Context {
    /// Forgets a query's last result.
    pub(super) fn restart_extras(&mut self, query: Query) {
        self.queries.extras.get_mut(&query.host).map(Extras::delete_sequels);
        if query.target != gl::SAMPLES_PASSED {
            return;
        }
        if host::get().limits.fragment_storage_blocks == 0 {
            return error::warn_once(
                "counting samples on a host with no storage buffers; GL_SAMPLES_PASSED gives 0 or 1",
            );
        }
        let new = || HostObject::new(gles::GenBuffers, gles::DeleteBuffers, &self.shared.graveyard);
        let counter = self.queries.extras.entry(query.host).or_default().counter.get_or_insert_with(new).name();
        // The last use of the query may still be counting.
        gles::MemoryBarrier(gl::BUFFER_UPDATE_BARRIER_BIT);
        // SAFETY: the size is the word's.
        let zero = |target| unsafe { gles::BufferData(target, 4, [0u32].as_ptr().cast(), gl::DYNAMIC_READ) };
        self.with_host_buffer(gl::COPY_WRITE_BUFFER, counter, zero);
    }

    fn segments(&self, query: Query) -> impl Iterator<Item = Query> {
        let sequels = self.queries.extras.get(&query.host).into_iter().flat_map(|extras| &extras.sequels);
        [query].into_iter().chain(sequels.map(move |&host| Query { host, ..query }))
    }

    pub(super) fn is_available(&self, query: Query) -> bool {
        self.segments(query).all(|segment| segment.parameter(gl::QUERY_RESULT_AVAILABLE) != 0)
    }

    /// For an occlusion query, only whether any sample passed.
    pub(super) fn host_result(&self, query: Query) -> u64 {
        let total = self.segments(query).map(|segment| segment.parameter(gl::QUERY_RESULT)).sum();
        if Kind::of(query.target) == Ok(Kind::Occlusion) { u64::min(total, 1) } else { total }
    }

    pub(super) fn exact_result(&mut self, query: Query) -> Result<u64> {
        let from_host = self.host_result(query);
        let Some(counter) = self.counter_of(query).filter(|_| from_host != 0) else { return Ok(from_host) };
        let mut count = [0; 4];
        gles::MemoryBarrier(gl::BUFFER_UPDATE_BARRIER_BIT);
        self.read_buffer(counter, 0, &mut count)?;
        Ok(from_host.max(u32::from_ne_bytes(count).into()))
    }

    fn counter_of(&self, query: Query) -> Option<GLuint> {
        Some(self.queries.extras.get(&query.host)?.counter.as_ref()?.name())
    }

    /// The buffer that the next draw is to count its samples in.
    pub fn sample_counter(&self) -> Option<GLuint> {
        self.counter_of(self.queries.active[Kind::Occlusion as usize]?.1)
    }

    /// How the next draw's shader is to count, if at all.
    pub fn sample_counting(&self) -> Option<Counting> {
        match self.queries.phase {
            _ if self.sample_counter().is_none() => None,
            Phase::Usual => Some(Counting::WhileDrawing),
            Phase::Tallying => Some(Counting::Tally),
            Phase::Counted => None,
        }
    }

    /// Runs draws whose samples have been counted.
    pub fn after_counting<T>(&mut self, draws: impl FnOnce(&mut Self) -> T) -> T {
        self.queries.phase = Phase::Counted;
        let value = draws(self);
        self.queries.phase = Phase::Usual;
        value
    }

    /// Runs draws that only count their samples.
    pub fn while_tallying<T>(&mut self, draws: impl FnOnce(&mut Self) -> T) -> T {
        self.queries.phase = Phase::Tallying;
        let value = self.apart_from_queries(draws);
        self.queries.phase = Phase::Usual;
        value
    }

    /// Runs draws of ours, which the application's queries must not count.
    pub fn apart_from_queries<T>(&mut self, draws: impl FnOnce(&mut Self) -> T) -> T {
        self.pausing(&[Kind::Occlusion, Kind::Generated], draws)
    }

    /// Runs draws again, whose vertices have been recorded and whose primitives have been counted.
    pub fn apart_from_vertex_results<T>(&mut self, draws: impl FnOnce(&mut Self) -> T) -> T {
        let is_recording = self.is_recording();
        if is_recording {
            gles::PauseTransformFeedback();
        }
        let value = self.pausing(&[Kind::Generated], draws);
        if is_recording {
            gles::ResumeTransformFeedback();
        }
        value
    }

    fn pausing<T>(&mut self, kinds: &[Kind], draws: impl FnOnce(&mut Self) -> T) -> T {
        let running = |&kind: &Kind| {
            Some((kind, self.queries.active[kind as usize]?.1)).filter(|_| !self.queries.paused[kind as usize])
        };
        let paused: smallvec::SmallVec<[_; 2]> =
            kinds.iter().filter_map(running).filter(|(_, query)| query.issued).collect();
        for &(kind, query) in &paused {
            gles::EndQuery(query.host_target());
            self.queries.paused[kind as usize] = true;
        }
        let value = draws(self);
        for (kind, query) in paused {
            let sequel = gles::generate(gles::GenQueries);
            gles::BeginQuery(query.host_target(), sequel);
            self.queries.extras.entry(query.host).or_default().sequels.push(sequel);
            self.queries.paused[kind as usize] = false;
        }
        value
    }
}
