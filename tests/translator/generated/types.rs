//! GLSL's types. A value of any of them is a flat list of 32-bit words, with matrices in columns.

use std::fmt;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Void,
    /// A scalar is a vector of one.
    Vector(Scalar, usize),
    Matrix {
        columns: usize,
        rows: usize,
    },
    Array(Rc<Type>, usize),
    Struct {
        number: usize,
        members: Rc<[Type]>,
    },
}

pub const BOOL: Type = Type::Vector(Scalar::Bool, 1);
pub const INT: Type = Type::Vector(Scalar::Int, 1);
pub const UINT: Type = Type::Vector(Scalar::Uint, 1);
pub const FLOAT: Type = Type::Vector(Scalar::Float, 1);

impl Type {
    /// Its components, columns, elements or members. A scalar has none.
    pub fn parts(&self) -> Vec<Type> {
        match self {
            Type::Void | Type::Vector(_, 1) => Vec::new(),
            Type::Vector(scalar, size) => vec![Type::Vector(*scalar, 1); *size],
            Type::Matrix { columns, rows } => vec![Type::Vector(Scalar::Float, *rows); *columns],
            Type::Array(element, length) => vec![Type::clone(element); *length],
            Type::Struct { members, .. } => members.to_vec(),
        }
    }

    pub fn words(&self) -> usize {
        match self {
            Type::Vector(_, size) => *size,
            other => other.parts().iter().map(Type::words).sum(),
        }
    }

    /// What a vector or a matrix is made of.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Type::Vector(scalar, _) => Some(*scalar),
            Type::Matrix { .. } => Some(Scalar::Float),
            _ => None,
        }
    }

    /// Whether members, indices and swizzles with no repeats lead from this type to `wanted`.
    pub fn holds(&self, wanted: &Type) -> bool {
        match (self, wanted) {
            (Type::Vector(scalar, size), Type::Vector(other, fewer)) => scalar == other && fewer <= size,
            _ => self == wanted || self.parts().iter().any(|part| part.holds(wanted)),
        }
    }

    /// The GLSL for each scalar in the value `path`.
    pub fn scalars_of(&self, path: &str) -> Vec<(Scalar, String)> {
        if let Type::Vector(scalar, 1) = self {
            return vec![(*scalar, path.to_owned())];
        }
        let scalars_of_part = |(index, part): (usize, &Type)| match self {
            Type::Struct { .. } => part.scalars_of(&format!("{path}.m{index}")),
            _ => part.scalars_of(&format!("{path}[{index}]")),
        };
        self.parts().iter().enumerate().flat_map(scalars_of_part).collect()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Void => write!(out, "void"),
            Type::Vector(scalar, 1) => write!(out, "{}", ["bool", "int", "uint", "float"][*scalar as usize]),
            Type::Vector(scalar, size) => write!(out, "{}vec{size}", ["b", "i", "u", ""][*scalar as usize]),
            Type::Matrix { columns, rows } => write!(out, "mat{columns}x{rows}"),
            Type::Struct { number, .. } => write!(out, "S{number}"),
            Type::Array(element, length) => {
                // The outermost length comes first.
                let element = element.to_string();
                let (name, inner_lengths) = element.split_at(element.find('[').unwrap_or(element.len()));
                write!(out, "{name}[{length}]{inner_lengths}")
            }
        }
    }
}
