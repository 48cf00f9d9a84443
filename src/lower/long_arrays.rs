//! Arrays that are compared, or moved to or from a buffer, by a loop. Element by element, the code would be as long as
//! the array.

use super::place::Place;
use super::{Lowerer, Value};
use crate::glsl::operator::BinaryOperator;
use crate::glsl::types::Type;

/// The most scalars in an array that is handled element by element.
const MOST_SCALARS: u64 = 64;

impl Lowerer<'_> {
    pub(super) fn is_long_array(&self, ty: Type) -> bool {
        ty.is_array() && self.types.components(ty) > MOST_SCALARS
    }

    /// Loading one initializes a variable in a loop, which a quirk forbids.
    pub(super) fn moves_by_loop(&self, place: &Place) -> bool {
        let may_loop = !self.target.workarounds.zero_without_loops || self.is_large(place.ty);
        place.holder().memory.is_some() && self.is_long_array(place.ty) && may_loop
    }

    pub(super) fn load_long_array(&mut self, array: &Place) -> Value {
        let copy = self.new_variable(array.ty);
        self.for_each_index(array.ty, |lowerer, index| {
            let element = lowerer.part_place(array.clone(), index);
            let (value, pointer) = (lowerer.load(&element), lowerer.access(copy, index));
            lowerer.store_pointer(pointer, value);
        });
        self.load_pointer(copy)
    }

    pub(super) fn store_long_array(&mut self, array: &Place, value: Value) {
        let copy = self.variable_with((value, array.ty));
        self.for_each_index(array.ty, |lowerer, index| {
            let pointer = lowerer.access(copy, index);
            let (value, element) = (lowerer.load_pointer(pointer), lowerer.part_place(array.clone(), index));
            lowerer.store(&element, value);
        });
    }

    /// `==` or `!=`.
    pub(super) fn compare_long_arrays(&mut self, operator: BinaryOperator, arrays: [Value; 2], ty: Type) -> Value {
        let copies = arrays.map(|array| self.variable_with((array, ty)));
        let yes = self.small(Type::BOOL, 1);
        let are_equal = self.variable_with((yes, Type::BOOL));
        self.for_each_index(ty, |lowerer, index| {
            let [left, right] = copies.map(|copy| {
                let pointer = lowerer.access(copy, index);
                (lowerer.load_pointer(pointer), lowerer.types.part(ty, 0))
            });
            let (these, earlier) =
                (lowerer.binary(BinaryOperator::Equal, left, right), lowerer.load_pointer(are_equal));
            let all = lowerer.naga_binary(naga::BinaryOperator::LogicalAnd, earlier, these);
            lowerer.store_pointer(are_equal, all);
        });
        let are_equal = self.load_pointer(are_equal);
        if operator == BinaryOperator::Equal { are_equal } else { self.not(are_equal) }
    }
}
