//! Refuses a module that would keep SPIRV-Cross busy for long, since it cannot be interrupted.
//!
//! Its time is linear in a module's size but for the products counted here. Each weight was fitted, on an x86-64
//! server, to generated shaders that have much of that product and little of the others. The estimate depends on the
//! module alone, so every machine refuses the same ones.

use std::fmt;

use spirv::Op;

use super::inlined::{self, InlinedSize};
use super::temporaries::Declared;
use crate::limits;
use crate::spirv::view;
use crate::spirv::words::{Header, Instruction};

/// A way in which a module gives SPIRV-Cross work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    /// At each call it walks the callee, and all that the callee calls.
    CallPaths,
    /// At each call, barrier and atomic it visits every variable, and for each function it copies every name.
    Globals,
    /// From each block and variable it may walk back to the function's start, and for each variable through a block.
    Branches,
    /// It compares each struct with every other.
    Structs,
    /// For each operand of an instruction it sorts a list of all that the earlier ones read.
    Operands,
    /// It keeps a record and the text of every value, spells a constant out at each use, and repeats a loop's step at
    /// each `continue`. A step is a byte, so this bounds its memory too.
    Text,
}

impl Work {
    const ALL: [Self; 6] = [Self::CallPaths, Self::Globals, Self::Branches, Self::Structs, Self::Operands, Self::Text];

    fn nanoseconds_a_step(self) -> u64 {
        match self {
            Self::Globals | Self::Text => 4,
            Self::Branches => 6,
            Self::Operands => 12,
            Self::CallPaths | Self::Structs => 25,
        }
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CallPaths => "it has too many calls once they are inlined",
            Self::Globals => "it has too many globals for its functions, calls, barriers and atomics",
            Self::Branches => "a function has too many branches, loops and variables",
            Self::Structs => "it has too many structs, or too large ones",
            Self::Operands => "its constructors and calls have too many arguments",
            Self::Text => "it has too much code for the size of its names, constants and nesting",
        })
    }
}

/// Copying a name takes about as long as this many visits to a global.
const VISITS_A_NAME: u64 = 10;

/// A step back takes about as long as a look at this many instructions: from a block, and for a variable.
const LOOKS_A_BLOCK: u64 = 4;
const LOOKS_A_VARIABLE: u64 = 2;

/// The text of a number, or of a name that SPIRV-Cross makes up, with what separates it from the next.
const WORD_BYTES: u64 = 16;
const INDENT_BYTES: u64 = 4;
/// What it keeps of an instruction beside the text.
const RECORD_BYTES: u64 = 700;
/// Working out a byte of a constant takes about as long as holding this many.
const STEPS_A_DIGIT: u64 = 3;
/// A line is held by its buffer, by its result, and by ours.
const COPIES_OF_A_LINE: u64 = 3;

#[derive(Default)]
struct Function {
    id: u32,
    /// Its instructions, with those of each callee at each call.
    inlined: u64,
    /// How many blocks lie on every path to the one at hand, at most.
    distance: u64,
    greatest_distance: u64,
    /// The indentation of the block at hand.
    depth: u32,
    /// How often the block at hand may be written.
    repeats: u64,
    variables: u64,
    copies: u64,
    block_length: u64,
    longest_block: u64,
}

