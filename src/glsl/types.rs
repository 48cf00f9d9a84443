//! GLSL's types. Equal types compare equal: arrays and structs are interned.

use std::fmt;
use std::ops::Index;

use rustc_hash::FxHashMap;

use super::names::{Names, Symbol};
use super::words::Qualifiers;
use crate::arena::{Arena, Id};
use crate::reflect::{DataType, ImageFormat, ScalarKind, TextureShape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// Of something already reported; it goes with anything, so that one fault is one error.
    Error,
    Void,
    Scalar(ScalarKind),
    Vector(ScalarKind, u8),
    Matrix {
        scalar: ScalarKind,
        columns: u8,
        rows: u8,
    },
    Sampler(TextureShape),
    Image(TextureShape),
    Counter,
    Array(Id<Array>),
    Struct(Id<Struct>),
}

impl Type {
    pub const BOOL: Self = Self::Scalar(ScalarKind::Bool);
    pub const INT: Self = Self::Scalar(ScalarKind::Int);
    pub const UINT: Self = Self::Scalar(ScalarKind::Uint);
    pub const FLOAT: Self = Self::Scalar(ScalarKind::Float);
    pub const VEC4: Self = Self::Vector(ScalarKind::Float, 4);

    /// A vector, or a scalar if `size` is 1.
    pub const fn sized(kind: ScalarKind, size: u8) -> Self {
        if size == 1 { Self::Scalar(kind) } else { Self::Vector(kind, size) }
    }

    /// The kind of a scalar's, vector's or matrix's components.
    pub fn kind(self) -> Option<ScalarKind> {
        match self {
            Self::Scalar(kind) | Self::Vector(kind, _) | Self::Matrix { scalar: kind, .. } => Some(kind),
            _ => None,
        }
    }

    pub fn with_kind(self, kind: ScalarKind) -> Self {
        match self {
            Self::Matrix { columns, rows, .. } => Self::Matrix { scalar: kind, columns, rows },
            _ => Self::sized(kind, self.rows()),
        }
    }

    pub fn rows(self) -> u8 {
        match self {
            Self::Vector(_, rows) | Self::Matrix { rows, .. } => rows,
            _ => 1,
        }
    }

