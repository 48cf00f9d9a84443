//! Query objects and conditional rendering.

use crate::api::Context;
use crate::api::forms::generate;
use crate::backend::{Dirty, caps};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::buffer::{Buffer, BufferTarget};
use crate::state::feedback::VERTEX_STREAMS;
use crate::state::query::{Measurement, Query, QueryTarget};

fn new_query(target: QueryTarget) -> Query {
    Query { target, stream: 0, measurement: Measurement::default() }
}

fn target_of_stream(target: GLenum, stream: GLuint) -> Result<QueryTarget> {
    let target = QueryTarget::from_gl(target)?;
    ensure(stream < if target.is_by_stream() { VERTEX_STREAMS } else { 1 }, Error::InvalidValue).map(|()| target)
}

/// A target that has a beginning and an end.
fn lasting_target(target: GLenum, stream: GLuint) -> Result<QueryTarget> {
    ensure(target != gl::TIMESTAMP, Error::InvalidEnum).and(target_of_stream(target, stream))
}

fn counter_bits(target: QueryTarget) -> u32 {
    match target {
        _ if target.kinds().is_empty() => 0,
        _ if target.is_overflow() => 1,
        QueryTarget::AnySamples | QueryTarget::AnySamplesConservative => 1,
        // GL allows a sample counter no bits, or enough for a whole viewport.
        QueryTarget::Samples if caps().limits.fragment_storage_blocks == 0 => 0,
        QueryTarget::Elapsed | QueryTarget::Timestamp => caps().limits.timer_bits,
        _ => 32,
    }
}

macro_rules! result_getters {
    ($(fn $name:ident, fn $into_buffer:ident: $ty:ty;)*) => {
        $(
            pub unsafe fn $name(&mut self, name: GLuint, pname: GLenum, data: *mut $ty) -> Result {
                if let Some(buffer) = self.state.buffer_at(BufferTarget::Query).get().cloned() {
                    return self.store_result(name, pname, (&buffer, data.addr()), <$ty>::MAX.to_le_bytes());
                }
                if let Some(value) = self.query_result(name, pname)? {
                    // SAFETY: the application has room for one value.
                    unsafe { client::store(data, value.try_into().unwrap_or(<$ty>::MAX)) };
                }
                Ok(())
            }

            pub fn $into_buffer(&mut self, name: GLuint, buffer: GLuint, pname: GLenum, offset: GLintptr) -> Result {
                let buffer = self.find_buffer(buffer).ok_or(Error::InvalidOperation)?;
                self.store_result(name, pname, (&buffer, client::size(offset)?), <$ty>::MAX.to_le_bytes())
            }
        )*
    };
}

impl Context {
    result_getters! {
        fn glGetQueryObjectiv, fn glGetQueryBufferObjectiv: GLint;
        fn glGetQueryObjectuiv, fn glGetQueryBufferObjectuiv: GLuint;
        fn glGetQueryObjecti64v, fn glGetQueryBufferObjecti64v: GLint64;
        fn glGetQueryObjectui64v, fn glGetQueryBufferObjectui64v: GLuint64;
    }

