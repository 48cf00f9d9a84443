//! Outputs. Most are written directly. One that must be adjusted is written to a private shadow, and [`publish`]ed.

mod captures;
mod colors;
mod publish;

use naga::Handle;
use spirv::{BuiltIn, Decoration, StorageClass};

use super::Lowerer;
use super::driver_uniform::DriverUniform;
use super::emulate::plan::Cut;
use super::split::Part;
use crate::Stage;
use crate::arena::Id;
use crate::device::{EsslVersion, Limit};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{Global, Storage, Usage};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::limits;
use crate::link::{CapturePlan, EsslForm, Slot, location_count};
use crate::names;
use crate::reflect::{Primitive, ScalarKind};

type Variable = Handle<naga::GlobalVariable>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Adjustment {
    /// ESSL indexes fragment outputs only by constants.
    None,
    ClipSpace,
    Clamp,
    DisabledDistances,
}

#[derive(Clone)]
struct Shadow {
    global: Id<Global>,
    adjustment: Adjustment,
    /// Several for `gl_FragColor`.
    outputs: Vec<Variable>,
}

/// An output that repeats part of a variable: for transform feedback, or because ESSL splits it.
#[derive(Clone)]
struct PartCopy {
    global: Id<Global>,
    path: Vec<u32>,
    output: Variable,
    is_clamped: bool,
    /// It is `noperspective`, and the device is not.
    times_w: bool,
}

/// What publishing does.
#[derive(Clone, Default)]
pub(super) struct Publication {
    shadows: Vec<Shadow>,
    copies: Vec<PartCopy>,
    colors: Vec<colors::Color>,
    /// A `gl_SampleMask` that the shader does not write.
    sample_mask: Option<Variable>,
    /// The only colour of a shader that tallies its samples.
    tally: Option<Variable>,
    /// The `w` by which a `noperspective` value is divided away from the pixel's centre.
    w: Option<Variable>,
    position: Option<Variable>,
    /// Split variables that are recorded too, each with its whole output.
    captured_wholes: Vec<(Id<Global>, Variable)>,
    /// The storage blocks that stand in for transform feedback, by the number of their buffer.
    capture_buffers: Vec<(u32, Variable)>,
    emitted: Option<captures::Emitted>,
    /// The `gl_ClipDistance` that clip planes fill, and the vertex that they are applied to.
    clip_planes: Option<(Variable, Id<Global>)>,
    /// A point size that the shader does not set, and whether it comes from a uniform or is 1.
    point_size: Option<(Variable, bool)>,
}

impl Publication {
    pub fn driver_uniforms(&self) -> impl Iterator<Item = DriverUniform> + use<> {
        let point_size = self.point_size.filter(|&(_, from_uniform)| from_uniform).map(|_| DriverUniform::PointSize);
        self.clip_planes.map(|_| DriverUniform::UserClipPlanes).into_iter().chain(point_size)
    }
}

impl<'a> Lowerer<'a> {
    /// Whether anything outside the shader's own code can see a global's value.
    pub(super) fn leaves_the_stage(&self, id: Id<Global>) -> bool {
        let is_clipped = self.publication.clip_planes.is_some_and(|(_, vertex)| vertex == id);
        let global = &self.module.globals[id];
        global.storage == Storage::Out
            && (self.stage.variables[id].slot.is_some()
                || matches!(global.builtin, Some(BuiltinVariable::System(_)))
                || self.stage.packed_outputs.globals.contains(&id)
                || is_clipped
                || self.is_pass())
    }

