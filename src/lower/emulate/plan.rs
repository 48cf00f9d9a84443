//! How a program gets clipping, depth clamping, turns and counting, which all bear on its early fragment tests.
//!
//! The cheap ways discard a fragment or write its depth, and a fragment that is tested early has by then written the
//! depth buffer. So early tests are dropped if the shader cannot tell, and otherwise primitives are cut before it.

use spirv::BuiltIn;

use crate::emulation::{Counting, Primitives, Shortfall, Smoothing, Stipple, Viewports};
use crate::glsl::builtins::textures::TextureOperation;
use crate::glsl::builtins::{BuiltinFunction, BuiltinVariable};
use crate::glsl::tree::{ExpressionKind, Statement, Storage, Usage};
use crate::link::{Linked, LinkedStage};
use crate::lower::target::TargetProperties;
use crate::reflect::Primitive;
use crate::{GlState, Stage};

/// Where a primitive is cut, by clip distances or by the planes that depth is clamped to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::lower) enum Cut {
    #[default]
    Nowhere,
    InFragments,
    /// Exact for points. Larger primitives are right only if they cross no plane.
    AtVertices,
    /// In an added geometry stage.
    InClipper,
}

/// The same in every stage of a program.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::lower) struct Plan {
    pub early_tests: bool,
    pub clipping: Cut,
    pub depth_clamp: Cut,
    pub smoothing: Option<Smoothing>,
    pub stipple: Option<Stipple>,
    pub widens_lines: bool,
    pub viewports: Option<Viewports>,
    /// By a geometry stage, to give a primitive the flat values of another vertex than the driver would.
    pub held_vertices: u8,
    pub takes_turns: bool,
    pub counts_samples: bool,
    pub stores: bool,
    pub shortfall: Option<Shortfall>,
}

/// What a fragment shader does beside computing colours.
#[derive(Clone, Copy, Default)]
struct Effects {
    discards: bool,
    stores: bool,
    writes_depth: bool,
}

impl Effects {
    fn of(stage: &LinkedStage) -> Self {
        let module = &*stage.module;
        let writes = |builtin| stage.builtin(BuiltinVariable::System(builtin), Storage::Out).is_some();
        let writes_buffer = stage
            .live_globals()
            .any(|(_, global)| global.storage == Storage::Buffer && global.usage.contains(Usage::WRITTEN));
        let changes_memory = module.expressions.iter().any(|(_, expression)| match expression.kind {
            ExpressionKind::Builtin(BuiltinFunction::Atomic(_), _) => true,
            ExpressionKind::Texture(call) => {
                matches!(module.texture_calls[call].operation, TextureOperation::Store | TextureOperation::Atomic(_))
            }
            _ => false,
        });
        let has_discard = module.statements.iter().any(|(_, statement)| matches!(statement, Statement::Discard));
        Self {
            discards: has_discard || writes(BuiltIn::SampleMask),
            stores: writes_buffer || changes_memory,
            writes_depth: writes(BuiltIn::FragDepth),
        }
    }
}

/// How many distances of this kind the stage before the rasterizer writes.
pub(in crate::lower) fn distance_count(program: &Linked, state: &GlState, kind: BuiltIn) -> Option<u32> {
    let last = program.stages.iter().find(|stage| stage.feeds_rasterizer)?;
    match last.builtin(BuiltinVariable::System(kind), Storage::Out) {
        Some(own) => last.types.part_count(last.variables[own].ty),
        None if kind == BuiltIn::CullDistance => None,
        None => last.clipped_vertex().and(state.clip_planes.checked_ilog2()).map(|highest| highest + 1),
    }
}

