//! Copies the private shadows to the real outputs, at each return from `main` or each `EmitVertex`.

use naga::{BinaryOperator, MathFunction};
use spirv::BuiltIn;

use super::{Adjustment, PartCopy, Shadow, Variable};
use crate::Stage;
use crate::arena::Id;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::operator::BinaryOperator as Operator;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::{Contents, Type};
use crate::lower::builder::Leaf;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::Term;
use crate::lower::place::{Base, Index, Place};
use crate::lower::{Lowerer, Value};

impl Lowerer<'_> {
    pub(in crate::lower) fn publish_at_exit(&mut self) {
        match self.module.stage {
            _ if self.is_pass() => self.end_pass(),
            Stage::Geometry => self.emit_held_vertices(),
            _ => self.publish(),
        }
    }

    pub(in crate::lower) fn publish(&mut self) {
        let publication = self.publication.clone();
        publication.shadows.iter().for_each(|shadow| self.publish_shadow(shadow));
        publication.copies.iter().for_each(|copy| self.publish_copy(copy));
        self.publish_viewport_index();
        self.pack_outputs();
        self.store_captures(&publication.capture_buffers);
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
        if let Some(output) = publication.w {
            let w = self.position_w();
            self.store_output(output, None, w);
        }
        self.publish_line_position(publication.position);
        self.publish_distances(publication.position);
        self.pack_distances();
        self.publish_colors(&publication.colors);
        self.finish_emulation();
    }

    fn publish_copy(&mut self, copy: &PartCopy) {
        let whole = self.global_place(copy.global);
        let part = copy.path.iter().fold(whole, |place, &part| self.part_place(place, Index::Constant(part)));
        let mut value = self.load(&part);
        if copy.is_clamped {
            value = self.math(MathFunction::Saturate, &[value]);
        }
        if copy.times_w {
            let w = self.position_w();
            value = self.binary(Operator::Multiply, (value, part.ty), (w, Type::FLOAT));
        }
        self.store_output(copy.output, None, value);
    }

    pub(in crate::lower) fn position_w(&mut self) -> Value {
        let Some(position) = self.stage.builtin(BuiltinVariable::System(BuiltIn::Position), Storage::Out) else {
            return self.float(1.0);
        };
        let position = self.global_place(position);
        let w = self.part_place(position, Index::Constant(3));
        self.load(&w)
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

    pub(in crate::lower) fn store_output(&mut self, output: Variable, element: Option<u32>, value: Value) {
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
            let is_disabled = element.is_some_and(|element| !self.state.is_clip_distance_enabled(element));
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
        let [x, y] = self.in_viewport([x, y], w);
        if self.state.emulation.offsets_depth {
            let offset = self.driver_uniform(DriverUniform::DepthOffset);
            let offset = self.loaded(offset, Type::FLOAT);
            z = self.term(Term(z, Type::FLOAT) + offset * Term(w, Type::FLOAT)).0;
        }
        let (from_zero, target_from_zero) = (self.state.depth_zero_to_one, self.target.conventions.depth_zero_to_one);
        if from_zero && !target_from_zero {
            let doubled = self.naga_binary(BinaryOperator::Add, z, z);
            z = self.naga_binary(BinaryOperator::Subtract, doubled, w);
        } else if !from_zero && target_from_zero {
            let (sum, half) = (self.naga_binary(BinaryOperator::Add, z, w), self.float(0.5));
            z = self.naga_binary(BinaryOperator::Multiply, sum, half);
        }
        z = self.unclipped_depth(Term(z, Type::FLOAT), Term(w, Type::FLOAT)).0;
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