    /// Declares every output before any code, since a `return` must publish those that only later code writes.
    pub(super) fn declare_outputs(&mut self) {
        let stage = self.stage;
        let gathers_colors = self.gathers_colors();
        let overrides_point_size = stage.feeds_rasterizer && self.state.point_size_uniform;
        for (id, global) in stage.live_globals().filter(|(_, global)| global.storage == Storage::Out) {
            if let Some(slot) = self.slot(id).filter(|_| self.module.stage == Stage::Fragment) {
                if gathers_colors {
                    continue;
                }
                let end = slot.location + location_count(self.types, stage.variables[id].ty);
                self.spend_up_to(Limit::DrawBuffers, end, id);
            }
            let output = match (global.builtin, self.slot(id)) {
                (Some(BuiltinVariable::System(BuiltIn::PointSize)), _) if overrides_point_size => continue,
                (Some(BuiltinVariable::System(BuiltIn::ViewportIndex)), _)
                    if self.plan.viewports.is_some() || !stage.feeds_rasterizer =>
                {
                    self.variables[id] = Some(self.private_variable(id));
                    continue;
                }
                (Some(BuiltinVariable::System(builtin)), None) => self.system_output(id, builtin),
                (_, Some(slot)) if self.form(id, slot) == EsslForm::Split => {
                    self.declare_parts(id, slot);
                    self.variables[id] = Some(self.private_variable(id));
                    continue;
                }
                (_, Some(slot)) => self.interface_variable(id, slot),
                _ => continue,
            };
            self.decorate_capture(id, output);
            self.variables[id] = Some(output);
            if let Some(adjustment) = self.adjustment(id) {
                let outputs = [output].into_iter().chain(self.broadcast_outputs(id)).collect();
                self.publication.shadows.push(Shadow { global: id, adjustment, outputs });
                self.variables[id] = Some(self.private_variable(id));
            }
        }
        if gathers_colors {
            self.declare_gathered_colors();
        }
        if stage.feeds_rasterizer {
            if self.passes_w() {
                self.publication.w = Some(self.located_variable(StorageClass::Output, &Self::w_slot(), Type::FLOAT));
            }
            self.declare_capture_copies();
            self.declare_capture_buffers();
            self.declare_clip_planes();
            self.declare_point_size(overrides_point_size);
        }
    }

    fn declare_parts(&mut self, id: Id<Global>, slot: &Slot) {
        let is_clamped = self.adjustment(id) == Some(Adjustment::Clamp);
        for Part { path, slot, ty } in self.parts(slot, self.stage.variables[id].ty) {
            let (output, times_w) =
                (self.located_variable(StorageClass::Output, &slot, ty), self.emulates_noperspective(slot.qualifiers));
            self.publication.copies.push(PartCopy { global: id, path, output, is_clamped, times_w });
        }
        // Transform feedback was told the name of the whole, and wants its values as they were written.
        if slot.essl_form != EsslForm::Split && self.stage.captures.iter().any(|capture| capture.global == id) {
            let contents = self.types.contents(self.stage.variables[id].ty) & (Contents::STRUCT | Contents::BLOCK);
            if self.device.essl < EsslVersion::V310 && contents == Contents::STRUCT {
                self.refuse("ESSL 3.00 can capture a struct only if the fragment shader reads it");
            }
            let output = self.interface_variable(id, slot);
            self.publication.captured_wholes.push((id, output));
        }
    }

    fn system_output(&mut self, id: Id<Global>, builtin: BuiltIn) -> Variable {
        let mut qualifiers = self.module.globals[id].qualifiers & Qualifiers::INVARIANT;
        // Desktop GL's passes agree on depth without asking, and those of phones' drivers only when asked.
        let may_be_invariant =
            self.module.stage != Stage::TessControl || self.target.features.invariant_control_position;
        if builtin == BuiltIn::Position && may_be_invariant {
            qualifiers = Qualifiers::INVARIANT;
        }
        let ty = self.naga_type(self.stage.variables[id].ty);
        let output = self.system_variable(builtin, StorageClass::Output, ty, qualifiers);
        if builtin == BuiltIn::Position {
            self.publication.position = Some(output);
        }
        output
    }

    fn adjustment(&self, id: Id<Global>) -> Option<Adjustment> {
        let (global, state) = (&self.module.globals[id], self.state);
        let is_color = self.module.stage == Stage::Fragment && self.stage.variables[id].slot.is_some();
        let is_real = self.types.innermost(global.ty).kind().is_some_and(ScalarKind::is_real);
        match global.builtin {
            Some(BuiltinVariable::System(BuiltIn::Position)) if self.stage.feeds_rasterizer => {
                let clamps_depth = matches!(self.plan.depth_clamp, Cut::InFragments | Cut::AtVertices);
                let converts_depth = state.depth_zero_to_one != self.target.conventions.depth_zero_to_one;
                let moves = state.upper_left_origin || self.plan.viewports.is_some() || state.emulation.offsets_depth;
                (converts_depth || moves || clamps_depth).then_some(Adjustment::ClipSpace)
            }
            Some(BuiltinVariable::System(BuiltIn::ClipDistance)) if self.stage.feeds_rasterizer => {
                let avoids_index = self.target.workarounds.constant_clip_distance_indices
                    && global.usage.contains(Usage::INDEXED_AT_RUN_TIME);
                (state.disabled_clip_distances != 0 && !self.emulates_clip_distances() || avoids_index)
                    .then_some(Adjustment::DisabledDistances)
            }
            _ if state.clamp_vertex_color && self.is_rasterized_color(id) => Some(Adjustment::Clamp),
            _ if is_color && is_real && state.clamp_fragment_color => Some(Adjustment::Clamp),
            Some(BuiltinVariable::FragColor) if state.broadcast_color > 1 => Some(Adjustment::None),
            _ => (is_color
                && !self.target.features.dynamic_color_indices
                && global.usage.contains(Usage::INDEXED_AT_RUN_TIME))
            .then_some(Adjustment::None),
        }
    }

