//! Before a draw or a dispatch: choose the variant, and give it its uniforms, textures and buffers.

use std::sync::Arc;

use glslate::Stage;
use glslate::emulation::{Counting, Shortfall};
use glslate::reflect::Dimension;

use super::executable::{self, Executable, Live, Pipeline, TextureSlot};
use super::key::{Key, reshapes_primitives};
use super::values::{self, Stamp};
use super::variant::Variant;
use crate::context::Context;
use crate::draw::{Escort, Inputs, ParameterLocations};
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Stack, gles};

/// What a draw needs to know of the program that is now current on the host.
pub struct Prepared {
    pub inputs: Inputs,
    pub parameters: ParameterLocations,
    /// Whether a tessellation or geometry stage takes the drawn primitives.
    pub reshapes_primitives: bool,
    pub has_flat_varyings: bool,
    pub stack: Stack,
    pub escort: Escort,
}

/// How a draw reaches the host, as far as a variant depends on that.
#[derive(Clone, Copy, PartialEq)]
pub struct Route {
    pub mode: GLenum,
    /// The location of an attribute that holds `gl_BaseVertex` and `gl_BaseInstance`, in place of uniforms.
    pub bases_location: Option<u32>,
}

impl Route {
    pub fn direct(mode: GLenum) -> Self {
        Self { mode, bases_location: None }
    }
}

/// What can change a draw's variant or textures though no command of this context [unsettles](Context::unsettle) it.
#[derive(Clone, Copy, PartialEq)]
struct Circumstances {
    route: Route,
    /// When a sampler or an image last got another unit.
    units: Stamp,
    replacements: u32,
    definitions: u32,
}

/// The last draw's choice.
#[derive(Clone, Copy)]
pub(super) struct Settled {
    circumstances: Circumstances,
    variant: usize,
    /// The values that the variant has, if a draw gives it nothing else.
    uploaded: Option<Stamp>,
    repeat: Option<Repeat>,
}

/// All that is left of preparing a draw that is like the last one.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub mode: GLenum,
    pub inputs: Inputs,
    pub stack: Stack,
}

/// The variant that transform feedback began with. The host allows no other until it ends.
pub struct Pinned {
    pub program: GLuint,
    executable: Arc<Executable>,
    variant: usize,
}

impl Pinned {
    pub fn release(self) {
        executable::release(Some(self.executable));
    }
}

impl Context {
    /// Makes the next draw choose its variant, and give the host its textures, again.
    #[inline]
    pub fn unsettle(&mut self) {
        self.program.settled = None;
    }

    /// A location that the current program leaves free, if it reads a draw's parameters.
    pub fn location_for_bases(&self) -> Option<u32> {
        let executable = self.program.executable.as_ref().filter(|own| own.reflection.uses.draw_parameters)?;
        executable.pipeline.as_ref()?.inputs.free_location()
    }

    /// Makes the host ready to draw. `None` if there is no program, which draws nothing.
    #[inline]
    pub fn prepare_program(&mut self, route: Route) -> Result<Option<Prepared>> {
        let executable = match self.program.executable.clone() {
            Some(executable) if !executable.reflection.stages.contains(Stage::Compute) => executable,
            _ if self.is_core() => return Ok(None),
            _ => self.fixed_function()?,
        };
        let pipeline = executable.pipeline.as_ref().ok_or_else(|| error::unsupported("program pipelines"))?;
        let live = &mut *executable.live.lock();
        let (replacements, definitions) = (self.shared.textures.replacements(), self.shared.textures.definitions());
        let circumstances = Circumstances { route, units: live.values.units_changed(), replacements, definitions };
        let (index, escort) = match self.program.settled {
            Some(settled) if settled.circumstances == circumstances => (settled.variant, Escort::Nothing),
            _ => self.settle(&executable, pipeline, live, circumstances)?,
        };
        let variant = self.bind_variant(&executable, pipeline, live, index, route.mode)?;
        if let Some(settled) = &mut self.program.settled {
            settled.uploaded = variant.takes_only_values().then_some(variant.uploaded);
        }
        Ok(Some(Prepared {
            inputs: pipeline.inputs,
            parameters: variant.parameters,
            reshapes_primitives: reshapes_primitives(&executable.reflection),
            has_flat_varyings: variant.has_flat_varyings,
            stack: variant.stack,
            escort,
        }))
    }

    /// Notes that the host needed no help with the draw that was just prepared.
    pub fn allow_repeating(&mut self, repeat: Repeat) {
        self.program.settled.iter_mut().for_each(|settled| settled.repeat = Some(repeat));
    }

