//! One index buffer for all draws of filled quads, so that they neither make indices nor read any back.

use crate::backend::{BufferId, Draw, IndexType, Indices, Usage};
use crate::emulate::Renderer;
use crate::error::Result;
use crate::state::Owned;

/// Two triangles, each with the quad's last vertex last.
const CORNERS: [u32; 6] = [0, 1, 3, 1, 2, 3];
const LEAST_QUADS: usize = 1 << 10;
const MOST_QUADS: usize = 1 << 20;

#[derive(Default)]
pub struct QuadIndices {
    buffer: Option<Owned<BufferId>>,
    quads: usize,
}

impl Renderer {
    /// The indexed draw that stands for one without indices, if the buffer can serve it.
    pub(super) fn indexed_quads(&mut self, draw: Draw) -> Result<Option<(Indices, Draw)>> {
        let (first, count) = (draw.start / 4, draw.count as usize / 4);
        if !draw.start.is_multiple_of(4) || first + count > MOST_QUADS {
            return Ok(None);
        }
        let QuadIndices { buffer, mut quads } = std::mem::take(&mut self.streams.quads);
        let buffer = buffer.unwrap_or_else(|| self.new_buffer());
        if quads < (first + count).max(1) {
            quads = (first + count).next_power_of_two().max(LEAST_QUADS);
            let indices: Vec<u32> =
                (0..quads as u32).flat_map(|quad| CORNERS.map(|corner| 4 * quad + corner)).collect();
            self.reallocate(
                buffer.id(),
                size_of_val(&indices[..]),
                Usage::StaticDraw,
                Some(bytemuck::cast_slice(&indices)),
            )?;
        }
        let indices = Indices { buffer: buffer.id(), ty: IndexType::Int, restarts: false };
        self.streams.quads = QuadIndices { buffer: Some(buffer), quads };
        Ok(Some((
            indices,
            Draw { start: first * size_of_val(&CORNERS), count: (count * CORNERS.len()) as u32, ..draw },
        )))
    }
}
