//! One instruction, and which of its words are ids.

use std::fmt;
use std::sync::LazyLock;

use rspirv::grammar::{self, LogicalOperand, OperandKind, OperandQuantifier};
use smallvec::SmallVec;
use spirv::Op;

use super::view::View;

/// The name of a type, value, function or label within its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Id(pub(crate) u32);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instruction {
    pub(crate) op: Op,
    pub(crate) result_type: Option<Id>,
    pub(crate) result: Option<Id>,
    /// The words after the result.
    pub(crate) operands: SmallVec<[u32; 4]>,
}

impl Instruction {
    /// An instruction with no result.
    pub(crate) fn new(op: Op, operands: impl IntoIterator<Item = u32>) -> Self {
        Self { op, result_type: None, result: None, operands: operands.into_iter().collect() }
    }

    /// Makes it another operation with the same result.
    pub(crate) fn rewrite(&mut self, op: Op, operands: impl IntoIterator<Item = u32>) {
        self.op = op;
        self.operands = operands.into_iter().collect();
    }

    /// Its [`operands`](super::operands) by name. The view must be one for its opcode.
    pub(crate) fn view<'a, V: View<'a>>(&'a self) -> V {
        debug_assert!(V::describes(self.op), "Op{:?} has other operands", self.op);
        V::read(&self.operands)
    }

    /// Its operands by name, if the view is one for its opcode.
    pub(crate) fn try_view<'a, V: View<'a>>(&'a self) -> Option<V> {
        V::describes(self.op).then(|| self.view())
    }

    /// The id at a position that [`Self::visit_ids`] gave.
    pub(super) fn id(&self, operand: usize) -> Id {
        Id(self.operands[operand])
    }

    pub(super) fn write(&self, words: &mut Vec<u32>) {
        let start = words.len();
        words.push(self.op as u32);
        words.extend(self.result_type.map(|id| id.0));
        words.extend(self.result.map(|id| id.0));
        words.extend_from_slice(&self.operands);
        words[start] |= ((words.len() - start) as u32) << 16;
    }

    /// Calls `visit` with the position of each operand that may name a type or a value, and tells whether all the
    /// required operands are there. Switch targets and the scopes in a memory access are not visited.
    pub(super) fn visit_ids(&self, mut visit: impl FnMut(usize)) -> bool {
        let (op, mut position) = match (self.op, self.operands.first()) {
            (Op::SpecConstantOp, Some(&inner)) => (inner, 1),
            _ => (self.op as u32, 0),
        };
        let Some(syntax) = Syntax::of(op) else { return false };
        let len = self.operands.len();
        // After an enumerant, whose parameters vary, operands can still be counted but not told apart.
        let mut in_step = true;
        for operand in syntax.operands {
            let end = match (operand.quantifier, operand.kind) {
                (OperandQuantifier::One, _) if position >= len => return false,
                _ if position >= len => break,
                (_, OperandKind::LiteralString) => match string_len(&self.operands[position..]) {
                    Some(words) => position + words,
                    None => return false,
                },
                (OperandQuantifier::ZeroOrMore, _) => len,
                _ => position + 1,
            };
            match operand.kind {
                _ if !in_step => {}
                OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics => {
                    (position..end).for_each(&mut visit);
                }
                OperandKind::PairIdRefIdRef => (position..end).for_each(&mut visit),
                OperandKind::PairIdRefLiteralInteger => (position..end).step_by(2).for_each(&mut visit),
                OperandKind::ImageOperands => (end..len).for_each(&mut visit),
                OperandKind::Decoration | OperandKind::ExecutionMode
                    if matches!(self.op, Op::DecorateId | Op::ExecutionModeId) =>
                {
                    (end..len).for_each(&mut visit);
                }
                OperandKind::MemoryAccess => in_step = false,
                _ => {}
            }
            position = end;
        }
        true
    }
}

/// A string as operands.
pub(super) fn string_words(text: &str) -> impl Iterator<Item = u32> {
    (0..=text.len() / 4).map(|word| {
        u32::from_le_bytes(std::array::from_fn(|byte| text.as_bytes().get(word * 4 + byte).copied().unwrap_or(0)))
    })
}

fn string_bytes(words: &[u32]) -> impl Iterator<Item = u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
}

/// The string that these operands start with.
pub(crate) fn read_string(words: &[u32]) -> String {
    String::from_utf8_lossy(&string_bytes(words).collect::<Vec<_>>()).into_owned()
}

pub(super) fn string_starts_with(words: &[u32], text: &str) -> bool {
    string_bytes(words).take(text.len()).eq(text.bytes())
}

/// How many of these operands their first string takes, if it ends.
pub(crate) fn string_len(words: &[u32]) -> Option<usize> {
    let last = words.iter().position(|word| word.to_le_bytes().contains(&0))?;
    Some(last + 1)
}

/// What Khronos's grammar says of an opcode.
#[derive(Clone, Copy)]
pub(super) struct Syntax {
    pub(super) op: Op,
    pub(super) has_result_type: bool,
    pub(super) has_result: bool,
    operands: &'static [LogicalOperand],
}

impl Syntax {
    pub(super) fn of(opcode: u32) -> Option<Self> {
        // rspirv's own look-up is a linear search.
        static BY_OPCODE: LazyLock<Vec<Option<&grammar::Instruction<'static>>>> = LazyLock::new(|| {
            let mut table = Vec::new();
            for entry in grammar::INSTRUCTION_TABLE.iter() {
                table.resize(table.len().max(entry.opcode as usize + 1), None);
                table[entry.opcode as usize] = Some(entry);
            }
            table
        });
        let entry = (*BY_OPCODE.get(opcode as usize)?)?;
        let has = |kind| entry.operands.iter().take(2).any(|operand| operand.kind == kind);
        let (has_result_type, has_result) = (has(OperandKind::IdResultType), has(OperandKind::IdResult));
        let operands = &entry.operands[usize::from(has_result_type) + usize::from(has_result)..];
        Some(Self { op: entry.opcode, has_result_type, has_result, operands })
    }
}
