//! Clears. One of a whole plane is kept as a note on its image, and is spent as the load operation of the next pass.

use ash::vk::{self, AttachmentLoadOp as LoadOp, ImageAspectFlags as Aspects};

use super::barriers::{Place, Scope};
use super::device::{Vendor, is_from, limits};
use super::images::ImageKey;
use super::pass::{Plane, Planes};
use super::render_passes::{DEPTH_STENCIL, PLACES};
use super::{Gpu, Stale};
use crate::backend::{Clear, ColorMask, MAX_COLORS, Outcome, Rectangle, TargetSet, Targets, Vector};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Load {
    #[default]
    Keep,
    Discard,
    /// The words of a colour, or first that of a depth or a stencil value.
    Clear([u32; 4]),
}

/// What has been done to a plane, and is not yet recorded.
#[derive(Clone, Copy)]
pub struct Pending {
    plane: Plane,
    /// For colour or depth, and for stencil.
    loads: [Load; 2],
}

impl Load {
    pub fn operation(self) -> LoadOp {
        match self {
            Self::Keep => LoadOp::LOAD,
            Self::Discard => LoadOp::DONT_CARE,
            Self::Clear(_) => LoadOp::CLEAR,
        }
    }

    pub fn value(loads: [Self; 2], place: usize) -> vk::ClearValue {
        let [first, stencil] = loads.map(|load| if let Self::Clear(words) = load { words } else { [0; 4] });
        let depth_stencil = vk::ClearDepthStencilValue { depth: f32::from_bits(first[0]), stencil: stencil[0] };
        match place {
            DEPTH_STENCIL => vk::ClearValue { depth_stencil },
            _ => vk::ClearValue { color: vk::ClearColorValue { uint32: first } },
        }
    }
}

impl Pending {
    fn is_of(&self, plane: Plane) -> bool {
        Plane { format: plane.format, ..self.plane } == plane
    }

    /// Zeros are the same in every format.
    fn suits(&self, plane: Plane) -> bool {
        self.plane == plane || self.is_of(plane) && matches!(self.loads[0], Load::Discard | Load::Clear([0, 0, 0, 0]))
    }
}

pub fn words_of(vector: Vector) -> [u32; 4] {
    match vector {
        Vector::Float(floats) => floats.map(f32::to_bits),
        Vector::Int(integers) => integers.map(i32::cast_unsigned),
        Vector::Uint(words) => words,
    }
}

/// The part of a rectangle that lies within some planes.
pub fn within(planes: &Planes, rectangle: Option<Rectangle>) -> vk::Rect2D {
    let Some([x, y, width, height]) = rectangle else { return planes.area() };
    let span = |start: i32, length: i32, size: u32| {
        [start, start.saturating_add(length)].map(|edge| edge.clamp(0, size as i32))
    };
    let ([left, right], [bottom, top]) = (span(x, width, planes.size[0]), span(y, height, planes.size[1]));
    let extent = vk::Extent2D { width: left.abs_diff(right), height: bottom.abs_diff(top) };
    vk::Rect2D { offset: vk::Offset2D { x: left, y: bottom }, extent }
}

/// Takes from a clear what has no mask, by place.
fn take_unmasked(clear: &mut Clear) -> [[Load; 2]; PLACES] {
    let mut loads = [[Load::Keep; 2]; PLACES];
    for (color, load) in clear.colors.iter_mut().zip(&mut loads) {
        if let Some((vector, _)) = color.take_if(|(_, mask)| *mask == ColorMask::default()) {
            load[0] = Load::Clear(words_of(vector));
        }
    }
    if let Some(depth) = clear.depth.take() {
        loads[DEPTH_STENCIL][0] = Load::Clear([depth.clamp(0.0, 1.0).to_bits(), 0, 0, 0]);
    }
    if let Some((value, _)) = clear.stencil.take_if(|(_, mask)| *mask as u8 == u8::MAX) {
        loads[DEPTH_STENCIL][1] = Load::Clear([(value as u8).into(), 0, 0, 0]);
    }
    loads
}

