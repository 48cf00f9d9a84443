//! A link in progress. `glLinkProgram` only starts it, and the first command that needs its result finishes it.

use std::sync::Arc;

use glslate::{CaptureMode, Essl, LinkOptions, Program};
use parking_lot::{Mutex, MutexGuard};

use super::Objects;
use super::dump::Dump;
use super::executable::{self, Executable, Logged, Pipeline};
use super::host_link::HostLink;
use super::key::Key;
use super::shaders::{Compiled, logging_panics};
use super::task::Task;
use super::variant::{self, Variant};
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};

/// What a link is given besides its shaders.
#[derive(Clone, Default, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub struct LinkSettings {
    pub options: LinkOptions,
    pub capture_mode: CaptureMode,
    pub separable: bool,
}

/// The thread that holds the lock advances the link. It is empty once the program has the result.
pub struct Linking(Mutex<Option<Step>>);

enum Step {
    Translating(Task<Draft>),
    OnHost(Box<Draft>, Option<HostLink>),
}

/// A link as far as it goes without the host.
struct Draft {
    executable: Executable,
    log: String,
    dump: Option<Dump>,
    first_variant: Option<Translated>,
}

struct Translated {
    key: Key,
    program: Program,
    essl: Logged<Essl>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Patience {
    Wait,
    Poll,
}

impl Linking {
    /// Deletes what the host has of it, which `Drop` may not.
    pub fn abandon(linking: Option<Arc<Self>>) {
        let step = linking.and_then(Arc::into_inner).and_then(|linking| linking.0.into_inner());
        if let Some(Step::OnHost(_, Some(link))) = step {
            link.abandon();
        }
    }
}

impl Draft {
    /// `likely` is the state that a program which could see all of it would be compiled for.
    fn new(shaders: Vec<Compiled>, settings: LinkSettings, likely: Key) -> Logged<Self> {
        let dump = Dump::sources(&shaders);
        let linked = Executable::link(shaders, settings, likely.patch_vertices.unwrap_or_default(), dump.clone());
        let (executable, log) = linked.inspect_err(|log| dump_log(dump.as_ref(), log))?;
        dump_log(dump.as_ref(), &log);
        let first_variant = executable
            .pipeline
            .as_ref()
            .map(|pipeline| Translated::new(pipeline, pipeline.program.clone(), likely.narrowed_to(pipeline)));
        Ok(Self { executable, log, dump, first_variant })
    }

    fn finish(self, link: Option<HostLink>) -> Logged<(Arc<Executable>, String)> {
        let Self { executable, log, dump, first_variant } = self;
        if let (Some(pipeline), Some(Translated { key, program, essl })) = (&executable.pipeline, first_variant) {
            let linked = essl.and_then(|essl| {
                let name = link.expect("translated code goes to the host").finish()?;
                Ok(Variant::new(name, pipeline, &program, &executable.reflection, &essl))
            });
            let variant = linked.inspect_err(|log| dump_log(dump.as_ref(), log))?;
            executable.live.lock().variants.push((key, Some(variant)));
        }
        Ok((Arc::new(executable), log))
    }
}

impl Translated {
    fn new(pipeline: &Pipeline, program: Program, key: Key) -> Self {
        Self { essl: variant::translate(pipeline, &program, &key, 0), key, program }
    }
}

fn dump_log(dump: Option<&Dump>, log: &str) {
    if let Some(dump) = dump {
        dump.write("log", log.as_bytes());
    }
}

impl Context {
    pub fn glLinkProgram(&mut self, name: GLuint) -> Result {
        let mut objects = self.objects();
        let program = objects.program(name)?;
        let (attached, settings) = (program.shaders.clone(), program.settings.clone());
        let compiles: Vec<_> = attached.iter().map(|name| objects.shaders.get(name)?.compile.clone()).collect();
        drop(objects);

        let needs_a_shader = self.is_core();
        self.start_link(name, move || {
            if compiles.is_empty() && needs_a_shader {
                return Err("error: no shader is attached\n".to_owned());
            }
            let shaders: Option<_> = compiles.into_iter().map(|compile| compile?.result().ok()).collect();
            Ok((shaders.ok_or("error: an attached shader is not compiled\n")?, settings))
        })
    }

