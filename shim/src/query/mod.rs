//! Query objects and conditional rendering.

mod counting;

use rustc_hash::FxHashMap;

use self::counting::{Extras, Phase};
use crate::buffer::Buffer;
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::names::Names;
use crate::state::Value;

#[derive(Default)]
pub struct State {
    objects: Names<Query>,
    /// By [`Kind::slot`], with the application's name.
    active: [Option<(GLuint, Query)>; 4],
    /// By [`Kind::slot`], whether the host's query has stopped for draws of ours.
    paused: [bool; 4],
    /// By the host's name.
    extras: FxHashMap<GLuint, Extras>,
    phase: Phase,
    /// Whether rendering goes ahead, between `glBeginConditionalRender` and its end.
    condition: Option<bool>,
}

#[derive(Clone, Copy)]
struct Query {
    target: GLenum,
    host: GLuint,
    /// Whether the host has been asked for a result. Until then it is zero.
    issued: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Occlusion,
    Generated,
    Written,
    Elapsed,
    Timestamp,
}

impl Kind {
    fn of(target: GLenum) -> Result<Self> {
        Ok(match target {
            gl::SAMPLES_PASSED | gl::ANY_SAMPLES_PASSED | gl::ANY_SAMPLES_PASSED_CONSERVATIVE => Self::Occlusion,
            gl::PRIMITIVES_GENERATED => Self::Generated,
            gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN => Self::Written,
            gl::TIME_ELAPSED => Self::Elapsed,
            gl::TIMESTAMP => Self::Timestamp,
            _ => return Err(Error::InvalidEnum),
        })
    }

    fn slot(self) -> Result<usize> {
        ensure(self != Self::Timestamp, Error::InvalidEnum).map(|()| self as usize)
    }

    /// GL lets a counter have no bits. Such a query works, and its result is zero.
    fn is_on_host(self) -> bool {
        match self {
            Self::Occlusion | Self::Written => true,
            Self::Generated => host::get().has(Features::GEOMETRY),
            Self::Elapsed | Self::Timestamp => host::get().has(Features::TIMER_QUERY),
        }
    }
}

impl Query {
    fn new(target: GLenum) -> Self {
        Self { target, host: gles::generate(gles::GenQueries), issued: false }
    }

    fn host_target(self) -> GLenum {
        if self.target == gl::SAMPLES_PASSED { gl::ANY_SAMPLES_PASSED } else { self.target }
    }

    fn parameter(self, pname: GLenum) -> u64 {
        let (mut narrow, mut wide) = (0, 0);
        // SAFETY: every query parameter is one value.
        unsafe {
            match self.target {
                _ if !self.issued => return (pname == gl::QUERY_RESULT_AVAILABLE).into(),
                gl::TIME_ELAPSED | gl::TIMESTAMP => gles::GetQueryObjectui64v(self.host, pname, &mut wide),
                _ => gles::GetQueryObjectuiv(self.host, pname, &mut narrow),
            }
        }
        wide.max(narrow.into())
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
                let buffer = self.find_buffer(buffer).inspect(Buffer::expose).ok_or(Error::InvalidOperation)?.host_name();
                let offset = client::size(offset)?;
                let Some(value) = self.query_result(name, pname)? else { return Ok(()) };
                let bytes = value.try_into().unwrap_or(<$ty>::MAX).to_ne_bytes();
                self.write_buffer(buffer, offset, &bytes).map_err(|_| Error::InvalidOperation)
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
        unsafe { self.queries.objects.generate(count, names, |_| None) }
    }

    pub unsafe fn glCreateQueries(&mut self, target: GLenum, count: GLsizei, names: *mut GLuint) -> Result {
        Kind::of(target)?;
        // SAFETY: the application has room for the names.
        unsafe { self.queries.objects.generate(count, names, |_| Some(Query::new(target))) }
    }

