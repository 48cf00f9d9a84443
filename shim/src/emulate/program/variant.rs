//! Builds a variant, and finds where its uniforms are.

use glslate::Program;
use glslate::reflect::Reflection;

use super::generated::{INNER_LEVELS, OUTER_LEVELS};
use super::link::program_for;
use crate::backend::{Adapter, AddedUniform, Code, ProgramId, ProgramInfo};
use crate::emulate::Renderer;
use crate::error::Logged;
use crate::state::Owned;
use crate::state::legacy::StateUniform;
use crate::state::program::{
    DriverUniform, Executable, FixedFunctionUniform, Habit, Key, Live, Parameters, Pipeline, Stamp, Variant,
};

/// Translates `program`, which is the pipeline's. `number` counts the pipeline's variants.
pub(super) fn translate(
    adapter: &dyn Adapter,
    pipeline: &Pipeline,
    program: &Program,
    key: &Key,
    number: usize,
) -> Logged<Code> {
    let code = adapter.translate(program, key.state.clone())?;
    pipeline.dump.iter().for_each(|dump| dump.variant(number, &code));
    Ok(code)
}

/// The driver's uniform that reflection lists under a name.
fn driver_uniform(name: &str) -> Option<DriverUniform> {
    Some(DriverUniform::Scalar(match name {
        "gl_NumSamples" => return Some(DriverUniform::Samples),
        "gl_FramebufferHeight" => return Some(DriverUniform::FramebufferHeight),
        OUTER_LEVELS => return Some(DriverUniform::OuterLevels),
        INNER_LEVELS => return Some(DriverUniform::InnerLevels),
        "gl_DepthRange.near" => |state| state.raster.depth_range[0] as f32,
        "gl_DepthRange.far" => |state| state.raster.depth_range[1] as f32,
        "gl_DepthRange.diff" => |state| state.raster.depth_range[1] as f32 - state.raster.depth_range[0] as f32,
        "gl_Point.size" => |state| state.raster.points.size,
        "gl_Point.sizeMin" => |state| state.raster.points.least_size,
        "gl_Point.sizeMax" => |state| state.raster.points.greatest_size,
        "gl_Point.fadeThresholdSize" => |state| state.raster.points.fade_threshold,
        "gl_Point.distanceConstantAttenuation" => |state| state.raster.points.attenuation[0],
        "gl_Point.distanceLinearAttenuation" => |state| state.raster.points.attenuation[1],
        "gl_Point.distanceQuadraticAttenuation" => |state| state.raster.points.attenuation[2],
        _ => return None,
    }))
}

/// `complete` is the reflection of what was translated, and `own` the application's view of it.
pub(super) fn describe(
    program: Owned<ProgramId>,
    info: ProgramInfo,
    complete: &Reflection,
    own: &Reflection,
) -> Variant {
    let ProgramInfo {
        uniforms,
        added,
        live_samplers,
        destinations,
        has_flat_varyings,
        needs_fine_derivatives: _,
        shortfall,
        moved_stores,
        sampled_storage,
        shared_slice_bytes,
    } = info;
    let mut variant = Variant {
        program,
        slots: vec![None; own.uniforms.len()],
        uploaded: Stamp::default(),
        fixed_function: Vec::new(),
        fixed_function_uploaded: None,
        driver_uniforms: Vec::new(),
        parameters: Parameters::default(),
        live_samplers,
        units_checked: None,
        destinations,
        has_flat_varyings,
        shortfall,
        moved_stores,
        sampled_storage,
        shared_slice_bytes,
    };
    for (index, (uniform, slot)) in complete.uniforms.iter().zip(uniforms).enumerate() {
        let (Some(slot), name) = (slot, uniform.name.as_str()) else { continue };
        if let Some(chooser) = complete.subroutine_uniforms.iter().find(|own| own.selector as usize == index) {
            variant.driver_uniforms.push((DriverUniform::Subroutines(chooser.into()), slot));
        } else if let Some(driver_uniform) = driver_uniform(name) {
            variant.driver_uniforms.push((driver_uniform, slot));
        } else if let Some(state) = StateUniform::named(name)
            .filter(|_| name.starts_with("gl_") || own.uniforms.iter().all(|other| other.name != name))
        {
            let elements = uniform.array_len.unwrap_or(1) as usize;
            variant.fixed_function.push(FixedFunctionUniform {
                state,
                ty: uniform.ty,
                elements,
                slot,
                uploaded: Default::default(),
            });
        } else if own.uniforms.get(index).is_some_and(|same| same.name == name) {
            variant.slots[index] = Some(slot);
        } else if let Some(index) = own.uniforms.iter().position(|other| other.name == name) {
            variant.slots[index] = Some(slot);
        }
    }
    for (uniform, slot) in added {
        match uniform {
            AddedUniform::BaseVertex => variant.parameters.base_vertex = Some(slot),
            AddedUniform::BaseInstance => variant.parameters.base_instance = Some(slot),
            AddedUniform::DrawId => variant.parameters.draw_id = Some(slot),
            AddedUniform::Numbering => variant.parameters.numbering = Some(slot),
            AddedUniform::Planes => variant.parameters.planes = Some(slot),
            _ => variant.driver_uniforms.push((DriverUniform::Added(uniform), slot)),
        }
    }
    variant
}

impl Renderer {
    pub(super) fn build_variant(
        &mut self,
        key: &Key,
        (executable, pipeline): (&Executable, &Pipeline),
        number: usize,
    ) -> Logged<Variant> {
        let program = program_for(executable, pipeline, key)?;
        let code = translate(&*self.adapter, pipeline, &program, key, number)?;
        let started = self.shared.own(self.backend.start_program(code));
        let info = self.backend.finish_program(started.id())?;
        Ok(describe(started, info, program.reflection(), &executable.reflection))
    }

    /// The index of a key's variant, which is built now if need be.
    pub(in crate::emulate) fn variant_for(
        &mut self,
        key: &Key,
        (executable, pipeline): (&Executable, &Pipeline),
        live: &mut Live,
        name: u32,
    ) -> usize {
        let known = live.variants.iter().position(|(known, _)| known == key);
        known.unwrap_or_else(|| self.add_variant(key, (executable, pipeline), live, name))
    }

    #[cold]
    fn add_variant(&mut self, key: &Key, program: (&Executable, &Pipeline), live: &mut Live, name: u32) -> usize {
        let variant = match live.unused.iter().position(|(built, _)| built == key) {
            Some(index) => Some(live.unused.swap_remove(index).1),
            None => {
                tracing::debug!("program {name} needs a variant for {key:?}");
                let built = self.build_variant(key, program, live.variants.len() + live.unused.len());
                built.inspect_err(|log| tracing::error!("a variant of program {name} cannot run: {log}")).ok()
            }
        };
        if let Some(habits) = live.habits.as_ref().filter(|_| variant.is_some()) {
            habits.note(Habit::new(program.1, key));
        }
        live.variants.push((key.clone(), variant));
        live.variants.len() - 1
    }
}
