//! `glGenerateMipmap`.

use super::storage::{Source, Upload};
use super::{Image, Region, Target, Texture, Which};
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::forms::both_forms;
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
        for (level, face) in missing {
            let region = Region::whole(level, face, expected(level).size);
            self.make_mutable(texture)?;
            // SAFETY: there are no pixels.
            error::checked(|| unsafe { self.upload(texture, region, base.format, Source::Nothing, Upload::Define) })??;
            texture.contents.lock().set_image(target, level, face, expected(level));
        }

        if !base.format.may_be_unfilterable() {
            self.edit_texture(texture, gles::GenerateMipmap);
            return Ok(());
        }
        // GL leaves the filter to the driver, and ES can only pick the nearest texel of these formats.
        for level in levels.start + 1..levels.end {
            let (Some(larger), Some(smaller)) = (texture.whole_level(level - 1), texture.whole_level(level)) else {
                break;
            };
            for layer in smaller.layers() {
                let from = texture.host_image(level - 1, Some(layer * larger.size[2] / smaller.size[2]));
                let to = texture.host_image(level, Some(layer));
                self.blit_images(base.format, (from, larger.rectangle()), (to, smaller.rectangle()))?;
            }
        }
        Ok(())
    }
}
