//! In a non-indexed draw GL's `gl_BaseVertex` is 0, and Vulkan's is `firstVertex`.
//!
//! ```text
//! before   %base = OpLoad %int %gl_BaseVertex
//! after    %base = OpCopyObject %int %int_0          and the variable is gone
//! ```
//!
//! Declines nothing: any use of the pointer other than a load is an error.

use spirv::{BuiltIn, Decoration, Op};

use super::{Module, Outcome, PassError, Stop, rewrite};
use crate::spirv::{Annotation, Handle, Id, Target, Type, Uses, Variable, operands};

/// Turns every load of `BaseVertex` into a zero of the load's type.
pub fn zero_base_vertex(stages: &mut [Module]) -> Result<Outcome, PassError> {
    rewrite(stages, |stages| stages.iter().map(plan).collect(), apply)
}

#[derive(Default)]
struct Plan {
    /// Each load, with its type.
    loads: Vec<(Handle, Id)>,
    /// The variables that are the built-in alone. A block of built-ins stays, for its other members.
    variables: Vec<Variable>,
}

fn plan(module: &Module) -> Result<Option<Plan>, Stop> {
    let targets: Vec<Target> =
        module.targets_of(Annotation::number(Decoration::BuiltIn, BuiltIn::BaseVertex as u32)).collect();
    if targets.is_empty() {
        return Ok(None);
    }
    let uses = Uses::new(module);
    let misused = |used| PassError::BaseVertexNotLoaded(module.describe_use(used));
    let mut plan = Plan::default();
    let mut pointers = Vec::new();
    for variable in module.variables() {
        if targets.contains(&variable.id.into()) {
            plan.variables.push(variable);
            pointers.push(variable.id);
        } else if let Some(block) = targets.iter().find(|target| target.id == variable.ty) {
            for used in uses.of(variable.id) {
                let chain = &module[used.at];
                let first_index = chain.try_view().and_then(|operands::AccessChain { indices, .. }| indices.first());
                let member = Id(*first_index.ok_or_else(|| misused(used))?);
                pointers.extend(chain.result.filter(|_| module.integer(member) == block.member));
            }
        }
    }
    for used in pointers.into_iter().flat_map(|pointer| uses.of(pointer)) {
        let user = &module[used.at];
        match user.result_type {
            Some(ty) if user.op == Op::Load && matches!(module.ty(ty), Type::Int { bits: 32, .. }) => {
                plan.loads.push((used.at, ty));
            }
            _ => return Err(misused(used).into()),
        }
    }
    Ok((!plan.loads.is_empty()).then_some(plan))
}

fn apply(module: &mut Module, plan: Plan) {
    for (load, ty) in plan.loads {
        let zero = module.constant(ty, 0);
        module[load].rewrite(Op::CopyObject, [zero.0]);
    }
    for variable in plan.variables {
        module.replace_variable(variable, &[]);
    }
    module.remove_stale_annotations();
}
