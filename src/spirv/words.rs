//! Reads and writes SPIR-V instructions as plain words. It is for our own output, which needs no checking.

use std::sync::LazyLock;

use spirv::Op;

use super::view::{self, View};

pub(crate) const HEADER_WORDS: usize = 5;

/// The words that a module starts with.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    version: u32,
    generator: u32,
    /// Every id is less than this.
    pub bound: u32,
}

impl Header {
    pub fn of(module: &[u32]) -> Self {
        let &[_magic, version, generator, bound, _schema] = module.first_chunk().expect("we write whole modules");
        Self { version, generator, bound }
    }

    pub fn words(self) -> [u32; HEADER_WORDS] {
        [spirv::MAGIC_NUMBER, self.version, self.generator, self.bound, 0]
    }
}

/// [`Op::from_u32`] searches through hundreds of ranges, so the core's opcodes get a table.
#[inline]
pub(super) fn op_of(opcode: u32) -> Option<Op> {
    static CORE: LazyLock<[Option<Op>; 512]> = LazyLock::new(|| std::array::from_fn(|code| Op::from_u32(code as u32)));
    CORE.get(opcode as usize).copied().unwrap_or_else(|| Op::from_u32(opcode))
}

/// One instruction.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    op: Op,
    /// The first holds the opcode and the word count.
    words: &'a [u32],
}

impl<'a> Instruction<'a> {
    #[inline]
    pub fn op(self) -> Op {
        self.op
    }

    #[inline]
    pub fn word_count(self) -> usize {
        self.words.len()
    }

    /// Its operands by name. The view must be one for its opcode.
    #[inline]
    pub fn view<V: View<'a>>(self) -> V {
        debug_assert!(V::describes(self.op), "Op{:?} has other operands", self.op);
        V::read(self.after_opcode())
    }

    /// Its operands by name, if the view is one for its opcode.
    #[inline]
    pub fn try_view<V: View<'a>>(self) -> Option<V> {
        V::describes(self.op).then(|| self.view())
    }

    /// The id of its result, which must have a type.
    #[inline]
    pub fn result(self) -> u32 {
        self.view::<view::Value>().id
    }

    /// The operands that may be values, for an instruction in a function. The mask of image operands is among them.
    pub fn operands(self) -> &'a [u32] {
        match self.op {
            Op::Load | Op::CompositeExtract | Op::ArrayLength => &self.after_result()[..1],
            Op::VectorShuffle => {
                let view::VectorShuffle { first, second, .. } = self.view();
                let vectors = if first == second { 1 } else { 2 };
                &self.after_result()[..vectors]
            }
            Op::ExtInst => self.view::<view::ExtInst>().arguments,
            Op::Switch | Op::BranchConditional => &self.after_opcode()[..1],
            Op::Store | Op::ImageWrite | Op::ReturnValue => self.after_opcode(),
            Op::Function | Op::Variable | Op::LoopMerge => &[],
            _ => self.after_result(),
        }
    }

    /// The words after a type and a result. An instruction that is too short for those has none.
    #[inline]
    pub fn after_result(self) -> &'a [u32] {
        match self.after_opcode() {
            [_ty, _id, operands @ ..] => operands,
            _ => &[],
        }
    }

    #[inline]
    fn after_opcode(self) -> &'a [u32] {
        &self.words[1..]
    }
}

#[derive(Clone)]
pub(crate) struct Instructions<'a>(pub &'a [u32]);

impl<'a> Instructions<'a> {
    pub fn of_module(module: &'a [u32]) -> Self {
        Self(&module[HEADER_WORDS..])
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Instruction<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let first = *self.0.first()?;
        let (word_count, opcode) = (first >> 16, first & 0xFFFF);
        let (words, rest) = self.0.split_at(word_count as usize);
        self.0 = rest;
        Some(Instruction { op: op_of(opcode).expect("we write known opcodes"), words })
    }
}

#[derive(Default)]
pub(crate) struct Section(pub Vec<u32>);

impl Section {
    /// Writes an instruction whose operands come in several pieces.
    #[inline]
    pub fn write(&mut self, op: Op, pieces: &[&[u32]]) {
        let len = 1 + pieces.iter().map(|piece| piece.len()).sum::<usize>();
        self.0.push((len as u32) << 16 | op as u32);
        pieces.iter().for_each(|piece| self.0.extend_from_slice(piece));
    }

    #[inline]
    pub fn copy(&mut self, instruction: Instruction<'_>) {
        self.0.extend_from_slice(instruction.words);
    }
}

/// A string as operand words. A name too long for an instruction is cut.
pub(crate) fn string(text: &str) -> Vec<u32> {
    let bytes = &text.as_bytes()[..text.len().min(60_000)];
    let mut words = vec![0; bytes.len() / 4 + 1];
    for (index, &byte) in bytes.iter().enumerate() {
        words[index / 4] |= u32::from(byte) << (8 * (index % 4));
    }
    words
}
