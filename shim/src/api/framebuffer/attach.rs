//! Attaching images to framebuffers.

use std::sync::Arc;

use crate::api::Context;
use crate::api::forms::{Which, both_forms};
use crate::backend::{Abilities, Target, caps};
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::framebuffer::{Attached, points};
use crate::state::texture::Texture;

both_forms! {
    fn glFramebufferRenderbuffer, fn glNamedFramebufferRenderbuffer(point: GLenum, kind: GLenum, renderbuffer: GLuint)
        = |context, which| {
            ensure(kind == gl::RENDERBUFFER, Error::InvalidEnum)?;
            let found = context.find_renderbuffer(renderbuffer);
            ensure(found.is_some() || renderbuffer == 0, Error::InvalidOperation)?;
            context.attach(which, point, found.map(|texture| Attached { texture, level: 0, layer: Some(0) }))
        };
    fn glFramebufferTexture, fn glNamedFramebufferTexture(point: GLenum, texture: GLuint, level: GLint)
        = |context, which| {
            ensure(texture == 0 || context.find_texture(texture).is_some(), Error::InvalidValue)?;
            context.attach_texture(which, point, texture, level, all_layers)
        };
    fn glFramebufferTextureLayer, fn glNamedFramebufferTextureLayer(
        point: GLenum, texture: GLuint, level: GLint, layer: GLint,
    ) = |context, which| context.attach_texture(which, point, texture, level, |target| one_layer(target, layer));
}

fn all_layers(target: Target) -> Result<Option<u32>> {
    ensure(target != Target::Buffer, Error::InvalidOperation)?;
    if target.is_layered() && !caps().has(Abilities::GEOMETRY) {
        return Err(error::unsupported("layered rendering"));
    }
    Ok((!target.is_layered()).then_some(0))
}

fn one_layer(target: Target, layer: GLint) -> Result<Option<u32>> {
    ensure(target.is_layered(), Error::InvalidOperation)?;
    let limit = if target == Target::Cube { 6 } else { target.greatest_size()[2] };
    u32::try_from(layer).ok().filter(|&layer| layer < limit).map(Some).ok_or(Error::InvalidValue)
}

/// The face that `image_target` names, if that is one of `allowed` and the texture's own.
fn named_face(target: Target, image_target: GLenum, allowed: &[Target]) -> Result<Option<u32>> {
    let (named, face) = Target::of_image(image_target)?;
    ensure(named == target && allowed.contains(&target), Error::InvalidOperation)?;
    Ok(Some(face))
}

impl Context {
    pub fn glFramebufferTexture1D(
        &mut self,
        target: GLenum,
        point: GLenum,
        kind: GLenum,
        texture: GLuint,
        level: GLint,
    ) -> Result {
        self.attach_texture(Which::Bound(target), point, texture, level, |own| named_face(own, kind, &[Target::D1]))
    }

    pub fn glFramebufferTexture2D(
        &mut self,
        target: GLenum,
        point: GLenum,
        kind: GLenum,
        texture: GLuint,
        level: GLint,
    ) -> Result {
        let allowed = [Target::D2, Target::Rectangle, Target::Cube, Target::Multisample];
        self.attach_texture(Which::Bound(target), point, texture, level, |own| named_face(own, kind, &allowed))
    }

    pub fn glFramebufferTexture3D(
        &mut self,
        target: GLenum,
        point: GLenum,
        kind: GLenum,
        texture: GLuint,
        level: GLint,
        layer: GLint,
    ) -> Result {
        let layer = |own| named_face(own, kind, &[Target::D3]).and_then(|_| one_layer(own, layer));
        self.attach_texture(Which::Bound(target), point, texture, level, layer)
    }

    /// Takes a deleted texture or renderbuffer off the bound framebuffers. Others keep it alive.
    pub(in crate::api) fn detach(&mut self, deleted: &Arc<Texture>) {
        let is_it = |attached: &Attached| Arc::ptr_eq(&attached.texture, deleted);
        for name in self.state.framebuffers.bound {
            if self.state.framebuffers.get(name).attachments.iter().flatten().any(is_it) {
                for attachment in &mut self.edit_framebuffer(name).attachments {
                    attachment.take_if(|attached| is_it(attached));
                }
            }
        }
    }

    fn attach_texture(
        &mut self,
        which: Which,
        point: GLenum,
        name: GLuint,
        level: GLint,
        layer_for: impl FnOnce(Target) -> Result<Option<u32>>,
    ) -> Result {
        if name == 0 {
            return self.attach(which, point, None);
        }
        let texture = self.find_texture(name).ok_or(Error::InvalidOperation)?;
        let (layer, level) = (layer_for(texture.target)?, texture.target.check_level(level)?);
        self.attach(which, point, Some(Attached { texture, level, layer }))
    }

    fn attach(&mut self, which: Which, point: GLenum, attached: Option<Attached>) -> Result {
        let name = self.select_framebuffer(which)?;
        ensure(name != 0, Error::InvalidOperation)?;
        let points = points(point)?;
        // Games attach the same image again in every frame.
        if self.state.framebuffers.get(name).attachments[points.clone()].iter().all(|old| *old == attached) {
            return Ok(());
        }
        attached.iter().try_for_each(|attached| self.renderer.make_drawable(&attached.texture))?;
        self.edit_framebuffer(name).attachments[points].fill(attached);
        Ok(())
    }
}
