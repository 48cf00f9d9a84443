//! The commands that define a whole texture: immutable storage, multisample textures, buffer textures and mipmaps.

use std::sync::Arc;

use super::compressed;
use super::update::{check_shape, padded, within_limits};
use crate::api::Context;
use crate::api::forms::{Which, both_forms};
use crate::backend::{Region, Target, caps};
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;
use crate::pixels::Class;
use crate::state::buffer::BufferRange;
use crate::state::format::Format;
use crate::state::texture::{Image, Texture};

both_forms! {
    fn glTexStorage1D, fn glTextureStorage1D(levels: GLsizei, internal: GLenum, width: GLsizei)
        = |context, which| context.define_storage(which, levels, internal, [width]);
    fn glTexStorage2D, fn glTextureStorage2D(levels: GLsizei, internal: GLenum, width: GLsizei, height: GLsizei)
        = |context, which| context.define_storage(which, levels, internal, [width, height]);
    fn glTexStorage3D, fn glTextureStorage3D(
        levels: GLsizei, internal: GLenum, width: GLsizei, height: GLsizei, depth: GLsizei,
    ) = |context, which| context.define_storage(which, levels, internal, [width, height, depth]);
    fn glTexStorage2DMultisample, fn glTextureStorage2DMultisample(
        samples: GLsizei, internal: GLenum, width: GLsizei, height: GLsizei, fixed_locations: GLboolean,
    ) = |context, which| context.define_samples(which, samples, internal, [width, height], fixed_locations, Some(1));
    fn glTexStorage3DMultisample, fn glTextureStorage3DMultisample(
        samples: GLsizei, internal: GLenum, width: GLsizei, height: GLsizei, depth: GLsizei, fixed_locations: GLboolean,
    ) = |context, which| context.define_samples(which, samples, internal, [width, height, depth], fixed_locations, Some(1));
    fn glTexBuffer, fn glTextureBuffer(internal: GLenum, buffer: GLuint)
        = |context, which| context.attach_buffer(which, internal, BufferRange::whole(context.buffer_to_attach(buffer)?));
    fn glTexBufferRange, fn glTextureBufferRange(internal: GLenum, buffer: GLuint, offset: GLintptr, size: GLsizeiptr)
        = |context, which| {
            let range = BufferRange::part(context.buffer_to_attach(buffer)?, offset, size)?;
            context.attach_buffer(which, internal, range)
        };

    fn glGenerateMipmap, fn glGenerateTextureMipmap() = |context, which| context.generate_mipmap(which);
}

/// What a definition applies to.
enum Subject {
    Proxy(Target),
    Texture(Arc<Texture>),
}

impl Subject {
    fn target(&self) -> Target {
        match self {
            Self::Proxy(target) => *target,
            Self::Texture(texture) => texture.target,
        }
    }
}

impl Context {
    pub fn glTexImage2DMultisample(
        &mut self,
        target: GLenum,
        samples: GLsizei,
        internal: GLenum,
        width: GLsizei,
        height: GLsizei,
        fixed_locations: GLboolean,
    ) -> Result {
        self.define_samples(Which::Bound(target), samples, internal, [width, height], fixed_locations, None)
    }

    pub fn glTexImage3DMultisample(
        &mut self,
        target: GLenum,
        samples: GLsizei,
        internal: GLenum,
        width: GLsizei,
        height: GLsizei,
        depth: GLsizei,
        fixed_locations: GLboolean,
    ) -> Result {
        self.define_samples(Which::Bound(target), samples, internal, [width, height, depth], fixed_locations, None)
    }

    fn subject(&mut self, which: Which, accepts: impl Fn(Target) -> bool) -> Result<Subject> {
        if let Which::Bound(target) = which
            && let Some(target) = Target::of_proxy(target)
        {
            return ensure(accepts(target), Error::InvalidEnum).map(|()| Subject::Proxy(target));
        }
        self.select_texture(which, accepts).map(Subject::Texture)
    }

