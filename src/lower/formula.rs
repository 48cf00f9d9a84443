//! Arithmetic of glslate's own, written as it would be in GLSL: `self.term(floor(position * size + 0.5))`.

use std::ops;

use naga::{DerivativeAxis, DerivativeControl};
use smallvec::SmallVec;

use super::{Lowerer, Value};
use crate::glsl::builtins::BuiltinFunction as F;
use crate::glsl::operator::{BinaryOperator, UnaryOperator};
use crate::glsl::types::Type;
use crate::reflect::ScalarKind;

/// A value that has been computed, and so can be used many times.
#[derive(Clone, Copy)]
pub(super) struct Term(pub Value, pub Type);

/// Scalars and vectors, and operations on them that are yet to be lowered. A scalar pairs with every component.
#[derive(Clone)]
pub(super) enum Formula {
    Term(Term),
    Constant(Type, [u32; 4]),
    Complement(Box<Formula>),
    Binary(BinaryOperator, Box<[Formula; 2]>),
    Call(F, Vec<Formula>),
    Lanes(Box<Formula>, SmallVec<[u8; 4]>),
    Convert(Box<Formula>, ScalarKind),
    Reinterpret(Box<Formula>, ScalarKind),
    Join(Vec<Formula>),
}

impl Term {
    pub fn operand(self) -> (Value, Type) {
        (self.0, self.1)
    }

    pub fn kind(self) -> ScalarKind {
        self.1.kind().expect("a term is a number")
    }
}

impl From<(Value, Type)> for Term {
    fn from((value, ty): (Value, Type)) -> Self {
        Self(value, ty)
    }
}

impl From<Term> for Formula {
    fn from(term: Term) -> Self {
        Self::Term(term)
    }
}

macro_rules! constants {
    ($($ty:ty: $kind:ident, $bits:expr;)*) => {
        $(
            impl From<$ty> for Formula {
                fn from(value: $ty) -> Self {
                    Self::Constant(Type::Scalar(ScalarKind::$kind), [$bits(value); 4])
                }
            }

            impl From<[$ty; 4]> for Formula {
                fn from(values: [$ty; 4]) -> Self {
                    Self::Constant(Type::Vector(ScalarKind::$kind, 4), values.map($bits))
                }
            }
        )*
    };
}

constants! {
    f32: Float, f32::to_bits;
    i32: Int, i32::cast_unsigned;
    u32: Uint, std::convert::identity;
}

macro_rules! operators {
    ($($trait:ident, $method:ident: $operator:ident;)*) => {
        $(
            operators!(@for Formula, $trait, $method, $operator);
            operators!(@for Term, $trait, $method, $operator);
        )*
    };
    (@for $left:ty, $trait:ident, $method:ident, $operator:ident) => {
        impl<Right: Into<Formula>> ops::$trait<Right> for $left {
            type Output = Formula;

            fn $method(self, right: Right) -> Formula {
                Formula::Binary(BinaryOperator::$operator, Box::new([self.into(), right.into()]))
            }
        }
    };
}

operators! {
    Add, add: Add;
    Sub, sub: Subtract;
    Mul, mul: Multiply;
    Div, div: Divide;
    BitAnd, bitand: BitAnd;
    BitOr, bitor: BitOr;
    BitXor, bitxor: BitXor;
    Shl, shl: ShiftLeft;
    Shr, shr: ShiftRight;
}

macro_rules! functions {
    ($($name:ident($($argument:ident),+) = $function:expr;)*) => {
        $(pub(super) fn $name($($argument: impl Into<Formula>),+) -> Formula {
            Formula::Call($function, vec![$($argument.into()),+])
        })*
    };
}

functions! {
    abs(x) = F::Abs;
    sign(x) = F::Sign;
    floor(x) = F::Floor;
    ceil(x) = F::Ceil;
    round(x) = F::RoundEven;
    exp2(x) = F::Exp2;
    log2(x) = F::Log2;
    length(x) = F::Length;
    dot(x, y) = F::Dot;
    min(x, y) = F::Min;
    max(x, y) = F::Max;
    clamp(x, least, greatest) = F::Clamp;
    mix(x, y, share) = F::Mix;
    is_nan(x) = F::IsNan;
    is_infinite(x) = F::IsInf;
    pack_halves(pair) = F::PackHalf2x16;
    unpack_halves(word) = F::UnpackHalf2x16;
    less(x, y) = F::Compare(BinaryOperator::Less);
    at_most(x, y) = F::Compare(BinaryOperator::LessEqual);
    equal(x, y) = F::Compare(BinaryOperator::Equal);
    differs(x, y) = F::Compare(BinaryOperator::NotEqual);
    both(x, y) = F::Compare(BinaryOperator::And);
    either(x, y) = F::Compare(BinaryOperator::Or);
    negated(x) = F::Not;
    dfdx(x) = F::Derivative(DerivativeAxis::X, DerivativeControl::None);
    dfdy(x) = F::Derivative(DerivativeAxis::Y, DerivativeControl::None);
}

