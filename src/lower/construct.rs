//! Constructors, conversions and swizzles.

use naga::{Expression as Naga, SwizzleComponent};
use smallvec::SmallVec;
use spirv::Op;

use super::stub::Stub;
use super::types::{naga_scalar, vector_size};
use super::{Lowerer, Value};
use crate::arena::Id;
use crate::glsl::fold;
use crate::glsl::tree::Expression;
use crate::glsl::types::Type;
use crate::reflect::ScalarKind;

type Operand = (Value, Type);

impl Lowerer<'_> {
    pub(super) fn compose(&mut self, ty: Type, mut components: Vec<Value>) -> Value {
        if ty.is_matrix() && self.target.workarounds.assign_matrix_columns {
            let matrix = self.assigned_by_parts(ty, &components);
            return self.load_pointer(matrix);
        }
        if self.target.workarounds.simple_struct_arguments {
            for (component, member) in components.iter_mut().zip(self.types.members(ty)) {
                *component = self.through_variable((*component, member.ty));
            }
        }
        let ty = self.naga_type(ty);
        self.add(Naga::Compose { ty, components })
    }

    /// Repeats a scalar to `size` components, and leaves a vector as it is.
    pub(super) fn widened(&mut self, (value, ty): Operand, size: u8) -> Operand {
        match ty {
            Type::Scalar(kind) if size > 1 && kind.is_wide() => {
                (self.compose(Type::Vector(kind, size), vec![value; size.into()]), Type::Vector(kind, size))
            }
            Type::Scalar(kind) if size > 1 => {
                (self.add(Naga::Splat { size: vector_size(size), value }), Type::Vector(kind, size))
            }
            _ => (value, ty),
        }
    }

    pub(super) fn swizzle(&mut self, vector: Value, ty: Type, lanes: &[u8]) -> Value {
        const COMPONENTS: [SwizzleComponent; 4] =
            [SwizzleComponent::X, SwizzleComponent::Y, SwizzleComponent::Z, SwizzleComponent::W];
        match *lanes {
            _ if ty.is_scalar() => self.widened((vector, ty), lanes.len() as u8).0,
            [lane] => self.wide_part((vector, ty), lane.into()).0,
            _ if *lanes == [0, 1, 2, 3][..ty.rows().into()] => vector,
            _ if ty.is_wide() => {
                let parts = lanes.iter().map(|&lane| self.wide_part((vector, ty), lane.into()).0).collect();
                self.compose(Type::Vector(ty.kind().expect("it is a vector"), lanes.len() as u8), parts)
            }
            _ => {
                let pattern = std::array::from_fn(|index| COMPONENTS[usize::from(*lanes.get(index).unwrap_or(&0))]);
                self.add(Naga::Swizzle { size: vector_size(lanes.len() as u8), vector, pattern })
            }
        }
    }

    /// `count` components of a vector, from `first` on.
    pub(super) fn slice(&mut self, (vector, ty): Operand, first: u8, count: u8) -> Operand {
        let lanes = &[0, 1, 2, 3][first.into()..][..count.into()];
        (self.swizzle(vector, ty, lanes), Type::sized(ty.kind().expect("only numbers are sliced"), count))
    }

    /// Converts each component of a scalar or a vector.
    pub(super) fn convert(&mut self, expr: Value, from: Type, to: ScalarKind) -> Value {
        let kind = from.kind().expect("only numbers convert");
        if let Naga::Literal(naga::Literal::I32(known)) = self.builder.function.expressions[expr] {
            return self.filled(Type::Scalar(to), fold::convert(known.cast_unsigned().into(), kind, to));
        }
        match to {
            _ if kind == to => expr,
            _ if kind.is_wide() || to.is_wide() => self.wide_conversion((expr, from), to),
            // naga would clamp first.
            ScalarKind::Int if kind.is_real() => {
                self.instruction(Stub::new(Op::ConvertFToS), from.with_kind(to), &[(expr, from)])
            }
            ScalarKind::Uint if kind.is_real() => {
                self.instruction(Stub::new(Op::ConvertFToU), from.with_kind(to), &[(expr, from)])
            }
            _ => self.add(Naga::As { expr, target: naga_scalar(to) }),
        }
    }

    pub(super) fn construct(&mut self, ty: Type, arguments: &[Id<Expression>]) -> Value {
        let operands: SmallVec<[Operand; 4]> = arguments.iter().map(|&argument| self.operand(argument)).collect();
        match (ty.kind(), &operands[..]) {
            (None, _) => self.compose(ty, operands.iter().map(|operand| operand.0).collect()),
            (Some(kind), &[(value, given @ Type::Scalar(_))]) => {
                let scalar = (self.convert(value, given, kind), Type::Scalar(kind));
                if ty.is_matrix() {
                    self.diagonal_matrix(ty, scalar.0, None)
                } else {
                    self.widened(scalar, ty.rows()).0
                }
            }
            (Some(kind), &[(value, given)]) if ty.is_matrix() && given.is_matrix() => {
                let given = (self.convert(value, given, kind), given.with_kind(kind));
                let one = self.small(Type::Scalar(kind), 1);
                self.diagonal_matrix(ty, one, Some(given))
            }
            (Some(kind), _) => self.fill(ty, kind, &operands),
        }
    }

    /// A matrix with `diagonal` and zeros wherever `given` does not reach.
    fn diagonal_matrix(&mut self, ty: Type, diagonal: Value, given: Option<Operand>) -> Value {
        if let Some((value, _)) = given.filter(|given| (given.1.columns(), given.1.rows()) == (ty.columns(), ty.rows()))
        {
            return value;
        }
        let column_type = self.types.part(ty, 0);
        let scalar = self.types.part(column_type, 0);
        let zero = self.zero(scalar);
        let column = |column: u8| {
            let mut parts = SmallVec::<[Operand; 4]>::new();
            if let Some((matrix, given)) = given.filter(|given| column < given.1.columns()) {
                let whole = self.wide_part((matrix, given), column.into());
                parts.push(self.slice(whole, 0, given.rows().min(ty.rows())));
            }
            let filled = parts.first().map_or(0, |part| part.1.rows());
            parts.extend((filled..ty.rows()).map(|row| (if row == column { diagonal } else { zero }, scalar)));
            self.join(column_type, &parts)
        };
        let columns = (0..ty.columns()).map(column).collect();
        self.compose(ty, columns)
    }

    /// Fills a value, column by column, with its arguments' components in order.
    fn fill(&mut self, ty: Type, kind: ScalarKind, operands: &[Operand]) -> Value {
        let (mut columns, mut parts) = (Vec::new(), SmallVec::<[Operand; 4]>::new());
        let mut filled = 0;
        for &(whole, given) in operands {
            for column in 0..given.columns() {
                let mut taken = 0;
                let vector = match self.types.element(given).filter(|_| given.is_matrix()) {
                    Some(column_type) => (self.part(whole, column.into()), column_type),
                    None => (whole, given),
                };
                while taken < given.rows() && columns.len() < ty.columns().into() {
                    let count = (given.rows() - taken).min(ty.rows() - filled);
                    let (part, part_type) = self.slice(vector, taken, count);
                    parts.push((self.convert(part, part_type, kind), part_type.with_kind(kind)));
                    (taken, filled) = (taken + count, (filled + count) % ty.rows());
                    if filled == 0 {
                        columns.push(self.join(Type::sized(kind, ty.rows()), &std::mem::take(&mut parts)));
                    }
                }
            }
        }
        if ty.is_matrix() { self.compose(ty, columns) } else { columns[0] }
    }

    /// A vector from scalars and vectors that have exactly its components.
    pub(super) fn join(&mut self, ty: Type, parts: &[Operand]) -> Value {
        if let [(whole, _)] = *parts {
            return whole;
        }
        if ty.is_wide() {
            let lanes = parts.iter().flat_map(|&part| (0..part.1.rows()).map(move |lane| (part, lane)));
            let scalars = lanes.map(|((value, given), lane)| self.swizzle(value, given, &[lane])).collect();
            return self.compose(ty, scalars);
        }
        let mut components: Vec<Value> = parts.iter().map(|part| part.0).collect();
        // naga would write a constant composite, which cannot hold a vector.
        if parts.iter().all(|part| self.is_constant(part.0))
            && let Some(index) = parts.iter().position(|part| !part.1.is_scalar())
        {
            let (vector, given) = parts[index];
            let scalars: Vec<Value> = (0..given.rows().into()).map(|lane| self.part(vector, lane)).collect();
            components.splice(index..=index, scalars);
        }
        self.compose(ty, components)
    }
}
