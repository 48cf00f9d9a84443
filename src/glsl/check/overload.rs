//! Which overload a call means.

use smallvec::SmallVec;

use super::Checker;
use super::expression::type_conversion;
use super::scope::Meaning;
use crate::arena::Id;
use crate::glsl::builtins::signature::{ParameterTypes, Passing, Signature};
use crate::glsl::builtins::textures::{TextureFunction, TextureSignature};
use crate::glsl::language::{Availability, feature};
use crate::glsl::leniency::Leniency;
use crate::glsl::syntax::Name;
use crate::glsl::tree::Function;
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::reflect::ScalarKind;

/// Up to this many, trying each overload is quicker than a look-up.
const FEW_OVERLOADS: usize = 8;

pub(super) enum Callee {
    User(Id<Function>),
    Builtin { signature: &'static Signature, result: Type, parameters: ParameterTypes },
    Texture(TextureFunction, TextureSignature),
}

/// How well an argument suits a parameter; lower is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    FloatToDouble,
    IntegerConversion,
    IntegerToDouble,
}

struct Candidate {
    callee: Callee,
    fits: SmallVec<[Fit; 8]>,
    /// The shader's version has the function and every conversion.
    is_offered: bool,
}

impl Candidate {
    fn is_exact(&self) -> bool {
        self.fits.iter().all(|&fit| fit == Fit::Exact)
    }

    fn total_misfit(&self) -> usize {
        self.fits.iter().map(|&fit| fit as usize).sum()
    }

    fn is_no_worse_than(&self, other: &Self) -> bool {
        self.fits.iter().zip(&other.fits).all(|(own, other)| own <= other)
    }
}

