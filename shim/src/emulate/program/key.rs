//! Works out the key of a variant from the GL state.

use glslate::emulation::{AlphaTest, Emulation, Primitives, SamplerEmulation, Smoothing, Stipple, Viewports};
use glslate::reflect::{Dimension, Primitive, Reflection};
use glslate::{DepthMode, Stage};

use crate::backend::{Abilities, Compare, Side, Topology, caps};
use crate::emulate::texture::{ImageNeeds, SamplerNeeds, is_always_storage, usual_image_emulation};
use crate::error;
use crate::gl;
use crate::state::format::Channel;
use crate::state::framebuffer::Resolved;
use crate::state::program::{Key, Pipeline};
use crate::state::{State, Switches};

/// What reaches the rasterizer.
pub fn rasterized(reflection: &Reflection, mode: Topology) -> Primitives {
    let of = |primitive| match primitive {
        Primitive::Points => Primitives::Points,
        Primitive::LineStrip | Primitive::Isolines => Primitives::Lines,
        _ => Primitives::Triangles,
    };
    match (reflection.geometry, reflection.tessellation, mode) {
        (Some(geometry), ..) => of(geometry.output),
        (None, Some(tessellation), _) if !tessellation.point_mode => of(tessellation.primitive),
        (None, Some(_), _) | (None, None, Topology::Points) => Primitives::Points,
        (None, None, Topology::LinesAdjacency | Topology::LineStripAdjacency) => Primitives::Lines,
        (None, None, _) if mode.makes_lines() => Primitives::Lines,
        (None, None, _) => Primitives::Triangles,
    }
}

pub fn reshapes_primitives(reflection: &Reflection) -> bool {
    reflection.geometry.is_some() || reflection.tessellation.is_some()
}

/// Whether shaders must move the origin, and whether they must change the depth range.
fn clip_control_in_shaders(state: &State) -> (bool, bool) {
    let (control, emulated) = (state.raster.clip_control, !caps().has(Abilities::CLIP_CONTROL));
    (emulated && control.upper_left_origin, emulated && control.depth_zero_to_one)
}

/// Leaves out the state that the program cannot see, and takes its textures to be the usual ones.
pub(super) fn narrowed(mut key: Key, pipeline: &Pipeline) -> Key {
    if pipeline.has(Stage::Compute) {
        key = Key::default();
    }
    if !pipeline.program.reflection().uses.frag_color {
        key.state.broadcast_color = 1;
    }
    key.state.emulation.viewports =
        pipeline.program.reflection().uses.viewport_index.then_some(Viewports::OneDepthRange);
    key.patch_vertices.take_if(|_| !pipeline.missing.control);
    assume_usual_textures(&mut key, pipeline);
    key
}

/// A link comes before the application binds the program's textures, so what is bound then says nothing.
pub(super) fn assume_usual_textures(key: &mut Key, pipeline: &Pipeline) {
    let samplers = pipeline.samplers.iter().map(|sampler| SamplerNeeds::usual(sampler.slot.shape));
    let images = pipeline.images.iter().map(|image| match image.slot.format {
        Some(format) if image.slot.shape.dimension == Dimension::Buffer && is_always_storage(format) => {
            ImageNeeds { storage: Some(Default::default()), ..ImageNeeds::default() }
        }
        format => ImageNeeds {
            emulation: format.and_then(|format| usual_image_emulation(&image.slot, format)),
            ..ImageNeeds::default()
        },
    });
    key.add_textures(pipeline, samplers, images);
}

fn emptied<T>(list: &mut Vec<T>) -> Vec<T> {
    list.clear();
    std::mem::take(list)
}

impl Key {
    /// The part of a key that is usually all of it, and needs no program yet.
    pub fn likely(state: &State) -> Self {
        let mut key = Self { patch_vertices: Some(state.raster.patch_vertices), ..Self::default() };
        key.state.broadcast_color = state.framebuffers.current(Side::Draw).draw_buffer_count().max(1);
        key.state.clamp_fragment_color = state.legacy.clamps_fragment_color();
        (key.state.upper_left_origin, key.state.depth_zero_to_one) = clip_control_in_shaders(state);
        key
    }

