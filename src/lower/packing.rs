//! Varyings that would not fit the device as they are declared: when they are packed, and the code at both ends.

use std::collections::BTreeMap;

use spirv::{BuiltIn, StorageClass};

use super::builder::Leaf;
use super::emulate::plan::{Cut, Plan, distance_count};
use super::formula::*;
use super::interpolate::Spot;
use super::place::{Base, Index, Place};
use super::resources::Variable;
use super::target::TargetProperties;
use super::{Lowerer, Target, Value};
use crate::arena::Id;
use crate::device::Limit;
use crate::glsl::operator::BinaryOperator;
use crate::glsl::tree::Global;
use crate::glsl::types::Type;
use crate::link::packing::{self, Lane, PackedVector};
use crate::link::{Linked, LinkedStage};
use crate::{Device, Stage, TranslateOptions};

/// The variables of a stage's packed vectors.
#[derive(Clone, Default)]
pub(super) struct PackedVariables {
    inputs: Vec<Variable>,
    outputs: Vec<Variable>,
}

/// The program with each interface packed that needs it; none if all fit.
pub(crate) fn with_packed_varyings(program: &Linked, target: Target, options: &TranslateOptions) -> Option<Linked> {
    let target = TargetProperties::of(target, program, options);
    let mut packed = None;
    for (index, pair) in program.stages.windows(2).enumerate() {
        let passes_instance = options.gl_state.emulation.takes_turns || target.conventions.captures_by_stores;
        let added =
            if pair[0].feeds_rasterizer { added_vectors(program, &target, options) } else { passes_instance.into() };
        if !fits(&pair[0], &pair[1], added, &target, &options.device) {
            let (before, after) = packed.get_or_insert_with(|| program.clone()).stages.split_at_mut(index + 1);
            packing::pack(&mut before[index], &mut after[0], !target.conventions.captures_by_stores);
        }
    }
    packed
}

/// At most so many vectors reach the rasterizer beside the program's own.
fn added_vectors(program: &Linked, target: &TargetProperties, options: &TranslateOptions) -> u32 {
    let plan = Plan::new(program, target, &options.gl_state);
    let count = |kind| distance_count(program, &options.gl_state, kind).unwrap_or(0);
    let distances = count(BuiltIn::ClipDistance) + 2 * count(BuiltIn::CullDistance);
    let others = [plan.depth_clamp == Cut::InFragments, plan.smoothing.is_some(), plan.widens_lines, plan.takes_turns];
    distances.div_ceil(4) + others.into_iter().map(u32::from).sum::<u32>()
}

fn fits(writer: &LinkedStage, reader: &LinkedStage, added: u32, target: &TargetProperties, device: &Device) -> bool {
    let locations = writer.first_free_output() + added;
    if !target.conventions.varyings_match_by_name {
        return locations <= device.vulkan_locations_in(writer)[1]
            && reader.locations_used()[0] + added <= device.vulkan_locations_in(reader)[0];
    }
    let (from, to) = (writer.module.stage, reader.module.stage);
    let layout = &writer.module.layout;
    let vertices = layout.max_vertices.or(layout.patch_vertices).unwrap_or(1).max(1);
    // The position takes a vector of each vertex.
    let in_total = device.limit(Limit::TotalOutputComponents, from).map(|total| (total / vertices).saturating_sub(4));
    let limits = [
        device.limit(Limit::OutputComponents, from),
        device.limit(Limit::InputComponents, to),
        device.limit(Limit::VaryingComponents, to).filter(|_| from == Stage::Vertex),
        in_total,
    ];
    limits.into_iter().flatten().min().is_none_or(|components| packing::essl_rows(reader) + added <= components / 4)
}

