//! Uniform blocks and storage blocks.

use std::sync::Arc;

use super::Linker;
use super::memory::Memory;
use super::uniform_list::{ENTRY_BYTES, entries, listing_bytes};
use super::uniforms::Shared;
use crate::glsl::leniency::Leniency;
use crate::glsl::names::Symbol;
use crate::glsl::tree::Storage;
use crate::glsl::types::Member;
use crate::limits;
use crate::names;
use crate::reflect::{Block, BufferVariable, Descriptor, Uniform, UniformStorage};

/// `[1][2]`, for an element of a flattened array.
fn subscripts(dimensions: &[u32], mut element: u32) -> String {
    let mut text = String::new();
    for &len in dimensions.iter().rev() {
        text.insert_str(0, &format!("[{}]", element % len));
        element /= len;
    }
    text
}

impl Linker<'_> {
    pub(super) fn add_block(&mut self, shared: &Shared) {
        let (index, id) = shared.declarations[0];
        let stage = &self.stages[index];
        let (module, ty) = (Arc::clone(&stage.module), stage.variables[id].ty);
        let (global, block) = (&module.globals[id], stage.types.innermost(ty));
        let (name, memory) = (module.link_name(global), Memory::of_block(shared.layout.packing));
        let dimensions: Vec<u32> = stage.types.dimensions(ty).collect();
        let count: u32 = dimensions.iter().product();
        let members = stage.types.members(block).to_vec();
        let listed = |member: &Member| match stage.types.as_array(member.ty) {
            Some(array) if global.storage == Storage::Buffer => array.element,
            _ => member.ty,
        };
        let entries: u64 = members.iter().map(|member| stage.types.tally(listed(member)).entries).sum();
        // Only a block with few entries is quick to measure.
        let is_short = entries * u64::from(count) <= limits::UNIFORM_LOCATIONS.into();
        let bytes = is_short.then(|| memory.extent(&stage.types, block).size);
        let Some(bytes) = bytes.filter(|&bytes| bytes <= limits::BLOCK_BYTES) else {
            return self.report.error(stage.site(id), format_args!("the block `{name}` is too large"));
        };
        let listing = members.iter().map(|member| listing_bytes(stage, listed(member), &module.names[member.name]));
        // A block takes about four times what an entry does.
        let naming = (entries + 4 * u64::from(count)) * (ENTRY_BYTES + 2 * name.len() as u64);
        if !self.make_room(shared, listing.sum::<u64>() + naming) {
            return;
        }
        let stage = &self.stages[index];
        let offsets = memory.member_offsets(&stage.types, &members);
        if let Some(member) = global.never_sized_member.map(|position| &members[position]) {
            let message =
                format_args!("nothing gives `{}` a size, and it is not the last member", &module.names[member.name]);
            self.report.lenient(Leniency::LooseLayout, stage.site(id), message);
        }
        let mut listed = Vec::new();
        for (member, offset) in members.iter().zip(offsets) {
            let member_name = &module.names[member.name];
            let full_name =
                if global.name == Symbol::EMPTY { member_name.to_owned() } else { format!("{name}.{member_name}") };
            match global.storage {
                Storage::Uniform => self.list_uniforms(shared, &full_name, member, offset, &mut listed),
                _ => self.list_buffer_variables(shared, &full_name, member, offset, &mut listed),
            }
        }
        let binding = self.take_bindings(count);
        let blocks = if global.storage == Storage::Uniform {
            &mut self.reflection.uniform_blocks
        } else {
            &mut self.reflection.storage_blocks
        };
        for element in 0..count {
            let flat = if dimensions.is_empty() { String::new() } else { format!("[{element}]") };
            let (name, essl_name) =
                (format!("{name}{}", subscripts(&dimensions, element)), format!("{}{flat}", names::identifier(name)));
            blocks.push(Block {
                essl_name: Some(essl_name).filter(|essl_name| *essl_name != name),
                name,
                binding: shared.layout.binding.map_or(0, |first| first + element),
                bytes: bytes.next_multiple_of(16) as u32,
                members: listed.clone(),
                stages: shared.stages,
                descriptor: Descriptor { binding, element },
            });
        }
        for &(stage, id) in &shared.declarations {
            let variable = &mut self.stages[stage].variables[id];
            (variable.bindings, variable.gl_binding) = ([binding].into(), shared.layout.binding);
        }
    }

    fn list_uniforms(&mut self, shared: &Shared, name: &str, member: &Member, offset: u32, listed: &mut Vec<u32>) {
        let block = self.reflection.uniform_blocks.len() as u32;
        let memory = Memory::of_block(shared.layout.packing).of_member(member);
        for entry in entries(self.first(shared).0, member.ty, memory, offset) {
            listed.push(self.reflection.uniforms.len() as u32);
            self.reflection.uniforms.push(Uniform {
                name: format!("{name}{}", entry.suffix),
                essl_name: None,
                ty: entry.ty,
                array_len: entry.array_len,
                location: None,
                stages: shared.stages,
                storage: UniformStorage::Block { block, layout: entry.layout },
            });
        }
    }

    fn list_buffer_variables(
        &mut self,
        shared: &Shared,
        name: &str,
        member: &Member,
        offset: u32,
        listed: &mut Vec<u32>,
    ) {
        let (stage, memory) = (self.first(shared).0, Memory::of_block(shared.layout.packing).of_member(member));
        // Of a member that is an array of aggregates, GL lists only the first element.
        let top_level = stage.types.as_array(member.ty).filter(|array| array.element.data_type().is_none());
        let top_level_stride = top_level.map_or(0, |array| memory.array_stride(&stage.types, array.element));
        for entry in entries(stage, top_level.map_or(member.ty, |array| array.element), memory, offset) {
            listed.push(self.reflection.buffer_variables.len() as u32);
            self.reflection.buffer_variables.push(BufferVariable {
                name: format!("{name}{}{}", if top_level.is_some() { "[0]" } else { "" }, entry.suffix),
                ty: entry.ty,
                array_len: entry.array_len,
                block: self.reflection.storage_blocks.len() as u32,
                layout: entry.layout,
                top_level_len: top_level.map_or(1, |array| array.len.unwrap_or(0)),
                top_level_stride,
                stages: shared.stages,
            });
        }
    }
}
