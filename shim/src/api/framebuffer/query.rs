//! A framebuffer's status and parameters, and those of its attachments.

use super::sides;
use crate::api::forms::{Which, both_forms};
use crate::api::{Context, require};
use crate::backend::{Abilities, Side, Target, WindowBuffers, caps};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::pixels::Class;
use crate::state::Value;
use crate::state::format::{Channel, Format};
use crate::state::framebuffer::{Attached, DEPTH, STENCIL, points};

both_forms! {
    fn glGetFramebufferAttachmentParameteriv, fn glGetNamedFramebufferAttachmentParameteriv(
        point: GLenum, pname: GLenum, data: *mut GLint,
    ) = |context, which| context.attachment_parameter(which, point, pname).map(|value| value.store(data));

    fn glFramebufferParameteri, fn glNamedFramebufferParameteri(pname: GLenum, value: GLint)
    = |context, which| context.set_default(which, pname, value);

    fn glGetFramebufferParameteriv, fn glGetNamedFramebufferParameteriv(pname: GLenum, data: *mut GLint)
    = |context, which| context.framebuffer_parameter(which, pname).map(|value| value.store(data));
}

/// Which surface a command means, if it means the window.
fn side_of(which: Which) -> Side {
    if matches!(which, Which::Bound(gl::READ_FRAMEBUFFER)) { Side::Read } else { Side::Draw }
}

impl Context {
    pub fn glCheckFramebufferStatus(&mut self, target: GLenum) -> Result<GLenum> {
        self.glCheckNamedFramebufferStatus(self.select_framebuffer(Which::Bound(target))?, target)
    }

    pub fn glCheckNamedFramebufferStatus(&mut self, name: GLuint, target: GLenum) -> Result<GLenum> {
        let side = sides(target)?[0];
        self.select_framebuffer(Which::Named(name))?;
        Ok(self.renderer.resolve(&mut self.state, name, side)?.status.gl())
    }

    pub unsafe fn glGetMultisamplefv(&mut self, pname: GLenum, sample: GLuint, out: *mut GLfloat) -> Result {
        ensure(pname == gl::SAMPLE_POSITION, Error::InvalidEnum)?;
        require(Abilities::MULTISAMPLE_TEXTURE, "sample positions")?;
        let resolved = self.renderer.resolve_bound(&mut self.state, Side::Draw)?;
        ensure(sample < resolved.samples, Error::InvalidValue)?;
        // SAFETY: the application has room for a position.
        unsafe { client::store(out.cast(), self.renderer.backend.sample_position(&resolved.targets, sample)) };
        Ok(())
    }

    fn set_default(&mut self, which: Which, pname: GLenum, value: GLint) -> Result {
        let name = self.select_framebuffer(which)?;
        require(Abilities::EMPTY_TARGETS, "framebuffers with no attachments")?;
        let within = |limit| {
            let most = caps().reported_limit(limit).ok_or(Error::InvalidEnum)?[0];
            u32::try_from(value).ok().filter(|&value| f64::from(value) <= most).ok_or(Error::InvalidValue)
        };
        let mut defaults = self.state.framebuffers.get(name).defaults;
        match pname {
            gl::FRAMEBUFFER_DEFAULT_WIDTH => defaults.size[0] = within(gl::MAX_FRAMEBUFFER_WIDTH)?,
            gl::FRAMEBUFFER_DEFAULT_HEIGHT => defaults.size[1] = within(gl::MAX_FRAMEBUFFER_HEIGHT)?,
            gl::FRAMEBUFFER_DEFAULT_LAYERS => defaults.layers = within(gl::MAX_FRAMEBUFFER_LAYERS)?,
            gl::FRAMEBUFFER_DEFAULT_SAMPLES => defaults.samples = within(gl::MAX_FRAMEBUFFER_SAMPLES)?,
            gl::FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS => defaults.fixed_sample_locations = value != 0,
            _ => return Err(Error::InvalidEnum),
        }
        ensure(name != 0, Error::InvalidOperation)?;
        self.edit_framebuffer(name).defaults = defaults;
        Ok(())
    }

