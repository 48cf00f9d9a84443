//! Queries, fences, and the end of objects.

use std::num::NonZeroU64;

use super::features::{Features, has};
use super::names::{HostName, handle, kind_of};
use super::{Gles, check, host};
use crate::backend::{Fault, FenceId, Outcome, QueryId, QueryKind, Resource, Timeline, Wait};
use crate::gl::{self, types::*};

/// The host's query objects that are free, by kind: each keeps the target of its first use.
#[derive(Default)]
pub struct SpareQueries([Vec<GLuint>; 5]);

fn query_target(kind: QueryKind) -> GLenum {
    match kind {
        QueryKind::Occlusion => gl::ANY_SAMPLES_PASSED,
        QueryKind::Generated => gl::PRIMITIVES_GENERATED,
        QueryKind::Written => gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN,
        QueryKind::Elapsed => gl::TIME_ELAPSED,
        QueryKind::Timestamp => gl::TIMESTAMP,
    }
}

/// A fence's handle is the host's pointer.
fn sync(fence: FenceId) -> GLsync {
    std::ptr::with_exposed_provenance(fence.0.get() as usize)
}

impl Timeline for Gles {
    fn begin_query(&mut self, kind: QueryKind) -> QueryId {
        let name = self.queries.0[kind as usize].pop().unwrap_or_else(|| host::generate(host::GenQueries));
        match kind {
            QueryKind::Timestamp => host::QueryCounter(name, gl::TIMESTAMP),
            _ => host::BeginQuery(query_target(kind), name),
        }
        QueryId(handle(name, kind as u8))
    }

    fn end_query(&mut self, query: QueryId) {
        host::EndQuery(query_target(kind_of(query)));
    }

    fn query_result(&mut self, query: QueryId, wait: bool) -> Option<u64> {
        let parameter = |pname| {
            let (mut narrow, mut wide) = (0, 0);
            // SAFETY: every query parameter is one value.
            unsafe {
                match kind_of(query) {
                    QueryKind::Elapsed | QueryKind::Timestamp => {
                        host::GetQueryObjectui64v(query.name(), pname, &mut wide)
                    }
                    _ => host::GetQueryObjectuiv(query.name(), pname, &mut narrow),
                }
            }
            wide.max(narrow.into())
        };
        (wait || parameter(gl::QUERY_RESULT_AVAILABLE) != 0).then(|| parameter(gl::QUERY_RESULT))
    }

    fn time(&mut self) -> u64 {
        let mut time = 0;
        // SAFETY: the time is one value.
        unsafe { host::GetInteger64v(gl::TIMESTAMP, &mut time) };
        time.cast_unsigned()
    }

    fn fence(&mut self) -> Outcome<FenceId> {
        let sync = host::FenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0);
        NonZeroU64::new(sync.expose_provenance() as u64).map(FenceId).ok_or(Fault::OutOfMemory)
    }

    fn wait(&mut self, fence: FenceId, wait: Wait) -> bool {
        // SAFETY: the fence has not been destroyed.
        unsafe {
            let Wait::Thread { nanoseconds, submits } = wait else {
                host::WaitSync(sync(fence), 0, gl::TIMEOUT_IGNORED);
                return false;
            };
            let flags = if submits { gl::SYNC_FLUSH_COMMANDS_BIT } else { 0 };
            host::ClientWaitSync(sync(fence), flags, nanoseconds) != gl::TIMEOUT_EXPIRED
        }
    }

    fn submit(&mut self, wait: bool) {
        if wait { host::Finish() } else { host::Flush() }
    }

    fn destroy(&mut self, resource: Resource) {
        self.group.orphaned_samplers.lock().drain(..).for_each(|name| host::delete(host::DeleteSamplers, name));
        match resource {
            Resource::Buffer(buffer) => host::delete(host::DeleteBuffers, buffer.name()),
            Resource::Texture(texture) => self.destroy_texture(texture),
            Resource::Program(program) => self.destroy_program(program),
            Resource::Query(query) => self.queries.0[kind_of(query) as usize].push(query.name()),
            Resource::Capture(capture) => self.captures.end(capture),
            // SAFETY: the fence has not been destroyed before.
            Resource::Fence(fence) => unsafe { host::DeleteSync(sync(fence)) },
        }
    }

    fn is_lost(&mut self) -> bool {
        has(Features::ES_3_2) && host::GetGraphicsResetStatus() != gl::NO_ERROR
    }

    fn take_fault(&mut self) -> Option<Fault> {
        check::take_fault()
    }
}
