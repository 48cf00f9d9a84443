//! Copies into textures from the read framebuffer.

use super::update::{Definition, Part, border};
use crate::api::Context;
use crate::api::forms::{Which, both_forms};
use crate::backend::{Side, Target};
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;

both_forms! {
    fn glCopyTexSubImage1D, fn glCopyTextureSubImage1D(level: GLint, to_x: GLint, x: GLint, y: GLint, width: GLsizei)
        = |context, which| context.copy_to_part(which, Part::new(level, [to_x], [width]), [x, y]);
    fn glCopyTexSubImage2D, fn glCopyTextureSubImage2D(
        level: GLint, to_x: GLint, to_y: GLint, x: GLint, y: GLint, width: GLsizei, height: GLsizei,
    ) = |context, which| context.copy_to_part(which, Part::new(level, [to_x, to_y], [width, height]), [x, y]);
    fn glCopyTexSubImage3D, fn glCopyTextureSubImage3D(
        level: GLint, to_x: GLint, to_y: GLint, to_z: GLint, x: GLint, y: GLint, width: GLsizei, height: GLsizei,
    ) = |context, which| context.copy_to_part(which, Part::new(level, [to_x, to_y, to_z], [width, height, 1]), [x, y]);
}

impl Context {
    pub fn glCopyTexImage1D(
        &mut self,
        target: GLenum,
        level: GLint,
        internal: GLenum,
        x: GLint,
        y: GLint,
        width: GLsizei,
        border: GLint,
    ) -> Result {
        self.copy_to_new_image(Definition::new(target, level, [width], border), internal, [x, y])
    }

    pub fn glCopyTexImage2D(
        &mut self,
        target: GLenum,
        level: GLint,
        internal: GLenum,
        x: GLint,
        y: GLint,
        width: GLsizei,
        height: GLsizei,
        border: GLint,
    ) -> Result {
        self.copy_to_new_image(Definition::new(target, level, [width, height], border), internal, [x, y])
    }

    fn copy_to_new_image(&mut self, definition: Definition, internal: GLenum, origin: [GLint; 2]) -> Result {
        ensure(Target::of_proxy(definition.target).is_none(), Error::InvalidEnum)?;
        let format = self.internal_format(internal).filter(|_| internal > 4).ok_or(Error::InvalidEnum)?.renderable();
        let source = self.check_read_source(format.class())?;
        let Some((texture, region)) = self.check_definition(definition, format)? else { return Ok(()) };
        // The new image may replace the one that is read.
        let _source =
            self.state.framebuffers.current(Side::Read).attachments.clone().map(|attached| attached?.storage());
        self.define_image(&texture, region, format)?;
        let skipped = border(texture.target).map(|thickness| thickness as GLint * definition.border);
        self.renderer.copy_from_plane(
            source,
            [0, 1].map(|axis| origin[axis].saturating_add(skipped[axis])),
            &texture,
            region,
            &self.state.legacy.pixel_transfer,
        )?;
        self.renderer.after_change(&texture, region.level)
    }

    fn copy_to_part(&mut self, which: Which, part: Part, origin: [GLint; 2]) -> Result {
        let (texture, region, format) = self.select_part(which, part)?;
        self.check_read_source(format.class())?;
        self.renderer.make_drawable(&texture)?;
        // That may have moved the source.
        let source = self.check_read_source(format.class())?;
        self.renderer.copy_from_plane(source, origin, &texture, region, &self.state.legacy.pixel_transfer)?;
        self.renderer.after_change(&texture, region.level)
    }
}
