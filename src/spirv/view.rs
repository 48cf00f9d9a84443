//! The operands of the instructions that are read as plain words, each named once.
//!
//! `let view::Store { pointer, .. } = instruction.view();` reads one. A view lists operands in the order of their
//! words, as far as anything reads them. A name after `..` takes all the words that remain.

use spirv::{Decoration, Op, StorageClass};

/// Operands that an instruction's `view` can read.
pub(crate) trait View<'a> {
    fn describes(op: Op) -> bool;

    /// From the words that start with its first operand.
    fn read(words: &'a [u32]) -> Self;
}

/// What one word can mean.
pub(super) trait Operand {
    fn from_word(word: u32) -> Self;
}

impl Operand for u32 {
    #[inline]
    fn from_word(word: u32) -> Self {
        word
    }
}

impl Operand for bool {
    #[inline]
    fn from_word(word: u32) -> Self {
        word != 0
    }
}

macro_rules! enumerants {
    ($($enum:ty),*) => {$(
        impl Operand for $enum {
            #[inline]
            fn from_word(word: u32) -> Self {
                Self::from_u32(word).expect("we write known enumerants")
            }
        }
    )*};
}

enumerants!(Decoration, StorageClass, spirv::ExecutionMode);

/// What an image type is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ImageUsage {
    Sampled = 1,
    Storage = 2,
}

impl Operand for ImageUsage {
    #[inline]
    fn from_word(word: u32) -> Self {
        if word == Self::Sampled as u32 { Self::Sampled } else { Self::Storage }
    }
}

macro_rules! views {
    ($(
        $(#[$doc:meta])*
        $name:ident $(<$lifetime:lifetime>)? for $ops:pat => { $($field:ident: $($ty:ident)::+),* $(,)? $(..$rest:ident)? }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[allow(dead_code, reason = "an operand that nothing reads still keeps the later ones in place")]
        pub(crate) struct $name $(<$lifetime>)? {
            $(pub $field: $($ty)::+,)*
            $(pub $rest: &'a [u32],)?
        }

        impl<'a> View<'a> for $name $(<$lifetime>)? {
            fn describes(op: Op) -> bool {
                matches!(op, $ops)
            }

            #[inline]
            fn read(words: &'a [u32]) -> Self {
                #[allow(irrefutable_let_patterns, clippy::redundant_at_rest_pattern, reason = "a view may be one list")]
                let [$($field,)* $($rest @)? ..] = words else { unreachable!("the instruction is whole") };
                Self { $($field: Operand::from_word(*$field),)* $($rest,)? }
            }
        }
    )*};
}

pub(super) use views;

type Id = u32;

views! {
    Capability for Op::Capability => { capability: u32 }
    ExtInstImport for Op::ExtInstImport => { id: Id }
    EntryPoint for Op::EntryPoint => { model: u32, function: Id }
    ExecutionMode for Op::ExecutionMode => { function: Id, mode: spirv::ExecutionMode }
    /// A member's name has the member's number before its text.
    Name<'a> for Op::Name | Op::MemberName => { target: Id, ..text }
    Decorate<'a> for Op::Decorate => { target: Id, decoration: Decoration, ..arguments }

    /// The declaration of any type.
    Type for _ => { id: Id }
    /// A matrix's components are its columns.
    TypeVector for Op::TypeVector | Op::TypeMatrix => { id: Id, component: Id, count: u32 }
    TypeArray for Op::TypeArray => { id: Id, element: Id, length: Id }
    TypeStruct<'a> for Op::TypeStruct => { id: Id, ..members }
    TypePointer for Op::TypePointer => { id: Id, class: StorageClass, pointee: Id }
    TypeImage for Op::TypeImage => {
        id: Id, texel: Id, dimension: u32, depth: u32, arrayed: bool, multisampled: bool, usage: ImageUsage
    }

    /// Any instruction whose result has a type.
    Value<'a> for _ => { ty: Id, id: Id, ..operands }
    Constant for Op::Constant => { ty: Id, id: Id, bits: u32 }
    /// It has one initializer or none.
    Variable<'a> for Op::Variable => { ty: Id, id: Id, class: StorageClass, ..initializer }
    Function for Op::Function => { result_type: Id, id: Id, control: u32, function_type: Id }
    FunctionCall<'a> for Op::FunctionCall => { ty: Id, id: Id, callee: Id, ..arguments }
    ExtInst<'a> for Op::ExtInst => { ty: Id, id: Id, set: Id, instruction: u32, ..arguments }
    AccessChain<'a> for Op::AccessChain => { ty: Id, id: Id, base: Id, ..indices }
    /// An instruction that reads a pointer or a composite. A shuffle's source is its first vector.
    Read for Op::Load | Op::CompositeExtract | Op::VectorShuffle => { ty: Id, id: Id, source: Id }
    CompositeExtract<'a> for Op::CompositeExtract => { ty: Id, id: Id, composite: Id, ..indices }
    VectorShuffle for Op::VectorShuffle => { ty: Id, id: Id, first: Id, second: Id }
    Store for Op::Store => { pointer: Id, value: Id }

    Label for Op::Label => { id: Id }
    Merge for Op::SelectionMerge | Op::LoopMerge => { merge: Id }
    LoopMerge for Op::LoopMerge => { merge: Id, continuing: Id }
    Branch for Op::Branch => { target: Id }
    BranchConditional for Op::BranchConditional => { condition: Id, accept: Id, reject: Id }
}

impl Decorate<'_> {
    /// Whether it makes its target this built-in variable.
    pub fn is_builtin(self, builtin: spirv::BuiltIn) -> bool {
        self.decoration == Decoration::BuiltIn && self.arguments == [builtin as u32]
    }
}
