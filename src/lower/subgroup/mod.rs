//! Subgroup operations: the device's own, or else emulated. A stage has one [`Form`] for all of them.

mod emulated;
mod exchange;
mod hoisting;
mod lockstep;
mod native;
mod plan;
mod quads;
mod survey;

use spirv::BuiltIn;

pub(super) use self::exchange::combine;
pub(super) use self::hoisting::Hoisted;
pub(super) use self::plan::Form;
use self::survey::Survey;
use super::formula::Term;
use super::resources::Variable;
use super::{Lowerer, Value};
use crate::arena::Id;
use crate::glsl::builtins::SubgroupOperation;
use crate::glsl::tree::Expression;
use crate::glsl::types::Type;

#[derive(Default)]
pub(super) struct Subgroups {
    form: Form,
    /// Empty unless the form is [`Form::Lockstep`].
    survey: Survey,
    /// Whether the invocation is really running the code at hand, and not only keeping step.
    active: Option<Variable>,
    /// The shared array through which invocations exchange words.
    scratch: Option<Variable>,
}

impl Lowerer<'_> {
    /// Without `may_be_native`, the stage's subgroups are emulated whatever the device has.
    pub(super) fn choose_subgroups(&mut self, may_be_native: bool) {
        let device = if may_be_native { self.target.features.subgroups } else { Default::default() };
        self.subgroups.form = plan::form(self.stage, device);
        if self.subgroups.form == Form::Lockstep {
            self.subgroups.survey = Survey::of(self.module);
            self.begin_lockstep();
        }
    }

    pub(super) fn subgroup_call(
        &mut self,
        operation: SubgroupOperation,
        result: Type,
        arguments: &[Id<Expression>],
    ) -> Option<Value> {
        let operands: Vec<Term> = arguments.iter().map(|&argument| self.operand(argument).into()).collect();
        self.facts.emulates_subgroups = self.subgroups.form != Form::Native;
        match operands[..] {
            _ if operation == SubgroupOperation::Barrier => {
                self.subgroup_barrier(self.subgroups.form);
                None
            }
            [value, ..] if value.1.is_wide() => {
                Some(self.wide_subgroup_operation(operation, value, operands.get(1).copied()))
            }
            _ => Some(self.subgroup_operation(operation, result, &operands)),
        }
    }

    pub(super) fn subgroup_operation(
        &mut self,
        operation: SubgroupOperation,
        result: Type,
        operands: &[Term],
    ) -> Value {
        match self.subgroups.form {
            Form::Native => self.native_operation(operation, result, operands),
            _ => self.emulated_operation(operation, operands).0,
        }
    }

    /// None for an input that the device gives.
    pub(super) fn subgroup_input(&mut self, builtin: BuiltIn) -> Option<Term> {
        let feature = plan::feature_of_input(builtin)?;
        if self.subgroups.form == Form::Native {
            self.require_subgroups(feature);
            return None;
        }
        Some(self.emulated_input(builtin))
    }
}
