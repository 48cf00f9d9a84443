//! Arrays whose size comes from elsewhere: a stage's layout, or the indices that the shader uses.

use super::Checker;
use crate::arena::{Arena, Id};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::source::Position;
use crate::glsl::tree::{Expression, ExpressionKind, Global, Module, Storage, Usage};
use crate::glsl::types::{Type, Types};
use crate::{Stage, limits};

impl Checker<'_> {
    /// Whether an input or output has an element for each vertex.
    pub(super) fn is_per_vertex(&self, storage: Storage, is_patch: bool) -> bool {
        match (self.stage, storage) {
            (Stage::Geometry, Storage::In) => true,
            (Stage::TessControl, Storage::In | Storage::Out) | (Stage::TessEvaluation, Storage::In) => !is_patch,
            _ => false,
        }
    }

    /// Gives a per-vertex array the length that the stage's layout implies, or checks the one it has.
    pub(super) fn size_per_vertex_array(&mut self, id: Id<Global>, at: Position) {
        let global = &self.module.globals[id];
        let Some(array) = self.module.types.as_array(global.ty) else { return };
        let expected = match (self.stage, global.storage) {
            (Stage::Geometry, _) => self.module.layout.input.map(|primitive| primitive.vertex_count()),
            (_, Storage::Out) => self.module.layout.patch_vertices,
            _ => Some(limits::PATCH_VERTICES),
        };
        let expected_or_given =
            expected.or_else(|| Some(*self.vertex_counts.entry(global.storage).or_insert(array.len?)));
        let name = self.module.link_name(global);
        match (array.len, expected_or_given) {
            (Some(len), Some(expected)) if len != expected => {
                self.report.error(at, format_args!("`{name}` has {len} elements, but there are {expected} vertices"));
            }
            (None, Some(vertices)) if global.extent > vertices => {
                self.report.error(at, format_args!("`{name}` is indexed past its {vertices} vertices"));
            }
            (None, _) => self.module.globals[id].ty = self.module.types.array(array.element, expected),
            _ => {}
        }
    }
}

fn sized(types: &mut Types, ty: Type, extent: u32) -> Type {
    match types.as_array(ty) {
        Some(array) if array.len.is_none() => types.array(array.element, Some(extent.max(1))),
        _ => ty,
    }
}

/// Whether an array is never used as a whole, which would fix its type.
fn is_always_indexed(expressions: &Arena<Expression>, array: Id<Global>) -> bool {
    let (mut mentions, mut elements) = (0, 0);
    for (_, expression) in expressions.iter() {
        let (named, count) = match expression.kind {
            ExpressionKind::Index(base, _) => (&expressions[base], &mut elements),
            _ => (expression, &mut mentions),
        };
        *count += usize::from(matches!(named.kind, ExpressionKind::Global(id) if id == array));
    }
    mentions == elements
}

/// Sizes each array that is still without a size by its highest index, once all of a stage's shaders are in.
pub(in crate::glsl) fn size_arrays(module: &mut Module) {
    let types = &mut module.types;
    for id in module.locals.ids() {
        let local = &mut module.locals[id];
        local.ty = sized(types, local.ty, local.extent);
    }
    for id in module.globals.ids() {
        let global = &mut module.globals[id];
        let declared = global.ty;
        let inner_extent = |index: usize| global.inner_extents.get(index).copied().unwrap_or(0);
        match (types.innermost(declared), types.as_array(declared)) {
            (Type::Struct(block), _) if types[block].is_block => {
                let (name, mut members) = (types[block].name, types[block].members.clone());
                let runtime_sized = usize::from(global.storage == Storage::Buffer);
                for (index, member) in members.iter_mut().enumerate().rev().skip(runtime_sized) {
                    if runtime_sized > 0 && types.is_unsized(member.ty) && inner_extent(index) == 0 {
                        global.never_sized_member = Some(index);
                    }
                    member.ty = sized(types, member.ty, inner_extent(index));
                }
                let block = types.structure(name, members, true);
                global.ty = types.with_innermost(declared, block);
            }
            (_, Some(array)) if global.per_vertex => {
                let element = sized(types, array.element, inner_extent(0));
                global.ty = types.array(element, array.len);
            }
            _ => {}
        }
        global.ty = sized(types, global.ty, global.extent);
        global.usage.set(Usage::IMPLICITLY_SIZED, global.ty != declared);
        // Outputs that nothing writes would only use up draw buffers.
        if global.builtin == Some(BuiltinVariable::FragData)
            && !global.usage.contains(Usage::INDEXED_AT_RUN_TIME)
            && is_always_indexed(&module.expressions, id)
        {
            global.ty = types.array(Type::VEC4, Some(global.extent.max(1)));
        }
    }
}
