//! A fragment's neighbours in its quad, by derivatives. A word goes as two halves, whose differences are exact floats.

use naga::{DerivativeAxis as Axis, DerivativeControl};
use spirv::BuiltIn;

use crate::glsl::builtins::BuiltinFunction;
use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::reflect::ScalarKind::{Float, Uint};

fn difference(axis: Axis, value: impl Into<Formula>) -> Formula {
    Formula::Call(BuiltinFunction::Derivative(axis, DerivativeControl::Fine), vec![value.into()])
}

impl Lowerer<'_> {
    /// Whether the pixel's column and its row are odd, as 0 or 1.
    fn parity(&mut self) -> Term {
        let position = Term(self.load_system(BuiltIn::FragCoord, Type::VEC4), Type::VEC4);
        self.term(position.first(2).to(Uint) & 1u32)
    }

    pub(super) fn lane_in_quad(&mut self) -> Term {
        let parity = self.parity();
        self.term(parity.lane(0) | (parity.lane(1) << 1u32))
    }

    pub(super) fn word_in_quad_lane(&mut self, word: Term, lane: Term) -> Term {
        self.facts.needs_fine_derivatives = !self.target.features.derivative_control;
        let own = self.term(join([word & 0xFFFFu32, word >> 16u32]).to(Float));
        let (beside, above) = (self.neighbour(own, Axis::X), self.neighbour(own, Axis::Y));
        let opposite = self.neighbour(beside, Axis::Y);
        let own_lane = self.lane_in_quad();
        let apart = self.term(own_lane ^ lane);
        let in_row = |near, far| choose(equal(apart & 1u32, 0u32), near, far);
        let halves = self.term(choose(less(apart, 2u32), in_row(own, beside), in_row(above, opposite)).to(Uint));
        self.term(halves.lane(0) | (halves.lane(1) << 16u32))
    }

    fn neighbour(&mut self, halves: Term, axis: Axis) -> Term {
        let parity = self.parity();
        let parity = self.term(parity.lane((axis == Axis::Y).into()).to(Float));
        // The parity's own difference gives the direction, which a flipped window reverses.
        let direction = difference(axis, parity) * (parity * 2.0).one_minus();
        self.term(halves + difference(axis, halves) * direction)
    }
}
