//! Unary, binary and conditional operators.

use super::Checker;
use super::expression::{conversion, type_conversion};
use crate::arena::Id;
use crate::glsl::fold;
use crate::glsl::language::feature;
use crate::glsl::operator::{BinaryOperator, UnaryOperator};
use crate::glsl::source::Position;
use crate::glsl::syntax;
use crate::glsl::tree::{Expression, ExpressionKind};
use crate::glsl::types::{Contents, Type};
use crate::reflect::ScalarKind;

/// The types that a binary operator's operands are converted to, and its result's.
pub(super) struct Typing {
    pub left: Type,
    pub right: Type,
    pub result: Type,
}

/// The type that two values both convert to.
fn common_type(a: Type, b: Type) -> Option<Type> {
    if a == b || type_conversion(b, a).is_some() { Some(a) } else { type_conversion(a, b).map(|_| b) }
}

fn arithmetic(operator: BinaryOperator, left: Type, right: Type) -> Option<Typing> {
    let (a, b) = (left.kind()?, right.kind()?);
    let kind = if a == b || conversion(b, a).is_some() { a } else { conversion(a, b).map(|_| b)? };
    let (left, right) = (left.with_kind(kind), right.with_kind(kind));
    let result = if operator == BinaryOperator::Multiply && fold::is_linear_product(left, right) {
        let inner = if left.is_matrix() { left.columns() } else { left.rows() };
        match (left, right) {
            _ if inner != right.rows() => return None,
            (Type::Vector(..), _) => Type::Vector(kind, right.columns()),
            (_, Type::Vector(..)) => Type::Vector(kind, left.rows()),
            _ => Type::Matrix { scalar: kind, columns: right.columns(), rows: left.rows() },
        }
    } else if left == right || right.is_scalar() {
        left
    } else {
        left.is_scalar().then_some(right)?
    };
    (kind != ScalarKind::Bool).then_some(Typing { left, right, result })
}

impl Checker<'_> {
    pub(super) fn unary(
        &mut self,
        operator: UnaryOperator,
        operand: Id<syntax::Expression>,
        at: Position,
    ) -> Id<Expression> {
        let operand = self.expression(operand);
        let ty = self.type_of(operand);
        let applies = match operator {
            _ if ty == Type::Error => return operand,

            UnaryOperator::Plus | UnaryOperator::Negate => ty.kind().is_some_and(|kind| kind != ScalarKind::Bool),
            UnaryOperator::Not => ty == Type::BOOL,
            UnaryOperator::Complement => {
                self.require(feature::INTEGERS, at, "`~`");
                ty.kind().is_some_and(ScalarKind::is_integer)
            }
        };
        if !applies {
            return self.refuse(at, format!("this operator does not apply to a `{}`", self.show(ty)));
        }
        match self.operand(operand).map(|operand| fold::unary(operator, operand)) {
            Some(scalars) => self.add_constant(ty, &scalars, at),
            None => self.add(ExpressionKind::Unary(operator, operand), ty, self.traits_of(&[operand])),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Id<Expression>,
        right: Id<syntax::Expression>,
        at: Position,
    ) -> Id<Expression> {
        let right = match operator {
            BinaryOperator::And | BinaryOperator::Or => self.branch(|checker| checker.expression(right)),
            _ => self.expression(right),
        };

        let Some(typing) = self.typing(operator, self.type_of(left), self.type_of(right), at) else {
            return self.poison();
        };
        let (left, right) = (self.converted(left, typing.left, at), self.converted(right, typing.right, at));
        if typing.left.kind().is_none() && self.operands(&[left, right]).is_some() {
            let types = &self.module.types;
            if !self.spend(types.components(typing.left) as usize * types.depth(typing.left) as usize, at) {
                return self.poison();
            }
        }
        if let (Some(left), Some(right)) = (self.operand(left), self.operand(right)) {
            let scalars = fold::binary(&self.module.types, operator, left, right);
            return self.add_constant(typing.result, &scalars, at);
        }
        self.add(ExpressionKind::Binary(operator, left, right), typing.result, self.traits_of(&[left, right]))
    }

    /// None, with an error, if the operator does not apply.
    pub(super) fn typing(&mut self, operator: BinaryOperator, left: Type, right: Type, at: Position) -> Option<Typing> {
        use BinaryOperator as B;
        if left == Type::Error || right == Type::Error {
            return None;
        }
        let is_integer = |ty: Type| ty.kind().is_some_and(ScalarKind::is_integer);
        let comparison = |ty| Typing { left: ty, right: ty, result: Type::BOOL };
        let typing = match operator {
            B::Add | B::Subtract | B::Multiply | B::Divide => arithmetic(operator, left, right),
            B::Remainder | B::BitAnd | B::BitOr | B::BitXor | B::ShiftLeft | B::ShiftRight => {
                self.require(feature::INTEGERS, at, format_args!("`{}`", operator.spelling()));
                let typing = if matches!(operator, B::ShiftLeft | B::ShiftRight) {
                    (right.is_scalar() || left.rows() == right.rows()).then_some(Typing { left, right, result: left })
                } else {
                    arithmetic(operator, left, right)
                };
                typing.filter(|_| is_integer(left) && is_integer(right))
            }
            B::Less | B::LessEqual | B::Greater | B::GreaterEqual => {
                common_type(left, right).filter(|&ty| ty.is_scalar() && ty != Type::BOOL).map(comparison)
            }
            B::Equal | B::NotEqual => common_type(left, right).filter(|&ty| self.is_value(ty, at)).map(comparison),
            B::And | B::Or | B::Xor => (left == Type::BOOL && right == Type::BOOL).then(|| comparison(Type::BOOL)),
        };
        if typing.is_none() {
            let (left, right) = (self.show(left), self.show(right));
            self.error(at, format_args!("`{}` does not apply to a `{left}` and a `{right}`", operator.spelling()));
        }
        typing
    }

    /// Whether a type can be assigned, compared and chosen as a whole.
    #[inline]
    pub(super) fn is_value(&mut self, ty: Type, at: Position) -> bool {
        let contents = self.module.types.contents(ty);
        if contents.contains(Contents::ARRAY) && (ty.is_array() || self.language.is_es()) {
            self.require(feature::GLSL_120, at, "using a whole array as a value");
        }
        contents.contains(Contents::DATA)
            && !contents.intersects(Contents::OPAQUE | Contents::UNSIZED | Contents::BLOCK)
    }

    pub(super) fn conditional(
        &mut self,
        condition: Id<syntax::Expression>,
        accept: Id<syntax::Expression>,
        reject: Id<syntax::Expression>,
        at: Position,
    ) -> Id<Expression> {
        let condition = self.condition(condition);
        let [accept, reject] = [accept, reject].map(|arm| self.branch(|checker| checker.expression(arm)));
        let (a, b) = (self.type_of(accept), self.type_of(reject));
        if [self.type_of(condition), a, b].contains(&Type::Error) {
            return self.poison();
        }
        let Some(ty) = common_type(a, b).filter(|&ty| ty == Type::Void || self.is_value(ty, at)) else {
            return self
                .refuse(at, format!("`?:` cannot choose between a `{}` and a `{}`", self.show(a), self.show(b)));
        };
        let (accept, reject) = (self.converted(accept, ty, at), self.converted(reject, ty, at));
        if let (Some(chosen), Some(_), Some(_)) =
            (self.module.scalar(condition), self.operand(accept), self.operand(reject))
        {
            return if chosen != 0 { accept } else { reject };
        }
        self.add(
            ExpressionKind::Conditional(condition, accept, reject),
            ty,
            self.traits_of(&[condition, accept, reject]),
        )
    }
}
