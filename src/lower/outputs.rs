//! Outputs. Most are written directly. One that must be adjusted is written to a private shadow, and published at each
//! return from `main` or each `EmitVertex`.

use naga::{BinaryOperator, Handle, MathFunction};
use spirv::{BuiltIn, Decoration, StorageClass};

use super::builder::Leaf;
use super::place::{Base, Index, Place};
use super::resources::DriverUniform;
use super::split::Part;
use super::{Lowerer, Value};
use crate::arena::Id;
use crate::device::Limit;
use crate::essl::names;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{Global, Storage, Usage};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::limits;
use crate::link::{CapturePlan, EsslForm, Slot, location_count};
use crate::reflect::{Primitive, ScalarKind};
use crate::{Quirk, Stage};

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

/// An output that repeats part of a variable: for transform feedback, or because ESSL splits the variable.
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
    /// Split variables that are recorded too, each with its whole output.
    captured_wholes: Vec<(Id<Global>, Variable)>,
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
                || is_clipped)
    }

    /// Declares every output before any code, since a `return` must publish those that only later code writes.
    pub(super) fn declare_outputs(&mut self) {
        let stage = self.stage;
        let overrides_point_size = stage.feeds_rasterizer && self.state.point_size_uniform;
        for (id, global) in stage.live_globals().filter(|(_, global)| global.storage == Storage::Out) {
            let output = match (global.builtin, self.slot(id)) {
                (Some(BuiltinVariable::System(BuiltIn::PointSize)), _) if overrides_point_size => continue,
                (Some(BuiltinVariable::System(builtin)), None) => self.system_output(id, builtin),
                (_, Some(slot)) if self.form(id, slot) == EsslForm::Split => {
                    self.declare_parts(id, slot);
                    self.variables[id] = Some(self.private_variable(id));
                    continue;
                }
                (_, Some(slot)) => self.interface_variable(id, slot),
                _ => continue,
            };
            if let Some(slot) = self.slot(id).filter(|_| self.module.stage == Stage::Fragment) {
                let end = slot.location + location_count(self.types, stage.variables[id].ty);
                self.spend(Limit::DrawBuffers, end.saturating_sub(self.spent[Limit::DrawBuffers as usize]), id);
            }
            self.decorate_capture(id, output);
            self.variables[id] = Some(output);
            if let Some(adjustment) = self.adjustment(id) {
                let outputs = [output].into_iter().chain(self.broadcast_outputs(id)).collect();
                self.publication.shadows.push(Shadow { global: id, adjustment, outputs });
                self.variables[id] = Some(self.private_variable(id));
            }
        }
        if stage.feeds_rasterizer {
            self.declare_capture_copies();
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
            let output = self.interface_variable(id, slot);
            self.publication.captured_wholes.push((id, output));
        }
    }

    fn system_output(&mut self, id: Id<Global>, builtin: BuiltIn) -> Variable {
        let mut qualifiers = self.module.globals[id].qualifiers & Qualifiers::INVARIANT;
        // GL's passes agree on depth without asking, and Vulkan's only when asked.
        if builtin == BuiltIn::Position && !self.is_essl() {
            qualifiers = Qualifiers::INVARIANT;
        }
        let ty = self.naga_type(self.stage.variables[id].ty);
        self.system_variable(builtin, StorageClass::Output, ty, qualifiers)
    }

    fn adjustment(&self, id: Id<Global>) -> Option<Adjustment> {
        let (global, state) = (&self.module.globals[id], self.state);
        let is_color = self.module.stage == Stage::Fragment && self.stage.variables[id].slot.is_some();
        let is_real = self.types.innermost(global.ty).kind().is_some_and(ScalarKind::is_real);
        match global.builtin {
            Some(BuiltinVariable::System(BuiltIn::Position)) if self.stage.feeds_rasterizer => {
                (state.depth_zero_to_one == self.is_essl() || state.upper_left_origin).then_some(Adjustment::ClipSpace)
            }
            Some(BuiltinVariable::System(BuiltIn::ClipDistance)) if self.stage.feeds_rasterizer => {
                let avoids_index = self.has_quirk(Quirk::ConstantClipDistanceIndices)
                    && global.usage.contains(Usage::INDEXED_AT_RUN_TIME);
                (state.disabled_clip_distances != 0 && !self.emulates_clip_distances() || avoids_index)
                    .then_some(Adjustment::DisabledDistances)
            }
            _ if state.clamp_vertex_color && self.is_rasterized_color(id) => Some(Adjustment::Clamp),
            _ if is_color && is_real && state.clamp_fragment_color => Some(Adjustment::Clamp),
            Some(BuiltinVariable::FragColor) if state.broadcast_color > 1 => Some(Adjustment::None),
            _ => (is_color && self.is_essl() && global.usage.contains(Usage::INDEXED_AT_RUN_TIME))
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
        self.stage.captures.iter().find(is_there).filter(|_| !self.is_essl())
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
            let Some(location) = capture.copy_location.filter(|_| !self.is_essl()) else { continue };
            let ty =
                capture.path.iter().fold(stage.variables[capture.global].ty, |ty, &part| self.types.part(ty, part));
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
        if from_uniform || !self.is_essl() && may_need_one && !has_own {
            let ty = self.naga_type(Type::FLOAT);
            let output = self.system_variable(BuiltIn::PointSize, StorageClass::Output, ty, Qualifiers::empty());
            self.publication.point_size = Some((output, from_uniform));
        }
    }

    pub(super) fn publish_at_exit(&mut self) {
        if self.module.stage != Stage::Geometry {
            self.publish();
        }
    }

    pub(super) fn publish(&mut self) {
        let publication = self.publication.clone();
        publication.shadows.iter().for_each(|shadow| self.publish_shadow(shadow));
        publication.copies.iter().for_each(|copy| self.publish_copy(copy));
        for (global, output) in publication.captured_wholes {
            let (from, pointer) = (self.global_place(global), self.leaf(Leaf::Global(output)));
            self.copy_output(&from, &Place::new(Base::Pointer(pointer), from.ty));
        }
        if let Some((output, vertex)) = publication.clip_planes {
            self.publish_clip_planes(output, vertex);
        }
        if let Some((output, from_uniform)) = publication.point_size {
            let uniform = from_uniform.then(|| self.driver_uniform(DriverUniform::PointSize));
            let size = if let Some(uniform) = uniform { self.load_pointer(uniform) } else { self.float(1.0) };
            self.store_output(output, None, size);
        }
    }

    fn publish_copy(&mut self, copy: &PartCopy) {
        let whole = self.global_place(copy.global);
        let part = copy.path.iter().fold(whole, |place, &part| self.part_place(place, Index::Constant(part)));
        let mut value = self.load(&part);
        if copy.is_clamped {
            value = self.math(MathFunction::Saturate, &[value]);
        }
        if let Some(position) =
            self.stage.builtin(BuiltinVariable::System(BuiltIn::Position), Storage::Out).filter(|_| copy.times_w)
        {
            let position = self.global_place(position);
            let w = self.part_place(position, Index::Constant(3));
            let w = (self.load(&w), Type::FLOAT);
            value = self.binary(crate::glsl::operator::BinaryOperator::Multiply, (value, part.ty), w);
        }
        self.store_output(copy.output, None, value);
    }

    /// A block is no value, so it is copied member by member.
    fn copy_output(&mut self, from: &Place, to: &Place) {
        if !self.types.has(from.ty, Contents::BLOCK) {
            let value = self.load(from);
            return self.store(to, value);
        }
        for index in self.whole_parts(from.ty) {
            let [from, to] = [from, to].map(|place| self.part_place(place.clone(), Index::Constant(index)));
            self.copy_output(&from, &to);
        }
    }

    fn store_output(&mut self, output: Variable, element: Option<u32>, value: Value) {
        let whole = self.leaf(Leaf::Global(output));
        let pointer = element.map_or(whole, |element| self.part(whole, element));
        self.store_pointer(pointer, value);
    }

    fn publish_shadow(&mut self, shadow: &Shadow) {
        let whole = self.global_place(shadow.global);
        let len = self.types.as_array(whole.ty).and_then(|array| array.len);
        for element in (0..len.unwrap_or(1)).map(|element| len.map(|_| element)) {
            let place =
                element.map_or(whole.clone(), |element| self.part_place(whole.clone(), Index::Constant(element)));
            let is_disabled = element.is_some_and(|element| {
                self.state.disabled_clip_distances.checked_shr(element).is_some_and(|bits| bits & 1 == 1)
            });
            let value = match shadow.adjustment {
                Adjustment::DisabledDistances if is_disabled => self.float(0.0),
                Adjustment::None | Adjustment::DisabledDistances => self.load(&place),
                Adjustment::ClipSpace => self.target_position(&place),
                Adjustment::Clamp => {
                    let value = self.load(&place);
                    self.math(MathFunction::Saturate, &[value])
                }
            };
            shadow.outputs.iter().for_each(|&output| self.store_output(output, element, value));
        }
    }

    /// Takes `gl_Position` from the clip space that GL has been set to, to the target's.
    fn target_position(&mut self, position: &Place) -> Value {
        let [x, mut y, mut z, w] = [0, 1, 2, 3].map(|lane| {
            let component = self.part_place(position.clone(), Index::Constant(lane));
            self.load(&component)
        });
        if self.state.upper_left_origin {
            y = self.add(naga::Expression::Unary { op: naga::UnaryOperator::Negate, expr: y });
        }
        if self.state.depth_zero_to_one && self.is_essl() {
            let doubled = self.naga_binary(BinaryOperator::Add, z, z);
            z = self.naga_binary(BinaryOperator::Subtract, doubled, w);
        } else if !self.state.depth_zero_to_one && !self.is_essl() {
            let (sum, half) = (self.naga_binary(BinaryOperator::Add, z, w), self.float(0.5));
            z = self.naga_binary(BinaryOperator::Multiply, sum, half);
        }
        self.compose(Type::VEC4, vec![x, y, z, w])
    }

    fn publish_clip_planes(&mut self, output: Variable, vertex: Id<Global>) {
        let (vertex, enabled) = (self.global_place(vertex), self.state.clip_planes);
        for index in 0..=enabled.ilog2() {
            let mut distance = self.float(0.0);
            if enabled >> index & 1 == 1 {
                let planes = self.driver_uniform(DriverUniform::UserClipPlanes);
                let plane = self.part(planes, index);
                let operands = [self.load_pointer(plane), self.load(&vertex)];
                distance = self.math(MathFunction::Dot, &operands);
            }
            self.store_output(output, Some(index), distance);
        }
    }
}
