//! The host's storage for a texture.
//!
//! ES binds only immutable textures to image units, has only immutable multisample ones, and cannot render to some
//! formats. Where that gets in the way, the texture moves to a new host object with its texels.

use std::ptr::null;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;

use super::{Image, Region, Target, Texture};
use crate::context::Context;
use crate::error::{self, Result};
use crate::format::Format;
use crate::gl::types::*;
use crate::host::gles;
use crate::pixels::{Direction, Pixels, Transfer};

/// Where an upload's texels come from.
pub enum Source {
    /// The image is only defined.
    Nothing,
    Application(Transfer),
    Pixels(Pixels),
}

/// Whether an upload makes its image or changes one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Upload {
    Define,
    Update,
}

impl Context {
    /// Gives the host texels. The region is valid, and whole if it is to be defined.
    ///
    /// # Safety
    /// The application's memory holds a [`Source::Application`].
    pub(super) unsafe fn upload(
        &mut self,
        texture: &Texture,
        region: Region,
        format: Format,
        source: Source,
        kind: Upload,
    ) -> Result {
        let send = |context: &mut Self, start: *const u8, image_stride: usize| {
            // SAFETY: each caller below describes the memory at `start` to the host first.
            context.edit_texture(texture, |_| unsafe {
                host_upload(texture.target, region, format, start, image_stride, kind)
            });
        };
        let pixels = match source {
            Source::Application(transfer) if format.plain_layout().is_some_and(|plain| transfer.is_plain(plain)) => {
                self.set_host_spacing(Direction::Unpack, transfer.spacing);
                send(self, transfer.start, transfer.image_stride);
                return Ok(());
            }
            // SAFETY: the caller's promise.
            Source::Application(transfer) => unsafe { self.unpack(&transfer)? },
            Source::Pixels(pixels) => pixels,
            Source::Nothing => {
                self.with_own_pixels(Direction::Unpack, |context| send(context, null(), 0));
                return Ok(());
            }
        };
        let bytes = format.encode(pixels)?;
        let image_stride = region.size[0] as usize * region.size[1] as usize * format.layout.bytes();
        assert_eq!(bytes.len(), image_stride * region.size[2] as usize);
        self.with_own_pixels(Direction::Unpack, |context| send(context, bytes.as_ptr(), image_stride));
        Ok(())
    }

    /// Replaces the texels of a region that is not compressed on the host.
    pub(super) fn upload_pixels(
        &mut self,
        texture: &Texture,
        region: Region,
        format: Format,
        pixels: Pixels,
    ) -> Result {
        // SAFETY: the pixels are ours.
        unsafe { self.upload(texture, region, format, Source::Pixels(pixels), Upload::Update) }
    }

    /// Gives a new host object immutable storage.
    pub(super) fn allocate_fixed(&self, texture: &Texture, levels: u32, image: Image) -> Result {
        let [width, height, depth] = image.size.map(|extent| extent as GLsizei);
        let (levels, samples, internal) = (levels as GLsizei, image.samples as GLsizei, image.format.host);
        let fixed = image.fixed_sample_locations.into();
        let allocate = |target| match texture.target {
            Target::Multisample => gles::TexStorage2DMultisample(target, samples, internal, width, height, fixed),
            Target::MultisampleArray => {
                gles::TexStorage3DMultisample(target, samples, internal, width, height, depth, fixed)
            }
            _ if texture.target.has_depth_on_host() => {
                gles::TexStorage3D(target, levels, internal, width, height, depth)
            }
            _ => gles::TexStorage2D(target, levels, internal, width, height),
        };
        error::checked(|| self.edit_texture(texture, allocate))?;
        texture.contents.lock().fixed_on_host = true;
        Ok(())
    }

    /// Moves a texture to a new host object that `fill` sets up. If that fails, nothing has changed.
    pub(super) fn replace_host_object(
        &mut self,
        texture: &Texture,
        fill: impl FnOnce(&mut Self, &Texture) -> Result,
    ) -> Result {
        let mut successor = Texture::new(texture.name, texture.target, self.profile, &self.shared);
        let mut contents = texture.contents.lock().clone();
        contents.parameters.forget_host();
        contents.fixed_on_host = false;
        successor.contents = Mutex::new(contents);
        fill(self, &successor)?;

        texture.host.swap(&mut successor.host);
        std::mem::swap(&mut *texture.contents.lock(), successor.contents.get_mut());
        self.shared.textures.replacements.fetch_add(1, Ordering::Relaxed);
        self.shared.textures.note_definition();
        self.follow_replacements();
        self.send_parameters(texture);
        drop(successor);
        self.shared.graveyard.collect();
        Ok(())
    }

