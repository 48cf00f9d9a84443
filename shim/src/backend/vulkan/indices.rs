//! Draws that Vulkan would assemble otherwise than GL, or not at all. Their primitives are listed one by one.

use super::Gpu;
use super::device::has;
use super::features::Features;
use super::programs::Facts;
use crate::backend::{Draw, DrawState, IndexType, Indices, Topology};

/// The list of the same primitives, and their vertices each.
pub fn list_of(topology: Topology, patch_vertices: u32) -> (Topology, usize) {
    use Topology::*;
    match topology {
        Points => (Points, 1),
        Lines | LineStrip | LineLoop => (Lines, 2),
        LinesAdjacency | LineStripAdjacency => (LinesAdjacency, 4),
        TrianglesAdjacency | TriangleStripAdjacency => (TrianglesAdjacency, 6),
        Patches => (Patches, patch_vertices as usize),
        _ => (Triangles, 3),
    }
}

/// Whether each primitive's last vertex has to come first, where Vulkan takes flat varyings from.
#[inline]
pub fn needs_rotating(topology: Topology, facts: &Facts) -> bool {
    facts.has_flat_varyings
        && !has(Features::LAST_VERTEX)
        && !facts.has_geometry_stage
        && !matches!(topology, Topology::Points | Topology::Patches)
}

/// Apart from rotating.
#[inline]
pub fn needs_listing(state: &DrawState, facts: &Facts) -> bool {
    let is_list = list_of(state.topology, 0).0 == state.topology;
    // With the first vertex provoking, a geometry stage gets a strip's triangles turned.
    let is_turned = !is_list && facts.has_geometry_stage && !has(Features::LAST_VERTEX);
    let is_unread =
        |indices: Indices| indices.restarts && is_list || indices.ty == IndexType::Byte && !has(Features::BYTE_INDICES);
    state.topology == Topology::LineLoop || is_turned || state.indices.is_some_and(is_unread)
}

/// Separate primitives.
pub struct List {
    pub topology: Topology,
    pub each: usize,
    pub indices: Vec<u32>,
}

impl List {
    fn of(topology: Topology, patch_vertices: u32, indices: &[u32], restart: Option<u32>) -> Self {
        let ((listed, each), mut out) = (list_of(topology, patch_vertices), Vec::with_capacity(indices.len()));
        for run in indices.split(|&index| Some(index) == restart) {
            match topology {
                Topology::Patches => out.extend(run.chunks_exact(each).flatten()),
                _ => topology.for_each_primitive(run, |vertices, _| out.extend(vertices)),
            }
        }
        Self { topology: listed, each, indices: out }
    }

    /// Only a geometry shader sees the neighbours.
    fn without_adjacency(self) -> Self {
        let (topology, kept): (_, &[usize]) = match self.topology {
            Topology::LinesAdjacency => (Topology::Lines, &[1, 2]),
            Topology::TrianglesAdjacency => (Topology::Triangles, &[0, 2, 4]),
            _ => return self,
        };
        let corners =
            self.indices.chunks_exact(self.each).flat_map(|primitive| kept.iter().map(|&corner| primitive[corner]));
        Self { topology, each: kept.len(), indices: corners.collect() }
    }

    pub fn primitives(&self) -> usize {
        self.indices.len() / self.each
    }

    pub fn rotate(&mut self) {
        self.indices.chunks_exact_mut(self.each).for_each(|primitive| primitive.rotate_right(1));
    }
}

impl Gpu {
    /// This waits only if the GPU has yet to write the indices.
    pub(super) fn list(&mut self, state: &DrawState, draw: Draw, facts: &Facts) -> List {
        let indices: Vec<u32> = match state.indices {
            None => (draw.start as u32..(draw.start as u32).saturating_add(draw.count)).collect(),
            Some(Indices { buffer, ty, .. }) => {
                let bytes =
                    self.read_buffer(buffer, draw.start..draw.start.saturating_add(draw.count as usize * ty.bytes()));
                let decode = |index: &[u8]| index.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
                bytes.chunks_exact(ty.bytes()).map(decode).collect()
            }
        };
        let restart = state.indices.filter(|indices| indices.restarts).map(|indices| indices.ty.greatest());
        let list = List::of(state.topology, state.render.raster.patch_vertices, &indices, restart);
        if facts.reshapes { list } else { list.without_adjacency() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(topology: Topology, indices: &[u32]) -> Vec<u32> {
        List::of(topology, 3, indices, Some(99)).indices
    }

    #[test]
    fn a_restart_closes_a_loop_and_drops_a_partial_primitive() {
        assert_eq!(listed(Topology::LineLoop, &[0, 1, 2, 99, 3, 4]), [0, 1, 1, 2, 2, 0, 3, 4, 4, 3]);
        assert_eq!(listed(Topology::Triangles, &[0, 1, 99, 2, 3, 4, 5]), [2, 3, 4]);
    }

    /// Table 10.1 of OpenGL 4.6, counted from zero.
    #[test]
    fn a_strip_with_adjacency_has_the_neighbours_that_gl_gives_it() {
        assert_eq!(listed(Topology::TriangleStripAdjacency, &[0, 1, 2, 3, 4, 5]), [0, 1, 2, 5, 4, 3]);
        let ten: Vec<_> = (0..10).collect();
        assert_eq!(
            listed(Topology::TriangleStripAdjacency, &ten),
            [0, 1, 2, 6, 4, 3, 4, 0, 2, 5, 6, 8, 4, 2, 6, 9, 8, 7]
        );
    }

    #[test]
    fn rotating_keeps_the_winding() {
        let mut list = List::of(Topology::TriangleStrip, 3, &[0, 1, 2, 3], None);
        list.rotate();
        assert_eq!(list.indices, [2, 0, 1, 3, 2, 1]);
    }
}
