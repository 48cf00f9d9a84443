//! Runs a program on the CPU, with all invocations of a group in step. Operands go from left to right.

use super::tree::*;

/// Some of a group's invocations, by their indices.
type Lanes = Vec<usize>;
/// One for each invocation of the group. Only those of the lanes at hand mean anything.
type Values = Vec<u32>;

/// The invocations that have left by each way.
#[derive(Default)]
struct Exits {
    broken: Lanes,
    continued: Lanes,
}

struct Group<'a> {
    program: &'a Program,
    id: [u32; 3],
    len: usize,
    /// By variable and element.
    variables: Vec<Vec<Values>>,
    shared: Vec<Values>,
    /// Of each function that has been entered.
    returned: Vec<Values>,
}

/// Each invocation's result, group by group.
pub fn evaluate(program: &Program) -> Vec<u32> {
    let (len, mut results) = (program.invocations() as usize, Vec::new());
    for place in 0..program.groups.iter().product() {
        let mut group = Group {
            program,
            id: coordinates(place, program.groups),
            len,
            variables: vec![vec![vec![0; len]; ARRAY_LEN as usize]; program.variables],
            shared: vec![vec![0; len]; program.strides.len()],
            returned: Vec::new(),
        };
        for &(global, value) in &program.globals {
            group.variables[global.0][0].fill(value);
        }
        results.extend(group.body(&program.main, &Vec::from_iter(0..len)));
    }
    results
}

fn coordinates(index: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [index % width, index / width % height, index / width / height]
}

fn apply(operator: Operator, left: u32, right: u32) -> u32 {
    match operator {
        Operator::Add => left.wrapping_add(right),
        Operator::Subtract => left.wrapping_sub(right),
        Operator::Multiply => left.wrapping_mul(right),
        Operator::Xor => left ^ right,
        Operator::Mix => {
            let sum = left.wrapping_mul(747_796_405).wrapping_add(right);
            sum ^ sum >> 15
        }
    }
}

