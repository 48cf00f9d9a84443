//! Subroutines, as plain GLSL would have them.
//!
//! A subroutine uniform is a `uint` uniform, its *selector*, that holds a subroutine's index. Each subroutine type has
//! a *dispatcher*: a function that takes a selector before the type's own parameters, and switches on it.

use rustc_hash::FxHashMap;

use super::names::Symbol;
use super::report::Report;
use super::tree::{
    Body, Case, Expression, ExpressionKind, Function, Global, Local, Module, Parameter, Statement, Traits, Usage, Use,
};
use super::types::Type;
use super::words::Qualifiers;
use crate::arena::{Arena, Id, List};
use crate::limits;

#[derive(Default)]
pub(crate) struct Subroutines {
    pub types: Arena<SubroutineType>,
    pub functions: Arena<Subroutine>,
    pub uniforms: Arena<SubroutineUniform>,
    /// The shaders of a stage share types by name, and uniforms by selector.
    pub type_names: FxHashMap<Symbol, Id<SubroutineType>>,
    pub selectors: FxHashMap<Id<Global>, Id<SubroutineUniform>>,
}

pub(crate) struct SubroutineType {
    pub dispatcher: Id<Function>,
    pub compatible: Vec<Id<Subroutine>>,
}

pub(crate) struct Subroutine {
    pub function: Id<Function>,
    /// Every subroutine has one once the stage is [finished](finish).
    pub index: Option<u32>,
}

pub(crate) struct SubroutineUniform {
    pub name: Symbol,
    pub ty: Id<SubroutineType>,
    pub selector: Id<Global>,
    pub location: Option<u32>,
}

impl Subroutines {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.type_names.is_empty()
    }

    pub fn index(&self, id: Id<Subroutine>) -> u32 {
        self.functions[id].index.expect("the stage is finished")
    }
}

/// Numbers the subroutines and writes the dispatchers, once all of a stage's shaders are in.
pub(super) fn finish(module: &mut Module, report: &mut Report) {
    if module.subroutines.is_empty() {
        return;
    }
    refuse_overloads(module, report);
    assign_indices(module, report);
    for ty in module.subroutines.types.ids() {
        write_dispatcher(module, ty);
    }
}

/// The application finds a subroutine by its name alone.
fn refuse_overloads(module: &Module, report: &mut Report) {
    let functions = module.subroutines.functions.iter().map(|(_, subroutine)| subroutine.function);
    let by_name: FxHashMap<_, _> = functions.map(|id| (module.functions[id].name, id)).collect();
    for (id, function) in module.functions.iter().filter(|(_, function)| function.body.is_some()) {
        if by_name.get(&function.name).is_some_and(|&subroutine| subroutine != id) {
            let name = &module.names[function.name];
            report.error(function.at, format_args!("the subroutine `{name}` cannot be overloaded"));
        }
    }
}

fn assign_indices(module: &mut Module, report: &mut Report) {
    let (subroutines, mut is_taken) = (&mut module.subroutines.functions, [false; limits::SUBROUTINES as usize]);
    for (_, subroutine) in subroutines.iter() {
        if subroutine.index.is_some_and(|index| std::mem::replace(&mut is_taken[index as usize], true)) {
            report.error(module.functions[subroutine.function].at, "another subroutine has this `index`");
        }
    }
    let mut free = (0..limits::SUBROUTINES).filter(|&index| !is_taken[index as usize]);
    for id in subroutines.ids() {
        subroutines[id].index = subroutines[id].index.or_else(|| free.next());
    }
}

/// A type that has no subroutines gets no body, so that calling it fails the link.
fn write_dispatcher(module: &mut Module, ty: Id<SubroutineType>) {
    let (dispatcher, compatible) =
        (module.subroutines.types[ty].dispatcher, module.subroutines.types[ty].compatible.clone());
    let Some((&default, others)) = compatible.split_first() else { return };
    let parameters = &module.parameters[module.functions[dispatcher].parameters];
    let locals = module.locals.extend(parameters.iter().map(|&Parameter { ty, qualifiers }| {
        let mut usage = Usage::MENTIONED;
        usage.set(Usage::WRITTEN, qualifiers.contains(Qualifiers::OUT));
        Local { ty, qualifiers, value: None, extent: 0, usage, reads: compatible.len() as u32 }
    }));
    let (selector, arguments) = (locals.slice(0, 1), locals.slice(1, locals.len() - 1));
    let first_use = module.uses.len();
    let labelled = others.iter().map(|&id| (Some(module.subroutines.index(id)), id));
    let labelled: Vec<_> = labelled.chain([(None, default)]).collect();
    let case = |(value, id): (_, Id<Subroutine>)| {
        let function = module.subroutines.functions[id].function;
        Case { value, body: forward(module, function, arguments) }
    };
    let cases: Vec<Case> = labelled.into_iter().map(case).collect();
    let switch = Statement::Switch(mentions(module, selector)[0], module.cases.extend(cases));
    let (statements, uses) = (module.statements.extend([switch]), module.uses.since(first_use));
    module.functions[dispatcher].body = Some(Body { locals, statements, uses });
}

fn mentions(module: &mut Module, locals: List<Local>) -> Vec<Id<Expression>> {
    let mention = |id| {
        let (kind, ty) = (ExpressionKind::Local(id), module.locals[id].ty);
        module.expressions.push(Expression { kind, ty, traits: Traits::empty() })
    };
    locals.ids().map(mention).collect()
}

/// `return function(arguments);`
fn forward(module: &mut Module, function: Id<Function>, arguments: List<Local>) -> List<Statement> {
    let arguments = mentions(module, arguments);
    let (kind, ty) =
        (ExpressionKind::Call(function, module.arguments.extend(arguments)), module.functions[function].result);
    let call = module.expressions.push(Expression { kind, ty, traits: Traits::all() });
    module.uses.push(Use::Call(function));
    match ty {
        Type::Void => module.statements.extend([Statement::Evaluate(call), Statement::Return(None)]),
        _ => module.statements.extend([Statement::Return(Some(call))]),
    }
}
