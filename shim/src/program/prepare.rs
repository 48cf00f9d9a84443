//! Before a draw or a dispatch: choose the variant, and give it its uniforms, textures and buffers.

use std::sync::Arc;

use glslate::reflect::{ImageFormat, Primitive, Reflection};
use glslate::{DepthMode, Stage};

use super::executable::{self, Executable, Live, Pipeline, TextureSlot};
use super::values::{self, Values};
use super::variant::{DriverUniform, Key, Variant};
use crate::context::Context;
use crate::draw::{Inputs, ParameterLocations};
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features, Stack, gles};

/// What a draw needs to know of the program that is now current on the host.
#[derive(Clone, Copy)]
pub struct Prepared {
    pub inputs: Inputs,
    pub parameters: ParameterLocations,
    /// Whether a tessellation or geometry stage takes the drawn primitives.
    pub reshapes_primitives: bool,
    pub has_flat_varyings: bool,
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

fn makes_points(reflection: &Reflection, mode: GLenum) -> bool {
    match (reflection.geometry, reflection.tessellation) {
        (Some(geometry), _) => geometry.output == Primitive::Points,
        (None, Some(tessellation)) => tessellation.point_mode,
        (None, None) => mode == gl::POINTS,
    }
}

fn reshapes_primitives(reflection: &Reflection) -> bool {
    reflection.geometry.is_some() || reflection.tessellation.is_some()
}

impl Context {
    /// Makes the host ready to draw primitives of this mode. `None` if there is no program, which draws nothing.
    pub fn prepare_program(&mut self, mode: GLenum) -> Result<Option<Prepared>> {
        let executable = match self.program.executable.clone() {
            Some(executable) if !executable.reflection.stages.contains(Stage::Compute) => executable,
            _ if self.is_core() => return Ok(None),
            _ => self.fixed_function()?,
        };
        let pipeline = executable.pipeline.as_ref().ok_or_else(|| error::unsupported("program pipelines"))?;
        self.check_fixed_function(pipeline.missing.vertex, pipeline.missing.fragment)?;

        let live = &mut *executable.live.lock();
        let index = match self.recording_program() {
            Some(pinned) => pinned.variant,
            None => self.choose_variant(&executable, pipeline, live, mode),
        };
        let variant = self.bind_variant(&executable, pipeline, live, index)?;
        Ok(Some(Prepared {
            inputs: pipeline.inputs,
            parameters: variant.parameters,
            reshapes_primitives: reshapes_primitives(&executable.reflection),
            has_flat_varyings: variant.has_flat_varyings,
            stack: variant.stack,
        }))
    }

    /// Gives the stack to dispatch on.
    pub fn prepare_compute_program(&mut self) -> Result<Stack> {
        let executable = self.program.executable.clone().ok_or(Error::InvalidOperation)?;
        let pipeline = executable.pipeline.as_ref().filter(|pipeline| pipeline.has(Stage::Compute));
        let pipeline = pipeline.ok_or(Error::InvalidOperation)?;
        let live = &mut *executable.live.lock();
        let index = self.choose_variant(&executable, pipeline, live, gl::NONE);
        self.bind_variant(&executable, pipeline, live, index).map(|variant| variant.stack)
    }

    /// Makes current on the host the variant that will record primitives of this mode.
    pub fn pin_program(&mut self, mode: GLenum) -> Result<Pinned> {
        let executable = self.program.executable.clone().ok_or(Error::InvalidOperation)?;
        let pipeline = executable.pipeline.as_ref().ok_or(Error::InvalidOperation)?;
        let variant = self.choose_variant(&executable, pipeline, &mut executable.live.lock(), mode);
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

    fn use_on_host(&mut self, program: GLuint) {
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

    /// The part of [`Self::variant_key`] that is usually all of it, and needs no program yet.
    pub(super) fn likely_key(&self) -> Key {
        let mut key = Key { patch_vertices: Some(self.draw.patch_vertices()), ..Key::default() };
        key.state.broadcast_color = self.draw_buffer_count().max(1);
        key.state.clamp_fragment_color = self.compat.clamps_fragment_color();
        (key.state.upper_left_origin, key.state.depth_zero_to_one) = self.draw.clip_control.left_to_shaders();
        key
    }

    /// State that the program cannot see stays at its default, so that it makes no new variant.
    pub(super) fn variant_key(&self, pipeline: &Pipeline, values: &Values, mode: GLenum) -> Key {
        let reflection = pipeline.program.reflection();
        let mut key = Key::default();
        let state = &mut key.state;

        let is_biased = |slot: &TextureSlot| self.sampled_texture(values.word(slot.word), slot.shape).lod_bias != 0.0;
        state.lod_bias = self.uses_lod_bias() && pipeline.samplers.iter().any(is_biased);
        // The core profile has no such modes, and its shaders that still call `shadow2D` expect a luminance.
        for sampler in pipeline.samplers.iter().filter(|sampler| sampler.shape.shadow && !self.is_core()) {
            let mode = self.depth_mode(values.word(sampler.word), sampler.shape);
            state.depth_modes.extend((mode != DepthMode::Luminance).then_some((sampler.descriptor.binding, mode)));
        }
        for image in pipeline.images.iter().filter(|image| !image.has_format) {
            let format = self.image_format(values.word(image.word)).and_then(ImageFormat::from_gl_enum);
            if state.image_formats.last().is_none_or(|(binding, _)| *binding != image.descriptor.binding) {
                state.image_formats.extend(format.map(|format| (image.descriptor.binding, format)));
            }
        }
        if pipeline.has(Stage::Compute) {
            return key;
        }

        let uses = &reflection.uses;
        if uses.frag_color {
            state.broadcast_color = self.draw_buffer_count().max(1);
        }
        state.clamp_fragment_color = self.compat.clamps_fragment_color();
        if uses.legacy_colors {
            state.clamp_vertex_color = self.clamps_vertex_color();
            state.two_sided_color = self.compat.two_sided_color && !pipeline.missing.vertex;
            state.flat_color = self.compat.flat_color;
        }
        if !uses.clip_distance && !self.is_core() {
            state.clip_planes = self.compat.enabled_clip_planes;
        }
        if uses.clip_distance && !host::get().has(Features::CLIP_DISTANCE) {
            state.disabled_clip_distances = !self.compat.enabled_clip_planes;
        }
        (state.upper_left_origin, state.depth_zero_to_one) = self.draw.clip_control.left_to_shaders();

        state.point_origin_lower_left = uses.point_coord && self.raster.point_origin_lower_left;
        if makes_points(reflection, mode) && !(uses.point_size && self.raster.program_point_size) {
            // After the vertex stage, ES gives an unwritten size the value 1.
            let is_default = reshapes_primitives(reflection) && !uses.point_size && self.raster.point_size == 1.0;
            let is_recorded = reflection.captures.iter().any(|capture| capture.name == "gl_PointSize");
            state.point_size_uniform = !is_default && !is_recorded;
        }
        key.patch_vertices = pipeline.missing.control.then(|| self.draw.patch_vertices());
        key
    }

    fn choose_variant(&self, executable: &Executable, pipeline: &Pipeline, live: &mut Live, mode: GLenum) -> usize {
        let key = self.variant_key(pipeline, &live.values, mode);
        live.variants.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            let number = live.variants.len();
            tracing::debug!("program {} needs a variant for {key:?}", self.program.name);
            let built = pipeline
                .program_for(&key)
                .and_then(|program| Variant::build(pipeline, &program, &executable.reflection, &key, number))
                .inspect_err(|log| tracing::error!("a variant of program {} cannot run: {log}", self.program.name));
            live.variants.push((key, built.ok()));
            number
        })
    }

