//! `glPushAttrib` and `glPushClientAttrib`. A push copies all the state, and a pop puts back the groups that were named.

use std::sync::Arc;

use crate::api::Context;
use crate::backend::{Dirty, MAX_COLORS, Side, Target};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::buffer::{BufferBinding, BufferTarget};
use crate::state::legacy::{Legacy, TEXTURE_COORDS};
use crate::state::pixel_store::PixelStores;
use crate::state::raster::{Clears, Fragments, Raster};
use crate::state::texture::{Parameters, Texture, Unit};
use crate::state::vertex_array::VertexArray;
use crate::state::{Switches, Value};

const DEPTH: usize = 16;

/// Those that programs of that age use.
const UNITS: usize = 32;

/// The switches of each group. `GL_ENABLE_BIT` has them all.
const SWITCHES: [(GLbitfield, &[Switches]); 13] = {
    use Switches as S;
    [
        (gl::COLOR_BUFFER_BIT, &[S::ALPHA_TEST, S::DITHER, S::COLOR_LOGIC_OP, S::INDEX_LOGIC_OP, S::FRAMEBUFFER_SRGB]),
        (gl::DEPTH_BUFFER_BIT, &[S::DEPTH_TEST]),
        (gl::EVAL_BIT, &[S::AUTO_NORMAL]),
        (gl::FOG_BIT, &[S::FOG, S::COLOR_SUM]),
        (
            gl::LIGHTING_BIT,
            &[
                S::LIGHTING,
                S::COLOR_MATERIAL,
                S::LIGHT0,
                S::LIGHT1,
                S::LIGHT2,
                S::LIGHT3,
                S::LIGHT4,
                S::LIGHT5,
                S::LIGHT6,
                S::LIGHT7,
            ],
        ),
        (gl::LINE_BIT, &[S::LINE_SMOOTH, S::LINE_STIPPLE]),
        (
            gl::MULTISAMPLE_BIT,
            &[
                S::MULTISAMPLE,
                S::SAMPLE_ALPHA_TO_COVERAGE,
                S::SAMPLE_ALPHA_TO_ONE,
                S::SAMPLE_COVERAGE,
                S::SAMPLE_SHADING,
            ],
        ),
        (gl::POINT_BIT, &[S::POINT_SMOOTH, S::POINT_SPRITE]),
        (
            gl::POLYGON_BIT,
            &[
                S::CULL_FACE,
                S::POLYGON_SMOOTH,
                S::POLYGON_STIPPLE,
                S::POLYGON_OFFSET_FILL,
                S::POLYGON_OFFSET_LINE,
                S::POLYGON_OFFSET_POINT,
            ],
        ),
        (gl::SCISSOR_BIT, &[S::SCISSOR_TEST]),
        (gl::STENCIL_BUFFER_BIT, &[S::STENCIL_TEST]),
        (gl::TRANSFORM_BIT, &[S::NORMALIZE, S::RESCALE_NORMAL, S::DEPTH_CLAMP, S::from_bits_retain(u8::MAX as u64)]),
        (gl::ENABLE_BIT, &[S::PROGRAM_POINT_SIZE, S::VERTEX_PROGRAM_TWO_SIDE]),
    ]
};

const FIXED_TARGETS: [Target; 5] = [Target::D1, Target::D2, Target::D3, Target::Cube, Target::Rectangle];

struct Saved {
    groups: GLbitfield,
    switches: Switches,
    raster: Raster,
    fragments: Fragments,
    clears: Clears,
    legacy: Legacy,
    units: Vec<Unit>,
    active_unit: usize,
    /// By unit and target.
    parameters: Vec<(usize, Target, Parameters)>,
    framebuffers: [GLuint; 2],
    draw_buffers: [GLenum; MAX_COLORS],
    read_buffer: GLenum,
}

struct SavedClient {
    groups: GLbitfield,
    pixels: PixelStores,
    /// By [`CLIENT_BUFFERS`].
    buffers: [BufferBinding; 3],
    array: (GLuint, VertexArray),
    active_texture: usize,
    restart: (Switches, u32),
}

const CLIENT_BUFFERS: [(GLbitfield, BufferTarget); 3] = [
    (gl::CLIENT_PIXEL_STORE_BIT, BufferTarget::PixelPack),
    (gl::CLIENT_PIXEL_STORE_BIT, BufferTarget::PixelUnpack),
    (gl::CLIENT_VERTEX_ARRAY_BIT, BufferTarget::Array),
];

#[derive(Default)]
pub struct Stacks {
    server: Vec<Saved>,
    client: Vec<SavedClient>,
}

