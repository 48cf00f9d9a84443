//! Reads and writes SPIR-V instructions as plain words. naga's output needs no checking.

use spirv::Op;

pub(super) const HEADER_WORDS: usize = 5;

/// One instruction, its first word included.
#[derive(Clone, Copy)]
pub(super) struct Instruction<'a>(pub &'a [u32]);

impl Instruction<'_> {
    #[inline]
    pub fn op(self) -> Op {
        Op::from_u32(self.0[0] & 0xFFFF).expect("naga writes known opcodes")
    }
}

#[derive(Clone)]
pub(super) struct Instructions<'a>(pub &'a [u32]);

impl<'a> Iterator for Instructions<'a> {
    type Item = Instruction<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (instruction, rest) = self.0.split_at((*self.0.first()? >> 16) as usize);
        self.0 = rest;
        Some(Instruction(instruction))
    }
}

#[derive(Default)]
pub(super) struct Section(pub Vec<u32>);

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
pub(super) fn string(text: &str) -> Vec<u32> {
    let bytes = &text.as_bytes()[..text.len().min(60_000)];
    let mut words = vec![0; bytes.len() / 4 + 1];
    for (index, &byte) in bytes.iter().enumerate() {
        words[index / 4] |= u32::from(byte) << (8 * (index % 4));
    }
    words
}
