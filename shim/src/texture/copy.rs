//! Copies into textures, from the read framebuffer and from other images.

use std::sync::Arc;

use super::compressed::is_aligned;
use super::storage::{Source, Upload};
use super::target::unsigned;
use super::update::{Definition, Part, border};
use super::{Image, Region, Target, Texture, Which};
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::{BLOCK_SIDE, Base, Format};
use crate::forms::both_forms;
use crate::framebuffer::{HostImage, needs_pass};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::pixels::Pixels;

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

/// One side of `glCopyImageSubData`.
struct Operand {
    /// None for a renderbuffer.
    texture: Option<Arc<Texture>>,
    host_name: GLuint,
    host_target: GLenum,
    image: Image,
    region: Region,
}

impl Operand {
    fn renderbuffer(&self) -> HostImage {
        HostImage::Renderbuffer(self.host_name)
    }

    fn check(&self, region: Region) -> Result {
        let Some(texture) = &self.texture else { return ensure(region.fits(self.image.size), Error::InvalidValue) };
        let image = texture.image_under(region)?;
        ensure(image.format.compression.is_none() || is_aligned(region, image), Error::InvalidValue)
    }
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
        let size = unsigned([width, height, depth])?;
        let from = self.copy_operand(from_name, from_target, from_level, [from_x, from_y, from_z], size)?;
        let to = self.copy_operand(to_name, to_target, to_level, [to_x, to_y, to_z], size)?;
        let (from_format, to_format) = (from.image.format, to.image.format);
        // The host's copy would leave behind the blocks that are kept for a decoded texture.
        let is_decoded = |format: Format| format.compression.is_some() && format.host_compression().is_none();
        let held_alike = from_format.host == to_format.host
            && from_format.natural == to_format.natural
            && !is_decoded(from_format)
            && !is_decoded(to_format);
        let sizes = |format: Format| {
            (!format.loses_bits() && format.compression.is_none())
                .then(|| [format.natural.bytes(), format.layout.bytes()])
        };
        let padded_alike = sizes(from_format).is_some() && sizes(from_format) == sizes(to_format);
        if !held_alike && !padded_alike && (from_format.is_substituted() || to_format.is_substituted()) {
            return self.copy_bits(&from, &to);
        }
        gles::CopyImageSubData(
            from.host_name,
            from.host_target,
            from_level,
            from_x,
            from_y,
            from_z,
            to.host_name,
            to.host_target,
            to_level,
            to_x,
            to_y,
            to_z,
            width,
            height,
            depth,
        );
        Ok(())
    }

    fn copy_operand(
        &self,
        name: GLuint,
        target: GLenum,
        level: GLint,
        offset: [GLint; 3],
        size: [u32; 3],
    ) -> Result<Operand> {
        let region =
            Region { level: level.try_into().map_err(|_| Error::InvalidValue)?, offset: unsigned(offset)?, size };
        // A name that was generated and never bound counts as an incomplete image.
        let absent = |generated| if generated { Error::InvalidOperation } else { Error::InvalidValue };
        if target == gl::RENDERBUFFER {
            let renderbuffer =
                self.find_renderbuffer(name).ok_or_else(|| absent(self.shared.renderbuffers.is_taken(name)))?;
            let image = renderbuffer.image().ok_or(Error::InvalidOperation)?;
            return Ok(Operand {
                texture: None,
                host_name: renderbuffer.host_name(),
                host_target: target,
                image,
                region,
            });
        }
        let target = Target::of(target)?;
        ensure(target != Target::Buffer, Error::InvalidEnum)?;
        let texture =
            self.find_texture(name).ok_or_else(|| absent(self.shared.textures.textures.lock().is_taken(name)))?;
        ensure(texture.target == target, Error::InvalidEnum)?;
        ensure(texture.contents.lock().base_image(target).is_some(), Error::InvalidOperation)?;
        let image = texture.image(region.level, 0).ok_or(Error::InvalidValue)?;
        Ok(Operand {
            host_name: texture.host_name(),
            host_target: target.on_host().gl_enum(),
            texture: Some(texture),
            image,
            region,
        })
    }

    /// Reinterprets texels that the host holds in another form than the application thinks.
    fn copy_bits(&mut self, from: &Operand, to: &Operand) -> Result {
        let (from_format, to_format) = (from.image.format, to.image.format);
        let alike =
            from_format.class().is_color() && to_format.class().is_color() && from.image.samples == to.image.samples;
        ensure(alike && from_format.unit_bytes() == to_format.unit_bytes(), Error::InvalidOperation)?;
        if from.image.samples > 0 {
            return Err(error::unsupported("reinterpreting the samples of a format that the host lacks"));
        }
        // A block of a compressed format counts as one texel of the other.
        let side = |format: Format| if format.compression.is_some() { BLOCK_SIDE } else { 1 };
        let mut region = to.region;
        for axis in 0..2 {
            let extent = region.size[axis].div_ceil(side(from_format)) * side(to_format);
            let room = to.image.size[axis].saturating_sub(region.offset[axis]);
            region.size[axis] = if extent.saturating_sub(room) < side(to_format) { extent.min(room) } else { extent };
        }
        from.check(from.region).and(to.check(region))?;
        if region.is_empty() {
            return Ok(());
        }
        let bits = match &from.texture {
            Some(texture) if from_format.compression.is_some() => {
                self.download_blocks(texture, from.region, from_format)?
            }
            Some(texture) => self.download(texture, from.region)?.convert(from_format.natural)?,
            None => self
                .read_image(from_format, from.renderbuffer(), from.region.rectangle())?
                .convert(from_format.natural)?,
        };
        self.write_bits(to, region, bits)
    }

    fn write_bits(&mut self, to: &Operand, region: Region, bits: Vec<u8>) -> Result {
        let format = to.image.format;
        match (&to.texture, format.compression) {
            (Some(texture), Some(compression)) => {
                let held = self.writable_format(texture, region)?;
                texture.contents.lock().blocks.store(compression, region, &bits);
                self.upload_pixels(texture, region, held, compression.decode(&bits, region.size, format.natural)?)
            }
            (Some(texture), None) => self.upload_pixels(texture, region, format, Pixels::new(format.natural, bits)),
            (None, _) => {
                let bytes = format.encode(Pixels::new(format.natural, bits))?;
                self.write_image(format, &bytes, (to.renderbuffer(), region.rectangle()))
            }
        }
    }

    /// Copies the values of a region to the same place in a texture of the same shape and internal format.
    pub(super) fn copy_converting(&mut self, from: &Texture, to: &Texture, region: Region) -> Result {
        let (from_format, to_format) = (from.image_under(region)?.format, to.image_under(region)?.format);
        if region.is_empty() {
            return Ok(());
        }
        let (area, image) =
            (region.rectangle(), |texture: &Texture, layer| texture.host_image(region.level, Some(layer)));
        let each_layer = |context: &mut Self, copy: &dyn Fn(&mut Self, HostImage, HostImage) -> Result| {
            let all = |context: &mut Self| {
                region.layers().try_for_each(|layer| copy(context, image(from, layer), image(to, layer)))
            };
            context.with_only_level(from, region.level, |context| context.with_only_level(to, region.level, all))
        };
        let is_bitwise = from_format.is_held_like(to_format) && from_format.compression.is_none();
        // The host refuses a cube map that lacks a face.
        if is_bitwise
            && host::get().has(Features::COPY_IMAGE)
            && error::unheard(|| each_layer(self, &|context, from, to| context.copy_exactly(from, to, area))).is_ok()
        {
            return Ok(());
        }
        let converts_signed = from_format.host != to_format.host && !from_format.reads_back();
        if !from_format.is_renderable() || !to_format.is_renderable() || converts_signed {
            let pixels = self.download(from, region)?;
            return self.upload_pixels(to, region, to_format, pixels);
        }
        each_layer(self, &|context, from, to| match needs_pass(from_format, to_format, false) {
            true => context.convert_image((from_format, from, area), (to_format, to, area)),
            false => context.blit_images(to_format, (from, area), (to, area)),
        })
    }

    fn copy_to_new_image(&mut self, definition: Definition, internal: GLenum, origin: [GLint; 2]) -> Result {
        ensure(Target::of_proxy(definition.target).is_none(), Error::InvalidEnum)?;
        let format = self.internal_format(internal).filter(|_| internal > 4).ok_or(Error::InvalidEnum)?.renderable();
        let source = self.check_read_source(format.class())?;
        let Some((texture, region)) = self.check_definition(definition, format)? else { return Ok(()) };
        if texture.image(region.level, region.offset[2]) != Some(Image::new(region.size, format)) {
            // SAFETY: there are no pixels.
            self.define_image(&texture, region, format, |context, _| unsafe {
                context.upload(&texture, region, format, Source::Nothing, Upload::Define)
            })?;
        }
        let skipped = border(texture.target).map(|thickness| thickness as GLint * definition.border);
        self.copy_from_framebuffer(
            &texture,
            region,
            source,
            [0, 1].map(|axis| origin[axis].saturating_add(skipped[axis])),
        )
    }

    fn copy_to_part(&mut self, which: Which, part: Part, origin: [GLint; 2]) -> Result {
        let (texture, region, format) = self.select_part(which, part)?;
        let source = self.check_read_source(format.class())?;
        self.copy_from_framebuffer(&texture, region, source, origin)
    }

    /// ES's own copy takes few pairs of formats and no depth; a blit takes most.
    fn copy_from_framebuffer(
        &mut self,
        texture: &Texture,
        region: Region,
        source: Format,
        [x, y]: [GLint; 2],
    ) -> Result {
        // So far out, no pixel is in the framebuffer, and the copy's result is undefined.
        let is_far = |origin: GLint| origin.unsigned_abs() > 1 << 30;
        if region.is_empty() || is_far(x) || is_far(y) {
            return Ok(());
        }
        self.make_drawable(texture)?;
        let format = self.writable_format(texture, region)?;
        let converts = needs_pass(source, format, false);
        let [.., width, height] = region.rectangle();
        let keeps_alpha = converts
            || !source.hides_channels()
            || format.base == source.base
            || source.base == Base::Rgb && format.hides_alpha();
        let blits = format.is_renderable() && keeps_alpha && source.always_converts() == format.always_converts();
        // Each layer of a 1D array takes one row.
        let blit = |context: &mut Self| {
            region.layers().zip(y..).try_for_each(|(layer, y)| {
                let to = texture.host_image(region.level, Some(layer));
                match converts {
                    true => context.convert_to_image((source, [x, y, width, height]), (format, to, region.rectangle())),
                    false => context.blit_to_image(format, [x, y, width, height], (to, region.rectangle())),
                }
            })
        };
        if !blits || self.with_level(texture, region.level, blit).is_err() {
            let pixels =
                self.read_host_pixels(source, format.class(), [x, y, width, height * region.size[2] as GLsizei])?;
            self.upload_pixels(texture, region, format, pixels)?;
        }
        self.after_change(texture, region.level)
    }
}
