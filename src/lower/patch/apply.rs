//! Applies a [`Patch`] to naga's module: this file the declarations, `code` the functions.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, StorageClass};

use super::{Decorations, FLOAT_STAND_IN, ImageType, Patch, StructPatch};
use crate::spirv::words::{HEADER_WORDS, Instruction, Instructions, Section, string};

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
        let bound = words[3];
        let mut rewrite = Rewrite {
            patch: self,
            roles: vec![Role::Other; bound as usize],
            next_id: bound,
            glsl_std: 0,
            images: Vec::new(),
            pointers: Vec::new(),
            pointer_ids: FxHashMap::default(),
            names: Section::default(),
            decorations: Section::default(),
            code: Section(Vec::with_capacity(words.len())),
        };
        let mut rest = Instructions(&words[HEADER_WORDS..]);
        let mut declared = Vec::new();
        while let Some(instruction) = rest.clone().next().filter(|instruction| instruction.op() != Op::Function) {
            declared.push(instruction);
            rest.next();
        }
        let (globals, interface) = rewrite.survey(&declared);
        rewrite.functions(rest);
        let declarations = rewrite.declarations(&declared);
        let mut module = Section(Vec::with_capacity(words.len() + rewrite.names.0.len() + rewrite.decorations.0.len()));
        module.0.extend([words[0], words[1], words[2], rewrite.next_id, 0]);
        rewrite.preamble(&declared, &interface, &mut module);
        for section in [rewrite.names, rewrite.decorations, declarations, globals, rewrite.code] {
            module.0.extend(section.0);
        }
        module.0
    }
}

impl Rewrite<'_> {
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
            let words = instruction.0;
            if matches!(instruction.op(), Op::TypeStruct | Op::TypeArray) {
                if self.patch.large_types.contains(&aggregates) {
                    self.roles[words[1] as usize] = Role::WithoutNull;
                }
                aggregates += 1;
            }
            let (id, role) = match instruction.op() {
                Op::ExtInstImport => {
                    self.glsl_std = words[1];
                    continue;
                }
                Op::TypeStruct => {
                    let is_sampler = matches!(
                        self.patch.structs[self.images.len()],
                        StructPatch::Image(ImageType { format: None, .. })
                    );
                    let image = if is_sampler { self.fresh_id() } else { words[1] };
                    self.images.push(image);
                    continue;
                }
                Op::TypeFloat => (words[1], Role::FloatType),
                Op::TypePointer if words[2] == StorageClass::Private as u32 => {
                    (words[1], Role::Optional { pointee: words[3], is_used: false })
                }
                Op::TypeFunction => (words[1], Role::Optional { pointee: 0, is_used: false }),
                Op::ConstantNull => {
                    (words[2], Role::Null { is_declared: self.roles[words[1] as usize] != Role::WithoutNull })
                }
                Op::Variable => {
                    let (id, patch) = (words[2], patches.next().expect("every global has a patch"));
                    let ty = self.retyped(words[1], patch.class);
                    let is_initialized =
                        patch.is_initialized && self.roles[words[4] as usize] != Role::Null { is_declared: false };
                    let initializer = if is_initialized { &words[4..] } else { &[] };
                    globals.write(Op::Variable, &[&[ty, id, patch.class as u32], initializer]);
                    self.name(id, patch.name.as_deref());
                    self.decorate(Op::Decorate, &[id], &patch.decorations);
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

    /// The types and constants.
    fn declarations(&mut self, declared: &[Instruction<'_>]) -> Section {
        let mut out = Section::default();
        let (mut structs, mut arrays) = (0.., self.patch.arrays.iter());
        for &instruction in declared {
            let words = instruction.0;
            let role = |index: usize| self.roles[words[index] as usize];
            match instruction.op() {
                Op::TypeStruct => {
                    self.declare_struct(instruction, structs.next().expect("the range is endless"), &mut out)
                }
                Op::TypeArray => {
                    let patch = arrays.next().expect("every array has a patch");
                    if patch.stride.is_some() || role(2) == Role::WithoutNull {
                        self.roles[words[1] as usize] = Role::WithoutNull;
                    }
                    if let Some(stride) = patch.stride {
                        self.decorations.write(Op::Decorate, &[&[words[1], Decoration::ArrayStride as u32, stride]]);
                    }
                    if patch.is_runtime_sized {
                        out.write(Op::TypeRuntimeArray, &[&words[1..3]])
                    } else {
                        out.copy(instruction)
                    }
                }
                Op::TypePointer | Op::TypeFunction if matches!(role(1), Role::Optional { is_used: false, .. }) => {}
                Op::ConstantNull if role(1) == Role::WithoutNull => {}
                Op::Constant if role(1) == Role::FloatType => {
                    let real = self.patch.floats.get(words[3].wrapping_sub(FLOAT_STAND_IN) as usize);
                    out.write(Op::Constant, &[&words[1..3], &[*real.unwrap_or(&words[3])]]);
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

    fn declare_struct(&mut self, instruction: Instruction<'_>, index: usize, out: &mut Section) {
        let (id, patch) = (instruction.0[1], self.patch);
        match &patch.structs[index] {
            StructPatch::Image(image) => {
                let (usage, format) = image.format.map_or((1, spirv::ImageFormat::Unknown), |format| (2, format));
                let shape = [image.dim as u32, image.shadow.into(), image.arrayed.into(), image.multisampled.into()];
                out.write(Op::TypeImage, &[&[self.images[index], instruction.0[2]], &shape, &[usage, format as u32]]);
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
        let own = declared
            .iter()
            .filter(|instruction| instruction.op() == Op::Capability)
            .map(|instruction| instruction.0[1]);
        let mut capabilities: Vec<u32> =
            own.chain(self.patch.capabilities.iter().map(|&capability| capability as u32)).collect();
        capabilities.sort_unstable();
        capabilities.dedup();
        capabilities.iter().for_each(|&capability| out.write(Op::Capability, &[&[capability]]));
        for &instruction in declared {
            match instruction.op() {
                Op::ExtInstImport | Op::MemoryModel => out.copy(instruction),
                Op::EntryPoint => {
                    let (model, main) = (self.patch.model.expect("lowering sets the model"), instruction.0[2]);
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
