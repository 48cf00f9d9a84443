//! Rebuilds a function so that it returns at a barrier, and goes on from there when it is next called for that part.
//!
//! ```glsl
//! uint target = steps[part]; steps[part] = 0u;     // 0 while it runs, or else the step that it skips to
//! if (target == 0u) { before }
//! if (target == 0u) { kept_x[part] = x; steps[part] = 2u; return; }
//! if (target == 2u) { x = kept_x[part]; target = 0u; }
//! after
//! ```
//!
//! Branches and loops stay as they are, and skipping enters the arm that holds the target. A caller waits with its
//! callee, and calls it again. GLSL has no recursion, so each function needs one frame for each part.

use naga::front::Typifier;
use naga::proc::{ResolveContext, TypeResolution};
use naga::{ArraySize, Expression, Handle, Span, Statement, SwitchCase, SwitchValue, TypeInner};
use rustc_hash::FxHashMap;
use spirv::StorageClass;

use super::outline::{Case, Kind, Number, Step, Survey, outline};
use super::spans::{Kept, Spans, visit_operands};
use super::{Function, Waiting};
use crate::glsl::types::Type;
use crate::lower::builder::Leaf;
use crate::lower::formula::*;
use crate::lower::patch::{ArrayPatch, Decorations};
use crate::lower::resources::Variable;
use crate::lower::{Lowerer, Value};

type NagaType = Handle<naga::Type>;

/// A driver spells out the copy of a whole array at every barrier, so a longer one is copied by a loop.
const MOST_ELEMENTS_AT_ONCE: u32 = 8;

/// What the functions that wait have in common.
pub(super) struct Frames {
    pub part: Variable,
    parts: u32,
    /// For each function and part, the step at which it waits, or 0.
    pub steps: FxHashMap<Function, Variable>,
}

impl Frames {
    pub fn new(part: Variable, parts: u32) -> Self {
        Self { part, parts, steps: FxHashMap::default() }
    }

    fn waiting(&self, function: Function) -> Waiting {
        Waiting { part: self.part, steps: self.steps[&function] }
    }
}

impl Lowerer<'_> {
    /// Its callees have been rebuilt.
    pub(super) fn make_resumable(&mut self, function: Function, is_main: bool, survey: &Survey, frames: &mut Frames) {
        let word = self.naga_type(Type::UINT);
        frames.steps.insert(function, self.for_all_parts(word, frames));
        let old = std::mem::take(&mut self.ir.functions[function]);
        let steps = outline(&old, survey);
        let spans = Spans::of(&old, &steps, survey, is_main);
        let leaves = self.copy_declarations(&old);
        let waiting = frames.waiting(function);
        let saved = self.element_of_part(waiting.steps, waiting.part);
        let (step, zero) = (self.load_pointer(saved), self.small(Type::UINT, 0));
        let target = self.variable_with((step, Type::UINT));
        self.store_pointer(saved, zero);

        let mut rebuilder = Rebuilder {
            old: &old,
            spans: &spans,
            frames,
            waiting,
            target,
            leaves,
            values: FxHashMap::default(),
            holders: FxHashMap::default(),
            copies: FxHashMap::default(),
        };
        rebuilder.declare_holders(self);
        rebuilder.steps(self, &steps);
        self.ir.functions[function] = std::mem::take(&mut self.builder).finish();
    }

    /// A private array with an element for each part.
    fn for_all_parts(&mut self, element: NagaType, frames: &Frames) -> Variable {
        let ty = self.array_type(element, frames.parts, ArrayPatch::default());
        self.add_global(ty, StorageClass::Private, None, Decorations::new())
    }

    /// Starts a function with the signature and the variables of `old`. Gives the expressions that need no `Emit`.
    fn copy_declarations(&mut self, old: &naga::Function) -> FxHashMap<Value, Value> {
        let mut leaves = FxHashMap::default();
        for (value, expression) in old.expressions.iter().filter(|(_, expression)| expression.needs_pre_emit()) {
            leaves.insert(value, self.builder.add_unemitted(expression.clone()));
        }
        let new = &mut self.builder.function;
        (new.arguments, new.result) = (old.arguments.clone(), old.result.clone());
        for (_, local) in old.local_variables.iter() {
            let init = local.init.map(|init| leaves[&init]);
            new.local_variables.append(naga::LocalVariable { init, ..local.clone() }, Span::UNDEFINED);
        }
        leaves
    }

    fn copy_variable(&mut self, from: Value, to: Value, ty: NagaType) {
        match self.ir.types[ty].inner {
            TypeInner::Array { base, size: ArraySize::Constant(len), .. } if len.get() > MOST_ELEMENTS_AT_ONCE => {
                self.count_to(len.get(), |lowerer, index| {
                    let [from, to] = [from, to].map(|base| lowerer.add(Expression::Access { base, index }));
                    lowerer.copy_variable(from, to, base);
                });
            }
            _ => {
                let value = self.load_pointer(from);
                self.store_pointer(to, value);
            }
        }
    }

    /// A pointer to a new local, whose value is undefined.
    fn local_of(&mut self, ty: NagaType) -> Value {
        let init = Some(self.leaf(Leaf::Zero(ty)));
        let local = naga::LocalVariable { name: None, ty, init };
        let local = self.builder.function.local_variables.append(local, Span::UNDEFINED);
        self.builder.add_unemitted(Expression::LocalVariable(local))
    }
}

