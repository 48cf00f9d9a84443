//! Evaluators: Bézier curves and surfaces that give a vertex's attributes.

use std::sync::Arc;

use glam::Vec4;

use super::ordinal;
use crate::gl::{self, types::*};
use crate::state::Value;

/// `GL_MAX_EVAL_ORDER`
pub const GREATEST_ORDER: usize = 30;

/// What the maps of one dimension give, in the order of their enums.
pub const COLOR: usize = 0;
pub const NORMAL: usize = 2;
pub const COORDS: std::ops::Range<usize> = 3..7;
pub const VERTICES: std::ops::Range<usize> = 7..9;
pub const COMPONENTS: [usize; 9] = [4, 1, 3, 1, 2, 3, 4, 3, 4];

/// A curve is a surface of order 1 in v.
pub struct Map {
    pub orders: [usize; 2],
    pub domains: [[f32; 2]; 2],
    /// By u, then v. What a point lacks is that of (0, 0, 0, 1).
    pub points: Vec<Vec4>,
}

/// The value and the derivative, by de Casteljau's steps.
fn along(points: impl Iterator<Item = Vec4>, share: f32) -> [Vec4; 2] {
    let mut points: smallvec::SmallVec<[Vec4; 8]> = points.collect();
    let (degree, mut slope) = (points.len() - 1, Vec4::ZERO);
    for left in (1..=degree).rev() {
        slope = (points[1] - points[0]) * degree as f32;
        (0..left).for_each(|index| points[index] = points[index].lerp(points[index + 1], share));
    }
    [points[0], slope]
}

impl Map {
    /// The value, and its derivatives in u and in v.
    pub fn at(&self, place: [f32; 2]) -> [Vec4; 3] {
        let spans = self.domains.map(|[from, to]| to - from);
        let [u, v] = [0, 1].map(|axis| (place[axis] - self.domains[axis][0]) / spans[axis]);
        let rows: Vec<_> = self.points.chunks(self.orders[1]).map(|row| along(row.iter().copied(), v)).collect();
        let [value, by_u] = along(rows.iter().map(|row| row[0]), u);
        [value, by_u / spans[0], along(rows.iter().map(|row| row[1]), u)[0] / spans[1]]
    }
}

#[derive(Clone, Copy)]
pub struct Grid {
    pub steps: GLint,
    pub domain: [f32; 2],
}

impl Grid {
    pub fn at(self, step: GLint) -> f32 {
        let [from, to] = self.domain;
        if step == self.steps { to } else { from + step as f32 * (to - from) / self.steps as f32 }
    }
}

#[derive(Clone)]
pub struct Evaluators {
    /// These two are for curves, and then for surfaces.
    pub maps: [[Option<Arc<Map>>; COMPONENTS.len()]; 2],
    pub enabled: [[bool; COMPONENTS.len()]; 2],
    /// The curves' grid, and the surfaces' in u and v.
    pub grids: [Grid; 3],
}

impl Default for Evaluators {
    fn default() -> Self {
        Self {
            maps: Default::default(),
            enabled: Default::default(),
            grids: [Grid { steps: 1, domain: [0.0, 1.0] }; 3],
        }
    }
}

/// Whether a target is a surface's, and what it gives.
pub fn map_named(target: GLenum) -> Option<(usize, usize)> {
    let among = |first| ordinal(target, first, COMPONENTS.len());
    among(gl::MAP1_COLOR_4).map(|kind| (0, kind)).or_else(|| Some((1, among(gl::MAP2_COLOR_4)?)))
}

impl Evaluators {
    pub fn map(&self, (dimension, kind): (usize, usize)) -> Arc<Map> {
        let initial = [Vec4::ONE, Vec4::X, Vec4::Z].get(kind).copied().unwrap_or(Vec4::W);
        let initial = || Arc::new(Map { orders: [1; 2], domains: [[0.0, 1.0]; 2], points: vec![initial] });
        self.maps[dimension][kind].clone().unwrap_or_else(initial)
    }

    pub fn state(&self, pname: GLenum) -> Option<Value> {
        let [curve, surface @ ..] = self.grids;
        Some(match pname {
            gl::MAX_EVAL_ORDER => (GREATEST_ORDER as u32).into(),
            gl::MAP1_GRID_DOMAIN => Value::floats(curve.domain),
            gl::MAP1_GRID_SEGMENTS => curve.steps.into(),
            gl::MAP2_GRID_DOMAIN => Value::floats(surface.into_iter().flat_map(|grid| grid.domain)),
            gl::MAP2_GRID_SEGMENTS => Value::integers(surface.map(|grid| grid.steps)),
            _ => return None,
        })
    }
}
