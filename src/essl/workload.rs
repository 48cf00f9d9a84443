//! Refuses a module that would keep SPIRV-Cross busy for long, since it cannot be interrupted.
//!
//! Its time is linear in a module's size but for the products counted here. Each weight was fitted, on an x86-64
//! server, to generated shaders that have much of that product and little of the others. The estimate depends on the
//! module alone, so every machine refuses the same ones.

use std::fmt;

use spirv::Op;

use crate::limits;
use crate::spirv::words::{HEADER_WORDS, Instruction, Instructions};

/// A way in which SPIRV-Cross does more than linear work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    /// At each call it walks the callee, and all that the callee calls.
    CallPaths,
    /// At each call it visits every global, and for each function it copies every name.
    Globals,
    /// From each block and variable it may walk back to the function's start, and for each variable through a block.
    Branches,
    /// It compares each struct with every other.
    Structs,
    /// It spells a constant out at each use, and a loop's step at each `continue`.
    Constants,
    /// Each line may have the longest name and the deepest indentation.
    Text,
}

impl Work {
    const ALL: [Self; 6] = [Self::CallPaths, Self::Globals, Self::Branches, Self::Structs, Self::Constants, Self::Text];

    fn nanoseconds_a_step(self) -> u64 {
        match self {
            Self::Globals => 4,
            Self::Branches => 6,
            Self::CallPaths | Self::Structs | Self::Text => 25,
            Self::Constants => 400,
        }
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CallPaths => "it has too many calls once they are inlined",
            Self::Globals => "it has too many globals for its functions and calls",
            Self::Branches => "a function has too many branches, loops and variables",
            Self::Structs => "it has too many structs, or too large ones",
            Self::Constants => "it uses large constants too often",
            Self::Text => "it has too much code for the length of its names and the depth of its nesting",
        })
    }
}

/// Copying a name takes about as long as this many visits to a global.
const VISITS_A_NAME: u64 = 10;

/// A step back takes about as long as a look at this many instructions: from a block, and for a variable.
const LOOKS_A_BLOCK: u64 = 4;
const LOOKS_A_VARIABLE: u64 = 2;

#[derive(Default)]
struct Function {
    id: u32,
    /// Its instructions, with those of each callee at each call.
    inlined: u64,
    /// How many blocks lie on every path to the one at hand, at most.
    distance: u64,
    greatest_distance: u64,
    variables: u64,
    copies: u64,
    block_length: u64,
    longest_block: u64,
    /// How often the block at hand may be written.
    repeats: u64,
}

/// What is counted of an id.
#[derive(Clone, Copy)]
enum Size {
    Other,
    /// `members` counts those of nested structs too, but an array's element once.
    Type {
        scalars: u64,
        members: u64,
    },
    /// It may be an array's length.
    Scalar {
        bits: u32,
    },
    Composite {
        scalars: u64,
    },
    /// The block after a branch or a loop.
    Merge {
        distance: u64,
    },
    /// The block that a loop's `continue` leads to.
    Continuing {
        entries: u64,
    },
    Function {
        inlined: u64,
    },
}

#[derive(Default)]
struct Census {
    ids: Vec<Size>,
    globals: u64,
    names: u64,
    longest_name: u64,
    structs: u64,
    struct_members: u64,
    instructions: u64,
    steps: [u64; Work::ALL.len()],
}

/// Gives the largest kind of work if all together are too much.
pub(super) fn check(words: &[u32], nesting: u32) -> Result<(), Work> {
    let mut census = Census { ids: vec![Size::Other; words[3] as usize], ..Census::default() };
    let mut function = None;
    for instruction in Instructions(&words[HEADER_WORDS..]) {
        match (instruction.op(), &mut function) {
            (Op::Function, _) => function = Some(Function { id: instruction.0[2], ..Function::default() }),
            (Op::FunctionEnd, Some(function)) => census.finish(function),
            (_, Some(function)) => census.code(instruction, function),
            (_, None) => census.declaration(instruction),
        }
    }
    census.add(Work::Structs, census.structs, census.struct_members);
    census.add(Work::Text, census.instructions, census.longest_name + u64::from(nesting));

    let time = |work: Work| u128::from(census.steps[work as usize]) * u128::from(work.nanoseconds_a_step());
    match Work::ALL.into_iter().max_by_key(|&work| time(work)) {
        Some(largest) if Work::ALL.map(time).iter().sum::<u128>() > limits::ESSL_WORK.as_nanos() => Err(largest),
        _ => Ok(()),
    }
}