    fn bind_variant<'a>(
        &mut self,
        executable: &Executable,
        pipeline: &Pipeline,
        live: &'a mut Live,
        index: usize,
    ) -> Result<&'a Variant> {
        let variant = live.variants[index].1.as_mut().ok_or(Error::InvalidOperation)?;
        let values = &live.values;
        for sampler in &pipeline.samplers {
            self.prepare_sampler(values.word(sampler.word), sampler.shape)?;
        }
        for (image, host_unit) in pipeline.images.iter().zip(0..) {
            self.prepare_image(values.word(image.word), host_unit)?;
        }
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
            for &(uniform, location) in &variant.uniforms {
                if values.changed_since(uniform, variant.uploaded) {
                    values::upload(location, executable.reflection.uniforms[uniform].ty, values.get(uniform));
                }
            }
            variant.uploaded = values.now();
        }
        if variant.fixed_function_uploaded.replace(self.compat.stamp()) != Some(self.compat.stamp()) {
            for uniform in &variant.fixed_function {
                let floats = self.compat.uniform_value(uniform.state, uniform.elements);
                values::upload(uniform.location, uniform.ty, bytemuck::cast_slice(&floats));
            }
        }
        for &(uniform, location) in &variant.driver_uniforms {
            self.upload_driver_uniform(uniform, location, pipeline, values);
        }
        Ok(variant)
    }

    fn upload_driver_uniform(&self, uniform: DriverUniform, location: GLint, pipeline: &Pipeline, values: &Values) {
        let texture = |index: usize| {
            let sampler = &pipeline.samplers[index];
            self.sampled_texture(values.word(sampler.word), sampler.shape)
        };
        let ([outer0, outer1, outer2, outer3], [inner0, inner1]) = self.draw.default_levels();
        match uniform {
            DriverUniform::FramebufferHeight => gles::Uniform1f(location, self.draw_framebuffer_height() as f32),
            DriverUniform::Samples => gles::Uniform1i(location, gles::integer(gl::SAMPLES).max(1)),
            DriverUniform::DepthNear => gles::Uniform1f(location, depth_range()[0]),
            DriverUniform::DepthFar => gles::Uniform1f(location, depth_range()[1]),
            DriverUniform::DepthDifference => gles::Uniform1f(location, depth_range()[1] - depth_range()[0]),
            DriverUniform::PointSize => gles::Uniform1f(location, self.raster.point_size),
            DriverUniform::OuterLevels => gles::Uniform4f(location, outer0, outer1, outer2, outer3),
            DriverUniform::InnerLevels => gles::Uniform2f(location, inner0, inner1),
            DriverUniform::LodBias(sampler) => gles::Uniform1f(location, texture(sampler).lod_bias),
            DriverUniform::TextureLevels(sampler) => gles::Uniform1i(location, texture(sampler).levels as GLint),
            DriverUniform::ClipPlanes => {
                let planes = self.compat.clip_planes.map(|plane| plane.to_array());
                // SAFETY: there are that many planes.
                unsafe { gles::Uniform4fv(location, planes.len() as GLsizei, planes.as_ptr().cast()) };
            }
        }
    }
}

fn depth_range() -> [f32; 2] {
    let mut range = [0.0; 2];
    // SAFETY: a range is two values.
    unsafe { gles::GetFloatv(gl::DEPTH_RANGE, range.as_mut_ptr()) };
    range
}
