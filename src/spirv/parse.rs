//! From words to a [`Module`], refusing what the passes could not walk safely.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::instruction::Syntax;
use super::words::{HEADER_WORDS, op_of};
use super::{Id, Instruction, Module, Section, Target, operands};

/// The specification's universal limit on the id bound.
const MAX_BOUND: u32 = 0x3F_FFFF;
/// The specification's universal limit on the nesting of structs, which we apply to arrays too.
const MAX_TYPE_DEPTH: u32 = 255;
/// Words of the decorations that groups stand for, which are a product of two lengths.
const MAX_GROUP_WORDS: usize = 1 << 20;

/// The input is not well-formed SPIR-V.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not valid SPIR-V: {0}")]
pub struct ParseError(String);

fn malformed<T>(reason: impl Into<String>) -> Result<T, ParseError> {
    Err(ParseError(reason.into()))
}

impl Module {
    /// Parses the contents of a `.spv` file, in either byte order.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ParseError> {
        let (words, rest) = bytes.as_chunks::<4>();
        let big_endian = words.first() == Some(&spirv::MAGIC_NUMBER.to_be_bytes());
        let read = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let module = Self::from_words(&words.iter().copied().map(read).collect::<Vec<_>>())?;
        if rest.is_empty() { Ok(module) } else { malformed("its length is not a multiple of four bytes") }
    }

    /// Parses a module. This checks its form, and is no substitute for `spirv-val`.
    pub fn from_words(words: &[u32]) -> Result<Self, ParseError> {
        let Some((&[spirv::MAGIC_NUMBER, version, generator, bound, _], mut rest)) =
            words.split_first_chunk::<HEADER_WORDS>()
        else {
            return malformed("it does not start with a SPIR-V header");
        };
        if bound > MAX_BOUND {
            return malformed(format!("its id bound, {bound}, is over the limit of {MAX_BOUND}"));
        }
        let mut module = Self::empty(version, generator, bound);
        let (major, minor) = module.version();
        if major != 1 || minor > 6 {
            return malformed(format!("version {major}.{minor} is not one of 1.0 to 1.6"));
        }
        module.nodes.reserve(words.len() / 4);

        let mut section = Section::Capabilities;
        while !rest.is_empty() {
            let offset = words.len() - rest.len();
            let read = take_instruction(&mut rest).and_then(|instruction| module.accept(&mut section, instruction));
            read.map_err(|ParseError(reason)| ParseError(format!("{reason}, at word {offset}")))?;
        }
        module.check_operands()?;
        module.check_types()?;
        module.check_functions()?;
        module.expand_decoration_groups()?;
        Ok(module)
    }

    fn accept(&mut self, current: &mut Section, instruction: Instruction) -> Result<(), ParseError> {
        let section = match section_of(instruction.op) {
            Section::Globals if *current == Section::Functions => Section::Functions,
            section => section,
        };
        if section < *current {
            return malformed(format!("Op{:?} is out of order", instruction.op));
        }
        *current = section;
        if let Some(id) = instruction.result {
            if id.0 == 0 || id.0 as usize >= self.definitions.len() {
                return malformed(format!("{id} is outside the id bound"));
            }
            if self.place_of(id).is_some() {
                return malformed(format!("{id} is defined twice"));
            }
        }
        self.append(section, instruction);
        Ok(())
    }

    fn check_operands(&self) -> Result<(), ParseError> {
        let undefined = |id: &Id| self.place_of(*id).is_none();
        for (_, instruction) in self.instructions() {
            let mut missing = instruction.result_type.filter(undefined);
            // Some extended sets mix literals with their ids, so only the set itself is checked.
            let is_extended = instruction.op == Op::ExtInst;
            let complete = instruction.visit_ids(|operand| {
                if !is_extended {
                    missing = missing.or(Some(instruction.id(operand)).filter(undefined));
                }
            });
            if !complete {
                return malformed(format!("Op{:?} lacks an operand", instruction.op));
            }
            if is_extended {
                missing = missing.or(Some(instruction.view::<operands::ExtInst>().set).filter(undefined));
            }
            if let Some(id) = missing {
                return malformed(format!("Op{:?} uses {id}, which is never defined", instruction.op));
            }
        }
        Ok(())
    }

    /// Bounds every walk from a composite type into its parts. No walk goes through a pointer.
    fn check_types(&self) -> Result<(), ParseError> {
        let mut depths = FxHashMap::<Id, u32>::default();
        for (_, instruction) in self.section(Section::Globals) {
            if let Some(operands::TypeForwardPointer { pointer }) = instruction.try_view()
                && self.definition(pointer).is_some_and(|declared| !is_composite(declared.op))
            {
                depths.insert(pointer, 0);
            }
            let mut depth = 0;
            for part in part_types(instruction) {
                let Some(inner) = depths.get(&part) else {
                    return malformed(format!("type {part} is used before it is declared"));
                };
                depth = depth.max(inner + 1);
            }
            if depth > MAX_TYPE_DEPTH {
                return malformed(format!("types are nested more than {MAX_TYPE_DEPTH} deep"));
            }
            depths.extend(instruction.result.map(|id| (id, depth)));
        }
        Ok(())
    }

    /// Also notices a file that was cut short between two instructions.
    fn check_functions(&self) -> Result<(), ParseError> {
        if !self.section(Section::Entries).any(|(_, instruction)| instruction.op == Op::MemoryModel) {
            return malformed("it has no OpMemoryModel");
        }
        let mut inside = false;
        for (_, instruction) in self.section(Section::Functions) {
            match (instruction.op, inside) {
                (Op::Function, false) | (Op::FunctionEnd, true) => inside = !inside,
                (op, _) if matches!(op, Op::Function | Op::FunctionEnd) || is_composite(op) => {
                    return malformed(format!("Op{op:?} is out of place"));
                }
                _ => {}
            }
        }
        if inside { malformed("the last function has no end") } else { Ok(()) }
    }

    /// Gives each target of a decoration group decorations of its own, so that passes know one form only.
    fn expand_decoration_groups(&mut self) -> Result<(), ParseError> {
        let declarations = self.section(Section::Decorations).filter(|(_, group)| group.op == Op::DecorationGroup);
        let groups: FxHashSet<Id> = declarations.filter_map(|(_, group)| group.result).collect();
        if groups.is_empty() {
            return Ok(());
        }
        let (mut copies, mut words) = (Vec::new(), 0);
        for (_, instruction) in self.section(Section::Decorations) {
            let Some(operands::GroupDecorate { group, targets }) = instruction.try_view() else { continue };
            for target in group_targets(instruction.op, targets)? {
                let before = copies.len();
                copies.extend(self.annotations(group).map(|annotation| (target, annotation)));
                words += copies[before..].iter().map(|(_, annotation)| annotation.word_count()).sum::<usize>();
                if words > MAX_GROUP_WORDS {
                    return malformed(format!("its decoration groups stand for more than {MAX_GROUP_WORDS} words"));
                }
            }
        }
        for (target, annotation) in copies {
            self.annotate(target, &annotation);
        }
        self.remove_where(Section::Decorations, |_, instruction| {
            matches!(instruction.op, Op::DecorationGroup | Op::GroupDecorate | Op::GroupMemberDecorate)
        });
        self.remove_stale_annotations();
        self.check_operands()
    }
}

