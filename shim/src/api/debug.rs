//! Debug output.

use std::ffi::CStr;

use crate::api::Context;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Switches;
use crate::state::debug::{Kind, MOST_GROUPS, MOST_LOGGED, MOST_MESSAGE_BYTES, Message, Selection, Severity, Source};

type Callback = unsafe extern "C" fn(GLenum, GLenum, GLuint, GLenum, GLsizei, *const GLchar, *const c_void);

/// A message or a label, which is shorter than `limit`.
///
/// # Safety
/// `text` has `length` bytes or, if that is negative, ends in a zero.
pub unsafe fn read_text(text: *const GLchar, length: GLsizei, limit: usize) -> Result<Vec<u8>> {
    ensure(length < limit as GLsizei && (length == 0 || !text.is_null()), Error::InvalidValue)?;
    // SAFETY: the caller's promise.
    let bytes =
        unsafe { if length < 0 { CStr::from_ptr(text).to_bytes() } else { client::input(text.cast(), length)? } };
    ensure(bytes.len() < limit, Error::InvalidValue).map(|()| bytes.to_vec())
}

fn own_source(source: GLenum) -> Result<Source> {
    let source = Source::from_gl(source)?;
    ensure(matches!(source, Source::Application | Source::ThirdParty), Error::InvalidEnum).map(|()| source)
}

fn unless_any<T>(value: GLenum, parse: fn(GLenum) -> Result<T>) -> Result<Option<T>> {
    (value != gl::DONT_CARE).then(|| parse(value)).transpose()
}

impl Context {
    pub(super) fn report_error(&mut self, command: &str, error: Error) {
        if self.state.is_on(Switches::DEBUG_OUTPUT) {
            let text = format!("{} in {command}", error.name()).into_bytes();
            self.emit(Message {
                source: Source::Api,
                kind: Kind::Error,
                id: error as GLuint,
                severity: Severity::High,
                text,
            });
        }
    }

    fn emit(&mut self, mut message: Message) {
        if !self.state.is_on(Switches::DEBUG_OUTPUT) || !self.state.debug.wants(&message) {
            return;
        }
        let debug = &mut self.state.debug;
        let (function, argument) = debug.callback;
        if function == 0 {
            if debug.log.len() < MOST_LOGGED {
                debug.log.push_back(message);
            }
            return;
        }
        let length = message.text.len() as GLsizei;
        message.text.push(0);
        let Message { source, kind, id, severity, text } = message;
        // SAFETY: the application gave a function of this type, and the text has that length before its zero.
        unsafe {
            let callback = std::mem::transmute::<*const c_void, Callback>(function as *const c_void);
            callback(
                source.gl(),
                kind.gl(),
                id,
                severity.gl(),
                length,
                text.as_ptr().cast(),
                argument as *const c_void,
            );
        }
    }

    pub unsafe fn glDebugMessageCallback(&mut self, callback: GLDEBUGPROC, argument: *const c_void) -> Result {
        self.state.debug.callback = (callback as usize, argument as usize);
        Ok(())
    }

    pub unsafe fn glDebugMessageControl(
        &mut self,
        source: GLenum,
        kind: GLenum,
        severity: GLenum,
        count: GLsizei,
        ids: *const GLuint,
        enabled: GLboolean,
    ) -> Result {
        let selection = Selection {
            source: unless_any(source, Source::from_gl)?,
            kind: unless_any(kind, Kind::from_gl)?,
            severity: unless_any(severity, Severity::from_gl)?,
            id: None,
        };
        let (debug, enabled) = (&mut self.state.debug, enabled != gl::FALSE);
        if client::size(count)? == 0 {
            debug.control(selection, enabled);
            return Ok(());
        }
        ensure(
            selection.source.is_some() && selection.kind.is_some() && selection.severity.is_none(),
            Error::InvalidOperation,
        )?;
        // SAFETY: the application gives that many.
        for &id in unsafe { client::input(ids, count)? } {
            debug.control(Selection { id: Some(id), ..selection }, enabled);
        }
        Ok(())
    }

    pub unsafe fn glDebugMessageInsert(
        &mut self,
        source: GLenum,
        kind: GLenum,
        id: GLuint,
        severity: GLenum,
        length: GLsizei,
        text: *const GLchar,
    ) -> Result {
        let (source, kind, severity) = (own_source(source)?, Kind::from_gl(kind)?, Severity::from_gl(severity)?);
        // SAFETY: the application gives the text so.
        let text = unsafe { read_text(text, length, MOST_MESSAGE_BYTES)? };
        self.emit(Message { source, kind, id, severity, text });
        Ok(())
    }

    pub unsafe fn glPushDebugGroup(
        &mut self,
        source: GLenum,
        id: GLuint,
        length: GLsizei,
        text: *const GLchar,
    ) -> Result {
        let source = own_source(source)?;
        // SAFETY: the application gives the text so.
        let text = unsafe { read_text(text, length, MOST_MESSAGE_BYTES)? };
        ensure(self.state.debug.groups.len() + 1 < MOST_GROUPS, Error::StackOverflow)?;
        let message = Message { source, kind: Kind::PushGroup, id, severity: Severity::Notification, text };
        if self.state.is_on(Switches::DEBUG_OUTPUT) {
            self.emit(message.clone());
        }
        self.state.debug.push_group(message);
        Ok(())
    }

    pub fn glPopDebugGroup(&mut self) -> Result {
        let message = self.state.debug.pop_group().ok_or(Error::StackUnderflow)?;
        self.emit(Message { kind: Kind::PopGroup, ..message });
        Ok(())
    }

    pub unsafe fn glGetDebugMessageLog(
        &mut self,
        count: GLuint,
        capacity: GLsizei,
        sources: *mut GLenum,
        kinds: *mut GLenum,
        ids: *mut GLuint,
        severities: *mut GLenum,
        lengths: *mut GLsizei,
        mut texts: *mut GLchar,
    ) -> Result<GLuint> {
        let mut room = if texts.is_null() { usize::MAX } else { client::size(capacity)? };
        for index in 0..count {
            let Some(message) = self.state.debug.log.pop_front_if(|next| next.text.len() < room) else {
                return Ok(index);
            };
            let length = message.text.len() + 1;
            let words = [
                (sources, message.source.gl()),
                (kinds, message.kind.gl()),
                (ids, message.id),
                (severities, message.severity.gl()),
                (lengths.cast(), length as GLuint),
            ];
            // SAFETY: each list that is given has room for `count` values, and the texts for the capacity.
            unsafe {
                for (list, word) in words.into_iter().filter(|(list, _)| !list.is_null()) {
                    client::store(list.add(index as usize), word);
                }
                if !texts.is_null() {
                    client::store_string(&message.text, length as GLsizei, std::ptr::null_mut(), texts)?;
                    (texts, room) = (texts.add(length), room - length);
                }
            }
        }
        Ok(count)
    }
}
