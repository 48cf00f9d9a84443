//! The primitives that a run of vertices makes.

use super::Topology;

impl Topology {
    /// The vertices of each primitive, where primitives share none.
    pub fn separate_vertices(self) -> Option<u32> {
        match self {
            Self::Points => Some(1),
            Self::Lines => Some(2),
            Self::Triangles => Some(3),
            Self::Quads | Self::LinesAdjacency => Some(4),
            Self::TrianglesAdjacency => Some(6),
            _ => None,
        }
    }

    /// Visits each whole primitive of a run between restarts, with its number. The vertices come in the order of its
    /// edges, which is the one that GL gives a geometry shader. Patches have none, since their size is not known here.
    pub fn for_each_primitive(self, run: &[u32], mut visit: impl FnMut(&[u32], usize)) {
        let strip = |length: usize| run.windows(length).zip(0..);
        match (self, self.separate_vertices()) {
            (_, Some(each)) => run.chunks_exact(each as usize).zip(0..).for_each(|(v, number)| visit(v, number)),
            (Self::LineStrip | Self::LineLoop, _) => {
                strip(2).for_each(|(v, number)| visit(v, number));
                if let (Self::LineLoop, &[first, .., last]) = (self, run) {
                    visit(&[last, first], run.len() - 1);
                }
            }
            (Self::LineStripAdjacency, _) => strip(4).for_each(|(v, number)| visit(v, number)),
            (Self::TriangleStrip, _) => {
                strip(3).for_each(|(v, number)| visit(&[v[number % 2], v[1 - number % 2], v[2]], number));
            }
            (Self::TriangleFan, _) => strip(3).for_each(|(v, number)| visit(&[run[0], v[1], v[2]], number)),
            (Self::QuadStrip, _) => strip(4).step_by(2).for_each(|(v, at)| visit(&[v[2], v[0], v[1], v[3]], at / 2)),
            (Self::Polygon, _) if run.len() > 2 => visit(run, 0),
            (Self::TriangleStripAdjacency, _) => {
                let triangles = run.len().saturating_sub(4) / 2;
                for number in 0..triangles {
                    visit(&with_neighbours(number, triangles).map(|corner| run[corner]), number);
                }
            }
            _ => {}
        }
    }

    /// Which of a line's or a polygon's vertices gives it its flat values. Quads follow no convention.
    pub fn provoking_corner(self, number: usize, first_provokes: bool) -> usize {
        match self {
            Self::Points | Self::Polygon => 0,
            Self::Quads | Self::QuadStrip => 3,
            _ if self.makes_lines() => usize::from(!first_provokes),
            _ if !first_provokes => 2,
            Self::TriangleStrip => number % 2,
            Self::TriangleFan => 1,
            _ => 0,
        }
    }
}

/// Table 10.1 of OpenGL 4.6, counted from zero.
fn with_neighbours(number: usize, triangles: usize) -> [usize; 6] {
    let at = 2 * number;
    let before = if number == 0 { 1 } else { at - 2 };
    let after = if number + 1 == triangles { at + 5 } else { at + 6 };
    match number % 2 {
        0 => [at, before, at + 2, after, at + 4, at + 3],
        _ => [at + 2, before, at, at + 3, at + 4, after],
    }
}