    /// What is left to prepare, if the host's program is as a draw of this mode needs it.
    #[inline(always)]
    pub fn repeat_of_last_draw(&self, mode: GLenum) -> Option<Repeat> {
        let Settled { circumstances, uploaded, repeat, .. } = self.program.settled.as_ref()?;
        let repeat = repeat.filter(|repeat| repeat.mode == mode)?;
        let is_same = circumstances.replacements == self.shared.textures.replacements()
            && circumstances.definitions == self.shared.textures.definitions()
            && *uploaded == Some(self.program.executable.as_ref()?.live.lock().values.now());
        is_same.then_some(repeat)
    }

    /// Chooses a draw's variant, and keeps the choice if the next draw could do with it alone.
    #[inline(never)]
    fn settle(
        &mut self,
        executable: &Executable,
        pipeline: &Pipeline,
        live: &mut Live,
        circumstances: Circumstances,
    ) -> Result<(usize, Escort)> {
        self.unsettle();
        self.check_fixed_function(pipeline.missing.vertex, pipeline.missing.fragment)?;
        let index = self.choose_variant(executable, pipeline, live, circumstances.route)?;
        let (key, variant) = &live.variants[index];
        let (counting, variant) = (key.state.emulation.counting, variant.as_ref().ok_or(Error::InvalidOperation)?);
        let is_made_up_for = |&shortfall: &_| shortfall == Shortfall::Uncounted && !self.is_recording();
        if let Some(shortfall) = variant.shortfall.filter(|shortfall| !is_made_up_for(shortfall)) {
            error::warn_once(shortfall.description());
        }
        let escort = match (&variant.rounds, counting.and(self.sample_counter())) {
            (_, Some(counter)) if counting == Some(Counting::Tally) => Escort::Tally(counter),
            // The program cannot change while transform feedback records.
            (_, Some(_)) if variant.shortfall == Some(Shortfall::Uncounted) && !self.is_recording() => {
                Escort::CountFirst
            }
            (Some(rounds), _) => Escort::Rounds(rounds.clone()),
            (None, Some(buffer)) => Escort::Counter { binding: variant.own_storage_binding, buffer },
            (None, None) => Escort::Nothing,
        };
        // A buffer texture follows its buffer, which commands change without unsettling.
        let is_buffer = |slot: &TextureSlot| slot.shape.dimension == Dimension::Buffer;
        let lasts =
            matches!(escort, Escort::Nothing) && !pipeline.samplers.iter().chain(&pipeline.images).any(is_buffer);
        self.program.settled = (lasts && self.sample_counter().is_none()).then_some(Settled {
            circumstances,
            variant: index,
            uploaded: None,
            repeat: None,
        });
        Ok((index, escort))
    }

    /// Gives the stack to dispatch on.
    pub fn prepare_compute_program(&mut self) -> Result<Stack> {
        let executable = self.program.executable.clone().ok_or(Error::InvalidOperation)?;
        let pipeline = executable.pipeline.as_ref().filter(|pipeline| pipeline.has(Stage::Compute));
        let pipeline = pipeline.ok_or(Error::InvalidOperation)?;
        let live = &mut *executable.live.lock();
        let index = self.choose_variant(&executable, pipeline, live, Route::direct(gl::NONE))?;
        self.bind_variant(&executable, pipeline, live, index, gl::NONE).map(|variant| variant.stack)
    }

    /// Makes current on the host the variant that will record primitives of this mode.
    pub fn pin_program(&mut self, mode: GLenum) -> Result<Pinned> {
        let executable = self.program.executable.clone().ok_or(Error::InvalidOperation)?;
        let pipeline = executable.pipeline.as_ref().ok_or(Error::InvalidOperation)?;
        // A variant that counts would go on counting after its query has ended.
        let choose = |context: &mut Self| {
            context.choose_variant(&executable, pipeline, &mut executable.live.lock(), Route::direct(mode))
        };
        let variant = self.after_counting(choose)?;
        let pinned = Pinned { program: self.program.name, executable, variant };
        self.use_pinned_program(&pinned)?;
        Ok(pinned)
    }

    pub fn use_pinned_program(&mut self, pinned: &Pinned) -> Result {
        let is_current = self.program.executable.as_ref().is_some_and(|own| Arc::ptr_eq(own, &pinned.executable));
        ensure(is_current, Error::InvalidOperation)?;
        let live = pinned.executable.live.lock();
        self.use_on_host(live.variants[pinned.variant].1.as_ref().ok_or(Error::InvalidOperation)?.name);
        Ok(())
    }

    pub(super) fn use_on_host(&mut self, program: GLuint) {
        if std::mem::replace(&mut self.program.on_host, program) != program {
            gles::UseProgram(program);
        }
    }