    fn define_storage<const N: usize>(
        &mut self,
        which: Which,
        levels: GLsizei,
        internal: GLenum,
        size: [GLsizei; N],
    ) -> Result {
        let subject = self.subject(which, |target| target.dimensions() == Some(N as u8))?;
        let target = subject.target();
        let format = self.internal_format(internal).filter(|format| format.is_sized()).ok_or(Error::InvalidEnum)?;
        ensure(levels > 0 && size.iter().all(|&extent| extent > 0), Error::InvalidValue)?;
        let image = Image::new(target.reorder(Region::unsigned(padded(size, 1))?), format);
        check_shape(target, image)?;
        format.compression.map_or(Ok(()), |compression| compressed::check_target(target, compression))?;
        ensure(levels as u32 <= target.level_count(image.size), Error::InvalidOperation)?;
        self.define_mipmap(subject, image, levels as u32, Some(levels as u32))
    }

    fn define_samples<const N: usize>(
        &mut self,
        which: Which,
        samples: GLsizei,
        internal: GLenum,
        size: [GLsizei; N],
        fixed_locations: GLboolean,
        fixed_levels: Option<u32>,
    ) -> Result {
        let wanted = if N == 2 { Target::Multisample } else { Target::MultisampleArray };
        let subject = self.subject(which, |target| target == wanted)?;
        let allowed = |format: &Format| format.suits_renderbuffers() && (fixed_levels.is_none() || format.is_sized());
        let format = self.internal_format(internal).filter(allowed).ok_or(Error::InvalidEnum)?;
        let (format, size) = (format.multisampled(wanted), Region::unsigned(padded(size, 1))?);
        ensure(samples > 0 && (fixed_levels.is_none() || !size.contains(&0)), Error::InvalidValue)?;
        // The count is rounded up to one that the device has, and the application is told that one.
        let counts = format.sample_counts(wanted);
        let Some(samples) = counts.iter().copied().filter(|&count| count >= samples as u32).min() else {
            let Subject::Proxy(target) = subject else { return Err(Error::InvalidOperation) };
            self.set_proxy(target, 0, None);
            return Ok(());
        };
        let image = Image { size, format, samples, fixed_sample_locations: fixed_locations != 0 };
        self.define_mipmap(subject, image, 1, fixed_levels)
    }

    fn define_mipmap(&mut self, subject: Subject, top: Image, levels: u32, fixed_levels: Option<u32>) -> Result {
        let target = subject.target();
        let fits = within_limits(target, 0, top.size);
        let Subject::Texture(texture) = subject else {
            self.state.textures.proxies.retain(|(proxy, _), _| *proxy != target);
            for level in 0..levels {
                self.set_proxy(target, level, fits.then_some(Image { size: target.shrink(top.size, level), ..top }));
            }
            return Ok(());
        };
        ensure(fits, Error::InvalidValue)?;
        let top = Image { format: texture.holding(top.format), ..top };
        let is_mutable = texture.contents.lock().fixed_levels.is_none();
        ensure(is_mutable && (texture.name != 0 || fixed_levels.is_none()), Error::InvalidOperation)?;
        self.renderer.define_mipmap(&texture, top, levels)?;
        texture.contents.lock().fixed_levels = fixed_levels;
        Ok(())
    }

    fn attach_buffer(&mut self, which: Which, internal: GLenum, range: BufferRange) -> Result {
        let texture = self.select_texture(which, |target| target == Target::Buffer)?;
        let format = self.buffer_texture_format(internal)?.for_buffers();
        let is_aligned = range.offset.is_multiple_of(caps().limits.buffer_texture_alignment() as usize);
        ensure(is_aligned && range.size.is_none_or(|size| size == range.available()), Error::InvalidValue)?;
        range.buffer.get().inspect(|buffer| buffer.expose());
        self.renderer.attach_buffer(&texture, format, range)
    }

    fn generate_mipmap(&mut self, which: Which) -> Result {
        let texture = self.select_texture(which, Target::has_mipmaps)?;
        let base_level = texture.contents.lock().base_level();
        let Some(whole) = texture.whole_level(base_level) else {
            return ensure(texture.target != Target::Cube, Error::InvalidOperation);
        };
        ensure(
            matches!(texture.image_under(whole)?.format.class(), Class::Color | Class::Depth),
            Error::InvalidOperation,
        )?;
        self.renderer.generate_mipmap(&texture)
    }
}