    pub fn columns(self) -> u8 {
        match self {
            Self::Matrix { columns, .. } => columns,
            _ => 1,
        }
    }

    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Scalar(_))
    }

    pub fn is_matrix(self) -> bool {
        matches!(self, Self::Matrix { .. })
    }

    pub fn is_array(self) -> bool {
        matches!(self, Self::Array(_))
    }

    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Sampler(_) | Self::Image(_) | Self::Counter)
    }

    pub fn data_type(self) -> Option<DataType> {
        Some(match self {
            Self::Scalar(kind) => DataType::Scalar(kind),
            Self::Vector(kind, size) => DataType::Vector(kind, size),
            Self::Matrix { scalar, columns, rows } => DataType::Matrix { scalar, columns, rows },
            Self::Sampler(shape) => DataType::Sampler(shape),
            Self::Image(shape) => DataType::Image(shape),
            Self::Counter => DataType::AtomicCounter,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Array {
    pub element: Type,
    /// None until a use, the linker or a buffer gives it one.
    pub len: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Packing {
    Shared,
    Packed,
    Std140,
    Std430,
}

/// What `layout(...)` says of a variable, a block or a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub location: Option<u32>,
    pub component: Option<u32>,
    pub index: Option<u32>,
    pub binding: Option<u32>,
    pub offset: Option<u32>,
    pub align: Option<u32>,
    pub xfb_buffer: Option<u32>,
    pub xfb_offset: Option<u32>,
    pub packing: Option<Packing>,
    pub row_major: Option<bool>,
    pub format: Option<ImageFormat>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Member {
    pub name: Symbol,
    pub ty: Type,
    /// A block's members have its qualifiers and layout too.
    pub qualifiers: Qualifiers,
    pub layout: Layout,
}

#[derive(Clone, Debug)]
pub(crate) struct Struct {
    pub name: Symbol,
    pub members: Vec<Member>,
    pub is_block: bool,
    contents: Contents,
    components: u64,
    depth: u32,
}

bitflags::bitflags! {
    /// What a type is, or has somewhere inside.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Contents: u16 {
        const BOOL = 1;
        const INTEGER = 1 << 1;
        const DOUBLE = 1 << 2;
        const MATRIX = 1 << 3;
        const SAMPLER = 1 << 4;
        const IMAGE = 1 << 5;
        const COUNTER = 1 << 6;
        const ARRAY = 1 << 7;
        const UNSIZED = 1 << 8;
        const STRUCT = 1 << 9;
        const BLOCK = 1 << 10;
        /// Anything that is not opaque.
        const DATA = 1 << 11;
        const OPAQUE = Self::SAMPLER.bits() | Self::IMAGE.bits() | Self::COUNTER.bits();
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Types {
    arrays: Arena<Array>,
    array_ids: FxHashMap<Array, Id<Array>>,
    structs: Arena<Struct>,
    structs_named: FxHashMap<Symbol, Vec<Id<Struct>>>,
}

impl Index<Id<Array>> for Types {
    type Output = Array;

    fn index(&self, id: Id<Array>) -> &Array {
        &self.arrays[id]
    }
}

impl Index<Id<Struct>> for Types {
    type Output = Struct;

    fn index(&self, id: Id<Struct>) -> &Struct {
        &self.structs[id]
    }
}

impl Types {
    pub fn array(&mut self, element: Type, len: Option<u32>) -> Type {
        if element == Type::Error {
            return element;
        }
        let array = Array { element, len };
        Type::Array(*self.array_ids.entry(array).or_insert_with(|| self.arrays.push(array)))
    }

    pub fn structure(&mut self, name: Symbol, members: Vec<Member>, is_block: bool) -> Type {
        let mut namesakes = self.structs_named.get(&name).into_iter().flatten();
        if let Some(&id) = namesakes.find(|&&id| self[id].members == members && self[id].is_block == is_block) {
            return Type::Struct(id);
        }
        let own = if is_block { Contents::BLOCK } else { Contents::STRUCT };
        let contents = members.iter().fold(own, |all, member| all | self.contents(member.ty));
        let components = members.iter().fold(0u64, |sum, member| sum.saturating_add(self.components(member.ty)));
        let depth = 1 + members.iter().map(|member| self.depth(member.ty)).max().unwrap_or(0);
        let id = self.structs.push(Struct { name, members, is_block, contents, components, depth });
        self.structs_named.entry(name).or_default().push(id);
        Type::Struct(id)
    }

    pub fn as_array(&self, ty: Type) -> Option<Array> {
        if let Type::Array(id) = ty { Some(self[id]) } else { None }
    }

    pub fn is_unsized(&self, ty: Type) -> bool {
        self.as_array(ty).is_some_and(|array| array.len.is_none())
    }

    /// The members of a struct or a block; none for any other type.
    pub fn members(&self, ty: Type) -> &[Member] {
        if let Type::Struct(id) = ty { &self[id].members } else { &[] }
    }

    /// The type without its array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Type::Array(id) = ty {
            ty = self[id].element;
        }
        ty
    }

    /// The array dimensions, outermost first. An unsized one counts as 1.
    pub fn dimensions(&self, ty: Type) -> impl Iterator<Item = u32> {
        let arrays = std::iter::successors(self.as_array(ty), |array| self.as_array(array.element));
        arrays.map(|array| array.len.unwrap_or(1))
    }

    /// What indexing gives: an array's element, a matrix's column or a vector's component.
    pub fn element(&self, ty: Type) -> Option<Type> {
        match ty {
            Type::Array(id) => Some(self[id].element),
            Type::Matrix { scalar, rows, .. } => Some(Type::Vector(scalar, rows)),
            Type::Vector(kind, _) => Some(Type::Scalar(kind)),
            _ => None,
        }
    }

    /// How many elements, columns, components or members a type has directly.
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match ty {
            Type::Array(id) => self[id].len,
            Type::Struct(id) => Some(self[id].members.len() as u32),
            Type::Matrix { columns: count, .. } | Type::Vector(_, count) => Some(count.into()),
            _ => None,
        }
    }

    /// The type of one element, column, component or member.
    pub fn part(&self, ty: Type, index: u32) -> Type {
        self.element(ty).unwrap_or_else(|| self.members(ty)[index as usize].ty)
    }

    /// How many scalars come before a part.
    pub fn part_offset(&self, ty: Type, index: u32) -> usize {
        match self.element(ty) {
            Some(element) => self.components(element) as usize * index as usize,
            None => self.members(ty)[..index as usize].iter().map(|member| self.components(member.ty) as usize).sum(),
        }
    }

    /// How many scalars a value has.
    pub fn components(&self, ty: Type) -> u64 {
        match ty {
            Type::Array(id) => self.components(self[id].element).saturating_mul(self[id].len.unwrap_or(1).into()),
            Type::Struct(id) => self[id].components,
            _ => u64::from(ty.rows() * ty.columns()),
        }
    }

    #[inline]
    pub fn contents(&self, ty: Type) -> Contents {
        let of_kind = |kind| match kind {
            ScalarKind::Bool => Contents::DATA | Contents::BOOL,
            ScalarKind::Int | ScalarKind::Uint => Contents::DATA | Contents::INTEGER,
            ScalarKind::Float => Contents::DATA,
            ScalarKind::Double => Contents::DATA | Contents::DOUBLE,
        };
        match ty {
            Type::Error | Type::Void => Contents::empty(),
            Type::Scalar(kind) | Type::Vector(kind, _) => of_kind(kind),
            Type::Matrix { scalar, .. } => of_kind(scalar) | Contents::MATRIX,
            Type::Sampler(_) => Contents::SAMPLER,
            Type::Image(_) => Contents::IMAGE,
            Type::Counter => Contents::COUNTER,
            Type::Array(id) if self[id].len.is_none() => {
                Contents::ARRAY | Contents::UNSIZED | self.contents(self[id].element)
            }
            Type::Array(id) => Contents::ARRAY | self.contents(self[id].element),
            Type::Struct(id) => self[id].contents,
        }
    }

    #[inline]
    pub fn has(&self, ty: Type, any_of: Contents) -> bool {
        self.contents(ty).intersects(any_of)
    }

    /// How many arrays and structs deep a type is.
    pub fn depth(&self, ty: Type) -> u32 {
        match ty {
            Type::Array(id) => 1 + self.depth(self[id].element),
            Type::Struct(id) => self[id].depth,
            _ => 0,
        }
    }

    /// The type that two declarations of one variable describe, if either leaves out only an array's size.
    pub fn unify(&self, a: Type, b: Type) -> Option<Type> {
        match (self.as_array(a), self.as_array(b)) {
            (Some(first), Some(second)) if first.len.is_none() || second.len.is_none() || first.len == second.len => {
                let element = self.unify(first.element, second.element)?;
                Some(if first.element == element && (first.len.is_some() || second.element != element) { a } else { b })
            }
            _ => (a == b).then_some(a),
        }
    }

    /// The same arrays around another innermost type.
    pub fn with_innermost(&mut self, ty: Type, innermost: Type) -> Type {
        let Some(array) = self.as_array(ty) else { return innermost };
        let element = self.with_innermost(array.element, innermost);
        self.array(element, array.len)
    }

    /// The type as a shader spells it.
    pub fn display<'a>(&'a self, ty: Type, names: &'a Names) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            match self.innermost(ty) {
                Type::Struct(id) if self[id].name == Symbol::EMPTY => f.write_str("struct")?,
                Type::Struct(id) => f.write_str(&names[self[id].name])?,
                Type::Void => f.write_str("void")?,
                base => base.data_type().map_or(Ok(()), |data| write!(f, "{data}"))?,
            }
            let mut arrays = std::iter::successors(self.as_array(ty), |array| self.as_array(array.element));
            arrays.try_for_each(|array| match array.len {
                Some(len) => write!(f, "[{len}]"),
                None => f.write_str("[]"),
            })
        })
    }
}
