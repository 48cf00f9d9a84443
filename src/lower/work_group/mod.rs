//! Work groups that are larger than the device's, in invocations or in shared memory.
//!
//! The shader's `main` becomes a function, and a new one calls it for each invocation that this one plays. At a barrier
//! it returns, and the next round [resumes](resume) it there. If shared variables lie in a [buffer](shared), each of the
//! device's groups also plays many of the dispatch's, one after another, so that a few slices serve them all.

mod ids;
mod outline;
mod plan;
mod resume;
mod shared;
mod spans;

use naga::{Handle, Span, Statement};
use spirv::BuiltIn;

use self::ids::Ids;
use self::outline::Survey;
use self::plan::{Fold, Plan};
use self::resume::Frames;
use super::Lowerer;
use super::builder::Leaf;
use super::formula::*;
use super::patch::FunctionPatch;
use super::resources::Variable;
use crate::device::GroupLimits;
use crate::glsl::types::Type;
use crate::link::LinkedStage;
use crate::names;

type Function = Handle<naga::Function>;

pub(super) struct WorkGroup {
    plan: Plan,
    ids: Ids,
    block: Option<Variable>,
}

impl WorkGroup {
    pub fn new(stage: &LinkedStage, limits: GroupLimits) -> Self {
        Self { plan: Plan::new(stage, limits), ids: Ids::default(), block: None }
    }

    /// Whether the device's invocations are not the shader's. Its subgroups are then of no use.
    pub fn is_folded(&self) -> bool {
        self.plan.fold.is_some()
    }

    pub fn moves_shared_memory(&self) -> bool {
        !self.plan.moved.is_empty()
    }

    /// The size that the driver is given.
    pub fn size(&self) -> [u32; 3] {
        self.plan.fold.map_or(self.plan.size, |fold| [fold.width, 1, 1])
    }
}

/// The shader's own `main`.
struct Played {
    function: Function,
    /// The private globals that each invocation must find as they were declared.
    written: Vec<Variable>,
    /// None if nothing interrupts it.
    waiting: Option<Waiting>,
}

#[derive(Clone, Copy)]
struct Waiting {
    /// The part that is being played.
    part: Variable,
    /// For each part, the step at which it waits, or 0.
    steps: Variable,
}

impl Lowerer<'_> {
    /// Takes the finished `main`, and builds one that plays it, if the device needs that.
    pub(super) fn play_work_groups(&mut self) {
        if !self.group.is_folded() && !self.group.moves_shared_memory() || self.is_abandoned() {
            return;
        }
        let main = self.set_main_aside();
        let play_group = |lowerer: &mut Self| match (lowerer.group.plan.fold, main.waiting) {
            (Some(fold), Some(waiting)) => lowerer.play_rounds(&main, fold, waiting),
            (Some(fold), None) => lowerer.play_parts(&main, fold),
            (None, _) => lowerer.play(&main),
        };
        if self.group.moves_shared_memory() { self.for_each_group(play_group) } else { play_group(self) }
    }

    fn set_main_aside(&mut self) -> Played {
        let main = std::mem::take(&mut self.builder).finish();
        self.patch.functions.push(FunctionPatch::Named(format!("{}Invocation", names::PREFIX)));
        let function = self.ir.functions.append(main, Span::UNDEFINED);
        let survey = Survey::new(&self.ir, &self.patch);
        let parts = self.group.plan.fold.map_or(1, |fold| fold.parts);
        let waiting = (parts > 1 && survey.waits(function)).then(|| {
            let mut frames = Frames::new(self.private_scalar(Type::UINT), parts);
            for waiter in survey.waiters() {
                self.make_resumable(waiter, waiter == function, &survey, &mut frames);
            }
            Waiting { part: frames.part, steps: frames.steps[&function] }
        });
        Played { function, written: survey.written_globals(), waiting }
    }

    fn play(&mut self, main: &Played) {
        for &variable in &main.written {
            self.reset_global(variable);
        }
        self.call(main.function, Vec::new());
    }

    fn reset_global(&mut self, variable: Variable) {
        let naga::GlobalVariable { ty, init, .. } = self.ir.global_variables[variable];
        let value = match init {
            _ if !self.patch.globals[variable.index()].is_initialized => return,
            Some(init) => {
                Leaf::Constant(self.ir.constants.append(naga::Constant { name: None, ty, init }, Span::UNDEFINED))
            }
            None => Leaf::Zero(ty),
        };
        let (pointer, value) = (self.leaf(Leaf::Global(variable)), self.leaf(value));
        self.store_pointer(pointer, value);
    }

    /// `visit` gets each part that this invocation has, once the shader's IDs are that part's.
    fn for_each_part(&mut self, Fold { width, parts }: Fold, visit: impl FnOnce(&mut Self, Term)) {
        self.count_to(parts, |lowerer, part| {
            let own = Term(lowerer.load_system(BuiltIn::LocalInvocationIndex, Type::UINT), Type::UINT);
            let part = lowerer.term(Term(part, Type::INT).to(own.kind()));
            let index = lowerer.term(part * width + own);
            lowerer.set_invocation_index(index);
            let invocations = lowerer.group.plan.invocations();
            if width * parts == invocations {
                visit(lowerer, part);
            } else {
                lowerer.when(less(index, invocations), |lowerer| visit(lowerer, part));
            }
        });
    }

    fn play_parts(&mut self, main: &Played, fold: Fold) {
        self.for_each_part(fold, |lowerer, _| lowerer.play(main));
    }

    /// Each round takes every part to its next barrier. One that has returned waits for no later barrier.
    fn play_rounds(&mut self, main: &Played, fold: Fold, waiting: Waiting) {
        let [no, yes] = [0, 1].map(|value| self.small(Type::BOOL, value));
        let is_first = self.variable_with((yes, Type::BOOL));
        let round = |lowerer: &mut Self| {
            let any_waits = lowerer.variable_with((no, Type::BOOL));
            lowerer.for_each_part(fold, |lowerer, part| {
                lowerer.store_global(waiting.part, part);
                let (starts, resumes) = (lowerer.load_pointer(is_first), lowerer.is_waiting(waiting));
                let runs = lowerer.naga_binary(naga::BinaryOperator::LogicalOr, starts, resumes.0);
                lowerer.when(Term(runs, Type::BOOL), |lowerer| {
                    lowerer.play(main);
                    let waits = lowerer.is_waiting(waiting);
                    lowerer.when(waits, |lowerer| lowerer.store_pointer(any_waits, yes));
                });
            });
            let goes_on = lowerer.load_pointer(any_waits);
            lowerer.break_unless(goes_on);
            lowerer.barrier();
            lowerer.store_pointer(is_first, no);
        };
        self.forever(round);
    }

    /// A pointer to the present part's element of an array.
    fn element_of_part(&mut self, array: Variable, part: Variable) -> super::Value {
        let (base, index) = (self.leaf(Leaf::Global(array)), self.load_global(part, Type::UINT).0);
        self.add(naga::Expression::Access { base, index })
    }

    fn is_waiting(&mut self, Waiting { part, steps }: Waiting) -> Term {
        let pointer = self.element_of_part(steps, part);
        let step = self.loaded(pointer, Type::UINT);
        self.term(differs(step, 0u32))
    }

    fn when(&mut self, condition: impl Into<Formula>, then: impl FnOnce(&mut Self)) {
        let condition = self.term(condition);
        self.branch(condition.0, then, |_| {});
    }

    pub(super) fn forever(&mut self, round: impl FnOnce(&mut Self)) {
        let body = self.block(round);
        self.push(Statement::Loop { body, continuing: naga::Block::new(), break_if: None });
    }
}
