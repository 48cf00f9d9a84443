//! An editable SPIR-V module: parsed once, changed by any number of passes, and written once.
//!
//! Instructions sit in an arena and are chained into one ring for each section, so a [`Handle`] stays good while
//! its neighbours come and go. Parsing guarantees what the rest relies on to be free of panics and endless loops:
//! every instruction has its required operands, every id is defined, and types are shallow and have no cycles.

mod annotations;
mod build;
mod entry;
mod instruction;
pub(crate) mod operands;
mod parse;
mod paths;
mod pointers;
mod types;
mod uses;
pub(crate) mod view;
pub(crate) mod words;

pub(crate) use annotations::{Annotation, Target};
pub(crate) use instruction::{Id, Instruction, read_string, string_len};
pub use parse::ParseError;
#[cfg(feature = "vulkan")]
pub(crate) use parse::declared_bindings;
pub(crate) use parse::declared_capabilities;
pub(crate) use paths::{Arrival, Index, Paths};
pub(crate) use pointers::Pointers;
pub(crate) use types::{Length, Type, Variable};
pub(crate) use uses::{Use, Uses};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Op;

/// The parts of a module, in the order that they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Capabilities,
    Extensions,
    /// Imports, the memory model, entry points and their modes.
    Entries,
    Sources,
    Names,
    Processes,
    Decorations,
    /// Types, constants and global variables.
    Globals,
    Functions,
}

impl Section {
    const ALL: [Self; 9] = [
        Self::Capabilities,
        Self::Extensions,
        Self::Entries,
        Self::Sources,
        Self::Names,
        Self::Processes,
        Self::Decorations,
        Self::Globals,
        Self::Functions,
    ];

    /// The empty node that closes the section's ring. These come first in the arena.
    fn anchor(self) -> Handle {
        Handle(self as u32)
    }
}

/// An instruction's place in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Handle(u32);

#[derive(Clone, Debug)]
struct Node {
    instruction: Instruction,
    previous: Handle,
    next: Handle,
}

/// A SPIR-V module, of version 1.0 to 1.6, that passes can change.
#[derive(Clone, Debug)]
pub struct Module {
    version: u32,
    generator: u32,
    nodes: Vec<Node>,
    /// By id; the length is the module's id bound.
    definitions: Vec<Option<Handle>>,
    /// Names and decorations by their target, with those that have been removed.
    attached: FxHashMap<Target, SmallVec<[Handle; 4]>>,
    /// The types and constants that passes ask for, without their results. Empty until one does.
    interned: FxHashMap<Instruction, Id>,
}

impl Module {
    fn empty(version: u32, generator: u32, bound: u32) -> Self {
        let anchor = |section: Section| Node {
            instruction: Instruction::new(Op::Nop, []),
            previous: section.anchor(),
            next: section.anchor(),
        };
        Self {
            version,
            generator,
            nodes: Section::ALL.map(anchor).into(),
            definitions: vec![None; bound as usize],
            attached: FxHashMap::default(),
            interned: FxHashMap::default(),
        }
    }

    /// The module's binary form.
    pub fn to_words(&self) -> Vec<u32> {
        let mut words = Vec::with_capacity(self.nodes.len() * 5);
        words.extend([spirv::MAGIC_NUMBER, self.version, self.generator, self.definitions.len() as u32, 0]);
        for (_, instruction) in self.instructions() {
            instruction.write(&mut words);
        }
        words
    }

    /// The contents of a `.spv` file, little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_words().into_iter().flat_map(u32::to_le_bytes).collect()
    }

    pub(crate) fn version(&self) -> (u8, u8) {
        let [_, major, minor, _] = self.version.to_be_bytes();
        (major, minor)
    }

    /// Every instruction, in order.
    pub(crate) fn instructions(&self) -> impl Iterator<Item = (Handle, &Instruction)> {
        Section::ALL.into_iter().flat_map(|section| self.section(section))
    }

    pub(crate) fn section(&self, section: Section) -> impl Iterator<Item = (Handle, &Instruction)> {
        self.after(section.anchor())
    }

    /// The instructions that follow `start`, to the end of its section.
    pub(crate) fn after(&self, start: Handle) -> impl Iterator<Item = (Handle, &Instruction)> {
        std::iter::successors(Some(self.next(start)), |&at| Some(self.next(at)))
            .take_while(|at| at.0 as usize >= Section::ALL.len())
            .map(|at| (at, &self[at]))
    }

    pub(crate) fn next(&self, at: Handle) -> Handle {
        self.nodes[at.0 as usize].next
    }

    /// Where `id` is defined.
    pub(crate) fn place_of(&self, id: Id) -> Option<Handle> {
        *self.definitions.get(id.0 as usize)?
    }

    pub(crate) fn definition(&self, id: Id) -> Option<&Instruction> {
        self.place_of(id).map(|at| &self[at])
    }

    pub(crate) fn new_id(&mut self) -> Id {
        self.definitions.push(None);
        Id(self.definitions.len() as u32 - 1)
    }

    pub(crate) fn append(&mut self, section: Section, instruction: Instruction) -> Handle {
        self.insert_before(section.anchor(), instruction)
    }

    pub(crate) fn insert_before(&mut self, next: Handle, instruction: Instruction) -> Handle {
        let at = Handle(self.nodes.len() as u32);
        if let Some(id) = instruction.result {
            self.definitions[id.0 as usize] = Some(at);
        }
        if let Some(target) = Target::of(&instruction) {
            self.attached.entry(target).or_default().push(at);
        }
        self.nodes.push(Node { instruction, previous: at, next: at });
        self.link_before(next, at);
        at
    }

    /// Takes an instruction out. Names and decorations of its result stay until [`Module::remove_dead_types`].
    pub(crate) fn remove(&mut self, at: Handle) {
        self.unlink(at);
        if let Some(id) = self[at].result {
            self.definitions[id.0 as usize] = None;
        }
    }

    fn is_removed(&self, at: Handle) -> bool {
        self.next(at) == at
    }

    fn move_to_end(&mut self, section: Section, at: Handle) {
        self.unlink(at);
        self.link_before(section.anchor(), at);
    }

    /// Removes the instructions of a section that `unwanted` picks.
    fn remove_where(&mut self, section: Section, unwanted: impl Fn(&Self, &Instruction) -> bool) {
        let picked = self.section(section).filter(|(_, instruction)| unwanted(self, instruction));
        for at in picked.map(|(at, _)| at).collect::<Vec<_>>() {
            self.remove(at);
        }
    }

    fn link_before(&mut self, next: Handle, at: Handle) {
        let previous = std::mem::replace(&mut self.nodes[next.0 as usize].previous, at);
        self.nodes[previous.0 as usize].next = at;
        let node = &mut self.nodes[at.0 as usize];
        (node.previous, node.next) = (previous, next);
    }

    /// Leaves the node as a ring of its own, so that unlinking it twice is harmless.
    fn unlink(&mut self, at: Handle) {
        let node = &mut self.nodes[at.0 as usize];
        let previous = std::mem::replace(&mut node.previous, at);
        let next = std::mem::replace(&mut node.next, at);
        self.nodes[previous.0 as usize].next = next;
        self.nodes[next.0 as usize].previous = previous;
    }
}

impl std::ops::Index<Handle> for Module {
    type Output = Instruction;

    fn index(&self, at: Handle) -> &Instruction {
        &self.nodes[at.0 as usize].instruction
    }
}

impl std::ops::IndexMut<Handle> for Module {
    fn index_mut(&mut self, at: Handle) -> &mut Instruction {
        &mut self.nodes[at.0 as usize].instruction
    }
}
