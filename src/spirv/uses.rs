//! Who uses each value: the one walk over a module that every pass starts from.

use spirv::{GlslStd450Op, Op};

use super::instruction::string_starts_with;
use super::{Handle, Id, Instruction, Module, Section, operands};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) at: Handle,
    pub(super) operand: usize,
}

impl Use {
    /// Whether it is the first operand: what a load, a store, a chain, a copy or an extract works on.
    pub(super) fn is_subject(self) -> bool {
        self.operand == 0
    }
}

/// The uses of every id at the time that it was made. Names, decorations, interface lists and the debug
/// information about a global do not count.
pub(crate) struct Uses {
    /// By id: its first link.
    first: Vec<Option<u32>>,
    /// A use, and the next link of the same id.
    links: Vec<(Use, Option<u32>)>,
}

impl Uses {
    pub(crate) fn new(module: &Module) -> Self {
        let mut found = Vec::with_capacity(module.nodes.len() * 2);
        for (at, instruction) in module.section(Section::Decorations) {
            // Such as `CounterBuffer`, whose argument is another variable.
            if instruction.op == Op::DecorateId {
                let operands::Decorate { arguments, .. } = instruction.view();
                let end = instruction.operands.len();
                found.extend((end - arguments.len()..end).map(|operand| (Use { at, operand }, None)));
            }
        }
        for (at, instruction) in module.section(Section::Globals).chain(module.section(Section::Functions)) {
            if !module.is_irrelevant_debug_information(instruction) {
                instruction.visit_ids(|operand| found.push((Use { at, operand }, None)));
            }
        }
        let mut first = vec![None; module.definitions.len()];
        for (link, (used, next)) in found.iter_mut().enumerate().rev() {
            if let Some(head) = first.get_mut(module[used.at].operands[used.operand] as usize) {
                *next = head.replace(link as u32);
            }
        }
        Self { first, links: found }
    }

    /// In the module's order.
    pub(crate) fn of(&self, id: Id) -> impl Iterator<Item = Use> {
        let first = self.first.get(id.0 as usize).copied().flatten();
        std::iter::successors(first, |&link| self.links[link as usize].1).map(|link| self.links[link as usize].0)
    }
}

/// The numbers of instructions in both of the debug information sets.
const DEBUG_GLOBAL_VARIABLE: u32 = 18;
const DEBUG_DECLARE: u32 = 28;
const DEBUG_VALUE: u32 = 29;

impl Module {
    /// The number of an extended instruction, if it belongs to a set whose name starts like one of these.
    fn extended_op(&self, instruction: &Instruction, sets: &[&str]) -> Option<u32> {
        let operands::ExtInst { set, number, .. } = instruction.try_view()?;
        let operands::ExtInstImport { name } = self.definition(set)?.try_view()?;
        sets.iter().any(|set| string_starts_with(name, set)).then_some(number)
    }

    pub(crate) fn glsl_op(&self, instruction: &Instruction) -> Option<GlslStd450Op> {
        GlslStd450Op::from_u32(self.extended_op(instruction, &["GLSL.std.450"])?)
    }

    fn debug_op(&self, instruction: &Instruction) -> Option<u32> {
        self.extended_op(instruction, &["NonSemantic.Shader.DebugInfo.", "OpenCL.DebugInfo."])
    }

    /// Debug information that names no value in a function. Its literals could be mistaken for ids.
    fn is_irrelevant_debug_information(&self, instruction: &Instruction) -> bool {
        self.debug_op(instruction).is_some_and(|op| op != DEBUG_DECLARE && op != DEBUG_VALUE)
    }

    /// The variable that a `DebugGlobalVariable` is about.
    pub(super) fn described_variable(&self, instruction: &Instruction) -> Option<Id> {
        self.debug_op(instruction).filter(|&op| op == DEBUG_GLOBAL_VARIABLE)?;
        match *instruction.view::<operands::ExtInst>().arguments {
            [_name, _ty, _source, _line, _column, _scope, _linkage_name, variable, ..] => Some(Id(variable)),
            _ => None,
        }
    }

    /// How a message refers to the instruction that makes a use.
    pub(crate) fn describe_use(&self, used: Use) -> String {
        match self.glsl_op(&self[used.at]) {
            Some(op) => format!("{op:?}"),
            None => format!("Op{:?}", self[used.at].op),
        }
    }
}
