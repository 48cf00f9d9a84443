//! Operations across a subgroup, from `SPV_KHR_subgroup_vote`, `SPV_KHR_shader_ballot` and SPIR-V 1.3.

use spirv::{GroupOperation, Op};

use super::numbers::{Kind, Sign};
use super::{Writer, Written, refuse, result_of, unsupported, words};
use crate::spirv::{Id, Instruction};

/// The end of a function's name, and how it reads integers.
fn combination(op: Op) -> Option<(&'static str, Sign)> {
    Some(match op {
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => ("Add", Sign::AsDeclared),
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => ("Mul", Sign::AsDeclared),
        Op::GroupNonUniformSMin | Op::GroupNonUniformFMin => ("Min", Sign::Signed),
        Op::GroupNonUniformSMax | Op::GroupNonUniformFMax => ("Max", Sign::Signed),
        Op::GroupNonUniformUMin => ("Min", Sign::Unsigned),
        Op::GroupNonUniformUMax => ("Max", Sign::Unsigned),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => ("And", Sign::AsDeclared),
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => ("Or", Sign::AsDeclared),
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => ("Xor", Sign::AsDeclared),
        Op::GroupNonUniformBallotBitCount => ("BitCount", Sign::AsDeclared),
        _ => return None,
    })
}

/// The rest of the name of a function that takes the instruction's operands as they are.
fn plain(op: Op) -> Written<&'static str> {
    Ok(match op {
        Op::GroupNonUniformElect => "Elect",
        Op::GroupNonUniformAll | Op::SubgroupAllKHR => "All",
        Op::GroupNonUniformAny | Op::SubgroupAnyKHR => "Any",
        Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR => "AllEqual",
        Op::GroupNonUniformBroadcast | Op::SubgroupReadInvocationKHR => "Broadcast",
        Op::GroupNonUniformBroadcastFirst | Op::SubgroupFirstInvocationKHR => "BroadcastFirst",
        Op::GroupNonUniformBallot | Op::SubgroupBallotKHR => "Ballot",
        Op::GroupNonUniformInverseBallot => "InverseBallot",
        Op::GroupNonUniformBallotBitExtract => "BallotBitExtract",
        Op::GroupNonUniformBallotFindLSB => "BallotFindLSB",
        Op::GroupNonUniformBallotFindMSB => "BallotFindMSB",
        Op::GroupNonUniformShuffle => "Shuffle",
        Op::GroupNonUniformShuffleXor => "ShuffleXor",
        Op::GroupNonUniformShuffleUp => "ShuffleUp",
        Op::GroupNonUniformShuffleDown => "ShuffleDown",
        Op::GroupNonUniformQuadBroadcast => "QuadBroadcast",
        _ => return unsupported(op),
    })
}

impl Writer<'_> {
    pub(super) fn subgroup_operation(&self, instruction: &Instruction) -> Written<String> {
        let (op, operands) = (instruction.op, &instruction.operands[..]);
        // Those of SPIR-V 1.3 start with a scope, which is always the subgroup.
        let skipped = usize::from(op < Op::SubgroupBallotKHR);
        let (name, sign, arguments) = if let Some((name, sign)) = combination(op) {
            let reach = match GroupOperation::from_u32(words::<2>(instruction)?[1]) {
                Some(GroupOperation::Reduce) => "",
                Some(GroupOperation::InclusiveScan) => "Inclusive",
                Some(GroupOperation::ExclusiveScan) => "Exclusive",
                Some(GroupOperation::ClusteredReduce) => "Clustered",
                _ => return refuse("a group operation is not one of OpenGL's"),
            };
            let ballot = if op == Op::GroupNonUniformBallotBitCount { "Ballot" } else { "" };
            (format!("{ballot}{reach}{name}"), sign, &operands[2..])
        } else if op == Op::GroupNonUniformQuadSwap {
            let direction =
                ["Horizontal", "Vertical", "Diagonal"].get(self.known(Id(words::<3>(instruction)?[2]))? as usize);
            let Some(direction) = direction else { return refuse("a quad has no such direction") };
            (format!("QuadSwap{direction}"), Sign::AsDeclared, &operands[1..2])
        } else {
            (plain(op)?.to_owned(), Sign::AsDeclared, operands.get(skipped..).unwrap_or_default())
        };
        let value = arguments.first().map(|&value| self.signed_as(Id(value), sign));
        let lane = arguments.get(1).map(|&lane| self.converted(Id(lane), Kind::Uint.times(1)));
        let arguments = value.into_iter().chain(lane).collect::<Written<Vec<_>>>()?;
        Ok(format!("{}(subgroup{name}({}))", self.number(result_of(instruction)?.1)?, arguments.join(", ")))
    }
}
