//! How values lie in buffers: std140 and std430.

use crate::glsl::types::{Layout, Member, Packing, Type, Types};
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
    /// Those that SPIR-V has given the member at hand, in place of the rule's.
    array_stride: Option<u32>,
    matrix_stride: Option<u32>,
}

/// In bytes, which a type within the limits cannot overflow.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub size: u64,
    pub align: u64,
}

impl Memory {
    pub const LOOSE: Self = Self::of_rule(Rule::Loose);

    pub const fn of_rule(rule: Rule) -> Self {
        Self { rule, row_major: false, array_stride: None, matrix_stride: None }
    }

    pub fn of_block(packing: Option<Packing>) -> Self {
        Self::of_rule(if packing == Some(Packing::Std430) { Rule::Std430 } else { Rule::Std140 })
    }

    pub fn of_member(self, member: &Member) -> Self {
        let Layout { row_major, array_stride, matrix_stride, .. } = self.layout_of(member);
        Self { row_major: self.row_major || row_major == Some(true), array_stride, matrix_stride, ..self }
    }

    /// A struct from SPIR-V has layouts, which mean nothing outside a block.
    fn layout_of(self, member: &Member) -> Layout {
        if self.rule == Rule::Loose { Layout::default() } else { member.layout }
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
        let repeated = |element: Extent, count: u64, stride: Option<u32>| {
            let last = self.padded(element);
            Extent { size: stride.map_or(last.size, u64::from) * (count - 1) + last.size, ..last }
        };
        match ty {
            Type::Array(_) => {
                let count = types.dimensions(ty).map(u64::from).product();
                repeated(self.extent(types, types.innermost(ty)), count, self.array_stride)
            }
            Type::Matrix { scalar, columns, rows } if self.row_major => {
                repeated(self.vector(scalar, columns), rows.into(), self.matrix_stride)
            }
            Type::Matrix { scalar, columns, rows } => {
                repeated(self.vector(scalar, rows), columns.into(), self.matrix_stride)
            }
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
            let align = extent.align.max(self.layout_of(member).align.unwrap_or(1).into());
            let offset = self.layout_of(member).offset.map_or(whole.size, u64::from).next_multiple_of(align);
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
        match self.array_stride {
            Some(stride) => types.dimensions(element).fold(stride, u32::saturating_mul),
            None => self.padded(self.extent(types, element)).size as u32,
        }
    }

    /// Of a matrix, or of the matrices in an array.
    pub fn matrix_stride(self, types: &Types, ty: Type) -> Option<u32> {
        let Type::Matrix { scalar, columns, rows } = types.innermost(ty) else { return None };
        let by_rule = self.padded(self.vector(scalar, if self.row_major { columns } else { rows })).size as u32;
        Some(self.matrix_stride.unwrap_or(by_rule))
    }

    /// Whether the strides that SPIR-V has given leave each element and column aligned, and clear of the next.
    pub fn has_sound_strides(self, types: &Types, ty: Type) -> bool {
        let fits = |stride: Option<u32>, part: Extent| {
            stride
                .map(u64::from)
                .is_none_or(|stride| stride >= part.size && stride.is_multiple_of(self.padded(part).align))
        };
        let element = types.innermost(ty);
        let vector = match element {
            Type::Matrix { scalar, columns, rows } => {
                Some(self.vector(scalar, if self.row_major { columns } else { rows }))
            }
            _ => None,
        };
        fits(self.array_stride, self.extent(types, element))
            && vector.is_none_or(|vector| fits(self.matrix_stride, vector))
    }

    /// Whether GLSL can spell a block's layout: the strides are the rule's, and so is all within its structs.
    pub fn is_regular(self, types: &Types, ty: Type) -> bool {
        let (is_block, mut end) = (matches!(ty, Type::Struct(id) if types[id].is_block), 0u64);
        types.members(ty).iter().all(|member| {
            let (given, element) = (self.of_member(member), types.innermost(member.ty));
            let by_rule = Self { array_stride: None, matrix_stride: None, ..given };
            let extent = by_rule.extent(types, member.ty);
            let offset = end.next_multiple_of(extent.align);
            end = offset + extent.size;
            let is_in_place = member.layout.offset.is_none_or(|own| u64::from(own) == offset);
            (is_block || is_in_place && member.layout.row_major != Some(true))
                && given.reflect(types, member.ty, 0) == by_rule.reflect(types, member.ty, 0)
                && given.is_regular(types, element)
        })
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
