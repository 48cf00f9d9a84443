//! Constructors, and initializers in braces.

use super::Checker;
use crate::arena::{Id, List};
use crate::glsl::language::{feature, since};
use crate::glsl::source::Position;
use crate::glsl::syntax;
use crate::glsl::tree::{Expression, ExpressionKind};
use crate::glsl::types::{Contents, Type};
use crate::limits;

impl Checker<'_> {
    pub(super) fn constructor(&mut self, ty: Type, arguments: &mut [Id<Expression>], at: Position) -> Id<Expression> {
        match ty {
            Type::Error => self.poison(),
            _ if arguments.is_empty() => self.refuse(at, "a constructor needs arguments"),
            Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. } => self.number_constructor(ty, arguments, at),
            _ if ty == Type::Void || self.module.types.has(ty, Contents::OPAQUE) => self.refuse(
                at,
                format!("a `{}` cannot be constructed; bindless textures are not supported", self.show(ty)),
            ),
            _ => {
                if ty.is_array() {
                    self.require(feature::GLSL_120, at, "an array constructor");
                }
                self.aggregate(ty, arguments, at)
            }
        }
    }

    fn number_constructor(&mut self, ty: Type, arguments: &[Id<Expression>], at: Position) -> Id<Expression> {
        let needed = u32::from(ty.rows() * ty.columns());
        let mut given = 0;
        for &argument in arguments {
            let part = self.type_of(argument);
            if part.kind().is_none() {
                return self.refuse(at, format!("a `{}` cannot be made from a `{}`", self.show(ty), self.show(part)));
            }
            if given >= needed {
                return self.refuse(at, format!("too many arguments for a `{}`", self.show(ty)));
            }
            if ty.is_matrix() && part.is_matrix() {
                self.require(since(120, 100, &[]), at, "making a matrix from a matrix");
                if arguments.len() > 1 {
                    return self.refuse(at, "a matrix made from a matrix takes no other argument");
                }
                given = needed;
            }
            given += u32::from(part.rows() * part.columns());
        }
        if given < needed && given != 1 {
            return self.refuse(at, format!("a `{}` needs {needed} components, but has {given}", self.show(ty)));
        }
        self.construct_number(ty, arguments, at)
    }

    /// A value from exactly its elements, columns or members. An array takes any missing size from them.
    pub(super) fn aggregate(&mut self, mut ty: Type, parts: &mut [Id<Expression>], at: Position) -> Id<Expression> {
        if parts.len() > limits::COMPOSITE_PARTS {
            return self.refuse(at, format_args!("a constructor takes at most {} arguments", limits::COMPOSITE_PARTS));
        }
        if let Some(array) = self.module.types.as_array(ty) {
            let first = self.type_of(parts[0]);
            let element = if self.completes(first, array.element) { first } else { array.element };
            ty = self.module.types.array(element, array.len.or(Some(parts.len() as u32)));
        }
        let needed = self.module.types.part_count(ty).unwrap_or(0);
        if parts.len() != needed as usize {
            return self.refuse(at, format!("a `{}` has {needed} parts, not {}", self.show(ty), parts.len()));
        }
        for (index, part) in parts.iter_mut().enumerate() {
            *part = self.converted(*part, self.module.types.part(ty, index as u32), at);
        }
        if parts.iter().any(|&part| self.type_of(part) == Type::Error) || !self.is_value(ty, at) {
            return self.poison();
        }
        let fits = self.module.types.components(ty) <= limits::CONSTANT_COMPONENTS as u64;
        let join = |operands: &[crate::glsl::fold::Operand<'_>]| {
            operands.iter().map(|part| part.bits).collect::<Vec<_>>().concat()
        };
        if let Some(scalars) = self.operands(parts).filter(|_| fits).map(|operands| join(&operands)) {
            return self.add_constant(ty, &scalars, at);
        }
        let list = self.module.arguments.extend(parts.iter().copied());
        self.add(ExpressionKind::Construct(list), ty, self.traits_of(parts))
    }

    pub(super) fn braced_value(
        &mut self,
        parts: List<Id<syntax::Expression>>,
        ty: Type,
        at: Position,
    ) -> Id<Expression> {
        let members = self.module.types.members(ty).len();
        if ty == Type::Error {
            return self.poison();
        }
        if self.module.types.element(ty).is_none() && members != parts.len() {
            return self.refuse(at, format!("these braces do not suit a `{}`", self.show(ty)));
        }
        let initializers = self.syntax.arguments[parts].iter().zip(0..);
        let mut values: Vec<_> =
            initializers.map(|(&part, index)| self.initial_value(part, self.module.types.part(ty, index))).collect();
        self.aggregate(ty, &mut values, at)
    }
}