/// What is counted of an id.
#[derive(Clone, Copy)]
enum Size {
    Other,
    /// `bytes` is the text of a constant. `members` counts those of nested structs too, but an array's element once.
    Type {
        bytes: u64,
        members: u64,
    },
    /// It may be an array's length.
    Scalar {
        bits: u32,
    },
    Composite {
        bytes: u64,
    },
    /// A value whose text stands wherever it is used. `parts` counts the like values in that text.
    Pasted {
        bytes: u64,
        parts: u64,
    },
    /// The block after a branch or a loop.
    Merge {
        distance: u64,
        depth: u32,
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
    /// Every name is taken to be this long.
    longest_name: u64,
    structs: u64,
    struct_members: u64,
    steps: [u64; Work::ALL.len()],
}

/// Gives the largest kind of work if all together are too much. The same walk finds the module's size for a driver.
pub(super) fn check(module: &Declared, has_polyfills: bool) -> Result<InlinedSize, Work> {
    let id_bound = Header::of(&module.words).bound;
    let ids = vec![Size::Other; id_bound as usize];
    let mut census = Census { ids, longest_name: WORD_BYTES, ..Census::default() };
    let mut inlined = inlined::Counter::new(id_bound, has_polyfills);
    for instruction in module.declarations() {
        census.declaration(instruction);
        inlined.declaration(instruction);
    }
    let mut function = Function::default();
    for (instruction, is_pasted) in module.code() {
        match instruction.op() {
            Op::Function => function = Function { id: instruction.result(), repeats: 1, ..Function::default() },
            Op::FunctionEnd => {
                census.finish(&function);
                inlined.end_function(function.id);
            }
            _ => {
                census.text(instruction, is_pasted, &function);
                census.code(instruction, &mut function);
                inlined.code(instruction);
            }
        }
    }
    census.add(Work::Structs, census.structs, census.struct_members);

    let time = |work: Work| u128::from(census.steps[work as usize]) * u128::from(work.nanoseconds_a_step());
    match Work::ALL.into_iter().max_by_key(|&work| time(work)) {
        Some(largest) if Work::ALL.map(time).iter().sum::<u128>() > limits::ESSL_WORK.as_nanos() => Err(largest),
        _ => Ok(inlined.largest_function()),
    }
}

impl Census {
    fn add(&mut self, work: Work, times: u64, steps: u64) {
        self.steps[work as usize] = self.steps[work as usize].saturating_add(times.saturating_mul(steps));
    }

    /// A type's bytes and members.
    fn type_size(&self, id: u32) -> (u64, u64) {
        if let Size::Type { bytes, members } = self.ids[id as usize] { (bytes, members) } else { (WORD_BYTES, 0) }
    }

    fn repeated(&self, element: u32, count: u32, name: u64) -> Size {
        let (bytes, members) = self.type_size(element);
        Size::Type { bytes: bytes.saturating_mul(count.into()).saturating_add(name), members }
    }

    fn declaration(&mut self, instruction: Instruction<'_>) {
        let (id, size) = match instruction.op() {
            op @ (Op::Name | Op::MemberName) => {
                self.names += u64::from(op == Op::Name);
                let view::Name { text, .. } = instruction.view();
                self.longest_name = self.longest_name.max(size_of_val(text) as u64);
                return;
            }
            Op::Variable => {
                self.globals += 1;
                return self.text(instruction, false, &Function { repeats: 1, ..Function::default() });
            }
            Op::TypeVector | Op::TypeMatrix => {
                let view::TypeVector { id, component, count } = instruction.view();
                (id, self.repeated(component, count, 0))
            }
            Op::TypeArray => {
                let view::TypeArray { id, element, length } = instruction.view();
                let Size::Scalar { bits: count } = self.ids[length as usize] else { return };
                (id, self.repeated(element, count, self.longest_name))
            }
            Op::TypeStruct => {
                let view::TypeStruct { id, members } = instruction.view();
                (id, self.declare_struct(members))
            }
            Op::Constant => {
                let view::Constant { id, bits, .. } = instruction.view();
                (id, Size::Scalar { bits })
            }
            Op::ConstantComposite | Op::ConstantNull => {
                let view::Value { ty, id, .. } = instruction.view();
                let (bytes, _) = self.type_size(ty);
                (id, Size::Composite { bytes })
            }
            _ => return,
        };
        self.ids[id as usize] = size;
    }

    fn declare_struct(&mut self, member_types: &[u32]) -> Size {
        let (mut bytes, mut members) = (self.longest_name, member_types.len() as u64);
        for &member in member_types {
            let (own_bytes, own_members) = self.type_size(member);
            bytes = bytes.saturating_add(own_bytes);
            members = members.saturating_add(own_members);
        }
        self.structs += 1;
        self.struct_members = self.struct_members.saturating_add(members + 1);
        Size::Type { bytes, members }
    }

