//! What names mean: the shader's own declarations first, then the language's.

use super::Checker;
use crate::arena::Id;
use crate::glsl::builtins::signature::Signature;
use crate::glsl::builtins::textures::TextureFunction;
use crate::glsl::builtins::{functions, variables};
use crate::glsl::language::{Availability, feature};
use crate::glsl::leniency::Leniency;
use crate::glsl::names::{Names, Symbol, SymbolMap};
use crate::glsl::subroutines::{SubroutineType, SubroutineUniform};
use crate::glsl::syntax::Name;
use crate::glsl::tree::{Global, Local};
use crate::glsl::types::Type;
use crate::glsl::words::{self, Word};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Entity {
    Local(Id<Local>),
    Global(Id<Global>),
    /// A member of a block that has no instance name.
    Member(Id<Global>, u32),
    Struct(Type),
    Function,
    BlockName,
    SubroutineType(Id<SubroutineType>),
    SubroutineUniform(Id<SubroutineUniform>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Binding {
    pub entity: Entity,
    pub depth: u32,
}

/// What the language makes of a word.
#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Nothing,
    Reserved(Availability),
    Type(Type, Availability),
    Functions(&'static [Signature]),
    Texture(TextureFunction),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Own,
    /// A function's or a loop's body, which by the specification shares the scope of its head.
    Joined,
}

/// One binding for each name, and a log by which closing a scope brings the hidden ones back.
pub(super) struct Scopes {
    bindings: SymbolMap<Option<Binding>>,
    hidden: Vec<(Symbol, Option<Binding>)>,
    open: Vec<(usize, ScopeKind)>,
}

impl Scopes {
    pub fn new(names: &Names) -> Self {
        Self { bindings: SymbolMap::for_names(names), hidden: Vec::new(), open: Vec::new() }
    }

    /// 0 at file scope.
    pub fn depth(&self) -> u32 {
        self.open.len() as u32
    }

    #[inline]
    pub fn find(&self, symbol: Symbol) -> Option<Entity> {
        self.bindings.get(symbol).map(|binding| binding.entity)
    }

    pub fn find_here(&self, symbol: Symbol) -> Option<Entity> {
        self.bindings.get(symbol).filter(|binding| binding.depth == self.depth()).map(|binding| binding.entity)
    }

    pub fn bind(&mut self, symbol: Symbol, entity: Entity) {
        if !self.open.is_empty() {
            self.hidden.push((symbol, self.bindings.get(symbol)));
        }
        self.bindings.set(symbol, Some(Binding { entity, depth: self.depth() }));
    }

    /// For a built-in, which is at file scope wherever it is first mentioned.
    pub fn bind_at_file_scope(&mut self, symbol: Symbol, entity: Entity) {
        self.bindings.set(symbol, Some(Binding { entity, depth: 0 }));
    }
}

impl Checker<'_> {
    pub(super) fn scoped<T>(&mut self, kind: ScopeKind, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.open.push((self.scopes.hidden.len(), kind));
        let result = inside(self);
        let (start, _) = self.scopes.open.pop().expect("the scope was opened above");
        for (symbol, binding) in self.scopes.hidden.drain(start..).rev() {
            self.scopes.bindings.set(symbol, binding);
        }
        self.float_precision_depth = self.float_precision_depth.filter(|&depth| depth <= self.scopes.depth());
        result
    }

    #[inline]
    pub(super) fn meaning(&mut self, symbol: Symbol) -> Meaning {
        self.meanings.get(symbol).unwrap_or_else(|| self.find_meaning(symbol))
    }

    fn find_meaning(&mut self, symbol: Symbol) -> Meaning {
        let word = &self.module.names[symbol];
        let overloads = functions::overloads(word);
        let meaning = if let Some((ty, needs)) = words::builtin_type(word) {
            Meaning::Type(ty, needs)
        } else if !overloads.is_empty() {
            Meaning::Functions(overloads)
        } else if let Some(function) = TextureFunction::named(word, self.stage) {
            Meaning::Texture(function)
        } else if word.starts_with("gl_")
            && let Some((description, needs)) = variables::struct_named(word)
        {
            Meaning::Type(self.builtin_struct(description), needs)
        } else {
            match (words::reserved(word), words::classify(word)) {
                (Some(since), _) if self.language.offers(since) => Meaning::Reserved(since),
                (_, Word::Qualifier(qualifier)) => Meaning::Reserved(qualifier.availability()),
                _ if words::is_reserved_only_in(self.language.version, word) => Meaning::Reserved(feature::ALWAYS),
                _ => Meaning::Nothing,
            }
        };
        self.meanings.set(symbol, Some(meaning));
        meaning
    }

    /// Refuses a name that the language keeps for itself.
    pub(super) fn check_name(&mut self, name: Name) {
        if self.module.names[name.symbol].starts_with("gl_") {
            let message = format!("`{}`: names that start with `gl_` are reserved", self.text(name.symbol));
            return self.lenient(Leniency::ReservedName, name.at, message);
        }
        let is_reserved = match self.meaning(name.symbol) {
            Meaning::Type(_, needs) if needs == feature::ALWAYS => {
                return self.error(name.at, format!("`{}` is a type", self.text(name.symbol)));
            }
            Meaning::Type(ty, needs) => {
                let is_image = matches!(ty, Type::Image(_)) && self.language.version.at_least(130, 300);
                let early = words::reserved(&self.module.names[name.symbol]);
                self.language.offers(needs) || is_image || early.is_some_and(|since| self.language.offers(since))
            }
            Meaning::Reserved(since) => self.language.offers(since),
            _ => false,
        };
        if is_reserved {
            let message = format!("`{}` is a reserved word in {}", self.text(name.symbol), self.language.version);
            self.lenient(Leniency::ReservedName, name.at, message);
        }
    }

    /// Gives a name a meaning in the innermost scope.
    pub(super) fn declare(&mut self, name: Name, entity: Entity) {
        if name.symbol == Symbol::EMPTY {
            return;
        }
        self.check_name(name);
        if let Some(old) = self.scopes.bindings.get(name.symbol) {
            let depth = self.scopes.depth();
            let is_joined = self.scopes.open.last().is_some_and(|scope| scope.1 == ScopeKind::Joined);
            // GLSL 1.10 keeps functions apart from variables.
            let is_variable = |entity| matches!(entity, Entity::Global(_) | Entity::Local(_));
            let apart = self.language.version.number == 110
                && (old.entity == Entity::Function && is_variable(entity)
                    || entity == Entity::Function && is_variable(old.entity));
            if apart && entity == Entity::Function {
                return;
            } else if old.depth == depth && !apart {
                self.error(name.at, format!("`{}` is already declared", self.text(name.symbol)));
            } else if is_joined && old.depth + 1 == depth {
                let message = format!("`{}` is already declared in the head of this body", self.text(name.symbol));
                self.lenient(Leniency::Shadowing, name.at, message);
            }
        }
        self.scopes.bind(name.symbol, entity);
    }
}
