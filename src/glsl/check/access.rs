//! Indices, members, swizzles and `.length()`.

use super::Checker;
use crate::arena::Id;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::fold::{self, Operand};
use crate::glsl::language::{NEVER, feature, since};
use crate::glsl::leniency::Leniency;
use crate::glsl::source::Position;
use crate::glsl::syntax::{self, Name};
use crate::glsl::tree::{Expression, ExpressionKind, Global, Storage, Swizzle, Traits, Usage};
use crate::glsl::types::{Contents, Type};

use crate::limits;

/// An array whose size may come from the indices used on it.
enum Sizable {
    Global(Id<Global>),
    /// A block's member, or the element of a per-vertex array.
    Inner(Id<Global>, usize),
    Local(Id<crate::glsl::tree::Local>),
}

fn parse_swizzle(text: &str, size: u8) -> Option<Swizzle> {
    let sets = [b"xyzw", b"rgba", b"stpq"];
    let set = &sets.iter().find(|set| set.contains(&text.as_bytes()[0]))?[..size.into()];
    let lane = |letter: u8| set.iter().position(|&known| known == letter).map(|lane| lane as u8);
    let is_valid = text.len() <= 4 && text.bytes().all(|letter| lane(letter).is_some());
    is_valid.then(|| Swizzle::new(text.bytes().filter_map(lane)))
}

