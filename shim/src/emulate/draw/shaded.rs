//! Chooses the generated stages of a program that leaves some to fixed function.

use std::sync::Arc;

use super::Route;
use crate::backend::Dirty;
use crate::emulate::Renderer;
use crate::emulate::program::with_shading;
use crate::error::{Error, Result};
use crate::state::State;
use crate::state::legacy::shading::Shading;
use crate::state::program::{Executable, Live, Pipeline};

/// What no generated stage depends on.
const WITHOUT_SHADING: Dirty = Dirty::UNIFORMS.union(Dirty::VERTICES).union(Dirty::CONSTANTS);

impl Renderer {
    /// The program's pipeline for the present state. `dirty` gets [`Dirty::PROGRAM`] if that is another than the last.
    #[inline(never)]
    pub(super) fn shaded(
        &mut self,
        state: &State,
        (executable, plain): (&Executable, &Pipeline),
        live: &mut Live,
        route: Route,
        dirty: &mut Dirty,
    ) -> Result<Arc<Pipeline>> {
        let plan = &mut self.plan;
        let is_settled =
            WITHOUT_SHADING.contains(*dirty) && plan.route == route && plan.generation == state.shared.generation();
        if let Some(last) = plan.shaded.as_ref().filter(|_| is_settled) {
            return Ok(last.clone());
        }
        let (stages, missing) = (state.legacy.stages, plain.missing.when_running(state.legacy.stages));
        let fragment = missing.fragment.then(|| state.fragment_shading());
        let vertex = missing.vertex.then(|| state.vertex_shading(fragment.as_ref()));
        let shading = Shading { stages, vertex: vertex.unwrap_or_default(), fragment: fragment.unwrap_or_default() };
        // The program cannot change while a capture runs.
        let recorded = state.recording().map(|recording| live.variants[recording.streams[0].variant].0.pipeline);
        let known = match recorded {
            Some(number) => live.shaded.values().find(|pipeline| pipeline.number == number),
            None => live.shaded.get(&shading),
        };
        let pipeline = match known {
            Some(known) => known.clone(),
            None => {
                let made = with_shading(executable, plain, live, shading, state.raster.patch_vertices);
                let made = made
                    .inspect_err(|log| tracing::error!("fixed function cannot run: {log}"))
                    .map_err(|_| Error::InvalidOperation)?;
                live.shaded.entry(shading).or_insert(Arc::new(made)).clone()
            }
        };
        if plan.shaded.replace(pipeline.clone()).is_none_or(|last| !Arc::ptr_eq(&last, &pipeline)) {
            *dirty |= Dirty::PROGRAM;
        }
        Ok(pipeline)
    }
}
