//! From what a draw or a dispatch has bound to its descriptor set.
//!
//! It takes two steps. The first may end the open pass, since it records what has to come before. The second notes the
//! accesses, in the pass that the command goes to.

use std::ops::Range;

use ash::vk::{self, AccessFlags as Access, DescriptorType as Ty, FormatFeatureFlags as Can, ImageLayout};
use glslate::reflect::{ImageFormat, ScalarKind, TextureShape};
use glslate::vulkan::Slot;
use smallvec::SmallVec;

use super::Gpu;
use super::barriers::{Place, Scope};
use super::descriptor_sets::Descriptor;
use super::device::{has, limits};
use super::features::Features;
use super::formats;
use super::images::{ImageKey, Powers, Span, ViewKey};
use super::pass::Planes;
use super::programs::Content;
use super::recorder::Recorder;
use super::stand_ins::Use;
use super::textures::{Part, Texture};
use crate::backend::{
    Bindings, Border, BoundImage, BufferId, BufferSlice, CAPTURE_BUFFERS, Compare, Dirty, Fault, FloatBits, ImageUse,
    Outcome, ProgramId, SampledTexture, Sampler, SizedFormat, Target,
};
use crate::pixels::{Class, Pick};

pub const RESOURCES: Dirty = Dirty::PROGRAM.union(Dirty::TEXTURES).union(Dirty::IMAGES).union(Dirty::BUFFERS);

/// The set that was bound last, kept so that a draw works out only what has changed.
#[derive(Default)]
pub struct BoundSet {
    descriptors: Vec<Descriptor>,
    /// For each slot; those of the dynamic ones count.
    offsets: Vec<u32>,
    raw: vk::DescriptorSet,
    /// The buffers of a capture that the vertex stage stores.
    pub captured: [Option<BufferSlice>; CAPTURE_BUFFERS],
    /// What goes back from the copies that stood in for it.
    pub borrowed: Vec<super::borrowed::Borrowed>,
}

impl Content {
    fn depends_on(self) -> Dirty {
        match self {
            Self::Texture(..) => Dirty::TEXTURES,
            Self::Image(..) => Dirty::IMAGES,
            Self::LooseUniforms => Dirty::empty(),
            _ => Dirty::BUFFERS,
        }
    }
}

fn view_type(target: Target) -> vk::ImageViewType {
    match target {
        Target::D3 => vk::ImageViewType::TYPE_3D,
        Target::Cube => vk::ImageViewType::CUBE,
        Target::CubeArray => vk::ImageViewType::CUBE_ARRAY,
        Target::D1Array | Target::D2Array | Target::MultisampleArray => vk::ImageViewType::TYPE_2D_ARRAY,
        _ => vk::ImageViewType::TYPE_2D,
    }
}

fn swizzle(picks: [Pick; 4]) -> [vk::ComponentSwizzle; 4] {
    picks.map(|pick| match pick {
        Pick::Red => vk::ComponentSwizzle::R,
        Pick::Green => vk::ComponentSwizzle::G,
        Pick::Blue => vk::ComponentSwizzle::B,
        Pick::Alpha => vk::ComponentSwizzle::A,
        Pick::Zero => vk::ComponentSwizzle::ZERO,
        Pick::One => vk::ComponentSwizzle::ONE,
    })
}

fn has_other_sign(part: &Part, shape: TextureShape) -> bool {
    part.format.class == Class::Integer && part.format.kind != shape.texel
}

fn scope_of(slot: &Slot, is_written: bool) -> Scope {
    let access = match slot.ty {
        Ty::UNIFORM_BUFFER | Ty::UNIFORM_BUFFER_DYNAMIC => Access::UNIFORM_READ,
        _ if is_written && !slot.writers.is_empty() => Access::SHADER_READ | Access::SHADER_WRITE,
        _ => Access::SHADER_READ,
    };
    Scope::of_shaders(slot.stages, access)
}

/// The sampler as far as Vulkan allows it, for a shader and a texture that GL lets disagree with it.
fn allowed(mut sampler: Sampler, shape: TextureShape, can_filter: bool) -> Sampler {
    sampler.compare = shape.shadow.then(|| sampler.compare.unwrap_or(Compare::LessOrEqual));
    if !can_filter && !shape.shadow {
        let nearest = Sampler::NEAREST.filters;
        sampler.filters =
            glslate::emulation::Filters { mipmap: sampler.filters.mipmap.and(Some(nearest.minify)), ..nearest };
        sampler.anisotropy = Sampler::NEAREST.anisotropy;
    }
    sampler.border = match (sampler.border, shape.texel) {
        (Border::Integers(_), ScalarKind::Float) => Border::Floats([FloatBits::new(0.0); 4]),
        (Border::Floats(_), ScalarKind::Int | ScalarKind::Uint) => Border::Integers([0; 4]),
        (border, _) => border,
    };
    sampler
}

