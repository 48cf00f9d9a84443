//! How values lie in buffers: std140 and std430.

use crate::glsl::types::{Member, Packing, Type, Types};
use crate::reflect::{MemoryLayout, ScalarKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rule {
    /// Also for `shared` and `packed`.
    Std140,
    Std430,
    /// The block of loose uniforms: std140, of the [narrowed](super::narrow) types.
    Loose,
}

/// A rule, and the matrix order that holds where it is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Memory {
    pub rule: Rule,
    pub row_major: bool,
}

/// In bytes, which a type within the limits cannot overflow.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub size: u64,
    pub align: u64,
}

impl Memory {
    pub const LOOSE: Self = Self { rule: Rule::Loose, row_major: false };

    pub fn of_block(packing: Option<Packing>) -> Self {
        Self { rule: if packing == Some(Packing::Std430) { Rule::Std430 } else { Rule::Std140 }, row_major: false }
    }

    pub fn of_member(self, member: &Member) -> Self {
        Self { row_major: self.row_major || member.layout.row_major == Some(true), ..self }
    }

    fn vector(self, kind: ScalarKind, components: u8) -> Extent {
        if self.rule == Rule::Loose && kind.is_wide() && components > 2 {
            return Extent { size: 32, align: 16 };
        }
        let scalar = 4 * u64::from(kind.words());
        Extent { size: scalar * u64::from(components), align: scalar * u64::from(components.next_power_of_two()) }
    }

    /// An array's element or a struct, rounded up as the rule wants.
    fn padded(self, extent: Extent) -> Extent {
        let align = if self.rule == Rule::Std430 { extent.align } else { extent.align.max(16) };
        Extent { size: extent.size.next_multiple_of(align), align }
    }

    /// An unsized array counts as one element.
    pub fn extent(self, types: &Types, ty: Type) -> Extent {
        let repeated =
            |element: Extent, count: u64| Extent { size: self.padded(element).size * count, ..self.padded(element) };
        match ty {
            Type::Array(id) => repeated(self.extent(types, types[id].element), types[id].len.unwrap_or(1).into()),
            Type::Matrix { scalar, columns, rows } if self.row_major => {
                repeated(self.vector(scalar, columns), rows.into())
            }
            Type::Matrix { scalar, columns, rows } => repeated(self.vector(scalar, rows), columns.into()),
            Type::Struct(id) => self.struct_extent(types, &types[id].members),
            // A sampler among a struct's data leaves one unused word.
            _ => self.vector(ty.kind().unwrap_or(ScalarKind::Uint), ty.rows()),
        }
    }

    pub fn struct_extent(self, types: &Types, members: &[Member]) -> Extent {
        self.lay_out(types, members, |_| {})
    }

    fn lay_out(self, types: &Types, members: &[Member], mut place: impl FnMut(u32)) -> Extent {
        let mut whole = Extent { size: 0, align: 4 };
        for member in members {
            let extent = self.of_member(member).extent(types, member.ty);
            let align = extent.align.max(member.layout.align.unwrap_or(1).into());
            let offset = member.layout.offset.map_or(whole.size, u64::from).next_multiple_of(align);
            place(offset as u32);
            whole = Extent { size: offset + extent.size, align: whole.align.max(extent.align) };
        }
        self.padded(whole)
    }

    pub fn member_offsets(self, types: &Types, members: &[Member]) -> Vec<u32> {
        let mut offsets = Vec::with_capacity(members.len());
        self.lay_out(types, members, |offset| offsets.push(offset));
        offsets
    }

    pub fn array_stride(self, types: &Types, element: Type) -> u32 {
        self.padded(self.extent(types, element)).size as u32
    }

    /// Of a matrix, or of the matrices in an array.
    pub fn matrix_stride(self, types: &Types, ty: Type) -> Option<u32> {
        let Type::Matrix { scalar, columns, rows } = types.innermost(ty) else { return None };
        Some(self.padded(self.vector(scalar, if self.row_major { columns } else { rows })).size as u32)
    }

    pub fn reflect(self, types: &Types, ty: Type, offset: u32) -> MemoryLayout {
        let matrix_stride = self.matrix_stride(types, ty);
        MemoryLayout {
            offset,
            array_stride: types.as_array(ty).map_or(0, |array| self.array_stride(types, array.element)),
            matrix_stride: matrix_stride.unwrap_or(0),
            row_major: self.row_major && matrix_stride.is_some(),
        }
    }
}