fn is_composite(op: Op) -> bool {
    matches!(op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeVector | Op::TypeMatrix)
}

/// The types that a composite type is made of. Any other instruction has none.
fn part_types(declaration: &Instruction) -> impl Iterator<Item = Id> {
    let part = declaration.try_view().map(|operands::TypeSequence { part }| part);
    let members = declaration.try_view().map(|operands::TypeStruct { members }| members);
    members.unwrap_or_default().iter().copied().map(Id).chain(part)
}

fn group_targets(op: Op, words: &[u32]) -> Result<Vec<Target>, ParseError> {
    if op == Op::GroupDecorate {
        return Ok(words.iter().map(|&id| Id(id).into()).collect());
    }
    let (pairs, []) = words.as_chunks() else { return malformed("OpGroupMemberDecorate lacks an operand") };
    Ok(pairs.iter().map(|&[id, member]| Target::member(Id(id), member)).collect())
}

fn take_instruction(rest: &mut &[u32]) -> Result<Instruction, ParseError> {
    let (word_count, opcode) = (rest[0] >> 16, rest[0] & 0xFFFF);
    let Some(syntax) = Syntax::of(opcode) else {
        return malformed(format!("opcode {opcode} is unknown to this version of glslate"));
    };
    let leading = 1 + usize::from(syntax.has_result_type) + usize::from(syntax.has_result);
    let Some(words) = rest.split_off(..word_count as usize).filter(|words| words.len() >= leading) else {
        return malformed(format!("Op{:?} is cut short", syntax.op));
    };
    Ok(Instruction {
        op: syntax.op,
        result_type: syntax.has_result_type.then(|| Id(words[1])),
        result: syntax.has_result.then(|| Id(words[leading - 1])),
        operands: words[leading..].into(),
    })
}

