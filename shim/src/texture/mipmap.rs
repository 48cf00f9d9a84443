//! `glGenerateMipmap`.

use std::ops::Range;

use super::storage::{Source, Upload};
use super::{Image, Region, Target, Texture, Which};
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::Format;
use crate::forms::both_forms;
use crate::framebuffer::pass::{Aspect, PassSource, PassTarget, Reading, pass_swizzle};
use crate::framebuffer::{Purpose, Readable, corners};
use crate::gl::types::*;
use crate::host::gles;
use crate::pixels::Class;

both_forms! {
    fn glGenerateMipmap, fn glGenerateTextureMipmap() = |context, which| {
        let texture = context.select_texture(which, Target::has_mipmaps)?;
        context.generate_mipmap(&texture)
    };
}

impl Context {
    /// Follows a change to a level's texels, for `GL_GENERATE_MIPMAP`.
    pub(super) fn after_change(&mut self, texture: &Texture, level: u32) -> Result {
        let contents = texture.contents.lock();
        let automatic = contents.parameters.generates_mipmaps && level == contents.base_level();
        drop(contents);
        let whole = || texture.whole_level(level).is_some_and(|region| texture.image_under(region).is_ok());
        if automatic && whole() { self.generate_mipmap(texture) } else { Ok(()) }
    }

    fn generate_mipmap(&mut self, texture: &Texture) -> Result {
        let target = texture.target;
        let levels = texture.contents.lock().mipmap_levels(target);
        let Some(whole) = texture.whole_level(levels.start) else {
            return ensure(target != Target::Cube, Error::InvalidOperation);
        };
        ensure(
            matches!(texture.image_under(whole)?.format.class(), Class::Color | Class::Depth),
            Error::InvalidOperation,
        )?;
        if whole.is_empty() || levels.len() < 2 {
            return Ok(());
        }
        self.make_renderable(texture)?;

        let base = texture.image_under(whole)?;
        let expected = |level: u32| Image { size: target.shrink(base.size, level - levels.start), ..base };
        let faces = levels.clone().flat_map(|level| (0..target.faces()).map(move |face| (level, face)));
        let missing: Vec<_> =
            faces.filter(|&(level, face)| texture.image(level, face) != Some(expected(level))).collect();
        if !missing.is_empty() && texture.contents.lock().fixed_on_host {
            self.move_images(texture, false, std::convert::identity)?;
        }
        for (level, face) in missing {
            let region = Region::whole(level, face, expected(level).size);
            // SAFETY: there are no pixels.
            error::checked(|| unsafe { self.upload(texture, region, base.format, Source::Nothing, Upload::Define) })??;
            texture.contents.lock().set_image(target, level, face, expected(level));
        }

        if !base.format.may_be_unfilterable() && !base.format.needs_converting() {
            self.edit_texture(texture, gles::GenerateMipmap);
            return Ok(());
        }
        (levels.start + 1..levels.end).try_for_each(|level| self.draw_level(texture, level, base.format))
    }

    /// Fills a level from the one before, for a format that the host cannot filter or round.
    fn draw_level(&mut self, texture: &Texture, level: u32, format: Format) -> Result {
        let (Some(larger), Some(smaller)) = (texture.whole_level(level - 1), texture.whole_level(level)) else {
            return Ok(());
        };
        let aspect = if format.class().is_color() { Aspect::Color } else { Aspect::Depth };
        let (bounds, target) = (larger.rectangle(), PassTarget { format, aspect, to: corners(smaller.rectangle()) });
        let slices = if larger.size[2] > smaller.size[2] { 2 } else { 1 };
        let reading = if slices == 2 { Reading::TwoSlices } else { Reading::Linear };
        self.with_levels(texture, [level - 1, level], pass_swizzle(format), |context| {
            smaller.layers().try_for_each(|layer| {
                let source = match texture.target.on_host() {
                    Target::D2 => Readable { name: texture.host_name(), format, samples: 0 },
                    _ => context.stack_slices(texture, larger, layer * slices..(layer + 1) * slices, aspect)?,
                };
                let source = PassSource { texture: source, bounds, from: corners(bounds), reading };
                context.run_raw_pass(source, texture.host_image(level, Some(layer)), target)
            })
        })
    }

    /// Copies some layers of a level into a 2D texture, one above the other.
    fn stack_slices(
        &mut self,
        texture: &Texture,
        level: Region,
        layers: Range<u32>,
        aspect: Aspect,
    ) -> Result<Readable> {
        let (format, area @ [.., width, height]) = (texture.image_under(level)?.format, level.rectangle());
        let copy =
            self.scratch_texture(Purpose::PassSource, format, 0, [0, 0, width, height * layers.len() as GLint])?;
        for (layer, row) in layers.zip((0..).step_by(height as usize)) {
            let from = texture.host_image(level.level, Some(layer));
            self.blit_images(format, (from, area), (copy.image(), [0, row, width, height]))?;
        }
        self.prepare_pass_source(copy, aspect, false);
        Ok(copy)
    }
}