    fn framebuffer_parameter(&mut self, which: Which, pname: GLenum) -> Result<Value> {
        let name = self.select_framebuffer(which)?;
        let defaults = ensure(name != 0, Error::InvalidOperation).map(|()| self.state.framebuffers.get(name).defaults);
        Ok(match pname {
            gl::DOUBLEBUFFER => (name == 0).into(),
            gl::STEREO => false.into(),
            gl::SAMPLES
            | gl::SAMPLE_BUFFERS
            | gl::IMPLEMENTATION_COLOR_READ_FORMAT
            | gl::IMPLEMENTATION_COLOR_READ_TYPE => {
                self.renderer.resolve(&mut self.state, name, side_of(which))?.state(pname)?
            }
            gl::FRAMEBUFFER_DEFAULT_WIDTH => defaults?.size[0].into(),
            gl::FRAMEBUFFER_DEFAULT_HEIGHT => defaults?.size[1].into(),
            gl::FRAMEBUFFER_DEFAULT_LAYERS => defaults?.layers.into(),
            gl::FRAMEBUFFER_DEFAULT_SAMPLES => defaults?.samples.into(),
            gl::FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS => defaults?.fixed_sample_locations.into(),
            _ => return Err(Error::InvalidEnum),
        })
    }

    fn attachment_parameter(&self, which: Which, point: GLenum, pname: GLenum) -> Result<Value> {
        let name = self.select_framebuffer(which)?;
        if name == 0 {
            return window_parameter(self.state.framebuffers.window_buffers[side_of(which) as usize], point, pname);
        }
        let attachments = &self.state.framebuffers.get(name).attachments;
        if point == gl::DEPTH_STENCIL_ATTACHMENT {
            let is_one = attachments[DEPTH] == attachments[STENCIL];
            ensure(is_one && pname != gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, Error::InvalidOperation)?;
        }
        let Some(attached) = &attachments[*points(point)?.start()] else { return absent_parameter(pname) };
        match object_parameter(attached, pname) {
            Some(value) => Ok(value.into()),
            None => format_parameter(attached.image().map(|image| image.format), point, pname),
        }
    }
}

fn window_parameter(buffers: WindowBuffers, point: GLenum, pname: GLenum) -> Result<Value> {
    let (format, class) = match point {
        gl::FRONT_LEFT | gl::BACK_LEFT | gl::FRONT | gl::BACK => (buffers.color, Class::Color),
        gl::FRONT_RIGHT | gl::BACK_RIGHT => (None, Class::Color),
        gl::DEPTH => (buffers.depth_stencil, Class::Depth),
        gl::STENCIL => (buffers.depth_stencil, Class::Stencil),
        _ => return Err(Error::InvalidEnum),
    };
    match format.map(|format| Format::known(format.0)).filter(|format| format.class().covers(class)) {
        None => absent_parameter(pname),
        Some(_) if pname == gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE => Ok(gl::FRAMEBUFFER_DEFAULT.into()),
        format => format_parameter(format, point, pname),
    }
}

fn absent_parameter(pname: GLenum) -> Result<Value> {
    let answered = matches!(pname, gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE | gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
    ensure(answered, Error::InvalidOperation).map(|()| gl::NONE.into())
}

fn object_parameter(attached: &Attached, pname: GLenum) -> Option<u32> {
    let Attached { texture, level, layer } = attached;
    let (is_cube, is_renderbuffer) = (texture.target == Target::Cube, texture.target == Target::Renderbuffer);
    Some(match pname {
        gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE if is_renderbuffer => gl::RENDERBUFFER,
        gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE => gl::TEXTURE,
        gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME => texture.name,
        gl::FRAMEBUFFER_ATTACHMENT_LAYERED => layer.is_none().into(),
        _ if is_renderbuffer => return None,
        gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL => *level,
        gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE if is_cube => {
            gl::TEXTURE_CUBE_MAP_POSITIVE_X + attached.face()
        }
        gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE => 0,
        gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER => layer.filter(|_| !is_cube).unwrap_or(0),
        _ => return None,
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
        gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE if matches!(point, gl::STENCIL_ATTACHMENT | gl::STENCIL) => gl::INDEX,
        gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE => format.map_or(gl::NONE, Format::component_type),
        gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING if format.is_some_and(Format::is_srgb) => gl::SRGB,
        gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING => gl::LINEAR,
        _ => return Err(Error::InvalidEnum),
    };
    Ok(value.into())
}
