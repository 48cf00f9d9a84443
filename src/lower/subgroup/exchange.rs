//! Exchanges through shared memory, where each invocation has one word. The whole work group must come to each.

use naga::{Block, Statement};
use spirv::{BuiltIn, StorageClass};

use super::emulated::identity;
use crate::device::{EMULATED_SUBGROUP_SIZE as SIZE, Limit};
use crate::glsl::builtins::subgroups::{Combiner, Reach};
use crate::glsl::types::Type;
use crate::lower::builder::Leaf;
use crate::lower::formula::*;
use crate::lower::patch::Decorations;
use crate::lower::place::Index;
use crate::lower::{Lowerer, Value};
use crate::names;
use crate::reflect::ScalarKind;

/// Invocations by their index in the work group, from `first` up to but not including `end`.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    first: Term,
    end: Term,
}

pub(in crate::lower) fn combine(combiner: Combiner, left: Term, right: Term) -> Formula {
    match combiner {
        Combiner::Add => left + right,
        Combiner::Multiply => left * right,
        Combiner::Min => min(left, right),
        Combiner::Max => max(left, right),
        Combiner::And => left & right,
        Combiner::Or => left | right,
        Combiner::Xor => left ^ right,
    }
}

impl Lowerer<'_> {
    pub(super) fn invocations_in_group(&self) -> u32 {
        self.module.layout.local_size.unwrap_or([1; 3]).iter().product()
    }

    pub(super) fn index_in_group(&mut self) -> Term {
        let place = self.system_input(BuiltIn::LocalInvocationIndex, Type::UINT);
        Term(self.load(&place), Type::UINT)
    }

    fn scratch_len(&self) -> u32 {
        self.invocations_in_group().next_multiple_of(SIZE)
    }

    /// The shared memory that exchanges may take.
    pub(in crate::lower) fn subgroup_scratch_bytes(&self) -> u32 {
        if self.subgroups.form == super::Form::Lockstep { 4 * self.scratch_len() } else { 0 }
    }

    fn scratch_word(&mut self, index: impl Into<Formula>) -> Value {
        let scratch = self.subgroups.scratch.unwrap_or_else(|| {
            let (word, len) = (self.naga_type(Type::UINT), self.scratch_len());
            self.spend_own(Limit::SharedBytes, 4 * len, "the emulation of subgroups");
            let (ty, name) = (self.nested_arrays(word, &[len]), format!("{}Lanes", names::PREFIX));
            self.add_global(ty, StorageClass::Workgroup, Some(name), Decorations::new())
        });
        self.subgroups.scratch = Some(scratch);
        let (array, index) = (self.leaf(Leaf::Global(scratch)), self.term(index));
        self.access(array, Index::Computed(index.0, Type::UINT))
    }

    fn load_word(&mut self, index: impl Into<Formula>) -> Term {
        let pointer = self.scratch_word(index);
        self.loaded(pointer, Type::UINT)
    }

    /// Shows a word to the others for as long as `read` runs. Only an active invocation reads.
    fn exchange(&mut self, word: Term, read: impl FnOnce(&mut Self) -> Term) -> Term {
        let index = self.index_in_group();
        let (own, result) = (self.scratch_word(index), self.variable_with(word.operand()));
        self.store_pointer(own, word.0);
        self.barrier();
        self.if_active(|lowerer| {
            let value = read(lowerer);
            lowerer.store_pointer(result, value.0);
        });
        self.barrier();
        self.loaded(result, Type::UINT)
    }

    pub(super) fn word_in_shared_lane(&mut self, word: Term, lane: Term) -> Term {
        let source = (self.index_in_group() & !(SIZE - 1)) | lane;
        self.exchange(word, |lowerer| lowerer.load_word(source))
    }

    pub(super) fn lanes_within(&mut self, reach: Reach, cluster: Option<Term>) -> Lanes {
        let index = self.index_in_group();
        let size = self.term(cluster.map_or(SIZE.into(), |cluster| min(cluster, SIZE)));
        let first = self.term(index - (index & (size - 1u32)));
        let end = match reach {
            Reach::Whole | Reach::Cluster => min(first + size, self.invocations_in_group()),
            Reach::Inclusive => index + 1u32,
            Reach::Exclusive => index.into(),
        };
        Lanes { first, end: self.term(end) }
    }

    pub(super) fn combine_shared(&mut self, combiner: Combiner, scalar: Term, lanes: Lanes) -> Term {
        let kind = if scalar.kind() == ScalarKind::Bool { ScalarKind::Uint } else { scalar.kind() };
        let neutral = self.term(identity(combiner, scalar.kind()));
        let (neutral, own, active) = (self.scalar_as_word(neutral), self.scalar_as_word(scalar), self.is_active());
        let shown = self.term(choose(active, own, neutral));
        let word = self.exchange(shown, |lowerer| {
            let total = lowerer.variable_with(neutral.operand());
            lowerer.for_each_lane(lanes, |lowerer, index| {
                let words = [lowerer.loaded(total, Type::UINT), lowerer.load_word(index)];
                let [left, right] = words.map(|word| lowerer.with_bits_as(word, kind));
                let both = lowerer.with_bits_as(combine(combiner, left, right), ScalarKind::Uint);
                lowerer.store_pointer(total, both.0);
            });
            lowerer.loaded(total, Type::UINT)
        });
        self.word_as_scalar(word, scalar.kind())
    }

    fn for_each_lane(&mut self, lanes: Lanes, visit: impl FnOnce(&mut Self, Term)) {
        let counter = self.variable_with(lanes.first.operand());
        let body = self.block(|lowerer| {
            let index = lowerer.loaded(counter, Type::UINT);
            let is_inside = lowerer.term(less(index, lanes.end));
            lowerer.break_unless(is_inside.0);
            let index = lowerer.loaded(counter, Type::UINT);
            visit(lowerer, index);
            let next = lowerer.term(index + 1u32);
            lowerer.store_pointer(counter, next.0);
        });
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
    }

    /// Whether any invocation of the whole work group is active.
    pub(super) fn is_any_active(&mut self) -> Term {
        let set_flag = |lowerer: &mut Self, value: u32| {
            let (flag, value) = (lowerer.scratch_word(0u32), lowerer.term(value));
            lowerer.store_pointer(flag, value.0);
        };
        set_flag(self, 0);
        self.barrier();
        self.if_active(|lowerer| set_flag(lowerer, 1));
        self.barrier();
        let flag = self.load_word(0u32);
        let result = self.variable_with(flag.operand());
        self.barrier();
        let flag = self.loaded(result, Type::UINT);
        self.term(differs(flag, 0u32))
    }
}
