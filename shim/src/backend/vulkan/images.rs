//! Images, their layouts and their views.
//!
//! Storage and other formats cost a phone its framebuffer compression. So an image is made without them, and is
//! replaced by one that has them when they are first needed.

use ash::vk::{self, FormatFeatureFlags as Can, ImageLayout as Layout, ImageUsageFlags as Usage};
use rustc_hash::FxHashMap;

use super::Gpu;
use super::barriers::{Batch, Place, Scope, Tracker};
use super::clears::Pending;
use super::device::has;
use super::features::Features;
use super::formats::Format;
use super::objects::{Memory, Object, create_image, create_image_view};
use crate::backend::{Dirty, Outcome, Region, Target};

slotmap::new_key_type! { pub struct ImageKey; }

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Powers: u8 {
        const STORAGE = 1;
        const ANY_FORMAT = 1 << 1;
    }
}

#[derive(Clone, Copy)]
pub struct ImageSpec {
    pub target: Target,
    pub format: Format,
    /// The last is the number of slices, layers or faces.
    pub size: [u32; 3],
    pub levels: u32,
    pub samples: vk::SampleCountFlags,
    pub powers: Powers,
}

/// A first level or layer, and how many.
pub type Span = [u32; 2];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ViewKey {
    pub ty: vk::ImageViewType,
    pub format: vk::Format,
    pub aspects: vk::ImageAspectFlags,
    pub usage: Usage,
    pub levels: Span,
    pub layers: Span,
    pub swizzle: [vk::ComponentSwizzle; 4],
}

pub struct Image {
    pub views: FxHashMap<ViewKey, Object<vk::ImageView>>,
    pub raw: vk::Image,
    /// None for a swapchain's.
    storage: Option<(Object<vk::Image>, Memory)>,
    pub spec: ImageSpec,
    pub layout: Layout,
    /// It has been used in two ways at once, and so stays in the layout that allows all.
    is_general: bool,
    pub tracker: Tracker,
    pub pending: Option<Pending>,
    /// The last pass that samples it.
    pub sampled_in: Batch,
}

pub fn usual_usage(format: &Format) -> Usage {
    let needs = [
        (Can::SAMPLED_IMAGE, Usage::SAMPLED),
        (Can::COLOR_ATTACHMENT, Usage::COLOR_ATTACHMENT),
        (Can::DEPTH_STENCIL_ATTACHMENT, Usage::DEPTH_STENCIL_ATTACHMENT),
    ];
    let possible = needs.into_iter().filter(|row| format.can.contains(row.0));
    possible.fold(Usage::TRANSFER_SRC | Usage::TRANSFER_DST, |usage, row| usage | row.1)
}

impl ImageSpec {
    pub fn is_volume(&self) -> bool {
        self.target == Target::D3
    }

    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.target.shrink(self.size, level)
    }

    pub fn whole(&self) -> vk::ImageSubresourceRange {
        let range = vk::ImageSubresourceRange::default().aspect_mask(self.format.aspects);
        range.level_count(self.levels).layer_count(if self.is_volume() { 1 } else { self.size[2] })
    }

    /// A region as a copy names it. The extent's depth is one, unless this is a volume.
    pub fn locate(
        &self,
        Region { level, offset: [x, y, z], size: [width, height, depth] }: Region,
        aspect_mask: vk::ImageAspectFlags,
    ) -> (vk::ImageSubresourceLayers, vk::Offset3D, vk::Extent3D) {
        let ([base_array_layer, layer_count], [z, depth]) =
            if self.is_volume() { ([0, 1], [z, depth]) } else { ([z, depth], [0, 1]) };
        (
            vk::ImageSubresourceLayers { aspect_mask, mip_level: level, base_array_layer, layer_count },
            vk::Offset3D { x: x as i32, y: y as i32, z: z as i32 },
            vk::Extent3D { width, height, depth },
        )
    }

    fn flags(&self) -> vk::ImageCreateFlags {
        use vk::ImageCreateFlags as Flags;
        let ([width, height, layers], is_stored) = (self.size, self.powers.contains(Powers::STORAGE));
        let can_be_cube = !self.is_volume() && width == height && layers >= 6 && self.samples.as_raw() == 1;
        let has_any_format = self.powers.contains(Powers::ANY_FORMAT);
        let all = [
            (can_be_cube, Flags::CUBE_COMPATIBLE),
            (self.is_volume() && !self.format.is_compressed, Flags::TYPE_2D_ARRAY_COMPATIBLE),
            (self.is_volume() && is_stored && has(Features::SLICE_IMAGES), Flags::TYPE_2D_VIEW_COMPATIBLE_EXT),
            (has_any_format || self.format.is_srgb(), Flags::MUTABLE_FORMAT),
            (has_any_format, Flags::EXTENDED_USAGE),
        ];
        all.into_iter().filter(|row| row.0).fold(Flags::empty(), |flags, row| flags | row.1)
    }

    fn usage(&self) -> Usage {
        let mut usage = usual_usage(&self.format);
        if self.powers.contains(Powers::STORAGE) {
            usage |= Usage::STORAGE;
        }
        if self.powers.contains(Powers::ANY_FORMAT) && self.format.class.is_color() && !self.format.is_compressed {
            usage |= Usage::COLOR_ATTACHMENT;
        }
        usage
    }
}

