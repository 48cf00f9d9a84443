//! Subgroup operations as SPIR-V's instructions.

use spirv::{Capability, GroupOperation, MemorySemantics, Op, Scope};

use super::Form;
use super::plan::feature_of;
use crate::Stage;
use crate::device::SubgroupFeatures as Features;
use crate::glsl::builtins::SubgroupOperation as S;
use crate::glsl::builtins::functions::Memory;
use crate::glsl::builtins::subgroups::{Combiner, Reach};
use crate::glsl::types::Type;
use crate::lower::formula::Term;
use crate::lower::stub::{Literal, Stub};
use crate::lower::{Lowerer, Value};
use crate::reflect::ScalarKind;

const CAPABILITIES: [(Features, Capability); 7] = [
    (Features::VOTE, Capability::GroupNonUniformVote),
    (Features::ARITHMETIC, Capability::GroupNonUniformArithmetic),
    (Features::BALLOT, Capability::GroupNonUniformBallot),
    (Features::SHUFFLE, Capability::GroupNonUniformShuffle),
    (Features::SHUFFLE_RELATIVE, Capability::GroupNonUniformShuffleRelative),
    (Features::CLUSTERED, Capability::GroupNonUniformClustered),
    (Features::QUAD, Capability::GroupNonUniformQuad),
];

fn combining_op(combiner: Combiner, kind: ScalarKind) -> Op {
    use ScalarKind::{Bool, Int, Uint};
    match (combiner, kind) {
        (Combiner::Add, Int | Uint) => Op::GroupNonUniformIAdd,
        (Combiner::Add, _) => Op::GroupNonUniformFAdd,
        (Combiner::Multiply, Int | Uint) => Op::GroupNonUniformIMul,
        (Combiner::Multiply, _) => Op::GroupNonUniformFMul,
        (Combiner::Min, Int) => Op::GroupNonUniformSMin,
        (Combiner::Min, Uint) => Op::GroupNonUniformUMin,
        (Combiner::Min, _) => Op::GroupNonUniformFMin,
        (Combiner::Max, Int) => Op::GroupNonUniformSMax,
        (Combiner::Max, Uint) => Op::GroupNonUniformUMax,
        (Combiner::Max, _) => Op::GroupNonUniformFMax,
        (Combiner::And, Bool) => Op::GroupNonUniformLogicalAnd,
        (Combiner::And, _) => Op::GroupNonUniformBitwiseAnd,
        (Combiner::Or, Bool) => Op::GroupNonUniformLogicalOr,
        (Combiner::Or, _) => Op::GroupNonUniformBitwiseOr,
        (Combiner::Xor, Bool) => Op::GroupNonUniformLogicalXor,
        (Combiner::Xor, _) => Op::GroupNonUniformBitwiseXor,
    }
}

fn op(operation: S, result: Type) -> Op {
    match operation {
        S::Barrier => Op::ControlBarrier,
        S::Elect => Op::GroupNonUniformElect,
        S::All => Op::GroupNonUniformAll,
        S::Any => Op::GroupNonUniformAny,
        S::AllEqual => Op::GroupNonUniformAllEqual,
        S::Broadcast => Op::GroupNonUniformBroadcast,
        S::BroadcastFirst => Op::GroupNonUniformBroadcastFirst,
        S::Ballot => Op::GroupNonUniformBallot,
        S::InverseBallot => Op::GroupNonUniformInverseBallot,
        S::BallotBitExtract => Op::GroupNonUniformBallotBitExtract,
        S::BallotBitCount(_) => Op::GroupNonUniformBallotBitCount,
        S::BallotFindLsb => Op::GroupNonUniformBallotFindLSB,
        S::BallotFindMsb => Op::GroupNonUniformBallotFindMSB,
        S::Shuffle => Op::GroupNonUniformShuffle,
        S::ShuffleXor => Op::GroupNonUniformShuffleXor,
        S::ShuffleUp => Op::GroupNonUniformShuffleUp,
        S::ShuffleDown => Op::GroupNonUniformShuffleDown,
        S::Combine(combiner, _) => combining_op(combiner, result.kind().expect("only numbers combine")),
        S::QuadBroadcast => Op::GroupNonUniformQuadBroadcast,
        S::QuadSwap(_) => Op::GroupNonUniformQuadSwap,
    }
}

fn group_operation(reach: Reach) -> GroupOperation {
    match reach {
        Reach::Whole => GroupOperation::Reduce,
        Reach::Inclusive => GroupOperation::InclusiveScan,
        Reach::Exclusive => GroupOperation::ExclusiveScan,
        Reach::Cluster => GroupOperation::ClusteredReduce,
    }
}

impl Lowerer<'_> {
    pub(super) fn require_subgroups(&mut self, feature: Features) {
        self.patch.require(Capability::GroupNonUniform);
        CAPABILITIES.into_iter().filter(|row| row.0 == feature).for_each(|row| self.patch.require(row.1));
    }

    pub(super) fn native_operation(&mut self, operation: S, result: Type, operands: &[Term]) -> Value {
        self.require_subgroups(feature_of(operation));
        let mut stub = Stub::new(op(operation, result));
        let mut all = vec![self.term(Scope::Subgroup as u32).operand()];
        all.extend(operands.iter().map(|operand| operand.operand()));
        match operation {
            S::Combine(_, reach) | S::BallotBitCount(reach) => {
                stub.literal = Some(Literal { word: group_operation(reach) as u32, arguments_after: operands.len() });
            }
            S::QuadSwap(swap) => all.push(self.term(swap as u32).operand()),
            _ => {}
        }
        self.instruction(stub, result, &all)
    }

    pub(super) fn subgroup_barrier(&mut self, form: Form) {
        match form {
            Form::Native => {
                self.require_subgroups(Features::BASIC);
                let mut semantics =
                    MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY;
                semantics.set(MemorySemantics::WORKGROUP_MEMORY, self.module.stage == Stage::Compute);
                let operands = [Scope::Subgroup as u32, Scope::Subgroup as u32, semantics.bits()];
                let operands = operands.map(|word| self.word(word));
                self.call_stub(Stub::new(Op::ControlBarrier), None, &operands);
            }
            Form::Lockstep => {
                self.memory_barrier(Memory::Group);
                self.barrier();
            }
            Form::Single | Form::Quads => {}
        }
    }
}
