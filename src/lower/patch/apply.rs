//! Applies a [`Patch`] to naga's module: this file the declarations, `code` the functions.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, StorageClass};

use super::{ArrayPatch, Decorations, FLOAT_STAND_IN, GlobalPatch, ImageType, Patch, StructPatch};
use crate::spirv::view::{self, ImageUsage};
use crate::spirv::words::{Header, Instruction, Instructions, Section, string};

/// What is known of an id.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Other,
    FloatType,
    /// A type that is declared only if something still uses it. A private pointer has its pointee.
    Optional {
        pointee: u32,
        is_used: bool,
    },
    /// A type that has no null value once it is patched: a resource's, or a large one.
    WithoutNull,
    Null {
        is_declared: bool,
    },
    /// A global that leaves the private storage class.
    Moved(StorageClass),
    /// An index into [`Patch::functions`].
    Stub(u32),
}

pub(super) struct Rewrite<'a> {
    pub patch: &'a Patch,
    pub roles: Vec<Role>,
    pub next_id: u32,
    pub glsl_std: u32,
    /// For each struct that stands for a sampler, the id of the image type inside.
    pub images: Vec<u32>,
    pointers: Vec<(StorageClass, u32, u32)>,
    pointer_ids: FxHashMap<(StorageClass, u32), u32>,
    pub names: Section,
    pub decorations: Section,
    pub code: Section,
}

impl Patch {
    pub(in crate::lower) fn apply(&self, words: &[u32]) -> Vec<u32> {
        let mut header = Header::of(words);
        let mut rewrite = Rewrite {
            patch: self,
            roles: vec![Role::Other; header.bound as usize],
            next_id: header.bound,
            glsl_std: 0,
            images: Vec::new(),
            pointers: Vec::new(),
            pointer_ids: FxHashMap::default(),
            names: Section::default(),
            decorations: Section::default(),
            code: Section(Vec::with_capacity(words.len())),
        };
        let mut rest = Instructions::of_module(words);
        let mut declared = Vec::new();
        while let Some(instruction) = rest.clone().next().filter(|instruction| instruction.op() != Op::Function) {
            declared.push(instruction);
            rest.next();
        }
        let (globals, interface) = rewrite.survey(&declared);
        rewrite.functions(rest);
        let declarations = rewrite.declarations(&declared);
        let mut module = Section(Vec::with_capacity(words.len() + rewrite.names.0.len() + rewrite.decorations.0.len()));
        header.bound = rewrite.next_id;
        module.0.extend(header.words());
        rewrite.preamble(&declared, &interface, &mut module);
        for section in [rewrite.names, rewrite.decorations, declarations, globals, rewrite.code] {
            module.0.extend(section.0);
        }
        module.0
    }
}

