//! GLSL's types. Equal types compare equal: arrays and structs are interned.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Index;

use rustc_hash::{FxBuildHasher, FxHashMap};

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
    /// The bits of a 64-bit scalar.
    pub const WORD_PAIR: Self = Self::Vector(ScalarKind::Uint, 2);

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

    /// Whether it is a scalar, a vector or a matrix of 64-bit components.
    #[inline]
    pub fn is_wide(self) -> bool {
        self.kind().is_some_and(ScalarKind::is_wide)
    }

    /// The 32-bit words of a scalar, of a vector, or of a matrix's column.
    pub fn column_words(self) -> u8 {
        self.rows() * (1 + u8::from(self.is_wide()))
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
    /// Only SPIR-V gives these two. The first is that of the innermost array.
    pub array_stride: Option<u32>,
    pub matrix_stride: Option<u32>,
    pub xfb_buffer: Option<u32>,
    pub xfb_offset: Option<u32>,
    pub stream: Option<u32>,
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
    tally: Tally,
    depth: u32,
    /// What comes before each member.
    before: Vec<Tally>,
    positions: FxHashMap<Symbol, u32>,
}

/// How many parts of each kind a type has. A few lines can declare a struct with millions, so none is found by a walk.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    /// One of 64 bits counts twice.
    pub components: u64,
    /// Scalars, vectors and columns of matrices. One of more than 16 bytes counts twice.
    pub vectors: u64,
    /// Scalars, vectors, matrices and opaque values.
    pub values: u64,
    /// The same, but a one-dimensional array of them counts once, as in GL's lists.
    pub entries: u64,
    /// Member paths that end in a sampler, an image or a counter. Each is one resource: `s[2].maps[3]` is 2 by 3 samplers.
    pub leaves: u64,
}

impl Tally {
    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            components: operation(self.components, other.components),
            vectors: operation(self.vectors, other.vectors),
            values: operation(self.values, other.values),
            entries: operation(self.entries, other.entries),
            leaves: operation(self.leaves, other.leaves),
        }
    }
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
        /// A number of 64 bits.
        const WIDE = 1 << 12;
        /// A matrix of those, or a vector of more than two.
        const LONG = 1 << 13;
        /// A block with a layout that only SPIR-V can spell.
        const IRREGULAR = 1 << 14;
        /// What the linker turns into 32-bit words.
        const NARROWED = Self::WIDE.bits() | Self::IRREGULAR.bits();
        const OPAQUE = Self::SAMPLER.bits() | Self::IMAGE.bits() | Self::COUNTER.bits();
    }
}

