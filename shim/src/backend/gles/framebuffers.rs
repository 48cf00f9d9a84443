//! A framebuffer of the host's for each set of targets, kept while their textures last.

use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;

use super::features::{Features, has};
use super::names::{HostName, target_of};
use super::textures::image_target;
use super::{Gles, host};
use crate::backend::{Attachment, Dirty, MAX_COLORS, Side, Target, Targets, caps};
use crate::gl::{self, types::*};

/// Filling the layers of large arrays one by one could otherwise make framebuffers without end.
const MOST_FRAMEBUFFERS: usize = 512;

#[derive(Default)]
pub struct HostFramebuffers {
    made: FxHashMap<Targets, GLuint>,
    /// By [`Side`]; none if it has to be bound again.
    bound: [Option<GLuint>; 2],
    /// None if it has to be set again.
    window_skips_colors: Option<bool>,
    /// The group's count of destroyed textures when `made` last had none of them.
    seen_destroyed: u32,
}

pub fn binding(side: Side) -> GLenum {
    match side {
        Side::Draw => gl::DRAW_FRAMEBUFFER,
        Side::Read => gl::READ_FRAMEBUFFER,
    }
}

/// Each attachment, with the host's name for its place.
pub fn attachments(targets: &Targets) -> impl Iterator<Item = (GLenum, Attachment)> {
    let colors = (gl::COLOR_ATTACHMENT0..).zip(targets.colors);
    let all = colors.chain([(gl::DEPTH_ATTACHMENT, targets.depth), (gl::STENCIL_ATTACHMENT, targets.stencil)]);
    all.filter_map(|(point, attachment)| Some((point, attachment?)))
}

fn attach(point: GLenum, attachment: Attachment) {
    let Attachment::Texture { texture, level, layer } = attachment else { return };
    let (side, name, level, target) = (gl::DRAW_FRAMEBUFFER, texture.name(), level as GLint, target_of(texture));
    match layer {
        _ if target == Target::Renderbuffer => host::FramebufferRenderbuffer(side, point, gl::RENDERBUFFER, name),
        None => host::FramebufferTexture(side, point, name, level),
        Some(layer) if target.has_depth() => host::FramebufferTextureLayer(side, point, name, level, layer as GLint),
        Some(face) => host::FramebufferTexture2D(side, point, image_target(target, face), name, level),
    }
}

/// The new framebuffer is bound for drawing.
fn fill(targets: &Targets) {
    attachments(targets).for_each(|(point, attachment)| attach(point, attachment));
    let written = |index: usize| targets.colors[index].is_some() && !targets.skips_colors;
    let buffers: [_; MAX_COLORS] =
        std::array::from_fn(|index| if written(index) { gl::COLOR_ATTACHMENT0 + index as GLenum } else { gl::NONE });
    // SAFETY: the count is within the array.
    unsafe { host::DrawBuffers(caps().limits.draw_buffers as GLsizei, buffers.as_ptr()) };
    if attachments(targets).next().is_none() {
        let set = |pname, value: u32| host::FramebufferParameteri(gl::DRAW_FRAMEBUFFER, pname, value as GLint);
        set(gl::FRAMEBUFFER_DEFAULT_WIDTH, targets.empty.size[0]);
        set(gl::FRAMEBUFFER_DEFAULT_HEIGHT, targets.empty.size[1]);
        set(gl::FRAMEBUFFER_DEFAULT_SAMPLES, targets.empty.samples);
        set(gl::FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS, targets.empty.fixed_sample_locations.into());
        if has(Features::GEOMETRY) {
            set(gl::FRAMEBUFFER_DEFAULT_LAYERS, targets.empty.layers);
        }
    }
}

impl HostFramebuffers {
    pub fn forget(&mut self) {
        (self.bound, self.window_skips_colors) = ([None; 2], None);
    }

    pub fn bind(&mut self, side: Side, name: GLuint) {
        if self.bound[side as usize].replace(name) != Some(name) {
            host::BindFramebuffer(binding(side), name);
        }
    }

    fn delete(&mut self, doomed: impl Fn(&Targets, GLuint) -> bool) {
        for (_, name) in self.made.extract_if(|targets, name| doomed(targets, *name)) {
            host::delete(host::DeleteFramebuffers, name);
            self.bound.iter_mut().for_each(|bound| _ = bound.take_if(|bound| *bound == name));
        }
    }
}

impl Gles {
    pub(super) fn drop_stale_framebuffers(&mut self) {
        let destroyed = self.group.destroyed_textures.load(Ordering::Relaxed);
        if std::mem::replace(&mut self.framebuffers.seen_destroyed, destroyed) == destroyed {
            return;
        }
        let textures = self.group.textures.lock();
        let is_gone = |(_, attachment)| matches!(attachment, Attachment::Texture { texture, .. } if !textures.contains_key(&texture));
        self.framebuffers.delete(|targets, _| attachments(targets).any(is_gone));
        self.disturbed |= Dirty::TARGETS;
    }

    /// Making a framebuffer changes the draw binding, so whoever needs both binds the read side first.
    pub(super) fn bind_targets(&mut self, side: Side, targets: &Targets) {
        self.drop_stale_framebuffers();
        self.disturbed |= Dirty::TARGETS;
        let framebuffers = &mut self.framebuffers;
        if targets.colors[0] == Some(Attachment::Window) {
            framebuffers.bind(side, 0);
            let skips = targets.skips_colors;
            if side == Side::Draw && framebuffers.window_skips_colors.replace(skips) != Some(skips) {
                // SAFETY: there is one buffer.
                unsafe { host::DrawBuffers(1, if skips { &gl::NONE } else { &gl::BACK }) };
            }
            return;
        }
        if let Some(&name) = framebuffers.made.get(targets) {
            return framebuffers.bind(side, name);
        }
        if framebuffers.made.len() >= MOST_FRAMEBUFFERS {
            let read = framebuffers.bound[Side::Read as usize];
            framebuffers.delete(|_, name| Some(name) != read);
        }
        let name = host::generate(host::GenFramebuffers);
        framebuffers.made.insert(*targets, name);
        framebuffers.bind(Side::Draw, name);
        fill(targets);
        framebuffers.bind(side, name);
    }
}