impl Rewrite<'_> {
    pub fn role(&self, id: u32) -> Role {
        self.roles[id as usize]
    }

    fn is_unused(&self, ty: view::Type) -> bool {
        matches!(self.role(ty.id), Role::Optional { is_used: false, .. })
    }

    pub fn fresh_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: u32) -> u32 {
        if let Some(&id) = self.pointer_ids.get(&(class, pointee)) {
            return id;
        }
        let id = self.fresh_id();
        self.pointer_ids.insert((class, pointee), id);
        self.pointers.push((class, pointee, id));
        id
    }

    /// What becomes of a private pointer type when it points into a variable of `class`.
    pub fn retyped(&mut self, pointer: u32, class: StorageClass) -> u32 {
        match &mut self.roles[pointer as usize] {
            &mut Role::Optional { pointee, .. } if class != StorageClass::Private => self.pointer_type(class, pointee),
            Role::Optional { is_used, .. } => {
                *is_used = true;
                pointer
            }
            _ => pointer,
        }
    }

    pub fn name(&mut self, id: u32, name: Option<&str>) {
        if let Some(name) = name {
            self.names.write(Op::Name, &[&[id], &string(name)]);
        }
    }

    fn decorate(&mut self, op: Op, target: &[u32], decorations: &Decorations) {
        for (decoration, operand) in decorations {
            self.decorations.write(op, &[target, &[*decoration as u32], operand.as_slice()]);
        }
    }

    /// Learns the ids that functions refer to. Gives the patched globals, and those of them that are inputs or outputs.
    fn survey(&mut self, declared: &[Instruction<'_>]) -> (Section, Vec<u32>) {
        let (mut globals, mut interface) = (Section::default(), Vec::new());
        let mut patches = self.patch.globals.iter();
        let mut aggregates = 0;
        for &instruction in declared {
            if matches!(instruction.op(), Op::TypeStruct | Op::TypeArray) {
                if self.patch.large_types.contains(&aggregates) {
                    self.roles[instruction.view::<view::Type>().id as usize] = Role::WithoutNull;
                }
                aggregates += 1;
            }
            let (id, role) = match instruction.op() {
                Op::ExtInstImport => {
                    self.glsl_std = instruction.view::<view::ExtInstImport>().id;
                    continue;
                }
                Op::TypeStruct => {
                    let is_sampler = matches!(
                        self.patch.structs[self.images.len()],
                        StructPatch::Image(ImageType { format: None, .. })
                    );
                    let image = if is_sampler { self.fresh_id() } else { instruction.view::<view::Type>().id };
                    self.images.push(image);
                    continue;
                }
                Op::TypeFloat => (instruction.view::<view::Type>().id, Role::FloatType),
                Op::TypePointer => {
                    let view::TypePointer { id, class: StorageClass::Private, pointee } = instruction.view() else {
                        continue;
                    };
                    (id, Role::Optional { pointee, is_used: false })
                }
                Op::TypeFunction => {
                    (instruction.view::<view::Type>().id, Role::Optional { pointee: 0, is_used: false })
                }
                Op::ConstantNull => {
                    let view::Value { ty, id, .. } = instruction.view();
                    (id, Role::Null { is_declared: self.role(ty) != Role::WithoutNull })
                }
                Op::Variable => {
                    let (id, patch) = (instruction.result(), patches.next().expect("every global has a patch"));
                    self.declare_global(instruction.view(), patch, &mut globals);
                    if matches!(patch.class, StorageClass::Input | StorageClass::Output) {
                        interface.push(id);
                    }
                    (id, Role::Moved(patch.class))
                }
                _ => continue,
            };
            self.roles[id as usize] = role;
        }
        (globals, interface)
    }

    fn declare_global(&mut self, variable: view::Variable<'_>, patch: &GlobalPatch, out: &mut Section) {
        let ty = self.retyped(variable.ty, patch.class);
        let initializer = match variable.initializer {
            &[value] if patch.is_initialized && self.role(value) != Role::Null { is_declared: false } => Some(value),
            _ => None,
        };
        out.write(Op::Variable, &[&[ty, variable.id, patch.class as u32], initializer.as_slice()]);
        self.name(variable.id, patch.name.as_deref());
        self.decorate(Op::Decorate, &[variable.id], &patch.decorations);
    }

    /// The types and constants.
    fn declarations(&mut self, declared: &[Instruction<'_>]) -> Section {
        let mut out = Section::default();
        let (mut structs, mut arrays) = (0.., self.patch.arrays.iter());
        for &instruction in declared {
            match instruction.op() {
                Op::TypeStruct => {
                    self.declare_struct(instruction, structs.next().expect("the range is endless"), &mut out)
                }
                Op::TypeArray => {
                    self.declare_array(instruction, arrays.next().expect("every array has a patch"), &mut out)
                }
                Op::TypePointer | Op::TypeFunction if self.is_unused(instruction.view()) => {}
                Op::ConstantNull if self.role(instruction.view::<view::Value>().ty) == Role::WithoutNull => {}
                Op::Constant if self.role(instruction.view::<view::Value>().ty) == Role::FloatType => {
                    let view::Constant { ty, id, bits } = instruction.view();
                    let real = self.patch.floats.get(bits.wrapping_sub(FLOAT_STAND_IN) as usize);
                    out.write(Op::Constant, &[&[ty, id, *real.unwrap_or(&bits)]]);
                }
                Op::Capability | Op::ExtInstImport | Op::MemoryModel | Op::EntryPoint | Op::ExecutionMode => {}
                Op::Decorate | Op::MemberDecorate | Op::Variable => {}
                _ => out.copy(instruction),
            }
        }
        for &(class, pointee, id) in &self.pointers {
            out.write(Op::TypePointer, &[&[id, class as u32, pointee]]);
        }
        out
    }

    fn declare_array(&mut self, instruction: Instruction<'_>, patch: &ArrayPatch, out: &mut Section) {
        let view::TypeArray { id, element, .. } = instruction.view();
        if patch.stride.is_some() || self.role(element) == Role::WithoutNull {
            self.roles[id as usize] = Role::WithoutNull;
        }
        if let Some(stride) = patch.stride {
            self.decorations.write(Op::Decorate, &[&[id, Decoration::ArrayStride as u32, stride]]);
        }
        if patch.is_runtime_sized {
            out.write(Op::TypeRuntimeArray, &[&[id, element]]);
        } else {
            out.copy(instruction);
        }
    }

    fn declare_struct(&mut self, instruction: Instruction<'_>, index: usize, out: &mut Section) {
        let view::TypeStruct { id, members: member_types } = instruction.view();
        let patch = self.patch;
        match &patch.structs[index] {
            StructPatch::Image(image) => {
                let &[texel] = member_types else { unreachable!("a placeholder has one member") };
                let (usage, format) = match image.format {
                    Some(format) => (ImageUsage::Storage, format),
                    None => (ImageUsage::Sampled, spirv::ImageFormat::Unknown),
                };
                let shape = [image.dim as u32, image.shadow.into(), image.arrayed.into(), image.multisampled.into()];
                out.write(Op::TypeImage, &[&[self.images[index], texel], &shape, &[usage as u32, format as u32]]);
                if image.format.is_none() {
                    out.write(Op::TypeSampledImage, &[&[id, self.images[index]]]);
                }
                self.roles[id as usize] = Role::WithoutNull;
            }
            StructPatch::Struct { name, is_block, members } => {
                out.copy(instruction);
                self.name(id, name.as_deref());
                if *is_block {
                    self.decorations.write(Op::Decorate, &[&[id, Decoration::Block as u32]]);
                    self.roles[id as usize] = Role::WithoutNull;
                }
                for (member, index) in members.iter().zip(0..) {
                    if let Some(name) = &member.name {
                        self.names.write(Op::MemberName, &[&[id, index], &string(name)]);
                    }
                    self.decorate(Op::MemberDecorate, &[id, index], &member.decorations);
                }
            }
        }
    }

    /// Everything before the names: capabilities, imports, and the entry point with its real model and modes.
    fn preamble(&self, declared: &[Instruction<'_>], interface: &[u32], out: &mut Section) {
        let own = declared.iter().filter_map(|instruction| instruction.try_view());
        let own = own.map(|view::Capability { capability }| capability);
        let mut capabilities: Vec<u32> =
            own.chain(self.patch.capabilities.iter().map(|&capability| capability as u32)).collect();
        capabilities.sort_unstable();
        capabilities.dedup();
        capabilities.iter().for_each(|&capability| out.write(Op::Capability, &[&[capability]]));
        for &instruction in declared {
            match instruction.op() {
                Op::ExtInstImport | Op::MemoryModel => out.copy(instruction),
                Op::EntryPoint => {
                    let view::EntryPoint { function: main, .. } = instruction.view();
                    let model = self.patch.model.expect("lowering sets the model");
                    out.write(Op::EntryPoint, &[&[model as u32, main], &string("main"), interface]);
                    for (mode, operands) in &self.patch.modes {
                        out.write(Op::ExecutionMode, &[&[main, *mode as u32], operands]);
                    }
                    return;
                }
                _ => {}
            }
        }
    }
}
