//! `glGenerateMipmap`.

use super::Placed;
use crate::backend::{Fault, Target, Writes};
use crate::emulate::image::{PassSource, Purpose, Readable, Reading, corners};
use crate::emulate::{BlitRequest, Renderer};
use crate::error::{Error, Result};
use crate::state::texture::{Image, Texture};

impl Renderer {
    /// Follows a change to a level's texels, for `GL_GENERATE_MIPMAP`.
    pub fn after_change(&mut self, texture: &Texture, level: u32) -> Result {
        let contents = texture.contents.lock();
        let automatic = contents.parameters.generates_mipmaps && level == contents.base_level();
        drop(contents);
        let whole = || texture.whole_level(level).is_some_and(|region| texture.image_under(region).is_ok());
        if automatic && whole() { self.generate_mipmap(texture) } else { Ok(()) }
    }

    /// The base level has all its faces, and colours or depths.
    pub fn generate_mipmap(&mut self, texture: &Texture) -> Result {
        let (target, levels) = (texture.target, texture.contents.lock().mipmap_levels(texture.target));
        if levels.len() < 2 || texture.whole_level(levels.start).is_none_or(|base| base.is_empty()) {
            return Ok(());
        }
        self.make_renderable(texture)?;
        let base = texture.image(levels.start, 0).ok_or(Error::InvalidOperation)?;
        if !base.format.is_renderable() {
            return Err(crate::error::unsupported(
                "mipmaps for a format that cannot be drawn to, in a texture that has views",
            ));
        }
        for level in levels.clone().skip(1) {
            let image = Image { size: target.shrink(base.size, level - levels.start), ..base };
            (0..target.faces()).try_for_each(|face| self.define_image(texture, level, face, image))?;
        }
        let storage = self.gather(texture, levels.clone())?;
        if base.format.class().is_color() && !base.format.may_be_unfilterable() && !base.format.needs_converting() {
            let first = storage.levels.start;
            match self.backend.generate_mipmap(storage.texture.id(), levels.start - first..levels.end - first) {
                Err(Fault::Declined) => {}
                outcome => return Ok(outcome?),
            }
        }
        for level in levels.skip(1) {
            let mut place = |level| self.place(texture, texture.whole_level(level).ok_or(Error::InvalidOperation)?);
            let (larger, smaller) = (place(level - 1)?, place(level)?);
            self.draw_level(&larger, &smaller)?;
        }
        Ok(())
    }

    /// Fills a level from the one before, for a format that the device cannot filter or round.
    fn draw_level(&mut self, larger: &Placed, smaller: &Placed) -> Result {
        let (format, bounds) = (larger.image.format, larger.region.rectangle());
        let slices = if larger.region.size[2] > smaller.region.size[2] { 2 } else { 1 };
        let reading = if slices == 2 { Reading::TwoSlices } else { Reading::Linear };
        for (plane, layer) in smaller.planes().zip(0..) {
            let texture = match larger.storage.target {
                Target::D2 => {
                    Readable { texture: larger.storage.texture.id(), level: larger.region.level, format, samples: 0 }
                }
                _ => self.stack_slices(larger, layer * slices..(layer + 1) * slices)?,
            };
            let source = PassSource { texture, bounds, from: corners(bounds), reading };
            // sRGB texels are mixed as the light that they stand for.
            let writes = Writes { scissor: None, converts_srgb: true };
            self.run_pass(source, (plane, corners(smaller.region.rectangle())), format.class(), writes)?;
        }
        Ok(())
    }

    /// Copies some layers of a level into a 2D texture, one above the other.
    fn stack_slices(&mut self, level: &Placed, layers: std::ops::Range<u32>) -> Result<Readable> {
        let area @ [.., width, height] = level.region.rectangle();
        let copy =
            self.scratch_texture(Purpose::Slices, level.image.format, 0, [0, 0, width, height * layers.len() as i32])?;
        for (layer, row) in layers.zip((0..).step_by(height as usize)) {
            self.blit(BlitRequest::raw((level.plane(Some(layer)), area), (copy.plane(), [0, row, width, height])))?;
        }
        Ok(copy)
    }
}