/// A clear without what it has no buffer for, or masks away.
fn effective(mut clear: Clear, targets: &Targets, planes: &Planes) -> Clear {
    for (color, plane) in clear.colors.iter_mut().zip(planes.all) {
        color.take_if(|(_, mask)| plane.is_none() || *mask == ColorMask([false; 4]));
    }
    let has_plane = planes.all[DEPTH_STENCIL].is_some();
    clear.depth.take_if(|_| !has_plane || targets.depth.is_none());
    clear.stencil.take_if(|(_, mask)| !has_plane || targets.stencil.is_none() || *mask as u8 == 0);
    clear
}

impl Gpu {
    pub(super) fn clear(&mut self, targets: &Targets, clear: &Clear) -> Outcome {
        let planes = self.planes_of(targets, clear.writes.converts_srgb);
        let (area, clear) = (within(&planes, clear.writes.scissor), effective(*clear, targets, &planes));
        if area.extent.width == 0 || area.extent.height == 0 {
            return Ok(());
        }
        let is_open = self.is_open_on(&planes);
        // Before driver 512.762.12, Adreno's clear within a pass races with its draws.
        let must_draw = is_from(Vendor::Qualcomm);
        let mut masked = clear;
        let mut loads = take_unmasked(&mut masked);
        for (place, plane) in planes.all.into_iter().enumerate().filter(|_| !is_open && area == planes.area()) {
            let is_whole = |plane: &Plane| {
                let layers = plane.layers[1].min(limits().max_framebuffer_layers);
                self.is_covered(Plane { layers: [0, layers], ..*plane }, &planes)
            };
            if let Some(plane) = plane.filter(is_whole) {
                self.note_loads(plane, std::mem::take(&mut loads[place]))?;
            }
        }
        if must_draw {
            let is_left = |place: usize, aspect: usize| loads[place][aspect] != Load::Keep;
            (0..MAX_COLORS)
                .filter(|&place| is_left(place, 0))
                .for_each(|place| masked.colors[place] = clear.colors[place]);
            masked.depth = clear.depth.filter(|_| is_left(DEPTH_STENCIL, 0));
            masked.stencil = masked.stencil.or(clear.stencil.filter(|_| is_left(DEPTH_STENCIL, 1)));
        } else if loads != [[Load::Keep; 2]; PLACES] {
            self.clear_in_pass(planes, area, loads)?;
        }
        self.clear_by_drawing(targets, &planes, &masked)
    }

    fn clear_in_pass(&mut self, planes: Planes, rect: vk::Rect2D, loads: [[Load; 2]; PLACES]) -> Outcome {
        let mut attachments = smallvec::SmallVec::<[_; PLACES]>::new();
        for (place, loads) in loads.into_iter().enumerate() {
            let aspects = [if place == DEPTH_STENCIL { Aspects::DEPTH } else { Aspects::COLOR }, Aspects::STENCIL];
            let cleared = aspects.into_iter().zip(loads).filter(|&(_, load)| load != Load::Keep);
            if let Some(aspect_mask) = cleared.map(|(aspect, _)| aspect).reduce(|all, aspect| all | aspect) {
                let (color_attachment, clear_value) = (place as u32, Load::value(loads, place));
                attachments.push(vk::ClearAttachment { aspect_mask, color_attachment, clear_value });
            }
        }
        let area = vk::ClearRect { rect, base_array_layer: 0, layer_count: planes.size[2] };
        self.open_pass(planes)?.clear_attachments(&attachments, &[area]);
        Ok(())
    }

    pub(super) fn invalidate(&mut self, targets: &Targets, which: TargetSet) -> Outcome {
        let planes = self.planes_of(targets, true);
        let load = |is_discarded| if is_discarded { Load::Discard } else { Load::Keep };
        for (place, plane) in planes.all.into_iter().enumerate() {
            let discarded = match place {
                DEPTH_STENCIL => [which.depth && targets.depth.is_some(), which.stencil && targets.stencil.is_some()],
                _ => [which.colors[place], false],
            };
            // It is only a hint, and not worth a pass's end.
            let is_idle = |plane: &Plane| self.pass.as_ref().is_none_or(|pass| !pass.planes.include(plane.image));
            if let Some(plane) = plane.filter(is_idle) {
                self.note_loads(plane, discarded.map(load))?;
            }
        }
        Ok(())
    }

