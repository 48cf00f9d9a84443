//! How large and how deep a stage is for a driver's compiler, which inlines every call.

use spirv::{GlslStd450Op, Op};

use crate::essl_templates::polyfills;
use crate::spirv::view;
use crate::spirv::words::Instruction;

/// The size of some code, with each callee's at each call.
#[derive(Clone, Copy, Default, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub(crate) struct InlinedSize {
    /// Branches and loops inside one another.
    pub nesting: u32,
    /// Operators, subscripts, constructors and calls of built-in functions.
    pub operations: u32,
}

impl InlinedSize {
    pub fn max(self, other: Self) -> Self {
        Self { nesting: self.nesting.max(other.nesting), operations: self.operations.max(other.operations) }
    }
}

/// The extended instructions that a polyfill may stand for.
const POLYFILLED: [GlslStd450Op; 10] = [
    GlslStd450Op::FindILsb,
    GlslStd450Op::FindSMsb,
    GlslStd450Op::FindUMsb,
    GlslStd450Op::Ldexp,
    GlslStd450Op::Frexp,
    GlslStd450Op::FrexpStruct,
    GlslStd450Op::PackUnorm4x8,
    GlslStd450Op::PackSnorm4x8,
    GlslStd450Op::UnpackUnorm4x8,
    GlslStd450Op::UnpackSnorm4x8,
];

/// What is known of an id.
#[derive(Clone, Copy)]
enum Entry {
    Other,
    /// `constructors` is how many a constant of this type takes.
    Type {
        parts: u32,
        constructors: u32,
    },
    /// It may be an array's length.
    Scalar {
        bits: u32,
    },
    /// A composite constant, or a pointer's subscripts, which are spelled out at each use.
    Repeated {
        operations: u32,
    },
    /// The block after a branch or a loop.
    Merge {
        depth: u32,
    },
    Function(InlinedSize),
}

/// Takes a module's instructions in their order, in which a callee comes before its callers.
pub(super) struct Counter {
    ids: Vec<Entry>,
    has_polyfills: bool,
    /// That of the block at hand, in its function.
    depth: u32,
    function: InlinedSize,
    largest: InlinedSize,
}

impl Counter {
    pub fn new(id_bound: u32, has_polyfills: bool) -> Self {
        let empty = InlinedSize::default();
        Self { ids: vec![Entry::Other; id_bound as usize], has_polyfills, depth: 0, function: empty, largest: empty }
    }

    pub fn declaration(&mut self, instruction: Instruction<'_>) {
        let (id, entry) = match instruction.op() {
            Op::TypeVector | Op::TypeMatrix => {
                let view::TypeVector { id, component, count } = instruction.view();
                (id, self.sequence_type(component, count))
            }
            Op::TypeArray => {
                let view::TypeArray { id, element, length } = instruction.view();
                let Entry::Scalar { bits: count } = self.ids[length as usize] else { return };
                (id, self.sequence_type(element, count))
            }
            Op::TypeStruct => {
                let view::TypeStruct { id, members } = instruction.view();
                let constructors = members.iter().map(|&member| self.constructors(member)).fold(1, u32::saturating_add);
                (id, Entry::Type { parts: members.len() as u32, constructors })
            }
            Op::Constant => {
                let view::Constant { id, bits, .. } = instruction.view();
                (id, Entry::Scalar { bits })
            }
            Op::ConstantComposite => {
                let view::Value { id, operands, .. } = instruction.view();
                (id, Entry::Repeated { operations: self.with_operands(1, operands) })
            }
            Op::ConstantNull => {
                let view::Value { ty, id, .. } = instruction.view();
                (id, Entry::Repeated { operations: self.constructors(ty) })
            }
            _ => return,
        };
        self.ids[id as usize] = entry;
    }

