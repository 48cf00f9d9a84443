//! The commands that define a whole texture: immutable storage, multisample textures, buffer textures and views.

use std::sync::Arc;

use super::target::unsigned;
use super::update::{check_shape, padded, within_limits};
use super::{Image, Target, Texture, ViewOrigin, Which, compressed};
use crate::buffer::BufferRange;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::Format;
use crate::forms::both_forms;
use crate::gl::types::*;
use crate::host::gles;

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

    pub fn glTextureView(
        &mut self,
        name: GLuint,
        target: GLenum,
        original: GLuint,
        internal: GLenum,
        first_level: GLuint,
        levels: GLuint,
        first_layer: GLuint,
        layers: GLuint,
    ) -> Result {
        ensure(name != 0, Error::InvalidValue)?;
        let original = self.find_texture(original).ok_or(Error::InvalidValue)?;
        let target = Target::of(target).map_err(|_| Error::InvalidOperation)?;
        let format = self.internal_format(internal).ok_or(Error::InvalidOperation)?;
        let format = if format.must_move_to_be_drawn_to() { format.renderable() } else { format };
        self.make_viewable(&original)?;
        let source = original.contents.lock().clone();
        let source_levels = source.fixed_levels.ok_or(Error::InvalidOperation)?;
        let mut image = original.image(first_level, 0).ok_or(Error::InvalidValue)?;
        // The host cannot tell these apart from the 2D targets, or padded formats from whole ones.
        let family = |target| (matches!(target, Target::D1 | Target::D1Array), target == Target::Rectangle);
        let same_size = format.natural.bytes() == image.format.natural.bytes() || format.compression.is_some();
        ensure(family(target) == family(original.target) && same_size, Error::InvalidOperation)?;
        if format.host != image.format.host && (format.loses_bits() || image.format.loses_bits()) {
            return Err(error::unsupported("a view that reinterprets a format the host lacks"));
        }

        let mut textures = self.shared.textures.textures.lock();
        ensure(textures.is_taken(name) && textures.get(name).is_none(), Error::InvalidOperation)?;
        let view = Arc::new(Texture::new(name, target, self.profile, &self.shared));
        let (host_target, host_original) = (target.on_host().gl_enum(), original.host_name());
        error::checked(|| {
            gles::TextureView(
                view.host_name(),
                host_target,
                host_original,
                format.host,
                first_level,
                levels,
                first_layer,
                layers,
            );
        })?;
        textures.for_binding(name, false, || view.clone());
        drop(textures);
        original.contents.lock().has_views = true;

        if target != Target::D3 {
            let available = image.size[2] * original.target.faces() - first_layer;
            image.size[2] = if target.has_depth_on_host() { layers.min(available) } else { 1 };
        }
        let mut contents = view.contents.lock();
        contents.view = ViewOrigin {
            first_level: source.view.first_level + first_level,
            first_layer: source.view.first_layer + first_layer,
            storage_levels: source.view.storage_levels.or(source.fixed_levels),
        };
        contents.fixed_on_host = true;
        drop(contents);
        let levels = levels.min(source_levels - first_level).max(1);
        self.record_mipmap(&view, Image { format, ..image }, levels, Some(levels));
        Ok(())
    }

    /// Storage cannot move once it is shared, so it first goes to a format that has its bits and can be drawn to.
    fn make_viewable(&mut self, texture: &Texture) -> Result {
        let contents = texture.contents.lock();
        let can_move = contents.fixed_levels.is_some() && !contents.has_views && contents.view.storage_levels.is_none();
        let format = contents.image(texture.target, 0, 0).map(|image| image.format).filter(|_| can_move);
        drop(contents);
        let must_move =
            |format: Format| format.must_move_to_be_drawn_to() || format.loses_bits() && format.compression.is_none();
        let is_plain = texture.target.dimensions().is_some();
        if is_plain && format.is_some_and(must_move) {
            self.move_images(texture, true, Format::renderable)
        } else {
            Ok(())
        }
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
        let image = Image::new(target.reorder(unsigned(padded(size, 1))?), format);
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
        let (format, size) = (format.multisampled(wanted.gl_enum()), unsigned(padded(size, 1))?);
        ensure(samples > 0 && (fixed_levels.is_none() || !size.contains(&0)), Error::InvalidValue)?;
        // The host rounds up to a count that it has, and the application is told that one.
        let counts = format.sample_counts(wanted.gl_enum());
        let Some(samples) = counts.into_iter().filter(|&count| count >= samples).min() else {
            let Subject::Proxy(target) = subject else { return Err(Error::InvalidOperation) };
            self.set_proxy(target, 0, None);
            return Ok(());
        };
        let image = Image { size, format, samples: samples as u32, fixed_sample_locations: fixed_locations != 0 };
        self.define_mipmap(subject, image, 1, fixed_levels)
    }

    fn define_mipmap(&mut self, subject: Subject, top: Image, levels: u32, fixed_levels: Option<u32>) -> Result {
        let target = subject.target();
        let fits = within_limits(target, 0, top.size);
        let Subject::Texture(texture) = subject else {
            self.textures.proxies.retain(|(proxy, _), _| *proxy != target);
            for level in 0..levels {
                self.set_proxy(target, level, fits.then_some(Image { size: target.shrink(top.size, level), ..top }));
            }
            return Ok(());
        };
        ensure(fits, Error::InvalidValue)?;
        let top = Image { format: texture.holding(top.format), ..top };
        let contents = texture.contents.lock().clone();
        ensure(
            contents.fixed_levels.is_none() && (texture.name != 0 || fixed_levels.is_none()),
            Error::InvalidOperation,
        )?;

        let allocate = |context: &mut Self, texture: &Texture| match top.size.contains(&0) {
            true => Ok(()),
            false => context.allocate_fixed(texture, levels, top),
        };
        if contents.fixed_on_host {
            self.replace_host_object(&texture, allocate)?
        } else {
            allocate(self, &texture)?
        }
        self.record_mipmap(&texture, top, levels, fixed_levels);
        Ok(())
    }

    fn record_mipmap(&self, texture: &Texture, top: Image, levels: u32, fixed_levels: Option<u32>) {
        let target = texture.target;
        let mut contents = texture.contents.lock();
        let size = |level| if level == 0 { top.size } else { target.shrink(top.size, level) };
        let faces = |level| (0..target.faces()).map(move |_| Some(Image { size: size(level), ..top }));
        contents.images = (0..levels).flat_map(faces).collect();
        contents.fixed_levels = fixed_levels;
        drop(contents);
        self.shared.textures.note_definition();
        self.send_parameters(texture);
    }

    fn attach_buffer(&mut self, which: Which, internal: GLenum, range: BufferRange) -> Result {
        let texture = self.select_texture(which, |target| target == Target::Buffer)?;
        let format = self.buffer_texture_format(internal)?.for_buffers();
        let attach = |target| match range.size {
            Some(size) => gles::TexBufferRange(target, format.host, range.buffer.host_name(), range.offset, size),
            None => gles::TexBuffer(target, format.host, range.buffer.host_name()),
        };
        if texture.target.is_buffer_copy() {
            self.check_buffer_copy(&range)?;
        } else {
            error::checked(|| self.edit_texture(&texture, attach))?;
        }
        let mut contents = texture.contents.lock();
        contents.buffer = range;
        contents.images = vec![Some(Image::new([0, 1, 1], format))];
        Ok(())
    }
}