impl Stacks {
    pub fn state(&self, pname: GLenum) -> Option<Value> {
        let depth = match pname {
            gl::MAX_ATTRIB_STACK_DEPTH | gl::MAX_CLIENT_ATTRIB_STACK_DEPTH => DEPTH,
            gl::ATTRIB_STACK_DEPTH => self.server.len(),
            gl::CLIENT_ATTRIB_STACK_DEPTH => self.client.len(),
            _ => return None,
        };
        Some((depth as u32).into())
    }
}

/// For each row whose groups were pushed, moves its fields from the saved state to the present one.
macro_rules! restore {
    ($saved:ident => $state:ident: $($($group:ident)|+: $($($path:ident).+),+;)*) => {
        $(if $saved.groups & ($(gl::$group)|+) != 0 {
            $($state.$($path).+.clone_from(&$saved.$($path).+);)+
        })*
    };
}

impl Context {
    pub fn glPushAttrib(&mut self, groups: GLbitfield) -> Result {
        self.require_compatibility()?;
        ensure(self.commands.stacks.server.len() < DEPTH, Error::StackOverflow)?;
        let (state, mut parameters) = (&self.state, Vec::new());
        for unit in (0..TEXTURE_COORDS).filter(|_| groups & gl::TEXTURE_BIT != 0) {
            let own = |target| Some((unit, target, state.textures.texture(unit, target)?.contents.lock().parameters));
            parameters.extend(FIXED_TARGETS.into_iter().filter_map(own));
        }
        self.commands.stacks.server.push(Saved {
            groups,
            switches: state.switches,
            raster: state.raster.clone(),
            fragments: state.fragments.clone(),
            clears: state.clears.clone(),
            legacy: state.legacy.clone(),
            units: state.textures.units.iter().take(UNITS).cloned().collect(),
            active_unit: state.textures.active,
            parameters,
            framebuffers: state.framebuffers.bound,
            draw_buffers: state.framebuffers.current(Side::Draw).draw_buffers,
            read_buffer: state.framebuffers.current(Side::Read).read_buffer,
        });
        Ok(())
    }

    pub fn glPopAttrib(&mut self) -> Result {
        self.require_compatibility()?;
        let saved = self.commands.stacks.server.pop().ok_or(Error::StackUnderflow)?;
        let (state, has) = (&mut self.state, |groups| saved.groups & groups != 0);
        for switch in SWITCHES.iter().filter(|row| has(row.0 | gl::ENABLE_BIT)).flat_map(|row| row.1) {
            state.switches = (state.switches - *switch) | (saved.switches & *switch);
        }
        restore! { saved => state:
            ACCUM_BUFFER_BIT: legacy.accumulation_clear;
            COLOR_BUFFER_BIT: legacy.alpha_test, fragments.blending, fragments.masks, fragments.blend_color, fragments.logic_op,
                clears.color, clears.integers, legacy.index_clear, legacy.index_mask;
            COLOR_BUFFER_BIT | ENABLE_BIT: fragments.blends;
            CURRENT_BIT: legacy.current, legacy.raster_position;
            DEPTH_BUFFER_BIT: fragments.depth_compare, fragments.writes_depth, clears.depth;
            EVAL_BIT: legacy.evaluators.grids;
            EVAL_BIT | ENABLE_BIT: legacy.evaluators.enabled;
            FOG_BIT: legacy.fog;
            HINT_BIT: raster.hints;
            LIGHTING_BIT: legacy.lighting, legacy.flat_color, raster.first_vertex_provokes;
            LINE_BIT: raster.line_width, legacy.line_stipple;
            LIST_BIT: legacy.list_base;
            MULTISAMPLE_BIT: raster.coverage, raster.sample_shading;
            PIXEL_MODE_BIT: legacy.pixel_transfer.numbers, legacy.pixel_transfer.zoom;
            POINT_BIT: raster.points;
            POLYGON_BIT: raster.culled, raster.front_is_clockwise, raster.polygon_mode, raster.polygon_offset;
            POLYGON_STIPPLE_BIT: legacy.polygon_stipple;
            SCISSOR_BIT: fragments.scissor, fragments.scissors;
            SCISSOR_BIT | ENABLE_BIT: fragments.scissor_tests;
            STENCIL_BUFFER_BIT: fragments.stencil, clears.stencil;
            TEXTURE_BIT: legacy.environments, legacy.generators;
            TRANSFORM_BIT: legacy.matrices.mode, legacy.clip_planes, raster.clip_control;
            VIEWPORT_BIT: raster.viewport, raster.depth_range, raster.viewports, raster.depth_ranges;
        }
        let clamps = [gl::LIGHTING_BIT, gl::COLOR_BUFFER_BIT, gl::COLOR_BUFFER_BIT]
            .into_iter()
            .zip(0..)
            .filter(|row| has(row.0));
        clamps.for_each(|(_, index)| state.legacy.color_clamps[index] = saved.legacy.color_clamps[index]);
        state.change_legacy();
        state.track_color();
        state.dirty = Dirty::OWN;
        self.restore_textures(&saved);
        let [draws, reads] = [Side::Draw, Side::Read]
            .map(|side| Some(self.bound_framebuffer(side)).filter(|&name| name == saved.framebuffers[side as usize]));
        if let Some(name) = draws.filter(|_| has(gl::COLOR_BUFFER_BIT)) {
            self.edit_framebuffer(name).draw_buffers = saved.draw_buffers;
        }
        if let Some(name) = reads.filter(|_| has(gl::PIXEL_MODE_BIT)) {
            self.edit_framebuffer(name).read_buffer = saved.read_buffer;
        }
        Ok(())
    }