    pub(in crate::emulate) fn add_textures(
        &mut self,
        pipeline: &Pipeline,
        samplers: impl Iterator<Item = SamplerNeeds>,
        images: impl Iterator<Item = ImageNeeds>,
    ) {
        let state = &mut self.state;
        for (image, needs) in pipeline.images.iter().map(|image| &image.slot).zip(images) {
            let binding = image.descriptor.binding;
            let is_first = state.image_formats.last().is_none_or(|&(last, _)| last != binding);
            state
                .image_formats
                .extend(needs.seen.filter(|_| image.format.is_none() && is_first).map(|seen| (binding, seen)));
            state.emulation.buffer_images.extend(needs.storage.map(|_| image.slot()));
            state.emulation.images.extend(needs.emulation.map(|emulation| (image.slot(), emulation)));
        }
        for (sampler, needs) in pipeline.samplers.iter().map(|sampler| &sampler.slot).zip(samplers) {
            state.lod_bias |= needs.is_biased;
            if needs.emulation != SamplerEmulation::default() {
                state.emulation.samplers.push((sampler.slot(), needs.emulation));
            }
            if needs.depth_mode != DepthMode::Luminance {
                state.depth_modes.push((sampler.descriptor.binding, needs.depth_mode));
            }
        }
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

/// Adds the state that is not a texture's or a target's format. A link does not know its framebuffer.
pub fn add_fixed_state(key: &mut Key, gl: &State, framebuffer: Option<&Resolved>, pipeline: &Pipeline, mode: Topology) {
    if pipeline.has(Stage::Compute) {
        return;
    }
    let (reflection, state) = (pipeline.program.reflection(), &mut key.state);
    let (uses, clip_distances) = (&reflection.uses, gl.switches.clip_distances());
    if uses.frag_color {
        state.broadcast_color = gl.framebuffers.current(Side::Draw).draw_buffer_count().max(1);
    }
    state.clamp_fragment_color = gl.legacy.clamps_fragment_color();
    state.emulation.alpha_test = alpha_test(gl, framebuffer);
    if uses.legacy_colors {
        state.clamp_vertex_color = gl.clamps_as(gl.legacy.color_clamps[0]);
        state.two_sided_color = match pipeline.missing.vertex {
            true => pipeline.shading.vertex.lighting.is_some_and(|lit| lit.is_two_sided),
            false => gl.is_on(Switches::VERTEX_PROGRAM_TWO_SIDE),
        };
        state.flat_color = gl.legacy.flat_color;
    }
    if !uses.clip_distance && !gl.is_core() {
        state.clip_planes = clip_distances;
    }
    let emulates_clipping = !caps().has(Abilities::CLIP_DISTANCE);
    if uses.clip_distance && emulates_clipping {
        state.disabled_clip_distances = !clip_distances;
    }
    (state.upper_left_origin, state.depth_zero_to_one) = clip_control_in_shaders(gl);
    state.emulation.depth_clamp = gl.is_on(Switches::DEPTH_CLAMP) && !caps().has(Abilities::DEPTH_CLAMP);
    if state.emulation.depth_clamp && reflection.captures.iter().any(|capture| capture.name == "gl_Position") {
        error::warn_once("depth clamping in a program that records gl_Position");
        state.emulation.depth_clamp = false;
    }
    if uses.viewport_index {
        let is_shared = gl.raster.depth_ranges.is_shared();
        state.emulation.viewports = Some(if is_shared { Viewports::OneDepthRange } else { Viewports::OwnDepthRanges });
    }
    state.emulation.first_vertex_convention = gl.raster.first_vertex_provokes && reflection.geometry.is_some();
    let primitives = rasterized(reflection, mode);
    add_rasterizing(&mut state.emulation, gl, primitives);
    let reads_point_coord = uses.point_coord || state.emulation.replaced_coords != 0;
    state.point_origin_lower_left = reads_point_coord && gl.raster.points.origin_is_lower_left;
    if uses.early_fragment_tests && (state.emulation.depth_clamp || emulates_clipping) {
        state.emulation.primitives = Some(primitives);
    }
    // Multisampling antialiases by itself.
    state.emulation.smoothing = smoothing(gl, primitives).filter(|_| framebuffer.is_none_or(|own| own.samples == 0));
    let is_wide = state.emulation.smoothing.is_some() || gl.raster.line_width.round() > 1.0;
    state.emulation.widens_lines = primitives == Primitives::Lines && is_wide && caps().limits.line_width < 2.0;
    let has_own_size = uses.point_size && (gl.is_on(Switches::PROGRAM_POINT_SIZE) || pipeline.missing.vertex);
    if primitives == Primitives::Points && !has_own_size {
        // After the vertex stage, ES gives an unwritten size the value 1.
        let is_default = reshapes_primitives(reflection) && !uses.point_size && gl.raster.points.clamped_size() == 1.0;
        let is_recorded = reflection.captures.iter().any(|capture| capture.name == "gl_PointSize");
        state.point_size_uniform = !is_default && !is_recorded;
    }
    key.patch_vertices = pipeline.missing.control.then_some(gl.raster.patch_vertices);
}

/// Stipples, sprites, and what an outline takes from its polygon.
fn add_rasterizing(emulation: &mut Emulation, state: &State, primitives: Primitives) {
    let piece = state.legacy.piece.unwrap_or_default();
    (emulation.faces_back, emulation.offsets_depth) = (piece.faces_back, piece.depth_offset.is_some());
    match primitives {
        Primitives::Points if state.is_on(Switches::POINT_SPRITE) => {
            let units = state.legacy.environments.iter();
            emulation.replaced_coords = units.rfold(0, |bits, unit| bits << 1 | u8::from(unit.replaces_point_coords));
        }
        Primitives::Lines => emulation.stipple = piece.stipple.map(|_| Stipple::Lines),
        Primitives::Triangles if state.is_on(Switches::POLYGON_STIPPLE) && !state.outlines_polygons() => {
            emulation.stipple = Some(Stipple::Polygons);
        }
        _ => {}
    }
}

pub(super) fn alpha_test(state: &State, framebuffer: Option<&Resolved>) -> Option<AlphaTest> {
    let compare =
        Some(state.legacy.alpha_test.0).filter(|&own| state.is_on(Switches::ALPHA_TEST) && own != Compare::Always)?;
    // GL numbers the comparisons by these three bits.
    let [less, equal, greater] = [1, 2, 4].map(|bit| compare.gl() & bit != 0);
    let steps = match framebuffer.and_then(|own| own.colors[0]).map(|plane| plane.format) {
        Some(format) if format.component_type() != gl::UNSIGNED_NORMALIZED => None,
        Some(format) if format.bits(Channel::Red) > 8 => Some(u16::MAX),
        _ => Some(u8::MAX.into()),
    };
    Some(AlphaTest { less, equal, greater, steps })
}

fn smoothing(state: &State, primitives: Primitives) -> Option<Smoothing> {
    match primitives {
        Primitives::Lines if state.is_on(Switches::LINE_SMOOTH) => Some(Smoothing::Lines),
        Primitives::Points if state.is_on(Switches::POINT_SMOOTH) && !state.is_on(Switches::POINT_SPRITE) => {
            Some(Smoothing::Points)
        }
        _ => None,
    }
}
