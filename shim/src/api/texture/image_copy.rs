//! `glCopyImageSubData`.

use std::sync::Arc;

use super::compressed::is_aligned;
use crate::api::Context;
use crate::backend::{Region, Target};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::format::{BLOCK_SIDE, Format};
use crate::state::texture::{Image, Texture};

/// One side of the copy.
struct Operand {
    texture: Arc<Texture>,
    image: Image,
    region: Region,
}

impl Operand {
    /// A block of a compressed format counts as one texel of the other side.
    fn unit_side(&self) -> u32 {
        if self.image.format.compression.is_some() { BLOCK_SIDE } else { 1 }
    }

    fn check_region(&self) -> Result {
        let image = self.texture.image_under(self.region)?;
        ensure(image.format.compression.is_none() || is_aligned(self.region, image), Error::InvalidValue)
    }
}

fn formats_agree(from: Format, to: Format) -> bool {
    let is_block_to_texel = from.compression.is_some() != to.compression.is_some();
    let have_one_size = from.unit_bytes() == to.unit_bytes() && from.class().is_color() && to.class().is_color();
    from.is_like(to) || from.can_reinterpret(to) || is_block_to_texel && have_one_size
}

impl Context {
    pub fn glCopyImageSubData(
        &mut self,
        from_name: GLuint,
        from_target: GLenum,
        from_level: GLint,
        from_x: GLint,
        from_y: GLint,
        from_z: GLint,
        to_name: GLuint,
        to_target: GLenum,
        to_level: GLint,
        to_x: GLint,
        to_y: GLint,
        to_z: GLint,
        width: GLsizei,
        height: GLsizei,
        depth: GLsizei,
    ) -> Result {
        let size = Region::unsigned([width, height, depth])?;
        let from = self.copy_operand(from_name, from_target, from_level, [from_x, from_y, from_z], size)?;
        let mut to = self.copy_operand(to_name, to_target, to_level, [to_x, to_y, to_z], size)?;
        for (axis, side) in size.into_iter().enumerate().take(2) {
            let extent = side.div_ceil(from.unit_side()).saturating_mul(to.unit_side());
            let room = to.image.size[axis].saturating_sub(to.region.offset[axis]);
            to.region.size[axis] = if extent.saturating_sub(room) < to.unit_side() { extent.min(room) } else { extent };
        }
        from.check_region().and(to.check_region())?;
        ensure(
            formats_agree(from.image.format, to.image.format) && from.image.samples == to.image.samples,
            Error::InvalidOperation,
        )?;
        if from.region.is_empty() {
            return Ok(());
        }
        self.renderer.copy_image((&from.texture, from.region), (&to.texture, to.region))
    }

    fn copy_operand(
        &self,
        name: GLuint,
        target: GLenum,
        level: GLint,
        offset: [GLint; 3],
        size: [u32; 3],
    ) -> Result<Operand> {
        let shared = &self.state.shared;
        let (target, names) = match target {
            gl::RENDERBUFFER => (Target::Renderbuffer, shared.renderbuffers.lock()),
            _ => (Target::of(target)?, shared.textures.lock()),
        };
        ensure(target != Target::Buffer, Error::InvalidEnum)?;
        // A name that was generated and never bound counts as an incomplete image.
        let absent = if names.is_taken(name) { Error::InvalidOperation } else { Error::InvalidValue };
        let texture = names.get(name).cloned().ok_or(absent)?;
        drop(names);
        ensure(texture.target == target, Error::InvalidEnum)?;
        ensure(texture.contents.lock().is_complete(target), Error::InvalidOperation)?;
        let region = Region { level: client::size(level)? as u32, offset: Region::unsigned(offset)?, size };
        let image = texture.image(region.level, 0).ok_or(Error::InvalidValue)?;
        Ok(Operand { texture, image, region })
    }
}