impl Gpu {
    /// The texture that a sampler reads, which is a stand-in if the bound one does not suit it.
    #[inline]
    fn sampled(&mut self, bound: Option<&SampledTexture>, shape: TextureShape) -> Outcome<SampledTexture> {
        let suits = |bound: &&SampledTexture| match bound.texture.and_then(|id| self.textures.get(id)) {
            Some(Texture::Buffer(slice, format)) => {
                format.kind == shape.texel && self.texels_of(*slice, format.bytes).is_some()
            }
            Some(Texture::Whole(part) | Texture::View(part)) => {
                let kind = if bound.seen.shows_stencil { ScalarKind::Uint } else { part.format.kind };
                let can_compare = part.format.class.has_depth() && !bound.seen.shows_stencil;
                // GL leaves the wrong sign undefined, but desktop drivers give the bits.
                (kind == shape.texel || shape.texel != ScalarKind::Float && part.format.with_other_sign().is_some())
                    && (can_compare || !shape.shadow)
                    && part.target.is_multisampled() == shape.multisampled
            }
            None => false,
        };
        match bound.filter(suits) {
            Some(&bound) => Ok(bound),
            None => {
                let texture = Some(self.stand_in_texture(shape, None, Use::Read)?);
                Ok(SampledTexture { texture, ..SampledTexture::absent(Target::of_shape(shape)) })
            }
        }
    }

    /// The same for an image.
    fn stored(
        &mut self,
        bound: Option<BoundImage>,
        shape: TextureShape,
        declared: Option<ImageFormat>,
    ) -> Outcome<BoundImage> {
        let suits = |bound: &BoundImage| {
            let format = formats::format(SizedFormat(bound.format.gl_enum()));
            let has_shape = match self.textures.get(bound.texture) {
                Some(Texture::Buffer(slice, _)) => {
                    Target::of_shape(shape) == Target::Buffer && self.texels_of(*slice, format.bytes).is_some()
                }
                Some(Texture::Whole(part) | Texture::View(part)) => self.stored_layers(part, bound, shape).is_some(),
                None => false,
            };
            has_shape && declared.map_or(format.kind == shape.texel, |declared| declared == bound.format)
        };
        if let Some(bound) = bound.filter(suits) {
            return Ok(bound);
        }
        let texture = self.stand_in_texture(shape, declared, Use::Written)?;
        let format = declared.unwrap_or(match shape.texel {
            ScalarKind::Int => ImageFormat::R32i,
            ScalarKind::Uint => ImageFormat::R32ui,
            _ => ImageFormat::R32f,
        });
        Ok(BoundImage { texture, level: 0, layer: None, usage: ImageUse::ReadAndWrite, format })
    }

    /// The layers, or the slice, that an image of this shape has. None if the texture cannot give that shape.
    fn stored_layers(&self, part: &Part, bound: &BoundImage, shape: TextureShape) -> Option<[u32; 2]> {
        let (spec, wanted) = (&self.images.get(part.image)?.spec, view_type(Target::of_shape(shape)));
        if Target::of_shape(shape) == Target::Buffer || part.target.is_multisampled() != shape.multisampled {
            return None;
        }
        let Some(layer) = bound.layer.filter(|_| part.target.is_layered()) else {
            return (view_type(part.target) == wanted).then_some(part.layers);
        };
        let count = if spec.is_volume() { spec.level_size(part.first_level + bound.level)[2] } else { part.layers[1] };
        (wanted == vk::ImageViewType::TYPE_2D && layer < count).then_some([part.layers[0] + layer, 1])
    }

    /// The bytes of a buffer texture's whole texels, if it has any.
    fn texels_of(&self, slice: BufferSlice, texel: usize) -> Option<Range<usize>> {
        let range = self.buffers.get(slice.buffer)?.range_of(slice);
        let texels = (range.len() / texel).min(limits().max_texel_buffer_elements as usize);
        (texels > 0).then_some(range.start..range.start + texels * texel)
    }

