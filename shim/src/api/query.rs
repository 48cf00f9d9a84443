//! Query objects and conditional rendering.

use crate::api::Context;
use crate::api::forms::generate;
use crate::backend::{Dirty, QueryKind, caps};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::query::{Measurement, Query, QueryTarget};

fn new_query(target: QueryTarget) -> Query {
    Query { target, measurement: Measurement::default() }
}

/// A target that has a beginning and an end.
fn lasting_target(target: GLenum) -> Result<QueryTarget> {
    ensure(target != gl::TIMESTAMP, Error::InvalidEnum).and(QueryTarget::from_gl(target))
}

fn counter_bits(target: QueryTarget) -> u32 {
    match target {
        _ if !target.is_on_device() => 0,
        QueryTarget::AnySamples | QueryTarget::AnySamplesConservative => 1,
        // GL allows a sample counter no bits, or enough for a whole viewport.
        QueryTarget::Samples if caps().limits.fragment_storage_blocks == 0 => 0,
        QueryTarget::Samples | QueryTarget::Generated | QueryTarget::Written => 32,
        QueryTarget::Elapsed | QueryTarget::Timestamp => caps().limits.timer_bits,
    }
}

macro_rules! result_getters {
    ($(fn $name:ident, fn $into_buffer:ident: $ty:ty;)*) => {
        $(
            pub unsafe fn $name(&mut self, name: GLuint, pname: GLenum, data: *mut $ty) -> Result {
                if let Some(value) = self.query_result(name, pname)? {
                    // SAFETY: the application has room for one value.
                    unsafe { client::store(data, value.try_into().unwrap_or(<$ty>::MAX)) };
                }
                Ok(())
            }

            pub fn $into_buffer(&mut self, name: GLuint, buffer: GLuint, pname: GLenum, offset: GLintptr) -> Result {
                let buffer = self.find_buffer(buffer).ok_or(Error::InvalidOperation)?;
                let offset = client::size(offset)?;
                buffer.check_usable(offset, size_of::<$ty>())?;
                let Some(value) = self.query_result(name, pname)? else { return Ok(()) };
                let bytes = value.try_into().unwrap_or(<$ty>::MAX).to_ne_bytes();
                buffer.expose();
                self.renderer.backend.write_buffer(buffer.id(), offset, &bytes);
                Ok(())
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
            if self.state.queries.active[query.target.kind() as usize].take_if(|active| *active == name).is_some() {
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
        let target = lasting_target(target)?;
        ensure(self.state.queries.active[target.kind() as usize].is_none(), Error::InvalidOperation)?;
        self.issue_query(target, name)?;
        self.state.queries.active[target.kind() as usize] = Some(name);
        self.note_counting(target);
        Ok(())
    }

    pub fn glEndQuery(&mut self, target: GLenum) -> Result {
        let target = lasting_target(target)?;
        let (name, queries) = (self.active_query(target), &mut self.state.queries);
        self.renderer.end_query(name.and_then(|name| queries.objects.get_mut(name)).ok_or(Error::InvalidOperation)?);
        queries.active[target.kind() as usize] = None;
        self.note_counting(target);
        Ok(())
    }

    /// Shaders count the samples.
    fn note_counting(&mut self, target: QueryTarget) {
        if target == QueryTarget::Samples {
            self.state.dirty |= Dirty::VARIANT;
        }
    }

    pub fn glBeginQueryIndexed(&mut self, target: GLenum, stream: GLuint, name: GLuint) -> Result {
        ensure(stream == 0, Error::InvalidValue)?;
        self.glBeginQuery(target, name)
    }

    pub fn glEndQueryIndexed(&mut self, target: GLenum, stream: GLuint) -> Result {
        ensure(stream == 0, Error::InvalidValue)?;
        self.glEndQuery(target)
    }

    pub fn glQueryCounter(&mut self, name: GLuint, target: GLenum) -> Result {
        ensure(target == gl::TIMESTAMP, Error::InvalidEnum)?;
        self.issue_query(QueryTarget::Timestamp, name)
    }

    pub unsafe fn glGetQueryiv(&mut self, target: GLenum, pname: GLenum, data: *mut GLint) -> Result {
        let target = QueryTarget::from_gl(target)?;
        let value = match pname {
            gl::CURRENT_QUERY => self.active_query(target).unwrap_or(0),
            gl::QUERY_COUNTER_BITS => counter_bits(target),
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: the application has room for one value.
        unsafe { client::store(data, value.cast_signed()) };
        Ok(())
    }

    pub unsafe fn glGetQueryIndexediv(
        &mut self,
        target: GLenum,
        stream: GLuint,
        pname: GLenum,
        data: *mut GLint,
    ) -> Result {
        ensure(stream == 0, Error::InvalidValue)?;
        // SAFETY: the two have one contract.
        unsafe { self.glGetQueryiv(target, pname, data) }
    }

    /// The result is read here, so that our own blits and clears need not be hidden from a device's condition.
    pub fn glBeginConditionalRender(&mut self, name: GLuint, mode: GLenum) -> Result {
        ensure(self.state.queries.condition.is_none(), Error::InvalidOperation)?;
        let query = self.state.queries.objects.get(name).ok_or(Error::InvalidValue)?;
        let waits = match mode {
            gl::QUERY_WAIT | gl::QUERY_BY_REGION_WAIT => true,
            gl::QUERY_NO_WAIT | gl::QUERY_BY_REGION_NO_WAIT => false,
            _ => return Err(Error::InvalidEnum),
        };
        ensure(query.target.kind() == QueryKind::Occlusion && !self.is_query_active(name), Error::InvalidOperation)?;
        self.state.queries.condition = Some(self.renderer.rough_result(query, waits) != Some(0));
        Ok(())
    }

    pub fn glEndConditionalRender(&mut self) -> Result {
        self.state.queries.condition.take().map(drop).ok_or(Error::InvalidOperation)
    }

    fn active_query(&self, target: QueryTarget) -> Option<GLuint> {
        let queries = &self.state.queries;
        queries.active[target.kind() as usize]
            .filter(|&name| queries.objects.get(name).is_some_and(|query| query.target == target))
    }

    fn is_query_active(&self, name: GLuint) -> bool {
        self.state.queries.active.contains(&Some(name))
    }

    fn issue_query(&mut self, target: QueryTarget, name: GLuint) -> Result {
        ensure(name != 0 && !self.is_query_active(name), Error::InvalidOperation)?;
        let any_name = !self.is_core();
        let query = self.state.queries.objects.for_binding(name, any_name, || new_query(target));
        self.renderer.begin_query(query.filter(|query| query.target == target).ok_or(Error::InvalidOperation)?)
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
