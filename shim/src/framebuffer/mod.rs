//! Framebuffers and renderbuffers.
//!
//! ES wants draw buffer `i` to be attachment `i`. So the host's colour attachments are the application's in another
//! order: each draw buffer's comes first, and the rest fill the gaps.

mod area_shader;
mod attach;
mod blit;
mod buffers;
mod clear;
mod depth_read;
mod destinations;
mod drawn_blit;
mod internal;
pub mod pass;
mod query;
mod read;
mod renderbuffer;
mod scratch;
mod tally;

use std::sync::Arc;

use depth_read::DepthReader;
pub use drawn_blit::needs_pass;
pub use internal::{HostImage, Rectangle, corners};
pub use renderbuffer::{Renderbuffer, Shared};
use scratch::ScratchTextures;
pub use scratch::{Purpose, Readable};

use crate::client;
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{self, gles};
use crate::names::Names;
use crate::pixels::Class;
use crate::texture::{Image, Target, Texture};

/// The most colour attachments and draw buffers on any host.
pub const MAX_COLORS: usize = 8;
/// The places of the other attachments, after the colours.
const DEPTH: usize = MAX_COLORS;
const STENCIL: usize = MAX_COLORS + 1;
const POINTS: usize = MAX_COLORS + 2;

/// One of the two framebuffer bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Draw,
    Read,
}

impl Side {
    fn target(self) -> GLenum {
        match self {
            Self::Draw => gl::DRAW_FRAMEBUFFER,
            Self::Read => gl::READ_FRAMEBUFFER,
        }
    }
}

pub struct State {
    objects: Names<Framebuffer>,
    window: Framebuffer,
    /// By [`Side`]: the application's names, the host's, and our own framebuffers (zero until needed).
    bound: [GLuint; 2],
    on_host: [GLuint; 2],
    scratch: [GLuint; 2],
    renderbuffer: Option<Arc<Renderbuffer>>,
    /// What `glClear` writes to integer buffers, where core GL leaves it undefined.
    integer_clear_color: Option<[GLuint; 4]>,
    clear_color: [GLfloat; 4],
    depth_reader: DepthReader,
    area_programs: area_shader::AreaPrograms,
    passes: pass::Programs,
    scratch_textures: ScratchTextures,
}

#[derive(Clone)]
enum Attachment {
    /// The layer is none when all are attached.
    Texture {
        texture: Arc<Texture>,
        level: u32,
        layer: Option<u32>,
    },
    Renderbuffer(Arc<Renderbuffer>),
}

impl Attachment {
    fn image(&self) -> Option<Image> {
        match self {
            Self::Texture { texture, level, layer } => {
                texture.image(*level, layer.filter(|_| texture.target == Target::Cube).unwrap_or(0))
            }
            Self::Renderbuffer(renderbuffer) => renderbuffer.image(),
        }
    }

    fn host_image(&self) -> HostImage {
        match self {
            Self::Texture { texture, level, layer } => texture.host_image(*level, *layer),
            Self::Renderbuffer(renderbuffer) => HostImage::Renderbuffer(renderbuffer.host_name()),
        }
    }
}

struct Framebuffer {
    /// Zero for the window's.
    host: GLuint,
    attachments: [Option<Attachment>; POINTS],
    draw_buffers: [GLenum; MAX_COLORS],
    read_buffer: GLenum,
    on_host: Arrangement,
    /// The share group's count of replaced textures when `on_host` was made.
    replacements: u32,
}

/// A framebuffer as the host has it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Arrangement {
    images: [Option<HostImage>; POINTS],
    draw_buffers: [GLenum; MAX_COLORS],
    read_buffer: GLenum,
}

/// The index of `GL_COLOR_ATTACHMENTi`, for all 32 that have a name.
fn color_index(attachment: GLenum) -> Option<usize> {
    (gl::COLOR_ATTACHMENT0..=gl::COLOR_ATTACHMENT31)
        .contains(&attachment)
        .then(|| (attachment - gl::COLOR_ATTACHMENT0) as usize)
}

fn color_count() -> usize {
    host::get().limits.draw_buffers as usize
}

fn point_enum(point: usize) -> GLenum {
    match point {
        DEPTH => gl::DEPTH_ATTACHMENT,
        STENCIL => gl::STENCIL_ATTACHMENT,
        color => gl::COLOR_ATTACHMENT0 + color as GLenum,
    }
}

