//! Patches the functions: stubs become their instructions, pointers follow their variables, and loops take the shape
//! that SPIRV-Cross writes as `for`.

use spirv::{Decoration, Op, StorageClass};

use super::FunctionPatch;
use super::apply::{Rewrite, Role};
use crate::lower::stub::{FirstOperand, Stub};
use crate::spirv::view;
use crate::spirv::words::Instructions;

/// The length of `OpLoad` as naga writes it.
const LOAD_WORDS: usize = 4;

impl Rewrite<'_> {
    pub(super) fn functions(&mut self, mut rest: Instructions<'_>) {
        let mut patches = self.patch.functions.iter().zip(0..);
        while let Some(header) = rest.next() {
            let view::Function { id, function_type, .. } = header.view();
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
            self.retyped(function_type, StorageClass::Private);
            self.code.copy(header);
            self.prelude(&mut rest);
            self.body(&mut rest);
        }
    }

    /// Copies the parameters and variables, and joins naga's block for them to the one after it.
    fn prelude(&mut self, rest: &mut Instructions<'_>) {
        while let Some(instruction) = rest.next() {
            if instruction.op() == Op::Branch {
                rest.next();
                return;
            }
            match instruction.try_view() {
                // Lowering stores a zero where one is needed.
                Some(view::Variable { ty, id, class, initializer: &[value] })
                    if matches!(self.role(value), Role::Null { .. }) =>
                {
                    self.code.write(Op::Variable, &[&[ty, id, class as u32]]);
                }
                _ => self.code.copy(instruction),
            }
        }
    }

    fn body(&mut self, rest: &mut Instructions<'_>) {
        // While in the first block of a loop's body: the block after the loop.
        let mut loop_exit = None;
        while let Some(instruction) = rest.next() {
            match instruction.op() {
                Op::AccessChain => {
                    let view::AccessChain { ty, id, base, indices } = instruction.view();
                    let class = if let Role::Moved(class) = self.role(base) { class } else { StorageClass::Function };
                    let ty = self.retyped(ty, class);
                    self.code.write(Op::AccessChain, &[&[ty, id, base], indices]);
                    continue;
                }
                Op::FunctionCall => {
                    let call: view::FunctionCall = instruction.view();
                    if let Role::Stub(index) = self.role(call.callee)
                        && let FunctionPatch::Stub(stub) = &self.patch.functions[index as usize]
                    {
                        self.expand(stub, call);
                        continue;
                    }
                }
                Op::LoopMerge => {
                    self.code.copy(instruction);
                    rest.take(2).for_each(|branch_or_label| self.code.copy(branch_or_label));
                    loop_exit = Some(instruction.view::<view::Merge>().merge);
                    continue;
                }
                Op::SelectionMerge
                    if loop_exit.take().is_some_and(|exit| self.loop_test(instruction.view(), exit, rest)) =>
                {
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
                    self.decorations.write(Op::Decorate, &[&[instruction.result(), Decoration::NoContraction as u32]]);
                }
                Op::FunctionEnd => return self.code.copy(instruction),
                _ => {}
            }
            self.code.copy(instruction);
        }
    }

    /// Turns `if (test) {} else { break; }` at the top of a loop into a branch straight to the loop's exit.
    fn loop_test(&mut self, view::Merge { merge }: view::Merge, exit: u32, rest: &mut Instructions<'_>) -> bool {
        let mut ahead = rest.clone();
        let (Some(test), Some(_label), Some(leave)) = (ahead.next(), ahead.next(), ahead.next()) else { return false };
        let (Some(view::BranchConditional { condition, accept, .. }), Some(view::Branch { target })) =
            (test.try_view(), leave.try_view())
        else {
            return false;
        };
        let matches = accept == merge && target == exit;
        if matches {
            self.code.write(Op::BranchConditional, &[&[condition, merge, exit]]);
            *rest = ahead;
        }
        matches
    }

    /// Takes back the load just written, and gives its pointer.
    fn unload(&mut self) -> u32 {
        let start = self.code.0.len() - LOAD_WORDS;
        let load = Instructions(&self.code.0[start..]).next().expect("a load was just written");
        debug_assert_eq!(load.op(), Op::Load);
        let view::Read { source: pointer, .. } = load.view();
        self.code.0.truncate(start);
        pointer
    }

    fn expand(&mut self, stub: &Stub, view::FunctionCall { ty, id, arguments, .. }: view::FunctionCall<'_>) {
        let (first, rest) = match (stub.first, arguments) {
            (FirstOperand::Value, _) => (None, arguments),
            (FirstOperand::Pointer, [_loaded, rest @ ..]) => (Some(self.unload()), rest),
            (FirstOperand::Image(placeholder), [sampler, rest @ ..]) => {
                let image = self.fresh_id();
                self.code.write(Op::Image, &[&[self.images[placeholder], image, *sampler]]);
                (Some(image), rest)
            }
            (FirstOperand::Texel, [_loaded, coordinate, sample, rest @ ..]) => {
                let (image, texel, pointer) =
                    (self.unload(), self.fresh_id(), self.pointer_type(StorageClass::Image, ty));
                self.code.write(Op::ImageTexelPointer, &[&[pointer, texel, image, *coordinate, *sample]]);
                (Some(texel), rest)
            }
            _ => unreachable!("a stub is called with the arguments that its first operand takes"),
        };
        let result: &[u32] = if stub.has_result { &[ty, id] } else { &[] };
        let extended = stub.extended.map(|instruction| [self.glsl_std, instruction as u32]);
        let (before, after) = rest.split_at(rest.len() - stub.literal.map_or(0, |literal| literal.arguments_after));
        let literal = stub.literal.map(|literal| literal.word);
        let extended = extended.as_ref().map_or(&[][..], |words| words);
        self.code.write(stub.op, &[result, extended, first.as_slice(), before, literal.as_slice(), after]);
    }
}