    fn note_loads(&mut self, plane: Plane, mut loads: [Load; 2]) -> Outcome {
        if loads == [Load::Keep; 2] {
            return Ok(());
        }
        if self.pass.as_ref().is_some_and(|pass| pass.planes.include(plane.image)) {
            self.close_pass();
        }
        match self.images[plane.image].pending {
            Some(earlier) if earlier.is_of(plane) => {
                loads = [0, 1].map(|aspect| if loads[aspect] == Load::Keep { earlier.loads } else { loads }[aspect]);
            }
            _ => self.settle(plane.image)?,
        }
        self.images[plane.image].pending = Some(Pending { plane, loads });
        // A draw that samples it has to settle it first.
        self.stale = Stale::default();
        Ok(())
    }

    /// What a pass can take over of its planes' pending clears. The rest is settled.
    pub(super) fn loads_for(&mut self, planes: &Planes) -> Outcome<[[Load; 2]; PLACES]> {
        let mut loads = [[Load::Keep; 2]; PLACES];
        let is_taken = |gpu: &Self, plane: Plane| {
            gpu.images[plane.image].pending.filter(|pending| pending.suits(plane) && gpu.is_covered(plane, planes))
        };
        for &plane in planes.all.iter().flatten() {
            if is_taken(self, plane).is_none() {
                self.settle(plane.image)?;
            }
        }
        for (load, plane) in loads.iter_mut().zip(planes.all) {
            *load = plane.and_then(|plane| is_taken(self, plane)).map_or(*load, |pending| pending.loads);
        }
        Ok(loads)
    }

    /// Records an image's pending clear, and begins recording in any case.
    #[inline]
    pub(super) fn settle(&mut self, key: ImageKey) -> Outcome {
        self.stream.begin()?;
        let Some(pending) = self.images[key].pending else { return Ok(()) };
        if pending.loads.iter().any(|load| matches!(load, Load::Clear(_))) {
            self.clear_alone(pending)?;
        }
        self.images[key].pending = None;
        Ok(())
    }

    /// A pass with no draws is how a tiled GPU clears best.
    fn clear_alone(&mut self, Pending { plane, loads: own }: Pending) -> Outcome {
        let place = if self.images[plane.image].spec.format.class.is_color() { 0 } else { DEPTH_STENCIL };
        let ([first, count], most) = (plane.layers, limits().max_framebuffer_layers);
        for start in (0..count).step_by(most as usize) {
            let (mut all, mut loads) = ([None; PLACES], [[Load::Keep; 2]; PLACES]);
            (all[place], loads[place]) =
                (Some(Plane { layers: [first + start, most.min(count - start)], ..plane }), own);
            let planes = self.covered_by(all).expect("there is a plane");
            let readied = self.ready_pass(planes, loads)?;
            self.use_planes(&planes, Place::Outside);
            let recorder = self.stream.outside();
            readied.begin(recorder);
            recorder.end_pass();
        }
        Ok(())
    }

    /// Gives every texel these words. The contents of a compressed image stay undefined.
    pub(super) fn fill_new_image(&mut self, key: ImageKey, words: [u32; 4]) -> Outcome {
        let spec = self.images[key].spec;
        if spec.format.is_compressed {
            return Ok(());
        }
        if spec.levels == 1 && spec.size[2] == 1 && spec.format.can_be_attached() {
            let plane = Plane { image: key, format: spec.format.raw, level: 0, layers: [0, 1] };
            let stencil = if spec.format.class.is_color() { Load::Keep } else { Load::Clear([0; 4]) };
            self.images[key].pending = Some(Pending { plane, loads: [Load::Clear(words), stencil] });
            return Ok(());
        }
        self.stream.begin()?;
        let (image, layout) =
            self.use_image(key, Scope::COPY_TARGET, vk::ImageLayout::TRANSFER_DST_OPTIMAL, Place::Outside);
        let recorder = self.stream.outside();
        match spec.format.class.is_color() {
            true => recorder.clear_color(image, layout, &vk::ClearColorValue { uint32: words }, &[spec.whole()]),
            false => recorder.clear_depth_stencil(image, layout, &Default::default(), &[spec.whole()]),
        }
        Ok(())
    }
}