pub(super) fn section_of(op: Op) -> Section {
    match op {
        Op::Capability => Section::Capabilities,
        Op::Extension => Section::Extensions,
        Op::ExtInstImport | Op::MemoryModel | Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId => {
            Section::Entries
        }
        Op::SamplerImageAddressingModeNV => Section::Entries,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
        Op::Name | Op::MemberName => Section::Names,
        Op::ModuleProcessed => Section::Processes,
        Op::Function => Section::Functions,
        _ if op.is_annotation() => Section::Decorations,
        _ => Section::Globals,
    }
}

/// A module's bindings, read without parsing it. Each is writable unless it is `NonWritable`, as a whole or in each member.
#[cfg(feature = "vulkan")]
pub(crate) fn declared_bindings(module: &[u32]) -> Vec<(u32, bool)> {
    const BINDING: u32 = spirv::Decoration::Binding as u32;
    const NON_WRITABLE: u32 = spirv::Decoration::NonWritable as u32;
    let (mut bound, mut read_only) = (Vec::new(), rustc_hash::FxHashSet::default());
    let mut read_only_members = rustc_hash::FxHashMap::<u32, usize>::default();
    let mut rest = module.get(HEADER_WORDS..).unwrap_or_default();
    while let Some(&first) = rest.first()
        && let Some((instruction, later)) = rest.split_at_checked((first as usize >> 16).max(1))
    {
        match (op_of(first & 0xFFFF), &instruction[1..]) {
            (Some(Op::Decorate), &[variable, BINDING, binding]) => bound.push((variable, binding)),
            (Some(Op::Decorate), &[variable, NON_WRITABLE]) => _ = read_only.insert(variable),
            (Some(Op::MemberDecorate), &[block, _, NON_WRITABLE]) => *read_only_members.entry(block).or_default() += 1,
            (Some(Op::TypeStruct), [block, members @ ..]) if read_only_members.get(block) == Some(&members.len()) => {
                read_only.insert(*block);
            }
            (Some(Op::TypeArray), &[outer, inner, _])
            | (Some(Op::TypePointer), &[outer, _, inner])
            | (Some(Op::Variable), &[inner, outer, ..])
                if read_only.contains(&inner) =>
            {
                read_only.insert(outer);
            }
            (Some(Op::Function), _) => break,
            _ => {}
        }
        rest = later;
    }
    bound.into_iter().map(|(variable, binding)| (binding, !read_only.contains(&variable))).collect()
}

/// The capabilities that a module starts with, read without parsing it.
pub(crate) fn declared_capabilities(module: &[u32]) -> impl Iterator<Item = spirv::Capability> {
    let pairs = module.get(HEADER_WORDS..).unwrap_or_default().as_chunks::<2>().0;
    let declarations = pairs.iter().take_while(|[first, _]| *first == 2 << 16 | Op::Capability as u32);
    declarations.filter_map(|&[_, capability]| spirv::Capability::from_u32(capability))
}
