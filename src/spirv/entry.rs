//! Entry points, their interface lists, and the functions that they reach.

use rustc_hash::FxHashSet;
use spirv::{ExecutionModel, Op};

use super::instruction::string_len;
use super::{Handle, Id, Instruction, Module, Section, operands};

#[derive(Clone, Debug)]
pub(crate) struct EntryPoint {
    /// None for a model that is newer than our grammar.
    pub(crate) model: Option<ExecutionModel>,
    pub(crate) function: Id,
    pub(crate) interface: Vec<Id>,
}

/// The interface list, with which an `OpEntryPoint` ends.
fn interface(entry: &Instruction) -> &[u32] {
    let operands::EntryPoint { name_and_interface, .. } = entry.view();
    string_len(name_and_interface).map_or(&[], |name_len| &name_and_interface[name_len..])
}

impl Module {
    fn entry_instructions(&self) -> impl Iterator<Item = (Handle, &Instruction)> {
        self.section(Section::Entries).filter(|(_, instruction)| instruction.op == Op::EntryPoint)
    }

    pub(crate) fn entry_points(&self) -> impl Iterator<Item = EntryPoint> {
        self.entry_instructions().map(|(_, entry)| {
            let operands::EntryPoint { model, function, .. } = entry.view();
            let interface = interface(entry).iter().copied().map(Id).collect();
            EntryPoint { model: ExecutionModel::from_u32(model), function, interface }
        })
    }

    /// Whether interface lists hold every global that an entry point uses, and not only inputs and outputs.
    pub(crate) fn lists_all_globals(&self) -> bool {
        self.version() >= (1, 4)
    }

    /// How many more variables every interface list has room for.
    pub(crate) fn interface_room(&self) -> usize {
        let longest = self.entry_instructions().map(|(_, entry)| entry.operands.len() + 1).max();
        usize::from(u16::MAX) - longest.unwrap_or(0)
    }

    pub(crate) fn replace_in_interfaces(&mut self, old: Id, new: &[Id]) {
        for at in self.entry_instructions().map(|(at, _)| at).collect::<Vec<_>>() {
            let entry = &mut self[at];
            let start = entry.operands.len() - interface(entry).len();
            let mut listed: Vec<u32> = entry.operands.drain(start..).collect();
            if listed.contains(&old.0) {
                // Before 1.4 a variable may be listed twice.
                listed.retain(|&id| id != old.0);
                listed.extend(new.iter().map(|id| id.0));
            }
            entry.operands.extend(listed);
        }
    }

    /// The instructions of a function, between its header and its end.
    pub(crate) fn body(&self, function: Id) -> impl Iterator<Item = (Handle, &Instruction)> {
        let header = self.place_of(function).filter(|&at| self[at].op == Op::Function);
        header.into_iter().flat_map(|at| self.after(at).take_while(|(_, code)| code.op != Op::FunctionEnd))
    }

    /// The first instruction of a function that code may be put before: its variables must stay in front.
    pub(crate) fn start_of_code(&self, function: Id) -> Option<Handle> {
        let (label, _) = self.body(function).find(|(_, code)| code.op == Op::Label)?;
        let variables = self.body(function).filter(|(_, code)| code.op == Op::Variable);
        Some(self.next(variables.last().map_or(label, |(at, _)| at)))
    }

    /// A function and all that it calls, however indirectly.
    pub(crate) fn reached_from(&self, function: Id) -> Vec<Id> {
        let mut seen = FxHashSet::from_iter([function]);
        let mut reached = Vec::new();
        let mut pending = vec![function];
        while let Some(caller) = pending.pop() {
            reached.push(caller);
            let calls = self.body(caller).filter_map(|(_, code)| code.try_view::<operands::FunctionCall>());
            pending.extend(calls.map(|call| call.callee).filter(|&callee| seen.insert(callee)));
        }
        reached
    }
}
