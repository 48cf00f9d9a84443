//! Generic signatures such as `genType mix(genType, genType, float)`, and their instances.

use smallvec::SmallVec;

use super::BuiltinFunction;
use crate::Stages;
use crate::glsl::language::Availability;
use crate::glsl::types::Type;
use crate::reflect::ScalarKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Void,
    Counter,
    Fixed(u8),
    /// One to four components, the same throughout the signature.
    Generic,
    /// Two to four components, likewise.
    Vector,
    /// The first argument's shape, which must be a matrix.
    Matrix,
    Square,
    Transposed,
    /// The second argument's shape, which must be a vector.
    SecondVector,
    /// As many rows as the first argument and columns as the second.
    Outer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    In,
    Out,
    /// A buffer or shared variable itself.
    Memory,
    /// A fragment input itself.
    Interpolant,
    Constant,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub shape: Shape,
    /// None for the kind that the signature is instantiated with.
    pub kind: Option<ScalarKind>,
    pub passing: Passing,
}

impl Slot {
    pub const fn new(shape: Shape, kind: Option<ScalarKind>) -> Self {
        Self { shape, kind, passing: Passing::In }
    }

    pub const fn passed(self, passing: Passing) -> Self {
        Self { passing, ..self }
    }
}

#[derive(Debug)]
pub(crate) struct Signature {
    pub function: BuiltinFunction,
    pub result: Slot,
    pub parameters: &'static [Slot],
    pub kinds: &'static [ScalarKind],
    pub needs: Availability,
    pub stages: Stages,
}

pub(crate) type ParameterTypes = SmallVec<[Type; 6]>;

impl Signature {
    /// The result and parameter types for components of `kind`, in the shape that the arguments have.
    pub fn instantiate(&self, kind: ScalarKind, arguments: &[Type]) -> Option<(Type, ParameterTypes)> {
        if arguments.len() != self.parameters.len() {
            return None;
        }
        let generic = self.parameters.iter().position(|slot| matches!(slot.shape, Shape::Generic | Shape::Vector));
        let size = generic.map_or(1, |index| arguments[index].rows());
        let instance = |slot: &Slot| {
            let scalar = slot.kind.unwrap_or(kind);
            let first_matrix = || arguments[0].is_matrix().then(|| (arguments[0].columns(), arguments[0].rows()));
            let (columns, rows) = match slot.shape {
                Shape::Void => return Some(Type::Void),
                Shape::Counter => return Some(Type::Counter),
                Shape::Fixed(size) => return Some(Type::sized(scalar, size)),
                Shape::Generic => return Some(Type::sized(scalar, size)),
                Shape::Vector => return (size > 1).then_some(Type::Vector(scalar, size)),
                Shape::SecondVector => {
                    return (arguments[1].rows() > 1).then(|| Type::Vector(scalar, arguments[1].rows()));
                }
                Shape::Matrix => first_matrix()?,
                Shape::Square => first_matrix().filter(|(columns, rows)| columns == rows)?,
                Shape::Transposed => first_matrix().map(|(columns, rows)| (rows, columns))?,
                Shape::Outer => (arguments[1].rows(), size),
            };
            Some(Type::Matrix { scalar, columns, rows })
        };
        let mut parameters = ParameterTypes::new();
        for slot in self.parameters {
            parameters.push(instance(slot)?);
        }
        Some((instance(&self.result)?, parameters))
    }
}
