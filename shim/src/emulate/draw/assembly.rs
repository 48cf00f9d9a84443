//! Primitive assembly for what devices lack: quads and polygons, the first-vertex convention, and polygon modes.

use crate::backend::{Abilities, PolygonMode, Topology, caps};
use crate::error::{self, Error, Result, ensure};
use crate::state::{State, Switches};

/// In a list of indices, the end of a strip.
pub const RESTART: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Assembly {
    mode: Topology,
    first_vertex_provokes: bool,
    polygon_mode: PolygonMode,
    /// For transform feedback, which records primitives so that the same convention draws them alike.
    puts_provoking_first: bool,
}

/// None if the device assembles such draws rightly by itself.
pub fn needed(
    state: &State,
    mode: Topology,
    has_flat_varyings: bool,
    reshapes_primitives: bool,
) -> Result<Option<Assembly>> {
    let [front, back] = state.raster.polygon_mode;
    // Two modes are left to `outlines`.
    let is_left_filled = front != back || caps().has(Abilities::POLYGON_MODE);
    let mut polygon_mode = if is_left_filled { PolygonMode::Fill } else { front };
    ensure(!reshapes_primitives || !mode.is_quad_or_polygon(), Error::InvalidOperation)?;
    let shares_vertices = matches!(mode, Topology::TriangleStrip | Topology::TriangleFan | Topology::Polygon);
    if state.raster.first_vertex_provokes && shares_vertices && !reshapes_primitives && state.recording().is_some() {
        let polygon_mode = PolygonMode::Fill;
        return Ok(Some(Assembly { mode, first_vertex_provokes: true, polygon_mode, puts_provoking_first: true }));
    }
    let mut first_vertex_provokes = state.raster.first_vertex_provokes && has_flat_varyings && !reshapes_primitives;
    if (first_vertex_provokes || polygon_mode != PolygonMode::Fill)
        && (reshapes_primitives || state.recording().is_some())
    {
        if !state.is_on(Switches::RASTERIZER_DISCARD) {
            return Err(error::unsupported("polygon modes with tessellation or a geometry shader"));
        }
        (first_vertex_provokes, polygon_mode) = (false, PolygonMode::Fill);
    }
    let is_reordered = first_vertex_provokes && (mode.makes_lines() || mode.makes_polygons());
    let is_needed =
        is_reordered || mode.is_quad_or_polygon() || mode.makes_polygons() && polygon_mode != PolygonMode::Fill;
    Ok(is_needed.then_some(Assembly { mode, first_vertex_provokes, polygon_mode, puts_provoking_first: false }))
}

impl Assembly {
    pub fn fills_quads(self) -> bool {
        self.mode == Topology::Quads && self.polygon_mode == PolygonMode::Fill
    }

    /// The mode that [`Self::assemble`]'s indices are drawn with.
    pub fn output_mode(self) -> Topology {
        match self.polygon_mode {
            _ if !self.mode.makes_polygons() => Topology::Lines,
            PolygonMode::Line => Topology::Lines,
            PolygonMode::Point => Topology::Points,
            PolygonMode::Fill => Topology::Triangles,
        }
    }

    /// Separate primitives, each with its provoking vertex where a device has it: last.
    pub fn assemble(self, indices: &[u32]) -> Vec<u32> {
        let mut out = Vec::with_capacity(2 * indices.len());
        for run in indices.split(|&index| index == RESTART) {
            self.mode.for_each_primitive(run, |corners, number| {
                let provoking = self.mode.provoking_corner(number, self.first_vertex_provokes);
                let after = |steps: usize| corners[(provoking + steps) % corners.len()];
                match self.polygon_mode {
                    _ if self.mode.makes_lines() => out.extend([after(1), after(0)]),
                    PolygonMode::Point => out.extend_from_slice(corners),
                    PolygonMode::Line => out.extend((0..corners.len()).flat_map(|edge| [after(edge), after(edge + 1)])),
                    PolygonMode::Fill => out.extend(triangles_of(corners, provoking)),
                }
            });
        }
        if self.puts_provoking_first {
            out.chunks_exact_mut(3).for_each(|triangle| triangle.rotate_right(1));
        }
        out
    }
}

/// The triangles of a polygon, each with the provoking corner last.
pub fn triangles_of(corners: &[u32], provoking: usize) -> impl Iterator<Item = u32> {
    let after = move |steps: usize| corners[(provoking + steps) % corners.len()];
    (1..corners.len() - 1).flat_map(move |edge| [after(edge), after(edge + 1), after(0)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assemble(mode: Topology, first_vertex_provokes: bool, polygon_mode: PolygonMode, indices: &[u32]) -> Vec<u32> {
        Assembly { mode, first_vertex_provokes, polygon_mode, puts_provoking_first: false }.assemble(indices)
    }

    #[test]
    fn quads_keep_their_winding_and_their_last_vertex() {
        assert_eq!(assemble(Topology::Quads, false, PolygonMode::Fill, &[0, 1, 2, 3, 4]), [0, 1, 3, 1, 2, 3]);
        assert_eq!(
            assemble(Topology::QuadStrip, false, PolygonMode::Fill, &[0, 1, 2, 3, 4, 5]),
            [2, 0, 3, 0, 1, 3, 4, 2, 5, 2, 3, 5]
        );
        assert_eq!(assemble(Topology::Polygon, false, PolygonMode::Fill, &[0, 1, 2, 3]), [1, 2, 0, 2, 3, 0]);
    }

    #[test]
    fn the_first_vertex_moves_to_the_end() {
        assert_eq!(assemble(Topology::TriangleStrip, true, PolygonMode::Fill, &[0, 1, 2, 3]), [1, 2, 0, 3, 2, 1]);
        assert_eq!(assemble(Topology::TriangleFan, true, PolygonMode::Fill, &[0, 1, 2, 3]), [2, 0, 1, 3, 0, 2]);
        assert_eq!(assemble(Topology::LineLoop, true, PolygonMode::Fill, &[0, 1, 2]), [1, 0, 2, 1, 0, 2]);
    }

    #[test]
    fn a_restart_drops_a_partial_primitive() {
        assert_eq!(
            assemble(Topology::Quads, false, PolygonMode::Line, &[9, 8, RESTART, 0, 1, 2, 3]),
            [3, 0, 0, 1, 1, 2, 2, 3]
        );
    }
}
