//! Polygons of a mesh that are drawn as their edges or corners. The host finds which way each faces, so that culling,
//! each face's own mode and edge flags all hold.

use std::ops::Range;

use glam::{Mat3, Vec4, Vec4Swizzles};

use super::mesh::{Mesh, separate_vertices};
use crate::backend::{Dirty, Draw, Faces, IndexType, PolygonMode, Topology, Vector};
use crate::emulate::Renderer;
use crate::error::Result;
use crate::state::vertex_array::{SLOTS, Slot};
use crate::state::{State, Switches};

impl State {
    pub fn outlines_polygons(&self) -> bool {
        self.raster.polygon_mode != [PolygonMode::Fill; 2]
    }

    pub fn shows_both_faces_alike(&self) -> bool {
        !self.is_on(Switches::CULL_FACE) && self.raster.polygon_mode[0] == self.raster.polygon_mode[1]
    }

    /// Of a polygon with these corners in clip space. None if it is culled.
    pub fn polygon_mode_of(&self, corners: &[Vec4]) -> Option<PolygonMode> {
        // This has the sign of the area in the window, also for corners behind the eye.
        let turn = |pair: &[Vec4]| Mat3::from_cols(corners[0].xyw(), pair[0].xyw(), pair[1].xyw()).determinant();
        let is_back = (corners[1..].windows(2).map(turn).sum::<f32>() < 0.0) != self.raster.front_is_clockwise;
        let is_culled =
            self.is_on(Switches::CULL_FACE) && self.raster.culled != if is_back { Faces::Front } else { Faces::Back };
        (!is_culled).then_some(self.raster.polygon_mode[usize::from(is_back)])
    }
}

impl Mesh {
    /// The vertices of each point, line or polygon of a part, in the order of its edges.
    pub fn primitives(&self, mode: Topology, range: Range<u32>) -> Vec<Vec<u32>> {
        let all: Vec<u32> = range.collect();
        match (mode, separate_vertices(mode)) {
            (_, Some(each)) => all.chunks_exact(each as usize).map(<[u32]>::to_vec).collect(),
            (Topology::LineStrip | Topology::LineLoop, _) => {
                let closing = (mode == Topology::LineLoop && all.len() > 1).then(|| vec![all[all.len() - 1], all[0]]);
                all.windows(2).map(<[u32]>::to_vec).chain(closing).collect()
            }
            (Topology::TriangleStrip, _) => {
                all.windows(3).zip(0..).map(|(v, odd)| vec![v[odd % 2], v[1 - odd % 2], v[2]]).collect()
            }
            (Topology::TriangleFan, _) => all.windows(2).skip(1).map(|v| vec![all[0], v[0], v[1]]).collect(),
            (Topology::QuadStrip, _) => all.windows(4).step_by(2).map(|v| vec![v[2], v[0], v[1], v[3]]).collect(),
            (Topology::Polygon, _) if all.len() > 2 => vec![all],
            _ => Vec::new(),
        }
    }

    /// With the current values for what it lacks. The position is always in its own slot.
    pub fn values_of(&self, vertex: u32, state: &State) -> [Vector; SLOTS] {
        let mut values = state.legacy.current;
        self.read_vertex(vertex, &mut values);
        if self.fields.has(Slot::at(0)) {
            values[Slot::VERTEX.index()] = values[0];
        }
        values
    }

    pub fn starts_edge(&self, mode: Topology, vertex: u32, state: &State) -> bool {
        let has_flags = matches!(mode, Topology::Triangles | Topology::Quads | Topology::Polygon);
        !has_flags || self.values_of(vertex, state)[Slot::EDGE_FLAG.index()].floats()[0] != 0.0
    }
}

impl Renderer {
    /// The mesh has its vertices, and is the bound array.
    pub(super) fn draw_outlines(
        &mut self,
        state: &mut State,
        mesh: &Mesh,
        mode: Topology,
        range: Range<u32>,
    ) -> Result {
        let to_clip = state.legacy.matrices.projection() * state.legacy.matrices.model_view();
        let [mut points, mut lines, mut triangles] = [const { Vec::new() }; 3];
        for corners in mesh.primitives(mode, range) {
            let place =
                |&corner: &u32| to_clip * Vec4::from(mesh.values_of(corner, state)[Slot::VERTEX.index()].floats());
            let edges = (0..corners.len()).filter(|&edge| mesh.starts_edge(mode, corners[edge], state));
            // Flat colours come from a polygon's first vertex, and from the last of the others.
            let (provoking, count) = (if mode == Topology::Polygon { 0 } else { corners.len() - 1 }, corners.len());
            let after = |steps: usize| corners[(provoking + steps) % count];
            match state.polygon_mode_of(&corners.iter().map(place).collect::<Vec<_>>()) {
                Some(PolygonMode::Point) => points.extend(edges.map(|edge| corners[edge])),
                Some(PolygonMode::Line) => {
                    lines.extend(edges.flat_map(|edge| [corners[edge], corners[(edge + 1) % count]]))
                }
                Some(PolygonMode::Fill) => {
                    triangles.extend((1..count - 1).flat_map(|edge| [after(edge), after(edge + 1), after(0)]))
                }
                None => {}
            }
        }
        let saved = (state.switches, std::mem::replace(&mut state.raster.polygon_mode, [PolygonMode::Fill; 2]));
        (state.switches, state.dirty) = (state.switches - Switches::PRIMITIVE_RESTART, Dirty::OWN);
        let lists = [(Topology::Triangles, triangles), (Topology::Lines, lines), (Topology::Points, points)];
        let outcome = lists.iter().filter(|list| !list.1.is_empty()).try_for_each(|(mode, indices)| {
            let draw = Draw::once(indices.as_ptr().expose_provenance(), indices.len() as u32);
            // SAFETY: the indices outlive the draw, and the vertices are in a buffer.
            unsafe { self.draw(state, *mode, Some(IndexType::Int), &[draw]) }
        });
        ((state.switches, state.raster.polygon_mode), state.dirty) = (saved, Dirty::OWN);
        outcome
    }
}
