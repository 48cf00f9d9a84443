//! The open render pass. It begins at a draw, and ends only for other targets, or for a command that must follow it.

use ash::vk::{self, ImageLayout};

use super::barriers::{Batch, Moment, Place, Scope};
use super::caps::{common_sample_counts, listed};
use super::clears::Load;
use super::device::limits;
use super::images::{ImageKey, Span, ViewKey};
use super::queries::Counting;
use super::recorder::Recorder;
use super::render_passes::{DEPTH_STENCIL, FramebufferKey, PLACES, Shape, Start};
use super::{Gpu, Stale};
use crate::backend::{Aspect, Attachment, MAX_COLORS, Outcome, Side, Targets};
use crate::pixels::Class;

/// Some layers or slices of one level, seen in a format.
#[derive(Clone, Copy, PartialEq)]
pub struct Plane {
    pub image: ImageKey,
    pub format: vk::Format,
    pub level: u32,
    pub layers: Span,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Planes {
    /// By place.
    pub all: [Option<Plane>; PLACES],
    /// What they all cover, with the layers.
    pub size: [u32; 3],
    pub samples: vk::SampleCountFlags,
}

pub struct Pass {
    pub recorder: Recorder,
    pub batch: Batch,
    pub planes: Planes,
    pub raw: vk::RenderPass,
    /// Its shaders have written to memory.
    pub has_stores: bool,
    /// A barrier has come within it, which later stores have to follow.
    pub is_fenced: bool,
    pub vertices: u64,
    pub counting: Counting,
}

/// A pass whose objects are all made, so that it can begin without fail.
pub struct Readied {
    raw: vk::RenderPass,
    framebuffer: vk::Framebuffer,
    planes: Planes,
    clears: smallvec::SmallVec<[vk::ClearValue; PLACES]>,
}

impl Planes {
    pub fn shape(&self) -> Shape {
        let formats = self.all.map(|plane| plane.map_or(vk::Format::UNDEFINED, |plane| plane.format));
        Shape { formats, samples: self.samples }
    }

    #[inline]
    pub fn include(&self, image: ImageKey) -> bool {
        self.all.iter().flatten().any(|plane| plane.image == image)
    }

    pub fn area(&self) -> vk::Rect2D {
        vk::Extent2D { width: self.size[0], height: self.size[1] }.into()
    }
}

fn use_of(place: usize) -> (Scope, ImageLayout, vk::ImageUsageFlags) {
    use vk::ImageUsageFlags as Usage;
    match place {
        DEPTH_STENCIL => {
            (Scope::DEPTH_STENCIL, ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL, Usage::DEPTH_STENCIL_ATTACHMENT)
        }
        _ => (Scope::COLOR, ImageLayout::COLOR_ATTACHMENT_OPTIMAL, Usage::COLOR_ATTACHMENT),
    }
}

impl Readied {
    pub fn begin(&self, recorder: Recorder) {
        let info = vk::RenderPassBeginInfo::default().render_pass(self.raw).framebuffer(self.framebuffer);
        recorder
            .begin_pass(&info.render_area(self.planes.area()).clear_values(&self.clears), vk::SubpassContents::INLINE);
    }
}

impl Gpu {
    #[inline]
    pub(super) fn moment(&self, place: Place) -> Moment {
        let batch = match &self.pass {
            Some(pass) if place == Place::Pass => pass.batch,
            _ => self.stream.batch(),
        };
        Moment { serial: self.stream.serial(), batch, place }
    }

    /// None if the window has no such buffer.
    pub(super) fn plane_of(&self, Aspect { attachment, class }: Aspect, side: Side, converts: bool) -> Option<Plane> {
        let (texture, level, layer) = match attachment {
            Attachment::Texture { texture, level, layer } => (texture, level, layer),
            Attachment::Window => {
                let images = self.surfaces.get(self.context.surfaces[side as usize]?)?;
                (if class.is_color() { images.color } else { images.depth_stencil? }, 0, Some(0))
            }
        };
        let part = self.textures.get(texture)?.part()?;
        let (spec, level) = (&self.images.get(part.image)?.spec, part.first_level + level);
        let layers = match layer {
            Some(layer) => [part.layers[0] + layer, 1],
            None if spec.is_volume() => [0, spec.level_size(level)[2]],
            None => part.layers,
        };
        Some(Plane { image: part.image, format: part.format.converting(converts), level, layers })
    }

    pub(super) fn planes_of(&self, targets: &Targets, converts: bool) -> Planes {
        let plane = |attachment: Option<Attachment>, class| {
            self.plane_of(Aspect { attachment: attachment?, class }, Side::Draw, converts)
        };
        let mut all = [None; PLACES];
        (0..MAX_COLORS).for_each(|place| all[place] = plane(targets.colors[place], Class::Color));
        all[DEPTH_STENCIL] = plane(targets.depth.or(targets.stencil), Class::Depth);
        let mut planes = self.covered_by(all).unwrap_or_else(|| {
            let [width, height] = targets.empty.size.map(|side| side.max(1));
            let counts = listed(common_sample_counts() & limits().framebuffer_no_attachments_sample_counts);
            let samples =
                counts.into_iter().rfind(|&count| count >= targets.empty.samples && targets.empty.samples > 0);
            let samples = vk::SampleCountFlags::from_raw(samples.unwrap_or(1));
            Planes { all, size: [width, height, targets.empty.layers.max(1)], samples }
        });
        if targets.skips_colors {
            planes.all[0] = None;
        }
        planes
    }