/// `condition ? accept : reject`, for each component.
pub(super) fn choose(condition: impl Into<Formula>, accept: impl Into<Formula>, reject: impl Into<Formula>) -> Formula {
    Formula::Call(F::Select, vec![reject.into(), accept.into(), condition.into()])
}

/// A vector of these scalars and vectors.
pub(super) fn join(parts: impl IntoIterator<Item = Formula>) -> Formula {
    Formula::Join(parts.into_iter().collect())
}

pub(super) trait Operations: Into<Formula> {
    fn lanes(self, lanes: &[u8]) -> Formula {
        Formula::Lanes(Box::new(self.into()), lanes.into())
    }

    fn lane(self, lane: u8) -> Formula {
        self.lanes(&[lane])
    }

    /// The first `count` components.
    fn first(self, count: u8) -> Formula {
        self.lanes(&[0, 1, 2, 3][..count.into()])
    }

    fn to(self, kind: ScalarKind) -> Formula {
        Formula::Convert(Box::new(self.into()), kind)
    }

    fn bits_as(self, kind: ScalarKind) -> Formula {
        Formula::Reinterpret(Box::new(self.into()), kind)
    }

    fn complement(self) -> Formula {
        Formula::Complement(Box::new(self.into()))
    }

    fn one_minus(self) -> Formula {
        Formula::from(1.0) - self
    }
}

impl Operations for Formula {}
impl Operations for Term {}

impl Lowerer<'_> {
    pub(super) fn term(&mut self, formula: impl Into<Formula>) -> Term {
        match formula.into() {
            Formula::Term(term) => term,
            Formula::Constant(ty, bits) => Term(self.constant(ty, &bits[..ty.rows().into()]), ty),
            Formula::Complement(inner) => {
                let Term(value, ty) = self.term(*inner);
                Term(self.unary(UnaryOperator::Complement, value, ty), ty)
            }
            Formula::Binary(operator, operands) => {
                let [left, right] = operands.map(|operand| self.term(operand));
                let ty = Type::sized(left.kind(), left.1.rows().max(right.1.rows()));
                Term(self.by_component(operator, left.operand(), right.operand()), ty)
            }
            Formula::Call(function, arguments) => self.formula_call(function, arguments),
            Formula::Lanes(vector, lanes) => {
                let vector = self.term(*vector);
                Term(self.swizzle(vector.0, vector.1, &lanes), Type::sized(vector.kind(), lanes.len() as u8))
            }
            Formula::Convert(inner, kind) => {
                let Term(value, ty) = self.term(*inner);
                Term(self.convert(value, ty, kind), ty.with_kind(kind))
            }
            Formula::Reinterpret(inner, kind) => {
                let inner = self.term(*inner);
                let ty = inner.1.with_kind(kind);
                Term(self.pure_builtin(F::Bitcast, ty, [inner.operand()].into_iter().collect()), ty)
            }
            Formula::Join(parts) => {
                let parts: Vec<_> = parts.into_iter().map(|part| self.term(part).operand()).collect();
                let ty = Type::sized(Term::from(parts[0]).kind(), parts.iter().map(|part| part.1.rows()).sum());
                Term(self.join(ty, &parts), ty)
            }
        }
    }

    fn formula_call(&mut self, function: F, arguments: Vec<Formula>) -> Term {
        let arguments: Vec<Term> = arguments.into_iter().map(|argument| self.term(argument)).collect();
        let size = arguments.iter().map(|argument| argument.1.rows()).max().unwrap_or(1);
        let result = match function {
            F::Length | F::Dot => Type::FLOAT,
            F::IsNan | F::IsInf | F::Compare(_) => Type::sized(ScalarKind::Bool, size),
            F::PackHalf2x16 => Type::UINT,
            F::UnpackHalf2x16 => Type::Vector(ScalarKind::Float, 2),
            _ => Type::sized(arguments[0].kind(), size),
        };
        let operands = arguments.iter().map(|argument| self.widened(argument.operand(), size)).collect();
        Term(self.pure_builtin(function, result, operands), result)
    }

    /// The same bits as another kind of number, or as they are if they have that kind already.
    pub(super) fn with_bits_as(&mut self, value: impl Into<Formula>, kind: ScalarKind) -> Term {
        let value = self.term(value);
        if value.kind() == kind { value } else { self.term(value.bits_as(kind)) }
    }

    /// What a pointer points to.
    pub(super) fn loaded(&mut self, pointer: Value, ty: Type) -> Term {
        Term(self.load_pointer(pointer), ty)
    }

    /// `otherwise`, unless the condition holds. Only then does `then` run.
    pub(super) fn unless(&mut self, otherwise: Term, condition: Formula, then: impl FnOnce(&mut Self) -> Term) -> Term {
        let (result, condition) = (self.variable_with(otherwise.operand()), self.term(condition));
        let accept = |lowerer: &mut Self| {
            let value = then(lowerer);
            lowerer.store_pointer(result, value.0);
        };
        self.branch(condition.0, accept, |_| {});
        self.loaded(result, otherwise.1)
    }

    pub(super) fn discard_if(&mut self, condition: Formula) {
        let condition = self.term(condition);
        self.branch(condition.0, |lowerer| lowerer.push(naga::Statement::Kill), |_| {});
    }
}
