//! Vulkan's block of loose uniforms: the application's, and then those of glslate's own.

mod layout;

use smallvec::smallvec;
use spirv::{Decoration, StorageClass};

pub(crate) use self::layout::OwnLayout;
use self::layout::type_of;
use super::builder::Leaf;
use super::driver_uniform::DriverUniform;
use super::formula::Term;
use super::patch::MemberPatch;
use super::resources::{Variable, descriptor_at};
use super::{LOOSE_BLOCK, Lowerer, Value};
use crate::emulation::OwnUniform;
use crate::glsl::types::{Layout, Member};
use crate::glsl::words::Qualifiers;
use crate::link::memory::Memory;

#[derive(Default)]
pub(super) struct LooseBlock {
    layout: OwnLayout,
    /// Its variable, with the offset of each member that it has in this stage.
    declared: Option<(Variable, Vec<u32>)>,
    /// The uniforms of glslate's own that the stage reads, with their offsets.
    pub read: Vec<(OwnUniform, u32)>,
}

impl LooseBlock {
    pub fn new(layout: OwnLayout) -> Self {
        Self { layout, ..Self::default() }
    }
}

impl Lowerer<'_> {
    /// A pointer to the member at this offset.
    pub(super) fn loose_member(&mut self, offset: u32) -> Value {
        if self.loose.declared.is_none() {
            self.loose.declared = Some(self.loose_block());
        }
        let (block, offsets) = self.loose.declared.as_ref().expect("it was just made");
        let (block, position) = (*block, offsets.binary_search(&offset).expect("the block has every live uniform"));
        let block = self.leaf(Leaf::Global(block));
        self.part(block, position as u32)
    }

    fn own_offset(&self, uniform: OwnUniform) -> u32 {
        self.loose.layout.offset(&self.program.reflection, uniform)
    }

    /// A pointer to it.
    pub(super) fn own_uniform(&mut self, uniform: OwnUniform) -> Value {
        let offset = self.own_offset(uniform);
        if !self.loose.read.contains(&(uniform, offset)) {
            self.loose.read.push((uniform, offset));
        }
        let OwnUniform::LevelRange(slot) = uniform else { return self.loose_member(offset) };
        let ranges = self.loose_member(self.own_offset(OwnUniform::LevelRange(0)));
        self.part(ranges, slot)
    }

    /// For one that is no array.
    pub(super) fn load_own_uniform(&mut self, uniform: OwnUniform) -> Term {
        let pointer = self.own_uniform(uniform);
        self.loaded(pointer, type_of(uniform))
    }

    fn loose_block(&mut self) -> (Variable, Vec<u32>) {
        let (stage, mut members) = (self.stage, Vec::new());
        for (id, global) in stage.live_globals() {
            if let Some(offset) = stage.variables[id].loose_offset {
                let member = Member {
                    name: global.name,
                    ty: stage.variables[id].ty,
                    qualifiers: Qualifiers::empty(),
                    layout: Layout::default(),
                };
                members.push((offset, self.stored_member(&member, Memory::LOOSE, offset)));
            }
        }
        let unnamed = |offset| MemberPatch { name: None, decorations: smallvec![(Decoration::Offset, Some(offset))] };
        for uniform in self.publication.driver_uniforms().chain(self.emulation_uniforms()) {
            let (offset, ty) = (self.own_offset(uniform.in_block(0)), self.driver_type(uniform, Some(16)));
            members.push((offset, (ty, unnamed(offset))));
        }
        for (uniform, offset) in self.loose.layout.placed.clone() {
            let ty = match uniform {
                OwnUniform::Viewports => self.driver_type(DriverUniform::Viewports, Some(16)),
                OwnUniform::PolygonStipple => self.driver_type(DriverUniform::PolygonStipple, Some(16)),
                _ => self.naga_type(type_of(uniform)),
            };
            members.push((offset, (ty, unnamed(offset))));
        }
        members.sort_by_key(|member| member.0);
        let (offsets, members) = members.into_iter().unzip();
        let ty = self.struct_type(Some(LOOSE_BLOCK.to_owned()), true, members);
        self.facts.has_loose_block = true;
        (self.add_global(ty, StorageClass::Uniform, None, descriptor_at(0)), offsets)
    }
}
