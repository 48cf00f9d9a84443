//! Copies between images. What a transfer command cannot do exactly is declined, and the front end then draws it.

use std::ops::Range;

use ash::vk::{self, FormatFeatureFlags as Can, ImageAspectFlags as Aspects};

use super::Gpu;
use super::formats::aspects_of;
use super::images::{Image, ImageKey, ImageSpec};
use super::pass::Plane;
use crate::backend::{Aspect, Blit, Corners, Fault, Outcome, Readback, Rectangle, Region, Side, TextureId};

/// Both ends of a blit along one axis: the source's edges, and the destination's.
type Edges = [[i64; 2]; 2];

/// Cuts an axis down to the pixels that lie within these bounds on both sides. None if that would cut through a pixel.
fn clipped([from, to]: Edges, [from_bounds, to_bounds]: Edges) -> Option<Edges> {
    let is_within = |[a, b]: [i64; 2], [least, greatest]: [i64; 2]| least <= a.min(b) && a.max(b) <= greatest;
    if is_within(from, from_bounds) && is_within(to, to_bounds) {
        return Some([from, to]);
    }
    let length = from[0].abs_diff(from[1]) as i64;
    if length != to[0].abs_diff(to[1]) as i64 {
        return None;
    }
    // Each side as the steps from its first edge that stay within its bounds.
    let steps = |[a, b]: [i64; 2], [least, greatest]: [i64; 2]| match a < b {
        true => [least - a, greatest - a],
        false => [a - greatest, a - least],
    };
    let (of_source, of_target) = (steps(from, from_bounds), steps(to, to_bounds));
    let first = of_source[0].max(of_target[0]).clamp(0, length);
    let last = of_source[1].min(of_target[1]).clamp(first, length);
    Some([from, to].map(|[a, b]| [first, last].map(|step| a + step * (b - a).signum())))
}

fn edges(corners: Corners, axis: usize) -> [i64; 2] {
    [corners[axis], corners[axis + 2]].map(i64::from)
}

fn region_between(plane: Plane, [x, y]: [[i64; 2]; 2]) -> Region {
    let [[x, width], [y, height]] = [x, y].map(|[a, b]| [a.min(b) as u32, a.abs_diff(b) as u32]);
    Region { level: plane.level, offset: [x, y, plane.layers[0]], size: [width, height, 1] }
}

/// A region's two corners. `flips` says which axes run backwards.
fn blit_corners(
    spec: &ImageSpec,
    region: Region,
    aspects: Aspects,
    flips: [bool; 2],
) -> (vk::ImageSubresourceLayers, [vk::Offset3D; 2]) {
    let (layers, mut near, extent) = spec.locate(region, aspects);
    let mut far = vk::Offset3D {
        x: near.x + extent.width as i32,
        y: near.y + extent.height as i32,
        z: near.z + extent.depth as i32,
    };
    if flips[0] {
        std::mem::swap(&mut near.x, &mut far.x);
    }
    if flips[1] {
        std::mem::swap(&mut near.y, &mut far.y);
    }
    (layers, [near, far])
}

impl Gpu {
    /// Copies bits, or resolves them if only the source has several samples.
    pub(super) fn copy_region(
        &mut self,
        from: (ImageKey, Region),
        to: (ImageKey, Region),
        aspects: Aspects,
    ) -> Outcome {
        let (from_spec, to_spec) = (self.images[from.0].spec, self.images[to.0].spec);
        if to_spec.levels == 1 && to.1.size == to_spec.size && aspects == to_spec.format.aspects && from.0 != to.0 {
            self.images[to.0].pending = None;
        }
        let (src_subresource, src_offset, mut extent) = from_spec.locate(from.1, aspects);
        let (dst_subresource, dst_offset, to_extent) = to_spec.locate(to.1, aspects);
        extent.depth = extent.depth.max(to_extent.depth);
        let [source, target] = self.use_for_copy(from.0, to.0)?;
        let recorder = self.stream.outside();
        if from_spec.samples == to_spec.samples {
            let copy = vk::ImageCopy { src_subresource, src_offset, dst_subresource, dst_offset, extent };
            recorder.copy_image(source.0, source.1, target.0, target.1, &[copy]);
        } else {
            let resolve = vk::ImageResolve { src_subresource, src_offset, dst_subresource, dst_offset, extent };
            recorder.resolve_image(source.0, source.1, target.0, target.1, &[resolve]);
        }
        Ok(())
    }

    fn stretch(
        &mut self,
        from: (ImageKey, Region),
        to: (ImageKey, Region),
        flips: [bool; 2],
        filter: vk::Filter,
    ) -> Outcome {
        let (src_subresource, src_offsets) =
            blit_corners(&self.images[from.0].spec, from.1, Aspects::COLOR, [false; 2]);
        let (dst_subresource, dst_offsets) = blit_corners(&self.images[to.0].spec, to.1, Aspects::COLOR, flips);
        let [source, target] = self.use_for_copy(from.0, to.0)?;
        let blit = vk::ImageBlit { src_subresource, src_offsets, dst_subresource, dst_offsets };
        self.stream.outside().blit_image(source.0, source.1, target.0, target.1, &[blit], filter);
        Ok(())
    }

