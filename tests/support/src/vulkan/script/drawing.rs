//! `draw ...`

use anyhow::Result;
use glslate::vulkan::ash::vk::PrimitiveTopology as Topology;

use super::{Script, counts, floats, lacking};
use crate::vulkan::gl::{Call, Column};

impl Script<'_> {
    pub(super) fn draw(&mut self, words: &[&str]) -> Result<()> {
        self.apply_fixed_function_state()?;
        match *words {
            ["arrays", "instanced", mode, ref numbers @ ..] => {
                let [first, count, instances] = counts(numbers)?;
                self.gl.draw(&self.vertices, &Call { instances, ..arrays(mode, first, count)? })
            }
            ["arrays", mode, ref numbers @ ..] => {
                let [first, count] = counts(numbers)?;
                self.gl.draw(&self.vertices, &arrays(mode, first, count)?)
            }
            _ if words.contains(&"rect") => self.draw_rectangle(words),
            _ => lacking(),
        }
    }

    /// `[instanced] rect [ortho] [patch] [tex] [INSTANCES] X Y WIDTH HEIGHT [S T WIDTH HEIGHT]`
    fn draw_rectangle(&mut self, words: &[&str]) -> Result<()> {
        let is_flag = |word: &&&str| ["instanced", "rect", "ortho", "patch", "tex"].contains(word);
        let (flags, mut numbers) = words.split_at(words.iter().take_while(is_flag).count());
        let mut call = Call::arrays(Topology::TRIANGLE_STRIP, 0, 4);
        if flags.contains(&"instanced") {
            [call.instances] = counts(numbers)?;
            numbers = &numbers[1..];
        }
        let mut positions = corners(floats(numbers)?);
        if flags.contains(&"ortho") {
            let [width, height] = self.gl.size().map(|size| size as f32);
            positions = positions.map(|[x, y]| [x / width * 2.0 - 1.0, y / height * 2.0 - 1.0]);
        }

        // GL's attribute 0 is the position, whatever the shader calls it.
        let inputs = &self.gl.program.reflection().inputs;
        let location = |name| inputs.iter().find(|input| input.name == name)?.location;
        let mut columns = vec![Column::floats(location("gl_Vertex").unwrap_or(0), &positions)];
        if flags.contains(&"tex") {
            let coordinates = corners(floats(&numbers[4..])?);
            let locations = ["piglit_texcoord", "gl_MultiTexCoord0"].into_iter().filter_map(location);
            columns.extend(locations.map(|location| Column::floats(location, &coordinates)));
        }

        let patch_vertices = self.gl.state.patch_vertices;
        if flags.contains(&"patch") {
            (call.topology, self.gl.state.patch_vertices) = (Topology::PATCH_LIST, 4);
        }
        self.gl.draw(&columns, &call)?;
        self.gl.state.patch_vertices = patch_vertices;
        Ok(())
    }
}

fn corners([x, y, width, height]: [f32; 4]) -> [[f32; 2]; 4] {
    [[x, y], [x + width, y], [x, y + height], [x + width, y + height]]
}

fn arrays(mode: &str, first: u32, count: u32) -> Result<Call> {
    let topology = match mode {
        "GL_POINTS" => Topology::POINT_LIST,
        "GL_LINES" => Topology::LINE_LIST,
        "GL_LINE_STRIP" => Topology::LINE_STRIP,
        "GL_TRIANGLES" => Topology::TRIANGLE_LIST,
        "GL_TRIANGLE_STRIP" => Topology::TRIANGLE_STRIP,
        "GL_TRIANGLE_FAN" => Topology::TRIANGLE_FAN,
        "GL_LINES_ADJACENCY" => Topology::LINE_LIST_WITH_ADJACENCY,
        "GL_LINE_STRIP_ADJACENCY" => Topology::LINE_STRIP_WITH_ADJACENCY,
        "GL_TRIANGLES_ADJACENCY" => Topology::TRIANGLE_LIST_WITH_ADJACENCY,
        "GL_TRIANGLE_STRIP_ADJACENCY" => Topology::TRIANGLE_STRIP_WITH_ADJACENCY,
        "GL_PATCHES" => Topology::PATCH_LIST,
        // Both triangles end in the quad's last vertex, which provokes.
        "GL_QUADS" => return Ok(quads(first, count / 4, 4, [0, 1, 3, 1, 2, 3])),
        "GL_QUAD_STRIP" => return Ok(quads(first, count.saturating_sub(2) / 2, 2, [0, 1, 3, 2, 0, 3])),
        _ => return lacking(),
    };
    Ok(Call::arrays(topology, first, count))
}

fn quads(first: u32, count: u32, step: u32, corners: [u32; 6]) -> Call {
    let indices = (0..count).flat_map(|quad| corners.map(|corner| first + quad * step + corner));
    Call::elements(Topology::TRIANGLE_LIST, indices.collect(), 0)
}
