//! `uint64_t`, as far as the masks of `ARB_shader_ballot` need it. It is a struct around a `uvec2`, low word first.

use rustc_hash::FxHashSet;

use super::Checker;
use super::scope::Entity;
use crate::arena::Id;
use crate::glsl::builtins::variables::{MASKS, WIDE, WORDS};
use crate::glsl::builtins::{BuiltinFunction, SubgroupOperation};
use crate::glsl::fold;
use crate::glsl::language::feature;
use crate::glsl::operator::{BinaryOperator, UnaryOperator};
use crate::glsl::source::Position;
use crate::glsl::syntax::Name;
use crate::glsl::tree::{Expression, ExpressionKind, Global, Storage, Swizzle, Traits};
use crate::glsl::types::Type;
use crate::reflect::ScalarKind;

impl Checker<'_> {
    pub(super) fn is_wide(&self, ty: Type) -> bool {
        let Type::Struct(id) = ty else { return false };
        // A shader without the extension may have a struct of this name, but no member of this name.
        self.module.types[id].members.first().is_some_and(|member| &self.module.names[member.name] == WIDE.1[0].0)
    }

    fn wide_from_words(&mut self, words: Id<Expression>, at: Position) -> Id<Expression> {
        let ty = self.builtin_struct(WIDE);
        self.aggregate(ty, &mut [words], at)
    }

    pub(super) fn wide_literal(&mut self, words: [u32; 2], at: Position) -> Id<Expression> {
        let ty = self.builtin_struct(WIDE);
        self.add_constant(ty, &words, at)
    }

    fn folded(
        &mut self,
        function: BuiltinFunction,
        ty: Type,
        arguments: &[Id<Expression>],
        at: Position,
    ) -> Id<Expression> {
        if let Some(scalars) = self.operands(arguments).and_then(|operands| fold::builtin(function, ty, &operands)) {
            return self.add_constant(ty, &scalars, at);
        }
        let list = self.module.arguments.extend(arguments.iter().copied());
        self.add(ExpressionKind::Builtin(function, list), ty, self.traits_of(arguments))
    }

    /// The words of a `uint64_t`, or of an integer or a `bool` that becomes one.
    fn words_of(&mut self, value: Id<Expression>, at: Position) -> Id<Expression> {
        match self.type_of(value) {
            ty if self.is_wide(ty) => match self.operand(value).map(|constant| constant.bits.to_vec()) {
                Some(bits) => self.add_constant(WORDS, &bits, at),
                None => self.add(ExpressionKind::Member(value, 0), WORDS, self.traits_of(&[value])),
            },
            Type::INT => self.folded(BuiltinFunction::SignExtend, WORDS, &[value], at),
            Type::UINT | Type::BOOL => {
                let zero = self.add_constant(Type::UINT, &[0], at);
                self.construct_number(WORDS, &[value, zero], at)
            }
            ty => self.refuse(at, format!("a `uint64_t` cannot be made from a `{}`", self.show(ty))),
        }
    }

    pub(super) fn widened(&mut self, value: Id<Expression>, at: Position) -> Id<Expression> {
        let words = self.words_of(value, at);
        self.wide_from_words(words, at)
    }

    /// None unless the constructor makes a `uint64_t`, or a scalar of one.
    pub(super) fn wide_constructor(
        &mut self,
        ty: Type,
        arguments: &[Id<Expression>],
        at: Position,
    ) -> Option<Id<Expression>> {
        let &[argument] = arguments else { return None };
        match ty {
            _ if self.is_wide(ty) => Some(self.widened(argument, at)),
            _ if !self.is_wide(self.type_of(argument)) => None,
            Type::INT | Type::UINT => {
                let words = self.words_of(argument, at);
                Some(self.construct_number(ty, &[words], at))
            }
            Type::BOOL => {
                let zero = self.wide_literal([0; 2], at);
                Some(self.wide_binary(BinaryOperator::NotEqual, argument, zero, at))
            }
            _ => None,
        }
    }

    pub(super) fn wide_unary(
        &mut self,
        operator: UnaryOperator,
        operand: Id<Expression>,
        at: Position,
    ) -> Id<Expression> {
        let (operator, left) = match operator {
            UnaryOperator::Complement => (BinaryOperator::BitXor, u32::MAX),
            UnaryOperator::Negate => (BinaryOperator::Subtract, 0),
            UnaryOperator::Plus => (BinaryOperator::Add, 0),
            UnaryOperator::Not => return self.refuse(at, "this operator does not apply to a `uint64_t`"),
        };
        let left = self.wide_literal([left; 2], at);
        self.wide_binary(operator, left, operand, at)
    }

    pub(super) fn wide_binary(
        &mut self,
        operator: BinaryOperator,
        left: Id<Expression>,
        right: Id<Expression>,
        at: Position,
    ) -> Id<Expression> {
        use BinaryOperator as B;
        let types = [left, right].map(|operand| self.type_of(operand));
        let is_shift = matches!(operator, B::ShiftLeft | B::ShiftRight);
        let is_lacking = matches!(operator, B::Multiply | B::Divide | B::Remainder | B::And | B::Or | B::Xor);
        if types.contains(&Type::Error) {
            return self.poison();
        }
        if is_lacking || types.contains(&Type::BOOL) || is_shift && !self.is_wide(types[0]) {
            let [left, right] = types.map(|ty| self.show(ty));
            return self
                .refuse(at, format!("`{}` is not supported for a `{left}` and a `{right}`", operator.spelling()));
        }
        let words = [left, right].map(|operand| self.words_of(operand, at));
        let compares =
            matches!(operator, B::Less | B::LessEqual | B::Greater | B::GreaterEqual | B::Equal | B::NotEqual);
        let result =
            self.folded(BuiltinFunction::Wide(operator), if compares { Type::BOOL } else { WORDS }, &words, at);
        if compares { result } else { self.wide_from_words(result, at) }
    }

    fn wide_from_mask(&mut self, mask: Id<Expression>, at: Position) -> Id<Expression> {
        let words = self.add(ExpressionKind::Swizzle(mask, Swizzle::new([0, 1])), WORDS, self.traits_of(&[mask]));
        self.wide_from_words(words, at)
    }

    /// None unless it is a built-in that takes or gives a `uint64_t`.
    pub(super) fn wide_call(&mut self, name: Name, arguments: &[Id<Expression>]) -> Option<Id<Expression>> {
        let (&[argument], at) = (arguments, name.at) else { return None };
        if !self.language.offers(feature::WIDE_INTEGERS) || self.overloads.contains_key(&name.symbol) {
            return None;
        }
        Some(match &self.module.names[name.symbol] {
            "packUint2x32" => self.wide_from_words(argument, at),
            "unpackUint2x32" => self.words_of(argument, at),
            "ballotARB" => {
                let vote = self.converted(argument, Type::BOOL, at);
                let call = ExpressionKind::Builtin(
                    BuiltinFunction::Subgroup(SubgroupOperation::Ballot),
                    self.module.arguments.extend([vote]),
                );
                let mask = self.add(call, Type::Vector(ScalarKind::Uint, 4), self.traits_of(&[vote]) | Traits::GUARDED);
                self.wide_from_mask(mask, at)
            }
            _ => return None,
        })
    }

    /// None unless it is `gl_SubGroupEqMaskARB` or one of its kin.
    pub(super) fn wide_variable(&mut self, name: Name) -> Option<Id<Expression>> {
        let relation = self.module.names[name.symbol].strip_prefix("gl_SubGroup")?.strip_suffix("MaskARB")?;
        let (relation, _) = MASKS.iter().find(|row| row.0 == relation)?;
        let symbol = self.module.names.intern(format!("gl_Subgroup{relation}Mask").as_bytes());
        let Entity::Global(id) = self.find_variable(Name { symbol, ..name })? else { return None };
        let mask = self.mention(id);
        Some(self.wide_from_mask(mask, name.at))
    }

    /// The struct would not be laid out or reflected as the application expects.
    pub(super) fn refuse_wide_interfaces(&mut self) {
        let (types, mut holders) = (&self.module.types, FxHashSet::default());
        for (id, definition) in types.structs() {
            let holds = definition.members.iter().any(|member| holders.contains(&types.innermost(member.ty)));
            if holds || self.is_wide(Type::Struct(id)) {
                holders.insert(Type::Struct(id));
            }
        }
        let is_refused = |global: &Global| {
            !matches!(global.storage, Storage::Private | Storage::Constant | Storage::Shared)
                && holders.contains(&types.innermost(global.ty))
        };
        let refused = self.module.globals.iter().find(|(_, global)| is_refused(global)).map(|(_, global)| global.at);
        if let Some(at) = refused {
            self.error(at, "64-bit integers are not supported in inputs, outputs, uniforms or buffers");
        }
    }
}
