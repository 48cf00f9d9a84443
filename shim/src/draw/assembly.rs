//! Primitive assembly for what ES lacks: quads and polygons, the first-vertex convention, and polygon modes.

use crate::gl::{self, types::*};

/// In a list of indices, the end of a strip.
pub const RESTART: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Assembly {
    pub mode: GLenum,
    pub first_vertex_provokes: bool,
    /// `GL_FILL`, `GL_LINE` or `GL_POINT`
    pub polygon_mode: GLenum,
}

pub fn makes_polygons(mode: GLenum) -> bool {
    (gl::TRIANGLES..=gl::POLYGON).contains(&mode)
}

pub fn is_quad_or_polygon(mode: GLenum) -> bool {
    (gl::QUADS..=gl::POLYGON).contains(&mode)
}

impl Assembly {
    /// Whether the host would get it wrong.
    pub fn is_needed(self) -> bool {
        let is_reordered = self.first_vertex_provokes && (gl::LINES..=gl::POLYGON).contains(&self.mode);
        is_reordered || is_quad_or_polygon(self.mode) || (makes_polygons(self.mode) && self.polygon_mode != gl::FILL)
    }

    /// The mode that [`Self::assemble`]'s indices are drawn with.
    pub fn output_mode(self) -> GLenum {
        match self.polygon_mode {
            _ if !makes_polygons(self.mode) => gl::LINES,
            gl::LINE => gl::LINES,
            gl::POINT => gl::POINTS,
            _ => gl::TRIANGLES,
        }
    }

    /// Separate primitives, each with its provoking vertex last.
    pub fn assemble(self, indices: &[u32]) -> Vec<u32> {
        let mut out = Vec::with_capacity(2 * indices.len());
        let or_last = |first| if self.first_vertex_provokes { first } else { 2 };
        for run in indices.split(|&index| index == RESTART) {
            match self.mode {
                gl::LINES => out.extend(run.chunks_exact(2).flat_map(|line| [line[1], line[0]])),
                gl::LINE_STRIP | gl::LINE_LOOP => {
                    out.extend(run.windows(2).flat_map(|line| [line[1], line[0]]));
                    if let (gl::LINE_LOOP, &[first, .., last]) = (self.mode, run) {
                        out.extend([first, last]);
                    }
                }
                gl::TRIANGLES => run.chunks_exact(3).for_each(|corners| self.polygon(corners, or_last(0), &mut out)),
                gl::TRIANGLE_STRIP => run.windows(3).enumerate().for_each(|(number, v)| match number % 2 {
                    0 => self.polygon(v, or_last(0), &mut out),
                    _ => self.polygon(&[v[1], v[0], v[2]], or_last(1), &mut out),
                }),
                gl::TRIANGLE_FAN => {
                    run.windows(2).skip(1).for_each(|v| self.polygon(&[run[0], v[0], v[1]], or_last(1), &mut out));
                }
                gl::QUADS => run.chunks_exact(4).for_each(|corners| self.polygon(corners, 3, &mut out)),
                gl::QUAD_STRIP => {
                    run.windows(4).step_by(2).for_each(|v| self.polygon(&[v[0], v[1], v[3], v[2]], 2, &mut out));
                }
                _ if run.len() >= 3 => self.polygon(run, 0, &mut out),
                _ => {}
            }
        }
        out
    }

    fn polygon(self, corners: &[u32], provoking: usize, out: &mut Vec<u32>) {
        let after = |steps: usize| corners[(provoking + steps) % corners.len()];
        match self.polygon_mode {
            gl::POINT => out.extend_from_slice(corners),
            gl::LINE => out.extend((0..corners.len()).flat_map(|edge| [after(edge), after(edge + 1)])),
            _ => out.extend((1..corners.len() - 1).flat_map(|edge| [after(edge), after(edge + 1), after(0)])),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assemble(mode: GLenum, first_vertex_provokes: bool, polygon_mode: GLenum, indices: &[u32]) -> Vec<u32> {
        Assembly { mode, first_vertex_provokes, polygon_mode }.assemble(indices)
    }

    #[test]
    fn quads_keep_their_winding_and_their_last_vertex() {
        assert_eq!(assemble(gl::QUADS, false, gl::FILL, &[0, 1, 2, 3, 4]), [0, 1, 3, 1, 2, 3]);
        assert_eq!(
            assemble(gl::QUAD_STRIP, false, gl::FILL, &[0, 1, 2, 3, 4, 5]),
            [2, 0, 3, 0, 1, 3, 4, 2, 5, 2, 3, 5]
        );
        assert_eq!(assemble(gl::POLYGON, false, gl::FILL, &[0, 1, 2, 3]), [1, 2, 0, 2, 3, 0]);
    }

    #[test]
    fn the_first_vertex_moves_to_the_end() {
        assert_eq!(assemble(gl::TRIANGLE_STRIP, true, gl::FILL, &[0, 1, 2, 3]), [1, 2, 0, 3, 2, 1]);
        assert_eq!(assemble(gl::TRIANGLE_FAN, true, gl::FILL, &[0, 1, 2, 3]), [2, 0, 1, 3, 0, 2]);
        assert_eq!(assemble(gl::LINE_LOOP, true, gl::FILL, &[0, 1, 2]), [1, 0, 2, 1, 0, 2]);
    }

    #[test]
    fn a_restart_drops_a_partial_primitive() {
        assert_eq!(assemble(gl::QUADS, false, gl::LINE, &[9, 8, RESTART, 0, 1, 2, 3]), [3, 0, 0, 1, 1, 2, 2, 3]);
    }
}
