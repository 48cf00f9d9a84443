//! Framebuffer status, parameters and state.

use super::{Attachment, DEPTH, MAX_COLORS, STENCIL, Side, Which, color_count, color_index, points, sides};
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::{Channel, Format};
use crate::forms::both_forms;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::state::Value;
use crate::texture::Target;

both_forms! {
    fn glGetFramebufferAttachmentParameteriv, fn glGetNamedFramebufferAttachmentParameteriv(
        point: GLenum, pname: GLenum, data: *mut GLint,
    ) = |context, which| context.attachment_parameter(which, point, pname).map(|value| value.store(data));
    fn glFramebufferParameteri, fn glNamedFramebufferParameteri(pname: GLenum, value: GLint) = |context, which| {
        let name = context.resolve_framebuffer(which)?;
        context.with_framebuffer(Side::Read, name, |_| gles::FramebufferParameteri(gl::READ_FRAMEBUFFER, pname, value));
        Ok(())
    };
    fn glGetFramebufferParameteriv, fn glGetNamedFramebufferParameteriv(pname: GLenum, data: *mut GLint)
        = |context, which| context.framebuffer_parameter(which, pname).map(|value| value.store(data));
}

pub(super) fn host_attachment_parameter(side: Side, point: GLenum, pname: GLenum) -> Result<GLint> {
    let mut value = 0;
    // SAFETY: every such parameter is one value.
    error::attempt(|| unsafe { gles::GetFramebufferAttachmentParameteriv(side.target(), point, pname, &mut value) })?;
    Ok(value)
}

fn host_parameter(side: Side, pname: GLenum) -> Result<GLint> {
    let mut value = 0;
    // SAFETY: every such parameter is one value.
    error::checked(|| unsafe { gles::GetFramebufferParameteriv(side.target(), pname, &mut value) })?;
    Ok(value)
}

/// The size of a draw framebuffer with no attachments.
pub(super) fn default_size() -> [GLint; 2] {
    let known = host::get().has(Features::ES_3_1);
    let extent = |pname| if known { host_parameter(Side::Draw, pname).unwrap_or(0) } else { 0 };
    [gl::FRAMEBUFFER_DEFAULT_WIDTH, gl::FRAMEBUFFER_DEFAULT_HEIGHT].map(extent)
}

impl Context {
    pub fn glCheckFramebufferStatus(&mut self, target: GLenum) -> Result<GLenum> {
        self.glCheckNamedFramebufferStatus(self.resolve_framebuffer(Which::Bound(target))?, target)
    }

    pub fn glCheckNamedFramebufferStatus(&mut self, name: GLuint, target: GLenum) -> Result<GLenum> {
        let side = sides(target)?[0];
        self.resolve_framebuffer(Which::Named(name))?;
        Ok(self.with_framebuffer(side, name, |_| gles::CheckFramebufferStatus(side.target())))
    }

    pub fn framebuffer_state(&self, pname: GLenum) -> Option<Value> {
        let framebuffers = &self.framebuffers;
        let draw = framebuffers.current(Side::Draw);
        let component_types = || (0..MAX_COLORS).filter_map(|point| Some(draw.image(point)?.format.component_type()));
        Some(match pname {
            gl::DRAW_FRAMEBUFFER_BINDING => framebuffers.bound[Side::Draw as usize].into(),
            gl::READ_FRAMEBUFFER_BINDING => framebuffers.bound[Side::Read as usize].into(),
            gl::RENDERBUFFER_BINDING => framebuffers.renderbuffer.as_ref().map_or(0, |bound| bound.name).into(),
            gl::READ_BUFFER => framebuffers.current(Side::Read).read_buffer.into(),
            gl::DRAW_BUFFER => draw.draw_buffers[0].into(),
            gl::DRAW_BUFFER0..=gl::DRAW_BUFFER7 => draw.draw_buffers[(pname - gl::DRAW_BUFFER0) as usize].into(),
            gl::MAX_DRAW_BUFFERS | gl::MAX_COLOR_ATTACHMENTS => (color_count() as u32).into(),
            gl::DOUBLEBUFFER => draw.is_window().into(),
            gl::RGBA_INTEGER_MODE_EXT => component_types().any(|ty| matches!(ty, gl::INT | gl::UNSIGNED_INT)).into(),
            gl::RGBA_FLOAT_MODE_ARB => component_types().any(|ty| ty == gl::FLOAT).into(),
            gl::RGBA_SIGNED_COMPONENTS_EXT => signed_channels(self.draw_buffer_image(0).map(|image| image.format)),
            gl::RED_BITS..=gl::ALPHA_BITS => {
                let format = self.draw_buffer_image(0)?.format;
                let channel =
                    [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha][(pname - gl::RED_BITS) as usize];
                (format.hides_channels() || format.needs_converting()).then(|| format.bits(channel))?.into()
            }
            gl::IMPLEMENTATION_COLOR_READ_FORMAT | gl::IMPLEMENTATION_COLOR_READ_TYPE => {
                let read = framebuffers.current(Side::Read);
                let format = read.image(color_index(read.read_buffer)?)?.format;
                let layout = format.is_held_as_integers().then_some(format.natural)?;
                (if pname == gl::IMPLEMENTATION_COLOR_READ_TYPE { layout.ty } else { layout.format }).into()
            }
            _ => return None,
        })
    }

