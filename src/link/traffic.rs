//! What has to pass between two stages, scalar by scalar: what the reader looks at, less what is known beforehand.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{LinkedStage, Slot};
use crate::arena::{Id, List};
use crate::glsl::tree::{Expression, ExpressionKind, Global, Module, Statement, Storage};
use crate::glsl::types::{Type, Types};
use crate::glsl::words::Qualifiers;

/// One scalar of a varying.
pub(super) struct Scalar {
    pub path: Vec<u32>,
    /// The vector that it is part of, or its own type.
    pub ty: Type,
    pub qualifiers: Qualifiers,
    /// It lies in an array or a matrix.
    pub is_repeated: bool,
}

impl Scalar {
    pub fn is_first_of_vector(&self) -> bool {
        self.ty.is_scalar() || self.path.last() == Some(&0)
    }
}

pub(super) fn scalars(types: &Types, ty: Type, slot: &Slot) -> Vec<Scalar> {
    let mut all = Vec::new();
    let mut open = vec![(Scalar { path: Vec::new(), ty, qualifiers: slot.qualifiers, is_repeated: false }, false)];
    while let Some((whole, is_in_member)) = open.pop() {
        let path = |index| [&whole.path[..], &[index]].concat();
        match whole.ty {
            Type::Scalar(_) => all.push(whole),
            Type::Vector(_, size) => all.extend((0..size.into()).map(|lane| Scalar { path: path(lane), ..whole })),
            _ => {
                let is_struct = matches!(whole.ty, Type::Struct(_));
                for index in (0..types.part_count(whole.ty).unwrap_or(0)).rev() {
                    let own = slot.member_qualifiers.get(index as usize).filter(|_| is_struct && !is_in_member);
                    let part = Scalar {
                        path: path(index),
                        ty: types.part(whole.ty, index),
                        qualifiers: own.copied().unwrap_or(whole.qualifiers),
                        is_repeated: whole.is_repeated || !is_struct,
                    };
                    open.push((part, is_in_member || is_struct));
                }
            }
        }
    }
    all
}

/// A part of an input that an expression reads: the indices that each step may take, or none if it may take any.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Reading(Vec<Option<Vec<u32>>>);

impl Reading {
    pub fn covers(&self, scalar: &Scalar) -> bool {
        self.0.iter().zip(&scalar.path).all(|(step, index)| step.as_ref().is_none_or(|step| step.contains(index)))
    }
}

/// What any code of the stage reads of each input, within one vertex.
pub(super) fn read_scalars(stage: &LinkedStage) -> FxHashMap<Id<Global>, FxHashSet<Reading>> {
    let module = &*stage.module;
    let bases: FxHashSet<_> = module.expressions.iter().filter_map(|(id, _)| module.accesses(id).nth(1)).collect();
    let mut readings: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
    for (id, _) in module.expressions.iter().filter(|(id, _)| !bases.contains(id)) {
        let ExpressionKind::Global(global) = module.expressions[module.root(id)].kind else { continue };
        if module.globals[global].storage != Storage::In {
            continue;
        }
        // The parts of a narrowed input are not those that the code names.
        if stage.variables[global].declared.is_some() {
            readings.entry(global).or_default().insert(Reading(Vec::new()));
            continue;
        }
        let step = |access: Id<Expression>| match module.expressions[access].kind {
            ExpressionKind::Member(_, position) => Some(Some(vec![position])),
            ExpressionKind::Index(_, index) => Some(module.scalar(index).map(|position| vec![position])),
            ExpressionKind::Swizzle(_, swizzle) => {
                Some(Some(swizzle.lanes().iter().map(|&lane| lane.into()).collect()))
            }
            _ => None,
        };
        let steps: Vec<_> = module.accesses(id).filter_map(step).collect();
        let within_vertex = steps.into_iter().rev().skip(module.globals[global].per_vertex.into());
        readings.entry(global).or_default().insert(Reading(within_vertex.collect()));
    }
    readings
}

fn may_return(module: &Module, statements: List<Statement>) -> bool {
    let inside = |statements| crate::limits::recurse(|| may_return(module, statements));
    module.statements[statements].iter().any(|statement| match *statement {
        Statement::Return(_) => true,
        Statement::If { accept, reject, .. } => inside(accept) || inside(reject),
        Statement::Switch(_, cases) => module.cases[cases].iter().any(|case| inside(case.body)),
        Statement::Loop { body, .. } | Statement::DoWhile(body, _) => inside(body),
        _ => false,
    })
}

impl LinkedStage {
    /// The globals that `main` always assigns whole, before it can return.
    pub fn always_assigned(&self) -> Vec<Id<Global>> {
        let module = &*self.module;
        let statements = module.functions[self.main].body.expect("`main` is defined").statements;
        let before_return =
            (0..statements.len()).map(|index| statements.slice(index, 1)).take_while(|&one| !may_return(module, one));
        let assigned = |one: List<Statement>| {
            let Statement::Evaluate(expression) = module.statements[one][0] else { return None };
            let ExpressionKind::Assign(None, target, _) = module.expressions[expression].kind else { return None };
            if let ExpressionKind::Global(id) = module.expressions[target].kind { Some(id) } else { None }
        };
        before_return.filter_map(assigned).collect()
    }
}

/// The outputs that `main` always sets to a constant, and that nothing else touches.
pub(super) fn constant_outputs(stage: &LinkedStage) -> FxHashMap<Id<Global>, Vec<u32>> {
    let module = &*stage.module;
    let (mut mentions, mut values) = (FxHashMap::<_, u32>::default(), FxHashMap::default());
    for (_, expression) in module.expressions.iter() {
        match expression.kind {
            ExpressionKind::Global(id) => *mentions.entry(id).or_default() += 1,
            ExpressionKind::Assign(None, target, value) => {
                if let (ExpressionKind::Global(id), Some(value)) =
                    (module.expressions[target].kind, module.constant(value))
                {
                    values.insert(id, module.scalars[value].to_vec());
                }
            }
            _ => {}
        }
    }
    let assigned = stage.always_assigned();
    values.retain(|id, _| mentions[id] == 1 && assigned.contains(id) && !module.globals[*id].per_vertex);
    values
}
