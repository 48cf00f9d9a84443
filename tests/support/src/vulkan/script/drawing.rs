//! `draw ...`

use anyhow::Result;
use glslate::vulkan::ash::vk::PrimitiveTopology as Topology;

use super::{Script, counts, floats, lacking};
use crate::vulkan::gl::{Call, Column};

impl Script<'_> {
    pub(super) fn draw(&mut self, words: &[&str]) -> Result<()> {
        match *words {
            ["arrays", "GL_POINTS", ref numbers @ ..] => {
                let [first, count] = counts(numbers)?;
                self.gl.draw(&self.vertices, &Call::arrays(Topology::POINT_LIST, first, count))
            }
            ["rect", "patch", ref numbers @ ..] => {
                self.gl.state.patch_vertices = 4;
                self.draw_rectangle(Topology::PATCH_LIST, floats(numbers)?)
            }
            ["rect", ref numbers @ ..] => self.draw_rectangle(Topology::TRIANGLE_STRIP, floats(numbers)?),
            _ => lacking(),
        }
    }

    fn draw_rectangle(&mut self, topology: Topology, [x, y, width, height]: [f32; 4]) -> Result<()> {
        let corners = [[x, y], [x + width, y], [x, y + height], [x + width, y + height]];
        self.gl.draw(&[Column::floats(0, &corners)], &Call::arrays(topology, 0, 4))
    }
}