impl Census {
    fn add(&mut self, work: Work, times: u64, steps: u64) {
        self.steps[work as usize] = self.steps[work as usize].saturating_add(times.saturating_mul(steps));
    }

    /// A type's scalars and members.
    fn type_size(&self, id: u32) -> (u64, u64) {
        if let Size::Type { scalars, members } = self.ids[id as usize] { (scalars, members) } else { (1, 0) }
    }

    fn repeated(&self, element: u32, count: u32) -> Size {
        let (scalars, members) = self.type_size(element);
        Size::Type { scalars: scalars.saturating_mul(count.into()), members }
    }

    fn declaration(&mut self, instruction: Instruction<'_>) {
        let words = instruction.0;
        let (id, size) = match instruction.op() {
            op @ (Op::Name | Op::MemberName) => {
                self.names += u64::from(op == Op::Name);
                self.longest_name = self.longest_name.max(4 * (words.len() as u64 - 2));
                return;
            }
            Op::Variable => {
                self.globals += 1;
                return self.spell_out(&words[4..], 1);
            }
            Op::TypeVector | Op::TypeMatrix => (words[1], self.repeated(words[2], words[3])),
            Op::TypeArray => match self.ids[words[3] as usize] {
                Size::Scalar { bits } => (words[1], self.repeated(words[2], bits)),
                _ => return,
            },
            Op::TypeStruct => (words[1], self.declare_struct(&words[2..])),
            Op::Constant => (words[2], Size::Scalar { bits: words[3] }),
            Op::ConstantComposite | Op::ConstantNull => {
                (words[2], Size::Composite { scalars: self.type_size(words[1]).0 })
            }
            _ => return,
        };
        self.ids[id as usize] = size;
    }

    fn declare_struct(&mut self, member_types: &[u32]) -> Size {
        let (mut scalars, mut members) = (0u64, member_types.len() as u64);
        for &member in member_types {
            let (own_scalars, own_members) = self.type_size(member);
            scalars = scalars.saturating_add(own_scalars);
            members = members.saturating_add(own_members);
        }
        self.structs += 1;
        self.struct_members = self.struct_members.saturating_add(members + 1);
        Size::Type { scalars, members }
    }

    fn spell_out(&mut self, operands: &[u32], times: u64) {
        for &id in operands {
            if let Some(&Size::Composite { scalars }) = self.ids.get(id as usize) {
                self.add(Work::Constants, times, scalars);
            }
        }
    }

    fn code(&mut self, instruction: Instruction<'_>, function: &mut Function) {
        self.instructions += function.repeats;
        function.inlined = function.inlined.saturating_add(1);
        function.block_length += 1;
        function.longest_block = function.longest_block.max(function.block_length);
        self.spell_out(instruction.operands(), function.repeats);
        match instruction.op() {
            op @ (Op::SelectionMerge | Op::LoopMerge) => {
                self.ids[instruction.0[1] as usize] = Size::Merge { distance: function.distance + 1 };
                if op == Op::LoopMerge {
                    self.ids[instruction.0[2] as usize] = Size::Continuing { entries: 0 };
                }
            }
            Op::Branch => {
                if let Size::Continuing { entries } = &mut self.ids[instruction.0[1] as usize] {
                    *entries += 1;
                }
            }
            Op::Label => self.enter_block(instruction.0[1], function),
            Op::CopyObject => function.copies += 1,
            Op::Variable => {
                function.variables += 1;
                self.spell_out(&instruction.0[4..], 1);
            }
            Op::FunctionCall => {
                self.add(Work::Globals, 1, self.globals);
                if let Size::Function { inlined } = self.ids[instruction.0[3] as usize] {
                    self.add(Work::CallPaths, 1, inlined);
                    function.inlined = function.inlined.saturating_add(inlined);
                }
            }
            _ => {}
        }
    }

    fn enter_block(&mut self, label: u32, function: &mut Function) {
        function.distance = match self.ids[label as usize] {
            Size::Merge { distance } => distance,
            _ => function.distance + 1,
        };
        function.greatest_distance = function.greatest_distance.max(function.distance);
        function.block_length = 0;
        function.repeats = if let Size::Continuing { entries } = self.ids[label as usize] { entries } else { 1 };
        self.add(Work::Branches, function.distance, LOOKS_A_BLOCK);
    }

    fn finish(&mut self, function: &Function) {
        self.ids[function.id as usize] = Size::Function { inlined: function.inlined };
        self.add(Work::Globals, self.names, VISITS_A_NAME);
        self.add(Work::Branches, function.variables + function.copies, function.greatest_distance * LOOKS_A_VARIABLE);
        self.add(Work::Branches, function.variables, function.longest_block);
    }
}
