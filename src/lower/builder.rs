//! Appends expressions and statements to the naga function under construction.

use naga::{Block, Expression, Handle, Span, Statement};
use rustc_hash::FxHashMap;

use super::place::Place;
use super::{Lowerer, Value};
use crate::arena::Id;
use crate::glsl::tree::Local;
use crate::glsl::types::Type;
use crate::limits;

/// Something that naga evaluates once, before the function's first statement.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Leaf {
    Literal(naga::ScalarKind, u32),
    Constant(Handle<naga::Constant>),
    Zero(Handle<naga::Type>),
    Global(Handle<naga::GlobalVariable>),
}

#[derive(Default)]
pub(super) struct Builder {
    pub function: naga::Function,
    block: Block,
    /// Expressions from here on await their `Emit`.
    unemitted: usize,
    leaves: FxHashMap<Leaf, Value>,
    pub locals: FxHashMap<Id<Local>, Place>,
    /// The variables that hold constant arrays, so that they can be indexed at run time.
    pub tables: FxHashMap<Value, Value>,
    pub hoisted: super::subgroup::Hoisted,
    /// None in `main`.
    pub result: Option<Type>,
    /// The longest chain of calls that starts in it.
    pub height: u32,
    /// What a driver will add to its expressions: its callees, and the scalars of its aggregates.
    pub inlined: u64,
    /// For ESSL, the pointer that stands for each `out` parameter until the height is known.
    pub carried: Vec<(Value, Type)>,
    /// The innermost loop has a `continue` so far.
    pub loop_continues: bool,
    depth: u32,
}

impl Builder {
    fn emit(&mut self) {
        let expressions = &self.function.expressions;
        if self.unemitted < expressions.len() {
            self.block.push(Statement::Emit(expressions.range_from(self.unemitted)), Span::UNDEFINED);
            self.unemitted = expressions.len();
        }
    }

    /// Appends an expression that must lie outside every `Emit`.
    pub fn add_unemitted(&mut self, expression: Expression) -> Value {
        self.emit();
        self.unemitted += 1;
        self.function.expressions.append(expression, Span::UNDEFINED)
    }

    /// Puts a block that was built last before all else.
    pub fn prepend(&mut self, first: Block) {
        self.block.splice(..0, first);
    }

    pub fn finish(mut self) -> naga::Function {
        self.emit();
        naga::Function { body: self.block, ..self.function }
    }
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn add(&mut self, expression: Expression) -> Value {
        self.size += 1;
        self.builder.function.expressions.append(expression, Span::UNDEFINED)
    }

    pub(super) fn leaf(&mut self, leaf: Leaf) -> Value {
        if let Some(&value) = self.builder.leaves.get(&leaf) {
            return value;
        }
        let expression = match leaf {
            Leaf::Literal(kind, bits) => Expression::Literal(self.literal(kind, bits)),
            Leaf::Constant(constant) => Expression::Constant(constant),
            Leaf::Zero(ty) => Expression::ZeroValue(ty),
            Leaf::Global(variable) => Expression::GlobalVariable(variable),
        };
        let value = self.builder.add_unemitted(expression);
        self.builder.leaves.insert(leaf, value);
        value
    }

    pub(super) fn push(&mut self, statement: Statement) {
        self.size += 1;
        self.builder.emit();
        self.builder.block.push(statement, Span::UNDEFINED);
    }

    /// The block of what `inside` appends.
    pub(super) fn block(&mut self, inside: impl FnOnce(&mut Self)) -> Block {
        self.builder.emit();
        let outer = std::mem::take(&mut self.builder.block);
        self.builder.depth += 1;
        self.facts.nesting = self.facts.nesting.max(self.builder.depth);
        if self.builder.depth > limits::BLOCK_DEPTH {
            self.refuse(format_args!("branches and loops nest more than {} deep", limits::BLOCK_DEPTH));
        } else {
            self.deeper(inside);
        }
        self.builder.depth -= 1;
        self.builder.emit();
        std::mem::replace(&mut self.builder.block, outer)
    }

    pub(super) fn branch(&mut self, condition: Value, accept: impl FnOnce(&mut Self), reject: impl FnOnce(&mut Self)) {
        let (accept, reject) = (self.block(accept), self.block(reject));
        self.facts.branches += 1;
        self.push(Statement::If { condition, accept, reject });
    }

    /// The test at the top of a loop.
    pub(super) fn break_unless(&mut self, condition: Value) {
        self.branch(condition, |_| {}, |lowerer| lowerer.push(Statement::Break));
    }

    /// A pointer to a new local variable.
    pub(super) fn new_variable(&mut self, ty: Type) -> Value {
        self.count_scalars(ty);
        // naga would declare a null constant for each variable. The patch drops this shared one.
        let zero = Leaf::Zero(self.naga_type(ty));
        let init = self.leaf(zero);
        self.initialized_variable(ty, init)
    }

    pub(super) fn initialized_variable(&mut self, ty: Type, init: Value) -> Value {
        let variable = naga::LocalVariable { name: None, ty: self.naga_type(ty), init: Some(init) };
        let variable = self.builder.function.local_variables.append(variable, Span::UNDEFINED);
        self.builder.add_unemitted(Expression::LocalVariable(variable))
    }

    /// A pointer to a new local variable that is given `value` here.
    pub(super) fn variable_with(&mut self, (value, ty): (Value, Type)) -> Value {
        let variable = self.new_variable(ty);
        self.store_pointer(variable, value);
        variable
    }

    /// The same value, as the contents of a variable.
    pub(super) fn through_variable(&mut self, operand: (Value, Type)) -> Value {
        let variable = self.variable_with(operand);
        self.load_pointer(variable)
    }

    pub(super) fn load_pointer(&mut self, pointer: Value) -> Value {
        self.add(Expression::Load { pointer })
    }

    pub(super) fn store_pointer(&mut self, pointer: Value, value: Value) {
        self.push(Statement::Store { pointer, value });
    }

    /// One member, element, column or component, of a value or through a pointer.
    pub(super) fn part(&mut self, base: Value, index: u32) -> Value {
        self.add(Expression::AccessIndex { base, index })
    }

    pub(super) fn naga_binary(&mut self, op: naga::BinaryOperator, left: Value, right: Value) -> Value {
        self.add(Expression::Binary { op, left, right })
    }

    pub(super) fn not(&mut self, expr: Value) -> Value {
        self.add(Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr })
    }

    pub(super) fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        self.add(Expression::Select { condition, accept, reject })
    }

    pub(super) fn math(&mut self, fun: naga::MathFunction, arguments: &[Value]) -> Value {
        let argument = |index: usize| arguments.get(index).copied();
        self.add(Expression::Math { fun, arg: arguments[0], arg1: argument(1), arg2: argument(2), arg3: argument(3) })
    }

    pub(super) fn call(&mut self, function: Handle<naga::Function>, arguments: Vec<Value>) -> Option<Value> {
        let has_result = self.ir.functions[function].result.is_some();
        let result = has_result.then(|| self.builder.add_unemitted(Expression::CallResult(function)));
        self.push(Statement::Call { function, arguments, result });
        result
    }
}
