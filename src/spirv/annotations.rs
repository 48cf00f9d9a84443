//! Names and decorations.

use smallvec::{SmallVec, smallvec};
use spirv::{Decoration, Op};

use super::instruction::{read_string, string_words};
use super::parse::section_of;
use super::{Id, Instruction, Module, Section, operands};

/// What a name or a decoration is attached to: an id, or one member of a struct type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub(crate) id: Id,
    pub(crate) member: Option<u32>,
}

impl Target {
    pub(crate) fn member(id: Id, member: u32) -> Self {
        Self { id, member: Some(member) }
    }

    /// It takes no view, since parsing asks before it has checked that the instruction is whole.
    pub(super) fn of(instruction: &Instruction) -> Option<Self> {
        match (instruction.op, &instruction.operands[..]) {
            (Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString, &[id, ..]) => Some(Id(id).into()),
            (Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString, &[id, member, ..]) => {
                Some(Self::member(Id(id), member))
            }
            _ => None,
        }
    }

    fn words(self) -> impl Iterator<Item = u32> {
        std::iter::once(self.id.0).chain(self.member)
    }
}

impl From<Id> for Target {
    fn from(id: Id) -> Self {
        Self { id, member: None }
    }
}

/// A decoration with its arguments, apart from any target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Annotation {
    /// The instruction that would put it on an id.
    op: Op,
    /// A number, since it may be newer than our grammar.
    decoration: u32,
    arguments: SmallVec<[u32; 2]>,
}

impl Annotation {
    pub(crate) fn flag(decoration: Decoration) -> Self {
        Self { op: Op::Decorate, decoration: decoration as u32, arguments: SmallVec::new() }
    }

    pub(crate) fn number(decoration: Decoration, value: u32) -> Self {
        Self { arguments: smallvec![value], ..Self::flag(decoration) }
    }

    fn of(instruction: &Instruction) -> Self {
        if let Some(operands::MemberDecorate { decoration, arguments, .. }) = instruction.try_view() {
            let op = if instruction.op == Op::MemberDecorateString { Op::DecorateString } else { Op::Decorate };
            return Self { op, decoration, arguments: arguments.into() };
        }
        let operands::Decorate { decoration, arguments, .. } = instruction.view();
        Self { op: instruction.op, decoration, arguments: arguments.into() }
    }

    fn words(&self) -> impl Iterator<Item = u32> {
        std::iter::once(self.decoration).chain(self.arguments.iter().copied())
    }

    pub(super) fn word_count(&self) -> usize {
        self.words().count()
    }

    pub(crate) fn is(&self, decoration: Decoration) -> bool {
        self.decoration == decoration as u32
    }

    pub(crate) fn is_any(&self, decorations: &[Decoration]) -> bool {
        decorations.iter().any(|&decoration| self.is(decoration))
    }

    /// Adds it to a list that has no decoration of its kind yet.
    pub(crate) fn add_to(self, list: &mut Vec<Self>) {
        if list.iter().all(|other| other.decoration != self.decoration) {
            list.push(self);
        }
    }
}

impl Module {
    fn attached_to(&self, section: Section, target: Target) -> impl Iterator<Item = &Instruction> {
        let present = self.attached.get(&target).into_iter().flatten().filter(|&&at| !self.is_removed(at));
        present.map(|&at| &self[at]).filter(move |instruction| section_of(instruction.op) == section)
    }

    /// The debug name, unless it is missing or empty.
    pub(crate) fn name(&self, target: impl Into<Target>) -> Option<String> {
        let instruction = self.attached_to(Section::Names, target.into()).next()?;
        let name = read_string(match instruction.try_view() {
            Some(operands::MemberName { text, .. }) => text,
            None => instruction.view::<operands::Name>().text,
        });
        (!name.is_empty()).then_some(name)
    }

    /// How a message refers to an id.
    pub(crate) fn describe(&self, id: Id) -> String {
        self.name(id).map_or_else(|| id.to_string(), |name| format!("`{name}`"))
    }

    pub(crate) fn add_name(&mut self, id: Id, name: &str) {
        // An instruction has at most 65,535 words.
        let name = &name[..name.floor_char_boundary(usize::from(u16::MAX))];
        self.append(Section::Names, Instruction::new(Op::Name, std::iter::once(id.0).chain(string_words(name))));
    }

    pub(crate) fn annotations(&self, target: impl Into<Target>) -> impl Iterator<Item = Annotation> {
        self.attached_to(Section::Decorations, target.into()).map(Annotation::of)
    }

    pub(crate) fn is_decorated(&self, target: impl Into<Target>, decoration: Decoration) -> bool {
        self.annotations(target).any(|annotation| annotation.is(decoration))
    }

    /// The argument of a decoration such as `Location`.
    pub(crate) fn decoration(&self, target: impl Into<Target>, decoration: Decoration) -> Option<u32> {
        self.annotations(target).find(|annotation| annotation.is(decoration))?.arguments.first().copied()
    }

    /// Everything that carries exactly this decoration.
    pub(crate) fn targets_of(&self, annotation: Annotation) -> impl Iterator<Item = Target> {
        self.section(Section::Decorations).filter_map(move |(_, instruction)| {
            Target::of(instruction).filter(|_| Annotation::of(instruction) == annotation)
        })
    }

    pub(crate) fn annotate(&mut self, target: impl Into<Target>, annotation: &Annotation) {
        let target = target.into();
        let op = match (target.member, annotation.op) {
            (None, op) => op,
            (Some(_), Op::DecorateString) => Op::MemberDecorateString,
            (Some(_), _) => Op::MemberDecorate,
        };
        self.append(Section::Decorations, Instruction::new(op, target.words().chain(annotation.words())));
    }

    /// Removes the chosen decorations from an id and from its members.
    pub(crate) fn undecorate(&mut self, id: Id, unwanted: impl Fn(&Annotation) -> bool) {
        self.remove_where(Section::Decorations, |_, instruction| {
            Target::of(instruction).is_some_and(|target| target.id == id && unwanted(&Annotation::of(instruction)))
        });
    }

    /// Removes the names, decorations and debug information of ids that are gone.
    pub(crate) fn remove_stale_annotations(&mut self) {
        self.remove_where(Section::Globals, |module, global| {
            module.described_variable(global).is_some_and(|variable| module.place_of(variable).is_none())
        });
        for section in [Section::Names, Section::Decorations] {
            self.remove_where(section, |module, instruction| {
                Target::of(instruction).is_some_and(|target| module.place_of(target.id).is_none())
            });
        }
    }
}
