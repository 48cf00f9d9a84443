//! `out` and `inout` parameters, which GLSL copies in before a call and out after it.
//!
//! For Vulkan such a parameter is a pointer to a local of the caller. SPIRV-Cross would write the whole module again
//! on meeting a store through one, so for ESSL it is a global, its carrier, and an `inout` also comes in as a value.

use naga::{Expression as Naga, GlobalVariable, Handle};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::StorageClass;

use super::patch::Decorations;
use super::place::{Base, Place};
use super::{Lowerer, Value};
use crate::arena::Id;
use crate::glsl::tree::{Expression, ExpressionKind, Local, Parameter, Traits};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;

/// Functions of one height never run inside one another, so they share carriers. That keeps the globals few:
/// SPIRV-Cross visits all of them at every call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Carrier {
    height: u32,
    ty: Type,
    /// Among the function's `out` parameters of this type.
    ordinal: u32,
}

/// Where an `out` parameter goes after the call.
pub(super) struct Destination {
    parameter_type: Type,
    place: Place,
    ty: Type,
}

impl Lowerer<'_> {
    /// Adds to `arguments` what the parameter takes. If a copy must follow the call, gives its destination, and its
    /// source unless that is the callee's next carrier.
    pub(super) fn out_argument(
        &mut self,
        parameter: &Parameter,
        argument: Id<Expression>,
        all: &[Id<Expression>],
        may_pass_itself: bool,
        arguments: &mut Vec<Value>,
    ) -> Option<(Option<Value>, Destination)> {
        if !self.target.workarounds.out_parameters_in_globals
            && may_pass_itself
            && let Some(pointer) = self.unshared_local(argument, parameter.ty, all)
        {
            arguments.push(pointer);
            return None;
        }
        let destination = self.destination(argument, parameter.ty);
        let read = || self.dispatches.result_of(argument).flatten().unwrap_or_else(|| self.load(&destination.place));
        let incoming = parameter.qualifiers.contains(Qualifiers::IN).then(read);
        if self.target.workarounds.out_parameters_in_globals {
            arguments.extend(incoming);
            return Some((None, destination));
        }
        // naga passes only pointers to whole locals.
        let variable = self.new_variable(parameter.ty);
        incoming.into_iter().for_each(|value| self.store_pointer(variable, value));
        arguments.push(variable);
        Some((Some(variable), destination))
    }

    /// The pointer to a whole local that can be passed as it is, because nothing else in the call can touch it.
    fn unshared_local(&mut self, argument: Id<Expression>, ty: Type, all: &[Id<Expression>]) -> Option<Value> {
        let module = self.module;
        let ExpressionKind::Local(local) = module.expressions[argument].kind else { return None };
        let may_touch = |&other: &Id<Expression>| {
            let is_same =
                matches!(module.expressions[module.root(other)].kind, ExpressionKind::Local(id) if id == local);
            other != argument && (is_same || module.expressions[other].traits.contains(Traits::EFFECTS))
        };
        match self.local_place(local) {
            Place { base: Base::Pointer(pointer), ty: own, .. } if own == ty && !all.iter().any(may_touch) => {
                Some(pointer)
            }
            _ => None,
        }
    }

    pub(super) fn destination(&mut self, argument: Id<Expression>, parameter_type: Type) -> Destination {
        Destination { parameter_type, place: self.place(argument), ty: self.module.expressions[argument].ty }
    }

    pub(super) fn copy_out(&mut self, source: Value, destination: &Destination) {
        let value = self.load_pointer(source);
        self.deliver(value, destination);
    }

    pub(super) fn deliver(&mut self, mut value: Value, destination: &Destination) {
        if let Some(kind) = destination.ty.kind() {
            value = self.convert(value, destination.parameter_type, kind);
        }
        self.store(&destination.place, value);
    }

    /// The pointer through which a function's body reaches the parameter.
    pub(super) fn out_parameter(&mut self, local: &Local) -> Value {
        if !self.target.workarounds.out_parameters_in_globals {
            let ty = self.pointer_type(local.ty);
            return self.argument(ty);
        }
        let ty = self.naga_type(local.ty);
        let stand_in = self.builder.add_unemitted(Naga::ZeroValue(ty));
        self.builder.carried.push((stand_in, local.ty));
        if local.qualifiers.contains(Qualifiers::IN) {
            let incoming = self.argument(ty);
            self.store_pointer(stand_in, incoming);
        }
        stand_in
    }

    /// Replaces the stand-ins of the function just built, whose height is now known.
    pub(super) fn assign_carriers(&mut self) -> SmallVec<[Handle<GlobalVariable>; 4]> {
        let mut counts = FxHashMap::<Type, u32>::default();
        let carried = std::mem::take(&mut self.builder.carried);
        let assign = |(stand_in, ty)| {
            let count = counts.entry(ty).or_default();
            let variable = self.carrier(Carrier { height: self.builder.height, ty, ordinal: *count });
            *count += 1;
            self.builder.function.expressions[stand_in] = Naga::GlobalVariable(variable);
            variable
        };
        carried.into_iter().map(assign).collect()
    }

    fn carrier(&mut self, carrier: Carrier) -> Handle<GlobalVariable> {
        if let Some(&variable) = self.carriers.get(&carrier) {
            return variable;
        }
        let ty = self.naga_type(carrier.ty);
        let variable = self.add_global(ty, StorageClass::Private, None, Decorations::new());
        self.patch.globals[variable.index()].is_initialized = false;
        self.carriers.insert(carrier, variable);
        variable
    }
}
