//! Builds at a link the variants that the program was drawn with before. One that fails is left to the draw that needs it.

use std::sync::Arc;

use glslate::Program;

use super::link::{program_for, with_shading};
use super::variant::describe;
use crate::backend::{Adapter, Code, Habits, ProgramId};
use crate::emulate::Renderer;
use crate::error::Logged;
use crate::state::Owned;
use crate::state::program::{Executable, Habit, Key, Pipeline};
use crate::task::Task;

/// A variant on the compiler threads.
pub struct Translating {
    habit: Habit,
    task: Task<(Key, Program, Code)>,
}

/// A variant that the device is compiling.
pub struct Compiling {
    key: Key,
    program: Program,
    started: Owned<ProgramId>,
}

impl Translating {
    pub fn is_done(&self) -> bool {
        self.task.is_done()
    }
}

impl Compiling {
    pub fn id(&self) -> ProgramId {
        self.started.id()
    }
}

/// Opens the program's record, and starts to translate what that lists.
pub fn foresee(adapter: &Arc<dyn Adapter>, executable: &Arc<Executable>) -> Vec<Translating> {
    // A dump numbers the variants in the order of this launch's draws.
    let Some(pipeline) = executable.pipeline.as_ref().filter(|own| own.dump.is_none()) else { return Vec::new() };
    let sources: Vec<_> = executable.shaders.iter().map(|compiled| &*compiled.source).collect();
    let habits = Habits::of(pipeline.program.reflection(), executable.reflection.stages, sources);
    let (remembered, _) = habits.as_ref().map(Habits::recall).unwrap_or_default();
    executable.live.lock().habits = habits;
    let start = |habit: Habit| {
        let (adapter, executable, wanted) = (adapter.clone(), executable.clone(), habit.clone());
        Translating { habit, task: Task::spawn(move || translate(&*adapter, &executable, wanted)) }
    };
    remembered.into_iter().map(start).collect()
}

fn translate(adapter: &dyn Adapter, executable: &Executable, habit: Habit) -> Logged<(Key, Program, Code)> {
    let plain = executable.pipeline.as_ref().expect("only a program that can draw has habits");
    let shaded = (habit.shading != plain.shading).then(|| shaded(executable, plain, &habit)).transpose()?;
    let pipeline = shaded.as_deref().unwrap_or(plain);
    let key = Key { pipeline: pipeline.number, ..habit.key };
    let program = program_for(executable, pipeline, &key)?;
    let code = adapter.translate(&program, key.state.clone())?;
    Ok((key, program, code))
}

/// The pipeline with a habit's generated stages, which the program keeps for its draws.
fn shaded(executable: &Executable, plain: &Pipeline, habit: &Habit) -> Logged<Arc<Pipeline>> {
    let mut live = executable.live.lock();
    if let Some(known) = live.shaded.get(&habit.shading) {
        return Ok(known.clone());
    }
    let made = with_shading(executable, plain, &live, habit.shading, habit.key.patch_vertices.unwrap_or_default())?;
    Ok(live.shaded.entry(habit.shading).or_insert(Arc::new(made)).clone())
}

impl Renderer {
    /// Hands the device all but `linked`, which it has already.
    pub(super) fn start_foreseen(&mut self, variants: Vec<Translating>, linked: Option<&Habit>) -> Vec<Compiling> {
        let others = variants.into_iter().filter(|variant| Some(&variant.habit) != linked);
        let translated = others.filter_map(|variant| variant.task.into_result().ok());
        let start = |(key, program, code)| {
            let started = self.shared.own(self.backend.start_program(code));
            Compiling { key, program, started }
        };
        translated.map(start).collect()
    }

    pub(super) fn finish_foreseen(&mut self, variants: Vec<Compiling>, executable: &Executable) {
        for Compiling { key, program, started } in variants {
            if let Ok(info) = self.backend.finish_program(started.id()) {
                let variant = describe(started, info, program.reflection(), &executable.reflection);
                executable.live.lock().unused.push((key, variant));
            }
        }
    }
}
