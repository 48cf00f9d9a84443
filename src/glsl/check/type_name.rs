//! Type names, array sizes, structs and precisions.

use rustc_hash::FxHashSet;

use super::Checker;
use super::scope::{Entity, Meaning};
use crate::arena::{Id, List};
use crate::glsl::language::feature;
use crate::glsl::leniency::Leniency;
use crate::glsl::names::Symbol;
use crate::glsl::source::Position;
use crate::glsl::syntax::{self, Declaration, Dimensions, Name, TypeName};
use crate::glsl::types::{Contents, Layout, Member, Type};
use crate::glsl::words::Qualifiers;
use crate::reflect::ScalarKind;
use crate::{Stage, limits};

/// The members so far of a struct or a block.
#[derive(Default)]
pub(super) struct Members {
    pub list: Vec<Member>,
    names: FxHashSet<Symbol>,
}

impl Checker<'_> {
    /// The type that a name stands for here, if it stands for one.
    pub(super) fn type_named(&mut self, name: Name) -> Option<Type> {
        match self.scopes.find(name.symbol) {
            Some(Entity::Struct(ty)) => return Some(ty),
            Some(_) => return None,
            None => {}
        }
        let Meaning::Type(ty, needs) = self.meaning(name.symbol) else { return None };
        self.report.require(&self.language, needs, name.at, format_args!("`{}`", &self.module.names[name.symbol]));
        self.note_wide(ty);
        Some(ty)
    }

    pub(super) fn resolve_type(&mut self, ty: &TypeName) -> Type {
        let base = match ty.members {
            Some(members) => limits::recurse(|| self.struct_definition(ty.name, members)),
            None => self.type_named(ty.name).unwrap_or_else(|| {
                self.report_unknown(ty.name, "is not a type");
                Type::Error
            }),
        };
        self.with_dimensions(base, ty.dimensions, ty.name.at)
    }

    pub(super) fn report_unknown(&mut self, name: Name, complaint: &str) {
        let text = self.text(name.symbol);
        self.error(name.at, format_args!("`{text}` {complaint}"));
    }

    #[inline]
    pub(super) fn with_dimensions(&mut self, element: Type, dimensions: Dimensions, at: Position) -> Type {
        let syntax = self.syntax;
        syntax.dimensions[dimensions].iter().rev().fold(element, |element, &size| self.array_of(element, size, at))
    }

    pub(super) fn array_of(&mut self, element: Type, size: Option<Id<syntax::Expression>>, at: Position) -> Type {
        let len = match size.map(|size| self.constant_count(size, "an array's size")) {
            None => None,
            Some(None) => return Type::Error,
            Some(Some(0)) => return self.refuse_type(at, "an array's size must be greater than zero"),
            Some(len) => len,
        };
        if element == Type::Void {
            return self.refuse_type(at, "there are no arrays of `void`");
        }
        if element.is_array() {
            self.require(feature::ARRAYS_OF_ARRAYS, at, "an array of arrays");
        }
        let array = self.module.types.array(element, len);
        self.within_limits(array, at)
    }

    fn refuse_type(&mut self, at: Position, message: impl std::fmt::Display) -> Type {
        self.error(at, message);
        Type::Error
    }

    fn within_limits(&mut self, ty: Type, at: Position) -> Type {
        if self.module.types.components(ty) > limits::TYPE_COMPONENTS {
            self.refuse_type(at, format_args!("this type has more than {} components", limits::TYPE_COMPONENTS))
        } else if self.module.types.depth(ty) > limits::TYPE_DEPTH {
            self.refuse_type(at, format_args!("this type nests more than {} deep", limits::TYPE_DEPTH))
        } else {
            ty
        }
    }

    /// The value of an expression that must be a constant integer, zero or more.
    pub(super) fn constant_count(&mut self, expression: Id<syntax::Expression>, what: &str) -> Option<u32> {
        let at = self.syntax.expressions[expression].at;
        let value = self.expression(expression);
        match (self.type_of(value), self.module.scalar(value)) {
            (Type::Error, _) => {}
            (Type::INT, Some(bits)) if (bits as i32) < 0 => self.error(at, format_args!("{what} cannot be negative")),
            (Type::INT | Type::UINT, Some(bits)) => return Some(bits),
            _ => self.error(at, format_args!("{what} must be a constant integer")),
        }
        None
    }

    fn struct_definition(&mut self, name: Name, declarations: List<Declaration>) -> Type {
        let mut members = Members::default();
        for declaration in &self.syntax.declarations[declarations] {
            let mut stray = declaration.qualified.words - Qualifiers::PRECISION - Qualifiers::PRECISE;
            let mut layout = Layout::default();
            if self.language.is_from_spirv {
                stray -= Qualifiers::LAYOUT;
                layout = self.layout(declaration.qualified.layout, self.spirv_member_keys(), "a member").layout;
            }
            if !stray.is_empty() {
                let message = format_args!("a struct's member cannot be `{}`", stray.spelling());
                self.lenient(Leniency::IdleQualifier, declaration.qualified.at, message);
            }
            if declaration.ty.members.is_some() && self.language.version.number != 110 {
                self.lenient(
                    Leniency::LooseSyntax,
                    declaration.ty.name.at,
                    "a struct cannot be defined inside another",
                );
            }
            let start = members.list.len();
            self.add_members(declaration, Qualifiers::empty(), layout, &mut members);
            if members.list[start..].iter().any(|member| self.module.types.has(member.ty, Contents::UNSIZED)) {
                return self.refuse_type(declaration.ty.name.at, "an array in a struct needs a size");
            }
        }
        let ty = self.module.types.structure(name.symbol, members.list, false);
        let ty = self.within_limits(ty, name.at);
        if self.scopes.find_here(name.symbol) == Some(Entity::Struct(ty)) {
            self.lenient(Leniency::RepeatedStruct, name.at, format!("`{}` is already defined", self.text(name.symbol)));
        } else {
            self.declare(name, Entity::Struct(ty));
        }
        ty
    }

    /// Adds the members that one declaration in a struct or a block makes.
    pub(super) fn add_members(
        &mut self,
        declaration: &Declaration,
        qualifiers: Qualifiers,
        layout: Layout,
        members: &mut Members,
    ) {
        let base = self.declared_type(declaration);
        for declarator in &self.syntax.declarators[declaration.declarators] {
            let name = declarator.name;
            if !self.module.names[name.symbol].starts_with("gl_") {
                self.check_name(name);
            }
            if declarator.initializer.is_some() {
                self.error(name.at, "a member cannot have an initializer");
            }
            if members.list.len() == limits::MEMBERS {
                return self.error(name.at, format_args!("there are more than {} members", limits::MEMBERS));
            }
            if !members.names.insert(name.symbol) {
                self.error(name.at, format!("there is already a member `{}`", self.text(name.symbol)));
            }
            let ty = self.variable_type(base, declarator.dimensions, name);
            members.list.push(Member { name: name.symbol, ty, qualifiers, layout });
        }
    }

    /// The type before a declaration's names, with its precision checked.
    pub(super) fn declared_type(&mut self, declaration: &Declaration) -> Type {
        let ty = self.resolve_type(&declaration.ty);
        self.check_precision(declaration.qualified.words, ty, declaration.ty.name.at);
        self.module.has_precise |= declaration.qualified.words.contains(Qualifiers::PRECISE);
        ty
    }

    pub(super) fn variable_type(&mut self, base: Type, dimensions: Dimensions, name: Name) -> Type {
        if base == Type::Void {
            let what = if name.symbol == Symbol::EMPTY {
                "a parameter".to_owned()
            } else {
                format!("`{}`", self.text(name.symbol))
            };
            return self.refuse_type(name.at, format_args!("{what} cannot be `void`"));
        }
        self.with_dimensions(base, dimensions, name.at)
    }

    #[inline]
    pub(super) fn check_precision(&mut self, qualifiers: Qualifiers, ty: Type, at: Position) {
        if qualifiers.intersects(Qualifiers::PRECISION) {
            let base = self.module.types.innermost(ty);
            if matches!(base, Type::Struct(_) | Type::Void) || base.kind() == Some(ScalarKind::Bool) {
                self.lenient(Leniency::IdleQualifier, at, format!("`{}` has no precision", self.show(base)));
            }
        } else if self.language.is_es()
            && self.stage == Stage::Fragment
            && self.float_precision_depth.is_none()
            && self.module.types.innermost(ty).kind() == Some(ScalarKind::Float)
        {
            self.lenient(Leniency::MissingQualifier, at, "a fragment shader's `float` has no default precision");
        }
    }

    pub(super) fn default_precision(&mut self, declaration: &Declaration, at: Position) {
        self.require(feature::PRECISION, at, "`precision`");
        let qualifiers = declaration.qualified.words;
        if qualifiers.is_empty() || !Qualifiers::PRECISION.contains(qualifiers) {
            self.error(at, "expected `lowp`, `mediump` or `highp` after `precision`");
        }
        match self.resolve_type(&declaration.ty) {
            Type::FLOAT => self.float_precision_depth = self.float_precision_depth.or(Some(self.scopes.depth())),
            ty if ty == Type::INT || ty == Type::Error || ty.is_opaque() => {}
            ty => self.lenient(
                Leniency::IdleQualifier,
                at,
                format!("`{}` cannot have a default precision", self.show(ty)),
            ),
        }
    }
}
