//! Zeros. A large one is never a constant, since SPIRV-Cross and drivers would spell out every scalar of it.

use super::builder::Leaf;
use super::place::{Base, Index, Place};
use super::{Lowerer, Value};
use crate::glsl::types::Type;

/// The most scalars in a zero constant. No stage's outputs have more.
const MOST_SCALARS: u64 = 512;
const MOST_SCALARS_WITHOUT_LOOPS: u64 = 65_536;

impl Lowerer<'_> {
    pub(super) fn is_large(&self, ty: Type) -> bool {
        let most = if self.target.workarounds.zero_without_loops { MOST_SCALARS_WITHOUT_LOOPS } else { MOST_SCALARS };
        self.types.components(ty) > most
    }

    pub(super) fn zero(&mut self, ty: Type) -> Value {
        if matches!(ty, Type::Scalar(_) | Type::Vector(..)) {
            return self.small(ty, 0);
        }
        if self.is_large(ty) {
            let variable = self.new_variable(ty);
            self.store_zero(&Place::new(Base::Pointer(variable), ty));
            return self.load_pointer(variable);
        }
        let zero = Leaf::Zero(self.naga_type(ty));
        self.leaf(zero)
    }

    pub(super) fn store_zero(&mut self, place: &Place) {
        if !self.is_large(place.ty) {
            let zero = self.zero(place.ty);
            self.store(place, zero);
        } else if place.ty.is_array() {
            self.for_each_index(place.ty, |lowerer, index| {
                let element = lowerer.part_place(place.clone(), index);
                lowerer.store_zero(&element);
            });
        } else {
            for member in self.whole_parts(place.ty) {
                let member = self.part_place(place.clone(), Index::Constant(member));
                self.store_zero(&member);
            }
        }
    }

    /// Starts `main`, which is otherwise complete, by zeroing the large globals that it turned out to use.
    pub(super) fn zero_large_globals(&mut self) {
        let globals = std::mem::take(&mut self.large_globals);
        let zeroing = self.block(|lowerer| {
            for (variable, ty) in globals {
                lowerer.patch.globals[variable.index()].is_initialized = false;
                let pointer = lowerer.leaf(Leaf::Global(variable));
                lowerer.store_zero(&Place::new(Base::Pointer(pointer), ty));
            }
        });
        self.builder.prepend(zeroing);
    }
}
