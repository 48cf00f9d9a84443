//! A compute shader whose invocations part ways at random, with subgroup operations whose results depend neither on the
//! subgroup's size nor on which invocations are together. So each invocation can be evaluated alone.

use fastrand::Rng;

use crate::run::{Program, Work};

/// Each gives the `uint` that it is given.
const IDENTITIES: [&str; 7] = [
    "subgroupShuffle(state, gl_SubgroupInvocationID)",
    "(state + subgroupBallotBitCount(subgroupBallot(state > 0x7FFFFFFFu)) - subgroupAdd(state >> 31))",
    "(state + subgroupBroadcastFirst(gl_SubgroupInvocationID) - subgroupMin(gl_SubgroupInvocationID))",
    "(subgroupInclusiveXor(state) ^ subgroupExclusiveXor(state))",
    "(subgroupInclusiveAdd(state) - subgroupExclusiveAdd(state))",
    "(state % 2u == 0u && subgroupAll(state % 2u == 0u) ? state : state | subgroupAnd(state))",
    "(state + uint(subgroupAdd(uint(subgroupElect())) != 1u))",
];

/// A subgroup combines its states, and one of its invocations adds the result to a total of the same position.
const TALLIES: [(&str, Combine); 3] =
    [("Add", u32::wrapping_add), ("Max", u32::max), ("Xor", |total, state| total ^ state)];

const STIR: [u32; 2] = [747_796_405, 2_891_336_453];

enum Statement {
    /// With the position of an identity.
    Stir(Option<usize>),
    Tally(usize),
    /// On a bit of the state.
    If(u32, Block, Block),
    /// Up to three rounds, by two bits of the state.
    Loop(u32, Block),
    /// On two bits of the state: `case 0`, `default` and `case 2`, each falling into the next.
    Switch(u32, [Block; 3]),
    Call,
    /// If a bit of the state is set.
    Jump(u32, Jump),
}

type Combine = fn(u32, u32) -> u32;
type Block = Vec<Statement>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Jump {
    Break,
    Continue,
    Return,
}

struct Generator {
    random: Rng,
    budget: u32,
    may_call: bool,
}

impl Generator {
    fn block(&mut self, depth: u32, jumps: &[Jump]) -> Block {
        (0..self.random.u32(1..=3)).map(|_| self.statement(depth, jumps)).collect()
    }

    fn statement(&mut self, depth: u32, jumps: &[Jump]) -> Statement {
        let bit = self.random.u32(16..30);
        self.budget = self.budget.saturating_sub(1);
        match self.random.u32(..if depth == 0 || self.budget == 0 { 7 } else { 12 }) {
            0 if self.budget > 0 => Statement::Stir(Some(self.random.usize(..IDENTITIES.len()))),
            1 | 2 if self.budget > 0 => Statement::Tally(self.random.usize(..TALLIES.len())),
            3 if self.budget > 0 && self.may_call => Statement::Call,
            4 | 5 => Statement::Jump(bit, jumps[self.random.usize(..jumps.len())]),
            0..7 => Statement::Stir(None),
            7 | 8 => Statement::If(bit, self.block(depth - 1, jumps), self.block(depth - 1, jumps)),
            9 | 10 => Statement::Loop(bit, self.block(depth - 1, &[Jump::Break, Jump::Continue, Jump::Return])),
            _ => Statement::Switch(bit, std::array::from_fn(|_| self.block(0, &[jumps, &[Jump::Break]].concat()))),
        }
    }
}

fn print(block: &Block, exit: &str) -> String {
    let inner = |block| print(block, exit);
    let statement = |statement| match statement {
        &Statement::Stir(identity) => {
            format!("state = {} * {}u + {}u;\n", identity.map_or("state", |index| IDENTITIES[index]), STIR[0], STIR[1])
        }
        &Statement::Tally(index) => format!(
            "{{ uint all = subgroup{0}(state); if (subgroupElect()) atomic{0}(totals[{index}], all); }}\n",
            TALLIES[index].0
        ),
        Statement::If(bit, accept, reject) => {
            format!("if ((state >> {bit} & 1u) != 0u) {{\n{}}} else {{\n{}}}\n", inner(accept), inner(reject))
        }
        Statement::Loop(bit, body) => {
            format!("for (uint n = state >> {bit} & 3u; n > 0u; n--) {{\n{}}}\n", inner(body))
        }
        Statement::Switch(bit, cases) => {
            let [first, other, last] = cases.each_ref().map(inner);
            format!("switch (state >> {bit} & 3u) {{\ncase 0u:\n{first}default:\n{other}case 2u:\n{last}}}\n")
        }
        Statement::Call => "state += helper(state ^ 1u);\n".to_owned(),
        &Statement::Jump(bit, jump) => {
            format!("if ((state >> {bit} & 1u) != 0u) {}\n", ["break;", "continue;", exit][jump as usize])
        }
    };
    block.iter().map(statement).collect()
}