/// The places that an attachment enum names.
fn points(attachment: GLenum) -> Result<std::ops::RangeInclusive<usize>> {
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
    fn new(host: GLuint) -> Self {
        let first = if host == 0 { gl::BACK } else { gl::COLOR_ATTACHMENT0 };
        let draw_buffers = std::array::from_fn(|index| if index == 0 { first } else { gl::NONE });
        let on_host = Arrangement { images: [None; POINTS], draw_buffers, read_buffer: first };
        Self { host, attachments: Default::default(), draw_buffers, read_buffer: first, on_host, replacements: 0 }
    }

    fn is_window(&self) -> bool {
        self.host == 0
    }

    /// For each of the application's attachment places, the host's.
    fn host_points(&self) -> [usize; POINTS] {
        let mut points = std::array::from_fn(|point| point);
        for (slot, attachment) in self.draw_buffers.iter().enumerate() {
            if let Some(attachment) = color_index(*attachment) {
                let displaced = points.iter().position(|&point| point == slot).unwrap_or(attachment);
                points.swap(attachment, displaced);
            }
        }
        points
    }

    fn arrangement(&self) -> Arrangement {
        let points = self.host_points();
        // A window has one colour buffer in ES, whatever it is called.
        let on_host = |buffer: GLenum| match color_index(buffer) {
            Some(attachment) => point_enum(points[attachment]),
            None if buffer == gl::NONE => gl::NONE,
            None => gl::BACK,
        };
        let mut images = [None; POINTS];
        for (attachment, point) in self.attachments.iter().zip(points) {
            images[point] = attachment.as_ref().map(Attachment::host_image);
        }
        Arrangement { images, draw_buffers: self.draw_buffers.map(on_host), read_buffer: on_host(self.read_buffer) }
    }

    fn image(&self, point: usize) -> Option<Image> {
        self.attachments[point].as_ref()?.image()
    }
}

impl State {
    pub fn new() -> Self {
        Self {
            objects: Names::default(),
            window: Framebuffer::new(0),
            bound: [0; 2],
            on_host: [0; 2],
            scratch: [0; 2],
            renderbuffer: None,
            integer_clear_color: None,
            clear_color: [0.0; 4],
            depth_reader: DepthReader::default(),
            area_programs: area_shader::AreaPrograms::default(),
            passes: pass::Programs::default(),
            scratch_textures: ScratchTextures::default(),
        }
    }

    /// The framebuffer of a name that has been checked.
    fn get(&self, name: GLuint) -> &Framebuffer {
        self.objects.get(name).unwrap_or(&self.window)
    }

    fn get_mut(&mut self, name: GLuint) -> &mut Framebuffer {
        self.objects.get_mut(name).unwrap_or(&mut self.window)
    }

    fn current(&self, side: Side) -> &Framebuffer {
        self.get(self.bound[side as usize])
    }

    fn bind_on_host(&mut self, side: Side, host: GLuint) {
        if std::mem::replace(&mut self.on_host[side as usize], host) != host {
            gles::BindFramebuffer(side.target(), host);
        }
    }
}

/// How a command names its framebuffer.
#[derive(Clone, Copy)]
enum Which {
    Bound(GLenum),
    Named(GLuint),
}

fn sides(target: GLenum) -> Result<&'static [Side]> {
    match target {
        gl::FRAMEBUFFER => Ok(&[Side::Draw, Side::Read]),
        gl::DRAW_FRAMEBUFFER => Ok(&[Side::Draw]),
        gl::READ_FRAMEBUFFER => Ok(&[Side::Read]),
        _ => Err(Error::InvalidEnum),
    }
}

fn new_object() -> Framebuffer {
    Framebuffer::new(gles::generate(gles::GenFramebuffers))
}

