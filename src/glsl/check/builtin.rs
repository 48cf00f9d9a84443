//! Built-in variables: each becomes a global when first mentioned, and some may be declared again.

use rustc_hash::FxHashMap;
use spirv::BuiltIn;

use super::Checker;
use super::layout::{Keys, settle};
use super::scope::Entity;
use super::type_name::Members;
use crate::Stage;
use crate::arena::Id;
use crate::glsl::builtins::variables::{self, Element, Length, StructDescription, VariableDescription};
use crate::glsl::builtins::{BuiltinVariable, constants};
use crate::glsl::language::feature;
use crate::glsl::leniency::Leniency;
use crate::glsl::names::Symbol;
use crate::glsl::syntax::{Block, Declarator, Name, Qualified};
use crate::glsl::tree::{Global, Storage, Usage};
use crate::glsl::types::{Layout, Member, Type};
use crate::glsl::words::Qualifiers;
use crate::reflect::ScalarKind;

/// `gl_PerVertex`, in one direction.
#[derive(Default)]
pub(super) struct PerVertexBlock {
    /// The members that a redeclaration kept.
    pub kept: Option<Vec<Symbol>>,
    pub members: FxHashMap<Symbol, Id<Global>>,
}

impl Checker<'_> {
    pub(super) fn builtin_struct(&mut self, (name, fields): StructDescription) -> Type {
        let names = &mut self.module.names;
        let member = |&(name, ty): &(&str, Type)| Member {
            name: names.intern(name.as_bytes()),
            ty,
            qualifiers: Qualifiers::empty(),
            layout: Layout::default(),
        };
        let members = fields.iter().map(member).collect();
        self.module.types.structure(names.intern(name.as_bytes()), members, false)
    }

    /// What a name means as a variable, built-ins included.
    #[inline]
    pub(super) fn find_variable(&mut self, name: Name) -> Option<Entity> {
        self.scopes.find(name.symbol).or_else(|| {
            let entity = Entity::Global(self.builtin_global(name)?);
            self.scopes.bind_at_file_scope(name.symbol, entity);
            Some(entity)
        })
    }

    fn builtin_global(&mut self, name: Name) -> Option<Id<Global>> {
        let text = self.text(name.symbol);
        if let Some(description) = variables::variable(&text, self.stage) {
            if description.storage == Storage::Out && variables::per_vertex(&text).is_some() {
                return self.per_vertex_member(name, Storage::Out);
            }
            self.require(description.needs, name.at, format_args!("`{text}`"));
            let global = self.described_global(name, description);
            // `gl_InstanceIDARB` is `gl_InstanceID`.
            let is_alias = |other: &Global| other.builtin == global.builtin && other.storage == global.storage;
            if matches!(global.builtin, Some(BuiltinVariable::System(_)))
                && let Some((id, _)) = self.module.globals.iter().find(|(_, other)| is_alias(other))
            {
                return Some(id);
            }
            return Some(self.add_global(global));
        }
        let local_size = self.module.layout.local_size;
        let (scalars, kind) = match &local_size {
            Some(size) if text == "gl_WorkGroupSize" => (&size[..], ScalarKind::Uint),
            _ => {
                let (scalars, needs) = constants::constant(&text)?;
                self.require(needs, name.at, format_args!("`{text}`"));
                (scalars, ScalarKind::Int)
            }
        };
        let value = Some(self.module.scalars.extend(scalars.iter().copied()));
        Some(
            self.module
                .globals
                .push(Global { value, ..Global::new(name, Type::sized(kind, scalars.len() as u8), Storage::Constant) }),
        )
    }

    fn described_global(&mut self, name: Name, description: VariableDescription) -> Global {
        let element = match description.element {
            Element::Plain(ty) => ty,
            Element::Struct(fields) => self.builtin_struct(fields),
        };
        let per_vertex = description.builtin == BuiltinVariable::Vertices;
        let ty = match description.length {
            Length::Single if !per_vertex => element,
            Length::Fixed(len) => self.module.types.array(element, Some(len)),
            _ => self.module.types.array(element, None),
        };
        let mut global =
            Global { builtin: Some(description.builtin), per_vertex, ..Global::new(name, ty, description.storage) };
        if matches!(description.builtin, BuiltinVariable::System(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner)) {
            global.qualifiers |= Qualifiers::PATCH;
        }
        if self.language.all_invariant && description.storage == Storage::Out {
            global.qualifiers |= Qualifiers::INVARIANT;
        }
        global
    }

    fn per_vertex_block(&mut self, storage: Storage) -> &mut PerVertexBlock {
        if storage == Storage::In { &mut self.per_vertex_in } else { &mut self.per_vertex_out }
    }

    /// The global for a member of `gl_PerVertex`. For `gl_in` and `gl_out` it is an array over the vertices.
    pub(super) fn per_vertex_member(&mut self, name: Name, storage: Storage) -> Option<Id<Global>> {
        let block = self.per_vertex_block(storage);
        if let Some(&id) = block.members.get(&name.symbol) {
            return Some(id);
        }
        let left_out = block.kept.as_ref().is_some_and(|kept| !kept.contains(&name.symbol));
        let text = self.text(name.symbol);
        let description = VariableDescription { storage, ..variables::per_vertex(&text)? };
        if left_out {
            self.lenient(
                Leniency::BuiltinRedeclaration,
                name.at,
                format_args!("the redeclared `gl_PerVertex` has no `{text}`"),
            );
        }
        self.require(description.needs, name.at, format_args!("`{text}`"));
        let mut global = self.described_global(name, description);
        if self.is_per_vertex(storage, false) {
            (global.ty, global.per_vertex) = (self.module.types.array(global.ty, None), true);
        }
        let id = self.add_global(global);
        self.per_vertex_block(storage).members.insert(name.symbol, id);
        Some(id)
    }

    /// The most elements that a built-in array without a size may come to have.
    pub(super) fn builtin_array_limit(&self, id: Id<Global>) -> Option<u32> {
        let global = &self.module.globals[id];
        match variables::per_vertex(&self.module.names[global.name]).filter(|_| global.builtin.is_some())?.length {
            Length::UpTo(limit) => Some(limit),
            _ => None,
        }
    }

    /// Takes the type that a redeclaration gives a built-in, which may only add an array's size.
    fn retype_builtin(&mut self, id: Id<Global>, ty: Type, name: Name) {
        let global = &self.module.globals[id];
        let vertices = self.module.types.as_array(global.ty).filter(|_| global.per_vertex);
        let old = vertices.map_or(global.ty, |array| array.element);
        let extent = if global.per_vertex { global.inner_extents.first().copied().unwrap_or(0) } else { global.extent };
        let len = self.module.types.as_array(ty).and_then(|array| array.len);
        if let Some(limit) = self.builtin_array_limit(id).filter(|&limit| len > Some(limit)) {
            self.error(name.at, format!("`{}` has at most {limit} elements", self.text(name.symbol)));
        } else if self.gives_size(old, extent, ty, name) {
            self.module.globals[id].ty = vertices.map_or(ty, |array| self.module.types.array(ty, array.len));
        } else if self.module.types.unify(old, ty).is_none() && ty != Type::Error {
            self.error(name.at, format!("`{}` is a `{}`", self.text(name.symbol), self.show(old)));
        }
    }

    /// Handles a declaration of a `gl_` name; false if there is no such built-in.
    pub(super) fn redeclare_builtin(
        &mut self,
        qualified: &Qualified,
        storage: Storage,
        declarator: &Declarator,
        ty: Type,
    ) -> bool {
        let name = declarator.name;
        let Some(Entity::Global(id)) = self.find_variable(name) else { return false };
        let text = self.text(name.symbol);
        let old = self.module.globals[id].clone();
        let is_per_vertex_output = old.storage == Storage::Out && variables::per_vertex(&text).is_some();
        let (allowed, keys) = match old.builtin {
            Some(BuiltinVariable::System(BuiltIn::FragCoord)) => {
                (self.language.offers(feature::FRAG_COORD_LAYOUT), Keys::FRAG_COORD)
            }
            Some(BuiltinVariable::System(BuiltIn::FragDepth)) => {
                (self.language.offers(feature::DEPTH_LAYOUT), Keys::DEPTH)
            }
            Some(BuiltinVariable::System(BuiltIn::SampleMask)) => (true, Keys::empty()),
            Some(BuiltinVariable::Varying(varying)) if varying.is_color() => {
                (self.language.version.number >= 130, Keys::empty())
            }
            _ if is_per_vertex_output && self.language.offers(feature::VARYING_LOCATION) => (true, Keys::XFB),
            _ => (self.module.types.is_unsized(old.ty) && !old.per_vertex, Keys::empty()),
        };
        let after_block = is_per_vertex_output && self.per_vertex_out.kept.is_some();
        let is_late = keys.intersects(Keys::FRAG_COORD | Keys::DEPTH)
            && old.usage & (Usage::MENTIONED | Usage::REDECLARED) == Usage::MENTIONED;
        if !allowed || after_block || storage != old.storage || is_late && !self.is_merging() {
            self.lenient(
                Leniency::BuiltinRedeclaration,
                name.at,
                format_args!("`{text}` cannot be declared again like this"),
            );
        }
        if declarator.initializer.is_some() {
            self.error(name.at, format_args!("`{text}` cannot have an initializer"));
        }
        if !old.per_vertex {
            self.retype_builtin(id, ty, name);
        }
        let declared = self.layout(qualified.layout, keys, "this built-in");
        self.settle_xfb_stride(&declared, declared.layout.xfb_buffer.unwrap_or(self.default_xfb_buffer), name.at);
        let layout = &mut self.module.layout;
        let agrees = match keys {
            Keys::FRAG_COORD => settle(&mut layout.frag_coord, Some(declared.frag_coord)),
            Keys::DEPTH => settle(&mut layout.depth, declared.depth),
            _ => true,
        };
        if !agrees {
            self.error(name.at, format_args!("`{text}` already has another layout"));
        }
        if keys == Keys::FRAG_COORD && declared.frag_coord.origin_upper_left {
            self.add_framebuffer_height(name);
        }
        let qualifiers = self.added_qualifiers(id, qualified.words, name);
        let global = &mut self.module.globals[id];
        global.usage |= Usage::REDECLARED;
        global.qualifiers |= qualifiers;
        global.layout =
            Layout { xfb_buffer: declared.layout.xfb_buffer.or(Some(self.default_xfb_buffer)), ..declared.layout };
        true
    }

    /// What a redeclaration's qualifiers add to a built-in, which is for each patch by its nature or not at all.
    fn added_qualifiers(&mut self, id: Id<Global>, words: Qualifiers, name: Name) -> Qualifiers {
        if (words - self.module.globals[id].qualifiers).contains(Qualifiers::PATCH) {
            self.lenient(Leniency::IdleQualifier, name.at, format!("`{}` cannot be `patch`", self.text(name.symbol)));
        }
        (words - Qualifiers::PATCH) & (Qualifiers::INTERPOLATION | Qualifiers::AUXILIARY | Qualifiers::INVARIANT)
    }

    fn add_framebuffer_height(&mut self, frag_coord: Name) {
        let name = Name { symbol: self.module.names.intern(variables::FRAMEBUFFER_HEIGHT.as_bytes()), ..frag_coord };
        let height =
            Global { builtin: Some(BuiltinVariable::State), ..Global::new(name, Type::FLOAT, Storage::Uniform) };
        self.module.framebuffer_height.get_or_insert_with(|| self.module.globals.push(height));
    }

    pub(super) fn redeclare_per_vertex(&mut self, block: &Block, storage: Storage) {
        let at = block.name.at;
        let instance = block.instance.map(|instance| (self.text(instance.name.symbol), instance.dimensions.len()));
        let expected =
            self.is_per_vertex(storage, false).then_some(if storage == Storage::In { "gl_in" } else { "gl_out" });
        if self.stage == Stage::Fragment || instance != expected.map(|name| (name.to_owned(), 1)) {
            let form = expected.map_or("with no instance name".to_owned(), |name| format!("as `{name}[]`"));
            return self.error(
                at,
                format_args!("`gl_PerVertex` can be declared again only between primitive stages, here {form}"),
            );
        }
        let state = self.per_vertex_block(storage);
        if state.kept.is_some() || !state.members.is_empty() {
            self.lenient(
                Leniency::BuiltinRedeclaration,
                at,
                "`gl_PerVertex` can be declared again only once, before any use",
            );
        }
        let declared = self.layout(block.qualified.layout, Keys::XFB | Keys::STREAM, "`gl_PerVertex`");
        let xfb_buffer = declared.layout.xfb_buffer.unwrap_or(self.default_xfb_buffer);
        self.settle_xfb_stride(&declared, xfb_buffer, at);
        let mut members = Members::default();
        for declaration in &self.syntax.declarations[block.members] {
            let layout = self.layout(declaration.qualified.layout, Keys::XFB, "a member of `gl_PerVertex`").layout;
            self.add_members(
                declaration,
                declaration.qualified.words,
                Layout { xfb_buffer: layout.xfb_buffer.or(Some(xfb_buffer)), ..layout },
                &mut members,
            );
        }
        self.per_vertex_block(storage).kept = Some(members.list.iter().map(|member| member.name).collect());
        let mut next_offset = declared.layout.xfb_offset;
        for mut member in members.list {
            member.layout.xfb_offset = member.layout.xfb_offset.or(next_offset);
            let bytes = 4 * self.module.types.components(member.ty) as u32;
            next_offset = next_offset.and(member.layout.xfb_offset).map(|offset| offset.saturating_add(bytes));
            let name = Name { symbol: member.name, at };
            let Some(id) = self.per_vertex_member(name, storage) else {
                self.error(at, format!("`gl_PerVertex` has no member `{}`", self.text(member.name)));
                continue;
            };
            self.retype_builtin(id, member.ty, name);
            let qualifiers = self.added_qualifiers(id, member.qualifiers, name);
            let global = &mut self.module.globals[id];
            (global.layout, global.qualifiers) = (member.layout, global.qualifiers | qualifiers);
        }
        if let Some(instance) = block.instance
            && let Some(Entity::Global(id)) = self.find_variable(instance.name)
        {
            let element = self.module.types.innermost(self.module.globals[id].ty);
            self.module.globals[id].ty = self.with_dimensions(element, instance.dimensions, at);
            self.size_per_vertex_array(id, at);
        }
    }
}
