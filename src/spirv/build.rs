//! Adds and removes declarations and code.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Op, StorageClass};

use super::instruction::{read_string, string_words};
use super::{Handle, Id, Instruction, Length, Module, Section, Variable, operands};

impl Module {
    fn declare(&mut self, op: Op, result_type: Option<Id>, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.append(Section::Globals, Instruction { op, result_type, result: Some(id), operands: operands.into() });
        id
    }

    /// Finds a declaration, or adds it.
    fn intern(&mut self, op: Op, result_type: Option<Id>, operands: &[u32]) -> Id {
        if self.interned.is_empty() {
            self.interned = self.shareable_declarations();
        }
        let wanted = Instruction { op, result_type, result: None, operands: operands.into() };
        self.interned.get(&wanted).copied().unwrap_or_else(|| {
            let id = self.declare(op, result_type, operands);
            self.interned.insert(wanted, id);
            id
        })
    }

    fn shareable_declarations(&self) -> FxHashMap<Instruction, Id> {
        let mut first = FxHashMap::default();
        for (_, global) in self.section(Section::Globals) {
            if let (Op::TypeInt | Op::TypePointer | Op::Constant | Op::SpecConstantOp, Some(id)) =
                (global.op, global.result)
            {
                first.entry(Instruction { result: None, ..global.clone() }).or_insert(id);
            }
        }
        first
    }

    pub(crate) fn uint_type(&mut self) -> Id {
        self.intern(Op::TypeInt, None, &[32, 0])
    }

    pub(crate) fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, None, &[class as u32, pointee.0])
    }

    /// Always a new type, since one that exists may have a stride.
    pub(crate) fn array_type(&mut self, element: Id, length: Length) -> Id {
        let length = match length {
            Length::Known(length) => self.uint(length),
            Length::Specialized(id) => id,
            Length::Runtime => return self.declare(Op::TypeRuntimeArray, None, &[element.0]),
        };
        self.declare(Op::TypeArray, None, &[element.0, length.0])
    }

    /// A constant of a 32-bit type.
    pub(crate) fn constant(&mut self, ty: Id, value: u32) -> Id {
        self.intern(Op::Constant, Some(ty), &[value])
    }

    pub(crate) fn uint(&mut self, value: u32) -> Id {
        let ty = self.uint_type();
        self.constant(ty, value)
    }

    /// The product of two 32-bit constants, worked out when the pipeline is made.
    pub(crate) fn specialized_product(&mut self, left: Id, right: Id) -> Id {
        let ty = self.uint_type();
        self.intern(Op::SpecConstantOp, Some(ty), &[Op::IMul as u32, left.0, right.0])
    }

    pub(crate) fn add_variable(&mut self, class: StorageClass, ty: Id) -> Id {
        let pointer = self.pointer_type(class, ty);
        self.declare(Op::Variable, Some(pointer), &[class as u32])
    }

    /// Gives variables the storage classes and types that they say. They must be in the module's order.
    /// Pointers derived from them are the caller's to mend.
    pub(crate) fn redeclare(&mut self, variables: &[Variable]) {
        for variable in variables {
            self[variable.at].result_type = Some(self.pointer_type(variable.class, variable.ty));
            let initializer = self[variable.at].view::<operands::Variable>().initializer.to_vec();
            self[variable.at].rewrite(Op::Variable, std::iter::once(variable.class as u32).chain(initializer));
        }

        // A new type may be declared later than its variable, and debug information must follow both.
        let mut moved_ids: FxHashSet<Id> = variables.iter().map(|variable| variable.id).collect();
        let mut moved = Vec::new();
        let Some(first) = variables.first() else { return };
        for (at, global) in [(first.at, &self[first.at])].into_iter().chain(self.after(first.at)) {
            let mut depends = global.result.is_some_and(|id| moved_ids.contains(&id));
            global.visit_ids(|operand| depends |= moved_ids.contains(&global.id(operand)));
            if depends {
                moved_ids.extend(global.result);
                moved.push(at);
            }
        }
        for at in moved {
            self.move_to_end(Section::Globals, at);
        }
    }

    /// Removes a variable that no code uses, and lists `successors` wherever an entry point listed it.
    pub(crate) fn replace_variable(&mut self, variable: Variable, successors: &[Id]) {
        self.replace_in_interfaces(variable.id, successors);
        self.remove(variable.at);
    }

    pub(crate) fn has_capability(&self, capability: Capability) -> bool {
        let mut declared =
            self.section(Section::Capabilities).map(|(_, declaration)| declaration.view::<operands::Capability>());
        declared.any(|declared| declared.capability == capability as u32)
    }

    pub(crate) fn require_capability(&mut self, capability: Capability) {
        if !self.has_capability(capability) {
            self.append(Section::Capabilities, Instruction::new(Op::Capability, [capability as u32]));
        }
    }

    pub(crate) fn require_extension(&mut self, name: &str) {
        let is_wanted = |operands::Extension { name: declared }| read_string(declared) == name;
        if !self.section(Section::Extensions).any(|(_, declaration)| is_wanted(declaration.view())) {
            self.append(Section::Extensions, Instruction::new(Op::Extension, string_words(name)));
        }
    }

    /// Puts an instruction that makes a value before `next`.
    pub(crate) fn emit(&mut self, next: Handle, op: Op, ty: Id, operands: &[Id]) -> Id {
        let id = self.new_id();
        let operands = operands.iter().map(|operand| operand.0).collect();
        self.insert_before(next, Instruction { op, result_type: Some(ty), result: Some(id), operands });
        id
    }

    /// A pointer to the part of `base` that has type `part`: `base` itself if there are no indices.
    pub(crate) fn emit_chain(&mut self, next: Handle, class: StorageClass, base: Id, indices: &[Id], part: Id) -> Id {
        if indices.is_empty() {
            return base;
        }
        let pointer = self.pointer_type(class, part);
        self.emit(next, Op::AccessChain, pointer, &[&[base], indices].concat())
    }

    /// Removes the pointer, array and struct types that nothing uses: Vulkan refuses a struct of samplers even then.
    pub(crate) fn remove_dead_types(&mut self) {
        self.remove_stale_annotations();
        self.interned.clear();
        let mut used = vec![false; self.definitions.len()];
        let mark = |used: &mut [bool], instruction: &Instruction| {
            let mut set = |id: Id| used.get_mut(id.0 as usize).into_iter().for_each(|flag| *flag = true);
            instruction.result_type.into_iter().for_each(&mut set);
            instruction.visit_ids(|operand| set(instruction.id(operand)));
        };
        let mut candidates = Vec::new();
        for (at, instruction) in self.section(Section::Globals).chain(self.section(Section::Functions)) {
            match (instruction.op, instruction.result) {
                (Op::TypePointer | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeStruct, Some(id)) => {
                    candidates.push((at, id));
                }
                _ => mark(&mut used, instruction),
            }
        }
        // A type follows its parts, so going backwards meets every user first. Forward pointers are marked above.
        for (at, id) in candidates.into_iter().rev() {
            if used[id.0 as usize] {
                mark(&mut used, &self[at]);
            } else {
                self.remove(at);
            }
        }
        self.remove_stale_annotations();
    }
}
