//! Display lists that draw one glyph of a window system's font.

use super::Kept;
use crate::api::Context;
use crate::error::Result;
use crate::gl::{self, types::*};

/// The arguments of a `glBitmap`.
pub struct Glyph {
    pub size: [GLsizei; 2],
    pub origin: [GLfloat; 2],
    pub advance: GLfloat,
    /// Row by row, from the bottom.
    pub bits: Vec<bool>,
}

impl Context {
    pub fn list_glyph(&mut self, list: GLuint, glyph: &Glyph) -> Result {
        let &Glyph { size: [width, height], origin: [left, below], advance, .. } = glyph;
        let bitmap = Kept::bitmap(width, &glyph.bits);
        let draw = move |context: &mut Self| {
            // SAFETY: the bitmap is of that size.
            context.with_plain_pixels(|own| unsafe {
                own.glBitmap(width, height, left, below, advance, 0.0, bitmap.as_ptr())
            })
        };
        self.interrupt()?;
        self.glNewList(list, gl::COMPILE)?;
        self.record_command("glBitmap", true, Box::new(draw))?;
        self.glEndList()
    }
}
