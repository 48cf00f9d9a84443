//! Moves a variable to another storage class, with every pointer that is derived from it.

use rustc_hash::FxHashSet;
use spirv::{GlslStd450Op, Op, StorageClass};

use super::{Handle, Id, Module, Use, Uses, Variable, operands};

/// A variable whose pointers are all known, and are used only in ways that work in any storage class.
#[derive(Debug)]
pub(crate) struct Pointers {
    variable: Variable,
    /// The instructions that make a pointer into the variable, each with the type that it points to.
    derived: Vec<(Handle, Id)>,
}

impl Pointers {
    /// Follows access chains, copies, phis and selects. Fails with the first use that a move would break.
    pub(crate) fn follow(module: &Module, uses: &Uses, variable: Variable) -> Result<Self, Use> {
        let mut known = FxHashSet::from_iter([variable.id]);
        let mut pending = vec![variable.id];
        let mut derived = Vec::new();
        let mut merges = Vec::new();
        while let Some(pointer) = pending.pop() {
            for used in uses.of(pointer) {
                let user = &module[used.at];
                match user.op {
                    Op::Load | Op::Store if used.is_subject() => continue,
                    Op::CopyMemory => continue,
                    Op::ExtInst if matches!(module.glsl_op(user), Some(GlslStd450Op::Modf | GlslStd450Op::Frexp)) => {
                        continue;
                    }
                    Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject if used.is_subject() => {}
                    Op::Phi | Op::Select => merges.push(used),
                    _ => return Err(used),
                }
                let result = user.result.ok_or(used)?;
                if known.insert(result) {
                    derived.push((used.at, module.pointee(result).ok_or(used)?));
                    pending.push(result);
                }
            }
        }

        // A pointer that may also point elsewhere would need two types.
        for used in merges {
            let merge = &module[used.at];
            let are_choices_known = match merge.try_view() {
                Some(operands::Select { accept, reject, .. }) => known.contains(&accept) && known.contains(&reject),
                None => {
                    let operands::Phi { values_and_blocks } = merge.view();
                    values_and_blocks.iter().step_by(2).all(|&value| known.contains(&Id(value)))
                }
            };
            if !are_choices_known {
                return Err(used);
            }
        }
        Ok(Self { variable, derived })
    }

    pub(crate) fn retype(&self, module: &mut Module, class: StorageClass) {
        module.redeclare(&[Variable { class, ..self.variable }]);
        for &(at, pointee) in &self.derived {
            let pointer = module.pointer_type(class, pointee);
            module[at].result_type = Some(pointer);
        }
    }
}
