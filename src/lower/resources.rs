//! Uniforms, blocks, samplers, images and counters.

use naga::{BinaryOperator, Handle, Span};
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use spirv::{Capability, Decoration, Dim, Op, StorageClass};

use super::builder::Leaf;
use super::patch::{ArrayPatch, Decorations, GlobalPatch, ImageType, MemberPatch};
use super::place::{Base, Index, Place, Resource};
use super::stub::{FirstOperand, Literal, Stub};
use super::{LOOSE_BLOCK, Lowerer, Value};
use crate::arena::Id;
use crate::essl::names;
use crate::glsl::tree::{Expression, ExpressionKind, Global, Storage, Usage};
use crate::glsl::types::{Contents, Layout, Member, Type};
use crate::glsl::words::Qualifiers;
use crate::limits;
use crate::link::memory::Memory;
use crate::link::{opaque_leaves, opaque_name};
use crate::reflect::{Dimension, ImageFormat, ScalarKind, TextureShape};

type Variable = Handle<naga::GlobalVariable>;

/// A uniform of glslate's own, which the driver sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum DriverUniform {
    BaseVertex,
    BaseInstance,
    DrawID,
    UserClipPlanes,
    PointSize,
    LodBias,
    TextureLevels,
}

/// What a call does to an image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Access {
    Read,
    Write,
    Either,
}

/// A sampler or an image variable.
#[derive(Clone, Copy)]
pub(super) struct Texture {
    pub variable: Variable,
    pub placeholder: Handle<naga::Type>,
    /// The placeholder's index among the structs.
    pub placeholder_index: usize,
    pub has_format: bool,
    pub is_atomic: bool,
}

#[derive(Default)]
pub(super) struct Resources {
    textures: FxHashMap<(Id<Global>, usize, Access), Texture>,
    /// On Vulkan, by binding.
    counter_buffers: FxHashMap<u32, Variable>,
    block_types: FxHashMap<Id<Global>, Handle<naga::Type>>,
    /// For a block with padding, where each declared member went.
    padded: FxHashMap<Type, Vec<u32>>,
    driver_uniforms: FxHashMap<DriverUniform, Variable>,
    pub system_inputs: FxHashMap<spirv::BuiltIn, Variable>,
    /// Inputs that stand for no variable of the shader's, by name.
    pub extra_inputs: FxHashMap<String, Variable>,
    /// The Vulkan block of loose uniforms, with the offset of each member that it has in this stage.
    loose: Option<(Variable, Vec<u32>)>,
}

fn memory_decorations(qualifiers: Qualifiers) -> impl Iterator<Item = (Decoration, Option<u32>)> {
    let all = [
        (Qualifiers::COHERENT, Decoration::Coherent),
        (Qualifiers::VOLATILE, Decoration::Volatile),
        (Qualifiers::RESTRICT, Decoration::Restrict),
        (Qualifiers::READONLY, Decoration::NonWritable),
        (Qualifiers::WRITEONLY, Decoration::NonReadable),
    ];
    all.into_iter().filter(move |row| qualifiers.contains(row.0)).map(|row| (row.1, None))
}

