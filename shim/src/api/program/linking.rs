//! A link in progress. `glLinkProgram` only starts it, and the first command that needs its result finishes it.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::Objects;
use crate::api::Context;
use crate::emulate::{Draft, Renderer, Started};
use crate::error::{Error, Logged, Result, ensure, logging_panics};
use crate::gl::types::*;
use crate::state::State;
use crate::state::program::{Compiled, Executable, Key, LinkSettings};
use crate::task::Task;

/// The thread that holds the lock advances the link. It is empty once the program has the result.
pub struct Linking(Mutex<Option<Step>>);

enum Step {
    Translating(Task<Draft>),
    /// The variants that it was drawn with before are being translated.
    Foreseeing(Box<Draft>),
    OnDevice(Box<Started>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Patience {
    Wait,
    Poll,
}

impl Context {
    pub fn glLinkProgram(&mut self, name: GLuint) -> Result {
        let mut objects = self.objects();
        let program = objects.program(name)?;
        let (attached, settings) = (program.shaders.clone(), program.settings.clone());
        let compiles: Vec<_> = attached.iter().map(|name| objects.shaders.get(name)?.compile.clone()).collect();
        let from_spirv =
            attached.iter().filter(|name| objects.shaders.get(name).is_some_and(|own| own.spirv.is_some())).count();
        drop(objects);
        let needs_a_shader = self.is_core();
        self.start_link(name, move || {
            if compiles.is_empty() && needs_a_shader {
                return Err("error: no shader is attached\n".to_owned());
            }
            let shaders: Option<_> = compiles.into_iter().map(|compile| compile?.result().ok()).collect();
            let shaders: Vec<Compiled> = shaders.ok_or("error: an attached shader is not compiled\n")?;
            if from_spirv != 0 && from_spirv != shaders.len() {
                return Err("error: SPIR-V and GLSL shaders cannot be linked together\n".to_owned());
            }
            Ok((shaders, settings))
        })
    }

    /// Replaces the program's last link with one of what `inputs` gives.
    pub(in crate::api::program) fn start_link(
        &mut self,
        name: GLuint,
        inputs: impl FnOnce() -> Logged<(Vec<Compiled>, LinkSettings)> + Send + 'static,
    ) -> Result {
        ensure(!self.state.is_recording_with(name), Error::InvalidOperation)?;
        let (likely, adapter) = (Key::likely(&self.state), self.renderer.adapter.clone());
        let task = self
            .spawn(move || inputs().and_then(|(shaders, settings)| Draft::new(&adapter, shaders, settings, likely)));
        let linking = Arc::new(Linking(Mutex::new(Some(Step::Translating(task)))));

        let mut objects = self.objects();
        let program = objects.program(name)?;
        program.unlink();
        program.linking = Some(linking);
        program.binary_retrievable.1 = program.binary_retrievable.0;
        drop(objects);

        self.forget_programs();
        // The current program changes at once, so that a draw has no link to look for.
        let is_current = self.state.program.name == name;
        if is_current || !self.compiles_in_parallel() {
            let linked = self.objects_after_link(name).program(name)?.executable.clone();
            if let Some(linked) = linked.filter(|_| is_current) {
                self.use_program(linked);
            }
        }
        if self.state.program.pipelines.bound().programs().any(|program| program.name == name) {
            self.use_pipeline();
        }
        Ok(())
    }

    /// The share group's objects, once the program of this name has the result of its link.
    pub(super) fn objects_after_link(&mut self, name: GLuint) -> MutexGuard<'_, Objects> {
        self.advance_link(name, Patience::Wait)
    }

    /// `GL_COMPLETION_STATUS_KHR`
    pub(super) fn link_is_complete(&mut self, name: GLuint) -> Result<bool> {
        Ok(self.advance_link(name, Patience::Poll).program(name)?.linking.is_none())
    }

    fn advance_link(&mut self, name: GLuint, patience: Patience) -> MutexGuard<'_, Objects> {
        let objects = self.group.programs.lock();
        let Some(linking) = objects.programs.get(&name).and_then(|program| program.linking.clone()) else {
            return objects;
        };
        // Other threads go on meanwhile.
        drop(objects);
        let mut step = if patience == Patience::Wait { Some(linking.0.lock()) } else { linking.0.try_lock() };
        // A panic must end the link too, or an application that polls would wait for ever.
        let advance = |step| {
            logging_panics(|| take_steps(&mut self.renderer, &self.state, step, patience).transpose()).transpose()
        };
        let outcome = step.as_deref_mut().and_then(advance);
        let mut objects = self.group.programs.lock();
        // Another thread may have deleted the program, or linked it again.
        let is_linking = |program: &&mut super::ProgramObject| {
            program.linking.as_ref().is_some_and(|own| Arc::ptr_eq(own, &linking))
        };
        if let Some((outcome, program)) = outcome.zip(objects.programs.get_mut(&name).filter(is_linking)) {
            (program.executable, program.log) =
                outcome.map_or_else(|log| (None, log), |(linked, log)| (Some(linked), log));
            program.linking = None;
        }
        objects
    }
}

/// The link's outcome, if this call ends it.
fn take_steps(
    renderer: &mut Renderer,
    state: &State,
    step: &mut Option<Step>,
    patience: Patience,
) -> Option<Logged<(Arc<Executable>, String)>> {
    let waits = patience == Patience::Wait;
    loop {
        match step.take()? {
            Step::Translating(task) if waits || task.is_done() => match task.into_result() {
                Ok(draft) => *step = Some(Step::Foreseeing(Box::new(draft))),
                Err(log) => return Some(Err(log)),
            },
            Step::Foreseeing(draft) if waits || draft.is_translated() => {
                *step = Some(Step::OnDevice(Box::new(renderer.start_link(state, *draft))));
            }
            Step::OnDevice(started) if waits || renderer.link_is_ready(&started) => {
                return Some(renderer.finish_link(*started));
            }
            unfinished => {
                *step = Some(unfinished);
                return None;
            }
        }
    }
}
