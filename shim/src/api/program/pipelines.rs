//! The names of program pipelines. None can be given a stage, but applications make and unbind them without asking.

use crate::api::Context;
use crate::api::forms::generate;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;

impl Context {
    pub unsafe fn glGenProgramPipelines(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.program.pipelines.add(false)) }
    }

    pub unsafe fn glDeleteProgramPipelines(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        unsafe { client::input(names, count)? }.iter().for_each(|&name| self.state.program.pipelines.delete(name));
        Ok(())
    }

    pub fn glIsProgramPipeline(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok((name != 0 && self.state.program.pipelines.get(name).is_some()).into())
    }

    pub fn glBindProgramPipeline(&mut self, name: GLuint) -> Result {
        ensure(self.state.recording().is_none() && self.state.program.pipelines.bind(name), Error::InvalidOperation)
    }
}