    /// None if there is no plane.
    pub(super) fn covered_by(&self, all: [Option<Plane>; PLACES]) -> Option<Planes> {
        let mut planes =
            Planes { all, size: [u32::MAX, u32::MAX, limits().max_framebuffer_layers], ..Planes::default() };
        for plane in all.iter().flatten() {
            let spec = &self.images[plane.image].spec;
            let ([width, height, _], [across, up, layers]) = (spec.level_size(plane.level), planes.size);
            (planes.size, planes.samples) =
                ([across.min(width), up.min(height), layers.min(plane.layers[1])], spec.samples);
        }
        (!planes.samples.is_empty()).then_some(planes)
    }

    /// Whether a pass over these reaches all of a plane.
    pub(super) fn is_covered(&self, plane: Plane, planes: &Planes) -> bool {
        let [width, height, _] = self.images[plane.image].spec.level_size(plane.level);
        [width, height, plane.layers[1]] == planes.size
    }

    pub(super) fn supports(&self, targets: &Targets) -> bool {
        let planes = self.planes_of(targets, true);
        let can_be_attached = |plane: &Plane| {
            let can = super::device::device().formats.of_images(plane.format);
            can.intersects(vk::FormatFeatureFlags::COLOR_ATTACHMENT | vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT)
        };
        let are_together = targets.depth.zip(targets.stencil).is_none_or(|(depth, stencil)| depth == stencil);
        are_together && planes.all.iter().flatten().all(can_be_attached)
    }

    pub(super) fn ready_pass(&mut self, planes: Planes, loads: [[Load; 2]; PLACES]) -> Outcome<Readied> {
        let (mut starts, mut views) = ([Start::default(); PLACES], [vk::ImageView::null(); PLACES]);
        let mut clears = smallvec::SmallVec::new();
        for (place, plane) in planes.all.into_iter().enumerate() {
            let Some(Plane { image, format, level, layers }) = plane else { continue };
            let (image, (_, layout, usage)) = (&mut self.images[image], use_of(place));
            views[place] = image.view(ViewKey {
                ty: if layers[1] == 1 { vk::ImageViewType::TYPE_2D } else { vk::ImageViewType::TYPE_2D_ARRAY },
                format,
                aspects: image.spec.format.aspects,
                usage,
                levels: [level, 1],
                layers,
                swizzle: Default::default(),
            })?;
            starts[place] = Start { layout: image.layout_for(layout), loads: loads[place].map(Load::operation) };
            clears.push(Load::value(loads[place], place));
        }
        let raw = self.render_passes.pass(planes.shape(), starts)?;
        let framebuffer =
            self.render_passes.framebuffer(FramebufferKey { shape: planes.shape(), views, size: planes.size }, raw)?;
        Ok(Readied { raw, framebuffer, planes, clears })
    }

    pub(super) fn use_planes(&mut self, planes: &Planes, at: Place) {
        for (place, plane) in planes.all.iter().enumerate() {
            if let Some(plane) = plane {
                let (scope, layout, _) = use_of(place);
                self.use_image(plane.image, scope, layout, at);
            }
        }
    }

    pub(super) fn is_open_on(&self, planes: &Planes) -> bool {
        self.pass.as_ref().is_some_and(|pass| pass.planes == *planes)
    }

    /// Gives the pass's commands.
    pub(super) fn open_pass(&mut self, planes: Planes) -> Outcome<Recorder> {
        if let Some(pass) = self.pass.as_ref().filter(|pass| pass.planes == planes) {
            return Ok(pass.recorder);
        }
        self.close_pass();
        let loads = self.loads_for(&planes)?;
        let readied = self.ready_pass(planes, loads)?;
        let (recorder, batch) = self.stream.begin_pass()?;
        planes.all.iter().flatten().for_each(|plane| self.images[plane.image].pending = None);
        let (raw, counting) = (readied.raw, Counting::default());
        self.pass =
            Some(Pass { recorder, batch, planes, raw, has_stores: false, is_fenced: false, vertices: 0, counting });
        self.use_planes(&planes, Place::Pass);
        readied.begin(recorder);
        (self.stale, self.bound.in_pass) = (Stale::default(), Default::default());
        Ok(recorder)
    }

    pub(super) fn close_pass(&mut self) {
        if let Some(mut pass) = self.pass.take() {
            pass.counting.stop(pass.recorder);
            pass.recorder.end_pass();
            self.stream.end_pass(pass.recorder);
            self.stale = Stale::default();
        }
    }
}
