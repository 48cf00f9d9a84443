//! Places: variables and their parts, to be loaded from or stored to.
//!
//! Indices go through pointers wherever there is one, since naga copies a whole value to index it at run time.

use naga::{BinaryOperator, Expression as Naga};
use smallvec::SmallVec;
use spirv::StorageClass;

use super::builder::Leaf;
use super::emulate::sampled_storage::Fetched;
use super::wide::Narrowed;
use super::{Lowerer, Value};
use crate::arena::Id;
use crate::glsl::tree::{Expression, ExpressionKind, Global, Local, Storage, Swizzle};
use crate::glsl::types::{Contents, Type};
use crate::link::EsslForm;
use crate::link::memory::Memory;
use crate::reflect::ScalarKind;

#[derive(Clone, Copy)]
pub(super) enum Base {
    Pointer(Value),
    Value(Value),
    /// One column of a matrix that is declared transposed, and so has no pointer of its own.
    Column(Value, Index),
    /// Part of a storage block that is read through a sampler.
    Fetched(Fetched),
    /// A sampler or an image has no data, and a narrowed place has its data elsewhere.
    Nothing,
}

#[derive(Clone, Copy)]
pub(super) enum Index {
    Constant(u32),
    Computed(Value, Type),
}

/// The samplers, images or counters in a place. They are known when the shader is lowered, but for array indices.
#[derive(Clone)]
pub(super) struct Resource {
    pub global: Id<Global>,
    /// The first of the uniform's opaque leaves that the place holds.
    pub leaf: usize,
    pub indices: SmallVec<[Index; 2]>,
}

#[derive(Clone)]
pub(super) struct Place {
    pub base: Base,
    /// Before the swizzle.
    pub ty: Type,
    pub swizzle: Option<Swizzle>,
    /// Its layout, if it lies in a buffer.
    pub memory: Option<Memory>,
    pub resource: Option<Box<Resource>>,
    /// Only the lenient dialect stores to such a place, and the store is dropped.
    pub is_read_only: bool,
    /// A per-vertex array whose elements each lie in a block of their own.
    pub has_wrapped_elements: bool,
    pub narrowed: Option<Box<Narrowed>>,
}

impl Place {
    pub fn new(base: Base, ty: Type) -> Self {
        Self {
            base,
            ty,
            swizzle: None,
            memory: None,
            resource: None,
            is_read_only: false,
            has_wrapped_elements: false,
            narrowed: None,
        }
    }
}

/// Whether components follow one another, as `yz` do.
fn is_run(lanes: &[u8]) -> bool {
    lanes.windows(2).all(|pair| pair[0] + 1 == pair[1])
}

