//! Variables and their parts, as values and as l-values.

use super::{Effects, Generator};
use crate::tree::{Binary, Expression, Operation, Storage, Variable};
use crate::types::{INT, Type, UINT};

impl Generator {
    pub(super) fn is_writable(&self, variable: Variable) -> bool {
        !matches!(self.shader[variable].storage, Storage::Const | Storage::Uniform | Storage::Counter)
            && !self.for_atomics.contains(&variable)
    }

    /// A variable that holds a `ty`. Those declared last are likeliest.
    pub(super) fn holder(&mut self, ty: &Type, suits: impl Fn(&Self, Variable) -> bool) -> Option<Expression> {
        let mut holders = self.scope.clone();
        holders.retain(|&variable| self.shader[variable].ty.holds(ty) && suits(self, variable));
        let last = holders.len().checked_sub(1)?;
        let index = self.random.usize(..=last + 1).min(last);
        Some(self.name(holders[index]))
    }

    pub(super) fn read(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let whole = self.holder(ty, |this, variable| {
            this.shader[variable].storage == Storage::Const || this.allows(Effects::reading(variable))
        })?;
        Some(self.part_of(whole, ty, depth))
    }

    pub(super) fn place(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let whole =
            self.holder(ty, |this, variable| this.is_writable(variable) && this.allows(Effects::changing(variable)))?;
        Some(self.part_of(whole, ty, depth))
    }

    /// Selects from `whole`, whose type holds `ty`, until a `ty` is left. An l-value stays one.
    pub(super) fn part_of(&mut self, whole: Expression, ty: &Type, depth: u32) -> Expression {
        let parts = whole.ty.parts();
        if whole.ty == *ty && !(matches!(ty, Type::Vector(_, 2..)) && self.one_in(4)) {
            return whole;
        }
        let part = match whole.ty {
            Type::Vector(scalar, size) if ty.words() > 1 || !self.one_in(3) => {
                let mut components: Vec<_> = (0..size).collect();
                self.random.shuffle(&mut components);
                components.truncate(if self.one_in(4) { self.random.usize(ty.words()..=size) } else { ty.words() });
                Expression::new(&Type::Vector(scalar, components.len()), Operation::Swizzle(components), [whole])
            }
            Type::Struct { .. } => {
                let members: Vec<_> = (0..parts.len()).filter(|&member| parts[member].holds(ty)).collect();
                let member = self.pick(&members);
                Expression::new(&parts[member], Operation::Member(member), [whole])
            }
            _ => {
                let index = self.beside(&whole, |this| this.index_below(parts.len(), depth));
                Expression::new(&parts[0], Operation::Index, [whole, index])
            }
        };
        self.part_of(part, ty, depth)
    }

    pub(super) fn index_below(&mut self, length: usize, depth: u32) -> Expression {
        let (ty, length) = (self.pick(&[INT, UINT]), length as u32);
        if self.budget == 0 || self.one_in(if depth == 0 { 2 } else { 4 }) {
            return Expression::literal(&ty, self.random.u32(..length));
        }
        self.spend(length as usize);
        if length.is_power_of_two() {
            self.expression(&ty, depth).with(Binary::And, Expression::literal(&ty, length - 1))
        } else {
            self.expression(&UINT, depth).with(Binary::Remainder, Expression::literal(&UINT, length))
        }
    }
}
