//! Renderbuffers.

use std::sync::Arc;

use crate::api::Context;
use crate::api::forms::{Which, both_forms, generate};
use crate::backend::{Region, Target, caps};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::format::Channel;
use crate::state::texture::{Image, Texture};

both_forms! {
    fn glRenderbufferStorage, fn glNamedRenderbufferStorage(internal: GLenum, width: GLsizei, height: GLsizei)
        = |context, which| context.define_renderbuffer(which, 0, internal, [width, height]);
    fn glRenderbufferStorageMultisample, fn glNamedRenderbufferStorageMultisample(
        samples: GLsizei, internal: GLenum, width: GLsizei, height: GLsizei,
    ) = |context, which| context.define_renderbuffer(which, samples, internal, [width, height]);
    fn glGetRenderbufferParameteriv, fn glGetNamedRenderbufferParameteriv(pname: GLenum, data: *mut GLint)
        = |context, which| parameter(context.select_renderbuffer(which)?.image(0, 0), pname).map(|value| value.store(data));
}

impl Context {
    pub unsafe fn glGenRenderbuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.shared.renderbuffers.lock().add(|_| None)) }
    }

    pub unsafe fn glCreateRenderbuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        let add = || self.state.shared.renderbuffers.lock().add(|name| Some(self.new_renderbuffer(name)));
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, add) }
    }

    fn new_renderbuffer(&self, name: GLuint) -> Arc<Texture> {
        Texture::new(name, Target::Renderbuffer, self.state.profile)
    }

    pub unsafe fn glDeleteRenderbuffers(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let Some(renderbuffer) = self.state.shared.renderbuffers.lock().remove(name) else { continue };
            self.state.framebuffers.renderbuffer.take_if(|bound| Arc::ptr_eq(bound, &renderbuffer));
            self.detach(&renderbuffer);
        }
        self.renderer.collect_garbage();
        Ok(())
    }

    pub fn glIsRenderbuffer(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.find_renderbuffer(name).is_some().into())
    }

    pub fn glBindRenderbuffer(&mut self, target: GLenum, name: GLuint) -> Result {
        ensure(target == gl::RENDERBUFFER, Error::InvalidEnum)?;
        self.state.framebuffers.renderbuffer = match name {
            0 => None,
            _ => {
                let mut all = self.state.shared.renderbuffers.lock();
                let found = all.for_binding(name, !self.is_core(), || self.new_renderbuffer(name));
                Some(found.ok_or(Error::InvalidOperation)?.clone())
            }
        };
        Ok(())
    }

    pub fn find_renderbuffer(&self, name: GLuint) -> Option<Arc<Texture>> {
        self.state.shared.renderbuffers.lock().get(name).cloned()
    }

    fn select_renderbuffer(&self, which: Which) -> Result<Arc<Texture>> {
        match which {
            Which::Bound(gl::RENDERBUFFER) => {
                self.state.framebuffers.renderbuffer.clone().ok_or(Error::InvalidOperation)
            }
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
        let size = Region::unsigned([width, height, 1])?;
        ensure(samples >= 0 && size[0].max(size[1]) <= caps().limits.renderbuffer_size, Error::InvalidValue)?;
        let mut image = Image::new(size, format.renderable());
        if samples > 0 {
            image.format = format.multisampled(Target::Renderbuffer);
            let counts = image.format.sample_counts(Target::Renderbuffer).iter().copied();
            image.samples = counts.filter(|&count| count >= samples as u32).min().ok_or(Error::InvalidOperation)?;
        }
        self.renderer.define_image(&renderbuffer, 0, 0, image)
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
