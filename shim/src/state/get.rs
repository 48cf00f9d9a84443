//! The table of `glGet`.

use super::buffer::TARGETS;
use super::extensions::{GLSL_VERSIONS, SPIRV_EXTENSIONS, offer};
use super::format::{Channel, Format};
use super::framebuffer::{Plane, Resolved};
use super::raster::HINTS;
use super::{Profile, State, Value, limits};
use crate::backend::{Abilities, MAX_COLORS, Side, Stencil, Target, caps};
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::pixels::Layout;

const COLOR_CHANNELS: [Channel; 4] = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];

const CLAMPED_COLORS: [GLenum; 6] = [
    gl::ALPHA_TEST_REF,
    gl::BLEND_COLOR,
    gl::COLOR_CLEAR_VALUE,
    gl::FOG_COLOR,
    gl::TEXTURE_BORDER_COLOR,
    gl::TEXTURE_ENV_COLOR,
];

/// For each face: its function, reference, value mask, write mask and three operations.
const STENCIL_STATE: [(GLenum, [GLenum; 7]); 2] = {
    use gl::*;
    [
        (
            FRONT,
            [
                STENCIL_FUNC,
                STENCIL_REF,
                STENCIL_VALUE_MASK,
                STENCIL_WRITEMASK,
                STENCIL_FAIL,
                STENCIL_PASS_DEPTH_FAIL,
                STENCIL_PASS_DEPTH_PASS,
            ],
        ),
        (
            BACK,
            [
                STENCIL_BACK_FUNC,
                STENCIL_BACK_REF,
                STENCIL_BACK_VALUE_MASK,
                STENCIL_BACK_WRITEMASK,
                STENCIL_BACK_FAIL,
                STENCIL_BACK_PASS_DEPTH_FAIL,
                STENCIL_BACK_PASS_DEPTH_PASS,
            ],
        ),
    ]
};

fn stencil_state(faces: &[Stencil; 2], pname: GLenum) -> Option<Value> {
    STENCIL_STATE.iter().zip(faces).find_map(|((_, names), face)| {
        let [fails, depth_fails, passes] = face.operations.map(|operation| operation.gl());
        let reference = face.reference.clamp(0, u8::MAX.into()).cast_unsigned();
        let values = [face.compare.gl(), reference, face.compare_mask, face.write_mask, fails, depth_fails, passes];
        names.iter().position(|&name| name == pname).map(|index| values[index].into())
    })
}

fn either(condition: bool, when_true: GLenum, otherwise: GLenum) -> Value {
    if condition { when_true } else { otherwise }.into()
}

impl State {
    /// Any state but what [`Resolved::state`] gives.
    pub fn get(&self, pname: GLenum) -> Option<Value> {
        self.binding_state(pname)
            .or_else(|| self.raster_state(pname))
            .or_else(|| self.fragment_state(pname))
            .or_else(|| self.context_state(pname))
            .or_else(|| self.legacy_state(pname))
            .or_else(|| { self.pixels }.field(pname).map(|field| (*field).into()))
            .or_else(|| limits::limit(pname))
            .or_else(|| self.is_enabled(pname).map(Value::from))
    }

    /// A piece of state as a query gives it: colours are clamped if fragments' are.
    pub fn as_queried(&self, pname: GLenum, value: Value) -> Value {
        match value {
            Value::Normalized(color) if CLAMPED_COLORS.contains(&pname) && self.clamps_queried_colors() => {
                Value::normalized(color.into_iter().map(|part| part.clamp(0.0, 1.0)))
            }
            other => other,
        }
    }

    fn clamps_queried_colors(&self) -> bool {
        self.profile == Profile::Compatibility && self.clamps_as(self.legacy.color_clamps[1])
    }

    /// What a value of `glClampColor` comes to in the draw framebuffer.
    pub fn clamps_as(&self, clamp: GLenum) -> bool {
        let mut colors = (0..MAX_COLORS).filter_map(|point| self.framebuffers.current(Side::Draw).image(point));
        match clamp {
            gl::FIXED_ONLY => colors.all(|image| image.format.component_type() != gl::FLOAT),
            _ => clamp != GLenum::from(gl::FALSE),
        }
    }