impl Context {
    pub unsafe fn glGenFramebuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { self.framebuffers.objects.generate(count, names, |_| None) }
    }

    pub unsafe fn glCreateFramebuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { self.framebuffers.objects.generate(count, names, |_| Some(new_object())) }
    }

    pub unsafe fn glDeleteFramebuffers(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let Some(framebuffer) = self.framebuffers.objects.remove(name) else { continue };
            for side in [Side::Draw, Side::Read] {
                if self.framebuffers.bound[side as usize] == name {
                    self.glBindFramebuffer(side.target(), 0)?;
                }
            }
            gles::delete(gles::DeleteFramebuffers, framebuffer.host);
        }
        self.shared.graveyard.collect();
        Ok(())
    }

    pub fn glIsFramebuffer(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.framebuffers.objects.get(name).is_some().into())
    }

    pub fn glBindFramebuffer(&mut self, target: GLenum, name: GLuint) -> Result {
        let (sides, any_name) = (sides(target)?, !self.is_core());
        let framebuffers = &mut self.framebuffers;
        if name != 0 {
            framebuffers.objects.for_binding(name, any_name, new_object).ok_or(Error::InvalidOperation)?;
        }
        let host = framebuffers.get(name).host;
        gles::BindFramebuffer(target, host);
        for &side in sides {
            (framebuffers.bound[side as usize], framebuffers.on_host[side as usize]) = (name, host);
        }
        self.blending.plan_again();
        self.catch_up_framebuffer(name);
        Ok(())
    }

    /// Brings the host's state up to date. False if conditional rendering drops the draw.
    pub fn prepare_for_draw(&mut self) -> Result<bool> {
        self.follow_replacements();
        Ok(self.condition_holds())
    }

    /// One more than the last draw buffer that is not `GL_NONE`.
    pub fn draw_buffer_count(&self) -> u32 {
        let draw_buffers = self.framebuffers.current(Side::Draw).draw_buffers;
        draw_buffers.iter().rposition(|&buffer| buffer != gl::NONE).map_or(0, |last| last as u32 + 1)
    }

    /// The image that a draw buffer writes to, unless it is the window's.
    pub fn draw_buffer_image(&self, index: usize) -> Option<Image> {
        let framebuffer = self.framebuffers.current(Side::Draw);
        framebuffer.image(color_index(framebuffer.draw_buffers[index])?)
    }

    pub fn draw_framebuffer_name(&self) -> GLuint {
        self.framebuffers.bound[Side::Draw as usize]
    }

    /// The width and height of what all attachments cover. One with none is the bound draw framebuffer.
    pub fn framebuffer_size(&self, name: GLuint) -> [GLint; 2] {
        let framebuffer = self.framebuffers.get(name);
        if framebuffer.is_window() {
            return self.surfaces.size();
        }
        let sizes = (0..POINTS).filter_map(|point| framebuffer.image(point)).map(|image| image.size);
        let common = sizes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), 1]);
        common.map_or_else(query::default_size, |[width, height, _]| [width as GLint, height as GLint])
    }

    /// The format of the window's colour buffer, if a draw goes there.
    pub fn window_draw_format(&self) -> Option<Format> {
        let framebuffer = self.framebuffers.current(Side::Draw);
        let is_drawn_to = framebuffer.is_window() && framebuffer.draw_buffers[0] != gl::NONE;
        is_drawn_to.then(|| read::window_format(Side::Draw, Class::Color))?
    }

    /// The bits of the draw framebuffer's depth buffer, unless the host holds floats there.
    pub fn fixed_depth_bits(&self) -> Option<u8> {
        let image = self.framebuffers.current(Side::Draw).image(DEPTH);
        let is_float = image.is_some_and(|image| image.format.held().component_type() == gl::FLOAT);
        (!is_float).then(|| gles::integer(gl::DEPTH_BITS) as u8)
    }

    /// The host's name for a framebuffer, which the host then knows as one.
    pub fn host_framebuffer_name(&mut self, name: GLuint) -> Option<GLuint> {
        let host = self.framebuffers.objects.get(name)?.host;
        Some(self.with_host_framebuffer(Side::Read, host, |_| host))
    }

    pub fn sync_bound_framebuffers(&mut self) {
        self.framebuffers.bound.into_iter().for_each(|name| self.catch_up_framebuffer(name));
    }

    /// The name of the framebuffer that a command means. Zero is the window's.
    fn resolve_framebuffer(&self, which: Which) -> Result<GLuint> {
        match which {
            Which::Bound(target) => Ok(self.framebuffers.bound[sides(target)?[0] as usize]),
            Which::Named(name) if name == 0 || self.framebuffers.objects.get(name).is_some() => Ok(name),
            Which::Named(_) => Err(Error::InvalidOperation),
        }
    }

    /// Runs `action` with one of the application's framebuffers on the host, and up to date.
    fn with_framebuffer<T>(&mut self, side: Side, name: GLuint, action: impl FnOnce(&mut Self) -> T) -> T {
        self.catch_up_framebuffer(name);
        self.with_host_framebuffer(side, self.framebuffers.get(name).host, action)
    }

    fn with_host_framebuffer<T>(&mut self, side: Side, host: GLuint, action: impl FnOnce(&mut Self) -> T) -> T {
        let previous = self.framebuffers.on_host[side as usize];
        self.framebuffers.bind_on_host(side, host);
        let value = action(self);
        self.framebuffers.bind_on_host(side, previous);
        value
    }

    fn catch_up_framebuffer(&mut self, name: GLuint) {
        if self.framebuffers.get(name).replacements != self.shared.textures.replacements() {
            self.sync_framebuffer(name);
        }
    }

    /// Gives the host what has changed in a framebuffer.
    fn sync_framebuffer(&mut self, name: GLuint) {
        self.blending.plan_again();
        let replacements = self.shared.textures.replacements();
        let framebuffer = self.framebuffers.get_mut(name);
        // A new host texture may have the name of the one that it replaced.
        let stale = std::mem::replace(&mut framebuffer.replacements, replacements) != replacements;
        let (host, wanted) = (framebuffer.host, framebuffer.arrangement());
        let old = std::mem::replace(&mut framebuffer.on_host, wanted);

        // Changing the draw binding can end a render pass, so the other is used where it will do.
        let side = if self.framebuffers.on_host[Side::Draw as usize] == host { Side::Draw } else { Side::Read };
        self.with_host_framebuffer(side, host, |_| {
            for (point, (image, old)) in wanted.images.into_iter().zip(old.images).enumerate() {
                if image != old || stale && image.is_some() {
                    HostImage::attach(image, side, point_enum(point));
                }
            }
        });
        if wanted.draw_buffers != old.draw_buffers {
            let count = if host == 0 { 1 } else { color_count() as GLsizei };
            // SAFETY: the count is within the array.
            self.with_host_framebuffer(Side::Draw, host, |_| unsafe {
                gles::DrawBuffers(count, wanted.draw_buffers.as_ptr())
            });
        }
        if wanted.read_buffer != old.read_buffer {
            self.with_host_framebuffer(Side::Read, host, |_| gles::ReadBuffer(wanted.read_buffer));
        }
    }
}
