//! Tells SPIRV-Cross beforehand which values need a variable, so that it writes a module once.
//!
//! It pastes each value's text where the value is used. When it then finds that one was pasted twice, or after a
//! store had changed what the text reads, it throws all its output away and starts again. An `OpCopyObject` gets a
//! variable at once, so this pass follows the same reasoning and puts one after each such value.
//!
//! A copy never changes a result, and SPIRV-Cross still catches a missing one, so a wrong guess costs only time. A few
//! are for the driver's sake: a variable is `highp`, reads shared memory once, and keeps an expression shallow.

use spirv::{BuiltIn, Decoration, GlslStd450Op, Op, StorageClass};

use crate::spirv::view;
use crate::spirv::words::{HEADER_WORDS, Header, Instruction, Instructions, Section};

/// An instruction's place in the module.
type Position = u32;

const NEVER: Position = Position::MAX;

/// How deep pasted values may nest. Drivers parse an expression by recursion.
const MOST_DEPTH: u8 = 32;

/// ESSL gives these less than high precision, which would spread to the arithmetic on them.
const NARROW_INPUTS: [BuiltIn; 3] = [BuiltIn::PointCoord, BuiltIn::SampleId, BuiltIn::SamplePosition];
const NARROW_FUNCTIONS: [u32; 6] = [
    GlslStd450Op::FindILsb as u32,
    GlslStd450Op::FindSMsb as u32,
    GlslStd450Op::FindUMsb as u32,
    GlslStd450Op::UnpackHalf2x16 as u32,
    GlslStd450Op::UnpackSnorm4x8 as u32,
    GlslStd450Op::UnpackUnorm4x8 as u32,
];

/// How SPIRV-Cross treats an instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    /// Written where it stands, with a variable for any result.
    #[default]
    Statement,
    /// A statement that may change any global.
    Effect,
    /// Names a variable or a part of one. It is pasted as often as it is read.
    Name,
    /// Pasted if it is read once.
    Computation,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Memory {
    #[default]
    Constant,
    Local,
    Global,
    /// A buffer or shared memory. A store to one may change the others, and so may another invocation.
    Shared,
}

/// What is known of an id.
#[derive(Clone, Copy)]
struct Facts {
    /// Of a function: that of its calls.
    kind: Kind,
    is_vector_type: bool,
    /// Of a pointer: the variable that it points into.
    variable: u32,
    memory: Memory,
    is_narrow: bool,
    is_invocation_id: bool,
    /// Of a pointer: to an invariant output. Of a value: a store to one is computed from it.
    is_invariant: bool,
    /// Of a pointer: an index is pasted into it, or it has many steps.
    is_long: bool,
    reads: u8,
    /// How many pasted values enclose it.
    depth: u8,
    /// Where the last statement with its text is written.
    last_read: Position,
    /// Of a variable, while walking backwards.
    next_store: Position,
}

const UNKNOWN: Facts = Facts {
    kind: Kind::Statement,
    is_vector_type: false,
    variable: 0,
    memory: Memory::Constant,
    is_narrow: false,
    is_invocation_id: false,
    is_invariant: false,
    is_long: false,
    reads: 0,
    depth: 0,
    last_read: 0,
    next_store: NEVER,
};

struct Analysis {
    ids: Vec<Facts>,
    next_block: Position,
    next_effect: Position,
    next_global_store: Position,
}

/// A module with its copies.
pub(super) struct Declared {
    pub words: Vec<u32>,
    /// Where the first function starts.
    code_start: usize,
    /// For each instruction from there on.
    is_pasted: Vec<bool>,
}

