//! Assignments, and what may be written.

use spirv::BuiltIn;

use super::Checker;

use crate::arena::Id;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::leniency::Leniency;
use crate::glsl::operator::{BinaryOperator, Step};
use crate::glsl::source::Position;
use crate::glsl::syntax;
use crate::glsl::tree::{Expression, ExpressionKind, Global, Storage, Traits, Usage, Use};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::reflect::ScalarKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Write {
    /// The old value is not read.
    Overwrite,
    Update,
    /// As an `out` argument: not read, but not a store that can be left out either.
    Receive,
}

impl Checker<'_> {
    pub(super) fn assign(
        &mut self,
        operator: Option<BinaryOperator>,
        target: Id<syntax::Expression>,
        value: Id<syntax::Expression>,
        at: Position,
    ) -> Id<Expression> {
        // The value first, so that `x = x + 1.0` counts as reading `x` before writing it.
        let value = self.expression(value);
        let (target, local) = self.possible_target(target);
        match local {
            Some(local) if operator.is_none() => self.note_assigned(local),
            Some(local) => self.note_read(local),
            None => {}
        }
        let ty = self.type_of(target);
        if ty == Type::Error
            || !self.note_write(target, if operator.is_none() { Write::Overwrite } else { Write::Update }, at)
        {
            return self.poison();
        }
        let value = match operator {
            None if !self.is_value(ty, at) => {
                return self.refuse(at, format!("a `{}` cannot be assigned", self.show(ty)));
            }
            None => self.converted(value, ty, at),

            Some(operator) => {
                let Some(typing) = self.typing(operator, ty, self.type_of(value), at) else { return self.poison() };
                if typing.left != ty || typing.result != ty {
                    return self
                        .refuse(at, format!("this stores a `{}` in a `{}`", self.show(typing.result), self.show(ty)));
                }
                self.converted(value, typing.right, at)
            }
        };

        self.add(ExpressionKind::Assign(operator, target, value), ty, Traits::all())
    }

    pub(super) fn step(&mut self, step: Step, target: Id<Expression>, at: Position) -> Id<Expression> {
        let ty = self.type_of(target);
        if ty == Type::Error || !self.note_write(target, Write::Update, at) {
            return self.poison();
        }
        if ty.kind().is_none_or(|kind| kind == ScalarKind::Bool) {
            return self.refuse(at, format!("`++` and `--` do not apply to a `{}`", self.show(ty)));
        }
        self.add(ExpressionKind::Step(step, target), ty, Traits::all())
    }

    /// Records a write to `target`; false, with an error, if it cannot be written.
    pub(super) fn note_write(&mut self, target: Id<Expression>, write: Write, at: Position) -> bool {
        let (mut part, mut vertex_index) = (target, None);
        loop {
            let next = match self.module.expressions[part].kind {
                ExpressionKind::Swizzle(base, swizzle) => {
                    let lanes = swizzle.lanes();
                    if part == target && (1..lanes.len()).any(|index| lanes[..index].contains(&lanes[index])) {
                        self.error(at, "a swizzle that repeats a component cannot be written");
                        return false;
                    }
                    (base, None)
                }
                ExpressionKind::Member(base, _) => (base, None),
                ExpressionKind::Index(base, index) => (base, Some(index)),
                ExpressionKind::Local(id) if !self.module.locals[id].qualifiers.contains(Qualifiers::CONST) => {
                    let local = &mut self.module.locals[id];
                    local.usage |= Usage::WRITTEN;
                    local.reads -= u32::from(write == Write::Overwrite);
                    return true;
                }
                ExpressionKind::Global(id) if !self.module.globals[id].qualifiers.contains(Qualifiers::CONST) => {
                    self.note_global_write(id, target, vertex_index, write, at);
                    return true;
                }
                _ => {
                    self.error(at, "this is not a variable that can be written");
                    return false;
                }
            };
            (part, vertex_index) = next;
        }
    }

    fn note_global_write(
        &mut self,
        id: Id<Global>,
        target: Id<Expression>,
        index: Option<Id<Expression>>,
        write: Write,
        at: Position,
    ) {
        self.function.has_effects = true;
        if write != Write::Update {
            self.excuse_write_only(target);
        }
        self.module.uses.push(if write == Write::Overwrite { Use::Overwrite(id) } else { Use::Update(id) });
        self.module.globals[id].usage |= Usage::WRITTEN;
        let global = &self.module.globals[id];
        let name = self.module.link_name(global);
        let is_invocation = |index: Id<Expression>| match self.module.expressions[index].kind {
            ExpressionKind::Global(id) => {
                self.module.globals[id].builtin == Some(BuiltinVariable::System(BuiltIn::InvocationId))
            }
            _ => false,
        };
        match global.storage {
            Storage::In | Storage::Uniform => {
                self.report.lenient(Leniency::WriteToReadOnly, at, format_args!("`{name}` is read-only"))
            }
            Storage::Buffer if self.memory_qualifiers(target).contains(Qualifiers::READONLY) => {
                self.report.error(at, format_args!("this part of `{name}` is `readonly`"));
            }
            Storage::Out if global.per_vertex && !index.is_some_and(is_invocation) => {
                self.report.error(at, format_args!("`{name}` can be written only at the index `gl_InvocationID`"));
            }
            _ => {}
        }
    }

    /// Notes a mention of a buffer's member, which is an error if it is `writeonly` and turns out not to be assigned.
    pub(super) fn note_member(&mut self, member: Id<Expression>, at: Position) {
        if !self.type_of(member).is_opaque() && self.memory_qualifiers(member).contains(Qualifiers::WRITEONLY) {
            self.write_only_reads.push((member, at));
        }
    }

    pub(super) fn excuse_write_only(&mut self, unread: Id<Expression>) {
        let root = self.module.root(unread);
        // Mentions are in the order of their expressions, and a part comes after its root.
        let first = self.write_only_reads.partition_point(|(member, _)| member.index() < root.index());
        let later = self.write_only_reads[first..].iter();
        let count = later.take_while(|&&(member, _)| self.module.root(member) == root).count();
        self.write_only_reads.drain(first..first + count);
    }

    /// `readonly` and its kin, of an image or of something in a buffer.
    pub(super) fn memory_qualifiers(&self, mut expression: Id<Expression>) -> Qualifiers {
        let mut qualifiers = Qualifiers::empty();
        loop {
            expression = match self.module.expressions[expression].kind {
                ExpressionKind::Member(base, index) => {
                    qualifiers |= self.module.types.members(self.type_of(base))[index as usize].qualifiers;
                    base
                }
                ExpressionKind::Index(base, _) | ExpressionKind::Swizzle(base, _) => base,
                ExpressionKind::Global(id) => {
                    return (qualifiers | self.module.globals[id].qualifiers) & Qualifiers::MEMORY;
                }
                ExpressionKind::Local(id) => return self.module.locals[id].qualifiers & Qualifiers::MEMORY,
                _ => return Qualifiers::empty(),
            };
        }
    }
}
