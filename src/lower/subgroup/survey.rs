//! Finds the code in which invocations meet: all that holds or calls an operation across lanes.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::arena::{Id, List};
use crate::glsl::builtins::BuiltinFunction;
use crate::glsl::tree::{Expression, ExpressionKind as Kind, Function, Module, Statement};
use crate::limits;

/// In the order of their evaluation.
pub(super) fn operands(module: &Module, id: Id<Expression>) -> SmallVec<[Id<Expression>; 4]> {
    match module.expressions[id].kind {
        Kind::Error | Kind::Constant(_) | Kind::Global(_) | Kind::Local(_) => SmallVec::new(),
        Kind::Member(only, _)
        | Kind::Swizzle(only, _)
        | Kind::Unary(_, only)
        | Kind::Step(_, only)
        | Kind::Length(only) => {
            smallvec![only]
        }
        Kind::Index(left, right)
        | Kind::Binary(_, left, right)
        | Kind::Assign(_, left, right)
        | Kind::Sequence(left, right) => {
            smallvec![left, right]
        }
        Kind::Conditional(condition, accept, reject) => smallvec![condition, accept, reject],
        Kind::Construct(list) | Kind::Call(_, list) | Kind::Builtin(_, list) => module.arguments[list].into(),
        Kind::Texture(call) => {
            let call = &module.texture_calls[call];
            [call.texture].into_iter().chain(call.arguments.iter().map(|argument| argument.1)).collect()
        }
    }
}

bitflags::bitflags! {
    /// What keeps a statement from being run by some invocations alone.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Ties: u8 {
        const MEETS = 1;
        // It jumps to somewhere outside itself.
        const RETURNS = 1 << 1;
        const BREAKS = 1 << 2;
        const CONTINUES = 1 << 3;
    }
}

#[derive(Default)]
pub(super) struct Survey {
    expressions: FxHashSet<Id<Expression>>,
    functions: FxHashSet<Id<Function>>,
}

impl Survey {
    /// A function may be called before it is defined, so this goes round until it finds no more.
    pub fn of(module: &Module) -> Self {
        let mut survey = Self::default();
        loop {
            let known = survey.functions.len();
            for (id, _) in module.expressions.iter() {
                if survey.is_meeting(module, id)
                    || operands(module, id).into_iter().any(|operand| survey.meets(operand))
                {
                    survey.expressions.insert(id);
                }
            }
            for (id, function) in module.functions.iter() {
                if function.body.is_some_and(|body| survey.ties_of_all(module, body.statements).contains(Ties::MEETS)) {
                    survey.functions.insert(id);
                }
            }
            if survey.functions.len() == known {
                return survey;
            }
        }
    }

    /// Whether invocations meet in the operation itself, whatever its operands do.
    pub fn is_meeting(&self, module: &Module, id: Id<Expression>) -> bool {
        match module.expressions[id].kind {
            Kind::Builtin(BuiltinFunction::Subgroup(operation), _) => operation.is_collective(),
            Kind::Call(function, _) => self.meets_in(function),
            _ => false,
        }
    }

    pub fn meets(&self, id: Id<Expression>) -> bool {
        self.expressions.contains(&id)
    }

    pub fn meets_in(&self, function: Id<Function>) -> bool {
        self.functions.contains(&function)
    }

    fn ties_of_all(&self, module: &Module, statements: List<Statement>) -> Ties {
        limits::recurse(|| {
            module.statements[statements].iter().map(|&statement| self.ties(module, statement)).collect()
        })
    }

    pub fn ties(&self, module: &Module, statement: Statement) -> Ties {
        let of = |expression: Option<_>| {
            if expression.is_some_and(|id| self.meets(id)) { Ties::MEETS } else { Ties::empty() }
        };
        let inside = |statements| self.ties_of_all(module, statements);
        let in_loop = |body| inside(body) - Ties::BREAKS - Ties::CONTINUES;
        match statement {
            Statement::Declare(_, initializer) => of(initializer),
            Statement::Evaluate(expression) => of(Some(expression)),
            Statement::If { condition, accept, reject } => of(Some(condition)) | inside(accept) | inside(reject),
            Statement::Switch(selector, cases) => {
                let bodies: Ties = module.cases[cases].iter().map(|case| inside(case.body)).collect();
                of(Some(selector)) | (bodies - Ties::BREAKS)
            }
            Statement::Loop { condition, step, body } => of(condition) | of(step) | in_loop(body),
            Statement::DoWhile(body, condition) => of(Some(condition)) | in_loop(body),
            Statement::Break => Ties::BREAKS,
            Statement::Continue => Ties::CONTINUES,
            Statement::Return(value) => of(value) | Ties::RETURNS,
            Statement::Discard => Ties::empty(),
        }
    }
}
