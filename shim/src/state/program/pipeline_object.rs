//! Program pipelines: each stage's separable program.

use std::sync::{Arc, Weak};

use glslate::reflect::{Block, Reflection, UniformStorage};
use glslate::{Stage, name_in_pipeline};

use super::{Executable, Live, Stamp};
use crate::error::Logged;
use crate::gl::{STAGES, types::*};

#[derive(Default)]
pub struct PipelineObject {
    /// By [`Stage`].
    pub stages: [Option<Staged>; STAGES.len()],
    /// The program that `glUniform*` sets.
    pub active: Option<Staged>,
    pub validated: bool,
    pub log: String,
}

#[derive(Clone)]
pub struct Staged {
    pub name: GLuint,
    /// It outlives a failed relink of its program.
    pub executable: Arc<Executable>,
}

impl PipelineObject {
    pub fn programs(&self) -> impl Iterator<Item = &Staged> {
        self.stages.iter().chain([&self.active]).flatten()
    }

    pub fn programs_mut(&mut self) -> impl Iterator<Item = &mut Staged> {
        self.stages.iter_mut().chain([&mut self.active]).flatten()
    }

    pub fn at(&self, stage: Stage) -> Option<&Staged> {
        self.stages[stage as usize].as_ref()
    }

    /// The program whose outputs transform feedback records.
    pub fn last_before_rasterizer(&self) -> Option<&Staged> {
        [Stage::Geometry, Stage::TessEvaluation, Stage::Vertex].into_iter().find_map(|stage| self.at(stage))
    }

    /// The programs that a draw runs, in order, or why GL allows no draw with them.
    pub fn drawing_programs(&self) -> Logged<Vec<Arc<Executable>>> {
        let refusal = |reason: &str| Err(format!("error: {reason}\n"));
        if self.stages.iter().all(Option::is_none) {
            return refusal("the pipeline has no program");
        }
        let mut programs: Vec<&Staged> = self.stages[..Stage::Compute as usize].iter().flatten().collect();
        programs.dedup_by_key(|program| program.name);
        for (position, program) in programs.iter().enumerate() {
            let has_stage = |stage| self.at(stage).is_some_and(|own| own.name == program.name);
            if !program.executable.settings.separable {
                return refusal("a program has been linked again, and is no longer separable");
            } else if !program.executable.reflection.stages.iter().all(has_stage) {
                return refusal("a program is used for only some of its stages");
            } else if programs[..position].iter().any(|earlier| earlier.name == program.name) {
                return refusal("a program's stage lies between two stages of another");
            }
        }
        let needs_vertex = [Stage::TessControl, Stage::TessEvaluation, Stage::Geometry].map(|stage| self.at(stage));
        if self.at(Stage::Vertex).is_none() && needs_vertex.iter().any(Option::is_some) {
            return refusal("geometry and tessellation shaders need a vertex shader");
        }
        Ok(programs.into_iter().map(|program| program.executable.clone()).collect())
    }
}

/// One of the programs that an executable is made of. Its values stay its own, and are copied when they change.
pub struct Part {
    pub executable: Weak<Executable>,
    /// For each of its own, the index in the whole.
    uniforms: Vec<Option<usize>>,
    uniform_blocks: Vec<Option<usize>>,
    storage_blocks: Vec<Option<usize>>,
}

impl Part {
    /// `index` is its place among the programs of `whole`.
    pub fn new(executable: &Arc<Executable>, index: usize, whole: &Reflection) -> Self {
        let own = &executable.reflection;
        let uniforms = own.uniforms.iter().map(|uniform| {
            let name = uniform.location.map(|_| name_in_pipeline(index, &uniform.name))?;
            whole.uniforms.iter().position(|other| other.name == name)
        });
        let blocks = |own: &[Block], all: &[Block]| {
            let find = |name: String| all.iter().position(|other| other.name == name);
            own.iter().map(|block| find(name_in_pipeline(index, &block.name))).collect()
        };
        Self {
            executable: Arc::downgrade(executable),
            uniforms: uniforms.collect(),
            uniform_blocks: blocks(&own.uniform_blocks, &whole.uniform_blocks),
            storage_blocks: blocks(&own.storage_blocks, &whole.storage_blocks),
        }
    }

    fn copy_changes(&self, whole: &Reflection, to: &mut Live, since: Stamp) -> Stamp {
        let Some(executable) = self.executable.upgrade() else { return since };
        let from = &mut *executable.live.lock();
        if from.values.now() == since {
            return since;
        }
        from.values.take_changes(since, |uniform, words| {
            let Some(uniform) = self.uniforms[uniform] else { return };
            to.values.set(uniform, 0, words.iter().copied());
            if matches!(whole.uniforms[uniform].storage, UniformStorage::Texture { .. }) {
                to.values.note_units(uniform);
            }
        });
        if from.values.units_changed() > since {
            let copy = |places: &[Option<usize>], from: &[u32], to: &mut [u32]| {
                places.iter().zip(from).for_each(|(place, &binding)| place.iter().for_each(|&at| to[at] = binding));
            };
            copy(&self.uniform_blocks, &from.uniform_bindings, &mut to.uniform_bindings);
            copy(&self.storage_blocks, &from.storage_bindings, &mut to.storage_bindings);
            to.values.note_binding();
        }
        from.values.now()
    }
}

impl Executable {
    /// Brings the values of one that is made of several programs up to date with theirs.
    pub fn gather(&self, live: &mut Live) {
        live.gathered.resize(self.parts.len(), Stamp::default());
        for (index, part) in self.parts.iter().enumerate() {
            live.gathered[index] = part.copy_changes(&self.reflection, live, live.gathered[index]);
        }
    }
}
