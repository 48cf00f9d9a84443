//! Pixel rectangles and bitmaps under a fragment shader. That takes a pixel's colour as `gl_Color`, so each run of like
//! pixels is drawn as a quad.

use glam::{Vec2, Vec4};

use super::draw_pixels::Placement;
use crate::api::Context;
use crate::backend::{Topology, Vector};
use crate::emulate::Mesh;
use crate::error::Result;
use crate::state::legacy::shading::Stages;
use crate::state::vertex_array::Slot;

const MOST_MESH_BYTES: usize = 1 << 20;

/// What a pixel gives its fragments.
#[derive(Clone, Copy, PartialEq)]
pub struct Pixel {
    pub color: Vec4,
    pub depth: f32,
}

impl Context {
    /// The pixel of the raster position.
    pub(super) fn raster_pixel(&self) -> Pixel {
        let position = &self.state.legacy.raster_position;
        Pixel { color: position.colors[0], depth: position.place.z }
    }

    /// The pixels come row by row. None is drawn as nothing.
    pub(super) fn shade_pixels(&mut self, placement: Placement, pixels: impl Iterator<Item = Option<Pixel>>) -> Result {
        self.in_window_space(placement, |context| {
            context.state.legacy.stages = Stages::FragmentAlone;
            context.draw_rows(placement, pixels)
        })
    }

    fn draw_rows(&mut self, placement: Placement, mut pixels: impl Iterator<Item = Option<Pixel>>) -> Result {
        let ([width, height], mut mesh) = (placement.size, Mesh::default());
        for y in 0..height {
            let (row, mut x) = (Vec::from_iter(pixels.by_ref().take(width as usize)), 0);
            for run in row.chunk_by(PartialEq::eq) {
                if let Some(pixel) = run[0] {
                    let (from, size) = (Vec2::new(x as f32, y as f32), Vec2::new(run.len() as f32, 1.0));
                    self.add_run(&mut mesh, pixel, Placement::corners(from, size).map(|at| placement.in_window(at)));
                }
                x += run.len();
            }
            if mesh.size() > MOST_MESH_BYTES || y + 1 == height {
                self.draw_mesh(&mesh, None)?;
                mesh.clear();
            }
        }
        Ok(())
    }

    fn add_run(&self, mesh: &mut Mesh, pixel: Pixel, corners: [Vec2; 4]) {
        let (mut values, first) = (self.state.legacy.current, mesh.vertices());
        if first == 0 {
            [Slot::VERTEX, Slot::COLOR].into_iter().for_each(|slot| mesh.add_field(slot, Vector::Float([0.0; 4])));
        }
        values[Slot::COLOR.index()] = Vector::Float(pixel.color.into());
        for corner in corners {
            values[Slot::VERTEX.index()] = self.in_clip_space(corner, pixel.depth);
            mesh.add_vertex(&values);
        }
        mesh.end_part(Topology::Quads, first);
    }
}