impl Declared {
    pub fn declarations(&self) -> Instructions<'_> {
        Instructions::of_module(&self.words[..self.code_start])
    }

    /// Takes `Invariant` from `gl_Position`, and says whether it had that. Its steps have their variables by now, but
    /// SPIRV-Cross would start again all the same.
    pub fn take_invariant_position(&mut self) -> bool {
        let decorations = || self.declarations().filter_map(|instruction| instruction.try_view::<view::Decorate>());
        let Some(position) = decorations().find(|own| own.is_builtin(BuiltIn::Position)).map(|own| own.target) else {
            return false;
        };
        let is_wanted = |own: view::Decorate| own.target == position && own.decoration == Decoration::Invariant;
        let mut rest = self.declarations();
        let Some(found) = rest.find(|instruction| instruction.try_view().is_some_and(is_wanted)) else { return false };
        let (end, length) = (self.code_start - rest.0.len(), found.word_count());
        self.words.drain(end - length..end);
        self.code_start -= length;
        true
    }

    /// The instructions of all functions, and whether each one's text will stand where its result is used.
    pub fn code(&self) -> impl Iterator<Item = (Instruction<'_>, bool)> {
        Instructions(&self.words[self.code_start..]).zip(self.is_pasted.iter().copied())
    }
}

pub(super) fn declare(words: &[u32]) -> Declared {
    let mut header = Header::of(words);
    let ids = vec![UNKNOWN; header.bound as usize];
    let mut analysis = Analysis { ids, next_block: NEVER, next_effect: NEVER, next_global_store: NEVER };
    let code = analysis.classify(Instructions::of_module(words));
    let mut copied = vec![false; code.len()];
    for (position, &(instruction, kind)) in code.iter().enumerate().rev() {
        copied[position] = analysis.step_back(instruction, kind, position as Position);
    }

    let code_start = words.len() - code.iter().map(|(instruction, _)| instruction.word_count()).sum::<usize>();
    let mut is_pasted = Vec::with_capacity(code.len() + code.len() / 8);
    let mut out = Section(Vec::with_capacity(words.len() + words.len() / 8));
    out.0.extend_from_slice(&words[..code_start]);
    for (&(instruction, kind), is_copied) in code.iter().zip(copied) {
        is_pasted.push(matches!(kind, Kind::Name | Kind::Computation));
        if is_copied {
            // The copy takes over the id, so that no use changes.
            let view::Value { ty, id, operands } = instruction.view();
            let fresh = header.bound;
            header.bound += 1;
            out.write(instruction.op(), &[&[ty, fresh], operands]);
            out.write(Op::CopyObject, &[&[ty, id, fresh]]);
            is_pasted.push(false);
        } else {
            out.copy(instruction);
        }
    }
    out.0[..HEADER_WORDS].copy_from_slice(&header.words());
    Declared { words: out.0, code_start, is_pasted }
}

impl Analysis {
    fn of(&self, id: u32) -> &Facts {
        &self.ids[id as usize]
    }

    fn of_mut(&mut self, id: u32) -> &mut Facts {
        &mut self.ids[id as usize]
    }