    /// The first step. A dispatch has no planes.
    pub(super) fn ready_resources(&mut self, id: ProgramId, bindings: &Bindings, planes: Option<&Planes>) -> Outcome {
        let stale = if self.stale.0.contains(Dirty::PROGRAM) { RESOURCES } else { self.stale.0 };
        for index in 0..self.program(id).contents.len() {
            let (_, content) = self.program(id).contents[index];
            match content {
                _ if !stale.intersects(content.depends_on()) => {}
                Content::Texture(index, shape) => {
                    let bound = self.sampled(bindings.textures.get(index), shape)?;
                    if let Some(&part) = bound.texture.and_then(|id| self.textures[id].part())
                        && has_other_sign(&part, shape)
                    {
                        self.empower(part.image, Powers::ANY_FORMAT)?;
                    }
                    self.ready_for_shader(bound.texture, planes)?;
                }
                Content::Image(index, shape, declared) => {
                    let bound = self.stored(bindings.images.get(index).copied().flatten(), shape, declared)?;
                    self.ready_for_stores(bound, shape, planes)?;
                }
                Content::Counters(index, bytes) => _ = self.counters(bindings, index, bytes)?,
                _ => {}
            }
        }
        Ok(())
    }

    #[inline]
    fn ready_for_shader(&mut self, texture: Option<crate::backend::TextureId>, planes: Option<&Planes>) -> Outcome {
        let Some(key) = texture.and_then(|id| self.textures[id].part()).map(|part| part.image) else { return Ok(()) };
        self.settle(key)?;
        if planes.is_some_and(|planes| planes.include(key)) {
            self.make_general(key);
            // What the pass has drawn so far is in its tiles, where no sampler sees it.
            if self.pass.as_ref().is_some_and(|pass| pass.batch != self.images[key].sampled_in) {
                self.close_pass();
            }
        }
        Ok(())
    }

    fn ready_for_stores(&mut self, bound: BoundImage, shape: TextureShape, planes: Option<&Planes>) -> Outcome {
        let Some(&Part { image: key, .. }) = self.textures[bound.texture].part() else { return Ok(()) };
        let is_own_format =
            formats::format(SizedFormat(bound.format.gl_enum())).raw == self.images[key].spec.format.raw;
        self.make_general(key);
        self.empower(key, if is_own_format { Powers::STORAGE } else { Powers::STORAGE | Powers::ANY_FORMAT })?;
        self.ready_for_shader(Some(bound.texture), planes)?;
        self.stored_part(bound, shape).map(drop)
    }

    /// The image, the level and the layers that a shader stores to.
    fn stored_part(&mut self, bound: BoundImage, shape: TextureShape) -> Outcome<(ImageKey, u32, Span)> {
        let part = self.part(bound.texture);
        let (level, layers) =
            (part.first_level + bound.level, self.stored_layers(&part, &bound, shape).ok_or(Fault::Declined)?);
        if part.target == Target::D3 && Target::of_shape(shape) != Target::D3 && !has(Features::SLICE_IMAGES) {
            return Ok((self.borrow_slice(part.image, level, layers[0])?, 0, [0, 1]));
        }
        Ok((part.image, level, layers))
    }

    /// GL aligns counters to four bytes, and Vulkan a storage buffer to many more.
    fn counters(&mut self, bindings: &Bindings, index: usize, bytes: u32) -> Outcome<Option<BufferSlice>> {
        let Some(slice) = bindings.counter_buffers.get(index).copied().flatten() else { return Ok(None) };
        if slice.offset.is_multiple_of(limits().min_storage_buffer_offset_alignment as usize) {
            return Ok(Some(slice));
        }
        let range = self.buffers[slice.buffer].range_of(BufferSlice { size: Some(bytes as usize), ..slice });
        Ok(Some(BufferSlice::whole(self.borrow_range(slice.buffer, range)?)))
    }

    fn describe_texels(
        &mut self,
        slice: BufferSlice,
        format: formats::Format,
        scope: Scope,
        place: Place,
    ) -> Outcome<Descriptor> {
        let range = self.texels_of(slice, format.bytes).ok_or(Fault::Declined)?;
        self.use_buffer(slice.buffer, range.clone(), scope, place);
        self.note_binding(slice.buffer, Dirty::TEXTURES | Dirty::IMAGES);
        let block = self.buffers[slice.buffer].block.as_mut().ok_or(Fault::Declined)?;
        block.view(format.raw, range, &mut self.stream).map(Descriptor::Texels)
    }

