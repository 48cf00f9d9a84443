//! Declarations of subroutine types, subroutines and subroutine uniforms, and calls through those uniforms.

use super::Checker;
use super::layout::{Keys, settle};
use super::scope::Entity;
use crate::arena::Id;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::language::feature;
use crate::glsl::source::Position;
use crate::glsl::subroutines::{Subroutine, SubroutineType, SubroutineUniform};
use crate::glsl::syntax::{self, Declaration, Declarator, Name, Prototype};
use crate::glsl::tree::{Expression, Function, Global, Parameter, Storage};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::limits;

const SELECTOR: Parameter = Parameter { ty: Type::UINT, qualifiers: Qualifiers::IN };

impl Checker<'_> {
    /// `subroutine vec4 Shade(vec3 normal);`
    pub(super) fn subroutine_type(&mut self, prototype: &Prototype) {
        let name = prototype.name;
        if !prototype.qualified.subroutine_types.is_empty() {
            return self.error(name.at, "a subroutine needs a body");
        } else if self.scopes.depth() > 0 {
            return self.error(name.at, "a subroutine type must be at file scope");
        }
        let (result, mut parameters) = (self.result_type(prototype), vec![SELECTOR]);
        parameters.extend(self.syntax.declarations[prototype.parameters].iter().map(|own| self.parameter(own)));
        let module = &mut *self.module;
        let id = *module.subroutines.type_names.entry(name.symbol).or_insert_with(|| {
            let parameters = module.parameters.extend(parameters.iter().copied());
            let function =
                Function { name: name.symbol, at: name.at, result, parameters, body: None, has_effects: true };
            let dispatcher = module.functions.push(function);
            module.subroutines.types.push(SubroutineType { dispatcher, compatible: Vec::new() })
        });
        if !self.has_signature(id, result, &parameters[1..]) {
            let message = format!("`{}` was declared with another signature", self.text(name.symbol));
            self.error(name.at, message);
        }
        self.declare(name, Entity::SubroutineType(id));
    }

    fn has_signature(&self, ty: Id<SubroutineType>, result: Type, parameters: &[Parameter]) -> bool {
        let dispatcher = &self.module.functions[self.module.subroutines.types[ty].dispatcher];
        let essence = |parameter: &Parameter| (parameter.ty, parameter.qualifiers - Qualifiers::CONST);
        let own = &self.module.parameters[dispatcher.parameters][1..];
        dispatcher.result == result && own.iter().map(essence).eq(parameters.iter().map(essence))
    }

    fn subroutine_type_named(&mut self, name: Name) -> Option<Id<SubroutineType>> {
        if let Some(Entity::SubroutineType(id)) = self.scopes.find(name.symbol) {
            return Some(id);
        }
        self.error(name.at, format!("`{}` is not a subroutine type", self.text(name.symbol)));
        None
    }

    /// `subroutine(Shade) vec4 flat_red(vec3 normal) { ... }`
    pub(super) fn subroutine_function(&mut self, function: Id<Function>, prototype: &Prototype) {
        let (qualified, at) = (&prototype.qualified, prototype.name.at);
        if qualified.subroutine_types.is_empty() {
            return self.error(at, "a subroutine type cannot have a body");
        } else if self.module.subroutines.functions.len() == limits::SUBROUTINES as usize {
            return self.error(at, format_args!("a stage has at most {} subroutines", limits::SUBROUTINES));
        }
        let index = self.layout(qualified.layout, Keys::INDEX, "a subroutine").layout.index;
        if index.is_some() {
            self.require(feature::UNIFORM_LOCATION, at, "a subroutine's `index`");
        }
        let id = self.module.subroutines.functions.push(Subroutine { function, index });
        let Function { result, parameters, .. } = self.module.functions[function];
        for &name in &self.syntax.names[qualified.subroutine_types] {
            // The dispatcher passes each parameter on, which takes as long as many other steps.
            let is_affordable = self.spend(16 * (1 + parameters.len()), at);
            let Some(ty) = self.subroutine_type_named(name).filter(|_| is_affordable) else { return };
            if !self.has_signature(ty, result, &self.module.parameters[parameters]) {
                self.error(at, format!("this function does not have the signature of `{}`", self.text(name.symbol)));
            }
            let compatible = &mut self.module.subroutines.types[ty].compatible;
            compatible.extend((compatible.last() != Some(&id)).then_some(id));
        }
    }

    /// `subroutine uniform Shade shades[2];`
    pub(super) fn subroutine_uniforms(&mut self, declaration: &Declaration) {
        let (qualified, at) = (&declaration.qualified, declaration.qualified.at);
        let is_uniform = qualified.words - Qualifiers::LAYOUT == Qualifiers::SUBROUTINE | Qualifiers::UNIFORM;
        if !is_uniform || !qualified.subroutine_types.is_empty() || self.scopes.depth() > 0 {
            return self.error(at, "a subroutine variable is declared as `subroutine uniform`, at file scope");
        }
        let Some(ty) = self.subroutine_type_named(declaration.ty.name) else { return };
        let location = self.layout(qualified.layout, Keys::LOCATION, "a subroutine uniform").layout.location;
        if location.is_some() {
            self.require(feature::UNIFORM_LOCATION, at, "a subroutine uniform's `location`");
        }
        let element = self.with_dimensions(Type::UINT, declaration.ty.dimensions, at);
        for declarator in &self.syntax.declarators[declaration.declarators] {
            let (name, selector) = (declarator.name, self.new_selector(declarator, element));
            let subroutines = &mut self.module.subroutines;
            let id = *subroutines.selectors.entry(selector).or_insert_with(|| {
                subroutines.uniforms.push(SubroutineUniform { name: name.symbol, ty, selector, location })
            });
            if subroutines.uniforms[id].ty != ty || !settle(&mut subroutines.uniforms[id].location, location) {
                let message = format!("`{}` is declared differently in another shader", self.text(name.symbol));
                self.error(name.at, message);
            }
            self.declare(name, Entity::SubroutineUniform(id));
        }
    }

    /// Stages do not share subroutine uniforms, so the selector's name has the stage in it.
    fn new_selector(&mut self, declarator: &Declarator, element: Type) -> Id<Global> {
        let (name, ty) = (declarator.name, self.with_dimensions(element, declarator.dimensions, declarator.name.at));
        let inner = self.module.types.as_array(ty).map(|array| array.element);
        if declarator.initializer.is_some() {
            self.error(name.at, "a subroutine uniform cannot have an initializer");
        } else if inner.is_some_and(|inner| self.module.types.has(inner, Contents::UNSIZED)) {
            self.error(name.at, "only an array's outermost size may be left out");
        }
        let text = format!("gl_Subroutine_{}_{}", self.stage.extension(), self.text(name.symbol));
        let name = Name { symbol: self.module.names.intern(text.as_bytes()), ..name };
        self.add_global(Global { builtin: Some(BuiltinVariable::State), ..Global::new(name, ty, Storage::Uniform) })
    }

    /// The uniform in a callee such as `shades[i]`.
    #[inline]
    pub(super) fn subroutine_named(&self, mut callee: Id<syntax::Expression>) -> Option<Id<SubroutineUniform>> {
        while !self.module.subroutines.is_empty() {
            match self.syntax.expressions[callee].kind {
                syntax::ExpressionKind::Index(base, _) => callee = base,
                syntax::ExpressionKind::Name(symbol) => {
                    let Entity::SubroutineUniform(id) = self.scopes.find(symbol)? else { break };
                    return Some(id);
                }
                _ => break,
            }
        }
        None
    }

    pub(super) fn subroutine_selector(&mut self, id: Id<SubroutineUniform>, name: Name) -> Id<Expression> {
        if !std::mem::take(&mut self.expects_subroutine) {
            return self.refuse(name.at, format!("`{}` can only be called", self.text(name.symbol)));
        }
        self.mention(self.module.subroutines.uniforms[id].selector)
    }

    /// The function that a call through a uniform stands for. `arguments` starts with the selector.
    pub(super) fn dispatcher_for(
        &mut self,
        id: Id<SubroutineUniform>,
        arguments: &[Type],
        at: Position,
    ) -> Option<Id<Function>> {
        let SubroutineUniform { name, ty, .. } = self.module.subroutines.uniforms[id];
        let dispatcher = self.module.subroutines.types[ty].dispatcher;
        if arguments[0] != SELECTOR.ty || !self.accepts(dispatcher, arguments) {
            self.error(at, format!("`{}` cannot be called like this", self.text(name)));
            return None;
        }
        Some(dispatcher)
    }
}
