//! Breaks a uniform or a block's member into the entries that GL lists.

use super::LinkedStage;
use super::memory::Memory;
use crate::glsl::types::{Type, Types};
use crate::names;
use crate::reflect::{DataType, MemoryLayout};

/// A scalar, vector, matrix or opaque value, or a one-dimensional array of them.
pub(super) struct Entry {
    /// What follows the variable's name: `.lights[1].color`, with `[0]` at the end of an array.
    pub suffix: String,
    pub essl_suffix: String,
    pub ty: DataType,
    /// 0 for an unsized array.
    pub array_len: Option<u32>,
    pub layout: MemoryLayout,
    /// Where its scalars start among the variable's.
    pub first_scalar: usize,
    /// Which of the variable's opaque leaves it is, and at which element of that one's flattened array.
    pub leaf: usize,
    pub element: u32,
}

#[derive(Clone)]
struct Cursor {
    suffix: String,
    essl_suffix: String,
    memory: Memory,
    offset: u32,
    first_scalar: usize,
    leaf: usize,
    element: u32,
}

/// The name in emitted code of one of a uniform's opaque leaves.
pub(crate) fn opaque_name(types: &Types, ty: Type, uniform: &str, leaf: usize) -> String {
    match types.innermost(ty) {
        Type::Struct(_) => names::derived(format_args!("part{leaf}"), uniform),
        _ => names::identifier(uniform).into_owned(),
    }
}

/// About what one entry, or one step on the way to it, takes beside its name.
pub(super) const ENTRY_BYTES: u64 = 64;

/// About what the entries of a variable take, without making them. Arrays are not walked, but structs are.
pub(super) fn listing_bytes(stage: &LinkedStage, ty: Type, name: &str) -> u64 {
    let (types, innermost) = (&stage.types, stage.types.innermost(ty));
    let members = types.members(innermost).iter();
    let one: u64 = members.map(|member| listing_bytes(stage, member.ty, &stage.module.names[member.name])).sum();
    let entries = types.tally(ty).entries;
    entries * (ENTRY_BYTES + 2 * name.len() as u64) + one * (entries / types.tally(innermost).entries)
}

pub(super) fn entries(stage: &LinkedStage, ty: Type, memory: Memory, offset: u32) -> Vec<Entry> {
    let start = Cursor {
        suffix: String::new(),
        essl_suffix: String::new(),
        memory,
        offset,
        first_scalar: 0,
        leaf: 0,
        element: 0,
    };
    let mut found = Vec::new();
    visit(stage, ty, start, &mut found);
    found
}

fn visit(stage: &LinkedStage, ty: Type, at: Cursor, found: &mut Vec<Entry>) {
    let types = &stage.types;
    let array = types.as_array(ty);
    let len = array.map_or(1, |array| array.len.unwrap_or(1));
    if let Some(data) = array.map_or(ty, |array| array.element).data_type() {
        let subscript = if array.is_some() { "[0]" } else { "" };
        return found.push(Entry {
            suffix: at.suffix + subscript,
            essl_suffix: at.essl_suffix + subscript,
            ty: data,
            array_len: array.map(|array| array.len.unwrap_or(0)),
            layout: at.memory.reflect(types, ty, at.offset),
            first_scalar: at.first_scalar,
            leaf: at.leaf,
            element: at.element * len,
        });
    }
    if let Some(array) = array {
        for index in 0..len {
            let element = Cursor {
                suffix: format!("{}[{index}]", at.suffix),
                essl_suffix: format!("{}[{index}]", at.essl_suffix),
                offset: at.offset + index * at.memory.array_stride(types, array.element),
                first_scalar: at.first_scalar + types.part_offset(ty, index),
                element: at.element * len + index,
                ..at
            };
            visit(stage, array.element, element, found);
        }
    }
    let members = types.members(ty);
    for ((member, offset), position) in members.iter().zip(at.memory.member_offsets(types, members)).zip(0..) {
        let leaf = at.leaf + types.first_leaf(ty, position);
        let first_scalar = at.first_scalar + types.part_offset(ty, position);
        let name = &stage.module.names[member.name];
        let (suffix, essl_suffix) =
            (format!("{}.{name}", at.suffix), format!("{}.{}", at.essl_suffix, names::identifier(name)));
        let memory = at.memory.of_member(member);
        visit(
            stage,
            member.ty,
            Cursor { suffix, essl_suffix, memory, offset: at.offset + offset, first_scalar, leaf, ..at },
            found,
        );
    }
}
