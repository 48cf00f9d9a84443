//! Uniform blocks and storage blocks.

use naga::Handle;
use smallvec::smallvec;
use spirv::{Decoration, Op, StorageClass};

use super::formula::Term;
use super::patch::{ArrayPatch, MemberPatch};
use super::place::{Base, Index, Place};
use super::stub::{FirstOperand, Literal, Stub};
use super::{Lowerer, Value};
use crate::arena::Id;
use crate::device::Limit;
use crate::glsl::tree::{Expression, ExpressionKind, Global, Storage};
use crate::glsl::types::Type;
use crate::link::memory::Memory;
use crate::names;
use crate::reflect::ScalarKind;

use super::resources::{Variable, memory_decorations};

impl Lowerer<'_> {
    pub(super) fn block_variable(&mut self, id: Id<Global>) -> Variable {
        let (global, ty, types) = (&self.module.globals[id], self.stage.variables[id].ty, self.types);
        let (block, memory) = (types.innermost(ty), Memory::of_block(global.layout.packing));

        let (mut members, mut positions, mut end) = (Vec::new(), Vec::new(), 0u32);
        for (member, offset) in types.members(block).iter().zip(memory.member_offsets(types, types.members(block))) {
            let extent = memory.of_member(member).extent(types, member.ty);
            if !self.target.features.member_offsets && end.next_multiple_of(extent.align as u32) < offset {
                self.pad(&mut members, end, offset);
            }
            let mut stored = self.stored_member(member, memory, offset);
            let qualifiers = match global.storage {
                Storage::Buffer => self.storage_qualifiers(member.qualifiers),
                _ => member.qualifiers,
            };
            stored.1.decorations.extend(memory_decorations(qualifiers));
            positions.push(members.len() as u32);
            members.push(stored);
            end = offset + extent.size as u32;
        }
        if positions.len() < members.len() {
            self.resources.padded.insert(block, positions);
        }
        let block_type = self.struct_type(Some(names::identifier(self.stage.name(id)).into_owned()), true, members);
        self.resources.block_types.insert(id, block_type);
        let dimensions: Vec<u32> = types.dimensions(ty).collect();
        self.facts.has_nested_resource_arrays |= dimensions.len() > 1;
        let limit = if global.storage == Storage::Buffer { Limit::StorageBlocks } else { Limit::UniformBlocks };
        self.spend(limit, dimensions.iter().product(), id);
        let ty = self.nested_arrays(block_type, &dimensions);
        let class = if global.storage == Storage::Buffer { StorageClass::StorageBuffer } else { StorageClass::Uniform };
        self.add_global(ty, class, None, self.binding_decorations(id, 0, global.storage == Storage::Buffer))
    }

    /// ESSL has no `offset`, so a gap between members is filled.
    fn pad(&mut self, members: &mut Vec<(Handle<naga::Type>, MemberPatch)>, mut start: u32, end: u32) {
        while start < end {
            let vectors = if start.is_multiple_of(16) { (end - start) / 16 } else { 0 };
            let mut ty = self.naga_type(if vectors > 0 { Type::VEC4 } else { Type::FLOAT });
            if vectors > 0 {
                ty = self.array_type(ty, vectors, ArrayPatch { stride: Some(16), is_runtime_sized: false });
            }
            let name = Some(format!("{}padding{start}", names::PREFIX));
            members.push((ty, MemberPatch { name, decorations: smallvec![(Decoration::Offset, Some(start))] }));
            start += (16 * vectors).max(4);
        }
    }

    pub(super) fn padded_position(&self, block: Type, position: u32) -> u32 {
        self.resources.padded.get(&block).map_or(position, |positions| positions[position as usize])
    }

    /// A place's type once every array has its size.
    fn final_type(&self, place: Id<Expression>) -> Type {
        match self.module.expressions[place].kind {
            ExpressionKind::Global(id) => self.stage.declared_type(id),
            ExpressionKind::Local(id) => self.module.locals[id].ty,
            ExpressionKind::Member(base, position) => self.types.part(self.final_type(base), position),
            ExpressionKind::Index(base, _) => self.types.part(self.final_type(base), 0),
            _ => self.module.expressions[place].ty,
        }
    }

    pub(super) fn runtime_length(&mut self, array: Id<Expression>) -> Value {
        let expressions = &self.module.expressions;
        if let Some(len) = self.types.part_count(self.final_type(array)) {
            return self.small(Type::INT, len);
        }
        let (ExpressionKind::Member(block, member), ExpressionKind::Global(id)) =
            (expressions[array].kind, expressions[self.module.root(array)].kind)
        else {
            unreachable!("only a block's member has a run-time length");
        };
        let place = self.place(block);
        let holder = place.holder().clone();
        if place.narrowed.is_none() || place.memory.is_none() {
            return self.member_length(id, holder, member);
        }
        let vectors = Term(self.member_length(id, holder, 0), Type::INT);
        let array = self.part_place(place, Index::Constant(member));
        self.length_in_words(&array, vectors)
    }

    /// Of the array that ends a block.
    fn member_length(&mut self, id: Id<Global>, place: Place, member: u32) -> Value {
        let Base::Pointer(pointer) = place.base else { return self.fetched_length(place, member) };
        let literal = Some(Literal { word: self.padded_position(place.ty, member), arguments_after: 0 });
        let stub = Stub { literal, ..Stub::new(Op::ArrayLength).taking(FirstOperand::Pointer) };
        let block = (self.load_pointer(pointer), self.resources.block_types[&id]);
        let length = self.stub_value(stub, Type::UINT, &[block]);
        self.convert(length, Type::UINT, ScalarKind::Int)
    }
}