impl Checker<'_> {
    pub(super) fn index(
        &mut self,
        base: Id<Expression>,
        index: Id<syntax::Expression>,
        at: Position,
    ) -> Id<Expression> {
        let index = self.expression(index);
        self.inside_commas(base, |checker, base| checker.indexed(base, index, at))
    }

    /// Makes `(a, b)[i]` into `(a, b[i])` if `b` has an array without a size, since that size belongs to a variable.
    fn inside_commas(
        &mut self,
        mut base: Id<Expression>,
        access: impl FnOnce(&mut Self, Id<Expression>) -> Id<Expression>,
    ) -> Id<Expression> {
        let mut before = Vec::new();
        while let ExpressionKind::Sequence(first, second) = self.module.expressions[base].kind
            && self.module.types.has(self.type_of(base), Contents::UNSIZED)
        {
            before.push(first);
            base = second;
        }
        let part = access(self, base);
        before.into_iter().rfold(part, |second, first| self.sequence(first, second))
    }

    fn indexed(&mut self, base: Id<Expression>, mut index: Id<Expression>, at: Position) -> Id<Expression> {
        let (ty, index_type) = (self.type_of(base), self.type_of(index));
        if ty == Type::Error || index_type == Type::Error {
            return self.poison();
        }
        let Some(element) = self.module.types.element(ty) else {
            return self.refuse(at, format!("a `{}` cannot be indexed", self.show(ty)));
        };
        if !matches!(index_type, Type::INT | Type::UINT) {
            return self.refuse(at, format!("an index must be an integer, not a `{}`", self.show(index_type)));
        }
        let Some(given) = self.module.scalar(index) else {
            self.note_run_time_index(base, at);
            return self.add(
                ExpressionKind::Index(base, index),
                element,
                self.traits_of(&[base, index]) | Traits::GUARDED,
            );
        };
        let sizable = self.sizable(base);
        let most = || {
            self.size_limit(sizable.as_ref())
                .unwrap_or((limits::TYPE_COMPONENTS / self.module.types.components(element).max(1)) as u32)
        };
        let len = self.module.types.part_count(ty).unwrap_or_else(most);
        let mut position = given;
        if given >= len {
            let shown = if index_type == Type::INT { i64::from(given as i32) } else { given.into() };
            self.lenient(Leniency::IndexOutOfRange, at, format!("the index {shown} is outside a `{}`", self.show(ty)));
            position = if shown < 0 { 0 } else { len - 1 };
            index = self.add_constant(index_type, &[position], at);
        }
        self.extend(sizable, position + 1);
        match self.module.expressions[base].kind {
            ExpressionKind::Constant(_) => self.part_of(base, position),
            ExpressionKind::Swizzle(..) => self.swizzled(base, Swizzle::new([position as u8]), at),
            _ => self.add(ExpressionKind::Index(base, index), element, self.traits_of(&[base])),
        }
    }

    fn sizable(&self, array: Id<Expression>) -> Option<Sizable> {
        let kind_of = |expression: Id<Expression>| self.module.expressions[expression].kind;
        match kind_of(array) {
            _ if !self.type_of(array).is_array() => None,
            ExpressionKind::Global(id) => Some(Sizable::Global(id)),
            ExpressionKind::Local(id) => Some(Sizable::Local(id)),
            _ if !self.module.types.is_unsized(self.type_of(array)) => None,
            part => match (part, kind_of(self.module.root(array))) {
                (ExpressionKind::Member(_, index), ExpressionKind::Global(id)) => {
                    Some(Sizable::Inner(id, index as usize))
                }
                (_, ExpressionKind::Global(id)) => Some(Sizable::Inner(id, 0)),
                _ => None,
            },
        }
    }

    fn size_limit(&self, array: Option<&Sizable>) -> Option<u32> {
        match *array? {
            Sizable::Global(id) if !self.module.globals[id].per_vertex => self.builtin_array_limit(id),
            Sizable::Inner(id, _) => self.builtin_array_limit(id),
            _ => None,
        }
    }

    fn extend(&mut self, array: Option<Sizable>, len: u32) {
        let extent = match array {
            None => return,
            Some(Sizable::Global(id)) => &mut self.module.globals[id].extent,
            Some(Sizable::Local(id)) => &mut self.module.locals[id].extent,
            Some(Sizable::Inner(id, index)) => {
                let extents = &mut self.module.globals[id].inner_extents;
                extents.resize(extents.len().max(index + 1), 0);
                &mut extents[index]
            }
        };
        *extent = len.max(*extent);
    }

    fn note_run_time_index(&mut self, base: Id<Expression>, at: Position) {
        // Swizzles and indices can alternate without end, and finding their variable goes through them all.
        self.spend(self.module.accesses(base).count(), at);
        let ty = self.type_of(base);
        let mut storage = Storage::Private;
        let mut is_over_vertices = false;
        match self.module.expressions[self.module.root(base)].kind {
            ExpressionKind::Local(id) => self.module.locals[id].usage |= Usage::INDEXED_AT_RUN_TIME,
            ExpressionKind::Global(id) => {
                let global = &mut self.module.globals[id];
                global.usage |= Usage::INDEXED_AT_RUN_TIME;
                storage = global.storage;
                is_over_vertices =
                    global.per_vertex && matches!(self.module.expressions[base].kind, ExpressionKind::Global(_));
            }
            _ => {}
        }
        if self.module.types.is_unsized(ty) && !self.is_runtime_sized(base) && !is_over_vertices {
            let (sizable, message) = (self.sizable(base), "an array needs a size before it is indexed at run time");
            match self.size_limit(sizable.as_ref()) {
                Some(limit) => {
                    self.lenient(Leniency::IndexOutOfRange, at, message);
                    self.extend(sizable, limit);
                }
                None => self.error(at, message),
            }
        }
        let contents = self.module.types.contents(ty);
        let is_block_array =
            contents.contains(Contents::BLOCK) && matches!(storage, Storage::Uniform | Storage::Buffer);
        // Before GLSL 1.30 and ESSL 3.00, a loop's counter may index samplers.
        let is_sampler_array =
            matches!(self.module.types.innermost(ty), Type::Sampler(_)) && self.language.version.at_least(130, 300);
        if is_block_array || is_sampler_array {
            self.require(feature::GPU_SHADER5, at, "a run-time index into samplers or blocks");
        }
    }

    /// One member or element, by position.
    fn part_of(&mut self, base: Id<Expression>, index: u32) -> Id<Expression> {
        let (types, whole) = (&self.module.types, self.type_of(base));
        let ty = types.part(whole, index);
        let kind = match self.module.constant(base) {
            Some(value) => {
                ExpressionKind::Constant(value.slice(types.part_offset(whole, index), types.components(ty) as usize))
            }
            None => ExpressionKind::Member(base, index),
        };
        self.add(kind, ty, self.traits_of(&[base]))
    }

    pub(super) fn field(&mut self, base: Id<Expression>, field: Name) -> Id<Expression> {
        self.inside_commas(base, |checker, base| checker.field_of(base, field))
    }

    fn field_of(&mut self, base: Id<Expression>, field: Name) -> Id<Expression> {
        let ty = self.type_of(base);
        match ty {
            Type::Error => return base,
            Type::Scalar(_) | Type::Vector(..) => {
                if let Some(swizzle) = parse_swizzle(&self.module.names[field.symbol], ty.rows()) {
                    if ty.is_scalar() {
                        self.require(feature::PACK_420, field.at, "a swizzle of a scalar");
                    }
                    return self.swizzled(base, swizzle, field.at);
                }
            }
            _ => {
                if let Some(index) = self.module.types.member_named(ty, field.symbol) {
                    let member = self.part_of(base, index);
                    if self.module.types.has(ty, Contents::BLOCK) {
                        self.note_member(member, field.at);
                    }
                    return member;
                }
                if let Some(member) = self.vertex_field(base, field) {
                    return member;
                }
            }
        }
        self.refuse(field.at, format!("a `{}` has no `{}`", self.show(ty), self.text(field.symbol)))
    }

    /// `gl_in[i].gl_Position`, as element `i` of an array of positions.
    fn vertex_field(&mut self, vertex: Id<Expression>, field: Name) -> Option<Id<Expression>> {
        let ExpressionKind::Index(array, index) = self.module.expressions[vertex].kind else { return None };
        let ExpressionKind::Global(id) = self.module.expressions[array].kind else { return None };
        let vertices =
            Some(&self.module.globals[id]).filter(|global| global.builtin == Some(BuiltinVariable::Vertices))?;
        let member = self.per_vertex_member(field, vertices.storage)?;
        let member = self.mention(member);
        Some(self.indexed(member, index, field.at))
    }

    fn swizzled(&mut self, base: Id<Expression>, swizzle: Swizzle, at: Position) -> Id<Expression> {
        let Expression { kind, ty: whole, traits } = self.module.expressions[base];
        let ty = Type::sized(whole.kind().expect("only numbers are swizzled"), swizzle.lanes().len() as u8);
        match kind {
            ExpressionKind::Constant(value) => {
                let constant = Operand { ty: whole, bits: &self.module.scalars[value] };
                let scalars = fold::swizzle(constant, swizzle.lanes());
                self.add_constant(ty, &scalars, at)
            }
            ExpressionKind::Swizzle(inner, first) => {
                self.add(ExpressionKind::Swizzle(inner, first.then(swizzle)), ty, traits)
            }
            _ => self.add(ExpressionKind::Swizzle(base, swizzle), ty, traits),
        }
    }

    pub(super) fn length(&mut self, base: Id<Expression>, at: Position) -> Id<Expression> {
        self.inside_commas(base, |checker, base| checker.length_of(base, at))
    }

    fn length_of(&mut self, base: Id<Expression>, at: Position) -> Id<Expression> {
        let ty = self.type_of(base);
        match ty {
            Type::Error => return base,
            Type::Array(_) => self.require(feature::GLSL_120, at, "`.length()`"),
            Type::Vector(..) | Type::Matrix { .. } => {
                let needs = since(420, NEVER, &[crate::glsl::extension::Extension::ArbShadingLanguage420pack]);
                self.require(
                    if self.language.is_es() { feature::PACK_420_ES } else { needs },
                    at,
                    "`.length()` of a vector or matrix",
                );
            }
            _ => return self.refuse(at, format!("a `{}` has no length", self.show(ty))),
        }
        self.excuse_write_only(base);
        if let Some(len) = self.module.types.part_count(ty) {
            // The length says nothing of which elements are used.
            let sizable = self.sizable(base);
            self.extend(sizable, len);
            return self.add_constant(Type::INT, &[len], at);
        }
        // Storage blocks also brought lengths that only the linker knows.
        let is_over_vertices =
            matches!(self.sizable(base), Some(Sizable::Global(id)) if self.module.globals[id].per_vertex);
        if is_over_vertices || !self.language.offers(feature::STORAGE_BLOCKS) && !self.is_runtime_sized(base) {
            return self.refuse(at, "this array has no size yet");
        }
        self.add(ExpressionKind::Length(base), Type::INT, self.traits_of(&[base]))
    }

    /// Whether an unsized array is a buffer's last member, which is as long as the buffer allows.
    fn is_runtime_sized(&self, array: Id<Expression>) -> bool {
        let Some(Sizable::Inner(id, member)) = self.sizable(array) else { return false };
        let (global, types) = (&self.module.globals[id], &self.module.types);
        global.storage == Storage::Buffer && member + 1 == types.members(types.innermost(global.ty)).len()
    }
}
