//! Subgroup operations on doubles, in terms of those on words.

use spirv::BuiltIn;

use super::{Operand, words};
use crate::glsl::builtins::subgroups::{Combiner, Reach, SubgroupOperation as S};
use crate::glsl::operator::BinaryOperator;
use crate::glsl::types::Type;
use crate::lower::formula::{Formula, Operations, Term, at_most, both, less};
use crate::lower::subgroup::combine;
use crate::lower::{Lowerer, Value};
use crate::reflect::ScalarKind::Uint;

/// No subgroup has more, since a ballot has a bit for each.
const MOST_LANES: u32 = 128;

fn identity(combiner: Combiner) -> f64 {
    match combiner {
        Combiner::Multiply => 1.0,
        Combiner::Min => f64::INFINITY,
        Combiner::Max => f64::NEG_INFINITY,
        _ => 0.0,
    }
}

impl Lowerer<'_> {
    pub(in crate::lower) fn wide_subgroup_operation(
        &mut self,
        operation: S,
        value: Term,
        second: Option<Term>,
    ) -> Value {
        match operation {
            S::AllEqual => {
                let first = self.wide_subgroup_operation(S::BroadcastFirst, value, None);
                let agrees = self.binary(BinaryOperator::Equal, value.operand(), (first, value.1));
                self.subgroup_operation(S::All, Type::BOOL, &[Term(agrees, Type::BOOL)])
            }
            S::Combine(combiner, reach) => self.combine_lane_by_lane(combiner, reach, value, second),
            _ => self.map_components(value.1, &[value.operand()], &|lowerer, scalars: &[Operand]| {
                let operands: Vec<Term> = [words(scalars[0]).into()].into_iter().chain(second).collect();
                lowerer.subgroup_operation(operation, Type::WORD_PAIR, &operands)
            }),
        }
    }

    fn combine_lane_by_lane(&mut self, combiner: Combiner, reach: Reach, value: Term, cluster: Option<Term>) -> Value {
        const BALLOT: Type = Type::Vector(Uint, 4);
        let [own, size] = [BuiltIn::SubgroupLocalInvocationId, BuiltIn::SubgroupSize].map(|builtin| {
            let place = self.system_input(builtin, Type::UINT);
            Term(self.load(&place), Type::UINT)
        });
        let yes = Term(self.small(Type::BOOL, 1), Type::BOOL);
        let active = Term(self.subgroup_operation(S::Ballot, BALLOT, &[yes]), BALLOT);
        let neutral = self.filled(value.1, identity(combiner).to_bits());
        let total = self.variable_with((neutral, value.1));
        self.count_to(MOST_LANES, |lowerer, counter| {
            let lane = lowerer.term(Term(counter, Type::INT).to(Uint));
            let exists = lowerer.term(less(lane, size));
            lowerer.break_unless(exists.0);
            let theirs = Term(lowerer.wide_subgroup_operation(S::Shuffle, value, Some(lane)), value.1);
            let is_active =
                Term(lowerer.subgroup_operation(S::BallotBitExtract, Type::BOOL, &[active, lane]), Type::BOOL);
            let is_reached: Formula = match (reach, cluster) {
                (Reach::Inclusive, _) => at_most(lane, own),
                (Reach::Exclusive, _) => less(lane, own),
                (_, Some(cluster)) => less(lane ^ own, cluster),
                (_, None) => yes.into(),
            };
            let counts = lowerer.term(both(is_active, is_reached));
            let take = |lowerer: &mut Self| {
                let so_far = lowerer.loaded(total, value.1);
                let next = lowerer.term(combine(combiner, so_far, theirs));
                lowerer.store_pointer(total, next.0);
            };
            lowerer.branch(counts.0, take, |_| {});
        });
        self.load_pointer(total)
    }
}
