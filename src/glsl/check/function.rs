//! Prototypes and definitions of functions.

use smallvec::SmallVec;

use super::scope::{Entity, Meaning, ScopeKind};
use super::{Checker, FunctionState};
use crate::arena::{Id, List};
use crate::glsl::language::{NEVER, feature, since};
use crate::glsl::leniency::Leniency;
use crate::glsl::names::Symbol;
use crate::glsl::syntax::{self, Declaration, Prototype};
use crate::glsl::tree::{Body, Function, Parameter};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;

impl Checker<'_> {
    pub(super) fn function_definition(&mut self, prototype: &Prototype, body: List<syntax::Statement>) {
        let (id, name) = (self.prototype(prototype), prototype.name);
        if self.module.functions[id].body.is_some() {
            self.error(name.at, format!("`{}` is already defined with these parameters", self.text(name.symbol)));
        }
        if prototype.qualified.words.contains(Qualifiers::SUBROUTINE) {
            self.subroutine_function(id, prototype);
        }
        self.function = FunctionState { id: Some(id), ..FunctionState::default() };
        let (first_local, first_use) = (self.module.locals.len(), self.module.uses.len());
        let statements = self.scoped(ScopeKind::Own, |checker| {
            checker.declare_parameters(id, prototype);
            checker.collect(|checker| checker.scoped(ScopeKind::Joined, |checker| checker.statements(body)))
        });
        self.note_return();
        let state = std::mem::take(&mut self.function);
        if !state.has_returned && !matches!(self.module.functions[id].result, Type::Void | Type::Error) {
            self.lenient(Leniency::MissingReturn, name.at, format!("`{}` has no `return`", self.text(name.symbol)));
        }
        let (locals, uses) = (self.module.locals.since(first_local), self.module.uses.since(first_use));
        let function = &mut self.module.functions[id];
        (function.at, function.has_effects) = (name.at, state.has_effects);
        function.body = Some(Body { locals, statements, uses });
        if &self.module.names[name.symbol] == "main" {
            self.module.main = Some(id);
        }
    }

    fn declare_parameters(&mut self, id: Id<Function>, prototype: &Prototype) {
        let declarations = &self.syntax.declarations[prototype.parameters];
        for (parameter, declaration) in self.module.functions[id].parameters.ids().zip(declarations) {
            let Parameter { ty, qualifiers } = self.module.parameters[parameter];
            self.function.has_effects |= qualifiers.contains(Qualifiers::OUT);
            let local = self.new_local(ty, qualifiers | declaration.qualified.words & Qualifiers::CONST);
            if !qualifiers.contains(Qualifiers::IN) {
                self.note_unassigned(local);
            }
            let name = self.syntax.declarators[declaration.declarators][0].name;
            if name.symbol == Symbol::EMPTY && !self.language.is_es() {
                self.lenient(Leniency::LooseSyntax, name.at, "a parameter of a definition needs a name");
            }
            self.declare(name, Entity::Local(local));
        }
    }

    pub(super) fn prototype(&mut self, prototype: &Prototype) -> Id<Function> {
        let name = prototype.name;
        let result = self.result_type(prototype);
        let declarations = &self.syntax.declarations[prototype.parameters];
        let parameters: SmallVec<[Parameter; 8]> =
            declarations.iter().map(|declaration| self.parameter(declaration)).collect();
        if &self.module.names[name.symbol] == "main"
            && (!parameters.is_empty() || !matches!(result, Type::Void | Type::Error))
        {
            self.error(name.at, "`main` must be `void main()`");
        }
        if self.scopes.depth() > 0 && self.language.version.number != 110 {
            self.lenient(Leniency::LooseSyntax, name.at, "a function cannot be declared inside another");
        }
        if self.language.version.at_least(NEVER, 300) && self.names_builtin_function(name.symbol) {
            self.lenient(
                Leniency::HiddenBuiltin,
                name.at,
                format!("ESSL keeps `{}` for its built-in", self.text(name.symbol)),
            );
        }
        if self.scopes.find_here(name.symbol) != Some(Entity::Function) {
            self.declare(name, Entity::Function);
        }
        let module = &mut *self.module;
        let signature = (name.symbol, parameters.iter().map(|parameter| parameter.ty).collect());
        let (id, is_visible) = self.signatures.entry(signature).or_insert_with(|| {
            let parameters = module.parameters.extend(parameters.iter().copied());
            let function =
                Function { name: name.symbol, at: name.at, result, parameters, body: None, has_effects: true };
            (module.functions.push(function), false)
        });
        let id = *id;
        if !std::mem::replace(is_visible, true) {
            self.overloads.entry(name.symbol).or_default().push(id);
        }
        let function = &self.module.functions[id];
        if function.result != result {
            self.error(name.at, format!("`{}` was declared with another return type", self.text(name.symbol)));
        } else if self.module.parameters[function.parameters] != *parameters {
            let direction = |parameter: &Parameter| parameter.qualifiers - Qualifiers::CONST;
            let message = format!("`{}` was declared with other parameter qualifiers", self.text(name.symbol));
            if self.module.parameters[function.parameters].iter().map(direction).eq(parameters.iter().map(direction)) {
                self.lenient(Leniency::IdleQualifier, name.at, message);
            } else {
                self.error(name.at, message);
            }
        }
        id
    }

    /// Whether this version has a built-in function of that name.
    pub(super) fn names_builtin_function(&mut self, name: Symbol) -> bool {
        match self.meaning(name) {
            Meaning::Functions(signatures) => signatures.iter().any(|signature| self.language.offers(signature.needs)),
            Meaning::Texture(function) => self.language.offers(function.needs),
            _ => false,
        }
    }

    pub(super) fn result_type(&mut self, prototype: &Prototype) -> Type {
        let (words, at) = (prototype.qualified.words, prototype.name.at);
        let ty = self.resolve_type(&prototype.result);
        self.check_precision(words, ty, at);
        self.module.has_precise |= words.contains(Qualifiers::PRECISE);
        let mut stray = words - Qualifiers::PRECISION - Qualifiers::PRECISE - Qualifiers::SUBROUTINE;
        if !prototype.qualified.subroutine_types.is_empty() {
            stray -= Qualifiers::LAYOUT;
        }
        if !stray.is_empty() {
            self.lenient(Leniency::IdleQualifier, at, format_args!("a return type cannot be `{}`", stray.spelling()));
        }
        if self.module.types.has(ty, Contents::OPAQUE | Contents::UNSIZED) {
            self.error(at, format!("a function cannot return a `{}`", self.show(ty)));
            return Type::Error;
        }
        if ty.is_array() {
            self.require(feature::GLSL_120, at, "returning an array");
        }
        ty
    }

    pub(super) fn parameter(&mut self, declaration: &Declaration) -> Parameter {
        use Qualifiers as Q;
        let (words, at) = (declaration.qualified.words, declaration.qualified.at);
        let declarator = &self.syntax.declarators[declaration.declarators][0];
        let base = self.declared_type(declaration);
        let mut ty = self.variable_type(base, declarator.dimensions, declarator.name);
        let stray = words - Q::DIRECTION - Q::CONST - Q::PRECISION - Q::PRECISE - Q::MEMORY;
        if !stray.is_empty() {
            self.lenient(Leniency::IdleQualifier, at, format_args!("a parameter cannot be `{}`", stray.spelling()));
        }
        self.check_memory_qualifiers(words, ty, at);
        let direction = match words & Q::DIRECTION {
            Q::OUT => Q::OUT,
            Q::INOUT => Q::IN | Q::OUT,
            _ => Q::IN,
        };
        let contents = self.module.types.contents(ty);
        if contents.contains(Contents::UNSIZED) {
            self.error(declarator.name.at, "an array parameter needs a size");
            ty = Type::Error;
        }
        if direction.contains(Q::OUT) {
            if words.contains(Q::CONST) || contents.intersects(Contents::OPAQUE) {
                self.error(at, "a `const` parameter, a sampler, an image or a counter cannot be `out`");
            } else if ty.is_array() {
                self.require(since(120, 100, &[]), at, "an array as an `out` parameter");
            }
        }
        Parameter { ty, qualifiers: direction | words & (Q::CONST | Q::MEMORY) }
    }
}
