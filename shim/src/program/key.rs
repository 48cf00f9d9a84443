//! The GL state that chooses a program's variant. State that the program cannot see stays at its default, so that it
//! makes no new variant.

use glslate::emulation::{Counting, Primitives, SamplerEmulation, Smoothing};
use glslate::reflect::{Dimension, Primitive, Reflection};
use glslate::{DepthMode, GlState, Stage};

use super::executable::{Pipeline, TextureSlot};
use super::values::Values;
use crate::context::Context;
use crate::error::{self, Result};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::texture::buffer_image::is_always_storage;
use crate::texture::{ImageAccess, usual_emulation};

/// The GL state that a variant is right for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Key {
    pub state: GlState,
    /// `GL_PATCH_VERTICES`, if the tessellation control stage is generated.
    pub patch_vertices: Option<u32>,
}

/// What reaches the rasterizer.
pub fn rasterized(reflection: &Reflection, mode: GLenum) -> Primitives {
    let of = |primitive| match primitive {
        Primitive::Points => Primitives::Points,
        Primitive::LineStrip | Primitive::Isolines => Primitives::Lines,
        _ => Primitives::Triangles,
    };
    match (reflection.geometry, reflection.tessellation, mode) {
        (Some(geometry), ..) => of(geometry.output),
        (None, Some(tessellation), _) if !tessellation.point_mode => of(tessellation.primitive),
        (None, Some(_), _) | (None, None, gl::POINTS) => Primitives::Points,
        (None, None, gl::LINES..=gl::LINE_STRIP | gl::LINES_ADJACENCY | gl::LINE_STRIP_ADJACENCY) => Primitives::Lines,
        (None, None, _) => Primitives::Triangles,
    }
}

pub fn reshapes_primitives(reflection: &Reflection) -> bool {
    reflection.geometry.is_some() || reflection.tessellation.is_some()
}

impl Key {
    /// Leaves out the state that the program cannot see, and takes its textures to be the usual ones.
    pub fn narrowed_to(mut self, pipeline: &Pipeline) -> Self {
        if pipeline.has(Stage::Compute) {
            self = Self::default();
        }
        if !pipeline.program.reflection().uses.frag_color {
            self.state.broadcast_color = 1;
        }
        self.patch_vertices.take_if(|_| !pipeline.missing.control);
        self.assume_usual_textures(pipeline);
        self
    }

    /// A link comes before the application binds the program's textures, so what is bound then says nothing.
    pub fn assume_usual_textures(&mut self, pipeline: &Pipeline) {
        pipeline.samplers.iter().for_each(|sampler| self.add_sampler(sampler, usual_emulation(sampler.shape)));
        for image in &pipeline.images {
            match image.format {
                Some(format) if image.shape.dimension == Dimension::Buffer && is_always_storage(format) => {
                    self.state.emulation.buffer_images.push(image.slot());
                }
                Some(format) => self.add_image(image, ImageAccess::usual(format)),
                None => {}
            }
        }
    }

    fn add_sampler(&mut self, sampler: &TextureSlot, emulation: SamplerEmulation) {
        if emulation != SamplerEmulation::default() {
            self.state.emulation.samplers.push((sampler.slot(), emulation));
        }
    }

    fn add_image(&mut self, image: &TextureSlot, access: ImageAccess) {
        self.state.emulation.images.extend(access.emulation.map(|emulation| (image.slot(), emulation)));
    }

    /// Back to the default, but with the room that its lists have, so that a draw allocates nothing.
    pub fn reset(&mut self) {
        let mut old = std::mem::take(self).state;
        let (state, emulation) = (&mut self.state, &mut old.emulation);
        state.depth_modes = emptied(&mut old.depth_modes);
        state.image_formats = emptied(&mut old.image_formats);
        state.emulation.samplers = emptied(&mut emulation.samplers);
        state.emulation.images = emptied(&mut emulation.images);
        state.emulation.buffer_images = emptied(&mut emulation.buffer_images);
        state.emulation.colors = emptied(&mut emulation.colors);
    }
}

fn emptied<T>(list: &mut Vec<T>) -> Vec<T> {
    list.clear();
    std::mem::take(list)
}

impl Context {
    /// The part of a key that is usually all of it, and needs no program yet.
    pub(super) fn likely_key(&self) -> Key {
        let mut key = Key { patch_vertices: Some(self.draw.patch_vertices()), ..Key::default() };
        key.state.broadcast_color = self.draw_buffer_count().max(1);
        key.state.clamp_fragment_color = self.compat.clamps_fragment_color();
        (key.state.upper_left_origin, key.state.depth_zero_to_one) = self.draw.clip_control.left_to_shaders();
        key
    }