    pub unsafe fn glGenQueries(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.queries.objects.add(|_| None)) }
    }

    pub unsafe fn glCreateQueries(&mut self, target: GLenum, count: GLsizei, names: *mut GLuint) -> Result {
        let target = QueryTarget::from_gl(target)?;
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.queries.objects.add(|_| Some(new_query(target)))) }
    }

    pub unsafe fn glDeleteQueries(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let Some(mut query) = self.state.queries.objects.remove(name) else { continue };
            if self.is_query_active(name) {
                self.state.queries.active.retain(|active| *active != name);
                self.renderer.end_query(&mut query);
                self.state.dirty |= Dirty::VARIANT;
            }
            self.renderer.forget_segments(&mut query.measurement);
        }
        self.collect_garbage();
        Ok(())
    }

    pub fn glIsQuery(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.state.queries.objects.get(name).is_some().into())
    }

    pub fn glBeginQuery(&mut self, target: GLenum, name: GLuint) -> Result {
        self.glBeginQueryIndexed(target, 0, name)
    }

    pub fn glEndQuery(&mut self, target: GLenum) -> Result {
        self.glEndQueryIndexed(target, 0)
    }

    /// Shaders count the samples.
    fn note_counting(&mut self, target: QueryTarget) {
        if target == QueryTarget::Samples {
            self.state.dirty |= Dirty::VARIANT;
        }
    }

    pub fn glBeginQueryIndexed(&mut self, target: GLenum, stream: GLuint, name: GLuint) -> Result {
        let target = lasting_target(target, stream)?;
        ensure(self.state.queries.rival_of(target, stream).is_none(), Error::InvalidOperation)?;
        self.issue_query(target, stream, name)?;
        self.state.queries.active.push(name);
        self.note_counting(target);
        Ok(())
    }

    pub fn glEndQueryIndexed(&mut self, target: GLenum, stream: GLuint) -> Result {
        let target = lasting_target(target, stream)?;
        let (name, queries) = (self.active_query(target, stream), &mut self.state.queries);
        self.renderer.end_query(name.and_then(|name| queries.objects.get_mut(name)).ok_or(Error::InvalidOperation)?);
        queries.active.retain(|active| Some(*active) != name);
        self.note_counting(target);
        Ok(())
    }

    pub fn glQueryCounter(&mut self, name: GLuint, target: GLenum) -> Result {
        ensure(target == gl::TIMESTAMP, Error::InvalidEnum)?;
        self.issue_query(QueryTarget::Timestamp, 0, name)
    }

    pub unsafe fn glGetQueryiv(&mut self, target: GLenum, pname: GLenum, data: *mut GLint) -> Result {
        // SAFETY: the two have one contract.
        unsafe { self.glGetQueryIndexediv(target, 0, pname, data) }
    }

    pub unsafe fn glGetQueryIndexediv(
        &mut self,
        target: GLenum,
        stream: GLuint,
        pname: GLenum,
        data: *mut GLint,
    ) -> Result {
        let target = target_of_stream(target, stream)?;
        let value = match pname {
            gl::CURRENT_QUERY => self.active_query(target, stream).unwrap_or(0),
            gl::QUERY_COUNTER_BITS => counter_bits(target),
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: the application has room for one value.
        unsafe { client::store(data, value.cast_signed()) };
        Ok(())
    }

    /// The result is read here, so that our own blits and clears need not be hidden from a device's condition.
    pub fn glBeginConditionalRender(&mut self, name: GLuint, mode: GLenum) -> Result {
        ensure(self.state.queries.condition.is_none(), Error::InvalidOperation)?;
        let query = self.state.queries.objects.get(name).ok_or(Error::InvalidValue)?;
        let (waits, is_inverted) = match mode {
            gl::QUERY_WAIT | gl::QUERY_BY_REGION_WAIT => (true, false),
            gl::QUERY_NO_WAIT | gl::QUERY_BY_REGION_NO_WAIT => (false, false),
            gl::QUERY_WAIT_INVERTED | gl::QUERY_BY_REGION_WAIT_INVERTED => (true, true),
            gl::QUERY_NO_WAIT_INVERTED | gl::QUERY_BY_REGION_NO_WAIT_INVERTED => (false, true),
            _ => return Err(Error::InvalidEnum),
        };
        let is_condition = query.target.is_occlusion() || query.target.is_overflow();
        ensure(is_condition && !self.is_query_active(name), Error::InvalidOperation)?;
        let result = self.renderer.rough_result(query, waits);
        self.state.queries.condition = Some(result.is_none_or(|result| (result == 0) == is_inverted));
        Ok(())
    }

    pub fn glEndConditionalRender(&mut self) -> Result {
        self.state.queries.condition.take().map(drop).ok_or(Error::InvalidOperation)
    }

    fn active_query(&self, target: QueryTarget, stream: u32) -> Option<GLuint> {
        self.state.queries.rival_of(target, stream).filter(|(_, query)| query.target == target).map(|(name, _)| name)
    }

    fn is_query_active(&self, name: GLuint) -> bool {
        self.state.queries.active.contains(&name)
    }

    fn issue_query(&mut self, target: QueryTarget, stream: u32, name: GLuint) -> Result {
        ensure(name != 0 && !self.is_query_active(name), Error::InvalidOperation)?;
        let any_name = !self.is_core();
        let query = self.state.queries.objects.for_binding(name, any_name, || new_query(target));
        let query = query.filter(|query| query.target == target).ok_or(Error::InvalidOperation)?;
        query.stream = stream;
        self.renderer.begin_query(query)
    }

    /// `greatest` is the greatest value of the result's type.
    fn store_result<const N: usize>(
        &mut self,
        name: GLuint,
        pname: GLenum,
        (buffer, offset): (&Buffer, usize),
        greatest: [u8; N],
    ) -> Result {
        buffer.check_usable(offset, N)?;
        let Some(value) = self.query_result(name, pname)? else { return Ok(()) };
        let greatest = greatest.into_iter().rfold(0, |word, byte| word << 8 | u64::from(byte));
        buffer.expose();
        self.renderer.backend.write_buffer(buffer.id(), offset, &value.min(greatest).to_le_bytes()[..N]);
        Ok(())
    }

    fn query_result(&mut self, name: GLuint, pname: GLenum) -> Result<Option<u64>> {
        let query = self
            .state
            .queries
            .objects
            .get(name)
            .filter(|_| !self.is_query_active(name))
            .ok_or(Error::InvalidOperation)?;
        match pname {
            gl::QUERY_TARGET => Ok(Some(query.target.gl().into())),
            gl::QUERY_RESULT_AVAILABLE => Ok(Some(self.renderer.rough_result(query, false).is_some().into())),
            gl::QUERY_RESULT | gl::QUERY_RESULT_NO_WAIT => self.renderer.exact_result(query, pname == gl::QUERY_RESULT),
            _ => Err(Error::InvalidEnum),
        }
    }
}