/// The variable in which something lies while its function runs.
#[derive(Clone, Copy)]
struct Holder {
    pointer: Value,
    ty: NagaType,
}

struct Rebuilder<'a> {
    old: &'a naga::Function,
    spans: &'a Spans,
    frames: &'a Frames,
    waiting: Waiting,
    /// Points to the step that the function skips to.
    target: Value,
    leaves: FxHashMap<Value, Value>,
    /// What the old function's other expressions are, in the step at hand.
    values: FxHashMap<Value, Value>,
    holders: FxHashMap<Kept, Holder>,
    /// The arrays in which they lie meanwhile.
    copies: FxHashMap<Kept, Variable>,
}

impl Rebuilder<'_> {
    fn declare_holders(&mut self, lowerer: &mut Lowerer) {
        let (old, mut types) = (self.old, Typifier::new());
        for &kept in self.spans.spans.keys() {
            let holder = match kept {
                Kept::Value(value) => {
                    let context = ResolveContext::with_locals(&lowerer.ir, &old.local_variables, &old.arguments);
                    types.grow(value, &old.expressions, &context).expect("lowering makes typed expressions");
                    let ty = match &types[value] {
                        &TypeResolution::Handle(ty) => ty,
                        TypeResolution::Value(inner) => lowerer.insert_type(inner.clone()),
                    };
                    Holder { pointer: lowerer.local_of(ty), ty }
                }
                Kept::Local(local) => Holder {
                    pointer: lowerer.builder.add_unemitted(Expression::LocalVariable(local)),
                    ty: old.local_variables[local].ty,
                },
                Kept::Global(global) => {
                    Holder { pointer: lowerer.leaf(Leaf::Global(global)), ty: lowerer.ir.global_variables[global].ty }
                }
            };
            self.holders.insert(kept, holder);
        }
    }

    fn target(&self, lowerer: &mut Lowerer) -> Term {
        lowerer.loaded(self.target, Type::UINT)
    }

    /// A block is entered while the function runs, or to skip to a step in it. So it runs from its last wait on.
    fn steps(&mut self, lowerer: &mut Lowerer, steps: &[Step]) {
        let last_wait = steps.iter().rposition(Step::waits).unwrap_or(0);
        for (index, step) in steps.iter().enumerate() {
            if index < last_wait && !matches!(step.kind, Kind::Barrier | Kind::Call { .. }) {
                // Any target up to here is inside this step.
                let target = self.target(lowerer);
                lowerer.when(at_most(target, step.last), |lowerer| self.step(lowerer, step));
            } else {
                self.step(lowerer, step);
            }
        }
    }

    fn step(&mut self, lowerer: &mut Lowerer, step: &Step) {
        match step.kind {
            _ if lowerer.is_abandoned() => {}
            Kind::Run(statements) => {
                self.import(lowerer, step.number);
                self.statements(lowerer, statements);
                self.export(lowerer, step.number);
            }
            Kind::Barrier => {
                self.while_running(lowerer, |this, lowerer| this.suspend(lowerer, step.number));
                self.resume_at(lowerer, step.number);
            }
            Kind::Call { function, arguments, result } => {
                self.resume_at(lowerer, step.number);
                self.while_running(lowerer, |this, lowerer| {
                    this.import(lowerer, step.number);
                    this.call(lowerer, function, arguments, result);
                    this.export(lowerer, step.number);
                    let waits = lowerer.is_waiting(this.frames.waiting(function));
                    lowerer.when(waits, |lowerer| this.suspend(lowerer, step.number));
                });
            }
            Kind::If { condition, ref accept, ref reject } => {
                self.import(lowerer, step.number);
                let (target, own) = (self.target(lowerer), Term(self.value(condition), Type::BOOL));
                let is_in_accept = at_most(target, accept.last().map_or(0, |step| step.last));
                let condition = lowerer.term(choose(equal(target, 0u32), own, is_in_accept)).0;
                let [accept, reject] = [accept, reject].map(|arm| lowerer.block(|lowerer| self.steps(lowerer, arm)));
                lowerer.push(Statement::If { condition, accept, reject });
            }
            Kind::Switch { selector, ref cases } => {
                self.import(lowerer, step.number);
                self.switch(lowerer, self.value(selector), cases);
            }
            Kind::Loop { ref body, continuing, break_if } => {
                let body = lowerer.block(|lowerer| self.steps(lowerer, body));
                let continuing = lowerer.block(|lowerer| {
                    self.import(lowerer, step.last);
                    self.statements(lowerer, continuing);
                });
                let break_if = self.last_test(lowerer, break_if);
                lowerer.push(Statement::Loop { body, continuing, break_if });
            }
        }
    }

    fn switch(&mut self, lowerer: &mut Lowerer, mut selector: Value, cases: &[Case]) {
        let label = |case: &Case| match case.value {
            SwitchValue::I32(value) => Some(value.cast_unsigned()),
            SwitchValue::U32(value) => Some(value),
            SwitchValue::Default => None,
        };
        let unlabelled = (0..).find(|&bits| cases.iter().all(|case| label(case) != Some(bits))).unwrap_or(0);
        // Lowering gives a switch that has a body some label beside `default`.
        let is_signed = cases.iter().any(|case| matches!(case.value, SwitchValue::I32(_)));
        let target = self.target(lowerer);
        for case in cases.iter().filter(|case| case.body.iter().any(Step::waits)) {
            let is_here = lowerer.term(at_most(case.body[0].number, target));
            let ty = if is_signed { Type::INT } else { Type::UINT };
            let own = lowerer.constant(ty, &[label(case).unwrap_or(unlabelled)]);
            selector = lowerer.select(is_here.0, own, selector);
        }
        let case = |case: &Case| SwitchCase {
            value: case.value,
            body: lowerer.block(|lowerer| self.steps(lowerer, &case.body)),
            fall_through: case.fall_through,
        };
        let cases = cases.iter().map(case).collect();
        lowerer.push(Statement::Switch { selector, cases });
    }

    fn while_running(&mut self, lowerer: &mut Lowerer, then: impl FnOnce(&mut Self, &mut Lowerer)) {
        let target = self.target(lowerer);
        lowerer.when(equal(target, 0u32), |lowerer| then(self, lowerer));
    }

    /// A pointer to where the present part keeps something while it waits.
    fn copy(&mut self, lowerer: &mut Lowerer, kept: Kept) -> Value {
        let copies = *self.copies.entry(kept).or_insert_with(|| {
            let copies = lowerer.for_all_parts(self.holders[&kept].ty, self.frames);
            lowerer.patch.globals[copies.index()].is_initialized = false;
            copies
        });
        lowerer.element_of_part(copies, self.waiting.part)
    }

    fn suspend(&mut self, lowerer: &mut Lowerer, step: Number) {
        for kept in self.spans.kept_at(step) {
            let (copy, Holder { pointer, ty }) = (self.copy(lowerer, kept), self.holders[&kept]);
            lowerer.copy_variable(pointer, copy, ty);
        }
        let (saved, step) = (lowerer.element_of_part(self.waiting.steps, self.waiting.part), lowerer.term(step));
        lowerer.store_pointer(saved, step.0);
        // The caller ignores it. A large type has no zero constant.
        let value = self.old.result.as_ref().map(|result| match lowerer.ir.types[result.ty].inner {
            TypeInner::Array { .. } | TypeInner::Struct { .. } => {
                let unwritten = lowerer.local_of(result.ty);
                lowerer.load_pointer(unwritten)
            }
            _ => lowerer.leaf(Leaf::Zero(result.ty)),
        });
        lowerer.push(Statement::Return { value });
    }

    fn resume_at(&mut self, lowerer: &mut Lowerer, step: Number) {
        let target = self.target(lowerer);
        lowerer.when(equal(target, step), |lowerer| {
            for kept in self.spans.kept_at(step) {
                let (copy, Holder { pointer, ty }) = (self.copy(lowerer, kept), self.holders[&kept]);
                lowerer.copy_variable(copy, pointer, ty);
            }
            let running = lowerer.small(Type::UINT, 0);
            lowerer.store_pointer(self.target, running);
        });
    }

    /// Starts a step with what it takes from earlier ones. Later, that could come between a stub and its load.
    fn import(&mut self, lowerer: &mut Lowerer, step: Number) {
        self.values.clear();
        // An operand comes before its users.
        for &value in self.spans.imports.get(&step).into_iter().flatten() {
            match self.holders.get(&Kept::Value(value)) {
                Some(holder) => _ = self.values.insert(value, lowerer.load_pointer(holder.pointer)),
                None => self.emit(lowerer, value),
            }
        }
    }

    /// Ends a step by storing what later ones take from it.
    fn export(&mut self, lowerer: &mut Lowerer, step: Number) {
        for (kept, _) in self.spans.spans.iter().filter(|(_, span)| *span.start() == step) {
            if let Kept::Value(value) = *kept {
                lowerer.store_pointer(self.holders[kept].pointer, self.value(value));
            }
        }
    }

    fn value(&self, old: Value) -> Value {
        self.leaves.get(&old).copied().unwrap_or_else(|| self.values[&old])
    }

    /// A block that nests too deep is left empty, and the stage refused.
    fn last_test(&self, lowerer: &mut Lowerer, break_if: Option<Value>) -> Option<Value> {
        break_if.filter(|_| !lowerer.is_abandoned()).map(|test| self.value(test))
    }

    fn emit(&mut self, lowerer: &mut Lowerer, old: Value) {
        let mut expression = self.old.expressions[old].clone();
        visit_operands(&mut expression, |operand| *operand = self.value(*operand));
        self.values.insert(old, lowerer.add(expression));
    }

    fn call(&mut self, lowerer: &mut Lowerer, function: Function, arguments: &[Value], result: Option<Value>) {
        let arguments = arguments.iter().map(|&argument| self.value(argument)).collect();
        self.values.extend(result.zip(lowerer.call(function, arguments)));
    }

    fn block(&mut self, lowerer: &mut Lowerer, statements: &[Statement]) -> naga::Block {
        lowerer.block(|lowerer| self.statements(lowerer, statements))
    }

    /// Copies code that does not wait.
    fn statements(&mut self, lowerer: &mut Lowerer, statements: &[Statement]) {
        for statement in statements {
            let copy = match *statement {
                Statement::Emit(ref values) => {
                    values.clone().for_each(|value| self.emit(lowerer, value));
                    continue;
                }
                Statement::Call { function, ref arguments, result } => {
                    self.call(lowerer, function, arguments, result);
                    continue;
                }
                Statement::Block(ref inner) => Statement::Block(self.block(lowerer, inner)),
                Statement::If { condition, ref accept, ref reject } => Statement::If {
                    condition: self.value(condition),
                    accept: self.block(lowerer, accept),
                    reject: self.block(lowerer, reject),
                },
                Statement::Switch { selector, ref cases } => {
                    let selector = self.value(selector);
                    let case = |case: &SwitchCase| SwitchCase { body: self.block(lowerer, &case.body), ..*case };
                    Statement::Switch { selector, cases: cases.iter().map(case).collect() }
                }
                Statement::Loop { ref body, ref continuing, break_if } => Statement::Loop {
                    body: self.block(lowerer, body),
                    continuing: self.block(lowerer, continuing),
                    break_if: self.last_test(lowerer, break_if),
                },
                Statement::Store { pointer, value } => {
                    Statement::Store { pointer: self.value(pointer), value: self.value(value) }
                }
                Statement::Return { value } => Statement::Return { value: value.map(|value| self.value(value)) },
                Statement::Break | Statement::Continue => statement.clone(),
                ref other => unreachable!("a compute shader has no {other:?}"),
            };
            lowerer.push(copy);
        }
    }
}
