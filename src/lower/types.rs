//! GLSL's types in naga: as values, and as they lie in buffers.

use std::num::NonZeroU32;

use naga::{Handle, Span, TypeInner, VectorSize};
use rustc_hash::FxHashMap;
use spirv::Decoration;

use super::Lowerer;
use super::patch::{ArrayPatch, Decorations, ImageType, MemberPatch, StructPatch};
use crate::glsl::names::Symbol;
use crate::glsl::types::{Contents, Member, Type};
use crate::limits;
use crate::link::memory::{Memory, Rule};
use crate::names;
use crate::reflect::ScalarKind;

type NagaType = Handle<naga::Type>;

#[derive(Default)]
pub(super) struct NagaTypes {
    values: FxHashMap<Type, NagaType>,
    stored: FxHashMap<(Type, Memory), NagaType>,
    arrays: FxHashMap<(NagaType, u32, ArrayPatch), NagaType>,
    /// All structs and arrays, in order.
    aggregates: Vec<NagaType>,
    /// With each placeholder's index among the structs.
    images: FxHashMap<(ScalarKind, ImageType), (NagaType, usize)>,
}

pub(super) fn naga_kind(kind: ScalarKind) -> naga::ScalarKind {
    naga_scalar(kind).kind
}

pub(super) fn naga_scalar(kind: ScalarKind) -> naga::Scalar {
    match kind {
        ScalarKind::Bool => naga::Scalar::BOOL,
        ScalarKind::Int => naga::Scalar::I32,
        ScalarKind::Float => naga::Scalar::F32,
        // A 64-bit number is two of them.
        ScalarKind::Uint | ScalarKind::Double | ScalarKind::Int64 | ScalarKind::Uint64 => naga::Scalar::U32,
    }
}

pub(super) fn vector_size(size: u8) -> VectorSize {
    match size {
        2 => VectorSize::Bi,
        3 => VectorSize::Tri,
        _ => VectorSize::Quad,
    }
}

