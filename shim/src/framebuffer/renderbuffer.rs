//! Renderbuffers. The host's binding is whichever was last changed.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::client;
use crate::context::{Context, ShareGroup};
use crate::error::{self, Error, Result, ensure};
use crate::format::Channel;
use crate::forms::both_forms;
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::names::{HostObject, Names};
use crate::state::Value;
use crate::texture::Image;

#[derive(Default)]
pub struct Shared(Mutex<Names<Arc<Renderbuffer>>>);

impl Shared {
    pub fn is_taken(&self, name: GLuint) -> bool {
        self.0.lock().is_taken(name)
    }
}

pub struct Renderbuffer {
    pub name: GLuint,
    host: HostObject,
    image: Mutex<Option<Image>>,
}

impl Renderbuffer {
    fn new(name: GLuint, shared: &ShareGroup) -> Arc<Self> {
        let host = HostObject::new(gles::GenRenderbuffers, gles::DeleteRenderbuffers, &shared.graveyard);
        // The host makes the object at its first binding.
        gles::BindRenderbuffer(gl::RENDERBUFFER, host.name());
        Arc::new(Self { name, host, image: Mutex::new(None) })
    }

    pub fn host_name(&self) -> GLuint {
        self.host.name()
    }

    pub fn image(&self) -> Option<Image> {
        *self.image.lock()
    }
}

/// How a command names its renderbuffer.
#[derive(Clone, Copy)]
enum Which {
    Bound(GLenum),
    Named(GLuint),
}

both_forms! {
    fn glRenderbufferStorage, fn glNamedRenderbufferStorage(internal: GLenum, width: GLsizei, height: GLsizei)
        = |context, which| context.define_renderbuffer(which, 0, internal, [width, height]);
    fn glRenderbufferStorageMultisample, fn glNamedRenderbufferStorageMultisample(
        samples: GLsizei, internal: GLenum, width: GLsizei, height: GLsizei,
    ) = |context, which| context.define_renderbuffer(which, samples, internal, [width, height]);
    fn glGetRenderbufferParameteriv, fn glGetNamedRenderbufferParameteriv(pname: GLenum, data: *mut GLint)
        = |context, which| parameter(context.select_renderbuffer(which)?.image(), pname).map(|value| value.store(data));
}

impl Context {
    pub unsafe fn glGenRenderbuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { self.shared.renderbuffers.0.lock().generate(count, names, |_| None) }
    }

    pub unsafe fn glCreateRenderbuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe {
            self.shared
                .renderbuffers
                .0
                .lock()
                .generate(count, names, |name| Some(Renderbuffer::new(name, &self.shared)))
        }
    }

    pub unsafe fn glDeleteRenderbuffers(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let Some(renderbuffer) = self.shared.renderbuffers.0.lock().remove(name) else { continue };
            self.framebuffers.renderbuffer.take_if(|bound| Arc::ptr_eq(bound, &renderbuffer));
            self.detach_renderbuffer(&renderbuffer);
        }
        self.shared.graveyard.collect();
        Ok(())
    }

    pub fn glIsRenderbuffer(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.find_renderbuffer(name).is_some().into())
    }

    pub fn glBindRenderbuffer(&mut self, target: GLenum, name: GLuint) -> Result {
        ensure(target == gl::RENDERBUFFER, Error::InvalidEnum)?;
        self.framebuffers.renderbuffer = match name {
            0 => None,
            _ => {
                let mut all = self.shared.renderbuffers.0.lock();
                let found = all.for_binding(name, !self.is_core(), || Renderbuffer::new(name, &self.shared));
                Some(found.ok_or(Error::InvalidOperation)?.clone())
            }
        };
        Ok(())
    }

    pub fn find_renderbuffer(&self, name: GLuint) -> Option<Arc<Renderbuffer>> {
        self.shared.renderbuffers.0.lock().get(name).cloned()
    }

    fn select_renderbuffer(&self, which: Which) -> Result<Arc<Renderbuffer>> {
        match which {
            Which::Bound(gl::RENDERBUFFER) => self.framebuffers.renderbuffer.clone().ok_or(Error::InvalidOperation),
            Which::Bound(_) => Err(Error::InvalidEnum),
            Which::Named(name) => self.find_renderbuffer(name).ok_or(Error::InvalidOperation),
        }
    }

    fn define_renderbuffer(
        &mut self,
        which: Which,
        samples: GLsizei,
        internal: GLenum,
        [width, height]: [GLsizei; 2],
    ) -> Result {
        let renderbuffer = self.select_renderbuffer(which)?;
        let format = self.internal_format(internal).filter(|format| format.suits_renderbuffers());
        let format = format.ok_or(Error::InvalidEnum)?;
        let format = if samples > 0 { format.multisampled(gl::RENDERBUFFER) } else { format.renderable() };
        let mut granted = 0;
        error::checked(|| {
            gles::BindRenderbuffer(gl::RENDERBUFFER, renderbuffer.host_name());
            gles::RenderbufferStorageMultisample(gl::RENDERBUFFER, samples, format.host, width, height);
            // SAFETY: the parameter is one value.
            unsafe { gles::GetRenderbufferParameteriv(gl::RENDERBUFFER, gl::RENDERBUFFER_SAMPLES, &mut granted) };
        })?;
        let image = Image::new([width as u32, height as u32, 1], format);
        *renderbuffer.image.lock() = Some(Image { samples: granted as u32, ..image });
        self.shared.textures.note_definition();
        Ok(())
    }
}

fn parameter(image: Option<Image>, pname: GLenum) -> Result<Value> {
    let bits = |channel| image.map(|image| image.format.bits(channel));
    let value = match pname {
        gl::RENDERBUFFER_WIDTH => image.map(|image| image.size[0]),
        gl::RENDERBUFFER_HEIGHT => image.map(|image| image.size[1]),
        gl::RENDERBUFFER_SAMPLES => image.map(|image| image.samples),
        gl::RENDERBUFFER_INTERNAL_FORMAT => Some(image.map_or(gl::RGBA, |image| image.format.internal)),
        gl::RENDERBUFFER_RED_SIZE => bits(Channel::Red),
        gl::RENDERBUFFER_GREEN_SIZE => bits(Channel::Green),
        gl::RENDERBUFFER_BLUE_SIZE => bits(Channel::Blue),
        gl::RENDERBUFFER_ALPHA_SIZE => bits(Channel::Alpha),
        gl::RENDERBUFFER_DEPTH_SIZE => bits(Channel::Depth),
        gl::RENDERBUFFER_STENCIL_SIZE => bits(Channel::Stencil),
        _ => return Err(Error::InvalidEnum),
    };
    Ok(value.unwrap_or(0).into())
}
