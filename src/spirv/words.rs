//! Reads and writes SPIR-V instructions as plain words. It is for our own output, which needs no checking.

use spirv::Op;

pub(crate) const HEADER_WORDS: usize = 5;

/// One instruction, its first word included.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a>(pub &'a [u32], Op);

impl<'a> Instruction<'a> {
    #[inline]
    pub fn op(self) -> Op {
        self.1
    }

    /// The operands that may be values, for an instruction in a function. The mask of image operands is among them.
    pub fn operands(self) -> &'a [u32] {
        let words = self.0;
        match self.op() {
            Op::Load | Op::CompositeExtract | Op::ArrayLength => &words[3..4],
            Op::VectorShuffle if words[3] == words[4] => &words[3..4],
            Op::VectorShuffle => &words[3..5],
            Op::ExtInst => &words[5..],
            Op::Switch | Op::BranchConditional => &words[1..2],
            Op::Store | Op::ImageWrite | Op::ReturnValue => &words[1..],
            Op::Function | Op::Variable | Op::LoopMerge => &[],
            _ => words.get(3..).unwrap_or(&[]),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Instructions<'a>(pub &'a [u32]);

impl<'a> Iterator for Instructions<'a> {
    type Item = Instruction<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (instruction, rest) = self.0.split_at((*self.0.first()? >> 16) as usize);
        self.0 = rest;
        Some(Instruction(instruction, Op::from_u32(instruction[0] & 0xFFFF).expect("we write known opcodes")))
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
        self.0.extend_from_slice(instruction.0);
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
