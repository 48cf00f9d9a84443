//! Declarations of variables, and their initializers.

use super::Checker;
use super::scope::Entity;
use crate::arena::{Id, List};
use crate::glsl::language::{NEVER, feature, since};
use crate::glsl::leniency::Leniency;
use crate::glsl::names::Symbol;
use crate::glsl::source::Position;
use crate::glsl::syntax::{self, Declaration, Declarator, Name};
use crate::glsl::tree::{Expression, Global, Initializer, Local, Statement, Storage, Usage};
use crate::glsl::types::{Contents, Layout, Type};
use crate::glsl::words::Qualifiers;

impl Global {
    pub(super) fn new(name: Name, ty: Type, storage: Storage) -> Self {
        Self {
            name: name.symbol,
            at: name.at,
            ty,
            storage,
            qualifiers: Qualifiers::empty(),
            layout: Layout::default(),
            builtin: None,
            value: None,
            per_vertex: false,
            extent: 0,
            inner_extents: Vec::new(),
            never_sized_member: None,
            usage: Usage::empty(),
        }
    }
}

impl Checker<'_> {
    pub(super) fn variables(&mut self, declaration: &Declaration) {
        if declaration.qualified.words.contains(Qualifiers::SUBROUTINE) {
            return self.subroutine_uniforms(declaration);
        }
        let base = self.declared_type(declaration);
        let at_file_scope = self.scopes.depth() == 0;
        if declaration.declarators.is_empty() {
            return self.declaration_without_names(declaration, base);
        }
        for declarator in &self.syntax.declarators[declaration.declarators] {
            let ty = self.variable_type(base, declarator.dimensions, declarator.name);
            if at_file_scope {
                self.global_variable(declaration, declarator, ty);
            } else {
                self.local_variable(declaration, declarator, ty);
            }
        }
    }

    fn declaration_without_names(&mut self, declaration: &Declaration, ty: Type) {
        let qualified = &declaration.qualified;
        if ty == Type::Counter {
            // `layout(binding = 0, offset = 8) uniform atomic_uint;` only moves the next counter.
            let layout = self.variable_layout(qualified, Storage::Uniform, ty).layout;
            self.counter_offsets.extend(layout.binding.zip(layout.offset));
        } else if qualified.words.contains(Qualifiers::LAYOUT) {
            self.lenient(Leniency::IdleQualifier, qualified.at, "these qualifiers have no variable to apply to");
        }
    }

    pub(super) fn new_local(&mut self, ty: Type, qualifiers: Qualifiers) -> Id<Local> {
        self.module.locals.push(Local { ty, qualifiers, value: None, extent: 0, usage: Usage::empty(), reads: 0 })
    }

    fn local_variable(&mut self, declaration: &Declaration, declarator: &Declarator, mut ty: Type) {
        let (qualifiers, name) = (declaration.qualified.words, declarator.name);
        let stray = qualifiers - Qualifiers::CONST - Qualifiers::PRECISION - Qualifiers::PRECISE;
        if stray.intersects(Qualifiers::STORAGE) {
            let storage = (stray & Qualifiers::STORAGE).spelling();
            self.error(declaration.qualified.at, format_args!("`{storage}` variables must be at file scope"));
        } else if !stray.is_empty() {
            let message = format_args!("a local variable cannot be `{}`", stray.spelling());
            self.lenient(Leniency::IdleQualifier, declaration.qualified.at, message);
        }
        self.refuse_opaque(ty, name.at);
        let initializer = self.initializer(declarator, qualifiers, &mut ty);
        if let Some(Entity::Local(old)) = self.scopes.find_here(name.symbol)
            && self.gives_size(self.module.locals[old].ty, self.module.locals[old].extent, ty, name)
        {
            self.module.locals[old].ty = ty;
            return self.open_statements.extend(initializer.map(|value| Statement::Declare(old, Some(value))));
        }
        let local = self.new_local(ty, qualifiers);
        self.declare(name, Entity::Local(local));
        if let Some(initializer) = initializer.filter(|_| qualifiers.contains(Qualifiers::CONST)) {
            self.module.locals[local].value = self.module.constant(initializer);
            if self.module.locals[local].value.is_some() {
                return;
            }
            if !self.language.offers(feature::PACK_420) {
                self.non_constant_initializer(initializer, name);
            }
        }
        if initializer.is_none() {
            self.note_unassigned(local);
        }
        self.open_statements.push(Statement::Declare(local, initializer));
    }

    pub(super) fn refuse_opaque(&mut self, ty: Type, at: Position) {
        if self.module.types.has(ty, Contents::OPAQUE) {
            let message = "can only be a uniform or a parameter; bindless textures are not supported";
            self.error(at, format!("`{}` {message}", self.show(ty)));
        }
    }

    fn non_constant_initializer(&mut self, value: Id<Expression>, name: Name) {
        if self.type_of(value) != Type::Error {
            let message = format!("the initializer of `{}` is not a constant expression", self.text(name.symbol));
            self.lenient(Leniency::NonConstantInitializer, name.at, message);
        }
    }

    /// Whether `new` is the array `old` declared again, now with a size.
    pub(super) fn gives_size(&mut self, old: Type, extent: u32, new: Type, name: Name) -> bool {
        let (Some(old), Some(new)) = (self.module.types.as_array(old), self.module.types.as_array(new)) else {
            return false;
        };
        if old.len.is_some() || old.element != new.element {
            return false;
        }
        if new.len.is_some_and(|len| len < extent) {
            self.error(name.at, format!("`{}` has already been indexed past this size", self.text(name.symbol)));
        }
        true
    }

    /// Checks a variable's initializer, which may complete its type.
    fn initializer(
        &mut self,
        declarator: &Declarator,
        qualifiers: Qualifiers,
        ty: &mut Type,
    ) -> Option<Id<Expression>> {
        let name = declarator.name;
        let Some(initializer) = declarator.initializer else {
            if qualifiers.contains(Qualifiers::CONST) {
                self.error(name.at, format!("the constant `{}` needs an initializer", self.text(name.symbol)));
            }
            if let Some(array) = self.module.types.as_array(*ty) {
                let may_be_unsized = !self.language.is_es() || qualifiers.intersects(Qualifiers::IN | Qualifiers::OUT);
                if self.module.types.has(array.element, Contents::UNSIZED) || array.len.is_none() && !may_be_unsized {
                    self.error(name.at, format!("`{}` needs a size", self.text(name.symbol)));
                    *ty = Type::Error;
                }
            }
            return None;
        };
        if ty.is_array() {
            self.require(feature::GLSL_120, name.at, "an array's initializer");
        }
        let value = self.initial_value(initializer, *ty);
        if self.module.types.has(*ty, Contents::UNSIZED) {
            *ty = self.type_of(value);
        }
        Some(value)
    }

    /// An initializer as a value of `ty`, whose missing array sizes it supplies.
    pub(super) fn initial_value(&mut self, initializer: Id<syntax::Expression>, ty: Type) -> Id<Expression> {
        let syntax::Expression { kind, at } = self.syntax.expressions[initializer];
        if let syntax::ExpressionKind::Braces(parts) = kind {
            return crate::limits::recurse(|| self.braced_value(parts, ty, at));
        }
        let value = self.expression(initializer);
        if self.completes(self.type_of(value), ty) {
            return value;
        }
        self.converted(value, ty, at)
    }

    /// Whether `sized` is the array type `pattern` with all its sizes filled in.
    pub(super) fn completes(&self, sized: Type, pattern: Type) -> bool {
        match (self.module.types.as_array(sized), self.module.types.as_array(pattern)) {
            (Some(sized), Some(pattern)) => {
                sized.len.is_some()
                    && (pattern.len.is_none() || pattern.len == sized.len)
                    && self.completes(sized.element, pattern.element)
            }
            _ => sized == pattern,
        }
    }

    fn global_variable(&mut self, declaration: &Declaration, declarator: &Declarator, mut ty: Type) {
        let (qualified, name) = (&declaration.qualified, declarator.name);
        let storage = self.storage(qualified);
        if self.module.names[name.symbol].starts_with("gl_")
            && self.redeclare_builtin(qualified, storage, declarator, ty)
        {
            return;
        }

        let first_use = self.module.uses.len();
        let initializer = self.initializer(declarator, qualified.words, &mut ty);
        let mut global = self.qualified_global(qualified, storage, name, ty);
        let mut computed = None;
        if let Some(initializer) = initializer {
            global.value = self.module.constant(initializer);
            computed = self.check_global_initializer(&mut global, initializer, name).then_some(initializer);
        }
        let id = self.declare_global(global, name);
        if let Some(value) = computed {
            if !self.computed_globals.insert(id) && self.is_merging() {
                self.error(
                    name.at,
                    format!("`{}` has several initializers that are not constant", self.text(name.symbol)),
                );
            }
            self.module.initializers.push(Initializer { global: id, value, uses: self.module.uses.since(first_use) });
        }
    }

    /// Declares a global, or gives a size to the array that it already is.
    fn declare_global(&mut self, global: Global, name: Name) -> Id<Global> {
        if let Some(Entity::Global(id)) = self.scopes.find_here(name.symbol)
            && self.module.globals[id].storage == global.storage
            && self.gives_size(self.module.globals[id].ty, self.module.globals[id].extent, global.ty, name)
        {
            let array = &mut self.module.globals[id];
            (array.ty, array.value) = (global.ty, global.value);
            if array.per_vertex {
                self.size_per_vertex_array(id, name.at);
            }
            return id;
        }
        let id = self.add_global(global);
        self.declare(name, Entity::Global(id));
        id
    }

    /// Says whether the initializer has to be computed when the shader starts.
    fn check_global_initializer(&mut self, global: &mut Global, value: Id<Expression>, name: Name) -> bool {
        let is_constant = global.value.is_some();
        let is_const = global.qualifiers.contains(Qualifiers::CONST);
        match global.storage {
            Storage::Private if is_const && is_constant => global.storage = Storage::Constant,
            Storage::Private if !is_constant && (is_const || self.language.is_es()) => {
                self.non_constant_initializer(value, name)
            }
            Storage::Private => {}
            Storage::Uniform if is_constant || self.type_of(value) == Type::Error => {
                self.require(since(120, NEVER, &[]), name.at, "a uniform's initializer");
            }
            Storage::Uniform => self.error(name.at, "a uniform's initializer must be a constant expression"),
            _ => self.error(name.at, format!("`{}` cannot have an initializer", self.text(name.symbol))),
        }
        global.storage == Storage::Private && !is_constant
    }

    /// Adds a global, or finds the one that an earlier shader of the stage declared.
    pub(super) fn add_global(&mut self, global: Global) -> Id<Global> {
        let at = global.at;
        let earlier =
            if self.is_merging() { self.earlier_globals.get(&self.sharing_key(&global)).copied() } else { None };
        let is_constant = |global: &Global| global.storage == Storage::Constant;
        let id = match earlier {
            Some(id) if !is_constant(&global) || !is_constant(&self.module.globals[id]) => {
                self.merge_global(id, global);
                id
            }
            Some(earlier) => {
                self.compare_constants(earlier, &global);
                self.module.globals.push(global)
            }
            None => self.module.globals.push(global),
        };
        if self.module.globals[id].per_vertex {
            self.size_per_vertex_array(id, at);
        }
        id
    }

    fn merge_global(&mut self, id: Id<Global>, new: Global) {
        if !self.spend(new.value.map_or(0, List::len), new.at) {
            return;
        }
        let module = &mut *self.module;
        let old = &module.globals[id];
        let ty = module.types.unify(old.ty, new.ty);
        let fits = ty.is_some_and(|ty| {
            module.types.as_array(ty).and_then(|array| array.len).is_none_or(|len| len >= old.extent)
        });
        let same_value = old.value.zip(new.value).is_none_or(|(a, b)| module.scalars[a] == module.scalars[b]);
        let mut layout = old.layout;
        let same_layout = super::layout::settle(&mut layout.location, new.layout.location)
            && super::layout::settle(&mut layout.binding, new.layout.binding)
            && super::layout::settle(&mut layout.component, new.layout.component)
            && super::layout::settle(&mut layout.xfb_offset, new.layout.xfb_offset);
        let qualifying = Qualifiers::AUXILIARY | Qualifiers::INVARIANT | Qualifiers::FLAT | Qualifiers::NOPERSPECTIVE;
        let same_qualifiers = new.builtin.is_some() || old.qualifiers & qualifying == new.qualifiers & qualifying;
        let same_instance = (old.name == Symbol::EMPTY) == (new.name == Symbol::EMPTY);
        if !(fits && same_value && same_layout && same_qualifiers && same_instance && old.storage == new.storage) {
            let name = module.link_name(&new);
            return self
                .report
                .error(new.at, format_args!("`{name}` is declared differently in another shader of this stage"));
        }
        let old = &mut module.globals[id];
        (old.ty, old.layout, old.value) = (ty.unwrap_or(old.ty), layout, old.value.or(new.value));
    }

    /// `invariant a, b;` and `precise a;`
    pub(super) fn requalify(&mut self, qualifiers: Qualifiers, names: List<Name>) {
        self.module.has_precise |= qualifiers.contains(Qualifiers::PRECISE);
        for &name in &self.syntax.names[names] {
            let text = self.text(name.symbol);
            let is_here = |checker: &Self| checker.scopes.find_here(name.symbol).is_some();
            match self.find_variable(name) {
                Some(Entity::Global(id)) if is_here(self) => {
                    if self.module.globals[id].usage.contains(Usage::MENTIONED) && !self.is_merging() {
                        let message = format_args!("`{text}` is used before it is made `{}`", qualifiers.spelling());
                        self.lenient(Leniency::BuiltinRedeclaration, name.at, message);
                    }
                    self.check_invariant(qualifiers, self.module.globals[id].storage, name.at);
                    self.module.globals[id].qualifiers |= qualifiers;
                }
                Some(Entity::Local(id))
                    if qualifiers == Qualifiers::PRECISE && (is_here(self) || self.scopes.depth() == 2) =>
                {
                    if self.module.locals[id].usage.contains(Usage::MENTIONED) {
                        self.lenient(
                            Leniency::IdleQualifier,
                            name.at,
                            format_args!("`{text}` is used before it is made `precise`"),
                        );
                    }
                }
                Some(Entity::Member(..)) if is_here(self) => {}
                Some(_) => {
                    self.lenient(Leniency::IdleQualifier, name.at, format_args!("`{text}` cannot be qualified here"))
                }
                None => self.error(name.at, format_args!("`{text}` is not declared")),
            }
        }
    }
}