    pub fn get_indexed(&self, pname: GLenum, index: GLuint) -> Result<Value> {
        let place = index as usize;
        let of_draw_buffer = || {
            let value = self.draw_buffer_state(pname, 0).map(|_| self.draw_buffer_state(pname, place));
            value.map(|value| value.ok_or(Error::InvalidValue))
        };
        let is_first = || (index == 0).then_some(()).ok_or(Error::InvalidValue);
        let of_one = || match pname {
            gl::SAMPLE_MASK_VALUE if caps().has(Abilities::MULTISAMPLE_TEXTURE) => Some(self.raster.sample_mask.into()),
            _ => None,
        };
        limits::indexed_limit(pname, place)
            .or_else(|| self.arrays.bound().binding_state(pname, index))
            .or_else(|| self.feedbacks.bound().indexed_state(pname, place))
            .or_else(|| self.buffers.indexed_state(pname, place))
            .or_else(|| self.textures.indexed_state(pname, place))
            .or_else(|| self.viewport_state(pname, index))
            .or_else(of_draw_buffer)
            .or_else(|| of_one().map(|value| is_first().map(|()| value)))
            .unwrap_or(Err(Error::InvalidEnum))
    }

    fn binding_state(&self, pname: GLenum) -> Option<Value> {
        let (framebuffers, buffer_texture) =
            (&self.framebuffers, || self.textures.texture(self.textures.active, Target::Buffer));
        let name = match pname {
            gl::CURRENT_PROGRAM => self.program.name,
            gl::PROGRAM_PIPELINE_BINDING => self.program.pipelines.bound_name(),
            gl::VERTEX_ARRAY_BINDING => self.arrays.bound_name(),
            gl::TRANSFORM_FEEDBACK_BINDING => self.feedbacks.bound_name(),
            gl::ACTIVE_TEXTURE => gl::TEXTURE0 + self.textures.active as GLenum,
            gl::DRAW_FRAMEBUFFER_BINDING => framebuffers.bound[Side::Draw as usize],
            gl::READ_FRAMEBUFFER_BINDING => framebuffers.bound[Side::Read as usize],
            gl::RENDERBUFFER_BINDING => framebuffers.renderbuffer.as_ref().map_or(0, |bound| bound.name),
            gl::READ_BUFFER => framebuffers.current(Side::Read).read_buffer,
            gl::DRAW_BUFFER => framebuffers.current(Side::Draw).draw_buffers[0],
            gl::DRAW_BUFFER0..=gl::DRAW_BUFFER7 => {
                framebuffers.current(Side::Draw).draw_buffers[(pname - gl::DRAW_BUFFER0) as usize]
            }
            gl::DOUBLEBUFFER => (framebuffers.bound[Side::Draw as usize] == 0).into(),
            gl::TEXTURE_BUFFER_DATA_STORE_BINDING => {
                buffer_texture().map_or(0, |texture| texture.contents.lock().buffer.buffer.name())
            }
            gl::TEXTURE_BUFFER_FORMAT_ARB => {
                buffer_texture().and_then(|texture| texture.image(0, 0)).map_or(gl::R8, |image| image.format.reported())
            }
            _ if pname == gl::SAMPLER_BINDING || Target::of_binding(pname).is_some() => {
                return self.textures.indexed_state(pname, self.textures.active)?.ok();
            }
            _ => match TARGETS.iter().find(|row| row.1 == pname) {
                Some(&(target, _)) => self.buffer_at(target).name(),
                None => self.feedbacks.bound().state(pname)?.into(),
            },
        };
        Some(name.into())
    }

