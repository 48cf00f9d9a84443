//! Makes a random program from a seed. Barriers stand only where control flow is uniform.

use fastrand::Rng;

use super::tree::*;

const MAIN_BUDGET: usize = 60;
const FUNCTION_BUDGET: usize = 18;
const SIZES: [[u32; 3]; 10] = [
    [16, 16, 1],
    [32, 32, 1],
    [8, 8, 8],
    [129, 1, 1],
    [1, 257, 1],
    [7, 5, 11],
    [3, 3, 64],
    [397, 1, 1],
    [20, 20, 1],
    [4, 3, 2],
];
/// The words of all shared arrays together. The last is more than any phone has.
const SHARED_WORDS: [u32; 3] = [0, 0, 12_000];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The same in all invocations of a group, and never assigned.
    Uniform,
    /// A loop's counter, where invocations have parted.
    Fixed,
    Scalar,
    Array,
}

/// What the statement at hand may do.
#[derive(Clone, Copy, Default)]
struct Freedom {
    /// All invocations of the group run it together.
    waits: bool,
    /// Each of these passes no barrier that other invocations reach.
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Freedom {
    /// Under a condition that is not uniform.
    fn parted(self) -> Self {
        if self.waits { Self::default() } else { self }
    }
}

struct Generator {
    random: Rng,
    program: Program,
    scope: Vec<(Variable, Role)>,
    /// For each function, whether it may wait.
    waiters: Vec<bool>,
    budget: usize,
}

pub fn generate(seed: u64) -> Program {
    let random = Rng::with_seed(seed);
    Generator { random, program: Program::default(), scope: Vec::new(), waiters: Vec::new(), budget: 0 }.program()
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn declare(&mut self, role: Role) -> Variable {
        let variable = Variable(self.program.variables);
        self.program.variables += 1;
        self.scope.push((variable, role));
        variable
    }

    fn variable(&mut self, roles: &[Role]) -> Option<Variable> {
        let choices: Vec<_> = self.scope.iter().filter(|row| roles.contains(&row.1)).map(|row| row.0).collect();
        self.random.choice(choices)
    }

    fn scalar(&mut self) -> Variable {
        self.variable(&[Role::Scalar]).expect("there are globals")
    }

    fn shared_array(&mut self) -> usize {
        self.random.usize(..self.program.strides.len())
    }

    fn operator(&mut self) -> Operator {
        self.pick(&[Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Xor, Operator::Mix])
    }

    fn uniform(&mut self, depth: u32) -> Expression {
        let axis = self.random.usize(..3);
        match self.random.u32(..if depth == 0 { 5 } else { 8 }) {
            0 => Expression::Constant(self.random.u32(..1000)),
            1 => Expression::Id(self.pick(&[Id::Group(axis), Id::Groups(axis)])),
            2..5 => self.variable(&[Role::Uniform]).map_or(Expression::Constant(2), Expression::Variable),
            5 => Expression::Shared(self.shared_array(), Box::new(self.uniform(depth - 1))),
            _ => Expression::Binary(self.operator(), Box::new([self.uniform(depth - 1), self.uniform(depth - 1)])),
        }
    }

    fn expression(&mut self, depth: u32, may_wait: bool) -> Expression {
        let (axis, depth) = (self.random.usize(..3), if self.budget == 0 { 0 } else { depth });
        self.budget = self.budget.saturating_sub(depth.min(1) as usize);
        let inner = |this: &mut Self, may_wait| this.expression(depth - 1, may_wait);
        match self.random.u32(if depth == 0 { 0..6 } else { 4..16 }) {
            0 => self.uniform(0),
            1 => Expression::Id(self.pick(&[Id::LocalIndex, Id::Local(axis), Id::Global(axis)])),
            2..6 => Expression::Variable(self.variable(&[Role::Scalar, Role::Fixed]).expect("there are globals")),
            6 => match self.variable(&[Role::Array]) {
                Some(array) => Expression::Element(array, Box::new(inner(self, may_wait))),
                None => inner(self, may_wait),
            },
            7 | 8 => Expression::Shared(self.shared_array(), Box::new(inner(self, may_wait))),
            9 => {
                let (condition, is_uniform) = self.condition(may_wait);
                let arms = [(); 2].map(|()| inner(self, may_wait && is_uniform));
                Expression::Choose(Box::new(condition), Box::new(arms))
            }
            10..13 => {
                let Some(function) = self.callee(may_wait) else { return inner(self, may_wait) };
                self.budget = self.budget.saturating_sub(FUNCTION_BUDGET / 3);
                Expression::Call(function, Box::new([self.uniform(1), inner(self, may_wait)]), self.scalar())
            }
            _ => Expression::Binary(self.operator(), Box::new([inner(self, may_wait), inner(self, may_wait)])),
        }
    }

    fn callee(&mut self, may_wait: bool) -> Option<usize> {
        let choices: Vec<_> = (0..self.waiters.len()).filter(|&index| may_wait || !self.waiters[index]).collect();
        self.random.choice(choices)
    }

    /// With whether it is uniform.
    fn condition(&mut self, may_wait: bool) -> (Condition, bool) {
        let join = self.pick(&[Condition::Both as fn(_) -> _, Condition::Either]);
        match self.random.u32(..6) {
            0..3 if may_wait => (Condition::Test(self.uniform(2)), true),
            3 => {
                let sides = [Condition::Test(self.uniform(1)), Condition::Test(self.expression(1, may_wait))];
                (join(Box::new(sides)), false)
            }
            _ => (Condition::Test(self.expression(1, may_wait)), false),
        }
    }

    /// A selector or a number of rounds, and what may be done under it.
    fn controller(&mut self, freedom: Freedom) -> (Expression, Freedom) {
        if freedom.waits && self.random.u32(..4) > 0 {
            (self.uniform(1), freedom)
        } else {
            (self.expression(1, freedom.waits), freedom.parted())
        }
    }

    fn block(&mut self, depth: u32, freedom: Freedom) -> Block {
        let (scope, mut block) = (self.scope.len(), Block::new());
        for _ in 0..self.random.u32(1..=3) {
            block.push(self.statement(depth, freedom));
        }
        match self.random.u32(..10) {
            0 | 1 if freedom.breaks => block.push(Statement::Break),
            2 if freedom.continues => block.push(Statement::Continue),
            3 if freedom.returns => block.push(self.exit(freedom)),
            _ => block.push(self.digest(scope)),
        }
        self.scope.truncate(scope);
        block
    }

    /// All that the variables from `first` on hold, so that none is dead.
    fn summary(&self, first: usize, start: Expression) -> Expression {
        let mix = |sum, value| Expression::Binary(Operator::Mix, Box::new([sum, value]));
        self.scope[first..].iter().fold(start, |sum, &(variable, role)| match role {
            Role::Array => mix(sum, Expression::Element(variable, Box::new(Expression::Id(Id::LocalIndex)))),
            _ => mix(sum, Expression::Variable(variable)),
        })
    }

    fn digest(&self, first: usize) -> Statement {
        let trace = self.program.globals[0].0;
        Statement::Assign(trace, self.summary(first, Expression::Variable(trace)))
    }

    fn exit(&mut self, freedom: Freedom) -> Statement {
        let start = self.expression(1, freedom.waits);
        Statement::Return(self.summary(0, start))
    }

    fn statement(&mut self, depth: u32, freedom: Freedom) -> Statement {
        self.budget = self.budget.saturating_sub(1);
        let (waits, depth) = (freedom.waits, if self.budget == 0 { 0 } else { depth });
        match self.random.u32(..if depth == 0 { 10 } else { 17 }) {
            0 => {
                let value = self.expression(2, waits);
                Statement::Declare(self.declare(Role::Scalar), value)
            }
            1 => {
                let values = [(); _].map(|()| self.expression(0, waits));
                Statement::DeclareArray(self.declare(Role::Array), values)
            }
            2 if waits => {
                let value = self.uniform(2);
                Statement::Declare(self.declare(Role::Uniform), value)
            }
            3 => match self.variable(&[Role::Array]) {
                Some(array) => Statement::AssignElement(array, self.expression(1, waits), self.expression(2, waits)),
                None => Statement::Assign(self.scalar(), self.expression(1, waits)),
            },
            4 if waits => Statement::Barrier,
            5 | 6 if waits => {
                Statement::Publish { array: self.shared_array(), turn: self.random.u32(..1000), value: self.scalar() }
            }
            7 if waits => Statement::AtomicAdd { array: self.shared_array(), value: self.scalar() },
            10..13 => {
                let (condition, is_uniform) = self.condition(waits);
                let freedom = if is_uniform { freedom } else { freedom.parted() };
                let accept = self.block(depth - 1, freedom);
                let reject = if self.random.bool() { self.block(depth - 1, freedom) } else { Block::new() };
                Statement::If(condition, accept, reject)
            }
            13 => {
                let (selector, freedom) = self.controller(freedom);
                // Mesa mistakes a `continue` in nested switches.
                let freedom = Freedom { breaks: true, continues: false, ..freedom };
                Statement::Switch(
                    selector,
                    (0..self.random.u32(2..=3)).map(|_| self.block(depth - 1, freedom)).collect(),
                )
            }
            14..17 => self.repetition(depth, freedom),
            _ => Statement::Assign(self.scalar(), self.expression(2, waits)),
        }
    }

    fn repetition(&mut self, depth: u32, freedom: Freedom) -> Statement {
        let ((rounds, freedom), scope) = (self.controller(freedom), self.scope.len());
        let counter = self.declare(if freedom.waits { Role::Uniform } else { Role::Fixed });
        let step = (self.random.u32(..3) == 0).then(|| (self.scalar(), self.expression(1, freedom.waits)));
        let body = self.block(depth - 1, Freedom { breaks: true, continues: true, ..freedom });
        self.scope.truncate(scope);
        Statement::Loop(Loop { counter, rounds, step, tests_last: self.random.u32(..3) == 0, body })
    }

    /// After its last barrier, the invocations of `main` may return one by one.
    fn body(&mut self, budget: usize, waits: bool, is_main: bool) -> Block {
        let (freedom, mut body) = (Freedom { waits, returns: true, ..Freedom::default() }, Block::new());
        self.budget = budget;
        while self.budget > 0 {
            body.push(self.statement(if is_main { 3 } else { 2 }, freedom));
        }
        if is_main {
            self.budget = 4;
            let parted = Freedom { waits: false, ..freedom };
            body.push(Statement::If(self.condition(false).0, vec![self.exit(parted)], Block::new()));
            body.push(self.exit(parted));
        } else {
            body.push(self.exit(freedom));
        }
        body
    }

    fn function(&mut self) {
        let (scope, waits) = (self.scope.len(), self.random.u32(..4) > 0);
        let parameters = [Role::Uniform, Role::Scalar, Role::Scalar].map(|role| self.declare(role));
        let body = self.body(FUNCTION_BUDGET, waits, false);
        self.scope.truncate(scope);
        self.program.functions.push(Function { parameters, body });
        self.waiters.push(waits);
    }

    fn program(mut self) -> Program {
        self.program.size = self.pick(&SIZES);
        self.program.groups = self.pick(&[[1, 1, 1], [2, 1, 1], [1, 2, 1], [1, 1, 2]]);
        let stride = (self.pick(&SHARED_WORDS) / self.program.invocations()).max(1);
        self.program.strides = [stride, 1][..self.random.usize(1..=2)].to_vec();
        for _ in 0..3 {
            let global = (self.declare(Role::Scalar), self.random.u32(..3));
            self.program.globals.push(global);
        }
        for _ in 0..self.random.u32(..=2) {
            self.function();
        }
        let own = self.declare(Role::Scalar);
        let start = Expression::Binary(Operator::Mix, Box::new([Id::LocalIndex, Id::Global(0)].map(Expression::Id)));
        let mut main = vec![Statement::Declare(own, start)];
        main.extend((0..self.program.strides.len()).map(|array| Statement::Publish { array, turn: 1, value: own }));
        main.push(self.digest(0));
        main.extend(self.body(MAIN_BUDGET, true, true));
        Program { main, ..self.program }
    }
}
