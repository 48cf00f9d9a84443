//! Framebuffers.

mod completeness;

use std::sync::Arc;

pub use completeness::{Plane, Resolved, Status};

use super::names::Names;
use super::texture::{Image, Storage, Texture};
use crate::backend::window_system::Drawables;
use crate::backend::{EmptyTargets, MAX_COLORS, Side, Target, WindowBuffers, caps};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};

/// The places of the other attachments, after the colours.
pub const DEPTH: usize = MAX_COLORS;
pub const STENCIL: usize = MAX_COLORS + 1;
const POINTS: usize = MAX_COLORS + 2;

pub struct Framebuffers {
    pub objects: Names<Framebuffer>,
    window: Framebuffer,
    /// These two are by [`Side`].
    pub bound: [GLuint; 2],
    pub window_buffers: [WindowBuffers; 2],
    /// None until the context is first current.
    pub drawables: Option<Drawables>,
    /// The first window sets the viewport and the scissor box.
    pub has_had_window: bool,
    pub renderbuffer: Option<Arc<Texture>>,
}

#[derive(Clone)]
pub struct Attached {
    pub texture: Arc<Texture>,
    pub level: u32,
    /// None when all are attached.
    pub layer: Option<u32>,
}

impl Attached {
    pub fn face(&self) -> u32 {
        self.layer.filter(|_| self.texture.target == Target::Cube).unwrap_or(0)
    }

    pub fn storage(&self) -> Option<Arc<Storage>> {
        self.texture.contents.lock().held(self.texture.target, self.level, self.face())?.storage.clone()
    }

    pub fn image(&self) -> Option<Image> {
        self.texture.image(self.level, self.face())
    }
}

impl PartialEq for Attached {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.texture, &other.texture) && (self.level, self.layer) == (other.level, other.layer)
    }
}

pub struct Framebuffer {
    pub attachments: [Option<Attached>; POINTS],
    pub draw_buffers: [GLenum; MAX_COLORS],
    pub read_buffer: GLenum,
    /// Its size when it has no attachment.
    pub defaults: EmptyTargets,
    /// By [`Side`], with the share group's generation that it holds for.
    pub resolved: [Option<(u32, Arc<Resolved>)>; 2],
}

/// The index of `GL_COLOR_ATTACHMENTi`, for all 32 that have a name.
pub fn color_index(attachment: GLenum) -> Option<usize> {
    (gl::COLOR_ATTACHMENT0..=gl::COLOR_ATTACHMENT31)
        .contains(&attachment)
        .then(|| (attachment - gl::COLOR_ATTACHMENT0) as usize)
}

pub fn color_count() -> usize {
    caps().limits.draw_buffers as usize
}

/// The places that an attachment enum names.
pub fn points(attachment: GLenum) -> Result<std::ops::RangeInclusive<usize>> {
    match attachment {
        gl::DEPTH_ATTACHMENT => Ok(DEPTH..=DEPTH),
        gl::STENCIL_ATTACHMENT => Ok(STENCIL..=STENCIL),
        gl::DEPTH_STENCIL_ATTACHMENT => Ok(DEPTH..=STENCIL),
        _ => {
            let index = color_index(attachment).ok_or(Error::InvalidEnum)?;
            ensure(index < color_count(), Error::InvalidOperation).map(|()| index..=index)
        }
    }
}

impl Framebuffer {
    /// One that draws to this buffer, and reads from it.
    pub fn new(first: GLenum) -> Self {
        Self {
            attachments: Default::default(),
            draw_buffers: std::array::from_fn(|index| if index == 0 { first } else { gl::NONE }),
            read_buffer: first,
            defaults: EmptyTargets::default(),
            resolved: Default::default(),
        }
    }

    pub fn image(&self, point: usize) -> Option<Image> {
        self.attachments[point].as_ref()?.image()
    }

    /// One more than the last draw buffer that is not `GL_NONE`.
    pub fn draw_buffer_count(&self) -> u32 {
        self.draw_buffers.iter().rposition(|&buffer| buffer != gl::NONE).map_or(0, |last| last as u32 + 1)
    }
}

impl Default for Framebuffers {
    fn default() -> Self {
        Self {
            objects: Names::default(),
            window: Framebuffer::new(gl::BACK),
            bound: [0; 2],
            window_buffers: Default::default(),
            drawables: None,
            has_had_window: false,
            renderbuffer: None,
        }
    }
}

impl Framebuffers {
    /// The framebuffer of a name that has been checked.
    pub fn get(&self, name: GLuint) -> &Framebuffer {
        self.objects.get(name).unwrap_or(&self.window)
    }

    pub fn get_mut(&mut self, name: GLuint) -> &mut Framebuffer {
        self.objects.get_mut(name).unwrap_or(&mut self.window)
    }

    pub fn current(&self, side: Side) -> &Framebuffer {
        self.get(self.bound[side as usize])
    }
}
