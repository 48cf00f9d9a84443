//! The back end's own programs, and the clears that it draws.

use borsh::{BorshDeserialize, BorshSerialize};
use glslate::reflect::ScalarKind;
use glslate::{GlState, Stage};
use rustc_hash::FxHashMap;

use super::clears::words_of;
use super::foresight::Foresight;
use super::pass::Planes;
use super::programs::{Program, translate};
use super::table::Owner;
use super::{Gpu, Stale};
use crate::backend::{
    ATTRIBUTES, Bindings, Clear, ColorMask, Compare, Draw, DrawState, Draws, Fault, Followers, Outcome, ProgramId,
    RenderState, Stencil, StencilOp, Targets, Topology, Vector, VertexInput,
};
use crate::cache::link_own;
use crate::error::{Logged, log_safely};

const COVER: &str = "#version 330
flat out int layer;
void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); layer = gl_InstanceID; }";

const EACH_LAYER: &str = "#version 330
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
flat in int layer[];
void main() {
    for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; gl_Layer = layer[0]; EmitVertex(); }
}";

const PRESENT: &str = "#version 330
uniform sampler2D frame;
uniform vec4 turn;
uniform vec2 shift;
out vec4 color;
void main() { color = vec4(textureLod(frame, mat2(turn.xy, turn.zw) * gl_FragCoord.xy + shift, 0.0).rgb, 1); }";

#[derive(Clone, Copy, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Own {
    /// With the draw buffer that it writes, and what that holds.
    Clear {
        color: Option<(usize, ScalarKind)>,
        is_layered: bool,
    },
    Present,
    Rotation,
}

#[derive(Default)]
pub struct OwnPrograms {
    used: FxHashMap<Own, ProgramId>,
    built_ahead: FxHashMap<Own, Program>,
    followers: Followers<Own>,
}

fn clearing(color: Option<(usize, ScalarKind)>) -> String {
    let Some((place, kind)) = color else { return "#version 330\nvoid main() {}".to_owned() };
    let ty = glslate::reflect::DataType::Vector(kind, 4);
    format!(
        "#version 330\nuniform {ty} value;\nlayout(location = {place}) out {ty} color;\nvoid main() {{ color = value; }}"
    )
}

fn build(which: Own) -> Logged<Program> {
    let stages = match which {
        Own::Clear { color, is_layered } => {
            let geometry = is_layered.then(|| (Stage::Geometry, EACH_LAYER.to_owned()));
            [(Stage::Vertex, COVER.to_owned()), (Stage::Fragment, clearing(color))]
                .into_iter()
                .chain(geometry)
                .collect()
        }
        Own::Present => vec![(Stage::Vertex, COVER.to_owned()), (Stage::Fragment, PRESENT.to_owned())],
        Own::Rotation => vec![(Stage::Compute, super::rotation::SHADER.to_owned())],
    };
    Program::new(translate(&link_own(&stages)?, GlState::default())?)
}

impl Gpu {
    pub(super) fn own_program(&mut self, which: Own) -> Outcome<ProgramId> {
        if let Some(&known) = self.own_programs.used.get(&which) {
            return Ok(known);
        }
        let program = self.own_programs.built_ahead.remove(&which).map_or_else(|| build(which), Ok).map_err(|log| {
            log_safely(|| tracing::error!("the device cannot run a program of glslate's own: {log}"));
            Fault::Refused
        })?;
        let id = self.programs.add(Owner::BACK_END, Ok(Box::new(program)));
        self.own_programs.followers.note(which);
        Ok(*self.own_programs.used.entry(which).or_insert(id))
    }

    /// Begins the pipelines of those that have followed a program's link before, and has that link wait for them.
    pub(super) fn build_followers(&mut self, linking: &mut Foresight) {
        let OwnPrograms { used, built_ahead, followers } = &mut self.own_programs;
        for which in linking.habits().map(|habits| followers.after_link(habits)).unwrap_or_default() {
            if !used.contains_key(&which)
                && !built_ahead.contains_key(&which)
                && let Ok(mut program) = build(which)
            {
                program.foresight.start(&program.modules);
                linking.await_follower(&program.foresight);
                built_ahead.insert(which, program);
            }
        }
    }

    pub(super) fn set_own_uniform(&mut self, id: ProgramId, name: &str, words: &[u32]) {
        let program = self.program(id);
        if let Some((slot, ty)) = program.slot_named(name) {
            program.uniforms.write(slot, ty, words);
        }
    }

    /// Covers the viewport in so many layers. No query counts it.
    pub(super) fn cover(
        &mut self,
        program: ProgramId,
        bindings: &Bindings,
        targets: &Targets,
        render: &RenderState,
        layers: u32,
    ) -> Outcome {
        let (vertices, constants) = (&VertexInput::default(), &[Vector::Float([0.0; 4]); ATTRIBUTES]);
        let topology = Topology::Triangles;
        let state = DrawState {
            program,
            bindings,
            targets,
            render,
            vertices,
            constants,
            topology,
            indices: None,
            capture: None,
        };
        let queries = std::mem::take(&mut self.context.queries);
        self.stale = Stale::default();
        let outcome = self.draw(&state, Draws::Direct(&[Draw { instances: layers, ..Draw::once(0, 3) }]));
        (self.context.queries, self.stale) = (queries, Stale::default());
        outcome
    }

    pub(super) fn clear_by_drawing(&mut self, targets: &Targets, planes: &Planes, clear: &Clear) -> Outcome {
        let ([width, height, layers], bindings) = (planes.size, Bindings::default());
        let mut render = RenderState::default();
        (render.viewport.area, render.viewport.scissor) = ([0, 0, width as i32, height as i32], clear.writes.scissor);
        render.blending.encodes_srgb = clear.writes.converts_srgb;
        let is_layered = layers > 1;
        for (place, (color, plane)) in clear.colors.into_iter().zip(planes.all).enumerate() {
            let Some(((vector, mask), plane)) = color.zip(plane) else { continue };
            let color = Some((place, super::formats::kind_of(plane.format)));
            let program = self.own_program(Own::Clear { color, is_layered })?;
            self.set_own_uniform(program, "value", &words_of(vector));
            render.blending.masks = [mask; _];
            self.cover(program, &bindings, targets, &render, layers)?;
        }
        if clear.depth.is_none() && clear.stencil.is_none() {
            return Ok(());
        }
        render.blending.masks = [ColorMask([false; 4]); _];
        render.viewport.depth_range = [clear.depth.unwrap_or(0.0).clamp(0.0, 1.0); 2];
        (render.depth_stencil.depth_test, render.depth_stencil.writes_depth) =
            (clear.depth.and(Some(Compare::Always)), true);
        render.depth_stencil.stencil = clear.stencil.map(|(value, write_mask)| {
            let operations = [StencilOp::Replace; 3];
            [Stencil { reference: (value as u8).into(), write_mask, operations, ..Stencil::default() }; 2]
        });
        let program = self.own_program(Own::Clear { color: None, is_layered })?;
        self.cover(program, &bindings, targets, &render, layers)
    }
}
