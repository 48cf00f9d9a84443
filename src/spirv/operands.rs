//! The operands of an editable module's instructions, each named once.
//!
//! `let operands::TypeArray { element, .. } = instruction.view();` reads one. Unlike those of [`view`](super::view),
//! these start after the result, and leave an enumerant as a number: another compiler's module may have one that is
//! newer than our grammar. Parsing refuses an instruction that is too short for its view.

use spirv::Op;

use super::Id;
use super::view::{Operand, View, views};

impl Operand for Id {
    #[inline]
    fn from_word(word: u32) -> Self {
        Self(word)
    }
}

views! {
    Capability for Op::Capability => { capability: u32 }
    Extension<'a> for Op::Extension => { ..name }
    ExtInstImport<'a> for Op::ExtInstImport => { ..name }
    EntryPoint<'a> for Op::EntryPoint => { model: u32, function: Id, ..name_and_interface }

    Name<'a> for Op::Name => { target: Id, ..text }
    MemberName<'a> for Op::MemberName => { target: Id, member: u32, ..text }
    Decorate<'a> for Op::Decorate | Op::DecorateId | Op::DecorateString => { target: Id, decoration: u32, ..arguments }
    MemberDecorate<'a> for Op::MemberDecorate | Op::MemberDecorateString => {
        target: Id, member: u32, decoration: u32, ..arguments
    }
    /// For members, each target is an id and a member's number.
    GroupDecorate<'a> for Op::GroupDecorate | Op::GroupMemberDecorate => { group: Id, ..targets }

    TypeInt for Op::TypeInt => { bits: u32, signed: bool }
    TypeFloat for Op::TypeFloat => { bits: u32 }
    TypeVector for Op::TypeVector => { component: Id, size: u32 }
    TypeMatrix for Op::TypeMatrix => { column: Id, columns: u32 }
    TypeArray for Op::TypeArray => { element: Id, length: Id }
    TypeRuntimeArray for Op::TypeRuntimeArray => { element: Id }
    /// A type whose parts are all of one type.
    TypeSequence for Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => { part: Id }
    TypeStruct<'a> for Op::TypeStruct => { ..members }
    TypePointer for Op::TypePointer => { class: u32, pointee: Id }
    TypeForwardPointer for Op::TypeForwardPointer => { pointer: Id }

    /// The lowest word comes first.
    Constant<'a> for Op::Constant => { ..words }
    /// It has one initializer or none.
    Variable<'a> for Op::Variable => { class: u32, ..initializer }
    CopyObject for Op::CopyObject => { source: Id }
    AccessChain<'a> for Op::AccessChain | Op::InBoundsAccessChain => { base: Id, ..indices }
    /// Its indices are numbers, and not ids.
    CompositeExtract<'a> for Op::CompositeExtract => { composite: Id, ..indices }
    Select for Op::Select => { condition: Id, accept: Id, reject: Id }
    /// Each value is followed by the block that it comes from.
    Phi<'a> for Op::Phi => { ..values_and_blocks }
    FunctionCall for Op::FunctionCall => { callee: Id }
    ExtInst<'a> for Op::ExtInst | Op::ExtInstWithForwardRefsKHR => { set: Id, number: u32, ..arguments }
}
