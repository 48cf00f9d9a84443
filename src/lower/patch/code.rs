//! Patches the functions: stubs become their instructions, pointers follow their variables, and loops take the shape
//! that SPIRV-Cross writes as `for`.

use spirv::{Decoration, Op, StorageClass};

use super::FunctionPatch;
use super::apply::{Rewrite, Role};
use crate::lower::stub::{FirstOperand, Stub};
use crate::spirv::words::{Instruction, Instructions};

/// The length of `OpLoad` as naga writes it.
const LOAD_WORDS: usize = 4;

impl Rewrite<'_> {
    pub(super) fn functions(&mut self, mut rest: Instructions<'_>) {
        let mut patches = self.patch.functions.iter().zip(0..);
        while let Some(header) = rest.next() {
            let id = header.0[2];
            match patches.next() {
                Some((FunctionPatch::Stub(_), index)) => {
                    self.roles[id as usize] = Role::Stub(index);
                    rest.find(|instruction| instruction.op() == Op::FunctionEnd);
                    continue;
                }
                Some((FunctionPatch::Named(name), _)) => self.name(id, Some(name)),
                Some((FunctionPatch::Unnamed, _)) => {}
                None => self.name(id, Some("main")),
            }
            self.retyped(header.0[4], StorageClass::Private);
            self.code.copy(header);
            self.prelude(&mut rest);
            self.body(&mut rest);
        }
    }

    /// Copies the parameters and variables, and joins naga's block for them to the one after it.
    fn prelude(&mut self, rest: &mut Instructions<'_>) {
        while let Some(instruction) = rest.next() {
            match (instruction.op(), instruction.0) {
                (Op::Branch, _) => {
                    rest.next();
                    return;
                }
                // Lowering stores a zero where one is needed.
                (Op::Variable, &[_, ty, id, class, initializer])
                    if matches!(self.roles[initializer as usize], Role::Null { .. }) =>
                {
                    self.code.write(Op::Variable, &[&[ty, id, class]]);
                }
                _ => self.code.copy(instruction),
            }
        }
    }

    fn body(&mut self, rest: &mut Instructions<'_>) {
        // While in the first block of a loop's body: the block after the loop.
        let mut loop_exit = None;
        while let Some(instruction) = rest.next() {
            let words = instruction.0;
            match instruction.op() {
                Op::AccessChain => {
                    let class = if let Role::Moved(class) = self.roles[words[3] as usize] {
                        class
                    } else {
                        StorageClass::Function
                    };
                    let ty = self.retyped(words[1], class);
                    self.code.write(Op::AccessChain, &[&[ty], &words[2..]]);
                    continue;
                }
                Op::FunctionCall => {
                    if let Role::Stub(index) = self.roles[words[3] as usize]
                        && let FunctionPatch::Stub(stub) = &self.patch.functions[index as usize]
                    {
                        self.expand(stub, words[1], words[2], &words[4..]);
                        continue;
                    }
                }
                Op::LoopMerge => {
                    self.code.copy(instruction);
                    rest.take(2).for_each(|branch_or_label| self.code.copy(branch_or_label));
                    loop_exit = Some(words[1]);
                    continue;
                }
                Op::SelectionMerge if loop_exit.take().is_some_and(|exit| self.loop_test(words[1], exit, rest)) => {
                    continue;
                }
                Op::Label => loop_exit = None,
                Op::FAdd
                | Op::FSub
                | Op::FMul
                | Op::FDiv
                | Op::Dot
                | Op::VectorTimesScalar
                | Op::MatrixTimesVector
                | Op::VectorTimesMatrix
                | Op::MatrixTimesMatrix
                | Op::MatrixTimesScalar
                    if self.patch.is_precise =>
                {
                    self.decorations.write(Op::Decorate, &[&[words[2], Decoration::NoContraction as u32]]);
                }
                Op::FunctionEnd => return self.code.copy(instruction),
                _ => {}
            }
            self.code.copy(instruction);
        }
    }

    /// Turns `if (test) {} else { break; }` at the top of a loop into a branch straight to the loop's exit.
    fn loop_test(&mut self, merge: u32, exit: u32, rest: &mut Instructions<'_>) -> bool {
        let mut ahead = rest.clone();
        let (Some(test), Some(_label), Some(leave)) = (ahead.next(), ahead.next(), ahead.next()) else { return false };
        let is = |instruction: Instruction<'_>, op, index: usize, operand| {
            instruction.op() == op && instruction.0[index] == operand
        };
        let matches = is(test, Op::BranchConditional, 2, merge) && is(leave, Op::Branch, 1, exit);
        if matches {
            self.code.write(Op::BranchConditional, &[&[test.0[1], merge, exit]]);
            *rest = ahead;
        }
        matches
    }

    /// Takes back the load just written, and gives its pointer.
    fn unload(&mut self) -> u32 {
        let start = self.code.0.len() - LOAD_WORDS;
        debug_assert_eq!(self.code.0[start] & 0xFFFF, Op::Load as u32);
        let pointer = self.code.0[start + 3];
        self.code.0.truncate(start);
        pointer
    }

    fn expand(&mut self, stub: &Stub, ty: u32, id: u32, arguments: &[u32]) {
        let (first, rest) = match stub.first {
            FirstOperand::Value => (None, arguments),
            FirstOperand::Pointer => (Some(self.unload()), &arguments[1..]),
            FirstOperand::Image(placeholder) => {
                let image = self.fresh_id();
                self.code.write(Op::Image, &[&[self.images[placeholder], image, arguments[0]]]);
                (Some(image), &arguments[1..])
            }
            FirstOperand::Texel => {
                let (image, texel, pointer) =
                    (self.unload(), self.fresh_id(), self.pointer_type(StorageClass::Image, ty));
                self.code.write(Op::ImageTexelPointer, &[&[pointer, texel, image], &arguments[1..3]]);
                (Some(texel), &arguments[3..])
            }
        };
        let result: &[u32] = if stub.has_result { &[ty, id] } else { &[] };
        let extended = stub.extended.map(|instruction| [self.glsl_std, instruction as u32]);
        let (before, after) = rest.split_at(rest.len() - stub.literal.map_or(0, |literal| literal.arguments_after));
        let literal = stub.literal.map(|literal| literal.word);
        let extended = extended.as_ref().map_or(&[][..], |words| words);
        self.code.write(stub.op, &[result, extended, first.as_slice(), before, literal.as_slice(), after]);
    }
}