    /// The further outputs that `gl_FragColor` is copied to.
    fn broadcast_outputs(&mut self, id: Id<Global>) -> Vec<Variable> {
        let is_broadcast = self.module.globals[id].builtin == Some(BuiltinVariable::FragColor);
        let count = if is_broadcast { self.state.broadcast_color.min(limits::DRAW_BUFFERS) } else { 0 };
        let output = |location: u32| {
            let slot = Slot {
                name: format!("{}FragColor{location}", names::PREFIX),
                location,
                is_public: true,
                ..Slot::default()
            };
            self.located_variable(StorageClass::Output, &slot, Type::VEC4)
        };
        (1..count).map(output).collect()
    }

    /// The capture that SPIR-V can record straight from a variable or a block's member.
    pub(super) fn capture_in_place(&self, id: Id<Global>, path: &[u32]) -> Option<&'a CapturePlan> {
        let is_there = |capture: &&CapturePlan| {
            capture.global == id && capture.copy_location.is_none() && capture.path.starts_with(path)
        };
        self.stage.captures.iter().find(is_there).filter(|_| self.target.conventions.captures_by_decoration)
    }

    fn decorate_capture(&mut self, id: Id<Global>, output: Variable) {
        if let Some(capture) = self.capture_in_place(id, &[]) {
            self.record(output, capture, capture.path.is_empty());
        }
    }

    fn record(&mut self, output: Variable, capture: &CapturePlan, is_whole: bool) {
        let stride = self.program.reflection.capture_strides[capture.buffer as usize];
        let decorations = &mut self.patch.globals[output.index()].decorations;
        decorations.extend([(Decoration::XfbBuffer, Some(capture.buffer)), (Decoration::XfbStride, Some(stride))]);
        decorations.extend(is_whole.then_some((Decoration::Offset, Some(capture.offset))));
    }

    fn declare_capture_copies(&mut self) {
        let stage = self.stage;
        for (index, capture) in stage.captures.iter().enumerate() {
            let Some(location) = capture.copy_location.filter(|_| self.target.conventions.captures_by_decoration)
            else {
                continue;
            };
            let ty = stage.captured_type(capture);
            let slot = Slot { name: format!("{}Captured{index}", names::PREFIX), location, ..Slot::default() };
            let output = self.located_variable(StorageClass::Output, &slot, ty);
            self.record(output, capture, true);
            self.publication.copies.push(PartCopy {
                global: capture.global,
                path: capture.path.clone(),
                output,
                is_clamped: false,
                times_w: false,
            });
        }
    }

    fn declare_clip_planes(&mut self) {
        let vertex = self.stage.clipped_vertex();
        let has_own = self.stage.builtin(BuiltinVariable::System(BuiltIn::ClipDistance), Storage::Out).is_some();
        if let Some((vertex, highest)) = vertex.zip(self.state.clip_planes.checked_ilog2()).filter(|_| !has_own) {
            let distance = self.naga_type(Type::FLOAT);
            let ty = self.nested_arrays(distance, &[highest + 1]);
            self.publication.clip_planes = Some((
                self.system_variable(BuiltIn::ClipDistance, StorageClass::Output, ty, Qualifiers::empty()),
                vertex,
            ));
        }
    }

    /// Vulkan draws no points without a size.
    fn declare_point_size(&mut self, from_uniform: bool) {
        let layout = &self.module.layout;
        let makes_points = layout.point_mode || layout.output == Some(Primitive::Points);
        let may_need_one =
            self.module.stage == Stage::Vertex || makes_points && self.device.point_size_after_vertex_stage;
        let has_own = self.stage.builtin(BuiltinVariable::System(BuiltIn::PointSize), Storage::Out).is_some();
        if from_uniform || self.target.conventions.points_need_size && may_need_one && !has_own {
            let ty = self.naga_type(Type::FLOAT);
            let output = self.system_variable(BuiltIn::PointSize, StorageClass::Output, ty, Qualifiers::empty());
            self.publication.point_size = Some((output, from_uniform));
        }
    }
}