impl Group<'_> {
    fn each(&self, value: impl Fn(usize) -> u32) -> Values {
        (0..self.len).map(value).collect()
    }

    fn id(&self, id: Id, lane: usize) -> u32 {
        let size = self.program.size;
        match id {
            Id::LocalIndex => lane as u32,
            Id::Local(axis) => coordinates(lane as u32, size)[axis],
            Id::Global(axis) => self.id[axis] * size[axis] + coordinates(lane as u32, size)[axis],
            Id::Group(axis) => self.id[axis],
            Id::Groups(axis) => self.program.groups[axis],
        }
    }

    fn store(&mut self, variable: Variable, values: &Values, lanes: &Lanes) {
        lanes.iter().for_each(|&lane| self.variables[variable.0][0][lane] = values[lane]);
    }

    fn assign(&mut self, variable: Variable, value: &Expression, lanes: &Lanes) {
        let values = self.value(value, lanes);
        self.store(variable, &values, lanes);
    }

    fn value(&mut self, expression: &Expression, lanes: &Lanes) -> Values {
        match expression {
            Expression::Constant(value) => vec![*value; self.len],
            Expression::Id(id) => self.each(|lane| self.id(*id, lane)),
            Expression::Variable(variable) => self.variables[variable.0][0].clone(),
            Expression::Element(array, index) => {
                let index = self.value(index, lanes);
                self.each(|lane| self.variables[array.0][(index[lane] % ARRAY_LEN) as usize][lane])
            }
            Expression::Shared(array, index) => {
                let index = self.value(index, lanes);
                self.each(|lane| self.shared[*array][index[lane] as usize % self.len])
            }
            Expression::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.value(side, lanes));
                self.each(|lane| apply(*operator, left[lane], right[lane]))
            }
            Expression::Choose(condition, arms) => {
                let (accepted, rejected) = self.split(condition, lanes);
                let (accept, mut values) = (self.value(&arms[0], &accepted), self.value(&arms[1], &rejected));
                accepted.iter().for_each(|&lane| values[lane] = accept[lane]);
                values
            }
            Expression::Call(function, given, changed) => {
                let Function { parameters, body } = &self.program.functions[*function];
                let [first, second] = given.each_ref().map(|argument| self.value(argument, lanes));
                for (&parameter, values) in parameters.iter().zip([first, second, self.variables[changed.0][0].clone()])
                {
                    self.store(parameter, &values, lanes);
                }
                let result = self.body(body, lanes);
                self.assign(*changed, &Expression::Variable(parameters[2]), lanes);
                result
            }
        }
    }

    /// The lanes for which it holds, and the others.
    fn split(&mut self, condition: &Condition, lanes: &Lanes) -> (Lanes, Lanes) {
        match condition {
            Condition::Test(value) => {
                let values = self.value(value, lanes);
                lanes.iter().partition(|&&lane| !values[lane].is_multiple_of(3))
            }
            Condition::Both(sides) => {
                let (undecided, rejected) = self.split(&sides[0], lanes);
                let (accepted, more) = self.split(&sides[1], &undecided);
                (accepted, [rejected, more].concat())
            }
            Condition::Either(sides) => {
                let (accepted, undecided) = self.split(&sides[0], lanes);
                let (more, rejected) = self.split(&sides[1], &undecided);
                ([accepted, more].concat(), rejected)
            }
        }
    }

    fn body(&mut self, body: &Block, lanes: &Lanes) -> Values {
        self.returned.push(vec![0; self.len]);
        self.block(body, lanes.clone(), &mut Exits::default());
        self.returned.pop().unwrap()
    }

    /// Gives the lanes that reach its end.
    fn block(&mut self, block: &Block, lanes: Lanes, exits: &mut Exits) -> Lanes {
        block
            .iter()
            .fold(lanes, |lanes, next| if lanes.is_empty() { lanes } else { self.statement(next, lanes, exits) })
    }

    fn statement(&mut self, statement: &Statement, mut lanes: Lanes, exits: &mut Exits) -> Lanes {
        match statement {
            Statement::Declare(variable, value) | Statement::Assign(variable, value) => {
                self.assign(*variable, value, &lanes);
            }
            Statement::DeclareArray(array, values) => {
                self.variables[array.0] = values.iter().map(|value| self.value(value, &lanes)).collect();
            }
            Statement::AssignElement(array, index, value) => {
                let [index, values] = [index, value].map(|operand| self.value(operand, &lanes));
                for &lane in &lanes {
                    self.variables[array.0][(index[lane] % ARRAY_LEN) as usize][lane] = values[lane];
                }
            }
            Statement::If(condition, accept, reject) => {
                let (accepted, rejected) = self.split(condition, &lanes);
                return [self.block(accept, accepted, exits), self.block(reject, rejected, exits)].concat();
            }
            Statement::Switch(selector, cases) => {
                let (selector, mut own, mut running) = (self.value(selector, &lanes), Exits::default(), Lanes::new());
                for (index, case) in cases.iter().enumerate() {
                    running.extend(lanes.iter().filter(|&&lane| selector[lane] as usize % cases.len() == index));
                    running = self.block(case, running, &mut own);
                }
                exits.continued.append(&mut own.continued);
                return [running, own.broken].concat();
            }
            Statement::Loop(repetition) => return self.repeat(repetition, lanes),
            Statement::Break => exits.broken.append(&mut lanes),
            Statement::Continue => exits.continued.append(&mut lanes),
            Statement::Return(value) => {
                let values = self.value(value, &lanes);
                lanes.drain(..).for_each(|lane| self.returned.last_mut().unwrap()[lane] = values[lane]);
            }
            Statement::Barrier => assert_eq!(lanes.len(), self.len, "a barrier is in uniform control flow"),
            &Statement::Publish { array, turn, value } => {
                assert_eq!(lanes.len(), self.len, "a barrier is in uniform control flow");
                self.shared[array] = self.variables[value.0][0].clone();
                self.shared[array].rotate_right(turn as usize % self.len);
            }
            &Statement::AtomicAdd { array, value } => {
                assert_eq!(lanes.len(), self.len, "a barrier is in uniform control flow");
                for &value in &self.variables[value.0][0] {
                    let element = &mut self.shared[array][value as usize % self.len];
                    *element = element.wrapping_add(value);
                }
            }
        }
        lanes
    }

    fn repeat(&mut self, Loop { counter, rounds, step, tests_last, body }: &Loop, mut lanes: Lanes) -> Lanes {
        let (rounds, mut exits) = (self.value(rounds, &lanes), Exits::default());
        for round in 0..=4 {
            let goes_on = |lane: &usize| round < rounds[*lane] % 4 || round == 0 && *tests_last;
            let (running, ended): (Lanes, Lanes) = lanes.into_iter().partition(goes_on);
            exits.broken.extend(ended);
            self.assign(*counter, &Expression::Constant(round), &running);
            lanes = self.block(body, running, &mut exits);
            lanes.append(&mut exits.continued);
            step.iter().for_each(|(variable, value)| self.assign(*variable, value, &lanes));
        }
        exits.broken
    }
}
