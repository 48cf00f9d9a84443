//! Every operation in terms of two, which each form has in its own way: reading another lane, and combining lanes.

use spirv::BuiltIn;

use super::Form;
use crate::device::EMULATED_SUBGROUP_SIZE;
use crate::essl_templates::polyfills;
use crate::glsl::builtins::subgroups::{Combiner, Reach};
use crate::glsl::builtins::{BuiltinFunction as F, SubgroupOperation as S};
use crate::glsl::operator::BinaryOperator;
use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::reflect::ScalarKind::{self, Bool, Int, Uint};

/// Combining this with a value gives the value.
pub(super) fn identity(combiner: Combiner, kind: ScalarKind) -> Formula {
    let bits = match (combiner, kind) {
        (Combiner::Add | Combiner::Or | Combiner::Xor, _) | (Combiner::Max, Uint) => 0,
        (Combiner::Multiply, Int | Uint) | (Combiner::And, Bool) => 1,
        (Combiner::And, _) | (Combiner::Min, Uint) => u32::MAX,
        (Combiner::Min, Int) => i32::MAX.cast_unsigned(),
        (Combiner::Max, Int) => i32::MIN.cast_unsigned(),
        (Combiner::Multiply, _) => 1f32.to_bits(),
        (Combiner::Min, _) => f32::INFINITY.to_bits(),
        (Combiner::Max, _) => f32::NEG_INFINITY.to_bits(),
    };
    Formula::Constant(Type::Scalar(kind), [bits; 4])
}

fn mask(low_word: Formula) -> Formula {
    join([low_word, 0u32.into(), 0u32.into(), 0u32.into()])
}

