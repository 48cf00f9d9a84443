//! Finds the functions that wait at a barrier, and cuts one into the steps between its waits.

use std::collections::BTreeSet;

use naga::{Block, Expression, Statement, SwitchValue};
use spirv::{Op, StorageClass};

use super::Function;
use crate::limits;
use crate::lower::Value;
use crate::lower::patch::{FunctionPatch, Patch};
use crate::lower::resources::Variable;

/// Calls `visit` with each statement, nested ones too.
pub(super) fn walk<'a>(statements: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in statements {
        visit(statement);
        let mut inside = |block: &'a Block| limits::recurse(|| walk(block, visit));
        match statement {
            Statement::Block(block) => inside(block),
            Statement::If { accept, reject, .. } => [accept, reject].into_iter().for_each(inside),
            Statement::Switch { cases, .. } => cases.iter().for_each(|case| inside(&case.body)),
            Statement::Loop { body, continuing, .. } => [body, continuing].into_iter().for_each(inside),
            _ => {}
        }
    }
}

/// What an access chain starts from.
pub(super) fn root(function: &naga::Function, mut value: Value) -> &Expression {
    while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[value] {
        value = base;
    }
    &function.expressions[value]
}

/// What a function does, with all that it calls.
#[derive(Default)]
struct Summary {
    is_barrier: bool,
    waits: bool,
    private_globals: BTreeSet<Variable>,
}

pub(super) struct Survey {
    functions: Vec<(Function, Summary)>,
    /// The private globals that some function writes.
    written: BTreeSet<Variable>,
    /// By global: whether it has one value for as long as an invocation runs.
    are_steady: Vec<bool>,
}

impl Survey {
    pub fn new(ir: &naga::Module, patch: &Patch) -> Self {
        let class = |variable: Variable| patch.globals[variable.index()].class;
        let private = |expression: &Expression| match *expression {
            Expression::GlobalVariable(variable) if class(variable) == StorageClass::Private => Some(variable),
            _ => None,
        };
        let (mut functions, mut written) = (Vec::<(Function, Summary)>::new(), BTreeSet::new());
        // A callee comes before its callers.
        for ((handle, function), patch) in ir.functions.iter().zip(&patch.functions) {
            let is_barrier = matches!(patch, FunctionPatch::Stub(stub) if stub.op == Op::ControlBarrier);
            let private_globals = function.expressions.iter().filter_map(|(_, value)| private(value)).collect();
            let mut summary = Summary { is_barrier, waits: is_barrier, private_globals };
            walk(&function.body, &mut |statement| match *statement {
                Statement::Store { pointer, .. } => written.extend(private(root(function, pointer))),
                Statement::Call { function: callee, .. } => {
                    let callee = &functions[callee.index()].1;
                    summary.waits |= callee.waits;
                    summary.private_globals.extend(&callee.private_globals);
                }
                _ => {}
            });
            functions.push((handle, summary));
        }
        let is_steady = |(variable, _)| match class(variable) {
            StorageClass::Private => !written.contains(&variable),
            StorageClass::Input | StorageClass::Uniform | StorageClass::UniformConstant => true,
            _ => false,
        };
        Self { are_steady: ir.global_variables.iter().map(is_steady).collect(), functions, written }
    }

    fn summary(&self, function: Function) -> &Summary {
        &self.functions[function.index()].1
    }

    pub fn waits(&self, function: Function) -> bool {
        self.summary(function).waits
    }

    /// The shader's functions that wait, callees first.
    pub fn waiters(&self) -> impl Iterator<Item = Function> {
        self.functions.iter().filter(|(_, summary)| summary.waits && !summary.is_barrier).map(|row| row.0)
    }

    pub fn written_globals(&self) -> Vec<Variable> {
        self.written.iter().copied().collect()
    }

    pub fn is_written(&self, variable: Variable) -> bool {
        self.written.contains(&variable)
    }