impl Lowerer<'_> {
    pub(super) fn insert_type(&mut self, inner: TypeInner) -> NagaType {
        self.ir.types.insert(naga::Type { name: None, inner }, Span::UNDEFINED)
    }

    /// naga merges equal types, but those with different patches must stay apart.
    fn insert_distinct_type(&mut self, inner: TypeInner) -> NagaType {
        let name = Some(self.ir.types.len().to_string());
        let handle = self.ir.types.insert(naga::Type { name, inner }, Span::UNDEFINED);
        self.naga_types.aggregates.push(handle);
        handle
    }

    /// The type of a value. Samplers and images are never values, so one inside a struct leaves an unused `uint`.
    pub(super) fn naga_type(&mut self, ty: Type) -> NagaType {
        if let Some(&known) = self.naga_types.values.get(&ty) {
            return known;
        }
        let types = self.types;
        let handle = match ty {
            Type::Scalar(kind) if kind.is_wide() => self.naga_type(Type::WORD_PAIR),
            _ if ty.is_wide() => {
                let part = self.naga_type(types.part(ty, 0));
                self.array_type(part, types.part_count(ty).unwrap_or(1), ArrayPatch::default())
            }
            Type::Vector(kind, size) => {
                self.insert_type(TypeInner::Vector { size: vector_size(size), scalar: naga_scalar(kind) })
            }
            Type::Matrix { columns, rows, .. } => self.insert_type(TypeInner::Matrix {
                columns: vector_size(columns),
                rows: vector_size(rows),
                scalar: naga::Scalar::F32,
            }),
            Type::Array(id) => {
                let element = self.naga_type(types[id].element);
                self.array_type(element, types[id].len.unwrap_or(1), ArrayPatch::default())
            }
            Type::Struct(id) => {
                let members = types[id]
                    .members
                    .iter()
                    .map(|member| (self.naga_type(member.ty), self.member_patch(member)))
                    .collect();
                // The struct that it is narrowed to has the usual name.
                let role = if types.has(ty, Contents::WIDE) { "wide" } else { "struct" };
                self.struct_type(Some(self.struct_name(ty, role)), false, members)
            }
            _ => self.insert_type(TypeInner::Scalar(naga_scalar(ty.kind().unwrap_or(ScalarKind::Uint)))),
        };
        self.naga_types.values.insert(ty, handle);
        if self.is_large(ty) {
            self.patch.large_types.insert(self.naga_types.aggregates.binary_search(&handle).expect("it is one"));
        }
        handle
    }

    /// A struct's name must be the same in every stage.
    fn struct_name(&self, ty: Type, role: &str) -> String {
        let Type::Struct(id) = ty else { unreachable!("only structs have names") };
        let definition = &self.types[id];
        let name = if definition.name == Symbol::EMPTY { definition.members[0].name } else { definition.name };
        names::derived(role, &self.module.names[name])
    }

    pub(super) fn member_patch(&self, member: &Member) -> MemberPatch {
        MemberPatch {
            name: Some(names::identifier(&self.module.names[member.name]).into_owned()),
            decorations: Decorations::new(),
        }
    }

    pub(super) fn array_type(&mut self, base: NagaType, len: u32, patch: ArrayPatch) -> NagaType {
        if let Some(&known) = self.naga_types.arrays.get(&(base, len, patch)) {
            return known;
        }
        let size = naga::ArraySize::Constant(NonZeroU32::new(len).unwrap_or(NonZeroU32::MIN));
        // The patch replaces naga's layouts, so this stride only has to keep its sizes small.
        let handle = self.insert_distinct_type(TypeInner::Array { base, size, stride: 4 });
        self.patch.arrays.push(patch);
        self.naga_types.arrays.insert((base, len, patch), handle);
        handle
    }

    /// `element` in arrays of the given dimensions, outermost first.
    pub(super) fn nested_arrays(&mut self, element: NagaType, dimensions: &[u32]) -> NagaType {
        dimensions.iter().rev().fold(element, |element, &len| self.array_type(element, len, ArrayPatch::default()))
    }

    pub(super) fn struct_type(
        &mut self,
        name: Option<String>,
        is_block: bool,
        members: Vec<(NagaType, MemberPatch)>,
    ) -> NagaType {
        let (types, members): (Vec<_>, _) = members.into_iter().unzip();
        self.patched_struct(&types, StructPatch::Struct { name, is_block, members })
    }

    fn patched_struct(&mut self, members: &[NagaType], patch: StructPatch) -> NagaType {
        let mut span = 0u32;
        let member = |&ty: &NagaType| {
            let offset = span;
            span = span.saturating_add(self.ir.types[ty].inner.size(self.ir.to_ctx()));
            naga::StructMember { name: None, ty, binding: None, offset }
        };
        let members = members.iter().map(member).collect();
        self.patch.structs.push(patch);
        self.insert_distinct_type(TypeInner::Struct { members, span })
    }

    /// The placeholder for a sampler or an image, and its index among the structs.
    pub(super) fn image_type(&mut self, texel: ScalarKind, image: ImageType) -> (NagaType, usize) {
        if let Some(&known) = self.naga_types.images.get(&(texel, image)) {
            return known;
        }
        let member = self.naga_type(Type::Scalar(texel));
        let placeholder = (self.patched_struct(&[member], StructPatch::Image(image)), self.patch.structs.len() - 1);
        self.naga_types.images.insert((texel, image), placeholder);
        placeholder
    }

    /// The type of something in a buffer: it has a layout, and a `bool` is a `uint`.
    fn stored_type(&mut self, ty: Type, memory: Memory) -> NagaType {
        if let Some(&known) = self.naga_types.stored.get(&(ty, memory)) {
            return known;
        }
        let types = self.types;
        let handle = match ty {
            Type::Array(id) => {
                let (array, element) = (types[id], self.stored_type(types[id].element, memory));
                let patch = ArrayPatch {
                    stride: Some(memory.array_stride(types, array.element)),
                    is_runtime_sized: array.len.is_none(),
                };
                self.array_type(element, array.len.unwrap_or(limits::TYPE_COMPONENTS as u32), patch)
            }
            Type::Struct(id) => {
                let members = &types[id].members;
                let placed = members.iter().zip(memory.member_offsets(types, members));
                let members = placed.map(|(member, offset)| self.stored_member(member, memory, offset)).collect();
                self.struct_type(Some(self.struct_name(ty, stored_role(memory))), false, members)
            }
            Type::Matrix { scalar, columns, rows } if self.is_transposed(ty, Some(memory)) => {
                self.naga_type(Type::Matrix { scalar, columns: rows, rows: columns })
            }
            _ if ty.kind() == Some(ScalarKind::Bool) => self.naga_type(ty.with_kind(ScalarKind::Uint)),
            _ => self.naga_type(ty),
        };
        self.naga_types.stored.insert((ty, memory), handle);
        handle
    }

    pub(super) fn stored_member(&mut self, member: &Member, outer: Memory, offset: u32) -> (NagaType, MemberPatch) {
        let (memory, mut patch) = (outer.of_member(member), self.member_patch(member));
        patch.decorations.push((Decoration::Offset, Some(offset)));
        if let Some(stride) = memory.matrix_stride(self.types, member.ty) {
            let is_transposed = self.is_transposed(self.types.innermost(member.ty), Some(memory));
            let order = if memory.row_major && !is_transposed { Decoration::RowMajor } else { Decoration::ColMajor };
            patch.decorations.extend([(order, None), (Decoration::MatrixStride, Some(stride))]);
        }
        (self.stored_type(member.ty, memory), patch)
    }
}

/// What sets the name of a struct in a buffer apart from its name in each other layout.
fn stored_role(memory: Memory) -> &'static str {
    match (memory.rule, memory.row_major) {
        (Rule::Std140, false) => "storedStd140",
        (Rule::Std140, true) => "storedStd140ByRow",
        (Rule::Std430, false) => "storedStd430",
        (Rule::Std430, true) => "storedStd430ByRow",
        (Rule::Loose, false) => "storedLoose",
        (Rule::Loose, true) => "storedLooseByRow",
    }
}