impl Image {
    pub fn new(spec: ImageSpec) -> Outcome<Self> {
        let (layers, _, extent) = spec.locate(Region::whole(0, 0, spec.size), spec.format.aspects);
        let mut info = vk::ImageCreateInfo::default()
            .flags(spec.flags())
            .image_type(if spec.is_volume() { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .format(spec.format.raw)
            .extent(extent)
            .mip_levels(spec.levels)
            .array_layers(layers.layer_count)
            .samples(spec.samples)
            .usage(spec.usage());
        let formats = [spec.format.raw, spec.format.unconverted];
        let mut list = vk::ImageFormatListCreateInfo::default().view_formats(&formats);
        if spec.format.is_srgb() && !spec.powers.contains(Powers::ANY_FORMAT) && has(Features::FORMAT_LIST) {
            info = info.push_next(&mut list);
        }
        let image = create_image(&info)?;
        let memory = Memory::for_image(*image)?;
        let borrowed = Self::borrowed(*image, spec);
        Ok(Self { storage: Some((image, memory)), ..borrowed })
    }

    pub fn borrowed(raw: vk::Image, spec: ImageSpec) -> Self {
        Self {
            views: FxHashMap::default(),
            raw,
            storage: None,
            spec,
            layout: Layout::UNDEFINED,
            is_general: false,
            tracker: Tracker::default(),
            pending: None,
            sampled_in: Batch::default(),
        }
    }

    /// The layout for a use that has this one of its own.
    pub fn layout_for(&self, best: Layout) -> Layout {
        if self.is_general { Layout::GENERAL } else { best }
    }

    #[inline]
    pub fn view(&mut self, key: ViewKey) -> Outcome<vk::ImageView> {
        self.views.get(&key).map(|view| **view).map_or_else(|| self.add_view(key), Ok)
    }

    fn add_view(&mut self, key: ViewKey) -> Outcome<vk::ImageView> {
        let ViewKey { levels: [base_mip_level, level_count], layers: [base_array_layer, layer_count], .. } = key;
        let [r, g, b, a] = key.swizzle;
        let mut usage = vk::ImageViewUsageCreateInfo::default().usage(key.usage);
        let info = vk::ImageViewCreateInfo::default()
            .image(self.raw)
            .view_type(key.ty)
            .format(key.format)
            .components(vk::ComponentMapping { r, g, b, a })
            .subresource_range(vk::ImageSubresourceRange {
                aspect_mask: key.aspects,
                base_mip_level,
                level_count,
                base_array_layer,
                layer_count,
            })
            .push_next(&mut usage);
        Ok(**self.views.entry(key).or_insert(create_image_view(&info)?))
    }
}

impl Gpu {
    /// Notes an access by the next command, and gives the image and its layout. Recording has begun, and no clear of the
    /// image is pending.
    #[inline]
    pub(super) fn use_image(&mut self, key: ImageKey, scope: Scope, best: Layout, place: Place) -> (vk::Image, Layout) {
        let image = &self.images[key];
        let layout = image.layout_for(best);
        let changes = scope.writes() || layout != image.layout;
        if place == Place::Outside
            && self.pass.as_ref().is_some_and(|pass| image.tracker.must_follow(pass.batch, changes))
        {
            self.close_pass();
        }
        let moment = self.moment(place);
        let (image, barriers) = (&mut self.images[key], &mut self.stream.barriers);
        if layout == image.layout {
            image.tracker.access(scope, moment, barriers);
            barriers.widen(image.raw, scope);
        } else {
            let change = vk::ImageMemoryBarrier::default()
                .image(image.raw)
                .subresource_range(image.spec.whole())
                .old_layout(std::mem::replace(&mut image.layout, layout))
                .new_layout(layout)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
            barriers.add_transition(image.tracker.transition(scope, moment), scope, change);
        }
        (image.raw, layout)
    }

    /// Readies the two images of a copy, which may be one.
    pub(super) fn use_for_copy(&mut self, from: ImageKey, to: ImageKey) -> Outcome<[(vk::Image, Layout); 2]> {
        self.settle(from)?;
        self.settle(to)?;
        let layouts = match from == to {
            true => [Layout::GENERAL; 2],
            false => [Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL],
        };
        let to = self.use_image(to, Scope::COPY_TARGET, layouts[1], Place::Outside);
        Ok([self.use_image(from, Scope::COPY_SOURCE, layouts[0], Place::Outside), to])
    }

    pub(super) fn close_pass_that_uses(&mut self, key: ImageKey) {
        if self.pass.as_ref().is_some_and(|pass| pass.batch == self.images[key].tracker.pass) {
            self.close_pass();
        }
    }

    pub(super) fn make_general(&mut self, key: ImageKey) {
        if !std::mem::replace(&mut self.images[key].is_general, true) {
            self.close_pass_that_uses(key);
        }
    }

    /// Replaces an image by a copy that has more powers, unless it has them.
    pub(super) fn empower(&mut self, key: ImageKey, powers: Powers) -> Outcome {
        let old = &self.images[key];
        if old.spec.powers.contains(powers) {
            return Ok(());
        }
        let spec = ImageSpec { powers: old.spec.powers | powers, ..old.spec };
        let new = Image { is_general: old.is_general, ..Image::new(spec)? };
        let new = self.images.insert(new);
        self.close_pass_that_uses(key);
        // Nothing but its pending clear has happened to an image that has no layout yet.
        if self.images[key].layout == Layout::UNDEFINED {
            self.images[new].pending = self.images[key].pending;
        } else if let Err(fault) = self.copy_all(key, new) {
            self.destroy_image(new);
            return Err(fault);
        }
        let [old, replacement] = self.images.get_disjoint_mut([key, new]).expect("two images");
        std::mem::swap(old, replacement);
        self.destroy_image(new);
        Ok(())
    }

    fn copy_all(&mut self, from: ImageKey, to: ImageKey) -> Outcome {
        let (spec, [from, to]) = (self.images[from].spec, self.use_for_copy(from, to)?);
        let copy = |level| {
            let (layers, _, extent) = spec.locate(Region::whole(level, 0, spec.level_size(level)), spec.format.aspects);
            vk::ImageCopy::default().src_subresource(layers).dst_subresource(layers).extent(extent)
        };
        let copies: Vec<_> = (0..spec.levels).map(copy).collect();
        self.stream.outside().copy_image(from.0, from.1, to.0, to.1, &copies);
        Ok(())
    }

    pub(super) fn destroy_image(&mut self, key: ImageKey) {
        let Some(image) = self.images.remove(key) else { return };
        self.render_passes.forget_framebuffers_of(&image, &mut self.stream);
        self.stream.held_bytes += image.storage.as_ref().map_or(0, |(_, memory)| memory.bytes());
        self.stream.retire(image);
        self.stream.poll();
        self.mark_stale(Dirty::TEXTURES | Dirty::IMAGES | Dirty::TARGETS);
    }
}
