//! A framebuffer as commands use it: whether it is complete, and the device's images behind it.

use super::{Attached, DEPTH, Framebuffer, Framebuffers, STENCIL, color_index};
use crate::backend::window_system::Drawables;
use crate::backend::{Aspect, Attachment, MAX_COLORS, Side, SizedFormat, Target, Targets};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, gl_enums, types::*};
use crate::pixels::Class;
use crate::state::format::Format;
use crate::state::texture::Image;

gl_enums! {
    Status {
        Complete = FRAMEBUFFER_COMPLETE,
        Undefined = FRAMEBUFFER_UNDEFINED,
        BadAttachment = FRAMEBUFFER_INCOMPLETE_ATTACHMENT,
        NoAttachment = FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT,
        UnlikeSamples = FRAMEBUFFER_INCOMPLETE_MULTISAMPLE,
        UnlikeLayers = FRAMEBUFFER_INCOMPLETE_LAYER_TARGETS,
        Unsupported = FRAMEBUFFER_UNSUPPORTED,
    }
}

/// An image that the device can attach.
#[derive(Clone, Copy, PartialEq)]
pub struct Plane {
    pub attachment: Attachment,
    pub format: Format,
    pub samples: u32,
}

impl Plane {
    pub fn aspect(self) -> Aspect {
        Aspect { attachment: self.attachment, class: self.format.class() }
    }

    /// The first of its layers, if all are attached.
    pub fn first_layer(mut self) -> Self {
        if let Attachment::Texture { layer, .. } = &mut self.attachment {
            layer.get_or_insert(0);
        }
        self
    }
}

#[derive(Clone, Copy)]
enum Extent {
    Fixed([i32; 2]),
    /// A window's size changes.
    OfSurface(Drawables, Side),
}

/// One that is not complete has no images.
pub struct Resolved {
    pub status: Status,
    pub targets: Targets,
    /// By draw buffer.
    pub colors: [Option<Plane>; MAX_COLORS],
    pub read: Option<Plane>,
    pub depth: Option<Plane>,
    pub stencil: Option<Plane>,
    pub samples: u32,
    extent: Extent,
}

impl Resolved {
    pub fn new(status: Status) -> Self {
        let (targets, extent) = (Targets::default(), Extent::Fixed([0; 2]));
        Self { status, targets, colors: [None; _], read: None, depth: None, stencil: None, samples: 0, extent }
    }

    pub fn check_complete(&self) -> Result {
        ensure(self.status == Status::Complete, Error::InvalidFramebufferOperation)
    }

    /// The width and height of what all attachments cover.
    pub fn size(&self) -> [i32; 2] {
        match self.extent {
            Extent::Fixed(size) => size,
            Extent::OfSurface(drawables, Side::Draw) => drawables.draw_size(),
            Extent::OfSurface(drawables, Side::Read) => drawables.read_size(),
        }
    }

    /// The buffer that pixels of a class are read from.
    pub fn source(&self, class: Class) -> Option<Plane> {
        match class {
            Class::Color | Class::Integer => self.read,
            Class::Depth => self.depth,
            Class::Stencil => self.stencil,
            Class::DepthStencil => self.stencil.and(self.depth),
        }
    }

    /// Makes the targets of the planes. With nothing to draw to, `spare` gives them their size.
    fn with_targets(mut self, spare: Option<Plane>) -> Self {
        let attachment = |plane: Option<Plane>| plane.map(|plane| plane.attachment);
        self.targets.colors = self.colors.map(attachment);
        (self.targets.depth, self.targets.stencil) = (attachment(self.depth), attachment(self.stencil));
        let is_window = matches!(self.extent, Extent::OfSurface(..));
        if self.targets.colors == [None; _] && (is_window || self.depth.or(self.stencil).is_none()) {
            (self.targets.colors[0], self.targets.skips_colors) = (attachment(spare), spare.is_some());
        }
        self
    }
}