    /// Gives the instructions of all functions, each with its kind.
    fn classify<'a>(&mut self, module: Instructions<'a>) -> Vec<(Instruction<'a>, Kind)> {
        let mut code = Vec::with_capacity(module.0.len() / 4);
        let mut function = None;
        for instruction in module {
            match instruction.op() {
                Op::TypeVector => self.of_mut(instruction.view::<view::Type>().id).is_vector_type = true,
                Op::Variable => self.note_variable(instruction.view()),
                Op::Decorate => self.note_decoration(instruction.view()),
                Op::Function => {
                    function = Some(instruction.result());
                    self.of_mut(instruction.result()).kind = Kind::Computation;
                }
                _ => {}
            }
            let Some(function) = function else { continue };
            let kind = self.kind(instruction);
            let is_global_store =
                instruction.op() == Op::Store && self.destination(instruction).memory != Memory::Local;
            if kind == Kind::Effect || is_global_store {
                self.of_mut(function).kind = Kind::Effect;
            }
            if matches!(kind, Kind::Name | Kind::Computation) {
                self.of_mut(instruction.result()).kind = kind;
            }
            code.push((instruction, kind));
        }
        code
    }

    fn note_variable(&mut self, view::Variable { id, class, .. }: view::Variable<'_>) {
        let facts = self.of_mut(id);
        facts.variable = id;
        facts.memory = match class {
            StorageClass::UniformConstant => Memory::Constant,
            StorageClass::Function => Memory::Local,
            StorageClass::StorageBuffer | StorageClass::Workgroup => Memory::Shared,
            // A control shader must write its outputs at this very name, and never at a copy.
            _ if facts.is_invocation_id => Memory::Constant,
            _ => Memory::Global,
        };
    }

    fn note_decoration(&mut self, decorate: view::Decorate<'_>) {
        if decorate.decoration == Decoration::Invariant {
            self.of_mut(decorate.target).is_invariant = true;
        }
        if decorate.decoration == Decoration::BuiltIn {
            let facts = self.of_mut(decorate.target);
            facts.is_narrow = NARROW_INPUTS.into_iter().any(|input| decorate.is_builtin(input));
            facts.is_invocation_id = decorate.is_builtin(BuiltIn::InvocationId);
        }
    }

    /// The pointer that a store writes through.
    fn destination(&self, store: Instruction<'_>) -> &Facts {
        self.of(store.view::<view::Store>().pointer)
    }

    /// What a load, an extraction or a shuffle reads.
    fn source(&self, read: Instruction<'_>) -> &Facts {
        self.of(read.view::<view::Read>().source)
    }

    fn kind(&mut self, instruction: Instruction<'_>) -> Kind {
        match instruction.op() {
            Op::AccessChain => {
                let view::AccessChain { id, base, indices, .. } = instruction.view();
                let is_pasted = |&index: &u32| matches!(self.of(index).kind, Kind::Name | Kind::Computation);
                let is_long = indices.len() > 2 || indices.iter().any(is_pasted);
                *self.of_mut(id) = Facts { is_long, ..*self.of(base) };
                Kind::Name
            }
            Op::Load | Op::Image | Op::ImageTexelPointer => Kind::Name,
            Op::CompositeExtract | Op::VectorShuffle if self.source(instruction).kind != Kind::Computation => {
                Kind::Name
            }
            Op::FunctionCall => self.of(instruction.view::<view::FunctionCall>().callee).kind,
            Op::Store if self.destination(instruction).memory == Memory::Shared => Kind::Effect,
            Op::ImageWrite | Op::Kill | Op::ControlBarrier | Op::MemoryBarrier => Kind::Effect,
            Op::EmitVertex | Op::EndPrimitive => Kind::Effect,
            op if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => Kind::Effect,
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended | Op::CopyObject => Kind::Statement,
            Op::Function | Op::FunctionParameter | Op::Variable | Op::Store => Kind::Statement,
            op if (Op::LoopMerge..=Op::Unreachable).contains(&op) || instruction.after_result().is_empty() => {
                Kind::Statement
            }
            _ => Kind::Computation,
        }
    }

    /// Whether the instruction's result needs a variable. Everything after it has been seen.
    fn step_back(&mut self, instruction: Instruction<'_>, kind: Kind, position: Position) -> bool {
        let is_value = matches!(kind, Kind::Name | Kind::Computation);
        let result = if is_value { *self.of(instruction.result()) } else { UNKNOWN };
        let is_invariant = match instruction.op() {
            Op::Store => self.destination(instruction).is_invariant,
            Op::Load | Op::AccessChain => false,
            _ => result.is_invariant,
        };
        if is_invariant {
            self.note_invariant(instruction);
        }
        // Each step towards an invariant output gets one, so that two shaders with the same steps have the same text.
        let is_swizzle = matches!(instruction.op(), Op::CompositeExtract | Op::VectorShuffle);
        let is_invariant_step = is_invariant && kind == Kind::Computation && !is_swizzle;
        let needs_variable =
            is_value && result.reads > 0 && (is_invariant_step || self.cannot_be_pasted(instruction, kind, &result));
        let is_pasted = result.reads > 0 && !needs_variable;
        self.note_reads(
            instruction,
            if is_pasted { result } else { Facts { reads: 1, last_read: position, ..UNKNOWN } },
        );

        if kind == Kind::Effect {
            self.next_effect = position;
        }
        match instruction.op() {
            Op::Label => self.next_block = position,
            Op::Store => {
                let Facts { variable, memory, .. } = *self.destination(instruction);
                self.of_mut(variable).next_store = position;
                if memory != Memory::Local {
                    self.next_global_store = position;
                }
            }
            _ => {}
        }
        needs_variable
    }

    fn note_invariant(&mut self, instruction: Instruction<'_>) {
        for &id in instruction.operands() {
            // A variable that a call takes is no step.
            if let Some(operand) = self.ids.get_mut(id as usize).filter(|operand| operand.variable == 0) {
                operand.is_invariant = true;
            }
        }
    }

    fn cannot_be_pasted(&self, instruction: Instruction<'_>, kind: Kind, result: &Facts) -> bool {
        let op = instruction.op();
        let is_read_after = |position: Position| position < result.last_read;
        let is_moved = is_read_after(self.next_block) || is_read_after(self.next_effect);
        // A call counts as changing the globals before its arguments are read.
        let globals_change = self.next_effect <= result.last_read;
        if kind == Kind::Computation {
            let is_stale = matches!(op, Op::FunctionCall | Op::ImageRead)
                && (globals_change || is_read_after(self.next_global_store));
            let is_narrow_function = |call: view::ExtInst| NARROW_FUNCTIONS.contains(&call.instruction);
            let is_narrow = op == Op::BitCount || instruction.try_view().is_some_and(is_narrow_function);
            return is_stale || is_narrow || is_moved || result.reads > 1 || result.depth >= MOST_DEPTH;
        }
        if matches!(op, Op::AccessChain | Op::Image | Op::ImageTexelPointer) {
            return false;
        }
        // A name's text holds that of the name it is a part of, so a chain of them, each read twice, doubles at each link.
        let pointer = self.source(instruction);
        let is_long = pointer.is_long || op != Op::Load && pointer.kind == Kind::Name;
        if is_long && (result.reads > 1 || result.depth >= MOST_DEPTH) {
            return true;
        }
        if op != Op::Load {
            return false;
        }
        let is_stale = is_read_after(self.next_block) || is_read_after(self.of(pointer.variable).next_store);
        match pointer.memory {
            Memory::Constant => false,
            Memory::Local => is_stale,
            Memory::Global => is_stale || globals_change || pointer.is_narrow,
            Memory::Shared => is_moved || result.reads > 1,
        }
    }

    /// The operands' text goes wherever the instruction's own does.
    fn note_reads(&mut self, instruction: Instruction<'_>, Facts { mut reads, depth, last_read, .. }: Facts) {
        let mut operands = instruction.operands();
        match instruction.op() {
            // Written as `vec3(x)`.
            Op::CompositeConstruct
                if self.of(instruction.view::<view::Value>().ty).is_vector_type
                    && operands.iter().all(|&id| id == operands[0]) =>
            {
                operands = &operands[..1];
            }
            // Written as `a - b * (a / b)`.
            Op::SRem => reads = 2,
            _ => {}
        }
        for &id in operands {
            if let Some(operand) = self.ids.get_mut(id as usize) {
                operand.reads = operand.reads.saturating_add(reads);
                operand.depth = operand.depth.max(depth.saturating_add(1));
                operand.last_read = operand.last_read.max(last_read);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lower::{self, Target};
    use crate::{CompileOptions, LinkOptions, Shader, Stage, TranslateOptions, link};

    const SOURCE: &str = "#version 430
        uniform sampler2D map; uniform int n; layout(std430) buffer Data { vec4 cells[]; }; out vec4 c; vec4 g;
        vec4 change(vec4 by, inout float w) { g += by; w *= 0.5; return g; }
        float read() { return g.x; }
        void main() {
            vec4 t = texture(map, gl_FragCoord.xy), v = t * t;
            float before = v.x, w = read() + v.y++;
            v.zx = t.xy * 2.0;
            for (int i = 0; i < n; i++) cells[i + 1] += t * before;
            c = g + change(g, w) + cells[(n + 1) % 3] * (n > 0 ? change(v, w) : v) * w;
        }";

    /// `gl_Position` is always invariant.
    const VERTEX_SOURCE: &str = "#version 330
        uniform mat4 view, projection; in vec3 place; out float distance;
        vec3 wave(vec3 at) { return at + sin(at.yzx); }
        void main() {
            vec3 moved = place * 2.0;
            gl_Position = projection * view * vec4(wave(moved + 1.0), (moved * moved).y);
            gl_Position.x += moved.z * 0.5;
            distance = length(moved);
        }";

    #[test]
    fn spirv_cross_needs_no_variable_of_its_own() {
        check_variables(Stage::Fragment, SOURCE);
        check_variables(Stage::Vertex, VERTEX_SOURCE);
    }

    #[test]
    fn a_position_is_computed_in_the_same_steps_whatever_else_uses_them() {
        let steps = |rest: &str| {
            let source = format!(
                "#version 330\nuniform mat4 view; in vec4 place; out vec4 seen;
                void main() {{ vec4 moved = place * 2.0 + 1.0; gl_Position = view * moved; {rest} }}"
            );
            let shader = Shader::compile(Stage::Vertex, source, &CompileOptions::default()).expect("it compiles");
            let program = crate::Program::link(&[shader], &LinkOptions::default()).expect("it links");
            let (_, essl) = program.to_essl(&TranslateOptions::default()).expect("it is written").stages.remove(0);
            assert_eq!(essl.matches("invariant gl_Position;").count(), 1, "{essl}");
            let start = essl.find("void main").expect("it has one");
            let end = essl.find("gl_Position =").expect("it is stored");
            essl[start..end].replace(|character: char| character.is_ascii_digit(), "")
        };
        assert_eq!(steps("seen = place;"), steps("seen = moved;"));
        assert_eq!(steps("seen = moved;").matches(" = ").count(), 3);
    }

    /// SPIRV-Cross names a variable after its id, so one that it had to find out about is one that we did not declare.
    fn check_variables(stage: Stage, source: &str) {
        let shader = Shader::compile(stage, source, &CompileOptions::default()).expect("it compiles");
        let program = link::link(&[shader], &LinkOptions::default()).expect("it links");
        let options = TranslateOptions::default();
        let lowered = lower::lower(&program, &program.stages[0], Target::Essl, &options).expect("it lowers");
        let undeclared = |words: &[u32]| {
            let written =
                crate::essl::cross_compile(words, &lowered, &[], &[], &options.device).expect("it is written");
            let may_have_variable = [Op::CopyObject, Op::Variable, Op::FunctionCall];
            let code = Instructions::of_module(words).skip_while(|instruction| instruction.op() != Op::Function);
            let results = code.filter(|instruction| {
                !instruction.after_result().is_empty() && instruction.op() != Op::BranchConditional
            });
            let pasted = results.filter(|instruction| !may_have_variable.contains(&instruction.op()));
            pasted.filter(|instruction| written.contains(&format!(" _{} = ", instruction.result()))).count()
        };
        assert!(undeclared(&lowered.words) >= 5);
        let mut declared = declare(&lowered.words);
        assert_eq!(declared.take_invariant_position(), stage == Stage::Vertex);
        assert_eq!(undeclared(&declared.words), 0);
    }
}
