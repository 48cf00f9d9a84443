//! Blits, reads and clears of single images, through framebuffers of our own.

use super::Side;
use crate::context::Context;
use crate::error::{self, Result};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{RawWrites, Temporary, gles};
use crate::pixels::{Direction, Pixels};
use crate::texture::Target;

/// An x, y, width and height.
pub type Rectangle = [GLint; 4];

/// Something that the host can attach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostImage {
    Renderbuffer(GLuint),
    /// The layer is none when all are attached.
    Texture {
        name: GLuint,
        target: Target,
        level: u32,
        layer: Option<u32>,
    },
}

impl HostImage {
    /// Its name, target, level and first layer, as `glCopyImageSubData` takes them.
    pub(super) fn as_copy_operand(self) -> (GLuint, GLenum, GLint, GLint) {
        match self {
            Self::Renderbuffer(name) => (name, gl::RENDERBUFFER, 0, 0),
            Self::Texture { name, target, level, layer } => {
                (name, target.gl_enum(), level as GLint, layer.unwrap_or(0) as GLint)
            }
        }
    }

    pub(super) fn attach(image: Option<Self>, side: Side, point: GLenum) {
        let side = side.target();
        match image.unwrap_or(Self::Renderbuffer(0)) {
            Self::Renderbuffer(name) => gles::FramebufferRenderbuffer(side, point, gl::RENDERBUFFER, name),
            Self::Texture { name, level, layer: None, .. } => {
                gles::FramebufferTexture(side, point, name, level as GLint)
            }
            Self::Texture { name, target, level, layer: Some(layer) } if target.has_depth_on_host() => {
                gles::FramebufferTextureLayer(side, point, name, level as GLint, layer as GLint);
            }
            Self::Texture { name, target, level, layer: Some(face) } => {
                gles::FramebufferTexture2D(side, point, target.host_image_enum(face), name, level as GLint);
            }
        }
    }
}

impl Context {
    /// A 2D texture of one level that lasts as long as the [`Temporary`].
    pub fn temporary_image(&self, format: Format, [width, height]: [GLsizei; 2]) -> Result<(Temporary, HostImage)> {
        let texture = Temporary::texture();
        let allocate = |target| {
            gles::TexStorage2D(target, 1, format.host, width, height);
            gles::TexParameteri(target, gl::TEXTURE_MIN_FILTER, gl::NEAREST as GLint);
            gles::TexParameteri(target, gl::TEXTURE_MAG_FILTER, gl::NEAREST as GLint);
        };
        error::checked(|| self.with_host_texture(Target::D2, texture.name, allocate))?;
        let image = HostImage::Texture { name: texture.name, target: Target::D2, level: 0, layer: Some(0) };
        Ok((texture, image))
    }

    /// Runs `action` with `image` as the only attachment of one side. Calls for one side do not nest.
    pub(super) fn with_image<T>(
        &mut self,
        side: Side,
        format: Format,
        image: HostImage,
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let scratch = &mut self.framebuffers.scratch[side as usize];
        if *scratch == 0 {
            *scratch = gles::generate(gles::GenFramebuffers);
        }
        let (scratch, (point, _)) = (*scratch, format.attachment());
        self.with_host_framebuffer(side, scratch, |context| {
            HostImage::attach(Some(image), side, point);
            let value = action(context);
            HostImage::attach(None, side, point);
            value
        })
    }

    /// Copies from the host's read framebuffer, with the nearest filter.
    pub fn blit_to_image(&mut self, format: Format, from: Rectangle, (image, to): (HostImage, Rectangle)) -> Result {
        let _raw = RawWrites::begin();
        self.with_image(Side::Draw, format, image, |_| {
            super::blit::host_blit(corners(from), corners(to), format.attachment().1, gl::NEAREST)
        })
    }

    pub fn blit_images(
        &mut self,
        format: Format,
        (image, from): (HostImage, Rectangle),
        to: (HostImage, Rectangle),
    ) -> Result {
        self.with_image(Side::Read, format, image, |context| context.blit_to_image(format, from, to))
    }

    /// Copies between images whose formats [need a pass](super::needs_pass).
    pub fn convert_image(
        &mut self,
        (format, image, from): (Format, HostImage, Rectangle),
        to: (Format, HostImage, Rectangle),
    ) -> Result {
        self.with_image(Side::Read, format, image, |context| context.convert_to_image((format, from), to))
    }