impl Attached {
    /// What is attached, if that makes a complete attachment at this place.
    fn resolve(&self, point: usize) -> Option<(Plane, Image)> {
        let (target, contents) = (self.texture.target, self.texture.contents.lock());
        let held = contents.held(target, self.level, self.face())?;
        let (image, storage) = (held.image, held.storage.as_ref()?);
        let suits_place = match point {
            DEPTH => image.format.class().has_depth(),
            STENCIL => image.format.class().has_stencil(),
            _ => {
                image.format.class().is_color()
                    && image.format.compression.is_none()
                    && image.format.sized() != gl::RGB9_E5
            }
        };
        let has_layers = match self.layer {
            Some(layer) => target == Target::Cube || layer < image.size[2],
            None => contents.continues(target, (self.level, image), self.level),
        };
        let (texture, level) = (storage.texture.id(), self.level - storage.levels.start);
        let attachment = Attachment::Texture { texture, level, layer: self.layer };
        (suits_place && has_layers)
            .then_some((Plane { attachment, format: image.format, samples: image.samples }, image))
    }
}

impl Framebuffer {
    fn resolve(&self) -> std::result::Result<Resolved, Status> {
        let mut found = [None; STENCIL + 1];
        for (point, attached) in self.attachments.iter().enumerate() {
            found[point] =
                attached.as_ref().map(|attached| attached.resolve(point).ok_or(Status::BadAttachment)).transpose()?;
        }
        let (mut resolved, images) =
            (Resolved::new(Status::Complete), || found.iter().flatten().map(|(_, image)| image));
        let Some(first) = images().next() else {
            if self.defaults.size.contains(&0) {
                return Err(Status::NoAttachment);
            }
            (resolved.targets.empty, resolved.samples) = (self.defaults, self.defaults.samples);
            return Ok(Resolved { extent: Extent::Fixed(self.defaults.size.map(u32::cast_signed)), ..resolved });
        };
        if images()
            .any(|image| (image.samples, image.fixed_sample_locations) != (first.samples, first.fixed_sample_locations))
        {
            return Err(Status::UnlikeSamples);
        }
        self.check_layers()?;

        let plane = |point: usize| found[point].map(|(plane, _)| plane);
        resolved.colors = self.draw_buffers.map(|buffer| plane(color_index(buffer)?));
        resolved.read = color_index(self.read_buffer).and_then(plane);
        (resolved.depth, resolved.stencil, resolved.samples) = (plane(DEPTH), plane(STENCIL), first.samples);
        let least = |axis: usize| images().map(|image| image.size[axis] as i32).min().unwrap_or(0);
        resolved.extent = Extent::Fixed([least(0), least(1)]);
        Ok(resolved.with_targets((0..MAX_COLORS).find_map(plane)))
    }

    fn check_layers(&self) -> std::result::Result<(), Status> {
        let layered = |attached: &Attached| attached.layer.is_none().then_some(attached.texture.target);
        let all = || self.attachments.iter().flatten().map(layered);
        let mut colors = self.attachments[..MAX_COLORS].iter().flatten().map(layered);
        let first_color = colors.next();
        let is_mixed = all().any(|target| target.is_some()) && all().any(|target| target.is_none());
        if is_mixed || colors.any(|target| Some(target) != first_color) { Err(Status::UnlikeLayers) } else { Ok(()) }
    }
}

impl Framebuffers {
    /// By GL's rules alone: the device may yet not support it.
    pub fn resolve(&self, name: GLuint, side: Side) -> Resolved {
        let framebuffer = self.get(name);
        if name != 0 {
            return framebuffer.resolve().unwrap_or_else(Resolved::new);
        }
        let buffers = self.window_buffers[side as usize];
        let plane = |SizedFormat(format)| Plane {
            attachment: Attachment::Window,
            format: Format::known(format),
            samples: buffers.samples,
        };
        let Some((color, drawables)) = buffers.color.map(plane).zip(self.drawables) else {
            return Resolved::new(Status::Undefined);
        };
        let depth_stencil = buffers.depth_stencil.map(plane);
        let resolved = Resolved {
            colors: framebuffer.draw_buffers.map(|buffer| (buffer != gl::NONE).then_some(color)),
            read: (framebuffer.read_buffer != gl::NONE).then_some(color),
            depth: depth_stencil.filter(|plane| plane.format.class().has_depth()),
            stencil: depth_stencil.filter(|plane| plane.format.class().has_stencil()),
            samples: buffers.samples,
            extent: Extent::OfSurface(drawables, side),
            ..Resolved::new(Status::Complete)
        };
        resolved.with_targets(Some(color))
    }
}