    #[inline]
    fn describe_texture(
        &mut self,
        bound: SampledTexture,
        shape: TextureShape,
        scope: Scope,
        place: Place,
    ) -> Outcome<Descriptor> {
        let part = match self.textures[bound.texture.ok_or(Fault::Declined)?] {
            Texture::Buffer(slice, format) => return self.describe_texels(slice, format, scope, place),
            Texture::Whole(part) | Texture::View(part) => part,
        };
        let shown = match part.format.class {
            Class::DepthStencil if bound.seen.shows_stencil => Class::Stencil,
            Class::DepthStencil => Class::Depth,
            class => class,
        };
        let [first, last] = bound.seen.levels;
        let other_sign = has_other_sign(&part, shape).then(|| part.format.with_other_sign()).flatten();
        let view = self.images[part.image].view(ViewKey {
            ty: view_type(part.target),
            format: other_sign.unwrap_or(part.format.converting(bound.sampler.decodes_srgb)),
            aspects: formats::aspects_of(shown),
            usage: vk::ImageUsageFlags::SAMPLED,
            levels: [part.first_level + first, last - first + 1],
            layers: part.layers,
            swizzle: swizzle(bound.seen.swizzle.0),
        })?;
        let can_filter = part.format.can.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR) && shape.texel == ScalarKind::Float;
        let sampler = self.samplers.get(allowed(bound.sampler, shape, can_filter))?;
        let (_, layout) = self.use_image(part.image, scope, ImageLayout::SHADER_READ_ONLY_OPTIMAL, place);
        self.images[part.image].sampled_in = self.moment(place).batch;
        Ok(Descriptor::Image(view, layout, sampler))
    }

    fn describe_image(
        &mut self,
        bound: BoundImage,
        shape: TextureShape,
        scope: Scope,
        place: Place,
    ) -> Outcome<Descriptor> {
        let format = formats::format(SizedFormat(bound.format.gl_enum()));
        if let Texture::Buffer(slice, _) = self.textures[bound.texture] {
            return self.describe_texels(slice, format, scope, place);
        }
        let (key, level, layers) = self.stored_part(bound, shape)?;
        let view = self.images[key].view(ViewKey {
            ty: view_type(Target::of_shape(shape)),
            format: format.raw,
            aspects: format.aspects,
            usage: vk::ImageUsageFlags::STORAGE,
            levels: [level, 1],
            layers,
            swizzle: Default::default(),
        })?;
        self.use_image(key, scope, ImageLayout::GENERAL, place);
        self.images[key].sampled_in = self.moment(place).batch;
        Ok(Descriptor::Image(view, ImageLayout::GENERAL, vk::Sampler::null()))
    }

    /// Gives the dynamic offset too.
    #[inline]
    fn describe_buffer(
        &mut self,
        slot: &Slot,
        bound: Option<BufferSlice>,
        needed: Option<u32>,
        place: Place,
    ) -> Outcome<(Descriptor, u32)> {
        let scope = scope_of(slot, true);
        let range_of = |gpu: &Self, slice: BufferSlice| -> Option<(BufferId, Range<usize>)> {
            let buffer = gpu.buffers.get(slice.buffer)?;
            let range = buffer.range_of(slice);
            // A uniform block always gets its own size if there is room, so that its set serves any range.
            let end = match needed {
                Some(bytes) => (range.start + bytes as usize).min(buffer.block.as_ref()?.capacity),
                None => range.end.min(range.start + limits().max_storage_buffer_range as usize),
            };
            (!range.is_empty() && range.start < end).then_some((slice.buffer, range.start..end))
        };
        let (id, range) = match bound.and_then(|slice| range_of(self, slice)) {
            Some(found) => found,
            None => {
                let stand_in = self.stand_in_buffer(if scope.writes() { Use::Written } else { Use::Read })?;
                range_of(self, BufferSlice::whole(stand_in)).ok_or(Fault::OutOfMemory)?
            }
        };
        bound.inspect(|slice| self.note_binding(slice.buffer, Dirty::BUFFERS));
        let buffer = self.use_buffer(id, range.clone(), scope, place);
        Ok(placed(slot, buffer.ok_or(Fault::OutOfMemory)?, range))
    }

    /// None for the loose uniforms.
    #[inline]
    fn describe(
        &mut self,
        slot: &Slot,
        content: Content,
        bindings: &Bindings,
        place: Place,
    ) -> Outcome<Option<(Descriptor, u32)>> {
        let listed = |list: &[Option<BufferSlice>], index: usize| list.get(index).copied().flatten();
        Ok(Some(match content {
            Content::LooseUniforms => return Ok(None),
            Content::UniformBuffer(index, bytes) => {
                self.describe_buffer(slot, listed(&bindings.uniform_buffers, index), Some(bytes.max(16)), place)?
            }
            Content::StorageBuffer(index) => self.describe_buffer(
                slot,
                index.and_then(|index| listed(&bindings.storage_buffers, index)),
                None,
                place,
            )?,
            Content::Counters(index, bytes) => {
                let bound = self.counters(bindings, index, bytes)?;
                self.describe_buffer(slot, bound, None, place)?
            }
            Content::Capture(index) => self.describe_buffer(slot, self.bound.set.captured[index], None, place)?,
            Content::Texture(index, shape) => {
                let bound = self.sampled(bindings.textures.get(index), shape)?;
                (self.describe_texture(bound, shape, scope_of(slot, false), place)?, 0)
            }
            Content::Image(index, shape, declared) => {
                let bound = self.stored(bindings.images.get(index).copied().flatten(), shape, declared)?;
                (self.describe_image(bound, shape, scope_of(slot, bound.usage != ImageUse::Read), place)?, 0)
            }
        }))
    }

    /// The second step, which also hands over the loose uniforms. Gives what has to be recorded.
    #[inline]
    pub(super) fn describe_resources(&mut self, id: ProgramId, bindings: &Bindings, place: Place) -> Outcome<Changes> {
        let is_new = self.stale.0.contains(Dirty::PROGRAM);
        let stale = if is_new { RESOURCES } else { self.stale.0 & RESOURCES };
        let program = self.program(id);
        let (count, uniforms) = (program.contents.len(), std::mem::take(&mut program.uniforms.have_changed) || is_new);
        if is_new {
            self.bound.set.descriptors.resize(count, Descriptor::Texels(vk::BufferView::null()));
            self.bound.set.offsets.resize(count, 0);
        }
        let (mut is_other_set, mut is_moved) = (is_new, false);
        // The loose uniforms are the first binding.
        for index in 0..if stale.is_empty() { count.min(uniforms.into()) } else { count } {
            let (slot, content) = self.program(id).contents[index];
            let described = match content {
                Content::LooseUniforms if uniforms => Some(self.stage_uniforms(id, &slot)?),
                _ if stale.intersects(content.depends_on()) => self.describe(&slot, content, bindings, place)?,
                _ => None,
            };
            if let Some((descriptor, offset)) = described {
                is_other_set |= std::mem::replace(&mut self.bound.set.descriptors[index], descriptor) != descriptor;
                is_moved |= std::mem::replace(&mut self.bound.set.offsets[index], offset) != offset;
            }
        }
        if is_other_set && count > 0 {
            let Ok(program) = &self.programs[id] else { return Err(Fault::Refused) };
            let (layout, slots, set) = (program.objects.set_layout(), program.objects.slots(), &mut self.bound.set);
            set.raw = self.descriptor_sets.get(layout, slots, &set.descriptors, &mut self.stream)?;
        }
        Ok(Changes { uniforms, set: count > 0 && (is_other_set || is_moved) })
    }

    fn stage_uniforms(&mut self, id: ProgramId, slot: &Slot) -> Outcome<(Descriptor, u32)> {
        let Ok(program) = &self.programs[id] else { return Err(Fault::Refused) };
        let (bytes, alignment) = (program.uniforms.bytes(), limits().min_uniform_buffer_offset_alignment as usize);
        let staged = self.blocks.stage(bytes.len(), alignment, &mut self.stream)?;
        staged.bytes.copy_from_slice(bytes);
        Ok(placed(slot, staged.buffer, staged.offset..staged.offset + bytes.len()))
    }

    #[inline]
    pub(super) fn bind_resources(
        &self,
        id: ProgramId,
        changes: Changes,
        recorder: Recorder,
        point: vk::PipelineBindPoint,
    ) {
        let Ok(program) = &self.programs[id] else { return };
        let (layout, set) = (program.objects.pipeline_layout(), &self.bound.set);
        if let Some(range) = program.objects.push_constant_range().filter(|_| changes.uniforms) {
            recorder.push_constants(layout, range.stage_flags, 0, program.uniforms.bytes());
        }
        if changes.set {
            let dynamic =
                program.objects.slots().iter().zip(&set.offsets).filter(|row| row.0.ty == Ty::UNIFORM_BUFFER_DYNAMIC);
            let offsets: SmallVec<[u32; 16]> = dynamic.map(|row| *row.1).collect();
            recorder.bind_sets(point, layout, 0, &[set.raw], &offsets);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Changes {
    uniforms: bool,
    set: bool,
}

fn placed(slot: &Slot, buffer: vk::Buffer, range: Range<usize>) -> (Descriptor, u32) {
    let (fixed, dynamic) = if slot.ty == Ty::UNIFORM_BUFFER_DYNAMIC { (0, range.start) } else { (range.start, 0) };
    (Descriptor::Buffer { buffer, offset: fixed as u64, range: range.len() as u64 }, dynamic as u32)
}