    /// Gives the host the program's images and textures, and notes what they leave to the shader.
    pub(super) fn prepare_textures(&mut self, key: &mut Key, pipeline: &Pipeline, values: &Values) -> Result {
        // Images come first, because they can move a texture to another format.
        for (image, host_unit) in pipeline.images.iter().zip(0..) {
            let unit = values.word(image.word);
            let Some(seen) = image.format.or_else(|| self.image_format(unit)) else {
                self.unbind_image(host_unit);
                continue;
            };
            let (binding, formats) = (image.descriptor.binding, &mut key.state.image_formats);
            if image.format.is_none() && formats.last().is_none_or(|&(last, _)| last != binding) {
                formats.push((binding, seen));
            }
            if image.shape.dimension == Dimension::Buffer && self.buffer_image_is_storage(unit, seen)? {
                key.state.emulation.buffer_images.push(image.slot());
            } else {
                key.add_image(image, self.prepare_image(unit, host_unit, seen)?);
            }
        }
        for sampler in &pipeline.samplers {
            key.add_sampler(sampler, self.prepare_sampler(values.word(sampler.word), sampler.shape)?);
        }
        Ok(())
    }

    /// Adds the state that is not a format's.
    pub(super) fn add_fixed_state(&self, key: &mut Key, pipeline: &Pipeline, values: &Values, mode: GLenum) {
        let (reflection, state) = (pipeline.program.reflection(), &mut key.state);
        let is_biased = |slot: &TextureSlot| self.sampled_texture(values.word(slot.word), slot.shape).range.bias != 0.0;
        state.lod_bias = self.uses_lod_bias() && pipeline.samplers.iter().any(is_biased);
        // The core profile has no such modes, and its shaders that still call `shadow2D` expect a luminance.
        for sampler in pipeline.samplers.iter().filter(|sampler| sampler.shape.shadow && !self.is_core()) {
            let mode = self.depth_mode(values.word(sampler.word), sampler.shape);
            state.depth_modes.extend((mode != DepthMode::Luminance).then_some((sampler.descriptor.binding, mode)));
        }
        if pipeline.has(Stage::Compute) {
            return;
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
        let emulates_clipping = !host::get().has(Features::CLIP_DISTANCE);
        if uses.clip_distance && emulates_clipping {
            state.disabled_clip_distances = !self.compat.enabled_clip_planes;
        }
        (state.upper_left_origin, state.depth_zero_to_one) = self.draw.clip_control.left_to_shaders();
        state.emulation.depth_clamp = self.raster.depth_clamp && !host::get().has(Features::DEPTH_CLAMP);
        if state.emulation.depth_clamp && reflection.captures.iter().any(|capture| capture.name == "gl_Position") {
            error::warn_once("depth clamping in a program that records gl_Position");
            state.emulation.depth_clamp = false;
        }
        state.point_origin_lower_left = uses.point_coord && self.raster.point_origin_lower_left;
        let primitives = rasterized(reflection, mode);
        if uses.early_fragment_tests && (state.emulation.depth_clamp || emulates_clipping) {
            state.emulation.primitives = Some(primitives);
        }
        state.emulation.smoothing = self.smoothing(primitives);
        let has_own_size = uses.point_size && (self.raster.program_point_size || pipeline.missing.vertex);
        if primitives == Primitives::Points && !has_own_size {
            // After the vertex stage, ES gives an unwritten size the value 1.
            let is_default = reshapes_primitives(reflection) && !uses.point_size && self.point_size() == 1.0;
            let is_recorded = reflection.captures.iter().any(|capture| capture.name == "gl_PointSize");
            state.point_size_uniform = !is_default && !is_recorded;
        }
        key.patch_vertices = pipeline.missing.control.then(|| self.draw.patch_vertices());
    }

    /// Adds what the draw framebuffer, and a query on it, leave to the fragment shader.
    pub(super) fn add_target_state(&mut self, key: &mut Key) {
        self.send_blending();
        let (targets, emulation) = (&self.blending.targets, &mut key.state.emulation);
        let has_storage = || host::get().limits.fragment_storage_blocks > 0;
        emulation.counting = self.sample_counting();
        if !targets.colors.is_empty() && emulation.counting != Some(Counting::Tally) {
            emulation.colors.extend_from_slice(&targets.colors);
            emulation.multisampled = targets.multisampled && targets.reads_copies;
            emulation.takes_turns = targets.reads_copies && has_storage() && host::get().has(Features::GEOMETRY);
        }
        if emulation.counting.is_some() || self.raster.alpha_to_one || self.raster.alpha_to_coverage {
            let samples = gles::integer(gl::SAMPLES) as u8;
            emulation.multisampled |= samples > 0 && emulation.counting.is_some() && !targets.reads_copies;
            emulation.alpha_to_one = samples > 0 && self.raster.alpha_to_one;
            emulation.alpha_to_coverage = self.emulated_alpha_to_coverage(samples);
        }
        self.send_line_width(emulation.smoothing == Some(Smoothing::Lines));
        self.send_alpha_to_coverage(emulation.alpha_to_coverage.is_some());
    }
}