    pub unsafe fn glDeleteQueries(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let Some(query) = self.queries.objects.remove(name) else { continue };
            if self.is_query_active(name) {
                self.glEndQuery(query.target)?;
            }
            self.queries.extras.remove(&query.host).as_mut().map(Extras::delete_sequels);
            gles::delete(gles::DeleteQueries, query.host);
        }
        Ok(())
    }

    pub fn glIsQuery(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.queries.objects.get(name).is_some().into())
    }

    pub fn glBeginQuery(&mut self, target: GLenum, name: GLuint) -> Result {
        let slot = Kind::of(target)?.slot()?;
        ensure(self.queries.active[slot].is_none(), Error::InvalidOperation)?;
        let query = self.issue_query(target, name)?;
        self.restart_extras(query);
        if query.issued {
            gles::BeginQuery(query.host_target(), query.host);
        }
        self.queries.active[slot] = Some((name, query));
        Ok(())
    }

    pub fn glEndQuery(&mut self, target: GLenum) -> Result {
        let active = self.queries.active[Kind::of(target)?.slot()?].take_if(|(_, query)| query.target == target);
        let (_, query) = active.ok_or(Error::InvalidOperation)?;
        if query.issued {
            gles::EndQuery(query.host_target());
        }
        Ok(())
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
        let query = self.issue_query(target, name)?;
        if query.issued {
            gles::QueryCounter(query.host, target);
        }
        Ok(())
    }

    pub unsafe fn glGetQueryiv(&mut self, target: GLenum, pname: GLenum, data: *mut GLint) -> Result {
        let kind = Kind::of(target)?;
        let active =
            kind.slot().ok().and_then(|slot| self.queries.active[slot]).filter(|(_, query)| query.target == target);
        let value = match (pname, kind) {
            (gl::CURRENT_QUERY, _) => active.map_or(0, |(name, _)| name as GLint),
            (gl::QUERY_COUNTER_BITS, _) if !kind.is_on_host() => 0,
            (gl::QUERY_COUNTER_BITS, Kind::Occlusion) if target != gl::SAMPLES_PASSED => 1,
            // GL allows a sample counter no bits, or enough for a whole viewport.
            (gl::QUERY_COUNTER_BITS, Kind::Occlusion) if host::get().limits.fragment_storage_blocks == 0 => 0,
            (gl::QUERY_COUNTER_BITS, Kind::Occlusion | Kind::Generated | Kind::Written) => 32,
            (gl::QUERY_COUNTER_BITS, Kind::Elapsed | Kind::Timestamp) => {
                // SAFETY: the application has room for one value.
                unsafe { gles::GetQueryiv(target, pname, data) };
                return Ok(());
            }
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: the application has room for one value.
        unsafe { client::store(data, value) };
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

    /// The result is read here, so that our own blits and clears need not be hidden from the host's condition.
    pub fn glBeginConditionalRender(&mut self, name: GLuint, mode: GLenum) -> Result {
        ensure(self.queries.condition.is_none(), Error::InvalidOperation)?;
        let query = *self.queries.objects.get(name).ok_or(Error::InvalidValue)?;
        let waits = match mode {
            gl::QUERY_WAIT | gl::QUERY_BY_REGION_WAIT => true,
            gl::QUERY_NO_WAIT | gl::QUERY_BY_REGION_NO_WAIT => false,
            _ => return Err(Error::InvalidEnum),
        };
        ensure(Kind::of(query.target)? == Kind::Occlusion && !self.is_query_active(name), Error::InvalidOperation)?;
        let known = waits || self.is_available(query);
        self.queries.condition = Some(!known || self.host_result(query) != 0);
        Ok(())
    }

    pub fn glEndConditionalRender(&mut self) -> Result {
        self.queries.condition.take().map(drop).ok_or(Error::InvalidOperation)
    }

    /// False while conditional rendering drops draws, clears and blits.
    pub fn condition_holds(&self) -> bool {
        self.queries.condition != Some(false)
    }

    pub fn host_query_name(&self, name: GLuint) -> Option<GLuint> {
        self.queries.objects.get(name).map(|query| query.host)
    }

    pub fn query_state(&self, pname: GLenum) -> Option<Value> {
        (pname == gl::TIMESTAMP && !Kind::Timestamp.is_on_host()).then(|| 0.into())
    }

    fn is_query_active(&self, name: GLuint) -> bool {
        self.queries.active.iter().flatten().any(|&(active, _)| active == name)
    }

    fn issue_query(&mut self, target: GLenum, name: GLuint) -> Result<Query> {
        ensure(name != 0 && !self.is_query_active(name), Error::InvalidOperation)?;
        let any_name = !self.is_core();
        let query = self.queries.objects.for_binding(name, any_name, || Query::new(target));
        let query = query.filter(|query| query.target == target).ok_or(Error::InvalidOperation)?;
        query.issued = Kind::of(target)?.is_on_host();
        if !query.issued {
            error::warn_once("timer queries, or counting generated primitives; the result is 0");
        }
        Ok(*query)
    }

    fn query_result(&mut self, name: GLuint, pname: GLenum) -> Result<Option<u64>> {
        let query =
            *self.queries.objects.get(name).filter(|_| !self.is_query_active(name)).ok_or(Error::InvalidOperation)?;
        Ok(match pname {
            gl::QUERY_TARGET => Some(query.target.into()),
            gl::QUERY_RESULT_AVAILABLE => Some(self.is_available(query).into()),
            gl::QUERY_RESULT_NO_WAIT if !self.is_available(query) => None,
            gl::QUERY_RESULT | gl::QUERY_RESULT_NO_WAIT => Some(self.exact_result(query)?),
            _ => return Err(Error::InvalidEnum),
        })
    }
}