impl Lowerer<'_> {
    pub(super) fn declare_packed_varyings(&mut self) {
        let stage = self.stage;
        for vector in &stage.packed_inputs.vectors {
            self.spend(Limit::InputComponents, vector.lanes.len() as u32, vector.lanes[0].global);
            self.note_own_varying(StorageClass::Input, vector.slot.qualifiers);
            let variable = self.packed_variable(StorageClass::Input, vector);
            self.packed.inputs.push(variable);
        }
        for vector in &stage.packed_outputs.vectors {
            let variable = self.packed_variable(StorageClass::Output, vector);
            self.packed.outputs.push(variable);
        }
    }

    fn packed_variable(&mut self, class: StorageClass, vector: &PackedVector) -> Variable {
        let id = vector.lanes[0].global;
        if !self.module.globals[id].per_vertex {
            return self.located_variable(class, &vector.slot, vector.ty());
        }
        let (element, vertices) = (self.naga_type(vector.ty()), self.vertex_count(id));
        let (ty, decorations) = (self.nested_arrays(element, &[vertices]), self.slot_decorations(&vector.slot, class));
        self.add_global(ty, class, Some(vector.slot.name.clone()), decorations)
    }

    fn vertex_count(&self, id: Id<Global>) -> u32 {
        self.types.part_count(self.stage.variables[id].ty).unwrap_or(1)
    }

    /// The private variable that stands for a packed varying, or one vertex of it.
    fn shadow_place(&mut self, id: Id<Global>, vertex: Option<Index>) -> Place {
        let whole = self.variable_place(id, Self::private_variable);
        vertex.into_iter().fold(whole, |whole, vertex| self.part_place(whole, vertex))
    }

    fn place_at(&mut self, whole: Place, path: &[u32]) -> Place {
        path.iter().fold(whole, |place, &part| self.part_place(place, Index::Constant(part)))
    }

    fn vector_pointer(&mut self, variable: Variable, vertex: Option<Index>) -> Value {
        let whole = self.leaf(Leaf::Global(variable));
        vertex.map_or(whole, |vertex| self.access(whole, vertex))
    }

    /// A control shader writes its own vertex only.
    fn own_vertex(&mut self) -> Option<Index> {
        let is_control = self.module.stage == Stage::TessControl;
        is_control.then(|| Index::Computed(self.load_system(BuiltIn::InvocationId, Type::INT), Type::INT))
    }

    pub(super) fn pack_outputs(&mut self) {
        for (vector, variable) in self.stage.packed_outputs.vectors.iter().zip(self.packed.outputs.clone()) {
            let ty = vector.ty();
            let load = |lane: &Lane| {
                let vertex = self.own_vertex();
                let whole = self.shadow_place(lane.global, vertex);
                let place = self.place_at(whole, &lane.path);
                let scalar = Term(self.load(&place), place.ty);
                self.with_bits_as(scalar, ty.kind().expect("it is a vector")).0
            };
            let lanes: Vec<Value> = vector.lanes.iter().map(load).collect();
            let mut value = self.vector_of(ty, &lanes);
            if self.emulates_noperspective(vector.slot.qualifiers) {
                let w = self.position_w();
                value = self.binary(BinaryOperator::Multiply, (value, ty), (w, Type::FLOAT));
            }
            let vertex = self.own_vertex();
            let pointer = self.vector_pointer(variable, vertex);
            self.store_pointer(pointer, value);
        }
    }

    pub(super) fn unpack_inputs(&mut self) {
        let Some(&first) = self.stage.packed_inputs.globals.first() else { return };
        let vertices = self.stage.variables[first].ty;
        match self.module.stage {
            Stage::Fragment => self.unpack_vertex(None),
            Stage::Geometry => self.for_each_index(vertices, |lowerer, vertex| lowerer.unpack_vertex(Some(vertex))),
            _ => self.for_each_index(vertices, |lowerer, vertex| {
                let Index::Computed(position, ty) = vertex else { unreachable!("a loop counts at run time") };
                let count = lowerer.load_system(BuiltIn::PatchVertices, Type::INT);
                let is_in_patch = lowerer.term(less(Term(position, ty), Term(count, ty)));
                lowerer.break_unless(is_in_patch.0);
                lowerer.unpack_vertex(Some(vertex));
            }),
        }
    }

    fn unpack_vertex(&mut self, vertex: Option<Index>) {
        let packed = &self.stage.packed_inputs;
        for (id, scalars) in &packed.constants {
            let place = self.shadow_place(*id, vertex);
            let value = self.constant(place.ty, scalars);
            self.store(&place, value);
        }
        let values: Vec<_> =
            (0..packed.vectors.len()).map(|index| Some(self.read_vector(index, vertex, None))).collect();
        for &id in &packed.globals {
            let whole = self.shadow_place(id, vertex);
            self.fill_input(&whole, id, &values);
        }
    }

    /// Stores what the packed vectors hold of an input. Each of its vectors takes one store, with zeros in the unread
    /// components, since Mesa mixes up stores to single components that a run-time index then reads.
    fn fill_input(&mut self, whole: &Place, id: Id<Global>, values: &[Option<Term>]) {
        let mut parts = BTreeMap::<&[u32], [Option<Value>; 4]>::new();
        for (vector, value) in self.stage.packed_inputs.vectors.iter().zip(values) {
            for (position, lane) in (0..).zip(&vector.lanes).filter(|(_, lane)| lane.global == id) {
                let type_at = |path: &[u32]| path.iter().fold(whole.ty, |ty, &part| self.types.part(ty, part));
                let (path, component) = match lane.path.split_last() {
                    Some((&last, before)) if matches!(type_at(before), Type::Vector(..)) => (before, last),
                    _ => (&lane.path[..], 0),
                };
                let kind = type_at(path).kind().expect("it is a scalar or a vector");
                let scalar = self.with_bits_as(value.expect("it has been read").lane(position), kind);
                parts.entry(path).or_default()[component as usize] = Some(scalar.0);
            }
        }
        for (path, components) in parts {
            let place = self.place_at(whole.clone(), path);
            let zero = self.small(Type::Scalar(place.ty.kind().expect("it is a scalar or a vector")), 0);
            let components = components.map(|component| component.unwrap_or(zero));
            let value = self.vector_of(place.ty, &components[..place.ty.rows().into()]);
            self.store(&place, value);
        }
    }

    pub(super) fn vector_of(&mut self, ty: Type, components: &[Value]) -> Value {
        if ty.is_scalar() { components[0] } else { self.compose(ty, components.to_vec()) }
    }

    fn read_vector(&mut self, index: usize, vertex: Option<Index>, spot: Option<Spot>) -> Term {
        let vector = &self.stage.packed_inputs.vectors[index];
        let (pointer, ty) = (self.vector_pointer(self.packed.inputs[index], vertex), vector.ty());
        let value = match spot {
            Some(spot) => self.read_at(pointer, ty, spot),
            None => self.load_pointer(pointer),
        };
        if !self.emulates_noperspective(vector.slot.qualifiers) {
            return Term(value, ty);
        }
        let inverse_w = self.inverse_w(vector.lanes[0].global, spot);
        Term(self.binary(BinaryOperator::Multiply, (value, ty), (inverse_w, Type::FLOAT)), ty)
    }

    /// A whole packed input, as it is at another place in the pixel.
    pub(super) fn packed_input_at(&mut self, id: Id<Global>, spot: Spot) -> Value {
        let shadow = self.shadow_place(id, None);
        let usual = self.load(&shadow);
        let copy = Place::new(Base::Pointer(self.variable_with((usual, shadow.ty))), shadow.ty);
        let vectors = self.stage.packed_inputs.vectors.iter().enumerate();
        let read = |(index, vector): (usize, &PackedVector)| {
            vector.lanes.iter().any(|lane| lane.global == id).then(|| self.read_vector(index, None, Some(spot)))
        };
        let values: Vec<_> = vectors.map(read).collect();
        self.fill_input(&copy, id, &values);
        self.load(&copy)
    }
}
