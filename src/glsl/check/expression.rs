//! The walk over expressions, with names, constants and implicit conversions.

use std::fmt::Display;

use super::Checker;
use super::scope::Entity;
use crate::arena::Id;
use crate::glsl::fold::{self, Operand};
use crate::glsl::language::{Availability, feature};
use crate::glsl::source::Position;
use crate::glsl::syntax::{self, Name};
use crate::glsl::tree::{Expression, ExpressionKind, Global, Local, Storage, Traits, Usage, Use};
use crate::glsl::types::Type;
use crate::limits;
use crate::reflect::ScalarKind;

/// The versions in which one kind of component becomes another unasked; none if no version allows it.
pub(super) fn conversion(from: ScalarKind, to: ScalarKind) -> Option<Availability> {
    match (from, to) {
        (ScalarKind::Int, ScalarKind::Uint) => Some(feature::INT_TO_UINT),
        (ScalarKind::Int | ScalarKind::Uint, ScalarKind::Float) => Some(feature::INT_TO_FLOAT),
        (ScalarKind::Int | ScalarKind::Uint | ScalarKind::Float, ScalarKind::Double) => Some(feature::DOUBLES),
        (ScalarKind::Int, ScalarKind::Int64)
        | (ScalarKind::Int | ScalarKind::Uint | ScalarKind::Int64, ScalarKind::Uint64)
        | (ScalarKind::Int64 | ScalarKind::Uint64, ScalarKind::Double) => Some(feature::WIDE_INTEGERS),
        _ => None,
    }
}

/// The same for whole types, which must have one shape.
pub(super) fn type_conversion(from: Type, to: Type) -> Option<Availability> {
    conversion(from.kind()?, to.kind()?).filter(|_| to.kind().is_some_and(|kind| from.with_kind(kind) == to))
}