impl Plan {
    pub fn new(program: &Linked, target: &TargetProperties, state: &GlState) -> Self {
        let Some(fragment) = program.stages.iter().find(|stage| stage.module.stage == Stage::Fragment) else {
            return Self::default();
        };
        let emulation = &state.emulation;
        let count = |kind| distance_count(program, state, kind);
        let is_enabled = |index| state.is_clip_distance_enabled(index);
        let has_distances = count(BuiltIn::ClipDistance).is_some_and(|count| (0..count).any(is_enabled))
            || count(BuiltIn::CullDistance).is_some();
        let has_own_clipping = target.features.clip_distances;
        let in_fragments = |is_wanted| if is_wanted { Cut::InFragments } else { Cut::Nowhere };
        let mut plan = Self {
            early_tests: fragment.module.layout.early_fragment_tests,
            clipping: in_fragments(has_distances && !has_own_clipping),
            depth_clamp: in_fragments(emulation.depth_clamp),
            smoothing: emulation.smoothing,
            viewports: emulation.viewports.filter(|_| program.reflection.uses.viewport_index),
            stipple: emulation.stipple,
            takes_turns: emulation.takes_turns,
            ..Self::default()
        };
        let (reflection, is_spirv) = (&program.reflection, !target.conventions.varyings_match_by_name);
        let can_add_geometry = target.features.geometry_stage
            && reflection.geometry.is_none()
            && reflection.captures.is_empty()
            && !(has_distances && has_own_clipping);
        if emulation.widens_lines && is_spirv {
            (plan.widens_lines, plan.shortfall) =
                (can_add_geometry, (!can_add_geometry).then_some(Shortfall::ThinLines));
        }
        let driver_takes_first = emulation.provokes_first && is_spirv;
        plan.held_vertices = match reflection.geometry.map(|geometry| geometry.output) {
            _ if driver_takes_first == emulation.first_vertex_convention => 0,
            _ if driver_takes_first && !reflection.captures.is_empty() => 0,
            Some(Primitive::TriangleStrip) => 2,
            Some(Primitive::LineStrip) => 1,
            _ => 0,
        };
        let counts = target.conventions.counts_samples && emulation.counting == Some(Counting::WhileDrawing);
        if !plan.needs_late_tests() && !counts {
            return plan;
        }

        let mut effects = Effects::of(fragment);
        effects.discards |= plan.smoothing.is_some() || emulation.alpha_test.is_some();
        plan.stores = effects.stores;
        if plan.takes_turns && program.reflection.tessellation.is_some() {
            plan.shortfall = Some(Shortfall::PatchTurns);
        }
        if plan.early_tests && plan.needs_late_tests() {
            plan.settle_early_tests(effects, emulation.primitives, can_add_geometry);
        }
        if counts {
            plan.settle_counting(effects);
        }
        plan
    }

    pub fn has_clipper(self) -> bool {
        self.clipping == Cut::InClipper || self.depth_clamp == Cut::InClipper || self.widens_lines
    }

    fn needs_late_tests(self) -> bool {
        self.clipping == Cut::InFragments || self.depth_clamp == Cut::InFragments || self.picks_fragments()
    }

    /// Whether it discards fragments in a way that no cut can stand for.
    fn picks_fragments(self) -> bool {
        self.takes_turns || self.viewports.is_some() || self.stipple.is_some()
    }

    fn cut(&mut self, place: Cut) {
        for cut in [&mut self.clipping, &mut self.depth_clamp].into_iter().filter(|cut| **cut != Cut::Nowhere) {
            *cut = place;
        }
    }

    fn settle_early_tests(&mut self, effects: Effects, primitives: Option<Primitives>, can_cut: bool) {
        match primitives {
            _ if !effects.discards && !effects.stores && !effects.writes_depth => self.early_tests = false,
            _ if self.picks_fragments() => (self.early_tests, self.shortfall) = (false, Some(Shortfall::EarlyTests)),
            Some(Primitives::Points) => self.cut(Cut::AtVertices),
            Some(_) if can_cut => self.cut(Cut::InClipper),
            _ => {
                self.clamp_at_vertices();
                self.shortfall = Some(Shortfall::EarlyTests);
            }
        }
    }

    fn clamp_at_vertices(&mut self) {
        if self.depth_clamp == Cut::InFragments {
            self.depth_clamp = Cut::AtVertices;
        }
    }

    fn settle_counting(&mut self, effects: Effects) {
        self.counts_samples = true;
        if self.early_tests {
            return;
        }
        if effects.stores {
            // A tally would store twice. Turns have the storage block.
            (self.counts_samples, self.shortfall) = (!self.takes_turns, Some(Shortfall::CountsUntested));
        } else if effects.discards || effects.writes_depth || self.needs_late_tests() {
            (self.counts_samples, self.shortfall) = (false, Some(Shortfall::Uncounted));
        } else {
            self.early_tests = true;
        }
    }
}
