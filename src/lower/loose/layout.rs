//! Where the uniforms of glslate's own lie in the block.
//!
//! Those that `vulkan::Uniforms` sets have the same places in every variant, after the application's. The others take
//! the first room that a variant leaves free there, which keeps the block small enough for push constants.

use std::ops::Range;

use crate::emulation::{OwnUniform, Smoothing, Stipple};
use crate::glsl::types::Type;
use crate::link::Linked;
use crate::lower::driver_uniform::STIPPLE_VECTORS;
use crate::lower::emulate::viewports::VIEWPORT_VECTORS;
use crate::reflect::{Reflection, ScalarKind};
use crate::{GlState, Stage};

/// The same in every stage of a variant.
#[derive(Default)]
pub(crate) struct OwnLayout {
    /// The uniforms that have no fixed place, with their offsets.
    pub(super) placed: Vec<(OwnUniform, u32)>,
    /// The size of the whole block.
    pub bytes: u32,
}

/// The type of the uniform or, for an array, of its elements.
pub(super) fn type_of(uniform: OwnUniform) -> Type {
    use OwnUniform::*;
    match uniform {
        DrawId | TextureLevels(_) | NearestLevel(_) | FirstWord(_) => Type::INT,
        PointSize | LineWidth | AlphaReference | DepthOffset => Type::FLOAT,
        ClipPlanes | Viewport | Viewports | BlendColor | DepthClamp | LevelRange(_) | LineStipple => Type::VEC4,
        Numbering | Planes | CaptureRange | CaptureStarts | PolygonStipple => Type::Vector(ScalarKind::Int, 4),
        BorderColor(_) => Type::Vector(ScalarKind::Uint, 4),
    }
}

/// The bytes of the fixed uniforms that this state may read, in order.
fn fixed_ranges(reflection: &Reflection, state: &GlState) -> Vec<Range<u32>> {
    let (layout, emulation) = (reflection.loose_block_layout(), &state.emulation);
    let all = [
        (state.clip_planes != 0, layout.clip_planes..layout.point_size),
        (state.point_size_uniform, layout.point_size..layout.point_size + 4),
        (emulation.blends(), layout.blend_color..layout.depth_clamp),
        (emulation.depth_clamp, layout.depth_clamp..layout.level_ranges),
        (emulation.filters(), layout.level_ranges..layout.end),
    ];
    all.into_iter().filter_map(|(is_read, range)| is_read.then_some(range)).collect()
}

/// The other uniforms that this state may read.
fn movable_uniforms(program: &Linked, state: &GlState) -> Vec<OwnUniform> {
    use OwnUniform::*;
    let (reflection, emulation, mut uniforms) = (&program.reflection, &state.emulation, Vec::new());
    let replays = emulation.early_storage.moves_stores && program.effects().is_replayed(Stage::Vertex);
    if emulation.offsets_draw_id && reflection.uses.draw_parameters || replays {
        uniforms.push(DrawId);
    }
    if emulation.smoothing == Some(Smoothing::Lines) || emulation.widens_lines {
        uniforms.extend([Viewport, LineWidth]);
    }
    uniforms.extend(emulation.viewports.map(|_| Viewports));
    uniforms.extend(emulation.alpha_test.map(|_| AlphaReference));
    uniforms.extend(emulation.offsets_depth.then_some(DepthOffset));
    uniforms.extend(emulation.stipple.map(|stipple| match stipple {
        Stipple::Lines => LineStipple,
        Stipple::Polygons => PolygonStipple,
    }));
    if emulation.takes_turns {
        uniforms.extend([Numbering, Planes]);
    }
    if emulation.stores_captures_of(reflection) {
        uniforms.extend([CaptureRange, CaptureStarts]);
    }
    for &(slot, sampler) in &emulation.samplers {
        uniforms.extend(sampler.is_folded.then_some(TextureLevels(slot)));
        uniforms.extend(sampler.has_border().then_some(BorderColor(slot)));
    }
    uniforms.extend(emulation.buffer_images.iter().flat_map(|&slot| [TextureLevels(slot), FirstWord(slot)]));
    uniforms
}

impl OwnLayout {
    pub fn new(program: &Linked, state: &GlState) -> Self {
        let reflection = &program.reflection;
        let layout = reflection.loose_block_layout();
        let (mut taken, mut placed) = (fixed_ranges(reflection, state), Vec::new());
        for uniform in movable_uniforms(program, state) {
            // A scalar and a whole vector are each aligned to their size.
            let alignment = 4 * u32::from(type_of(uniform).rows());
            let size = match uniform {
                OwnUniform::Viewports => alignment * VIEWPORT_VECTORS,
                OwnUniform::PolygonStipple => alignment * STIPPLE_VECTORS,
                _ => alignment,
            };
            let (mut offset, mut position) = (layout.application_end.next_multiple_of(16), 0);
            while let Some(next) = taken.get(position).filter(|next| next.start < offset + size) {
                offset = offset.max(next.end.next_multiple_of(alignment));
                position += 1;
            }
            taken.insert(position, offset..offset + size);
            placed.push((uniform, offset));
        }
        Self { placed, bytes: taken.last().map_or(layout.application_end, |last| last.end) }
    }

    pub(super) fn offset(&self, reflection: &Reflection, uniform: OwnUniform) -> u32 {
        let layout = reflection.loose_block_layout();
        match uniform {
            OwnUniform::ClipPlanes => layout.clip_planes,
            OwnUniform::PointSize => layout.point_size,
            OwnUniform::BlendColor => layout.blend_color,
            OwnUniform::DepthClamp => layout.depth_clamp,
            OwnUniform::LevelRange(slot) => layout.level_ranges + 16 * slot,
            _ => self.placed.iter().find(|row| row.0 == uniform).expect("the state that asks for it has placed it").1,
        }
    }
}
