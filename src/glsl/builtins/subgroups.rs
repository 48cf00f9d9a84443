//! The operations of `KHR_shader_subgroup`. Those of `ARB_shader_ballot` and `ARB_shader_group_vote` are among them.

/// How the values of several invocations become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combiner {
    Add,
    Multiply,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// Which invocations' values are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Whole,
    /// Those up to this one.
    Inclusive,
    /// Those before this one.
    Exclusive,
    /// Those of its cluster, whose size is the last argument.
    Cluster,
}

/// The neighbour in a quad. The value is SPIR-V's, and one less than the bits in which the two lanes differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Swap {
    Horizontal = 0,
    Vertical = 1,
    Diagonal = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SubgroupOperation {
    Barrier,
    Elect,
    All,
    Any,
    AllEqual,
    Broadcast,
    BroadcastFirst,
    Ballot,
    InverseBallot,
    BallotBitExtract,
    BallotBitCount(Reach),
    BallotFindLsb,
    BallotFindMsb,
    Shuffle,
    ShuffleXor,
    ShuffleUp,
    ShuffleDown,
    Combine(Combiner, Reach),
    QuadBroadcast,
    QuadSwap(Swap),
}

impl SubgroupOperation {
    /// Whether the result depends on other invocations.
    pub fn is_collective(self) -> bool {
        !matches!(
            self,
            Self::InverseBallot
                | Self::BallotBitExtract
                | Self::BallotBitCount(_)
                | Self::BallotFindLsb
                | Self::BallotFindMsb
        )
    }
}
