//! Finds what a function has to keep at each of its waits: what some step uses before that, and another after.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use naga::{Expression, Handle, Statement};
use rustc_hash::FxHashMap;

use super::outline::{Kind, Number, Step, Survey, root, walk};
use crate::limits;
use crate::lower::Value;
use crate::lower::resources::Variable;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kept {
    /// The result of an expression, which another step uses.
    Value(Value),
    Local(Handle<naga::LocalVariable>),
    Global(Variable),
}

/// Calls `visit` with each operand of an expression that lowering makes.
pub(super) fn visit_operands(expression: &mut Expression, visit: impl FnMut(&mut Value)) {
    let operands = match expression {
        Expression::Compose { components, .. } => components.iter_mut().collect(),
        Expression::Access { base: first, index: second } | Expression::Binary { left: first, right: second, .. } => {
            vec![first, second]
        }
        Expression::AccessIndex { base: only, .. }
        | Expression::Splat { value: only, .. }
        | Expression::Swizzle { vector: only, .. }
        | Expression::Load { pointer: only }
        | Expression::Unary { expr: only, .. }
        | Expression::Derivative { expr: only, .. }
        | Expression::Relational { argument: only, .. }
        | Expression::As { expr: only, .. } => vec![only],
        Expression::Select { condition, accept, reject } => vec![condition, accept, reject],
        Expression::Math { arg, arg1, arg2, arg3, .. } => {
            std::iter::once(arg).chain([arg1, arg2, arg3].into_iter().flatten()).collect()
        }
        leaf if leaf.needs_pre_emit() => Vec::new(),
        other => unreachable!("lowering makes no {other:?}"),
    };
    operands.into_iter().for_each(visit);
}

#[derive(Default)]
struct Uses {
    /// In order.
    steps: Vec<Number>,
    /// If the first use gives all of it a value: the last step that cannot be reached without passing that one.
    defined_until: Option<Number>,
}

pub(super) struct Spans {
    /// By step, the values that it takes from earlier ones.
    pub imports: FxHashMap<Number, BTreeSet<Value>>,
    /// The steps over which each thing must last.
    pub spans: BTreeMap<Kept, RangeInclusive<Number>>,
}

impl Spans {
    /// `main` keeps the private globals for all functions.
    pub fn of(function: &naga::Function, steps: &[Step], survey: &Survey, keeps_globals: bool) -> Self {
        let mut finder = Finder {
            function,
            survey,
            step: 0,
            made_in: FxHashMap::default(),
            imports: FxHashMap::default(),
            uses: BTreeMap::new(),
            written: BTreeSet::new(),
            loops: Vec::new(),
        };
        finder.steps(steps);
        let can_change = |kept: &Kept| match *kept {
            Kept::Value(_) => true,
            Kept::Local(local) => finder.written.contains(&local),
            Kept::Global(variable) => keeps_globals && survey.is_written(variable),
        };
        let changing = finder.uses.iter().filter(|(kept, _)| can_change(kept));
        let spans = changing.map(|(&kept, uses)| (kept, span(uses, &finder.loops))).collect();
        Self { imports: finder.imports, spans }
    }

    pub fn kept_at(&self, step: Number) -> Vec<Kept> {
        // A call's result is made only once the call has ended.
        let lasts = |kept: Kept, span: &RangeInclusive<Number>| {
            span.contains(&step) && !(matches!(kept, Kept::Value(_)) && *span.start() == step)
        };
        self.spans.iter().filter(|&(&kept, span)| lasts(kept, span)).map(|(&kept, _)| kept).collect()
    }
}

/// What a loop uses may come from its last round, unless each round starts it afresh.
fn span(uses: &Uses, loops: &[RangeInclusive<Number>]) -> RangeInclusive<Number> {
    let (first, last) = (uses.steps[0], uses.steps[uses.steps.len() - 1]);
    let starts_afresh = uses.defined_until.is_some_and(|until| last <= until);
    let carries = |steps: &&RangeInclusive<Number>| {
        uses.steps.iter().any(|step| steps.contains(step)) && !(starts_afresh && steps.contains(&first))
    };
    let widen = |span: RangeInclusive<Number>, steps: &RangeInclusive<Number>| {
        *span.start().min(steps.start())..=*span.end().max(steps.end())
    };
    loops.iter().filter(carries).fold(first..=last, widen)
}