impl Checker<'_> {
    #[inline]
    pub(super) fn expression(&mut self, id: Id<syntax::Expression>) -> Id<Expression> {
        let syntax::Expression { kind, at } = self.syntax.expressions[id];
        match kind {
            syntax::ExpressionKind::Name(symbol) => self.variable(Name { symbol, at }),
            syntax::ExpressionKind::Literal(kind, bits) => self.add_constant(Type::Scalar(kind), &[bits], at),
            _ if self.report.is_full() => self.poison(),
            _ => {
                self.expression_depth += 1;
                let value = limits::recurse(|| self.chain(id).unwrap_or_else(|| self.compound(kind, at)));
                self.expression_depth -= 1;
                if self.report.is_full() { self.poison() } else { value }
            }
        }
    }

    /// An operation that is no [chain](super::chain).
    fn compound(&mut self, kind: syntax::ExpressionKind, at: Position) -> Id<Expression> {
        use syntax::ExpressionKind as Kind;
        match kind {
            Kind::WideLiteral(kind, words) => self.add_constant(Type::Scalar(kind), &words, at),
            Kind::Unary(operator, operand) => self.unary(operator, operand, at),
            Kind::Assign(operator, target, value) => self.assign(operator, target, value, at),
            Kind::Conditional(condition, accept, reject) => self.conditional(condition, accept, reject, at),
            Kind::Call(callee, arguments) => self.call(callee, arguments, at),
            _ => self.refuse(at, "expected an expression"),
        }
    }

    pub(super) fn sequence(&mut self, first: Id<Expression>, second: Id<Expression>) -> Id<Expression> {
        self.add(ExpressionKind::Sequence(first, second), self.type_of(second), self.traits_of(&[first, second]))
    }

    #[inline]
    pub(super) fn add(&mut self, kind: ExpressionKind, ty: Type, traits: Traits) -> Id<Expression> {
        self.note_wide(ty);
        self.module.expressions.push(Expression { kind, ty, traits })
    }

    /// A module that names or makes a 64-bit number gets the routines for it.
    #[inline]
    pub(super) fn note_wide(&mut self, ty: Type) {
        if ty.is_wide() {
            self.module.contents |= self.module.types.contents(ty);
        }
    }

    #[inline]
    pub(super) fn add_constant(&mut self, ty: Type, scalars: &[u32], at: Position) -> Id<Expression> {
        if self.module.scalars.len() + scalars.len() > limits::CONSTANT_COMPONENTS {
            let most = limits::CONSTANT_COMPONENTS;
            self.report.last_error(at, format_args!("the shader's constants have more than {most} components"));
            return self.poison();
        }
        let value = self.module.scalars.extend(scalars.iter().copied());
        self.add(ExpressionKind::Constant(value), ty, Traits::empty())
    }

    /// Stands for something whose fault has been reported.
    pub(super) fn poison(&mut self) -> Id<Expression> {
        self.add(ExpressionKind::Error, Type::Error, Traits::empty())
    }

    #[cold]
    pub(super) fn refuse(&mut self, at: Position, message: impl Display) -> Id<Expression> {
        self.error(at, message);
        self.poison()
    }

    #[inline]
    pub(super) fn type_of(&self, expression: Id<Expression>) -> Type {
        self.module.expressions[expression].ty
    }

    #[inline]
    pub(super) fn traits_of(&self, expressions: &[Id<Expression>]) -> Traits {
        expressions.iter().fold(Traits::empty(), |all, &expression| all | self.module.expressions[expression].traits)
    }

    /// A constant's value, for folding.
    #[inline]
    pub(super) fn operand(&self, expression: Id<Expression>) -> Option<Operand<'_>> {
        let value = self.module.constant(expression)?;
        Some(Operand { ty: self.type_of(expression), bits: &self.module.scalars[value] })
    }

    pub(super) fn operands(&self, expressions: &[Id<Expression>]) -> Option<smallvec::SmallVec<[Operand<'_>; 4]>> {
        let all_constant = expressions.iter().all(|&expression| self.module.constant(expression).is_some());
        all_constant.then(|| expressions.iter().filter_map(|&expression| self.operand(expression)).collect())
    }

    fn variable(&mut self, name: Name) -> Id<Expression> {
        match self.find_variable(name) {
            Some(Entity::Local(id)) => {
                self.note_read(id);
                self.local(id)
            }
            Some(Entity::Global(id)) => self.mention(id),
            Some(Entity::Member(block, index)) => {
                let block = self.mention(block);
                let ty = self.module.types.part(self.type_of(block), index);
                let member = self.add(ExpressionKind::Member(block, index), ty, Traits::empty());
                self.note_member(member, name.at);
                member
            }
            Some(Entity::SubroutineUniform(id)) => self.subroutine_selector(id, name),
            Some(_) => self.refuse(name.at, format!("`{}` is not a variable", self.text(name.symbol))),
            None => {
                if let Some(mask) = self.mask_variable(name) {
                    return mask;
                }
                self.report_unknown(name, "is not declared");
                // One error for the name is enough.
                let stand_in = self.new_local(Type::Error, Default::default());
                self.scopes.bind(name.symbol, Entity::Local(stand_in));
                self.poison()
            }
        }
    }

    pub(super) fn local(&mut self, id: Id<Local>) -> Id<Expression> {
        let local = &mut self.module.locals[id];
        local.usage |= Usage::MENTIONED;
        local.reads += 1;
        let (kind, ty) = (local.value.map_or(ExpressionKind::Local(id), ExpressionKind::Constant), local.ty);
        self.add(kind, ty, Traits::empty())
    }

    pub(super) fn mention(&mut self, id: Id<Global>) -> Id<Expression> {
        let global = &mut self.module.globals[id];
        global.usage |= Usage::MENTIONED;
        let ty = global.ty;
        if let (Storage::Constant, Some(value)) = (global.storage, global.value) {
            return self.add(ExpressionKind::Constant(value), ty, Traits::empty());
        }
        self.module.uses.push(Use::Mention(id));
        self.add(ExpressionKind::Global(id), ty, Traits::empty())
    }

    /// `value` as a `ty`, by an implicit conversion if need be.
    #[inline]
    pub(super) fn converted(&mut self, value: Id<Expression>, ty: Type, at: Position) -> Id<Expression> {
        let from = self.type_of(value);
        if from == ty { value } else { self.convert(value, from, ty, at) }
    }

    fn convert(&mut self, value: Id<Expression>, from: Type, to: Type, at: Position) -> Id<Expression> {
        if from == Type::Error || to == Type::Error {
            return self.poison();
        }

        let Some(needs) = type_conversion(from, to) else {
            return self.refuse(at, format!("expected a `{}`, found a `{}`", self.show(to), self.show(from)));
        };
        if !self.language.offers(needs) {
            self.require(needs, at, format!("converting `{}` to `{}`", self.show(from), self.show(to)));
        }
        self.construct_number(to, &[value], at)
    }

    /// A scalar, vector or matrix from arguments that have been checked.
    pub(super) fn construct_number(&mut self, ty: Type, arguments: &[Id<Expression>], at: Position) -> Id<Expression> {
        if let Some(scalars) = self.operands(arguments).map(|operands| fold::construct(ty, &operands)) {
            return self.add_constant(ty, &scalars, at);
        }
        let list = self.module.arguments.extend(arguments.iter().copied());
        self.add(ExpressionKind::Construct(list), ty, self.traits_of(arguments))
    }
}
