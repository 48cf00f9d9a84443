//! Chooses the form of a stage's subgroups.

use spirv::BuiltIn;

use crate::Stage;
use crate::device::{SubgroupFeatures as Features, Subgroups};
use crate::glsl::builtins::subgroups::Reach;
use crate::glsl::builtins::{BuiltinFunction, BuiltinVariable, SubgroupOperation as S};
use crate::glsl::tree::ExpressionKind;
use crate::link::LinkedStage;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::lower) enum Form {
    Native,
    /// Each invocation is a subgroup.
    #[default]
    Single,
    /// A fragment has its lane in a quad, whose other lanes it reads by derivatives. To other operations it is alone.
    Quads,
    /// A work group's invocations keep step, and exchange values through shared memory.
    Lockstep,
}

pub(super) fn feature_of(operation: S) -> Features {
    match operation {
        S::Barrier | S::Elect => Features::BASIC,
        S::All | S::Any | S::AllEqual => Features::VOTE,
        S::Broadcast | S::BroadcastFirst | S::Ballot | S::InverseBallot | S::BallotBitExtract => Features::BALLOT,
        S::BallotBitCount(_) | S::BallotFindLsb | S::BallotFindMsb => Features::BALLOT,
        S::Shuffle | S::ShuffleXor => Features::SHUFFLE,
        S::ShuffleUp | S::ShuffleDown => Features::SHUFFLE_RELATIVE,
        S::Combine(_, Reach::Cluster) => Features::CLUSTERED,
        S::Combine(..) => Features::ARITHMETIC,
        S::QuadBroadcast | S::QuadSwap(_) => Features::QUAD,
    }
}

/// None for an input that has nothing to do with subgroups.
pub(super) fn feature_of_input(builtin: BuiltIn) -> Option<Features> {
    use BuiltIn as B;
    match builtin {
        B::SubgroupSize | B::SubgroupLocalInvocationId | B::SubgroupId | B::NumSubgroups => Some(Features::BASIC),
        B::SubgroupEqMask | B::SubgroupGeMask | B::SubgroupGtMask | B::SubgroupLeMask | B::SubgroupLtMask => {
            Some(Features::BALLOT)
        }
        _ => None,
    }
}

#[derive(Default)]
struct Needs {
    features: Features,
    least_size: u32,
    /// It does something that subgroups of one would make pointless, or for which shaders assume a size.
    wants_company: bool,
}

impl Needs {
    fn of(stage: &LinkedStage) -> Self {
        let (module, mut needs) = (&*stage.module, Self::default());
        for (_, expression) in module.expressions.iter() {
            let ExpressionKind::Builtin(BuiltinFunction::Subgroup(operation), arguments) = expression.kind else {
                continue;
            };
            needs.features |= feature_of(operation);
            // Doubles are compared and combined one lane after another.
            if module.arguments[arguments].first().is_some_and(|&value| module.expressions[value].ty.is_wide()) {
                needs.features |= match operation {
                    S::AllEqual => Features::BALLOT,
                    S::Combine(..) => Features::BALLOT | Features::SHUFFLE,
                    _ => Features::empty(),
                };
            }
            needs.wants_company |= !matches!(operation, S::Elect | S::All | S::Any | S::AllEqual | S::BroadcastFirst);
            if let S::Combine(_, Reach::Cluster) = operation {
                needs.least_size = needs.least_size.max(module.scalar(module.arguments[arguments][1]).unwrap_or(1));
            }
        }
        for (_, global) in stage.live_globals() {
            let Some(BuiltinVariable::System(builtin)) = global.builtin else { continue };
            needs.features |= feature_of_input(builtin).unwrap_or_default();
            if matches!(builtin, BuiltIn::SubgroupId | BuiltIn::NumSubgroups) {
                // Such a shader keeps a result for each subgroup, and commonly has the first subgroup combine them all.
                let invocations: u32 = module.layout.local_size.unwrap_or([1; 3]).iter().product();
                needs.least_size = needs.least_size.max(invocations.saturating_sub(1).isqrt() + 1);
                needs.wants_company = true;
            }
        }
        needs
    }
}

pub(super) fn form(stage: &LinkedStage, device: Subgroups) -> Form {
    let (needs, kind) = (Needs::of(stage), stage.module.stage);
    let is_large_enough = device.size >= needs.least_size;
    match kind {
        _ if needs.features.is_empty() => Form::Single,
        _ if device.features[kind as usize].contains(needs.features) && is_large_enough => Form::Native,
        Stage::Compute if needs.wants_company => Form::Lockstep,
        Stage::Fragment if needs.features.contains(Features::QUAD) => Form::Quads,
        _ => Form::Single,
    }
}
