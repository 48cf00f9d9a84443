//! The values of clears, as the device holds them.

use crate::backend::{Clear, ColorMask, Rectangle, Vector, Writes};
use crate::emulate::Renderer;
use crate::error::Result;
use crate::gl;
use crate::pixels::{Layout, Pixels};
use crate::state::format::Format;
use crate::state::framebuffer::Plane;

/// A texel that is already as the device holds it.
pub(super) fn vector(format: Format, texel: [f64; 4]) -> Vector {
    match format.held().component_type() {
        gl::INT => Vector::Int(texel.map(|part| part as i32)),
        gl::UNSIGNED_INT => Vector::Uint(texel.map(|part| part as u32)),
        _ => Vector::Float(texel.map(|part| part as f32)),
    }
}

/// What the device is to hold for a colour that is cleared to.
pub fn held_vector(format: Format, color: Vector) -> Result<Vector> {
    if !format.needs_converting() {
        return Ok(color);
    }
    let (layout, bytes) = match &color {
        Vector::Float(color) => (Layout::known(gl::RGBA, gl::FLOAT), bytemuck::bytes_of(color)),
        Vector::Int(color) => (Layout::known(gl::RGBA_INTEGER, gl::INT), bytemuck::bytes_of(color)),
        Vector::Uint(color) => (Layout::known(gl::RGBA_INTEGER, gl::UNSIGNED_INT), bytemuck::bytes_of(color)),
    };
    if layout.class != format.class() {
        return Ok(vector(format, [0.0; 4]));
    }
    let bytes = format.encode(Pixels::new(layout, bytes.to_vec()))?;
    Ok(vector(format, Pixels::new(format.layout, bytes).texels().next().unwrap_or_default()))
}

impl Renderer {
    /// Sets a rectangle to a texel as the device holds it: a colour, or a depth and a stencil value.
    pub(in crate::emulate) fn clear_plane(&mut self, plane: Plane, area: Option<Rectangle>, texel: [f64; 4]) {
        let class = plane.format.class();
        let mut clear = Clear {
            depth: class.has_depth().then_some(texel[0] as f32),
            stencil: class.has_stencil().then_some((texel[1] as i32, !0)),
            writes: Writes { scissor: area, converts_srgb: false },
            ..Clear::default()
        };
        clear.colors[0] = class.is_color().then(|| (vector(plane.format, texel), ColorMask::default()));
        self.backend.clear(&plane.aspect().into(), &clear);
    }
}
