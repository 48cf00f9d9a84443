//! Gives each variable that holds 64-bit numbers, and is seen outside one invocation, a type of 32-bit words. Whatever
//! handles interfaces after the link knows only that type.
//!
//! | Declared | Becomes |
//! |---|---|
//! | `double`, `dvec2` | `uvec2`, `uvec4` |
//! | `dvec3`, `dvec4` | `uvec3[2]`, `uvec4[2]`, which take GL's locations and are captured as GL wants |
//! | A matrix | The vectors of all its columns, in one array |
//! | A block in a buffer, with any but the first row or with an irregular layout | One array of words, since no other type has its layout |

use rustc_hash::FxHashMap;

use super::LinkedStage;
use super::memory::{Memory, Rule};
use crate::Stage;
use crate::arena::Id;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::{Contents, Layout, Member, Type, Types};
use crate::glsl::words::Qualifiers;
use crate::reflect::ScalarKind;

const FOUR_WORDS: Type = Type::Vector(ScalarKind::Uint, 4);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A three-component vector has its third in the second location, whatever the array that feeds it.
    Attribute,
    /// An innermost array is joined with its elements' vectors, so that one `glUniform*` sets it.
    LooseUniform,
    Other,
}

struct Narrower<'a> {
    types: &'a mut Types,
    role: Role,
    /// A few lines can declare a struct with millions of parts.
    structs: FxHashMap<Type, Type>,
}

impl Narrower<'_> {
    /// The vectors that a 64-bit scalar, vector or matrix becomes: their type, and how many.
    fn vectors(&self, ty: Type) -> Option<(Type, u32)> {
        let (vector, count) = ty.data_type()?.in_words()?;
        let is_padded = self.role == Role::Attribute && ty.rows() == 3;
        Some((if is_padded { FOUR_WORDS } else { Type::Vector(ScalarKind::Uint, vector.rows() as u8) }, count))
    }

    fn narrowed(&mut self, ty: Type) -> Type {
        if !self.types.has(ty, Contents::WIDE) {
            return ty;
        }
        if let Some((vector, count)) = self.vectors(ty) {
            return if count == 1 { vector } else { self.types.array(vector, Some(count)) };
        }
        let Some(array) = self.types.as_array(ty) else { return self.narrowed_struct(ty) };
        match self.vectors(array.element).filter(|_| self.role == Role::LooseUniform) {
            Some((vector, count)) => self.types.array(vector, array.len.map(|len| len * count)),
            None => {
                let element = self.narrowed(array.element);
                self.types.array(element, array.len)
            }
        }
    }

    fn narrowed_struct(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.structs.get(&ty) {
            return known;
        }
        let Type::Struct(id) = ty else { unreachable!("nothing else has parts") };
        let (name, is_block, mut members) =
            (self.types[id].name, self.types[id].is_block, self.types[id].members.clone());
        members.iter_mut().for_each(|member| member.ty = self.narrowed(member.ty));
        let narrowed = self.types.structure(name, members, is_block);
        self.structs.insert(ty, narrowed);
        narrowed
    }
}

/// What the one member of a block of words may say of them all.
fn joint_qualifiers(members: &[Member]) -> Qualifiers {
    let each = || members.iter().map(|member| member.qualifiers);
    let of_any = each().fold(Qualifiers::empty(), Qualifiers::union) & (Qualifiers::COHERENT | Qualifiers::VOLATILE);
    each().fold(Qualifiers::all(), Qualifiers::intersection) | of_any
}

impl LinkedStage {
    /// Does nothing to a variable that has been narrowed.
    pub(super) fn narrow(&mut self, storage: Storage) {
        if !self.module.contents.intersects(Contents::NARROWED) {
            return;
        }
        let module = self.module.clone();
        for (id, _) in module.globals.iter().filter(|(_, global)| global.storage == storage) {
            let declared = self.variables[id].ty;
            if self.types.has(declared, Contents::NARROWED) {
                (self.variables[id].ty, self.variables[id].declared) = (self.narrowed_type(id), Some(declared));
            }
        }
    }

    fn narrowed_type(&mut self, id: Id<Global>) -> Type {
        let (ty, storage) = (self.variables[id].ty, self.module.globals[id].storage);
        let contents = self.types.contents(ty);
        let role = match storage {
            Storage::Uniform | Storage::Buffer if contents.is_block_of_words() => {
                let block = self.block_of_words(id);
                return self.types.with_innermost(ty, block);
            }
            Storage::Uniform if !contents.contains(Contents::BLOCK) => Role::LooseUniform,
            Storage::In if self.module.stage == Stage::Vertex => Role::Attribute,
            _ => Role::Other,
        };
        Narrower { types: &mut self.types, role, structs: FxHashMap::default() }.narrowed(ty)
    }

    fn block_of_words(&mut self, id: Id<Global>) -> Type {
        let (global, block) = (&self.module.globals[id], self.types.innermost(self.variables[id].ty));
        let memory = Memory::of_block(global.layout.packing);
        // The elements of an array lie 16 bytes apart in `std140`.
        let element = if memory.rule == Rule::Std430 { Type::UINT } else { FOUR_WORDS };
        let is_sized = global.storage == Storage::Uniform && self.is_live(id);
        let len = is_sized.then(|| memory.extent(&self.types, block).size / memory.extent(&self.types, element).size);
        let words = self.types.array(element, len.map(|len| len as u32));
        let members = self.types.members(block);
        let member = Member {
            name: members[0].name,
            ty: words,
            qualifiers: joint_qualifiers(members),
            layout: Layout::default(),
        };
        self.types.structure(self.module.block_name(global).expect("it is a block"), vec![member], true)
    }

    /// A variable's type as the shader sees it.
    pub(crate) fn declared_type(&self, id: Id<Global>) -> Type {
        self.variables[id].declared.unwrap_or(self.variables[id].ty)
    }
}