impl Lowerer<'_> {
    pub(super) fn place(&mut self, id: Id<Expression>) -> Place {
        self.visits += 1;
        let expression = self.module.expressions[id];
        match expression.kind {
            _ if self.builder.hoisted.contains_key(&id) => Place::new(Base::Value(self.value(id)), expression.ty),
            ExpressionKind::Local(local) => self.local_place(local),
            ExpressionKind::Global(global) => {
                let place = self.global_place(global);
                match self.stage.variables[global].declared {
                    Some(ty) => self.as_declared(place, ty),
                    None => place,
                }
            }
            ExpressionKind::Member(base, _) | ExpressionKind::Swizzle(base, _) => {
                let base = self.deeper(|lowerer| lowerer.place(base));
                self.step_into(base, id)
            }
            ExpressionKind::Index(base, _) => {
                let base = self.deeper(|lowerer| lowerer.indexable_place(base));
                self.step_into(base, id)
            }
            // A sampler or a block is no value, so it comes through a comma as a place. A vector must not: a place has
            // one swizzle, and the checker joins only those that stand side by side.
            ExpressionKind::Sequence(first, second) if !matches!(expression.ty, Type::Vector(..)) => {
                self.discard(first);
                self.deeper(|lowerer| lowerer.place(second))
            }
            _ => Place::new(Base::Value(self.value(id)), expression.ty),
        }
    }

    /// Takes from `base` the member, element or components that `step` takes from its own base.
    pub(super) fn step_into(&mut self, base: Place, step: Id<Expression>) -> Place {
        let index = match self.module.expressions[step].kind {
            ExpressionKind::Member(_, position) => Index::Constant(position),
            ExpressionKind::Index(_, index) => match self.known_index(index) {
                Some(position) => Index::Constant(position),
                None => Index::Computed(self.run_time_index(index), self.module.expressions[index].ty),
            },
            ExpressionKind::Swizzle(_, swizzle) => match *swizzle.lanes() {
                [_] if base.ty.is_scalar() => return base,
                [lane] => Index::Constant(lane.into()),
                _ => return Place { swizzle: Some(swizzle), ..base },
            },
            _ => unreachable!("nothing else has a base"),
        };
        self.part_place(base, index)
    }

    /// `(f(), 9)` is no constant to GLSL, so it may be out of range, which naga and ESSL refuse of a constant.
    fn run_time_index(&mut self, index: Id<Expression>) -> Value {
        let (value, ty) = self.operand(index);
        if self.is_constant(value) { self.through_variable((value, ty)) } else { value }
    }

    /// A constant array gets a variable that is never written, which SPIRV-Cross turns back into a `const` table.
    fn indexable_place(&mut self, id: Id<Expression>) -> Place {
        let (module, ty) = (self.module, self.module.expressions[id].ty);
        if let Some(value) = module.constant(id).filter(|_| self.types.has(ty, Contents::STRUCT))
            && self.target.workarounds.copy_constant_struct_arrays
        {
            let element = self.types.part(ty, 0);
            let scalars = module.scalars[value].chunks(self.types.components(element) as usize);
            let elements: Vec<Value> = scalars.map(|scalars| self.constant(element, scalars)).collect();
            return Place::new(Base::Pointer(self.assigned_by_parts(ty, &elements)), ty);
        }
        let place = self.place(id);
        match place.base {
            Base::Value(value) if self.module.constant(id).is_some() && !matches!(place.ty, Type::Vector(..)) => {
                let table = self
                    .builder
                    .tables
                    .get(&value)
                    .copied()
                    .unwrap_or_else(|| self.initialized_variable(place.ty, value));
                self.builder.tables.insert(value, table);
                Place::new(Base::Pointer(table), place.ty)
            }
            _ => place,
        }
    }

    pub(super) fn local_place(&mut self, id: Id<Local>) -> Place {
        if let Some(place) = self.builder.locals.get(&id) {
            return place.clone();
        }
        let ty = self.module.locals[id].ty;
        let place = Place::new(Base::Pointer(self.new_variable(ty)), ty);
        self.builder.locals.insert(id, place.clone());
        place
    }

    pub(super) fn global_place(&mut self, id: Id<Global>) -> Place {
        match self.module.globals[id].storage {
            Storage::In => Place { is_read_only: true, ..self.input_place(id) },
            Storage::Uniform | Storage::Buffer => self.resource_place(id),
            _ => self.moved_place(id).unwrap_or_else(|| self.variable_place(id, Self::private_variable)),
        }
    }

    /// The place of a global that is one naga variable, which `declare` makes on first use.
    pub(super) fn variable_place(
        &mut self,
        id: Id<Global>,
        declare: fn(&mut Self, Id<Global>) -> naga::Handle<naga::GlobalVariable>,
    ) -> Place {
        let variable = self.variables[id].unwrap_or_else(|| declare(self, id));
        self.variables[id] = Some(variable);
        let (pointer, ty) = (self.leaf(Leaf::Global(variable)), self.stage.variables[id].ty);
        match self.slot(id).map(|slot| self.form(id, slot)) {
            Some(EsslForm::Wrapped) if self.module.globals[id].per_vertex => {
                Place { has_wrapped_elements: true, ..Place::new(Base::Pointer(pointer), ty) }
            }
            Some(EsslForm::Wrapped) => Place::new(Base::Pointer(self.part(pointer, 0)), ty),
            _ => Place::new(Base::Pointer(pointer), ty),
        }
    }

    pub(super) fn part_place(&mut self, mut whole: Place, mut index: Index) -> Place {
        if let Some(swizzle) = whole.swizzle.take() {
            if whole.ty.is_scalar() {
                return whole;
            }
            index = self.lane_of(swizzle, index);
        }
        if whole.narrowed.is_some() {
            return self.narrowed_part(whole, index);
        }
        if let Base::Fetched(start) = whole.base {
            return self.fetched_part(&whole, start, index);
        }
        let position = if let Index::Constant(position) = index { position } else { 0 };
        let members = self.types.members(whole.ty);
        let ty = self.types.part(whole.ty, position);
        let mut memory = whole.memory;
        if let Some(member) = members.get(position as usize) {
            memory = memory.map(|memory| memory.of_member(member));
            index = Index::Constant(self.padded_position(whole.ty, position));
        }
        let mut resource = whole.resource.filter(|_| self.types.has(ty, Contents::OPAQUE));
        match &mut resource {
            Some(resource) if members.is_empty() => resource.indices.push(index),
            Some(resource) => resource.leaf += self.types.first_leaf(whole.ty, position),
            None => {}
        }
        let base = match whole.base {
            _ if resource.is_some() && !self.types.has(ty, Contents::DATA) => Base::Nothing,
            Base::Pointer(matrix) if self.is_transposed(whole.ty, whole.memory) => Base::Column(matrix, index),
            Base::Column(matrix, column) => {
                let row = self.access(matrix, index);
                Base::Pointer(self.access(row, column))
            }
            Base::Pointer(pointer) if whole.has_wrapped_elements => {
                let block = self.access(pointer, index);
                Base::Pointer(self.part(block, 0))
            }
            Base::Pointer(pointer) => Base::Pointer(self.access(pointer, index)),
            Base::Value(value) => Base::Value(match self.builder.function.expressions[value] {
                // Mesa crashes on `vec4(x)[i]` if `x` comes from a buffer or from shared memory.
                Naga::Splat { value: scalar, .. } => scalar,
                _ => self.access(value, index),
            }),
            Base::Nothing | Base::Fetched(_) => Base::Nothing,
        };
        Place { memory, resource, is_read_only: whole.is_read_only, ..Place::new(base, ty) }
    }

    /// The scalars and vectors in a place, in the order of their locations.
    pub(super) fn list_vectors(&mut self, place: Place, vectors: &mut Vec<Place>) {
        if matches!(place.ty, Type::Scalar(_) | Type::Vector(..)) {
            return vectors.push(place);
        }
        for index in 0..self.types.part_count(place.ty).unwrap_or(0) {
            let part = self.part_place(place.clone(), Index::Constant(index));
            self.list_vectors(part, vectors);
        }
    }

    /// The component that an index into a swizzle names.
    fn lane_of(&mut self, swizzle: Swizzle, index: Index) -> Index {
        let (position, ty) = match index {
            Index::Constant(position) => return Index::Constant(swizzle.lanes()[position as usize].into()),
            Index::Computed(position, ty) => (position, ty),
        };
        // Two bits for each. Mesa miscompiles a constant vector's component as the index of a control shader's output.
        let table = swizzle.lanes().iter().rev().fold(0, |table, &lane| table << 2 | u32::from(lane));
        let [table, two, mask] = [table, 2, 3].map(|number| self.small(Type::UINT, number));
        let position = self.convert(position, ty, ScalarKind::Uint);
        let shift = self.naga_binary(BinaryOperator::Multiply, position, two);
        let shifted = self.naga_binary(BinaryOperator::ShiftRight, table, shift);
        Index::Computed(self.naga_binary(BinaryOperator::And, shifted, mask), Type::UINT)
    }

    pub(super) fn access(&mut self, base: Value, index: Index) -> Value {
        match index {
            Index::Constant(position) => self.part(base, position),
            Index::Computed(index, _) => self.add(Naga::Access { base, index }),
        }
    }

    pub(super) fn is_transposed(&self, ty: Type, memory: Option<Memory>) -> bool {
        ty.is_matrix() && memory.is_some_and(|memory| memory.row_major) && self.target.workarounds.transpose_row_major
    }

    /// The pointer through which a place moves in one piece. In a buffer, an array or a struct has another type.
    fn whole_pointer(place: &Place) -> Option<Value> {
        let Base::Pointer(pointer) = place.base else { return None };
        let is_one_piece = !place.has_wrapped_elements && (place.memory.is_none() || place.ty.kind().is_some());
        is_one_piece.then_some(pointer)
    }

    pub(super) fn load(&mut self, place: &Place) -> Value {
        let whole = match (place.base, Self::whole_pointer(place)) {
            (Base::Value(value), _) => value,
            _ if place.is_run_of_words() => self.load_words(place),
            (Base::Nothing, _) if place.narrowed.is_none() => self.zero(place.ty),
            (Base::Fetched(at), _) if place.ty.is_scalar() => self.fetch_scalar(at, place.ty),
            (_, Some(pointer)) => {
                let stored = self.load_pointer(pointer);
                self.change_form(stored, place, ScalarKind::Uint, ScalarKind::Bool)
            }
            (_, None) if self.moves_by_loop(place) => self.load_long_array(place),
            (_, None) => {
                let parts = self.whole_parts(place.ty).map(|index| {
                    let part = self.part_place(Place { swizzle: None, ..place.clone() }, Index::Constant(index));
                    self.load(&part)
                });
                let parts = parts.collect();
                self.compose(place.ty, parts)
            }
        };
        place.swizzle.map_or(whole, |swizzle| self.swizzle(whole, place.ty, swizzle.lanes()))
    }

    pub(super) fn store(&mut self, place: &Place, value: Value) {
        let parts = match (place.swizzle, Self::whole_pointer(place)) {
            _ if place.is_read_only => return,
            (Some(swizzle), Some(pointer))
                if is_run(swizzle.lanes()) && !place.ty.is_wide() && self.is_unshared(pointer) =>
            {
                return self.store_run(pointer, place.ty, swizzle.lanes(), value);
            }
            // Component by component, since other invocations may be writing the rest of the vector.
            (Some(swizzle), _) => 0..swizzle.lanes().len() as u32,
            (None, None) if place.is_run_of_words() => return self.store_words(place, value),
            (None, None) if self.moves_by_loop(place) => return self.store_long_array(place, value),
            (None, None) => self.whole_parts(place.ty),
            (None, Some(pointer)) => {
                self.count_scalars(place.ty);
                let stored = self.change_form(value, place, ScalarKind::Bool, ScalarKind::Uint);
                return self.store_pointer(pointer, stored);
            }
        };
        for index in parts {
            let (part, value) = (self.part_place(place.clone(), Index::Constant(index)), self.part(value, index));
            self.store(&part, value);
        }
    }

    /// Whether only this invocation can reach what a pointer points to.
    fn is_unshared(&self, mut pointer: Value) -> bool {
        loop {
            match self.builder.function.expressions[pointer] {
                Naga::Access { base, .. } | Naga::AccessIndex { base, .. } => pointer = base,
                Naga::GlobalVariable(variable) => {
                    return self.patch.globals[variable.index()].class == StorageClass::Private;
                }
                _ => return true,
            }
        }
    }

    /// `v.xyz = value` as `v = vec4(value, v.w)`, which is less than half the code of three stores.
    fn store_run(&mut self, pointer: Value, ty: Type, lanes: &[u8], value: Value) {
        let (first, count) = (lanes[0], lanes.len() as u8);
        let kind = ty.kind().expect("only vectors have swizzles");
        let mut parts = SmallVec::<[(Value, Type); 3]>::new();
        let old = (count < ty.rows()).then(|| (self.load_pointer(pointer), ty));
        parts.extend(old.filter(|_| first > 0).map(|old| self.slice(old, 0, first)));
        parts.push((value, Type::sized(kind, count)));
        let rest = first + count;
        parts.extend(old.filter(|_| rest < ty.rows()).map(|old| self.slice(old, rest, ty.rows() - rest)));
        let whole = self.join(ty, &parts);
        self.store_pointer(pointer, whole);
    }

    /// Takes a value between its own form and its form in a buffer, where a `bool` is a `uint`.
    fn change_form(&mut self, value: Value, place: &Place, from: ScalarKind, to: ScalarKind) -> Value {
        if place.memory.is_some() && place.ty.kind() == Some(ScalarKind::Bool) {
            self.convert(value, place.ty.with_kind(from), to)
        } else if self.is_transposed(place.ty, place.memory) {
            self.math(naga::MathFunction::Transpose, &[value])
        } else {
            value
        }
    }

    /// A variable that holds `parts`, stored one by one so that no constructor joins them.
    pub(super) fn assigned_by_parts(&mut self, ty: Type, parts: &[Value]) -> Value {
        let variable = self.new_variable(ty);
        for (&value, index) in parts.iter().zip(0..) {
            let pointer = self.part(variable, index);
            self.store_pointer(pointer, value);
        }
        variable
    }
}
