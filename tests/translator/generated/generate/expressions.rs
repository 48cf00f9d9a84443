//! Expressions that any type can have. [`super::operators`] has the arithmetic.

use super::{Effects, Generator, Rules};
use crate::tree::{Binary, Builtin, Expression, Operation, Storage, TRACE};
use crate::types::{BOOL, FLOAT, INT, Scalar, Type, UINT};

impl Generator {
    /// An expression that is part of no other.
    pub(super) fn full_expression(&mut self, ty: &Type, depth: u32) -> Expression {
        let expression = self.expression(ty, depth);
        self.finish(expression)
    }

    pub(super) fn finish(&mut self, mut expression: Expression) -> Expression {
        self.mark_early(&mut expression);
        self.done = self.done | self.effects(&expression);
        expression
    }

    pub(super) fn constant(&mut self, ty: &Type, depth: u32) -> Expression {
        // It costs the drivers next to nothing.
        let outer = (std::mem::replace(&mut self.is_constant, true), std::mem::replace(&mut self.budget, 20));
        let constant = self.without(Effects::ALL, |this| this.expression(ty, depth));
        (self.is_constant, self.budget) = outer;
        constant
    }

    pub(super) fn expression(&mut self, ty: &Type, depth: u32) -> Expression {
        self.spend(ty.words().div_ceil(2));
        let Some(depth) = depth.checked_sub(1).filter(|_| self.budget > 0) else { return self.leaf(ty) };
        loop {
            let made = match self.random.u32(..37) {
                0..3 => self.read(ty, depth),
                3 => Some(self.leaf(ty)),
                4..6 => Some(self.construction(ty, depth)),
                6..8 => Some(self.conditional(ty, depth)),
                8..10 => Some(self.selection(ty, depth)),
                10..12 if !self.is_constant => Some(self.sequence(ty, depth)),
                12..16 => self.assignment(ty, depth),
                16..20 => self.call_for(ty, depth),
                20 if self.allows(Effects::writing(TRACE)) => Some(self.expression(ty, depth).inside(Operation::Note)),
                21 if self.one_in(2) => Some(self.constant(ty, depth)),
                21 => self.builtin_with_output(ty, depth),
                22..25 => self.atomic(ty, depth),
                25..27 => self.texel_value(ty, depth),
                27.. => self.arithmetic(ty, depth),
                _ => None,
            };
            if let Some(expression) = made {
                return expression;
            }
        }
    }

    fn leaf(&mut self, ty: &Type) -> Expression {
        if !self.one_in(6)
            && let Some(variable) = self.read(ty, 0)
        {
            return variable;
        }
        match ty {
            Type::Vector(Scalar::Bool, 1) if !self.one_in(4) => self.comparison(0),
            Type::Vector(scalar, 1) => self.literal(*scalar),
            _ => {
                let parts: Vec<_> = ty.parts().iter().map(|part| self.leaf(part)).collect();
                Expression::new(ty, Operation::Construct, parts)
            }
        }
    }

    fn literal(&mut self, scalar: Scalar) -> Expression {
        let bits = match scalar {
            Scalar::Bool => self.random.u32(..2),
            Scalar::Float if self.one_in(6) => (f32::from(self.random.i8(-9..=9)) / 2.0).to_bits(),
            Scalar::Float => f32::from(self.random.i8(-4..=5)).to_bits(),
            _ if self.one_in(8) => self.pick(&[u32::MAX, 1 << 31, u32::MAX >> 1, 0xFFFF, 1 << 16]),
            _ if self.one_in(5) => self.random.u32(..),
            Scalar::Int => self.random.i32(-5..12).cast_unsigned(),
            Scalar::Uint => self.random.u32(..12),
        };
        Expression::literal(&Type::Vector(scalar, 1), bits)
    }

    /// A vector of another scalar, whose value `to` can hold.
    fn convertible(&mut self, from: Scalar, to: Scalar, size: usize, depth: u32) -> Expression {
        let value = self.expression(&Type::Vector(from, size), depth);
        match (from, to) {
            (Scalar::Int, Scalar::Float) => value.with(Binary::ShiftRight, Expression::literal(&INT, 29)),
            (Scalar::Uint, Scalar::Float) => value.with(Binary::And, Expression::literal(&UINT, 7)),
            (Scalar::Float, Scalar::Uint) => value.inside(Operation::Builtin(Builtin::Abs)),
            _ => value,
        }
    }

    /// An expression where GLSL converts to `ty` by itself.
    pub(super) fn converted(&mut self, ty: &Type, depth: u32) -> Expression {
        match *ty {
            Type::Vector(to @ (Scalar::Uint | Scalar::Float), size) if self.one_in(8) => {
                Expression::new(ty, Operation::Implicit, [self.convertible(Scalar::Int, to, size, depth)])
            }
            _ => self.expression(ty, depth),
        }
    }