struct Evaluator<'a> {
    helper: &'a Block,
    totals: [u32; TALLIES.len()],
}

impl Evaluator<'_> {
    fn block(&mut self, block: &[Statement], state: &mut u32) -> Result<(), Jump> {
        block.iter().try_for_each(|statement| self.statement(statement, state))
    }

    fn statement(&mut self, statement: &Statement, state: &mut u32) -> Result<(), Jump> {
        match statement {
            Statement::Stir(_) => *state = state.wrapping_mul(STIR[0]).wrapping_add(STIR[1]),
            &Statement::Tally(index) => self.totals[index] = TALLIES[index].1(self.totals[index], *state),
            Statement::If(bit, accept, reject) => {
                self.block(if *state >> bit & 1 == 1 { accept } else { reject }, state)?
            }
            Statement::Loop(bit, body) => {
                for _ in 0..*state >> bit & 3 {
                    match self.block(body, state) {
                        Err(Jump::Break) => break,
                        Err(Jump::Return) => return Err(Jump::Return),
                        Ok(()) | Err(Jump::Continue) => {}
                    }
                }
            }
            Statement::Switch(bit, cases) => {
                let first = [0, 1, 2, 1][(*state >> bit & 3) as usize];
                let ending = cases[first..].iter().try_for_each(|case| self.block(case, state));
                return ending.or_else(|jump| if jump == Jump::Break { Ok(()) } else { Err(jump) });
            }
            Statement::Call => {
                let mut own = *state ^ 1;
                // Its only jump to the outside is a return.
                self.block(self.helper, &mut own).ok();
                *state = state.wrapping_add(own);
            }
            &Statement::Jump(bit, jump) if *state >> bit & 1 == 1 => return Err(jump),
            Statement::Jump(..) => {}
        }
        Ok(())
    }
}

pub fn generate(seed: u64) -> Program {
    let mut generator = Generator { random: Rng::with_seed(seed), budget: 5, may_call: false };
    let helper = generator.block(1, &[Jump::Return]);
    (generator.budget, generator.may_call) = (14, true);
    let mut main = generator.block(3, &[Jump::Return]);
    main.extend([generator.statement(2, &[Jump::Return]), Statement::Tally(0)]);
    let size: u32 = [8, 24, 40, 64, 96, 400][generator.random.usize(..6)];

    let mut evaluator = Evaluator { helper: &helper, totals: [0; TALLIES.len()] };
    let mut states: Vec<u32> = (1..=size).map(|number| number.wrapping_mul(STIR[1])).collect();
    for state in &mut states {
        evaluator.block(&main, state).ok();
    }
    // From 96 on, this makes the subgroups of a Mali-G52 too small. The largest group is folded too.
    let index = "gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID";
    let exit = "{ states[index] = state; return; }";
    let extensions: String = ["arithmetic", "ballot", "shuffle", "vote"]
        .map(|name| format!("#extension GL_KHR_shader_subgroup_{name} : require\n"))
        .concat();
    let source = format!(
        "#version 430\n{extensions}layout(local_size_x = {size}) in;\n\
         layout(std430, binding = 0) buffer Results {{ uint totals[{}], states[]; }};\n\
         uint helper(uint state) {{\n{}return state;\n}}\n\
         void main() {{\nuint index = {index}, state = (index + 1u) * {}u;\n{}{exit}\n}}\n",
        TALLIES.len(),
        print(&helper, "return state;"),
        STIR[1],
        print(&main, exit),
    );
    Program {
        stages: vec![(glow::COMPUTE_SHADER, source)],
        work: Work::Dispatch,
        expected: [&evaluator.totals[..], &states].concat(),
    }
}