    pub fn private_globals(&self, function: Function) -> impl Iterator<Item = Variable> {
        self.summary(function).private_globals.iter().copied()
    }

    /// Whether a later step can work a value out again, and so need not have it kept. That holds for all that no
    /// variable could hold: pointers, samplers and images.
    pub fn is_repeatable(&self, function: &naga::Function, value: Value) -> bool {
        let is_steady = |pointer| match *root(function, pointer) {
            Expression::GlobalVariable(variable) => self.are_steady[variable.index()],
            _ => false,
        };
        match *root(function, value) {
            Expression::Load { pointer } => is_steady(pointer),
            ref other => other.needs_pre_emit(),
        }
    }

    fn has_wait(&self, statement: &Statement) -> bool {
        let mut waits = false;
        walk(std::slice::from_ref(statement), &mut |inner| {
            waits |= matches!(*inner, Statement::Call { function, .. } if self.waits(function));
        });
        waits
    }
}

/// A step's number. They rise through a function's text from 1.
pub(super) type Number = u32;

pub(super) struct Step<'a> {
    pub number: Number,
    /// That of the last step inside it, or its own.
    pub last: Number,
    pub kind: Kind<'a>,
}

/// All but `Run` wait, or hold a step that does.
pub(super) enum Kind<'a> {
    Run(&'a [Statement]),
    Barrier,
    Call {
        function: Function,
        arguments: &'a [Value],
        result: Option<Value>,
    },
    If {
        condition: Value,
        accept: Vec<Step<'a>>,
        reject: Vec<Step<'a>>,
    },
    Switch {
        selector: Value,
        cases: Vec<Case<'a>>,
    },
    /// The continuing block has the loop's last number. Lowering leaves no wait in it.
    Loop {
        body: Vec<Step<'a>>,
        continuing: &'a [Statement],
        break_if: Option<Value>,
    },
}

pub(super) struct Case<'a> {
    pub value: SwitchValue,
    pub body: Vec<Step<'a>>,
    pub fall_through: bool,
}

impl Step<'_> {
    pub fn waits(&self) -> bool {
        !matches!(self.kind, Kind::Run(_))
    }
}

pub(super) fn outline<'a>(function: &'a naga::Function, survey: &Survey) -> Vec<Step<'a>> {
    Cutter { survey, count: 0 }.steps(&function.body)
}

struct Cutter<'a> {
    survey: &'a Survey,
    count: Number,
}

impl Cutter<'_> {
    fn steps<'a>(&mut self, mut statements: &'a [Statement]) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        while let Some(first) = statements.first() {
            self.count += 1;
            let number = self.count;
            let run = statements.iter().take_while(|statement| !self.survey.has_wait(statement)).count();
            let kind = if run > 0 { Kind::Run(&statements[..run]) } else { limits::recurse(|| self.waiting(first)) };
            steps.push(Step { number, last: self.count, kind });
            statements = &statements[run.max(1)..];
        }
        steps
    }

    fn waiting<'a>(&mut self, statement: &'a Statement) -> Kind<'a> {
        match *statement {
            Statement::Call { function, .. } if self.survey.summary(function).is_barrier => Kind::Barrier,
            Statement::Call { function, ref arguments, result } => Kind::Call { function, arguments, result },
            Statement::If { condition, ref accept, ref reject } => {
                Kind::If { condition, accept: self.steps(accept), reject: self.steps(reject) }
            }
            Statement::Switch { selector, ref cases } => {
                let case = |case: &'a naga::SwitchCase| Case {
                    value: case.value,
                    body: self.steps(&case.body),
                    fall_through: case.fall_through,
                };
                Kind::Switch { selector, cases: cases.iter().map(case).collect() }
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                let body = self.steps(body);
                self.count += 1;
                Kind::Loop { body, continuing, break_if }
            }
            _ => unreachable!("lowering puts a call in no other statement"),
        }
    }
}