    /// Replaces a rectangle of an image with bytes in the host's layout.
    pub fn write_image(&mut self, format: Format, bytes: &[u8], (image, area): (HostImage, Rectangle)) -> Result {
        let [.., width, height] = area;
        let (_texture, uploaded) = self.temporary_image_of(format, [width, height], bytes)?;
        self.blit_images(format, (uploaded, [0, 0, width, height]), (image, area))
    }

    /// A [`Self::temporary_image`] with these texels, which are in the host's layout.
    pub(super) fn temporary_image_of(
        &mut self,
        format: Format,
        [width, height]: [GLsizei; 2],
        bytes: &[u8],
    ) -> Result<(Temporary, HostImage)> {
        assert_eq!(bytes.len(), width as usize * height as usize * format.layout.bytes());
        let ((texture, image), layout) = (self.temporary_image(format, [width, height])?, format.layout);
        // SAFETY: the bytes are the whole image, tightly packed.
        let upload = |target| unsafe {
            gles::TexSubImage2D(target, 0, 0, 0, width, height, layout.format, layout.ty, bytes.as_ptr().cast())
        };
        self.with_own_pixels(Direction::Unpack, |context| context.with_host_texture(Target::D2, texture.name, upload));
        Ok((texture, image))
    }

    pub fn read_image(&mut self, format: Format, image: HostImage, area: Rectangle) -> Result<Pixels> {
        self.with_image(Side::Read, format, image, |context| context.read_host_pixels(format, format.class(), area))
    }

    /// Sets the same rectangle of each image to a colour, or a depth and a stencil value. A colour
    /// channel with no value keeps its own.
    pub fn clear_images(
        &mut self,
        format: Format,
        images: impl Iterator<Item = HostImage>,
        area: Rectangle,
        value: [Option<f64>; 4],
    ) -> Result {
        let _raw = RawWrites::begin();
        let _unmasked = WriteMasks::open(value.map(|part| part.is_some().into()), area);
        let value = value.map(Option::unwrap_or_default);
        let clear = |_: &mut Self| match format.class().is_color() {
            true => clear_color_buffer(0, format, value),
            false => gles::ClearBufferfi(gl::DEPTH_STENCIL, 0, value[0] as f32, value[1] as GLint),
        };
        error::checked(|| images.for_each(|image| self.with_image(Side::Draw, format, image, clear)))
            .map_err(|_| error::unsupported("clearing a texture that the host cannot attach"))
    }
}

/// Clears one of the host's draw buffers to a texel as the host holds it.
pub(super) fn clear_color_buffer(index: GLint, format: Format, texel: [f64; 4]) {
    // SAFETY: each call has the four values of a colour.
    unsafe {
        match format.held().component_type() {
            gl::INT => gles::ClearBufferiv(gl::COLOR, index, texel.map(|part| part as GLint).as_ptr()),
            gl::UNSIGNED_INT => gles::ClearBufferuiv(gl::COLOR, index, texel.map(|part| part as GLuint).as_ptr()),
            _ => gles::ClearBufferfv(gl::COLOR, index, texel.map(|part| part as GLfloat).as_ptr()),
        }
    }
}

pub fn corners([x, y, width, height]: Rectangle) -> [GLint; 4] {
    [x, y, x.saturating_add(width), y.saturating_add(height)]
}

/// Lets a clear write some channels of one rectangle, until dropped. The scissor test is off before and after.
struct WriteMasks {
    color: [GLint; 4],
    depth: GLint,
    stencil: GLint,
    scissor: Rectangle,
}

impl WriteMasks {
    fn open(color: [GLint; 4], area: Rectangle) -> Self {
        let saved = Self {
            color: gles::integers(gl::COLOR_WRITEMASK),
            depth: gles::integer(gl::DEPTH_WRITEMASK),
            stencil: gles::integer(gl::STENCIL_WRITEMASK),
            scissor: gles::integers(gl::SCISSOR_BOX),
        };
        Self::set(color, 1, !0, area);
        gles::Enable(gl::SCISSOR_TEST);
        saved
    }

    fn set(color: [GLint; 4], depth: GLint, stencil: GLint, [x, y, width, height]: Rectangle) {
        super::pass::set_color_mask(color);
        gles::DepthMask(depth as GLboolean);
        gles::StencilMaskSeparate(gl::FRONT, stencil as GLuint);
        gles::Scissor(x, y, width, height);
    }
}

impl Drop for WriteMasks {
    fn drop(&mut self) {
        Self::set(self.color, self.depth, self.stencil, self.scissor);
        gles::Disable(gl::SCISSOR_TEST);
    }
}