    fn raster_state(&self, pname: GLenum) -> Option<Value> {
        let raster = &self.raster;
        Some(match pname {
            gl::PATCH_VERTICES => raster.patch_vertices.into(),
            gl::PATCH_DEFAULT_OUTER_LEVEL => Value::floats(raster.outer_levels),
            gl::PATCH_DEFAULT_INNER_LEVEL => Value::floats(raster.inner_levels),
            gl::PRIMITIVE_RESTART_INDEX => raster.restart_index.into(),
            gl::PROVOKING_VERTEX => {
                either(raster.first_vertex_provokes, gl::FIRST_VERTEX_CONVENTION, gl::LAST_VERTEX_CONVENTION)
            }
            gl::CLIP_ORIGIN => either(raster.clip_control.upper_left_origin, gl::UPPER_LEFT, gl::LOWER_LEFT),
            gl::CLIP_DEPTH_MODE => {
                either(raster.clip_control.depth_zero_to_one, gl::ZERO_TO_ONE, gl::NEGATIVE_ONE_TO_ONE)
            }
            gl::VIEWPORT => Value::floats(self.viewport_area(0)),
            gl::DEPTH_RANGE => Value::normalized(raster.depth_range),
            gl::CULL_FACE_MODE => raster.culled.gl().into(),
            gl::FRONT_FACE => either(raster.front_is_clockwise, gl::CW, gl::CCW),
            gl::POLYGON_MODE => Value::integers(raster.polygon_mode.map(|mode| mode.gl())),
            gl::POLYGON_OFFSET_FACTOR => raster.polygon_offset.factor.into(),
            gl::POLYGON_OFFSET_UNITS => raster.polygon_offset.units.into(),
            gl::POLYGON_OFFSET_CLAMP => raster.polygon_offset.clamp.into(),
            gl::LINE_WIDTH => raster.line_width.into(),
            gl::POINT_SIZE => raster.points.size.into(),
            gl::POINT_FADE_THRESHOLD_SIZE => raster.points.fade_threshold.into(),
            gl::POINT_SPRITE_COORD_ORIGIN => either(raster.points.origin_is_lower_left, gl::LOWER_LEFT, gl::UPPER_LEFT),
            gl::SAMPLE_COVERAGE_VALUE => raster.coverage.share.into(),
            gl::SAMPLE_COVERAGE_INVERT => raster.coverage.is_inverted.into(),
            gl::MIN_SAMPLE_SHADING_VALUE => raster.sample_shading.into(),
            _ => raster.hints[HINTS.iter().position(|&hint| hint == pname)?].into(),
        })
    }

    fn fragment_state(&self, pname: GLenum) -> Option<Value> {
        let fragments = &self.fragments;
        Some(match pname {
            gl::SCISSOR_BOX => Value::integers(fragments.scissor),
            gl::DEPTH_FUNC => fragments.depth_compare.gl().into(),
            gl::DEPTH_WRITEMASK => fragments.writes_depth.into(),
            gl::BLEND_COLOR => Value::normalized(fragments.blend_color),
            gl::LOGIC_OP_MODE => (fragments.logic_op as GLenum).into(),
            gl::COLOR_CLEAR_VALUE => Value::normalized(self.clears.color),
            gl::DEPTH_CLEAR_VALUE => Value::normalized([self.clears.depth]),
            gl::STENCIL_CLEAR_VALUE => self.clears.stencil.into(),
            _ => stencil_state(&fragments.stencil, pname).or_else(|| self.draw_buffer_state(pname, 0))?,
        })
    }

    fn draw_buffer_state(&self, pname: GLenum, index: usize) -> Option<Value> {
        let blend = self.fragments.blending[..caps().limits.draw_buffers as usize].get(index)?;
        let value = match pname {
            gl::COLOR_WRITEMASK => return Some(Value::integers(self.fragments.masks[index].0)),
            gl::BLEND => self.fragments.blends[index].into(),
            gl::BLEND_SRC_RGB | gl::BLEND_SRC => blend.source[0] as GLenum,
            gl::BLEND_DST_RGB | gl::BLEND_DST => blend.destination[0] as GLenum,
            gl::BLEND_SRC_ALPHA => blend.source[1] as GLenum,
            gl::BLEND_DST_ALPHA => blend.destination[1] as GLenum,
            gl::BLEND_EQUATION_RGB => blend.equations[0] as GLenum,
            gl::BLEND_EQUATION_ALPHA => blend.equations[1] as GLenum,
            _ => return None,
        };
        Some(value.into())
    }