    pub fn code(&mut self, instruction: Instruction<'_>) {
        self.follow_depth(instruction);
        let operands = match instruction.try_view() {
            Some(view::Variable { initializer, .. }) => initializer,
            None => instruction.operands(),
        };
        let mut size = InlinedSize {
            nesting: self.depth,
            operations: self.with_operands(self.own_operations(instruction), operands),
        };
        match instruction.op() {
            Op::AccessChain => {
                self.ids[instruction.result() as usize] = Entry::Repeated { operations: size.operations };
                return;
            }
            // SPIRV-Cross may choose each component of a vector by itself.
            Op::Select => {
                if let Entry::Type { parts, .. } = self.ids[instruction.view::<view::Value>().ty as usize] {
                    size.operations = size.operations.saturating_mul(parts).saturating_add(1);
                }
            }
            Op::FunctionCall => {
                if let Entry::Function(callee) = self.ids[instruction.view::<view::FunctionCall>().callee as usize] {
                    size.nesting += callee.nesting;
                    size.operations = size.operations.saturating_add(callee.operations);
                }
            }
            _ => {}
        }
        self.function.nesting = self.function.nesting.max(size.nesting);
        self.function.operations = self.function.operations.saturating_add(size.operations);
    }

    pub fn end_function(&mut self, id: u32) {
        self.largest = self.largest.max(self.function);
        self.ids[id as usize] = Entry::Function(std::mem::take(&mut self.function));
    }

    pub fn largest_function(&self) -> InlinedSize {
        self.largest
    }

    fn follow_depth(&mut self, instruction: Instruction<'_>) {
        if let Some(view::Merge { merge }) = instruction.try_view() {
            self.ids[merge as usize] = Entry::Merge { depth: self.depth };
        }
        match instruction.op() {
            // A case is a block inside its `switch`.
            Op::SelectionMerge | Op::Switch => self.depth += 1,
            // SPIRV-Cross may put a loop's body inside an `if` that holds its test.
            Op::LoopMerge => self.depth += 2,
            Op::Label => {
                if let Entry::Merge { depth } = self.ids[instruction.view::<view::Label>().id as usize] {
                    self.depth = depth;
                }
            }
            _ => {}
        }
    }

    fn constructors(&self, ty: u32) -> u32 {
        if let Entry::Type { constructors, .. } = self.ids[ty as usize] { constructors } else { 0 }
    }

    fn sequence_type(&self, part: u32, parts: u32) -> Entry {
        Entry::Type { parts, constructors: self.constructors(part).saturating_mul(parts).saturating_add(1) }
    }

    fn with_operands(&self, own: u32, operands: &[u32]) -> u32 {
        let added = |&id: &u32| match self.ids.get(id as usize) {
            Some(&Entry::Repeated { operations }) => operations,
            // A negative number is written as a negation.
            Some(&Entry::Scalar { bits }) => bits.cast_signed().is_negative().into(),
            _ => 0,
        };
        operands.iter().map(added).fold(own, u32::saturating_add)
    }

    fn own_operations(&self, instruction: Instruction<'_>) -> u32 {
        match instruction.op() {
            _ if self.has_polyfills && may_be_polyfilled(instruction) => polyfills::MOST_OPERATIONS,
            Op::Label | Op::Branch | Op::SelectionMerge | Op::LoopMerge | Op::Return | Op::ReturnValue => 0,
            Op::Variable | Op::FunctionParameter | Op::Load | Op::CopyObject => 0,
            Op::AccessChain => instruction.view::<view::AccessChain>().indices.len() as u32,
            Op::CompositeExtract => instruction.view::<view::CompositeExtract>().indices.len() as u32,
            Op::LogicalAnd | Op::LogicalOr => 2,
            Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => 2,
            _ => 1,
        }
    }
}

fn may_be_polyfilled(instruction: Instruction<'_>) -> bool {
    match instruction.try_view() {
        Some(view::ExtInst { instruction, .. }) => POLYFILLED.iter().any(|&function| function as u32 == instruction),
        None => (Op::BitFieldInsert..=Op::BitCount).contains(&instruction.op()),
    }
}