    fn fixed_function(&mut self) -> Result<Arc<Executable>> {
        if self.program.fixed_function.is_none() {
            let linked = self.link_without_shaders();
            let linked = linked.inspect_err(|log| tracing::error!("cannot draw without a program: {log}"));
            self.program.fixed_function = linked.ok();
        }
        self.program.fixed_function.clone().ok_or(Error::InvalidOperation)
    }

    /// The units that no sampler of the current program reads, highest last.
    pub fn free_texture_units(&self) -> Vec<u32> {
        let mut free: Vec<_> = (0..host::get().limits.texture_units).collect();
        if let Some((executable, pipeline)) =
            self.program.executable.as_ref().and_then(|own| Some((own, own.pipeline.as_ref()?)))
        {
            let live = executable.live.lock();
            free.retain(|&unit| pipeline.samplers.iter().all(|sampler| live.values.word(sampler.word) != unit));
        }
        free
    }

    /// Gives the host the program's textures and the blending, and finds the variant that does the rest.
    fn choose_variant(
        &mut self,
        executable: &Executable,
        pipeline: &Pipeline,
        live: &mut Live,
        route: Route,
    ) -> Result<usize> {
        let mut key = self.program.key.take().unwrap_or_default();
        key.reset();
        self.prepare_textures(&mut key, pipeline, &live.values)?;
        self.add_fixed_state(&mut key, pipeline, &live.values, route.mode);
        key.state.emulation.bases_location = route.bases_location;
        let is_compute = pipeline.has(Stage::Compute);
        if !is_compute {
            self.add_target_state(&mut key);
        }
        let mut index = match self.recording_program().filter(|_| !is_compute) {
            Some(pinned) => pinned.variant,
            None => self.variant_for(&key, executable, pipeline, live),
        };
        if live.variants[index].1.is_none() && key.state.emulation.counting.take().is_some() {
            error::warn_once("counting the samples of a program that leaves no room for a counter");
            index = self.variant_for(&key, executable, pipeline, live);
        }
        self.program.key = Some(key);
        Ok(index)
    }

    fn variant_for(&self, key: &Key, executable: &Executable, pipeline: &Pipeline, live: &mut Live) -> usize {
        live.variants.iter().position(|(known, _)| known == key).unwrap_or_else(|| {
            let number = live.variants.len();
            tracing::debug!("program {} needs a variant for {key:?}", self.program.name);
            let built = pipeline
                .program_for(key)
                .and_then(|program| Variant::build(pipeline, &program, &executable.reflection, key, number))
                .inspect_err(|log| tracing::error!("a variant of program {} cannot run: {log}", self.program.name));
            live.variants.push((key.clone(), built.ok()));
            number
        })
    }

    #[inline]
    fn bind_variant<'a>(
        &mut self,
        executable: &Executable,
        pipeline: &Pipeline,
        live: &'a mut Live,
        index: usize,
        mode: GLenum,
    ) -> Result<&'a Variant> {
        let (key, variant) = &mut live.variants[index];
        let variant = variant.as_mut().ok_or(Error::InvalidOperation)?;
        let values = &mut live.values;
        for (block, host_index) in variant.storage_blocks.iter().zip(0..) {
            if let Some(block) = *block {
                self.prepare_storage_buffer(live.storage_bindings[block], host_index);
            }
        }

        self.use_on_host(variant.name);
        for block in &mut variant.uniform_blocks {
            let binding = live.uniform_bindings[block.block];
            if block.host_binding.replace(binding) != Some(binding) {
                gles::UniformBlockBinding(variant.name, block.host_index, binding);
            }
        }
        if variant.uploaded != values.now() {
            values.take_changes(variant.uploaded, |uniform, words| {
                if let Some(location) = variant.locations[uniform] {
                    values::upload(location, executable.reflection.uniforms[uniform].ty, words);
                }
            });
            variant.uploaded = values.now();
        }
        if !variant.fixed_function.is_empty()
            && variant.fixed_function_uploaded.replace(self.compat.stamp()) != Some(self.compat.stamp())
        {
            for uniform in &variant.fixed_function {
                let floats = self.compat.uniform_value(uniform.state, uniform.elements);
                values::upload(uniform.location, uniform.ty, bytemuck::cast_slice(&floats));
            }
        }
        for (&slot, host_index) in key.state.emulation.buffer_images.iter().zip(variant.own_storage_binding + 1..) {
            self.prepare_buffer_image(pipeline, values, variant.name, slot, host_index)?;
        }
        for &uniform in &variant.driver_uniforms {
            self.upload_driver_uniform(uniform, pipeline, values, mode);
        }
        Ok(variant)
    }
}