impl Contents {
    /// Whether it is a block that is narrowed to one array of words, if it lies in a buffer.
    pub fn is_block_of_words(self) -> bool {
        self.contains(Self::BLOCK) && self.intersects(Self::LONG | Self::IRREGULAR)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Types {
    arrays: Arena<Array>,
    array_ids: FxHashMap<Array, Id<Array>>,
    structs: Arena<Struct>,
    /// By the hash of their name and members.
    struct_ids: FxHashMap<u64, Vec<Id<Struct>>>,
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
        let hash = FxBuildHasher.hash_one((name, &members));
        let is_same = |old: &Struct| old.name == name && old.members == members && old.is_block == is_block;
        if let Some(&id) = self.struct_ids.get(&hash).into_iter().flatten().find(|&&id| is_same(&self[id])) {
            return Type::Struct(id);
        }
        let own = if is_block { Contents::BLOCK } else { Contents::STRUCT };
        let contents = members.iter().fold(own, |all, member| all | self.contents(member.ty));
        let (mut tally, mut before) = (Tally::default(), Vec::with_capacity(members.len()));
        for member in &members {
            before.push(tally);
            tally = tally.combine(self.tally(member.ty), u64::saturating_add);
        }
        let positions = members.iter().map(|member| member.name).zip(0..).collect();
        let depth = 1 + members.iter().map(|member| self.depth(member.ty)).max().unwrap_or(0);
        let id = self.structs.push(Struct { name, members, is_block, contents, tally, depth, before, positions });
        self.struct_ids.entry(hash).or_default().push(id);
        Type::Struct(id)
    }

    pub fn mark_irregular(&mut self, block: Id<Struct>) {
        self.structs[block].contents |= Contents::IRREGULAR;
    }

    pub fn rename(&mut self, id: Id<Struct>, name: Symbol) {
        self.structs[id].name = name;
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

    /// Which member of a struct or a block has this name.
    pub fn member_named(&self, ty: Type, name: Symbol) -> Option<u32> {
        if let Type::Struct(id) = ty { self[id].positions.get(&name).copied() } else { None }
    }

    /// Every struct and block, each after the types of its members.
    pub fn structs(&self) -> impl Iterator<Item = (Id<Struct>, &Struct)> {
        self.structs.iter()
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
        match ty {
            Type::Struct(id) => self[id].before[index as usize].components as usize,
            _ => self.components(self.part(ty, index)) as usize * index as usize,
        }
    }

    /// How many [leaves](Tally::leaves) come before a part.
    pub fn first_leaf(&self, ty: Type, index: u32) -> usize {
        if let Type::Struct(id) = ty { self[id].before[index as usize].leaves as usize } else { 0 }
    }

    /// The lengths of all arrays on the way to one of a type's [leaves](Tally::leaves).
    pub fn leaf_dimensions(&self, ty: Type, leaf: usize) -> Vec<u32> {
        let mut dimensions: Vec<u32> = self.dimensions(ty).collect();
        if let Type::Struct(id) = self.innermost(ty) {
            let Struct { members, before, .. } = &self[id];
            let index = before.partition_point(|earlier| earlier.leaves <= leaf as u64) - 1;
            dimensions.extend(self.leaf_dimensions(members[index].ty, leaf - before[index].leaves as usize));
        }
        dimensions
    }

    /// How many scalars a value has, counting one of 64 bits twice.
    pub fn components(&self, ty: Type) -> u64 {
        self.tally(ty).components
    }

    /// An unsized array counts as one element.
    pub fn tally(&self, ty: Type) -> Tally {
        match ty {
            Type::Array(id) => {
                let (element, len) = (self[id].element, self[id].len.unwrap_or(1).into());
                let entries = if element.data_type().is_some() { 1 } else { len };
                self.tally(element).combine(
                    Tally { components: len, vectors: len, values: len, entries, leaves: 1 },
                    u64::saturating_mul,
                )
            }
            Type::Struct(id) => self[id].tally,
            _ => Tally {
                components: (ty.column_words() * ty.columns()).into(),
                vectors: (ty.column_words().div_ceil(4) * ty.columns()).into(),
                values: 1,
                entries: 1,
                leaves: self.has(ty, Contents::OPAQUE).into(),
            },
        }
    }

    #[inline]
    pub fn contents(&self, ty: Type) -> Contents {
        let of_kind = |kind| match kind {
            ScalarKind::Bool => Contents::DATA | Contents::BOOL,
            ScalarKind::Int | ScalarKind::Uint => Contents::DATA | Contents::INTEGER,
            ScalarKind::Float => Contents::DATA,
            ScalarKind::Double => Contents::DATA | Contents::DOUBLE | Contents::WIDE,
            ScalarKind::Int64 | ScalarKind::Uint64 => Contents::DATA | Contents::INTEGER | Contents::WIDE,
        };
        match ty {
            Type::Error | Type::Void => Contents::empty(),
            Type::Vector(kind, 3..) if kind.is_wide() => of_kind(kind) | Contents::LONG,
            Type::Matrix { scalar, .. } if scalar.is_wide() => of_kind(scalar) | Contents::MATRIX | Contents::LONG,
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

    /// The 32-bit words in the widest of a type's scalars.
    pub fn words_a_scalar(&self, ty: Type) -> u32 {
        if self.has(ty, Contents::WIDE) { 2 } else { 1 }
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

    /// The type as a shader spells it, with an absurdly long name cut short.
    pub fn display<'a>(&'a self, ty: Type, names: &'a Names) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            match self.innermost(ty) {
                Type::Struct(id) if self[id].name == Symbol::EMPTY => f.write_str("struct")?,
                Type::Struct(id) => write!(f, "{:.256}", &names[self[id].name])?,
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