    fn restore_textures(&mut self, saved: &Saved) {
        let (state, has_all) = (&mut self.state, saved.groups & gl::TEXTURE_BIT != 0);
        if !has_all && saved.groups & gl::ENABLE_BIT == 0 {
            return;
        }
        let generators = state.legacy.generators.as_flattened_mut().iter_mut();
        generators.zip(saved.legacy.generators.as_flattened()).for_each(|(own, old)| own.is_enabled = old.is_enabled);
        for (unit, old) in state.textures.units.iter_mut().zip(&saved.units) {
            unit.enabled = old.enabled;
            if has_all {
                // A texture that has been deleted since stays so.
                let names = state.shared.textures.lock();
                let is_alive =
                    |texture: &Arc<Texture>| names.get(texture.name).is_some_and(|own| Arc::ptr_eq(own, texture));
                (unit.textures, unit.lod_bias) =
                    (old.textures.clone().map(|texture| texture.filter(is_alive)), old.lod_bias);
            }
        }
        for &(unit, target, parameters) in &saved.parameters {
            let is_the_same = state.textures.units[unit].textures[target as usize].is_some()
                == saved.units[unit].textures[target as usize].is_some();
            if let Some(texture) = state.textures.texture(unit, target).filter(|_| is_the_same) {
                let contents = &mut *texture.contents.lock();
                if std::mem::replace(&mut contents.parameters, parameters) != parameters {
                    contents.sampled = None;
                }
            }
        }
        if has_all {
            state.textures.active = saved.active_unit;
            state.note_sampling();
        }
    }

    pub fn glPushClientAttrib(&mut self, groups: GLbitfield) -> Result {
        self.require_compatibility()?;
        ensure(self.commands.stacks.client.len() < DEPTH, Error::StackOverflow)?;
        let state = &self.state;
        self.commands.stacks.client.push(SavedClient {
            groups,
            pixels: state.pixels,
            buffers: CLIENT_BUFFERS.map(|(_, target)| state.buffer_at(target).clone()),
            array: (state.arrays.bound_name(), state.arrays.bound().copy()),
            active_texture: state.legacy.client_active_texture,
            restart: (state.switches & Switches::PRIMITIVE_RESTART, state.raster.restart_index),
        });
        Ok(())
    }

    pub fn glPopClientAttrib(&mut self) -> Result {
        self.require_compatibility()?;
        let (saved, state) = (self.commands.stacks.client.pop().ok_or(Error::StackUnderflow)?, &mut self.state);
        for ((_, target), buffer) in
            CLIENT_BUFFERS.into_iter().zip(saved.buffers).filter(|(row, _)| saved.groups & row.0 != 0)
        {
            *state.buffer_at_mut(target) = if buffer.answers_to(buffer.name()) { buffer } else { BufferBinding::NONE };
        }
        if saved.groups & gl::CLIENT_PIXEL_STORE_BIT != 0 {
            state.pixels = saved.pixels;
        }
        if saved.groups & gl::CLIENT_VERTEX_ARRAY_BIT != 0 {
            if state.arrays.bind(saved.array.0) {
                *state.arrays.bound_mut() = saved.array.1;
            }
            (state.legacy.client_active_texture, state.raster.restart_index) = (saved.active_texture, saved.restart.1);
            state.switches = (state.switches - Switches::PRIMITIVE_RESTART) | saved.restart.0;
            state.dirty |= Dirty::VERTICES;
        }
        Ok(())
    }
}