    fn context_state(&self, pname: GLenum) -> Option<Value> {
        let value = match pname {
            gl::MAX_SHADER_COMPILER_THREADS_KHR => self.program.compiler_threads.unwrap_or(GLuint::MAX),
            gl::DEBUG_LOGGED_MESSAGES => self.debug.log.len() as u32,
            gl::DEBUG_NEXT_LOGGED_MESSAGE_LENGTH => self.debug.log.front().map_or(0, |next| next.text.len() as u32 + 1),
            gl::DEBUG_GROUP_STACK_DEPTH => self.debug.groups.len() as u32 + 1,
            gl::MAJOR_VERSION => offer().version_of(self.profile).0.into(),
            gl::MINOR_VERSION => offer().version_of(self.profile).1.into(),
            gl::NUM_EXTENSIONS => offer().extensions(self.profile).len() as u32,
            gl::NUM_SHADING_LANGUAGE_VERSIONS => GLSL_VERSIONS.len() as u32,
            gl::NUM_SPIR_V_EXTENSIONS => SPIRV_EXTENSIONS.len() as u32,
            gl::QUADS_FOLLOW_PROVOKING_VERTEX_CONVENTION if self.profile == Profile::Compatibility => 0,
            gl::CONTEXT_FLAGS => self.flags,
            gl::CONTEXT_ROBUST_ACCESS => (self.flags & gl::CONTEXT_FLAG_ROBUST_ACCESS_BIT != 0).into(),
            gl::CONTEXT_RELEASE_BEHAVIOR => gl::CONTEXT_RELEASE_BEHAVIOR_FLUSH,
            gl::RESET_NOTIFICATION_STRATEGY if self.tells_of_resets => gl::LOSE_CONTEXT_ON_RESET,
            gl::RESET_NOTIFICATION_STRATEGY => gl::NO_RESET_NOTIFICATION,
            gl::CONTEXT_PROFILE_MASK => match self.profile {
                Profile::Core => gl::CONTEXT_CORE_PROFILE_BIT,
                Profile::Compatibility | Profile::Embedded => gl::CONTEXT_COMPATIBILITY_PROFILE_BIT,
            },
            _ => return None,
        };
        Some(value.into())
    }
}

fn signed_channels(format: Option<Format>) -> Value {
    let is_signed = |format: &Format| {
        matches!(format.component_type(), gl::FLOAT | gl::INT | gl::SIGNED_NORMALIZED)
            && !matches!(format.internal, gl::R11F_G11F_B10F | gl::RGB9_E5)
    };
    let has = |format: Format, channel| {
        let shared = if channel == Channel::Alpha { Channel::Alpha } else { Channel::Luminance };
        [channel, shared, Channel::Intensity].into_iter().any(|channel| format.bits(channel) > 0)
    };
    let signed = format.filter(is_signed);
    Value::integers(COLOR_CHANNELS.map(|channel| signed.is_some_and(|format| has(format, channel))))
}

impl Resolved {
    /// The binding whose framebuffer [`Self::state`] is about.
    pub fn side_for(pname: GLenum) -> Side {
        match pname {
            gl::IMPLEMENTATION_COLOR_READ_FORMAT | gl::IMPLEMENTATION_COLOR_READ_TYPE => Side::Read,
            _ => Side::Draw,
        }
    }

    /// The state that follows from a framebuffer's images.
    pub fn state(&self, pname: GLenum) -> Result<Value> {
        let bits = |plane: Option<Plane>, channel| plane.map_or(0, |plane| plane.format.bits(channel));
        let has_type =
            |types: &[GLenum]| self.colors.iter().flatten().any(|plane| types.contains(&plane.format.component_type()));
        let read_layout = || -> Result<Layout> {
            let format = self.read.ok_or(Error::InvalidOperation)?.format;
            Ok(format.caps().read_layout.filter(|_| !format.is_held_as_integers()).unwrap_or(format.natural))
        };
        Ok(match pname {
            gl::SAMPLES => self.samples.into(),
            gl::SAMPLE_BUFFERS => (self.samples > 0).into(),
            gl::RED_BITS..=gl::ALPHA_BITS => {
                bits(self.colors[0], COLOR_CHANNELS[(pname - gl::RED_BITS) as usize]).into()
            }
            gl::DEPTH_BITS => bits(self.depth, Channel::Depth).into(),
            gl::STENCIL_BITS => bits(self.stencil, Channel::Stencil).into(),
            gl::RGBA_INTEGER_MODE_EXT => has_type(&[gl::INT, gl::UNSIGNED_INT]).into(),
            gl::RGBA_FLOAT_MODE_ARB => has_type(&[gl::FLOAT]).into(),
            gl::RGBA_SIGNED_COMPONENTS_EXT => signed_channels(self.colors[0].map(|plane| plane.format)),
            gl::IMPLEMENTATION_COLOR_READ_FORMAT => read_layout()?.format.into(),
            gl::IMPLEMENTATION_COLOR_READ_TYPE => read_layout()?.ty.into(),
            _ => return Err(Error::InvalidEnum),
        })
    }
}
