//! What follows from where a line or a polygon lands: its face, its offset, and the start of its stipple.

use glam::{DVec2, DVec3, Mat3, Vec4, Vec4Swizzles};

use crate::backend::{Faces, PolygonMode, Topology};
use crate::state::vertex_array::Slot;
use crate::state::{State, Switches};

const PATTERN_BITS: f64 = 16.0;
const FLOAT_MANTISSA_BITS: f64 = 23.0;
/// A line is cut this far in front of the eye, where its direction in the window is still known.
const LEAST_W: f32 = 1e-4;

/// What the host has worked out for some lines or points.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Piece {
    /// The number of the pattern's bit is the dot product of this with a fragment's x, y and 1.
    pub stipple: Option<[f32; 3]>,
    /// In normalised coordinates.
    pub depth_offset: Option<f32>,
    pub faces_back: bool,
}

/// The fragments that a stippled line has had so far.
#[derive(Default)]
pub struct StippleCounter(f64);

/// The centre of the first pixel that a line draws from this point on, along an axis. GL draws a pixel if the line
/// leaves the diamond within it.
fn first_centre(point: DVec2, axis: DVec2) -> f64 {
    let centre = point.floor() + 0.5;
    let is_ahead = (point - centre).abs().element_sum() < 0.5 || axis.dot(point) <= axis.dot(centre);
    axis.dot(centre) + if is_ahead { 0.0 } else { 1.0 }
}

impl StippleCounter {
    /// Passes over a segment with these ends in clip space, and gives its [`Piece::stipple`].
    pub fn advance(&mut self, state: &State, [from, to]: [Vec4; 2]) -> [f32; 3] {
        let in_front = |end: Vec4, other: Vec4| match end.w < LEAST_W && other.w > LEAST_W {
            true => end.lerp(other, (LEAST_W - end.w) / (other.w - end.w)),
            false => end,
        };
        let [from, to] = [in_front(from, to), in_front(to, from)].map(|end| state.unclamped_place(end).truncate());
        let way = to - from;
        let (axis, start, length) = if state.is_on(Switches::LINE_SMOOTH) {
            let axis = way.normalize_or_zero();
            (axis, axis.dot(from), way.length())
        } else {
            let axis = if way.x.abs() >= way.y.abs() { DVec2::X * way.x.signum() } else { DVec2::Y * way.y.signum() };
            // Half a pixel keeps rounding away from where the bit changes.
            (axis, first_centre(from, axis) - 0.5, first_centre(to, axis) - first_centre(from, axis))
        };
        let repeats = f64::from(state.legacy.line_stipple.0);
        let first_bit = ((self.0 - start) / repeats).rem_euclid(PATTERN_BITS);
        self.0 += if length.is_finite() { length } else { 0.0 };
        [axis.x / repeats, axis.y / repeats, first_bit].map(|part| part as f32)
    }
}

impl State {
    pub fn outlines_polygons(&self) -> bool {
        self.raster.polygon_mode != [PolygonMode::Fill; 2]
    }

    pub fn stipples_lines(&self) -> bool {
        self.is_on(Switches::LINE_STIPPLE) && self.legacy.line_stipple.1 != u16::MAX
    }

    /// Whether an edge flag may be false in a draw from the bound arrays.
    pub fn may_hide_edges(&self, mode: Topology) -> bool {
        let is_current_false = self.legacy.current[Slot::EDGE_FLAG.index()].floats()[0] == 0.0;
        has_edge_flags(mode) && (is_current_false || self.arrays.bound().source(Slot::EDGE_FLAG).is_some())
    }

    /// Whether polygons are offset when they are drawn so.
    pub fn offsets(&self, mode: PolygonMode) -> bool {
        self.is_on(match mode {
            PolygonMode::Fill => Switches::POLYGON_OFFSET_FILL,
            PolygonMode::Line => Switches::POLYGON_OFFSET_LINE,
            PolygonMode::Point => Switches::POLYGON_OFFSET_POINT,
        })
    }

    /// Of a polygon with these corners in clip space.
    pub fn faces_back(&self, corners: &[Vec4]) -> bool {
        // This has the sign of the area in the window, also for corners behind the eye.
        let turn = |pair: &[Vec4]| Mat3::from_cols(corners[0].xyw(), pair[0].xyw(), pair[1].xyw()).determinant();
        (corners[1..].windows(2).map(turn).sum::<f32>() < 0.0) != self.raster.front_is_clockwise
    }

    /// None if that face is culled.
    pub fn polygon_mode_of(&self, faces_back: bool) -> Option<PolygonMode> {
        let other = if faces_back { Faces::Front } else { Faces::Back };
        let is_culled = self.is_on(Switches::CULL_FACE) && self.raster.culled != other;
        (!is_culled).then_some(self.raster.polygon_mode[usize::from(faces_back)])
    }

    /// How much a window's depth grows with the normalised one.
    fn depth_scale(&self) -> f64 {
        let [near, far] = self.raster.depth_range;
        if self.raster.clip_control.depth_zero_to_one { far - near } else { (far - near) / 2.0 }
    }

    /// In the window.
    pub(super) fn unclamped_place(&self, clip: Vec4) -> DVec3 {
        let ([x, y, width, height], control) = (self.raster.viewport.map(f64::from), self.raster.clip_control);
        let place = clip.xyz().as_dvec3() / f64::from(clip.w);
        let up = if control.upper_left_origin { -place.y } else { place.y };
        let from_near = if control.depth_zero_to_one { place.z } else { place.z + 1.0 };
        let depth = self.raster.depth_range[0] + from_near * self.depth_scale();
        DVec3::new(x + (place.x + 1.0) / 2.0 * width, y + (up + 1.0) / 2.0 * height, depth)
    }

    /// The [`Piece::depth_offset`] of a polygon with these corners in clip space. A float depth buffer has no bits.
    pub fn depth_offset(&self, corners: &[Vec4], depth_bits: Option<u32>) -> f32 {
        let places = Vec::from_iter(corners.iter().map(|&corner| self.unclamped_place(corner)));
        let normal: DVec3 = places[1..].windows(2).map(|pair| (pair[0] - places[0]).cross(pair[1] - places[0])).sum();
        let slope = Some(normal.x.abs().max(normal.y.abs()) / normal.z.abs()).filter(|slope| slope.is_finite());
        let deepest = places.iter().map(|place| place.z.abs()).fold(f32::MIN_POSITIVE.into(), f64::max);
        let exponent = depth_bits.map_or(deepest.log2().floor() - FLOAT_MANTISSA_BITS, |bits| -f64::from(bits));
        // The offset goes through the viewport's arithmetic, which could round a single step away.
        let unit = 2.0 * exponent.exp2();
        let given = self.raster.polygon_offset;
        let offset = slope.unwrap_or(0.0) * f64::from(given.factor) + unit * f64::from(given.units);
        let offset = match f64::from(given.clamp) {
            clamp if clamp > 0.0 => offset.min(clamp),
            clamp if clamp < 0.0 => offset.max(clamp),
            _ => offset,
        };
        Some(offset / self.depth_scale()).filter(|offset| offset.is_finite()).unwrap_or(0.0) as f32
    }
}

pub fn has_edge_flags(mode: Topology) -> bool {
    matches!(mode, Topology::Triangles | Topology::Quads | Topology::Polygon)
}
