//! Loops: the shader's own, and those that walk a long array.

use naga::{BinaryOperator, Block, Span, Statement as Naga};
use spirv::StorageClass;

use super::builder::Leaf;
use super::patch::Decorations;
use super::place::Index;
use super::{Lowerer, Value};
use crate::arena::{Id, List};
use crate::glsl::tree::{Expression, Statement};
use crate::glsl::types::Type;

/// The most expressions in a loop's step or last test that SPIRV-Cross may write again at each `continue`.
const MOST_REPEATED: usize = 32;

/// What runs between two rounds of a loop.
struct Step {
    block: Block,
    break_if: Option<Value>,
}

fn has_branches(block: &Block) -> bool {
    block.iter().any(|statement| matches!(statement, Naga::If { .. } | Naga::Switch { .. } | Naga::Loop { .. }))
}

fn has_calls(block: &Block) -> bool {
    block.iter().any(|statement| matches!(statement, Naga::Call { .. }))
}

impl Lowerer<'_> {
    pub(super) fn test_first_loop(
        &mut self,
        condition: Option<Id<Expression>>,
        step: Option<Id<Expression>>,
        body: List<Statement>,
    ) {
        let round = |lowerer: &mut Self| {
            if let Some(condition) = condition.and_then(|condition| lowerer.loop_test(condition)) {
                lowerer.break_unless(condition);
            }
            lowerer.statements(body);
        };
        self.repeat(round, |lowerer| {
            step.into_iter().for_each(|step| lowerer.discard(step));
            None
        });
    }

    pub(super) fn test_last_loop(&mut self, body: List<Statement>, condition: Id<Expression>) {
        let round = |lowerer: &mut Self| {
            lowerer.statements(body);
        };
        self.facts.branches += 1;
        self.repeat(round, |lowerer| lowerer.loop_test(condition).map(|again| lowerer.not(again)));
    }

    /// A loop in which `visit` gets each index of `array`.
    pub(super) fn for_each_index(&mut self, array: Type, visit: impl FnOnce(&mut Self, Index)) {
        let len = self.types.part_count(array).unwrap_or(0);
        self.count_to(len, |lowerer, index| visit(lowerer, Index::Computed(index, Type::INT)));
    }

    /// A loop in which `visit` gets each `int` below `len`.
    pub(super) fn count_to(&mut self, len: u32, visit: impl FnOnce(&mut Self, Value)) {
        let [first, step, end] = [0, 1, len].map(|value| self.small(Type::INT, value));
        let counter = self.variable_with((first, Type::INT));
        let round = |lowerer: &mut Self| {
            let index = lowerer.load_pointer(counter);
            let goes_on = lowerer.naga_binary(BinaryOperator::Less, index, end);
            lowerer.break_unless(goes_on);
            let index = lowerer.load_pointer(counter);
            visit(lowerer, index);
        };
        self.repeat(round, |lowerer| {
            let index = lowerer.load_pointer(counter);
            let next = lowerer.naga_binary(BinaryOperator::Add, index, step);
            lowerer.store_pointer(counter, next);
            None
        });
    }

    /// None if the test always holds.
    fn loop_test(&mut self, condition: Id<Expression>) -> Option<Value> {
        (self.module.scalar(condition) != Some(1)).then(|| self.value(condition))
    }

    /// `between` follows each `round` and each `continue`, and may give a condition that ends the loop.
    fn repeat(&mut self, round: impl FnOnce(&mut Self), between: impl FnOnce(&mut Self) -> Option<Value>) {
        let outer_continues = std::mem::take(&mut self.builder.loop_continues);
        let mut body = self.block(round);
        let continues = std::mem::replace(&mut self.builder.loop_continues, outer_continues);

        let (start, mut break_if) = (self.builder.function.expressions.len(), None);
        let mut continuing = self.block(|lowerer| break_if = between(lowerer));
        let is_long = self.builder.function.expressions.len() - start > MOST_REPEATED;
        let needs_simple_step = self.target.workarounds.simple_loop_steps;
        // A function cannot return from a continuing block, as it must at a barrier of a folded group.
        let may_wait = self.group.is_folded() && (has_branches(&continuing) || has_calls(&continuing));
        if may_wait || needs_simple_step && (continues && is_long || has_branches(&continuing)) {
            let step = Step { block: std::mem::take(&mut continuing), break_if: break_if.take() };
            body.splice(..0, self.before_later_rounds(step));
        } else if needs_simple_step && self.stores_to_a_part(&continuing) {
            continuing.splice(..0, self.idle_store());
        }
        self.push(Naga::Loop { body, continuing, break_if });
    }

    /// The start of a loop's body that runs the step in every round but the first.
    ///
    /// SPIRV-Cross would otherwise write all of the step again at each `continue`, and may fail on a branch in one
    /// that no round reaches.
    fn before_later_rounds(&mut self, Step { mut block, break_if }: Step) -> Block {
        if let Some(condition) = break_if {
            let accept = Block::from_vec(vec![Naga::Break]);
            block.push(Naga::If { condition, accept, reject: Block::new() }, Span::UNDEFINED);
        }
        let [no, yes] = [0, 1].map(|value| self.small(Type::BOOL, value));
        let has_begun = self.variable_with((no, Type::BOOL));
        self.facts.branches += 1;
        self.block(|lowerer| {
            let condition = lowerer.load_pointer(has_begun);
            lowerer.push(Naga::If { condition, accept: block, reject: Block::new() });
            lowerer.store_pointer(has_begun, yes);
        })
    }

    /// A store to a global that nothing reads.
    ///
    /// SPIRV-Cross may pass over a continuing block, yet looks up each of its stores to learn whether the function is
    /// pure, and fails on one to a part of a variable. It stops looking at a store to a global.
    fn idle_store(&mut self) -> Block {
        let ty = self.naga_type(Type::BOOL);
        let global = self.add_global(ty, StorageClass::Private, None, Decorations::new());
        self.block(|lowerer| {
            let (pointer, value) = (lowerer.leaf(Leaf::Global(global)), lowerer.small(Type::BOOL, 0));
            lowerer.store_pointer(pointer, value);
        })
    }

    fn stores_to_a_part(&self, block: &Block) -> bool {
        let is_part = |pointer: Value| {
            let pointer = &self.builder.function.expressions[pointer];
            matches!(pointer, naga::Expression::Access { .. } | naga::Expression::AccessIndex { .. })
        };
        block.iter().any(|statement| matches!(*statement, Naga::Store { pointer, .. } if is_part(pointer)))
    }
}