struct Finder<'a> {
    function: &'a naga::Function,
    survey: &'a Survey,
    step: Number,
    made_in: FxHashMap<Value, Number>,
    imports: FxHashMap<Number, BTreeSet<Value>>,
    uses: BTreeMap<Kept, Uses>,
    written: BTreeSet<Handle<naga::LocalVariable>>,
    /// Those that wait.
    loops: Vec<RangeInclusive<Number>>,
}

impl Finder<'_> {
    fn steps(&mut self, steps: &[Step]) {
        let end = steps.last().map_or(0, |step| step.last);
        for step in steps {
            self.step = step.number;
            limits::recurse(|| self.step(step, end));
        }
    }

    /// `end` is the last step of its block.
    fn step(&mut self, step: &Step, end: Number) {
        match step.kind {
            Kind::Run(statements) => self.run(statements, end),
            Kind::Barrier => {}
            Kind::Call { function, arguments, result } => self.call(function, arguments, result),
            Kind::If { condition, ref accept, ref reject } => {
                self.use_value(condition);
                self.steps(accept);
                self.steps(reject);
            }
            Kind::Switch { selector, ref cases } => {
                self.use_value(selector);
                cases.iter().for_each(|case| self.steps(&case.body));
            }
            Kind::Loop { ref body, continuing, break_if } => {
                self.loops.push(step.number..=step.last);
                self.steps(body);
                self.step = step.last;
                self.run(continuing, step.last);
                break_if.into_iter().for_each(|condition| self.use_value(condition));
            }
        }
    }

    fn run(&mut self, statements: &[Statement], end: Number) {
        for statement in statements {
            if let Statement::Store { pointer, .. } = *statement
                && let Some(variable) = variable(&self.function.expressions[pointer])
            {
                self.uses.entry(variable).or_insert(Uses { steps: Vec::new(), defined_until: Some(end) });
            }
            walk(std::slice::from_ref(statement), &mut |inner| self.statement(inner));
            // A nested loop's last test is made inside it, so it comes after the walk.
            walk(std::slice::from_ref(statement), &mut |inner| {
                if let Statement::Loop { break_if: Some(condition), .. } = *inner {
                    self.use_value(condition);
                }
            });
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Emit(ref values) => {
                for value in values.clone() {
                    self.use_operands(value);
                    self.made_in.insert(value, self.step);
                }
            }
            Statement::Store { pointer, value } => {
                self.use_to_write(pointer);
                self.use_value(value);
            }
            Statement::Call { function, ref arguments, result } => self.call(function, arguments, result),
            Statement::If { condition: value, .. }
            | Statement::Switch { selector: value, .. }
            | Statement::Return { value: Some(value) } => self.use_value(value),
            _ => {}
        }
    }

    fn call(&mut self, function: super::Function, arguments: &[Value], result: Option<Value>) {
        arguments.iter().for_each(|&argument| self.use_to_write(argument));
        self.survey.private_globals(function).for_each(|variable| self.note(Kept::Global(variable)));
        self.made_in.extend(result.map(|result| (result, self.step)));
    }

    fn use_to_write(&mut self, pointer: Value) {
        if let Expression::LocalVariable(local) = *root(self.function, pointer) {
            self.written.insert(local);
        }
        self.use_value(pointer);
    }

    fn use_operands(&mut self, value: Value) {
        visit_operands(&mut self.function.expressions[value].clone(), |operand| self.use_value(*operand));
    }

    fn use_value(&mut self, value: Value) {
        if let Some(variable) = variable(&self.function.expressions[value]) {
            return self.note(variable);
        }
        let Some(&made_in) = self.made_in.get(&value).filter(|&&made_in| made_in != self.step) else { return };
        self.imports.entry(self.step).or_default().insert(value);
        if self.survey.is_repeatable(self.function, value) {
            return limits::recurse(|| self.use_operands(value));
        }
        let uses = Uses { steps: vec![made_in], defined_until: Some(Number::MAX) };
        self.uses.entry(Kept::Value(value)).or_insert(uses);
        self.note(Kept::Value(value));
    }

    fn note(&mut self, kept: Kept) {
        let steps = &mut self.uses.entry(kept).or_default().steps;
        if steps.last() != Some(&self.step) {
            steps.push(self.step);
        }
    }
}

fn variable(expression: &Expression) -> Option<Kept> {
    match *expression {
        Expression::LocalVariable(local) => Some(Kept::Local(local)),
        Expression::GlobalVariable(variable) => Some(Kept::Global(variable)),
        _ => None,
    }
}