impl Checker<'_> {
    /// `pairs` holds each conversion that the call would need, from and to.
    fn candidate(
        &self,
        callee: impl FnOnce() -> Callee,
        needs: Availability,
        pairs: impl Iterator<Item = (Type, Type)>,
    ) -> Option<Candidate> {
        let mut is_offered = self.language.offers(needs);
        let mut fits = SmallVec::new();
        for (from, to) in pairs {
            if from == to {
                fits.push(Fit::Exact);
                continue;
            }
            is_offered &= self.language.offers(type_conversion(from, to)?);
            fits.push(match (from.kind(), to.kind()) {
                (Some(ScalarKind::Float), _) => Fit::FloatToDouble,
                (_, Some(ScalarKind::Double)) => Fit::IntegerToDouble,
                _ => Fit::IntegerConversion,
            });
        }
        Some(Candidate { callee: callee(), fits, is_offered })
    }

    fn user_candidate(&self, id: Id<Function>, arguments: &[Type]) -> Option<Candidate> {
        let parameters = &self.module.parameters[self.module.functions[id].parameters];
        if parameters.len() != arguments.len() {
            return None;
        }
        let pairs = parameters.iter().zip(arguments).map(|(parameter, &argument)| {
            match parameter.qualifiers & Qualifiers::DIRECTION {
                Qualifiers::IN => (argument, parameter.ty),
                Qualifiers::OUT => (parameter.ty, argument),
                // No conversion goes both ways.
                _ if parameter.ty == argument => (argument, argument),
                _ => (Type::Void, argument),
            }
        });
        self.candidate(|| Callee::User(id), feature::ALWAYS, pairs)
    }

    /// Whether a function that has no overloads takes these arguments.
    pub(super) fn accepts(&self, id: Id<Function>, arguments: &[Type]) -> bool {
        self.user_candidate(id, arguments).is_some()
    }

    fn builtin_candidate(
        &self,
        signature: &'static Signature,
        kind: ScalarKind,
        arguments: &[Type],
    ) -> Option<Candidate> {
        let (result, parameters) = signature.instantiate(kind, arguments)?;
        let pairs = signature.parameters.iter().zip(&parameters).zip(arguments).map(
            |((slot, &parameter), &argument)| match slot.passing {
                Passing::In | Passing::Constant => (argument, parameter),
                Passing::Out => (parameter, argument),
                _ if parameter == argument => (argument, argument),
                _ => (Type::Void, argument),
            },
        );
        self.candidate(|| Callee::Builtin { signature, result, parameters: parameters.clone() }, signature.needs, pairs)
    }

    /// Adds the built-in overloads that could take the arguments, stopping at one that takes them as they are.
    fn add_builtin_candidates(&mut self, name: Name, arguments: &[Type], candidates: &mut SmallVec<[Candidate; 2]>) {
        match self.meaning(name.symbol) {
            Meaning::Functions(signatures) => {
                let has_wide = arguments.iter().any(|ty| ty.is_wide());
                for signature in signatures.iter().filter(|signature| signature.stages.contains(self.stage)) {
                    let is_worth_trying = |&&kind: &&ScalarKind| {
                        !kind.is_wide() || has_wide || signatures.len() == 1 && signature.kinds.len() == 1
                    };
                    for &kind in signature.kinds.iter().filter(is_worth_trying) {
                        candidates.extend(self.builtin_candidate(signature, kind, arguments));
                        if candidates.last().is_some_and(|found| found.is_offered && found.is_exact()) {
                            return;
                        }
                    }
                }
            }
            Meaning::Texture(function) => {
                let Some(signature) = function.signature(arguments, &mut self.module.types) else { return };
                let parameters: ParameterTypes =
                    [arguments[0]].into_iter().chain(signature.parameters.iter().map(|row| row.1)).collect();
                let (needs, pairs) = (signature.needs, arguments.iter().copied().zip(parameters));
                candidates.extend(self.candidate(|| Callee::Texture(function, signature), needs, pairs));
            }
            _ => {}
        }
    }

    /// The best overload; none if nothing takes these arguments.
    ///
    /// What the shader's version offers comes before what only the lenient dialect would take, so that a valid call
    /// means the same in both.
    pub(super) fn resolve(&mut self, name: Name, arguments: &[Type]) -> Option<Callee> {
        let mut candidates = SmallVec::<[Candidate; 2]>::new();
        let count = self.overloads.get(&name.symbol).map_or(0, |own| own.len());
        if count > FEW_OVERLOADS {
            if let Some(&(id, true)) = self.signatures.get(&(name.symbol, arguments.into())) {
                return Some(Callee::User(id));
            }
            self.spend(count * (1 + arguments.len()), name.at).then_some(())?;
        }
        let own = self.overloads.get(&name.symbol);
        let has_own = own.is_some();
        for &id in own.into_iter().flatten() {
            match self.user_candidate(id, arguments) {
                Some(candidate) if candidate.is_exact() => return Some(candidate.callee),
                candidate => candidates.extend(candidate),
            }
        }
        // Before GLSL 1.30 a function of the shader's own hides all built-ins of its name; later it adds to them.
        let hides_builtins = has_own && matches!(self.language.version.number, 110 | 120);
        if !hides_builtins || !candidates.iter().any(|candidate| candidate.is_offered) {
            self.add_builtin_candidates(name, arguments, &mut candidates);
        }
        if candidates.len() > 1 && candidates.iter().any(|candidate| candidate.is_offered) {
            candidates.retain(|candidate| candidate.is_offered);
        }
        // One that is no worse than all others is also among those whose fits add up to the least.
        let least = candidates.iter().enumerate().min_by_key(|(_, candidate)| candidate.total_misfit());
        let best =
            least.filter(|(_, least)| candidates.iter().all(|other| least.is_no_worse_than(other))).map(|(at, _)| at);
        let chosen = candidates.get(best.unwrap_or(0))?;
        if let Callee::User(_) = chosen.callee {
            let rivals = candidates.iter().filter(|other| matches!(other.callee, Callee::User(_)));
            // Before GLSL 4.00 no conversion is better than another.
            let ranks = self.language.offers(feature::INT_TO_UINT);
            if best.is_none() || rivals.filter(|other| !ranks || other.is_no_worse_than(chosen)).count() > 1 {
                self.lenient(
                    Leniency::AmbiguousCall,
                    name.at,
                    format!("several overloads of `{}` suit this call", self.text(name.symbol)),
                );
            }
        } else if hides_builtins {
            let message = format!("the shader's own `{}` hides the built-in", self.text(name.symbol));
            self.lenient(Leniency::HiddenBuiltin, name.at, message);
        }
        Some(candidates.swap_remove(best.unwrap_or(0)).callee)
    }
}
