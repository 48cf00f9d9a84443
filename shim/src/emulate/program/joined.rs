//! Separable programs run as one, linked from their shaders when a pipeline first has them together.

use std::sync::{Arc, Weak};

use glslate::LinkOptions;
use rustc_hash::FxHashMap;

use super::foresight::foresee;
use super::link::link;
use crate::emulate::Renderer;
use crate::error::Logged;
use crate::state::State;
use crate::state::program::{Dump, Executable, LinkSettings, Part};

/// By the addresses of the programs, which no other can have while they are held here.
#[derive(Default)]
pub struct JoinedPrograms(FxHashMap<Vec<usize>, Joined>);

struct Joined {
    programs: Vec<Weak<Executable>>,
    outcome: Logged<Arc<Executable>>,
}

impl JoinedPrograms {
    pub fn forget_deleted(&mut self) {
        self.0.retain(|_, joined| joined.programs.iter().all(|program| program.strong_count() > 0));
    }
}

fn join(programs: &[Arc<Executable>], patch_vertices: u32) -> Logged<Arc<Executable>> {
    let shaders: Vec<_> = programs.iter().flat_map(|program| program.shaders.clone()).collect();
    let options: Vec<_> = programs.iter().map(|own| (own.reflection.stages, &own.settings.options)).collect();
    let settings = LinkSettings { options: LinkOptions::pipeline(&options), ..LinkSettings::default() };
    let dump = Dump::sources(&shaders);
    let (mut whole, _) = link(shaders, settings, patch_vertices, dump)?;
    let parts = programs.iter().enumerate().map(|(index, program)| Part::new(program, index, &whole.reflection));
    whole.parts = parts.collect();
    Ok(Arc::new(whole))
}

impl Renderer {
    /// What draws with these programs, which are in the order of their stages.
    pub fn joined(&mut self, state: &State, programs: &[Arc<Executable>]) -> Logged<Arc<Executable>> {
        if let [only] = programs
            && only.pipeline.is_some()
        {
            return Ok(only.clone());
        }
        let key: Vec<_> = programs.iter().map(|program| Arc::as_ptr(program).addr()).collect();
        if let Some(known) = self.joined_programs.0.get(&key) {
            return known.outcome.clone();
        }
        let outcome = join(programs, state.raster.patch_vertices);
        if let Ok(whole) = &outcome {
            let compiling = self.start_foreseen(foresee(&self.adapter, whole), None);
            self.finish_foreseen(compiling, whole);
        }
        let programs = programs.iter().map(Arc::downgrade).collect();
        self.joined_programs.0.insert(key, Joined { programs, outcome: outcome.clone() });
        outcome
    }
}