impl Lowerer<'_> {
    fn subgroup_size(&self) -> u32 {
        match self.subgroups.form {
            Form::Lockstep => EMULATED_SUBGROUP_SIZE,
            Form::Quads => 4,
            Form::Single | Form::Native => 1,
        }
    }

    pub(super) fn own_lane(&mut self) -> Term {
        match self.subgroups.form {
            Form::Lockstep => {
                let index = self.index_in_group();
                self.term(index & (EMULATED_SUBGROUP_SIZE - 1))
            }
            Form::Quads => self.lane_in_quad(),
            Form::Single | Form::Native => self.term(0u32),
        }
    }

    fn own_bit(&mut self) -> Term {
        let lane = self.own_lane();
        self.term(Formula::from(1u32) << lane)
    }

    /// A bit for each lane within reach.
    fn lane_bits(&mut self, reach: Reach) -> Formula {
        match reach {
            Reach::Inclusive => (self.own_bit() << 1u32) - 1u32,
            Reach::Exclusive => self.own_bit() - 1u32,
            Reach::Whole | Reach::Cluster => (u32::MAX >> (u32::BITS - self.subgroup_size())).into(),
        }
    }

    pub(super) fn emulated_input(&mut self, builtin: BuiltIn) -> Term {
        let formula = match builtin {
            BuiltIn::SubgroupSize => self.subgroup_size().into(),
            BuiltIn::SubgroupLocalInvocationId => self.own_lane().into(),
            BuiltIn::SubgroupId => self.index_in_group() / self.subgroup_size(),
            BuiltIn::NumSubgroups => self.invocations_in_group().div_ceil(self.subgroup_size()).into(),
            BuiltIn::SubgroupEqMask => mask(self.own_bit().into()),
            BuiltIn::SubgroupLeMask => mask(self.lane_bits(Reach::Inclusive)),
            BuiltIn::SubgroupLtMask => mask(self.lane_bits(Reach::Exclusive)),
            BuiltIn::SubgroupGeMask => mask(self.lane_bits(Reach::Whole) ^ self.lane_bits(Reach::Exclusive)),
            _ => mask(self.lane_bits(Reach::Whole) ^ self.lane_bits(Reach::Inclusive)),
        };
        let value = self.term(formula);
        // The shader may index with it, and naga refuses a constant that is out of range.
        if self.is_constant(value.0) { Term(self.through_variable(value.operand()), value.1) } else { value }
    }

    pub(super) fn emulated_operation(&mut self, operation: S, operands: &[Term]) -> Term {
        let Some(&value) = operands.first() else {
            let (first, own) = (self.first_active_lane(), self.own_lane());
            return self.term(equal(first, own));
        };
        let lane = match operation {
            S::Broadcast | S::Shuffle => operands[1].into(),
            S::BroadcastFirst => return self.first_active_value(value),
            S::ShuffleXor => self.own_lane() ^ operands[1],
            S::ShuffleUp => self.own_lane() - operands[1],
            S::ShuffleDown => self.own_lane() + operands[1],
            S::QuadBroadcast => (self.own_lane() & !3u32) | operands[1],
            S::QuadSwap(swap) => self.own_lane() ^ (swap as u32 + 1),
            _ => return self.gathering_operation(operation, value, operands.get(1).copied()),
        };
        let lane = self.term(lane & (self.subgroup_size() - 1));
        self.value_in_lane(value, lane)
    }

    fn gathering_operation(&mut self, operation: S, value: Term, second: Option<Term>) -> Term {
        let formula = match operation {
            S::Combine(combiner, reach) => return self.across_lanes(combiner, reach, value, second),
            S::All => return self.across_lanes(Combiner::And, Reach::Whole, value, None),
            S::Any => return self.across_lanes(Combiner::Or, Reach::Whole, value, None),
            S::AllEqual => {
                let first = self.first_active_value(value);
                let agrees = Term(self.binary(BinaryOperator::Equal, value.operand(), first.operand()), Type::BOOL);
                return self.across_lanes(Combiner::And, Reach::Whole, agrees, None);
            }
            S::Ballot => {
                let own = self.own_bit();
                let vote = self.term(choose(value, own, 0u32));
                mask(self.across_lanes(Combiner::Or, Reach::Whole, vote, None).into())
            }
            S::InverseBallot => differs(value.lane(0) & self.own_bit(), 0u32),
            S::BallotBitExtract => differs((value.lane(0) >> second.expect("it takes an index")) & 1u32, 0u32),
            S::BallotBitCount(reach) => self.of_ballot(F::BitCount, value, reach),
            S::BallotFindLsb => self.of_ballot(F::FindLsb, value, Reach::Whole),
            S::BallotFindMsb => self.of_ballot(F::FindMsb, value, Reach::Whole),
            _ => unreachable!("the others read one lane"),
        };
        self.term(formula)
    }

    fn of_ballot(&mut self, function: F, ballot: Term, reach: Reach) -> Formula {
        if !self.target.features.bit_functions {
            polyfills::define(function, 1, &mut self.polyfills);
        }
        let bits = ballot.lane(0) & self.lane_bits(reach);
        let bits = self.term(bits);
        Term(self.pure_builtin(function, Type::INT, [bits.operand()].into_iter().collect()), Type::INT).to(Uint)
    }

    fn first_active_lane(&mut self) -> Term {
        let lane = self.own_lane();
        self.across_lanes(Combiner::Min, Reach::Whole, lane, None)
    }

    fn first_active_value(&mut self, value: Term) -> Term {
        if self.subgroups.form != Form::Lockstep {
            return value;
        }
        let first = self.first_active_lane();
        let lane = self.term(first & (EMULATED_SUBGROUP_SIZE - 1));
        self.value_in_lane(value, lane)
    }

    fn value_in_lane(&mut self, value: Term, lane: Term) -> Term {
        let read = match self.subgroups.form {
            Form::Lockstep => Self::word_in_shared_lane,
            Form::Quads => Self::word_in_quad_lane,
            Form::Single | Form::Native => return value,
        };
        self.by_scalar(value, |lowerer, scalar| {
            let word = lowerer.scalar_as_word(scalar);
            let word = read(lowerer, word, lane);
            lowerer.word_as_scalar(word, scalar.kind())
        })
    }

    fn across_lanes(&mut self, combiner: Combiner, reach: Reach, value: Term, cluster: Option<Term>) -> Term {
        match (self.subgroups.form, reach) {
            (Form::Lockstep, _) => {
                let lanes = self.lanes_within(reach, cluster);
                self.by_scalar(value, |lowerer, scalar| lowerer.combine_shared(combiner, scalar, lanes))
            }
            (_, Reach::Exclusive) => self.by_scalar(value, |lowerer, _| lowerer.term(identity(combiner, value.kind()))),
            _ => value,
        }
    }

    fn by_scalar(&mut self, value: Term, mut change: impl FnMut(&mut Self, Term) -> Term) -> Term {
        if value.1.is_scalar() {
            return change(self, value);
        }
        let component = |index| {
            let scalar = self.term(value.lane(index));
            change(self, scalar).0
        };
        let components = (0..value.1.rows()).map(component).collect();
        Term(self.compose(value.1, components), value.1)
    }

    pub(super) fn scalar_as_word(&mut self, scalar: Term) -> Term {
        if scalar.kind() == Bool { self.term(scalar.to(Uint)) } else { self.with_bits_as(scalar, Uint) }
    }

    pub(super) fn word_as_scalar(&mut self, word: Term, kind: ScalarKind) -> Term {
        if kind == Bool { self.term(differs(word, 0u32)) } else { self.with_bits_as(word, kind) }
    }
}
