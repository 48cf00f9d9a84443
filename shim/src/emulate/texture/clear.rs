//! `glClearTexImage`.

use crate::backend::{Abilities, Region, caps};
use crate::emulate::Renderer;
use crate::error::{self, Result};
use crate::pixels::Pixels;
use crate::state::texture::Texture;

impl Renderer {
    /// Sets a region that is not empty to one pixel.
    pub fn clear_texture(&mut self, texture: &Texture, region: Region, pixel: Pixels) -> Result {
        self.make_drawable(texture)?;
        let placed = self.place(texture, region)?;
        let (format, target) = (placed.image.format, texture.target);
        if (!format.is_renderable() || format.always_converts()) && !target.is_multisampled() {
            let count = region.size.iter().map(|&extent| extent as usize).product();
            return self.write_pixels(&placed, Pixels { bytes: pixel.bytes.repeat(count), ..pixel });
        }
        if !self.backend.supports(&placed.plane(Some(0)).aspect().into()) {
            return Err(error::unsupported("clearing a texture that the device cannot draw to"));
        }
        let texel = Pixels::new(format.layout, format.encode(pixel)?).texels().next().unwrap_or_default();
        // A clear of all of an image spares a tiled GPU from loading it.
        let area = (region.size[..2] != placed.image.size[..2]).then(|| region.rectangle());
        // There, each attachment that is cleared is a pass of its own.
        if target.has_depth() && region.size[2] == placed.image.size[2] && caps().has(Abilities::GEOMETRY) {
            self.clear_plane(placed.plane(None), area, texel);
        } else {
            placed.planes().for_each(|plane| self.clear_plane(plane, area, texel));
        }
        Ok(())
    }
}
