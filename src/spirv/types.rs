//! Typed views of types, constants and global variables.

use rustc_hash::FxHashSet;
use spirv::{Decoration, Op, StorageClass};

use super::{Handle, Id, Module, Section, operands};

/// What the passes need to know of a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Int {
        bits: u32,
        signed: bool,
    },
    Float {
        bits: u32,
    },
    Vector {
        component: Id,
        size: u32,
    },
    Matrix {
        column: Id,
        columns: u32,
    },
    Array {
        element: Id,
        length: Length,
    },
    Struct(Vec<Id>),
    Pointer {
        pointee: Id,
    },
    /// An image, a sampler, both together, or an acceleration structure.
    Opaque,
    Other,
}

/// The length of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Length {
    Known(u32),
    /// A specialization constant.
    Specialized(Id),
    Runtime,
}

/// A global variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub(crate) id: Id,
    pub(crate) at: Handle,
    pub(crate) class: StorageClass,
    /// The type of what it holds.
    pub(crate) ty: Id,
}

impl Variable {
    /// Whether its storage class is one that descriptors fill.
    pub(crate) fn is_bound(self) -> bool {
        matches!(self.class, StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer)
    }
}

impl Module {
    pub(crate) fn ty(&self, id: Id) -> Type {
        let Some(declaration) = self.definition(id) else { return Type::Other };
        match declaration.op {
            Op::TypeInt => {
                let operands::TypeInt { bits, signed } = declaration.view();
                Type::Int { bits, signed }
            }
            Op::TypeFloat => Type::Float { bits: declaration.view::<operands::TypeFloat>().bits },
            Op::TypeVector => {
                let operands::TypeVector { component, size } = declaration.view();
                Type::Vector { component, size }
            }
            Op::TypeMatrix => {
                let operands::TypeMatrix { column, columns } = declaration.view();
                Type::Matrix { column, columns }
            }
            Op::TypeArray => {
                let operands::TypeArray { element, length } = declaration.view();
                let length = self.integer(length).map_or(Length::Specialized(length), Length::Known);
                Type::Array { element, length }
            }
            Op::TypeRuntimeArray => {
                let operands::TypeRuntimeArray { element } = declaration.view();
                Type::Array { element, length: Length::Runtime }
            }
            Op::TypeStruct => {
                let operands::TypeStruct { members } = declaration.view();
                Type::Struct(members.iter().copied().map(Id).collect())
            }
            Op::TypePointer => Type::Pointer { pointee: declaration.view::<operands::TypePointer>().pointee },
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR => Type::Opaque,
            _ => Type::Other,
        }
    }

    pub(crate) fn type_of(&self, value: Id) -> Option<Id> {
        self.definition(value)?.result_type
    }

    /// The type that a pointer value points to.
    pub(crate) fn pointee(&self, pointer: Id) -> Option<Id> {
        match self.ty(self.type_of(pointer)?) {
            Type::Pointer { pointee } => Some(pointee),
            _ => None,
        }
    }

    /// The value of an integer constant of any width, if 32 bits hold it.
    pub(crate) fn integer(&self, id: Id) -> Option<u32> {
        let mut constant = self.definition(id)?;
        // DXC's `NonUniformResourceIndex` and glslang's `nonuniformEXT` copy even a constant.
        if let Some(operands::CopyObject { source }) = constant.try_view() {
            constant = self.definition(source)?;
        }
        if self.definition(constant.result_type?)?.op != Op::TypeInt {
            return None;
        }
        match constant.try_view() {
            Some(operands::Constant { words: &[value] | &[value, 0] }) => Some(value),
            None if constant.op == Op::ConstantNull => Some(0),
            _ => None,
        }
    }

    /// An array's lengths, outermost first, and its innermost element. Any other type has no lengths.
    pub(crate) fn dimensions(&self, mut ty: Id) -> (Vec<Length>, Id) {
        let mut lengths = Vec::new();
        while let Type::Array { element, length } = self.ty(ty) {
            lengths.push(length);
            ty = element;
        }
        (lengths, ty)
    }

    /// A type and all the types within it, each once.
    pub(crate) fn types_within(&self, ty: Id) -> Vec<Id> {
        let mut seen = FxHashSet::from_iter([ty]);
        let mut found = vec![ty];
        let mut done = 0;
        while let Some(&outer) = found.get(done) {
            let parts = match self.ty(outer) {
                Type::Vector { component: part, .. } | Type::Matrix { column: part, .. } => vec![part],
                Type::Array { element, .. } => vec![element],
                Type::Struct(members) => members,
                _ => Vec::new(),
            };
            found.extend(parts.into_iter().filter(|&part| seen.insert(part)));
            done += 1;
        }
        found
    }

    /// The width of an integer or a float.
    pub(crate) fn bits(&self, scalar: Id) -> Option<u32> {
        match self.ty(scalar) {
            Type::Int { bits, .. } | Type::Float { bits } => Some(bits),
            _ => None,
        }
    }

    /// Whether a type is the struct of an interface, uniform or storage block.
    pub(crate) fn is_block(&self, ty: Id) -> bool {
        self.annotations(ty).any(|annotation| annotation.is_any(&[Decoration::Block, Decoration::BufferBlock]))
    }

    /// Whether one descriptor holds a value of this type.
    pub(crate) fn is_resource(&self, ty: Id) -> bool {
        match self.ty(ty) {
            Type::Opaque => true,
            Type::Struct(_) => self.is_block(ty),
            _ => false,
        }
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable> {
        self.section(Section::Globals).filter_map(|(at, declaration)| {
            let operands::Variable { class, .. } = declaration.try_view()?;
            let id = declaration.result?;
            Some(Variable { id, at, class: StorageClass::from_u32(class)?, ty: self.pointee(id)? })
        })
    }

    pub(crate) fn has_initializer(&self, variable: Variable) -> bool {
        !self[variable.at].view::<operands::Variable>().initializer.is_empty()
    }

    /// How a message refers to a variable: by its own name or, if it has none, its block's.
    pub(crate) fn describe_variable(&self, variable: Variable) -> String {
        let block = self.dimensions(variable.ty).1;
        let named = [variable.id, block].into_iter().find(|&id| self.name(id).is_some());
        self.describe(named.unwrap_or(variable.id))
    }
}