    pub(super) fn blit(&mut self, blit: &Blit) -> Outcome {
        let converts = blit.writes.converts_srgb;
        let from = self.plane_of(blit.from.0, Side::Read, converts).ok_or(Fault::Declined)?;
        let to = self.plane_of(blit.to.0, Side::Draw, converts).ok_or(Fault::Declined)?;
        let (from_spec, to_spec) = (self.images[from.image].spec, self.images[to.image].spec);
        let along = |axis: usize| {
            let [from_size, to_size] =
                [(&from_spec, from), (&to_spec, to)].map(|(spec, plane)| spec.level_size(plane.level)[axis]);
            let scissor = blit
                .writes
                .scissor
                .map_or([0, i64::MAX], |area| [area[axis].into(), i64::from(area[axis]) + i64::from(area[axis + 2])]);
            let to_bounds = [scissor[0].max(0), scissor[1].min(to_size.into())];
            clipped([edges(blit.from.1, axis), edges(blit.to.1, axis)], [[0, from_size.into()], to_bounds])
        };
        let ([from_x, to_x], [from_y, to_y]) = along(0).zip(along(1)).ok_or(Fault::Declined)?;
        let (source, target) = (region_between(from, [from_x, from_y]), region_between(to, [to_x, to_y]));
        if source.is_empty() || target.is_empty() {
            return Ok(());
        }

        let flips = [(from_x, to_x), (from_y, to_y)].map(|(from, to)| (from[0] < from[1]) != (to[0] < to[1]));
        let is_copy = from.format == to.format && source.size == target.size && flips == [false; 2];
        let (is_resolve, is_color) = (from_spec.samples != to_spec.samples, blit.class.is_color());
        // Transfers know an image only by its own format, and not by a view's.
        let [from_is_own, to_is_own] = [from.format == from_spec.format.raw, to.format == to_spec.format.raw];
        let can_resolve =
            is_color && from_spec.format.raw == to_spec.format.raw && !from_spec.is_volume() && !to_spec.is_volume();
        // Lavapipe copies depth and stencil together, whichever is asked for.
        if !is_color && !blit.class.covers(to_spec.format.class) {
            return Err(Fault::Declined);
        }
        if is_copy && (!is_resolve || can_resolve && (from_is_own || from.format == from_spec.format.unconverted)) {
            return self.copy_region((from.image, source), (to.image, target), aspects_of(blit.class));
        }
        let can_stretch = from_spec.format.can.contains(Can::BLIT_SRC) && to_spec.format.can.contains(Can::BLIT_DST);
        // Lavapipe finds the target's slice by the kind of the source.
        let misses_slice = from_spec.is_volume() != to_spec.is_volume() && target.offset[2] > 0;
        if is_resolve || misses_slice || !is_color || !from_is_own || !to_is_own || !can_stretch {
            return Err(Fault::Declined);
        }
        let filter =
            if blit.is_linear && source.size != target.size { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        self.stretch((from.image, source), (to.image, target), flips, filter)
    }

    pub(super) fn generate_mipmap(&mut self, texture: TextureId, levels: Range<u32>) -> Outcome {
        let part = self.part(texture);
        let spec = self.images[part.image].spec;
        if part.format.raw != spec.format.raw || !spec.format.can.contains(Can::BLIT_SRC | Can::BLIT_DST) {
            return Err(Fault::Declined);
        }
        let whole = |level| {
            let [width, height, slices] = spec.level_size(part.first_level + level);
            let depth = if spec.is_volume() { slices } else { part.layers[1] };
            (part.image, part.in_image(Region::whole(level, 0, [width, height, depth])))
        };
        levels
            .skip(1)
            .try_for_each(|level| self.stretch(whole(level - 1), whole(level), [false; 2], vk::Filter::LINEAR))
    }

    pub(super) fn read_texels(&mut self, from: Aspect, [x, y, width, height]: Rectangle, to: Readback) -> Outcome {
        let plane = self.plane_of(from, Side::Read, false).ok_or(Fault::Declined)?;
        let spec = self.images[plane.image].spec;
        let inside = |start: i32, length: i32, axis: usize| {
            let size = spec.level_size(plane.level)[axis].into();
            [i64::from(start), i64::from(start) + i64::from(length)].map(|edge| edge.clamp(0, size))
        };
        let [across, up] = [inside(x, width, 0), inside(y, height, 1)];
        let region = region_between(plane, [across, up]);
        if region.is_empty() {
            return Ok(());
        }
        let skipped =
            (across[0] - i64::from(x)) as usize * to.layout.bytes() + (up[0] - i64::from(y)) as usize * to.row_stride;
        let aspects = aspects_of(from.class);
        if spec.samples == vk::SampleCountFlags::TYPE_1 {
            return self.read_region((plane.image, region), aspects, to, skipped);
        }
        if !from.class.is_color() {
            return Err(Fault::Declined);
        }
        let resolved = self.images.insert(Image::new(ImageSpec { samples: vk::SampleCountFlags::TYPE_1, ..spec })?);
        let outcome = self.copy_region((plane.image, region), (resolved, region), aspects);
        let outcome = outcome.and_then(|()| self.read_region((resolved, region), aspects, to, skipped));
        self.destroy_image(resolved);
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::clipped;

    #[test]
    fn a_flipped_copy_loses_the_pixels_that_either_side_lacks() {
        assert_eq!(clipped([[-2, 8], [10, 0]], [[0, 8], [3, 20]]), Some([[0, 5], [8, 3]]));
    }

    #[test]
    fn a_stretch_is_not_cut() {
        assert_eq!(clipped([[0, 4], [0, 8]], [[0, 4], [0, 8]]), Some([[0, 4], [0, 8]]));
        assert_eq!(clipped([[0, 4], [0, 8]], [[0, 4], [0, 7]]), None);
    }
}
