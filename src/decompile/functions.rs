//! Functions: their parameters, their blocks, and the values that must be declared at their start.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Op, StorageClass};

use super::values::Value;
use super::{Writer, Written, refuse, result_of};
use crate::spirv::{Id, Instruction};

pub(super) struct Block<'a> {
    pub label: Id,
    pub code: Vec<&'a Instruction>,
    /// `OpSelectionMerge` or `OpLoopMerge`.
    pub merge: Option<&'a Instruction>,
    pub terminator: &'a Instruction,
}

/// What is known of the function at hand.
#[derive(Default)]
pub(super) struct Body<'a> {
    /// Those that have yet to be written. None is written twice.
    pub blocks: FxHashMap<Id, Block<'a>>,
    /// The values that are used outside their block, and so perhaps outside its braces.
    pub hoisted: FxHashSet<Id>,
    /// For each block, the `OpPhi`s that it gives a value, and those values.
    pub phis: FxHashMap<Id, Vec<(Id, Id)>>,
    /// The blocks that some branch so far leads to.
    pub reached: FxHashSet<Id>,
    /// The continue targets that a `continue` has been written for.
    pub continued: FxHashSet<Id>,
    /// How often a loop has been left from inside a `switch`, by its merge block.
    pub escapes: FxHashMap<Id, u32>,
    /// The outputs that `main` starts by setting, since GLSL gives them no initializers.
    pub output_initializers: Vec<(Id, Rc<str>)>,
}

/// The operands that may be values, each with the block that needs it. An `OpPhi`'s are read in the blocks before it.
fn operands_of(instruction: &Instruction, block: Id) -> impl Iterator<Item = (Id, Id)> {
    let step = if instruction.op == Op::Phi { 2 } else { 1 };
    instruction
        .operands
        .chunks_exact(step)
        .map(move |words| (Id(words[0]), words.get(1).map_or(block, |&parent| Id(parent))))
}

impl<'a> Writer<'a> {
    pub(super) fn function_name(&self, function: Id) -> String {
        if function == self.entry.function { "main".to_owned() } else { format!("f{}", function.0) }
    }

    /// The first is the entry point.
    pub(super) fn functions(&mut self, functions: &[Id]) -> Written {
        let signatures = functions.iter().map(|&function| self.signature(function)).collect::<Written<Vec<_>>>()?;
        signatures.iter().try_for_each(|signature| self.line(format_args!("{signature};")))?;
        for (&function, signature) in functions.iter().zip(signatures) {
            self.line(format_args!("{signature} {{"))?;
            for (output, value) in std::mem::take(&mut self.body).output_initializers {
                self.line(format_args!("{} = {value};", self.text(output)?))?;
            }
            self.function_body(function)?;
            self.line("}")?;
        }
        Ok(())
    }

    fn signature(&mut self, function: Id) -> Written<String> {
        let header = self.module.definition(function).filter(|header| header.op == Op::Function);
        let Some(result) = header.and_then(|header| header.result_type) else {
            return refuse(format_args!("{function} is not a function"));
        };
        let mut parameters = Vec::new();
        for (_, parameter) in self.module.body(function).filter(|(_, code)| code.op == Op::FunctionParameter) {
            let (id, ty) = result_of(parameter)?;
            let type_name = match self.pointer(ty) {
                Ok((StorageClass::Function | StorageClass::Private, pointee)) => {
                    format!("inout {}", self.ty(pointee)?.name())
                }
                Ok((StorageClass::UniformConstant, pointee)) => self.ty(pointee)?.name(),
                Ok((StorageClass::AtomicCounter, pointee)) => format!("atomic_uint{}", self.ty(pointee)?.dimensions),
                Ok((class, _)) => {
                    return refuse(format_args!("a pointer into {class:?} storage cannot be a parameter"));
                }
                Err(_) => self.ty(ty)?.name(),
            };
            self.spend(type_name.len())?;
            parameters.push(format!("{type_name} v{}", id.0));
            self.set_value(id, Value::new(format_args!("v{}", id.0), ty))?;
        }
        Ok(format!("{} {}({})", self.ty(result)?.name(), self.function_name(function), parameters.join(", ")))
    }

    fn function_body(&mut self, function: Id) -> Written {
        let blocks = self.blocks_of(function)?;
        let Some(first) = blocks.first().map(|block| block.label) else { return refuse("a function has no body") };
        self.find_hoisted(&blocks);
        for &instruction in blocks.iter().flat_map(|block| &block.code) {
            let Some((id, ty)) = instruction.result.zip(instruction.result_type) else { continue };
            if self.body.hoisted.contains(&id) && !self.is_pasted(ty) {
                self.line(format_args!("{} v{};", self.declared_type(id, ty)?, id.0))?;
            }
            if instruction.op == Op::Phi {
                self.line(format_args!("{} p{};", self.ty(ty)?.name(), id.0))?;
                operands_of(instruction, first)
                    .for_each(|(value, parent)| self.body.phis.entry(parent).or_default().push((id, value)));
            }
        }
        self.body.blocks = blocks.into_iter().map(|block| (block.label, block)).collect();
        self.statements_from(first)
    }

    fn blocks_of(&self, function: Id) -> Written<Vec<Block<'a>>> {
        let is_code = |op| !matches!(op, Op::FunctionParameter | Op::Line | Op::NoLine | Op::Nop);
        let code: Vec<_> = self.module.body(function).map(|(_, code)| code).filter(|code| is_code(code.op)).collect();
        let block = |run: &[&'a Instruction]| {
            let [&Instruction { op: Op::Label, result: Some(label), .. }, ref code @ .., terminator] = *run else {
                return refuse("a block lacks its label or its last instruction");
            };
            let merge = code.last().copied().filter(|last| matches!(last.op, Op::SelectionMerge | Op::LoopMerge));
            Ok(Block { label, code: code[..code.len() - usize::from(merge.is_some())].to_vec(), merge, terminator })
        };
        code.chunk_by(|_, next| next.op != Op::Label).map(block).collect()
    }

    /// A literal that looks like an id only hoists a value needlessly. The first block has no braces of its own.
    fn find_hoisted(&mut self, blocks: &[Block<'_>]) {
        let results = |block: &Block<'_>| {
            block.code.iter().filter_map(|code| Some((code.result?, block.label))).collect::<Vec<_>>()
        };
        let homes: FxHashMap<Id, Id> = blocks.iter().skip(1).flat_map(results).collect();
        // Backwards, since text that is pasted in another block takes its operands there.
        for block in blocks.iter().rev() {
            for &instruction in block.code.iter().chain([&block.terminator]).rev() {
                let result = instruction.result.zip(instruction.result_type);
                let travels = result.is_some_and(|(id, ty)| self.is_pasted(ty) && self.body.hoisted.contains(&id));
                for (operand, user) in operands_of(instruction, block.label) {
                    if homes.get(&operand).is_some_and(|&home| home != user || travels) {
                        self.body.hoisted.insert(operand);
                    }
                }
            }
        }
    }
}