impl Lowerer<'_> {
    pub(super) fn add_global(
        &mut self,
        ty: Handle<naga::Type>,
        class: StorageClass,
        name: Option<String>,
        decorations: Decorations,
    ) -> Variable {
        self.patch.globals.push(GlobalPatch { class, name, decorations });
        let space = naga::AddressSpace::Private;
        let variable = naga::GlobalVariable {
            name: None,
            space,
            binding: None,
            ty,
            init: None,
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        self.ir.global_variables.append(variable, Span::UNDEFINED)
    }

    /// A global that no other stage sees. It starts as its constant initializer, or as zero.
    pub(super) fn private_variable(&mut self, id: Id<Global>) -> Variable {
        let (module, ty) = (self.module, self.stage.variables[id].ty);
        let class =
            if module.globals[id].storage == Storage::Shared { StorageClass::Workgroup } else { StorageClass::Private };
        let naga_type = self.naga_type(ty);
        let variable = self.add_global(naga_type, class, None, Decorations::new());
        self.ir.global_variables[variable].init =
            module.globals[id].value.map(|value| self.global_constant(ty, &module.scalars[value]));
        variable
    }

    fn binding_decorations(&self, id: Id<Global>, leaf: usize, may_be_rebound: bool) -> Decorations {
        let variable = &self.stage.variables[id];
        let descriptor = variable.bindings[leaf];
        if !self.is_essl() {
            return smallvec![(Decoration::DescriptorSet, Some(0)), (Decoration::Binding, Some(descriptor))];
        }
        let rebound = self.state.bindings.iter().find(|row| may_be_rebound && row.0 == descriptor).map(|row| row.1);
        rebound.or(variable.gl_binding).map(|binding| (Decoration::Binding, Some(binding))).into_iter().collect()
    }

    pub(super) fn resource_place(&mut self, id: Id<Global>) -> Place {
        let (global, variable) = (&self.module.globals[id], &self.stage.variables[id]);
        let contents = self.types.contents(variable.ty);
        let mut place = if contents.contains(Contents::BLOCK) {
            Place {
                memory: Some(Memory::of_block(global.layout.packing)),
                ..self.variable_place(id, Self::block_variable)
            }
        } else if !contents.contains(Contents::DATA) || !self.stage.is_live(id) {
            Place::new(Base::Nothing, variable.ty)
        } else if self.is_essl() {
            self.variable_place(id, Self::plain_uniform)
        } else {
            self.facts.indexes_loose_block_at_run_time |= global.usage.contains(Usage::INDEXED_AT_RUN_TIME);
            let pointer = self.loose_member(variable.loose_offset.expect("the linker placed every live uniform"));
            Place { memory: Some(Memory::LOOSE), ..Place::new(Base::Pointer(pointer), variable.ty) }
        };
        place.is_read_only = global.storage == Storage::Uniform;
        place.resource = contents
            .intersects(Contents::OPAQUE)
            .then(|| Box::new(Resource { global: id, leaf: 0, indices: smallvec![] }));
        place
    }

    fn plain_uniform(&mut self, id: Id<Global>) -> Variable {
        let ty = self.naga_type(self.stage.variables[id].ty);
        self.add_global(
            ty,
            StorageClass::UniformConstant,
            Some(names::identifier(self.stage.name(id)).into_owned()),
            Decorations::new(),
        )
    }

    /// Where Vulkan's block keeps the driver's uniforms: after the application's.
    fn driver_offset(&self, uniform: DriverUniform) -> u32 {
        let layout = self.program.reflection.loose_block_layout();
        if uniform == DriverUniform::UserClipPlanes { layout.clip_planes } else { layout.point_size }
    }

    fn loose_member(&mut self, offset: u32) -> Value {
        if self.resources.loose.is_none() {
            self.resources.loose = Some(self.loose_block());
        }
        let (block, offsets) = self.resources.loose.as_ref().expect("it was just made");
        let (block, position) = (*block, offsets.binary_search(&offset).expect("the block has every live uniform"));
        let block = self.leaf(Leaf::Global(block));
        self.part(block, position as u32)
    }

    fn loose_block(&mut self) -> (Variable, Vec<u32>) {
        let (stage, mut members) = (self.stage, Vec::new());
        for (id, global) in stage.live_globals() {
            if let Some(offset) = stage.variables[id].loose_offset {
                let member = Member {
                    name: global.name,
                    ty: stage.variables[id].ty,
                    qualifiers: Qualifiers::empty(),
                    layout: Layout::default(),
                };
                members.push((offset, self.stored_member(&member, Memory::LOOSE, offset)));
            }
        }
        for uniform in self.publication.driver_uniforms() {
            let (offset, ty) = (self.driver_offset(uniform), self.driver_type(uniform, Some(16)));
            members.push((
                offset,
                (ty, MemberPatch { name: None, decorations: smallvec![(Decoration::Offset, Some(offset))] }),
            ));
        }
        members.sort_by_key(|member| member.0);
        let (offsets, members) = members.into_iter().unzip();
        let ty = self.struct_type(Some(LOOSE_BLOCK.to_owned()), true, members);
        self.facts.has_loose_block = true;
        let decorations = smallvec![(Decoration::DescriptorSet, Some(0)), (Decoration::Binding, Some(0))];
        (self.add_global(ty, StorageClass::Uniform, None, decorations), offsets)
    }

    fn driver_type(&mut self, uniform: DriverUniform, stride: Option<u32>) -> Handle<naga::Type> {
        let (ty, len) = match uniform {
            DriverUniform::BaseVertex | DriverUniform::BaseInstance | DriverUniform::DrawID => (Type::INT, None),
            DriverUniform::PointSize => (Type::FLOAT, None),
            DriverUniform::UserClipPlanes => (Type::VEC4, Some(limits::CLIP_DISTANCES)),
            DriverUniform::LodBias => (Type::FLOAT, Some(self.program.binding_count)),
            DriverUniform::TextureLevels => (Type::INT, Some(self.program.binding_count)),
        };
        let element = self.naga_type(ty);
        len.map_or(element, |len| self.array_type(element, len, ArrayPatch { stride, is_runtime_sized: false }))
    }

    /// A pointer to it.
    pub(super) fn driver_uniform(&mut self, uniform: DriverUniform) -> Value {
        if !self.is_essl() {
            return self.loose_member(self.driver_offset(uniform));
        }
        let variable = self.resources.driver_uniforms.get(&uniform).copied().unwrap_or_else(|| {
            let ty = self.driver_type(uniform, None);
            self.add_global(
                ty,
                StorageClass::UniformConstant,
                Some(format!("{}{uniform:?}", names::PREFIX)),
                Decorations::new(),
            )
        });
        self.resources.driver_uniforms.insert(uniform, variable);
        self.leaf(Leaf::Global(variable))
    }

    fn block_variable(&mut self, id: Id<Global>) -> Variable {
        let (global, ty, types) = (&self.module.globals[id], self.stage.variables[id].ty, self.types);
        let (block, memory) = (types.innermost(ty), Memory::of_block(global.layout.packing));
        if types.has(block, Contents::DOUBLE) {
            self.refuse(format!(
                "the block `{}` holds doubles, and doubles in buffers are not supported",
                self.stage.name(id)
            ));
        }
        let (mut members, mut positions, mut end) = (Vec::new(), Vec::new(), 0u32);
        for (member, offset) in types.members(block).iter().zip(memory.member_offsets(types, types.members(block))) {
            let extent = memory.of_member(member).extent(types, member.ty);
            if self.is_essl() && end.next_multiple_of(extent.align as u32) < offset {
                self.pad(&mut members, end, offset);
            }
            let mut stored = self.stored_member(member, memory, offset);
            stored.1.decorations.extend(memory_decorations(member.qualifiers));
            positions.push(members.len() as u32);
            members.push(stored);
            end = offset + extent.size as u32;
        }
        if positions.len() < members.len() {
            self.resources.padded.insert(block, positions);
        }
        let block_type = self.struct_type(Some(names::identifier(self.stage.name(id)).into_owned()), true, members);
        self.resources.block_types.insert(id, block_type);
        let dimensions: Vec<u32> = types.dimensions(ty).collect();
        self.facts.has_nested_resource_arrays |= dimensions.len() > 1;
        let ty = self.nested_arrays(block_type, &dimensions);
        let class = if global.storage == Storage::Buffer { StorageClass::StorageBuffer } else { StorageClass::Uniform };
        self.add_global(ty, class, None, self.binding_decorations(id, 0, global.storage == Storage::Buffer))
    }

    /// ESSL has no `offset`, so a gap between members is filled.
    fn pad(&mut self, members: &mut Vec<(Handle<naga::Type>, MemberPatch)>, mut start: u32, end: u32) {
        while start < end {
            let vectors = if start.is_multiple_of(16) { (end - start) / 16 } else { 0 };
            let mut ty = self.naga_type(if vectors > 0 { Type::VEC4 } else { Type::FLOAT });
            if vectors > 0 {
                ty = self.array_type(ty, vectors, ArrayPatch { stride: Some(16), is_runtime_sized: false });
            }
            let name = Some(format!("{}padding{start}", names::PREFIX));
            members.push((ty, MemberPatch { name, decorations: smallvec![(Decoration::Offset, Some(start))] }));
            start += (16 * vectors).max(4);
        }
    }

    pub(super) fn padded_position(&self, block: Type, position: u32) -> u32 {
        self.resources.padded.get(&block).map_or(position, |positions| positions[position as usize])
    }

    /// A place's type once every array has its size.
    fn final_type(&self, place: Id<Expression>) -> Type {
        match self.module.expressions[place].kind {
            ExpressionKind::Global(id) => self.stage.variables[id].ty,
            ExpressionKind::Local(id) => self.module.locals[id].ty,
            ExpressionKind::Member(base, position) => self.types.part(self.final_type(base), position),
            ExpressionKind::Index(base, _) => self.types.part(self.final_type(base), 0),
            _ => self.module.expressions[place].ty,
        }
    }

    pub(super) fn runtime_length(&mut self, array: Id<Expression>) -> Value {
        let expressions = &self.module.expressions;
        if let Some(len) = self.types.part_count(self.final_type(array)) {
            return self.small(Type::INT, len);
        }
        let (ExpressionKind::Member(block, member), ExpressionKind::Global(id)) =
            (expressions[array].kind, expressions[self.module.root(array)].kind)
        else {
            unreachable!("only a block's member has a run-time length");
        };
        let place = self.place(block);
        let Base::Pointer(pointer) = place.base else { unreachable!("a block is a variable") };
        let literal = Some(Literal { word: self.padded_position(place.ty, member), arguments_after: 0 });
        let stub = Stub { literal, ..Stub::new(Op::ArrayLength).taking(FirstOperand::Pointer) };
        let block = (self.load_pointer(pointer), self.resources.block_types[&id]);
        let length = self.stub_value(stub, Type::UINT, &[block]);
        self.convert(length, Type::UINT, ScalarKind::Int)
    }

    /// `first`, plus a resource's position in its flattened array.
    pub(super) fn flat_index(&mut self, resource: &Resource, first: u32) -> Index {
        let leaves = opaque_leaves(self.types, self.stage.variables[resource.global].ty);
        let (mut known, mut computed, mut stride) = (first, None, 1);
        for (&index, &len) in resource.indices.iter().zip(&leaves[resource.leaf].dimensions).rev() {
            match index {
                Index::Constant(position) => known += position * stride,
                Index::Computed(value, ty) => {
                    let (value, stride) = (self.convert(value, ty, ScalarKind::Int), self.small(Type::INT, stride));
                    let term = self.naga_binary(BinaryOperator::Multiply, value, stride);
                    computed = Some(computed.map_or(term, |sum| self.naga_binary(BinaryOperator::Add, sum, term)));
                }
            }
            stride *= len;
        }
        computed.map_or(Index::Constant(known), |sum| {
            let known = self.small(Type::INT, known);
            Index::Computed(self.naga_binary(BinaryOperator::Add, sum, known), Type::INT)
        })
    }

    pub(super) fn counter_pointer(&mut self, counter: &Resource) -> Value {
        let (id, word) = (counter.global, self.naga_type(Type::UINT));
        let offset = self.module.globals[id].layout.offset.unwrap_or(0);
        if self.is_essl() {
            let Base::Pointer(pointer) = self.variable_place(id, Self::essl_counter).base else {
                unreachable!("it is a variable")
            };
            let index = self.flat_index(counter, 0);
            return if counter.indices.is_empty() { pointer } else { self.access(pointer, index) };
        }
        let binding = self.stage.variables[id].bindings[0];
        let buffer = self.resources.counter_buffers.get(&binding).copied().unwrap_or_else(|| {
            let words = self.array_type(
                word,
                limits::TYPE_COMPONENTS as u32 * 2,
                ArrayPatch { stride: Some(4), is_runtime_sized: true },
            );
            let member = MemberPatch { name: None, decorations: smallvec![(Decoration::Offset, Some(0))] };
            let ty = self.struct_type(Some(format!("{}Counters{binding}", names::PREFIX)), true, vec![(words, member)]);
            self.add_global(ty, StorageClass::StorageBuffer, None, self.binding_decorations(id, 0, false))
        });
        self.resources.counter_buffers.insert(binding, buffer);
        let (buffer, index) = (self.leaf(Leaf::Global(buffer)), self.flat_index(counter, offset / 4));
        let words = self.part(buffer, 0);
        self.access(words, index)
    }

    fn essl_counter(&mut self, id: Id<Global>) -> Variable {
        let (ty, word) = (self.stage.variables[id].ty, self.naga_type(Type::UINT));
        let len = ty.is_array().then(|| self.types.components(ty) as u32);
        let mut decorations = self.binding_decorations(id, 0, false);
        decorations.push((Decoration::Offset, self.module.globals[id].layout.offset));
        let ty = self.nested_arrays(word, len.as_slice());
        self.add_global(
            ty,
            StorageClass::AtomicCounter,
            Some(names::identifier(self.stage.name(id)).into_owned()),
            decorations,
        )
    }

    fn image_format(&self, id: Id<Global>, leaf: usize, texel: ScalarKind) -> Option<ImageFormat> {
        let binding = self.stage.variables[id].bindings[leaf];
        let bound =
            self.state.image_formats.iter().find(|row| row.0 == binding && row.1.texel() == texel).map(|row| row.1);
        // ESSL needs some format even before one is bound.
        let provisional = self.is_essl().then_some(match texel {
            ScalarKind::Int => ImageFormat::Rgba32i,
            ScalarKind::Uint => ImageFormat::Rgba32ui,
            _ => ImageFormat::Rgba16f,
        });
        self.module.globals[id].layout.format.or(bound).or(provisional)
    }

    pub(super) fn texture_variable(&mut self, resource: &Resource, ty: Type, access: Access) -> Texture {
        let (id, leaf) = (resource.global, resource.leaf);
        let mut qualifiers = self.module.globals[id].qualifiers;
        let (shape, format) = match ty {
            Type::Image(shape) => (shape, Some(self.image_format(id, leaf, shape.texel))),
            Type::Sampler(shape) => (shape, None),
            _ => unreachable!("texture functions take samplers and images"),
        };
        // ESSL reads and writes one image only in the 32-bit single-channel formats. Others are declared twice.
        let is_single = matches!(format, None | Some(Some(ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui)));
        let is_split =
            self.is_essl() && !is_single && !qualifiers.intersects(Qualifiers::READONLY | Qualifiers::WRITEONLY);
        let access = match access {
            _ if !is_split => Access::Either,
            Access::Write => Access::Write,
            _ => Access::Read,
        };
        if let Some(&known) = self.resources.textures.get(&(id, leaf, access)) {
            return known;
        }
        let whole = self.stage.variables[id].ty;
        let mut name = opaque_name(self.types, whole, self.stage.name(id), leaf);
        if is_split {
            let side = if access == Access::Write { Qualifiers::WRITEONLY } else { Qualifiers::READONLY };
            qualifiers = (qualifiers - Qualifiers::RESTRICT) | Qualifiers::COHERENT | side;
            name = if access == Access::Write { names::derived("written", &name) } else { name };
        }
        let image = self.describe_image(shape, format);
        let (placeholder, placeholder_index) = self.image_type(shape.texel, image);
        let dimensions = opaque_leaves(self.types, whole).swap_remove(leaf).dimensions;
        self.facts.has_nested_resource_arrays |= dimensions.len() > 1;
        let mut decorations = self.binding_decorations(id, leaf, format.is_some());
        decorations.extend(memory_decorations(qualifiers).filter(|_| format.is_some()));
        let ty = self.nested_arrays(placeholder, &dimensions);
        let variable = self.add_global(ty, StorageClass::UniformConstant, Some(name), decorations);
        let texture = Texture {
            variable,
            placeholder,
            placeholder_index,
            has_format: format != Some(None),
            is_atomic: is_single,
        };
        self.resources.textures.insert((id, leaf, access), texture);
        texture
    }

    /// `format` is none for a sampler, and holds none for an image without one.
    fn describe_image(&mut self, shape: TextureShape, format: Option<Option<ImageFormat>>) -> ImageType {
        let dim = match shape.dimension {
            Dimension::D1 if !self.is_essl() => Dim::Dim1D,
            Dimension::D1 | Dimension::D2 | Dimension::Rect => Dim::Dim2D,
            Dimension::D3 => Dim::Dim3D,
            Dimension::Cube => Dim::DimCube,
            Dimension::Buffer => Dim::DimBuffer,
        };
        let is_image = format.is_some();
        let either = |for_images, for_samplers| if is_image { for_images } else { for_samplers };
        let needs = [
            (dim == Dim::Dim1D, either(Capability::Image1D, Capability::Sampled1D)),
            (dim == Dim::DimBuffer, either(Capability::ImageBuffer, Capability::SampledBuffer)),
            (dim == Dim::DimCube && shape.arrayed, either(Capability::ImageCubeArray, Capability::SampledCubeArray)),
            (is_image && shape.multisampled, Capability::StorageImageMultisample),
            (is_image && shape.multisampled && shape.arrayed, Capability::ImageMSArray),
            (format.flatten().is_some_and(|format| !format.is_universal()), Capability::StorageImageExtendedFormats),
        ];
        needs.into_iter().filter(|row| row.0).for_each(|row| self.patch.require(row.1));
        let format = format.map(|format| format.map_or(spirv::ImageFormat::Unknown, ImageFormat::spirv));
        ImageType { dim, shadow: shape.shadow, arrayed: shape.arrayed, multisampled: shape.multisampled, format }
    }
}

impl ImageFormat {
    /// Whether ESSL and every Vulkan device have it.
    fn is_universal(self) -> bool {
        use ImageFormat::*;
        matches!(
            self,
            Rgba32f
                | Rgba16f
                | R32f
                | Rgba8
                | Rgba8Snorm
                | Rgba32i
                | Rgba16i
                | Rgba8i
                | R32i
                | Rgba32ui
                | Rgba16ui
                | Rgba8ui
                | R32ui
        )
    }
}
