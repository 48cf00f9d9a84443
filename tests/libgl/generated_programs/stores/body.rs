//! The code that one stage runs: it stirs two variables, of which one is drawn, and moves them to and from memory.

use fastrand::Rng;

use crate::run::{CELLS, TOTALS, first_value};

const STIR: [u32; 2] = [747_796_405, 2_891_336_453];
/// Each total, with the atomic function that changes it.
const TALLIES: [(&str, Combine); TOTALS] =
    [("Add", u32::wrapping_add), ("Max", u32::max), ("Xor", |total, value| total ^ value)];

type Combine = fn(u32, u32) -> u32;
type Block = Vec<Statement>;

#[derive(Clone, Copy)]
enum Variable {
    Drawn,
    Hidden,
}

#[derive(Clone, Copy)]
enum Cell {
    InBlock,
    InImage,
}

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break,
    Continue,
    Return,
}

enum Statement {
    /// Mixes the second into the first.
    Stir(Variable, Variable),
    /// From a block that nothing writes.
    LookUp(Variable),
    Store(Cell, Variable),
    Load(Variable, Cell),
    /// An atomic addition, whose result is mixed in.
    Exchange(Variable, Cell),
    Tally(usize, Variable),
    Count,
    /// On a bit of a variable.
    If(Variable, u32, Block, Block),
    /// Up to three rounds, by two bits.
    Loop(Variable, u32, Block),
    Call(Variable),
    Jump(Variable, u32, Jump),
}

pub struct Body {
    helper: Block,
    main: Block,
}

struct Generator<'a> {
    random: &'a mut Rng,
    may_load: bool,
    /// Whether the hidden variable may reach the drawn one.
    may_leak: bool,
    may_call: bool,
    /// Mesa loses the first of two stores to a block that have an atomic between them. So a body has only one kind.
    has_block_atomics: bool,
}

impl Generator<'_> {
    /// `is_hidden` holds within a branch or a loop that the hidden variable controls.
    fn block(&mut self, depth: u32, jumps: &[Jump], is_hidden: bool) -> Block {
        (0..self.random.u32(1..=3)).map(|_| self.statement(depth, jumps, is_hidden)).collect()
    }

    fn statement(&mut self, depth: u32, jumps: &[Jump], is_hidden: bool) -> Statement {
        use Variable::{Drawn, Hidden};
        let (any, bit) = ([Drawn, Hidden][self.random.usize(..2)], self.random.u32(16..30));
        let cell = [Cell::InBlock, Cell::InImage][self.random.usize(..2)];
        let (written, shown) = match self.may_leak {
            true => (any, [Drawn, Hidden][self.random.usize(..2)]),
            false if is_hidden => (Hidden, Drawn),
            false => (any, Drawn),
        };
        let loaded = if self.may_leak { any } else { Hidden };
        let is_inner_hidden = is_hidden || matches!(any, Hidden);
        match self.random.u32(..if depth == 0 { 11 } else { 15 }) {
            0 => Statement::LookUp(written),
            1 | 2 => Statement::Store(if self.has_block_atomics { Cell::InImage } else { cell }, any),
            3 if self.may_load => Statement::Load(loaded, cell),
            4 if self.may_load => {
                Statement::Exchange(loaded, if self.has_block_atomics { cell } else { Cell::InImage })
            }
            5 => Statement::Tally(self.random.usize(..TOTALS), any),
            6 => Statement::Count,
            7 if self.may_call && (self.may_leak || !is_hidden) => Statement::Call(written),
            8 if self.may_leak || !is_hidden => Statement::Jump(shown, bit, jumps[self.random.usize(..jumps.len())]),
            11 | 12 => {
                let [accept, reject] = [(); 2].map(|()| self.block(depth - 1, jumps, is_inner_hidden));
                Statement::If(any, bit, accept, reject)
            }
            13.. => Statement::Loop(
                any,
                bit,
                self.block(depth - 1, &[Jump::Break, Jump::Continue, Jump::Return], is_inner_hidden),
            ),
            _ => Statement::Stir(written, shown),
        }
    }
}

impl Variable {
    fn name(self) -> &'static str {
        ["drawn", "hidden"][self as usize]
    }
}

fn print(block: &Block, exit: &str) -> String {
    let stir = |variable: Variable, with: &str| {
        format!("{0} = ({0} ^ {with}) * {1}u + {2}u;\n", variable.name(), STIR[0], STIR[1])
    };
    let is_set = |variable: Variable, bit| format!("({} >> {bit} & 1u) != 0u", variable.name());
    let statement = |statement: &Statement| match *statement {
        Statement::Stir(variable, other) => stir(variable, &format!("{} >> 7", other.name())),
        Statement::LookUp(variable) => stir(variable, &format!("table[{} % {CELLS}u]", variable.name())),
        Statement::Store(Cell::InBlock, variable) => format!("cells[own] = {};\n", variable.name()),
        Statement::Store(Cell::InImage, variable) => {
            format!("imageStore(texels, ivec2(own, 0), uvec4({}));\n", variable.name())
        }
        Statement::Load(variable, Cell::InBlock) => stir(variable, "cells[own]"),
        Statement::Load(variable, Cell::InImage) => stir(variable, "imageLoad(texels, ivec2(own, 0)).r"),
        Statement::Exchange(variable, Cell::InBlock) => stir(variable, "atomicAdd(cells[own], 5u)"),
        Statement::Exchange(variable, Cell::InImage) => stir(variable, "imageAtomicAdd(texels, ivec2(own, 0), 5u)"),
        Statement::Tally(index, variable) => {
            format!("atomic{}(totals[{index}], {});\n", TALLIES[index].0, variable.name())
        }
        Statement::Count => "atomicCounterIncrement(count);\n".to_owned(),
        Statement::If(variable, bit, ref accept, ref reject) => {
            format!("if ({}) {{\n{}}} else {{\n{}}}\n", is_set(variable, bit), print(accept, exit), print(reject, exit))
        }
        Statement::Loop(variable, bit, ref body) => {
            format!("for (uint n = {} >> {bit} & 3u; n > 0u; n--) {{\n{}}}\n", variable.name(), print(body, exit))
        }
        Statement::Call(variable) => format!("{{ uint result = helper(); {} }}\n", stir(variable, "result")),
        Statement::Jump(variable, bit, jump) => {
            format!("if ({}) {}\n", is_set(variable, bit), ["break;", "continue;", exit][jump as usize])
        }
    };
    block.iter().map(statement).collect()
}