    /// Moves every image to new storage, immutable if `fixed`, in the format that `held_as` gives for its own.
    pub(super) fn move_images(&mut self, texture: &Texture, fixed: bool, held_as: fn(Format) -> Format) -> Result {
        let target = texture.target;
        let contents = texture.contents.lock().clone();
        let mut images: Vec<_> = contents.each_image(target).collect();
        self.replace_host_object(texture, |context, successor| {
            if let Some(base) = contents.base_image(target).filter(|_| fixed) {
                let top = top_of_mipmap(target, base, contents.base_level());
                let in_mipmap = |&(level, _, image): &(u32, u32, Image)| {
                    level < target.level_count(top.size)
                        && image == Image { size: target.shrink(top.size, level), ..top }
                };
                images.retain(in_mipmap);
                let levels = images.last().map_or(1, |(level, ..)| level + 1);
                context.allocate_fixed(successor, levels, Image { format: held_as(top.format), ..top })?;
                successor.contents.lock().images.clear();
            }
            for &(level, face, image) in &images {
                let format = held_as(image.format);
                successor.contents.lock().set_image(target, level, face, Image { format, ..image });
                if !fixed {
                    let region = Region::whole(level, face, image.size);
                    // SAFETY: there are no pixels.
                    error::checked(|| unsafe {
                        context.upload(successor, region, format, Source::Nothing, Upload::Define)
                    })??;
                }
            }
            context.send_parameters(successor);
            images.iter().try_for_each(|&(level, face, image)| {
                context.copy_converting(texture, successor, Region::whole(level, face, image.size))
            })
        })
    }

    /// Makes sure that the host can render to, and so also convert into, a texture's images.
    pub fn make_renderable(&mut self, texture: &Texture) -> Result {
        let contents = texture.contents.lock();
        let ready = contents.each_image(texture.target).all(|(.., image)| image.format.is_renderable());
        let fixed = contents.fixed_on_host;
        drop(contents);
        if ready { Ok(()) } else { self.move_images(texture, fixed, Format::renderable) }
    }

    /// Prepares a texture for being attached.
    pub fn make_drawable(&mut self, texture: &Texture) -> Result {
        let mut contents = texture.contents.lock();
        contents.is_drawn_to = true;
        let must_move = contents.each_image(texture.target).any(|(.., image)| image.format.must_move_to_be_drawn_to());
        drop(contents);
        if must_move { self.make_renderable(texture) } else { Ok(()) }
    }

    /// Makes sure that the host lets a texture's images be defined again.
    pub(super) fn make_mutable(&mut self, texture: &Texture) -> Result {
        let fixed = texture.contents.lock().fixed_on_host;
        if fixed { self.move_images(texture, false, Format::renderable) } else { Ok(()) }
    }
}

/// Level 0 of the mipmap that has this image at `level`.
fn top_of_mipmap(target: Target, image: Image, level: u32) -> Image {
    let [width, height, depth] = image.size.map(|extent| extent << level);
    let height = if matches!(target, Target::D1 | Target::D1Array) { 1 } else { height };
    Image { size: [width, height, if target == Target::D3 { depth } else { image.size[2] }], ..image }
}

/// # Safety
/// The texture is bound, and `start` is null or what the host's unpack state says.
unsafe fn host_upload(
    target: Target,
    region: Region,
    format: Format,
    start: *const u8,
    image_stride: usize,
    kind: Upload,
) {
    let (level, [x, y, z], [width, height, depth]) = region.signed();
    let (internal, layout, ty) = (format.host as GLint, format.layout.format, format.layout.ty);
    // SAFETY: the caller's promise.
    unsafe {
        if target.has_depth_on_host() {
            let target = target.host_image_enum(0);
            return match kind {
                Upload::Define => {
                    gles::TexImage3D(target, level, internal, width, height, depth, 0, layout, ty, start.cast())
                }
                Upload::Update => {
                    gles::TexSubImage3D(target, level, x, y, z, width, height, depth, layout, ty, start.cast())
                }
            };
        }
        for (index, face) in region.layers().enumerate() {
            let (target, pixels) = (target.host_image_enum(face), start.wrapping_add(index * image_stride).cast());
            match kind {
                Upload::Define => gles::TexImage2D(target, level, internal, width, height, 0, layout, ty, pixels),
                Upload::Update => gles::TexSubImage2D(target, level, x, y, width, height, layout, ty, pixels),
            }
        }
    }
}
