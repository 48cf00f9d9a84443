//! The rules for `offset`, `align`, `component`, the locations of members and `xfb_offset`.

use super::Checker;
use super::layout::Keys;
use crate::glsl::leniency::Leniency;
use crate::glsl::memory::Memory;
use crate::glsl::source::Position;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::{Contents, Layout, Member, Packing, Type};

impl Checker<'_> {
    /// What SPIR-V may say of any member, a struct's included.
    pub(super) fn spirv_member_keys(&self) -> Keys {
        if self.language.is_from_spirv { Keys::MATRIX | Keys::OFFSET | Keys::STRIDES } else { Keys::empty() }
    }

    /// For an input or an output, or a member of one.
    pub(super) fn check_interface_layout(&mut self, layout: Layout, ty: Type, at: Position) {
        let types = &self.module.types;
        let (words, is_unsized) = (types.words_a_scalar(ty), types.is_unsized(ty));
        let width = u32::from(types.innermost(ty).column_words());
        let is_vector = !types.has(ty, Contents::MATRIX | Contents::STRUCT);
        if layout.component.is_some_and(|first| first + width > 4 || !first.is_multiple_of(words) || !is_vector) {
            self.error(at, "this type does not fit at that `component`");
        }
        let Some(offset) = layout.xfb_offset else { return };
        if !offset.is_multiple_of(4 * words) {
            self.lenient(
                Leniency::LooseLayout,
                at,
                format_args!("this `xfb_offset` must be a multiple of {}", 4 * words),
            );
        } else if is_unsized {
            self.lenient(Leniency::LooseLayout, at, "an array needs a size to have an `xfb_offset`");
        }
    }

    /// `vertex_type` is the block's type, less any dimension for vertices.
    pub(super) fn check_block_layout(&mut self, block: &Global, vertex_type: Type) {
        let ty = self.module.types.innermost(block.ty);
        let members = self.module.types.members(ty);
        let count = |has: fn(&Layout) -> bool| members.iter().filter(|member| has(&member.layout)).count();
        if matches!(block.storage, Storage::Uniform | Storage::Buffer) {
            if count(|layout| layout.offset.is_some() || layout.align.is_some()) > 0 {
                self.check_buffer_layout(block, ty);
            }
            return;
        }
        let located = count(|layout| layout.location.is_some());
        let problem = if block.layout.location.is_none() && located > 0 && located < members.len() {
            Some("if a block has no `location`, all of its members need one, or none")
        } else if block.layout.location.is_none() && located == 0 && count(|layout| layout.component.is_some()) > 0 {
            Some("`component` needs a `location`")
        } else {
            (vertex_type.is_array() && located > 0).then_some("the members of an array of blocks cannot have locations")
        };
        if let Some(problem) = problem {
            self.lenient(Leniency::LooseLayout, block.at, problem);
        }
        self.check_interface_layout(block.layout, ty, block.at);
    }

    fn check_buffer_layout(&mut self, block: &Global, ty: Type) {
        if !matches!(block.layout.packing, Some(Packing::Std140 | Packing::Std430)) {
            self.lenient(Leniency::LooseLayout, block.at, "`offset` and `align` need `std140` or `std430`");
        }
        // Measuring visits each entry at every level, but only one element of an array.
        let types = &self.module.types;
        let entries: u64 = types.members(ty).iter().map(|member| types.tally(types.innermost(member.ty)).entries).sum();
        if !self.spend((entries * u64::from(types.depth(ty))).min(u32::MAX.into()) as usize, block.at) {
            return;
        }
        if let Some(member) = self.misplaced_member(ty, Memory::of_block(block.layout.packing)) {
            let name = self.text(member.name);
            self.error(block.at, format_args!("the `offset` of `{name}` is misaligned or overlaps the member before"));
        } else if let Type::Struct(id) = ty
            && self.language.is_from_spirv
            && !Memory::of_block(block.layout.packing).is_regular(&self.module.types, ty)
        {
            self.module.types.mark_irregular(id);
            self.module.contents |= Contents::IRREGULAR;
        }
    }

    fn misplaced_member(&self, ty: Type, outer: Memory) -> Option<&Member> {
        let (types, mut end) = (&self.module.types, 0u64);
        for member in types.members(ty) {
            let memory = outer.of_member(member);
            let extent = memory.extent(types, member.ty);
            let given = member.layout.offset.map(u64::from);
            let is_misplaced = given.is_some_and(|given| given < end || !given.is_multiple_of(extent.align));
            if is_misplaced || !memory.has_sound_strides(types, member.ty) {
                return Some(member);
            }
            if let Some(inner) = self.misplaced_member(types.innermost(member.ty), memory) {
                return Some(inner);
            }
            let align = extent.align.max(member.layout.align.unwrap_or(1).into());
            end = given.unwrap_or(end).next_multiple_of(align) + extent.size;
        }
        None
    }
}
