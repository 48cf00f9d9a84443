//! The shader modules that a program's pipelines are built from, on any thread.

use std::sync::Arc;

use glslate::GlState;
use glslate::emulation::InputEmulation;
use glslate::vulkan::ProgramObjects;
use parking_lot::Mutex;

use super::programs::{make_objects, options_for};
use crate::error::{Logged, logging_panics};

type Conversions = Vec<(u32, InputEmulation)>;

pub struct Modules {
    pub source: glslate::Program,
    state: GlState,
    plain: Arc<ProgramObjects>,
    /// Each has a vertex stage that converts these attributes.
    converting: Mutex<Vec<(Conversions, Arc<ProgramObjects>)>>,
}

impl Modules {
    pub fn new(source: glslate::Program, state: GlState, plain: Arc<ProgramObjects>) -> Self {
        Self { source, state, plain, converting: Mutex::default() }
    }

    /// The objects whose vertex stage converts some attributes. Their layouts are the same as the program's own.
    pub fn converting(&self, inputs: Conversions) -> Logged<Arc<ProgramObjects>> {
        if inputs.is_empty() {
            return Ok(self.plain.clone());
        }
        let mut converting = self.converting.lock();
        if let Some((_, objects)) = converting.iter().find(|(known, _)| *known == inputs) {
            return Ok(objects.clone());
        }
        let mut state = self.state.clone();
        state.emulation.inputs.clone_from(&inputs);
        let spirv = logging_panics(|| self.source.to_spirv(&options_for(state)).map_err(|error| error.to_string()))?;
        let objects = Arc::new(make_objects(self.source.reflection(), &spirv)?);
        converting.push((inputs, objects.clone()));
        Ok(objects)
    }
}
