//! What draws write to, and the other operations on such images.

use super::{ColorMask, Memory, Outcome, Rectangle, SizedFormat, TextureId};
use crate::pixels::{Class, Layout};

/// The most colour attachments and draw buffers on any device.
pub const MAX_COLORS: usize = 8;

pub trait Framebuffers {
    /// The buffers of one of the surfaces that are current.
    fn window_buffers(&mut self, side: Side) -> WindowBuffers;

    /// Whether the device can draw to these images together. The other operations take only targets that it can.
    fn supports(&mut self, targets: &Targets) -> bool;

    /// It needs `MULTISAMPLE_TEXTURE`.
    fn sample_position(&mut self, targets: &Targets, sample: u32) -> [f32; 2];

    fn clear(&mut self, targets: &Targets, clear: &Clear);

    /// The destination has one sample, and is not the source. A source with several has the destination's format and
    /// corners. Depth and stencil keep their format, and integers their sign. A back end may decline any but a plain copy
    /// within one format, or a resolve of colours.
    fn blit(&mut self, blit: &Blit) -> Outcome;

    /// Reads a rectangle, in the [layout](super::FormatCaps::read_layout) of the image's format. Memory for texels outside
    /// the image stays as it is.
    fn read_texels(&mut self, from: Aspect, area: Rectangle, to: Readback) -> Outcome;

    /// Says that some of the targets' contents are no longer needed.
    fn invalidate(&mut self, targets: &Targets, which: TargetSet);
}

/// One of the two framebuffer bindings, or surfaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Draw,
    Read,
}

#[derive(Clone, Copy, Default)]
pub struct WindowBuffers {
    /// None with no surface.
    pub color: Option<SizedFormat>,
    pub depth_stencil: Option<SizedFormat>,
    pub samples: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attachment {
    /// A buffer of the draw surface or, where it is read, of the read surface.
    Window,
    /// The layer is none when all are attached, which needs `GEOMETRY`.
    Texture { texture: TextureId, level: u32, layer: Option<u32> },
}

/// An attachment, and what it holds.
#[derive(Clone, Copy, PartialEq)]
pub struct Aspect {
    pub attachment: Attachment,
    pub class: Class,
}

/// The window's buffers are never mixed with textures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Targets {
    /// By fragment output.
    pub colors: [Option<Attachment>; MAX_COLORS],
    /// The first colour is there only to give the targets a size.
    pub skips_colors: bool,
    pub depth: Option<Attachment>,
    pub stencil: Option<Attachment>,
    /// With no attachment, which needs `EMPTY_TARGETS`.
    pub empty: EmptyTargets,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct EmptyTargets {
    pub size: [u32; 2],
    pub layers: u32,
    pub samples: u32,
    pub fixed_sample_locations: bool,
}

impl From<Aspect> for Targets {
    fn from(Aspect { attachment, class }: Aspect) -> Self {
        let mut targets = Self::default();
        targets.colors[0] = (class.is_color() || attachment == Attachment::Window).then_some(attachment);
        targets.skips_colors = !class.is_color() && attachment == Attachment::Window;
        targets.depth = class.has_depth().then_some(attachment);
        targets.stencil = class.has_stencil().then_some(attachment);
        targets
    }
}

#[derive(Clone, Copy, Default)]
pub struct TargetSet {
    pub colors: [bool; MAX_COLORS],
    pub depth: bool,
    pub stencil: bool,
}

/// A colour in the kind of number that an image holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vector {
    Float([f32; 4]),
    Int([i32; 4]),
    Uint([u32; 4]),
}

#[derive(Clone, Copy, Default)]
pub struct Clear {
    pub colors: [Option<(Vector, ColorMask)>; MAX_COLORS],
    pub depth: Option<f32>,
    /// The value, and the bits to write.
    pub stencil: Option<(i32, u32)>,
    pub writes: Writes,
}

/// What governs a clear or a blit. The default writes every texel as it is given.
#[derive(Clone, Copy, Default)]
pub struct Writes {
    pub scissor: Option<Rectangle>,
    /// Whether sRGB images are encoded, and decoded where a blit reads them.
    pub converts_srgb: bool,
}

/// Two opposite corners: x0, y0, x1, y1.
pub type Corners = [i32; 4];

pub struct Blit {
    pub from: (Aspect, Corners),
    pub to: (Aspect, Corners),
    /// What is copied, of all that the images hold.
    pub class: Class,
    pub is_linear: bool,
    pub writes: Writes,
}

pub struct Readback<'a> {
    pub memory: Memory<&'a mut [u8]>,
    pub layout: Layout,
    pub row_stride: usize,
}
