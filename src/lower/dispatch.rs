//! Run-time indices into arrays that ESSL indexes only by constants: images, storage blocks, and before 3.20 samplers
//! and uniform blocks. The expression that holds the index is lowered once for each element, under a `switch`.

use naga::{Statement, SwitchCase, SwitchValue};

use super::{Lowerer, Value};
use crate::arena::Id;
use crate::device::EsslVersion;
use crate::glsl::tree::{Expression, ExpressionKind, Storage};
use crate::glsl::types::{Contents, Type};
use crate::reflect::ScalarKind;

/// No driver has so many resources, and a branch for each would take long to write.
const MOST_ELEMENTS: u32 = 256;

impl Lowerer<'_> {
    pub(super) fn needs_constant_indices(&self, array: Type, storage: Storage) -> bool {
        let contents = self.types.contents(array);
        let is_block = contents.contains(Contents::BLOCK) && matches!(storage, Storage::Uniform | Storage::Buffer);
        let restricted =
            if self.device.essl == EsslVersion::V320 { Contents::IMAGE } else { Contents::IMAGE | Contents::SAMPLER };
        let is_restricted_block = is_block && (storage == Storage::Buffer || self.device.essl < EsslVersion::V320);
        self.is_essl() && contents.contains(Contents::ARRAY) && (contents.intersects(restricted) || is_restricted_block)
    }

    pub(super) fn known_index(&self, index: Id<Expression>) -> Option<u32> {
        let decided = || self.decided_indices.iter().find(|decided| decided.0 == index).map(|decided| decided.1);
        self.module.scalar(index).or_else(decided)
    }

    /// An index that must be made constant in a place that `id` uses directly, and its array's length.
    pub(super) fn undecided_index(&self, id: Id<Expression>) -> Option<(Id<Expression>, u32)> {
        let module = self.module;
        match module.expressions[id].kind {
            ExpressionKind::Assign(_, place, _) | ExpressionKind::Step(_, place) | ExpressionKind::Length(place) => {
                self.undecided_in(place)
            }
            ExpressionKind::Call(_, list) | ExpressionKind::Builtin(_, list) => {
                module.arguments[list].iter().find_map(|&place| self.undecided_in(place))
            }
            ExpressionKind::Texture(call) => self.undecided_in(module.texture_calls[call].texture),
            _ => self.undecided_in(id),
        }
    }

    fn undecided_in(&self, mut place: Id<Expression>) -> Option<(Id<Expression>, u32)> {
        let expressions = &self.module.expressions;
        let root = expressions[self.module.root(place)].kind;
        let storage =
            if let ExpressionKind::Global(id) = root { self.module.globals[id].storage } else { Storage::Private };
        loop {
            place = match expressions[place].kind {
                ExpressionKind::Index(array, index) => {
                    let ty = expressions[array].ty;
                    if ty.is_array() && self.needs_constant_indices(ty, storage) && self.known_index(index).is_none() {
                        return Some((index, self.types.part_count(ty)?));
                    }
                    array
                }
                ExpressionKind::Member(base, _) | ExpressionKind::Swizzle(base, _) => base,
                _ => return None,
            };
        }
    }

    pub(super) fn dispatch(&mut self, id: Id<Expression>, index: Id<Expression>, len: u32) -> Option<Value> {
        let ty = self.module.expressions[id].ty;
        if len > MOST_ELEMENTS || self.decided_indices.len() > 3 {
            self.refuse("too many images or blocks are chosen by run-time indices");
        }
        if self.is_abandoned() {
            return (ty != Type::Void).then(|| self.zero(ty));
        }
        let selector = self.value(index);
        let selector = self.convert(selector, self.module.expressions[index].ty, ScalarKind::Int);
        let result = (ty != Type::Void).then(|| self.new_variable(ty));
        let case = |element: u32| {
            self.decided_indices.push((index, element));
            let body = self.block(|lowerer| {
                if let Some((result, value)) = result.zip(lowerer.evaluate(id)) {
                    lowerer.store_pointer(result, value);
                }
            });
            self.decided_indices.pop();
            let value = if element + 1 == len { SwitchValue::Default } else { SwitchValue::I32(element as i32) };
            SwitchCase { value, body, fall_through: false }
        };
        let cases = (0..len).map(case).collect();
        self.push(Statement::Switch { selector, cases });
        result.map(|result| self.load_pointer(result))
    }
}
