//! The masks of `ARB_shader_ballot`, each of which is the first half of one of `KHR_shader_subgroup`'s.

use super::Checker;
use super::scope::Entity;
use crate::arena::Id;
use crate::glsl::builtins::BuiltinFunction;
use crate::glsl::builtins::variables::MASKS;
use crate::glsl::syntax::Name;
use crate::glsl::tree::{Expression, ExpressionKind, Swizzle};
use crate::glsl::types::Type;
use crate::reflect::ScalarKind;

impl Checker<'_> {
    /// The `uint64_t` that a `uvec4` starts with.
    pub(super) fn short_mask(&mut self, mask: Id<Expression>) -> Id<Expression> {
        let traits = self.traits_of(&[mask]);
        let words = self.add(ExpressionKind::Swizzle(mask, Swizzle::new([0, 1])), Type::WORD_PAIR, traits);
        let packed = ExpressionKind::Builtin(BuiltinFunction::Bitcast, self.module.arguments.extend([words]));
        self.add(packed, Type::Scalar(ScalarKind::Uint64), traits)
    }

    /// None unless it is `gl_SubGroupEqMaskARB` or one of its kin.
    pub(super) fn mask_variable(&mut self, name: Name) -> Option<Id<Expression>> {
        let relation = self.module.names[name.symbol].strip_prefix("gl_SubGroup")?.strip_suffix("MaskARB")?;
        let (relation, _) = MASKS.iter().find(|row| row.0 == relation)?;
        let symbol = self.module.names.intern(format!("gl_Subgroup{relation}Mask").as_bytes());
        let Entity::Global(id) = self.find_variable(Name { symbol, ..name })? else { return None };
        let mask = self.mention(id);
        Some(self.short_mask(mask))
    }
}
