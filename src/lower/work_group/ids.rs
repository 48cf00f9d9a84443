//! The built-in inputs, for the invocation and the group that are being played.

use spirv::BuiltIn;

use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::lower::resources::Variable;
use crate::reflect::ScalarKind;

pub(super) const TRIPLE: Type = Type::Vector(ScalarKind::Uint, 3);

/// Each is declared on first use.
#[derive(Default)]
pub(super) struct Ids {
    invocation_index: Option<Variable>,
    group: Option<Variable>,
}

impl Lowerer<'_> {
    /// None for an input that the device gives as it should be.
    pub(in crate::lower) fn played_input(&mut self, builtin: BuiltIn) -> Option<Term> {
        let (plays_parts, plays_groups) = (self.group.is_folded(), self.group.moves_shared_memory());
        Some(match builtin {
            BuiltIn::LocalInvocationIndex if plays_parts => {
                let variable = self.invocation_index();
                self.load_global(variable, Type::UINT)
            }
            BuiltIn::LocalInvocationId if plays_parts => {
                let [width, height, _] = self.group.plan.size;
                let index = self.input(BuiltIn::LocalInvocationIndex, Type::UINT);
                let row = self.term(index / width);
                let layer = self.term(row / height);
                self.term(join([index - row * width, row - layer * height, layer.into()]))
            }
            BuiltIn::GlobalInvocationId if plays_parts || plays_groups => {
                let [group, local] =
                    [BuiltIn::WorkgroupId, BuiltIn::LocalInvocationId].map(|id| self.input(id, TRIPLE));
                let size = self.group.plan.size;
                let size = Term(self.constant(TRIPLE, &size), TRIPLE);
                self.term(group * size + local)
            }
            BuiltIn::WorkgroupId if plays_groups => {
                let variable = self.group_id();
                self.load_global(variable, TRIPLE)
            }
            BuiltIn::NumWorkgroups if plays_groups => self.group_counts(),
            _ => return None,
        })
    }

    fn input(&mut self, builtin: BuiltIn, ty: Type) -> Term {
        self.played_input(builtin).unwrap_or_else(|| Term(self.load_system(builtin, ty), ty))
    }

    fn invocation_index(&mut self) -> Variable {
        let variable = self.group.ids.invocation_index.unwrap_or_else(|| self.private_scalar(Type::UINT));
        *self.group.ids.invocation_index.insert(variable)
    }

    pub(super) fn set_invocation_index(&mut self, index: Term) {
        let variable = self.invocation_index();
        self.store_global(variable, index);
    }

    pub(super) fn group_id(&mut self) -> Variable {
        let variable = self.group.ids.group.unwrap_or_else(|| self.private_scalar(TRIPLE));
        *self.group.ids.group.insert(variable)
    }
}