    fn construction(&mut self, ty: &Type, depth: u32) -> Expression {
        let arguments = match (ty, ty.scalar()) {
            (Type::Matrix { .. }, _) if self.one_in(3) => {
                let matrix = Type::Matrix { columns: self.random.usize(2..=4), rows: self.random.usize(2..=4) };
                let source = self.pick(&[matrix, FLOAT]);
                vec![self.expression(&source, depth)]
            }
            (_, Some(scalar)) => {
                let mut missing = if self.one_in(6) { 1 } else { ty.words() };
                let may_overflow = missing == ty.words();
                let mut arguments = Vec::new();
                while missing > 0 {
                    // The last argument may have components to spare.
                    let size = self.random.usize(1..=if may_overflow { (missing + 1).min(4) } else { 1 });
                    let from = if ty.words() == 1 || self.one_in(4) { self.any_scalar() } else { scalar };
                    arguments.push(self.convertible(from, scalar, size, depth));
                    missing = missing.saturating_sub(size);
                }
                arguments
            }
            _ => ty.parts().iter().map(|part| self.converted(part, depth)).collect(),
        };
        Expression::new(ty, Operation::Construct, arguments)
    }

    fn conditional(&mut self, ty: &Type, depth: u32) -> Expression {
        let operands = [&BOOL, ty, ty].map(|ty| self.expression(ty, depth));
        Expression::new(ty, Operation::Conditional, operands)
    }

    /// A part of a value that need not be in a variable.
    fn selection(&mut self, ty: &Type, depth: u32) -> Expression {
        let mut wholes = self.palette.clone();
        wholes.retain(|whole| whole.holds(ty) && whole != ty);
        match *ty {
            Type::Vector(scalar, size) if wholes.is_empty() || self.one_in(3) => {
                let whole = Type::Vector(scalar, self.random.usize(1..=4));
                let components = (0..size).map(|_| self.random.usize(..whole.words())).collect();
                Expression::new(ty, Operation::Swizzle(components), [self.expression(&whole, depth)])
            }
            _ => {
                wholes.push(Type::Array(ty.clone().into(), 2));
                let whole = self.pick(&wholes);
                let whole = self.expression(&whole, depth);
                self.part_of(whole, ty, depth)
            }
        }
    }

    pub(super) fn sequence(&mut self, ty: &Type, depth: u32) -> Expression {
        match self.side_effect(depth) {
            Some(first) => Expression::new(ty, Operation::Sequence, [first, self.expression(ty, depth)]),
            None => self.expression(ty, depth),
        }
    }

    /// An expression whose value nobody uses.
    pub(super) fn side_effect(&mut self, depth: u32) -> Option<Expression> {
        if !self.summaries.is_empty() && self.one_in(3) {
            let function = self.random.usize(..self.summaries.len());
            return self.call(function, depth);
        }
        if self.shader.has_images && self.one_in(6) {
            return self.texel_store(depth);
        }
        let ty = self.any_part();
        self.assignment(&ty, depth)
    }

    pub(super) fn assignment(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let place = self.place(ty, depth)?;
        let is_number = ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool);
        let (operator, value) = match self.random.u32(..5) {
            0 if is_number => {
                let operator = self.pick(&[Binary::Add, Binary::Subtract]);
                return Some(place.inside(self.pick(&[Operation::Prefix(operator), Operation::Postfix(operator)])));
            }
            // GLSL does not say whether `a += b` reads `a` before it evaluates `b`.
            1 | 2 if is_number => {
                let unchanged =
                    if self.rules == Rules::Glsl { Effects::writing(place.root()?) } else { Effects::default() };
                let (operator, value) = self.without(unchanged, |this| this.operator_and_right_side(ty, depth));
                (Some(operator), value)
            }
            _ => (None, self.converted(ty, depth)),
        };
        Some(Expression::new(ty, Operation::Assign(operator), [place, value]))
    }

    fn builtin_with_output(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let (operation, inputs) = match ty {
            Type::Vector(Scalar::Float, _) => (Operation::Modf, 1),
            Type::Vector(Scalar::Uint, _) => (Operation::AddCarry, 2),
            _ => return None,
        };
        let output = self.place(ty, depth)?;
        let inputs = (0..inputs).map(|_| self.expression(ty, depth));
        Some(Expression::new(ty, operation, Vec::from_iter(inputs.chain([output]))))
    }

    fn call_for(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let functions = (0..self.summaries.len()).filter(|&function| self.shader.functions[function].result.holds(ty));
        let function = self.random.choice(functions.collect::<Vec<_>>())?;
        let call = self.call(function, depth)?;
        Some(self.part_of(call, ty, depth))
    }

    fn call(&mut self, function: usize, depth: u32) -> Option<Expression> {
        let summary = &self.summaries[function];
        if self.is_constant || summary.cost > self.budget || !self.allows(summary.effects) {
            return None;
        }
        self.spend(summary.cost);
        let (mut arguments, mut settled) = (Vec::new(), Effects::default());
        for parameter in self.shader.functions[function].parameters.clone() {
            let (ty, storage) = (self.shader[parameter].ty.clone(), self.shader[parameter].storage);
            if storage == Storage::In {
                arguments.push(self.without(settled, |this| this.converted(&ty, depth)));
                continue;
            }
            let ty = match ty {
                Type::Vector(Scalar::Int, size) if storage == Storage::Out && self.one_in(4) => {
                    Type::Vector(Scalar::Uint, size)
                }
                _ => ty,
            };
            let place = self.without(settled, |this| this.place(&ty, depth))?;
            // GLSL is not clear on whether an `inout` is read before the later arguments are evaluated.
            if storage == Storage::InOut || !self.one_in(4) {
                settled = settled | Effects::writing(place.root()?);
            }
            arguments.push(place);
        }
        Some(Expression::new(&self.shader.functions[function].result, Operation::Call(function), arguments))
    }
}