    /// Replaces the program's last link with one of what `inputs` gives.
    pub(super) fn start_link(
        &mut self,
        name: GLuint,
        inputs: impl FnOnce() -> Logged<(Vec<Compiled>, LinkSettings)> + Send + 'static,
    ) -> Result {
        ensure(!self.is_recording_with(name), Error::InvalidOperation)?;
        let likely = self.likely_key();
        let task = self.spawn(move || inputs().and_then(|(shaders, settings)| Draft::new(shaders, settings, likely)));
        let linking = Arc::new(Linking(Mutex::new(Some(Step::Translating(task)))));

        let mut objects = self.objects();
        let program = objects.program(name)?;
        program.unlink();
        program.linking = Some(linking);
        program.binary_retrievable.1 = program.binary_retrievable.0;
        drop(objects);

        // The current program changes at once, so that a draw has no link to look for.
        let is_current = self.program.name == name;
        if is_current || !self.compiles_in_parallel() {
            let linked = self.objects_after_link(name).program(name)?.executable.clone();
            if is_current && linked.is_some() {
                executable::release(std::mem::replace(&mut self.program.executable, linked));
            }
        }
        Ok(())
    }

    /// The program that stands in for fixed function.
    pub(super) fn link_without_shaders(&self) -> Logged<Arc<Executable>> {
        let mut draft = Draft::new(Vec::new(), LinkSettings::default(), self.likely_key())?;
        let link = self.hand_to_host(&mut draft);
        Ok(draft.finish(link)?.0)
    }

    /// The share group's objects, once the program of this name has the result of its link.
    pub(super) fn objects_after_link(&self, name: GLuint) -> MutexGuard<'_, Objects> {
        self.advance_link(name, Patience::Wait)
    }

    /// `GL_COMPLETION_STATUS_KHR`
    pub(super) fn link_is_complete(&self, name: GLuint) -> Result<bool> {
        Ok(self.advance_link(name, Patience::Poll).program(name)?.linking.is_none())
    }

    fn advance_link(&self, name: GLuint, patience: Patience) -> MutexGuard<'_, Objects> {
        let objects = self.objects();
        let Some(linking) = objects.programs.get(&name).and_then(|program| program.linking.clone()) else {
            return objects;
        };
        // Other threads go on meanwhile.
        drop(objects);
        let mut step = if patience == Patience::Wait { Some(linking.0.lock()) } else { linking.0.try_lock() };
        // A panic must end the link too, or an application that polls would wait for ever.
        let take_steps = |step| logging_panics(|| self.take_steps(step, patience).transpose()).transpose();
        let outcome = step.as_deref_mut().and_then(take_steps);

        let mut objects = self.objects();
        if let Some(outcome) = outcome {
            let (executable, log) = outcome.map_or_else(|log| (None, log), |(linked, log)| (Some(linked), log));
            match objects.programs.get_mut(&name) {
                Some(program) if program.linking.as_ref().is_some_and(|own| Arc::ptr_eq(own, &linking)) => {
                    (program.executable, program.log, program.linking) = (executable, log, None);
                }
                // Another thread has deleted the program, or linked it again.
                _ => executable::release(executable),
            }
        }
        drop(step);
        Linking::abandon(Some(linking));
        objects
    }

    /// The link's outcome, if this call ends it.
    fn take_steps(&self, step: &mut Option<Step>, patience: Patience) -> Option<Logged<(Arc<Executable>, String)>> {
        let waits = patience == Patience::Wait;
        loop {
            match step.take()? {
                Step::Translating(task) if waits || task.is_done() => {
                    let mut draft = match task.into_result() {
                        Ok(draft) => Box::new(draft),
                        Err(log) => return Some(Err(log)),
                    };
                    let link = self.hand_to_host(&mut draft);
                    *step = Some(Step::OnHost(draft, link));
                }
                Step::OnHost(draft, link) if waits || link.as_ref().is_none_or(HostLink::is_done) => {
                    return Some(draft.finish(link));
                }
                unfinished => {
                    *step = Some(unfinished);
                    return None;
                }
            }
        }
    }

    /// Has the host link the variant for the present state, so that a refusal shows in the link's log.
    fn hand_to_host(&self, draft: &mut Draft) -> Option<HostLink> {
        let (pipeline, first) = (draft.executable.pipeline.as_ref()?, draft.first_variant.as_mut()?);
        let mut key = Key::default();
        key.assume_usual_textures(pipeline);
        self.add_fixed_state(&mut key, pipeline, &draft.executable.live.lock().values, gl::TRIANGLES);
        if key != first.key
            && let Ok(program) = pipeline.program_for(&key)
        {
            *first = Translated::new(pipeline, program, key);
        }
        Some(HostLink::start(first.essl.as_ref().ok()?, first.program.reflection()))
    }
}
