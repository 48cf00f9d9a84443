//! The variables of samplers, images and atomic counters.

use naga::{BinaryOperator, Handle};
use smallvec::smallvec;
use spirv::{Capability, Decoration, Dim, StorageClass};

use super::builder::Leaf;
use super::driver_uniform::DriverUniform;
use super::emulate::buffer_images::word_type;
use super::emulate::images::Conversion;
use super::emulate::sampled_storage::sampled_shape;
use super::emulate::words::Words;
use super::patch::{ArrayPatch, ImageType, MemberPatch};
use super::place::{Base, Index, Resource};
use super::{Lowerer, Value};
use crate::arena::Id;
use crate::device::{Limit, Spender};
use crate::emulation::{Filters, ImageEmulation, SamplerEmulation, TexelFormat};
use crate::glsl::tree::Global;
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::limits;
use crate::link::opaque_name;
use crate::names;
use crate::reflect::{Dimension, ImageFormat, ScalarKind, TextureShape};

use super::resources::{Variable, memory_decorations};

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
    /// What the driver gives for a texel.
    pub held_kind: ScalarKind,
    pub conversion: Option<Conversion>,
    /// The format of a buffer image whose variable is a storage block.
    pub in_storage: Option<TexelFormat>,
}

impl Lowerer<'_> {
    /// `first`, plus a resource's position in its flattened array.
    pub(super) fn flat_index(&mut self, resource: &Resource, first: u32) -> Index {
        let dimensions = self.types.leaf_dimensions(self.stage.variables[resource.global].ty, resource.leaf);
        let (mut known, mut computed, mut stride) = (first, None, 1);
        for (&index, &len) in resource.indices.iter().zip(&dimensions).rev() {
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
        if self.target.features.atomic_counters {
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
            if !self.target.conventions.descriptor_sets {
                self.spend(Limit::StorageBlocks, 1, id);
            }
            self.add_global(ty, StorageClass::StorageBuffer, None, self.binding_decorations(id, 0, true))
        });
        self.resources.counter_buffers.insert(binding, buffer);
        let (buffer, index) = (self.leaf(Leaf::Global(buffer)), self.flat_index(counter, offset / 4));
        let words = self.part(buffer, 0);
        if self.target.conventions.descriptor_sets {
            return self.access(words, index);
        }
        // A storage block cannot start at every offset that a counter buffer can.
        let starts = self.driver_uniform(DriverUniform::FirstWord);
        let start = self.part(starts, binding);
        let index = match index {
            Index::Constant(known) => self.small(Type::INT, known),
            Index::Computed(value, _) => value,
        };
        let start = self.load_pointer(start);
        let word = self.naga_binary(BinaryOperator::Add, start, index);
        self.access(words, Index::Computed(word, Type::INT))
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

    fn image_format(&self, id: Id<Global>, leaf: usize, slot: u32, texel: ScalarKind) -> Option<ImageFormat> {
        let binding = self.stage.variables[id].bindings[leaf];
        let bound =
            self.state.image_formats.iter().find(|row| row.0 == binding && row.1.texel() == texel).map(|row| row.1);
        // ESSL needs some format even before one is bound, and so does a storage block.
        let is_block = self.state.emulation.buffer_image(slot).is_some();
        let provisional = (!self.target.features.images_without_format || is_block).then_some(match texel {
            ScalarKind::Int => ImageFormat::Rgba32i,
            ScalarKind::Uint => ImageFormat::Rgba32ui,
            _ => ImageFormat::Rgba16f,
        });
        self.module.globals[id].layout.format.or(bound).or(provisional)
    }

    /// The format to declare for an image, and what its texels go through on the way there.
    fn held_image(&self, slot: u32, seen: ImageFormat) -> (ImageFormat, Option<Conversion>) {
        let held_as = if self.target.features.all_image_formats { seen } else { seen.for_essl() };
        let emulation = self.state.emulation.image(slot).unwrap_or(ImageEmulation { texture: seen, held_as });
        let converts = emulation != ImageEmulation { texture: seen, held_as: seen };
        (emulation.held_as, converts.then(|| Conversion::new(seen, emulation)))
    }

    /// A sampler's emulation, less what cannot apply to its type.
    pub(super) fn sampling(&self, slot: u32, shape: TextureShape) -> SamplerEmulation {
        let mut sampling = self.state.emulation.sampler(slot);
        sampling.integers.take_if(|_| shape.shadow || shape.texel != ScalarKind::Float);
        if shape.dimension == Dimension::Cube {
            sampling.clamped_axes = [false; 3];
        }
        if shape.dimension == Dimension::Cube || !sampling.has_border() || !self.target.conventions.vulkan_emulations {
            sampling.border_axes = [false; 3];
        }
        if shape.texel != ScalarKind::Float {
            // Integers are never mixed, so only a border needs the shader's own taps.
            sampling.filters = sampling.filters.filter(|_| sampling.has_border()).map(Filters::without_mixing);
        }
        sampling.filters.take_if(|_| self.takes_no_level(shape));
        sampling
    }

    /// `element` is given if the array is declared element by element.
    pub(super) fn texture_variable(
        &mut self,
        resource: &Resource,
        ty: Type,
        access: Access,
        element: Option<u32>,
    ) -> Texture {
        let (id, leaf) = (resource.global, resource.leaf);
        let slot = self.stage.variables[id].bindings[leaf] + element.unwrap_or(0);
        let mut qualifiers = self.storage_qualifiers(self.module.globals[id].qualifiers);
        let (Type::Sampler(shape) | Type::Image(shape)) = ty else { unreachable!("textures are samplers and images") };
        let seen = matches!(ty, Type::Image(_)).then(|| self.image_format(id, leaf, slot, shape.texel));
        let block = self.state.emulation.buffer_image(slot);
        if let Some((block, seen)) = block.zip(seen.flatten()).filter(|_| shape.dimension == Dimension::Buffer) {
            if self.samples_storage() {
                return Texture { in_storage: Some(seen.texels()), ..self.words_sampler(Spender::Variable(id), slot) };
            }
            return self.buffer_image_block(slot, block, seen.texels(), qualifiers);
        }
        let held = seen.flatten().map(|seen| self.held_image(slot, seen));
        let (format, conversion) = (seen.map(|_| held.map(|held| held.0)), held.and_then(|held| held.1));
        let held_kind = match (held, self.sampling(slot, shape).integers) {
            (Some((format, _)), _) => format.texel(),
            (None, integers) => integers.map_or(shape.texel, TexelFormat::integer_kind),
        };
        if format.is_some() && self.samples_storage() {
            let known = self.resources.textures.get(&(slot, Access::Read)).copied();
            let sampler = known.unwrap_or_else(|| {
                let image = self.describe_image(slot, sampled_shape(shape), None);
                self.storage_sampler(Spender::Variable(id), slot, image, held_kind)
            });
            return Texture { conversion, ..sampler };
        }
        // ESSL reads and writes one image only in the 32-bit single-channel formats. Others are declared twice.
        let is_single = matches!(format, None | Some(Some(ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui)));
        let is_doubled = !self.target.features.read_write_images_of_any_format
            && !is_single
            && !qualifiers.intersects(Qualifiers::READONLY | Qualifiers::WRITEONLY);
        let access = match access {
            _ if !is_doubled => Access::Either,
            Access::Write => Access::Write,
            _ => Access::Read,
        };
        if let Some(&known) = self.resources.textures.get(&(slot, access)) {
            return known;
        }

        let whole = self.stage.variables[id].ty;
        let mut name = match element {
            Some(_) => format!("{}Element{slot}", names::PREFIX),
            None => opaque_name(self.types, whole, self.stage.name(id), leaf),
        };
        if is_doubled {
            let side = if access == Access::Write { Qualifiers::WRITEONLY } else { Qualifiers::READONLY };
            qualifiers = (qualifiers - Qualifiers::RESTRICT) | Qualifiers::COHERENT | side;
            name = if access == Access::Write { names::derived("written", &name) } else { name };
        }
        let image = self.describe_image(slot, shape, format);
        let (placeholder, placeholder_index) = self.image_type(held_kind, image);
        let dimensions = if element.is_some() { Vec::new() } else { self.types.leaf_dimensions(whole, leaf) };
        self.facts.has_nested_resource_arrays |= dimensions.len() > 1;
        self.spend(if format.is_some() { Limit::Images } else { Limit::Samplers }, dimensions.iter().product(), id);
        let mut decorations = self.binding_decorations(id, leaf, format.is_some());
        for (_, binding) in decorations.iter_mut().filter(|row| row.0 == Decoration::Binding) {
            *binding = binding.map(|first| first + element.unwrap_or(0));
        }
        decorations.extend(memory_decorations(qualifiers).filter(|_| format.is_some()));
        let ty = self.nested_arrays(placeholder, &dimensions);
        let variable = self.add_global(ty, StorageClass::UniformConstant, Some(name), decorations);
        let (has_format, is_atomic) = (format != Some(None), is_single);
        let texture = Texture {
            variable,
            placeholder,
            placeholder_index,
            has_format,
            is_atomic,
            held_kind,
            conversion,
            in_storage: None,
        };
        self.resources.textures.insert((slot, access), texture);
        texture
    }

    fn buffer_image_block(&mut self, slot: u32, number: u32, format: TexelFormat, qualifiers: Qualifiers) -> Texture {
        if let Some(&known) = self.resources.textures.get(&(slot, Access::Either)) {
            return known;
        }
        // Storing part of a word reads it too.
        let decorations = memory_decorations(qualifiers - Qualifiers::WRITEONLY).collect();
        let texture = Texture {
            variable: self.block_of_words(Words::BufferImage { slot, number }, word_type(format), decorations),
            placeholder: self.naga_type(Type::UINT),
            placeholder_index: 0,
            has_format: true,
            is_atomic: false,
            held_kind: ScalarKind::Uint,
            conversion: None,
            in_storage: Some(format),
        };
        self.resources.textures.insert((slot, Access::Either), texture);
        texture
    }

    /// `format` is none for a sampler, and holds none for an image without one.
    fn describe_image(&mut self, slot: u32, shape: TextureShape, format: Option<Option<ImageFormat>>) -> ImageType {
        let dim = match shape.dimension {
            Dimension::D1 if self.target.features.one_dimensional_textures => Dim::Dim1D,
            _ if self.is_folded_buffer(slot, shape) => Dim::Dim2D,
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
            (
                format.flatten().is_some_and(|format| format.for_essl() != format),
                Capability::StorageImageExtendedFormats,
            ),
        ];
        needs.into_iter().filter(|row| row.0).for_each(|row| self.patch.require(row.1));
        let format = format.map(|format| format.map_or(spirv::ImageFormat::Unknown, ImageFormat::spirv));
        ImageType { dim, shadow: shape.shadow, arrayed: shape.arrayed, multisampled: shape.multisampled, format }
    }

    pub(super) fn is_folded_buffer(&self, slot: u32, shape: TextureShape) -> bool {
        let is_asked = || self.state.emulation.sampler(slot).is_folded;
        shape.dimension == Dimension::Buffer && (!self.target.features.buffer_textures || is_asked())
    }
}
