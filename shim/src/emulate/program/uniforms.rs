//! Gives a variant the values that it has not seen.

use glslate::emulation::{DepthClamp, Primitives, VIEWPORTS, Viewport};
use glslate::reflect::{DataType, Reflection, ScalarKind};
use smallvec::SmallVec;

use crate::backend::{Abilities, AddedUniform, SamplerFact, caps};
use crate::emulate::Renderer;
use crate::gl;
use crate::state::format::Channel;
use crate::state::program::{DriverUniform, Values, Variant};
use crate::state::{State, Switches};

/// A uniform's type, and its components.
type Words = (DataType, SmallVec<[u32; 8]>);

fn int(value: u32) -> Words {
    (DataType::Scalar(ScalarKind::Int), SmallVec::from_slice(&[value]))
}

fn float(value: f32) -> Words {
    (DataType::Scalar(ScalarKind::Float), SmallVec::from_slice(&[value.to_bits()]))
}

fn vectors<const N: usize>(values: &[[f32; N]]) -> Words {
    (DataType::Vector(ScalarKind::Float, N as _), values.as_flattened().iter().map(|part| part.to_bits()).collect())
}

impl Renderer {
    #[inline]
    pub(in crate::emulate) fn upload_values(
        &mut self,
        state: &State,
        variant: &mut Variant,
        reflection: &Reflection,
        values: &mut Values,
    ) {
        let program = variant.program.id();
        if variant.uploaded != values.now() {
            values.take_changes(variant.uploaded, |uniform, words| {
                if let Some(slot) = variant.slots[uniform] {
                    let ty = reflection.uniforms[uniform].ty;
                    self.backend.write_uniform(program, slot, ty.in_words().map_or(ty, |(vector, _)| vector), words);
                }
            });
            variant.uploaded = values.now();
        }
        let stamp = state.legacy.stamp;
        if !variant.fixed_function.is_empty() && variant.fixed_function_uploaded.replace(stamp) != Some(stamp) {
            for uniform in &mut variant.fixed_function {
                let floats = state.legacy.uniform_value(uniform.state, uniform.elements);
                if floats != uniform.uploaded {
                    self.backend.write_uniform(program, uniform.slot, uniform.ty, bytemuck::cast_slice(&floats));
                    uniform.uploaded = floats;
                }
            }
        }
    }

    pub(in crate::emulate) fn upload_driver_uniforms(
        &mut self,
        state: &State,
        variant: &Variant,
        primitives: Primitives,
    ) {
        for &(uniform, slot) in &variant.driver_uniforms {
            let (ty, words) = match uniform {
                DriverUniform::Scalar(read) => float(read(state)),
                DriverUniform::Samples => int(self.plan.framebuffer.samples.max(1)),
                DriverUniform::FramebufferHeight => float(self.plan.framebuffer.size()[1] as f32),
                DriverUniform::OuterLevels => vectors(&[state.raster.outer_levels]),
                DriverUniform::InnerLevels => vectors(&[state.raster.inner_levels]),
                DriverUniform::Subroutines(selector) => {
                    (DataType::Scalar(ScalarKind::Uint), state.program.subroutines.of(selector).collect())
                }
                DriverUniform::Added(added) => self.added_value(state, added, primitives),
            };
            self.backend.write_uniform(variant.program.id(), slot, ty, &words);
        }
    }

    fn added_value(&self, state: &State, uniform: AddedUniform, primitives: Primitives) -> Words {
        let buffer_image = |index: usize| self.plan.image_needs[index].storage.unwrap_or_default();
        match uniform {
            AddedUniform::PointSize => float(state.raster.points.clamped_size()),
            AddedUniform::ClipPlanes => vectors(&state.legacy.clip_planes.map(|plane| plane.to_array())),
            AddedUniform::LineWidth => float(state.raster.line_width),
            AddedUniform::AlphaReference => {
                let test = super::key::alpha_test(state, Some(&self.plan.framebuffer)).unwrap_or_default();
                float(test.reference(state.legacy.alpha_test.1))
            }
            AddedUniform::Viewport => vectors(&[self.plan.render.viewport.area.map(|part| part as f32)]),
            AddedUniform::Viewports => vectors(self.viewports(state).as_flattened()),
            AddedUniform::LineStipple => {
                let [across, up, first] = state.legacy.piece.and_then(|piece| piece.stipple).unwrap_or_default();
                vectors(&[[across, up, first, state.legacy.line_stipple.1.into()]])
            }
            AddedUniform::PolygonStipple => {
                (DataType::Vector(ScalarKind::Int, 4), SmallVec::from_slice(&state.legacy.polygon_stipple))
            }
            AddedUniform::DepthOffset => float(state.legacy.piece.and_then(|piece| piece.depth_offset).unwrap_or(0.0)),
            AddedUniform::BlendColor => vectors(&[state.fragments.blend_color]),
            AddedUniform::DepthClamp => vectors(&self.depth_clamp(state, primitives).floats()),
            AddedUniform::ImageFirstWord(index) => int(buffer_image(index).first_word),
            AddedUniform::ImageTexels(index) => int(buffer_image(index).texels),
            AddedUniform::BlockWords(index) => int(self.plan.block_words.get(index).copied().unwrap_or(0)),
            AddedUniform::OfSampler(index, fact) => {
                let facts = &self.plan.sampler_facts[index];
                match fact {
                    SamplerFact::LodBias => float(facts.range.bias),
                    SamplerFact::Levels => int(facts.levels),
                    SamplerFact::LevelRange => vectors(&[facts.range.floats()]),
                    SamplerFact::NearestLevel => int(facts.takes_nearest_level.into()),
                    SamplerFact::Border => (DataType::Vector(ScalarKind::Uint, 4), SmallVec::from_slice(&facts.border)),
                }
            }
            AddedUniform::BaseVertex
            | AddedUniform::BaseInstance
            | AddedUniform::DrawId
            | AddedUniform::Numbering
            | AddedUniform::Planes => {
                unreachable!("each draw sets these")
            }
        }
    }

    fn viewports(&self, state: &State) -> [[[f32; 4]; 3]; VIEWPORTS] {
        let size = self.plan.framebuffer.size().map(|side| side.max(1) as f32);
        // A position that is only recorded stays where it is.
        let whole = Viewport { area: [0.0, 0.0, size[0], size[1]], ..state.viewport(0) };
        let is_drawn = !state.is_on(Switches::RASTERIZER_DISCARD);
        std::array::from_fn(|index| if is_drawn { state.viewport(index) } else { whole }.floats(size))
    }

    fn depth_clamp(&self, state: &State, primitives: Primitives) -> DepthClamp {
        let (raster, depth) = (&state.raster, self.plan.framebuffer.depth.map(|plane| plane.format.held()));
        let is_offset = primitives == Primitives::Triangles && state.is_on(Switches::POLYGON_OFFSET_FILL);
        let starts_at_zero = caps().has(Abilities::DEPTH_FROM_ZERO)
            || raster.clip_control.depth_zero_to_one && caps().has(Abilities::CLIP_CONTROL);
        let is_float = depth.is_some_and(|format| format.component_type() == gl::FLOAT);
        DepthClamp {
            range: self.plan.render.viewport.depth_range,
            near_plane: if starts_at_zero { 0.0 } else { -1.0 },
            polygon_offset: if is_offset {
                [raster.polygon_offset.factor, raster.polygon_offset.units]
            } else {
                [0.0; 2]
            },
            depth_bits: (!is_float).then(|| depth.map_or(0, |format| format.bits(Channel::Depth) as u8)),
        }
    }
}
