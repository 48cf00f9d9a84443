//! Shared variables in a buffer.
//!
//! ```glsl
//! coherent buffer glslate_Shared { uvec4 counts; Slice slices[]; };
//! ```
//!
//! The driver dispatches one row of groups, a slice for each, and puts the application's numbers in `counts`.

use smallvec::smallvec;
use spirv::{BuiltIn, Decoration, StorageClass};

use super::ids::TRIPLE;
use super::plan::{SHARED_LAYOUT, excess};
use crate::arena::Id;
use crate::device::Limit;
use crate::emulation::{OwnResource, SHARED_HEADER_BYTES};
use crate::glsl::tree::Global;
use crate::glsl::types::{Layout, Member, Type};
use crate::glsl::words::Qualifiers;
use crate::lower::builder::Leaf;
use crate::lower::formula::*;
use crate::lower::patch::{ArrayPatch, MemberPatch};
use crate::lower::place::{Base, Place};
use crate::lower::resources::Variable;
use crate::lower::{Lowerer, Value};
use crate::reflect::ScalarKind;
use crate::{limits, names};

const COUNTS: Type = Type::Vector(ScalarKind::Uint, 4);

impl Lowerer<'_> {
    /// Chooses the variables for the buffer, once the form of the subgroups is known.
    pub(in crate::lower) fn move_shared_variables(&mut self) {
        if self.state.emulation.moves_shared_memory {
            let room = self.target.group_limits.shared_bytes.saturating_sub(self.subgroup_scratch_bytes());
            self.group.plan.moved = excess(self.stage, room);
        }
    }

    /// None for a variable that is not in the buffer.
    pub(in crate::lower) fn moved_place(&mut self, id: Id<Global>) -> Option<Place> {
        let position = self.group.plan.moved.iter().position(|&moved| moved == id)?;
        let (base, index) = (self.block_member(1), self.real_column(BuiltIn::WorkgroupId).0);
        let slice = self.add(naga::Expression::Access { base, index });
        let pointer = self.part(slice, position as u32);
        Some(Place { memory: Some(SHARED_LAYOUT), ..Place::new(Base::Pointer(pointer), self.stage.variables[id].ty) })
    }

    pub(super) fn group_counts(&mut self) -> Term {
        let pointer = self.block_member(0);
        let counts = self.loaded(pointer, COUNTS);
        self.term(counts.first(3))
    }

    /// `play` runs for each of the application's groups that falls to this one of the device's.
    pub(super) fn for_each_group(&mut self, play: impl FnOnce(&mut Self)) {
        let (counts, variable) = (self.group_counts(), self.group_id());
        let first = self.real_column(BuiltIn::WorkgroupId);
        self.skip_groups(first, counts);
        self.forever(|lowerer| {
            let id = lowerer.load_global(variable, TRIPLE);
            let has_rows = less(0u32, min(counts.lane(0), counts.lane(1)));
            let goes_on = lowerer.term(both(has_rows, less(id.lane(2), counts.lane(2))));
            lowerer.break_unless(goes_on.0);
            play(lowerer);
            // The next group takes the same shared memory.
            lowerer.barrier();
            let stride = lowerer.real_column(BuiltIn::NumWorkgroups);
            lowerer.skip_groups(stride, counts);
        });
    }

    /// Carries from each axis to the next, since a group's place among all may pass 32 bits.
    fn skip_groups(&mut self, skipped: Term, counts: Term) {
        let variable = self.group_id();
        let (id, counts) = (self.load_global(variable, TRIPLE), self.term(max(counts, 1u32)));
        let column = self.term(id.lane(0) + skipped);
        let rows = self.term(column / counts.lane(0));
        let row = self.term(id.lane(1) + rows);
        let layers = self.term(row / counts.lane(1));
        let next = [column - rows * counts.lane(0), row - layers * counts.lane(1), id.lane(2) + layers];
        self.store_global(variable, join(next));
    }

    /// The first component of the device's own value.
    fn real_column(&mut self, builtin: BuiltIn) -> Term {
        let value = Term(self.load_system(builtin, TRIPLE), TRIPLE);
        self.term(value.lane(0))
    }

    fn block_member(&mut self, position: u32) -> Value {
        let block = self.group.block.unwrap_or_else(|| self.declare_shared_block());
        self.group.block = Some(block);
        let block = self.leaf(Leaf::Global(block));
        self.part(block, position)
    }

    fn declare_shared_block(&mut self) -> Variable {
        let member = |&id: &Id<Global>| Member {
            name: self.module.globals[id].name,
            ty: self.stage.variables[id].ty,
            qualifiers: Qualifiers::empty(),
            layout: Layout::default(),
        };
        let members: Vec<Member> = self.group.plan.moved.iter().map(member).collect();
        let stride = SHARED_LAYOUT.struct_extent(self.types, &members).size as u32;
        let placed = members.iter().zip(SHARED_LAYOUT.member_offsets(self.types, &members));
        let stored = placed.map(|(member, offset)| self.stored_member(member, SHARED_LAYOUT, offset)).collect();
        let slice = self.struct_type(Some(format!("{}Slice", names::PREFIX)), false, stored);
        let patch = ArrayPatch { stride: Some(stride), is_runtime_sized: true };
        let slices = self.array_type(slice, limits::TYPE_COMPONENTS as u32, patch);

        let at = |offset| MemberPatch {
            name: None,
            decorations: smallvec![(Decoration::Offset, Some(offset)), (Decoration::Coherent, None)],
        };
        let members = vec![(self.naga_type(COUNTS), at(0)), (slices, at(SHARED_HEADER_BYTES))];
        let ty = self.struct_type(Some(format!("{}Shared", names::PREFIX)), true, members);
        let binding = if self.target.conventions.descriptor_sets {
            self.own_binding(OwnResource::SharedMemory)
        } else {
            smallvec![(Decoration::Binding, Some(self.state.emulation.storage_binding))]
        };
        self.spend_own(Limit::StorageBlocks, 1, "the block for shared variables");
        self.facts.shared_slice_bytes = stride;
        self.add_global(ty, StorageClass::StorageBuffer, None, binding)
    }
}