    fn framebuffer_parameter(&mut self, which: Which, pname: GLenum) -> Result<Value> {
        let name = self.resolve_framebuffer(which)?;
        let state = |_: &mut Self| error::checked(|| gles::integer(pname));
        Ok(match pname {
            gl::DOUBLEBUFFER => (name == 0).into(),
            gl::STEREO => false.into(),
            gl::SAMPLES | gl::SAMPLE_BUFFERS => self.with_framebuffer(Side::Draw, name, state)?.into(),
            gl::IMPLEMENTATION_COLOR_READ_FORMAT | gl::IMPLEMENTATION_COLOR_READ_TYPE => {
                self.with_framebuffer(Side::Read, name, state)?.into()
            }
            _ => self.with_framebuffer(Side::Read, name, |_| host_parameter(Side::Read, pname))?.into(),
        })
    }

    fn attachment_parameter(&mut self, which: Which, point: GLenum, pname: GLenum) -> Result<Value> {
        let name = self.resolve_framebuffer(which)?;
        if name == 0 {
            let point = if matches!(point, gl::FRONT_LEFT | gl::BACK_LEFT | gl::FRONT) { gl::BACK } else { point };
            if matches!(point, gl::FRONT_RIGHT | gl::BACK_RIGHT) {
                return absent_parameter(pname);
            }
            return Ok(self
                .with_framebuffer(Side::Read, 0, |_| host_attachment_parameter(Side::Read, point, pname))?
                .into());
        }
        let attachments = &self.framebuffers.get(name).attachments;
        if point == gl::DEPTH_STENCIL_ATTACHMENT {
            let [depth, stencil] =
                [DEPTH, STENCIL].map(|point| attachments[point].as_ref().map(Attachment::host_image));
            ensure(depth == stencil && pname != gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, Error::InvalidOperation)?;
        }
        let Some(attachment) = &attachments[*points(point)?.start()] else { return absent_parameter(pname) };
        match object_parameter(attachment, pname) {
            Some(value) => Ok(value.into()),
            None => format_parameter(attachment.image().map(|image| image.format), point, pname),
        }
    }
}

fn signed_channels(format: Option<Format>) -> Value {
    let signed = format.filter(|format| {
        matches!(format.component_type(), gl::FLOAT | gl::INT | gl::SIGNED_NORMALIZED)
            && format.internal != gl::R11F_G11F_B10F
    });
    Value::integers(
        [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha]
            .map(|channel| signed.is_some_and(|format| format.bits(channel) > 0)),
    )
}

fn absent_parameter(pname: GLenum) -> Result<Value> {
    let answered = matches!(pname, gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE | gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
    ensure(answered, Error::InvalidOperation).map(|()| gl::NONE.into())
}

fn object_parameter(attachment: &Attachment, pname: GLenum) -> Option<u32> {
    Some(match (attachment, pname) {
        (Attachment::Renderbuffer(_), gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) => gl::RENDERBUFFER,
        (Attachment::Renderbuffer(renderbuffer), gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME) => renderbuffer.name,
        (Attachment::Renderbuffer(_), gl::FRAMEBUFFER_ATTACHMENT_LAYERED) => 0,
        (Attachment::Renderbuffer(_), _) => return None,
        (Attachment::Texture { texture, level, layer }, _) => {
            let is_cube = texture.target == Target::Cube;
            match pname {
                gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE => gl::TEXTURE,
                gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME => texture.name,
                gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL => *level,
                gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE if is_cube => {
                    Target::Cube.host_image_enum(layer.unwrap_or(0))
                }
                gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE => 0,
                gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER => layer.filter(|_| !is_cube).unwrap_or(0),
                gl::FRAMEBUFFER_ATTACHMENT_LAYERED => layer.is_none().into(),
                _ => return None,
            }
        }
    })
}

fn format_parameter(format: Option<Format>, point: GLenum, pname: GLenum) -> Result<Value> {
    let bits = |channel| format.map_or(0, |format| format.bits(channel));
    let value = match pname {
        gl::FRAMEBUFFER_ATTACHMENT_RED_SIZE => bits(Channel::Red),
        gl::FRAMEBUFFER_ATTACHMENT_GREEN_SIZE => bits(Channel::Green),
        gl::FRAMEBUFFER_ATTACHMENT_BLUE_SIZE => bits(Channel::Blue),
        gl::FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE => bits(Channel::Alpha),
        gl::FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE => bits(Channel::Depth),
        gl::FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE => bits(Channel::Stencil),
        gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE if point == gl::STENCIL_ATTACHMENT => gl::INDEX,
        gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE => format.map_or(gl::NONE, Format::component_type),
        gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING if format.is_some_and(Format::is_srgb) => gl::SRGB,
        gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING => gl::LINEAR,
        _ => return Err(Error::InvalidEnum),
    };
    Ok(value.into())
}
