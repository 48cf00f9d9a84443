//! Programs of the library's own, and switching to one for a moment.

use glslate::{CompileOptions, GlState, LinkOptions, Stage, TranslateOptions};

use super::cache::CACHE;
use super::executable::Logged;
use super::host_link::HostLink;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::gl::types::*;
use crate::host::{self, gles};
use crate::names::HostObject;

/// Deletes the host's program once its context has gone.
pub struct OwnProgram(HostObject);

impl OwnProgram {
    pub fn name(&self) -> GLuint {
        self.0.name()
    }
}

/// # Safety
/// There are `count` names.
unsafe fn delete_programs(count: GLsizei, names: *const GLuint) {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(names, count as usize) }.iter().copied().for_each(gles::DeleteProgram);
}

fn link(stages: &[(Stage, &str)], state: GlState) -> Logged<GLuint> {
    let compile = |&(stage, source): &(Stage, &str)| {
        CACHE.compile(stage, source, &CompileOptions::default()).map_err(|error| error.to_string())
    };
    let shaders = stages.iter().map(compile).collect::<Logged<Vec<_>>>()?;
    let program = CACHE.link(&shaders, &LinkOptions::default()).map_err(|error| error.to_string())?;
    let options = TranslateOptions::default().device(host::get().device.clone()).gl_state(state);
    let essl = program.to_essl(&options).map_err(|error| error.to_string())?;
    HostLink::start(&essl, program.reflection()).finish()
}

impl Context {
    pub fn link_own_program(&self, stages: &[(Stage, &str)], state: GlState) -> Result<OwnProgram> {
        let refused = |log| {
            tracing::error!("the host cannot run a program of glslate's own: {log}");
            Error::InvalidOperation
        };
        let name = link(stages, state).map_err(refused)?;
        Ok(OwnProgram(HostObject::adopt(name, delete_programs, &self.shared.graveyard)))
    }

    /// Runs host calls with one of our programs. The application's comes back at its next draw: it may have been
    /// deleted by now, and the host would refuse it.
    pub fn with_own_program<T>(&mut self, program: GLuint, calls: impl FnOnce() -> T) -> T {
        // The program cannot change while transform feedback records.
        let recording = self.is_recording().then_some(self.program.on_host);
        if recording.is_some() {
            gles::PauseTransformFeedback();
        }
        self.unsettle();
        self.use_on_host(program);
        let value = calls();
        if let Some(recording) = recording {
            self.use_on_host(recording);
            gles::ResumeTransformFeedback();
        }
        value
    }
}