impl Body {
    pub fn generate(random: &mut Rng, may_load: bool) -> Self {
        let (may_leak, has_block_atomics) = (random.u32(..3) == 0, random.bool());
        let mut generator = Generator { random, may_load, may_leak, may_call: false, has_block_atomics };
        let helper = generator.block(1, &[Jump::Return], false);
        generator.may_call = true;
        let mut main = generator.block(2, &[Jump::Return], false);
        main.extend(generator.block(0, &[Jump::Return], false));
        Self { helper, main }
    }

    /// All of a shader but its varyings and `main`.
    pub fn source(&self, first_cell: usize) -> String {
        let exit = "return drawn;";
        format!(
            "#version 430
layout(std430, binding = 0) coherent buffer Results {{ uint totals[{TOTALS}], cells[]; }};
layout(std430, binding = 1) readonly buffer Table {{ uint table[]; }};
layout(r32ui, binding = 0) coherent uniform uimage2D texels;
layout(binding = 0) uniform atomic_uint count;
uint drawn, hidden;
int own;
uint helper() {{\n{}{exit}\n}}
uint run(int place, uint value) {{
own = {first_cell} + place;
drawn = (value + 1u) * {}u;
hidden = drawn * {}u;
{}{exit}\n}}\n",
            print(&self.helper, exit),
            STIR[1],
            STIR[0],
            print(&self.main, exit),
        )
    }
}

pub struct Memory {
    totals: [u32; TOTALS],
    /// By [`Cell`].
    cells: [[u32; CELLS]; 2],
    count: u32,
}

impl Default for Memory {
    fn default() -> Self {
        Self { totals: [0; _], cells: [std::array::from_fn(first_value); 2], count: 0 }
    }
}

impl Memory {
    /// The block, the image and the counter.
    pub fn words(&self) -> Vec<u32> {
        [&self.totals[..], self.cells.as_flattened(), &[self.count]].concat()
    }
}

pub struct Invocation<'a> {
    helper: &'a Block,
    memory: &'a mut Memory,
    own: usize,
    /// By [`Variable`].
    values: [u32; 2],
}

impl<'a> Invocation<'a> {
    /// Gives what is drawn.
    pub fn run(body: &'a Body, memory: &'a mut Memory, own: usize, value: u32) -> u32 {
        let drawn = value.wrapping_add(1).wrapping_mul(STIR[1]);
        Self { helper: &body.helper, memory, own, values: [drawn, drawn.wrapping_mul(STIR[0])] }.function(&body.main)
    }

    fn function(&mut self, block: &Block) -> u32 {
        // Its only jump to the outside is a return.
        self.block(block).ok();
        self.value(Variable::Drawn)
    }

    fn value(&self, variable: Variable) -> u32 {
        self.values[variable as usize]
    }

    fn stir(&mut self, variable: Variable, with: u32) {
        self.values[variable as usize] = (self.value(variable) ^ with).wrapping_mul(STIR[0]).wrapping_add(STIR[1]);
    }

    fn block(&mut self, block: &Block) -> Result<(), Jump> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Jump> {
        match *statement {
            Statement::Stir(variable, other) => self.stir(variable, self.value(other) >> 7),
            Statement::LookUp(variable) => self.stir(variable, first_value(self.value(variable) as usize % CELLS)),
            Statement::Store(cell, variable) => self.memory.cells[cell as usize][self.own] = self.value(variable),
            Statement::Load(variable, cell) => self.stir(variable, self.memory.cells[cell as usize][self.own]),
            Statement::Exchange(variable, cell) => {
                let old = self.memory.cells[cell as usize][self.own];
                self.memory.cells[cell as usize][self.own] = old.wrapping_add(5);
                self.stir(variable, old);
            }
            Statement::Tally(index, variable) => {
                self.memory.totals[index] = TALLIES[index].1(self.memory.totals[index], self.value(variable))
            }
            Statement::Count => self.memory.count += 1,
            Statement::If(variable, bit, ref accept, ref reject) => {
                self.block(if self.value(variable) >> bit & 1 == 1 { accept } else { reject })?;
            }
            Statement::Loop(variable, bit, ref body) => {
                for _ in 0..self.value(variable) >> bit & 3 {
                    match self.block(body) {
                        Err(Jump::Break) => break,
                        Err(Jump::Return) => return Err(Jump::Return),
                        Ok(()) | Err(Jump::Continue) => {}
                    }
                }
            }
            Statement::Call(variable) => {
                let result = self.function(self.helper);
                self.stir(variable, result);
            }
            Statement::Jump(variable, bit, jump) if self.value(variable) >> bit & 1 == 1 => return Err(jump),
            Statement::Jump(..) => {}
        }
        Ok(())
    }
}
