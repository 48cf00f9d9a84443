//! Atomics and images: effects that go through a built-in function, and not through an assignment.

use super::{Effects, Generator};
use crate::tree::{Atomic, Block, Expression, IMAGE_SIDE, IMAGES, Operation, Statement};
use crate::types::{INT, Scalar, Type, UINT};

impl Generator {
    /// An atomic on a buffer's member or a shared variable.
    pub(super) fn atomic(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let Type::Vector(Scalar::Int | Scalar::Uint, 1) = ty else { return None };
        let whole = self.holder(ty, |this, variable| {
            this.for_atomics.contains(&variable) && this.allows(Effects::changing(variable))
        })?;
        let mut operands = vec![self.part_of(whole, ty, depth)];
        let atomic = self.pick(&Atomic::ALL);
        operands.extend((0..atomic.inputs()).map(|_| self.expression(ty, depth)));
        Some(Expression::new(ty, Operation::Atomic(atomic), operands))
    }

    /// A load or an atomic, converted to an integer scalar or vector.
    pub(super) fn texel_value(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let Type::Vector(Scalar::Int | Scalar::Uint, _) = ty else { return None };
        let texel = if self.random.bool() {
            self.image_call(Operation::ImageLoad, &UINT, 0, depth)?
        } else {
            let atomic = self.pick(&Atomic::ALL);
            self.image_call(Operation::ImageAtomic(atomic), &UINT, atomic.inputs(), depth)?
        };
        Some(if *ty == UINT { texel } else { Expression::new(ty, Operation::Construct, [texel]) })
    }

    pub(super) fn texel_store(&mut self, depth: u32) -> Option<Expression> {
        self.image_call(Operation::ImageStore, &Type::Void, 1, depth)
    }

    fn image_call(&mut self, operation: Operation, ty: &Type, inputs: usize, depth: u32) -> Option<Expression> {
        if !self.shader.has_images || !self.allows(Effects::of_image_call(&operation)) {
            return None;
        }
        // Each is much code for a software driver.
        self.spend(6);
        let mut operands = Vec::from([(); 2].map(|()| self.index_below(IMAGE_SIDE, depth)));
        operands.extend((0..inputs).map(|_| self.expression(&UINT, depth)));
        Some(Expression::new(ty, operation, operands))
    }

    pub(super) fn note_each_texel(&self) -> Block {
        let count = if self.shader.has_images { IMAGE_SIDE * IMAGE_SIDE } else { 0 };
        let note = |index: usize| {
            let texel = [index / IMAGE_SIDE, index % IMAGE_SIDE].map(|part| Expression::literal(&INT, part as u32));
            Statement::Evaluate(Expression::new(&UINT, Operation::ImageLoad, texel).inside(Operation::Note))
        };
        (0..count).map(note).collect()
    }
}

impl Effects {
    pub(super) fn of_image_call(operation: &Operation) -> Self {
        match operation {
            Operation::ImageLoad => Self::reading(IMAGES),
            Operation::ImageStore | Operation::ImageAtomic(_) => Self::changing(IMAGES),
            _ => Self::default(),
        }
    }
}