    /// Counts an instruction's text, which is a line, or else a value that is pasted into other text.
    fn text(&mut self, instruction: Instruction<'_>, is_pasted: bool, function: &Function) {
        let operands = match instruction.try_view() {
            Some(view::Variable { initializer, .. }) => initializer,
            None => instruction.operands(),
        };
        let (mut bytes, mut parts) = (0u64, 1u64);
        for &id in operands {
            let own_bytes = match self.ids.get(id as usize) {
                Some(&Size::Pasted { bytes, parts: own_parts }) => {
                    parts = parts.saturating_add(own_parts);
                    self.add(Work::Operands, function.repeats, parts);
                    bytes
                }
                Some(&Size::Composite { bytes }) => {
                    self.add(Work::Text, function.repeats * STEPS_A_DIGIT, bytes);
                    bytes
                }
                _ => self.longest_name,
            };
            bytes = bytes.saturating_add(own_bytes);
        }
        // An instruction may bring a name of its own: a type's, a member's or a variable's.
        bytes = bytes.saturating_add(if instruction.op() == Op::Load { 0 } else { self.longest_name });
        if is_pasted {
            self.ids[instruction.result() as usize] = Size::Pasted { bytes, parts };
        } else {
            bytes = bytes.saturating_add(INDENT_BYTES * u64::from(function.depth)).saturating_mul(COPIES_OF_A_LINE);
        }
        self.add(Work::Text, function.repeats, bytes.saturating_add(RECORD_BYTES));
    }

    fn code(&mut self, instruction: Instruction<'_>, function: &mut Function) {
        function.inlined = function.inlined.saturating_add(1);
        function.block_length += 1;
        function.longest_block = function.longest_block.max(function.block_length);
        let op = instruction.op();
        match op {
            Op::SelectionMerge | Op::LoopMerge => {
                let view::Merge { merge } = instruction.view();
                self.ids[merge as usize] = Size::Merge { distance: function.distance + 1, depth: function.depth };
                function.depth += 1;
                if let Some(view::LoopMerge { continuing, .. }) = instruction.try_view() {
                    self.ids[continuing as usize] = Size::Continuing { entries: 0 };
                }
            }
            Op::Switch => function.depth += 1,
            Op::Branch => {
                let view::Branch { target } = instruction.view();
                if let Size::Continuing { entries } = &mut self.ids[target as usize] {
                    *entries += 1;
                }
            }
            Op::Label => self.enter_block(instruction.view::<view::Label>().id, function),
            Op::CopyObject => function.copies += 1,
            Op::Variable => function.variables += 1,
            Op::FunctionCall => {
                self.add(Work::Globals, 1, self.globals + function.variables);
                let view::FunctionCall { callee, .. } = instruction.view();
                if let Size::Function { inlined } = self.ids[callee as usize] {
                    self.add(Work::CallPaths, 1, inlined);
                    function.inlined = function.inlined.saturating_add(inlined);
                }
            }
            _ if (Op::ControlBarrier..=Op::AtomicXor).contains(&op) => {
                self.add(Work::Globals, 1, self.globals + function.variables);
            }
            _ => {}
        }
    }

    fn enter_block(&mut self, label: u32, function: &mut Function) {
        (function.distance, function.repeats, function.block_length) = (function.distance + 1, 1, 0);
        match self.ids[label as usize] {
            Size::Merge { distance, depth } => (function.distance, function.depth) = (distance, depth),
            Size::Continuing { entries } => function.repeats = entries,
            _ => {}
        }
        function.greatest_distance = function.greatest_distance.max(function.distance);
        self.add(Work::Branches, function.distance, LOOKS_A_BLOCK);
    }

    fn finish(&mut self, function: &Function) {
        self.ids[function.id as usize] = Size::Function { inlined: function.inlined };
        self.add(Work::Globals, self.names, VISITS_A_NAME);
        self.add(Work::Branches, function.variables + function.copies, function.greatest_distance * LOOKS_A_VARIABLE);
        self.add(Work::Branches, function.variables, function.longest_block);
    }
}
